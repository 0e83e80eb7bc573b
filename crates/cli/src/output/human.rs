//! Diagnostics for a terminal.

use std::io::{IsTerminal, stderr, stdout};

use miette::{GraphicalReportHandler, GraphicalTheme};
use ruling_core::{Finding, Severity, UsageError};
use ruling_source::Place;

use super::excerpt::{CONTEXT_BYTES, Shown};
use super::{Checked, text};

/// A longer trace shows only its two ends.
const MAX_STEPS_SHOWN: usize = 40;
/// Of the calls or names that a finding is made of.
const MAX_PARTS_SHOWN: usize = 3;

pub fn report(checked: &Checked) -> String {
    let handler = handler(stdout().is_terminal());
    let findings: String =
        checked.report.findings.iter().map(|finding| one_finding(checked, finding, &handler)).collect();
    text::inert(&findings) + &ending(checked)
}

pub fn short(checked: &Checked) -> String {
    let lines = checked.report.findings.iter().map(|finding| {
        format!(
            "{}: {}[{}]: {}\n",
            text::location(&finding.at),
            finding.severity.name(),
            finding.lint,
            text::line(&finding.message)
        )
    });
    text::inert(&lines.collect::<String>()) + &ending(checked)
}

/// The exceptions that a change adds, and the closing line.
pub fn ending(checked: &Checked) -> String {
    let added = checked.added.iter().map(|one| {
        format!("{}: note: this change adds an exception: {}\n", text::location(&one.at), text::line(&one.describe()))
    });
    text::inert(&added.collect::<String>()) + &checked.closing_line()
}

pub fn usage_error(error: &UsageError) -> String {
    let shown = Shown::new(Severity::Error, format!("error: {}", error.cause), error.at.iter().map(|at| (at, "here")));
    text::inert(
        &(shown.render(&handler(stderr().is_terminal())) + &text::paragraphs(&error.next_step, "  help: ", "        ")),
    )
}

fn handler(is_terminal: bool) -> GraphicalReportHandler {
    let has_colour = is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let theme = if has_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_context_lines(0).with_links(false)
}

fn one_finding(checked: &Checked, finding: &Finding, handler: &GraphicalReportHandler) -> String {
    let title = format!("{}[{}]: {}", finding.severity.name(), finding.lint, finding.message);
    let parts =
        finding.parts.iter().filter(|part| part.at.path() == finding.at.path() && part.at.key() != finding.at.key());
    let parts = parts.map(|part| (&part.at, if part.trace.is_empty() { "and here" } else { "through this call" }));
    let labels = [(&finding.at, finding.label.as_str())].into_iter().chain(parts.take(MAX_PARTS_SHOWN));
    let mut page = Shown::new(finding.severity, title, labels).render(handler);
    let hidden = MAX_STEPS_SHOWN / 2..finding.trace.len().saturating_sub(MAX_STEPS_SHOWN / 2);
    for (index, step) in finding.trace.iter().enumerate() {
        if !hidden.contains(&index) {
            page += &format!("  {:>2}. {}  {}\n", index + 1, text::location(&step.at), text::line(&step.note));
            page += &format!("      │ {}\n", code_around(&step.at));
        } else if index == hidden.start {
            page += &format!("      and {} more steps, which `--format json` lists\n", hidden.len());
        }
    }
    page.extend(checked.decision(finding).map(|decision| format!("  decision: {}\n", text::line(&decision))));
    page + &text::paragraphs(&finding.help, "  help: ", "        ") + "\n"
}

/// The line that holds a place, or as much of it as fits.
fn code_around(at: &Place) -> String {
    let (line, start) = (at.file.line_bytes(at.line()), at.bytes.start);
    let shown = line.start.max(start.saturating_sub(CONTEXT_BYTES))..line.end.min(start + CONTEXT_BYTES);
    text::line(&at.file.place(shown).text().trim().replace('\t', " "))
}
