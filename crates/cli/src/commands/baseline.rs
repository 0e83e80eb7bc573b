use std::path::Path;

use ruling_core::{BASELINE_FILE, Baseline, Recorded, UsageError, check};

use super::{open, options, replace};
use crate::output::{self, count};
use crate::progress::while_working;

pub fn run(root: &Path) -> Result<(), UsageError> {
    let (disk, settings) = open(root, &Default::default())?;
    // A file that is not a baseline of this version is not ours to replace.
    let earlier = Baseline::load(&disk)?;
    let report = while_working(|| check(&disk, &settings, None, options()));
    let Recorded { text, findings, kept } = Baseline::record(&report.findings, earlier.as_ref(), &settings);
    let kept = if kept > 0 { format!(", and kept {kept} more for lints that are off") } else { String::new() };
    let written = replace(&root.join(BASELINE_FILE), &text);
    written.map_err(|error| {
        UsageError::new(format!("cannot write {BASELINE_FILE}: {error}"), "make the project's folder writable")
    })?;
    output::to_stdout(&format!(
        "Recorded {} in {BASELINE_FILE}{kept}. {}\n",
        count(findings, "finding"),
        output::looked_at(&report.summary)
    ))
}
