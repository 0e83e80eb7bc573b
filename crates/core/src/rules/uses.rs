//! `[use]`: who may name what.

use std::collections::BTreeMap;

use ruling_flow::{Presence, Site, SiteKind, TraceStep};
use ruling_ir::{FrontEnd, Named, Naming, PathPattern, QualifiedName, Wanted, matching};
use ruling_source::Place;
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{Need, Paths, Places};
use super::{Brief, Evidence, Judged, Rule, Subject};
use crate::finding::{Finding, Part};
use crate::input::{Entry, Text, UsageError};
use crate::lint_file::Lists;

/// Who may name what. With neither `only-in` nor `never-in`, nobody may.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Use {
    /// Paths of crates, packages, modules, types, functions or macros. Each also means all that is inside it.
    of: Vec<Text>,
    /// Paths, files, folders or globs. Nothing else may name them.
    only_in: Option<Vec<Text>>,
    /// Likewise. Anything else may.
    never_in: Option<Vec<Text>>,
    /// Attributes such as `cfg(feature = "lsp")`, under which they may be named anyway.
    #[serde(default)]
    except_under: Vec<Text>,
}

pub struct UseRule {
    of: Paths,
    only_in: Option<Places>,
    never_in: Option<Places>,
    /// Without white space, as the front ends give them.
    except_under: Vec<String>,
}

impl UseRule {
    pub fn new(written: &Use, lists: &Lists) -> Result<Self, UsageError> {
        if let (Some(_), Some([first, ..])) = (&written.only_in, written.never_in.as_deref()) {
            let next_step = "keep one; an entry that starts with `!` takes a place out of either";
            return Err(
                UsageError::new("`only-in` and `never-in` do not go together", next_step).at(lists.placed(first).at)
            );
        }
        let places = |key, need, texts: &Option<Vec<Text>>| {
            texts.as_ref().map(|texts| Places::new(key, need, lists.expand(texts)?)).transpose()
        };
        let plain = |text: &String| {
            let text = text.trim();
            text.strip_prefix("#[").and_then(|rest| rest.strip_suffix(']')).unwrap_or(text).split_whitespace().collect()
        };
        Ok(Self {
            of: Paths::new("of", Need::Sought, Presence::Declared, lists.expand(&written.of)?, lists)?,
            only_in: places("only-in", Need::Exception, &written.only_in)?,
            never_in: places("never-in", Need::Place, &written.never_in)?,
            except_under: lists.strings(&written.except_under)?.iter().map(plain).collect(),
        })
    }

    fn is_judged(&self, at: &Place, item: &QualifiedName) -> bool {
        let holds = |places: &Places| places.holds(at.path(), item);
        !self.only_in.as_ref().is_some_and(holds) && self.never_in.as_ref().is_none_or(holds)
    }

    /// A name belongs to the first entry that holds it. The project's own `env` module is not the library's.
    fn entry_of(&self, named: &Named, is_of_library: &[bool]) -> Option<usize> {
        let holds = |(pattern, &is_of_library): (&PathPattern, &bool)| {
            !(is_of_library && matches!(named, Named::Own(_))) && pattern.holds(named)
        };
        let first = self.of.patterns.iter().zip(is_of_library).position(holds)?;
        (!matching(&self.of.patterns, |pattern| pattern.holds(named)).is_empty()).then_some(first)
    }

    /// By file, entry and item, in the order that they are written. Imports are under the empty item.
    fn breaches(
        &self,
        namings: Vec<Naming>,
        front: &dyn FrontEnd,
        is_of_library: &[bool],
    ) -> BTreeMap<(u32, usize, String), Vec<Place>> {
        let mut found: BTreeMap<_, Vec<Place>> = BTreeMap::new();
        for Naming { at, named, item, attributes, .. } in namings {
            let (Some(entry), place) = (self.entry_of(&named, is_of_library), front.place(at)) else { continue };
            let is_inside_itself =
                matches!(named, Named::Own(_)) && self.of.patterns[entry].holds(&Named::Own(item.clone()));
            if self.is_judged(&place, &item)
                && !is_inside_itself
                && !attributes.iter().any(|one| self.except_under.contains(one))
            {
                let name = if item.name.is_empty() {
                    String::new()
                } else {
                    format!(
                        "{}\0{}",
                        item.short(),
                        item.segments().iter().map(|name| name.as_str()).collect::<Vec<_>>().join("::")
                    )
                };
                found.entry((at.file, entry, name)).or_default().push(place);
            }
        }
        for places in found.values_mut() {
            places.sort_by_key(|at| at.bytes.start);
            places.dedup_by(|later, earlier| earlier.contains(later));
        }
        found
    }
}

impl Rule for UseRule {
    fn subject(&self) -> Subject {
        Subject::Code
    }

    fn flaw(&self) -> Option<&'static str> {
        (self.of.is_empty() || self.never_in.as_ref().is_some_and(Places::is_empty))
            .then_some("a list of this rule is empty, so it can reject nothing")
    }

    fn own_words(&self) -> Vec<Entry> {
        self.of.own_words().collect()
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let files = evidence.programs.paths(lint.languages);
        let facts = evidence.facts(lint.languages);
        let is_of_library: Vec<_> = self.of.patterns.iter().map(|pattern| facts.names_library(pattern)).collect();
        let sought = || self.of.patterns.iter().filter(|pattern| !pattern.is_exception());
        let words: Vec<_> = sought().map(PathPattern::words).collect();
        let words = if words.iter().any(Vec::is_empty) { Vec::new() } else { words.concat() };
        let wanted = Wanted { words: &words, is_meant: &|named| self.entry_of(named, &is_of_library).is_some() };
        let member_words: Vec<_> = sought().flat_map(PathPattern::member_words).collect();
        let namings = facts.namings(wanted, &member_words, &|at, item| self.is_judged(at, item));
        let breaches = self.breaches(namings, facts.front, &is_of_library);

        let mut judged = Judged::default();
        for ((file, entry, item), places) in &breaches {
            // An import is needed by the uses below it, and goes with them.
            if item.is_empty()
                && breaches.range((*file, *entry, String::new())..(*file, entry + 1, String::new())).count() > 1
            {
                continue;
            }
            let (written, at) = (&self.of.entries[*entry].text, &places[0]);
            let (holder, verb) = match item.split_once('\0') {
                Some((holder, _)) => (holder, "names"),
                None => (ruling_source::path::file_name(at.path()), "imports"),
            };
            let item = if item.is_empty() { format!("use {written}") } else { format!("{holder} -> {written}") };
            let finding = lint.finding(at, &item, holder, format!("{verb} `{written}`, which is not allowed here"));
            let parts = places.iter().map(|at| Part::new(written, at));
            let trace = vec![TraceStep { at: at.clone(), note: format!("{verb} `{written}`") }];
            judged.sites.push(Site { trace, ..Site::new(SiteKind::Other, holder.to_owned(), item, at.clone()) });
            judged.findings.push(Finding { parts: parts.collect(), ..finding });
        }
        judged.gaps.extend(self.only_in.iter().chain(&self.never_in).map(|places| places.gap(facts.front, &files)));
        judged.gaps.push(self.of.gap(facts));
        judged
    }
}
