//! The parts of a lint file that every kind of rule has. Doc comments here become the descriptions of its JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::Text;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Decision {
    pub title: String,
    /// A link or a path to the decision's record.
    pub record: String,
    pub why: String,
    /// What to do instead.
    pub way_out: String,
}

impl Decision {
    /// The record, if it is a link.
    pub fn url(&self) -> Option<&str> {
        Some(self.record.as_str()).filter(|record| record.starts_with("https://") || record.starts_with("http://"))
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Reject,
    Accept,
}

/// SQL for a schema rule and a manifest for dependencies. For the others, Rust if the lint judges it, and else
/// TypeScript. A line `=== path ===` starts a file of that name, or changes it if it has been given before.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    pub rejected: Vec<Text>,
    pub clean: Vec<Text>,
}
