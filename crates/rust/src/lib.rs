//! The Rust front end: it resolves names and lowers functions, and searches for nothing.
//!
//! `syntax` finds items, `program` gives names their meaning, `types` tells which method a call means, `library` knows
//! foreign code, and `lower` turns one function into `ruling_ir`. `front_end` offers all that to the search, with the
//! help of `index`. `schema` reads migrations written in Rust.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod file;
mod front_end;
mod index;
mod library;
mod lower;
mod program;
mod schema;
mod syntax;
mod types;

pub use file::RustFile;
pub use library::{Aliases, is_misspelt, load_rows};
pub use program::{Program, declared_by_manifest, declared_in_test_folders};
pub use schema::may_hold_schema;
