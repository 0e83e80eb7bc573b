use ruling_core::{Exception, Finding, TraceStep};
use ruling_source::Place;
use serde_json::{Value, json};

use super::Checked;

pub fn report(checked: &Checked) -> Value {
    json!({
        "version": 1,
        "findings": Value::from_iter(checked.report.findings.iter().map(finding)),
        "added_exceptions": Value::from_iter(checked.added.iter().map(exception)),
        "skipped": checked.report.skipped,
        "summary": checked.report.summary,
    })
}

pub fn finding(finding: &Finding) -> Value {
    json!({
        "lint": finding.lint,
        "severity": finding.severity,
        "file": finding.at.path(),
        "line": finding.at.line(),
        "column": finding.at.column(),
        "item": finding.item,
        "fingerprint": finding.fingerprint,
        "message": finding.message,
        "help": finding.help,
        "trace": Value::from_iter(finding.trace.iter().map(step)),
    })
}

pub fn step(step: &TraceStep) -> Value {
    located(&step.at, json!({ "note": step.note }))
}

pub fn exception(exception: &Exception) -> Value {
    let ruling = exception.ruling.as_ref();
    let fields = json!({
        "kind": exception.kind,
        "lint": Some(&exception.lint).filter(|lint| !lint.is_empty()),
        "item": exception.item,
        "reason": exception.reason,
        "owner": ruling.map(|ruling| &ruling.owner),
        "date": ruling.map(|ruling| ruling.date.to_string()),
        "expires": ruling.and_then(|ruling| ruling.expires).map(|date| date.to_string()),
        "record": ruling.and_then(|ruling| ruling.record.as_ref()),
    });
    located(&exception.at, fields)
}

/// A place's keys, then those of an object.
pub fn located(at: &Place, object: Value) -> Value {
    let place = [("file", json!(at.path())), ("line", json!(at.line())), ("column", json!(at.column()))];
    let rest = if let Value::Object(fields) = object { fields } else { serde_json::Map::new() };
    place.map(|(key, value)| (key.to_owned(), value)).into_iter().chain(rest).collect()
}

pub fn pretty(document: &Value) -> String {
    // The same string to a parser, and no command to a CI runner that reads the log.
    format!("{document:#}\n").replace("##[", "#\\u0023[")
}
