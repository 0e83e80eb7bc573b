//! The exceptions that an editor can write. Each permits nothing until a person has filled it in.

use ruling_core::{Finding, Lint, WayOut};
use ruling_source::{Place, SourceFile, path};
use serde_json::{Value, json};

use super::project::Project;
use super::wire::{Position, Range};
use crate::commands::options;

impl Project {
    pub fn action(&self, finding: &Finding, uri: &str) -> Option<Value> {
        let (lint, file) = (self.lint_of(finding)?, &finding.at.file);
        let (title, line, text) = match lint.way_out_in(&file.path) {
            WayOut::Ruling { opening, closing } => {
                // The full path needs no import.
                let is_imported = opening.starts_with('/') || file.text.contains("owner_ruling::owner_ruling;");
                let opening = if is_imported { opening.to_owned() } else { format!("{opening}::owner_ruling") };
                let keys = format!(r#"lint = "{}", owner = "", date = "{}", reason = """#, lint.name, options().today);
                ("Write an owner ruling", self.line_for_ruling(&finding.at)?, format!("{opening}({keys}){closing}"))
            }
            WayOut::Mark { comment } => {
                let (opening, closing) = comment_above(&finding.at, lint).unwrap_or((comment, ""));
                ("Write an allow mark", finding.at.line(), format!("{opening} ruling: allow({}) {closing}", lint.name))
            }
            WayOut::Entry => return None,
        };
        let (below, start) = (text_of(file, line), Position { line: line - 1, character: 0 });
        let (indent, ending) =
            (&below[..below.len() - below.trim_start().len()], if file.text.contains("\r\n") { "\r\n" } else { "\n" });
        let edit = json!({ "range": Range { start, end: start }, "newText": format!("{indent}{text}{ending}") });
        Some(json!({
            "title": format!("{title} for {}", lint.name),
            "kind": "quickfix",
            "diagnostics": [self.diagnostic(finding)],
            "edit": { "changes": { uri: [edit] } },
        }))
    }

    /// That of the function, above its decorators. A component's ruling opens its script.
    fn line_for_ruling(&self, at: &Place) -> Option<usize> {
        let file = &at.file;
        if is_component(&file.path) {
            return Some(file.line_of(file.text.find("<script")?) + 1);
        }
        let name = self.session.as_ref()?.function_around(at)?;
        (1..=name.line()).rev().find(|&line| line == 1 || !text_of(file, line - 1).trim_start().starts_with('@'))
    }
}

fn text_of(file: &SourceFile, line: usize) -> &str {
    &file.text[file.line_bytes(line)]
}

fn is_component(file: &str) -> bool {
    path::has_extension(file, "vue") || path::has_extension(file, "svelte")
}

/// How a comment is written among markup, or in a string of SQL. `None` where the file's usual one will do.
fn comment_above(at: &Place, lint: &Lint) -> Option<(&'static str, &'static str)> {
    let (file, line) = (&at.file, text_of(&at.file, at.line()).trim());
    let follows_markup = at.line() > 1
        && text_of(file, at.line() - 1).trim_end().ends_with(['>', '}'])
        && !text_of(file, at.line() - 1).trim_end().ends_with("=>");
    let is_jsx = path::has_extension(&file.path, "tsx") || path::has_extension(&file.path, "jsx");
    let is_sql =
        lint.is_about_schema() && !line.contains(['"', '`', ':', '@']) && !path::has_extension(&file.path, "prisma");
    match line.starts_with('<') {
        true if is_component(&file.path) => Some(("<!--", " -->")),
        true if is_jsx && follows_markup => Some(("{/*", " */}")),
        _ => is_sql.then_some(("--", "")),
    }
}
