//! A function as a graph of values. A change makes a new value, so the order of statements is in the edges.

use crate::{
    Call, Chain, Field, FunctionId, Invoke, Mount, Name, Offer, Proxy, Request, Sharing, Spots, Tag, TypeId, View,
};

/// A stretch of a file that the front end has numbered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

pub struct Body {
    pub nodes: Vec<Node>,
    pub frame: Frame,
    pub spots: Spots,
    /// Whether its calls of values may be a library's, since no type says whose a method is.
    pub is_dynamic: bool,
    /// The users of each node, one node after another, and where each node's start.
    users: Vec<NodeId>,
    first_user: Vec<u32>,
}

/// The ways into and out of a function or a closure.
#[derive(Debug, Default)]
pub struct Frame {
    /// Its nodes run from this one to the closure's own, or to the end of the body.
    pub first: NodeId,
    pub parameters: Vec<NodeId>,
    pub result: NodeId,
    /// What it leaves in each parameter that it may change.
    pub outputs: Vec<Option<NodeId>>,
    /// Whether the fields of its result are its own, as with a future, a signal or a getter.
    pub is_lazy_value: bool,
}

#[derive(Debug)]
pub struct Node {
    pub op: Op,
    pub kind: Kind,
    /// False if its declared type has no room for an error.
    pub may_fail: bool,
    /// Which kind of record it is known to be, or to be a list of.
    pub tag: Option<Tag>,
    pub at: Span,
}

/// What a front end knows of a value's type, looking through wrappers and collections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Unknown,
    /// A number or a truth value.
    Scalar,
    /// Text that nobody reads as prose: an identifier, a time or a credential.
    Token,
    Text,
    Function,
    Record(TypeId),
}

impl Kind {
    /// Whether it is a number or some text, and so has no fields.
    pub fn is_atom(self) -> bool {
        matches!(self, Self::Scalar | Self::Token | Self::Text)
    }
}

#[derive(Debug)]
pub enum Op {
    /// A value that comes from nowhere. A plain variant has its name.
    Constant(Option<Name>),
    Text(Box<Text>),
    Parameter {
        closure: Option<NodeId>,
        index: u16,
    },
    /// The same value, such as a read of a variable.
    Pass(NodeId),
    /// Any of them, or a collection of them.
    Merge(Box<[NodeId]>),
    Choice(Box<Choice>),
    /// Worked out from all of them: any part of one may be in any part of this.
    Blend(Box<[NodeId]>),
    /// The same value or another form of it.
    Convert(NodeId),
    /// What formatting or serializing it gives.
    Show(NodeId, View),
    Part(NodeId, Field),
    Build(Box<Build>),
    Write(Box<Write>),
    Wrap(Side, NodeId),
    Unwrap(Side, NodeId),

    /// A place that starts with this value and is written through other names.
    Cell(NodeId, Sharing),
    /// What a cell holds, with no way to write to it.
    Content(NodeId),
    /// The data behind a shared handle, such as a lock's guard.
    Open(NodeId),
    /// A copy. A handle's copy is a handle, and borrowed data's is not.
    Copy(NodeId),
    /// The same value, unless it is a function.
    NoFunction(NodeId),
    /// Text that keeps the shape of this value for whoever decodes it, as JSON does.
    Encode(NodeId),
    Decode(NodeId),
    /// A record that has been out of sight, and so may be any of its type. Anything else is this value.
    Any(NodeId),
    /// The one value of a static or a constant.
    Static(FunctionId),
    /// Something of a library that is named and not called, such as a client or a function that is passed on.
    Foreign(Chain),
    /// Puts a value in a store that the whole program shares.
    Publish(Name, NodeId),
    Receive(Name),

    Closure(Box<Frame>),
    Invoke(Box<Invoke>),
    Call(Box<Call>),
    /// What a call leaves in one of its arguments.
    After {
        call: NodeId,
        index: u16,
    },
    /// What a call gives, by its row.
    Returned {
        call: NodeId,
        value: NodeId,
    },
    Request(Box<Request>),
    /// The answer to a request, which holds nothing that the request was given.
    Reply(NodeId),
    Offer(Box<Offer>),
    /// What somebody has sent: the body of a request, or the fields of a form.
    Incoming,
    /// With the start of its paths.
    Router(Option<NodeId>),
    Mount(Box<Mount>),
    Proxy(Box<Proxy>),
    /// The same value in another process, with what has carried it there.
    Across(Name, NodeId),
}

/// A string literal, or a template with `{}` for each of its `holes`.
#[derive(Debug)]
pub struct Text {
    pub template: Box<str>,
    pub holes: Vec<NodeId>,
}

/// A branch on a value, as far as a plain variant decides it.
#[derive(Debug)]
pub struct Choice {
    pub on: NodeId,
    /// The value of each arm in order, with its variant. `None` takes any.
    pub arms: Vec<(Option<Name>, NodeId)>,
    pub any_arm: NodeId,
}

#[derive(Debug)]
pub struct Build {
    pub fields: Vec<(Field, NodeId)>,
    /// Where the other fields come from.
    pub rest: Option<NodeId>,
}

/// The value of `place` after a write.
#[derive(Debug)]
pub struct Write {
    pub place: NodeId,
    /// The field that is replaced. Without one, the write is to the whole.
    pub field: Option<Field>,
    pub value: NodeId,
    pub keeps_old: bool,
    /// Whether the place is a value that this function made, and so no other code's.
    pub is_private: bool,
}

/// The two ways in which a computation can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Success,
    Error,
}

impl Op {
    /// Whether it only stands in for a value that is withheld, as `undefined`, `***` and `[redacted]` do.
    pub fn is_mask(&self) -> bool {
        match self {
            Self::Constant(text) => text.is_none_or(|text| !text.starts_with(char::is_alphanumeric)),
            Self::Text(text) => text.holes.is_empty() && !text.template.starts_with(char::is_alphanumeric),
            _ => false,
        }
    }

    pub fn for_each_input(&self, mut visit: impl FnMut(NodeId)) {
        match self {
            Self::Constant(_)
            | Self::Parameter { .. }
            | Self::Static(_)
            | Self::Foreign(_)
            | Self::Receive(_)
            | Self::Incoming
            | Self::Router(_)
            | Self::Mount(_)
            | Self::Proxy(_) => {}
            Self::Pass(one)
            | Self::Convert(one)
            | Self::Show(one, _)
            | Self::Part(one, _)
            | Self::Wrap(_, one)
            | Self::Unwrap(_, one)
            | Self::Cell(one, _)
            | Self::Content(one)
            | Self::Open(one)
            | Self::Copy(one)
            | Self::NoFunction(one)
            | Self::Encode(one)
            | Self::Decode(one)
            | Self::Any(one)
            | Self::Publish(_, one)
            | Self::Reply(one)
            | Self::Across(_, one)
            | Self::After { call: one, .. } => visit(*one),
            Self::Merge(all) | Self::Blend(all) => all.iter().copied().for_each(visit),
            Self::Text(text) => text.holes.iter().copied().for_each(visit),
            Self::Choice(choice) => visit(choice.any_arm),
            Self::Build(build) => build.fields.iter().map(|field| field.1).chain(build.rest).for_each(visit),
            Self::Write(write) => [write.place, write.value].into_iter().for_each(visit),
            Self::Closure(frame) => visit(frame.result),
            Self::Invoke(invoke) => {
                invoke.arguments.iter().map(|one| one.value).chain([invoke.function]).for_each(visit)
            }
            Self::Call(call) => call.arguments.iter().map(|one| one.value).for_each(visit),
            Self::Returned { call, value } => [*call, *value].into_iter().for_each(visit),
            Self::Request(request) => [request.address].into_iter().chain(request.body).for_each(visit),
            Self::Offer(offer) => visit(offer.reply),
        }
    }
}

impl std::ops::Index<NodeId> for Body {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Body {
    pub(crate) fn new(mut nodes: Vec<Node>, frame: Frame, spots: Spots, is_dynamic: bool) -> Self {
        let mut first_user = vec![0; nodes.len() + 1];
        nodes.iter().for_each(|node| node.op.for_each_input(|input| first_user[input.0 as usize] += 1));
        (1..first_user.len()).for_each(|at| first_user[at] += first_user[at - 1]);
        let mut users = vec![NodeId(0); first_user[nodes.len()] as usize];
        for (id, node) in nodes.iter().enumerate().rev() {
            node.op.for_each_input(|input| {
                first_user[input.0 as usize] -= 1;
                users[first_user[input.0 as usize] as usize] = NodeId(id as u32);
            });
        }
        nodes.shrink_to_fit();
        Self { nodes, frame, spots, is_dynamic, users, first_user }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn call(&self, node: NodeId) -> Option<&Call> {
        if let Op::Call(call) = &self[node].op { Some(call) } else { None }
    }

    pub fn calls(&self) -> impl Iterator<Item = (NodeId, &Call)> {
        self.ids().filter_map(|node| Some((node, self.call(node)?)))
    }

    /// The nodes that take this one as an input.
    pub fn users(&self, node: NodeId) -> &[NodeId] {
        let at = node.0 as usize;
        &self.users[self.first_user[at] as usize..self.first_user[at + 1] as usize]
    }

    /// The frame of a closure, or the function's own.
    pub fn frame_of(&self, closure: Option<NodeId>) -> &Frame {
        match closure.map(|node| &self[node].op) {
            Some(Op::Closure(frame)) => frame,
            _ => &self.frame,
        }
    }

    /// The closure that a value plainly is.
    pub fn closure_behind(&self, node: NodeId) -> Option<NodeId> {
        const MAX_STEPS: usize = 16;
        let earlier = |&node: &NodeId| match &self[node].op {
            Op::Pass(inner) | Op::Returned { value: inner, .. } => Some(*inner),
            Op::Merge(all) if let [only] = all[..] => Some(only),
            _ => None,
        };
        std::iter::successors(Some(node), earlier).take(MAX_STEPS).find(|&node| matches!(self[node].op, Op::Closure(_)))
    }

    /// Whether a node belongs to a closure, or to one inside it. Any other node holds only itself.
    pub fn is_within(&self, closure: NodeId, node: NodeId) -> bool {
        match &self[closure].op {
            Op::Closure(frame) => (frame.first..closure).contains(&node),
            _ => node == closure,
        }
    }

    /// Whether a write puts back what was in the place, after a change to it.
    pub fn is_handed_back(&self, write: &Write) -> bool {
        matches!(self[write.value].op, Op::Content(_) | Op::After { .. } | Op::Write(_))
    }

    /// The node that a value is, behind any reads of variables.
    pub fn behind_reads(&self, node: NodeId) -> NodeId {
        let earlier = |&node: &NodeId| if let Op::Pass(inner) = self[node].op { Some(inner) } else { None };
        std::iter::successors(Some(node), earlier).last().unwrap_or(node)
    }
}
