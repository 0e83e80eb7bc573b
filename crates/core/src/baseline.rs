//! `ruling-baseline.json`: findings that are known, so that only later ones fail.

use std::sync::Arc;

use ruling_source::{Place, SourceFile, Tree};
use serde::{Deserialize, Serialize};

use crate::config::Level;
use crate::exceptions::{Exception, ExceptionKind};
use crate::finding::{Basis, Finding, Notice, Severity};
use crate::identity::{Identity, pair_up};
use crate::input::{self, UsageError};
use crate::report::Report;
use crate::settings::Settings;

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

    /// Says of each finding whether an entry holds it. Then adds the entries to the report, with a warning for
    /// each that holds none.
    pub(crate) fn review(&self, report: &mut Report, settings: &Settings) -> Vec<bool> {
        let findings: Vec<_> = report.findings.iter().map(Identity::of).collect();
        let (mut is_held, is_used) = pair_up(&findings, &self.identities(), &report.inventory.sites);
        is_held.iter_mut().zip(&report.findings).for_each(|(is_held, one)| *is_held &= one.basis != Basis::Run);
        for ((Entry { lint, item, .. }, at), is_used) in self.entries.iter().zip(is_used) {
            if !is_used && settings.level(lint) != Some(Level::Off) {
                report.findings.push(Notice::StaleBaseline.at(
                    at.clone(),
                    item,
                    format!("`{item}` no longer breaks {lint}"),
                ));
            }
            report.exceptions.push(Exception::new(ExceptionKind::Baseline, at.clone(), lint, item));
        }
        is_held
    }

    fn identities(&self) -> Vec<Identity<'_>> {
        self.entries
            .iter()
            .map(|(entry, _)| Identity { lint: &entry.lint, item: &entry.item, file: &entry.file })
            .collect()
    }
}

/// A warning about the guard's own settings fails nothing, and is better mended than recorded.
fn is_recorded(finding: &Finding) -> bool {
    finding.basis != Basis::Run
        && (finding.severity == Severity::Error || matches!(Notice::named(&finding.lint), None | Some(Notice::Unread)))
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
