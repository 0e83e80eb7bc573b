//! What a call gives, and which row a library's call has.

use std::sync::Arc;

use ruling_ir::{Chain, Name, Origin, Style};

use super::{Exactness, Foreign, Source, Ty};
use crate::library::{Gives, LIBRARY, Row};
use crate::outline::Role;
use crate::program::{Program, Referent};

/// A call that is not plainly the project's own.
pub struct LibraryCall {
    pub chain: Chain,
    pub style: Style,
    /// Of the object whose method it is.
    pub source: Option<Source>,
    pub row: Option<&'static Row>,
}

impl LibraryCall {
    /// A call of the value itself.
    pub fn of_value(callee: &Ty, given: &[Ty]) -> Option<Self> {
        let (chain, style, source) = match callee {
            Ty::Named(Referent::Foreign(chain)) => (chain.clone(), Style::Function, None),
            Ty::Foreign(Foreign { chain, source, is_member: true }) => (chain.clone(), Style::Method, Some(*source)),
            Ty::Foreign(Foreign { chain, source, .. }) => {
                (chain.then(Chain::CALL.into()), Style::Method, Some(*source))
            }
            _ => return None,
        };
        Some(Self { row: LIBRARY.call(&chain, style, given), chain, style, source })
    }

    pub fn of_method(receiver: &Ty, name: Name, given: &[Ty]) -> Self {
        let (before, source) = match receiver {
            Ty::Foreign(foreign) => (foreign.chain.clone(), Some(foreign.source)),
            _ => (Chain::start(Name::default(), Origin::Unseen), None),
        };
        Self::on(&before, source, name, given)
    }

    pub fn on(before: &Chain, source: Option<Source>, name: Name, given: &[Ty]) -> Self {
        // A client's method may have an everyday name, such as `get`.
        let is_clients = |row: &&Row| row.is_ambiguous && matches!(source, Some(Source::Made | Source::Declared));
        let by_path = source.and_then(|_| LIBRARY.call(&before.then(name), Style::Method, given));
        let row = by_path.or_else(|| LIBRARY.method(name, given).filter(|row| !is_clients(row)));
        let before =
            if row.is_some_and(|row| !row.is_ambiguous) { before.clone() } else { with_objects(before, given) };
        Self { chain: before.then(name), style: Style::Method, source, row }
    }

    pub fn result(&self, program: &Program, receiver: &Ty, given: &[Ty]) -> Ty {
        let made = |chain, source| Ty::Foreign(Foreign { chain, source, is_member: false });
        let first = || given.first().cloned().unwrap_or_default();
        let Some(row) = self.row else {
            return match self.source {
                Some(Source::Modelled) => Ty::Unknown,
                Some(source) => made(self.chain.clone(), source),
                None if self.chain.is_guessed() => Ty::Unknown,
                None => made(with_objects(&self.chain, given), Source::Made),
            };
        };
        match row.gives {
            Gives::Unknown => Ty::Unknown,
            Gives::Text => Ty::Text(None),
            Gives::Number => Ty::Scalar,
            Gives::Element => Ty::Element,
            Gives::List => Ty::List(Arc::default()),
            Gives::Map => Ty::Map(Arc::default()),
            Gives::Refs => Ty::Refs,
            Gives::Wrapper if let wrapped @ Ty::Named(Referent::Foreign(_)) = first() => wrapped,
            Gives::Function | Gives::Wrapper => Ty::Function(Arc::default()),
            Gives::Library => made(self.chain.clone(), Source::Modelled),
            Gives::Client => made(self.chain.clone(), Source::Made),
            Gives::Itself => Ty::Named(Referent::Foreign(self.chain.clone())),
            Gives::Receiver => Some(receiver.clone().loosened())
                .filter(|ty| matches!(ty, Ty::List(_) | Ty::Text(_)))
                .unwrap_or_default(),
            Gives::First => first(),
            Gives::Item => {
                if let Ty::Map(value) = receiver {
                    Ty::clone(value)
                } else {
                    receiver.item()
                }
            }
            Gives::Values if let Ty::Map(value) = receiver => Ty::List(Arc::clone(value)),
            Gives::Values => Ty::Unknown,
            Gives::Called => {
                if let Ty::Function(result) = first() {
                    Ty::clone(&result)
                } else {
                    Ty::Unknown
                }
            }
            Gives::Instance => match first() {
                Ty::Named(Referent::Def(class)) if matches!(program[class].role, Role::Class(_)) => {
                    Ty::Instance(class, Exactness::OrDerived)
                }
                _ => Ty::Unknown,
            },
        }
    }
}

/// A call that is given a library's object may wrap it or carry it out, as `pipe(model)` and `send(command)` do.
fn with_objects(chain: &Chain, given: &[Ty]) -> Chain {
    let objects = given.iter().flat_map(|ty| match ty {
        Ty::Shape(fields) => fields.iter().map(|field| &field.1).collect(),
        Ty::List(item) => vec![&**item],
        one => vec![one],
    });
    let chains = objects.filter_map(|ty| match ty {
        Ty::Foreign(Foreign { chain, source: Source::Made | Source::Declared, is_member: false }) => Some(chain),
        _ => None,
    });
    chains.flat_map(Chain::names).fold(chain.clone(), |chain, name| chain.then(name))
}

impl Program {
    pub(crate) fn result_type(&self, callee: &Ty, given: &[Ty]) -> Ty {
        match *callee {
            Ty::Function(ref result) => Ty::clone(result),
            Ty::Named(Referent::Def(id)) => match self[id].role {
                Role::Class(_) => Ty::Instance(id, Exactness::Exact),
                _ if self[id].is_function() => self.declared(id),
                _ => Ty::Unknown,
            },
            _ => LibraryCall::of_value(callee, given).map_or(Ty::Unknown, |call| call.result(self, callee, given)),
        }
    }

    pub(crate) fn method_result_type(&self, receiver: &Ty, name: Name, given: &[Ty]) -> Ty {
        match (receiver, self.member_type(receiver, name)) {
            (Ty::Named(_) | Ty::Instance(..) | Ty::Shape(_), member) if !matches!(member, Ty::Unknown) => {
                self.result_type(&member, given)
            }
            _ => LibraryCall::of_method(receiver, name, given).result(self, receiver, given),
        }
    }
}
