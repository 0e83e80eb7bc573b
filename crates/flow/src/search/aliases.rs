//! Where a handle gets to within one function. That is the same whatever is sought, so it is worked out once, and only
//! the nodes at which something can happen become questions.

use std::rc::Rc;

use ruling_ir::{Access, Body, Effect, Field, Kind, Meeting, NodeId, Op, Sharing, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Search;
use super::handles::{BORROWED, DATA, MAX_DEPTH, MAX_DYNAMIC_DEPTH, SHARED};
use super::paths::{Goal, Path, Step};
use super::state::{Handle, HandleKind};
use crate::facts::Point;

/// How many parts deep a place is looked into, to see that nothing is done with it.
const LOOK_AHEAD: usize = 4;

#[derive(Default)]
pub struct Aliases(FxHashMap<(Point, Readers, Handle), Rc<[Alias]>>);

/// The ends of a cell that can only read it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Readers {
    Followed,
    Skipped,
}

#[derive(Clone, Copy)]
pub enum Alias {
    /// The search goes on from this node with a question of its own.
    Onward(NodeId, Handle),
    /// `user` does something with the handle that is in `from`.
    Used { from: NodeId, user: NodeId, handle: Handle },
}

impl Search<'_, '_, '_> {
    pub(super) fn aliases(&mut self, start: Point, body: &Body, handle: Handle) -> Rc<[Alias]> {
        self.aliases_within((start, Readers::Followed), body, handle, LOOK_AHEAD)
    }

    pub(super) fn aliases_of_cell(&mut self, cell: Point, body: &Body, handle: Handle) -> Rc<[Alias]> {
        self.aliases_within((cell, Readers::Skipped), body, handle, LOOK_AHEAD)
    }

    fn aliases_within(
        &mut self,
        (start, readers): (Point, Readers),
        body: &Body,
        handle: Handle,
        look_ahead: usize,
    ) -> Rc<[Alias]> {
        if let Some(known) = self.aliases.0.get(&(start, readers, handle)) {
            return Rc::clone(known);
        }
        let (mut found, mut pending, mut seen, mut carried) =
            (Vec::new(), vec![(start.node, handle)], FxHashSet::default(), Vec::new());
        while let Some((from, handle)) = pending.pop() {
            let is_skipped = |user: NodeId| {
                readers == Readers::Skipped && from == start.node && matches!(body[user].op, Op::Content(_))
            };
            for &user in body.users(from).iter().filter(|&&user| !is_skipped(user)) {
                if self.is_used_by(body, from, user, handle, &mut carried)
                    && !self.is_idle_part(start.to(user), body, handle, look_ahead)
                {
                    found.push(Alias::Used { from, user, handle });
                }
                for handle in carried.drain(..).filter(|&handle| seen.insert((user, handle))) {
                    match body[user].kind {
                        kind if kind.is_atom()
                            && body.is_dynamic
                            && !matches!(self.paths.first(handle.within), Some(Step::Side(_))) => {}
                        // Only a cycle nests it so deep with no name to find it by.
                        _ if body.is_dynamic && self.paths.first(handle.within) == Some(Step::Anywhere) => {}
                        // Going back may enter a closure anew, and a type may rule the handle out or widen it.
                        _ if user < from || self.needs_own_question(body, user, handle) => {
                            found.push(Alias::Onward(user, handle))
                        }
                        _ => pending.push((user, handle)),
                    }
                }
            }
        }
        Rc::clone(self.aliases.0.entry((start, readers, handle)).or_insert(found.into()))
    }

    fn needs_own_question(&self, body: &Body, node: NodeId, handle: Handle) -> bool {
        !matches!(body[node].kind, Kind::Unknown | Kind::Function)
            || self.paths.typed_field(handle.within).is_some()
            || (body.is_dynamic && self.paths.depth(handle.within) > MAX_DYNAMIC_DEPTH)
            || matches!(body[node].op, Op::Publish(..))
            || node == body.frame.result
            || body.frame.outputs.contains(&Some(node))
    }

    fn is_idle_part(&mut self, at: Point, body: &Body, handle: Handle, look_ahead: usize) -> bool {
        let part = Handle { within: Path::WHOLE, kind: DATA };
        body.is_dynamic
            && matches!(body[at.node].op, Op::Part(..))
            && handle.within == Path::WHOLE
            && (body[at.node].kind.is_atom()
                || (look_ahead > 0
                    && self.aliases_within((at, Readers::Followed), body, part, look_ahead - 1).is_empty()))
    }

    /// Also says which handles `user` then holds.
    fn is_used_by(
        &mut self,
        body: &Body,
        from: NodeId,
        user: NodeId,
        handle: Handle,
        carried: &mut Vec<Handle>,
    ) -> bool {
        let (op, is_only_handle) = (&body[user].op, handle.within == Path::WHOLE);
        let (first, is_closure) = (self.paths.first(handle.within), matches!(handle.kind, HandleKind::Closure(..)));
        match op {
            _ if handle.kind == DATA && !follows_data(body, user, from, first) => {}
            Op::NoFunction(_) if matches!(first, Some(Step::Result(_))) || (is_only_handle && is_closure) => {}
            Op::Copy(_) | Op::Convert(_) if is_only_handle && handle.kind == BORROWED => {}
            Op::Open(_) if is_only_handle && handle.kind == SHARED => carried.push(Handle { kind: BORROWED, ..handle }),
            Op::Returned { value, .. } if *value != from => {}
            Op::Cell(_, Sharing::Boxed) => carried.extend([Some(handle), self.in_box(handle)].into_iter().flatten()),
            Op::Pass(_)
            | Op::Merge(_)
            | Op::Choice(_)
            | Op::Convert(_)
            | Op::Cell(..)
            | Op::Content(_)
            | Op::Open(_)
            | Op::Copy(_)
            | Op::NoFunction(_)
            | Op::Publish(..)
            | Op::Across(..)
            | Op::Returned { .. }
            | Op::Wrap(Side::Success, _)
            | Op::Unwrap(Side::Success, _) => carried.push(handle),
            Op::Wrap(..) if body.is_dynamic => {}
            Op::Wrap(side, _) => carried.push(self.put_in(Step::Side(*side), handle)),
            Op::Unwrap(side, _) => carried.extend(self.taken_out(Step::Side(*side), handle)),
            Op::Closure(_) => carried.push(self.put_in(Step::Result(None), handle)),
            Op::Part(_, field) => return self.is_part_of_place(*field, handle, carried),
            Op::Build(build) => {
                for &(field, _) in build.fields.iter().filter(|given| given.1 == from) {
                    carried.push(self.put_in(Step::Field(field), handle));
                }
                // A copy of an object is another object.
                if build.rest == Some(from)
                    && !(is_only_handle && matches!(handle.kind, HandleKind::Place(sharing) if sharing.is_object()))
                {
                    carried.push(Handle { within: self.paths.untagged(handle.within), ..handle });
                }
            }
            Op::Write(write) if write.place == from => {
                let is_replaced =
                    |field: Field| matches!(first, Some(Step::Field(holding)) if holding.meets(field) == Meeting::Same);
                carried.extend((!write.field.is_some_and(is_replaced) || body.is_handed_back(write)).then_some(handle));
                return self.is_bare(handle);
            }
            Op::Invoke(invoke) => {
                let is_called = invoke.function == from;
                carried.extend(is_called.then(|| self.taken_out(Step::Result(None), handle)).flatten());
                return (is_called && self.is_bare(handle))
                    || invoke.arguments.iter().any(|argument| argument.value == from);
            }
            Op::Call(call) => {
                let takes = |access| !matches!(access, Access::Plain | Access::Calls);
                return call.effect != Effect::Row
                    && call.arguments.iter().any(|one| one.value == from && takes(one.access));
            }
            Op::Any(_) | Op::Write(_) => return true,
            _ => {}
        }
        false
    }

    /// A part of a place is a place.
    fn is_part_of_place(&mut self, field: Field, handle: Handle, carried: &mut Vec<Handle>) -> bool {
        match (self.paths.split(handle.within), handle.kind) {
            (Some((Step::Field(holding), within)), _) => match holding.meets(field) {
                Meeting::Same | Meeting::Perhaps => carried.push(Handle { within, ..handle }),
                Meeting::Apart => {}
                Meeting::Askew if holding.is_position() && within == Path::WHOLE => return true,
                Meeting::Askew if holding.is_position() => {
                    return self.is_part_of_place(field, Handle { within, ..handle }, carried);
                }
                Meeting::Askew => carried.push(handle),
            },
            (None, HandleKind::Place(_)) => return true,
            _ => carried.extend(self.taken_out(Step::Field(field), handle)),
        }
        false
    }

    /// A box is read with its field or without.
    fn in_box(&mut self, handle: Handle) -> Option<Handle> {
        let field = Step::Field(Field::boxed());
        (self.paths.first(handle.within) != Some(field) && handle.kind != DATA).then(|| self.put_in(field, handle))
    }

    pub(super) fn put_in(&mut self, step: Step, handle: Handle) -> Handle {
        let is_lost =
            self.paths.depth(handle.within) > MAX_DEPTH || self.paths.first(handle.within) == Some(Step::Anywhere);
        let within = match step {
            Step::Field(Field { holder: Some(_), .. }) if is_lost => {
                self.paths.of_steps(&[step, Step::Anywhere], Goal::Value(None))
            }
            _ if is_lost => self.paths.prepend(Step::Anywhere, Path::WHOLE),
            _ => self.paths.prepend(step, handle.within),
        };
        Handle { within, ..handle }
    }

    /// `None` unless this step is the one that the handle lies behind.
    fn taken_out(&self, step: Step, handle: Handle) -> Option<Handle> {
        match self.paths.split(handle.within)? {
            (first, within) if first == step => Some(Handle { within, ..handle }),
            (first, _) => (first == Step::Anywhere).then_some(handle),
        }
    }
}

/// Whether plain data is followed into a node that takes it, or that takes a record with it in at `first`.
fn follows_data(body: &Body, user: NodeId, from: NodeId, first: Option<Step>) -> bool {
    // Nearly every list is made from another, so the new one is followed only in the function that makes it.
    let is_listed = matches!(first, Some(Step::Field(field)) if field.is_element());
    match &body[user].op {
        Op::Build(build) => {
            let takes = |field: Field| {
                if field.is_element() { first.is_none() || is_listed } else { first.is_none() && field.is_named() }
            };
            (build.rest == Some(from)) || build.fields.iter().any(|one| one.1 == from && takes(one.0))
        }
        Op::Write(write) => write.place == from,
        Op::Call(call) => call.effect == Effect::Body && !is_listed,
        Op::Invoke(invoke) => invoke.function != from && body.closure_behind(invoke.function).is_some(),
        Op::Closure(_) | Op::Wrap(..) | Op::Cell(_, Sharing::Shared) => false,
        Op::Publish(..) => !is_listed,
        _ => !is_listed || user != body.frame.result,
    }
}
