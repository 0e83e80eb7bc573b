//! Keeps a large search small. It follows one value's field only once some value of that type may hold a target there.
//!
//! That question is asked once for each field, while a journey is made for each value and each path into it. A field
//! gets what it holds from a write or a literal, or else together with its record, from a parser or a target.

use ruling_ir::Field;
use rustc_hash::FxHashMap;

use super::Search;
use super::graph::StateId;
use super::paths::{Goal, Maker, Path, Step};
use super::state::{Question, State, Writers};
use super::trace::Hop;
use crate::facts::Point;

/// The journeys that are held back, by the question that would let them start.
#[derive(Default)]
pub struct Screening(FxHashMap<StateId, Vec<Held>>);

#[derive(Clone, Copy)]
struct Held {
    state: StateId,
    holder: Point,
    path: Path,
    hop: Option<Hop>,
}

impl Search<'_, '_, '_> {
    /// Asks for a path in a field of this value.
    pub(super) fn part(&mut self, holder: Point, field: Field, inner: Path, hop: Option<Hop>) {
        let goal = self.paths.goal(inner);
        let path = self.paths.prepend(Step::Field(field), inner);
        // The address of a request is sought for its own sake, and leads to no target.
        if self.screening.is_none()
            || self.pending(inner).is_some()
            || self.mark_of(field).is_some()
            || field.holder.is_none()
            || !matches!(goal, Goal::Value(_) | Goal::Made(_) | Goal::Address(_))
        {
            return self.value(holder, path, hop);
        }
        let any_value = (Question::Field(self.field_id(field), Writers::All), self.paths.at_any_call(inner));
        let made = self
            .maker(field)
            .filter(|_| goal.is_value())
            .map(|maker| (Question::Origin(holder), self.paths.whole(Goal::Made(maker))));
        for (question, asked) in [any_value].into_iter().chain(made) {
            let state = State::fresh(question, asked);
            if matches!(goal, Goal::Made(_)) {
                self.follow(state, None);
            } else {
                self.hold_for(state, Held { state: self.current, holder, path, hop });
            }
        }
    }

    fn maker(&mut self, field: Field) -> Option<Maker> {
        let record = self.facts.record(field.holder?.ty);
        if record.is_parsed || !record.conversions.is_empty() {
            Some(Maker::TargetOrLibrary)
        } else {
            (!record.is_widespread).then_some(Maker::Target)
        }
    }

    fn hold_for(&mut self, screen: State, held: Held) {
        let screen = self.graph.await_answer(self.current, screen);
        match (self.graph.distance(screen), &mut self.screening) {
            (None, Some(Screening(all))) => all.entry(screen).or_default().push(held),
            _ => self.value(held.holder, held.path, held.hop),
        }
    }

    /// Starts the journeys whose screens have led to a target.
    pub(super) fn release(&mut self) {
        while let Some(screen) = self.graph.next_awaited() {
            for held in self.screening.as_mut().and_then(|all| all.0.remove(&screen)).unwrap_or_default() {
                self.current = held.state;
                self.value(held.holder, held.path, held.hop);
            }
        }
    }
}
