//! The format of a lint file, version 1, and the rule that each of its kinds makes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Rule;
use super::dependencies::{DependencyClause, DependencyRule};
use super::flow::{Flow, FlowRule};
use super::frozen::{Frozen, FrozenRule};
use super::must::{Must, MustRule};
use super::reach::{Reach, ReachRule};
use super::schema::{Schema, SchemaRule};
use super::uses::{Use, UseRule};
use crate::input::{Text, UsageError};
use crate::lint_file::{Code, Compiler, Decision, Examples, Lists};

pub const VERSION: u32 = 1;

/// One decision and the rule that guards it. It has exactly one kind of rule.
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
    /// Whether `#[owner_ruling]` can permit a violation. Only for a rule about code.
    #[serde(default)]
    pub owner_ruling: bool,
    /// Word patterns that make unread text an error. By default, the words that the rule names.
    #[serde(default)]
    pub triggers: Vec<Text>,
    pub decision: Decision,
    /// Named lists, used as `@name`. A project can add to them under `[extend]` in ruling.toml.
    #[serde(default)]
    pub lists: BTreeMap<String, Vec<Text>>,
    schema: Option<Schema>,
    reach: Option<Reach>,
    flow: Option<Flow>,
    #[serde(rename = "use")]
    uses: Option<Use>,
    must: Option<Must>,
    dependencies: Option<Vec<DependencyClause>>,
    frozen: Option<Frozen>,
    #[serde(default)]
    pub examples: Examples,
}

impl LintFile {
    pub fn rule(&self, lists: &Lists, compiler: &mut Compiler) -> Result<Box<dyn Rule>, UsageError> {
        fn boxed(rule: Result<impl Rule + 'static, UsageError>) -> Result<Box<dyn Rule>, UsageError> {
            Ok(Box::new(rule?))
        }
        let kinds = [
            (
                "[[schema.columns]]",
                self.schema.as_ref().map(|written| boxed(SchemaRule::new(written, lists, compiler))),
            ),
            ("[reach]", self.reach.as_ref().map(|written| boxed(ReachRule::new(written, lists)))),
            ("[flow]", self.flow.as_ref().map(|written| boxed(FlowRule::new(written, lists, compiler)))),
            ("[use]", self.uses.as_ref().map(|written| boxed(UseRule::new(written, lists)))),
            ("[must]", self.must.as_ref().map(|written| boxed(MustRule::new(written, lists)))),
            ("[[dependencies]]", self.dependencies.as_ref().map(|written| boxed(DependencyRule::new(written, lists)))),
            ("[frozen]", self.frozen.as_ref().map(|written| boxed(FrozenRule::new(written, lists)))),
        ];
        let next_step = format!("give it one of `{}`", kinds.each_ref().map(|kind| kind.0).join("`, `"));
        let mut given = kinds.into_iter().filter_map(|kind| kind.1);
        match (given.next(), given.next()) {
            (Some(rule), None) => rule,
            _ => Err(UsageError::new("a lint has exactly one rule", next_step).at(lists.placed(&self.name).at)),
        }
    }
}

pub fn lint_schema() -> serde_json::Value {
    schemars::schema_for!(LintFile).to_value()
}
