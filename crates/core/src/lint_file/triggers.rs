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

    /// The names in the text that have them.
    pub fn find<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let search = self.search.get_or_init(|| {
            let words: Vec<_> = self.condition.first_words().iter().map(|word| regex::escape(word)).collect();
            RegexBuilder::new(&words.join("|")).case_insensitive(true).build().ok().filter(|_| !words.is_empty())
        });
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let names = search.iter().flat_map(|search| search.find_iter(text)).map(|found| {
            let before =
                text.as_bytes()[..found.start()].iter().rev().take(64).take_while(|byte| is_name(byte)).count();
            let after = text.as_bytes()[found.end()..].iter().take(64).take_while(|byte| is_name(byte)).count();
            &text[found.start() - before..found.end() + after]
        });
        let mut known = rustc_hash::FxHashMap::default();
        let mut found: Vec<_> = names
            .filter(|&name| *known.entry(name).or_insert_with(|| self.condition.holds_for(&words(name))))
            .collect();
        // One name may have several of the words.
        found.dedup_by_key(|name| name.as_ptr());
        found
    }
}
