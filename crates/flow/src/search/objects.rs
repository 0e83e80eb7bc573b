//! A handle that is put in an object goes on from where that object is made. As long as that is plainly this call's,
//! other calls are kept apart. Otherwise the object is sought as any other location.

use ruling_ir::{Body, Field, NodeId, Op, Sharing};
use rustc_hash::FxHashSet;

use super::Search;
use super::entries::Exit;
use super::paths::{Path, Step};
use super::state::{EntryId, Handle, Question, State};
use crate::facts::Point;

/// How far back in its own function an object is sought.
const MAX_LOCAL_STEPS: usize = 256;

impl Search<'_, '_, '_> {
    pub(super) fn store_handle(&mut self, place: Point, handle: Handle, path: Path, entry: Option<EntryId>) {
        let body = self.facts.body(place.body);
        let (mut pending, mut seen, mut is_elsewhere) = (vec![place.node], FxHashSet::default(), false);
        while let Some(node) = pending.pop().filter(|_| seen.len() < MAX_LOCAL_STEPS) {
            match &body[node].op {
                _ if !seen.insert(node) => {}
                Op::Pass(inner) | Op::Returned { value: inner, .. } => pending.push(*inner),
                Op::Merge(all) => pending.extend(all),
                Op::Write(write) => pending.push(write.place),
                Op::Cell(inner, sharing) => {
                    pending.extend((*sharing == Sharing::Data).then_some(*inner));
                    for handle in self.as_read_from(place.to(node), handle) {
                        let question = Question::Uses(place.to(node), self.handle_id(handle));
                        self.follow(State { question, path, entry, ..self.state() }, None);
                    }
                }
                Op::Parameter { closure: None, index } if let Some(entry) = self.entry_for(None) => {
                    let handle = self.handle_id(handle);
                    self.leave_with(entry, Exit::Into(*index, handle), path);
                }
                // The object that has this part is written next.
                Op::Part(whole, _) if node == place.node && self.is_own_object(place.to(*whole), body) => {}
                Op::Build(_) | Op::Constant(_) | Op::Text(_) | Op::Closure(_) | Op::Foreign(_) => {}
                _ => is_elsewhere = true,
            }
        }
        if is_elsewhere || seen.len() >= MAX_LOCAL_STEPS {
            self.await_location(place, handle, None, path);
        }
    }

    /// Whether a value is the object of a method, or a part of that, and so has no name elsewhere that matters.
    fn is_own_object(&self, at: Point, body: &Body) -> bool {
        let earlier = |&node: &NodeId| match &body[node].op {
            Op::Pass(inner) | Op::Part(inner, _) | Op::Cell(inner, Sharing::Data) => Some(*inner),
            Op::Merge(all) => all.first().copied(),
            Op::Write(write) => Some(write.place),
            _ => None,
        };
        let root = std::iter::successors(Some(at.node), earlier).take(MAX_LOCAL_STEPS).last();
        root == body.frame.parameters.first().copied()
            && self.facts.front.qualified_name(self.facts.function(at.body)).is_member
    }

    /// What is put in a box is also read without its field.
    pub(super) fn as_read_from(&self, cell: Point, handle: Handle) -> impl Iterator<Item = Handle> + use<> {
        let is_box = matches!(self.facts.body(cell.body)[cell.node].op, Op::Cell(_, Sharing::Boxed));
        let unboxed =
            self.paths.split(handle.within).filter(|(first, _)| is_box && *first == Step::Field(Field::boxed()));
        [handle].into_iter().chain(unboxed.map(|(_, within)| Handle { within, ..handle }))
    }
}
