//! What is known of a value without a compiler. It only has to be right: where nothing is known, a method is a field
//! that is called, and the search finds what the field holds.

mod calls;
mod declarations;
mod hints;
mod members;
mod sources;
mod tags;

use std::sync::Arc;

pub use calls::LibraryCall;
pub use declarations::TypeCaches;
pub use hints::Hint;
use ruling_ir::{Chain, Field, Kind, Name};
use rustc_hash::FxHashSet;
pub use sources::Marks;

use crate::library::LIBRARY;
use crate::program::{DefId, Referent};

#[derive(Clone, Debug, Default)]
pub enum Ty {
    #[default]
    Unknown,
    /// `null` or `undefined`.
    Nothing,
    Scalar,
    /// Text that is no prose, by its name.
    Token,
    /// With its text, if that is a short constant.
    Text(Option<Name>),
    /// A function, a class, an object or a module that is known by its name.
    Named(Referent),
    Instance(DefId, Exactness),
    Foreign(Foreign),
    /// An element of a page.
    Element,
    /// Each of its members is a ref.
    Refs,
    List(Arc<Ty>),
    /// A map or a set, with what it gives for a key.
    Map(Arc<Ty>),
    Shape(Arc<[(Name, Ty)]>),
    /// With what it gives.
    Function(Arc<Ty>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exactness {
    Exact,
    OrDerived,
    /// The fields that it lacks include the type's `type`, or whichever other is its tag.
    WithoutTag,
    /// It has some of the type's fields, and so may be of any other type that has those.
    InPart,
}

/// A library's object, by how it was obtained.
#[derive(Clone, Debug)]
pub struct Foreign {
    pub chain: Chain,
    pub source: Source,
    /// Whether the chain's last name was read and not called.
    pub is_member: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A call that has no row gave it.
    Made,
    /// A row has said what it holds.
    Modelled,
    /// Only an annotation says so, and the project may have made it.
    Declared,
}

impl Ty {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Scalar => Kind::Scalar,
            Self::Token => Kind::Token,
            Self::Text(_) => Kind::Text,
            Self::Function(_) => Kind::Function,
            _ => Kind::Unknown,
        }
    }

    /// The type of a value that is either. A library's object wins, since a call of it is also followed.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, one) | (one, Self::Nothing) => one.loosened(),
            (Self::Scalar, Self::Scalar) => Self::Scalar,
            (Self::Scalar | Self::Token, Self::Scalar | Self::Token) => Self::Token,
            // Two functions of one library are much alike, as those of a logger are.
            (Self::Named(Referent::Foreign(one)), Self::Named(Referent::Foreign(other)))
                if one.backward().nth(1).is_some() && one.backward().skip(1).eq(other.backward().skip(1)) =>
            {
                Self::Named(Referent::Foreign(one))
            }
            (Self::Element, Self::Element) => Self::Element,
            (Self::List(_), Self::List(_)) => Self::List(Arc::default()),
            (Self::Map(_), Self::Map(_)) => Self::Map(Arc::default()),
            (Self::Text(_), Self::Text(_)) => Self::Text(None),
            (Self::Function(_), Self::Function(_)) => Self::Function(Arc::default()),
            (Self::Instance(one, first), Self::Instance(other, second)) if one == other => {
                let is_whole = first.max(second) <= Exactness::OrDerived;
                Self::Instance(one, if is_whole { Exactness::OrDerived } else { Exactness::InPart })
            }
            (Self::Foreign(foreign), _) | (_, Self::Foreign(foreign))
                if foreign.source == Source::Made && !foreign.is_member =>
            {
                Self::Foreign(Foreign { source: Source::Declared, ..foreign })
            }
            _ => Self::Unknown,
        }
    }

    /// What still holds after the value has been passed on. Whoever calls it then need not name it.
    pub fn loosened(self) -> Self {
        match self {
            Self::Named(Referent::Def(_) | Referent::Field(..)) => Self::Unknown,
            Self::Text(_) => Self::Text(None),
            other => other,
        }
    }

    /// What holds for a place that first has this value and may be given another.
    pub fn of_place(self) -> Self {
        match self {
            Self::Foreign(_) | Self::Named(Referent::Foreign(_)) | Self::Function(_) | Self::Element | Self::Map(_) => {
                self
            }
            Self::List(_) => Self::List(Arc::default()),
            Self::Instance(class, exactness) => Self::Instance(class, exactness.max(Exactness::OrDerived)),
            _ => Self::Unknown,
        }
    }

    /// The type of a member or a variable of this name.
    pub fn called(self, name: Name) -> Self {
        let is_open = matches!(self, Self::Unknown | Self::Text(None) | Self::Foreign(Foreign { is_member: true, .. }));
        match is_open.then(|| LIBRARY.kind_by_name(name)) {
            Some(Kind::Scalar) => Self::Scalar,
            Some(Kind::Token) => Self::Token,
            _ => self,
        }
    }

    /// Whether it is one of these definitions or an instance of one, or holds or gives such.
    pub fn has_any(&self, all: &FxHashSet<DefId>) -> bool {
        match self {
            Self::Named(Referent::Def(id) | Referent::Field(id, _)) | Self::Instance(id, _) => all.contains(id),
            Self::List(inner) | Self::Map(inner) | Self::Function(inner) => inner.has_any(all),
            Self::Shape(fields) => fields.iter().any(|field| field.1.has_any(all)),
            _ => false,
        }
    }

    pub fn item(&self) -> Self {
        match self {
            Self::List(item) => Self::clone(item),
            Self::Shape(fields)
                if let [(key, value)] = &fields[..]
                    && *key == Field::computed().name =>
            {
                value.clone()
            }
            _ => Self::Unknown,
        }
    }

    pub fn literal(&self) -> Option<Name> {
        if let Self::Text(text) = self { *text } else { None }
    }
}
