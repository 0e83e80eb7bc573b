//! Which functions fail to make a call that they have to.
//!
//! A duty is one function's, or one route's. A helper has it too, unless all its callers see to it.

use std::ops::Range;

use ruling_ir::{Body, Call, Effect, FunctionId, FunctionKind, Name, NodeId, Op, PathPattern, Span, Version, matching};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{BodyId, Facts, Point};
use crate::search::{self, Barriers, Outcome, Scope, Start};
use crate::targets::{Roles, matches_call};
use crate::{Offence, Query, Site, SiteKind, TraceStep, Verdicts};

/// A function without its routes' handlers, or one of those.
struct Unit {
    function: FunctionId,
    scope: Scope,
    role: Role,
    nodes: Vec<NodeId>,
    /// What runs before it: the wrappers and middleware of its route.
    guards: Vec<Start>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Function,
    Handler,
    /// A route that names its handler.
    Route,
    /// A function that is kept under this name in what its holder gives, as a resolver is.
    Member(Name),
    /// A function that builds a router.
    Builder,
}

impl Facts<'_> {
    /// The query's targets are the calls that must be reached. Without any `when`, every way in has the duty.
    pub fn duties(&mut self, query: Query, functions: Vec<FunctionId>, when: &[PathPattern]) -> Verdicts {
        self.lower(functions.clone());
        let units: Vec<_> = functions.into_iter().flat_map(|function| self.units_of(function)).collect();
        let (callees, calls): (_, Vec<_>) =
            (self.callees_of(&units), units.iter().map(|unit| self.due_calls(unit, when)).collect());
        let is_due: Vec<_> = calls.iter().map(|due| when.is_empty() || !due.is_empty()).collect();
        let outcomes = self.outcomes(query, &units, &callees, &is_due);
        let is_lacking: Vec<_> = outcomes.iter().map(|outcome| !matches!(outcome, Outcome::Rejected(_))).collect();
        let (ways_in, exposed_by) = exposure(&callees, &is_lacking);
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
                && !self.is_plain_value(unit, &body);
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
    fn due_calls(&self, unit: &Unit, when: &[PathPattern]) -> Vec<(Span, Name)> {
        let body = self.body(unit.scope.body);
        let calls = unit.nodes.iter().filter_map(|&node| Some((body[node].at, body.call(node)?)));
        // A constant that only names a function does not call it.
        let is_plain = self.is_plain_value(unit, &body);
        let is_name =
            |at: Span| is_plain && body.nodes.iter().any(|one| one.at == at && matches!(one.op, Op::Closure(_)));
        let due = calls
            .filter(|call| !is_name(call.0))
            .filter(|(_, call)| !matching(when, |path| matches_call(self.front, path, call)).is_empty());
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

    /// A constant is no way in, unless a function of the project has made it from a handler.
    fn is_plain_value(&self, unit: &Unit, body: &Body) -> bool {
        let wraps = |call: &Call| {
            !call.functions().is_empty() && call.arguments.iter().any(|one| body.closure_behind(one.value).is_some())
        };
        unit.role == Role::Function
            && self.front.function(unit.function).kind == FunctionKind::Value
            && !body.calls().any(|(_, call)| wraps(call))
    }

    fn units_of(&mut self, function: FunctionId) -> Vec<Unit> {
        let id = self.id(function);
        let (body, mut units) = (self.body(id), Vec::<Unit>::new());
        let range = |closure: NodeId| -> Range<NodeId> { body.frame_of(Some(closure)).first..closure };
        let unit_of = |closure: NodeId, guards| {
            let nodes: Vec<_> = body.ids().filter(|node| range(closure).contains(node)).collect();
            // A function that is used as a value is a closure that stands where its name does.
            let is_named = nodes.iter().any(|&node| body.call(node).is_some() && body[node].at == body[closure].at);
            let role = if is_named { Role::Route } else { Role::Handler };
            Unit { function, scope: Scope { body: id, closure: Some(closure) }, role, nodes, guards }
        };
        for (node, handler) in body
            .ids()
            .filter_map(|node| if let Op::Offer(offer) = &body[node].op { Some((node, offer.handler?)) } else { None })
        {
            let (closures, guards) = self.parts_of_route(id, &body, node, handler);
            let Some(&closure) =
                closures.last().filter(|&&closure| units.iter().all(|one| one.scope.closure != Some(closure)))
            else {
                continue;
            };
            units.push(unit_of(closure, guards));
        }
        for (closure, guards) in procedures(id, &body) {
            if units.iter().all(|one| one.scope.closure != Some(closure)) {
                units.push(unit_of(closure, guards));
            }
        }
        for (name, closure) in members(&body) {
            let unit = unit_of(closure, Vec::new());
            let is_apart =
                |one: NodeId| one != closure && !range(closure).contains(&one) && !range(one).contains(&closure);
            if unit.role == Role::Handler && units.iter().filter_map(|one| one.scope.closure).all(is_apart) {
                units.push(Unit { role: Role::Member(name), ..unit });
            }
        }
        let is_own = |node: &NodeId| {
            units.iter().filter_map(|unit| unit.scope.closure).all(|closure| !range(closure).contains(node))
        };
        let builds = body.nodes.iter().any(|node| {
            matches!(&node.op, Op::Mount(_)) || matches!(&node.op, Op::Offer(offer) if offer.handler.is_some())
        });
        let (role, nodes) = (if builds { Role::Builder } else { Role::Function }, body.ids().filter(is_own).collect());
        units.push(Unit { function, scope: Scope { body: id, closure: None }, role, nodes, guards: Vec::new() });
        units
    }

    /// The closures that a handler is made of, and what else its route is given to run.
    fn parts_of_route(&mut self, id: BodyId, body: &Body, offer: NodeId, handler: NodeId) -> (Vec<NodeId>, Vec<Start>) {
        const MAX_PARTS: usize = 32;
        let is_its_call =
            |&(node, call): &(NodeId, &Call)| node < offer && call.arguments.iter().any(|one| one.value == handler);
        let given =
            body.calls().filter(is_its_call).last().map(|(_, call)| call.without_receiver()).unwrap_or_default();
        let others = given.iter().map(|one| one.value).filter(|&value| value != handler).map(|value| (value, false));
        let (mut pending, mut closures, mut guards): (Vec<_>, _, _) =
            (others.chain([(handler, true)]).collect(), Vec::new(), Vec::new());
        for _ in 0..MAX_PARTS {
            let Some((value, is_handler)) = pending.pop() else { break };
            match (body.closure_behind(value), &body[body.behind_reads(value)].op) {
                (Some(closure), _) if is_handler => closures.push(closure),
                (Some(closure), _) => guards.push(Start::Calls(Scope { body: id, closure: Some(closure) })),
                (None, Op::Returned { call, .. }) => pending.push((*call, is_handler)),
                (None, Op::Call(call)) => {
                    guards.push(Start::Calls(Scope { body: id, closure: Some(body.behind_reads(value)) }));
                    guards.extend(
                        call.functions()
                            .iter()
                            .map(|&wrapper| Start::Calls(Scope { body: self.id(wrapper), closure: None })),
                    );
                    pending.extend(call.without_receiver().iter().map(|one| (one.value, is_handler)));
                }
                _ => {}
            }
        }
        (closures, guards)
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
            let nodes = unit.nodes.iter().take(if self.is_plain_value(unit, &body) { 0 } else { usize::MAX });
            let called = nodes.flat_map(|&node| match &body[node].op {
                Op::Call(call) => call.functions(),
                Op::Static(value) if self.front.function(*value).kind != FunctionKind::Value => {
                    std::slice::from_ref(value)
                }
                _ => &[],
            });
            let called = called.flat_map(|&id| {
                if id.version == Version::Dispatch { self.front.implementations(id).to_vec() } else { vec![id] }
            });
            // Whoever calls a function that gives such members stands for their callers. They come just before it.
            let gives_members = unit.scope.closure.is_none() && !self.is_plain_value(unit, &body);
            let inner = (0..index).rev().take_while(|&one| gives_members && units[one].function == unit.function);
            called
                .filter_map(|id| by_function.get(&id.as_written()).copied())
                .chain(inner.filter(|&one| matches!(units[one].role, Role::Member(_))))
                .filter(|&callee| callee != index)
                .collect()
        };
        units.iter().enumerate().map(of_one).collect()
    }

    fn place_of_unit(&self, unit: &Unit) -> Span {
        unit.scope
            .closure
            .map_or(self.front.function(unit.function).at, |closure| self.body(unit.scope.body)[closure].at)
    }

    /// A handler with no name is known by its route.
    fn name_of_unit(&mut self, unit: &Unit) -> String {
        let (function, body) = (self.front.qualified_name(unit.function).short(), self.body(unit.scope.body));
        let Some(closure) = unit.scope.closure else { return function };
        if let Role::Member(name) = unit.role {
            return format!("{function}.{name}");
        }
        let offer = body
            .ids()
            .filter(|&node| node > closure)
            .find_map(|node| if let Op::Offer(offer) = &body[node].op { Some(offer) } else { None });
        let parts = offer.into_iter().flat_map(|offer| offer.method.into_iter().chain([offer.address]));
        let spelt: Vec<_> = parts
            .filter_map(|node| self.spell(Point { body: unit.scope.body, node }).pop())
            .map(|one| one.template)
            .collect();
        format!("{function}.{}", spelt.join(" ").trim())
    }
}

/// The closures in the records that a function gives, however deep, each with the name of its field.
fn members(body: &Body) -> Vec<(Name, NodeId)> {
    let (mut pending, mut seen, mut found) = (vec![(body.frame.result, None)], FxHashSet::default(), Vec::new());
    while let Some((node, name)) = pending.pop() {
        match &body[node].op {
            _ if !seen.insert(node) => {}
            Op::Closure(_) => found.extend(name.map(|name| (name, node))),
            Op::Pass(inner) | Op::Cell(inner, _) => pending.push((*inner, name)),
            Op::Merge(all) => pending.extend(all.iter().map(|&one| (one, name))),
            Op::Build(build) => {
                let named = build.fields.iter().filter(|field| field.0.is_named());
                pending.extend(named.map(|field| (field.1, Some(field.0.name))));
            }
            _ => {}
        }
    }
    found
}

/// The closures that a library calls with what a client has sent, each with the middleware that it is built on.
fn procedures(id: BodyId, body: &Body) -> Vec<(NodeId, Vec<Start>)> {
    const MAX_STEPS: usize = 64;
    let answering: FxHashSet<_> =
        body.nodes.iter().filter(|node| matches!(node.op, Op::Incoming)).map(|node| node.at).collect();
    let earlier = |&node: &NodeId| match &body[node].op {
        Op::Pass(inner) | Op::Part(inner, _) | Op::Returned { call: inner, .. } => Some(*inner),
        Op::Merge(all) => all.first().copied(),
        Op::Call(call) => call.arguments.first().filter(|_| call.has_receiver()).map(|receiver| receiver.value),
        _ => None,
    };
    let of_call = |(node, call): (NodeId, &Call)| {
        let handler = call
            .without_receiver()
            .last()
            .filter(|_| call.effect == Effect::Row && answering.contains(&body[node].at))?;
        let chain: Vec<_> = std::iter::successors(Some(node), earlier).take(MAX_STEPS).skip(1).collect();
        let given = chain.iter().filter_map(|&one| body.call(one)).flat_map(Call::without_receiver);
        let closures = given.filter_map(|one| body.closure_behind(one.value));
        let guards = closures.chain(chain.last().copied().filter(|&base| matches!(body[base].op, Op::Static(_))));
        Some((
            body.closure_behind(handler.value)?,
            guards.map(|one| Start::Calls(Scope { body: id, closure: Some(one) })).collect(),
        ))
    };
    body.calls().filter_map(of_call).collect()
}

/// Which units nothing calls, and for each that lacks the call on some way in, its caller on that way, or itself.
fn exposure(callees: &[Vec<usize>], is_lacking: &[bool]) -> (Vec<bool>, Vec<Option<usize>>) {
    let mut ways_in = vec![true; callees.len()];
    callees.iter().flatten().for_each(|&callee| ways_in[callee] = false);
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
