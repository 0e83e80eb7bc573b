//! What every front end gives: functions as graphs of values, with names already resolved.
//!
//! `front_end` is the trait, and `body` is what it returns. `build` makes a body, `rows` say what a function with no
//! source does, and `names` are the paths that lints and rows match.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod body;
mod build;
mod call;
mod field;
mod front_end;
mod names;
mod rows;

pub use body::{Body, Build, Choice, Frame, Kind, Local, Node, NodeId, Op, Owner, Property, Side, Span, Text, Write};
pub use build::{Builder, Label, Mutability, OpenFrame, Operand, Place, Role, VariableId, Writing};
pub use call::{Access, Argument, Call, Callee, Certainty, Effect, Invoke, Reach, Request, Style};
pub use field::{Field, Holder, Meeting, Sharing, TypeId};
pub use front_end::{
    Contents, FEW_IMPLEMENTATIONS, FrontEnd, Function, FunctionId, FunctionKind, Record, Shortlist, Showing, Shown,
    Used, Variant, Version, View,
};
pub use names::{Chain, Origin, PathPattern, QualifiedName, matching};
pub use rows::{Flow, Helper, Port, Row, Step, Term};
/// An interned name, which is quick to copy and compare.
pub use ustr::Ustr as Name;
