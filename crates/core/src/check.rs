//! A whole tree, less what its baseline holds.

use ruling_source::Tree;

use crate::baseline::Baseline;
use crate::judge::Judgement;
use crate::options::Options;
use crate::project::{Project, Scope};
use crate::report::Report;
use crate::settings::Settings;

pub fn check(tree: &dyn Tree, settings: &Settings, baseline: Option<&Baseline>, options: Options) -> Report {
    let project = Project::read(tree, &Scope::of(settings, options), None);
    let program = project.programs(settings);
    let mut report = Judgement { project: &project, tree, base: None, settings, options }.in_full(&|_| true, &program);
    if let Some(baseline) = baseline {
        let is_held = baseline.review(&mut report, settings);
        report.summary.baselined = is_held.iter().filter(|&&held| held).count();
        let mut is_held = is_held.into_iter();
        report.findings.retain(|_| is_held.next() != Some(true));
        settings.finish(&mut report.findings);
    }
    drop_elsewhere((project, program));
    report
}

/// Freeing a large program takes a tenth of a run, and nothing waits for it.
pub(crate) fn drop_elsewhere(facts: impl Send + 'static) {
    rayon::spawn(move || drop(facts));
}
