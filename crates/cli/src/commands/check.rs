use std::path::Path;

use ruling_core::{Baseline, Report, Settings, Severity, UsageError, check, check_change};

use super::{open, options};
use crate::args::{Check, Picked};
use crate::output::{self, Checked};
use crate::progress::while_working;
use crate::trees::{Repository, Snapshot, find_root, find_root_in_repository, folder_in_repository};
use crate::{BUILT_IN, Outcome};

pub fn run(arguments: &Check) -> Result<Outcome, UsageError> {
    let is_change = arguments.staged || arguments.since.is_some();
    let root = if is_change { find_root_in_repository } else { find_root }(arguments.root.path.as_deref())?;
    let (report, settings) =
        while_working(|| if is_change { judge_change(&root, arguments) } else { judge_all(&root, &arguments.picked) })?;
    let added = if is_change { report.exceptions.as_slice() } else { &[] };
    output::report(
        &Checked { report: &report, settings: &settings, added, prefix: folder_in_repository(&root) },
        arguments.format,
    )?;
    let fails = report.findings.iter().any(|finding| arguments.deny_warnings || finding.severity == Severity::Error);
    Ok(if fails { Outcome::Violations } else { Outcome::Clean })
}

/// With nothing staged, as under `pre-commit run --all-files`, judging the index against HEAD would pass anything.
pub fn run_as_hook(mut arguments: Check) -> Result<Outcome, UsageError> {
    if !arguments.staged && arguments.since.is_none() {
        arguments.since = std::env::var("PRE_COMMIT_FROM_REF").ok().filter(|revision| !revision.is_empty());
        let is_commit = std::env::var_os("GIT_INDEX_FILE").is_some();
        let repository = Repository::around(&find_root_in_repository(arguments.root.path.as_deref())?)?;
        arguments.staged = arguments.since.is_none() && (is_commit || repository.has_staged_changes());
    }
    run(&arguments)
}

fn judge_all(root: &Path, picked: &Picked) -> Result<(Report, Settings), UsageError> {
    let (disk, settings) = open(root, picked)?;
    Ok((check(&disk, &settings, Baseline::load(&disk)?.as_ref(), options()), settings))
}

/// The work tree against its merge base with `since`, or else the index against HEAD.
fn judge_change(root: &Path, arguments: &Check) -> Result<(Report, Settings), UsageError> {
    let repository = Repository::around(root)?;
    let (head, base) = match &arguments.since {
        Some(revision) => (Snapshot::work_tree(&repository)?, Some(repository.merge_base(revision)?)),
        None => (Snapshot::index(&repository)?, repository.commit("HEAD")),
    };
    let (base, settings) = rayon::join(|| head.commit(base.as_deref()), || Settings::load(&head, &BUILT_IN));
    let settings = settings?.picking(&arguments.picked.lints)?;
    Ok((check_change(&head, &settings, &base?, &BUILT_IN, options())?, settings))
}
