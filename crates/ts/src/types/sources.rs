//! Which values a lint starts from, by the types that they are declared with.

use std::sync::Arc;

use ruling_ir::{FrontEnd, Inward, Mark, Name};

use super::Hint;
use super::declarations::hint_of;
use super::hints::STATIC;
use crate::outline::Role;
use crate::program::{DefId, Namespace, Program, Referent};

/// Each with the steps that lead to it.
pub type Marks = Arc<[(Vec<Inward>, Mark)]>;

/// How many records deep a whole value is looked into.
const MAX_DEPTH: usize = 3;

impl Program {
    pub(crate) fn marks_of_hint(&self, hint: &Hint, within: DefId) -> Marks {
        let of_all = |hints: &[Hint]| hints.iter().flat_map(|one| self.marks_of_hint(one, within).to_vec()).collect();
        match hint {
            Hint::Type(names) if let Some(bound) = self[within].bound_of(names) => self.marks_of_hint(bound, within),
            Hint::Type(names) => match self.path(within, names, Namespace::Types) {
                Some(Referent::Def(id)) => self.marks_of(id),
                Some(Referent::Foreign(chain)) => self.marks_by_name(&chain.names()).into(),
                _ => self.marks_by_name(names).into(),
            },
            Hint::List(inner) | Hint::Map(inner) => self.marks_of_hint(inner, within),
            Hint::Either(all) | Hint::Both(all) => of_all(all),
            Hint::Picked(whole, keys) | Hint::Omitted(whole, keys) => {
                let is_kept = |step: &Inward| match step {
                    Inward::Field(key) => keys.contains(key) == matches!(hint, Hint::Picked(..)),
                    Inward::Anywhere => true,
                };
                self.marks_of_hint(whole, within)
                    .iter()
                    .filter(|one| one.0.first().is_none_or(is_kept))
                    .cloned()
                    .collect()
            }
            Hint::Shape(fields) => self.marks_of_fields(&[], fields, within).into(),
            Hint::Holding(outer, held) if let Some(part) = self.narrowed_by(outer, held, within) => {
                self.marks_of_hint(&part, within)
            }
            Hint::Holding(outer, held) => {
                let held: Marks = of_all(held);
                self.marks_of_hint(outer, within).iter().cloned().chain(behind(Inward::Anywhere, &held)).collect()
            }
            Hint::Indexed(whole, key) => {
                let all = self.marks_of_hint(whole, within);
                let inside =
                    |(steps, mark): &(Vec<_>, _)| Some((steps.strip_prefix(&[Inward::Field(*key)])?.to_vec(), *mark));
                all.iter().filter_map(inside).collect()
            }
            _ => Marks::default(),
        }
    }

    /// What an alias such as `type Public<T> = Omit<T, "secret">` leaves of its arguments.
    fn narrowed_by(&self, alias: &Hint, given: &[Hint], within: DefId) -> Option<Hint> {
        let Hint::Type(names) = alias else { return None };
        let whole = Box::new(Hint::Either(given.to_vec()));
        // A class or an interface is no such alias, and need not be parsed to see that.
        let alias = self.path(within, names, Namespace::Types)?.def().filter(|&id| self[id].members.is_empty())?;
        match self.read(alias, |written, _| hint_of(written).0)? {
            Hint::Picked(_, keys) => Some(Hint::Picked(whole, keys)),
            Hint::Omitted(_, keys) => Some(Hint::Omitted(whole, keys)),
            _ => None,
        }
    }

    pub(super) fn lacks_marks_of(&self, part: &Hint, whole: &Hint, within: DefId) -> bool {
        !self.sources.is_empty() && self.marks_of_hint(part, within).len() < self.marks_of_hint(whole, within).len()
    }

    /// Those of a value of a type, or of what a function or a constant is declared to give.
    pub(crate) fn marks_of(&self, id: DefId) -> Marks {
        let work_out = || {
            let hint = self.read(id, |written, _| hint_of(written).0).unwrap_or_default();
            if !matches!(self[id].role, Role::Type(_) | Role::Class(_)) {
                return self.marks_of_hint(&hint, id);
            }
            let path = self.qualified_name(id.function()).segments();
            let inner = match &hint {
                Hint::Shape(fields) => self.marks_of_fields(&path, fields, id),
                other => self.marks_of_hint(other, id).to_vec(),
            };
            let inherited = self.parents(id).flat_map(|parent| match parent {
                Referent::Def(parent) | Referent::Field(parent, _) => self.marks_of(parent).to_vec(),
                Referent::Foreign(chain) => self.marks_by_name(&chain.names()),
            });
            // A lint may also name the field as another language spells it.
            let is_declared = |(steps, _): &(Vec<Inward>, Mark)| match (&hint, &self[id].role, &steps[..]) {
                (Hint::Shape(fields), Role::Type(_), [Inward::Field(name)]) if self.declares_all(id) => {
                    fields.iter().any(|one| one.0 == *name)
                }
                _ => true,
            };
            self.marks_by_name(&path).into_iter().filter(is_declared).chain(inner).chain(inherited).collect()
        };
        self.types.marks.get_or_cycle(id, work_out).unwrap_or_default()
    }

    /// Those of a library's value that is named by members, as `process.env.KEY` is, or that holds one.
    pub(crate) fn marks_of_members(&self, path: &[Name]) -> Marks {
        let each = (1..path.len()).flat_map(|at| self.sources.of_field(&path[..at], path[at]));
        let held = self.sources.fields_of(path).map(|(field, mark)| (vec![Inward::Field(field)], mark));
        each.map(|mark| (Vec::new(), mark)).chain(held).collect()
    }

    /// Those of what a library hands to a function, which may be of any of its types.
    pub(crate) fn marks_of_any_in(&self, library: Name) -> Marks {
        self.sources.fields_in(library).map(|(field, mark)| (vec![Inward::Field(field)], mark)).collect()
    }

    /// Whether a type is made of no others.
    fn declares_all(&self, id: DefId) -> bool {
        !self.text(id).contains('&')
            && self[id].heritage().is_none_or(|own| own.extends.is_none() && own.implements.is_empty())
    }

    fn marks_by_name(&self, ty: &[Name]) -> Vec<(Vec<Inward>, Mark)> {
        let fields = self.sources.fields_of(ty).map(|(field, mark)| (vec![Inward::Field(field)], mark));
        self.sources.of_type(ty).map(|mark| (Vec::new(), mark)).chain(fields).collect()
    }

    fn marks_of_fields(&self, ty: &[Name], fields: &[(Name, Hint)], within: DefId) -> Vec<(Vec<Inward>, Mark)> {
        let of_one = |(name, hint): &(Name, Hint)| {
            let declared = self.marks_of_hint(hint, within);
            let own = self.sources.of_field(ty, *name).map(|mark| (vec![Inward::Field(*name)], mark));
            behind(Inward::Field(*name), &declared).chain(own).collect::<Vec<_>>()
        };
        fields.iter().filter(|field| !field.0.starts_with(STATIC)).flat_map(of_one).collect()
    }
}

fn behind(step: Inward, marks: &Marks) -> impl Iterator<Item = (Vec<Inward>, Mark)> {
    let near = marks.iter().filter(|one| one.0.len() < MAX_DEPTH);
    near.map(move |(steps, mark)| ([&[step], &steps[..]].concat(), *mark))
}
