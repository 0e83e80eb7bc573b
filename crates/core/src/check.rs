//! One run: files, then facts, then lints, then exceptions.

use std::collections::BTreeSet;
use std::io::Read;

use jiff::civil::Date;
use rayon::prelude::*;
use ruling_rust::{Effort, Program, Site, SiteKind, TraceStep, may_hold_schema};
use ruling_source::{Tree, Unread, decode, path};
use ruling_sql::History;
use serde::Serialize;

use crate::baseline::Baseline;
use crate::config::Level;
use crate::exceptions::{self, Exception, Permits};
use crate::finding::{self, Finding, Notice, Severity};
use crate::lint::{Language, Lint};
use crate::project::Project;
use crate::rules::Rule;
use crate::scope::Scope;
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub struct Options {
    pub today: Date,
    pub effort: Effort,
    /// Whether to find every call that a lint looks for, and not only those that a site reaches.
    pub lists_targets: bool,
}

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Those in force; for a change, those that it adds.
    pub exceptions: Vec<Exception>,
    pub summary: Summary,
    pub inventory: Inventory,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Summary {
    pub migrations: usize,
    pub tables: usize,
    pub rust_files: usize,
    pub sites: usize,
    /// Those that sites reach, with a permit or without. All of them if targets are listed.
    pub model_calls: usize,
    /// Findings that the baseline hides.
    pub baselined: usize,
    /// For a change, the findings that were there before it.
    pub not_new: usize,
}

/// What the guard sees. Sites and targets come with their lint's name.
#[derive(Default)]
pub struct Inventory {
    pub histories: Vec<History>,
    pub sites: Vec<(String, Site)>,
    pub targets: Vec<(String, TraceStep)>,
}

pub fn check(tree: &dyn Tree, settings: &Settings, baseline: Option<&Baseline>, options: Options) -> Report {
    let project = Project::read(tree, &Scope::of(settings, options), None);
    let (mut report, _) = check_project(&project, tree, settings, &|_| true, options);
    if let Some(baseline) = baseline {
        let is_held = baseline.review(&mut report, settings);
        report.summary.baselined = is_held.iter().filter(|&&held| held).count();
        let mut is_held = is_held.into_iter();
        report.findings.retain(|_| is_held.next() != Some(true));
        apply_levels(&mut report.findings, settings);
        finding::finish(&mut report.findings);
    }
    report
}

/// Judges by the lints that are switched on and `wanted`.
pub(crate) fn check_project(
    project: &Project,
    tree: &dyn Tree,
    settings: &Settings,
    wanted: &dyn Fn(&Lint) -> bool,
    options: Options,
) -> (Report, Program) {
    let lints: Vec<_> = settings.lints_in_force().filter(|lint| wanted(lint)).collect();
    let (mut report, program) = judge(project, tree, settings, &lints, options);
    report.findings.extend(settings.unmatched_paths(tree));
    report.exceptions.extend(exceptions::in_settings(settings));
    apply_levels(&mut report.findings, settings);
    finding::finish(&mut report.findings);
    (report, program)
}

pub(crate) fn apply_levels(findings: &mut Vec<Finding>, settings: &Settings) {
    findings.retain_mut(|finding| {
        match settings.level(&finding.lint) {
            Some(Level::Off) => return false,
            Some(Level::Warn) => finding.severity = Severity::Warning,
            Some(Level::Error) => finding.severity = Severity::Error,
            None => {}
        }
        true
    });
}

pub(crate) fn judge(
    project: &Project,
    tree: &dyn Tree,
    settings: &Settings,
    lints: &[&Lint],
    options: Options,
) -> (Report, Program) {
    let mut unread = project.broken_rust();
    let manifests = if project.rust.is_empty() { &[] } else { project.manifests.as_slice() };
    let program = Program::new(&project.rust, manifests, options.effort);
    let mut report = Report::default();
    if lints.iter().any(|lint| lint.language() == Language::Sql) {
        report.inventory.histories = histories(project, &program);
    }
    let mut permits = Permits::find(project, &program, tree, settings, options.today);
    for lint in lints {
        let findings = match &lint.rule {
            Rule::Schema(rule) => rule.judge(lint, &report.inventory.histories),
            Rule::Code(rule) => {
                let is_permitted = |at: &_| permits.covers(&lint.name, at);
                let sites = program.judge(rule.query(&is_permitted));
                let findings = sites
                    .iter()
                    .filter_map(|site| rule.finding(lint, site))
                    .chain(rule.unmatched_paths(&program))
                    .collect();
                let targets =
                    if options.lists_targets { program.targets(rule.query(&is_permitted)) } else { Vec::new() };
                report.inventory.sites.extend(sites.into_iter().map(|site| (lint.name.clone(), site)));
                report.inventory.targets.extend(targets.into_iter().map(|target| (lint.name.clone(), target)));
                findings
            }
        };
        report.findings.extend(findings.into_iter().filter(|finding| !permits.permit(finding)));
    }
    permits.report(lints, &mut report);

    unread.extend(project.rust.iter().filter_map(|file| file.unread()).chain(program.unread()));
    let live: BTreeSet<_> = program.live_files().map(|file| &file.source.path).collect();
    // One fault is enough to say of a Rust file, and none of test code.
    let mut reported = BTreeSet::new();
    unread.retain(|one| {
        !path::has_extension(one.at.path(), "rs")
            || (live.contains(&one.at.file.path)
                && reported.insert((one.at.file.path.clone(), one.skipped.bytes.start)))
    });
    let all = unread
        .iter()
        .chain(&project.unread)
        .chain(report.inventory.histories.iter().flat_map(|history| &history.unread));
    report.findings.extend(all.map(|one| unread_finding(one, project, tree, lints)));
    report.summary = summary(project, &report.inventory, lints);
    report.inventory.sites.sort_by(|one, other| (one.1.at.key(), &one.0).cmp(&(other.1.at.key(), &other.0)));
    report.inventory.targets.sort_by(|one, other| (one.1.at.key(), &one.0).cmp(&(other.1.at.key(), &other.0)));
    (report, program)
}

fn histories(project: &Project, program: &Program) -> Vec<History> {
    let in_rust = program.migrations();
    let scripts: Vec<_> = project.sql.par_iter().map(ruling_sql::read_file).chain(in_rust.scripts).collect();
    let mut histories = ruling_sql::histories(scripts);
    histories.extend(in_rust.histories);
    histories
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

fn summary(project: &Project, inventory: &Inventory, lints: &[&Lint]) -> Summary {
    let guards_model = |name: &str| {
        lints
            .iter()
            .any(|lint| lint.name == name && matches!(&lint.rule, Rule::Code(rule) if rule.noun == "model call"))
    };
    let reached = inventory.sites.iter().filter_map(|(lint, site)| {
        Some((lint, if site.kind == SiteKind::Function { site.trace.last() } else { site.trace.first() }?))
    });
    let calls = reached
        .chain(inventory.targets.iter().map(|(lint, target)| (lint, target)))
        .filter(|(lint, _)| guards_model(lint));
    Summary {
        migrations: inventory.histories.iter().map(|history| history.migrations).sum(),
        tables: inventory.histories.iter().map(|history| history.tables.len()).sum(),
        rust_files: project.rust.len() + project.passed_over,
        sites: inventory.sites.iter().map(|(_, site)| site.at.key()).collect::<BTreeSet<_>>().len(),
        model_calls: calls.map(|(_, step)| step.at.key()).collect::<BTreeSet<_>>().len(),
        ..Summary::default()
    }
}
