//! Rust as text: enough to find items and expand macros without parsing a body.

mod code;
mod conditions;
mod expand;
mod limits;
mod literal;
mod mentions;
mod outline;
mod paths;
mod test_code;
mod tokens;
mod uses;

pub(crate) use code::{Code, FileId};
pub(crate) use conditions::{Conditions, conditions_of};
pub(crate) use expand::{MAX_EXPANSION_DEPTH, MacroRules};
pub(crate) use limits::{Fault, check_quickly, check_shape};
pub(crate) use literal::unescape;
pub(crate) use mentions::{MACRO_CALL, Mention, REPLACING, Usage, Word};
pub(crate) use outline::{Item, ItemKind, outline};
pub(crate) use paths::{WrittenPath, written_paths};
pub(crate) use test_code::{without_comments, without_test_code};
pub(crate) use tokens::{Kind, Tokens};
