//! The SQL in a file's string literals, in the order that they are written.

use ruling_source::{Spliced, path};
use ruling_sql::{Change, is_undoing};

use super::ignored::Ignored;
use crate::RustFile;
use crate::syntax::{Kind, unescape};

pub(super) struct Literal {
    /// The byte where its token starts.
    pub start: usize,
    pub value: Spliced,
}

/// False for a text that lists no files for rusqlite_migration.
pub(super) fn may_list_files(text: &str) -> bool {
    ["M::up", "include_str!"].iter().all(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

/// The files of `M::up(include_str!(..))`, each with its byte. Others that code includes may be alternatives.
pub(super) fn listed_files(file: &RustFile) -> Vec<(usize, Change)> {
    let Some(Ok(tokens)) = may_list_files(file.before_tests()).then(|| file.product_tokens()) else {
        return Vec::new();
    };
    let ignored = Ignored::of(file, &tokens, is_undoing);
    let is_listed = |&at: &usize| {
        matches!(tokens.text(at), "up" | "up_with_hook")
            && tokens.text(at + 2) == "include_str"
            && tokens.kind(at + 5) == Some(Kind::Text)
            && !ignored.contains(tokens.start(at))
    };
    let included = |at: usize| path::join(path::parent(&file.source.path), tokens.text(at + 5).trim_matches('"'));
    tokens.all().filter(is_listed).map(|at| (tokens.start(at), Change::Include(included(at)))).collect()
}

/// Without those that are ignored. The pieces of a `concat!` are one.
pub(super) fn literals(file: &RustFile, is_undoing: fn(&str) -> bool) -> Vec<Literal> {
    let Ok(tokens) = file.product_tokens() else { return Vec::new() };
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
