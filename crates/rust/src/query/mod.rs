//! The two questions: does this function reach those calls, and does this slot's value come from them?

mod calls;
mod pattern;
mod presence;
mod search;
mod sites;

pub use calls::{Calls, Clients, Endpoint};
pub use pattern::PathPattern;
pub use presence::Presence;
use ruling_source::Place;
use rustc_hash::FxHashSet;
use search::{Barriers, Search};
use sites::{Candidate, Rank, Subject};

use crate::program::Program;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub targets: &'a Calls,
    /// What a trace calls one of the targets.
    pub target_noun: &'a str,
    /// Functions through which the targets may be used.
    pub gates: &'a [PathPattern],
    /// Functions that must not reach the targets.
    pub functions: &'a [PathPattern],
    /// Arguments that must not come from the targets.
    pub slots: &'a [PathPattern],
    pub naming: Option<&'a dyn Naming>,
    /// Whether a number, such as a length, is free of the text that it was worked out from.
    pub text_only: bool,
    pub is_permitted: &'a dyn Fn(&Place) -> bool,
}

/// Tells sites by their names.
pub trait Naming {
    /// Whether a text holds anything that the other methods could accept.
    fn may_occur_in(&self, text: &str) -> bool;
    /// `around` are the names of its type and its modules, innermost first.
    fn names_site(&self, name: &str, around: &[&str]) -> bool;
    /// Whether a name has nothing but the telling words, or has others that confirm them.
    fn leaves_no_doubt(&self, name: &str) -> bool;
    /// Whether everything in a module or an impl block of this name is a site.
    fn names_container(&self, name: &str, around: &[&str]) -> bool;
    /// The fields, properties and attributes that are slots.
    fn fields(&self) -> &[String];
    /// The calls that make a site of a local that is named like one.
    fn drawn_by(&self) -> &[PathPattern];
}

#[derive(Clone, Debug)]
pub struct Site {
    pub kind: SiteKind,
    pub name: String,
    /// Its name within the function that holds it.
    pub item: String,
    pub at: Place,
    /// Empty for a clean site. From a function to the target; for a value, from the target to the site.
    pub trace: Vec<TraceStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// Judged by what it calls.
    Function,
    /// Judged by where its value comes from.
    Slot,
}

#[derive(Clone, Debug)]
pub struct TraceStep {
    pub at: Place,
    pub note: String,
}

impl Program {
    /// Every site. Of the sites on one route, only the one nearest to the target has a trace.
    pub fn judge(&self, query: Query) -> Vec<Site> {
        let mut candidates = sites::candidates(self, query);
        let functions = candidates.iter().filter_map(Candidate::function);
        let mut barriers = Barriers { functions: functions.collect(), ..Barriers::default() };
        self.trace_each(query, &barriers, candidates.iter_mut().filter(|one| one.function().is_some()));

        // A value is followed into a function site unless that site has its own finding.
        let rejected = candidates.iter().filter(|one| one.is_rejected()).filter_map(Candidate::function);
        let mut for_values = Barriers { functions: rejected.collect(), ..Barriers::default() };
        candidates
            .retain(|one| !matches!(one.subject, Subject::Result(_)) || !for_values.functions.contains(&one.holder));
        let is_first = |one: &Candidate| {
            one.function().is_none() && (one.rank == Rank::Primary || (query.is_permitted)(&one.site.at))
        };
        for_values.values = candidates.iter().filter(|one| is_first(one)).flat_map(Candidate::values).collect();
        let passed = self.trace_each(query, &for_values, candidates.iter_mut().filter(|one| is_first(one)));
        let is_second = |one: &&mut Candidate| {
            one.function().is_none()
                && !is_first(one)
                && !for_values.functions.contains(&one.holder)
                && !one.values().any(|value| passed.contains(&value))
        };
        let mut second: Vec<_> = candidates.iter_mut().filter(is_second).collect();
        for_values.values.extend(second.iter().flat_map(|one| one.values()));
        self.trace_each(query, &for_values, second.iter_mut().map(|one| &mut **one));

        // A rejected slot is further in than the functions that hold it or call it.
        let slots = candidates.iter().filter(|one| one.is_rejected() && matches!(one.subject, Subject::Values(_)));
        let holders: FxHashSet<_> = slots.map(|one| one.holder).collect();
        if !holders.is_empty() {
            barriers.functions.extend(&holders);
            let rejected = candidates.iter_mut().filter(|one| one.is_rejected() && one.function().is_some());
            let (holding, others): (Vec<_>, Vec<_>) = rejected.partition(|one| holders.contains(&one.holder));
            holding.into_iter().for_each(|one| one.site.trace.clear());
            self.trace_each(query, &barriers, others.into_iter());
        }
        candidates
            .into_iter()
            .filter(|one| one.rank == Rank::Primary || one.is_rejected())
            .map(|one| one.site)
            .collect()
    }

    /// Gives the values that the traces pass.
    fn trace_each<'c>(
        &self,
        query: Query,
        barriers: &Barriers,
        candidates: impl Iterator<Item = &'c mut Candidate>,
    ) -> FxHashSet<search::Point> {
        let (mut search, mut passed) = (Search::new(self, query, barriers), FxHashSet::default());
        for candidate in candidates {
            let route = search.route_from(candidate);
            passed.extend(route.values);
            candidate.site.trace = route.steps;
        }
        passed
    }

    /// Every call of a target, wherever it is. This parses much more than `judge` does.
    pub fn targets(&self, query: Query) -> Vec<TraceStep> {
        let barriers = Barriers::default();
        let mut search = Search::new(self, query, &barriers);
        self.bodies().flat_map(|def| search.targets_in(def)).collect()
    }
}
