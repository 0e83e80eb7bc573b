//! Patterns over the words of a name: `card number`, `@agent + replies`, `^last`, `id$`, `!token`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lists::Lists;
use crate::input::{Entry, Text, UsageError};

/// Holds for some names when one of them matches a pattern and none matches a veto.
#[derive(Default)]
pub struct Condition {
    patterns: Vec<Pattern>,
    vetoes: Vec<Pattern>,
}

/// Phrases that all occur, in any order.
type Pattern = Vec<Phrase>;

/// Terms that follow one another.
struct Phrase {
    at_start: bool,
    at_end: bool,
    terms: Vec<Term>,
}

enum Term {
    /// Also matches its plural.
    Word(String),
    Prefix(String),
    List(Arc<List>),
}

#[derive(Default)]
struct List {
    /// Entries of one plain word, which most are, in both numbers.
    words: FxHashSet<String>,
    phrases: Vec<Phrase>,
}

/// Compiles conditions, and each list once.
pub struct Compiler<'a> {
    lists: &'a Lists<'a>,
    compiled: BTreeMap<String, Arc<List>>,
    around: Vec<String>,
    /// The patterns that no name can match, each with the cause.
    pub dead: Vec<(Entry, &'static str)>,
}

impl<'a> Compiler<'a> {
    pub fn new(lists: &'a Lists<'a>) -> Self {
        Self { lists, compiled: BTreeMap::new(), around: Vec::new(), dead: Vec::new() }
    }

    pub fn condition(&mut self, texts: &[Text]) -> Result<Condition, UsageError> {
        self.condition_of(texts.iter().map(|text| self.lists.placed(text)).collect())
    }

    pub fn condition_of(&mut self, entries: Vec<Entry>) -> Result<Condition, UsageError> {
        let (mut condition, mut written) = (Condition::default(), Vec::new());
        for entry in entries {
            let pattern = entry.text.trim_start_matches('!').split('+').map(|phrase| self.phrase(phrase, &entry));
            let pattern = pattern.collect::<Result<_, _>>()?;
            if entry.text.starts_with('!') {
                condition.vetoes.push(pattern);
            } else {
                condition.patterns.push(pattern);
                written.push(entry);
            }
        }
        let causes = condition.patterns.iter().map(|pattern| condition.why_never(pattern));
        self.dead.extend(written.into_iter().zip(causes).filter_map(|(entry, cause)| Some((entry, cause?))));
        Ok(condition)
    }

    fn phrase(&mut self, written: &str, entry: &Entry) -> Result<Phrase, UsageError> {
        let written = written.trim();
        let mut terms = Vec::new();
        for term in written.trim_start_matches('^').trim_end_matches('$').split_whitespace() {
            match (term.strip_prefix('@'), term.strip_suffix('*')) {
                (Some(name), _) => terms.push(Term::List(self.list(name, entry)?)),
                (_, plain)
                    if plain
                        .unwrap_or(term)
                        .contains(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '\'')) =>
                {
                    let next_step = "write words, such as \"card number\"; they match anywhere in a name, and each alternative is an entry of its own";
                    return Err(
                        UsageError::new(format!("`{term}` is not a word pattern"), next_step).at(entry.at.clone())
                    );
                }
                (_, prefix) => {
                    terms.extend(ruling_source::words(term).into_iter().map(Term::Word));
                    if prefix.is_some_and(|prefix| prefix.ends_with(char::is_alphanumeric))
                        && let Some(Term::Word(last)) = terms.pop()
                    {
                        terms.push(Term::Prefix(last));
                    }
                }
            }
        }
        if terms.is_empty() {
            return Err(UsageError::new("this pattern has no word", "write words, such as \"card number\"")
                .at(entry.at.clone()));
        }
        Ok(Phrase { at_start: written.starts_with('^'), at_end: written.ends_with('$'), terms })
    }

    fn list(&mut self, name: &str, user: &Entry) -> Result<Arc<List>, UsageError> {
        if let Some(known) = self.compiled.get(name) {
            return Ok(Arc::clone(known));
        }
        let (entries, mut list) = (self.lists.get(name, user, &self.around)?, List::default());
        self.around.push(name.to_owned());
        for entry in entries {
            if entry.text.contains(['+', '!']) {
                return Err(UsageError::new(
                    "a list of words cannot hold `+` or `!`",
                    "leave those to a clause of a lint; an `[[allow]]` entry exempts one name",
                )
                .at(entry.at.clone()));
            }
            let phrase = self.phrase(&entry.text, entry)?;
            match phrase.terms.as_slice() {
                [Term::Word(word)] if !phrase.at_start && !phrase.at_end => {
                    list.words.extend([plural(word), word.clone()])
                }
                _ => list.phrases.push(phrase),
            }
        }
        self.around.pop();
        Ok(Arc::clone(self.compiled.entry(name.to_owned()).or_insert(Arc::new(list))))
    }
}

fn plural(word: &str) -> String {
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if word.ends_with(['s', 'x']) || word.ends_with("ch") || word.ends_with("sh") => format!("{word}es"),
        None => format!("{word}s"),
    }
}

pub fn is_form_of(word: &str, singular: &str) -> bool {
    word == singular
        || (word.len() > singular.len()
            && word.ends_with('s')
            && word.starts_with(singular.trim_end_matches('y'))
            && word == plural(singular))
}

impl Phrase {
    /// Where it ends, for each way that it matches from `start`.
    fn ends(&self, words: &[String], start: usize, found: &mut impl FnMut(usize) -> bool) -> bool {
        (!self.at_start || start == 0) && self.rest(&self.terms, words, start, found)
    }

    fn rest(&self, terms: &[Term], words: &[String], at: usize, found: &mut dyn FnMut(usize) -> bool) -> bool {
        let [term, terms @ ..] = terms else { return (!self.at_end || at == words.len()) && found(at) };
        let Some(word) = words.get(at) else { return false };
        match term {
            Term::Word(wanted) => is_form_of(word, wanted) && self.rest(terms, words, at + 1, found),
            Term::Prefix(prefix) => word.starts_with(prefix) && self.rest(terms, words, at + 1, found),
            Term::List(list) => {
                (list.words.contains(word) && self.rest(terms, words, at + 1, found))
                    || list
                        .phrases
                        .iter()
                        .any(|phrase| phrase.ends(words, at, &mut |end| self.rest(terms, words, end, found)))
            }
        }
    }

    fn find(&self, words: &[String]) -> Option<Range<usize>> {
        (0..words.len()).find_map(|start| {
            let mut end = None;
            self.ends(words, start, &mut |at| end.replace(at).is_none());
            Some(start..end?)
        })
    }
}

/// Which of the names matched, and by which words. A condition of vetoes alone matches by none.
pub struct Match {
    pub index: usize,
    pub words: Vec<String>,
}

fn first_match<'w>(patterns: &[Pattern], names: impl Iterator<Item = &'w [String]>) -> Option<Match> {
    names.enumerate().find_map(|(index, name)| {
        let ranges_of = |pattern: &Pattern| pattern.iter().map(|phrase| phrase.find(name)).collect::<Option<Vec<_>>>();
        let ranges = patterns.iter().find_map(ranges_of)?;
        Some(Match { index, words: ranges.into_iter().map(|range| name[range].join(" ")).collect() })
    })
}

impl Condition {
    pub fn find<'w>(&self, names: impl Iterator<Item = &'w [String]> + Clone) -> Option<Match> {
        let anything = Match { index: 0, words: Vec::new() };
        let found = if self.patterns.is_empty() { anything } else { first_match(&self.patterns, names.clone())? };
        first_match(&self.vetoes, names).is_none().then_some(found)
    }

    fn why_never(&self, pattern: &Pattern) -> Option<&'static str> {
        let is_empty =
            |term: &Term| matches!(term, Term::List(list) if list.words.is_empty() && list.phrases.is_empty());
        let plain = |term: &Term| if let Term::Word(word) = term { word.clone() } else { String::new() };
        let holds = |own: &Phrase, veto: &Phrase| {
            let is_held_in_place = (!veto.at_start || own.at_start) && (!veto.at_end || own.at_end);
            is_held_in_place && veto.find(&Vec::from_iter(own.terms.iter().map(plain))).is_some()
        };
        let cancels = |veto: &Pattern| veto.iter().all(|veto| pattern.iter().any(|own| holds(own, veto)));
        match pattern.iter().flat_map(|phrase| &phrase.terms).any(is_empty) {
            true => Some("its list is empty"),
            false => self.vetoes.iter().any(cancels).then_some("a veto beside it cancels every match"),
        }
    }

    /// Whether only a veto keeps a name from matching.
    pub fn spares(&self, words: &[String]) -> bool {
        [&self.patterns, &self.vetoes].iter().all(|patterns| first_match(patterns, std::iter::once(words)).is_some())
    }

    pub fn holds_for(&self, words: &[String]) -> bool {
        !self.patterns.is_empty() && self.find(std::iter::once(words)).is_some()
    }

    /// The words that a match can start with.
    pub fn first_words(&self) -> Vec<String> {
        fn collect(phrase: &Phrase, found: &mut Vec<String>) {
            match &phrase.terms[0] {
                Term::Word(word) | Term::Prefix(word) => found.push(word.clone()),
                Term::List(list) => {
                    found.extend(list.words.iter().cloned());
                    list.phrases.iter().for_each(|phrase| collect(phrase, found));
                }
            }
        }
        let mut found = Vec::new();
        self.patterns.iter().for_each(|pattern| collect(&pattern[0], &mut found));
        found
    }
}
