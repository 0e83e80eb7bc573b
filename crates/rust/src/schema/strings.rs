//! The SQL in a file's string literals, in the order that they are written.

use std::ops::Range;
use std::sync::Arc;

use ruling_source::{Spliced, words};
use ruling_sql::{Change, Said, Script, is_down_name, read_embedded, said_in_string};

use crate::RustFile;
use crate::syntax::{Item, ItemKind, Kind, Tokens, unescape};

pub(super) fn script(file: &RustFile) -> Option<Script> {
    let changes = changes_in(file, 0..file.source.text.len());
    changes.iter().any(Change::defines).then(|| Script::new(&file.source.path, changes))
}

pub(super) fn changes_in(file: &RustFile, bytes: Range<usize>) -> Vec<Change> {
    let is_undoing = |name: &str| {
        is_down_name(name)
            || words(name).first().is_some_and(|first| matches!(first.as_str(), "reset" | "wipe" | "purge" | "destroy"))
    };
    strings_in(file, bytes, &is_undoing).iter().flat_map(|string| read_embedded(&file.source, string)).collect()
}

pub(super) fn statements_in(file: &RustFile) -> Vec<Said> {
    let strings = strings_in(file, 0..file.source.text.len(), &|name| name == "down");
    strings.iter().flat_map(|string| said_in_string(&file.source, string)).collect()
}

/// Without messages, and without the items whose names say that they undo a migration.
fn strings_in(file: &RustFile, bytes: Range<usize>, is_undoing: &dyn Fn(&str) -> bool) -> Vec<Spliced> {
    let Ok(tokens) = Tokens::of_product(&file.source.text, bytes) else { return Vec::new() };
    let mut skipped = Vec::new();
    not_replayed(file.items(), is_undoing, &mut skipped);
    let mut skipped = skipped.into_iter().peekable();
    let (mut strings, mut at) = (Vec::new(), 0);
    while at < tokens.all().end {
        while skipped.next_if(|range| range.end <= tokens.start(at)).is_some() {}
        let is_macro = tokens.text(at + 1) == "!";
        let group = at + 1 + usize::from(is_macro);
        let is_call = tokens.kind(at) == Some(Kind::Word) && tokens.kind(group) == Some(Kind::Open);
        let literals = match tokens.text(at) {
            _ if skipped.peek().is_some_and(|range| range.contains(&tokens.start(at))) => at..at,
            "concat" if is_call && is_macro => tokens.inside(group),
            name if is_call && tokens.text(group) == "(" && is_not_run(name, is_macro) => {
                tokens.skip(group) - 1..tokens.skip(group) - 1
            }
            // `down: ".."` beside `up: ".."`
            name if tokens.text(at + 1) == ":" && tokens.kind(at + 2) == Some(Kind::Text) && is_down_name(name) => {
                at + 2..at + 2
            }
            _ => at..at + usize::from(tokens.kind(at) == Some(Kind::Text)),
        };
        if !literals.is_empty() {
            let mut string = Spliced::default();
            for literal in literals.clone().filter(|&literal| tokens.kind(literal) == Some(Kind::Text)) {
                unescape(tokens.text(literal), tokens.start(literal), &mut string);
            }
            strings.push(string);
        }
        at = literals.end.max(literals.start + 1);
    }
    strings
}

/// The bytes of test modules, and of the items that undo migrations, in order.
fn not_replayed(items: &[Arc<Item>], is_undoing: &dyn Fn(&str) -> bool, found: &mut Vec<Range<usize>>) {
    for item in items {
        let undoes = matches!(item.kind, ItemKind::Function | ItemKind::Value) && is_undoing(&item.name);
        if item.is_test || undoes {
            found.push(item.whole.clone());
        } else {
            not_replayed(&item.children, is_undoing, found);
        }
    }
}

/// Calls whose text is a down half, a message or something to look for.
fn is_not_run(name: &str, is_macro: bool) -> bool {
    let is_message = matches!(
        name,
        "println"
            | "eprintln"
            | "panic"
            | "bail"
            | "anyhow"
            | "trace"
            | "debug"
            | "info"
            | "warn"
            | "error"
            | "assert"
            | "assert_eq"
    );
    let is_remark =
        matches!(name, "down" | "down_with_hook" | "expect" | "context" | "with_context" | "contains" | "starts_with");
    if is_macro { is_message } else { is_remark }
}
