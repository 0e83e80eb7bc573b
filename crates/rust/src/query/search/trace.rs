//! Turns the records of a successful search into steps that a person can follow.

use super::{Candidate, Goal, Point, Question, Search, Subject};
use crate::body::{LocalId, Op};
use crate::program::DefId;
use crate::query::TraceStep;
use crate::types::Field;

/// What happens at a point on the way.
#[derive(Clone, Copy)]
pub enum Hop {
    Calls(Point, DefId),
    Invokes(Point),
    Closure(Point),
    Returns(Point, DefId),
    Passes(Point, DefId),
    Fills(Point, DefId),
    CallsBack(Point),
    Binds(Point, LocalId),
    Builds(Point, Field),
    Reads(Point, Field),
    ReadsStatic(Point, DefId),
    Stores(Point),
    Request(Point),
    Address(Point),
    Target(Point),
}

#[derive(Default)]
pub struct Route {
    pub steps: Vec<TraceStep>,
    pub values: Vec<Point>,
}

impl Search<'_> {
    pub(super) fn route(&self, hit: Hop, candidate: &Candidate) -> Route {
        let (mut route, mut hops) = (Route::default(), Vec::new());
        self.climb(self.current, None, &mut hops, &mut route.values);
        let target = match hit {
            Hop::Target(at) => Some(at),
            _ => hops.iter().find_map(|hop| if let Hop::Request(at) = hop { Some(*at) } else { None }),
        };
        route.steps.extend(target.map(|at| self.describe_target(hit, at)));
        let is_chain = matches!(candidate.subject, Subject::Calls);
        for step in hops.into_iter().filter_map(|hop| self.describe(hop)) {
            let on_same_line = |last: &TraceStep| last.at.path() == step.at.path() && last.at.line() == step.at.line();
            if is_chain || !route.steps.last().is_some_and(on_same_line) {
                route.steps.push(step);
            }
        }
        if is_chain {
            route.steps.reverse();
        } else {
            let at = candidate.site.at.clone();
            route.steps.truncate(
                1.max(route.steps.iter().rposition(|step| step.at.key() != at.key()).map_or(0, |last| last + 1)),
            );
            route.steps.push(TraceStep { at, note: format!("it ends up in `{}`", candidate.site.name) });
        }
        route
    }

    /// Collects hops from a record back to `first`, or to the site.
    fn climb(&self, from: usize, first: Option<usize>, hops: &mut Vec<Hop>, values: &mut Vec<Point>) {
        for record in
            std::iter::successors(Some(from), |&at| self.records[at].parent).take_while(|&at| Some(at) != first)
        {
            let record = &self.records[record];
            let outer_goal = record.parent.map_or(Goal::Target, |parent| self.records[parent].state.goal);
            if let Question::Value(at) = record.state.question {
                values.push(at);
            }
            // What a callee only passes on is one step. A callee that makes the request is on the way.
            if let Some(via) = record.via.filter(|_| record.state.goal != outer_goal && !outer_goal.is_address()) {
                let entry = self.records[via].state.entry.map(|entry| self.entries[entry.0 as usize].first);
                self.climb(via, entry, hops, values);
            }
            if outer_goal == Goal::Target || matches!(record.hop, Some(Hop::Closure(_))) {
                hops.extend(record.hop);
            }
        }
    }

    pub(super) fn describe_target(&self, hit: Hop, at: Point) -> TraceStep {
        let (program, body) = (self.program, self.program.body(at.within));
        let call = body.call(at.node);
        let what = match hit {
            Hop::Address(literal) => match &program.body(literal.within).nodes[literal.node].op {
                Op::Text(text) => {
                    let written = program.place(program.body(literal.within).nodes[literal.node].at);
                    let address = text.template.split('?').next().unwrap_or_default();
                    format!("a request to `{address}`, as written at {}:{}", written.path(), written.line())
                }
                _ => String::new(),
            },
            _ => format!("`{}`", call.and_then(|call| self.query.targets.recognize(program, call)).unwrap_or_default()),
        };
        let is_guess = matches!(hit, Hop::Target(_)) && call.is_some_and(|call| call.callee.is_uncertain());
        let note = format!("the {}: {what}{}", self.query.target_noun, if is_guess { UNCERTAIN } else { "" });
        TraceStep { at: program.place(body.nodes[at.node].at), note }
    }

    fn describe(&self, hop: Hop) -> Option<TraceStep> {
        let program = self.program;
        let (at, note) = match hop {
            Hop::Calls(at, def) => {
                (at, format!("`{}` calls `{}`", program.short_name(at.within.def), program.short_name(def)))
            }
            Hop::Invokes(at) => (at, format!("`{}` calls a function value", program.short_name(at.within.def))),
            Hop::Closure(at) => (at, "that value may be this one".to_owned()),
            Hop::Returns(at, def) => (at, format!("`{}` returns it", program.short_name(def))),
            Hop::Passes(at, def) => (at, format!("it is passed to `{}`", program.short_name(def))),
            Hop::Fills(at, def) => (at, format!("`{}` hands it back through an argument", program.short_name(def))),
            Hop::CallsBack(at) => (at, "it is passed to a callback".to_owned()),
            Hop::Builds(at, field) => (at, format!("it is put in `{}`", self.field_name(field))),
            Hop::Reads(at, field) => (at, format!("it is read from `{}`", self.field_name(field))),
            Hop::ReadsStatic(at, def) => (at, format!("it is read from `{}`", program.short_name(def))),
            Hop::Stores(at) => match program.body(at.within).call(at.node) {
                Some(call) => (at, format!("`{}` stores it", call.name)),
                None => (at, "it is stored".to_owned()),
            },
            Hop::Binds(at, local) => {
                let local = &program.body(at.within).locals[local];
                return Some(TraceStep {
                    at: program.place(local.at),
                    note: format!("it is bound to `{}`", local.name),
                });
            }
            Hop::Request(_) | Hop::Address(_) | Hop::Target(_) => return None,
        };
        let body = program.body(at.within);
        let is_guess =
            body.call(at.node).is_some_and(|call| !call.callee.instances().is_empty() && call.callee.is_uncertain());
        Some(TraceStep {
            at: program.place(body.nodes[at.node].at),
            note: note + if is_guess { UNCERTAIN } else { "" },
        })
    }

    fn field_name(&self, field: Field) -> String {
        let (holder, layout) = (self.program.defs[field.shape.def].name(), self.program.layout(field.shape.def));
        let (variant, fields) = &layout.variants[field.shape.variant as usize];
        if variant == holder {
            format!("{holder}.{}", fields[field.index as usize].name)
        } else {
            format!("{holder}::{variant}")
        }
    }
}

const UNCERTAIN: &str = " (uncertain: the receiver's type is unknown)";
