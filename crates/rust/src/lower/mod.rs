//! Parses one body with syn and lowers it to `ruling_ir`, after which the syntax tree is dropped.

mod boundaries;
mod builders;
mod calls;
mod components;
mod control_flow;
mod conversions;
mod expressions;
mod format;
mod functions;
mod implicit;
mod macros;
mod marks;
mod markup;
mod operands;
mod paths;
mod patterns;
mod recorded;
mod rows;
mod source;
mod statements;
mod tables;
mod twins;
mod typing;

use std::sync::Arc;

use ruling_ir::{
    Body, Boundary, Builder, Collections, FunctionId, Label, NodeId, Op, OpenFrame, Place, Span, VariableId, Version,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use source::Source;
use syn::parse::{Parse, Parser};

use crate::program::{DefId, Expansions, Program};
use crate::syntax::ItemKind;
use crate::types::{Ty, TypeScope};

/// A syntax tree can take three hundred times its text.
const MAX_BODY_BYTES: usize = 1 << 20;

impl Program {
    pub(crate) fn lowered(&self, function: FunctionId) -> Body {
        let body = Lowering::new(self, DefId::of(function)).run(function);
        // Spans are kept in a table of this thread, which would grow with every body.
        proc_macro2::extra::invalidate_current_thread_spans();
        body
    }
}

struct Lowering<'p> {
    program: &'p Program,
    types: TypeScope<'p>,
    builder: Builder,
    source: Source,
    /// The type of each node, as far as one has been given.
    typed: Vec<Ty>,
    /// The nodes that are mutable references.
    borrows: FxHashSet<NodeId>,
    /// The error type of each node that is a known `Result`.
    errors: FxHashMap<NodeId, Ty>,
    /// The type that the context asks of each conversion, by the place of its name.
    expected: FxHashMap<Span, Ty>,
    /// The type that it asks of an `Err`, while that is handed down.
    expected_error: Ty,
    /// The locals in scope by name, the innermost last, and the order in which they came.
    visible: FxHashMap<SmolStr, Vec<VariableId>>,
    declared: Vec<SmolStr>,
    /// The locals that the macro being expanded was given. A local of its own by such a name does not hide them.
    ambiguous: FxHashSet<SmolStr>,
    /// The place that each method of a library was called on, which it may give back for the next call of a chain.
    chained: FxHashMap<NodeId, Place>,
    variable_types: FxHashMap<VariableId, Ty>,
    exit: Exit,
    /// Inside markup or a foreign macro, any string may be a format string.
    foreign_macros: usize,
    expansions: Expansions,
    /// What requests send to this function, if an attribute serves it.
    incoming: Option<(Boundary, NodeId)>,
    /// The names in the current call, if its row may take them as they are written.
    spelt: tables::Spelt,
}

/// Where `return`, `break` and `continue` go from the innermost function, closure or async block.
struct Exit {
    frame: OpenFrame,
    /// For code that runs inside other code, whose variables it may change.
    label: Option<Label>,
    output: Ty,
    error: Ty,
    loops: Vec<control_flow::Loop>,
}

impl Exit {
    fn new(frame: OpenFrame, label: Option<Label>) -> Self {
        Self { frame, label, output: Ty::Unknown, error: Ty::Unknown, loops: Vec::new() }
    }
}

impl<'p> Lowering<'p> {
    fn new(program: &'p Program, id: DefId) -> Self {
        let (def, mut builder) = (&program.defs[id], Builder::new(Collections::Flat, ruling_sql::read_access));
        Self {
            program,
            types: program.type_scope(id),
            exit: Exit::new(builder.open_frame(0, def.name_span()), None),
            builder,
            source: Source::of(&def.code),
            typed: Vec::new(),
            borrows: FxHashSet::default(),
            errors: FxHashMap::default(),
            expected: FxHashMap::default(),
            expected_error: Ty::Unknown,
            visible: FxHashMap::default(),
            declared: Vec::new(),
            ambiguous: FxHashSet::default(),
            chained: FxHashMap::default(),
            variable_types: FxHashMap::default(),
            foreign_macros: 0,
            expansions: Expansions::default(),
            incoming: None,
            spelt: tables::Spelt::default(),
        }
    }

    fn run(mut self, function: FunctionId) -> Body {
        let (id, program) = (DefId::of(function), self.program);
        let (def, at) = (&program.defs[id], program.defs[id].name_span());
        if let Version::For(ty) = function.version {
            self.specialize(Ty::Own(DefId(ty.0), Arc::default()));
        }
        let served = program.served(id).filter(|_| function.version == Version::Written);
        self.incoming = served.as_ref().map(|served| (served.boundary, self.builder.add(Op::Incoming, at)));
        let value = match (def.item.kind, &def.item.body) {
            _ if function.version == Version::Dispatch => Some(self.dispatcher(id)),
            (_, Some(body)) if body.len() > MAX_BODY_BYTES => {
                program.give_up(at, def.code.span(def.item.whole.clone()), "this body is larger than 1 MiB");
                None
            }
            (ItemKind::Function, Some(body)) => self.function(function, body.clone()),
            (_, Some(body)) => self.parse(body.clone(), syn::Expr::parse).map(|value| self.static_value(id, &value)),
            (_, None) => None,
        };
        self.builder.leave(&mut self.exit.frame, value, at);
        served.into_iter().for_each(|served| self.offer_result(id, served, at));
        let mut body = self.builder.finish(self.exit.frame, at);
        body.nodes[body.frame.result.0 as usize].kind = self.exit.output.kind();
        body
    }

    /// Makes `Self`, and the parameter of a blanket impl that it stands for, one type.
    fn specialize(&mut self, on: Ty) {
        if let Some(Ty::Parameter(parameter)) = self.types.generic("Self").cloned() {
            self.types.generics.extend([(parameter.0.clone(), on.clone()), ("Self".into(), on)]);
        }
    }

    fn parse<P: Parser>(&mut self, bytes: std::ops::Range<usize>, parser: P) -> Option<P::Output> {
        let tokens;
        (self.source, tokens) = Source::lex(&self.source.code, bytes);
        let error = match tokens.and_then(|tokens| parser.parse2(tokens)) {
            Ok(parsed) => return Some(parsed),
            Err(error) => error,
        };
        let at = self.span(error.span());
        let whole_file = Span { start: 0, end: u32::MAX, ..at };
        self.program.give_up(Span { end: at.start + 1, ..at }, whole_file, &format!("this is not valid Rust: {error}"));
        None
    }

    fn span(&self, span: proc_macro2::Span) -> Span {
        self.source.span(span)
    }

    fn at(&self, node: NodeId) -> Span {
        self.builder[node].at
    }

    fn ty(&self, node: NodeId) -> Ty {
        self.typed.get(node.0 as usize).cloned().unwrap_or_default()
    }

    /// The error type of a value, if it is a known `Result` or a variable that holds one.
    fn error_of(&self, node: NodeId) -> Option<Ty> {
        self.errors.get(&node).or_else(|| self.errors.get(&self.builder.behind_reads(node))).cloned()
    }

    fn typed(&mut self, node: NodeId, ty: Ty) -> NodeId {
        self.builder.set_kind(node, ty.kind());
        self.note_records(node, &ty);
        if self.typed.len() <= node.0 as usize {
            self.typed.resize(node.0 as usize + 1, Ty::Unknown);
        }
        self.typed[node.0 as usize] = ty;
        node
    }

    fn add(&mut self, op: Op, ty: Ty, at: Span) -> NodeId {
        let node = self.builder.add(op, at);
        self.typed(node, ty)
    }

    fn constant(&mut self, ty: Ty) -> NodeId {
        let node = self.builder.nothing();
        self.typed(node, ty)
    }

    fn merge(&mut self, values: Vec<NodeId>) -> NodeId {
        if let [only] = values[..] {
            return only;
        }
        let ty = values.iter().fold(Ty::Unknown, |ty, &value| ty.or(self.ty(value)));
        let (borrows, merged) = (values.iter().any(|value| self.borrows.contains(value)), self.builder.merge(values));
        self.borrows.extend(borrows.then_some(merged));
        self.typed(merged, ty)
    }

    fn blend(&mut self, values: Vec<NodeId>, ty: Ty) -> NodeId {
        let node = self.builder.add_unplaced(Op::Blend(values.into()));
        self.typed(node, ty)
    }

    /// The same value, seen as another type.
    fn retyped(&mut self, value: NodeId, ty: Ty) -> NodeId {
        let node = self.add(Op::Pass(value), ty, self.at(value));
        self.borrows.extend(self.borrows.contains(&value).then_some(node));
        node
    }
}
