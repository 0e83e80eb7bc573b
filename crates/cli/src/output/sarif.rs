//! SARIF 2.1.0, as GitHub code scanning reads it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ruling_core::{Finding, Lint, Notice};
use ruling_source::Place;
use serde_json::{Value, json};

use super::{Checked, text};

const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_FLOW_STEPS: usize = 1000;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn report(checked: &Checked) -> Value {
    let notices = Notice::ALL.map(|notice| rule(notice.name(), notice.meaning(), notice.meaning(), notice.way_out()));
    let rules = checked.settings.lints.iter().map(lint_rule).chain(notices);
    // A result would become an open alert, which a permitted violation is not.
    let added = checked.added.iter().map(|one| {
        let message = message(&format!("This change adds an exception: {}", one.describe()));
        json!({ "level": "note", "message": message, "locations": [location(checked, &one.at)] })
    });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "cargo-ruling", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": Value::from_iter(added) }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(checked.report.findings.iter().map(|finding| result(checked, finding))),
        }],
    })
}

fn lint_rule(lint: &Lint) -> Value {
    let decision = &lint.decision;
    let help =
        format!("{}\n\n{}\n\nDecision: {} ({})", decision.why.trim(), lint.help(), decision.title, decision.record);
    let mut rule = rule(&lint.name, &decision.title, &decision.why, &help);
    if let Some(url) = decision.url().filter(|url| url.bytes().all(|byte| byte.is_ascii_graphic())) {
        rule["helpUri"] = json!(url);
    }
    rule
}

fn rule(id: &str, short: &str, full: &str, help: &str) -> Value {
    let limited = |text: &str| json!({ "text": text.trim().chars().take(MAX_DESCRIPTION_CHARS).collect::<String>() });
    json!({ "id": id, "shortDescription": limited(short), "fullDescription": limited(full), "help": { "text": help } })
}

fn result(checked: &Checked, finding: &Finding) -> Value {
    let mut result = json!({
        "ruleId": finding.lint,
        "level": finding.severity,
        "message": message(&finding.message),
        "locations": [location(checked, &finding.at)],
        // Not `primaryLocationLineHash`, which the upload action works out itself.
        "partialFingerprints": { "cargoRuling/v1": finding.fingerprint },
    });
    if !finding.trace.is_empty() {
        let steps = finding.trace.iter().take(MAX_FLOW_STEPS).map(|step| {
            let mut location = location(checked, &step.at);
            location["message"] = message(&step.note);
            json!({ "location": location })
        });
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": Value::from_iter(steps) }] }]);
    }
    result
}

/// In a message, square brackets make a link and braces a hole.
fn message(plain: &str) -> Value {
    json!({ "text": text::line(plain).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}") })
}

fn location(checked: &Checked, at: &Place) -> Value {
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": utf8_percent_encode(&checked.repository_path(at), IN_PATH).to_string() },
        "region": { "startLine": at.line(), "startColumn": at.column(), "endLine": at.line(), "endColumn": at.end_column() },
    } })
}
