//! Says what was not judged, and whether it may hide a violation.

use std::collections::BTreeSet;
use std::io::Read;

use ruling_flow::Site;
use ruling_source::{SourceFile, Tree, Unread, decode, path};

use super::Judgement;
use crate::finding::{Basis, Finding, Notice, Part, Severity};
use crate::lint::Lint;
use crate::lint_file::Code;
use crate::programs::Programs;
use crate::project::Project;
use crate::rules::Subject;

impl Judgement<'_> {
    pub(super) fn unread(&self, programs: &Programs, others: &[Unread], lints: &[&Lint]) -> Vec<Finding> {
        let project = self.project;
        let broken = project.broken_rust().into_iter().chain(project.rust.iter().filter_map(|file| file.unread()));
        let broken = broken.chain(project.typescript.iter().filter_map(|file| file.unread().cloned()));
        let met = programs.unread().into_iter().map(|one| (one, Basis::Project));
        let mut in_code: Vec<_> = broken.map(|one| (one, Basis::OwnFile)).chain(met).collect();
        let live: BTreeSet<_> = programs.rust.live_files().map(|file| &file.source.path).collect();
        // One fault is enough to say of a Rust file, and none of test code.
        let mut reported = BTreeSet::new();
        in_code.retain(|(one, _)| {
            !path::has_extension(one.at.path(), "rs")
                || (live.contains(&one.at.file.path)
                    && reported.insert((one.at.file.path.clone(), one.skipped.bytes.start)))
        });
        let others = project.unread.iter().chain(others);
        let all = others.map(|one| (one, Basis::OwnFile)).chain(in_code.iter().map(|(one, basis)| (one, *basis)));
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
            basis: Basis::Run,
            ..Notice::Unread.at(site.at.clone(), &site.item, message)
        }
    }
}

pub(super) fn nothing_read() -> Finding {
    let message = "nothing was judged: there is no migration, Rust or TypeScript here outside tests and exclusions";
    Finding {
        severity: Severity::Warning,
        help: "Run it on the project's own folder, and see that `exclude` in ruling.toml leaves something in."
            .to_owned(),
        basis: Basis::Run,
        ..Notice::Unread.at(SourceFile::new(".", "").place(0..0), ".", message.to_owned())
    }
}

fn unread_finding(unread: &Unread, project: &Project, tree: &dyn Tree, lints: &[&Lint]) -> Finding {
    let file = unread.at.path();
    let trigger =
        |text: &str| {
            let concerned = lints.iter().filter(|lint| match (lint.subject(), Code::of_file(file)) {
                (Subject::Changes, _) => false,
                (Subject::Manifests, _) => lint.judges_manifest(file),
                (_, Some(code)) if !lint.languages.has(code) => false,
                (subject, _) if unread.cause == ruling_sql::Unnamed::CAUSE => subject == Subject::Schema,
                (Subject::Schema, None) => !ruling_ts::paths::is_manifest(file) && Code::of_manifest(file).is_none(),
                (subject, _) if ruling_ts::paths::is_prisma(file) => subject == Subject::Schema,
                (Subject::Schema, Some(Code::Rust)) => {
                    ruling_rust::may_hold_schema(text) || lint.rule.is_about_queries_in(text)
                }
                (Subject::Schema, Some(Code::TypeScript)) => {
                    ruling_ts::may_hold_schema(text) || lint.rule.is_about_queries_in(text)
                }
                (Subject::Bodies | Subject::Code, code) => code.is_some(),
            });
            let concerns =
                concerned.flat_map(|lint| match lint.subject() {
                    // Any line of a manifest may be a dependency.
                    Subject::Manifests => text
                        .lines()
                        .map(|line| (line.trim().to_owned(), format!(", and {} is about manifests", lint.name)))
                        .collect(),
                    _ => Vec::from_iter(lint.triggers.find(text).into_iter().map(|name| {
                        (name.to_owned(), format!(", and it holds `{name}`, which concerns {}", lint.name))
                    })),
                });
            concerns.collect::<Vec<_>>()
        };
    let is_large = project.too_large.iter().any(|large| large == file);
    let mut found = if is_large { in_pieces(tree, file, trigger) } else { trigger(unread.skipped.text()) };
    // With no text to search, only a name can tell.
    let holds_migrations = ruling_source::words(file).iter().any(|word| word.starts_with("migrat"));
    if holds_migrations
        && project.unopened.iter().any(|one| one == file)
        && lints.iter().any(|lint| lint.subject() == Subject::Schema)
    {
        found.push(("migrations".to_owned(), ", and migrations belong there".to_owned()));
    }
    let message = format!("not judged: {}{}", unread.cause, found.first().map_or("", |first| &first.1));
    Finding {
        severity: if found.is_empty() { Severity::Warning } else { Severity::Error },
        label: "cannot be read".to_owned(),
        parts: found.into_iter().map(|(name, _)| Part::new(name, &unread.at)).collect(),
        ..Notice::Unread.at(unread.at.clone(), path::file_name(file), message)
    }
}

/// Searches a file that is too large to hold. Pieces overlap, so that no word is cut in two.
fn in_pieces<T>(tree: &dyn Tree, file: &str, search: impl Fn(&str) -> Vec<T>) -> Vec<T> {
    const MAX_FOUND: usize = 10_000;
    let (Ok(mut reader), mut piece, mut found) = (tree.open(file), Vec::new(), Vec::new()) else { return Vec::new() };
    while found.len() < MAX_FOUND && reader.by_ref().take(1 << 20).read_to_end(&mut piece).is_ok_and(|size| size > 0) {
        piece.retain(|&byte| byte != 0);
        found.extend(search(
            decode(&piece).trim_start_matches(char::is_alphanumeric).trim_end_matches(char::is_alphanumeric),
        ));
        piece.drain(..piece.len().saturating_sub(256));
    }
    found
}
