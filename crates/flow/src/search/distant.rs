//! A call of a function that is kept in a static or a store.
//!
//! The search for that function leaves the call's context behind. When the function's answer comes from an argument,
//! the search goes on from each question that asked for it, so that the callers of a wrapper do not mix.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Search;
use super::graph::StateId;
use super::paths::{Path, Step};
use super::state::{Question, State};
use super::trace::Hop;
use crate::facts::Point;

#[derive(Default)]
pub struct Distant {
    calls: FxHashSet<Point>,
    /// By the call, and what is asked of its outcome.
    exchanges: FxHashMap<(Point, Path), Exchange>,
}

#[derive(Default)]
struct Exchange {
    askers: Vec<StateId>,
    answers: Vec<Answer>,
}

/// What to ask of which argument.
#[derive(Clone, Copy)]
struct Answer {
    argument: Point,
    path: Path,
    hop: Option<Hop>,
    guesses: u8,
}

impl Search<'_, '_, '_> {
    /// The current question is about what a call of a value gives, or leaves in an argument.
    pub(super) fn await_answers(&mut self, call: Point) {
        let exchange = self.distant.exchanges.entry((call, self.state().path)).or_default();
        exchange.askers.push(self.current);
        exchange.answers.clone().into_iter().for_each(|answer| self.go_on_from(self.current, answer));
    }

    /// The calls in a path lose their context.
    pub(super) fn leave_calls_behind(&mut self, path: Path) {
        let calls = self.paths.steps(path).filter_map(|step| if let Step::Result(call) = step.0 { call } else { None });
        self.distant.calls.extend(calls);
    }

    pub(super) fn is_distant(&self, call: Point) -> bool {
        self.distant.calls.contains(&call)
    }

    /// The current question has found the function, whose answer comes from this argument of the call.
    pub(super) fn answer_from_afar(&mut self, call: Point, argument: Point, path: Path, hop: Option<Hop>) {
        let state = self.state();
        let asked = self.paths.split(state.path).map(|(_, rest)| (call, rest));
        let Some(exchange) = asked.and_then(|asked| self.distant.exchanges.get_mut(&asked)) else {
            self.follow(State { question: Question::Origin(argument), path, entry: None, ..state }, hop);
            return;
        };
        let answer = Answer { argument, path, hop, guesses: state.guesses };
        exchange.answers.push(answer);
        exchange.askers.clone().into_iter().for_each(|asker| self.go_on_from(asker, answer));
    }

    fn go_on_from(&mut self, asker: StateId, answer: Answer) {
        let outer = (self.current, self.new_guesses);
        (self.current, self.new_guesses) = (asker, answer.guesses.saturating_sub(self.graph.state(asker).guesses));
        self.value(answer.argument, answer.path, answer.hop);
        (self.current, self.new_guesses) = outer;
    }
}
