//! Comments of the form `ruling: allow(LINT) REASON`.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use ruling_source::SourceFile;

use super::{Exception, ExceptionKind, Permit, Scope};
use crate::programs::Programs;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(<!--|--|///?|/\*|#)[ \t]*(?i-u:ruling):[ \t]*(?i-u:allow)[ \t]*\(([^)\r\n]*)\)([^\r\n]*)")
        .expect("the pattern is constant")
});

pub(super) fn may_be_in(text: &str) -> bool {
    ["ruling:", "RULING:", "Ruling:"]
        .iter()
        .any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

/// `schemas` are SQL and Prisma files.
pub(super) fn find(schemas: &[Arc<SourceFile>], manifests: &[Arc<SourceFile>], programs: &Programs) -> Vec<Permit> {
    let mut found = Vec::new();
    for file in schemas.iter().filter(|file| may_be_in(&file.text)) {
        if ruling_ts::paths::is_prisma(&file.path) {
            found.extend(in_code(file, &ruling_ts::prisma_comments(&file.text)));
        } else {
            let starts: BTreeSet<_> =
                ruling_sql::comments(&file.text).into_iter().map(|comment| comment.start).collect();
            found.extend(marks(file, |at, _| starts.contains(&at)));
        }
    }
    for file in
        manifests.iter().filter(|file| ruling_source::path::has_extension(&file.path, "toml") && may_be_in(&file.text))
    {
        found.extend(marks(file, |_, opener| opener == "#"));
    }
    for file in programs.rust.live_files().filter(|file| may_be_in(&file.source.text)) {
        found.extend(in_code(&file.source, &file.comments()));
    }
    let marked = programs.typescript.files().par_iter().filter(|file| may_be_in(&file.source.text));
    found.par_extend(marked.flat_map_iter(|file| in_code(&file.source, &file.comments())));
    found
}

fn in_code(file: &Arc<SourceFile>, comments: &[Range<usize>]) -> Vec<Permit> {
    let has_sql = ruling_sql::may_define(&file.text);
    marks(file, |at, opener| match comments.get(comments.partition_point(|comment| comment.end <= at)) {
        Some(comment) if comment.contains(&at) => comment.start == at,
        // Inside a string of SQL, only an SQL comment can stand.
        _ => has_sql && opener == "--",
    })
}

fn marks(file: &Arc<SourceFile>, opens_comment: impl Fn(usize, &str) -> bool) -> Vec<Permit> {
    let mut found = Vec::new();
    for mark in MARK.captures_iter(&file.text) {
        let (at, (_, [opener, lints, rest])) = (mark.get_match().range(), mark.extract());
        if !opens_comment(at.start, opener) {
            continue;
        }
        let covered = covered_line(file, at.start);
        let item = file.text
            [covered.start..covered.end.min(if covered.contains(&at.start) { at.start } else { usize::MAX })]
            .trim();
        let reason = rest
            .split("*/")
            .flat_map(|rest| rest.split("-->"))
            .next()
            .unwrap_or(rest)
            .trim_matches([' ', '\t', ':', '-']);
        found.extend(lints.split(',').map(|lint| {
            let exception =
                Exception::new(ExceptionKind::Mark, file.place(at.clone()), &lint.trim().to_lowercase(), item);
            Permit {
                exception: Exception { reason: Some(reason.to_owned()), ..exception },
                covers: Scope::Line(covered.clone(), statement(file, covered.clone())),
                is_used: false,
            }
        }));
    }
    found
}

/// The mark's own line, or the next that is not blank if the mark stands alone.
fn covered_line(file: &SourceFile, mark: usize) -> Range<usize> {
    let own = file.line_bytes(file.line_of(mark));
    // JSX puts a comment in braces.
    if !matches!(file.text[own.start..mark].trim(), "" | "{") {
        return own;
    }
    file.line_bytes(file.line_of(file.text.len() - file.text[own.end..].trim_start().len()))
}

/// A line with those that continue it, as code is usually laid out. A block is no part of it.
fn statement(file: &SourceFile, first: Range<usize>) -> Range<usize> {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let (own_depth, mut last) = (depth(&file.text[first.clone()]), first.clone());
    while !file.text[last.clone()].trim_end().ends_with([';', '{']) && last.end < file.text.len() {
        let next = file.line_bytes(file.line_of(last.start) + 1);
        let text = &file.text[next.clone()];
        if text.trim().is_empty()
            || !(depth(text) > own_depth
                || (depth(text) == own_depth && text.trim_start().starts_with(['.', ')', ']'])))
        {
            break;
        }
        last = next;
    }
    first.start..last.end
}
