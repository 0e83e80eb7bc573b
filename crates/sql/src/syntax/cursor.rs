use std::ops::Range;

use super::template::hole_length;
use super::{Kind, Token};

/// The tokens that are left of a statement or of a part of one.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'t>(pub &'t [Token<'t>]);

impl<'t> Cursor<'t> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(self) -> Range<usize> {
        self.0.first().map_or(0, |first| first.start)..self.0.last().map_or(0, |last| last.bytes().end)
    }

    pub fn at_any(self, texts: &[&str]) -> bool {
        self.0.first().is_some_and(|first| first.is_any(texts))
    }

    pub fn next(&mut self) -> Option<Token<'t>> {
        self.0.split_off_first().copied()
    }

    /// Passes a phrase such as `if not exists`, if all of it is next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        let found = phrase.split(' ').all(|word| ahead.next().is_some_and(|token| token.is(word)));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.eat(phrase))
    }

    /// The parts of `a.b.c`. SQLite also takes a name in single quotes.
    pub fn dotted_name(&mut self) -> Vec<Token<'t>> {
        let mut parts = Vec::new();
        while self.0.first().is_some_and(|token| token.is_name() || token.kind == Kind::Text) {
            parts.extend(self.next());
            if !self.eat(".") {
                break;
            }
        }
        parts
    }

    /// What the parentheses that come next hold. If they never close, that is everything left.
    pub fn parenthesized(&mut self) -> Option<Self> {
        self.eat("(").then(|| {
            let inside = self.until(&[")"]);
            self.next();
            inside
        })
    }

    /// Takes the tokens before the first of `stops` outside parentheses and `CASE .. END`.
    pub fn until(&mut self, stops: &[&str]) -> Self {
        let (mut depth, mut cases) = (0_usize, 0_usize);
        let found = self.0.iter().position(|token| {
            let is_stop = depth == 0 && (cases == 0 || token.kind == Kind::Symbol) && token.is_any(stops);
            match token.text {
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.saturating_sub(1),
                _ if token.is("case") => cases += 1,
                _ if token.is("end") => cases = cases.saturating_sub(1),
                _ => {}
            }
            is_stop
        });
        let (before, after) = self.0.split_at(found.unwrap_or(self.0.len()));
        self.0 = after;
        Self(before)
    }

    /// What follows the first of `keywords` outside parentheses.
    pub fn after(mut self, keywords: &[&str]) -> Option<Self> {
        self.until(keywords);
        self.next().map(|_| self)
    }

    pub fn split_at_commas(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let part = (!self.is_empty()).then(|| self.until(&[","]));
            self.next();
            part
        })
    }

    /// The deepest nesting of parentheses, if they all close.
    pub fn nesting(self) -> Option<usize> {
        let (mut depth, mut deepest) = (0_usize, 0);
        for token in self.0 {
            match token.text {
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.checked_sub(1)?,
                _ => {}
            }
            deepest = deepest.max(depth);
        }
        (depth == 0).then_some(deepest)
    }
}

impl Token<'_> {
    pub fn has_hole(&self) -> bool {
        self.is_name() && self.text.contains(['{', '%']) && self.written_name().len() < self.inner().len()
    }

    pub fn is_hole(&self) -> bool {
        self.has_hole() && self.written_name().is_empty()
    }

    /// A name without its quotes and template holes. Empty if it is all holes.
    pub fn written_name(&self) -> String {
        let (mut name, mut rest) = (String::new(), self.inner());
        while let Some(next) = rest.chars().next() {
            let hole = hole_length(rest);
            name.extend(hole.is_none().then_some(next));
            rest = &rest[hole.unwrap_or(next.len_utf8())..];
        }
        name
    }
}
