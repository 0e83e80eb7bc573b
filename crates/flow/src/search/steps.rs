//! From one question to the next, past whatever is barred, can hold nothing or only passes a value on.

use ruling_ir::{Kind, Meeting, Op};

use super::graph::StateId;
use super::libraries::maker_of_client;
use super::paths::{self, Goal, Path, Setting, Step};
use super::state::{Question, State};
use super::trace::Hop;
use super::{Search, handles};
use crate::facts::{BodyId, Point};

/// Nodes are skipped within a stretch of so many, so that the sites along one long chain share their walk.
const STRETCH: u32 = 1024;

impl Search<'_, '_, '_> {
    pub(super) fn ask(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        self.follow(State { question, path, ..self.state() }, hop);
    }

    /// Asks outside any call, as storage that many functions share requires.
    pub(super) fn ask_anywhere(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        let path = self.paths.at_any_call(path);
        self.ask_outside(question, path, hop);
    }

    pub(super) fn ask_outside(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        let is_store = matches!(question, Question::Field(..) | Question::Reads(..));
        let from_store = matches!(self.state().question, Question::Field(..));
        let hand_overs = self.state().hand_overs + u8::from(is_store && !from_store);
        let is_allowed = self.max_hand_overs.is_none_or(|limit| hand_overs <= limit);
        if is_allowed && self.paths.goal(path) != Goal::Code(Setting::Framework) {
            let hand_overs = if self.max_hand_overs.is_some() { hand_overs } else { hand_overs.min(1) };
            self.follow(State { question, path, entry: None, hand_overs, ..self.state() }, hop);
        }
    }

    /// Makes the current state lead to another, unless that is barred or can hold nothing.
    pub(super) fn follow(&mut self, mut state: State, hop: Option<Hop>) -> Option<StateId> {
        let from = self.state();
        let is_value = self.paths.goal(state.path).is_value();
        let is_site = matches!(from.question, Question::Site(_));
        if let Some(body) =
            state.question.body().filter(|&body| is_value && !is_site && from.question.body() != Some(body))
            && self.is_barred(body)
            && !matches!(state.question, Question::Runs(_, Some(_), _))
        {
            return None;
        }
        if let Question::Origin(at) = state.question {
            let path = self.with_siblings(at, state.path);
            let (at, path) = self.settled(at, path, is_site)?;
            (state.question, state.path) = (Question::Origin(at), path);
        }
        if is_value && !is_site && self.enters_barred_closure(from.question, state.question) {
            return None;
        }
        state.entry = self.entry_around(state);
        state.path = self.bounded(state, hop)?;
        state.guesses = self.fewest_guesses(state)?;
        // What is asked on the side is no part of a route, but for the closure that it finds.
        let hop = hop.filter(|hop| self.paths.goal(from.path).is_value() || hop.may_end_aside());
        let id = self.graph.connect(self.current, state, hop);
        if let Question::Origin(at) = state.question
            && is_value
            && self.barriers.watched.contains(&at)
        {
            self.watched.push((at, id));
        }
        Some(id)
    }

    pub(super) fn is_barred(&mut self, body: BodyId) -> bool {
        !self.barriers.functions.is_empty() && {
            let written = self.facts.id(self.facts.function(body).as_written());
            self.barriers.functions.contains(&written)
        }
    }

    fn enters_barred_closure(&self, from: Question, to: Question) -> bool {
        let place = |question| match question {
            Question::Origin(at) | Question::Uses(at, _) => Some(at),
            Question::Runs(body, Some(closure), _) => {
                Some(Point { body, node: self.facts.body(body).frame_of(Some(closure)).first })
            }
            _ => None,
        };
        let Some(closures) = to.body().and_then(|body| self.barriers.closures.get(&body)) else { return false };
        let Some(to) = place(to) else { return false };
        let (body, from) = (self.facts.body(to.body), place(from).filter(|from| from.body == to.body));
        let holds = |closure, at: Point| body.is_within(closure, at.node);
        closures.iter().any(|&closure| holds(closure, to) && !from.is_some_and(|from| holds(closure, from)))
    }

    /// The first node behind a value that is worth a state of its own.
    fn settled(&mut self, mut at: Point, mut path: Path, mut is_own_value: bool) -> Option<(Point, Path)> {
        let body = self.facts.body(at.body);
        let has_marks = self.marked.contains(&at.body) && self.paths.goal(path).is_value();
        let stretch = at.node.0 / STRETCH;
        loop {
            let node = &body[at.node];
            if has_marks && self.barriers.ends.contains(&at) {
                self.reached.insert(at);
                return None;
            }
            if !node.may_fail && matches!(self.paths.first(path), Some(Step::Side(_))) {
                return None;
            }
            if let Some(tag) = node.tag {
                path = self.paths.tagged(path, tag)?;
            }
            path =
                if body.is_dynamic { self.narrowed_dynamic(node.kind, path) } else { self.narrowed(node.kind, path) }?;
            if has_marks && !std::mem::take(&mut is_own_value) && self.barriers.values.contains(&at) {
                return None;
            }
            at.node = match &node.op {
                _ if at.node.0 / STRETCH != stretch => break,
                _ if has_marks && self.barriers.watched.contains(&at) => break,
                _ if self.source_at(body, at.node, path).is_some() => break,
                _ if matches!(node.kind, Kind::Record(_)) && self.is_on_wire(path) => break,
                _ if self.view_of(node.kind, path).is_some() || self.mismatch(node.kind, path).is_some() => break,
                Op::Constant(_) if !self.has_shared_field(path) => return None,
                Op::Content(inner) if handles::is_loan(body, *inner) => break,
                Op::Open(_) if body.is_dynamic && matches!(self.paths.goal(path), Goal::Location(_)) => break,
                Op::Pass(inner) | Op::Copy(inner) | Op::Open(inner) | Op::Content(inner) | Op::NoFunction(inner) => {
                    *inner
                }
                Op::Merge(all)
                    if let [only] = all[..]
                        && only < at.node =>
                {
                    only
                }
                Op::Write(write)
                    if let (Some(written), Some(Step::Field(wanted))) = (write.field, self.paths.first(path))
                        && wanted.meets(written) == Meeting::Apart =>
                {
                    write.place
                }
                Op::Across(_, inner) if !self.paths.goal(path).is_value() => *inner,
                Op::Returned { .. } if self.paths.first(path) == Some(paths::SUCCESS) => break,
                Op::Returned { .. } if self.paths.depth(path) > 0 && maker_of_client(body, at.node).is_some() => break,
                Op::Returned { call, value } if self.is_plain(body, *call) => *value,
                _ => break,
            };
        }
        Some((at, path))
    }
}
