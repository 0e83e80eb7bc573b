//! One search serves every site of a query, and both kinds of question.
//!
//! It goes backward from the sites (`origins`, `runs`), steps into calls through summaries (`entries`), and turns
//! forward where a place can be written from elsewhere (`handles`). It works in rounds: it answers all that it can, and
//! then has the functions that it is waiting for lowered at once.

mod addresses;
mod aliases;
mod attempts;
mod calls;
mod crossings;
mod distant;
mod doubts;
mod entries;
mod errors;
mod fields;
mod graph;
mod guesses;
mod handles;
mod joins;
mod kinds;
mod libraries;
mod locations;
mod objects;
mod origins;
mod paths;
mod reach;
mod records;
mod requests;
mod runs;
mod screening;
mod sources;
mod state;
mod surveys;
mod trace;
mod views;
mod widening;
mod wire;

pub(crate) use attempts::decide;
use graph::{Graph, StateId};
use indexmap::IndexSet;
use paths::{Goal, Maker, Path, Paths, Setting, Step};
use ruling_ir::{Field, Kind, Meeting, NodeId, Op, Used};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use screening::Screening;
use state::{Handle, Question, State};
pub(crate) use surveys::survey_all;
use trace::{Hop, Route};

use crate::boundaries::Group;
use crate::facts::{BodyId, Need, Point, Users};
use crate::targets::Roles;
use crate::{Facts, Query};

/// Each function on a journey takes a round to find and a round to lower, at most.
const ROUNDS_PER_FUNCTION: usize = 2;
/// Nodes are skipped within a stretch of so many, so that the sites along one long chain share their walk.
const STRETCH: u32 = 1024;
const STEPS_AT_ONCE: usize = 50_000;
/// In a larger search, putting questions off costs more than it saves.
const CALLEES_FIRST_BELOW: usize = 50_000;

#[derive(Clone)]
pub(crate) enum Start {
    /// What a function calls, or a closure in it.
    Calls(Scope),
    /// What a function returns, apart from what it is given.
    Result(Point),
    Values(Vec<Point>),
    /// These fields of a value.
    Fields(Point, Vec<Field>),
    /// One call or request.
    Call(Point),
    /// Which cells and closures a value is.
    Place(Point),
    /// Where a request goes, or a call that may be one of a proxy.
    Sent(Point),
    /// Whether people write to a column.
    Column(Group, Field),
}

impl Start {
    fn is_dynamic(&self, facts: &Facts) -> bool {
        match self {
            Self::Calls(scope) => facts.body(scope.body).is_dynamic,
            Self::Result(at) | Self::Fields(at, _) | Self::Call(at) => facts.is_dynamic(at.body),
            Self::Place(_) | Self::Sent(_) | Self::Column(..) => true,
            Self::Values(all) => all.iter().all(|at| facts.is_dynamic(at.body)),
        }
    }
}

/// The longest route that counts as evidence.
#[derive(Clone, Copy)]
pub(crate) struct Journey {
    pub functions: usize,
    pub hand_overs: u8,
}

/// A function, or one closure or call in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub body: BodyId,
    pub closure: Option<NodeId>,
}

/// Other sites, at which a search stops since they answer for themselves.
#[derive(Default)]
pub(crate) struct Barriers {
    pub functions: FxHashSet<BodyId>,
    pub closures: FxHashMap<BodyId, Vec<NodeId>>,
    pub values: FxHashSet<Point>,
    /// The search passes these, and tells whether a target lies behind them.
    pub watched: FxHashSet<Point>,
    /// The search stops at these too, and tells which it has reached.
    pub ends: FxHashSet<Point>,
}

impl Barriers {
    pub fn bar(&mut self, scopes: impl IntoIterator<Item = Scope>) {
        for Scope { body, closure } in scopes {
            match closure {
                Some(closure) => self.closures.entry(body).or_default().push(closure),
                None => _ = self.functions.insert(body),
            }
        }
    }
}

pub(crate) enum Outcome {
    Clean,
    Rejected(Route),
    Undecided,
}

pub(crate) struct Decision {
    pub outcomes: Vec<Outcome>,
    /// Also the ends that were reached.
    pub watched: FxHashSet<Point>,
}

struct Search<'s, 'q, 'a> {
    facts: &'s mut Facts<'a>,
    roles: &'s mut Roles<'q>,
    query: Query<'s>,
    barriers: &'s Barriers,
    /// The bodies that hold a barred or watched value.
    marked: FxHashSet<BodyId>,
    watched: Vec<(Point, StateId)>,
    reached: FxHashSet<Point>,
    distant: distant::Distant,
    max_hand_overs: Option<u8>,
    graph: Graph,
    /// The state that is being answered.
    current: StateId,
    /// Those made in answering it, beyond its own.
    new_guesses: u8,
    waiting: Vec<(StateId, Need)>,
    /// What other threads have been set to while it answers on.
    begun: FxHashSet<Need>,
    paths: Paths,
    breadth: widening::Breadth,
    handles: IndexSet<Handle, FxBuildHasher>,
    fields: IndexSet<Field, FxBuildHasher>,
    aliases: aliases::Aliases,
    reaches: reach::Reaches,
    doubts: doubts::Doubts,
    entries: entries::Entries,
    locations: locations::Locations,
    screening: Option<Screening>,
    addresses: addresses::Addresses,
    shown_marks: sources::ShownMarks,
    /// Whether it looks for what people have sent, and not for the query's targets.
    seeks_people: bool,
}

impl<'s, 'q, 'a> Search<'s, 'q, 'a> {
    fn new(facts: &'s mut Facts<'a>, roles: &'s mut Roles<'q>, query: Query<'s>, barriers: &'s Barriers) -> Self {
        let mut graph = Graph::default();
        let current = graph.add_root(State::fresh(Question::Site(u32::MAX), Path::WHOLE));
        let marked = barriers.values.iter().chain(&barriers.watched).chain(&barriers.ends).map(|at| at.body).collect();
        let (watched, waiting, paths, breadth, handles, fields, entries, locations, addresses) = Default::default();
        Self {
            facts,
            roles,
            query,
            barriers,
            marked,
            watched,
            reached: FxHashSet::default(),
            distant: Default::default(),
            max_hand_overs: None,
            graph,
            current,
            new_guesses: 0,
            waiting,
            begun: FxHashSet::default(),
            paths,
            breadth,
            handles,
            fields,
            aliases: Default::default(),
            reaches: Default::default(),
            doubts: Default::default(),
            entries,
            locations,
            screening: None,
            addresses,
            shown_marks: Default::default(),
            seeks_people: false,
        }
    }

    fn run(&mut self, starts: &[&Start], longest: Option<Journey>) -> Decision {
        self.max_hand_overs = longest.map(|journey| journey.hand_overs);
        self.doubts.is_from_dynamic = starts
            .iter()
            .all(|start| start.is_dynamic(self.facts) && !matches!(start, Start::Place(_) | Start::Sent(_)));
        let roots: Vec<_> = starts.iter().zip(0..).map(|(start, number)| self.begin(start, number)).collect();
        let mut open: Vec<_> = (0..starts.len()).collect();
        // Going over the whole graph is paid for by its growth since the last time.
        let mut size_when_pruned = 0;
        let mut round = 0;
        let last_round = longest.map_or(usize::MAX, |journey| journey.functions * ROUNDS_PER_FUNCTION);
        while self.graph.size() <= self.query.max_steps {
            // A long round is broken off, so that it does not go on for sites that have been decided.
            let size = self.graph.size() + self.graph.size() / 4 + STEPS_AT_ONCE;
            let is_complete = rayon::in_place_scope(|threads| self.answer_up_to(size, threads));
            if is_complete && (round >= last_round || (self.waiting.is_empty() && !self.take_up_doubts())) {
                break;
            }
            if self.graph.size() >= size_when_pruned + size_when_pruned / 8 + open.len() / 8 {
                let count = open.len();
                open.retain(|&site| self.stays_open(starts[site], roots[site], round));
                if open.len() < count {
                    self.graph.want_only(open.iter().map(|&site| roots[site]));
                }
                size_when_pruned = self.graph.size();
            }
            let (has_waited, mut waiting) = (!self.waiting.is_empty(), std::mem::take(&mut self.waiting));
            waiting.retain(|&(id, _)| self.graph.is_wanted(id));
            // Finding all users of a thing reads far more than one callee does, which may yet decide the site.
            let is_body = |one: &(StateId, Need)| matches!(one.1, Need::Body(_));
            if longest.is_none() && self.graph.size() < CALLEES_FIRST_BELOW && waiting.iter().any(is_body) {
                (waiting, self.waiting) = waiting.into_iter().partition(is_body);
            }
            self.facts.meet(waiting.iter().map(|one| one.1));
            self.meet_surveys(waiting.iter().map(|one| one.1));
            waiting.into_iter().for_each(|(id, _)| self.graph.ask_again(id));
            round += usize::from(is_complete && has_waited);
        }
        let mut outcomes = self.outcomes(starts, &roots, longest);
        if self.graph.size() > self.query.max_steps {
            let unfinished = self.graph.unfinished();
            open.retain(|&site| matches!(outcomes[site], Outcome::Clean) && unfinished.contains(&roots[site]));
            open.into_iter().for_each(|site| outcomes[site] = Outcome::Undecided);
        }
        let watched = self.watched.iter().filter(|one| self.graph.distance(one.1).is_some()).map(|one| one.0);
        Decision { outcomes, watched: watched.chain(self.reached.iter().copied()).collect() }
    }

    fn begin(&mut self, start: &Start, number: u32) -> StateId {
        self.current = self.graph.add_root(State::fresh(Question::Site(number), Path::WHOLE));
        match start {
            Start::Calls(scope) => {
                self.ask(Question::Runs(scope.body, scope.closure, Setting::Application), Path::WHOLE, None)
            }
            Start::Result(at) => self.enter_from_outside(*at),
            Start::Values(values) => values.iter().for_each(|&at| self.value(at, self.shown_at(at), None)),
            Start::Fields(at, fields) => {
                // What a library has merely been given is no ground to think that its result has such a field.
                let made = self.paths.whole(Goal::Made(Maker::Target));
                fields.iter().for_each(|&field| self.part(*at, field, made, None));
            }
            Start::Call(at)
                if let body = self.facts.body(at.body)
                    && let Op::Request(request) = &body[at.node].op =>
            {
                self.request_of_endpoint(*at, &body, request);
            }
            Start::Call(at) => self.ask(Question::Origin(*at), Path::WHOLE, None),
            Start::Place(at) | Start::Sent(at) => {
                let path =
                    self.paths.whole(if let Start::Place(_) = start { Goal::Location(*at) } else { Goal::Sent(*at) });
                self.value(*at, path, None);
            }
            Start::Column(table, column) => {
                for offer in self.facts.boundaries.of(*table).map(|one| one.0).collect::<Vec<_>>() {
                    for spelling in crossings::spellings(*column) {
                        for inside in [Path::TEXT, self.paths.prepend(Step::Field(Field::computed()), Path::TEXT)] {
                            let path = self.paths.prepend(Step::Field(spelling), inside);
                            self.ask(Question::Offer(offer, self.facts.boundaries[offer].via.len() as u8), path, None);
                        }
                    }
                }
            }
        }
        self.current
    }

    /// A slot shows text, and an object is none. Where there are types, they say so.
    fn shown_at(&self, at: Point) -> Path {
        if self.query.seeks_prose() && self.facts.body(at.body).is_dynamic { Path::TEXT } else { Path::WHOLE }
    }

    fn stays_open(&self, start: &Start, root: StateId, round: usize) -> bool {
        match (self.graph.distance(root), start) {
            // A round goes one call deeper, so a shorter chain may yet be found.
            (Some(calls), Start::Calls(_)) => round < calls,
            (distance, _) => distance.is_none(),
        }
    }

    /// False if there is more to answer when the graph has grown to this size.
    fn answer_up_to(&mut self, size: usize, threads: &rayon::Scope<'a>) -> bool {
        let mut known = self.waiting.len();
        while let Some(id) = self.graph.next() {
            if self.graph.size() > size.min(self.query.max_steps) {
                self.graph.set_aside(id);
                self.graph.ask_again(id);
                return false;
            }
            self.current = id;
            match self.state().question {
                question if let Some(body) = question.body().filter(|&body| !self.facts.is_lowered(body)) => {
                    self.wait_for(Need::Body(body));
                }
                _ if self.is_put_off() || self.is_address_lost() => {}
                Question::Site(_) => {}
                Question::Runs(body, closure, setting) => self.runs(body, closure, setting),
                Question::Origin(at) => self.origin(at),
                Question::Uses(at, handle) => self.uses(at, self.handles[handle.0 as usize]),
                Question::Door(body, door) => self.door(body, door),
                Question::Offer(offer, helpers) => self.offer(offer, helpers),
                Question::Field(field, writers) => self.field(self.fields[field.0 as usize], writers),
                Question::Reads(field, handle) => self.reads(self.fields[field.0 as usize], handle),
            }
            self.release();
            for &(_, need) in &self.waiting[std::mem::replace(&mut known, self.waiting.len())..] {
                if (matches!(need, Need::Body(_)) || self.graph.size() >= CALLEES_FIRST_BELOW)
                    && self.begun.insert(need)
                {
                    self.facts.read_ahead(need, threads);
                }
            }
        }
        true
    }

    fn wait_for(&mut self, need: Need) {
        self.graph.set_aside(self.current);
        self.waiting.push((self.current, need));
    }

    /// `None` if the current state has to wait for them. It is then answered again from its start.
    fn users(&mut self, used: Used) -> Option<Users> {
        let users = self.facts.users(used);
        if users.is_none() {
            self.wait_for(Need::Users(used));
        }
        users
    }

    fn state(&self) -> State {
        let state = self.graph.state(self.current);
        State { guesses: state.guesses + self.new_guesses, ..state }
    }

    fn is_in_dynamic_body(&self) -> bool {
        self.state().question.body().is_some_and(|body| self.facts.is_dynamic(body))
    }

    fn goal(&self) -> Goal {
        self.paths.goal(self.state().path)
    }

    fn ask(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        self.follow(State { question, path, ..self.state() }, hop);
    }

    /// Asks outside any call, as storage that many functions share requires.
    fn ask_anywhere(&mut self, question: Question, path: Path, hop: Option<Hop>) {
        let path = self.paths.at_any_call(path);
        self.ask_outside(question, path, hop);
    }

    fn ask_outside(&mut self, question: Question, path: Path, hop: Option<Hop>) {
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
    fn follow(&mut self, mut state: State, hop: Option<Hop>) -> Option<StateId> {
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

    fn is_barred(&mut self, body: BodyId) -> bool {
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
            path =
                if body.is_dynamic { self.narrowed_dynamic(node.kind, path) } else { self.narrowed(node.kind, path) }?;
            if has_marks && !std::mem::take(&mut is_own_value) && self.barriers.values.contains(&at) {
                return None;
            }
            at.node = match &node.op {
                _ if at.node.0 / STRETCH != stretch => break,
                _ if has_marks && self.barriers.watched.contains(&at) => break,
                _ if self.source_at(&body, at.node, path).is_some() => break,
                _ if matches!(node.kind, Kind::Record(_)) && self.is_on_wire(path) => break,
                _ if self.view_of(node.kind, path).is_some() || self.mismatch(node.kind, path).is_some() => break,
                Op::Constant(_) if !self.has_shared_field(path) => return None,
                Op::Content(inner) if handles::is_loan(&body, *inner) => break,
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
                Op::Returned { call, value } if self.is_plain(&body, *call) => *value,
                _ => break,
            };
        }
        Some((at, path))
    }
}
