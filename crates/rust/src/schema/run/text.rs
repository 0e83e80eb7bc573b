//! Text that is put together, which remembers where each character is written.

use std::ops::Range;
use std::rc::Rc;

use ruling_ir::Span;
use ruling_source::Spliced;
use ruling_sql::starts_like_sql;

use super::Run;
use super::outcome::Work;
use super::value::{Unknown, Value};
use crate::syntax::{FileId, unescape};

/// Copying this many bytes takes as long as one expression.
const BYTES_PER_FUEL: usize = 4;
/// No name is longer.
const MAX_SPAN_BYTES: usize = 512;

#[derive(Clone, Default)]
pub struct Text {
    spliced: Spliced<Origin>,
    /// The step that reads it as SQL.
    pub step: Option<usize>,
    /// Where a constant that holds it was named, which is where a builder names its column.
    pub named_at: Option<Span>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Origin {
    pub file: FileId,
    /// The first byte of the token.
    pub token: usize,
    pub hole: Option<Unknown>,
}

/// What one part of a text may be. Never empty.
pub type Texts = Vec<Rc<Text>>;

impl Text {
    /// A text that is not spelled out at its place.
    pub fn standing_for(text: &str, at: Span, hole: Option<Unknown>) -> Self {
        let (mut spliced, start) = (Spliced::default(), at.start as usize);
        let origin = Origin { file: at.file as usize, token: start, hole };
        for (index, character) in text.char_indices() {
            let offset = (start + index).min((at.end as usize).saturating_sub(1)).max(start);
            spliced.push(character.encode_utf8(&mut [0; 4]), origin, offset);
        }
        Self { spliced, ..Self::default() }
    }

    pub fn of_literal(token: &str, at: Span) -> Self {
        let (mut value, mut text) = (Spliced::default(), Self::default());
        unescape(token, at.start as usize, &mut value);
        let origin = Origin { file: at.file as usize, token: at.start as usize, hole: None };
        for (index, character) in value.text().char_indices() {
            text.spliced.push(character.encode_utf8(&mut [0; 4]), origin, value.origin(index).1);
        }
        text
    }

    pub fn named(&self, at: Span) -> Value {
        Value::Text(Rc::new(Self { named_at: Some(at), ..self.clone() }))
    }

    pub fn as_str(&self) -> &str {
        self.spliced.text()
    }

    pub fn origin(&self, at: usize) -> Origin {
        self.spliced.origin(at).0
    }

    pub fn slice(&self, bytes: Range<usize>) -> Rc<Self> {
        let mut part = Self::default();
        part.append(self, bytes);
        Rc::new(part)
    }

    fn append(&mut self, other: &Self, bytes: Range<usize>) {
        for (index, character) in other.as_str()[bytes.clone()].char_indices() {
            let (origin, offset) = other.spliced.origin(bytes.start + index);
            self.spliced.push(character.encode_utf8(&mut [0; 4]), origin, offset);
        }
    }

    pub fn holes(&self, bytes: Range<usize>) -> impl Iterator<Item = Unknown> {
        bytes.filter(|&at| self.as_str().as_bytes().get(at) == Some(&b'{')).filter_map(|at| self.origin(at).hole)
    }

    /// If it is nothing but holes, quotes and dots, the hole that callers may fill, or else the first.
    fn only_hole(&self) -> Option<Unknown> {
        let mut bytes = self.as_str().bytes().enumerate();
        bytes.all(|(at, byte)| b"\"`[].".contains(&byte) || self.origin(at).hole.is_some()).then_some(())?;
        self.holes(0..self.as_str().len()).min_by_key(|hole| *hole != Unknown::Parameter)
    }

    /// Of the literals that give some bytes, the part that gives the most letters. Quotes seldom come with their name.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        let all: Vec<_> = bytes
            .clone()
            .take(MAX_SPAN_BYTES)
            .map(|at| (self.spliced.origin(at), self.as_str().as_bytes().get(at)))
            .collect();
        let letters = |part: &&[((Origin, usize), Option<&u8>)]| {
            let is_letter = |byte: &u8| byte.is_ascii_alphanumeric();
            part.iter().filter(|((origin, _), byte)| origin.hole.is_none() && byte.is_some_and(is_letter)).count()
        };
        let parts = all.chunk_by(|one, next| one.0.0 == next.0.0 && one.0.1 <= next.0.1);
        let ((origin, start), (_, last)) = match parts.rev().max_by_key(letters) {
            Some(part) => (part[0].0, part[part.len() - 1].0),
            None => (self.spliced.origin(bytes.start), self.spliced.origin(bytes.start)),
        };
        Span { file: origin.file as u32, start: start as u32, end: last as u32 + 1 }
    }
}

impl Run<'_, '_> {
    /// How a value reads in a text. `hole` is the spelling of one that is not known.
    pub(super) fn texts(&mut self, value: &Value, hole: &str, at: Span) -> Texts {
        let hole = |unknown| Rc::new(Text::standing_for(hole, at, Some(unknown)));
        let mut texts = Vec::new();
        for one in value.alternatives() {
            let shown = if let Value::Record(record) = one { self.shown(record) } else { one.clone() };
            texts.extend(shown.alternatives().iter().map(|one| match one {
                // Quoting what is not known makes it no more known, and the outer spelling tells such names apart.
                Value::Text(text) if let Some(unknown) = text.only_hole() => hole(unknown),
                Value::Text(text) => Rc::clone(text),
                Value::Unknown(unknown) => hole(*unknown),
                _ => hole(Unknown::From(at)),
            }));
        }
        if texts.is_empty() { vec![hole(Unknown::From(at))] } else { texts }
    }

    pub(super) fn concatenated(&mut self, values: &[Value], at: Span) -> Value {
        let parts: Vec<_> = values.iter().map(|value| self.texts(value, "{}", at)).collect();
        self.joined(&parts)
    }

    /// Each alternative of each part is in some result. All their combinations would be too many, and name no more.
    pub(super) fn joined(&mut self, parts: &[Texts]) -> Value {
        let mut results = Vec::new();
        for index in 0..parts.iter().map(Vec::len).max().unwrap_or(1) {
            let mut whole = Text::default();
            for part in parts.iter().map(|part| &part[index % part.len()]) {
                if !self.spend(1 + part.as_str().len() / BYTES_PER_FUEL) {
                    return Value::unknown(self.site.at);
                }
                // A statement that grows, or joins others, is read as a part of the whole. One in a message is not.
                let before = whole.as_str().trim_end();
                if before.is_empty() || (before.ends_with(';') && starts_like_sql(before)) {
                    self.supersede(part);
                }
                whole.append(part, 0..part.as_str().len());
            }
            results.push(self.noted(whole, Work::Composed));
        }
        Value::one_of(results)
    }

    pub(super) fn supersede(&mut self, text: &Text) {
        text.step.into_iter().for_each(|step| self.steps[step].is_live = false);
    }

    /// Makes a step of a text that may be SQL.
    pub(super) fn noted(&mut self, mut text: Text, work: fn(Rc<Text>) -> Work) -> Value {
        text.step = starts_like_sql(text.as_str()).then_some(self.steps.len());
        let text = Rc::new(text);
        if text.step.is_some() {
            self.step(work(Rc::clone(&text)));
        }
        Value::Text(text)
    }
}
