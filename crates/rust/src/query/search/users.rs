//! Who calls a function, builds a type or touches a field, anywhere in the workspace.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Hop, Path, Point, Question, Search, shortlist};
use crate::body::{Body, Instance, NodeId, Op, Step};
use crate::program::{DefId, Effort, Program};
use crate::types::{Field, Passing, Shape, Ty};

const CONTEXT_PROVIDERS: [&str; 2] = ["provide_context", "use_context_provider"];

#[derive(Default)]
pub struct Users(FxHashMap<Used, Rc<[Point]>>);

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
        let program = self.program;
        Rc::clone(self.users.0.entry(used).or_insert_with(|| {
            let mut found = Vec::new();
            for within in used.candidates(program).into_iter().map(Instance::of) {
                let body = program.body(within);
                found.extend(
                    body.ids().filter(|&node| used.is_at(program, &body, node)).map(|node| Point { within, node }),
                );
            }
            found.into()
        }))
    }
}

impl Used {
    fn is_at(self, program: &Program, body: &Body, node: NodeId) -> bool {
        match (self, &body.nodes[node].op) {
            (Self::Function(def), Op::Call(call)) => call.callee.instances().iter().any(|instance| instance.def == def),
            (Self::Conversion(def), Op::Call(call)) if matches!(call.name.as_str(), "into" | "try_into") => {
                // Text is converted into so many things that its type says nothing.
                let given = call
                    .arguments
                    .first()
                    .map(|&given| &body.nodes[given].ty)
                    .filter(|given| !matches!(given, Ty::Text));
                given
                    .zip(program.signature(def).parameters.first())
                    .is_some_and(|(given, taken)| given.is_like(&taken.ty))
            }
            (Self::ContextProvider, Op::Call(call)) => CONTEXT_PROVIDERS.contains(&call.name.as_str()),
            (Self::Literal(shape), Op::Build(build)) => build.shape == shape,
            (Self::Field(field, _), Op::Part(_, step)) => *step == Step::Field(field),
            (Self::Static(def), Op::Static(used)) => def == *used,
            _ => false,
        }
    }

    fn candidates(self, program: &Program) -> Vec<DefId> {
        let mut found = match self {
            _ if program.effort == Effort::Exhaustive && !matches!(self, Self::Conversion(_)) => {
                program.bodies().collect()
            }
            Self::Static(def) => program.mentioning(program.defs[def].name(), |_| true),
            Self::Conversion(def) => shortlist::converting(program, def),
            Self::ContextProvider => {
                CONTEXT_PROVIDERS.iter().flat_map(|name| program.mentioning(name, |_| true)).collect()
            }
            Self::Literal(shape) => shortlist::naming_shape(program, shape),
            Self::Function(def) => shortlist::calling(program, def),
            Self::Field(field, passing) => shortlist::touching(program, field, passing),
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}
