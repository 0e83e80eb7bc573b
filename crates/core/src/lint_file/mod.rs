//! What a lint file can say: its keys, its lists and its word patterns. Rules are made of these.

mod format;
mod languages;
mod lists;
mod triggers;
mod words;

pub use format::{Decision, Examples, Verdict};
pub use languages::{Code, Languages};
pub use lists::Lists;
pub use triggers::Triggers;
pub use words::{Compiler, Condition, Match, is_form_of};
