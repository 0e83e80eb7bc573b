//! Parses one body with syn and lowers it to a small typed list, after which the syntax tree is dropped.

mod calls;
mod control_flow;
mod expressions;
mod format;
mod ir;
mod macros;
mod markup;
mod paths;
mod patterns;
mod statements;

use std::rc::Rc;

pub(crate) use ir::{
    Body, Build, Call, Choice, Holder, Instance, Local, LocalId, Node, NodeId, Op, Property, Step, Style, Text,
};
use proc_macro2::TokenStream;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syn::parse::Parse;

use crate::program::Program;
use crate::syntax::{Code, ItemKind, Span};
use crate::types::{Ty, TypeScope};

/// A syntax tree can take three hundred times its text.
const MAX_BODY_BYTES: usize = 1 << 20;

impl Program {
    pub(crate) fn body(&self, instance: Instance) -> Rc<Body> {
        self.caches.bodies.get_or(instance, || {
            let body = Lowering::run(self, instance);
            // Spans are kept in a table of this thread, which would grow with every body.
            proc_macro2::extra::invalidate_current_thread_spans();
            Rc::new(body)
        })
    }
}

struct Lowering<'p> {
    program: &'p Program,
    types: TypeScope<'p>,
    body: Body,
    source: Source,
    /// The locals in scope by name, the innermost last, and the order in which they came.
    visible: FxHashMap<SmolStr, Vec<LocalId>>,
    declared: Vec<SmolStr>,
    /// What the innermost function or closure returns, and what the innermost loop breaks with.
    returned: Vec<NodeId>,
    broken: Vec<NodeId>,
    /// Inside markup or a foreign macro, any string may be a format string.
    foreign_macros: usize,
    expansions: usize,
}

/// The text that syn's spans count from.
#[derive(Clone)]
struct Source {
    code: Rc<Code>,
    offset: usize,
}

impl<'p> Lowering<'p> {
    fn run(program: &'p Program, instance: Instance) -> Body {
        let def = &program.defs[instance.def];
        let mut lowering = Self {
            program,
            types: program.type_scope(instance.def),
            body: Body::default(),
            source: Source { code: Rc::clone(&def.code), offset: def.item.header.start },
            visible: FxHashMap::default(),
            declared: Vec::new(),
            returned: Vec::new(),
            broken: Vec::new(),
            foreign_macros: 0,
            expansions: 0,
        };
        if let Some(on) = instance.on {
            lowering.specialize(Ty::Own(on, Rc::new([])));
        }
        let value = match (def.item.kind, &def.item.body) {
            (_, Some(body)) if body.len() > MAX_BODY_BYTES => {
                program.give_up(
                    def.name_span(),
                    def.code.span(def.item.whole.clone()),
                    "this body is larger than 1 MiB",
                );
                None
            }
            (ItemKind::Function, Some(body)) => {
                lowering.parse(def.item.header.start..body.end).map(|f| lowering.function(&f))
            }
            (_, Some(body)) => lowering.parse(body.clone()).map(|value| lowering.expression(&value)),
            (_, None) => None,
        };
        let results = value.into_iter().chain(std::mem::take(&mut lowering.returned)).collect();
        lowering.add(Op::Merge(results), Ty::Unknown, def.name_span());
        let mut body = lowering.body;
        body.consumers =
            body.ids().flat_map(|id| body.nodes[id].op.inputs().into_iter().map(move |input| (input, id))).collect();
        body.consumers.sort_unstable();
        body.nodes.shrink_to_fit();
        body
    }

    /// Makes `Self`, and the parameter of a blanket impl that it stands for, one type.
    fn specialize(&mut self, on: Ty) {
        if let Some(Ty::Parameter(parameter)) = self.types.generic("Self").cloned() {
            self.types.generics.extend([(parameter.0.clone(), on.clone()), ("Self".into(), on)]);
        }
    }

    fn parse<T: Parse>(&mut self, bytes: std::ops::Range<usize>) -> Option<T> {
        self.source.offset = bytes.start;
        let tokens = self.source.code.text()[bytes].parse::<TokenStream>().map_err(syn::Error::from);
        let error = match tokens.and_then(syn::parse2) {
            Ok(parsed) => return Some(parsed),
            Err(error) => error,
        };
        let at = self.span(error.span());
        let whole_file = Span { start: 0, end: u32::MAX, ..at };
        self.program.give_up(Span { end: at.start + 1, ..at }, whole_file, &format!("this is not valid Rust: {error}"));
        None
    }

    fn function(&mut self, function: &syn::ItemFn) -> NodeId {
        self.types.declare(&function.sig.generics);
        self.body.parameters = function.sig.inputs.len();
        for (index, input) in function.sig.inputs.iter().enumerate() {
            let ty = match input {
                syn::FnArg::Receiver(_) => self.types.generic("Self").cloned().unwrap_or_default(),
                syn::FnArg::Typed(typed) => self.types.ty(&typed.ty),
            };
            self.add(Op::Parameter(index), ty, self.span(function.sig.ident.span()));
        }
        for (index, input) in function.sig.inputs.iter().enumerate() {
            let value = NodeId(index as u32);
            match input {
                syn::FnArg::Receiver(receiver) => {
                    _ = self.declare("self".into(), self.span(receiver.self_token.span), value)
                }
                syn::FnArg::Typed(typed) => self.bind_as(&typed.pat, value, &typed.ty),
            }
        }
        self.block(&function.block.stmts)
    }

    fn span(&self, span: proc_macro2::Span) -> Span {
        let bytes = span.byte_range();
        self.source.code.span(bytes.start + self.source.offset..bytes.end + self.source.offset)
    }

    fn next_id(&self) -> NodeId {
        NodeId(self.body.nodes.len() as u32)
    }

    fn add(&mut self, op: Op, ty: Ty, at: Span) -> NodeId {
        let id = self.next_id();
        self.body.nodes.push(Node { op, ty, at });
        id
    }

    /// Adds a node that no trace shows, so it needs no place of its own.
    fn add_unplaced(&mut self, op: Op, ty: Ty) -> NodeId {
        self.add(op, ty, self.body.nodes.last().map(|node| node.at).unwrap_or_default())
    }

    fn constant(&mut self, ty: Ty) -> NodeId {
        self.add_unplaced(Op::Constant, ty)
    }

    fn merge(&mut self, values: Vec<NodeId>) -> NodeId {
        if let [only] = values[..] {
            return only;
        }
        let ty = values.iter().fold(Ty::Unknown, |ty, &value| ty.or(self.ty(value)));
        self.add_unplaced(Op::Merge(values), ty)
    }

    /// The same value, seen as another type.
    fn retyped(&mut self, value: NodeId, ty: Ty) -> NodeId {
        self.add_unplaced(Op::Merge(vec![value]), ty)
    }

    fn ty(&self, node: NodeId) -> Ty {
        self.body.nodes[node].ty.clone()
    }
}
