//! GitLab's Code Quality report.

use ruling_core::Severity;
use ruling_source::Place;
use serde_json::{Value, json};

use super::Checked;

pub fn report(checked: &Checked) -> Value {
    let issue = |name: &str, description: &str, fingerprint: &str, severity: &str, at: &Place| {
        // GitLab shows one issue for each fingerprint, and a repository may have several projects.
        let fingerprint = ruling_source::path::join(&checked.prefix, fingerprint);
        let location = json!({ "path": checked.repository_path(at), "lines": { "begin": at.line() } });
        json!({ "description": description, "check_name": name, "fingerprint": fingerprint, "severity": severity, "location": location })
    };
    let findings = checked.report.findings.iter().map(|finding| {
        let severity = if finding.severity == Severity::Error { "major" } else { "minor" };
        issue(&finding.lint, &finding.message, &finding.fingerprint, severity, &finding.at)
    });
    let added = checked.added.iter().enumerate().map(|(index, one)| {
        let description = format!("This change adds an exception: {}", one.describe());
        issue("added-exception", &description, &format!("added-exception-{index}"), "info", &one.at)
    });
    findings.chain(added).collect()
}
