//! The paths under one key of a lint, and which of them mean nothing in a project.

use ruling_flow::{Facts, Presence};
use ruling_ir::{PathPattern, alternatives};
use ruling_source::words;

use crate::config::CONFIG_FILE;
use crate::input::{Entry, UsageError};
use crate::lint_file::Lists;

pub struct Paths {
    key: &'static str,
    need: Need,
    presence: Presence,
    /// One for each pattern.
    pub entries: Vec<Entry>,
    pub patterns: Vec<PathPattern>,
}

/// What a rule loses with an entry that matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The place that it was to judge.
    Place,
    /// What it was to look for there.
    Sought,
    /// Only an exception, so that it rejects more.
    Exception,
}

/// The entries of one key that match nothing.
pub struct Gap {
    pub key: &'static str,
    pub need: Need,
    /// What they should match, such as "function".
    pub what: &'static str,
    pub entries: Vec<Entry>,
    /// Whether the key has no other.
    pub is_whole: bool,
    /// The others that name a library. One that is no longer used can be used again, so the rule loses nothing by that.
    pub libraries: Vec<String>,
}

impl Gap {
    /// `entries` come with whether they match.
    pub fn new<'e>(
        key: &'static str,
        need: Need,
        what: &'static str,
        entries: impl Iterator<Item = (&'e Entry, bool)>,
    ) -> Self {
        let (matched, unmatched): (Vec<_>, Vec<_>) = entries.partition(|one| one.1);
        let (is_whole, entries) =
            (matched.is_empty() && !unmatched.is_empty(), unmatched.into_iter().map(|one| one.0.clone()));
        Self { key, need, what, entries: entries.collect(), is_whole, libraries: Vec::new() }
    }
}

/// Each `{a,b}` as an entry of its own.
pub fn spelt_out(entries: Vec<Entry>) -> impl Iterator<Item = Entry> {
    entries
        .into_iter()
        .flat_map(|entry| alternatives(&entry.text).into_iter().map(move |text| Entry { text, ..entry.clone() }))
}

impl Paths {
    pub fn new(
        key: &'static str,
        need: Need,
        presence: Presence,
        entries: Vec<Entry>,
        lists: &Lists,
    ) -> Result<Self, UsageError> {
        let entries: Vec<_> = spelt_out(entries).collect();
        let parse = |entry: &Entry| {
            let spellings = lists.aliases.spellings(&entry.text).into_iter().filter_map(|one| one.parse().ok());
            let path = entry.text.parse().map(|path: PathPattern| path.also_spelt(spellings.collect()));
            path.map_err(|cause| UsageError::new(cause, "correct the path").at(entry.at.clone()))
        };
        Ok(Self { key, need, presence, patterns: entries.iter().map(parse).collect::<Result<_, _>>()?, entries })
    }

    /// Whether it has nothing but exceptions.
    pub fn is_empty(&self) -> bool {
        self.patterns.iter().all(PathPattern::is_exception)
    }

    /// Whether some entry must match something.
    pub fn expects_any(&self) -> bool {
        !self.patterns.iter().all(PathPattern::is_optional)
    }

    pub fn gap(&self, facts: &Facts) -> Gap {
        let all = || self.entries.iter().zip(&self.patterns).filter(|one| !one.1.is_exception());
        let is_matched = |entry: &Entry, pattern: &PathPattern| {
            // A project adds the calls that it makes, while a lint forbids calls that nobody should.
            let is_added = entry.at.path().eq_ignore_ascii_case(CONFIG_FILE) && self.presence == Presence::Callable;
            !ruling_rust::is_misspelt(&entry.text)
                && (pattern.is_optional()
                    || facts.has_match(pattern, if is_added { Presence::Called } else { self.presence }))
        };
        let what = if self.presence == Presence::Declared { "item of the project, and no library" } else { "function" };
        let libraries = all().filter(|one| !one.1.is_optional() && facts.names_library(one.1));
        Gap {
            libraries: libraries.map(|one| one.0.text.clone()).collect(),
            ..Gap::new(self.key, self.need, what, all().map(|(entry, pattern)| (entry, is_matched(entry, pattern))))
        }
    }

    pub fn macros(&self) -> impl Iterator<Item = PathPattern> {
        self.patterns.iter().filter(|path| path.may_be_macro()).cloned()
    }

    pub fn own_words(&self) -> impl Iterator<Item = Entry> {
        self.entries.iter().filter_map(last_words)
    }
}

/// The words of the last name in a path.
pub fn last_words(entry: &Entry) -> Option<Entry> {
    let name =
        entry.text.split('(').next()?.rsplit("::").map(words).find(|name| !name.is_empty() && name != &["crate"])?;
    Some(Entry { text: name.join(" "), at: entry.at.clone() })
}
