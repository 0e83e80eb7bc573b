//! The parts of a value. A field is known by its name; a type only helps to tell namesakes apart.

use std::sync::LazyLock;

use crate::Name;

/// A record type of the project, numbered by its front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

/// A record type, or one variant of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder {
    pub ty: TypeId,
    pub variant: u16,
}

/// A tuple's fields are named by their positions. A map is a collection of pairs, and any other collection is one with
/// its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub holder: Option<Holder>,
    /// Set if the field is declared to hold something that is written through its copies.
    pub sharing: Option<Sharing>,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Same,
    Apart,
    /// A position and a name. One side has a layer that the other did not see, such as a map's pair.
    Askew,
}

impl Field {
    pub fn named(name: Name) -> Self {
        Self { name, holder: None, sharing: None }
    }

    pub fn position(index: usize) -> Self {
        static FIRST: LazyLock<[Name; 8]> = LazyLock::new(|| std::array::from_fn(|at| at.to_string().into()));
        Self::named(FIRST.get(index).copied().unwrap_or_else(|| index.to_string().into()))
    }

    pub fn is_position(self) -> bool {
        self.name.as_bytes().first().is_some_and(u8::is_ascii_digit)
    }

    pub fn meets(self, other: Field) -> Meeting {
        match (self.holder, other.holder) {
            (Some(one), Some(another)) if one != another => Meeting::Apart,
            _ if self.name == other.name => Meeting::Same,
            (None, _) | (_, None) if self.is_position() != other.is_position() => Meeting::Askew,
            _ => Meeting::Apart,
        }
    }
}
