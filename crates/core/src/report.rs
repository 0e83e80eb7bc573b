//! What a run is asked for, and what it gives.

use jiff::civil::Date;
use ruling_flow::{Crossings, Effort, Site, TraceStep};
use ruling_sql::History;
use serde::Serialize;

use crate::exceptions::Exception;
use crate::finding::Finding;

#[derive(Clone, Copy)]
pub struct Options {
    pub today: Date,
    pub effort: Effort,
    /// Whether to find every call that a lint looks for, and not only those that a site reaches.
    pub lists_targets: bool,
    /// The steps after which a search gives up.
    pub max_steps: usize,
}

impl Options {
    /// About 2 GB of questions.
    const MAX_STEPS: usize = 16_000_000;

    pub fn on(today: Date) -> Self {
        Self { today, effort: Effort::Pruned, lists_targets: false, max_steps: Self::MAX_STEPS }
    }
}

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Those in force; for a change, those that it adds.
    pub exceptions: Vec<Exception>,
    pub summary: Summary,
    pub inventory: Inventory,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Summary {
    pub migrations: usize,
    pub tables: usize,
    pub rust_files: usize,
    /// With JavaScript, Vue, Svelte and Prisma.
    pub typescript_files: usize,
    pub sites: usize,
    /// Those that sites reach, with a permit or without. All of them if targets are listed.
    pub model_calls: usize,
    /// Findings that the baseline hides.
    pub baselined: usize,
    /// For a change, the findings that were there before it.
    pub not_new: usize,
}

/// What the guard sees. Sites and targets come with their lint's name.
#[derive(Default)]
pub struct Inventory {
    pub histories: Vec<History>,
    pub sites: Vec<(String, Site)>,
    pub targets: Vec<(String, TraceStep)>,
    pub crossings: Crossings,
}
