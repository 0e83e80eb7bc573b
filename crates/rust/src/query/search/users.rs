//! Who calls a function, builds a type or touches a field, anywhere in the workspace.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Hop, Path, Point, Question, Search, shortlist};
use crate::body::{Body, Instance, NodeId, Op, Step};
use crate::program::{DefId, Effort, Program};
use crate::types::{Field, Passing, Shape, Ty};

const CONTEXT_PROVIDERS: [&str; 2] = ["provide_context", "use_context_provider"];

#[derive(Default)]
pub struct Users {
    known: FxHashMap<Used, Rc<[Point]>>,
    /// The bodies that use each thing, once all have been parsed.
    everywhere: Option<FxHashMap<Used, Vec<DefId>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Used {
    Function(DefId),
    Literal(Shape),
    /// With `Passing::Owned`, only where the text allows that it is changed.
    Field(Field, Passing),
    Static(DefId),
    /// `into` on a value that this `from` takes.
    Conversion(DefId),
    ContextProvider,
}

impl Search<'_> {
    pub(super) fn callers(&mut self, function: DefId) -> Rc<[Point]> {
        let direct = self.users(Used::Function(function));
        if !matches!(self.program.defs[function].name().as_str(), "from" | "try_from") {
            return direct;
        }
        direct.iter().chain(self.users(Used::Conversion(function)).iter()).copied().collect()
    }

    pub(super) fn context_providers(&mut self) -> Rc<[Point]> {
        self.users(Used::ContextProvider)
    }

    pub(super) fn built(&mut self, field: Field) {
        self.serde_default(field);
        for at in self.users(Used::Literal(field.shape)).iter() {
            if let Op::Build(build) = &self.program.body(at.within).nodes[at.node].op {
                for &(_, value) in build.fields.iter().filter(|given| given.0 == field) {
                    self.ask(Question::Value(at.to(value)), self.state().path, Some(Hop::Builds(*at, field)));
                }
            }
        }
    }

    pub(super) fn written(&mut self, field: Field) {
        let is_shared = self.program.with_field(field, |field| field.passing == Passing::Shared);
        self.through_field(field, if is_shared { Passing::Shared } else { Passing::Owned }, self.state().path);
    }

    pub(super) fn written_to_static(&mut self, def: DefId) {
        let value = &self.program.defs[def];
        let header = value.text(&value.item.header);
        if crate::types::names_shared(header) || header.contains("mut ") {
            self.through_static(def, Passing::Shared, self.state().path);
        }
    }

    pub(super) fn through_field(&mut self, field: Field, passing: Passing, path: Path) {
        self.users(Used::Field(field, passing))
            .iter()
            .for_each(|&at| self.ask_anywhere(Question::Stores(at, passing), path, None));
    }

    pub(super) fn through_static(&mut self, def: DefId, passing: Passing, path: Path) {
        self.users(Used::Static(def))
            .iter()
            .for_each(|&at| self.ask_anywhere(Question::Stores(at, passing), path, None));
    }

    fn users(&mut self, used: Used) -> Rc<[Point]> {
        self.users.of(used, self.program)
    }
}

impl Users {
    fn of(&mut self, used: Used, program: &Program) -> Rc<[Point]> {
        if let Some(known) = self.known.get(&used) {
            return Rc::clone(known);
        }
        let mut found = Vec::new();
        for within in self.candidates(used, program).into_iter().map(Instance::of) {
            let body = program.body(within);
            found
                .extend(body.ids().filter(|&node| used.is_at(program, &body, node)).map(|node| Point { within, node }));
        }
        Rc::clone(self.known.entry(used).or_insert(found.into()))
    }

    fn candidates(&mut self, used: Used, program: &Program) -> Vec<DefId> {
        let is_pruned = program.effort == Effort::Pruned && !program.is_shortlisting_spent();
        let mut found = match used {
            _ if is_pruned || matches!(used, Used::Conversion(_)) => used.shortlist(program),
            _ => {
                let everywhere = self.everywhere.get_or_insert_with(|| index(program));
                everywhere.get(&used.in_any_way()).cloned().unwrap_or_default()
            }
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn index(program: &Program) -> FxHashMap<Used, Vec<DefId>> {
    let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for def in program.bodies() {
        for node in &program.body(Instance::of(def)).nodes {
            Used::by(&node.op, |used| users.entry(used).or_default().push(def));
        }
    }
    users
}

impl Used {
    fn by(op: &Op, mut note: impl FnMut(Self)) {
        match op {
            Op::Call(call) if CONTEXT_PROVIDERS.contains(&call.name.as_str()) => note(Self::ContextProvider),
            Op::Call(call) => call.callee.instances().iter().for_each(|instance| note(Self::Function(instance.def))),
            Op::Build(build) => note(Self::Literal(build.shape)),
            Op::Part(_, Step::Field(field)) => note(Self::Field(*field, Passing::Owned)),
            Op::Static(def) => note(Self::Static(*def)),
            _ => {}
        }
    }

    fn in_any_way(self) -> Self {
        if let Self::Field(field, _) = self { Self::Field(field, Passing::Owned) } else { self }
    }

    fn is_at(self, program: &Program, body: &Body, node: NodeId) -> bool {
        let Self::Conversion(def) = self else {
            let mut is_used = false;
            Self::by(&body.nodes[node].op, |used| is_used |= used == self.in_any_way());
            return is_used;
        };
        let call = body.call(node).filter(|call| matches!(call.name.as_str(), "into" | "try_into"));
        let given = call.and_then(|call| call.arguments.first()).map(|&given| &body.nodes[given].ty);
        // Text is converted into so many things that its type says nothing.
        given.is_some_and(|given| {
            !matches!(given, Ty::Text)
                && program.signature(def).parameters.first().is_some_and(|taken| given.is_like(&taken.ty))
        })
    }

    fn shortlist(self, program: &Program) -> Vec<DefId> {
        match self {
            Self::Static(def) => program.mentioning(program.defs[def].name(), |_| true),
            Self::Conversion(def) => shortlist::converting(program, def),
            Self::ContextProvider => {
                CONTEXT_PROVIDERS.iter().flat_map(|name| program.mentioning(name, |_| true)).collect()
            }
            Self::Literal(shape) => shortlist::naming_shape(program, shape),
            Self::Function(def) => shortlist::calling(program, def),
            Self::Field(field, passing) => shortlist::touching(program, field, passing),
        }
    }
}
