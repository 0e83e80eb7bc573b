//! The named things in a body, among which a lint looks for its sites.

use rustc_hash::FxHashMap;

use crate::{FunctionKind, Holder, Mark, Name, NodeId, Span, TypeId};

#[derive(Default)]
pub struct Spots {
    /// The code that runs only if some text or list has been found empty.
    pub when_empty: Vec<Span>,
    pub locals: Vec<Local>,
    pub properties: Vec<Property>,
    pub spreads: Vec<Spread>,
    pub functions: Vec<Inner>,
    pub marks: Vec<Marked>,
    /// The records in a map or a tuple, which its kind does not tell. Only for a lint that starts from values.
    pub records: FxHashMap<NodeId, Box<[TypeId]>>,
    /// Where kinds do not tell whose field is meant, and an annotation does.
    pub fields: Vec<NamedField>,
}

pub struct NamedField {
    pub of: TypeId,
    pub name: Name,
    pub at: Span,
}

/// A value that a lint starts from by how it is declared, or the part of it that these steps lead to.
pub struct Marked {
    pub node: NodeId,
    pub steps: Vec<Inward>,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inward {
    Field(Name),
    /// Through any fields, as in a generic type of which only the arguments are known.
    Anywhere,
}

pub struct Local {
    pub name: Name,
    pub at: Span,
    pub reads: Vec<NodeId>,
}

/// A named value in a literal or in markup, or a field that is written.
pub struct Property {
    pub name: Name,
    pub at: Span,
    pub value: NodeId,
    pub owner: Owner,
    pub form: Form,
}

#[derive(Clone, Copy)]
pub enum Owner {
    Own(Holder),
    /// A foreign type or an element of markup.
    Named(Name),
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Field,
    /// It is given to an element or a component, whose purpose is to show it.
    Attribute,
    /// A key of plain data, which means nothing until the data is spread.
    Key,
}

/// An object whose keys become attributes or options.
pub struct Spread {
    pub at: Span,
    pub value: NodeId,
    pub owner: Name,
    pub onto: Taker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Taker {
    /// An element that takes text, or a library that makes one.
    Input,
    AnyElement,
}

/// A closure that has a name.
pub struct Inner {
    pub name: Name,
    pub at: Span,
    pub closure: NodeId,
    pub kind: FunctionKind,
}
