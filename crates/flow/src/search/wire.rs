//! Serialized data, where a field is known by its key and a type may have renamed it.

use ruling_ir::{Body, Field, Kind, TypeId, View};

use super::Search;
use super::paths::{Goal, Maker, Path, Step};
use crate::facts::Point;

impl Search<'_, '_, '_> {
    pub(super) fn is_on_wire(&self, path: Path) -> bool {
        matches!(self.paths.first(path), Some(Step::Field(Field { is_on_wire: true, .. })))
    }

    /// A path of keys and elements, for code whose lists are one with their elements.
    pub(super) fn for_typed_code(&mut self, path: Path) -> Path {
        let steps = self.paths.steps(path).filter_map(|(step, _)| match step {
            Step::Field(field) if field.is_named() => Some(Step::Field(Field { is_on_wire: true, ..field })),
            _ => None,
        });
        let goal =
            if self.paths.goal(path).is_value() { Goal::Value(Some(View::Serialized)) } else { self.paths.goal(path) };
        self.paths.of_steps(&steps.collect::<Vec<_>>(), goal)
    }

    /// A path of typed fields, by their keys.
    pub(super) fn by_keys(&mut self, path: Path) -> Path {
        let mut steps = Vec::new();
        for (step, _) in self.paths.steps(path).collect::<Vec<_>>() {
            let Step::Field(field) = step else { continue };
            let record = field.holder.map(|holder| self.facts.record(holder.ty).clone());
            let declared =
                record.iter().flat_map(|record| record.on_wire.iter().flatten()).find(|one| one.field == field);
            let keys = declared.map_or([None, field.is_named().then_some(field.name)], |one| [one.under, one.key]);
            steps.extend(
                keys.into_iter().flatten().map(|key| Step::Field(Field { is_on_wire: true, ..Field::named(key) })),
            );
        }
        let goal = if self.query.seeks_prose() { self.paths.goal(Path::TEXT) } else { Goal::Value(None) };
        self.paths.of_steps(&steps, goal)
    }

    /// Asks a record for the fields that are sent under the current path's first key.
    pub(super) fn field_by_key(&mut self, at: Point, ty: TypeId) {
        let (record, path) = (self.facts.record(ty).clone(), self.state().path);
        let (Some(fields), Some((Step::Field(wanted), rest))) = (&record.on_wire, self.paths.split(path)) else {
            let whole = self.paths.whole(Goal::Value(Some(View::Serialized)));
            return self.value(at, whole, None);
        };
        let is_tagged = |variant: Option<_>| {
            wanted.tag.zip(variant).is_some_and(|(tag, variant): (_, ruling_ir::Name)| tag.is_of(&variant))
        };
        let has_tag = fields.iter().any(|one| is_tagged(one.variant));
        for one in fields.iter().filter(|one| !has_tag || is_tagged(one.variant)) {
            let inside = match one.under {
                Some(under) if under == wanted.name => rest,
                Some(_) => continue,
                None => path,
            };
            match (one.key, self.paths.split(inside)) {
                (Some(key), Some((Step::Field(field), rest))) if field.name == key => {
                    self.part(at, one.field, rest, None)
                }
                (Some(_), Some(_)) => {}
                _ => self.part(at, one.field, inside, None),
            }
        }
    }

    /// A parser has made a typed value of some text.
    pub(super) fn parsed(&mut self, text: Point, at: Point, body: &Body) {
        let path = self.state().path;
        let record = self
            .paths
            .typed_field(path)
            .and_then(|first| first.0.holder)
            .map(|holder| self.facts.record(holder.ty).clone());
        let is_foreign = record.as_ref().is_some_and(|record| !record.is_parsed && record.conversions.is_empty());
        if let Some((field, rest)) = self.paths.typed_field(path) {
            self.defaults(field, rest);
        }
        match self.goal() {
            _ if is_foreign || matches!(self.paths.first(path), Some(Step::Result(_) | Step::Output(..))) => {}
            Goal::Value(_) | Goal::Made(Maker::TargetOrLibrary)
                if self.seeks_target(path) && body[at.node].kind != Kind::Function =>
            {
                let is_plain = record.is_none_or(|record| record.conversions.is_empty());
                // With no field to go by, any of its keys may be meant.
                let keys = if is_plain && self.paths.depth(path) > 0 { self.by_keys(path) } else { Path::WHOLE };
                let decoded = self.paths.prepend(Step::Decoded, keys);
                self.value(text, decoded, None);
            }
            _ => self.blend(at, body, [text.node].into_iter()),
        }
    }
}
