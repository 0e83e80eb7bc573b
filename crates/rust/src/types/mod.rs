//! Just enough of Rust's types to tell which function a call means.
//!
//! Wrappers are erased: `Arc<Mutex<Option<Client>>>` is `Client`, and `lock` or `unwrap` leave a type as it is.
//! So an unfamiliar wrapper method costs nothing, and no layer can be miscounted.

mod chain;
mod declarations;
mod impls;
mod library;
mod methods;
mod twins;
mod written;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub(crate) use chain::{Chain, Origin};
pub(crate) use declarations::{Field, Passing, Shape, Signature};
pub(crate) use library::{
    Method, handles_error, joins_futures, makes_callback, makes_pair, makes_shared, names_shared, passes_argument,
};
pub(crate) use methods::{Callee, Certainty};
use smol_str::SmolStr;
pub(crate) use written::{TypeScope, names_of};

use crate::program::{DefId, Memo};

#[derive(Clone, Debug, Default)]
pub enum Ty {
    #[default]
    Unknown,
    /// A number, a truth value or nothing: it holds no text.
    Scalar,
    Text,
    /// A struct or an enum of the workspace.
    Own(DefId, Rc<[Ty]>),
    /// Any type that implements these traits of the workspace.
    Dyn(Rc<[DefId]>),
    /// A generic parameter, and what its bounds say of it.
    Parameter(Rc<(SmolStr, Ty)>),
    Tuple(Rc<[Ty]>),
    /// The parameters, then the result.
    Function(Rc<[Ty]>),
    /// A collection, an iterator, a stream or a channel's end.
    Many(Rc<Ty>),
    /// A key and a value.
    Map(Rc<[Ty]>),
    Foreign(Chain, Rc<[Ty]>),
}

/// Types nested deeper than this are unknown.
const MAX_DEPTH: usize = 6;

pub type Substitution = Vec<(SmolStr, Ty)>;

impl Ty {
    pub fn many(element: Ty) -> Self {
        Self::Many(Rc::new(element))
    }

    pub fn parameter(name: &str, bound: Ty) -> Self {
        Self::Parameter(Rc::new((name.into(), bound)))
    }

    /// A generic parameter as its bounds describe it.
    pub fn bounded(&self) -> &Ty {
        match self {
            Self::Parameter(parameter) => parameter.1.bounded(),
            other => other,
        }
    }

    pub fn is_unknown(&self) -> bool {
        match self.bounded() {
            Self::Foreign(chain, _) => chain.is_guessed(),
            other => matches!(other, Self::Unknown),
        }
    }

    /// Whether two types may be the same. Foreign ones are told apart only by their crate.
    pub fn is_like(&self, other: &Ty) -> bool {
        match (self.bounded(), other.bounded()) {
            (Self::Own(one, _), Self::Own(other, _)) => one == other,
            (Self::Foreign(one, _), Self::Foreign(other, _)) => one.names()[0] == other.names()[0],
            (Self::Many(one), Self::Many(other)) => one.is_like(other),
            (one, other) => std::mem::discriminant(one) == std::mem::discriminant(other) && !one.is_unknown(),
        }
    }

    pub fn or(self, other: Ty) -> Ty {
        let is_vague = self.is_unknown() || matches!(&self, Self::Many(element) if element.is_unknown());
        if is_vague && !other.is_unknown() { other } else { self }
    }

    /// What indexing or a lookup gives.
    pub fn element(&self) -> Ty {
        match self.bounded() {
            Self::Many(element) => Ty::clone(element),
            Self::Map(pair) => pair[1].clone(),
            other => other.clone(),
        }
    }

    /// What a loop gives.
    pub fn item(&self) -> Ty {
        match self.bounded() {
            Self::Map(pair) => Self::Tuple(Rc::clone(pair)),
            other => other.element(),
        }
    }

    /// What calling it gives. Anything but a function, such as a signal, gives itself.
    pub fn called(&self) -> Ty {
        match self.bounded() {
            Self::Function(parts) => parts.last().cloned().unwrap_or_default(),
            _ => self.clone(),
        }
    }

    /// Learns what the parameters in this type stand for.
    pub fn unify(&self, actual: &Ty, known: &mut Substitution) {
        self.unify_within(actual, known, MAX_DEPTH);
    }

    fn unify_within(&self, actual: &Ty, known: &mut Substitution, depth: usize) {
        let Some(depth) = depth.checked_sub(1).filter(|_| !actual.is_unknown()) else { return };
        match (self, actual.bounded()) {
            (Self::Parameter(parameter), _) => {
                known.push((parameter.0.clone(), actual.clone()));
                parameter.1.unify_within(actual, known, depth);
            }
            (Self::Many(one), Self::Many(other)) => one.unify_within(other, known, depth),
            (Self::Own(_, ones), Self::Own(_, others))
            | (Self::Tuple(ones), Self::Tuple(others))
            | (Self::Function(ones), Self::Function(others))
            | (Self::Map(ones), Self::Map(others)) => {
                ones.iter().zip(others.iter()).for_each(|(one, other)| one.unify_within(other, known, depth));
            }
            _ => {}
        }
    }

    pub fn substitute(&self, known: &Substitution) -> Ty {
        if known.is_empty() { self.clone() } else { self.substitute_within(known, MAX_DEPTH) }
    }

    fn substitute_within(&self, known: &Substitution, depth: usize) -> Ty {
        let Some(depth) = depth.checked_sub(1) else { return Self::Unknown };
        let all = |parts: &[Ty]| parts.iter().map(|part| part.substitute_within(known, depth)).collect();
        match self {
            Self::Parameter(parameter) => {
                match known.iter().find(|(name, ty)| *name == parameter.0 && !ty.is_unknown()) {
                    Some((_, actual)) => actual.clone(),
                    None => parameter.1.substitute_within(known, depth),
                }
            }
            Self::Own(def, parts) => Self::Own(*def, all(parts)),
            Self::Tuple(parts) => Self::Tuple(all(parts)),
            Self::Function(parts) => Self::Function(all(parts)),
            Self::Map(parts) => Self::Map(all(parts)),
            Self::Many(element) => Self::many(element.substitute_within(known, depth)),
            Self::Foreign(chain, parts) => Self::Foreign(chain.clone(), all(parts)),
            other => other.clone(),
        }
    }
}

#[derive(Default)]
pub struct TypeCaches {
    signatures: Memo<DefId, Rc<Signature>>,
    layouts: Memo<DefId, Rc<declarations::Layout>>,
    headers: Memo<DefId, Rc<declarations::Header>>,
    aliases: Memo<DefId, (Vec<SmolStr>, Ty)>,
    dispatch: Memo<(DefId, SmolStr), Rc<[crate::body::Instance]>>,
    impls: OnceCell<impls::Impls>,
    is_indexing: Cell<bool>,
    repeats: OnceCell<twins::Repeats>,
}
