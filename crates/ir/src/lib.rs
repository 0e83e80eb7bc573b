//! What every front end gives: functions as graphs of values, with names already resolved.
//!
//! `front_end` is the trait, and `body` is what it returns. `build` makes a body, `rows` say what a function with no
//! source does, and `names` are the paths that lints and rows match.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod bodies;
mod body;
mod boundary;
mod build;
mod call;
mod field;
mod front_end;
mod joined;
mod memo;
mod names;
mod rows;
mod spots;

pub use bodies::Bodies;
pub use body::{Body, Build, Choice, Frame, Kind, Node, NodeId, Op, Side, Span, Text, Write};
pub use boundary::{Boundary, Mount, Offer, Proxy, Request};
pub use build::{Builder, Collections, Label, Mutability, OpenFrame, Operand, Place, Role, VariableId, Writing};
pub use call::{Access, Argument, Call, Callee, Certainty, Effect, Invoke, Reach, Style};
pub use field::{Field, Holder, Meeting, Sharing, Tag, TypeId};
pub use front_end::{
    Contents, FEW_IMPLEMENTATIONS, FrontEnd, Function, FunctionId, FunctionKind, Record, Shortlist, Showing, Shown,
    Used, Variant, Version, View, WireField,
};
pub use joined::{Joined, Numbering};
pub use memo::{Memo, without_cycle};
pub use names::{
    Chain, Layout, Mark, Named, Naming, Origin, PathPattern, QualifiedName, Sources, Wanted, alternatives, matching,
};
pub use rows::{End, Flow, Helper, Port, Row, Step, Term};
pub use spots::{Form, Inner, Inward, Local, Marked, NamedField, Owner, Property, Spots, Spread, Taker};
/// An interned name, which is quick to copy and compare.
pub use ustr::Ustr as Name;
