use std::path::Path;

use ruling_core::{Baseline, Options, Report, Settings, Severity, UsageError, check, check_change};

use super::{open, options};
use crate::args::{Check, Picked};
use crate::output::{self, Checked};
use crate::progress::while_working;
use crate::trees::{Repository, Snapshot, find_root, find_root_in_repository, folder_in_repository};
use crate::{BUILT_IN, Outcome};

/// What is judged.
enum Subject {
    Everything,
    Index,
    /// A commit, or else the work tree, against its merge base with a revision.
    Range {
        since: String,
        to: Option<String>,
    },
}

pub fn run(arguments: &Check) -> Result<Outcome, UsageError> {
    let whole = if arguments.staged { Subject::Index } else { Subject::Everything };
    judge(arguments, arguments.since.clone().map_or(whole, |since| Subject::Range { since, to: None }))
}

/// With nothing staged, as under `pre-commit run --all-files`, judging the index against HEAD would pass anything.
pub fn run_as_hook(arguments: &Check) -> Result<Outcome, UsageError> {
    if arguments.staged || arguments.since.is_some() {
        return run(arguments);
    }
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let repository = Repository::around(&find_root_in_repository(arguments.root.path.as_deref())?)?;
    let subject = match variable("PRE_COMMIT_FROM_REF") {
        Some(since) => Subject::Range { since, to: variable("PRE_COMMIT_TO_REF") },
        None if variable("GIT_INDEX_FILE").is_some() || repository.has_staged_changes() => Subject::Index,
        None => Subject::Everything,
    };
    judge(arguments, subject)
}

fn judge(arguments: &Check, subject: Subject) -> Result<Outcome, UsageError> {
    let is_change = !matches!(subject, Subject::Everything);
    let root = if is_change { find_root_in_repository } else { find_root }(arguments.root.path.as_deref())?;
    let picked = &arguments.picked;
    let (report, settings) =
        while_working(|| if is_change { judge_change(&root, &subject, picked) } else { judge_all(&root, picked) })?;
    let added = if is_change { report.exceptions.as_slice() } else { &[] };
    output::report(
        &Checked { report: &report, settings: &settings, added, prefix: folder_in_repository(&root) },
        arguments.format,
    )?;
    let fails = report.findings.iter().any(|finding| arguments.deny_warnings || finding.severity == Severity::Error);
    Ok(if fails { Outcome::Violations } else { Outcome::Clean })
}

fn judge_all(root: &Path, picked: &Picked) -> Result<(Report, Settings), UsageError> {
    let (disk, settings) = open(root, picked)?;
    let baseline = Baseline::load(&disk)?;
    let options = Options { is_compared: baseline.is_some(), ..options() };
    Ok((check(&disk, &settings, baseline.as_ref(), options), settings))
}

fn judge_change(root: &Path, subject: &Subject, picked: &Picked) -> Result<(Report, Settings), UsageError> {
    let repository = Repository::around(root)?;
    let (head, bases) = match subject {
        Subject::Range { since, to: Some(to) } => {
            let base = repository.merge_base(since, to)?;
            (Snapshot::index(&repository)?.commit(repository.commit(to).as_deref())?, vec![Some(base)])
        }
        Subject::Range { since, to: None } => {
            (Snapshot::work_tree(&repository)?, vec![Some(repository.merge_base(since, "HEAD")?)])
        }
        Subject::Index | Subject::Everything => {
            let (index, parents) = rayon::join(|| Snapshot::index(&repository), || repository.parents());
            (index?, parents?)
        }
    };
    let (first, settings) = rayon::join(|| head.commit(bases[0].as_deref()), || Settings::load(&head, &BUILT_IN));
    let settings = settings?.picking(&picked.lints)?;
    let mut report = check_change(&head, &settings, &first?, &BUILT_IN, options())?;
    for other in &bases[1..] {
        report.keep_shared_with(&check_change(
            &head,
            &settings,
            &head.commit(other.as_deref())?,
            &BUILT_IN,
            options(),
        )?);
    }
    Ok((report, settings))
}
