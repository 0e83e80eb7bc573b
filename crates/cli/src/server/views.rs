//! Findings as an editor shows them: diagnostics, and the text of a hover.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ruling_core::{CONFIG_FILE, Decision, Finding, Lint, Severity};
use ruling_source::{Place, SourceFile};
use serde_json::{Value, json};

use super::project::Project;
use super::wire::{Range, uri_of};

const SOURCE: &str = "cargo ruling";

impl Project {
    pub fn file_of(&self, at: &Place) -> PathBuf {
        let outside = at.path().split('/').take_while(|part| *part == "..").count();
        self.root.ancestors().nth(outside).unwrap_or(&self.root).join(at.path().trim_start_matches("../"))
    }

    pub fn lint_of(&self, finding: &Finding) -> Option<&Lint> {
        self.session.as_ref()?.settings.lint(&finding.lint)
    }

    pub fn diagnostics(&self) -> BTreeMap<PathBuf, Vec<Value>> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        // A project with nothing to judge has no place to say so.
        for finding in self.findings.iter().filter(|finding| finding.at.path() != ".") {
            by_file.entry(self.file_of(&finding.at)).or_default().push(self.diagnostic(finding));
        }
        if let Some(mistake) = &self.mistake {
            let at = mistake.at.clone().filter(|at| !at.path().starts_with('<'));
            let at = at.unwrap_or_else(|| SourceFile::new(CONFIG_FILE, "").place(0..0));
            let message = format!("{}: {}", mistake.cause, mistake.next_step);
            let diagnostic = json!({ "range": Range::of(&at), "severity": 1, "source": SOURCE, "message": message });
            by_file.insert(self.file_of(&at), vec![diagnostic]);
        }
        by_file
    }

    pub fn diagnostic(&self, finding: &Finding) -> Value {
        let steps = finding.trace.iter().map(|step| {
            json!({ "location": { "uri": uri_of(&self.file_of(&step.at)), "range": Range::of(&step.at) }, "message": step.note })
        });
        let mut diagnostic = json!({
            "range": Range::of(&finding.at),
            "severity": if finding.severity == Severity::Error { 1 } else { 2 },
            "source": SOURCE,
            "code": finding.lint,
            "message": finding.message,
            "relatedInformation": Value::from_iter(steps),
        });
        if let Some(link) = self.lint_of(finding).and_then(|lint| self.link_to(&lint.decision)) {
            diagnostic["codeDescription"] = json!({ "href": link });
        }
        diagnostic
    }

    /// `None` for a record that is only a description.
    fn link_to(&self, decision: &Decision) -> Option<String> {
        if let Some(url) = decision.url() {
            return Some(url.to_owned());
        }
        Some(self.root.join(decision.record.split('#').next()?)).filter(|file| file.is_file()).map(|file| uri_of(&file))
    }

    /// It is plain text, so that nothing from the project can be markup.
    pub fn hover(&self, finding: &Finding) -> Value {
        let decision = self.lint_of(finding).map(|lint| &lint.decision);
        let decision = decision.map(|one| format!("{} ({})\n\n{}\n\n", one.title, one.record, one.why.trim()));
        let text = format!("{}: {}{}", finding.lint, decision.unwrap_or_default(), finding.help);
        json!({ "contents": { "kind": "plaintext", "value": text }, "range": Range::of(&finding.at) })
    }
}
