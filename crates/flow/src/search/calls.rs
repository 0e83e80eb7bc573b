//! What a call gives, and what it leaves in its arguments.

use ruling_ir::{Access, Body, Call, Callee, Effect, Kind, NodeId, Op};

use super::Search;
use super::libraries::Obtained;
use super::locations::Found;
use super::paths::{ERROR, Path, Step};
use super::records::{is_made_here, origin_of_changes};
use super::state::{Door, Writers};
use super::trace::Hit;
use crate::facts::Point;
use crate::targets::Role;

impl Search<'_, '_, '_> {
    /// Whether a target would answer this path. Its own error is not what it gives.
    pub(super) fn seeks_target(&self, path: Path) -> bool {
        let is_side = |path| matches!(self.paths.first(path), Some(Step::Side(_)));
        // With no types, any part may be a promise, which a target's failure rejects.
        // Nor does a target's result write to what it is called with.
        let is_aside = |(step, _)| matches!(step, ERROR | Step::Output(..));
        let is_thrown = || self.paths.steps(path).any(is_aside) && self.is_in_dynamic_body();
        self.paths.goal(path).is_value()
            && !is_thrown()
            && !is_side(path)
            && !self.paths.steps(path).any(|(step, rest)| matches!(step, Step::Result(_)) && is_side(rest))
    }

    /// Whether a path into a target's result leads to what the lint excepts. What is parsed from its text never does.
    pub(super) fn is_harmless(&self, path: Path) -> bool {
        let steps = || self.paths.steps(path).map(|step| step.0).take_while(|&step| step != Step::Decoded);
        let names = || {
            steps().filter_map(|step| {
                if let Step::Field(field) = step { field.is_named().then_some(field.name) } else { None }
            })
        };
        self.query.targets.harmless_fields.iter().any(|field| names().take(field.len()).eq(field.iter().copied()))
    }

    pub(super) fn is_plain(&mut self, body: &Body, call: NodeId) -> bool {
        body.call(call).is_none_or(|call| self.roles.of_call(call) == Role::Plain)
    }

    /// Whether a call is a gate or a target to the current question.
    pub(super) fn ends_at(&mut self, at: Point, call: &Call) -> bool {
        match self.roles.of_call(call) {
            Role::Gate => self.goal().is_value(),
            Role::Joined => {
                self.enter_handlers(at, call);
                false
            }
            Role::Target if self.seeks_people => true,
            Role::Target if self.is_harmless(self.state().path) => true,
            Role::Target if self.seeks_target(self.state().path) => {
                self.graph.hit(self.current, Hit::Call(at));
                true
            }
            Role::Target | Role::Plain => false,
        }
    }

    pub(super) fn call(&mut self, at: Point, body: &Body, call: &Call) {
        match call.effect {
            _ if self.ends_at(at, call) => {}
            Effect::Row => {}
            Effect::Body => self.enter_callees(at, call, Door::Result),
            Effect::Unknown => {
                let inputs = call.arguments.iter().filter(|one| one.access != Access::Calls).map(|one| one.value);
                self.blend(at, body, inputs.clone());
                if !body.is_dynamic {
                    self.quoted_by_error(at, body, call);
                }
                self.locate(Found::Outside);
                if let Callee::Foreign(chain) = &call.callee {
                    self.arrive_at_library(at, chain, Obtained::Returned);
                }
                // A library may hand back what it was given long ago, as a framework does with an application's state.
                let holder = self.paths.typed_field(self.state().path).and_then(|(field, _)| field.holder);
                if holder
                    .is_some_and(|holder| !inputs.into_iter().any(|input| body[input].kind == Kind::Record(holder.ty)))
                {
                    self.ask_any_of_type(Kind::Unknown, Writers::WritesAndLiterals);
                }
            }
        }
    }

    pub(super) fn after(&mut self, at: Point, body: &Body, node: NodeId, index: u16) {
        let (path, kind) = (self.state().path, body[at.node].kind);
        let is_widespread = self.is_widespread(kind, path);
        let call = match &body[node].op {
            Op::Invoke(_) if is_widespread => {
                self.ask_any_of_type(kind, Writers::Writes);
                return;
            }
            Op::Invoke(invoke) => {
                return self.invoked(at, body, invoke.function, Step::Output(index, Some(at.to(node))));
            }
            Op::Call(call) => call,
            _ => return,
        };
        let (before, is_receiver) = (call.arguments[usize::from(index)].value, index == 0 && call.has_receiver());
        let is_closed = match self.roles.of_call(call) {
            Role::Gate => self.goal().is_value(),
            // A target may answer into a buffer.
            Role::Target => !is_receiver && !is_widespread && self.ends_at(at.to(node), call),
            Role::Plain | Role::Joined => false,
        };
        let is_barred = |search: &mut Self, callee| {
            let callee = search.facts.id(callee);
            search.goal().is_value() && search.is_barred(callee)
        };
        if is_closed || call.functions().iter().any(|&callee| is_barred(self, callee)) {
            self.value(at.to(before), path, None);
        } else if is_widespread && !is_made_here(body, before) {
            self.ask_any_of_type(kind, Writers::WritesAndLiterals);
            if self.is_parsed_whole(kind, path) {
                self.value(at.to(origin_of_changes(body, before)), path, None);
            }
        } else {
            self.enter_callees(at.to(node), call, Door::Output(index));
        }
    }
}
