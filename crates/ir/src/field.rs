//! The parts of a value. A field is known by its name; a type only helps to tell namesakes apart.

use std::hash::BuildHasher;
use std::num::NonZeroU16;
use std::sync::LazyLock;

use rustc_hash::FxBuildHasher;

use crate::Name;

const ANY_INDEX: &str = "[]";
const ANY_KEY: &str = "[*]";

/// A record type of the project, numbered by its front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

/// A record type, or one variant of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder {
    pub ty: TypeId,
    pub variant: u16,
}

/// A tuple's fields are named by their positions. `Collections` says how elements are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub holder: Option<Holder>,
    /// Set if the field is declared to hold something that is written through its copies.
    pub sharing: Option<Sharing>,
    pub tag: Option<Tag>,
    /// Whether the name is a key of serialized data. A type may rename such a key, and a list is no step on the way to it.
    pub is_on_wire: bool,
}

/// The constant that tells which kind of action or message an untyped record is, as in `{ type: "saved" }`.
/// It is hashed, and two that collide are merely not kept apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(NonZeroU16);

impl Tag {
    const KEYS: u16 = 8;

    /// `key` numbers the field that holds the constant.
    pub fn new(key: usize, constant: &str) -> Self {
        let hash = FxBuildHasher.hash_one(constant) as u16 / Self::KEYS * Self::KEYS;
        Self(NonZeroU16::new(hash.max(Self::KEYS) + key as u16 % Self::KEYS).unwrap_or(NonZeroU16::MAX))
    }

    pub fn has_key(self, key: usize) -> bool {
        usize::from(self.0.get() % Self::KEYS) == key
    }

    pub fn is_of(self, constant: &str) -> bool {
        self == Self::new(usize::from(self.0.get() % Self::KEYS), constant)
    }

    pub fn rules_out(self, other: Self) -> bool {
        self != other && self.0.get() % Self::KEYS == other.0.get() % Self::KEYS
    }
}

/// How far the other names of a place reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sharing {
    /// A mutable reference, or a lock's guard. A copy of what it refers to is another value.
    Borrowed,
    /// A cell or a signal: every copy leads to it, until it is opened.
    Shared,
    /// A channel's end, which stays one even when it is taken out of a cell.
    Connected,
    /// An object of a language that passes them by reference. It is neither opened nor called.
    Object,
    /// The same for plain data, which is seldom changed and goes everywhere. It is followed under its own names, and as
    /// a prop or an option. Once it is stored, what is written to it is found from whatever holds it.
    Data,
    /// An object that is also what its one field holds, as a ref of Vue's is wherever it is unwrapped.
    Boxed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Same,
    Apart,
    /// One is a key or an index that is not known.
    Perhaps,
    /// A position and a name. One side has a layer that the other did not see, such as a map's pair.
    Askew,
}

impl Sharing {
    pub fn is_object(self) -> bool {
        matches!(self, Self::Object | Self::Data | Self::Boxed)
    }
}

impl Field {
    pub fn named(name: Name) -> Self {
        Self { name, holder: None, sharing: None, tag: None, is_on_wire: false }
    }

    pub fn position(index: usize) -> Self {
        static FIRST: LazyLock<[Name; 8]> = LazyLock::new(|| std::array::from_fn(|at| at.to_string().into()));
        Self::named(FIRST.get(index).copied().unwrap_or_else(|| index.to_string().into()))
    }

    /// The element of a list at this index, or at any.
    pub fn element(index: Option<usize>) -> Self {
        static ANY: LazyLock<Name> = LazyLock::new(|| ANY_INDEX.into());
        Self::named(index.map_or(*ANY, |index| format!("[{index}]").into()))
    }

    /// Whichever field a computed key means.
    pub fn computed() -> Self {
        static ANY: LazyLock<Name> = LazyLock::new(|| ANY_KEY.into());
        Self::named(*ANY)
    }

    /// The one field of what is `Sharing::Boxed`.
    pub fn boxed() -> Self {
        static VALUE: LazyLock<Name> = LazyLock::new(|| "value".into());
        Self::named(*VALUE)
    }

    pub fn is_position(self) -> bool {
        self.name.as_bytes().first().is_some_and(u8::is_ascii_digit)
    }

    pub fn is_element(self) -> bool {
        self.name.starts_with('[')
    }

    pub fn is_computed(self) -> bool {
        self.name == ANY_KEY
    }

    /// Whether a reader would know it by its name.
    pub fn is_named(self) -> bool {
        !self.is_position() && !self.is_element()
    }

    fn may_be(self, other: Field) -> bool {
        self.is_element() && (self.name == ANY_KEY || (self.name == ANY_INDEX && other.is_element()))
    }

    pub fn meets(self, other: Field) -> Meeting {
        match (self.holder, other.holder) {
            (Some(one), Some(another)) if one != another => Meeting::Apart,
            _ if self.tag.zip(other.tag).is_some_and(|(one, another)| one.rules_out(another)) => Meeting::Apart,
            _ if self.may_be(other) || other.may_be(self) => Meeting::Perhaps,
            _ if self.name == other.name => Meeting::Same,
            // The columns of a row have numbers, which a tuple takes for its own.
            _ if self.is_position() && other.is_element() => {
                if other.name.trim_matches(['[', ']']) == self.name.as_str() { Meeting::Same } else { Meeting::Apart }
            }
            (None, _) | (_, None) if self.is_position() != other.is_position() => Meeting::Askew,
            _ => Meeting::Apart,
        }
    }
}
