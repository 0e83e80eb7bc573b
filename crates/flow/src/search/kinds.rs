//! What the kind of a value rules out.

use ruling_ir::{Kind, TypeId};

use super::Search;
use super::paths::{ERROR, Goal, Maker, Path, Step};

impl Search<'_, '_, '_> {
    /// What is left to ask of a value of this kind. `None` if it cannot hold what is sought.
    pub(super) fn narrowed(&mut self, kind: Kind, path: Path) -> Option<Path> {
        let goal = self.paths.goal(path);
        match (kind, self.paths.split(path)) {
            (_, Some((Step::Side(_), _))) if matches!(goal, Goal::Address(_)) => None,
            // A kind looks through wrappers, and so says nothing of an error or of what a signal gives.
            (Kind::Unknown | Kind::Function, _)
            | (_, Some((Step::Side(_) | Step::Result(_) | Step::Output(..), _))) => Some(path),
            (Kind::Scalar | Kind::Token | Kind::Text, _) => match goal {
                Goal::Location(_) => Some(path).filter(|&path| self.paths.depth(path) == 0),
                Goal::Code(_) | Goal::Sent(_) | Goal::Reply | Goal::Made(Maker::Target) => None,
                Goal::Value(_)
                    if kind == Kind::Text
                        && (self.is_on_wire(path) || self.paths.first(path) == Some(Step::Decoded)) =>
                {
                    Some(path)
                }
                _ if kind == Kind::Scalar && (self.query.spares_numbers() || !goal.is_value()) => None,
                _ if kind == Kind::Token && (self.query.seeks_prose() || !goal.is_value()) => None,
                // It has no parts: whatever was asked for has been parsed from it.
                Goal::Value(_) | Goal::Made(Maker::TargetOrLibrary) => Some(Path::WHOLE),
                Goal::Address(_) => Some(self.paths.whole(goal)),
            },
            (Kind::Record(ty), _) if self.query.spares_numbers() && goal.is_value() && self.is_all_numbers(ty) => None,
            (Kind::Record(ty), Some((Step::Field(field), rest))) => match field.holder {
                // A generic container also holds values of other types.
                Some(holder) => {
                    (holder.ty == ty || !self.facts.front.adapters(ty, holder.ty).is_empty()).then_some(path)
                }
                None if field.is_position() || field.is_on_wire => Some(path),
                None => {
                    let typed = self.facts.record(ty).fields().find(|own| own.name == field.name);
                    Some(typed.map_or(path, |typed| self.paths.prepend(Step::Field(typed), rest)))
                }
            },
            (Kind::Record(_), first) => (first.is_some() || !matches!(goal, Goal::Code(_))).then_some(path),
        }
    }

    /// The same where text is only ever decoded in plain sight, and so has no fields.
    pub(super) fn narrowed_dynamic(&mut self, kind: Kind, path: Path) -> Option<Path> {
        match (kind, self.paths.split(path)) {
            (_, None) if matches!(self.paths.goal(path), Goal::Made(_)) => None,
            (Kind::Text, Some((Step::Decoded, _))) => Some(path),
            (_, Some((Step::Output(..), _))) if kind.is_atom() => None,
            (_, Some((Step::Field(field), rest))) if kind.is_atom() => {
                let is_method = matches!(self.paths.first(rest), Some(Step::Result(_)));
                let is_character = field.is_element() && self.paths.depth(rest) == 0;
                (is_method || is_character).then(|| self.narrowed_text(kind, path))?
            }
            _ if kind.is_atom() => self.narrowed_text(kind, path),
            _ => self.narrowed(kind, path),
        }
    }

    fn narrowed_text(&mut self, kind: Kind, path: Path) -> Option<Path> {
        // A method of text throws nothing of the project's.
        if self.paths.steps(path).skip(1).any(|step| step.0 == ERROR)
            && matches!(self.paths.first(path), Some(Step::Field(_)))
        {
            return None;
        }
        let encoded = self.paths.starting_at(path, Step::Decoded).filter(|_| kind == Kind::Text);
        encoded.or_else(|| self.narrowed(kind, path).map(|path| if path == Path::WHOLE { Path::TEXT } else { path }))
    }

    /// The two types, if a record is asked for a field of another.
    pub(super) fn mismatch(&self, kind: Kind, path: Path) -> Option<(TypeId, TypeId)> {
        let (Kind::Record(ty), Some(Step::Field(field))) = (kind, self.paths.first(path)) else { return None };
        Some((ty, field.holder?.ty)).filter(|(had, wanted)| had != wanted)
    }

    fn is_all_numbers(&mut self, ty: TypeId) -> bool {
        self.facts.record(ty).contents.values().all(|contents| !contents.text)
    }
}
