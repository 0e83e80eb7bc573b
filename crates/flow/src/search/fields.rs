//! A field of any value of its type. The search widens to this where it loses sight of the one value that is meant.

use ruling_ir::{Body, Contents, Field, Kind, Meeting, NodeId, Op, TypeId, Used};
use rustc_hash::FxHashSet;

use super::Search;
use super::handles::MAX_DYNAMIC_DEPTH;
use super::paths::{Goal, Path, Step};
use super::state::{Door, FieldId, Handle, HandleId, HandleKind, Question, Writers};
use super::trace::Hop;
use crate::facts::Point;

/// A name that more functions read is no sign that they read the same thing.
const FEW_READERS: usize = 16;

impl Search<'_, '_, '_> {
    /// The type of the record that a path is about, in a value of this kind.
    fn record_type(&self, kind: Kind, path: Path) -> Option<TypeId> {
        match (self.paths.typed_field(path), kind) {
            (Some((field, _)), _) => Some(field.holder?.ty),
            (None, Kind::Record(ty))
                if matches!(self.paths.first(path), None | Some(Step::Anywhere))
                    && matches!(self.paths.goal(path), Goal::Value(_)) =>
            {
                Some(ty)
            }
            _ => None,
        }
    }

    pub(super) fn is_widespread(&mut self, kind: Kind, path: Path) -> bool {
        self.record_type(kind, path).is_some_and(|ty| self.facts.record(ty).is_widespread)
    }

    pub(super) fn is_parsed(&mut self, path: Path) -> bool {
        self.is_parsed_whole(Kind::Unknown, path)
    }

    /// Whether the record may have been made with no literal, so that only its own journey shows what it holds.
    /// An address that is parsed at run time is no literal, and is not sought.
    pub(super) fn is_parsed_whole(&mut self, kind: Kind, path: Path) -> bool {
        self.paths.goal(path).is_value()
            && self.record_type(kind, path).is_some_and(|ty| self.facts.record(ty).is_parsed)
    }

    /// Asks the current question of every value of a type. False if it is about no record.
    pub(super) fn ask_any_of_type(&mut self, kind: Kind, writers: Writers) -> bool {
        let path = self.state().path;
        let fields = match (self.paths.typed_field(path), self.record_type(kind, path)) {
            (Some(one), _) => vec![one],
            (None, Some(ty)) => self.fields_of(ty).into_iter().map(|field| (field, path)).collect(),
            (None, None) => return false,
        };
        for (field, rest) in fields {
            let question = Question::Field(self.field_id(field), writers);
            self.ask_anywhere(question, rest, None);
        }
        true
    }

    /// The fields of a record that can hold what is sought.
    pub(super) fn fields_of(&mut self, ty: TypeId) -> Vec<Field> {
        let record = self.facts.record(ty);
        record.fields().filter(|field| !self.query.spares_numbers() || record.contents[field].text).collect()
    }

    pub(super) fn contents(&mut self, field: Field) -> Contents {
        let declared = field.holder.and_then(|holder| self.facts.record(holder.ty).contents.get(&field).copied());
        declared.unwrap_or(Contents::ANYTHING)
    }

    /// Whether a field's type allows for what a path seeks in it.
    pub(super) fn may_be_in(&mut self, field: Field, path: Path) -> bool {
        let contents = self.contents(field);
        match (self.paths.first(path), self.paths.goal(path)) {
            (Some(Step::Side(_)), _) => contents.error,
            (_, Goal::Value(_) | Goal::Made(_) | Goal::Location(_) | Goal::Code(_)) if !contents.values => false,
            (Some(Step::Result(_) | Step::Output(..)), _) | (_, Goal::Code(_) | Goal::Location(_)) => contents.handles,
            _ => true,
        }
    }

    pub(super) fn field_id(&mut self, field: Field) -> FieldId {
        FieldId(self.fields.insert_full(field).0 as u32)
    }

    pub(super) fn field(&mut self, field: Field, writers: Writers) {
        let path = self.state().path;
        if !self.contents(field).values && self.goal().is_value() {
            return;
        }
        let literals = (writers != Writers::Writes).then_some(Used::Built(field));
        let whole = self.paths.prepend(Step::Field(field), path);
        // What replaces a whole value is made by a literal, if it is not parsed.
        let is_replaced = literals.is_none() || self.is_parsed(whole);
        let replaced = field.holder.filter(|_| is_replaced).map(|holder| Used::Replaced(holder.ty));
        let users: Vec<_> =
            [Used::Written(field)].into_iter().chain(literals).chain(replaced).map(|used| self.users(used)).collect();
        let Some(users) = users.into_iter().collect::<Option<Vec<_>>>() else { return };
        for &at in users.iter().flat_map(|users| users.points.iter()) {
            let body = self.facts.body(at.body);
            let (value, is_private) = match &body[at.node].op {
                Op::Write(write) if write.field.is_none() => {
                    self.value(at.to(write.value), whole, Some(Hop::Stores(at, field)));
                    continue;
                }
                Op::Write(write) => (Some(write.value), write.is_private),
                Op::Build(build) => (build.fields.iter().find(|given| given.0 == field).map(|given| given.1), true),
                _ => continue,
            };
            if let Some(value) =
                value.filter(|_| writers == Writers::All || can_be_seen(body, at.node, field, is_private))
            {
                self.value(at.to(value), path, Some(Hop::Stores(at, field)));
            }
        }
        if literals.is_some() {
            self.defaults(field, path);
        }
        // Only a value's own journey shows what a derived `From` was given, and here there is none.
        if let (Some(holder), Writers::WritesAndLiterals) = (field.holder, writers) {
            let wrapped = self.facts.record(holder.ty).wrapping.iter().find(|one| one.0 == field).map(|one| one.1);
            wrapped.into_iter().for_each(|ty| _ = self.ask_any_of_type(Kind::Record(ty), writers));
        }
        if let Some((Handle { within, kind }, rest)) = self.shared_part(whole) {
            self.through_field(within, kind, rest);
        }
    }

    /// Asks what a parser fills a missing field with.
    pub(super) fn defaults(&mut self, field: Field, path: Path) {
        let Some(holder) = field.holder else { return };
        let record = self.facts.record(holder.ty).clone();
        for &(_, function) in record.defaults.iter().filter(|default| default.0 == field) {
            let door = Question::Door(self.facts.id(function), Door::Result);
            self.ask_anywhere(door, path, None);
        }
        // A setting that is parsed over its defaults has their address.
        if matches!(self.paths.goal(path), Goal::Address(_)) && matches!(self.state().question, Question::Origin(_)) {
            self.ask_any_of_type(Kind::Unknown, Writers::WritesAndLiterals);
        }
    }

    /// Follows a handle from every read of the typed field that it lies in. False if it lies in none.
    pub(super) fn through_field(&mut self, within: Path, kind: HandleKind, path: Path) -> bool {
        let Some((field, within)) = self.paths.typed_field(within) else { return false };
        let kind = if let HandleKind::Closure(index, _) = kind { HandleKind::Closure(index, None) } else { kind };
        let question = Question::Reads(self.field_id(field), self.handle_id(Handle { within, kind }));
        self.ask_anywhere(question, path, None);
        true
    }

    /// Follows a handle from every read of the rarest name on its way. False if that would not shorten the way.
    pub(super) fn through_name(&mut self, handle: Handle, path: Path) -> bool {
        let front = self.facts.front;
        let named = self.paths.steps(handle.within).filter_map(|(step, within)| match step {
            Step::Field(field) if field.is_named() && self.paths.depth(within) <= MAX_DYNAMIC_DEPTH => {
                let readers: usize =
                    front.shortlists(Used::Read(Field::named(field.name))).iter().map(|list| list.len()).sum();
                (1..=FEW_READERS).contains(&readers).then_some((readers, Field::named(field.name), within))
            }
            _ => None,
        });
        let Some((_, field, within)) = named.min_by_key(|one| one.0) else { return false };
        let kind = if let HandleKind::Closure(index, _) = handle.kind {
            HandleKind::Closure(index, None)
        } else {
            handle.kind
        };
        let question = Question::Reads(self.field_id(field), self.handle_id(Handle { within, kind }));
        self.ask_anywhere(question, path, None);
        true
    }

    pub(super) fn reads(&mut self, field: Field, handle: HandleId) {
        let Some(reads) = self.users(Used::Read(field)) else { return };
        reads.points.iter().for_each(|&at| self.ask(Question::Uses(at, handle), self.state().path, None));
    }

    /// The other ends of a shared store whose values may be of this kind.
    pub(super) fn partners(&mut self, used: Used, kind: Kind) -> Vec<Point> {
        let Some(users) = self.users(used) else { return Vec::new() };
        let fits = |other: Kind| other == kind || other == Kind::Unknown || kind == Kind::Unknown;
        users.points.iter().copied().filter(|at| fits(self.facts.body(at.body)[at.node].kind)).collect()
    }
}

/// Whether other code can see what a literal or a write puts in a field. It cannot if the field is always replaced
/// first, or if the value never leaves the function that made it.
fn can_be_seen(body: &Body, start: NodeId, field: Field, is_private: bool) -> bool {
    /// Past so many steps it is taken to be seen, since every write of a long function would walk the rest of it.
    const MAX_STEPS: usize = 64;
    let (mut pending, mut seen, mut is_replaced) = (vec![start], FxHashSet::default(), false);
    while let Some(node) = pending.pop() {
        if seen.len() > MAX_STEPS || node == body.frame.result || body.frame.outputs.contains(&Some(node)) {
            return true;
        }
        for &user in body.users(node).iter().filter(|&&user| seen.insert(user)) {
            match &body[user].op {
                Op::Part(..) | Op::Show(..) => {}
                Op::Write(write)
                    if write.place == node && write.field.is_some_and(|other| other.meets(field) == Meeting::Same) =>
                {
                    is_replaced = true;
                }
                Op::Write(write) if write.place == node => pending.push(user),
                Op::Pass(_) | Op::Merge(_) | Op::Copy(_) => pending.push(user),
                _ => return true,
            }
        }
    }
    !is_private && !is_replaced
}
