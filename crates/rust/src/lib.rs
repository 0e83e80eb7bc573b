//! Answers "what does this reach, and where does this value come from?" from Rust source alone.
//!
//! `syntax` finds items, `program` gives names their meaning, `types` tells which method a call means,
//! `body` lowers one function at a time, and `query` searches through them. `schema` reads migrations written in Rust.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod body;
mod file;
mod program;
mod query;
mod schema;
mod syntax;
mod types;

pub use file::RustFile;
pub use program::{Attribute, Effort, Program};
pub use query::{Calls, Clients, Endpoint, Naming, PathPattern, Presence, Query, Site, SiteKind, TraceStep};
pub use schema::{Migrations, may_hold_schema};
