use std::io::{self, Write};
use std::path::Path;

use ruling_core::{BASELINE_FILE, Baseline, UsageError, check};

use super::{open, options};
use crate::output::{self, count};
use crate::progress::while_working;

pub fn run(root: &Path) -> Result<(), UsageError> {
    let (disk, settings) = open(root)?;
    // A file that is not a baseline of this version is not ours to replace.
    Baseline::load(&disk)?;
    let report = while_working(|| check(&disk, &settings, None, options()));
    let (text, recorded) = Baseline::text_for(&report.findings);
    let written = replace(&root.join(BASELINE_FILE), &text);
    written.map_err(|error| {
        UsageError::new(format!("cannot write {BASELINE_FILE}: {error}"), "make the project's folder writable")
    })?;
    output::to_stdout(&format!(
        "Recorded {} in {BASELINE_FILE}. {}\n",
        count(recorded, "finding"),
        output::looked_at(&report.summary)
    ))
}

/// Readers see the old file or the new one, never a part.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |name| std::fs::File::create_new(name))?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(&path)?.sync_all()
}
