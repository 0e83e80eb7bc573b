//! The types that a row's flows imply at one call.

use std::sync::Arc;

use ruling_ir::{End, Flow, Helper, Kind, Port, Side, Step, Style, Term};

use crate::types::Ty;

pub(super) struct Typing<'a> {
    operands: &'a [Ty],
    has_receiver: bool,
    written: &'a [Ty],
    made: Option<Ty>,
    pub result: Option<Ty>,
    pub receiver: Option<Ty>,
}

impl<'a> Typing<'a> {
    pub fn of(flows: &[Flow], style: Style, operands: &'a [Ty], written: &'a [Ty]) -> Self {
        let mut typing =
            Self { operands, has_receiver: style == Style::Method, written, made: None, result: None, receiver: None };
        for flow in flows {
            let Some(((port, steps), ty)) = flow.to.as_ref().zip(typing.ty(&flow.from)) else { continue };
            let known = match port {
                _ if steps.contains(&Step::Side(Side::Error)) => continue,
                Port::Result => &mut typing.result,
                Port::Made(_) => &mut typing.made,
                Port::Receiver if !steps.is_empty() => &mut typing.receiver,
                _ => continue,
            };
            *known = Some(holding(known.take().unwrap_or_default(), steps, ty));
        }
        typing
    }

    pub fn index(&self, port: Port) -> Option<usize> {
        port.index(self.has_receiver, self.operands.len())
    }

    /// `None` where the row tells nothing.
    pub fn ty(&self, term: &Term) -> Option<Ty> {
        let operand = |port| Some(self.operands[self.index(port)?].clone());
        match term {
            Term::Nothing | Term::Port(Port::Store(_)) => Some(self.written.first().cloned().unwrap_or_default()),
            Term::Port(Port::Made(_)) => self.made.clone(),
            Term::Port(Port::All) => Some(operand(Port::Last)?.called()),
            Term::Port(port) => operand(*port),
            // A row of a result is its library's.
            Term::End(End::Sql, _) => operand(Port::Receiver),
            Term::Record(_) | Term::Function(_) | Term::Text(_) | Term::End(..) => None,
            Term::Call(callee, _) => {
                Some(Some(self.ty(callee)?).filter(|ty| ty.kind() == Kind::Function).unwrap_or_default().called())
            }
            Term::Part(inner, step) => Some(match (self.ty(inner)?, step) {
                (ty, Step::Item) => ty.item(),
                (ty, Step::Value) => ty.element(),
                (ty, Step::Side(Side::Success)) => ty,
                (Ty::Map(parts), Step::Key) => parts[0].clone(),
                (Ty::Tuple(parts), Step::Position(index)) => parts.get(*index).cloned().unwrap_or_default(),
                _ => Ty::Unknown,
            }),
            Term::Helper(helper, terms) => {
                let first = || self.ty(terms.first()?);
                let held = || self.written.first().cloned().unwrap_or_default().or(first().unwrap_or_default());
                let pair = |end: Ty| Some(Ty::Tuple(Arc::new([end.clone(), end])));
                match helper {
                    Helper::Copy
                    | Helper::Lend
                    | Helper::Open
                    | Helper::Object
                    | Helper::Data
                    | Helper::Boxed
                    | Helper::NoFunction
                    | Helper::Read => first(),
                    Helper::Any => first().filter(|_| terms[0] != Term::Nothing).or(Some(Ty::Unknown)),
                    Helper::Cell => Some(held()),
                    Helper::Signal => pair(held()),
                    Helper::Channel => pair(Ty::Channel(Arc::new(held()))),
                    Helper::Mix
                    | Helper::Join
                    | Helper::Encode
                    | Helper::Decode
                    | Helper::Attribute
                    | Helper::Attributes
                    | Helper::Convert
                    | Helper::Show(_)
                    | Helper::Either
                    | Helper::Reply => None,
                }
            }
        }
    }
}

/// A type like `known` that holds `ty` at these steps.
fn holding(known: Ty, steps: &[Step], ty: Ty) -> Ty {
    let Some((&step, rest)) = steps.split_first() else { return known.or(ty) };
    match (step, known) {
        (Step::Side(_), known) => holding(known, rest, ty),
        // A list that a closure gives is taken to be flattened, as it is when an optional list is mapped.
        (Step::Item, known) => match holding(known.element(), rest, ty) {
            list @ Ty::Many(_) if rest.is_empty() => list,
            item => Ty::many(item),
        },
        (Step::Position(index), known) => {
            let mut parts = if let Ty::Tuple(parts) = known { parts.to_vec() } else { Vec::new() };
            parts.resize(parts.len().max(index + 1), Ty::Unknown);
            parts[index] = holding(parts[index].clone(), rest, ty);
            Ty::Tuple(parts.into())
        }
        (Step::Key | Step::Value | Step::Named(_) | Step::Keyed(_) | Step::AnyField, known) => known,
    }
}
