//! What is written to a place through its other names: one step forward, to whatever takes a handle.
//!
//! A closure is followed the same way, and what it is called with counts as written to its parameter.

use ruling_ir::{Access, Body, Call, Effect, Field, Invoke, Kind, NodeId, Op, Sharing, Used, Write};

use super::Search;
use super::aliases::Alias;
use super::entries::Exit;
use super::paths::{Goal, Path, Step};
use super::state::{Door, Handle, HandleId, HandleKind, Question, Writers};
use super::trace::Hop;
use crate::facts::Point;
use crate::targets::Role;

/// A handle that lies deeper in a value is sought in every value of that type, or anywhere in this one.
pub(super) const MAX_DEPTH: usize = 4;
/// With no types, it is sought wherever a field of one of those names is read.
pub(super) const MAX_DYNAMIC_DEPTH: usize = 3;
pub(super) const BORROWED: HandleKind = HandleKind::Place(Sharing::Borrowed);
pub(super) const SHARED: HandleKind = HandleKind::Place(Sharing::Shared);
pub(super) const DATA: HandleKind = HandleKind::Place(Sharing::Data);

pub(super) const OBJECT: Handle = Handle { within: Path::WHOLE, kind: HandleKind::Place(Sharing::Object) };

impl Search<'_, '_, '_> {
    pub(super) fn handle_id(&mut self, handle: Handle) -> HandleId {
        HandleId(self.handles.insert_full(handle).0 as u32)
    }

    pub(super) fn follow_handle(&mut self, at: Point, within: Path, kind: HandleKind, path: Path, hop: Option<Hop>) {
        let question = Question::Uses(at, self.handle_id(Handle { within, kind }));
        self.ask(question, path, hop);
    }

    fn carry(&mut self, at: Point, handle: Handle) {
        self.follow_handle(at, handle.within, handle.kind, self.state().path, None);
    }

    /// Turns forward at a cell, to find what is written to it.
    pub(super) fn turn(&mut self, cell: Point, body: &Body, sharing: Sharing) {
        let (path, kind) = (self.state().path, body[cell.node].kind);
        // Nobody changes plain data through another name to set an address or a callback.
        if sharing == Sharing::Data && !self.goal().is_value() {
            return;
        }
        if sharing == Sharing::Shared && self.is_widespread(kind, path) {
            self.ask_any_of_type(kind, Writers::Writes);
            return;
        }
        let handle = Handle { within: Path::WHOLE, kind: HandleKind::Place(sharing) };
        self.aliases_of_cell(cell, body, handle).iter().for_each(|&alias| self.go_on(cell, body, alias));
    }

    /// The same for a cell that a declared field holds, in a value whose making is not in sight.
    pub(super) fn turn_inside(&mut self, at: Point, path: Path) {
        if let Some((Handle { within, kind }, rest)) = self.shared_part(path) {
            self.follow_handle(at, within, kind, rest, None);
        }
    }

    /// The same where that field is given its value.
    pub(super) fn turn_at_field(&mut self, at: Point, path: Path) {
        if matches!(self.paths.first(path), Some(Step::Field(Field { sharing: Some(_), .. }))) {
            self.turn_inside(at, path);
        }
    }

    pub(super) fn has_shared_field(&self, path: Path) -> bool {
        self.paths.steps(path).any(|(step, _)| sharing_of(step).is_some())
    }

    /// Splits a path after its first field that is declared to hold a handle.
    pub(super) fn shared_part(&mut self, path: Path) -> Option<(Handle, Path)> {
        let mut steps = self.paths.steps(path).enumerate();
        let (depth, sharing, rest) = steps.find_map(|(depth, (step, rest))| Some((depth, sharing_of(step)?, rest)))?;
        drop(steps);
        let outer: Vec<_> = self.paths.steps(path).take(depth + 1).map(|(step, _)| step).collect();
        Some((
            Handle { within: self.paths.of_steps(&outer, Goal::Value(None)), kind: HandleKind::Place(sharing) },
            rest,
        ))
    }

    pub(super) fn uses(&mut self, at: Point, handle: Handle) {
        let (body, path) = (self.facts.body(at.body), self.state().path);
        if !self.may_hold(body[at.node].kind, handle) {
            return;
        }
        if body.is_dynamic && self.paths.depth(handle.within) > MAX_DYNAMIC_DEPTH && self.through_name(handle, path) {
            return;
        }
        let is_lost = self.paths.depth(handle.within) >= MAX_DEPTH || self.is_widespread(Kind::Unknown, handle.within);
        if is_lost && self.through_field(handle.within, handle.kind, path) {
            return;
        }
        if body.is_dynamic && self.state().entry.is_none() && !matches!(body[at.node].op, Op::Publish(..)) {
            for &(from, alias) in self.reach(at, handle).iter().flat_map(|ends| ends.iter()) {
                self.go_on(from, self.facts.body(from.body), alias);
            }
            return;
        }
        let id = self.handle_id(handle);
        let output = body.frame.outputs.iter().position(|&output| output == Some(at.node));
        match (output, &body[at.node].op) {
            _ if at.node == body.frame.result => return self.give_back(at, Exit::Result(id), handle),
            // What a caller lent is not taken back as a handle.
            (Some(_), _) if handle.kind == BORROWED && self.is_bare(handle) => return,
            (Some(index), _) => return self.give_back(at, Exit::Output(index as u16, id), handle),
            (_, Op::Publish(store, _)) => {
                for to in self.partners(Used::Received(*store), body[at.node].kind) {
                    self.ask_anywhere(Question::Uses(to, id), path, None);
                }
            }
            _ => {}
        }
        self.aliases(at, body, handle).iter().for_each(|&alias| self.go_on(at, body, alias));
    }

    fn may_hold(&mut self, kind: Kind, handle: Handle) -> bool {
        let is_closure = matches!(handle.kind, HandleKind::Closure(..));
        // The field that a place is in says what can be written to it.
        if let Some((Step::Field(field), _)) = self.paths.steps(handle.within).last()
            && !is_closure
            && self.goal().is_value()
            && !self.may_be_in(field, self.state().path)
        {
            return false;
        }
        match (kind, self.paths.first(handle.within)) {
            (_, Some(Step::Field(field @ Field { holder: Some(holder), .. }))) => {
                [Kind::Unknown, Kind::Function, Kind::Record(holder.ty)].contains(&kind) && self.contents(field).handles
            }
            (_, Some(Step::Field(_) | Step::Anywhere)) if kind.is_atom() => false,
            (Kind::Unknown | Kind::Function, None) => true,
            (_, None) if is_closure => false,
            // A handle has the kind of what it leads to.
            (_, None) => match self.paths.first(self.state().path) {
                Some(Step::Field(Field { holder: Some(holder), .. })) => kind == Kind::Record(holder.ty),
                _ => true,
            },
            _ => true,
        }
    }

    fn give_back(&mut self, at: Point, exit: Exit, handle: Handle) {
        if let Some(entry) = self.entry_for(None) {
            return self.leave(entry, exit);
        }
        let Some(callers) = self.users(Used::Function(self.facts.function(at.body).as_written())) else { return };
        if callers.are_open {
            self.escape(handle);
        }
        callers.points.iter().for_each(|&call| self.leave_to(call, exit, self.state().path, None));
    }

    /// A handle goes to code that is not in sight, and may come back anywhere.
    pub(super) fn escape(&mut self, handle: Handle) {
        if !self.through_field(handle.within, handle.kind, self.state().path)
            && matches!(handle.kind, HandleKind::Place(_))
        {
            self.ask_any_of_type(Kind::Unknown, Writers::Writes);
        }
    }

    /// Whether the value may be the handle itself.
    pub(super) fn is_bare(&self, handle: Handle) -> bool {
        matches!(self.paths.first(handle.within), None | Some(Step::Anywhere))
    }

    fn go_on(&mut self, start: Point, body: &Body, alias: Alias) {
        let (from, at, handle) = match alias {
            Alias::Onward(node, handle) => return self.carry(start.to(node), handle),
            Alias::Used { from, user, handle } => (start.to(from), start.to(user), handle),
        };
        match &body[at.node].op {
            Op::Any(_) if self.through_field(handle.within, handle.kind, self.state().path) => {}
            Op::Part(..) if matches!(handle.kind, HandleKind::Closure(..)) => {}
            Op::Part(_, field) => {
                if let Some(path) = self.in_field(handle, *field) {
                    let kind = if body.is_dynamic { DATA } else { BORROWED };
                    self.guessing(self.meets_by_chance(self.state().path, *field), |search| {
                        search.follow_handle(at, Path::WHOLE, kind, path, None)
                    });
                }
            }
            Op::Write(write) if write.place == from.node => self.written_through(at, body, write, handle),
            Op::Write(write) => self.moved(at, body, write, handle),
            Op::Invoke(invoke) => self.in_invocation(from, at, invoke, handle),
            Op::Call(call) => self.in_call(from, at, call, handle),
            _ => self.carry(at, handle),
        }
    }

    /// What is sought in a field of the place that a handle leads to.
    fn in_field(&mut self, handle: Handle, field: Field) -> Option<Path> {
        let is_content = handle.kind == HandleKind::Place(Sharing::Boxed) && field.name == Field::boxed().name;
        let inside = if is_content { Some(self.state().path) } else { self.inside(self.state().path, field).0 };
        inside.filter(|&inside| self.has_room_for_error(field, inside))
    }

    fn written_through(&mut self, at: Point, body: &Body, write: &Write, handle: Handle) {
        let path = self.state().path;
        let wanted = match (handle.kind, write.field) {
            (HandleKind::Place(_), Some(field)) => self.in_field(handle, field),
            (HandleKind::Place(_), None) => Some(path),
            // An unknown method of a callback may call it.
            (HandleKind::Closure(..), _) => {
                Some(path).filter(|_| matches!(body[write.value].op, Op::Returned { call, .. } if body.call(call).is_some_and(|call| call.effect == Effect::Unknown)))
            }
        };
        if let Some(wanted) = wanted {
            let hop = match write.field {
                Some(field) => field.is_named().then_some(Hop::Stores(at, field)),
                None => (handle.kind != BORROWED || !is_local_loan(body, write.place)).then_some(Hop::Shares(at)),
            };
            let is_guess = write.field.is_some_and(|field| self.meets_by_chance(path, field));
            self.guessing(is_guess, |search| search.value(at.to(write.value), wanted, hop));
        }
    }

    /// A handle is put in a place, from where it may be written through.
    fn moved(&mut self, at: Point, body: &Body, write: &Write, mut handle: Handle) {
        let is_handed_back = body.is_handed_back(write);
        // A changed part goes back into its holder, which the handle is followed through anyway.
        if is_handed_back && write.field.is_some() && handle == (Handle { within: Path::WHOLE, kind: BORROWED }) {
            return;
        }
        // Opening the cell that it is put in does not open it.
        if handle.kind == SHARED && handle.within == Path::WHOLE && write.field.is_none() && !is_handed_back {
            handle.kind = HandleKind::Place(Sharing::Connected);
        }
        let handle = write.field.map_or(handle, |field| self.put_in(Step::Field(field), handle));
        self.carry(at, handle);
        if body.is_dynamic {
            return self.store_handle(at.to(write.place), handle, self.state().path, self.state().entry);
        }
        // A plain field's holder is written next, and a loan ends where it was made.
        let is_plain_field = matches!(body[write.place].op, Op::Part(_, Field { holder: Some(_), sharing: None, .. }));
        let is_found_by_field = self.is_widespread(Kind::Unknown, handle.within);
        if !is_plain_field
            && !is_found_by_field
            && !write.is_private
            && handle.kind != BORROWED
            && (!is_handed_back || write.field.is_some())
        {
            self.await_location(at.to(write.place), handle, None, self.state().path);
        }
    }

    fn in_invocation(&mut self, from: Point, at: Point, invoke: &Invoke, handle: Handle) {
        for (argument, index) in invoke.arguments.iter().zip(0..).filter(|(one, _)| one.value == from.node) {
            if handle == OBJECT && self.follows_callee(at, invoke) {
                // A reducer's other argument may come by another call of it.
                let written = self.paths.prepend(Step::Output(index, None), self.state().path);
                self.value(at.to(invoke.function), written, None);
            } else if argument.access != Access::Changes || handle.kind != BORROWED {
                self.await_location(at.to(invoke.function), handle, Some(index), self.state().path);
            }
        }
        if invoke.function != from.node {
            return;
        }
        let index = match handle.kind {
            _ if !self.is_bare(handle) => return,
            HandleKind::Closure(index, site) if site.is_none_or(|site| site == at) => index,
            HandleKind::Closure(..)
            | HandleKind::Place(Sharing::Borrowed | Sharing::Object | Sharing::Data | Sharing::Boxed) => return,
            // A signal is written by calling it. A cell that holds a function is not.
            HandleKind::Place(_) if self.facts.body(at.body)[from.node].kind == Kind::Function => return,
            HandleKind::Place(_) => 0,
        };
        if let Some(argument) = invoke.arguments.get(usize::from(index)) {
            self.value(at.to(argument.value), self.state().path, Some(Hop::CallsBack(at)));
        }
    }

    /// Whether to ask a function value what it writes to an object, which keeps the calls of a wrapper apart. Once is
    /// enough for one path, since functions that are written to objects would make it ever longer.
    fn follows_callee(&self, at: Point, invoke: &Invoke) -> bool {
        let body = self.facts.body(at.body);
        self.seeks_target(self.state().path) && body.is_dynamic && body.closure_behind(invoke.function).is_none()
    }

    fn in_call(&mut self, from: Point, at: Point, call: &Call, handle: Handle) {
        for (argument, index) in call.arguments.iter().zip(0..).filter(|(one, _)| one.value == from.node) {
            let is_receiver = index == 0 && call.has_receiver();
            let is_callback = self.facts.body(at.body)[from.node].kind == Kind::Function;
            let is_lent = handle.kind == BORROWED && handle.within == Path::WHOLE;
            // A target may answer through a callback or a channel, or into a buffer.
            let takes_answer = !is_receiver
                && match handle.kind {
                    HandleKind::Closure(..) if self.facts.body(at.body).is_dynamic => true,
                    HandleKind::Place(Sharing::Shared | Sharing::Object | Sharing::Data | Sharing::Boxed) => false,
                    _ => self.is_bare(handle) && (!is_lent || argument.access == Access::Takes),
                };
            match (call.effect, argument.access) {
                (Effect::Row, _) | (_, Access::Plain | Access::Calls) => {}
                (_, Access::Reads | Access::Changes) if is_lent => {}
                _ if (takes_answer || self.roles.of_call(call) == Role::Gate) && self.ends_at(at, call) => {}
                // The call itself shows where a framework passes a value on to.
                (Effect::Body, _) if !is_callback && call.functions().iter().all(|&one| self.is_kept(one, index)) => {}
                (Effect::Body, _) => {
                    let door = Door::Parameter(index, self.handle_id(handle));
                    self.enter_callees(at, call, door);
                }
                (Effect::Unknown, _) => {
                    if index == 0 && !self.facts.body(at.body).is_dynamic {
                        self.carry(at, handle);
                    }
                    if !is_receiver && !is_lent {
                        self.escape(handle);
                    }
                }
            }
        }
    }
}

pub(super) fn is_loan(body: &Body, node: NodeId) -> bool {
    matches!(body[node].op, Op::Cell(_, Sharing::Borrowed))
}

fn sharing_of(step: Step) -> Option<Sharing> {
    if let Step::Field(field) = step { field.sharing } else { None }
}

/// Whether a place is a reference that its own function has just made, which is not worth a step of a trace.
fn is_local_loan(body: &Body, place: NodeId) -> bool {
    let inner = |&node: &NodeId| match body[node].op {
        Op::Pass(inner) | Op::Returned { value: inner, .. } | Op::Unwrap(_, inner) | Op::Wrap(_, inner) => Some(inner),
        _ => None,
    };
    std::iter::successors(Some(place), inner).any(|node| is_loan(body, node))
}
