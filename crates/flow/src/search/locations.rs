//! A handle that is put in a cell, or passed to a function value, goes on from wherever that cell or closure is.
//!
//! Finding them is a question of its own, asked once for each place and outside any call. That keeps a handle in a
//! handle in a handle from making ever longer questions.

use ruling_ir::{Op, Sharing};
use rustc_hash::FxHashMap;

use super::Search;
use super::graph::StateId;
use super::paths::{Goal, Path};
use super::state::{Handle, Question};
use crate::facts::Point;

#[derive(Default)]
pub struct Locations(FxHashMap<Point, Location>);

#[derive(Default)]
struct Location {
    found: Vec<Found>,
    waiting: Vec<Waiting>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Cell(Point),
    Closure(Point),
    /// It comes from code that is not in sight.
    Outside,
}

#[derive(Clone, Copy)]
struct Waiting {
    state: StateId,
    handle: Handle,
    sought: Path,
    /// The argument that the handle is, if the place is called.
    argument: Option<u16>,
}

impl Search<'_, '_, '_> {
    pub(super) fn await_location(&mut self, place: Point, handle: Handle, argument: Option<u16>, sought: Path) {
        let body = self.facts.body(place.body);
        if let Some((closure, index)) = body.closure_behind(place.node).filter(|_| body.is_dynamic).zip(argument) {
            let parameter = body.frame_of(Some(closure)).parameters.get(usize::from(index));
            return parameter
                .into_iter()
                .for_each(|&node| self.follow_handle(place.to(node), handle.within, handle.kind, sought, None));
        }
        // Far from a site, the field that holds a handle tells as much as its cell, and costs no further search.
        let is_far = !self.paths.goal(sought).is_value() || self.state().hand_overs > 0;
        let is_in_field = is_far && self.through_field(handle.within, handle.kind, sought);
        if is_in_field || matches!(self.paths.goal(sought), Goal::Location(_)) {
            return;
        }
        let path = self.paths.whole(Goal::Location(place));
        self.ask_anywhere(Question::Origin(place), path, None);
        let (waiting, location) =
            (Waiting { state: self.current, handle, argument, sought }, self.locations.0.entry(place).or_default());
        location.waiting.push(waiting);
        location.found.clone().into_iter().for_each(|found| self.arrive(waiting, found));
    }

    /// Whether a point is in the function of the place that is sought, or in one that it calls. A loan from further
    /// away has been put in a field, and is found by that.
    pub(super) fn is_near_sought_place(&self, at: Point) -> bool {
        let Goal::Location(place) = self.goal() else { return false };
        at.body == place.body || self.entry_for(None).is_some_and(|entry| self.is_entered_from(entry, place.body))
    }

    pub(super) fn located(&self, place: Point) -> Vec<Found> {
        self.locations.0.get(&place).map(|location| location.found.clone()).unwrap_or_default()
    }

    pub(super) fn seeks_place(&self) -> bool {
        matches!(self.goal(), Goal::Location(_)) && self.paths.depth(self.state().path) == 0
    }

    /// Notes a location, if the current question seeks one.
    pub(super) fn locate(&mut self, found: Found) {
        let (Goal::Location(place), depth) = (self.goal(), self.paths.depth(self.state().path)) else { return };
        let location = self.locations.0.entry(place).or_default();
        if (depth == 0 || found == Found::Outside) && !location.found.contains(&found) {
            location.found.push(found);
            location.waiting.clone().into_iter().for_each(|waiting| self.arrive(waiting, found));
        }
    }

    fn arrive(&mut self, Waiting { state, handle, argument, sought }: Waiting, found: Found) {
        let outer = (std::mem::replace(&mut self.current, state), std::mem::take(&mut self.new_guesses));
        let onward = match (found, argument) {
            (Found::Cell(cell), None) => self.readers(cell),
            (Found::Closure(closure), Some(index)) => {
                let body = self.facts.body(closure.body);
                Vec::from_iter(
                    body.frame_of(Some(closure.node)).parameters.get(usize::from(index)).map(|&node| closure.to(node)),
                )
            }
            (Found::Outside, _) => {
                self.through_field(handle.within, handle.kind, sought);
                Vec::new()
            }
            _ => Vec::new(),
        };
        for at in onward {
            for handle in self.as_read_from(at, handle) {
                let question = Question::Uses(at, self.handle_id(handle));
                self.ask_anywhere(question, sought, None);
            }
        }
        (self.current, self.new_guesses) = outer;
    }

    /// What is sent on a channel comes out at its other end only.
    fn readers(&self, cell: Point) -> Vec<Point> {
        let body = self.facts.body(cell.body);
        let ends = body.users(cell.node).iter().filter(|&&user| matches!(body[user].op, Op::Content(_)));
        let ends: Vec<_> = ends.map(|&end| cell.to(end)).collect();
        if matches!(body[cell.node].op, Op::Cell(_, Sharing::Connected)) && !ends.is_empty() {
            ends
        } else {
            vec![cell]
        }
    }
}
