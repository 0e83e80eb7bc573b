//! `ruling-baseline.json`: findings that are known, so that only later ones fail.

use std::sync::Arc;

use ruling_source::{Place, SourceFile, Tree};
use serde::{Deserialize, Serialize};

use crate::check::Report;
use crate::compare::{Identity, pair_up};
use crate::exceptions::{Exception, ExceptionKind};
use crate::finding::{Finding, Notice, Severity};
use crate::input::{self, UsageError};

pub const BASELINE_FILE: &str = "ruling-baseline.json";
const VERSION: u32 = 1;

pub struct Baseline {
    entries: Vec<(Entry, Place)>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    findings: Vec<&'a serde_json::value::RawValue>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    lint: String,
    item: String,
    /// Only tells apart findings of one lint and item, so that a moved file still matches.
    file: String,
}

impl Baseline {
    pub fn load(tree: &dyn Tree) -> Result<Option<Self>, UsageError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        if !tree.has_file(BASELINE_FILE) {
            return Ok(None);
        }
        let file = input::read(tree, BASELINE_FILE)?;
        let version = parse::<Versioned>(&file, &file.text)?.version;
        if version != VERSION {
            let cause = format!("{BASELINE_FILE} has version {version}, and this cargo-ruling reads version {VERSION}");
            return Err(UsageError::new(cause, "upgrade cargo-ruling"));
        }
        let entries = parse::<Stored>(&file, &file.text)?
            .findings
            .into_iter()
            .map(|raw| Ok((parse(&file, raw.get())?, place_of(&file, raw.get()))));
        Ok(Some(Self { entries: entries.collect::<Result<_, _>>()? }))
    }

    /// The text of a baseline for these findings, and how many it holds. Entries are sorted, one on each line.
    pub fn text_for(findings: &[Finding]) -> (String, usize) {
        let kept = findings.iter().filter(|finding| is_recorded(finding));
        let mut entries: Vec<_> = kept
            .map(|one| Entry { lint: one.lint.clone(), item: one.item.clone(), file: one.at.path().to_owned() })
            .collect();
        entries.sort();
        let lines: Vec<_> = entries.iter().map(|entry| format!("\n    {}", serde_json::json!(entry))).collect();
        (format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(",")), lines.len())
    }

    /// Hides the findings that it holds, and reports the entries that match none.
    pub(crate) fn apply(&self, report: &mut Report) {
        let stale = self.hide(report);
        report.findings.extend(stale.into_iter().map(|(Entry { lint, item, .. }, at)| {
            Notice::StaleBaseline.at(at.clone(), item, format!("`{item}` no longer breaks {lint}"))
        }));
        report.exceptions.extend(self.exceptions());
    }

    /// Gives the entries that hid nothing.
    fn hide(&self, report: &mut Report) -> Vec<&(Entry, Place)> {
        let (is_hidden, is_used) =
            pair_up(&report.findings.iter().map(Identity::of).collect::<Vec<_>>(), &self.identities());
        report.summary.baselined += is_hidden.iter().filter(|&&hidden| hidden).count();
        let mut is_hidden = is_hidden.into_iter();
        report.findings.retain(|_| is_hidden.next() == Some(false));
        self.entries.iter().zip(is_used).filter(|(_, is_used)| !is_used).map(|(entry, _)| entry).collect()
    }

    /// Hides findings by the entries that `earlier` has too, and gives the others.
    pub(crate) fn apply_to_change(&self, earlier: Option<&Self>, report: &mut Report) -> Vec<Exception> {
        let (is_old, _) = pair_up(&self.identities(), &earlier.map(Self::identities).unwrap_or_default());
        let (old, added): (Vec<_>, Vec<_>) = self.entries.iter().cloned().zip(is_old).partition(|(_, is_old)| *is_old);
        let [old, added] =
            [old, added].map(|entries| Self { entries: entries.into_iter().map(|(entry, _)| entry).collect() });
        old.hide(report);
        added.exceptions().collect()
    }

    fn identities(&self) -> Vec<Identity<'_>> {
        self.entries
            .iter()
            .map(|(entry, _)| Identity { lint: &entry.lint, item: &entry.item, file: &entry.file })
            .collect()
    }

    fn exceptions(&self) -> impl Iterator<Item = Exception> {
        self.entries
            .iter()
            .map(|(entry, at)| Exception::new(ExceptionKind::Baseline, at.clone(), &entry.lint, &entry.item))
    }
}

/// A warning about the guard's own settings fails nothing, and is better mended than recorded.
fn is_recorded(finding: &Finding) -> bool {
    finding.severity == Severity::Error || matches!(Notice::named(&finding.lint), None | Some(Notice::Unread))
}

fn place_of(file: &Arc<SourceFile>, part: &str) -> Place {
    let start = part.as_ptr() as usize - file.text.as_ptr() as usize;
    file.place(start..start + part.len())
}

/// `part` is a slice of the file's text.
fn parse<'a, T: Deserialize<'a>>(file: &Arc<SourceFile>, part: &'a str) -> Result<T, UsageError> {
    serde_json::from_str(part).map_err(|error| {
        let line = file.line_bytes(place_of(file, part).line() + error.line().saturating_sub(1));
        let next_step = "correct it, or delete it and run `cargo ruling baseline`";
        UsageError::new(format!("{BASELINE_FILE} is not a baseline: {error}"), next_step).at(file.place(line))
    })
}
