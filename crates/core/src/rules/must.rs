//! `[must]`: a call that has to be there.

use rayon::prelude::*;
use ruling_flow::Presence;
use ruling_ir::FunctionKind;
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{Need, Paths, Places, Sought};
use super::{Brief, Evidence, Judged, Rule, Subject};
use crate::finding::{Finding, Part};
use crate::input::{Entry, Text, UsageError};
use crate::lint_file::Lists;

/// A call that some functions must reach. It is enough that it is there: its order and its branch are not checked.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Must {
    /// Paths of functions, types or modules, or files, folders and globs.
    #[serde(rename = "in")]
    places: Vec<Text>,
    /// Paths of the calls that give a function the duty. Without any, every function that nothing there calls has it.
    #[serde(default)]
    when: Vec<Text>,
    /// Paths of calls, of which one must be reached.
    call: Vec<Text>,
    /// What a finding calls one of those calls.
    noun: Option<String>,
}

pub struct MustRule {
    places: Places,
    when: Paths,
    sought: Sought,
}

impl MustRule {
    pub fn new(written: &Must, lists: &Lists) -> Result<Self, UsageError> {
        const MAX_NAMED: usize = 3;
        let calls = lists.strings(&written.call)?;
        let named: Vec<_> =
            calls.iter().filter(|call| !call.starts_with('!')).map(|call| format!("`{call}`")).collect();
        let noun = if named.len() > MAX_NAMED {
            "required call".to_owned()
        } else {
            format!("call of {}", named.join(" or "))
        };
        Ok(Self {
            places: Places::new("in", Need::Place, lists.expand(&written.places)?)?,
            when: Paths::new("when", Need::Sought, Presence::Callable, lists.expand(&written.when)?, lists)?,
            sought: Sought::new("call", &written.call, &[], written.noun.as_ref().unwrap_or(&noun), lists)?,
        })
    }
}

impl Rule for MustRule {
    fn subject(&self) -> Subject {
        Subject::Code
    }

    fn flaw(&self) -> Option<&'static str> {
        if self.sought.is_empty() {
            return Some("`call` is empty, so this rule would reject everything");
        }
        let is_never_due = self.places.is_empty() || (self.when.is_empty() && !self.when.patterns.is_empty());
        is_never_due.then_some("a list of this rule is empty, so it can reject nothing")
    }

    fn own_words(&self) -> Vec<Entry> {
        self.places.own_words().chain(self.when.own_words()).collect()
    }

    fn macros(&self) -> Vec<ruling_ir::PathPattern> {
        self.sought.macros().chain(self.when.macros()).collect()
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let (options, files) = (evidence.options, evidence.programs.paths(lint.languages));
        let facts = evidence.facts(lint.languages);
        let front = facts.front;
        let is_judged = |&id: &_| {
            !matches!(front.function(id).kind, FunctionKind::Declaration | FunctionKind::Assumed)
                && self.places.holds_function(front, id)
        };
        let functions = front.functions().into_par_iter().filter(is_judged).collect();
        let verdicts = facts.duties(self.sought.query(lint, options), functions, &self.when.patterns);
        let findings = verdicts.sites.iter().filter(|site| !site.trace.is_empty()).map(|site| {
            let cause = site.offences.first().map(|first| format!("calls `{}` and ", first.name)).unwrap_or_default();
            let finding =
                lint.finding(&site.at, &site.item, &site.name, format!("{cause}reaches no {}", self.sought.noun));
            let parts = site.offences.iter().map(|one| Part::new(&one.name, &one.at));
            Finding { trace: site.trace.clone(), parts: parts.collect(), ..finding }
        });
        // With no such call, every function is rejected. So that gap cannot go unnoticed.
        let [calls, _] = self.sought.gaps(facts);
        let gaps =
            vec![self.places.gap(front, &files), self.when.gap(facts), super::Gap { need: Need::Exception, ..calls }];
        Judged {
            findings: findings.collect(),
            sites: verdicts.sites,
            undecided: verdicts.undecided,
            gaps,
            ..Judged::default()
        }
    }
}
