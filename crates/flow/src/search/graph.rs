//! The questions that have been asked, and which leads to which. All sites of a query share it.
//!
//! It keeps two things up to date as it grows: which questions lead to a target, and which are still worth answering,
//! since an open site leads to them.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::state::State;
use super::trace::{Hit, Hop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

/// An index, or the end of a list.
type Link = u32;
const END: Link = u32::MAX;
/// In place of a hop, on an edge that is no part of any route.
const AWAITED: Link = END - 1;

#[derive(Default)]
pub struct Graph {
    states: IndexMap<State, Record, FxBuildHasher>,
    edges: Vec<Edge>,
    hops: Vec<Hop>,
    hits: Vec<(StateId, Hit)>,
    /// How many states each root owns.
    owned: Vec<usize>,
    /// Wanted states that have not been answered.
    queue: VecDeque<StateId>,
    /// Awaited states that have come to lead to a target.
    arrived: VecDeque<StateId>,
}

struct Record {
    /// The edge by which it was first reached.
    parent: Link,
    first_out: Link,
    first_in: Link,
    /// The hops on some route to a target, or `END`.
    distance: u32,
    is_wanted: bool,
    was_put_off: bool,
    /// The number of the root from which it was first reached.
    owner: u32,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Idle,
    Queued,
    Answered,
}

struct Edge {
    from: StateId,
    to: StateId,
    hop: Link,
    next_out: Link,
    next_in: Link,
}

/// For each state that leads to a target, the first edge of a shortest route.
pub struct Routes(Vec<Link>);

impl Graph {
    pub fn size(&self) -> usize {
        self.states.len() + self.edges.len()
    }

    pub fn state(&self, StateId(index): StateId) -> State {
        self.states.keys()[index as usize]
    }

    pub fn find(&self, state: &State) -> Option<StateId> {
        Some(StateId(self.states.get_index_of(state)? as u32))
    }

    fn record(&mut self, StateId(index): StateId) -> &mut Record {
        &mut self.states[index as usize]
    }

    /// The hops on some route to a target, if one is known.
    pub fn distance(&self, StateId(index): StateId) -> Option<usize> {
        Some(self.states[index as usize].distance).filter(|&distance| distance != END).map(|distance| distance as usize)
    }

    /// Adds a state that nothing leads to and nothing is asked of.
    pub fn add_root(&mut self, state: State) -> StateId {
        self.owned.push(0);
        let id = self.insert(state, END, self.owned.len() as u32 - 1);
        (self.record(id).progress, self.record(id).is_wanted) = (Progress::Answered, true);
        id
    }

    fn insert(&mut self, state: State, parent: Link, owner: u32) -> StateId {
        let (next, entry) = (self.states.len(), self.states.entry(state));
        let id = StateId(entry.index() as u32);
        self.owned[owner as usize] += usize::from(entry.index() == next);
        entry.or_insert(Record {
            parent,
            first_out: END,
            first_in: END,
            distance: END,
            is_wanted: false,
            was_put_off: false,
            owner,
            progress: Progress::Idle,
        });
        id
    }

    pub fn connect(&mut self, from: StateId, state: State, hop: Option<Hop>) -> StateId {
        let (edge, to) = self.add_edge(from, state, hop.map_or(END, |_| self.hops.len() as Link));
        self.hops.extend(hop);
        if let Some(distance) = self.distance(to) {
            self.spread(from, distance as u32 + self.weight(edge));
        }
        to
    }

    /// Has a state answered for the sake of another, which does not lead to it.
    pub fn await_answer(&mut self, from: StateId, state: State) -> StateId {
        self.add_edge(from, state, AWAITED).1
    }

    pub fn next_awaited(&mut self) -> Option<StateId> {
        self.arrived.pop_front()
    }

    fn add_edge(&mut self, from: StateId, state: State, hop: Link) -> (Link, StateId) {
        let edge = self.edges.len() as Link;
        let to = self.insert(state, edge, self.owner(from));
        let next_out = std::mem::replace(&mut self.record(from).first_out, edge);
        let next_in = std::mem::replace(&mut self.record(to).first_in, edge);
        self.edges.push(Edge { from, to, hop, next_out, next_in });
        if self.record(from).is_wanted {
            self.want(to);
        }
        (edge, to)
    }

    pub fn hit(&mut self, at: StateId, hit: Hit) {
        self.hits.push((at, hit));
        self.spread(at, 0);
    }

    fn weight(&self, edge: Link) -> u32 {
        self.hops.get(self.edges[edge as usize].hop as usize).map_or(0, Hop::weight)
    }

    fn spread(&mut self, start: StateId, distance: u32) {
        let mut pending = VecDeque::from([(start, distance)]);
        while let Some((id, distance)) = pending.pop_front() {
            if self.record(id).distance == END {
                self.record(id).distance = distance;
                let earlier = |edge: Link| (self.edges[edge as usize].from, distance + self.weight(edge));
                pending.extend(self.steps_into(id).map(earlier));
                if self.edges_into(id).any(|edge| self.edges[edge as usize].hop == AWAITED) {
                    self.arrived.push_back(id);
                }
            }
        }
    }

    fn steps_into(&self, id: StateId) -> impl Iterator<Item = Link> {
        self.edges_into(id).filter(|&edge| self.edges[edge as usize].hop != AWAITED)
    }

    fn edges_into(&self, StateId(index): StateId) -> impl Iterator<Item = Link> {
        let link = |edge: Link| (edge != END).then_some(edge);
        std::iter::successors(link(self.states[index as usize].first_in), move |&edge| {
            link(self.edges[edge as usize].next_in)
        })
    }

    fn want(&mut self, start: StateId) {
        let (mut next, mut pending) = (Some(start), Vec::new());
        while let Some(id) = next.take().or_else(|| pending.pop()) {
            let record = self.record(id);
            if std::mem::replace(&mut record.is_wanted, true) {
                continue;
            }
            let mut edge = record.first_out;
            self.ask_again(id);
            while let Some(Edge { to, next_out, .. }) = self.edges.get(edge as usize) {
                pending.push(*to);
                edge = *next_out;
            }
        }
    }

    /// Wants nothing but what these lead to.
    pub fn want_only(&mut self, roots: impl IntoIterator<Item = StateId>) {
        self.states.values_mut().for_each(|record| record.is_wanted = false);
        roots.into_iter().for_each(|root| self.want(root));
    }

    pub fn is_wanted(&self, StateId(index): StateId) -> bool {
        self.states[index as usize].is_wanted
    }

    pub fn ask_again(&mut self, id: StateId) {
        let record = self.record(id);
        if record.progress == Progress::Idle {
            record.progress = Progress::Queued;
            self.queue.push_back(id);
        }
    }

    /// Takes back the answer to a state that had to wait.
    pub fn set_aside(&mut self, id: StateId) {
        self.record(id).progress = Progress::Idle;
    }

    pub fn owner(&self, StateId(index): StateId) -> u32 {
        self.states[index as usize].owner
    }

    pub fn owned_by(&self, owner: u32) -> usize {
        self.owned[owner as usize]
    }

    /// It counts as answered until it is set aside.
    pub fn put_off(&mut self, id: StateId) {
        self.record(id).was_put_off = true;
    }

    pub fn was_put_off(&self, StateId(index): StateId) -> bool {
        self.states[index as usize].was_put_off
    }

    pub fn next(&mut self) -> Option<StateId> {
        while let Some(id) = self.queue.pop_front() {
            let record = self.record(id);
            record.progress = if record.is_wanted { Progress::Answered } else { Progress::Idle };
            if record.is_wanted {
                return Some(id);
            }
        }
        None
    }

    /// The states that lead to one which has not been answered.
    pub fn unfinished(&self) -> FxHashSet<StateId> {
        let open = self.states.values().zip(0..).filter(|(record, _)| record.progress != Progress::Answered);
        let mut pending: Vec<_> = open.map(|(_, index)| StateId(index)).collect();
        let mut found: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            pending.extend(
                self.edges_into(id).map(|edge| self.edges[edge as usize].from).filter(|&from| found.insert(from)),
            );
        }
        found
    }

    pub fn routes(&self) -> Routes {
        let (mut best, mut first) = (vec![END; self.states.len()], vec![END; self.states.len()]);
        let mut pending: VecDeque<_> = self.hits.iter().map(|hit| (hit.0, 0, END)).collect();
        while let Some((id, distance, onward)) = pending.pop_front() {
            if best[id.0 as usize] != END {
                continue;
            }
            (best[id.0 as usize], first[id.0 as usize]) = (distance, onward);
            for edge in self.steps_into(id) {
                match (self.edges[edge as usize].from, self.weight(edge)) {
                    (from, 0) => pending.push_front((from, distance, edge)),
                    (from, _) => pending.push_back((from, distance + 1, edge)),
                }
            }
        }
        Routes(first)
    }

    pub fn hits(&self) -> &[(StateId, Hit)] {
        &self.hits
    }

    /// The steps from a state to its target: the hop of each, and the state that it comes to.
    pub fn route<'g>(&'g self, routes: &'g Routes, from: StateId) -> impl Iterator<Item = (Option<Hop>, StateId)> {
        let onward = |id: StateId| self.edges.get(routes.0[id.0 as usize] as usize);
        std::iter::successors(onward(from), move |edge| onward(edge.to)).map(|edge| (self.hop(edge), edge.to))
    }

    /// The steps by which a state was first reached, last first: the hop of each, and the state that it came from.
    pub fn ancestry(&self, id: StateId) -> impl Iterator<Item = (Option<Hop>, StateId)> {
        let parent = |id: StateId| self.edges.get(self.states[id.0 as usize].parent as usize);
        std::iter::successors(parent(id), move |edge| parent(edge.from)).map(|edge| (self.hop(edge), edge.from))
    }

    fn hop(&self, edge: &Edge) -> Option<Hop> {
        self.hops.get(edge.hop as usize).copied()
    }
}
