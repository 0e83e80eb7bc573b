//! A title over labelled lines of one file, as miette draws them.

use std::fmt;
use std::ops::Range;

use miette::{
    Diagnostic, GraphicalReportHandler, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use ruling_core::Severity;
use ruling_source::Place;

use super::text;

/// How much of a very long line shows on each side of a place.
pub const CONTEXT_BYTES: usize = 120;

/// It holds only the labelled lines. miette would otherwise scan the whole file for each finding.
#[derive(Debug)]
pub struct Shown {
    severity: Severity,
    title: String,
    file: String,
    text: String,
    lines: Vec<Line>,
}

#[derive(Debug)]
struct Line {
    /// In the text that is held.
    bytes: Range<usize>,
    number: usize,
    column: usize,
    label: LabeledSpan,
}

impl Shown {
    /// The first label is the main one, and the first on each line is kept.
    pub fn new<'a>(severity: Severity, title: String, labels: impl Iterator<Item = (&'a Place, &'a str)>) -> Self {
        let mut labels: Vec<_> = labels.collect();
        let main = labels.first().map(|label| label.0);
        let without_text = main.filter(|at| at.file.text.is_empty()).map(|at| format!(" ({})", at.path()));
        let mut shown = Self {
            severity,
            title: text::line(&(title + &without_text.unwrap_or_default())),
            file: main.map(|at| text::line(at.path())).unwrap_or_default(),
            text: String::new(),
            lines: Vec::new(),
        };
        labels.retain(|(at, _)| !at.file.text.is_empty());
        labels.sort_by_key(|(at, _)| at.line());
        labels.dedup_by_key(|(at, _)| at.line());
        labels.into_iter().for_each(|(at, label)| shown.add(at, label));
        shown
    }

    fn add(&mut self, at: &Place, label: &str) {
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
        let (offset, label) = (self.text.len(), Some(text::line(label)).filter(|label| !label.is_empty()));
        let label = LabeledSpan::new_with_span(label, (offset + before.len(), own.len()));
        self.text += &format!("{before}{own}{after}\n");
        self.lines.push(Line { bytes: offset..self.text.len(), number: at.line(), column: at.column(), label });
    }

    pub fn render(&self, handler: &GraphicalReportHandler) -> String {
        let mut page = String::new();
        _ = handler.render_report(&mut page, self);
        page
    }
}

impl SourceCode for Shown {
    /// miette asks for several lines at once only if they follow one another in the file.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let touches = |line: &&Line| line.bytes.end > span.offset() && line.bytes.start <= span.offset() + span.len();
        let lines: Vec<_> = self.lines.iter().filter(touches).collect();
        let (first, last) = lines.first().zip(lines.last()).ok_or(MietteError::OutOfBounds)?;
        let bytes = first.bytes.start..last.bytes.end;
        let (text, line, column) = (self.text[bytes.clone()].as_bytes(), first.number - 1, first.column - 1);
        Ok(Box::new(MietteSpanContents::new_named(self.file.clone(), text, bytes.into(), line, column, lines.len())))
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
        (!self.lines.is_empty()).then_some(self as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.lines.iter().map(|line| line.label.clone())))
    }
}
