//! A whole tree, less what its baseline holds.

use ruling_source::Tree;

use crate::baseline::Baseline;
use crate::identity::Pairing;
use crate::judge::Judgement;
use crate::options::Options;
use crate::programs::Programs;
use crate::project::{Project, Scope};
use crate::report::Report;
use crate::settings::Settings;

pub fn check(tree: &dyn Tree, settings: &Settings, baseline: Option<&Baseline>, options: Options) -> Report {
    let project = Project::read(tree, &Scope::of(settings, options), None);
    let program = project.programs(settings);
    let report = judge_whole(tree, (&project, &program), settings, baseline, options);
    drop_elsewhere((project, program));
    report
}

pub(crate) fn judge_whole(
    tree: &dyn Tree,
    (project, programs): (&Project, &Programs),
    settings: &Settings,
    baseline: Option<&Baseline>,
    options: Options,
) -> Report {
    let mut report = Judgement { project, tree, base: None, settings, options }.in_full(&|_| true, programs);
    if let Some(baseline) = baseline {
        let pairings = baseline.review(&mut report, settings);
        pairings.iter().zip(&mut report.findings).for_each(|(pairing, finding)| pairing.explain(finding));
        report.summary.baselined = pairings.iter().filter(|&pairing| *pairing == Pairing::Old).count();
        let mut pairings = pairings.into_iter();
        report.findings.retain(|_| pairings.next() != Some(Pairing::Old));
        settings.finish(&mut report.findings);
    }
    report
}

/// Freeing a large program takes a tenth of a run, and nothing waits for it.
pub(crate) fn drop_elsewhere(facts: impl Send + 'static) {
    rayon::spawn(move || drop(facts));
}
