//! Reach and flow rules.

use regex::Regex;
use ruling_flow::{Calls, Clients, Endpoint, Facts, Join, Naming, Presence, Query, Site, SiteKind};
use ruling_ir::{PathPattern, alternatives};
use ruling_source::{Place, words};

use super::Wording;
use super::naming::Senses;
use crate::config::CONFIG_FILE;
use crate::finding::Finding;
use crate::input::{Entry, Text, UsageError};
use crate::lint_file::{Compiler, Lists, format};

#[derive(Default)]
pub struct CodeRule {
    targets: Calls,
    pub noun: String,
    gates: Vec<PathPattern>,
    functions: Vec<PathPattern>,
    slots: Vec<PathPattern>,
    senses: Option<Senses>,
    text_only: bool,
    spares_users_columns: bool,
    /// The paths that must match something.
    expected: Vec<(Entry, PathPattern, Presence)>,
    /// What the text of a file with a slot holds. `None` if any file may have one.
    slot_words: Option<Regex>,
}

impl CodeRule {
    pub fn reach(written: &format::Reach, lists: &Lists) -> Result<Self, UsageError> {
        let mut rule = Self::with_targets(&written.to, &written.except_through, &written.noun, lists)?;
        rule.functions = rule.patterns(lists.expand(&written.from)?, Presence::Defined)?;
        Ok(rule)
    }

    pub fn flow(written: &format::Flow, lists: &Lists, compiler: &mut Compiler) -> Result<Self, UsageError> {
        let mut rule = Self::with_targets(&written.from, &written.except_through, &written.noun, lists)?;
        rule.slots = rule.patterns(lists.expand(&written.into)?, Presence::Callable)?;
        (rule.text_only, rule.spares_users_columns) = (written.text_only, written.except_users_columns);
        let telltales: Option<Vec<_>> = rule.slots.iter().map(PathPattern::telltale).collect();
        rule.slot_words = telltales.and_then(|words| Regex::new(&words.join("|")).ok());
        rule.targets.endpoint_hints =
            lists.strings(&written.endpoint_hints)?.iter().map(|hint| hint.to_lowercase()).collect();
        let names = |field: &String| field.split('.').map(Into::into).collect();
        rule.targets.harmless_fields = lists.strings(&written.except_fields)?.iter().map(names).collect();
        let phrases = |texts: &[Text]| {
            Ok::<_, UsageError>(lists.strings(texts)?.iter().map(|text| words(text).join(" ")).collect())
        };
        let format::Clients { kinds, roles, unless, verbs } = &written.clients;
        rule.targets.clients = Clients {
            kinds: phrases(kinds)?,
            roles: phrases(roles)?,
            unless: phrases(unless)?,
            verbs: phrases(verbs)?,
        };
        if let Some(named) = &written.named {
            let drawn_by = rule.patterns(lists.expand(&named.drawn_by)?, Presence::Callable)?;
            rule.senses = Senses::new(named, drawn_by, lists, compiler)?;
        }
        Ok(rule)
    }

    fn with_targets(
        targets: &[Text],
        gates: &[Text],
        noun: &Option<String>,
        lists: &Lists,
    ) -> Result<Self, UsageError> {
        let mut rule = Self { noun: noun.clone().unwrap_or_else(|| "forbidden call".to_owned()), ..Self::default() };
        let (requests, paths): (Vec<_>, Vec<_>) = lists
            .expand(targets)?
            .into_iter()
            .partition(|entry| entry.text.starts_with("POST ") && entry.text.trim() != "POST");
        rule.targets.endpoints =
            requests.iter().map(|entry| Endpoint::new(entry.text["POST ".len()..].trim())).collect();
        rule.targets.paths = rule.patterns(paths, Presence::Callable)?;
        rule.gates = rule.patterns(lists.expand(gates)?, Presence::Callable)?;
        Ok(rule)
    }

    fn patterns(&mut self, entries: Vec<Entry>, presence: Presence) -> Result<Vec<PathPattern>, UsageError> {
        let choices =
            |entry: Entry| alternatives(&entry.text).into_iter().map(move |text| Entry { text, ..entry.clone() });
        let parsed = entries.into_iter().flat_map(choices).map(|entry| {
            let pattern: PathPattern =
                entry.text.parse().map_err(|cause| UsageError::new(cause, "correct the path").at(entry.at.clone()))?;
            if !pattern.is_optional() {
                // A project adds the calls that it makes, while a lint forbids calls that nobody should.
                let is_added = entry.at.path().eq_ignore_ascii_case(CONFIG_FILE) && presence == Presence::Callable;
                self.expected.push((entry, pattern.clone(), if is_added { Presence::Called } else { presence }));
            }
            Ok(pattern)
        });
        parsed.collect()
    }

    pub(super) fn flaw(&self) -> Option<&'static str> {
        let has_targets = !(self.targets.paths.is_empty()
            && self.targets.endpoints.is_empty()
            && self.targets.clients.kinds.is_empty());
        let has_sites =
            self.senses.is_some() || self.functions.iter().chain(&self.slots).any(|path| !path.is_exception());
        (!has_targets || !has_sites).then_some("a list of this rule is empty, so it can reject nothing")
    }

    /// The words that show a text to concern this rule.
    pub fn own_words(&self) -> impl Iterator<Item = String> {
        let phrases = self.senses.iter().flat_map(|senses| &senses.phrases).map(|phrase| phrase.join(" "));
        let paths = self.functions.iter().chain(&self.slots).chain(&self.targets.paths);
        let names = paths.filter(|_| self.senses.is_none()).filter_map(|path| {
            let name = path
                .written()
                .split('(')
                .next()?
                .rsplit("::")
                .map(words)
                .find(|name| !name.is_empty() && name != &["crate"])?;
            Some(name.join(" "))
        });
        phrases.chain(names)
    }

    /// Whether the rule can do without the program if no file `may_have_site`.
    pub fn depends_on_text_alone(&self) -> bool {
        self.functions.is_empty() && self.expected.is_empty() && self.slot_words.is_some()
    }

    pub fn may_have_site(&self, text: &str) -> bool {
        self.slot_words.as_ref().is_some_and(|words| words.is_match(text))
            || self.senses.as_ref().is_some_and(|senses| senses.may_occur_in(text))
    }

    pub fn query<'a>(
        &'a self,
        is_permitted: &'a dyn Fn(&Place) -> bool,
        joins: &'a [Join],
        max_steps: usize,
    ) -> Query<'a> {
        Query {
            targets: &self.targets,
            target_noun: &self.noun,
            gates: &self.gates,
            functions: &self.functions,
            slots: &self.slots,
            naming: self.senses.as_ref().map(|senses| senses as &dyn Naming),
            text_only: self.text_only,
            spares_users_columns: self.spares_users_columns,
            joins,
            is_permitted,
            max_steps,
        }
    }

    pub fn finding(&self, lint: &Wording, site: &Site) -> Option<Finding> {
        let (name, noun) = (&site.name, &self.noun);
        let a = if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
        let label = match site.kind {
            _ if site.trace.is_empty() => return None,
            SiteKind::Function => format!("reaches {a} {noun}"),
            SiteKind::Slot => format!("gets its value from {a} {noun}"),
        };
        let finding = Finding::new(lint.name, site.at.clone(), site.item.clone(), format!("`{name}` {label}"));
        Some(Finding { label, help: (lint.help)(site.at.path()), trace: site.trace.clone(), ..finding })
    }

    pub fn unmatched_paths(&self, facts: &Facts) -> impl Iterator<Item = Finding> {
        let unmatched = self.expected.iter().filter(|(_, pattern, presence)| !facts.has_match(pattern, *presence));
        unmatched.map(|(entry, ..)| Finding::unmatched(entry, "function"))
    }
}
