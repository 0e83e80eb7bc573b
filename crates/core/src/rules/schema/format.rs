//! The keys of a schema rule.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::Text;
use crate::lint_file::Verdict;

/// What the schema never holds. The first clause that matches decides.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    #[serde(default)]
    pub tables: Vec<TableClause>,
    #[serde(default)]
    pub columns: Vec<ColumnClause>,
    #[serde(default)]
    pub statements: Vec<StatementClause>,
}

/// Every key that is given must match. All but `kind` and `row-security` hold word patterns.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableClause {
    pub verdict: Verdict,
    /// Completes the sentence that starts with the table's name.
    pub because: Option<String>,
    pub name: Vec<Text>,
    /// The name of any of its columns.
    pub columns: Vec<Text>,
    pub kind: Vec<Kind>,
    /// Whether row-level security is enabled at the end of the history.
    pub row_security: Option<bool>,
}

/// Every key that is given must match. All but `type` hold word patterns.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ColumnClause {
    pub verdict: Verdict,
    /// Completes the sentence that starts with the column's name.
    pub because: Option<String>,
    pub name: Vec<Text>,
    /// A column of unknown type matches any.
    #[serde(rename = "type")]
    pub types: Vec<Type>,
    /// Its type as SQL last declared it. An unknown type matches none.
    pub sql_type: Vec<Text>,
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

/// Every key that is given must match.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct StatementClause {
    pub verdict: Verdict,
    /// Completes the sentence that starts with the statement.
    pub because: Option<String>,
    /// Word patterns over its keywords and names, without comments, bodies and literals. An empty string reads `empty`.
    pub words: Vec<Text>,
    /// Whether the same file creates its table.
    pub new_table: Option<bool>,
    /// Word patterns over the name of any table that it names.
    pub table: Vec<Text>,
    /// Where it is written. Both by default.
    #[serde(rename = "in")]
    pub sources: Option<Vec<Source>>,
}

impl StatementClause {
    /// After clauses that accept, such a one rejects all else.
    pub fn is_bare(&self) -> bool {
        self.words.is_empty()
            && self.table.is_empty()
            && self.new_table.is_none()
            && self.sources.as_ref().is_none_or(Vec::is_empty)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    SqlFiles,
    /// Strings in Rust or TypeScript.
    Code,
}
