//! What a change adds: findings that its base lacks, and the exceptions that it grants itself.

use std::collections::BTreeSet;

use ruling_flow::Effort;
use ruling_source::Tree;

use crate::baseline::Baseline;
use crate::check::drop_elsewhere;
use crate::exceptions::{Exception, ExceptionKind};
use crate::finding::{Basis, Finding, Notice, Severity};
use crate::identity::{Identity, pair_up};
use crate::input::UsageError;
use crate::judge::Judgement;
use crate::lint::Lint;
use crate::options::Options;
use crate::project::{Project, Scope};
use crate::report::Report;
use crate::rules::Subject;
use crate::settings::Settings;

/// Judges `head`, and keeps what is new against `base`. Each is judged by its own settings.
/// Both must know the `content_id` of their files.
pub fn check_change(
    head: &dyn Tree,
    settings: &Settings,
    base: &dyn Tree,
    built_in: &[(&str, &str)],
    options: Options,
) -> Result<Report, UsageError> {
    let is_changed = |path: &str| head.content_id(path) != base.content_id(path);
    let is_configured_alike = !settings.files().any(is_changed)
        && base.paths().iter().all(|path| !path.ends_with(".toml") || head.has_file(path));
    let old_settings =
        (!is_configured_alike).then(|| Settings::load(base, built_in).map(|old| old.picked_like(settings)));
    let (baseline, old_baseline) = (Baseline::load(head)?, Baseline::load(base).ok().flatten());
    let project = Project::read(head, &Scope::of(settings, options), None);
    let program = project.programs(settings);
    let mut report =
        Judgement { project: &project, tree: head, base: Some(base), settings, options }.in_full(&|_| true, &program);
    let is_baselined = baseline.as_ref().map(|baseline| baseline.review(&mut report, settings)).unwrap_or_default();

    let is_of_code = |one: &Finding| match settings.lint(&one.lint) {
        Some(lint) => lint.subject() == Subject::Bodies,
        None => one.lint == Notice::Unread.name() && one.basis == Basis::Project,
    };
    let has_same_answers = options.effort == Effort::Pruned
        && report.findings.iter().any(is_of_code)
        && project.has_same_answers(&program.rust, head, base);
    // An unchanged file was as unreadable before. What is left, if anything, needs the base to be judged.
    let is_plainly_old = |one: &Finding| match one.basis {
        Basis::OwnFile => !is_changed(one.at.path()),
        Basis::Project => has_same_answers && is_of_code(one),
        Basis::Run => false,
    };
    let mut is_old: Vec<_> = report.findings.iter().map(|one| is_configured_alike && is_plainly_old(one)).collect();
    report.exceptions.retain(|exception| is_changed(exception.at.path()));
    let in_doubt = report
        .findings
        .iter()
        .zip(&is_old)
        .filter(|(one, is_old)| !**is_old && one.basis != Basis::Run)
        .map(|(finding, _)| &finding.lint);
    let in_doubt: BTreeSet<_> =
        in_doubt.chain(report.exceptions.iter().map(|exception| &exception.lint)).cloned().collect();
    let judge_base = |settings: &Settings| {
        let is_wanted = |lint: &Lint| in_doubt.iter().any(|name| *name == lint.name || Notice::named(name).is_some());
        let earlier = Project::read(base, &Scope::of(settings, options), Some((head, &project)));
        let mut earlier_program = earlier.programs(settings);
        if is_configured_alike && options.effort == Effort::Pruned {
            earlier_program.rust.take_over_from(&program.rust);
        }
        let mut before = Judgement { project: &earlier, tree: base, base: None, settings, options }
            .in_full(&is_wanted, &earlier_program);
        drop_elsewhere((earlier, earlier_program));
        old_baseline.iter().for_each(|baseline| _ = baseline.review(&mut before, settings));
        before
    };
    let mut hidden = vec![false; is_old.len()];
    if !in_doubt.is_empty() {
        // Settings that the base had wrong are being mended, and the mended ones are the best guess at what was meant.
        let mut before = judge_base(old_settings.as_ref().and_then(|old| old.as_ref().ok()).unwrap_or(settings));
        is_old.iter_mut().zip(existed(&report, &before)).for_each(|(is_old, existed)| *is_old |= existed);
        // A new lint may come with a baseline of what the code had all along. No entry hides what the code adds.
        if !is_configured_alike && is_baselined.iter().zip(&is_old).any(|(baselined, old)| *baselined && !old) {
            let had = existed(&report, &judge_base(settings));
            hidden
                .iter_mut()
                .zip(is_baselined.iter().zip(had))
                .for_each(|(hidden, (baselined, had))| *hidden = *baselined && had);
        }
        let has_old_settings = !matches!(old_settings, Some(Err(_)));
        before
            .exceptions
            .retain(|old| is_changed(old.at.path()) && (has_old_settings || old.at.path() != settings.file.path));
        report.exceptions = new_exceptions(report.exceptions, &before.exceptions);
    }
    let found = report.findings.len();
    let mut is_new = is_old.into_iter().zip(hidden).map(|(is_old, hidden)| !is_old && !hidden);
    report.findings.retain(|one| is_new.next() == Some(true) || one.basis == Basis::Run);
    report.summary.not_new = found - report.findings.len();
    report.exceptions.extend(old_settings.map(|old| loosened(settings, old)).unwrap_or_default());
    settings.finish(&mut report.findings);
    drop_elsewhere((project, program));
    Ok(report)
}

/// For each finding, whether the base had it too.
fn existed(now: &Report, before: &Report) -> Vec<bool> {
    let [present, past] = [now, before].map(|report| {
        // Unread text that has gained a trigger word is not what it was.
        let is_grave = |finding: &Finding| finding.lint == Notice::Unread.name() && finding.severity == Severity::Error;
        let identities = report
            .findings
            .iter()
            .map(|one| Identity { lint: if is_grave(one) { "" } else { &one.lint }, ..Identity::of(one) });
        identities.collect::<Vec<_>>()
    });
    pair_up(&present, &past, &now.inventory.sites).0
}

fn new_exceptions(now: Vec<Exception>, before: &[Exception]) -> Vec<Exception> {
    let [lines, old_lines] = [&now, before].map(|all| all.iter().map(Exception::describe).collect::<Vec<_>>());
    let [ones, others] = [(now.as_slice(), &lines), (before, &old_lines)].map(|(all, lines)| {
        all.iter().zip(lines).map(|(one, item)| Identity { lint: "", item, file: one.at.path() }).collect::<Vec<_>>()
    });
    let (is_old, _) = pair_up(&ones, &others, &[]);
    let was_off = |one: &Exception| {
        before.iter().any(|old| (old.kind, &old.lint, old.item.as_str()) == (ExceptionKind::Level, &one.lint, "off"))
    };
    let is_raised = |one: &Exception| one.kind == ExceptionKind::Level && was_off(one);
    now.iter().zip(is_old).filter(|(one, is_old)| !is_old && !is_raised(one)).map(|(one, _)| one.clone()).collect()
}

/// Changes of settings that may weaken the guard without being an exception of their own.
fn loosened(now: &Settings, before: Result<Settings, UsageError>) -> Vec<Exception> {
    let setting = |at, lint: &str, what: String| Exception::new(ExceptionKind::Setting, at, lint, &what);
    let in_config = |what: String| setting(now.file.place(0..0), "", what);
    let Ok(before) = before else {
        return vec![in_config("settings that cannot be compared, since the earlier ones were not valid".to_owned())];
    };
    let mut found = Vec::new();
    for old in &before.lints {
        match now.lint(&old.name) {
            None => found.push(setting(old.name_at.clone(), &old.name, format!("removal of the lint {}", old.name))),
            Some(new) if new.name_at.file.text.parse::<toml::Table>().ok() != old.name_at.file.text.parse().ok() => {
                found.push(setting(new.name_at.clone(), &new.name, format!("edit of the lint {}", new.name)));
            }
            Some(_) => {}
        }
    }
    let (new, old) = (&now.config, &before.config);
    if !old.owners.is_empty() {
        let added = new.owners.iter().filter(|owner| !old.owners.contains(owner));
        found.extend(added.map(|owner| setting(now.entry(owner).at, "", format!("new owner {}", owner.as_str()))));
        found.extend(
            new.owners.is_empty().then(|| in_config("removal of `owners`, so that anyone may rule".to_owned())),
        );
    }
    found.extend(
        (old.require_record && !new.require_record).then(|| in_config("removal of `require-record`".to_owned())),
    );
    for (key, new, old) in
        [("agent-names", &new.agent_names, &old.agent_names), ("model-clients", &new.model_clients, &old.model_clients)]
    {
        found.extend(
            old.iter()
                .filter(|entry| !new.contains(entry))
                .map(|entry| in_config(format!("removal of `{}` from `{key}`", entry.as_str()))),
        );
    }
    for row in new.calls.iter().filter(|row| !old.calls.contains(row)) {
        found.extend(
            row.paths.iter().map(|path| {
                setting(now.entry(path).at, "", format!("row for `{}`, in place of its body", path.as_str()))
            }),
        );
    }
    let unjoined = old.join.iter().filter(|join| !new.join.contains(join));
    found.extend(unjoined.map(|join| in_config(format!("removal of the join of `{}`", join.call.as_str()))));
    found.extend((new.extend != old.extend).then(|| in_config("edit of `[extend]`".to_owned())));
    found
}
