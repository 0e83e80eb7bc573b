//! Whether a name means a phrase in the lint's sense: `composer_placeholder` does, `placeholder_image` does not.

use regex::Regex;
use ruling_flow::Naming;
use ruling_ir::PathPattern;
use ruling_source::words;

use super::format;
use crate::input::UsageError;
use crate::lint_file::{Compiler, Condition, Lists, is_form_of};

pub struct Senses {
    phrases: Vec<Vec<String>>,
    when_empty: Condition,
    search: Regex,
    fields: Vec<String>,
    drawn_by: Vec<PathPattern>,
    confirmed_by: Condition,
    components: Condition,
    other_senses: Condition,
    doubted_by: Condition,
}

impl Senses {
    pub fn new(
        written: &format::Named,
        drawn_by: Vec<PathPattern>,
        lists: &Lists,
        compiler: &mut Compiler,
    ) -> Result<Option<Self>, UsageError> {
        let phrases: Vec<_> = lists
            .strings(&written.phrases)?
            .iter()
            .map(|phrase| words(phrase))
            .filter(|phrase| !phrase.is_empty())
            .collect();
        let when_empty: Vec<_> = lists
            .strings(&written.phrases_when_empty)?
            .iter()
            .map(|phrase| words(phrase))
            .filter(|phrase| !phrase.is_empty())
            .collect();
        let spellings: Vec<_> = phrases.iter().chain(&when_empty).map(|phrase| phrase.join("[_.-]?")).collect();
        let Some(search) = Regex::new(&format!("(?i){}", spellings.join("|"))).ok().filter(|_| !phrases.is_empty())
        else {
            return Ok(None);
        };
        let (confirmed_by, other_senses) =
            (compiler.condition(&written.confirmed_by)?, compiler.condition(&written.other_senses)?);
        Ok(Some(Self {
            phrases,
            when_empty: compiler.condition(&written.phrases_when_empty)?,
            search,
            fields: lists.strings(&written.fields)?,
            drawn_by,
            confirmed_by,
            components: compiler.condition(&written.components)?,
            other_senses,
            doubted_by: compiler.condition(&written.doubted_by)?,
        }))
    }

    /// The nearest words decide: those beside the phrase, then the rest of the name, then the names around it.
    /// `plural_is_other`: things that are replaced come in numbers, while an input has one.
    fn means(&self, name: &str, around: &[&str], plural_is_other: bool) -> Option<bool> {
        let name = words(name);
        let (start, phrase) = self.phrases.iter().find_map(|phrase| {
            let start = name
                .windows(phrase.len())
                .position(|window| window.iter().zip(phrase).all(|(word, wanted)| is_form_of(word, wanted)))?;
            Some((start, phrase))
        })?;
        let end = start + phrase.len();
        let is_plural = name[start..end] != **phrase;
        // In `image_placeholder` and `placeholder_hero_image`, these say what it stands in for.
        let head =
            name[end..].split(|word| matches!(word.as_str(), "for" | "in" | "of" | "from")).next().unwrap_or_default();
        let is_other = self.other_senses.holds_for(&name) || self.doubted_by.holds_for(&name);
        Some(if self.confirmed_by.holds_for(phrase) {
            true
        } else if self.other_senses.holds_for(&name[start.saturating_sub(1)..start])
            || self.other_senses.holds_for(head)
            || (is_plural && is_other)
        {
            false
        } else if self.confirmed_by.holds_for(&name) {
            true
        } else {
            let sense_of = |outer: Vec<String>| {
                if self.confirmed_by.holds_for(&outer) {
                    Some(true)
                } else {
                    self.other_senses.holds_for(&outer).then_some(false)
                }
            };
            !(is_other || is_plural && plural_is_other)
                && around.iter().take(2).find_map(|outer| sense_of(words(outer))).unwrap_or(true)
        })
    }
}

impl Naming for Senses {
    fn may_occur_in(&self, text: &str) -> bool {
        self.search.is_match(text)
    }

    fn names_site(&self, name: &str, around: &[&str]) -> bool {
        self.means(name, around, true).unwrap_or(false)
    }

    fn names_site_when_empty(&self, name: &str) -> bool {
        self.when_empty.holds_for(&words(name))
    }

    fn leaves_no_doubt(&self, name: &str) -> bool {
        let name = words(name);
        self.phrases.contains(&name) || self.confirmed_by.holds_for(&name)
    }

    fn names_container(&self, name: &str, around: &[&str]) -> bool {
        self.means(name, around, false).unwrap_or(false)
    }

    fn names_component(&self, name: &str) -> bool {
        self.components.holds_for(&words(name))
    }

    fn ends_in_phrase(&self, name: &str) -> bool {
        let name = words(name);
        self.phrases.iter().any(|phrase| name.ends_with(phrase))
    }

    fn fields(&self) -> &[String] {
        &self.fields
    }

    fn drawn_by(&self) -> &[PathPattern] {
        &self.drawn_by
    }
}
