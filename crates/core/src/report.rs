//! What a run gives.

use std::collections::BTreeSet;

use ruling_flow::{Crossings, Site, TraceStep};
use ruling_sql::History;
use serde::Serialize;

use crate::exceptions::Exception;
use crate::finding::Finding;
use crate::rules::Gap;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Those in force; for a change, those that it adds.
    pub exceptions: Vec<Exception>,
    pub summary: Summary,
    pub inventory: Inventory,
    /// The lints that judge only a change, when there is none.
    pub skipped: Vec<String>,
    /// With the name of their lint.
    pub(crate) gaps: Vec<(String, Gap)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Summary {
    pub migrations: usize,
    pub tables: usize,
    pub rust_files: usize,
    /// With JavaScript, Vue, Svelte and Prisma.
    pub typescript_files: usize,
    /// Counted only if a lint is about them.
    pub manifests: usize,
    pub sites: usize,
    /// The clean ones whose unlikely leads were too many to follow.
    pub sites_in_part: usize,
    /// Those that sites reach, with a permit or without. All of them if targets are listed.
    pub model_calls: usize,
    #[serde(skip)]
    pub guards_models: bool,
    #[serde(skip)]
    pub counts_all_calls: bool,
    /// Findings that the baseline hides.
    pub baselined: usize,
    /// For a change, the findings that were there before it.
    pub not_new: usize,
}

impl Report {
    /// A merge adds only what is new against each of its parents.
    pub fn keep_shared_with(&mut self, other: &Self) {
        let findings: BTreeSet<_> = other.findings.iter().map(|one| (one.at.key(), &one.lint, &one.item)).collect();
        let all = self.findings.len();
        self.findings.retain(|one| findings.contains(&(one.at.key(), &one.lint, &one.item)));
        self.summary.not_new += all - self.findings.len();
        let exceptions: BTreeSet<_> = other.exceptions.iter().map(Exception::describe).collect();
        self.exceptions.retain(|one| exceptions.contains(&one.describe()));
    }
}

/// What the guard sees. Sites and targets come with their lint's name.
#[derive(Default)]
pub struct Inventory {
    pub histories: Vec<History>,
    pub sites: Vec<(String, Site)>,
    pub targets: Vec<(String, TraceStep)>,
    pub crossings: Crossings,
}
