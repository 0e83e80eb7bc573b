//! The calls that a project has joined to their handlers itself.

use ruling_ir::{Call, FunctionId, Used};

use super::Search;
use super::entries::Resume;
use super::paths::{Path, Setting};
use super::state::{Door, Question};
use super::trace::Hop;
use crate::facts::{BodyId, Point};

impl Search<'_, '_, '_> {
    pub(super) fn enter_handlers(&mut self, at: Point, call: &Call) {
        for handler in self.roles.handlers_of(call) {
            let (id, hop) = (self.facts.id(handler), Some(Hop::Joins(at, handler)));
            if let Question::Runs(..) = self.state().question {
                self.ask_outside(Question::Runs(id, None, Setting::Application), Path::WHOLE, hop);
            } else if self.seeks_target(self.state().path) {
                let path = self.translated(self.state().path, at.body, id);
                self.enter(Question::Door(id, Door::Result), path, Resume::Joined(at, id), hop);
            }
        }
    }

    /// From a handler's parameter to the arguments of one call. Two languages need not agree on their order.
    pub(super) fn joined_arguments(
        &mut self,
        at: Point,
        (handler, index): (BodyId, u16),
        path: Path,
    ) -> Vec<(Point, Path)> {
        let (body, own) = (self.facts.body(at.body), self.facts.body(handler));
        let (given, path) = (
            body.call(at.node).map(Call::without_receiver).unwrap_or_default(),
            self.translated(path, handler, at.body),
        );
        let is_placed = own.is_dynamic == body.is_dynamic && own.frame.parameters.len() == given.len();
        let meant = given.iter().zip(0..).filter(|one| !is_placed || one.1 == index);
        meant.map(|one| (at.to(one.0.value), path)).collect()
    }

    /// The same for all its calls.
    pub(super) fn joined_callers(&mut self, handler: BodyId, index: u16) {
        let function: FunctionId = self.facts.function(handler).as_written();
        for called in self.roles.joined_to(function) {
            for &at in self.users(Used::Function(called)).iter().flat_map(|users| users.points.iter()) {
                for (argument, path) in self.joined_arguments(at, (handler, index), self.state().path) {
                    self.ask_outside(Question::Origin(argument), path, Some(Hop::Joins(at, function)));
                }
            }
        }
    }

    fn translated(&mut self, path: Path, from: BodyId, to: BodyId) -> Path {
        match [from, to].map(|body| self.facts.body(body).is_dynamic) {
            [true, false] => self.for_typed_code(path),
            [false, true] => self.by_keys(path),
            _ => path,
        }
    }
}
