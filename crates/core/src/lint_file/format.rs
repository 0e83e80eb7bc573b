//! The format of a lint file, version 1. Doc comments here become the descriptions of its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Code;
use crate::input::Text;

pub const VERSION: u32 = 1;

/// One decision and the rule that guards it. It has exactly one of `schema`, `reach` and `flow`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "A lint file of cargo ruling")]
pub struct LintFile {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    #[expect(dead_code, reason = "it is read before the rest, whose keys depend on it")]
    version: u32,
    /// Lower-case words with dashes between them.
    pub name: Text,
    /// The code that it judges. Without the key, Rust alone.
    pub languages: Option<Vec<Code>>,
    /// Whether `#[owner_ruling]` can permit a violation. Not for a schema rule.
    #[serde(default)]
    pub owner_ruling: bool,
    /// Word patterns that make unread text an error. By default, the words that the rule names.
    #[serde(default)]
    pub triggers: Vec<Text>,
    pub decision: Decision,
    /// Named lists, used as `@name`. A project can add to them under `[extend]` in ruling.toml.
    #[serde(default)]
    pub lists: BTreeMap<String, Vec<Text>>,
    pub schema: Option<Schema>,
    pub reach: Option<Reach>,
    pub flow: Option<Flow>,
    #[serde(default)]
    pub examples: Examples,
}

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

/// What the schema never holds. The first clause that matches decides.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    #[serde(default)]
    pub tables: Vec<TableClause>,
    #[serde(default)]
    pub columns: Vec<ColumnClause>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Reject,
    Accept,
}

/// Every key that is given must match. All but `kind` hold word patterns.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableClause {
    pub verdict: Verdict,
    /// Completes the sentence that starts with the table's name.
    pub because: Option<String>,
    pub name: Vec<Text>,
    /// The name of any of its columns.
    pub columns: Vec<Text>,
    pub kind: Vec<Kind>,
}

/// Every key that is given must match. All but `type` hold word patterns.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnClause {
    pub verdict: Verdict,
    /// Completes the sentence that starts with the column's name.
    pub because: Option<String>,
    pub name: Vec<Text>,
    /// A column of unknown type matches any.
    #[serde(rename = "type")]
    pub types: Vec<Type>,
    /// Its table's name.
    pub table: Vec<Text>,
    /// The name of any other column of its table.
    pub siblings: Vec<Text>,
    /// Its table's name or any sibling's.
    pub row: Vec<Text>,
    pub comment: Vec<Text>,
    /// What a trigger, an update or a query counts into it.
    pub counts: Vec<Text>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Table,
    MaterializedView,
    Sequence,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Number,
    Boolean,
    Time,
    Text,
    Json,
    Other,
}

/// What some code never calls, however indirectly.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Reach {
    /// Paths of functions, types or modules.
    pub from: Vec<Text>,
    /// Paths of calls, or `POST /end/of/a/url`.
    pub to: Vec<Text>,
    /// Functions that may make those calls for others.
    #[serde(default)]
    pub except_through: Vec<Text>,
    /// What a finding calls one of those calls.
    pub noun: Option<String>,
}

/// Where some values never go.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Flow {
    /// Paths of the calls that give the value, or `POST /end/of/a/url`.
    pub from: Vec<Text>,
    /// Paths of calls and macros. `name(_, $)` means the second argument only.
    pub into: Vec<Text>,
    /// Functions whose result is harmless.
    #[serde(default)]
    pub except_through: Vec<Text>,
    /// What a finding calls one of the `from` calls.
    pub noun: Option<String>,
    /// Whether only text is followed, and no number or truth value.
    #[serde(default)]
    pub text_only: bool,
    /// Fields of what a `from` call gives that are harmless, such as `usage` or `choices.finish_reason`.
    #[serde(default)]
    pub except_fields: Vec<Text>,
    /// Whether a column that people write too is their data, and so carries nothing of the `from` calls.
    #[serde(default)]
    pub except_users_columns: bool,
    /// Text near the last part of a URL that makes that part alone count.
    #[serde(default)]
    pub endpoint_hints: Vec<Text>,
    #[serde(default)]
    pub clients: Clients,
    pub named: Option<Named>,
}

/// Further `from` calls, told by the words of a type's name and its method's.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clients {
    /// The type's name has one of these.
    pub kinds: Vec<Text>,
    /// It ends with one of these, or with a kind.
    pub roles: Vec<Text>,
    /// The method's name starts with one of these.
    pub verbs: Vec<Text>,
    /// Neither name has one of these.
    pub unless: Vec<Text>,
}

/// Further sites, told by their names.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Named {
    /// A function, type or module with one of these in its name must not reach a `from` call at all.
    pub phrases: Vec<Text>,
    /// Fields, properties and markup attributes that are slots. Each has one of the phrases.
    pub fields: Vec<Text>,
    /// A local with one of the phrases is a slot when one of these calls takes it.
    pub drawn_by: Vec<Text>,
    /// Words which show that a name means the phrase in this sense.
    pub confirmed_by: Vec<Text>,
    /// Words which show the same of a component's name, where the phrase mostly means an empty state.
    pub components: Vec<Text>,
    /// Words which show that it does not, also in the name of its type or module.
    pub other_senses: Vec<Text>,
    /// Words which show that only in its own name, and only if nothing confirms it.
    pub doubted_by: Vec<Text>,
}

/// SQL for a schema rule. For the others, Rust if the lint judges it, and else TypeScript. A line `=== path ===` starts a file of that name.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    pub rejected: Vec<Text>,
    pub clean: Vec<Text>,
}

pub fn lint_schema() -> serde_json::Value {
    schemars::schema_for!(LintFile).to_value()
}
