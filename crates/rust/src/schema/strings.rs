//! The SQL in a file's string literals, in the order that they are written.

use ruling_source::Spliced;
use ruling_sql::{Said, said_in_string};

use super::ignored::Ignored;
use crate::RustFile;
use crate::syntax::{Kind, Tokens, unescape};

pub(super) struct Literal {
    /// The byte where its token starts.
    pub start: usize,
    pub value: Spliced,
}

pub(super) fn statements_in(file: &RustFile) -> Vec<Said> {
    let strings = literals(file, |name| name == "down");
    strings.iter().flat_map(|string| said_in_string(&file.source, &string.value)).collect()
}

/// Without those that are ignored. The pieces of a `concat!` are one.
pub(super) fn literals(file: &RustFile, is_undoing: fn(&str) -> bool) -> Vec<Literal> {
    let Ok(tokens) = Tokens::of_product(&file.source.text, 0..file.source.text.len()) else { return Vec::new() };
    let ignored = Ignored::of(file, &tokens, is_undoing);
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.all().end {
        let is_concat = tokens.text(at) == "concat" && tokens.is(at + 1, b'!');
        let range = if is_concat { tokens.inside(at + 2) } else { at..at + 1 };
        let pieces = range.clone().filter(|&piece| tokens.kind(piece) == Some(Kind::Text));
        if let Some(start) = pieces.clone().map(|piece| tokens.start(piece)).next()
            && !ignored.contains(start)
        {
            let mut value = Spliced::default();
            pieces.for_each(|piece| unescape(tokens.text(piece), tokens.start(piece), &mut value));
            found.push(Literal { start, value });
        }
        at = range.end;
    }
    found
}
