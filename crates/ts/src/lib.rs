//! The TypeScript front end: it resolves names and lowers functions, and searches for nothing.
//!
//! `markup` turns a Vue or Svelte file into a script, `syntax` parses one safely, and `outline` finds its definitions.
//! `program` gives names their meaning, `types` tells which method a call means where the text says so, `library` knows
//! foreign code, and `lower` turns one function into `ruling_ir`. `front_end` offers all that to the search.
//! `schema` reads the models and migrations of ORMs.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod file;
mod front_end;
mod library;
mod lower;
mod markup;
mod outline;
pub mod paths;
mod program;
mod schema;
mod syntax;
mod types;

pub use file::TsFile;
pub use library::load_rows;
pub use program::{NUMBERING, Program, RULING_TAG, imported_tests};
pub use schema::{may_hold_schema, prisma_comments, read_prisma};
