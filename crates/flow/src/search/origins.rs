//! Where a value comes from: one step backward.

use ruling_ir::{Body, Field, Frame, Kind, NodeId, Op, Sharing, Side, Used};

use super::Search;
use super::entries::{Exit, Resume};
use super::errors::is_infallible;
use super::handles::{OBJECT, is_loan};
use super::libraries::{Obtained, maker_of_client};
use super::locations::Found;
use super::paths::ERROR;
use super::paths::{Goal, Path, Step};
use super::requests::Purpose;
use super::state::{Door, HandleKind, Question, Writers};
use super::trace::Hop;
use crate::facts::Point;
use crate::targets::Role;

const MAX_ERROR_DEPTH: usize = 2;

impl Search<'_, '_, '_> {
    pub(super) fn origin(&mut self, at: Point) {
        let (body, path) = (self.facts.body(at.body), self.state().path);
        let (node, first) = (&body[at.node], self.paths.split(path));
        if self.asks_column_for_error(&node.op) || self.starts_here(at, body) {
            return;
        }
        if let (Kind::Record(ty), true) = (node.kind, self.is_on_wire(path)) {
            return self.field_by_key(at, ty);
        }
        if let Some(shown) = self.view_of(node.kind, path) {
            return self.shown(at, shown);
        }
        if let Some((from, to)) = self.mismatch(node.kind, path) {
            return self.enter_conversions(at, &self.facts.front.adapters(from, to), path);
        }
        match &node.op {
            Op::Constant(_) => self.turn_inside(at, path),
            Op::Text(text) => match self.goal() {
                Goal::Address(around) => self.address(at, around, text),
                Goal::Value(_) if self.seeks_target(path) && body.is_dynamic => {
                    self.each(at, &text.holes, self.paths.starting_at(path, Step::Decoded).unwrap_or(Path::TEXT));
                }
                Goal::Value(_) if self.seeks_target(path) => {
                    self.each(at, &text.holes, if self.is_on_wire(path) { path } else { Path::WHOLE })
                }
                _ => {}
            },
            Op::Parameter { closure: None, index } => self.parameter(at, node.kind, *index),
            Op::Parameter { closure: Some(closure), index } => match self.entry_for(Some(*closure)) {
                Some(entry) => self.leave(entry, Exit::Argument(*index)),
                None => self.follow_handle(at.to(*closure), Path::WHOLE, HandleKind::Closure(*index, None), path, None),
            },
            Op::Content(loan) if is_loan(body, *loan) => {
                self.value(at.to(*loan), path, None);
                self.turn(at.to(*loan), body, Sharing::Borrowed);
            }
            Op::Open(inner) if body.is_dynamic && self.seeks_place() => {
                let content = self.paths.prepend(Step::Content, path);
                self.value(at.to(*inner), content, None);
            }
            Op::Pass(inner)
            | Op::Copy(inner)
            | Op::Open(inner)
            | Op::Content(inner)
            | Op::NoFunction(inner)
            | Op::Publish(_, inner) => {
                self.value(at.to(*inner), path, None);
            }
            Op::Merge(all) if all.is_empty() => self.turn_inside(at, path),
            Op::Merge(all) => self.each(at, all, path),
            Op::Choice(choice) => self.value(at.to(self.chosen_arm(body, choice)), path, None),
            Op::Blend(all) => self.blend(at, body, all.iter().copied()),
            Op::Decode(inner) if !body.is_dynamic => self.parsed(at.to(*inner), at, body),
            Op::Decode(inner) if self.goal().is_value() => {
                let is_value = matches!(self.goal(), Goal::Value(_));
                let inside = if is_value { path } else { self.paths.with_goal(path, self.paths.goal(Path::TEXT)) };
                let decoded = self.paths.prepend(Step::Decoded, inside);
                self.value(at.to(*inner), decoded, None);
            }
            Op::Encode(inner) => match first {
                _ if !body.is_dynamic && self.seeks_target(path) => {
                    let keys = self.for_typed_code(path);
                    self.value(at.to(*inner), keys, None);
                }
                Some((Step::Decoded, rest)) => self.value(at.to(*inner), rest, None),
                Some((Step::Field(field), rest))
                    if field.is_named() && !matches!(self.paths.first(rest), Some(Step::Result(_))) => {}
                _ if self.seeks_target(path) => self.value(at.to(*inner), Path::WHOLE, None),
                _ => {}
            },
            Op::Decode(_) => self.lose_address(),
            Op::Convert(inner) => self.converted(at.to(*inner), body[*inner].kind, None),
            Op::Show(inner, view) => self.show(at.to(*inner), *view),
            Op::Part(_, field) if !self.may_be_in(*field, path) => {}
            Op::Part(base, field) => {
                self.part(at.to(*base), *field, path, field.holder.map(|_| Hop::Reads(at, *field)))
            }
            Op::Build(build) => self.literal(at, node.kind, build),
            Op::Write(write) => self.written(at, write),
            Op::Wrap(side, inner) => self.wrapped(at.to(*inner), *side),
            Op::Unwrap(side, inner) => {
                // What is thrown is an error with a few plain fields.
                if body.is_dynamic && self.paths.depth(path) > MAX_ERROR_DEPTH {
                    return;
                }
                let is_kept = *side == Side::Error || matches!(first, Some((ERROR, _)));
                let path = if is_kept { self.paths.prepend(Step::Side(*side), path) } else { path };
                self.value(at.to(*inner), path, None);
            }
            Op::Cell(inner, sharing) if sharing.is_object() && self.is_called_record(body, *inner) => {}
            // A write to it is not to what it holds. A read of it is.
            Op::Cell(_, Sharing::Shared) if body.is_dynamic && self.seeks_place() => self.locate(Found::Cell(at)),
            Op::Cell(inner, sharing) if sharing.is_object() && self.seeks_place() => {
                self.locate(Found::Cell(at));
                self.value(at.to(*inner), path, None);
            }
            Op::Cell(inner, Sharing::Boxed) => {
                let content = match first {
                    Some((Step::Field(field), rest)) if field.name == Field::boxed().name => rest,
                    _ => path,
                };
                self.value(at.to(*inner), content, None);
                self.follow_handle(at, Path::WHOLE, HandleKind::Place(Sharing::Boxed), content, None);
            }
            Op::Cell(inner, Sharing::Shared) if let Some((Step::Content, rest)) = first => {
                self.value(at.to(*inner), rest, None);
                self.follow_handle(at, Path::WHOLE, HandleKind::Place(Sharing::Shared), rest, None);
            }
            Op::Cell(inner, sharing) => {
                if *sharing != Sharing::Borrowed || self.is_near_sought_place(at) {
                    self.locate(Found::Cell(at));
                }
                self.value(at.to(*inner), path, None);
                // A loan is the only name of its place, so only the lender does not see its writes in their order.
                if *sharing != Sharing::Borrowed {
                    self.turn(at, body, *sharing);
                }
            }
            Op::Any(inner) => {
                if !self.ask_any_of_type(node.kind, Writers::WritesAndLiterals) || self.is_parsed(path) {
                    self.value(at.to(*inner), path, None);
                }
            }
            Op::Static(value) if self.roles.of_function(*value) == Role::Gate => {}
            Op::Static(value) => {
                let door = Question::Door(self.facts.id(*value), Door::Result);
                self.ask_shared(door, body, Some(Hop::ReadsStatic(at, *value)));
            }
            Op::Foreign(chain) => {
                self.lose_address();
                self.arrive_at_library(at, chain, Obtained::Named);
            }
            Op::Receive(store) => {
                for from in self.partners(Used::Published(*store), node.kind) {
                    self.ask_shared(Question::Origin(from), body, Some(Hop::Publishes(from)));
                }
            }
            Op::Closure(frame) => self.closure(at, frame),
            Op::Invoke(invoke) => self.invoked(at, body, invoke.function, Step::Result(Some(at))),
            Op::Call(call) => self.call(at, body, call),
            Op::After { call, index }
                if matches!(first, Some((Step::Side(_), _))) && is_infallible(body, *call, *index) => {}
            Op::After { call, index } => self.after(at, body, *call, *index),
            Op::Returned { call, value } => {
                if !body.call(*call).is_some_and(|inner| self.ends_at(at.to(*call), inner)) {
                    self.value(at.to(*value), path, None);
                    self.under_unseen_layer(at, body, *value);
                    if let Some(chain) = maker_of_client(body, at.node) {
                        self.completes_target(at, chain, Obtained::Returned);
                    }
                }
            }
            Op::Request(request) if self.goal() == Goal::Sent(at) => self.ask_other_end(at, request, Purpose::Survey),
            Op::Request(request) if self.seeks_target(path) => self.request(at, body, request),
            Op::Reply(inner) if self.seeks_target(path) => {
                let keys = self.paths.starting_at(path, Step::Decoded).unwrap_or(Path::WHOLE);
                let path = self.paths.with_goal(keys, Goal::Reply);
                self.value(at.to(*inner), path, None);
            }
            Op::Request(_) | Op::Reply(_) => self.lose_address(),
            Op::Incoming if self.goal().is_value() => self.incoming(at),
            Op::Router(_) => self.locate(Found::Cell(at)),
            Op::Proxy(proxy) => self.through_proxy(at, proxy),
            Op::Across(carrier, inner) => self.value(at.to(*inner), path, Some(Hop::Across(at, *carrier))),
            Op::Incoming | Op::Offer(_) | Op::Mount(_) => {}
        }
    }

    pub(super) fn value(&mut self, at: Point, path: Path, hop: Option<Hop>) {
        self.ask(Question::Origin(at), path, hop);
    }

    fn each(&mut self, at: Point, nodes: &[NodeId], path: Path) {
        nodes.iter().for_each(|&node| self.value(at.to(node), path, None));
    }

    /// Asks the current question of a static or of a store.
    fn ask_shared(&mut self, question: Question, body: &Body, hop: Option<Hop>) {
        let path = self.state().path;
        if !body.is_dynamic {
            return self.ask_anywhere(question, path, hop);
        }
        // Many a function is the value of a static here, and its calls must not mix.
        self.leave_calls_behind(path);
        self.ask_outside(question, path, hop);
    }

    /// Whether the question is what a literal gives when it is called or decoded, which is nothing.
    fn is_called_record(&self, body: &Body, literal: NodeId) -> bool {
        matches!(self.paths.first(self.state().path), Some(Step::Result(_) | Step::Output(..) | Step::Decoded))
            && matches!(body[literal].op, Op::Build(_))
    }

    fn closure(&mut self, at: Point, frame: &Frame) {
        let path = self.state().path;
        let (inner, site, rest) = match (self.paths.split(path), self.goal()) {
            (None, Goal::Code(setting)) => {
                return self.ask(Question::Runs(at.body, Some(at.node), setting), Path::WHOLE, Some(Hop::Closure(at)));
            }
            (None, Goal::Location(_)) => return self.locate(Found::Closure(at)),
            (Some((Step::Result(site), rest)), _) => (Some(frame.result), site, rest),
            (Some((Step::Output(index, site), rest)), _) if self.facts.is_dynamic(at.body) => {
                let Some(&parameter) = frame.parameters.get(usize::from(index)) else { return };
                let uses = Question::Uses(at.to(parameter), self.handle_id(OBJECT));
                return self.enter(uses, rest, Resume::Closure { closure: at, site }, None);
            }
            (Some((Step::Output(index, site), rest)), _) => {
                (frame.outputs.get(usize::from(index)).copied().flatten(), site, rest)
            }
            (Some(_), _) if !frame.is_lazy_value => return,
            // A function stands for what it gives, as a future or a signal does.
            _ => (Some(frame.result), None, path),
        };
        if let Some(inner) = inner {
            self.enter(Question::Origin(at.to(inner)), rest, Resume::Closure { closure: at, site }, None);
        }
    }

    pub(super) fn invoked(&mut self, at: Point, body: &Body, function: NodeId, step: Step) {
        let path = self.state().path;
        let inside = self.paths.prepend(step, path);
        if let (Step::Result(Some(call)) | Step::Output(_, Some(call)), true) = (step, body.is_dynamic) {
            self.await_answers(call);
        }
        match (body[function].kind, step) {
            (Kind::Function | Kind::Unknown, _) => self.value(at.to(function), inside, None),
            // A signal is read by calling it.
            (_, Step::Result(_)) => self.value(at.to(function), path, None),
            _ => {}
        }
    }
}
