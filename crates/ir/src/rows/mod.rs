//! What a function does, as data: `$1(self.item) -> result.item`. `docs/rows.md` has the notation.

mod parse;

use crate::{Boundary, Name, PathPattern, Side, Used, View};

/// Stands in for the bodies of the functions that its paths name. What it does not list does not flow.
#[derive(Clone, Debug)]
pub struct Row {
    pub paths: Vec<PathPattern>,
    pub flows: Vec<Flow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub from: Term,
    /// Without one, `from` is only run.
    pub to: Option<(Port, Vec<Step>)>,
    /// Whether the target loses what it held.
    pub replaces: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Nothing,
    Text(Name),
    Port(Port),
    Part(Box<Term>, Step),
    /// A function value, called with these.
    Call(Box<Term>, Vec<Term>),
    /// A new object. A part without a step gives all its own fields.
    Record(Vec<(Option<Step>, Term)>),
    /// A new function, which does this when it is called.
    Function(Vec<Flow>),
    Helper(Helper, Vec<Term>),
    End(End, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Receiver,
    /// From 0, not counting a receiver.
    Argument(usize),
    Last,
    /// Each argument. Functions among them are called, with nothing.
    All,
    Result,
    /// A value that one flow of a row makes for the next.
    Made(Name),
    /// Of the innermost function that the row makes, from 0.
    Parameter(usize),
    /// A store that the whole program shares.
    Store(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An element of a collection, an iterator or a stream.
    Item,
    Key,
    Value,
    Position(usize),
    Named(Name),
    /// The field that a value names, or any if that is no literal. Of a store: the entry that it is the key of.
    Keyed(Port),
    AnyField,
    Side(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// Something that is worked out from them all.
    Mix,
    /// An address with a path added to it.
    Join,
    Copy,
    Convert,
    Show(View),
    /// A mutable reference into it.
    Lend,
    Open,
    Any,
    Cell,
    Object,
    Data,
    Boxed,
    NoFunction,
    Encode,
    Decode,
    /// What a cell holds, with no way to write to the cell.
    Read,
    /// Sets the attribute that the first names to the second.
    Attribute,
    /// Makes its keys the attributes or options of an input.
    Attributes,
    /// A pair: an end to write to, then one to read from.
    Channel,
    /// A pair: a cell's reader, then its writer.
    Signal,
    /// Any of them.
    Either,
    Reply,
}

/// The helpers that make an end of a boundary. `docs/boundaries.md` has their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Request,
    Send,
    Ask,
    Route,
    Offer,
    Incoming,
    Router,
    Mount,
    Proxy,
    Across,
    Sql,
    Bind,
}

impl Flow {
    /// Whether it reads, calls or writes a port.
    pub fn uses(&self, port: Port) -> bool {
        self.reads(port) || self.writes(port)
    }

    pub fn gives_attributes(&self) -> bool {
        matches!(self.from, Term::Helper(Helper::Attributes, _))
    }

    fn reads(&self, port: Port) -> bool {
        let is_key = |step: &Step| *step == Step::Keyed(port) && matches!(port, Port::Made(_));
        let mut is_read = false;
        self.from.walk(&mut |term| {
            is_read |= *term == Term::Port(port)
                || matches!(term, Term::Record(parts) if parts.iter().filter_map(|part| part.0.as_ref()).any(is_key));
        });
        is_read
    }

    fn writes(&self, port: Port) -> bool {
        let ends_there = |flow: &Flow| flow.to.as_ref().is_some_and(|to| to.0 == port);
        let mut is_written = ends_there(self);
        self.from.walk(&mut |term| is_written |= matches!(term, Term::Function(flows) if flows.iter().any(ends_there)));
        is_written
    }

    /// Whether a call with this flow may be such a use.
    pub fn makes(&self, used: Used) -> bool {
        match used {
            Used::Published(store) => return self.writes(Port::store_of(&store)),
            Used::Received(store) => return self.reads(Port::store_of(&store)),
            _ => {}
        }
        let mut is_made = false;
        self.from.walk(&mut |term| {
            let Term::End(end, given) = term else { return };
            let named = if let Some(Term::Text(name)) = given.first() { name.parse().ok() } else { None };
            is_made |= match end {
                End::Request | End::Proxy => used == Used::Requested(Boundary::Http),
                End::Route | End::Mount => used == Used::Offered(Boundary::Http),
                End::Ask => named.map(Used::Requested) == Some(used),
                End::Offer => named.map(Used::Offered) == Some(used),
                End::Sql => matches!(used, Used::Offered(Boundary::Table) | Used::Requested(Boundary::Table)),
                End::Send | End::Incoming | End::Router | End::Across | End::Bind => false,
            };
        });
        is_made
    }
}

impl Term {
    /// Visits it and every term inside it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        match self {
            Self::Nothing | Self::Text(_) | Self::Port(_) => {}
            Self::Part(inner, _) => inner.walk(visit),
            Self::Call(callee, given) => [&**callee].into_iter().chain(given).for_each(|term| term.walk(visit)),
            Self::Helper(_, inner) | Self::End(_, inner) => inner.iter().for_each(|term| term.walk(visit)),
            Self::Record(parts) => parts.iter().for_each(|part| part.1.walk(visit)),
            Self::Function(flows) => flows.iter().for_each(|flow| flow.from.walk(visit)),
        }
    }

    /// The port that it calls, and what with.
    pub fn called_port(&self) -> Option<(Port, &[Term])> {
        let Self::Call(callee, given) = self else { return None };
        if let Self::Port(port) = **callee { Some((port, given)) } else { None }
    }
}

impl Port {
    /// The store that a keyed one is an entry of.
    fn store_of(entry: &str) -> Self {
        Self::Store(entry.split(':').next().unwrap_or(entry).into())
    }

    /// Its index among `count` values, of which the first may be a receiver.
    pub fn index(self, has_receiver: bool, count: usize) -> Option<usize> {
        let first = usize::from(has_receiver);
        let index = match self {
            Self::Receiver => has_receiver.then_some(0),
            Self::Argument(index) => Some(first + index),
            Self::Last => count.checked_sub(1).filter(|&last| last >= first),
            Self::All | Self::Result | Self::Made(_) | Self::Parameter(_) | Self::Store(_) => None,
        };
        index.filter(|&index| index < count)
    }
}
