//! Stepping into a call and back out.
//!
//! The search steps into a callee once for each thing asked of it, and notes by which doors the answer leaves. That is
//! the callee's summary. Every call that asks the same goes on from its own arguments, so calls never mix.

use indexmap::IndexMap;
use ruling_ir::{Body, Call, Choice, Field, FunctionId, Kind, Name, NodeId, Op, Used};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Search;
use super::graph::StateId;
use super::locations::Found;
use super::paths::{Goal, Path, Setting};
use super::state::{Door, EntryId, HandleId, HandleKind, Question, State, Writers};
use super::trace::Hop;
use crate::facts::{BodyId, Point};

#[derive(Default)]
pub struct Entries {
    all: Vec<Entry>,
    known: FxHashMap<Key, EntryId>,
}

/// What a summary answers. The last two count hand-overs and guesses.
type Key = (Question, Path, Option<Around>, Option<Given>, u8, u8);

struct Entry {
    around: Option<Around>,
    given: Option<Given>,
    callers: Vec<Caller>,
    /// With the guesses made until then, and the state in which each was first taken.
    exits: IndexMap<(Exit, Path, u8), StateId, FxBuildHasher>,
}

/// A closure, and the entry of the code around it.
type Around = (NodeId, Option<EntryId>);

/// A plain variant that a call passes, as in `url(Route::Count)`, and the parameter that gets it.
type Given = (u16, Name);

#[derive(Clone, Copy)]
struct Caller {
    state: StateId,
    resume: Resume,
    hop: Option<Hop>,
}

/// Where the search goes on when it leaves a callee.
#[derive(Clone, Copy)]
pub enum Resume {
    Call(Point),
    Closure {
        closure: Point,
        site: Option<Point>,
    },
    /// A library calls it with this value, or with this field of it, to show or convert that.
    Implicit(Point, Option<Field>),
    /// A call that the project has joined to this handler.
    Joined(Point, BodyId),
    /// No call: a parameter leads on only if one of its fields is meant.
    Outside(BodyId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    Argument(u16),
    Result(HandleId),
    Output(u16, HandleId),
    /// It is put in the object that this parameter is.
    Into(u16, HandleId),
}

impl Search<'_, '_, '_> {
    pub(super) fn enter_callees(&mut self, at: Point, call: &Call, door: Door) {
        for &function in call.functions() {
            let hop = if door == Door::Result { Hop::Returns(at, function) } else { Hop::Fills(at, function) };
            let question = Question::Door(self.facts.id(function), door);
            self.enter(question, self.state().path, Resume::Call(at), Some(hop));
        }
    }

    /// Asks what each of these makes of a value, though no call of it is written.
    pub(super) fn enter_conversions(&mut self, given: Point, functions: &[FunctionId], path: Path) {
        for &function in functions {
            let door = Question::Door(self.facts.id(function), Door::Result);
            self.enter(door, path, Resume::Implicit(given, None), Some(Hop::Returns(given, function)));
        }
    }

    pub(super) fn enter_from_outside(&mut self, result: Point) {
        self.enter(Question::Origin(result), self.shown_at(result), Resume::Outside(result.body), None);
    }

    pub(super) fn enter(&mut self, question: Question, path: Path, resume: Resume, hop: Option<Hop>) {
        let (around, given) = match resume {
            Resume::Closure { closure, .. } => (Some((closure.node, self.state().entry)), None),
            Resume::Call(at) => (None, self.given_at(at)),
            Resume::Implicit(..) | Resume::Joined(..) | Resume::Outside(_) => (None, None),
        };
        let Some(path) = self.bounded_at_door(question, path, hop) else { return };
        // Unless they are limited, they matter only outside any call.
        let hand_overs = if self.max_hand_overs.is_some() || around.is_some() { self.state().hand_overs } else { 0 };
        let guesses = self.state().guesses;
        let Entries { all, known } = &mut self.entries;
        let id = *known.entry((question, path, around, given, hand_overs, guesses)).or_insert_with(|| {
            all.push(Entry { around, given, callers: Vec::new(), exits: IndexMap::default() });
            EntryId(all.len() as u32 - 1)
        });
        if self.follow(State { question, path, entry: Some(id), hand_overs, guesses }, hop).is_some() {
            let (caller, entry) = (Caller { state: self.current, resume, hop }, &mut self.entries.all[id.0 as usize]);
            entry.callers.push(caller);
            entry.exits.clone().into_iter().for_each(|(exit, from)| self.resume(caller, exit, from));
        }
    }

    /// Each path makes an entry of its own, so they are counted together.
    fn bounded_at_door(&mut self, question: Question, path: Path, hop: Option<Hop>) -> Option<Path> {
        if self.paths.depth(path) < 2 || self.entries.known.contains_key(&(question, path, None, None, 0, 0)) {
            return Some(path);
        }
        self.bounded(State { question, path, entry: Some(EntryId(u32::MAX)), ..self.state() }, hop)
    }

    pub(super) fn door(&mut self, body: BodyId, door: Door) {
        let (lowered, path) = (self.facts.body(body), self.state().path);
        let (frame, at) = (&lowered.frame, |node| Point { body, node });
        match door {
            Door::Result => self.value(at(frame.result), path, None),
            Door::Output(index) => match (frame.outputs.get(usize::from(index)), self.entry_for(None)) {
                (Some(&Some(output)), _) => self.value(at(output), path, None),
                (_, entry) => entry.into_iter().for_each(|entry| self.leave(entry, Exit::Argument(index))),
            },
            Door::Parameter(index, handle) => {
                if let Some(&parameter) = frame.parameters.get(usize::from(index)) {
                    self.ask(Question::Uses(at(parameter), handle), path, None);
                }
            }
        }
    }

    pub(super) fn parameter(&mut self, at: Point, kind: Kind, index: u16) {
        let (function, State { path, hand_overs, .. }) = (self.facts.function(at.body).as_written(), self.state());
        // What a framework was given and has stored belongs to the call that gave it, which shows where it goes.
        let is_astray = match self.goal() {
            Goal::Code(Setting::Framework) => true,
            goal => (hand_overs > 0 || matches!(goal, Goal::Location(_))) && self.entry_for(None).is_none(),
        };
        if is_astray && self.is_kept(function, index) {
            return;
        }
        if let Some(entry) = self.entry_for(None) {
            return self.leave(entry, Exit::Argument(index));
        }
        // An application's state has far fewer writes than journeys.
        if self.is_widespread(kind, path) && !self.is_parsed_whole(kind, path) {
            self.ask_any_of_type(kind, Writers::WritesAndLiterals);
            return;
        }
        let Some(callers) = self.users(Used::Function(function)) else { return };
        self.joined_callers(at.body, index);
        if callers.are_open {
            self.lose_address();
            self.ask_any_of_type(kind, Writers::WritesAndLiterals);
            self.locate(Found::Outside);
            self.unseen_function();
        }
        for &call in callers.points.iter() {
            if let Some(argument) = self.argument(call, index) {
                self.follow(
                    State { question: Question::Origin(argument), path, entry: None, ..self.state() },
                    Some(Hop::Passes(call, function)),
                );
            }
        }
    }

    pub(super) fn is_kept(&self, function: FunctionId, parameter: u16) -> bool {
        self.facts.front.framework_parameters(function).is_some_and(|kept| kept.contains(&parameter))
    }

    fn argument(&self, call: Point, index: u16) -> Option<Point> {
        let body = self.facts.body(call.body);
        let arguments = match &body[call.node].op {
            Op::Call(call) => &call.arguments,
            Op::Invoke(invoke) => &invoke.arguments,
            _ => return None,
        };
        Some(call.to(arguments.get(usize::from(index))?.value))
    }

    pub(super) fn leave(&mut self, id: EntryId, exit: Exit) {
        self.leave_with(id, exit, self.state().path);
    }

    pub(super) fn leave_with(&mut self, id: EntryId, exit: Exit, path: Path) {
        let (guesses, from) = (self.state().guesses, self.current);
        let entry = &mut self.entries.all[id.0 as usize];
        if !(0..=guesses).any(|fewer| entry.exits.contains_key(&(exit, path, fewer))) {
            entry.exits.insert((exit, path, guesses), from);
            entry.callers.clone().into_iter().for_each(|caller| self.resume(caller, (exit, path, guesses), from));
        }
    }

    fn resume(&mut self, caller: Caller, (exit, path, guesses): (Exit, Path, u8), from: StateId) {
        let outer = (self.current, self.new_guesses);
        (self.current, self.new_guesses) =
            (caller.state, guesses.saturating_sub(self.graph.state(caller.state).guesses));
        let hop = Some(Hop::Through { exit: from, call: caller.hop.and_then(Hop::call) });
        match (caller.resume, exit) {
            (Resume::Call(call), Exit::Argument(index)) => {
                self.argument(call, index).into_iter().for_each(|argument| self.value(argument, path, hop));
            }
            (Resume::Call(call), Exit::Into(index, handle)) => {
                let (handle, entry) = (self.handles[handle.0 as usize], self.state().entry);
                self.argument(call, index)
                    .into_iter()
                    .for_each(|object| self.store_handle(object, handle, path, entry));
            }
            (Resume::Call(call), _) => self.leave_to(call, exit, path, self.state().entry),
            (Resume::Closure { site: Some(site), .. }, Exit::Argument(index)) if self.is_distant(site) => {
                if let Some(argument) = self.argument(site, index) {
                    self.answer_from_afar(site, argument, path, hop);
                }
            }
            (Resume::Closure { closure, site }, Exit::Argument(index)) => {
                self.follow_handle(closure, Path::WHOLE, HandleKind::Closure(index, site), path, hop);
            }
            (Resume::Joined(call, handler), Exit::Argument(index)) => {
                self.joined_arguments(call, (handler, index), path)
                    .into_iter()
                    .for_each(|(argument, path)| self.value(argument, path, hop));
            }
            (Resume::Implicit(given, None), Exit::Argument(0)) => self.value(given, path, hop),
            (Resume::Implicit(holder, Some(field)), Exit::Argument(0)) => self.part(holder, field, path, hop),
            (Resume::Outside(body), Exit::Argument(index)) if self.paths.typed_field(path).is_some() => {
                if let Some(&node) = self.facts.body(body).frame.parameters.get(usize::from(index)) {
                    self.ask_anywhere(Question::Origin(Point { body, node }), path, hop);
                }
            }
            _ => {}
        }
        (self.current, self.new_guesses) = outer;
    }

    /// Follows a handle that a callee gives back to this call.
    pub(super) fn leave_to(&mut self, call: Point, exit: Exit, path: Path, entry: Option<EntryId>) {
        let body = self.facts.body(call.body);
        let question = match exit {
            Exit::Argument(_) | Exit::Into(..) => None,
            Exit::Result(handle) => Some(Question::Uses(call, handle)),
            Exit::Output(wanted, handle) => {
                let is_it = |&&user: &&NodeId| matches!(body[user].op, Op::After { index, .. } if index == wanted);
                body.users(call.node).iter().find(is_it).map(|&after| Question::Uses(call.to(after), handle))
            }
        };
        question.map(|question| self.follow(State { question, path, entry, ..self.state() }, None));
    }

    /// The entry of the current function, or of one of its closures if the search came in through that.
    pub(super) fn entry_for(&self, closure: Option<NodeId>) -> Option<EntryId> {
        let around = |id: &EntryId| self.entries.all[id.0 as usize].around;
        std::iter::successors(self.state().entry, |id| around(id)?.1)
            .find(|id| around(id).map(|around| around.0) == closure)
    }

    pub(super) fn is_entered_from(&self, entry: EntryId, body: BodyId) -> bool {
        let callers = &self.entries.all[entry.0 as usize].callers;
        callers.iter().any(|caller| self.graph.state(caller.state).question.body() == Some(body))
    }

    /// Whether a state belongs to an entry, or to a closure inside it.
    pub(super) fn is_inside(&self, state: StateId, entry: Option<EntryId>) -> bool {
        let mut around =
            std::iter::successors(self.graph.state(state).entry, |id| self.entries.all[id.0 as usize].around?.1);
        around.any(|id| Some(id) == entry)
    }

    /// What a closure captures is the same at each call of it, and so is asked outside.
    pub(super) fn entry_around(&self, state: State) -> Option<EntryId> {
        let (Question::Origin(at) | Question::Uses(at, _)) = state.question else { return state.entry };
        let mut entry = state.entry;
        while let Some((closure, outer)) = entry.and_then(|id| self.entries.all[id.0 as usize].around) {
            if self.facts.body(at.body).is_within(closure, at.node) {
                break;
            }
            entry = outer;
        }
        entry
    }

    fn given_at(&self, at: Point) -> Option<Given> {
        let body = self.facts.body(at.body);
        let mut arguments = body.call(at.node)?.arguments.iter().zip(0..);
        arguments.find_map(|(argument, index)| Some((index, self.variant(body, argument.value)?)))
    }

    /// The one arm that a branch takes in the current call, or else all of them.
    pub(super) fn chosen_arm(&self, body: &Body, choice: &Choice) -> NodeId {
        let arm = |variant| choice.arms.iter().find(|arm| arm.0.is_none_or(|taken| taken == variant));
        self.variant(body, choice.on).and_then(arm).map_or(choice.any_arm, |arm| arm.1)
    }

    fn variant(&self, body: &Body, node: NodeId) -> Option<Name> {
        match body[body.behind_reads(node)].op {
            Op::Constant(variant) => variant,
            Op::Parameter { closure: None, index } => self.entries.all[self.entry_for(None)?.0 as usize]
                .given
                .filter(|given| given.0 == index)
                .map(|given| given.1),
            _ => None,
        }
    }
}
