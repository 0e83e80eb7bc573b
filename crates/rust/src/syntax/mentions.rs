//! The words of an item, each with how it is used. They are read from tokens, so comments and layout change nothing.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::tokens::{Kind, Tokens, is_word_byte};
use crate::library::LIBRARY;

/// A word's hash. A collision only costs a needless parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// `name`
    Alone,
    /// `path::name`
    Qualified,
    /// `.name(..)`
    Method,
    /// `.name`
    Field,
    /// `.name`, where it may be changed.
    ChangedField,
    /// Inside a macro that no row describes, which may make anything of it.
    InMacro,
}

/// A word and its usage in one number, which sorts by the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention(pub u32);

/// Stands for an assignment through a `*`, as if that were a word.
pub const REPLACING: &str = "*=";
/// The same for a call of any macro.
pub const MACRO_CALL: &str = "!";

const USAGE_BITS: u32 = 3;

impl Word {
    pub fn of(word: &str) -> Self {
        Self((FxBuildHasher.hash_one(word.as_bytes()) >> 32) as u32 >> USAGE_BITS)
    }

    /// `Type::name` as one word. The type is `>` where it is not a plain name.
    pub fn of_type(self, ty: Self) -> Self {
        Self((FxBuildHasher.hash_one((ty, self)) >> 32) as u32 >> USAGE_BITS)
    }

    pub fn used(self, usage: Usage) -> Mention {
        Mention(self.0 << USAGE_BITS | usage as u32)
    }
}

impl Mention {
    pub fn word(self) -> Word {
        Word(self.0 >> USAGE_BITS)
    }
}

impl Usage {
    pub const ALL: [Self; 6] =
        [Self::Alone, Self::Qualified, Self::Method, Self::Field, Self::ChangedField, Self::InMacro];
}

#[derive(Debug, Default)]
pub struct Mentions {
    pub all: Box<[Mention]>,
    /// Fields with a method that is called on them, which the rest of the workspace must tell the meaning of.
    pub receivers: Box<[(Word, Word)]>,
}

pub fn mentions(tokens: &Tokens, range: Range<usize>) -> Mentions {
    let (mut all, mut receivers) = (Vec::with_capacity(range.len() / 2), Vec::new());
    let (mut groups, mut macro_end, mut has_ref_mut) = (Vec::new(), 0, false);
    for at in range {
        match tokens.kind(at) {
            Some(Kind::Open) => {
                let is_macro =
                    tokens.is(at.wrapping_sub(1), b'!') && tokens.kind(at.wrapping_sub(2)) == Some(Kind::Word);
                if is_macro && at >= macro_end && is_unknown_macro(tokens.text(at - 2)) {
                    macro_end = tokens.skip(at);
                }
                all.extend(is_macro.then(|| Word::of(MACRO_CALL).used(Usage::Alone)));
                groups.push(at);
            }
            Some(Kind::Punct) if tokens.is(at, b'*') && starts_assignment(tokens, at) => {
                all.push(Word::of(REPLACING).used(Usage::Alone))
            }
            Some(Kind::Close) => _ = groups.pop(),
            Some(Kind::Text) => all.extend(words_of_text(tokens, at).map(|word| Word::of(word).used(Usage::InMacro))),
            // The fields of a tuple are numbers.
            Some(kind @ (Kind::Word | Kind::Literal)) => {
                let after_dot = tokens.is(at.wrapping_sub(1), b'.') && !tokens.is(at.wrapping_sub(2), b'.');
                let (name, before) = (tokens.name(at), at.wrapping_sub(1));
                let word = Word::of(name);
                has_ref_mut |= name == "ref" && tokens.text(at + 1) == "mut";
                let usage = match kind {
                    Kind::Literal if !after_dot => continue,
                    _ if at < macro_end => Usage::InMacro,
                    _ if !after_dot && tokens.is(before, b':') && tokens.is(before.wrapping_sub(1), b':') => {
                        Usage::Qualified
                    }
                    _ if !after_dot => Usage::Alone,
                    _ if is_called(tokens, at) => Usage::Method,
                    _ => {
                        let end = place_end(tokens, at);
                        if tokens.is(end, b'.') && is_called(tokens, end + 1) {
                            receivers.push((word, Word::of(tokens.name(end + 1))));
                        }
                        if is_changed(tokens, at, end, groups.last().copied()) {
                            Usage::ChangedField
                        } else {
                            Usage::Field
                        }
                    }
                };
                all.push(word.used(usage));
                let owner = match usage {
                    Usage::Qualified
                        if tokens.is(at.wrapping_sub(4), b':') && tokens.text(at.wrapping_sub(6)) == "Self" =>
                    {
                        ">"
                    }
                    Usage::Qualified => tokens.name(at.wrapping_sub(3)),
                    _ => "",
                };
                if owner.starts_with(|first: char| first.is_uppercase() || first == '>') {
                    all.push(word.of_type(Word::of(owner)).used(usage));
                }
            }
            _ => {}
        }
    }
    if has_ref_mut {
        let is_field = |mention: &&mut Mention| **mention == mention.word().used(Usage::Field);
        all.iter_mut().filter(is_field).for_each(|mention| *mention = mention.word().used(Usage::ChangedField));
    }
    all.sort_unstable();
    all.dedup();
    receivers.sort_unstable();
    receivers.dedup();
    Mentions { all: all.into(), receivers: receivers.into() }
}

fn starts_assignment(tokens: &Tokens, star: usize) -> bool {
    let is_start =
        [b';', b'{', b'}', b'|', b'>', b'(', b']'].iter().any(|&before| tokens.is(star.wrapping_sub(1), before));
    let ends =
        |at: usize| tokens.is(at, b';') || tokens.is(at, b',') || matches!(tokens.kind(at), None | Some(Kind::Close));
    is_start
        && tokens.top_level(star..usize::MAX).take(MAX_PLACE).take_while(|&at| !ends(at)).any(|at| tokens.is(at, b'='))
}

fn is_unknown_macro(name: &str) -> bool {
    !matches!(name, "if" | "while" | "return" | "match") && LIBRARY.macro_row(name).is_none()
}

/// A key, and the names in the holes of a format string that are more than a local.
fn words_of_text<'a>(tokens: &Tokens<'a>, at: usize) -> impl Iterator<Item = &'a str> {
    let text = tokens.text(at);
    let key = tokens.key(at);
    let holes = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let holes = holes.filter(|hole| hole.len() < 128 && hole.contains(|c: char| c == '.' || c.is_uppercase()));
    holes.flat_map(|hole| hole.split(|c: char| c.is_ascii() && !is_word_byte(c as u8))).chain(key)
}

fn is_called(tokens: &Tokens, name: usize) -> bool {
    tokens.is(name + 1, b'(') || tokens.reads(name + 1, "::")
}

/// The token after the fields and indexes that follow a field.
fn place_end(tokens: &Tokens, field: usize) -> usize {
    let mut at = field + 1;
    for _ in 0..MAX_PLACE {
        at = match tokens.kind(at) {
            _ if tokens.is(at, b'[') => tokens.skip(at),
            _ if tokens.is(at, b'.')
                && matches!(tokens.kind(at + 1), Some(Kind::Word | Kind::Literal))
                && !is_called(tokens, at + 1) =>
            {
                at + 2
            }
            _ => break,
        };
    }
    at
}

/// The steps of a place that are looked at, on each side of a field.
const MAX_PLACE: usize = 64;

/// Whether the place around a field is assigned to or borrowed mutably. It errs towards yes.
fn is_changed(tokens: &Tokens, field: usize, end: usize, group: Option<usize>) -> bool {
    let assigns = |at: usize| {
        let operator =
            ["<<", ">>", "+", "-", "*", "/", "%", "^", "&", "|", ""].iter().find(|one| tokens.reads(at, one));
        let after = at + operator.map_or(0, |operator| operator.len());
        tokens.is(after, b'=') && !tokens.reads(after, "==") && !tokens.reads(after, "=>")
    };
    let is_part_of_place = |&at: &usize| match tokens.kind(at) {
        Some(Kind::Word) => tokens.text(at) != "mut",
        Some(Kind::Punct) => [b'.', b'*', b'?', b':'].iter().any(|&part| tokens.is(at, part)),
        kind => kind == Some(Kind::Literal),
    };
    let mut start = (field.saturating_sub(MAX_PLACE)..field).rev().find(|at| !is_part_of_place(at)).unwrap_or(0);
    // What stands before a call or an index is not worth finding.
    let follows_group = tokens.kind(start) == Some(Kind::Close) && tokens.is(start + 1, b'.');
    if follows_group {
        start = (field.saturating_sub(MAX_PLACE)..start)
            .rev()
            .find(|&at| tokens.text(at) == "mut" || tokens.is(at, b';'))
            .unwrap_or(start);
    }
    let is_in_parentheses =
        tokens.is(start, b'(') && tokens.is(end, b')') && tokens.kind(start.wrapping_sub(1)) != Some(Kind::Word);
    let is_first_in_macro = tokens.is(start, b'(') && tokens.is(start.wrapping_sub(1), b'!');
    let is_in_assigned_group = group.is_some_and(|open| !tokens.is(open, b'{') && assigns(tokens.skip(open)));
    assigns(end) || tokens.text(start) == "mut" || is_in_parentheses || is_first_in_macro || is_in_assigned_group
}
