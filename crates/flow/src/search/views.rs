//! A value that is turned into another: formatted, serialized, converted or parsed.

use ruling_ir::{Body, Field, FunctionId, Kind, NodeId, Op, Showing, Shown, View};

use super::Search;
use super::entries::Resume;
use super::guesses::Unseen;
use super::paths::ERROR;
use super::paths::{Goal, Maker, Path, Step};
use super::records::FEW_FIELDS;
use super::state::{Door, Question};
use super::trace::Hop;
use crate::facts::Point;

impl Search<'_, '_, '_> {
    /// What a view leaves of a record, if it leaves anything out.
    pub(super) fn view_of(&mut self, kind: Kind, path: Path) -> Option<Shown> {
        let (Kind::Record(ty), Goal::Value(view), 0) = (kind, self.paths.goal(path), self.paths.depth(path)) else {
            return None;
        };
        let record = self.facts.record(ty);
        let (is_state, is_large) =
            (self.query.seeks_prose() && record.is_widespread, record.contents.len() > FEW_FIELDS);
        // An application's state is passed to many a function that takes text, and is not that text.
        let view = view.or(is_state.then_some(View::Library))?;
        match self.facts.front.shown(ty, view) {
            Shown::Everything if is_state && is_large && view == View::Library => {
                match self.facts.front.shown(ty, View::Display) {
                    Shown::Everything => Some(Shown::Fields(Vec::new())),
                    displayed => Some(displayed),
                }
            }
            Shown::Everything => None,
            shown => Some(shown),
        }
    }

    pub(super) fn shown(&mut self, at: Point, shown: Shown) {
        match shown {
            Shown::Everything => {}
            Shown::By(functions) => functions.into_iter().for_each(|function| self.shown_by(at, None, function)),
            Shown::Fields(fields) => {
                for (field, showing) in fields {
                    match showing {
                        Showing::By(function) => self.shown_by(at, Some(field), function),
                        Showing::As(view) => {
                            let path = self.paths.whole(Goal::Value(Some(view)));
                            self.part(at, field, path, None);
                        }
                    }
                }
            }
        }
    }

    fn shown_by(&mut self, at: Point, field: Option<Field>, function: FunctionId) {
        // What it gives goes to a library too.
        let (callee, given) = (self.facts.id(function), self.paths.whole(Goal::Value(Some(View::Library))));
        for door in [Door::Result, Door::Output(1)] {
            self.enter(
                Question::Door(callee, door),
                given,
                Resume::Implicit(at, field),
                Some(Hop::Shows(at, function)),
            );
        }
    }

    pub(super) fn show(&mut self, inner: Point, view: View) {
        let path = self.state().path;
        match self.goal() {
            Goal::Value(_) if view == View::Serialized && self.is_on_wire(path) => self.value(inner, path, None),
            Goal::Value(_) if self.seeks_target(path) => {
                let shown = self.paths.whole(Goal::Value(Some(view)));
                self.value(inner, shown, None);
                if view == View::Debug {
                    let error = self.paths.prepend(ERROR, shown);
                    self.value(inner, error, None);
                }
            }
            Goal::Address(_) if view == View::Display => self.value(inner, path, None),
            _ => {}
        }
    }

    pub(super) fn blend(&mut self, at: Point, body: &Body, inputs: impl Iterator<Item = NodeId>) {
        let path = self.state().path;
        self.turn_inside(at, path);
        match self.goal() {
            // A method of a value that is not known may be one of a proxy, or of a procedure.
            Goal::Sent(_) if matches!(body[at.node].op, Op::Blend(_)) => {
                inputs.for_each(|input| self.value(at.to(input), path, None))
            }
            Goal::Made(_) if body.is_dynamic && matches!(body[at.node].op, Op::Blend(_)) => {}
            Goal::Value(_) if body.is_dynamic => {
                let unseen = if matches!(body[at.node].op, Op::Blend(_)) { Unseen::Mixing } else { Unseen::Anything };
                self.guess(at, body, inputs, unseen);
            }
            Goal::Value(_) | Goal::Made(_) => {
                inputs.for_each(|input| self.converted(at.to(input), body[input].kind, Some(View::Library)))
            }
            Goal::Reply | Goal::Location(_) => inputs.take(1).for_each(|input| self.value(at.to(input), path, None)),
            Goal::Address(_) => self.lose_address(),
            Goal::Code(_) | Goal::Sent(_) => {}
        }
        if let Some((field, rest)) = self.paths.typed_field(path) {
            self.defaults(field, rest);
        }
    }

    /// Asks of an input that may be the value itself, or may have been made into it.
    pub(super) fn converted(&mut self, input: Point, kind: Kind, view: Option<View>) {
        let path = self.state().path;
        let first = self.paths.first(path);
        if first.is_some() || view.is_none() || matches!(self.goal(), Goal::Made(_)) {
            self.value(input, path, None);
        }
        if self.goal() == Goal::Made(Maker::TargetOrLibrary)
            && self.seeks_target(path)
            && !matches!(kind, Kind::Record(_))
        {
            let whole = self.paths.whole(Goal::Value(view));
            return self.value(input, whole, None);
        }
        if !matches!(self.goal(), Goal::Value(_)) || !self.seeks_target(path) {
            return;
        }
        let is_made_from_whole = match self.paths.typed_field(path) {
            Some((field @ Field { holder: Some(holder), .. }, rest)) if kind != Kind::Record(holder.ty) => {
                let (record, inside) =
                    (self.facts.record(holder.ty).clone(), self.paths.prepend(Step::Field(field), rest));
                self.enter_conversions(input, &record.conversions, inside);
                record.is_parsed && (view.is_some() || !matches!(kind, Kind::Record(_)))
            }
            Some(_) => false,
            None => !self.is_on_wire(path) && (first.is_some() || view.is_some()),
        };
        if is_made_from_whole {
            let whole = self.paths.whole(Goal::Value(view));
            self.value(input, whole, None);
        }
    }
}
