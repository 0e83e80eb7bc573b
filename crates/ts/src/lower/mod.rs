//! One definition to a graph of values.
//!
//! `definitions` picks what to read. `statements`, `expressions`, `patterns` and `markup` follow the syntax, `variables`
//! and `members` keep track of places, `calls`, `arguments` and `libraries` of calls, and `functions` and `classes`
//! make callables.

mod arguments;
mod calls;
mod classes;
mod components;
mod conventions;
mod definitions;
mod expressions;
mod functions;
mod libraries;
mod literals;
mod markup;
mod members;
mod narrowing;
mod patterns;
mod statements;
mod variables;

use crate::types::Marks;
use oxc_ast::ast::TSType;
use oxc_semantic::Scoping;
use ruling_ir::{Builder, Collections, Field, Label, Marked, Name, NodeId, Op, OpenFrame, Sharing, Span, Tag};

use crate::library::LIBRARY;
use crate::program::{DefId, Program, Referent, Slice};
use crate::types::{Hint, Ty};

/// A function with a rest parameter takes this many, and further ones share the last.
pub const MAX_ARGUMENTS: usize = 8;
/// Starts the name of the store that a global is.
pub const GLOBALS: &str = "global:";
/// With a function's number, the store of the properties that are assigned to it.
pub const PROPERTIES: &str = "properties:";
/// Code that is nested deeper is unread.
const MAX_DEPTH: usize = 1000;

struct Lowering<'p, 'a> {
    program: &'p Program,
    def: DefId,
    slice: Option<Slice<'a>>,
    scoping: &'p Scoping,
    builder: Builder,
    variables: variables::Variables,
    /// The function's, then those of the closures that are open.
    frames: Vec<Frame>,
    /// What `this` is, innermost last.
    this: Vec<variables::Slot>,
    /// What the `this` of a literal's methods is, if a library says so.
    bound_this: Option<NodeId>,
    /// The types that a library gives to parameters, by where those start.
    expected: Vec<(u32, Ty)>,
    /// The closure that was made for each function, by where that starts.
    closures: rustc_hash::FxHashMap<u32, NodeId>,
    component: Option<components::Instance>,
    /// The variables whose tags a branch has tested.
    narrowed: Vec<narrowing::Narrowed>,
    /// What `arguments` is.
    arguments: Option<NodeId>,
    /// How many classes that are no definitions are open.
    local_classes: usize,
    depth: usize,
}

struct Frame {
    open: OpenFrame,
    result: Option<Ty>,
    /// The function's own, then that of each `try` that is open.
    handlers: Vec<Handler>,
    targets: Vec<JumpTarget>,
    /// A function declaration may run before the code above it.
    is_hoisted: bool,
    returned: functions::Returned,
}

#[derive(Default)]
struct Handler {
    thrown: Vec<NodeId>,
    /// Calls, whose errors arrive here.
    fallible: Vec<NodeId>,
    label: Option<Label>,
}

struct JumpTarget {
    names: Vec<Name>,
    exit: Label,
    next_round: Option<Label>,
    /// Whether a `break` with no name leaves it.
    is_breakable: bool,
}

#[derive(Clone)]
struct Value {
    node: NodeId,
    ty: Ty,
    /// The variable that it is, or is a field of.
    root: Option<variables::Slot>,
    /// The variable that it is an element of.
    holder: Option<variables::Slot>,
    tag: Option<Tag>,
}

impl Value {
    fn of(node: NodeId) -> Self {
        Self { node, ty: Ty::Unknown, root: None, holder: None, tag: None }
    }
}

/// A definition that is called needs no value, so none is made until it is wanted.
#[derive(Clone)]
enum Reference {
    Named(Referent, Span),
    Value(Value),
}

impl<'p, 'a> Lowering<'p, 'a> {
    fn new(program: &'p Program, def: DefId, slice: Option<Slice<'a>>, scoping: &'p Scoping) -> Self {
        Self {
            program,
            def,
            slice,
            scoping,
            builder: Builder::new(Collections::Indexed, ruling_sql::read_access).with_tags(LIBRARY.tag_keys()),
            variables: variables::Variables::of(scoping),
            frames: Vec::new(),
            this: Vec::new(),
            bound_this: None,
            expected: Vec::new(),
            closures: Default::default(),
            component: None,
            narrowed: Vec::new(),
            arguments: None,
            local_classes: 0,
            depth: 0,
        }
    }

    fn at(&self, span: oxc_span::Span) -> Span {
        self.slice.map_or_else(|| self.own_place(), |slice| slice.span(span))
    }

    fn own_place(&self) -> Span {
        self.program.span(self.def, self.program[self.def].at)
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code is lowered only inside a frame")
    }

    /// The node must be one that has just been made.
    fn typed(&mut self, node: NodeId, ty: Ty) -> Value {
        self.builder.set_kind(node, ty.kind());
        if let (Ty::Instance(id, _), _) | (_, Ty::Instance(id, _)) = (&ty, &ty.item()) {
            self.mark(node, |program| program.marks_of(*id));
        }
        Value { ty, ..Value::of(node) }
    }

    /// Notes what a lint starts from in a value.
    fn mark(&mut self, node: NodeId, marks: impl FnOnce(&Program) -> Marks) {
        if !self.program.sources.is_empty() {
            self.builder.spots.marks.extend(marks(self.program).iter().map(|(steps, mark)| Marked {
                node,
                steps: steps.clone(),
                mark: *mark,
            }));
        }
    }

    fn mark_declared(&mut self, node: NodeId, written: Option<&TSType>) {
        let within = self.def;
        written
            .into_iter()
            .for_each(|written| self.mark(node, |program| program.marks_of_hint(&Hint::of_type(written), within)));
    }

    /// What `get<User>(..)` gives has a `User` in it.
    fn mark_instantiated(&mut self, value: Value, given: Option<&oxc_ast::ast::TSTypeParameterInstantiation>) -> Value {
        let (within, held) = (self.def, given.into_iter().flat_map(|given| &given.params).map(Hint::of_type));
        if given.is_some() && matches!(value.ty.kind(), ruling_ir::Kind::Unknown) {
            self.mark(value.node, |program| program.marks_of_hint(&Hint::Unknown.holding(held), within));
        }
        value
    }

    fn add(&mut self, op: Op, ty: Ty, at: Span) -> Value {
        let node = self.builder.add(op, at);
        self.typed(node, ty)
    }

    fn nothing(&mut self) -> Value {
        Value { ty: Ty::Nothing, ..Value::of(self.builder.nothing()) }
    }

    fn part(&mut self, whole: NodeId, field: Field, at: Span) -> NodeId {
        self.builder.add(Op::Part(whole, field), at)
    }

    /// An object that is there to hold state.
    fn object(&mut self, content: NodeId) -> NodeId {
        self.builder.add_unplaced(Op::Cell(content, Sharing::Object))
    }

    fn data(&mut self, content: NodeId) -> NodeId {
        self.builder.add_unplaced(Op::Cell(content, Sharing::Data))
    }

    fn annotated(&self, written: Option<&oxc_ast::ast::TSTypeAnnotation>) -> Option<Ty> {
        Some(self.program.evaluate(&Hint::of_annotation(written)?, self.def).loosened())
    }

    /// Lowers something inside something else, unless that is too deep for the stack.
    fn nested<T>(&mut self, span: oxc_span::Span, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.program.give_up(self.at(span), &format!("code is nested more than {MAX_DEPTH} deep"));
            return None;
        }
        self.depth += 1;
        let lowered = stacker::maybe_grow(256 << 10, 16 << 20, || lower(self));
        self.depth -= 1;
        Some(lowered)
    }
}
