//! Runs `fixtures/cases`, whose README has the format.

use std::collections::BTreeSet;
use std::fs;

use rayon::prelude::*;
use ruling_core::{Effort, Report, Severity};

use crate::support::{Folder, Run, in_repository, judge};

/// A file, a line and a lint.
type Expectation = (String, usize, String);

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub files: Vec<(String, String)>,
    required: BTreeSet<Expectation>,
    accepted: BTreeSet<Expectation>,
}

pub fn all() -> Vec<Case> {
    let entries = walkdir::WalkDir::new(in_repository("fixtures/cases")).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "case"));
    let cases: Vec<_> = files
        .map(|file| parse(&file.file_name().to_string_lossy(), &fs::read_to_string(file.path()).unwrap()))
        .collect();
    assert!(cases.len() > 200);
    cases
}

fn parse(name: &str, text: &str) -> Case {
    let mut case = Case { name: name.to_owned(), ..Case::default() };
    for line in text.lines() {
        if let Some(path) = line.strip_prefix("=== ").and_then(|rest| rest.strip_suffix(" ===")) {
            case.files.push((path.to_owned(), String::new()));
        } else if let Some((path, text)) = case.files.last_mut() {
            let mut pieces = ["--~", "//~", "#~"]
                .iter()
                .find(|marker| line.contains(**marker))
                .map_or(vec![line], |marker| line.split(marker).collect());
            let code = pieces.remove(0);
            *text += &format!("{}\n", if pieces.is_empty() { code } else { code.trim_end() });
            for marked in pieces {
                let set = if marked.starts_with('?') { &mut case.accepted } else { &mut case.required };
                set.extend(
                    marked
                        .trim_start_matches('?')
                        .split_whitespace()
                        .map(|lint| (path.clone(), text.lines().count(), lint.to_owned())),
                );
            }
        }
    }
    case
}

fn errors(report: &Report) -> BTreeSet<Expectation> {
    let errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|error| (error.at.path().to_owned(), error.at.line(), error.lint.clone())).collect()
}

fn assert_none(failures: impl ParallelIterator<Item = Option<String>>) {
    assert_eq!(failures.flatten().collect::<Vec<_>>(), [""; 0]);
}

fn wrong_verdict(case: &Case, files: &[(String, String)]) -> Option<String> {
    let found = errors(&judge(files, Effort::Pruned));
    let (missed, noisy) = (&case.required - &found, &(&found - &case.required) - &case.accepted);
    (!missed.is_empty() || !noisy.is_empty()).then(|| format!("{}: missed {missed:?}, false {noisy:?}", case.name))
}

#[test]
fn every_case_gets_its_verdict() {
    assert_none(all().into_par_iter().map(|case| wrong_verdict(&case, &case.files)));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_no_verdict_and_no_line() {
    assert_none(all().into_par_iter().map(|case| {
        let files: Vec<_> = case
            .files
            .iter()
            .map(|(path, text)| (path.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))))
            .collect();
        wrong_verdict(&case, &files)
    }));
}

#[test]
fn no_shortcut_changes_a_finding_or_a_site() {
    assert_none(all().into_par_iter().map(|case| {
        let [pruned, screened, exhaustive] = [Effort::Pruned, Effort::Screened, Effort::Exhaustive]
            .map(|effort| judge(&case.files, effort))
            .map(|report| {
                let findings = report.findings.iter().map(|finding| format!("{finding:?}"));
                Vec::from_iter(findings.chain([format!("{:?}", report.inventory.sites)]))
            });
        let mut pairs = [pruned, screened].into_iter().flat_map(|quick| quick.into_iter().zip(exhaustive.clone()));
        pairs.find(|(quick, full)| quick != full).map(|(quick, full)| format!("{}: {quick} but {full}", case.name))
    }));
}

#[test]
fn one_thread_and_many_write_the_same_bytes() {
    let folder = Folder::with(&[]);
    for case in all() {
        case.files.iter().for_each(|(path, text)| _ = folder.write(&format!("{}/{path}", case.name), text));
    }
    let [one, many] =
        ["1", "7"].map(|threads| Run::of(folder.ruling("check --format json").env("RAYON_NUM_THREADS", threads)));
    assert!(one.list("findings", |_| String::new()).len() > 100);
    assert!(one.out == many.out);
}
