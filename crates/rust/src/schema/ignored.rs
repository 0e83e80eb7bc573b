//! The parts of a file whose SQL changes no schema: tests, messages and down halves.

use std::ops::Range;
use std::sync::Arc;

use ruling_sql::{is_down_name, may_define};

use crate::RustFile;
use crate::syntax::{Item, ItemKind, Kind, Tokens};

const MESSAGE_MACROS: [&str; 12] = [
    "println",
    "eprintln",
    "panic",
    "bail",
    "anyhow",
    "trace",
    "debug",
    "info",
    "warn",
    "error",
    "assert",
    "assert_eq",
];
/// Their text is a down half, a message or something to look for.
const NOT_RUN: [&str; 9] =
    ["down", "down_with_hook", "with_down", "down_sql", "expect", "context", "with_context", "contains", "starts_with"];
/// The variants by which Tauri's SQL plugin, sqlx and home-made runners mark a down half.
const DOWN_VARIANTS: [&str; 4] = ["Down", "ReversibleDown", "Rollback", "Revert"];

/// Bytes, in order and apart.
#[derive(Default)]
pub(super) struct Ignored(Vec<Range<usize>>);

impl Ignored {
    pub fn of(file: &RustFile, tokens: &Tokens, is_undoing: fn(&str) -> bool) -> Self {
        let mut found = Vec::new();
        not_replayed(file.items(), is_undoing, &mut found);
        found.extend(tokens.all().filter_map(|at| not_run(tokens, at)).map(|range| tokens.bytes(range)));
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        Self(found)
    }

    pub fn contains(&self, byte: usize) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= byte)).is_some_and(|range| range.contains(&byte))
    }
}

fn not_replayed(items: &[Arc<Item>], is_undoing: fn(&str) -> bool, found: &mut Vec<Range<usize>>) {
    for item in items {
        let undoes = matches!(item.kind, ItemKind::Function | ItemKind::Value) && is_undoing(&item.name);
        if item.is_test || undoes {
            found.push(item.whole.clone());
        } else {
            not_replayed(&item.children, is_undoing, found);
        }
    }
}

/// The tokens that the one at `at` shows not to run.
fn not_run(tokens: &Tokens, at: usize) -> Option<Range<usize>> {
    let (word, before) = (tokens.text(at), tokens.text(at.wrapping_sub(1)));
    let value_from = |start: usize| {
        let is_end = |&at: &usize| matches!(tokens.text(at), "," | ";") || tokens.kind(at) == Some(Kind::Close);
        Some(start..tokens.top_level(start..tokens.all().end).find(is_end)?)
    };
    let is_named = || before == "let" || (matches!(before, "{" | ",") && tokens.is(at + 1, b':'));
    match tokens.kind(at)? {
        Kind::Open if is_marked_down(tokens, at) => Some(at..tokens.skip(at)),
        Kind::Text if undoes_neighbour(tokens, at) => Some(at..at + 1),
        Kind::Word if tokens.is(at + 1, b'!') && MESSAGE_MACROS.contains(&word) => Some(at..tokens.skip(at + 2)),
        Kind::Word if tokens.is(at + 1, b'(') && NOT_RUN.contains(&word) => Some(at + 1..tokens.skip(at + 1)),
        // `Direction::Down => ..`
        Kind::Word if is_down_variant(tokens, at) && tokens.reads(at + 1, "=>") => match tokens.text(at + 3) {
            "{" => Some(at + 3..tokens.skip(at + 3)),
            _ => value_from(at + 3),
        },
        // `if direction == Direction::Down { .. }`
        Kind::Word
            if is_down_variant(tokens, at) && tokens.reads(at.wrapping_sub(5), "==") && tokens.is(at + 1, b'{') =>
        {
            Some(at + 1..tokens.skip(at + 1))
        }
        // `down: ".."`, `let down_sql = ..`
        Kind::Word if is_named() && !tokens.reads(at + 1, "::") && is_down_half(word) => value_from(at + 1),
        _ => None,
    }
}

/// `undo_log` holds something else than the undoing of a migration.
fn is_down_half(name: &str) -> bool {
    let fillers = ["sql", "query", "script", "statement", "statements", "stmt", "migration", "ddl", "fn"];
    let mut rest = name.split('_').filter(|word| !fillers.contains(word));
    rest.next().is_some_and(|word| word.starts_with(['d', 'r', 'u', 't']) && is_down_name(word))
        && rest.next().is_none()
}

fn is_down_variant(tokens: &Tokens, at: usize) -> bool {
    DOWN_VARIANTS.contains(&tokens.text(at)) && tokens.is(at.wrapping_sub(1), b':')
}

/// Whether a struct, a tuple or a call has a down variant as one of its parts.
fn is_marked_down(tokens: &Tokens, open: usize) -> bool {
    let inside = tokens.inside(open);
    let is_struct = tokens.is(open, b'{') && tokens.text(open.wrapping_sub(1)).starts_with(char::is_uppercase);
    let has_fields = matches!(tokens.text(open + 2), ":" | ",") && !tokens.reads(open + 2, "::");
    let is_part = |at: usize| is_down_variant(tokens, at) && (at + 1 == inside.end || tokens.is(at + 1, b','));
    (tokens.is(open, b'(') || (is_struct && has_fields)) && tokens.top_level(inside.clone()).any(is_part)
}

/// The second of `("CREATE TABLE t ..", "DROP TABLE t")`, the pair in which many runners take the two halves.
fn undoes_neighbour(tokens: &Tokens, at: usize) -> bool {
    let is_last = tokens.is(at + 1, b')') || (tokens.is(at + 1, b',') && tokens.is(at + 2, b')'));
    let is_sql = |at: usize| tokens.kind(at) == Some(Kind::Text) && may_define(tokens.text(at));
    let drops = |at: usize| tokens.text(at).to_lowercase().contains("drop ");
    is_last
        && tokens.is(at.wrapping_sub(1), b',')
        && is_sql(at.wrapping_sub(2))
        && is_sql(at)
        && !is_sql(at.wrapping_sub(4))
        && !tokens.is(at.wrapping_sub(4), b'!')
        && drops(at)
        && !drops(at - 2)
}
