//! `[reach]`: what some code never calls, however indirectly.

use ruling_flow::Query;
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{Need, Places, Sought};
use super::{Brief, Evidence, Judged, Rule, Subject};
use crate::input::{Entry, Text, UsageError};
use crate::lint_file::Lists;

/// What some code never calls, however indirectly.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Reach {
    /// Paths of functions, types or modules, or globs of files.
    from: Vec<Text>,
    /// Paths of calls, or `POST /end/of/a/url`.
    to: Vec<Text>,
    /// Functions that may make those calls for others.
    #[serde(default)]
    except_through: Vec<Text>,
    /// What a finding calls one of those calls.
    noun: Option<String>,
}

pub struct ReachRule {
    from: Places,
    sought: Sought,
}

impl ReachRule {
    pub fn new(written: &Reach, lists: &Lists) -> Result<Self, UsageError> {
        let noun = written.noun.as_deref().unwrap_or("forbidden call");
        Ok(Self {
            sought: Sought::new("to", &written.to, &written.except_through, noun, lists)?,
            from: Places::of_paths("from", Need::Place, lists.expand(&written.from)?)?,
        })
    }
}

impl Rule for ReachRule {
    fn subject(&self) -> Subject {
        Subject::Bodies
    }

    fn flaw(&self) -> Option<&'static str> {
        (self.from.is_empty() || self.sought.is_empty())
            .then_some("a list of this rule is empty, so it can reject nothing")
    }

    fn own_words(&self) -> Vec<Entry> {
        self.from.own_words().chain(self.sought.paths.own_words()).collect()
    }

    fn macros(&self) -> Vec<ruling_ir::PathPattern> {
        self.sought.macros().collect()
    }

    fn noun(&self) -> Option<&str> {
        Some(&self.sought.noun)
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let (options, files) = (evidence.options, evidence.programs.paths(lint.languages));
        let facts = evidence.facts(lint.languages);
        let front = facts.front;
        let is_judged = |id| self.from.holds_function(front, id);
        let query = Query { functions: Some(&is_judged), ..self.sought.query(lint, options) };
        let mut judged = self.sought.judge(lint, query, facts, options);
        judged.gaps.push(self.from.gap(front, &files));
        judged
    }
}
