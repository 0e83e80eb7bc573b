//! Whether text that could not be read holds a lint's own words.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use ruling_source::words;

use super::words::Condition;

pub struct Triggers {
    condition: Condition,
    /// Finds the names that are worth splitting into words.
    search: OnceLock<Option<Regex>>,
}

impl Triggers {
    pub fn new(condition: Condition) -> Self {
        Self { condition, search: OnceLock::new() }
    }

    /// The first name in the text that has them.
    pub fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        let search = self.search.get_or_init(|| {
            let words: Vec<_> = self.condition.first_words().iter().map(|word| regex::escape(word)).collect();
            RegexBuilder::new(&words.join("|")).case_insensitive(true).build().ok().filter(|_| !words.is_empty())
        });
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mut names = search.as_ref()?.find_iter(text).map(|found| {
            let before =
                text.as_bytes()[..found.start()].iter().rev().take(64).take_while(|byte| is_name(byte)).count();
            let after = text.as_bytes()[found.end()..].iter().take(64).take_while(|byte| is_name(byte)).count();
            &text[found.start() - before..found.end() + after]
        });
        let mut harmless = rustc_hash::FxHashSet::default();
        names.find(|name| (harmless.len() > 4096 || harmless.insert(*name)) && self.condition.holds_for(&words(name)))
    }
}
