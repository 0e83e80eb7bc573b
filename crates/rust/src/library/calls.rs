//! The row of a call, and whether it fits one.

use std::sync::Arc;

use ruling_ir::{Chain, End, Flow, Helper, PathPattern, Port, Side, Step, Term};

use super::format::{self, Family, Gives, On};
use super::lookup::TypeRow;

pub struct CallRow {
    pub flows: Vec<Flow>,
    pub gives: Gives,
    pub takes_sql: bool,
    pub written: format::Call,
}

#[derive(Clone)]
pub(super) struct CallPath {
    pub(super) row: Arc<CallRow>,
    pub(super) pattern: Arc<PathPattern>,
    /// The type that the path names before the call, if a row describes it.
    pub(super) owner: Option<TypeRow>,
    pub(super) names_library: bool,
}

/// What is known of the value that a method is called on.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// The call is of a function.
    None,
    Of(Family),
    Foreign,
    Pair,
    /// A type of the workspace, which has no such method, or an unknown one.
    Unclear,
}

/// Whose type a method's result has, wrappers and lists apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Receiver,
    /// That of its receiver's elements, in a collection of any kind.
    Elements,
    /// What the function that it is given returns.
    Function,
}

impl CallPath {
    /// `None` if it is not this call's. The lowest rank is the closest.
    pub(super) fn rank(&self, chain: &Chain, receiver: Receiver) -> Option<u8> {
        match (&self.owner, receiver) {
            (_, Receiver::None) if self.owner.is_some() && self.row.uses_receiver() => None,
            (None, _) | (_, Receiver::None) => {
                let rank = if self.names_library { 0 } else { 5 };
                self.pattern.names_foreign(chain).then_some(rank)
            }
            (Some(owner), Receiver::Of(family)) if owner.family == family => Some(1),
            _ if self.row.written.own_kind_only => None,
            (Some(owner), _) if owner.is_seen_through() => Some(2),
            (Some(owner), _) if owner.methods_on_anything => Some(3),
            (Some(_), Receiver::Unclear | Receiver::Pair) => Some(4),
            (Some(_), _) => None,
        }
    }
}

impl CallRow {
    pub(super) fn new(written: format::Call) -> Result<Self, String> {
        let flows = written.flows.iter().map(|flow| flow.parse()).collect::<Result<_, _>>()?;
        let row = Self { flows, gives: written.gives, takes_sql: false, written };
        Ok(Self { takes_sql: row.any_term(|term| matches!(term, Term::End(End::Sql, _))), ..row })
    }

    /// Whether it has the port `%name`.
    pub fn uses(&self, name: &str) -> bool {
        self.flows.iter().any(|flow| flow.uses(Port::Made(name.into())))
    }

    pub(super) fn any_term(&self, holds: impl Fn(&Term) -> bool) -> bool {
        let mut found = false;
        self.flows.iter().for_each(|flow| flow.from.walk(&mut |term| found |= holds(term)));
        found
    }

    pub(super) fn passings(&self) -> impl Iterator<Item = Passing> {
        let is_layer = |step: &Step| matches!(step, Step::Item | Step::Side(Side::Success));
        self.flows.iter().filter_map(move |flow| {
            let (_, steps) = flow.to.as_ref().filter(|to| to.0 == Port::Result && to.1.iter().all(is_layer))?;
            let (mut from, mut is_element) = (&flow.from, false);
            while let Term::Part(inner, step) = from
                && is_layer(step)
            {
                (from, is_element) = (inner, is_element || *step == Step::Item);
            }
            match (from, self.gives) {
                // One element does not tell the type of its list.
                (Term::Port(Port::Receiver), _) if is_element && !steps.contains(&Step::Item) => None,
                (Term::Port(Port::Receiver), Gives::Inferred) => Some(Passing::Receiver),
                (Term::Port(Port::Receiver), Gives::Collection) => Some(Passing::Elements),
                (Term::Call(..), Gives::Inferred) => Some(Passing::Function),
                _ => None,
            }
        })
    }

    fn writes_receiver(&self) -> bool {
        self.flows.iter().any(|flow| matches!(flow.to, Some((Port::Receiver, _))))
    }

    pub(super) fn uses_receiver(&self) -> bool {
        self.flows.iter().any(|flow| flow.uses(Port::Receiver))
    }

    pub(super) fn changes_receiver(&self) -> bool {
        self.writes_receiver() || self.any_term(|term| matches!(term, Term::Helper(Helper::Lend, _)))
    }

    /// What it calls must be able to be a function, and what it takes as an address must not be one.
    pub(super) fn fits(&self, receiver: Receiver, is_function: &[Option<bool>]) -> bool {
        let format::Call { arguments, function_only, method_only, on, .. } = self.written;
        let argument = |port: Port| port.index(false, is_function.len()).map(|index| is_function[index]);
        let misfits = |term: &Term| match term {
            _ if let Some((port, _)) = term.called_port() => {
                port != Port::Receiver && matches!(argument(port), None | Some(Some(false)))
            }
            Term::End(End::Request, terms) => {
                matches!(terms[..], [Term::Port(port), ..] if matches!(argument(port), None | Some(Some(true))))
            }
            _ => false,
        };
        let is_method = receiver != Receiver::None;
        arguments.is_none_or(|count| count == is_function.len())
            && if is_method { !function_only } else { !method_only }
            && on.is_none_or(|on| match on {
                On::Library => receiver == Receiver::Foreign,
                On::Wrapped => is_method && receiver != Receiver::Foreign,
                On::Pair => receiver == Receiver::Pair,
            })
            && !self.any_term(misfits)
    }
}
