//! The texts that the variables of a block may hold.

use std::ops::Range;

use super::Reader;
use crate::syntax::{Cursor, Kind, Token};

/// A statement that would be read more often than this is read once, with holes.
const MAX_ROUNDS: usize = 1024;
const MAX_VARIABLES: usize = 64;

#[derive(Clone)]
pub(super) enum Held {
    Text(Range<usize>),
    /// What the routine is given, by its position.
    Parameter(usize),
    Unknown,
}

/// By lower-case name.
#[derive(Default)]
pub(super) struct Variables(Vec<(String, Vec<Held>)>);

/// One value for each variable that a statement names.
#[derive(Clone, Default)]
pub(super) struct Round(Vec<(String, Held)>);

impl Variables {
    pub fn of_parameters(list: Cursor) -> Self {
        let given = list.split_at_commas().filter(|one| !one.at_any(&["out"])).take(MAX_VARIABLES);
        let named = given.enumerate().filter_map(|(position, mut one)| {
            one.eat_any(&["in", "inout"]);
            Some((one.next()?.inner().to_lowercase(), vec![Held::Parameter(position)]))
        });
        Self(named.collect())
    }

    fn get(&self, name: &Token) -> Option<&Vec<Held>> {
        self.0.iter().find(|one| name.kind == Kind::Word && name.is(&one.0)).map(|one| &one.1)
    }

    fn set(&mut self, name: &Token, values: Vec<Held>) {
        self.0.retain(|one| !name.is(&one.0));
        if self.0.len() < MAX_VARIABLES && (1..=MAX_ROUNDS).contains(&values.len()) {
            self.0.push((name.text.to_lowercase(), values));
        }
    }

    /// Another branch may keep what it held.
    fn add(&mut self, name: &Token, values: Vec<Held>) {
        self.set(name, [self.get(name).cloned().unwrap_or_default(), values].concat());
    }

    /// A text, a variable, or a list of texts however it is written.
    fn values(&self, written: Cursor) -> Vec<Held> {
        const LISTING: [&str; 14] =
            ["array", "select", "unnest", "values", "from", "*", "(", ")", "[", "]", ",", ":", "::", "text"];
        let mut values = Vec::new();
        for (index, token) in written.0.iter().enumerate() {
            match token.kind {
                _ if values.len() > MAX_ROUNDS => return vec![Held::Unknown],
                Kind::Text => values.extend(elements(token).map(Held::Text)),
                _ if let Some(held) = self.get(token) => values.extend(held.iter().cloned()),
                _ if token.is_any(&LISTING) || (index > 0 && written.0[index - 1].is_any(&[":", "::", "as"])) => {}
                _ if token.is("as") => {}
                _ => return vec![Held::Unknown],
            }
        }
        if values.is_empty() { vec![Held::Unknown] } else { values }
    }

    pub fn rounds(&self, statement: Cursor) -> Vec<Round> {
        let mut rounds = vec![Round::default()];
        for (name, values) in self.0.iter().filter(|one| statement.0.iter().any(|token| token.is(&one.0))) {
            if rounds.len() * values.len() > MAX_ROUNDS {
                return vec![Round::default()];
            }
            let with = |round: &Round, value: &Held| Round([&round.0[..], &[(name.clone(), value.clone())]].concat());
            rounds = rounds.iter().flat_map(|round| values.iter().map(move |value| with(round, value))).collect();
        }
        rounds
    }
}

impl Round {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|one| if let Held::Text(bytes) = &one.1 { bytes.len() } else { 0 }).sum()
    }

    /// Quoting and casting change no name.
    pub fn value(&self, mut written: Cursor) -> Held {
        if written.eat("quote_ident") {
            written = written.parenthesized().unwrap_or_default();
        }
        match written.until(&[":", "::"]).0 {
            [text] if text.kind == Kind::Text => Held::Text(text.inner_bytes()),
            [name] => self.0.iter().find(|one| name.is(&one.0)).map_or(Held::Unknown, |one| one.1.clone()),
            _ => Held::Unknown,
        }
    }
}

/// Those of `'{a,b}'`, or else the whole text.
fn elements(text: &Token) -> impl Iterator<Item = Range<usize>> {
    let listed = text.inner().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let mut at = text.inner_bytes().start + usize::from(listed.is_some());
    listed.unwrap_or(text.inner()).split(move |c| c == ',' && listed.is_some()).map(move |part| {
        let start = at + part.len() - part.trim_start().len();
        at += part.len() + 1;
        start..start + part.trim().len()
    })
}

impl Reader<'_> {
    /// `head` is what stands between `FOR` or `FOREACH` and `LOOP`.
    pub(super) fn note_loop(&mut self, head: Cursor) {
        if let (Some(name), Some(list)) = (head.0.first(), head.after(&["in"])) {
            self.variables.set(name, self.variables.values(list));
        }
    }

    /// Gives the value of a statement that declares or assigns.
    pub(super) fn note_assignment<'t>(&mut self, statement: Cursor<'t>) -> Option<Cursor<'t>> {
        let name = statement.0.first()?;
        if super::statement::is_verb(name) {
            let targets = statement.after(&["into"]).filter(|_| name.is_any(&["select", "execute", "fetch"]))?;
            for target in { targets }.until(&["from", "using"]).0 {
                if self.variables.get(target).is_some() {
                    self.variables.add(target, vec![Held::Unknown]);
                }
            }
            return None;
        }
        let value = statement.after(&["=", ":=", "default"])?;
        self.variables.add(name, self.variables.values(value));
        Some(value)
    }
}
