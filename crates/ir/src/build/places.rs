//! Writes. `a.b.c = v` makes a new `b` and a new `a`, which later reads of `a` then see.

use super::{Builder, Mutability, VariableId};
use crate::{Field, Form, NodeId, Op, Owner, Property, Sharing, Side, Span, Write};

#[derive(Clone, Debug)]
pub struct Place {
    root: Root,
    fields: Vec<(Field, Span)>,
    /// False for one element among others, which a write leaves as they are.
    is_exact: bool,
}

#[derive(Clone, Copy, Debug)]
enum Root {
    Variable(VariableId),
    /// What a call gave. A write to it counts wherever that is a reference or a handle.
    Value(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// The variable or field holds another value. Whatever it referred to is left alone.
    Rebinds,
    /// What it refers to is replaced.
    Replaces,
    /// What it refers to holds this too.
    Adds,
}

impl Place {
    pub fn variable(variable: VariableId) -> Self {
        Self { root: Root::Variable(variable), fields: Vec::new(), is_exact: true }
    }

    pub fn value(value: NodeId) -> Self {
        Self { root: Root::Value(value), fields: Vec::new(), is_exact: true }
    }

    pub fn field(mut self, field: Field, at: Span) -> Self {
        self.fields.push((field, at));
        self
    }

    pub fn element(self) -> Self {
        Self { is_exact: false, ..self }
    }

    /// Whether it is a value that has no name.
    pub fn is_temporary(&self) -> bool {
        matches!(self.root, Root::Value(_)) && self.fields.is_empty()
    }

    /// The variable, if the place is all of one.
    pub fn as_variable(&self) -> Option<VariableId> {
        if let (Root::Variable(id), [], true) = (self.root, &self.fields[..], self.is_exact) { Some(id) } else { None }
    }
}

impl Builder {
    /// A write that the source spells out, so that a field which takes it is a property.
    pub fn store(&mut self, place: &Place, value: NodeId, how: Writing, at: Span) {
        let field = match (place.fields.last(), place.root) {
            (Some(&last), _) => Some(last),
            (None, Root::Value(handle)) => self.field_behind(handle),
            (None, Root::Variable(_)) => None,
        };
        let property = |(field, at): (Field, Span)| Property {
            name: field.name,
            at,
            value,
            owner: field.holder.map_or(Owner::Unknown, Owner::Own),
            form: Form::Field,
        };
        self.spots.properties.extend(field.map(property));
        self.write(place, value, how, at);
    }

    pub fn write(&mut self, place: &Place, value: NodeId, how: Writing, at: Span) {
        // References to references can form a long chain, so this is a loop.
        let mut next = self.write_once(place, value, how, at);
        while let Some((origin, value)) = next {
            next = self.write_once(&origin, value, Writing::Replaces, at);
        }
    }

    /// Gives the write that follows from this one, if its variable refers to another place.
    fn write_once(&mut self, place: &Place, mut value: NodeId, how: Writing, at: Span) -> Option<(Place, NodeId)> {
        if let (Some(variable), Writing::Rebinds) = (place.as_variable(), how) {
            self.assign(variable, value);
            return None;
        }
        let (root, is_private) = match place.root {
            Root::Variable(id) => (self.read(id, at), self.mutability(id) == Mutability::Private),
            Root::Value(value) => (value, false),
        };
        let mut olds = vec![root];
        for &(field, at) in &place.fields {
            olds.push(self.add(Op::Part(olds[olds.len() - 1], field), at));
        }
        let keeps_old = how == Writing::Adds || !place.is_exact;
        if keeps_old || how == Writing::Replaces || place.fields.is_empty() {
            let write = Write { place: olds[olds.len() - 1], field: None, value, keeps_old, is_private };
            value = self.add(Op::Write(Box::new(write)), at);
        }
        for (&(field, at), &place) in place.fields.iter().zip(&olds).rev() {
            let write = Write { place, field: Some(field), value, keeps_old: false, is_private };
            value = self.add(Op::Write(Box::new(write)), at);
        }
        let Root::Variable(variable) = place.root else { return None };
        self.assign(variable, value);
        Some((self.origin(variable)?.clone(), value))
    }

    /// A mutable reference to a place that now holds `current`. From here on, the place holds whatever is written
    /// through the reference.
    pub fn lend(&mut self, place: &Place, current: NodeId, at: Span) -> NodeId {
        if place.is_temporary() {
            return current;
        }
        let reference = self.add(Op::Cell(current, Sharing::Borrowed), at);
        self.set_kind(reference, self[current].kind);
        let content = self.add(Op::Content(reference), at);
        self.write(place, content, Writing::Replaces, at);
        reference
    }

    /// The field whose lock or cell a handle was taken from.
    fn field_behind(&self, handle: NodeId) -> Option<(Field, Span)> {
        let inner = |&node: &NodeId| match self[node].op {
            Op::Returned { value: inner, .. }
            | Op::Open(inner)
            | Op::Cell(inner, _)
            | Op::Wrap(Side::Success, inner)
            | Op::Unwrap(Side::Success, inner) => Some(inner),
            _ => None,
        };
        let node = &self[std::iter::successors(Some(handle), inner).last()?];
        if let Op::Part(_, field) = node.op { Some((field, node.at)) } else { None }
    }
}
