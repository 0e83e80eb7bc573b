//! What a change adds: findings that its base lacks, and the exceptions that it grants itself.

use std::collections::BTreeMap;

use ruling_source::Tree;

use crate::baseline::Baseline;
use crate::check::{Options, Report, check_project};
use crate::exceptions::{self, Exception, ExceptionKind};
use crate::finding::{Finding, Notice, Severity};
use crate::input::UsageError;
use crate::lint::Lint;
use crate::project::Project;
use crate::settings::Settings;

/// What makes two findings the same. The file only chooses among equals.
#[derive(Clone, Copy)]
pub(crate) struct Identity<'a> {
    pub lint: &'a str,
    pub item: &'a str,
    pub file: &'a str,
}

impl<'a> Identity<'a> {
    pub fn of(finding: &'a Finding) -> Self {
        // Unread text that has gained a trigger word is not what it was.
        let is_grave_unread = finding.lint == Notice::Unread.name() && finding.severity == Severity::Error;
        Self {
            lint: if is_grave_unread { "unread-trigger" } else { &finding.lint },
            item: &finding.item,
            file: finding.at.path(),
        }
    }
}

/// Matches each of two lists with at most one of the other, and says of each whether it found a partner.
pub(crate) fn pair_up(ones: &[Identity], others: &[Identity]) -> (Vec<bool>, Vec<bool>) {
    let (mut one_paired, mut other_paired) = (vec![false; ones.len()], vec![false; others.len()]);
    for in_same_file in [true, false] {
        let key = |identity: &Identity| {
            (identity.lint.to_owned(), identity.item.to_owned(), in_same_file.then(|| identity.file.to_owned()))
        };
        let mut waiting: BTreeMap<_, Vec<_>> = BTreeMap::new();
        (0..others.len())
            .filter(|&index| !other_paired[index])
            .for_each(|index| waiting.entry(key(&others[index])).or_default().push(index));
        for (one, is_paired) in ones.iter().zip(&mut one_paired).filter(|(_, is_paired)| !**is_paired) {
            if let Some(partner) = waiting.get_mut(&key(one)).and_then(Vec::pop) {
                (*is_paired, other_paired[partner]) = (true, true);
            }
        }
    }
    (one_paired, other_paired)
}

/// Judges `head`, and keeps what is new against `base`. Each is judged by its own settings.
/// Both must know the `content_id` of their files.
pub fn check_change(
    head: &dyn Tree,
    settings: &Settings,
    base: &dyn Tree,
    built_in: &[(&str, &str)],
    options: Options,
) -> Result<Report, UsageError> {
    let baseline = Baseline::load(head)?;
    let project = Project::read(head, &|path| settings.is_excluded(path), None);
    let mut report = check_project(&project, head, settings, &|_| true, options);
    let is_changed = |path: &str| head.content_id(path) != base.content_id(path);

    // Settings that the base had wrong are being mended, and the mended ones are the best guess at what was meant.
    let is_configured_alike = settings.files().all(|path| !is_changed(path))
        && base.paths().iter().all(|path| !path.ends_with(".toml") || head.has_file(path));
    let base_settings = if is_configured_alike { None } else { Settings::load(base, built_in).ok() };
    let mut added = base_settings.as_ref().map(|earlier| loosened(settings, earlier)).unwrap_or_default();
    let mut old_exceptions = base_settings.as_ref().map(exceptions::in_settings).unwrap_or_default();
    let base_settings = base_settings.as_ref().unwrap_or(settings);
    if let Some(baseline) = baseline {
        added.extend(baseline.apply_to_change(Baseline::load(base).ok().flatten().as_ref(), &mut report));
    }

    let found = report.findings.len();
    report.findings.retain(|finding| {
        finding.lint != Notice::Unread.name() || !is_configured_alike || is_changed(finding.at.path())
    });
    report.exceptions.retain(|exception| is_changed(exception.at.path()));
    if !report.findings.is_empty() || !report.exceptions.is_empty() {
        let names = report
            .findings
            .iter()
            .map(|finding| &finding.lint)
            .chain(report.exceptions.iter().map(|exception| &exception.lint));
        let is_wanted = |lint: &Lint| names.clone().any(|name| *name == lint.name || Notice::named(name).is_some());
        let earlier = Project::read(base, &|path| base_settings.is_excluded(path), Some((head, &project)));
        let before = check_project(&earlier, base, base_settings, &is_wanted, options);
        let [now, then] =
            [&report.findings, &before.findings].map(|findings| findings.iter().map(Identity::of).collect::<Vec<_>>());
        let mut is_old = pair_up(&now, &then).0.into_iter();
        report.findings.retain(|_| is_old.next() == Some(false));
        if !std::ptr::eq(base_settings, settings) || !is_changed(&settings.file.path) {
            old_exceptions = before.exceptions;
        } else {
            old_exceptions
                .extend(before.exceptions.into_iter().filter(|exception| exception.at.path() != settings.file.path));
        }
        old_exceptions.retain(|exception| is_changed(exception.at.path()));
    }
    report.summary.not_new = found - report.findings.len();
    report.exceptions = new_exceptions(report.exceptions, &old_exceptions);
    report.exceptions.extend(added);
    Ok(report)
}

fn new_exceptions(now: Vec<Exception>, before: &[Exception]) -> Vec<Exception> {
    let [lines, old_lines] = [&now, before].map(|all| all.iter().map(Exception::describe).collect::<Vec<_>>());
    let [ones, others] = [(now.as_slice(), &lines), (before, &old_lines)].map(|(all, lines)| {
        all.iter().zip(lines).map(|(one, item)| Identity { lint: "", item, file: one.at.path() }).collect::<Vec<_>>()
    });
    let (is_old, _) = pair_up(&ones, &others);
    let was_off = |one: &Exception| {
        before.iter().any(|old| (old.kind, &old.lint, old.item.as_str()) == (ExceptionKind::Level, &one.lint, "off"))
    };
    let is_raised = |one: &Exception| one.kind == ExceptionKind::Level && was_off(one);
    now.iter().zip(is_old).filter(|(one, is_old)| !is_old && !is_raised(one)).map(|(one, _)| one.clone()).collect()
}

/// Changes of settings that may weaken the guard without being an exception of their own.
fn loosened(now: &Settings, before: &Settings) -> Vec<Exception> {
    let setting = |at, lint: &str, what: String| Exception::new(ExceptionKind::Setting, at, lint, &what);
    let in_config = |what: String| setting(now.file.place(0..0), "", what);
    let mut found = Vec::new();
    for old in &before.lints {
        match now.lint(&old.name) {
            None => found.push(setting(old.name_at.clone(), &old.name, format!("removal of the lint {}", old.name))),
            Some(new) if !new.name_at.file.text.lines().eq(old.name_at.file.text.lines()) => {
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
    found.extend((new.extend != old.extend).then(|| in_config("edit of `[extend]`".to_owned())));
    found
}
