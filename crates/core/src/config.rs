//! The format of `ruling.toml`. Doc comments here become the descriptions of its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::Text;

pub const CONFIG_FILE: &str = "ruling.toml";

/// The settings of cargo ruling for one project. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "ruling.toml")]
pub struct Config {
    /// What the project calls its agent, so that `goldie_replies` is understood.
    pub agent_names: Vec<Text>,
    /// Paths of further functions that call a model.
    pub model_clients: Vec<Text>,
    /// Globs of files that are not read, from the project's root.
    pub exclude: Vec<Text>,
    /// Who may make an owner ruling. Anyone, if the list is empty.
    pub owners: Vec<Text>,
    /// Whether an owner ruling must name its decision record.
    pub require_record: bool,
    /// Folders of the project's own lint files.
    pub lint_dirs: Vec<Text>,
    /// Whether a change is judged by the settings and lints of its base as well as by its own.
    pub exceptions_land_first: bool,
    /// The level of each lint, by name.
    pub levels: BTreeMap<Text, Level>,
    /// Items that a lint misjudges.
    pub allow: Vec<Allow>,
    /// What functions do with their arguments, in place of their bodies.
    pub calls: Vec<CallRow>,
    /// Calls that are answered by a function to which nothing else in the code leads.
    pub join: Vec<Join>,
    /// Further entries for a lint's lists: by the lint's name, then by the list's.
    pub extend: BTreeMap<Text, BTreeMap<Text, Vec<Text>>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warn,
    Off,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    pub lint: Text,
    /// As a finding names it, such as `puzzles.turn_count`.
    pub item: Text,
    /// Why the lint is wrong here. Without one the entry hides nothing.
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct CallRow {
    /// Paths of functions of the project or of a library.
    pub paths: Vec<Text>,
    /// Such as `$1 -> result` or `$2($1)`. What is not listed does not flow.
    pub flows: Vec<Text>,
}

#[derive(Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// The path of the function that is called, such as `src/api::ask`.
    pub call: Text,
    /// The path of the function that answers, such as `crate::routes::ask`.
    pub handler: Text,
}

pub fn config_schema() -> serde_json::Value {
    schemars::schema_for!(Config).to_value()
}
