//! Who calls a function, builds a type or touches a field, anywhere in the workspace.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Hop, Path, Point, Question, Search};
use crate::body::{Body, Instance, NodeId, Op, Step};
use crate::program::{DefId, Effort, Program};
use crate::syntax::is_word_byte;
use crate::types::{Field, Method, Passing, Shape};

#[derive(Default)]
pub struct Users(FxHashMap<Used, Rc<[Point]>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Used {
    Function(DefId),
    Literal(Shape),
    /// With `Passing::Owned`, only where the text allows that it is changed.
    Field(Field, Passing),
    Static(DefId),
}

impl Search<'_> {
    pub(super) fn callers(&mut self, function: DefId) -> Rc<[Point]> {
        self.users(Used::Function(function))
    }

    pub(super) fn built(&mut self, field: Field) {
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
                found.extend(body.ids().filter(|&node| used.is_at(&body, node)).map(|node| Point { within, node }));
            }
            found.into()
        }))
    }
}

impl Used {
    fn is_at(self, body: &Body, node: NodeId) -> bool {
        match (self, &body.nodes[node].op) {
            (Self::Function(def), Op::Call(call)) => call.callee.instances().iter().any(|instance| instance.def == def),
            (Self::Literal(shape), Op::Build(build)) => build.shape == shape,
            (Self::Field(field, _), Op::Part(_, step)) => *step == Step::Field(field),
            (Self::Static(def), Op::Static(used)) => def == *used,
            _ => false,
        }
    }

    /// The bodies whose text allows such a use.
    fn candidates(self, program: &Program) -> Vec<DefId> {
        if program.effort == Effort::Exhaustive {
            return program.bodies().collect();
        }
        let mut found = match self {
            Self::Static(def) => program.mentioning(program.defs[def].name()).to_vec(),
            Self::Literal(shape) => naming_shape(program, shape),
            Self::Function(def) => calling(program, def),
            Self::Field(field, passing) => touching(program, field, passing),
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Bodies that name a type, as `Self` too.
fn naming_type(program: &Program, def: DefId) -> Vec<DefId> {
    let own = program.impls_of_type(def).iter().flat_map(|&block| &program.defs[block].members);
    let own = own.filter(|&&member| {
        program.defs[member].item.body.is_some() && program.defs[member].whole_text().contains("Self")
    });
    let mut found: Vec<_> = own.chain(program.mentioning(program.defs[def].name()).iter()).copied().collect();
    found.retain(|&def| program.defs[def].item.kind != crate::syntax::ItemKind::Alias);
    found.sort_unstable();
    found
}

fn naming_shape(program: &Program, shape: Shape) -> Vec<DefId> {
    let def = &program.defs[shape.def];
    if def.item.kind == crate::syntax::ItemKind::Enum {
        return program.mentioning(&def.item.members[shape.variant as usize]).to_vec();
    }
    let mut found = naming_type(program, shape.def);
    // Markup builds a component's properties without naming their type.
    if def.name().contains("Prop") || def.attributes().any(|attribute| attribute.contains("Prop")) {
        found.extend(def.item.members.iter().flat_map(|field| program.mentioning(field).to_vec()));
    }
    found
}

fn calling(program: &Program, def: DefId) -> Vec<DefId> {
    let name = program.defs[def].name();
    let mut found = program.mentioning(name).to_vec();
    let own_type = program.defs[def].owner.filter(|&owner| program.implemented_trait(owner).is_none());
    if let Some(own_type) = own_type.and_then(|owner| program.implementing_type(owner))
        && !program.signature(def).has_receiver()
    {
        let naming = naming_type(program, own_type);
        found.retain(|body| naming.binary_search(body).is_ok());
    }
    found
}

fn touching(program: &Program, field: Field, passing: Passing) -> Vec<DefId> {
    let (name, holder) = (program.with_field(field, |field| field.name.clone()), &program.defs[field.shape.def]);
    // A pattern names the type or the variant; a variant's field can be reached no other way.
    let mut in_patterns = naming_shape(program, field.shape);
    if holder.item.kind == crate::syntax::ItemKind::Enum {
        return in_patterns;
    }
    let mut found = program.mentioning(&name).to_vec();
    if name.starts_with(char::is_numeric) {
        found.retain(|&body| program.defs[body].whole_text().contains(&format!(".{name}")));
    } else {
        in_patterns.retain(|body| found.binary_search(body).is_ok());
    }
    found.retain(|&body| {
        let text = program.defs[body].whole_text();
        let mut accesses = accesses(text, &name).peekable();
        // Without the word in its own text, it has it from a macro.
        !text.contains(name.as_str())
            || (accesses.peek().is_some()
                && (passing != Passing::Owned || accesses.any(|(before, after)| may_change(before, after))))
    });
    found.extend(in_patterns);
    found
}

/// The text before and after each `.name` that is no method call.
fn accesses<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    text.match_indices(name).map(move |(at, _)| (&text[..at], &text[at + name.len()..])).filter(|(before, after)| {
        before.trim_end().trim_end_matches("r#").ends_with('.')
            && !after.bytes().next().is_some_and(|next| is_word_byte(next) || next == b'(')
    })
}

fn may_change(before: &str, after: &str) -> bool {
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    let after = after.trim_start();
    let next_name = after
        .strip_prefix('.')
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default());
    match next_name.map(Method::named) {
        _ if statement.contains("mut ") || statement.contains("write") => true,
        Some(Some(
            Method::Same
            | Method::Element
            | Method::Iterate
            | Method::Text
            | Method::Split
            | Method::Or
            | Method::Convert,
        )) => false,
        Some(Some(Method::Scalar)) => next_name == Some("for_each"),
        Some(_) => true,
        None => {
            after.starts_with(['[', '+'])
                || (after.starts_with('=') && !after.starts_with("=="))
                || after.starts_with(") =")
        }
    }
}
