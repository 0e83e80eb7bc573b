//! The nodes that run other code.

use crate::{Chain, FunctionId, Name, NodeId};

#[derive(Clone, Debug)]
pub struct Call {
    pub name: Name,
    pub callee: Callee,
    pub style: Style,
    /// A method's receiver is the first.
    pub arguments: Box<[Argument]>,
    pub effect: Effect,
    pub reach: Reach,
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// Never empty. Several are alternatives, such as one for each platform.
    Own(Box<[FunctionId]>, Certainty),
    Foreign(Chain),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Resolved,
    /// The receiver's type is unknown, and only one type has a method of this name.
    ByName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Function,
    Method,
    /// With every value that was found in its tokens.
    Macro,
}

/// Where the search learns what a call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// From the callee's body.
    Body,
    /// From the nodes that its row became.
    Row,
    /// Nowhere, so the node stands for everything that the call is given.
    Unknown,
}

/// How far beyond the language's own types a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It has the name of an everyday operation on text, collections or wrappers, whichever library made the value.
    Everyday,
    /// It finishes a request and does not send it.
    Prepares,
    /// It sends a request or a message.
    Sends,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub value: NodeId,
    pub access: Access,
}

/// What a callee can do with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read it: it is text or a number.
    Plain,
    /// Read it, and use the shared handles in it.
    Reads,
    /// Change it, which an `After` node shows.
    Changes,
    /// Anything.
    Takes,
    /// Call it, which an `Invoke` node shows.
    Calls,
}

/// A call of a value.
#[derive(Debug)]
pub struct Invoke {
    pub function: NodeId,
    pub arguments: Box<[Argument]>,
    /// The call of a library that makes this one.
    pub by: Option<NodeId>,
}

impl Call {
    pub fn has_receiver(&self) -> bool {
        self.style == Style::Method
    }

    pub fn without_receiver(&self) -> &[Argument] {
        self.arguments.get(usize::from(self.has_receiver())..).unwrap_or_default()
    }

    pub fn functions(&self) -> &[FunctionId] {
        if let Callee::Own(functions, _) = &self.callee { functions } else { &[] }
    }

    pub fn is_uncertain(&self) -> bool {
        match &self.callee {
            Callee::Own(_, certainty) => *certainty == Certainty::ByName,
            Callee::Foreign(chain) => chain.is_guessed(),
        }
    }
}
