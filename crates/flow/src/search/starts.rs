//! What a search is asked, where it has to stop, and what it answers.

use ruling_ir::{Field, NodeId, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::StateId;
use super::paths::{Goal, Maker, Path, Setting, Step};
use super::state::{Question, State};
use super::trace::Route;
use super::{Search, crossings};
use crate::Facts;
use crate::boundaries::Group;
use crate::facts::{BodyId, Point};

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
    pub(super) fn is_dynamic(&self, facts: &Facts) -> bool {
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
    /// Clean on every likely lead. The others were too many.
    CleanInPart,
    Rejected(Route),
    Undecided,
}

pub(crate) struct Decision {
    pub outcomes: Vec<Outcome>,
    /// Also the ends that were reached.
    pub watched: FxHashSet<Point>,
}

impl Search<'_, '_, '_> {
    pub(super) fn begin(&mut self, start: &Start, number: u32) -> StateId {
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
                self.request_of_endpoint(*at, body, request);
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
    pub(super) fn shown_at(&self, at: Point) -> Path {
        if self.query.seeks_prose() && self.facts.body(at.body).is_dynamic { Path::TEXT } else { Path::WHOLE }
    }
}
