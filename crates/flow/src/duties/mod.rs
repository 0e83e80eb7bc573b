//! Which functions fail to make a call that they have to.
//!
//! A duty is one function's, or one route's. A helper has it too, unless all its callers see to it.

mod units;

use ruling_ir::{FunctionId, FunctionKind, Name, Op, PathPattern, Span, Version};
use rustc_hash::{FxHashMap, FxHashSet};
use units::{Role, Unit};

use crate::facts::Facts;
use crate::search::{self, Barriers, Outcome, Start};
use crate::targets::{CallMatcher, Roles};
use crate::{Offence, Query, Site, SiteKind, TraceStep, Verdicts};

impl Facts<'_> {
    /// The query's targets are the calls that must be reached. Without any `when`, every way in has the duty.
    pub fn duties(&mut self, query: Query, functions: Vec<FunctionId>, when: &[PathPattern]) -> Verdicts {
        self.lower(functions.clone());
        let units: Vec<_> = functions.into_iter().flat_map(|function| self.units_of(function)).collect();
        let (callees, mut matcher) = (self.callees_of(&units), CallMatcher::new(self.front, when));
        let calls: Vec<_> = units.iter().map(|unit| self.due_calls(unit, &mut matcher)).collect();
        let is_due: Vec<_> = calls.iter().map(|due| when.is_empty() || !due.is_empty()).collect();
        let outcomes = self.outcomes(query, &units, &callees, &is_due);
        let is_lacking: Vec<_> = outcomes.iter().map(|outcome| !matches!(outcome, Outcome::Rejected(_))).collect();
        let is_served: Vec<_> =
            units.iter().map(|unit| unit.scope.closure.is_none() && self.front.is_way_in(unit.function)).collect();
        let (ways_in, exposed_by) = exposure(&callees, &is_served, &is_lacking);
        let named_by_route: FxHashSet<_> = (0..units.len())
            .filter(|&at| units[at].role == Role::Route && ways_in[at])
            .flat_map(|at| &callees[at])
            .collect();

        let mut verdicts = Verdicts::default();
        for (index, unit) in units.iter().enumerate().filter(|one| one.1.role != Role::Route) {
            let body = self.body(unit.scope.body);
            let is_way_in = (ways_in[index] || named_by_route.contains(&index))
                && unit.role != Role::Builder
                && (unit.scope.closure.is_some() || !self.front.is_implicit(unit.function))
                && !self.is_plain_value(unit, body);
            let due = &calls[index];
            let offences = due
                .iter()
                .map(|&(at, name)| Offence {
                    name: name.to_string(),
                    target: name.to_string(),
                    at: self.front.place(at),
                    trace: Vec::new(),
                })
                .collect();
            let at = match due.first() {
                Some(first) => first.0,
                None if when.is_empty() && is_way_in => self.place_of_unit(unit),
                None => continue,
            };
            let callers = std::iter::successors(exposed_by[index].map(|_| index), |&one| {
                exposed_by[one].filter(|&caller| caller != one)
            });
            let trace = callers.map(|one| TraceStep {
                at: self.front.place(self.place_of_unit(&units[one])),
                note: format!("`{}` reaches no {}", self.name_of_unit(&units[one]), query.target_noun),
            });
            let trace = trace.collect();
            let (item, at) = (self.name_of_unit(unit), self.front.place(at));
            let site = Site { trace, offences, ..Site::new(SiteKind::Function, item.clone(), item, at) };
            match outcomes[index] {
                Outcome::Undecided => verdicts.undecided.push(site),
                _ => verdicts.sites.push(site),
            }
        }
        verdicts
    }

    /// The calls that give a unit the duty, in the order of its text.
    fn due_calls(&self, unit: &Unit, when: &mut CallMatcher) -> Vec<(Span, Name)> {
        let body = self.body(unit.scope.body);
        let calls = unit.nodes.iter().filter_map(|&node| Some((body[node].at, body.call(node)?)));
        // A constant that only names a function does not call it.
        let is_plain = self.is_plain_value(unit, body);
        let is_name =
            |at: Span| is_plain && body.nodes.iter().any(|one| one.at == at && matches!(one.op, Op::Closure(_)));
        let due = calls.filter(|(_, call)| !when.matching(call).is_empty()).filter(|call| !is_name(call.0));
        let mut due: Vec<_> = due.map(|(at, call)| (at, call.name)).collect();
        due.sort_by_key(|one| one.0);
        due
    }

    /// Searches from those that have the duty, and then from the callers of each that lacks the call. No other matters.
    fn outcomes(&mut self, query: Query, units: &[Unit], callees: &[Vec<usize>], is_due: &[bool]) -> Vec<Outcome> {
        let mut outcomes: Vec<_> = units.iter().map(|_| None).collect();
        let mut wanted: Vec<_> = (0..units.len()).filter(|&unit| is_due[unit]).collect();
        while !wanted.is_empty() {
            let found = self.reach_of(query, units, &wanted);
            wanted.iter().zip(found).for_each(|(&unit, outcome)| outcomes[unit] = Some(outcome));
            let lacks = |&unit: &usize| {
                matches!(outcomes[unit], Some(Outcome::Clean | Outcome::CleanInPart | Outcome::Undecided))
            };
            wanted =
                (0..units.len()).filter(|&unit| outcomes[unit].is_none() && callees[unit].iter().any(lacks)).collect();
        }
        outcomes.into_iter().map(|outcome| outcome.unwrap_or(Outcome::Clean)).collect()
    }

    fn reach_of(&mut self, query: Query, units: &[Unit], wanted: &[usize]) -> Vec<Outcome> {
        let mut barriers = Barriers::default();
        barriers
            .bar(units.iter().filter(|unit| matches!(unit.role, Role::Handler | Role::Route)).map(|unit| unit.scope));
        let units: Vec<_> = wanted.iter().map(|&unit| &units[unit]).collect();
        let starts: Vec<_> = units
            .iter()
            .flat_map(|unit| [Start::Calls(unit.scope)].into_iter().chain(unit.guards.iter().cloned()))
            .collect();
        let mut roles = Roles::new(self.front, query);
        let mut outcomes = search::decide(self, &mut roles, query, &barriers, &starts, None).outcomes.into_iter();
        let best = |unit: &Unit| {
            let own = outcomes.by_ref().take(unit.guards.len() + 1);
            own.reduce(|best, next| {
                if matches!(best, Outcome::Rejected(_)) || matches!(next, Outcome::Clean | Outcome::CleanInPart) {
                    best
                } else {
                    next
                }
            })
        };
        units.into_iter().filter_map(best).collect()
    }

    /// For each unit, the others that it calls.
    fn callees_of(&self, units: &[Unit]) -> Vec<Vec<usize>> {
        let whole = units.iter().enumerate().filter(|one| one.1.scope.closure.is_none());
        let by_function: FxHashMap<_, _> = whole.map(|(index, unit)| (unit.function, index)).collect();
        let of_one = |(index, unit): (usize, &Unit)| {
            let body = self.body(unit.scope.body);
            // A constant only holds the functions that it names.
            if self.is_plain_value(unit, body) {
                return Vec::new();
            }
            let called = unit.nodes.iter().flat_map(|&node| match &body[node].op {
                Op::Call(call) => call.functions(),
                Op::Static(value)
                    if unit.role == Role::Route || self.front.function(*value).kind != FunctionKind::Value =>
                {
                    std::slice::from_ref(value)
                }
                _ => &[],
            });
            let called = called.flat_map(|&id| {
                if id.version == Version::Dispatch { self.front.implementations(id).to_vec() } else { vec![id] }
            });
            // Whoever calls a function that gives such members stands for their callers. They come just before it.
            let gives_members = unit.scope.closure.is_none();
            let inner = (0..index).rev().take_while(|&one| gives_members && units[one].function == unit.function);
            called
                .filter_map(|id| by_function.get(&id.as_written()).copied())
                .chain(inner.filter(|&one| matches!(units[one].role, Role::Member(_))))
                .filter(|&callee| callee != index)
                .collect()
        };
        units.iter().enumerate().map(of_one).collect()
    }
}

/// Which units are served or have no caller, and for each that lacks the call on some way in, its caller on that way, or itself.
fn exposure(callees: &[Vec<usize>], is_served: &[bool], is_lacking: &[bool]) -> (Vec<bool>, Vec<Option<usize>>) {
    let mut ways_in = vec![true; callees.len()];
    callees.iter().flatten().for_each(|&callee| ways_in[callee] = is_served[callee]);
    let spread = |starts: Vec<usize>, passes: &dyn Fn(usize) -> bool| {
        let mut reached = vec![None; callees.len()];
        let mut pending: std::collections::VecDeque<_> = starts.into_iter().map(|start| (start, start)).collect();
        while let Some((unit, caller)) = pending.pop_front() {
            if passes(unit) && reached[unit].is_none() {
                reached[unit] = Some(caller);
                pending.extend(callees[unit].iter().map(|&callee| (callee, unit)));
            }
        }
        reached
    };
    let listed = |ways_in: &[bool]| (0..ways_in.len()).filter(|&unit| ways_in[unit]).collect::<Vec<_>>();
    // Functions that only call one another are no callers of each other.
    let reached = spread(listed(&ways_in), &|_| true);
    ways_in.iter_mut().zip(reached).for_each(|(is_way_in, reached)| *is_way_in |= reached.is_none());
    let exposed_by = spread(listed(&ways_in), &|unit| is_lacking[unit]);
    (ways_in, exposed_by)
}
