//! SQL as tokens and statements, in any dialect and with no grammar.

mod cursor;
mod lexer;
mod split;
mod template;

pub use cursor::Cursor;
pub use lexer::{Kind, Token, lex};
pub use split::statements;
