//! What a change adds: findings that its base lacks, and what it does to the guard itself.

mod losses;
mod weakening;

use std::collections::BTreeSet;

use ruling_flow::Effort;
use ruling_source::Tree;

use crate::baseline::Baseline;
use crate::check::drop_elsewhere;
use crate::finding::{Basis, Finding, Notice, Severity};
use crate::identity::{Identity, Pairing, pair_up};
use crate::input::UsageError;
use crate::judge::Judgement;
use crate::lint::Lint;
use crate::options::Options;
use crate::programs::Programs;
use crate::project::{Project, Scope};
use crate::report::Report;
use crate::rules::Subject;
use crate::settings::Settings;

/// Both trees must know the `content_id` of their files.
#[derive(Clone, Copy)]
struct Change<'a> {
    head: &'a dyn Tree,
    base: &'a dyn Tree,
    options: Options,
}

/// Judges `head`, and keeps what is new against `base`. Each is judged by its own settings.
pub fn check_change(
    head: &dyn Tree,
    settings: &Settings,
    base: &dyn Tree,
    built_in: &[(&str, &str)],
    options: Options,
) -> Result<Report, UsageError> {
    let change = Change { head, base, options };
    let is_configured_alike = !settings.files().any(|path| change.alters(path))
        && base.paths().iter().all(|path| !path.ends_with(".toml") || head.has_file(path));
    let old_settings =
        (!is_configured_alike).then(|| Settings::load(base, built_in).map(|old| old.picked_like(settings)));
    let mut report = change.judge(settings, old_settings.as_ref(), Baseline::load(head)?.as_ref());
    if let Some(Ok(old)) = &old_settings
        && old.config.exceptions_land_first
    {
        add_findings_under_old_settings(&mut report, change.judge(old, None, None).findings);
    }
    report.exceptions.extend(old_settings.map(|old| weakening::loosened(settings, old)).unwrap_or_default());
    Ok(report)
}

/// Only errors about the project count. The old settings may well name what the change has renamed.
fn add_findings_under_old_settings(report: &mut Report, mut findings: Vec<Finding>) {
    findings.retain(|one| {
        one.severity == Severity::Error && matches!(Notice::named(&one.lint), None | Some(Notice::Unread))
    });
    let own_errors = report.findings.iter().filter(|one| one.severity == Severity::Error);
    let known: BTreeSet<_> = own_errors.map(|one| (one.at.key(), &one.lint)).collect();
    findings.retain(|one| !known.contains(&(one.at.key(), &one.lint)));
    for finding in &mut findings {
        finding.help = format!(
            "Only this change's own settings permit it, and `exceptions-land-first` is on: merge them first, in a change of their own.\n{}",
            finding.help
        );
    }
    // Of two that are the same, the first stays.
    report.findings.splice(..0, findings);
    crate::finding::finish(&mut report.findings);
}

impl Change<'_> {
    fn alters(&self, path: &str) -> bool {
        self.head.content_id(path) != self.base.content_id(path)
    }

    /// `old_settings` are the base's, if they differ.
    fn judge(
        &self,
        settings: &Settings,
        old_settings: Option<&Result<Settings, UsageError>>,
        baseline: Option<&Baseline>,
    ) -> Report {
        let Self { head, base, options } = *self;
        let project = Project::read(head, &Scope::of(settings, options), None);
        let programs = project.programs(settings);
        let mut report = Judgement { project: &project, tree: head, base: Some(base), settings, options }
            .in_full(&|_| true, &programs);
        let in_baseline = baseline.map(|baseline| baseline.review(&mut report, settings)).unwrap_or_default();
        // Settings that the base had wrong are being mended, and the mended ones are the best guess at what was meant.
        let settings_of_base = old_settings.and_then(|old| old.as_ref().ok()).unwrap_or(settings);
        self.note_unread_changes(&mut report.findings);

        let mut is_old = match old_settings {
            None => self.plainly_old(&report.findings, settings, &project, &programs),
            Some(_) => vec![false; report.findings.len()],
        };
        report.exceptions.retain(|exception| self.alters(exception.at.path()));
        let in_doubt = report.findings.iter().zip(&is_old).filter(|(one, is_old)| !**is_old && one.basis != Basis::Run);
        let in_doubt = in_doubt.map(|(finding, _)| &finding.lint).chain(report.exceptions.iter().map(|one| &one.lint));
        let in_doubt: BTreeSet<_> = in_doubt.cloned().collect();
        let judge_base = |settings: &Settings| {
            let is_wanted =
                |lint: &Lint| in_doubt.iter().any(|name| *name == lint.name || Notice::named(name).is_some());
            let earlier =
                Project::read(base, &Scope::of(settings, options), Some((&project, &|path| !self.alters(path))));
            let mut earlier_programs = earlier.programs(settings);
            if old_settings.is_none() && options.effort == Effort::Pruned {
                earlier_programs.rust.take_over_from(&programs.rust);
            }
            let judgement = Judgement { project: &earlier, tree: base, base: None, settings, options };
            let mut before = judgement.in_full(&is_wanted, &earlier_programs);
            drop_elsewhere((earlier, earlier_programs));
            Baseline::load(base).into_iter().flatten().for_each(|baseline| _ = baseline.review(&mut before, settings));
            before
        };
        if !in_doubt.is_empty() {
            let mut before = judge_base(settings_of_base);
            let pairings = pairings(&report, &before);
            is_old.iter_mut().zip(&pairings).for_each(|(is_old, pairing)| *is_old |= *pairing == Pairing::Old);
            // A new lint may come with a baseline of what the code had all along. No entry hides what the code adds.
            let is_held = |(entry, is_old): (&Pairing, &bool)| *entry == Pairing::Old && !is_old;
            if old_settings.is_some() && in_baseline.iter().zip(&is_old).any(is_held) {
                let both = in_baseline.iter().zip(self::pairings(&report, &judge_base(settings)));
                is_old
                    .iter_mut()
                    .zip(both)
                    .for_each(|(is_old, (entry, had))| *is_old |= *entry == Pairing::Old && had == Pairing::Old);
            }
            pairings.iter().zip(&mut report.findings).for_each(|(pairing, finding)| pairing.explain(finding));
            self.blame_for_dead_lints(&mut report, &before, settings, settings_of_base);
            let is_comparable = |path: &str| !matches!(old_settings, Some(Err(_))) || path != settings.file.path;
            before.exceptions.retain(|old| self.alters(old.at.path()) && is_comparable(old.at.path()));
            report.exceptions = weakening::new_exceptions(report.exceptions, &before.exceptions);
        }

        let (found, mut is_old) = (report.findings.len(), is_old.into_iter());
        report.findings.retain(|one| is_old.next() == Some(false) || one.basis == Basis::Run);
        report.summary.not_new = found - report.findings.len();
        report.findings.extend(self.moves_out_of_sight(&project, settings_of_base));
        settings.finish(&mut report.findings);
        drop_elsewhere((project, programs));
        report
    }

    /// For each finding, whether it is old without the base being judged.
    fn plainly_old(
        &self,
        findings: &[Finding],
        settings: &Settings,
        project: &Project,
        programs: &Programs,
    ) -> Vec<bool> {
        let is_of_code = |one: &Finding| match settings.lint(&one.lint) {
            Some(lint) => lint.subject() == Subject::Bodies,
            None => one.lint == Notice::Unread.name() && one.basis == Basis::Project,
        };
        let has_same_answers = self.options.effort == Effort::Pruned
            && findings.iter().any(is_of_code)
            && project.has_same_answers(&programs.rust, self.head, self.base);
        let is_old = |one: &Finding| match one.basis {
            Basis::OwnFile => !self.alters(one.at.path()),
            Basis::Project => has_same_answers && is_of_code(one),
            Basis::Run => false,
        };
        findings.iter().map(is_old).collect()
    }
}

fn pairings(now: &Report, before: &Report) -> Vec<Pairing> {
    let [present, past] = [now, before].map(|report| Vec::from_iter(report.findings.iter().map(Identity::of)));
    pair_up(&present, &past, &now.inventory.sites).0
}
