//! The fields of one value: its literal, and the writes that it has had since.

use ruling_ir::{Body, Build, Field, Kind, Meeting, NodeId, Op, Sharing, TypeId, Write};

use super::Search;
use super::paths::{Goal, Path, Step};
use super::trace::Hop;
use crate::facts::Point;

/// A record with more is not worth a search for each field, unless one of them is plainly replaced.
pub const FEW_FIELDS: usize = 16;

impl Search<'_, '_, '_> {
    /// What to ask of the value in a field, when this path is asked of its holder. Also says whether the path may mean
    /// something else in the holder.
    pub(super) fn inside(&self, path: Path, field: Field) -> (Option<Path>, bool) {
        let Some((Step::Field(wanted), rest)) = self.paths.split(path) else {
            let is_screened = field.holder.is_some() && matches!(self.paths.goal(path), Goal::Made(_));
            let is_left_out = self.paths.depth(path) == 0 && self.paths.left_out(path).any(|name| name == field.name);
            let counts = !is_screened && !is_left_out && !self.is_hidden_by_object(path, field);
            return (counts.then(|| self.paths.entire(path)), true);
        };
        match wanted.meets(field) {
            _ if wanted.is_on_wire && field.is_element() && !field.is_computed() => (Some(path), true),
            Meeting::Same => (Some(rest), false),
            Meeting::Perhaps => (Some(rest), true),
            Meeting::Apart => (None, true),
            Meeting::Askew if wanted.is_position() => (self.inside(rest, field).0, true),
            Meeting::Askew => (Some(path), true),
        }
    }

    /// A list shows its elements when it is taken for text. An object shows nothing, and is neither called nor decoded.
    fn is_hidden_by_object(&self, path: Path, field: Field) -> bool {
        let is_shown = field.is_element() && !field.is_computed();
        let is_hidden = match self.paths.first(path) {
            None => path == Path::TEXT && !is_shown,
            Some(step) => matches!(step, Step::Decoded | Step::Output(..)) && !is_shown,
        };
        is_hidden && self.is_in_dynamic_body()
    }

    pub(super) fn literal(&mut self, at: Point, kind: Kind, build: &Build) {
        let path = self.state().path;
        // A record that holds an address among other things is not itself one.
        let is_record = build.fields.len() > 1 || self.facts.body(at.body).is_dynamic;
        if self.paths.depth(path) == 0 && !self.goal().is_value() && is_record {
            return;
        }
        let mut may_be_in_rest = true;
        for &(field, value) in &build.fields {
            let (inside, may_be_elsewhere) = self.inside(path, field);
            let inside = inside.filter(|&inside| self.has_room_for_error(field, inside));
            let is_guess = field.is_computed() && self.meets_by_chance(path, field);
            inside
                .into_iter()
                .for_each(|inside| self.guessing(is_guess, |search| search.value(at.to(value), inside, None)));
            may_be_in_rest &= may_be_elsewhere;
        }
        self.turn_at_field(at, path);
        // An instance is given its fields later, by its constructor.
        let body = self.facts.body(at.body);
        let is_instance = body.users(at.node).iter().any(|&user| matches!(body[user].op, Op::Cell(_, Sharing::Object)));
        if may_be_in_rest && build.rest.is_none() && self.paths.depth(path) == 1 && body.is_dynamic && !is_instance {
            self.lose_base();
        }
        if let Some(rest) = build.rest.filter(|_| may_be_in_rest) {
            let ty = if let Kind::Record(ty) = kind { Some(ty) } else { None };
            self.all_but(at.to(rest), ty, &build.fields.iter().map(|given| given.0).collect::<Vec<_>>());
        }
    }

    pub(super) fn written(&mut self, at: Point, write: &Write) {
        let path = self.state().path;
        let Some(field) = write.field else {
            let seeks_place = matches!(self.goal(), Goal::Location(_)) && self.paths.depth(path) == 0;
            if write.keeps_old || seeks_place {
                self.value(at.to(write.place), path, None);
            }
            return self.value(at.to(write.value), path, None);
        };
        let (inside, may_be_elsewhere) = self.inside(path, field);
        let inside = inside.filter(|&inside| self.has_room_for_error(field, inside));
        if let Some(inside) = inside.filter(|_| self.paths.depth(path) > 0 || self.goal().is_value()) {
            let hop = field.is_named().then_some(Hop::Stores(at, field));
            self.guessing(self.meets_by_chance(path, field), |search| search.value(at.to(write.value), inside, hop));
        }
        if may_be_elsewhere {
            // Each field would be a search of its own, which a mere change inside one of many is not worth.
            let ty = field.holder.map(|holder| holder.ty).filter(|&ty| {
                self.facts.record(ty).contents.len() <= FEW_FIELDS || !self.facts.body(at.body).is_handed_back(write)
            });
            self.all_but(at.to(write.place), ty, &[field]);
        } else {
            self.turn_at_field(at, path);
        }
    }

    /// True too if no error is asked for.
    pub(super) fn has_room_for_error(&mut self, field: Field, path: Path) -> bool {
        !matches!(self.paths.first(path), Some(Step::Side(_))) || self.contents(field).error
    }

    /// Asks the current question of a value whose `replaced` fields no longer count.
    fn all_but(&mut self, at: Point, ty: Option<TypeId>, replaced: &[Field]) {
        let path = self.state().path;
        match ty.filter(|_| self.paths.depth(path) == 0 && matches!(self.goal(), Goal::Value(_))) {
            Some(ty) => {
                let mut kept = self.fields_of(ty);
                kept.retain(|field| !replaced.contains(field));
                kept.into_iter().for_each(|field| self.part(at, field, path, None));
            }
            None => {
                let mut path = self.paths.untagged(path);
                // A field is overwritten or left out to keep it from a log or a reply. Prose is not sought in whole objects.
                if !self.query.seeks_prose() && path != Path::TEXT && matches!(self.goal(), Goal::Value(_)) {
                    let named = replaced.iter().filter(|field| field.is_named());
                    path = named.fold(path, |path, field| self.paths.without(path, field.name));
                }
                self.value(at, path, None);
            }
        }
    }
}

/// How far back a changed value is traced to see whether its own function made it.
const MAX_CHANGES: usize = 64;

/// The value that a function starts with, before all that it writes to it, or else the first branch on the way.
pub(super) fn origin_of_changes(body: &Body, value: NodeId) -> NodeId {
    let earlier = |&node: &NodeId| match &body[node].op {
        Op::Pass(inner) | Op::Copy(inner) => Some(*inner),
        Op::Write(write) if write.field.is_some() || body.is_handed_back(write) => Some(write.place),
        _ => None,
    };
    std::iter::successors(Some(value), earlier).take(MAX_CHANGES).last().unwrap_or(value)
}

pub(super) fn is_made_here(body: &Body, value: NodeId) -> bool {
    matches!(body[origin_of_changes(body, value)].op, Op::Build(_) | Op::Call(_) | Op::Returned { .. })
}
