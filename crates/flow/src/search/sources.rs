//! A value that is a target by how it is declared: a field, a parameter, or anything of a type.

use ruling_ir::{Body, Boundary, Field, Inward, Kind, Mark, Name, NodeId, Op, Showing, Shown, TypeId, View};
use rustc_hash::FxHashMap;

use super::Search;
use super::paths::{Goal, Path, Step};
use super::trace::Hit;
use crate::boundaries::table_key;
use crate::facts::Point;

/// How many records deep a whole value is looked into.
const MAX_DEPTH: usize = 4;

/// What a view of a record shows of the targets, down to a depth.
pub type ShownMarks = FxHashMap<(TypeId, View, usize), Option<Mark>>;

impl Search<'_, '_, '_> {
    /// False if the search has to go on from here.
    pub(super) fn starts_here(&mut self, at: Point, body: &Body) -> bool {
        let mark = self.source_at(body, at.node, self.state().path).or_else(|| self.column_at(at, body));
        let mark = mark.filter(|_| !self.seeks_people);
        mark.map(|mark| self.graph.hit(self.current, Hit::Named(at, mark))).is_some()
    }

    pub(super) fn source_at(&mut self, body: &Body, node: NodeId, path: Path) -> Option<Mark> {
        let values = &self.query.targets.values;
        if values.is_empty() || !self.may_be_source(body, node, path) || !self.seeks_target(path) {
            return None;
        }
        let is_wanted = |mark: &Mark| values.0.iter().any(|path| path.written() == mark.as_str());
        let is_plain_element =
            |step: &Step| matches!(step, Step::Field(field) if field.is_element() && !field.is_computed());
        let asked: Vec<_> = self.paths.steps(path).map(|step| step.0).filter(|step| !is_plain_element(step)).collect();
        let wanted = asked.first().copied();
        // A library that is given a record is seldom one that writes all of it out.
        let view = match (wanted, self.paths.goal(path)) {
            (None | Some(Step::Anywhere), Goal::Value(view))
                if view != Some(View::Library) && (path != Path::TEXT || !body.is_dynamic) =>
            {
                Some(view)
            }
            _ => None,
        };
        let left_out: Vec<_> = self.paths.left_out(path).collect();
        let is_asked = |name| {
            (view.is_some() && !left_out.contains(&name))
                || matches!(wanted, Some(Step::Field(field)) if field.name == name || field.is_computed())
        };
        let is_shown = matches!(self.paths.goal(path), Goal::Value(view) if view != Some(View::Library) && (view.is_none() || !body.is_dynamic));
        let shows_all_but = (view.is_some() || is_shown).then_some(&left_out[..]);
        let marked =
            body.spots.marks.iter().filter(|one| one.node == node && leads_to(&asked, &one.steps, shows_all_but));
        let by_name = match &body[node].op {
            Op::Part(_, field) => values.of_parameter(field.name).next(),
            Op::Build(build) if body.is_dynamic => build
                .fields
                .iter()
                .filter(|given| is_asked(given.0.name) && !body[body.behind_reads(given.1)].op.is_mask())
                .find_map(|given| values.of_parameter(given.0.name).next()),
            _ => None,
        };
        marked.map(|one| one.mark).find(is_wanted).or(by_name).or_else(|| match (wanted, body[node].kind) {
            (Some(Step::Field(field)), _) if field.holder.is_some() => self.mark_of(field),
            (_, Kind::Record(ty)) => self.mark_shown(ty, view?.unwrap_or(View::Debug), MAX_DEPTH),
            _ => {
                let view = view?.unwrap_or(View::Debug);
                body.spots.records.get(&node)?.iter().find_map(|&ty| self.mark_shown(ty, view, MAX_DEPTH))
            }
        })
    }

    /// This is asked at every node, and few are one.
    fn may_be_source(&self, body: &Body, node: NodeId, path: Path) -> bool {
        matches!(body[node].op, Op::Part(..) | Op::Build(_))
            || matches!(body[node].kind, Kind::Record(_))
            || matches!(self.paths.first(path), Some(Step::Field(_)))
            || body.spots.records.contains_key(&node)
            || body.spots.marks.iter().any(|one| one.node == node)
    }

    /// A row of the table `users` is a `User`, whether or not the code says so.
    fn column_at(&mut self, at: Point, body: &Body) -> Option<Mark> {
        let (values, path) = (&self.query.targets.values, self.state().path);
        let (Op::Request(request), Some(Step::Field(column))) = (&body[at.node].op, self.paths.first(path)) else {
            return None;
        };
        if request.boundary != Boundary::Table || values.is_empty() || !self.seeks_target(path) {
            return None;
        }
        let tables: Vec<_> =
            self.facts.spell(at.to(request.address)).iter().filter_map(|one| one.text().map(table_key)).collect();
        // A row may come with those that it is joined to, each under its table's name.
        let named = self
            .paths
            .steps(path)
            .filter_map(|(step, _)| if let Step::Field(field) = step { Some(field) } else { None });
        let keys: Vec<_> = named.filter(|field| field.is_named()).map(|field| table_key(&field.name)).collect();
        let is_read = |ty, field| {
            let (table, field) = (table_key(ty), table_key(field));
            (tables.contains(&table) && field == table_key(&column.name))
                || keys.windows(2).any(|pair| pair[0] == table && pair[1] == field)
        };
        values.typed_fields().find(|&(ty, field, _)| is_read(ty, field)).map(|one| one.2)
    }

    pub(super) fn mark_of(&mut self, field: Field) -> Option<Mark> {
        let (values, record) = (&self.query.targets.values, self.facts.record(field.holder?.ty));
        let own = record.marks.iter().filter(|one| one.0.name == field.name && one.0.holder == field.holder);
        own.map(|one| one.1).find(|mark| values.0.iter().any(|path| path.written() == mark.as_str()))
    }

    /// What a function of the project shows of a record, the search finds in that function.
    fn mark_shown(&mut self, ty: TypeId, view: View, depth: usize) -> Option<Mark> {
        if let Some(&known) = self.shown_marks.get(&(ty, view, depth)) {
            return known;
        }
        let record = self.facts.record(ty).clone();
        let shown: Vec<_> = match self.facts.front.shown(ty, view) {
            Shown::Everything => record.fields().map(|field| (field, view)).collect(),
            Shown::Fields(all) => all
                .into_iter()
                .filter_map(|one| if let Showing::As(view) = one.1 { Some((one.0, view)) } else { None })
                .collect(),
            Shown::By(_) => Vec::new(),
        };
        let mark = shown.into_iter().find_map(|(field, view)| {
            let mut inner = record.records.iter().filter(|one| one.0 == field);
            self.mark_of(field).or_else(|| inner.find_map(|one| self.mark_shown(one.1, view, depth.checked_sub(1)?)))
        });
        self.shown_marks.insert((ty, view, depth), mark);
        mark
    }
}

/// Whether what is asked for is the marked part or lies in it, or else holds it and shows it.
/// `shows_all_but` is `None` if a whole value shows nothing.
fn leads_to(asked: &[Step], marked: &[Inward], shows_all_but: Option<&[Name]>) -> bool {
    match (marked.split_first(), asked.split_first()) {
        (None, _) => true,
        (Some((Inward::Field(name), _)), None) => shows_all_but.is_some_and(|left_out| !left_out.contains(name)),
        (Some((Inward::Anywhere, inside)), None) => leads_to(asked, inside, shows_all_but),
        (_, Some((Step::Anywhere, _))) => shows_all_but.is_some(),
        (Some((Inward::Anywhere, inside)), _) => {
            (0..asked.len()).any(|skipped| leads_to(&asked[skipped..], inside, None))
        }
        // A key that is computed may choose an element or the field. What then has fields of its own was an element.
        (Some((Inward::Field(_), inside)), Some((Step::Field(field), rest))) if field.is_computed() => {
            let is_record =
                inside.is_empty() && matches!(rest, [Step::Field(_)] | [Step::Field(_), Step::Field(_), ..]);
            leads_to(rest, marked, shows_all_but) || (!is_record && leads_to(rest, inside, shows_all_but))
        }
        (Some((Inward::Field(name), inside)), Some((Step::Field(field), rest))) => {
            field.name == *name && leads_to(rest, inside, shows_all_but)
        }
        _ => false,
    }
}
