//! `ruling-baseline.json`: findings that are known, so that only later ones fail.

use std::sync::Arc;

use ruling_source::{Place, SourceFile, Tree};
use serde::{Deserialize, Serialize};

use crate::config::Level;
use crate::exceptions::{Exception, ExceptionKind};
use crate::finding::{Basis, Finding, Notice, Severity};
use crate::identity::{Extent, Identity, Pairing, extent_of, pair_up};
use crate::input::{self, UsageError};
use crate::report::Report;
use crate::settings::Settings;

pub const BASELINE_FILE: &str = "ruling-baseline.json";
/// Version 1 has no `covers`.
const VERSION: u32 = 2;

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
    /// What the finding was made of. An entry of version 1 does not say, and so covers whatever it is made of now.
    #[serde(skip_serializing_if = "Option::is_none")]
    covers: Option<Extent>,
}

/// The text of a baseline.
pub struct Recorded {
    pub text: String,
    pub findings: usize,
    /// The entries that were kept unjudged, since their lints are off.
    pub kept: usize,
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
        if !(1..=VERSION).contains(&version) {
            let cause =
                format!("{BASELINE_FILE} has version {version}, and this cargo-ruling reads up to version {VERSION}");
            return Err(UsageError::new(cause, "upgrade cargo-ruling"));
        }
        let entries = parse::<Stored>(&file, &file.text)?
            .findings
            .into_iter()
            .map(|raw| Ok((parse(&file, raw.get())?, place_of(&file, raw.get()))));
        Ok(Some(Self { entries: entries.collect::<Result<_, _>>()? }))
    }

    /// Entries are sorted, one on each line.
    pub fn record(findings: &[Finding], earlier: Option<&Self>, settings: &Settings) -> Recorded {
        let entry = |one: &Finding| Entry {
            lint: one.lint.clone(),
            item: one.item.clone(),
            file: one.at.path().to_owned(),
            covers: Some(extent_of(one)),
        };
        let mut entries: Vec<_> = findings.iter().filter(|finding| is_recorded(finding)).map(entry).collect();
        let (findings, earlier) = (entries.len(), earlier.into_iter().flat_map(|old| &old.entries).map(|old| &old.0));
        entries.extend(earlier.filter(|old| settings.level(&old.lint) == Some(Level::Off)).cloned());
        entries.sort();
        let lines: Vec<_> = entries.iter().map(|entry| format!("\n    {}", serde_json::json!(entry))).collect();
        let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","));
        Recorded { text, findings, kept: entries.len() - findings }
    }

    /// Says of each finding whether an entry holds it. Then adds the entries to the report, with a warning for
    /// each that holds none.
    pub(crate) fn review(&self, report: &mut Report, settings: &Settings) -> Vec<Pairing> {
        let findings: Vec<_> = report.findings.iter().map(Identity::of).collect();
        let (mut pairings, is_used) = pair_up(&findings, &self.identities(), &report.inventory.sites);
        let of_run = pairings.iter_mut().zip(&report.findings).filter(|one| one.1.basis == Basis::Run);
        of_run.for_each(|(pairing, _)| *pairing = Pairing::New);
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
        pairings
    }

    fn identities(&self) -> Vec<Identity<'_>> {
        self.entries
            .iter()
            .map(|(entry, _)| Identity {
                lint: &entry.lint,
                item: &entry.item,
                file: &entry.file,
                extent: entry.covers.clone(),
            })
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
