//! What every stage shares: files, places in them, and the words of a name.
//!
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod file;
pub mod path;
mod spliced;
mod statement;
mod tree;
mod words;

pub use file::{Attribute, Place, SourceFile, Unread};
pub use spliced::Spliced;
pub use statement::{Output, Source, Statement};
pub use tree::{MemoryTree, Tree, UNSTORED, decode};
pub use words::words;
