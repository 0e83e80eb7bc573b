//! One breadth-first search serves both questions.

mod addresses;
mod entries;
mod foreign;
mod origins;
mod runs;
mod shortlist;
mod state;
mod stores;
mod trace;
mod users;
mod variants;

use std::collections::VecDeque;

use entries::{Entry, Exit};
use rustc_hash::{FxHashMap, FxHashSet};
pub(super) use state::Point;
use state::{EntryId, Goal, Path, Paths, Question, State};
use trace::{Hop, Route};
use variants::Given;

use super::sites::{Candidate, Rank, Subject};
use super::{Query, TraceStep};
use crate::body::{Instance, NodeId};
use crate::program::{DefId, Program};
use crate::syntax::Span;
use crate::types::Passing;

/// The steps that one site may take. Real sites take thousands.
const MAX_STEPS: usize = 1_000_000;
/// Once one site has used them up, many more tend to lead into the same tangle.
const MAX_STEPS_THEREAFTER: usize = 50_000;

/// A value is handed over when one function leaves it in a field or a message and another picks it up.
/// In a large program, enough hand-overs connect everything with everything. So past this many,
/// a search goes on only while it is narrow: while at most `MAX_OPEN_FIELDS` fields remain to be followed.
const SURE_HAND_OVERS: usize = 3;
const MAX_OPEN_FIELDS: usize = 32;
/// No slot is known to show what a getter gives, so only a short journey is evidence enough.
const SECONDARY_HAND_OVERS: usize = 2;
const SECONDARY_FUNCTIONS: usize = 5;

/// Other sites, at which a search stops since they answer for themselves.
#[derive(Default)]
pub(super) struct Barriers {
    pub functions: FxHashSet<DefId>,
    pub values: FxHashSet<Point>,
}

pub(super) struct Search<'a> {
    program: &'a Program,
    query: Query<'a>,
    barriers: &'a Barriers,
    paths: Paths,
    users: users::Users,
    /// What earlier sites asked and found clean stays here, so that it is not asked again.
    records: Vec<Record>,
    seen: FxHashSet<State>,
    entries: Vec<Entry>,
    entry_of: FxHashMap<(State, Option<NodeId>, Option<Given>), EntryId>,
    /// Entries before this one belong to earlier sites, and can gain no more exits.
    first_open: EntryId,
    queue: VecDeque<usize>,
    /// Questions about shared cells and statics. They lead all over a program, so the direct routes go first.
    detours: VecDeque<usize>,
    /// Questions about fields, which wait until everything that takes fewer hand-overs has been asked.
    next_round: VecDeque<usize>,
    current: usize,
    max_steps: usize,
    hit: Option<Hop>,
    /// The function that holds the current site, which is no barrier to it.
    home: Option<DefId>,
    frames: addresses::Frames,
}

struct Record {
    state: State,
    parent: Option<usize>,
    /// The record in a callee from which the search came back to this one.
    via: Option<usize>,
    hop: Option<Hop>,
}

impl<'a> Search<'a> {
    pub fn new(program: &'a Program, query: Query<'a>, barriers: &'a Barriers) -> Self {
        Self {
            program,
            query,
            barriers,
            paths: Paths::default(),
            users: users::Users::default(),
            records: Vec::new(),
            seen: FxHashSet::default(),
            entries: Vec::new(),
            entry_of: FxHashMap::default(),
            first_open: EntryId(0),
            queue: VecDeque::new(),
            detours: VecDeque::new(),
            next_round: VecDeque::new(),
            current: 0,
            max_steps: MAX_STEPS,
            hit: None,
            home: None,
            frames: addresses::Frames::default(),
        }
    }

    pub fn route_from(&mut self, candidate: &Candidate) -> Route {
        let (start, within) = (self.begin(), Instance::of(candidate.holder));
        self.home = Some(candidate.holder);
        match &candidate.subject {
            Subject::Calls => {
                self.add_root(Question::Runs(Point { within, node: self.program.body(within).result() }), None)
            }
            Subject::Values(nodes) => {
                nodes.iter().for_each(|&node| self.add_root(Question::Value(Point { within, node }), None))
            }
            Subject::Result(node) => {
                // An entry that no call waits on, so that parameters lead nowhere.
                self.entries.push(Entry { first: start, ..Entry::default() });
                self.add_root(Question::Value(Point { within, node: *node }), Some(self.first_open));
            }
        }
        // A ruling says that the text is meant to be shown.
        let rank = if (self.query.is_permitted)(&candidate.site.at) { Rank::Primary } else { candidate.rank };
        let route = self.run(start, rank).map(|hit| self.route(hit, candidate));
        if route.is_none() {
            self.report_early_end(candidate);
        }
        if route.is_some() || !self.is_exhausted() {
            self.forget_since(start);
        }
        let is_evidence = |route: &Route| {
            let functions: FxHashSet<_> = route.values.iter().map(|at| at.within.def).collect();
            rank == Rank::Primary || functions.len() <= SECONDARY_FUNCTIONS
        };
        route.filter(is_evidence).unwrap_or_default()
    }

    fn report_early_end(&mut self, candidate: &Candidate) {
        let cause = if !self.is_round_over() {
            let steps = std::mem::replace(&mut self.max_steps, MAX_STEPS_THEREAFTER);
            format!("following this takes more than {steps} steps")
        } else if !self.next_round.is_empty() && candidate.rank == Rank::Primary {
            format!("this value has too many origins that lie more than {SURE_HAND_OVERS} hand-overs away")
        } else {
            return;
        };
        // A slot's near origins have been judged, so its name alone is no trigger.
        let end = if candidate.function().is_some() { candidate.span.end } else { candidate.span.start };
        self.program.give_up(candidate.span, Span { end, ..candidate.span }, &cause);
    }

    /// The calls in one body that are targets.
    pub fn targets_in(&mut self, def: DefId) -> Vec<TraceStep> {
        let within = Instance::of(def);
        let (body, mut found) = (self.program.body(within), Vec::new());
        for node in body.ids() {
            let at = Point { within, node };
            let hit = match (body.call(node), self.query.targets.request_address(&body, node)) {
                (Some(call), _) if self.query.targets.recognize(self.program, call).is_some() => Some(Hop::Target(at)),
                (_, Some(address)) => {
                    let start = self.begin();
                    let state = State {
                        question: Question::Value(at.to(address)),
                        path: Path::default(),
                        goal: Goal::ADDRESS,
                        entry: None,
                    };
                    self.add(Record { state, parent: None, via: None, hop: None });
                    let hit = self.run(start, Rank::Primary);
                    if hit.is_some() || !self.is_exhausted() {
                        self.forget_since(start);
                    }
                    hit
                }
                _ => None,
            };
            found.extend(hit.map(|hit| self.describe_target(hit, at)));
        }
        found
    }

    fn is_exhausted(&self) -> bool {
        self.is_round_over() && self.next_round.is_empty()
    }

    fn is_round_over(&self) -> bool {
        self.queue.is_empty() && self.detours.is_empty()
    }

    fn begin(&mut self) -> usize {
        self.first_open = EntryId(self.entries.len() as u32);
        self.records.len()
    }

    fn run(&mut self, start: usize, rank: Rank) -> Option<Hop> {
        let mut hand_overs = 0;
        while self.hit.is_none() && self.records.len() - start < self.max_steps {
            let goes_on = match rank {
                Rank::Primary => hand_overs < SURE_HAND_OVERS || self.next_round.len() <= MAX_OPEN_FIELDS,
                Rank::Secondary => hand_overs < SECONDARY_HAND_OVERS,
            };
            if goes_on && self.is_round_over() {
                hand_overs += 1;
                std::mem::swap(&mut self.queue, &mut self.next_round);
            }
            self.current = self.queue.pop_front().or_else(|| self.detours.pop_front())?;
            match self.state().question {
                Question::Runs(at) => self.runs(at),
                Question::Value(at) => self.value(at),
                Question::Stores(at, passing) => self.stores(at, passing),
                Question::Built(field) => self.built(field),
                Question::Written(field) => self.written(field),
                Question::WrittenToStatic(def) => self.written_to_static(def),
            }
        }
        self.hit.take()
    }

    /// A search that ended early has left questions unanswered, which must not pass for clean.
    fn forget_since(&mut self, start: usize) {
        self.queue.clear();
        self.detours.clear();
        self.next_round.clear();
        for entry in self.entries.drain(self.first_open.0 as usize..) {
            if let Some(first) = self.records.get(entry.first) {
                let key = State { entry: entry.closure.and_then(|closure| closure.1), ..first.state };
                self.entry_of.remove(&(key, entry.closure.map(|closure| closure.0), entry.given));
            }
        }
        for record in self.records.drain(start..) {
            self.seen.remove(&record.state);
        }
    }

    fn state(&self) -> State {
        self.records[self.current].state
    }

    fn add_root(&mut self, question: Question, entry: Option<EntryId>) {
        let state = State { question, path: Path::default(), goal: Goal::Target, entry };
        self.add(Record { state, parent: None, via: None, hop: None });
    }

    fn add(&mut self, record: Record) {
        let state = record.state;
        let is_other_site = matches!(state.question, Question::Value(at) if self.barriers.values.contains(&at)
            || (self.barriers.functions.contains(&at.within.def) && self.home != Some(at.within.def)));
        if (is_other_site && state.goal == Goal::Target && record.parent.is_some()) || !self.seen.insert(state) {
            return;
        }
        if matches!(state.question, Question::Built(_) | Question::Written(_)) {
            self.next_round.push_back(self.records.len());
        } else if matches!(state.question, Question::WrittenToStatic(_) | Question::Stores(_, Passing::Shared)) {
            self.detours.push_back(self.records.len());
        } else if state.goal == Goal::Target || matches!(state.question, Question::Runs(_)) {
            self.queue.push_back(self.records.len());
        } else {
            // Only a call makes a chain longer, so what is asked on the side goes first.
            self.queue.push_front(self.records.len());
        }
        self.records.push(record);
    }

    fn follow(&mut self, state: State, hop: Option<Hop>) {
        self.add(Record { state, parent: Some(self.current), via: None, hop });
    }

    fn ask(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        self.follow(State { question, path, ..self.state() }, hop);
    }

    /// Asks outside any call, as storage that many functions share requires.
    fn ask_anywhere(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        self.follow(State { question, path, entry: None, ..self.state() }, hop);
    }

    /// The functions of a call that the search may step into.
    fn open_callees(&self, instances: &[Instance]) -> Vec<Instance> {
        let is_closed =
            |def: DefId| self.barriers.functions.contains(&def) || self.program.is_gate(self.query.gates, def);
        let is_open = |def: DefId| {
            self.program.defs[def].item.body.is_some() && !(self.state().goal == Goal::Target && is_closed(def))
        };
        instances.iter().copied().filter(|instance| is_open(instance.def)).collect()
    }

    fn result_of(&self, within: Instance) -> Point {
        Point { within, node: self.program.body(within).result() }
    }
}
