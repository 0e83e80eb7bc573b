//! What a function does, as data: `$1(self.item) -> result.item`. `docs/rows.md` has the notation.

mod parse;

use crate::{Name, PathPattern, Side, View};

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
    Port(Port),
    Part(Box<Term>, Step),
    /// A function value, called with these.
    Call(Port, Vec<Term>),
    Helper(Helper, Vec<Term>),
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
    Made,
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
    /// A pair: an end to write to, then one to read from.
    Channel,
    /// A pair: a cell's reader, then its writer.
    Signal,
    /// What a request to this address is answered with. A second argument is its method.
    Request,
    Reply,
}

impl Flow {
    /// Whether it reads, calls or writes a port.
    pub fn uses(&self, port: Port) -> bool {
        let mut is_used = self.to.as_ref().is_some_and(|to| to.0 == port);
        self.from.walk(&mut |term| is_used |= matches!(term, Term::Port(one) | Term::Call(one, _) if *one == port));
        is_used
    }
}

impl Term {
    /// Visits it and every term inside it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        match self {
            Self::Nothing | Self::Port(_) => {}
            Self::Part(inner, _) => inner.walk(visit),
            Self::Call(_, inner) | Self::Helper(_, inner) => inner.iter().for_each(|term| term.walk(visit)),
        }
    }
}

impl Port {
    /// Its index among `count` values, of which the first may be a receiver.
    pub fn index(self, has_receiver: bool, count: usize) -> Option<usize> {
        let first = usize::from(has_receiver);
        let index = match self {
            Self::Receiver => has_receiver.then_some(0),
            Self::Argument(index) => Some(first + index),
            Self::Last => count.checked_sub(1).filter(|&last| last >= first),
            Self::All | Self::Result | Self::Made | Self::Store(_) => None,
        };
        index.filter(|&index| index < count)
    }
}
