use std::collections::BTreeMap;

use ruling_flow::TraceStep;
use ruling_source::Place;
use serde::Serialize;

use crate::input::Entry;

#[derive(Clone, Debug)]
pub struct Finding {
    pub lint: String,
    pub severity: Severity,
    pub at: Place,
    /// What is at fault, by a name that holds no path or line.
    pub item: String,
    pub fingerprint: String,
    pub message: String,
    /// A few words for the place itself.
    pub label: String,
    pub help: String,
    pub trace: Vec<TraceStep>,
    /// The calls or names that it is made of, if it may have several.
    pub parts: Vec<Part>,
    pub(crate) basis: Basis,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// It stays the same when code is moved or reformatted.
    pub name: String,
    pub at: Place,
    pub trace: Vec<TraceStep>,
}

impl Part {
    pub(crate) fn new(name: impl Into<String>, at: &Place) -> Self {
        Self { name: name.into(), at: at.clone(), trace: Vec::new() }
    }
}

/// What a finding rests on, which decides whether it can be older than a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The text of its own file.
    OwnFile,
    /// Whatever a search or a replay went through.
    Project,
    /// Nothing: a search gave up, or no file was read. Any change may have added to what the run did not see, so it is
    /// never old or accepted.
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

/// The findings that are about the guard itself, and so have no lint file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    InvalidRuling,
    UnusedRuling,
    Unread,
    UnmatchedPath,
    StaleBaseline,
    DeadLint,
}

impl Notice {
    pub const ALL: [Self; 6] = [
        Self::InvalidRuling,
        Self::UnusedRuling,
        Self::Unread,
        Self::UnmatchedPath,
        Self::StaleBaseline,
        Self::DeadLint,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|notice| notice.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidRuling => "invalid-ruling",
            Self::UnusedRuling => "unused-ruling",
            Self::Unread => "unread",
            Self::UnmatchedPath => "unmatched-path",
            Self::StaleBaseline => "stale-baseline",
            Self::DeadLint => "dead-lint",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::InvalidRuling => "A ruling, mark or allow entry is not valid, and so permits nothing",
            Self::UnusedRuling => "A ruling, mark or allow entry covers nothing",
            Self::Unread => "Some text could not be read, and so was not judged",
            Self::UnmatchedPath => "A path in the configuration or in a lint matches nothing",
            Self::StaleBaseline => "A baseline entry matches no finding",
            Self::DeadLint => {
                "A lint does not do what its file says: it is not loaded, an example fails, or an entry cannot match"
            }
        }
    }

    pub fn way_out(self) -> &'static str {
        match self {
            Self::InvalidRuling => "Correct it or remove it. Until then, what it would cover stays rejected.",
            Self::UnusedRuling => "Remove it, so that it cannot permit something later by accident.",
            Self::Unread => {
                "Correct the file, simplify what is past a limit, or leave it out with `exclude` in ruling.toml."
            }
            Self::UnmatchedPath => {
                "Correct the path if something was renamed, or remove it. Write a call that the project does not use yet as `*::name` or `::its_crate::*`."
            }
            Self::StaleBaseline => "Run `cargo ruling baseline` to drop it.",
            Self::DeadLint => "Mend the lint or its settings, and see that `cargo ruling test` passes.",
        }
    }

    pub(crate) fn at(self, at: Place, item: impl Into<String>, message: String) -> Finding {
        let severity = if self == Self::InvalidRuling { Severity::Error } else { Severity::Warning };
        Finding { severity, help: self.way_out().to_owned(), ..Finding::new(self.name(), at, item.into(), message) }
    }
}

impl Finding {
    pub(crate) fn new(lint: &str, at: Place, item: String, message: String) -> Self {
        let (fingerprint, label, help) = Default::default();
        Self {
            lint: lint.to_owned(),
            severity: Severity::Error,
            at,
            item,
            fingerprint,
            message,
            label,
            help,
            trace: Vec::new(),
            parts: Vec::new(),
            basis: Basis::Project,
        }
    }

    /// With what decided it after the message.
    pub(crate) fn with_facts(self, facts: &[String]) -> Self {
        if facts.is_empty() {
            self
        } else {
            Self { message: format!("{}: {}", self.message, facts.join(", ")), ..self }
        }
    }

    pub(crate) fn unmatched(entry: &Entry, what: &str) -> Self {
        Notice::UnmatchedPath.at(entry.at.clone(), &entry.text, format!("`{}` matches no {what}", entry.text))
    }
}

/// Sorts findings and gives a fingerprint to each that has none. Those of one lint and item are told apart by their order.
pub(crate) fn finish(findings: &mut Vec<Finding>) {
    findings
        .sort_by(|one, other| (one.at.key(), &one.lint, &one.item).cmp(&(other.at.key(), &other.lint, &other.item)));
    findings.dedup_by(|one, other| (one.at.key(), &one.lint, &one.item) == (other.at.key(), &other.lint, &other.item));
    let mut seen = BTreeMap::new();
    for finding in findings.iter_mut().filter(|finding| finding.fingerprint.is_empty()) {
        let ordinal =
            seen.entry((finding.lint.clone(), finding.item.clone())).and_modify(|count| *count += 1).or_insert(0);
        let digest = sha1_smol::Sha1::from(format!("{}\0{}\0{ordinal}", finding.lint, finding.item)).hexdigest();
        finding.fingerprint = digest[..16].to_owned();
    }
}
