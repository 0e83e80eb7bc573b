//! Diagnostics for a terminal.

use std::fmt;
use std::io::{IsTerminal, stderr, stdout};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};
use ruling_core::{Finding, Severity, UsageError};
use ruling_source::Place;

use super::{Checked, text};

/// A longer trace shows only its two ends.
const MAX_STEPS_SHOWN: usize = 40;
/// How much of a very long line shows on each side of a place.
const CONTEXT_BYTES: usize = 120;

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
    let shown = Shown::new(Severity::Error, format!("error: {}", error.cause), error.at.as_ref(), "here");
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
    let mut page = Shown::new(finding.severity, title, Some(&finding.at), &finding.label).render(handler);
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

#[derive(Debug)]
struct Shown {
    severity: Severity,
    title: String,
    excerpt: Option<Excerpt>,
}

/// The one line that holds a place. miette would otherwise scan the whole file for each finding.
#[derive(Debug)]
struct Excerpt {
    name: String,
    text: String,
    line: usize,
    column: usize,
    label: LabeledSpan,
}

impl Shown {
    fn new(severity: Severity, title: String, at: Option<&Place>, label: &str) -> Self {
        let without_text = at.filter(|at| at.file.text.is_empty()).map(|at| format!(" ({})", at.path()));
        let title = text::line(&(title + &without_text.unwrap_or_default()));
        Self { severity, title, excerpt: at.filter(|at| !at.file.text.is_empty()).map(|at| Excerpt::new(at, label)) }
    }

    fn render(&self, handler: &GraphicalReportHandler) -> String {
        let mut page = String::new();
        _ = handler.render_report(&mut page, self);
        page
    }
}

impl Excerpt {
    fn new(at: &Place, label: &str) -> Self {
        let (line, start) = (at.file.line_bytes(at.line()), at.bytes.start);
        let end = at.bytes.end.min(line.end).min(start + CONTEXT_BYTES).max(start);
        let parts = [
            line.start.max(start.saturating_sub(CONTEXT_BYTES))..start,
            start..end,
            end..line.end.min(end + CONTEXT_BYTES),
        ];
        let [before, own, after] = parts.map(|bytes| {
            at.file.place(bytes).text().replace(|one| one != '\t' && text::is_unprintable(one), "\u{fffd}")
        });
        let label = LabeledSpan::new_primary_with_span(
            Some(text::line(label)).filter(|label| !label.is_empty()),
            (before.len(), own.len()),
        );
        Self {
            name: text::line(at.path()),
            text: format!("{before}{own}{after}\n"),
            line: at.line() - 1,
            column: at.column() - 1,
            label,
        }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = (0, self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            whole,
            self.line,
            self.column,
            1,
        )))
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.title)
    }
}

impl std::error::Error for Shown {}

impl Diagnostic for Shown {
    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.severity == Severity::Error { miette::Severity::Error } else { miette::Severity::Warning })
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.excerpt.as_ref().map(|excerpt| excerpt as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.iter().map(|excerpt| excerpt.label.clone())))
    }
}
