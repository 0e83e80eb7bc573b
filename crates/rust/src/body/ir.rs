//! A body as a list of values in the order they are computed. Control flow is gone: a choice is a merge.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::program::{DefId, ids};
use crate::syntax::Span;
use crate::types::{Callee, Field, Method, Passing, Shape, Ty};

/// A function or value. A trait's default method is read once for each type that it is called `on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub def: DefId,
    pub on: Option<DefId>,
}

impl Instance {
    pub fn of(def: DefId) -> Self {
        Self { def, on: None }
    }
}

ids!(NodeId in Node, LocalId in Local);

#[derive(Default)]
pub struct Body {
    pub nodes: Vec<Node>,
    pub locals: Vec<Local>,
    /// The first nodes are the parameters, and the last is the result.
    pub parameters: usize,
    /// Loops, which run their nodes again.
    pub loops: Vec<Range<NodeId>>,
    /// Closures and async blocks, which may run their nodes at any later time.
    pub deferred: Vec<Range<NodeId>>,
    /// Named values in struct literals and markup, and fields that are assigned.
    pub properties: Vec<Property>,
    /// In the order of their results.
    pub choices: Vec<Choice>,
    /// Sorted pairs of a node and one that takes it.
    pub(super) consumers: Vec<(NodeId, NodeId)>,
}

pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub at: Span,
}

pub enum Op {
    /// A value that comes from nowhere.
    Constant,
    Text(Box<Text>),
    Parameter(usize),
    /// The parameters of a closure are its first nodes.
    ClosureParameter {
        closure: NodeId,
        index: usize,
    },
    Closure {
        first: NodeId,
        result: NodeId,
    },
    Read(LocalId),
    Static(DefId),
    Part(NodeId, Step),
    /// Any of them, or a collection of them.
    Merge(Vec<NodeId>),
    /// Text that holds both, the second last.
    Concatenate(NodeId, NodeId),
    /// `&mut`. A shared reference is its value.
    Borrow(NodeId),
    Tuple(Vec<NodeId>),
    Build(Box<Build>),
    Call(Box<Call>),
    /// A call of a value.
    Invoke(NodeId, Vec<NodeId>),
    Bind(LocalId, NodeId),
    Assign {
        place: NodeId,
        value: NodeId,
    },
}

/// A string literal, or a format string with `{}` for each of its `holes`.
pub struct Text {
    pub template: SmolStr,
    pub holes: Vec<NodeId>,
}

pub struct Build {
    pub shape: Shape,
    pub fields: Vec<(Field, NodeId)>,
    pub rest: Option<NodeId>,
}

pub struct Call {
    pub name: SmolStr,
    pub callee: Callee,
    pub style: Style,
    /// A method's receiver is the first.
    pub arguments: Vec<NodeId>,
    /// What a foreign method does, if its name is a familiar one.
    pub known_method: Option<Method>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Function,
    /// A foreign macro, with every value that was found in its tokens.
    Macro,
    Method,
    /// A type's own `Display`, which gives what it writes to its second parameter.
    Formatting,
}

impl Call {
    pub fn has_receiver(&self) -> bool {
        matches!(self.style, Style::Method | Style::Formatting)
    }

    pub fn without_receiver(&self) -> &[NodeId] {
        &self.arguments[usize::from(self.has_receiver())..]
    }
}

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Index(u16),
    Field(Field),
    /// A field of an unknown type, by the hash of its name.
    Named(u32),
    /// What is passed to a function value.
    Argument(u16),
}

impl Step {
    pub fn named(name: &str) -> Self {
        Self::Named(FxBuildHasher.hash_one(name) as u32)
    }
}

pub struct Local {
    pub name: SmolStr,
    pub at: Span,
    pub ty: Ty,
    pub is_mutable: bool,
    pub passing: Passing,
    pub declared: NodeId,
    pub values: Vec<NodeId>,
    pub reads: Vec<NodeId>,
}

/// A `match` on an enum of the workspace, as far as a variant without fields decides it.
pub struct Choice {
    pub result: NodeId,
    pub on: NodeId,
    /// The value of each arm in order, with its variant. `None` takes any.
    pub arms: Vec<(Option<Shape>, NodeId)>,
}

pub struct Property {
    pub name: SmolStr,
    pub at: Span,
    pub value: NodeId,
    pub holder: Holder,
}

pub enum Holder {
    Own(Shape),
    /// A foreign struct or an element of markup, by name.
    Other(SmolStr),
}

impl Op {
    pub fn inputs(&self) -> Vec<NodeId> {
        match self {
            Self::Constant | Self::Parameter(_) | Self::ClosureParameter { .. } | Self::Read(_) | Self::Static(_) => {
                Vec::new()
            }
            Self::Closure { result: one, .. } | Self::Part(one, _) | Self::Borrow(one) | Self::Bind(_, one) => {
                vec![*one]
            }
            Self::Concatenate(one, other) | Self::Assign { place: one, value: other } => vec![*one, *other],
            Self::Merge(all) | Self::Tuple(all) => all.clone(),
            Self::Text(text) => text.holes.clone(),
            Self::Build(build) => build.fields.iter().map(|field| field.1).chain(build.rest).collect(),
            Self::Call(call) => call.arguments.clone(),
            Self::Invoke(function, arguments) => [&[*function], arguments.as_slice()].concat(),
        }
    }
}

impl Body {
    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn result(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn call(&self, node: NodeId) -> Option<&Call> {
        if let Op::Call(call) = &self.nodes[node].op { Some(call) } else { None }
    }

    pub fn consumers(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let from = &self.consumers[self.consumers.partition_point(|pair| pair.0 < node)..];
        from.iter().take_while(move |pair| pair.0 == node).map(|pair| pair.1)
    }

    /// The uses of a local that may run before one read of it.
    pub fn uses_before(&self, local: LocalId, read: NodeId) -> impl Iterator<Item = NodeId> {
        let local = &self.locals[local];
        let around = |range: &&Range<NodeId>| range.contains(&read) && range.start > local.declared;
        let loop_end = self.loops.iter().filter(around).map(|range| range.end).max();
        let is_timeless = local.passing != Passing::Owned || self.deferred.iter().any(|range| around(&range));
        local.reads.iter().copied().filter(move |&other| is_timeless || other < loop_end.unwrap_or(read))
    }
}
