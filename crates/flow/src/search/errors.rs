//! The two sides of a computation that may fail.

use ruling_ir::{Body, Boundary, Call, Kind, NodeId, Op, Side};

use super::Search;
use super::paths::{ERROR, SUCCESS};
use super::records::origin_of_changes;
use crate::facts::Point;

impl Search<'_, '_, '_> {
    pub(super) fn wrapped(&mut self, inner: Point, side: Side) {
        let path = self.state().path;
        match (side, self.paths.split(path)) {
            (Side::Error, Some((ERROR, rest))) => self.value(inner, rest, None),
            (Side::Error, _) | (Side::Success, Some((ERROR, _))) => {}
            (Side::Success, Some((SUCCESS, rest))) => {
                [path, rest].into_iter().for_each(|path| self.value(inner, path, None))
            }
            (Side::Success, _) => self.value(inner, path, None),
        }
    }

    /// A library wraps what it gives in layers that no row spells out, such as an optional value.
    pub(super) fn under_unseen_layer(&mut self, at: Point, body: &Body, given: NodeId) {
        let Some((SUCCESS, rest)) = self.paths.split(self.state().path) else { return };
        let all = if let Op::Merge(all) = &body[given].op { &all[..] } else { &[given] };
        for &one in all.iter().filter(|&&one| !matches!(body[one].op, Op::Wrap(..))) {
            self.value(at.to(one), rest, None);
        }
    }

    /// A table holds data. The failure of a query is in none of its columns.
    pub(super) fn asks_column_for_error(&self, op: &Op) -> bool {
        matches!(op, Op::Request(request) if request.boundary == Boundary::Table)
            && self.paths.steps(self.state().path).any(|(step, _)| step == ERROR)
    }

    /// A library's error may quote the text that it was given. That counts until the error is returned: nearly every
    /// function returns some library's errors, and so would give all that it has ever passed to one.
    pub(super) fn quoted_by_error(&mut self, at: Point, body: &Body, call: &Call) {
        match self.paths.split(self.state().path) {
            Some((SUCCESS, rest)) => self.value(at, rest, None),
            Some((ERROR, rest)) if self.entry_for(None).is_none() => {
                let given = call.without_receiver().iter().map(|argument| argument.value);
                let texts = given.filter(|&one| matches!(body[one].kind, Kind::Text | Kind::Unknown));
                texts.for_each(|text| self.value(at.to(text), rest, None));
            }
            _ => {}
        }
    }
}

/// A call does not change an argument's type.
pub(super) fn is_infallible(body: &Body, call: NodeId, index: u16) -> bool {
    body.call(call)
        .is_some_and(|call| !body[origin_of_changes(body, call.arguments[usize::from(index)].value)].may_fail)
}
