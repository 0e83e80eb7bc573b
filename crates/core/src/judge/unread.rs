//! Says what was not judged, and whether it may hide a violation.

use std::collections::BTreeSet;
use std::io::Read;

use ruling_flow::Site;
use ruling_rust::{Program, may_hold_schema};
use ruling_source::{Tree, Unread, decode, path};
use ruling_sql::History;

use super::Judgement;
use crate::finding::{Basis, Finding, Notice, Severity};
use crate::lint::{Language, Lint};
use crate::project::Project;

impl Judgement<'_> {
    pub(super) fn unread(&self, program: &Program, histories: &[History], lints: &[&Lint]) -> Vec<Finding> {
        let project = self.project;
        let broken = project.broken_rust().into_iter().chain(project.rust.iter().filter_map(|file| file.unread()));
        let met = program.unread().into_iter().map(|one| (one, Basis::Project));
        let mut in_code: Vec<_> = broken.map(|one| (one, Basis::OwnFile)).chain(met).collect();
        let live: BTreeSet<_> = program.live_files().map(|file| &file.source.path).collect();
        // One fault is enough to say of a Rust file, and none of test code.
        let mut reported = BTreeSet::new();
        in_code.retain(|(one, _)| {
            !path::has_extension(one.at.path(), "rs")
                || (live.contains(&one.at.file.path)
                    && reported.insert((one.at.file.path.clone(), one.skipped.bytes.start)))
        });
        let others = project.unread.iter().chain(histories.iter().flat_map(|history| &history.unread));
        let all = in_code.iter().map(|(one, basis)| (one, *basis)).chain(others.map(|one| (one, Basis::OwnFile)));
        all.map(|(one, basis)| Finding { basis, ..unread_finding(one, project, self.tree, lints) }).collect()
    }

    pub(super) fn undecided(&self, lint: &Lint, site: &Site) -> Finding {
        let (name, steps) = (&site.name, self.options.max_steps);
        let message =
            format!("not judged: the search for {} gave up after {steps} steps, with `{name}` still open", lint.name);
        Finding {
            severity: Severity::Error,
            label: "neither clean nor rejected".to_owned(),
            help: "Write a row under `[[calls]]` in ruling.toml for a function that much of the code passes through, or narrow the lint.".to_owned(),
            basis: Basis::Undecided,
            ..Notice::Unread.at(site.at.clone(), &site.item, message)
        }
    }
}

fn unread_finding(unread: &Unread, project: &Project, tree: &dyn Tree, lints: &[&Lint]) -> Finding {
    let file = unread.at.path();
    let trigger = |text: &str| {
        let mut concerned = lints.iter().filter(|lint| match lint.language() {
            Language::Sql => path::has_extension(file, "sql") || may_hold_schema(text),
            Language::Rust => path::has_extension(file, "rs"),
        });
        concerned.find_map(|lint| {
            Some(format!(", and it holds `{}`, which concerns {}", lint.triggers.find(text)?, lint.name))
        })
    };
    let found = if project.too_large.iter().any(|large| large == file) {
        in_pieces(tree, file, trigger)
    } else {
        trigger(unread.skipped.text())
    };
    let severity = if found.is_some() { Severity::Error } else { Severity::Warning };
    let message = format!("not judged: {}{}", unread.cause, found.unwrap_or_default());
    Finding {
        severity,
        label: "cannot be read".to_owned(),
        ..Notice::Unread.at(unread.at.clone(), path::file_name(file), message)
    }
}

/// Searches a file that is too large to hold. Pieces overlap, so that no word is cut in two.
fn in_pieces(tree: &dyn Tree, file: &str, search: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (mut reader, mut piece) = (tree.open(file).ok()?, Vec::new());
    while reader.by_ref().take(1 << 20).read_to_end(&mut piece).ok()? > 0 {
        piece.retain(|&byte| byte != 0);
        let text = decode(&piece);
        let whole_words = text.trim_start_matches(char::is_alphanumeric).trim_end_matches(char::is_alphanumeric);
        if let Some(found) = search(whole_words) {
            return Some(found);
        }
        piece.drain(..piece.len().saturating_sub(256));
    }
    None
}
