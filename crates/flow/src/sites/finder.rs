//! Finds the functions and slots that a query is about.

use rayon::prelude::*;
use ruling_ir::{
    Access, Body, Field, Form, FrontEnd, FunctionId, FunctionKind, Kind, Layout, NodeId, Op, Owner, PathPattern, Span,
    Taker, Used, matching,
};
use ruling_source::words;
use rustc_hash::FxHashSet;

use super::{Candidate, Rank, Subject};
use crate::targets::{Role, Roles, matches_call};
use crate::{Effort, Facts, Naming, Query, Site, SiteKind};

pub(super) fn candidates(facts: &mut Facts, roles: &mut Roles, query: Query) -> Vec<Candidate> {
    let front = facts.front;
    let mut functions = match query.naming {
        _ if query.functions.is_some() => front.functions(),
        Some(naming) => front.functions_named(&|name| naming.may_occur_in(name)),
        None => Vec::new(),
    };
    let mut with_slots = may_have_slots(front, facts.effort, query);
    for list in [&mut functions, &mut with_slots] {
        list.retain(|&id| !matches!(front.function(id).kind, FunctionKind::Declaration | FunctionKind::Assumed));
        list.retain(|&id| query.gates.is_empty() || roles.of_function(id) != Role::Gate);
    }
    facts.lower(with_slots.clone());
    let mut finder = Finder { facts, query, found: Vec::new() };
    functions.into_iter().for_each(|id| finder.function(id));
    for id in with_slots {
        let body = front.lower(id);
        finder.arguments(id, body);
        if let Some(naming) = query.naming {
            finder.properties(id, body, naming);
            finder.drawn_locals(id, body, naming);
            finder.inner_functions(id, body, naming);
        }
    }
    finder.found
}

/// The objects that are spread onto such an element, each as a site for these fields.
pub(super) fn spreads(facts: &mut Facts, query: Query, onto: Taker, fields: &[Field]) -> Vec<Candidate> {
    let (front, Some(naming)) = (facts.front, query.naming) else { return Vec::new() };
    let Some(name) = naming.fields().first() else { return Vec::new() };
    let functions: Vec<_> = front.shortlists(Used::Spread(onto)).iter().flat_map(|list| list.iter().copied()).collect();
    facts.lower(functions.clone());
    let mut finder = Finder { facts, query, found: Vec::new() };
    for id in functions {
        for spread in &front.lower(id).spots.spreads {
            if (onto == Taker::AnyElement || spread.onto == onto) && naming.names_site(name, &[&spread.owner]) {
                finder.add(id, name, spread.at, Subject::Fields(spread.value, fields.to_vec()), Rank::Unlisted);
            }
        }
    }
    finder.found
}

fn may_have_slots(front: &dyn FrontEnd, effort: Effort, query: Query) -> Vec<FunctionId> {
    let slots = query.slots.iter().filter(|slot| !slot.is_exception());
    let word = |word: &str| Used::Word(word.into());
    let sign = |slot: &PathPattern| slot.telltale_word().map(word).or(slot.is_macro().then_some(Used::Macro));
    let signs: Option<Vec<_>> = slots.map(sign).collect();
    let Some(mut signs) = signs.filter(|_| effort != Effort::Exhaustive) else { return front.functions() };
    signs.extend(query.naming.into_iter().flat_map(|naming| naming.fields()).map(|field| word(field)));
    let lists: Vec<_> = signs.into_iter().flat_map(|sign| front.shortlists(sign)).collect();
    let mut found: Vec<_> = lists.iter().flat_map(|list| list.iter().copied()).collect();
    if let Some(naming) = query.naming {
        found.par_extend(front.functions().into_par_iter().filter(|&id| has_telling_name(front, id, naming)));
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Most mentions are in comments and messages, or have another sense.
fn has_telling_name(front: &dyn FrontEnd, id: FunctionId, naming: &dyn Naming) -> bool {
    naming.may_occur_in(front.function(id).text) && {
        let around = around_locals(front, id);
        front.names_in(id, &|name| naming.may_occur_in(name)).into_iter().any(|name| {
            naming.leaves_no_doubt(name) || naming.names_site(name, &around) || naming.names_site_when_empty(name)
        })
    }
}

fn around_locals(front: &dyn FrontEnd, id: FunctionId) -> Vec<&'static str> {
    let name = front.qualified_name(id);
    [vec![name.name.as_str()], name.around()].concat()
}

fn names_function(naming: &dyn Naming, name: &str, kind: FunctionKind, around: &[&str]) -> bool {
    naming.names_site(name, around) && (kind != FunctionKind::Component || naming.names_component(name))
}

struct Finder<'f, 'a> {
    facts: &'f mut Facts<'a>,
    query: Query<'f>,
    found: Vec<Candidate>,
}

impl Finder<'_, '_> {
    fn add(&mut self, holder: FunctionId, name: &str, at: Span, subject: Subject, rank: Rank) {
        let function = self.facts.front.qualified_name(holder).short();
        let (kind, item) = match subject {
            Subject::Calls(None) => (SiteKind::Function, function),
            Subject::Calls(Some(_)) => (SiteKind::Function, format!("{function}.{name}")),
            Subject::Result(_) => (SiteKind::Slot, function),
            Subject::Values(_) | Subject::Fields(..) => (SiteKind::Slot, format!("{function}.{name}")),
        };
        let site = Site::new(kind, name.to_owned(), item, self.facts.front.place(at));
        self.found.push(Candidate { site, holder: self.facts.id(holder), subject, rank, is_undecided: false });
    }

    fn function(&mut self, id: FunctionId) {
        let (front, naming) = (self.facts.front, self.query.naming);
        let function = front.function(id);
        // Where a file is a module, its constants are worked out when it is loaded, whether or not they are used.
        let runs = || function.kind != FunctionKind::Value || front.qualified_name(id).layout != Layout::Modules;
        let is_listed = self.query.functions.is_some_and(|is_listed| is_listed(id) && runs());
        let says_so = naming.is_some_and(|naming| self.is_named(id, naming));
        if is_listed || says_so || naming.is_some_and(|naming| self.is_in_container(id, naming)) {
            self.add(id, function.name, function.at, Subject::Calls(None), Rank::Primary);
        }
        if says_so
            && function.kind != FunctionKind::Component
            && naming.is_some_and(|naming| naming.leaves_no_doubt(function.name))
        {
            let body = front.lower(id);
            let (result, first) = (body.frame.result, body.frame.parameters.first().map(|&first| body[first].kind));
            // A builder's method gives back what it is called on, which is more than its text.
            if !matches!(first, Some(kind @ Kind::Record(_)) if kind == body[body.behind_reads(result)].kind) {
                self.add(id, function.name, function.at, Subject::Result(result), Rank::Secondary);
            }
        }
    }

    fn is_named(&self, id: FunctionId, naming: &dyn Naming) -> bool {
        let (front, function) = (self.facts.front, self.facts.front.function(id));
        naming.may_occur_in(function.name)
            && names_function(naming, function.name, function.kind, &front.qualified_name(id).around())
    }

    fn inner_functions(&mut self, id: FunctionId, body: &Body, naming: &dyn Naming) {
        for inner in body.spots.functions.iter().filter(|inner| naming.may_occur_in(&inner.name)) {
            if names_function(naming, &inner.name, inner.kind, &around_locals(self.facts.front, id)) {
                self.add(id, &inner.name, inner.at, Subject::Calls(Some(inner.closure)), Rank::Primary);
            }
        }
    }

    fn is_in_container(&self, id: FunctionId, naming: &dyn Naming) -> bool {
        let name = self.facts.front.qualified_name(id);
        let around = name.around();
        let is_component = matches!(name.layout, Layout::File { of_component: true, .. })
            || self.facts.front.function(id).kind == FunctionKind::Component;
        // The last name is the package's, which says what a project is and not what a function does.
        (1..around.len()).any(|at| {
            naming.may_occur_in(around[at - 1])
                && naming.names_container(around[at - 1], &around[at..])
                && (!is_component || naming.names_component(around[at - 1]))
        })
    }

    fn arguments(&mut self, id: FunctionId, body: &Body) {
        let front = self.facts.front;
        for (node, call) in body.calls() {
            let slots = matching(self.query.slots, |slot| matches_call(front, slot, call));
            // A function of the project may have a setter's name and another meaning.
            let means_otherwise = |naming: &dyn Naming| {
                naming.may_occur_in(&call.name)
                    && call.functions().first().is_some_and(|&own| !self.is_named(own, naming))
            };
            if slots.is_empty() || self.query.naming.is_some_and(means_otherwise) {
                continue;
            }
            let mut arguments = call.without_receiver();
            // `*::name` is a method's path, so a plain function of that name has what it works on as its first argument.
            if let [first, _, ..] = arguments
                && !call.has_receiver()
                && matches!(first.access, Access::Changes | Access::Reads)
                && !call.functions().is_empty()
                && slots.iter().all(|slot| slot.is_on_any_type())
            {
                arguments = &arguments[1..];
            }
            let is_marked = |index: usize| slots.iter().any(|slot| slot.argument.is_none_or(|marked| marked == index));
            let marked = arguments.iter().enumerate().filter(|(index, _)| is_marked(*index));
            let values: Vec<_> = marked.map(|(_, argument)| argument.value).collect();
            if !values.is_empty() {
                self.add(id, &call.name, body[node].at, Subject::Values(values), Rank::Primary);
            }
        }
    }

    fn properties(&mut self, id: FunctionId, body: &Body, naming: &dyn Naming) {
        for property in body.spots.properties.iter().filter(|property| naming.may_occur_in(&property.name)) {
            let around = match property.owner {
                Owner::Own(holder) => {
                    let record = self.facts.record(holder.ty);
                    let variant = record.variants.get(usize::from(holder.variant)).map(|variant| variant.name);
                    variant.into_iter().chain([record.name]).map(|name| name.as_str()).collect()
                }
                Owner::Named(name) => vec![name.as_str()],
                Owner::Unknown => Vec::new(),
            };
            let is_slot = naming.fields().contains(&words(&property.name).join("_"));
            let rank = match property.form {
                Form::Key if is_slot => Rank::IfSpread,
                Form::Field | Form::Attribute if is_slot => Rank::Primary,
                Form::Attribute if naming.ends_in_phrase(&property.name) => Rank::Primary,
                Form::Field if naming.leaves_no_doubt(&property.name) => Rank::Secondary,
                _ => continue,
            };
            if naming.names_site(&property.name, &around) {
                self.add(id, &property.name, property.at, Subject::Values(vec![property.value]), rank);
            }
        }
    }

    fn drawn_locals(&mut self, id: FunctionId, body: &Body, naming: &dyn Naming) {
        let front = self.facts.front;
        let is_named = |name: &str| naming.may_occur_in(name) && naming.names_site(name, &around_locals(front, id));
        let may_be_ghost = |name: &str| {
            !body.spots.when_empty.is_empty() && naming.may_occur_in(name) && naming.names_site_when_empty(name)
        };
        let named: Vec<_> =
            body.spots.locals.iter().filter(|local| is_named(&local.name) || may_be_ghost(&local.name)).collect();
        let is_when_empty = |at: Span| {
            body.spots.when_empty.iter().any(|one| one.file == at.file && (one.start..one.end).contains(&at.start))
        };
        let drawn = if named.is_empty() { FxHashSet::default() } else { drawn_values(front, body, naming) };
        for local in named {
            let reads: Vec<_> = local
                .reads
                .iter()
                .copied()
                .filter(|&read| drawn.contains(&read) && (is_named(&local.name) || is_when_empty(body[read].at)))
                .collect();
            if !reads.is_empty() {
                self.add(id, &local.name, local.at, Subject::Values(reads), Rank::Primary);
            }
        }
    }
}

/// The values of a body that get into a drawing call, other than as a number or inside a record.
fn drawn_values(front: &dyn FrontEnd, body: &Body, naming: &dyn Naming) -> FxHashSet<NodeId> {
    let draws = |call| !matching(naming.drawn_by(), |path| matches_call(front, path, call)).is_empty();
    let mut pending: Vec<_> = body.calls().filter(|(_, call)| draws(call)).map(|(node, _)| node).collect();
    let mut drawn = FxHashSet::default();
    while let Some(node) = pending.pop() {
        match &body[node].op {
            _ if matches!(body[node].kind, Kind::Scalar | Kind::Token) || !drawn.insert(node) => {}
            Op::Part(_, field) if field.holder.is_some() => {}
            Op::Write(write) if !write.keeps_old && write.field.is_none() => pending.push(write.value),
            op => op.for_each_input(|input| pending.push(input)),
        }
    }
    drawn
}
