//! The kinds of rule. Each puts a lint's question to the replay or the search, and words the answer as findings.

mod code;
mod naming;
mod schema;

pub use code::CodeRule;
pub use schema::SchemaRule;

pub enum Rule {
    Schema(SchemaRule),
    /// A reach rule or a flow rule.
    Code(Box<CodeRule>),
}

/// What a rule's findings say of their lint.
pub struct Wording<'a> {
    pub name: &'a str,
    pub title: &'a str,
    /// For a finding in this file.
    pub help: Box<dyn Fn(&str) -> String + 'a>,
}

impl Rule {
    /// Why the rule could never reject anything, or would reject everything.
    pub fn flaw(&self) -> Option<&'static str> {
        match self {
            Self::Schema(rule) => rule.flaw(),
            Self::Code(rule) => rule.flaw(),
        }
    }
}
