//! One search serves every site of a query, and both kinds of question.
//!
//! It goes backward from the sites (`origins`, `runs`), steps into calls through summaries (`entries`), and turns
//! forward where a place can be written from elsewhere (`handles`).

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
mod rounds;
mod runs;
mod screening;
mod sources;
mod starts;
mod state;
mod steps;
mod surveys;
mod trace;
mod views;
mod widening;
mod wire;

pub(crate) use attempts::decide;
use graph::{Graph, StateId};
use indexmap::IndexSet;
use paths::{Goal, Path, Paths};
use ruling_ir::Field;
use rustc_hash::{FxBuildHasher, FxHashSet};
use screening::Screening;
pub(crate) use starts::{Barriers, Decision, Journey, Outcome, Scope, Start};
use state::{Handle, Question, State};
pub(crate) use surveys::survey_all;

use crate::facts::{BodyId, Need, Point};
use crate::targets::Roles;
use crate::{Facts, Query};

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
}
