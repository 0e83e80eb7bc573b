//! Turns a route into the steps that explain it: the target, each hand-over between functions, each store, the site.

use ruling_ir::{Boundary, Callee, Field, FunctionId, Name, Op, Version};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Routes, StateId};
use super::state::Question;
use super::{Journey, Outcome, Search, Start};
use crate::boundaries::OfferId;
use crate::facts::Point;
use crate::{Site, TraceStep};

/// A longer trace shows no more of what happens inside its calls.
const MAX_HOPS: usize = 128;
const UNCERTAIN: &str = " (uncertain: the receiver's type is unknown)";

#[derive(Clone, Copy)]
pub enum Hit {
    Call(Point),
    /// A call of a library's value that has travelled, with its name.
    Named(Point, Name),
    /// The literal that makes a request a target.
    Address(Point),
}

/// What happens at a point on the way.
#[derive(Clone, Copy)]
pub enum Hop {
    Calls(Point, FunctionId),
    Invokes(Point),
    Closure(Point),
    Returns(Point, FunctionId),
    Passes(Point, FunctionId),
    Fills(Point, FunctionId),
    Shows(Point, FunctionId),
    CallsBack(Point),
    Stores(Point, Field),
    /// A write through a handle.
    Shares(Point),
    Publishes(Point),
    Reads(Point, Field),
    ReadsStatic(Point, FunctionId),
    Request(Point),
    /// From a request to the offer that answers it, with the column that is read.
    Crosses(Point, OfferId, Option<Name>),
    /// From an offer to the body of a request.
    Sends(Point, OfferId),
    Across(Point, Name),
    Joins(Point, FunctionId),
    /// A summary, with the state in which the search left the callee.
    Through {
        exit: StateId,
        call: Option<(Point, FunctionId)>,
    },
}

impl Hop {
    /// An interface's method and the implementation behind it are one step.
    pub fn weight(&self) -> u32 {
        u32::from(self.call().is_none_or(|(_, callee)| callee.version != Version::Dispatch))
    }

    pub fn may_end_aside(&self) -> bool {
        matches!(self, Self::Closure(_) | Self::Crosses(..))
    }

    fn is_crossing(self) -> bool {
        matches!(self, Self::Crosses(..) | Self::Sends(..) | Self::Across(..) | Self::Joins(..))
    }

    pub fn call(self) -> Option<(Point, FunctionId)> {
        match self {
            Self::Calls(at, callee) | Self::Returns(at, callee) | Self::Fills(at, callee) | Self::Shows(at, callee) => {
                Some((at, callee))
            }
            Self::Through { call, .. } => call,
            _ => None,
        }
    }
}

pub struct Route {
    pub steps: Vec<TraceStep>,
    last_crossing: usize,
}

impl Route {
    pub fn ending_in(mut self, site: &Site) -> Vec<TraceStep> {
        while self.steps.len() > self.last_crossing + 1
            && self.steps.last().is_some_and(|last| is_on_one_line(&last.at, &site.at))
        {
            self.steps.pop();
        }
        self.steps.push(TraceStep { at: site.at.clone(), note: format!("it ends up in `{}`", site.name) });
        self.steps
    }
}

fn is_on_one_line(one: &ruling_source::Place, other: &ruling_source::Place) -> bool {
    one.path() == other.path() && one.line() == other.line()
}

impl Search<'_, '_, '_> {
    pub(super) fn outcomes(&mut self, starts: &[&Start], roots: &[StateId], longest: Option<Journey>) -> Vec<Outcome> {
        let routes = (!self.graph.hits().is_empty()).then(|| self.graph.routes());
        let hits: FxHashMap<_, _> = self.graph.hits().iter().rev().copied().collect();
        let outcome = |(&start, &root): (&&Start, &StateId)| {
            let routes = routes.as_ref().filter(|_| self.graph.distance(root).is_some())?;
            let states = || self.graph.route(routes, root).map(|step| step.1);
            let functions =
                || states().filter_map(|id| self.graph.state(id).question.body()).collect::<FxHashSet<_>>().len();
            let is_evidence = longest.is_none_or(|journey| functions() <= journey.functions);
            let hit = *hits.get(&states().last()?).filter(|_| is_evidence)?;
            Some(Outcome::Rejected(self.route(routes, root, hit, matches!(start, Start::Calls(_)))))
        };
        starts.iter().zip(roots).map(outcome).map(|outcome| outcome.unwrap_or(Outcome::Clean)).collect()
    }

    fn route(&mut self, routes: &Routes, root: StateId, hit: Hit, is_chain: bool) -> Route {
        let (mut hops, mut from) = (Vec::new(), root);
        for (hop, to) in self.graph.route(routes, root) {
            self.unfold(hop, from, &mut hops);
            from = to;
        }
        let target = self.describe_target(hit, &hops);
        let mut hops = self.without_dispatch(hops);
        if is_chain {
            return Route {
                steps: hops.into_iter().filter_map(|hop| self.describe(hop, None)).chain(target).collect(),
                last_crossing: 0,
            };
        }
        hops.reverse();
        // No step takes the place of a crossing.
        let (mut steps, mut is_stored, mut crossing) = (Vec::from_iter(target), false, 0);
        for (index, &hop) in hops.iter().enumerate() {
            // Only the read that takes a value out of its store explains anything.
            if matches!(hop, Hop::Reads(..)) && !std::mem::take(&mut is_stored) {
                continue;
            }
            let read = if let Some(&Hop::Reads(_, field)) = hops.get(index + 1) { Some(field) } else { None };
            let Some(step) = self.describe(hop, read) else { continue };
            let stores = matches!(hop, Hop::Stores(..) | Hop::Shares(_) | Hop::Publishes(_));
            is_stored = stores || (is_stored && !matches!(hop, Hop::Reads(..)));
            match steps.iter().enumerate().next_back() {
                Some((at, last))
                    if is_on_one_line(&last.at, &step.at) && !(hop.is_crossing() && (at == 0 || at == crossing)) =>
                {
                    if (stores && at > 0 && at != crossing) || hop.is_crossing() {
                        steps[at] = step;
                    }
                }
                _ => steps.push(step),
            }
            crossing = if hop.is_crossing() { steps.len() - 1 } else { crossing };
        }
        Route { steps, last_crossing: crossing }
    }

    /// Adds a hop. A callee that only passes a value on is one step; one that makes the request, calls the closure
    /// or takes the value out of a store is on the way.
    fn unfold(&self, hop: Option<Hop>, from: StateId, hops: &mut Vec<Hop>) {
        let Some(Hop::Through { exit, call }) = hop else { return hops.extend(hop) };
        let (outer, inner) = (self.graph.state(from), self.graph.state(exit));
        let (is_chain, is_value) =
            (matches!(outer.question, Question::Runs(..)), self.paths.goal(inner.path).is_value());
        let is_dynamic = inner.question.body().is_some_and(|body| self.facts.is_dynamic(body));
        if is_value && !is_chain && (!is_dynamic || hops.len() > MAX_HOPS) {
            return hops.extend(hop);
        }
        let first = hops.len();
        hops.extend(call.map(|(at, callee)| if is_chain { Hop::Calls(at, callee) } else { Hop::Returns(at, callee) }));
        let inside = self.graph.ancestry(exit).take_while(|&(_, parent)| self.is_inside(parent, inner.entry));
        inside.collect::<Vec<_>>().into_iter().rev().for_each(|(hop, parent)| self.unfold(hop, parent, hops));
        if is_value && !is_chain && !hops[first..].iter().any(|hop| hop.is_crossing() || matches!(hop, Hop::Shares(_)))
        {
            hops.truncate(first);
            hops.extend(hop);
        }
    }

    /// Makes one hop of the call of an interface's method and that method's call of an implementation.
    fn without_dispatch(&self, hops: Vec<Hop>) -> Vec<Hop> {
        let mut kept: Vec<Hop> = Vec::new();
        for hop in hops {
            let is_inside = |at: Point| self.facts.function(at.body).version == Version::Dispatch;
            match (hop, kept.last_mut()) {
                (
                    Hop::Calls(at, inner) | Hop::Returns(at, inner) | Hop::Fills(at, inner),
                    Some(Hop::Calls(_, outer) | Hop::Returns(_, outer) | Hop::Fills(_, outer)),
                ) if is_inside(at) => *outer = inner,
                (Hop::Passes(at, _), Some(Hop::Passes(inner, implementation))) if is_inside(*inner) => {
                    let merged = Hop::Passes(at, *implementation);
                    kept.pop();
                    kept.push(merged);
                }
                _ => kept.push(hop),
            }
        }
        kept
    }

    fn describe_target(&self, hit: Hit, hops: &[Hop]) -> Option<TraceStep> {
        let front = self.facts.front;
        let (at, what) = match hit {
            Hit::Call(at) => {
                let body = self.facts.body(at.body);
                let call = body.call(at.node)?;
                let name = match &call.callee {
                    Callee::Own(functions, _) => front.qualified_name(functions[0]).with_module(),
                    Callee::Foreign(chain) => chain.for_reader(),
                };
                (at, format!("`{name}`{}", if call.is_uncertain() { UNCERTAIN } else { "" }))
            }
            Hit::Named(at, name) => (at, format!("`{name}`")),
            Hit::Address(literal) => {
                let request = hops.iter().find_map(|hop| if let Hop::Request(at) = hop { Some(*at) } else { None })?;
                let body = self.facts.body(literal.body);
                let Op::Text(text) = &body[literal.node].op else { return None };
                let (address, written) = (text.template.split('?').next()?, front.place(body[literal.node].at));
                (request, format!("a request to `{address}`, as written at {}:{}", written.path(), written.line()))
            }
        };
        Some(self.step(at, format!("the {}: {what}", self.query.target_noun)))
    }

    /// `read` is the field that the value is next read from.
    fn describe(&mut self, hop: Hop, read: Option<Field>) -> Option<TraceStep> {
        let front = self.facts.front;
        let name = |id: FunctionId| front.qualified_name(id).with_module();
        let (at, note) = match hop {
            Hop::Calls(at, callee) => {
                (at, format!("`{}` calls `{}`", name(self.facts.function(at.body)), name(callee)))
            }
            Hop::Invokes(at) => (at, format!("`{}` calls a function value", name(self.facts.function(at.body)))),
            Hop::Closure(at) => (at, "that value may be this one".to_owned()),
            Hop::Returns(at, callee) => (at, format!("`{}` returns it", name(callee))),
            Hop::Passes(at, callee) => (at, format!("it is passed to `{}`", name(callee))),
            Hop::Fills(at, callee) => (at, format!("`{}` hands it back through an argument", name(callee))),
            Hop::Shows(at, callee) => (at, format!("`{}` writes it out", name(callee))),
            Hop::CallsBack(at) => (at, "it is passed to a callback".to_owned()),
            Hop::Stores(at, field) => (at, format!("it is stored in `{}`", self.field_name(field))),
            Hop::Shares(at) => match read.filter(|field| field.sharing.is_some()) {
                Some(field) => (at, format!("it is stored in `{}`", self.field_name(field))),
                None => (at, "it is written to a place that other code reads".to_owned()),
            },
            Hop::Publishes(at) => (at, "it is provided to the rest of the program".to_owned()),
            Hop::Reads(at, field) => (at, format!("it is read from `{}`", self.field_name(field))),
            Hop::ReadsStatic(at, value) => (at, format!("it is read from `{}`", name(value))),
            Hop::Through { call, .. } => {
                call.map(|(at, callee)| (at, format!("it passes through `{}`", name(callee))))?
            }
            Hop::Request(_) => return None,
            Hop::Crosses(at, offer, column) => self.describe_crossing(at, offer, column)?,
            Hop::Sends(at, offer) => (at, format!("it is sent to {}", self.served(offer))),
            Hop::Across(at, carrier) => (at, format!("it crosses by {carrier}")),
            Hop::Joins(at, handler) => (at, format!("the project joins this call to `{}`", name(handler))),
        };
        let is_guess = self.facts.body(at.body).call(at.node).is_some_and(|call| call.is_uncertain());
        Some(self.step(at, note + if is_guess { UNCERTAIN } else { "" }))
    }

    fn describe_crossing(&mut self, from: Point, id: OfferId, column: Option<Name>) -> Option<(Point, String)> {
        let offered = &self.facts.boundaries[id];
        let (at, address) = (*offered.via.last().unwrap_or(&offered.at), offered.address.clone());
        Some(match (self.boundary_of(id)?, column) {
            (Boundary::Table, Some(column)) => (at, format!("it is stored in the column `{address}.{column}`")),
            (Boundary::Table, None) => (at, format!("it is stored in the table `{address}`")),
            (Boundary::Storage, _) => (at, format!("it is kept in the browser's storage as `{address}`")),
            (Boundary::Event, _) => (at, format!("it is sent as the event `{address}`")),
            _ => (from, self.served(id)),
        })
    }

    fn served(&mut self, offer: OfferId) -> String {
        let at = self.facts.boundaries[offer].at;
        let place = self.step(at, String::new()).at;
        let handler = self
            .facts
            .handler_name(offer)
            .map_or_else(|| format!("at {}:{}", place.path(), place.line()), |name| format!("by `{name}`"));
        format!("`{}`, served {handler}", self.facts.offer_label(offer))
    }

    fn step(&self, at: Point, note: String) -> TraceStep {
        TraceStep { at: self.facts.front.place(self.facts.body(at.body)[at.node].at), note }
    }

    fn field_name(&mut self, field: Field) -> String {
        let Some(holder) = field.holder else { return field.name.to_string() };
        let record = self.facts.record(holder.ty);
        match record.variants.get(usize::from(holder.variant)).filter(|variant| variant.name != record.name) {
            Some(variant) => format!("{}::{}", record.name, variant.name),
            None => format!("{}.{}", record.name, field.name),
        }
    }
}
