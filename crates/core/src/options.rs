//! What a run is asked for.

use jiff::civil::Date;
use ruling_flow::Effort;

#[derive(Clone, Copy)]
pub struct Options {
    pub today: Date,
    pub effort: Effort,
    /// Whether to find every call that a lint looks for, and not only those that a site reaches.
    pub lists_targets: bool,
    /// Whether the findings are to be matched with those of another run, which takes a search for each value of a slot.
    pub is_compared: bool,
    /// The steps after which a search gives up.
    pub max_steps: usize,
}

impl Options {
    /// About 2 GB of questions.
    const MAX_STEPS: usize = 16_000_000;

    pub fn on(today: Date) -> Self {
        Self { today, effort: Effort::Pruned, lists_targets: false, is_compared: true, max_steps: Self::MAX_STEPS }
    }
}
