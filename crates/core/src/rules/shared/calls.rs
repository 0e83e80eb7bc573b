//! The calls that a search looks for, and the findings that its verdicts come to.

use ruling_flow::{Calls, Endpoint, Facts, Presence, Query, Site, SiteKind};

use super::{Gap, Need, Paths};
use crate::finding::{Finding, Part};
use crate::input::{Text, UsageError};
use crate::lint_file::Lists;
use crate::options::Options;
use crate::rules::{Brief, Judged};

pub struct Sought {
    pub calls: Calls,
    pub paths: Paths,
    pub gates: Paths,
    pub noun: String,
}

pub fn with_article(noun: &str) -> String {
    let first = noun.split(|letter: char| !letter.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or(noun);
    format!("{} {noun}", in_definite::get_a_or_an(first).to_lowercase())
}

impl Sought {
    pub fn new(
        key: &'static str,
        calls: &[Text],
        gates: &[Text],
        noun: &str,
        lists: &Lists,
    ) -> Result<Self, UsageError> {
        let (requests, paths): (Vec<_>, Vec<_>) = lists
            .expand(calls)?
            .into_iter()
            .partition(|entry| entry.text.starts_with("POST ") && entry.text.trim() != "POST");
        let paths = Paths::new(key, Need::Sought, Presence::Callable, paths, lists)?;
        let endpoints = requests.iter().map(|entry| Endpoint::new(entry.text["POST ".len()..].trim())).collect();
        Ok(Self {
            calls: Calls { paths: paths.patterns.clone(), endpoints, ..Calls::default() },
            gates: Paths::new("except-through", Need::Exception, Presence::Callable, lists.expand(gates)?, lists)?,
            noun: noun.to_owned(),
            paths,
        })
    }

    pub fn macros(&self) -> impl Iterator<Item = ruling_ir::PathPattern> {
        self.calls.paths.iter().filter(|path| path.may_be_macro()).cloned().chain(self.gates.macros())
    }

    pub fn is_empty(&self) -> bool {
        let Calls { paths, endpoints, values, clients, .. } = &self.calls;
        paths.is_empty() && endpoints.is_empty() && values.is_empty() && clients.kinds.is_empty()
    }

    pub fn gaps(&self, facts: &Facts) -> [Gap; 2] {
        let calls = self.paths.gap(facts);
        let has_others = self.calls.paths.len() > self.paths.patterns.len()
            || !self.calls.endpoints.is_empty()
            || !self.calls.values.is_empty();
        [Gap { is_whole: calls.is_whole && !has_others, ..calls }, self.gates.gap(facts)]
    }

    /// One that has no sites yet.
    pub fn query<'a>(&'a self, lint: &'a Brief, options: Options) -> Query<'a> {
        Query {
            targets: &self.calls,
            target_noun: &self.noun,
            gates: &self.gates.patterns,
            functions: None,
            slots: &[],
            naming: None,
            harm: ruling_flow::Harm::Anything,
            spares_users_columns: false,
            lists_values: options.is_compared,
            joins: lint.joins,
            is_permitted: lint.is_permitted,
            max_steps: options.max_steps,
        }
    }

    pub fn judge(&self, lint: &Brief, query: Query, facts: &mut Facts, options: Options) -> Judged {
        let verdicts = facts.judge(query);
        Judged {
            findings: verdicts
                .sites
                .iter()
                .filter(|site| !site.trace.is_empty())
                .map(|site| self.finding(lint, site))
                .collect(),
            sites: verdicts.sites,
            undecided: verdicts.undecided,
            gaps: self.gaps(facts).into(),
            crossings: options.lists_targets.then(|| facts.crossings(query)),
            targets: if options.lists_targets { facts.targets(query) } else { Vec::new() },
            ..Judged::default()
        }
    }

    fn finding(&self, lint: &Brief, site: &Site) -> Finding {
        let verb = if site.kind == SiteKind::Function { "reaches" } else { "gets its value from" };
        let finding = lint.finding(&site.at, &site.item, &site.name, format!("{verb} {}", with_article(&self.noun)));
        let parts = site.offences.iter().map(|one| Part {
            name: if site.kind == SiteKind::Function && one.name != one.target {
                format!("{}/{}", one.name, one.target)
            } else {
                one.target.clone()
            },
            at: one.at.clone(),
            trace: one.trace.clone(),
        });
        Finding { trace: site.trace.clone(), parts: parts.collect(), ..finding }
    }
}
