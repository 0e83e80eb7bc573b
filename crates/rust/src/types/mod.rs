//! Just enough of Rust's types to tell which function a call means.
//!
//! Wrappers are erased: `Arc<Mutex<Option<Client>>>` is `Client`, and `lock` or `unwrap` leave a type as it is.
//! So an unfamiliar wrapper method costs nothing, and no layer can be miscounted.

mod attributes;
mod declarations;
mod defined;
mod impls;
mod methods;
mod records;
mod signatures;
mod wire;
mod written;

use std::sync::Arc;

pub(crate) use impls::is_called_implicitly;
pub(crate) use methods::Functions;
use ruling_ir::{Chain, Kind, Memo, Shown, TypeId, View};
pub(crate) use signatures::{Binding, Parameter, Signature};
use smol_str::SmolStr;
pub(crate) use written::{Declared, TypeMark, TypeScope, known_type, name_of, names_of};

use crate::index::Defs;
use crate::library::{Family, LIBRARY};
use crate::program::{DefId, PerDef};

#[derive(Clone, Debug, Default)]
pub enum Ty {
    #[default]
    Unknown,
    /// A number, a truth value or nothing: it holds no text.
    Scalar,
    Text,
    /// A struct or an enum of the workspace.
    Own(DefId, Arc<[Ty]>),
    /// Any type that implements these traits of the workspace.
    Dyn(Arc<[DefId]>),
    /// A generic parameter, and what its bounds say of it.
    Parameter(Arc<(SmolStr, Ty)>),
    Tuple(Arc<[Ty]>),
    /// The parameters, then the result; and a bit for each parameter that is a mutable reference.
    Function(Arc<[Ty]>, u8),
    /// A collection, an iterator or a stream.
    Many(Arc<Ty>),
    /// Either end.
    Channel(Arc<Ty>),
    /// A key and a value.
    Map(Arc<[Ty]>),
    /// With its type arguments, or those of the value that it was got from.
    Foreign(Chain, Arc<[Ty]>),
    /// What one name or field is under different `cfg`s. Where only one type can be meant, it is the first.
    Twins(Arc<[Ty]>),
}

/// Types nested deeper than this are unknown.
const MAX_DEPTH: usize = 6;

pub type Substitution = Vec<(SmolStr, Ty)>;

impl Ty {
    pub fn many(element: Ty) -> Self {
        Self::Many(Arc::new(element))
    }

    pub fn parameter(name: &str, bound: Ty) -> Self {
        Self::Parameter(Arc::new((name.into(), bound)))
    }

    /// Any of these types.
    pub fn any_of(all: impl IntoIterator<Item = Ty>) -> Self {
        let mut distinct: Vec<Ty> = Vec::new();
        for ty in all {
            for twin in ty.twins() {
                let is_new = !twin.is_unknown() && !distinct.iter().any(|known| known.is_like(twin));
                distinct.extend(is_new.then(|| twin.clone()));
            }
        }
        if distinct.len() > 1 { Self::Twins(distinct.into()) } else { distinct.pop().unwrap_or_default() }
    }

    /// Never empty.
    pub fn twins(&self) -> &[Ty] {
        if let Self::Twins(all) = self { all } else { std::slice::from_ref(self) }
    }

    /// A generic parameter as its bounds describe it.
    pub fn bounded(&self) -> &Ty {
        match self {
            Self::Parameter(parameter) => parameter.1.bounded(),
            Self::Twins(all) => all[0].bounded(),
            other => other,
        }
    }

    pub fn is_unknown(&self) -> bool {
        match self.bounded() {
            Self::Foreign(chain, _) => chain.is_guessed(),
            other => matches!(other, Self::Unknown),
        }
    }

    /// Whether a library's type hides what it holds from `Debug`.
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Foreign(chain, _) if LIBRARY.is_of_family(&chain.names(), Family::Secret))
    }

    /// Whether it is a tuple, or a collection of them.
    fn is_tuple(&self) -> bool {
        match self {
            Self::Many(element) | Self::Channel(element) => element.is_tuple(),
            other => matches!(other, Self::Tuple(_)),
        }
    }

    pub fn is_generic(&self) -> bool {
        matches!(self, Self::Parameter(_) | Self::Unknown)
    }

    pub fn kind(&self) -> Kind {
        match self.bounded() {
            _ if matches!(self, Self::Twins(_)) => Kind::Unknown,
            Self::Scalar => Kind::Scalar,
            Self::Text => Kind::Text,
            Self::Function(..) => Kind::Function,
            Self::Own(def, _) => Kind::Record(TypeId(def.0)),
            // Bytes can be text.
            Self::Many(element) | Self::Channel(element) => {
                Some(element.kind()).filter(|&kind| kind != Kind::Scalar).unwrap_or_default()
            }
            _ => Kind::Unknown,
        }
    }

    /// Those that it is, or has as elements or parts.
    pub fn records(&self) -> Vec<TypeId> {
        match self.bounded() {
            Self::Own(def, _) => vec![TypeId(def.0)],
            Self::Many(element) | Self::Channel(element) => element.records(),
            Self::Tuple(parts) | Self::Map(parts) => parts.iter().flat_map(Self::records).collect(),
            _ => Vec::new(),
        }
    }

    /// The type of the workspace that a foreign wrapper holds, and may lead to.
    pub fn held(&self) -> Option<&Ty> {
        let Self::Foreign(_, arguments) = self.bounded() else { return None };
        arguments.iter().map(Ty::bounded).find(|held| matches!(held, Self::Own(..) | Self::Dyn(_)))
    }

    /// Whether two types may be the same. Foreign ones are told apart only by their crate.
    pub fn is_like(&self, other: &Ty) -> bool {
        match (self.bounded(), other.bounded()) {
            (Self::Own(one, _), Self::Own(other, _)) => one == other,
            (Self::Foreign(one, _), Self::Foreign(other, _)) => one.backward().last() == other.backward().last(),
            (Self::Many(one), Self::Many(other)) => one.is_like(other),
            (one, other) => std::mem::discriminant(one) == std::mem::discriminant(other) && !one.is_unknown(),
        }
    }

    pub fn or(self, other: Ty) -> Ty {
        let is_vague =
            self.is_unknown() || matches!(&self, Self::Many(element) | Self::Channel(element) if element.is_unknown());
        if is_vague && !other.is_unknown() { other } else { self }
    }

    /// What indexing or a lookup gives.
    pub fn element(&self) -> Ty {
        match self.bounded() {
            Self::Many(element) | Self::Channel(element) => Ty::clone(element),
            Self::Map(pair) => pair[1].clone(),
            other => other.clone(),
        }
    }

    /// What a loop gives.
    pub fn item(&self) -> Ty {
        match self.bounded() {
            Self::Map(pair) => Self::Tuple(Arc::clone(pair)),
            other => other.element(),
        }
    }

    /// What calling it gives. Anything but a function, such as a signal, gives itself.
    pub fn called(&self) -> Ty {
        match self.bounded() {
            Self::Function(parts, _) => parts.last().cloned().unwrap_or_default(),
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
            (Self::Many(one) | Self::Channel(one), Self::Many(other) | Self::Channel(other)) => {
                one.unify_within(other, known, depth)
            }
            (Self::Own(_, ones), Self::Own(_, others))
            | (Self::Tuple(ones), Self::Tuple(others))
            | (Self::Function(ones, _), Self::Function(others, _))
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
            Self::Twins(parts) => Self::any_of(parts.iter().map(|part| part.substitute_within(known, depth))),
            Self::Function(parts, lent) => Self::Function(all(parts), *lent),
            Self::Channel(element) => Self::Channel(Arc::new(element.substitute_within(known, depth))),
            Self::Map(parts) => Self::Map(all(parts)),
            Self::Many(element) => Self::many(element.substitute_within(known, depth)),
            Self::Foreign(chain, parts) => Self::Foreign(chain.clone(), all(parts)),
            other => other.clone(),
        }
    }
}

#[derive(Default)]
pub struct TypeCaches {
    signatures: PerDef<Signature>,
    layouts: PerDef<declarations::Layout>,
    headers: PerDef<declarations::Header>,
    aliases: Memo<DefId, (Vec<SmolStr>, Declared)>,
    dispatch: Memo<(DefId, SmolStr), Functions>,
    by_name: Memo<(SmolStr, usize), Option<Functions>>,
    /// Each `From` or `TryFrom` that names a type, with its function.
    conversions: Memo<DefId, Arc<[(DefId, DefId)]>>,
    impls: Memo<SmolStr, impls::Impls>,
    extensions: Memo<SmolStr, Defs>,
    views: Memo<(DefId, View), Shown>,
    adapters: Memo<(DefId, DefId), Functions>,
}

impl TypeCaches {
    pub fn new(definitions: usize) -> Self {
        let (signatures, layouts, headers) =
            (PerDef::new(definitions), PerDef::new(definitions), PerDef::new(definitions));
        Self { signatures, layouts, headers, ..Self::default() }
    }
}
