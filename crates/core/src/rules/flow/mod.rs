//! `[flow]`: where some values never go.

mod format;
mod naming;

use regex::Regex;
use ruling_flow::{Clients, Harm, Naming, Presence, Query};
use ruling_ir::PathPattern;
use ruling_rust::RustFile;
use ruling_source::words;

pub use self::format::Flow;
use self::naming::Senses;
use super::shared::{Need, Paths, Sought};
use super::{Brief, Evidence, Gap, Judged, Rule, Subject};
use crate::input::{Entry, Text, UsageError};
use crate::lint_file::{Compiler, Lists};

pub struct FlowRule {
    sought: Sought,
    values: Paths,
    slots: Paths,
    drawn_by: Paths,
    senses: Option<Senses>,
    phrases: Vec<Entry>,
    text_only: bool,
    spares_users_columns: bool,
    /// What the text of a file with a slot holds. `None` if any file may have one.
    slot_words: Option<Regex>,
}

impl FlowRule {
    pub fn new(written: &Flow, lists: &Lists, compiler: &mut Compiler) -> Result<Self, UsageError> {
        let noun =
            written.noun.as_deref().unwrap_or(if written.from.is_empty() { "guarded value" } else { "forbidden call" });
        let mut sought = Sought::new("from", &written.from, &written.except_through, noun, lists)?;
        let values =
            Paths::new("from-values", Need::Sought, Presence::Declared, lists.expand(&written.from_values)?, lists)?;
        let (macros, declared): (Vec<_>, _) = values.patterns.iter().cloned().partition(PathPattern::is_macro);
        if let Some(entry) = values.entries.iter().find(|entry| is_below_a_name(&entry.text)) {
            let cause = format!("`{}` names a field of a field or a parameter, which no value matches", entry.text);
            let next_step = "write `*::name` for the outer one, or `Type::field` for the inner";
            return Err(UsageError::new(cause, next_step).at(entry.at.clone()));
        }
        let calls = &mut sought.calls;
        if written.except_own_crates {
            for (path, _) in calls.paths.iter_mut().zip(&sought.paths.entries).filter(|one| lists.is_own(one.1)) {
                *path = path.clone().of_library();
            }
        }
        calls.paths.extend(macros);
        calls.values.0 = declared;
        calls.endpoint_hints = lists.strings(&written.endpoint_hints)?.iter().map(|hint| hint.to_lowercase()).collect();
        let names = |field: &String| field.split('.').map(Into::into).collect();
        calls.harmless_fields = lists.strings(&written.except_fields)?.iter().map(names).collect();
        let phrases = |texts: &[Text]| {
            Ok::<_, UsageError>(lists.strings(texts)?.iter().map(|text| words(text).join(" ")).collect())
        };
        let format::Clients { kinds, roles, unless, verbs } = &written.clients;
        calls.clients = Clients {
            kinds: phrases(kinds)?,
            roles: phrases(roles)?,
            unless: phrases(unless)?,
            verbs: phrases(verbs)?,
        };

        let slots = Paths::new("into", Need::Place, Presence::Callable, lists.expand(&written.into)?, lists)?;
        let telltales: Option<Vec<_>> = slots.patterns.iter().map(PathPattern::telltale).collect();
        let unnamed = format::Named::default();
        let named = written.named.as_ref().unwrap_or(&unnamed);
        let drawn_by = Paths::new("drawn-by", Need::Place, Presence::Callable, lists.expand(&named.drawn_by)?, lists)?;
        let plain = |entry: Entry| {
            Some(Entry { text: words(&entry.text).join(" "), ..entry }).filter(|entry| !entry.text.is_empty())
        };
        Ok(Self {
            senses: Senses::new(named, drawn_by.patterns.clone(), lists, compiler)?,
            phrases: lists.expand(&named.phrases)?.into_iter().filter_map(plain).collect(),
            slot_words: telltales.and_then(|words| Regex::new(&words.join("|")).ok()),
            text_only: written.text_only,
            spares_users_columns: written.except_users_columns,
            sought,
            values,
            slots,
            drawn_by,
        })
    }

    fn may_have_site(&self, text: &str) -> bool {
        self.slot_words.as_ref().is_none_or(|words| words.is_match(text))
            || self.senses.as_ref().is_some_and(|senses| senses.may_occur_in(text))
    }
}

/// As `*::body::id` and `*::body.id` are.
fn is_below_a_name(path: &str) -> bool {
    let rest = path.trim_start_matches('!').strip_prefix("*::").filter(|rest| !rest.ends_with('!'));
    let owner = rest.and_then(|rest| rest.rsplit([':', '.']).filter(|name| !name.is_empty()).nth(1));
    owner.is_some_and(|owner| owner.starts_with(char::is_lowercase))
}

impl Rule for FlowRule {
    fn subject(&self) -> Subject {
        // A type or a field can change a verdict without changing any body.
        if self.values.is_empty() { Subject::Bodies } else { Subject::Code }
    }

    fn flaw(&self) -> Option<&'static str> {
        (self.sought.is_empty() || (self.senses.is_none() && self.slots.is_empty()))
            .then_some("a list of this rule is empty, so it can reject nothing")
    }

    fn own_words(&self) -> Vec<Entry> {
        match self.senses {
            Some(_) => self.phrases.clone(),
            None => [&self.slots, &self.sought.paths, &self.values].into_iter().flat_map(Paths::own_words).collect(),
        }
    }

    fn is_concerned_by(&self, file: &RustFile) -> bool {
        [&self.sought.paths, &self.sought.gates, &self.values, &self.slots, &self.drawn_by]
            .into_iter()
            .any(Paths::expects_any)
            || self.may_have_site(&file.source.path)
            || file.has_name(|text| self.may_have_site(text))
    }

    fn may_lead_to_rust(&self, text: &str) -> bool {
        self.may_have_site(text)
    }

    fn sources(&self) -> &[PathPattern] {
        &self.sought.calls.values.0
    }

    fn macros(&self) -> Vec<PathPattern> {
        self.sought.macros().chain(self.slots.macros()).collect()
    }

    fn noun(&self) -> Option<&str> {
        Some(&self.sought.noun)
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let options = evidence.options;
        let facts = evidence.facts(lint.languages);
        let query = Query {
            slots: &self.slots.patterns,
            naming: self.senses.as_ref().map(|senses| senses as &dyn Naming),
            harm: match (self.text_only, &self.senses) {
                (false, _) => Harm::Anything,
                (true, None) => Harm::Text,
                (true, Some(_)) => Harm::Prose,
            },
            spares_users_columns: self.spares_users_columns,
            ..self.sought.query(lint, options)
        };
        let mut judged = self.sought.judge(lint, query, facts, options);
        let alone_if = |is_alone: bool, gap: Gap| Gap { is_whole: gap.is_whole && is_alone, ..gap };
        judged.gaps.extend([
            alone_if(self.senses.is_none(), self.slots.gap(facts)),
            alone_if(self.sought.paths.is_empty(), self.values.gap(facts)),
            alone_if(false, self.drawn_by.gap(facts)),
        ]);
        judged
    }
}
