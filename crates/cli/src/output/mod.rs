//! One report, many renderings. Each escapes the checked project's text for its own reader.

mod excerpt;
mod github;
mod gitlab;
pub mod human;
pub mod json;
mod markdown;
pub mod mermaid;
mod sarif;
pub mod text;

use std::io::{self, Write};

use ruling_core::{Exception, Finding, Report, Settings, Severity, Summary, UsageError};
use ruling_source::{Place, path};

use crate::args::Format;

pub struct Checked<'a> {
    pub report: &'a Report,
    pub settings: &'a Settings,
    /// The exceptions that the change adds.
    pub added: &'a [Exception],
    /// The project's folder in its repository.
    pub prefix: String,
}

impl Checked<'_> {
    /// CI services want paths from the top of the repository.
    fn repository_path(&self, place: &Place) -> String {
        path::join(&self.prefix, place.path())
    }

    fn decision(&self, finding: &Finding) -> Option<String> {
        self.settings.lint(&finding.lint).map(|lint| format!("{} ({})", lint.decision.title, lint.decision.record))
    }

    fn closing_line(&self) -> String {
        let Report { findings, summary, skipped, .. } = self.report;
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let mut line = format!("{}, {}", count(errors, "error"), count(findings.len() - errors, "warning"));
        line.extend((summary.baselined > 0).then(|| format!(", {} in the baseline", summary.baselined)));
        line.extend((summary.not_new > 0).then(|| format!(", {} not new", summary.not_new)));
        let skipped = match skipped.as_slice() {
            [] => String::new(),
            lints => format!(" Skipped {}: only --staged and --since have a base to compare with.", lints.join(", ")),
        };
        format!("{line}. {}{skipped}\n", looked_at(summary))
    }
}

pub fn report(checked: &Checked, format: Format) -> Result<(), UsageError> {
    let document = match format {
        Format::Human => return to_stdout(&human::report(checked)),
        Format::Short => return to_stdout(&human::short(checked)),
        Format::Github => return to_stdout(&github::report(checked)),
        Format::Markdown => return to_stdout(&markdown::report(checked)),
        Format::Json => json::report(checked),
        Format::Sarif => sarif::report(checked),
        Format::Gitlab => gitlab::report(checked),
    };
    to_stdout(&json::pretty(&document))?;
    to_stderr(&human::ending(checked));
    Ok(())
}

pub fn looked_at(summary: &Summary) -> String {
    let Summary { migrations, tables, rust_files, typescript_files, manifests, sites, model_calls, .. } = *summary;
    // A project is not told of a language that it does not have, or of what none of its lints is about.
    let counted = [
        (migrations, "migration", true),
        (tables, "table", true),
        (rust_files, "Rust file", rust_files > 0 || typescript_files == 0),
        (typescript_files, "TypeScript file", typescript_files > 0),
        (manifests, "manifest", manifests > 0),
        (sites, "site", true),
        (model_calls, "model call", summary.guards_models),
    ];
    let told = counted.into_iter().filter(|one| one.2).map(|(number, noun, _)| count(number, noun));
    let which = if summary.guards_models && !summary.counts_all_calls { " that sites reach" } else { "" };
    let in_part = match summary.sites_in_part {
        0 => String::new(),
        number => format!(" Searched {} only in part; `audit` says which.", count(number, "site")),
    };
    format!("Looked at {}{which}.{in_part}", told.collect::<Vec<_>>().join(", "))
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A reader that has gone away is no fault, and the verdict stands.
pub fn to_stdout(text: &str) -> Result<(), UsageError> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(UsageError::new(format!("cannot write the output: {error}"), "send it somewhere else"))
        }
        _ => Ok(()),
    }
}

pub fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
