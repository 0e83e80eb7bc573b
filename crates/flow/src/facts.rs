//! The functions that have been lowered so far, and who uses what among them. All lints share one of these.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use ruling_ir::{
    Body, Boundary, Effect, Field, FrontEnd, FunctionId, Kind, Name, NodeId, Op, Record, Shortlist, TypeId, Used,
    Version,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::boundaries::{Boundaries, Group};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Lowers only what the front end's shortlists name.
    #[default]
    Pruned,
    /// Also screens fields, as only a large search otherwise does.
    Screened,
    /// Lowers everything first and screens nothing. Tests compare the three.
    Exhaustive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BodyId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub body: BodyId,
    pub node: NodeId,
}

impl Point {
    pub fn to(self, node: NodeId) -> Self {
        Self { node, ..self }
    }
}

pub struct Facts<'a> {
    pub front: &'a dyn FrontEnd,
    pub(crate) effort: Effort,
    bodies: IndexMap<FunctionId, Option<&'a Body>, FxBuildHasher>,
    /// The uses in the lowered bodies. A call of unknown callee is a use of its name.
    uses: FxHashMap<Used, Vec<Point>>,
    /// The lowered bodies that `uses` does not cover yet. Many a lint never asks for any.
    unindexed: Vec<BodyId>,
    /// The uses that are known in full.
    complete: FxHashMap<Used, Users>,
    /// The shortlists that have been lowered, by their address. Holding them keeps the addresses apart.
    lowered_lists: FxHashMap<usize, Shortlist>,
    records: FxHashMap<TypeId, Arc<Record>>,
    pub(crate) boundaries: Boundaries,
}

#[derive(Clone)]
pub(crate) struct Users {
    pub points: Arc<[Point]>,
    /// For a function: whether it may have a caller that is not among these.
    pub are_open: bool,
}

/// What a search is waiting for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Body(BodyId),
    Users(Used),
    Offers(Group),
    /// Whether people write this column.
    Column(Group, Name),
    /// Which requests go to which offers, with those of proxies that have this word.
    Survey(Boundary, Option<Name>),
}

impl<'a> Facts<'a> {
    pub fn new(front: &'a dyn FrontEnd, effort: Effort) -> Self {
        let (bodies, uses, complete, lowered_lists, unindexed, records, boundaries) = Default::default();
        let mut facts = Self { front, effort, bodies, uses, complete, lowered_lists, unindexed, records, boundaries };
        if effort == Effort::Exhaustive {
            facts.lower(front.functions());
        }
        facts
    }

    pub(crate) fn id(&mut self, function: FunctionId) -> BodyId {
        let entry = self.bodies.entry(function);
        let id = BodyId(entry.index() as u32);
        entry.or_default();
        id
    }

    pub(crate) fn function(&self, BodyId(index): BodyId) -> FunctionId {
        self.bodies.keys()[index as usize]
    }

    pub(crate) fn is_lowered(&self, BodyId(index): BodyId) -> bool {
        self.bodies[index as usize].is_some()
    }

    pub(crate) fn is_dynamic(&self, BodyId(index): BodyId) -> bool {
        self.bodies[index as usize].is_some_and(|body| body.is_dynamic)
    }

    pub(crate) fn body(&self, id: BodyId) -> &'a Body {
        self.bodies[id.0 as usize].unwrap_or_else(|| self.front.lower(self.function(id)))
    }

    pub(crate) fn users(&self, used: Used) -> Option<Users> {
        self.complete.get(&used).cloned()
    }

    /// In the functions that have been lowered, in an order that does not depend on when.
    pub(crate) fn lowered_uses(&mut self, used: Used) -> Vec<Point> {
        self.index_uses();
        let mut points = self.uses.get(&used).cloned().unwrap_or_default();
        points.sort_unstable_by_key(|at| (self.function(at.body), at.node));
        points
    }

    pub(crate) fn record(&mut self, ty: TypeId) -> &Arc<Record> {
        self.records.entry(ty).or_insert_with(|| self.front.record(ty))
    }

    /// Has other threads start on a need. The front end remembers what they lower.
    pub(crate) fn read_ahead(&self, need: Need, threads: &rayon::Scope<'a>) {
        let front = self.front;
        match need {
            Need::Body(id) => {
                let function = self.function(id);
                threads.spawn(move |_| front.lower_ahead(function));
            }
            Need::Users(used) => threads.spawn(move |_| lower_ahead(front, &front.shortlists(used).concat())),
            Need::Offers(_) | Need::Column(..) | Need::Survey(..) => {}
        }
    }

    /// Lowers all that some needs take, on all threads.
    pub(crate) fn meet(&mut self, needs: impl IntoIterator<Item = Need>) {
        let (mut functions, mut wanted, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for need in needs.into_iter().filter(|&need| seen.insert(need)) {
            match need {
                Need::Body(id) => functions.push(self.function(id)),
                Need::Users(used) if !self.complete.contains_key(&used) => wanted.push(used),
                _ => {}
            }
        }
        let front = self.front;
        let shortlists: Vec<_> = wanted.par_iter().map(|&used| front.shortlists(used)).collect();
        for list in shortlists.iter().flatten() {
            if self.lowered_lists.insert(Arc::as_ptr(list).addr(), Arc::clone(list)).is_none() {
                functions.extend(list.iter());
            }
        }
        self.lower(functions);
        if !wanted.is_empty() {
            self.index_uses();
        }
        for (used, lists) in wanted.into_iter().zip(shortlists) {
            let users = self.gather(used, &lists);
            self.complete.insert(used, users);
        }
    }

    pub(crate) fn lower(&mut self, mut functions: Vec<FunctionId>) {
        functions.retain(|function| self.bodies.get(function).is_none_or(Option::is_none));
        functions.sort_unstable();
        functions.dedup();
        lower_ahead(self.front, &functions);
        for function in functions {
            let id = self.id(function);
            self.bodies[id.0 as usize] = Some(self.front.lower(function));
            // A version for one type repeats the uses of the written function.
            self.unindexed.extend((function == function.as_written()).then_some(id));
        }
    }

    fn index_uses(&mut self) {
        let bodies: Vec<_> = std::mem::take(&mut self.unindexed).into_iter().map(|id| (id, self.body(id))).collect();
        for (id, uses) in bodies.into_par_iter().map(|(id, body)| (id, uses_in(body))).collect::<Vec<_>>() {
            uses.into_iter().for_each(|(used, node)| self.uses.entry(used).or_default().push(Point { body: id, node }));
        }
    }

    fn gather(&self, used: Used, lists: &[Shortlist]) -> Users {
        let at = |used: Used| self.uses.get(&used).into_iter().flatten().copied();
        // A use that no type explains counts only where the front end allows that it is this one.
        let is_listed = |at: &Point| lists.iter().any(|list| list.binary_search(&self.function(at.body)).is_ok());
        let untyped = |field: Field| Some(Field::named(field.name)).filter(|_| !field.is_position());
        let vague = match used {
            Used::Read(Field { holder: None, .. }) => None,
            Used::Read(field) => untyped(field).map(Used::Read),
            Used::Written(field) => untyped(field).map(Used::Written),
            _ => None,
        };
        let is_sure = |at: &Point| !matches!(used, Used::Read(Field { holder: None, .. })) || is_listed(at);
        let mut points: Vec<_> =
            at(used).filter(is_sure).chain(vague.into_iter().flat_map(at).filter(is_listed)).collect();
        points.sort_unstable_by_key(|at| (self.function(at.body), at.node));
        let are_open = matches!(used, Used::Function(function) if points.is_empty()
            || self.front.is_called_from_outside(function)
            || at(Used::Word(self.front.function(function).name.into())).any(|at| is_listed(&at)));
        // Whoever calls an implementation calls it through its interface.
        let is_dispatched = points.iter().any(|at| self.function(at.body).version == Version::Dispatch);
        Users { are_open: are_open && !is_dispatched, points: points.into() }
    }
}

/// One at a time, since a single long body can outweigh hundreds.
fn lower_ahead(front: &dyn FrontEnd, functions: &[FunctionId]) {
    functions.par_iter().with_max_len(1).for_each(|&function| front.lower_ahead(function));
}

fn uses_in(body: &Body) -> Vec<(Used, NodeId)> {
    let mut uses = Vec::new();
    let is_sought = |field: &Field| field.holder.is_some() || field.is_named();
    for node in body.ids() {
        let mut note = |used| uses.push((used, node));
        match &body[node].op {
            Op::Call(call) if call.effect == Effect::Unknown && call.has_receiver() && call.is_uncertain() => {
                note(Used::Word(call.name));
            }
            Op::Call(call) => call.functions().iter().for_each(|callee| note(Used::Function(callee.as_written()))),
            Op::Static(value) => note(Used::Function(value.as_written())),
            Op::Part(_, field) if is_sought(field) => note(Used::Read(Field { tag: None, ..*field })),
            Op::Write(write) => match (write.field, body[write.place].kind) {
                (Some(field), _) if is_sought(&field) && !body.is_dynamic => note(Used::Written(field)),
                // What a loan or a call hands back is written somewhere else.
                _ if body.is_handed_back(write) => {}
                (None, Kind::Record(ty)) if !write.keeps_old => note(Used::Replaced(ty)),
                _ => {}
            },
            Op::Build(build) => {
                build
                    .fields
                    .iter()
                    .filter(|given| given.0.holder.is_some())
                    .for_each(|given| note(Used::Built(given.0)));
            }
            Op::Publish(name, _) => note(Used::Published(*name)),
            Op::Receive(name) => note(Used::Received(*name)),
            Op::Offer(offer) => note(Used::Offered(offer.boundary)),
            Op::Mount(_) => note(Used::Offered(Boundary::Http)),
            Op::Request(request) => note(Used::Requested(request.boundary)),
            Op::Proxy(_) => note(Used::Requested(Boundary::Http)),
            _ => {}
        }
    }
    uses
}
