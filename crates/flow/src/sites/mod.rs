//! Judges the sites of a query so that each route to a target is reported once, at its innermost site.

mod finder;

use ruling_ir::{FunctionKind, NodeId, Op};
use rustc_hash::FxHashSet;

use crate::facts::{BodyId, Point};
use crate::search::{self, Barriers, Journey, Outcome, Start};
use crate::targets::{Role, Roles};
use crate::{Facts, Query, Site, TraceStep, Verdicts};

/// No slot is known to show what a getter gives, so only a short journey is evidence enough.
const SECONDARY_JOURNEY: Journey = Journey { functions: 5, hand_overs: 2 };

struct Candidate {
    site: Site,
    holder: BodyId,
    subject: Subject,
    rank: Rank,
    is_undecided: bool,
}

enum Subject {
    /// What the function calls.
    Calls,
    /// What the function returns, apart from what it is given.
    Result(NodeId),
    Values(Vec<NodeId>),
}

#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Primary,
    /// A getter, or a field that is named like a site. It is reported only if no slot shows its text.
    Secondary,
}

impl Candidate {
    fn is_function(&self) -> bool {
        matches!(self.subject, Subject::Calls)
    }

    fn is_rejected(&self) -> bool {
        !self.site.trace.is_empty()
    }

    fn values(&self) -> impl Iterator<Item = Point> {
        let nodes = match &self.subject {
            Subject::Calls => &[],
            Subject::Result(node) => std::slice::from_ref(node),
            Subject::Values(nodes) => nodes.as_slice(),
        };
        nodes.iter().map(|&node| Point { body: self.holder, node })
    }

    fn take(&mut self, outcome: Outcome) {
        self.is_undecided = matches!(outcome, Outcome::Undecided);
        self.site.trace = match outcome {
            Outcome::Rejected(route) if self.is_function() => route.steps,
            Outcome::Rejected(route) => route.ending_in(&self.site),
            Outcome::Clean | Outcome::Undecided => Vec::new(),
        };
    }

    fn start(&self) -> Start {
        match self.subject {
            Subject::Calls => Start::Calls(self.holder),
            Subject::Result(node) => Start::Result(Point { body: self.holder, node }),
            Subject::Values(_) => Start::Values(self.values().collect()),
        }
    }
}

struct Judge<'j, 'a> {
    facts: &'j mut Facts<'a>,
    roles: Roles<'j>,
    query: Query<'j>,
}

impl Facts<'_> {
    pub fn judge(&mut self, query: Query) -> Verdicts {
        let mut roles = Roles::new(self.front, query);
        let mut candidates = finder::candidates(self, &mut roles, query);
        if !candidates.is_empty() && query.targets.may_occur(self.front) {
            Judge { facts: self, roles, query }.judge(&mut candidates);
        }
        let undecided = candidates.iter().filter(|one| one.is_undecided).map(|one| one.site.clone()).collect();
        let listed = candidates.into_iter().filter(|one| one.rank == Rank::Primary || one.is_rejected());
        Verdicts { sites: listed.map(|one| one.site).collect(), undecided }
    }

    /// Every call of a target, wherever it is. This lowers the whole project.
    pub fn targets(&mut self, query: Query) -> Vec<TraceStep> {
        let (mut functions, mut roles) = (self.front.functions(), Roles::new(self.front, query));
        functions.retain(|&id| self.front.function(id).kind != FunctionKind::Declaration);
        self.lower(functions.clone());
        let mut starts = Vec::new();
        for function in functions {
            let id = self.id(function);
            let body = self.body(id);
            let may_be_target = |&node: &NodeId| match &body[node].op {
                Op::Call(call) => roles.of_call(call) == Role::Target,
                op => matches!(op, Op::Request(_)),
            };
            starts.extend(body.ids().filter(may_be_target).map(|node| Start::Call(Point { body: id, node })));
        }
        // A call counts whatever it gives.
        let query = Query { text_only: false, ..query };
        let outcomes = search::decide(self, &mut roles, query, &Barriers::default(), &starts, None).outcomes;
        let first_step =
            |outcome| if let Outcome::Rejected(route) = outcome { route.steps.into_iter().next() } else { None };
        outcomes.into_iter().filter_map(first_step).collect()
    }
}

impl Judge<'_, '_> {
    fn judge(&mut self, candidates: &mut Vec<Candidate>) {
        let holders = |all: &[Candidate], wanted: &dyn Fn(&Candidate) -> bool| -> FxHashSet<_> {
            all.iter().filter(|one| wanted(one)).map(|one| one.holder).collect()
        };
        let mut for_calls = Barriers { functions: holders(candidates, &Candidate::is_function), ..Barriers::default() };
        self.trace(&for_calls, None, candidates.iter_mut().filter(|one| one.is_function()));

        // A value is followed into a function site unless that site has its own finding.
        let rejected = holders(candidates, &Candidate::is_rejected);
        candidates.retain(|one| !matches!(one.subject, Subject::Result(_)) || !rejected.contains(&one.holder));
        let (mut first, mut second): (Vec<_>, Vec<_>) = candidates
            .iter_mut()
            .filter(|one| !one.is_function())
            // A ruling says that the text is meant to be shown.
            .partition(|one| one.rank == Rank::Primary || (self.query.is_permitted)(&one.site.at));
        let mut for_values = Barriers {
            functions: rejected,
            values: first.iter().flat_map(|one| one.values()).collect(),
            watched: second.iter().flat_map(|one| one.values()).collect(),
        };
        let shown = self.trace(&for_values, None, first.iter_mut().map(|one| &mut **one));
        second.retain(|one| !for_values.functions.contains(&one.holder) && !one.values().any(|at| shown.contains(&at)));
        for_values.values.extend(second.iter().flat_map(|one| one.values()));
        self.trace(&for_values, Some(SECONDARY_JOURNEY), second.into_iter());

        // A rejected slot is further in than the functions that hold it or call it.
        let holding = holders(candidates, &|one| one.is_rejected() && matches!(one.subject, Subject::Values(_)));
        if !holding.is_empty() {
            for_calls.functions.extend(&holding);
            let rejected = candidates.iter_mut().filter(|one| one.is_rejected() && one.is_function());
            let (outer, others): (Vec<_>, Vec<_>) = rejected.partition(|one| holding.contains(&one.holder));
            outer.into_iter().for_each(|one| one.site.trace.clear());
            self.trace(&for_calls, None, others.into_iter());
        }
    }

    /// Gives the watched values through which a target reaches one of the candidates.
    fn trace<'c>(
        &mut self,
        barriers: &Barriers,
        longest: Option<Journey>,
        candidates: impl Iterator<Item = &'c mut Candidate>,
    ) -> FxHashSet<Point> {
        let candidates: Vec<_> = candidates.collect();
        let starts: Vec<_> = candidates.iter().map(|one| one.start()).collect();
        let decision = search::decide(self.facts, &mut self.roles, self.query, barriers, &starts, longest);
        candidates.into_iter().zip(decision.outcomes).for_each(|(candidate, outcome)| candidate.take(outcome));
        decision.watched
    }
}
