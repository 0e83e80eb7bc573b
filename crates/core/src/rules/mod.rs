//! The kinds of rule. Each puts a lint's question to the same evidence, and words the answer as findings.
//!
//! A new kind is a module here with its keys and a [`Rule`], and a line in `file`.

mod dependencies;
mod evidence;
mod file;
mod flow;
mod frozen;
mod must;
mod reach;
mod schema;
mod shared;
mod uses;

use ruling_flow::{Crossings, Join, Site, TraceStep};
use ruling_ir::PathPattern;
use ruling_rust::RustFile;
use ruling_source::{Place, Unread};

pub use evidence::Evidence;
pub use file::{LintFile, VERSION, lint_schema};
pub use shared::{Gap, Need};

use crate::finding::Finding;
use crate::input::Entry;
use crate::lint_file::Languages;

pub trait Rule: Send + Sync {
    fn subject(&self) -> Subject;

    /// The same for all rules of one kind.
    fn kind(&self) -> &'static str {
        std::any::type_name::<Self>()
    }

    /// Why it could never reject anything, or would reject everything.
    fn flaw(&self) -> Option<&'static str>;

    /// The word patterns that show unread text to concern it.
    fn own_words(&self) -> Vec<Entry> {
        Vec::new()
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged;

    /// False if a file's text shows that the rule has no use for it. If that holds of all Rust, none is outlined.
    fn is_concerned_by(&self, _file: &RustFile) -> bool {
        self.subject().is_code()
    }

    /// Whether some code has strings of SQL that it judges, though they define nothing.
    fn is_about_queries_in(&self, _text: &str) -> bool {
        false
    }

    /// Whether a path or a text of another language may hold something whose verdict rests on Rust.
    fn may_lead_to_rust(&self, _text: &str) -> bool {
        false
    }

    /// The fields, parameters and types that the front ends must mark for it.
    fn sources(&self) -> &[PathPattern] {
        &[]
    }

    /// The macros whose calls the front ends must keep for it.
    fn macros(&self) -> Vec<PathPattern> {
        Vec::new()
    }

    /// What it calls the calls that it looks for.
    fn noun(&self) -> Option<&str> {
        None
    }
}

/// What a rule is about. That decides how its examples are read and what can permit a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// What some functions do. Only the bodies that a search went through can change the verdict.
    Bodies,
    /// Anything that is written in code.
    Code,
    Schema,
    Manifests,
    /// What a change does to the files of its base.
    Changes,
}

impl Subject {
    pub fn is_code(self) -> bool {
        matches!(self, Self::Bodies | Self::Code)
    }
}

/// What a rule is told of its lint.
pub struct Brief<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub languages: Languages,
    /// For a finding in this file.
    pub help: &'a dyn Fn(&str) -> String,
    pub is_permitted: &'a dyn Fn(&Place) -> bool,
    pub joins: &'a [Join],
}

impl Brief<'_> {
    /// `label` completes the sentence that starts with `named`.
    fn finding(&self, at: &Place, item: &str, named: &str, label: String) -> Finding {
        let finding = Finding::new(self.name, at.clone(), item.to_owned(), format!("`{named}` {label}"));
        Finding { label, help: (self.help)(at.path()), ..finding }
    }

    /// What a clause says of whatever it rejects.
    fn because(&self, written: Option<&String>) -> String {
        let written = written.map(|text| text.trim().trim_end_matches([':', '.'])).filter(|text| !text.is_empty());
        written.map_or_else(|| format!("breaks the decision \"{}\"", self.title), str::to_owned)
    }
}

#[derive(Default)]
pub struct Judged {
    pub findings: Vec<Finding>,
    /// What was judged, for an audit. A site that is clean has no trace.
    pub sites: Vec<Site>,
    /// Those that were still open when a search gave up.
    pub undecided: Vec<Site>,
    /// What the rule itself could not read.
    pub unread: Vec<Unread>,
    pub gaps: Vec<Gap>,
    /// These two are filled only for an audit.
    pub targets: Vec<TraceStep>,
    pub crossings: Option<Crossings>,
}
