//! Judges the sites of a query so that each route to a target is reported once, at its innermost site.

mod finder;

use std::collections::BTreeSet;

use ruling_ir::{Boundary, Field, FunctionKind, NodeId, Op, Taker};
use rustc_hash::FxHashSet;

use crate::facts::{BodyId, Point};
use crate::search::{self, Barriers, Journey, Outcome, Scope, Start};
use crate::targets::{Role, Roles};
use crate::{Facts, Offence, Query, Site, TraceStep, Verdicts};

/// No slot is known to show what a getter gives, so only a short journey is evidence enough.
const SECONDARY_JOURNEY: Journey = Journey { functions: 5, hand_overs: 2 };

/// Beyond these, it costs less to see first which keys are spread onto an element.
const STEPS_FOR_KEYS: usize = 20_000;

/// Showing the other values of a rejected slot to be clean may take as long as all else, and they decide no verdict.
const STEPS_FOR_VALUES: usize = 100_000;

struct Candidate {
    site: Site,
    holder: BodyId,
    subject: Subject,
    rank: Rank,
    is_undecided: bool,
}

enum Subject {
    /// What the function calls, or this closure in it.
    Calls(Option<NodeId>),
    /// What the function returns, apart from what it is given.
    Result(NodeId),
    Values(Vec<NodeId>),
    /// These fields of an object that is spread onto an element.
    Fields(NodeId, Vec<Field>),
}

#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Primary,
    /// A getter, or a field that is named like a site. It is reported only if no slot shows its text.
    Secondary,
    /// A key of plain data. It is a slot if the data is spread onto an element.
    IfSpread,
    /// As `Primary`, but it seldom has such a field, and so is listed only when it is rejected.
    Unlisted,
}

impl Candidate {
    fn is_function(&self) -> bool {
        matches!(self.subject, Subject::Calls(_))
    }

    fn scope(&self) -> Scope {
        Scope { body: self.holder, closure: if let Subject::Calls(closure) = self.subject { closure } else { None } }
    }

    fn is_rejected(&self) -> bool {
        !self.site.trace.is_empty()
    }

    fn values(&self) -> impl Iterator<Item = Point> {
        let nodes = match &self.subject {
            Subject::Calls(_) | Subject::Fields(..) => &[],
            Subject::Result(node) => std::slice::from_ref(node),
            Subject::Values(nodes) => nodes.as_slice(),
        };
        nodes.iter().map(|&node| Point { body: self.holder, node })
    }

    fn take(&mut self, outcome: Outcome) {
        self.is_undecided = matches!(outcome, Outcome::Undecided);
        self.site.is_searched_in_part = matches!(outcome, Outcome::CleanInPart);
        self.site.trace = match outcome {
            Outcome::Rejected(route) if self.is_function() => route.steps,
            Outcome::Rejected(route) => route.ending_in(&self.site),
            Outcome::Clean | Outcome::CleanInPart | Outcome::Undecided => Vec::new(),
        };
    }

    fn start(&self) -> Start {
        match self.subject {
            Subject::Calls(_) => Start::Calls(self.scope()),
            Subject::Result(node) => Start::Result(Point { body: self.holder, node }),
            Subject::Fields(node, ref fields) => Start::Fields(Point { body: self.holder, node }, fields.clone()),
            Subject::Values(_) => Start::Values(self.values().collect()),
        }
    }
}

/// The first name at a step.
fn written(step: Option<&TraceStep>) -> String {
    let mut names =
        step.map_or("", |step| step.at.text()).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    names.find(|name| !name.is_empty()).unwrap_or_default().to_owned()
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
        let first_field = query.naming.and_then(|naming| naming.fields().first()).map(|name| Field::named(name.into()));
        candidates.extend(finder::spreads(self, query, Taker::Input, first_field.as_slice()));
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
        functions
            .retain(|&id| !matches!(self.front.function(id).kind, FunctionKind::Declaration | FunctionKind::Assumed));
        self.lower(functions.clone());
        let mut starts = Vec::new();
        for function in functions {
            let id = self.id(function);
            let body = self.body(id);
            let may_be_target = |&node: &NodeId| match &body[node].op {
                Op::Call(call) => roles.of_call(call) == Role::Target,
                op => matches!(op, Op::Request(request) if request.boundary == Boundary::Http),
            };
            starts.extend(body.ids().filter(may_be_target).map(|node| Start::Call(Point { body: id, node })));
        }
        // A call counts whatever it gives.
        let query = Query { harm: crate::Harm::Anything, ..query };
        let outcomes = search::decide(self, &mut roles, query, &Barriers::default(), &starts, None).outcomes;
        let first_step =
            |outcome| if let Outcome::Rejected(route) = outcome { route.steps.into_iter().next() } else { None };
        outcomes.into_iter().filter_map(first_step).collect()
    }
}

impl Judge<'_, '_> {
    fn judge(&mut self, candidates: &mut Vec<Candidate>) {
        let scopes = |all: &[Candidate], wanted: &dyn Fn(&Candidate) -> bool| -> Vec<_> {
            all.iter().filter(|one| wanted(one)).map(Candidate::scope).collect()
        };
        let mut for_calls = Barriers::default();
        for_calls.bar(scopes(candidates, &Candidate::is_function));
        self.trace(&for_calls, None, candidates.iter_mut().filter(|one| one.is_function()));

        // A value is followed into a function site unless that site has its own finding.
        let mut for_values = Barriers::default();
        for_values.bar(scopes(candidates, &Candidate::is_rejected));
        candidates
            .retain(|one| !matches!(one.subject, Subject::Result(_)) || !for_values.functions.contains(&one.holder));
        self.judge_keys(candidates, &mut for_values);
        self.judge_values(candidates, for_values);

        // A rejected slot is further in than the functions that hold it or call it.
        let slots = candidates.iter().filter(|one| one.is_rejected() && matches!(one.subject, Subject::Values(_)));
        let slots: Vec<_> = slots.flat_map(Candidate::values).collect();
        if !slots.is_empty() {
            for_calls.functions.extend(slots.iter().map(|slot| slot.body));
            let rejected = candidates.iter_mut().filter(|one| one.is_rejected() && one.is_function());
            let (outer, others): (Vec<_>, Vec<_>) =
                rejected.partition(|one| slots.iter().any(|&slot| self.holds(one.scope(), slot)));
            outer.into_iter().for_each(|one| one.site.trace.clear());
            self.trace(&for_calls, None, others.into_iter());
        }
        self.list_offences(
            &for_calls,
            candidates.iter_mut().filter(|one| one.is_rejected() && one.is_function()).collect(),
        );
    }

    /// An exception for one call of a function is none for the others.
    fn list_offences(&mut self, barriers: &Barriers, mut rejected: Vec<&mut Candidate>) {
        let mut calls = Vec::new();
        for (index, Scope { body: id, closure }) in rejected.iter().map(|one| one.scope()).enumerate() {
            let body = self.facts.body(id);
            for node in body.ids().filter(|&node| closure.is_none_or(|closure| body.is_within(closure, node))) {
                let name = match &body[node].op {
                    Op::Call(call) => call.name.as_str(),
                    Op::Request(request) => body.call(request.call).map_or("", |call| call.name.as_str()),
                    Op::Static(value) => self.facts.front.function(*value).name,
                    Op::Invoke(invoke) if body.closure_behind(invoke.function).is_none() => "",
                    _ => continue,
                };
                calls.push((
                    index,
                    name.to_owned(),
                    body[node].at,
                    Start::Calls(Scope { body: id, closure: Some(node) }),
                ));
            }
        }
        let starts: Vec<_> = calls.iter().map(|call| call.3.clone()).collect();
        let outcomes = search::decide(self.facts, &mut self.roles, self.query, barriers, &starts, None).outcomes;
        for ((index, name, at, _), outcome) in calls.into_iter().zip(outcomes) {
            let (offences, at) = (&mut rejected[index].site.offences, self.facts.front.place(at));
            if let Outcome::Rejected(route) = outcome
                && offences.iter().all(|known| known.at.key() != at.key())
            {
                offences.push(Offence { name, target: written(route.steps.last()), at, trace: route.steps });
            }
        }
    }

    fn holds(&self, Scope { body, closure }: Scope, at: Point) -> bool {
        at.body == body && closure.is_none_or(|closure| self.facts.body(body).is_within(closure, at.node))
    }

    /// Keeps the keys that are slots. Nearly all are clean, and only for the others must every spread be looked at.
    fn judge_keys(&mut self, candidates: &mut Vec<Candidate>, barriers: &mut Barriers) {
        barriers.values =
            candidates.iter().filter(|one| one.rank == Rank::Primary).flat_map(Candidate::values).collect();
        let mut keys: Vec<_> = candidates.extract_if(.., |one| one.rank == Rank::IfSpread).collect();
        let max_steps = self.query.max_steps;
        self.query.max_steps = max_steps.min(STEPS_FOR_KEYS);
        self.trace(barriers, None, keys.iter_mut());
        self.query.max_steps = max_steps;
        keys.retain(|key| key.is_rejected() || key.is_undecided);
        if !keys.is_empty() {
            barriers.ends = keys.iter().flat_map(Candidate::values).collect();
            let names: BTreeSet<_> = keys.iter().map(|key| &key.site.name).collect();
            let fields: Vec<_> = names.into_iter().map(|name| Field::named(name.into())).collect();
            let mut spreads = finder::spreads(self.facts, self.query, Taker::AnyElement, &fields);
            let spread = self.trace(barriers, None, spreads.iter_mut());
            keys.retain(|key| key.values().any(|at| spread.contains(&at)));
            candidates.extend(keys.into_iter().map(|key| Candidate { rank: Rank::Primary, ..key }));
            barriers.ends.clear();
        }
    }

    fn judge_values(&mut self, candidates: &mut [Candidate], mut barriers: Barriers) {
        let (mut first, mut second): (Vec<_>, Vec<_>) = candidates
            .iter_mut()
            .filter(|one| !one.is_function())
            // A ruling says that the text is meant to be shown.
            .partition(|one| one.rank != Rank::Secondary || (self.query.is_permitted)(&one.site.at));
        barriers.values = first.iter().flat_map(|one| one.values()).collect();
        barriers.watched = second.iter().flat_map(|one| one.values()).collect();
        let shown = self.trace(&barriers, None, first.iter_mut().map(|one| &mut **one));
        second.retain(|one| !barriers.functions.contains(&one.holder) && !one.values().any(|at| shown.contains(&at)));
        barriers.values.extend(second.iter().flat_map(|one| one.values()));
        self.trace(&barriers, Some(SECONDARY_JOURNEY), second.into_iter());
        self.list_values(&barriers, first.into_iter().filter(|one| one.is_rejected()).collect());
    }

    /// An accepted finding covers the values that its slot had then, and no further one.
    fn list_values(&mut self, barriers: &Barriers, mut rejected: Vec<&mut Candidate>) {
        let with_several =
            rejected.iter().enumerate().filter(|one| self.query.lists_values && one.1.values().count() > 1);
        let values: Vec<_> =
            with_several.flat_map(|(index, one)| one.values().map(move |value| (index, value))).collect();
        let starts: Vec<_> = values.iter().map(|one| Start::Values(vec![one.1])).collect();
        let query = Query { max_steps: self.query.max_steps.min(STEPS_FOR_VALUES), ..self.query };
        let outcomes = search::decide(self.facts, &mut self.roles, query, barriers, &starts, None).outcomes;
        let offence = |site: &Site, source: Option<&TraceStep>| Offence {
            name: site.name.clone(),
            target: written(source),
            at: site.at.clone(),
            trace: Vec::new(),
        };
        for ((index, _), outcome) in values.into_iter().zip(outcomes) {
            if let Outcome::Rejected(route) = outcome {
                let site = &mut rejected[index].site;
                site.offences.push(offence(site, route.steps.first()));
            }
        }
        for site in rejected.into_iter().map(|one| &mut one.site).filter(|site| site.offences.is_empty()) {
            site.offences.push(offence(site, site.trace.first()));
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
        self.facts.lower(candidates.iter().map(|one| self.facts.function(one.holder)).collect());
        let starts: Vec<_> = candidates.iter().map(|one| one.start()).collect();
        let decision = search::decide(self.facts, &mut self.roles, self.query, barriers, &starts, longest);
        candidates.into_iter().zip(decision.outcomes).for_each(|(candidate, outcome)| candidate.take(outcome));
        decision.watched
    }
}
