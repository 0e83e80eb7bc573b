//! What a search asks at one step.

use ruling_ir::{NodeId, Sharing};

use super::paths::{Path, Setting};
use crate::boundaries::OfferId;
use crate::facts::{BodyId, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub question: Question,
    pub path: Path,
    /// The call that the search has stepped into. Without one, a parameter leads to every caller.
    pub entry: Option<EntryId>,
    /// The stores that the value has been through, as far as the search counts them.
    pub hand_overs: u8,
    /// How many steps on the way here may not be so.
    pub guesses: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Stands for a site, and leads to the questions about it.
    Site(u32),
    /// What does this function, or this closure in it, call?
    Runs(BodyId, Option<NodeId>, Setting),
    /// Where does this value come from?
    Origin(Point),
    /// What is written through the handle that this value is or holds?
    Uses(Point, HandleId),
    /// One of the last two at a door of a function, which may not have been lowered yet.
    Door(BodyId, Door),
    /// What is this field given, in any value of its type?
    Field(FieldId, Writers),
    /// What is written through the handle in this field, in any value of its type?
    Reads(FieldId, HandleId),
    /// What does this answer, from outside so many of the helpers that made it?
    Offer(OfferId, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Door {
    Result,
    Output(u16),
    Parameter(u16, HandleId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Writers {
    Writes,
    WritesAndLiterals,
    /// Also those that no other function can see.
    All,
}

/// A name for a place that is written from elsewhere: a reference, a cell, a channel's end, a closure's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    /// Where it lies in the value that is being followed.
    pub within: Path,
    pub kind: HandleKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleKind {
    Place(Sharing),
    /// A closure, which is written to by calling it. Only this parameter counts, at this call or at any.
    Closure(u16, Option<Point>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HandleId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryId(pub u32);

impl State {
    /// Outside any call, and with nothing behind it.
    pub fn fresh(question: Question, path: Path) -> Self {
        Self { question, path, entry: None, hand_overs: 0, guesses: 0 }
    }
}

impl Question {
    pub fn body(self) -> Option<BodyId> {
        match self {
            Self::Runs(body, ..) | Self::Door(body, _) => Some(body),
            Self::Origin(at) | Self::Uses(at, _) => Some(at.body),
            Self::Site(_) | Self::Field(..) | Self::Reads(..) | Self::Offer(..) => None,
        }
    }
}
