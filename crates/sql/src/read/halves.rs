//! The comments that divide a file into an up half and a down half.

use crate::syntax::{Token, lex};

/// A marker is a line of its own, in lower case and without the punctuation around it. `*` stands for any ending.
struct Markers {
    up: &'static [&'static str],
    down: &'static [&'static str],
    down_counts: DownCounts,
}

#[derive(PartialEq)]
enum DownCounts {
    Always,
    /// An ordinary comment may read the same.
    BesideUp,
}

const MARKERS: &[Markers] = {
    use DownCounts::{Always, BesideUp};
    const fn markers(up: &'static [&str], down: &'static [&str], down_counts: DownCounts) -> Markers {
        Markers { up, down, down_counts }
    }
    &[
        markers(&["+goose up*"], &["+goose down*"], Always),
        // sql-migrate and dbmate
        markers(&["+migrate up*"], &["+migrate down*"], Always),
        markers(&["migrate:up*", "migrate: up*"], &["migrate:down*", "migrate: down*"], Always),
        // node-pg-migrate
        markers(&["up migration*"], &["down migration*"], BesideUp),
        markers(&["up migration"], &["down migration"], Always),
        // Play's evolutions
        markers(&["!ups*"], &["!downs*"], Always),
        // MyBatis and dbdeploy
        markers(&[], &["@undo"], Always),
        // tern
        markers(&[], &["create above / drop below"], Always),
        // An archive of Atlas
        markers(&["migration.sql"], &["down.sql"], BesideUp),
        // Liquibase, whose rollbacks are comments
        markers(&["ignorelines:end"], &["ignorelines:start"], BesideUp),
        // The `sqlite` package of npm, and home-made runners
        markers(
            &["up", "+up", "@up", "upgrade", "migrate up", "migration up"],
            &["down", "+down", "@down", "downgrade", "migrate down", "migration down", "rollback"],
            BesideUp,
        ),
    ]
};

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Up,
    Down,
}

/// Its tokens, and where a quote or a comment opens in it that never closes.
pub(super) fn up_half(text: &str) -> (Vec<Token<'_>>, Option<usize>) {
    let lexed = lex(text, 0..text.len());
    let starts_line = |at: usize| {
        let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with(['\r', '\n'])
    };
    let lines = lexed.comments.iter().filter(|at| starts_line(at.start));
    let lines: Vec<_> = lines.map(|at| (at.start, wording(&text[at.clone()]))).collect();
    let mut halves = Vec::new();
    for markers in MARKERS {
        let marked = |patterns: &'static [&str], half| {
            let found = lines.iter().filter(move |line| patterns.iter().any(|pattern| fits(pattern, &line.1)));
            found.map(move |line| (line.0, half))
        };
        if markers.down_counts == DownCounts::Always || marked(markers.up, Half::Up).next().is_some() {
            halves.extend(marked(markers.up, Half::Up).chain(marked(markers.down, Half::Down)));
        }
    }
    halves.sort_by_key(|half| half.0);
    let is_up =
        |offset| halves[..halves.partition_point(|&(at, _)| at < offset)].last().is_none_or(|h| h.1 == Half::Up);
    (lexed.tokens.into_iter().filter(|token| is_up(token.start)).collect(), lexed.unclosed.filter(|&at| is_up(at)))
}

fn wording(comment: &str) -> String {
    let inner = comment.trim_matches(|c: char| c.is_whitespace() || "-#/*=:".contains(c));
    inner.split_whitespace().take(8).collect::<Vec<_>>().join(" ").to_lowercase()
}

fn fits(pattern: &str, wording: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == wording, |start| wording.starts_with(start))
}
