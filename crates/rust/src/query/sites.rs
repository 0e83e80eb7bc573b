//! Finds the functions and slots that a query is about.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::pattern::matching;
use super::search::Point;
use super::{Naming, Query, Site, SiteKind};
use crate::body::{Body, Holder, Instance, Local, NodeId, Op, Step, Style};
use crate::program::{DefId, Effort, Program};
use crate::syntax::{ItemKind, Span, Tokens};
use crate::types::{Callee, Method, Ty};

pub(super) struct Candidate {
    pub site: Site,
    pub span: Span,
    pub holder: DefId,
    pub subject: Subject,
    pub rank: Rank,
}

pub(super) enum Subject {
    /// What the function calls.
    Calls,
    /// What the function returns, apart from what it is given.
    Result(NodeId),
    Values(Vec<NodeId>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rank {
    Primary,
    /// A getter, or a field that is named like a site. It is reported only if no slot shows its text.
    Secondary,
}

impl Candidate {
    pub fn function(&self) -> Option<DefId> {
        matches!(self.subject, Subject::Calls).then_some(self.holder)
    }

    pub fn values(&self) -> impl Iterator<Item = Point> {
        let nodes = match &self.subject {
            Subject::Calls => &[],
            Subject::Result(node) => std::slice::from_ref(node),
            Subject::Values(nodes) => nodes.as_slice(),
        };
        nodes.iter().map(|&node| Point { within: Instance::of(self.holder), node })
    }

    pub fn is_rejected(&self) -> bool {
        !self.site.trace.is_empty()
    }
}

pub(super) fn candidates(program: &Program, query: Query) -> Vec<Candidate> {
    let mut finder = Finder { program, query, found: Vec::new() };
    for def in program.bodies().filter(|&def| !program.is_gate(query.gates, def)) {
        finder.function(def);
    }
    for def in finder.bodies_with_slots().into_iter().filter(|&def| !program.is_gate(query.gates, def)) {
        let body = program.body(Instance::of(def));
        finder.arguments(def, &body);
        if let Some(naming) = query.naming {
            finder.properties(def, &body, naming);
            finder.drawn_locals(def, &body, naming);
        }
    }
    finder.found
}

struct Finder<'a> {
    program: &'a Program,
    query: Query<'a>,
    found: Vec<Candidate>,
}

impl Finder<'_> {
    fn add(&mut self, holder: DefId, name: &str, span: Span, subject: Subject, rank: Rank) {
        let function = self.program.short_name(holder);
        let (kind, item) = match subject {
            Subject::Calls => (SiteKind::Function, function),
            Subject::Result(_) => (SiteKind::Slot, function),
            Subject::Values(_) => (SiteKind::Slot, format!("{function}.{name}")),
        };
        let site = Site { kind, name: name.to_owned(), item, at: self.program.place(span), trace: Vec::new() };
        self.found.push(Candidate { site, span, holder, subject, rank });
    }

    fn function(&mut self, id: DefId) {
        let (program, def) = (self.program, &self.program.defs[id]);
        let is_listed = def.item.kind == ItemKind::Function
            && !matching(self.query.functions, |one| one.matches_def(program, id)).is_empty();
        let says_so = self.query.naming.is_some_and(|naming| self.is_named(id, naming));
        if is_listed || says_so || self.query.naming.is_some_and(|naming| self.is_in_container(id, naming)) {
            self.add(id, def.name(), def.name_span(), Subject::Calls, Rank::Primary);
        }
        if says_so && self.query.naming.is_some_and(|naming| naming.leaves_no_doubt(def.name())) {
            let result = program.body(Instance::of(id)).result();
            self.add(id, def.name(), def.name_span(), Subject::Result(result), Rank::Secondary);
        }
    }

    fn is_named(&self, def: DefId, naming: &dyn Naming) -> bool {
        let name = self.program.defs[def].name();
        naming.may_occur_in(name) && naming.names_site(name, &as_strs(&self.around(def)))
    }

    fn is_in_container(&self, id: DefId, naming: &dyn Naming) -> bool {
        let (program, def) = (self.program, &self.program.defs[id]);
        let mut modules = program.ancestors(def.scope).filter_map(|module| program.modules[module].name.as_ref());
        let header = def.owner.map_or("", |owner| program.defs[owner].text(&program.defs[owner].item.header));
        if !naming.may_occur_in(header) && !modules.any(|name| naming.may_occur_in(name)) {
            return false;
        }
        let around = self.around(id);
        let around = as_strs(&around);
        // The last name is the crate's, which says what a project is and not what a function does.
        (0..around.len() - 1).any(|at| naming.names_container(around[at], &around[at + 1..]))
    }

    /// The names of a definition's type and modules, innermost first.
    fn around(&self, def: DefId) -> Vec<SmolStr> {
        let modules = self.program.module_path(self.program.defs[def].scope).into_iter().rev();
        self.program.owner_name(def).into_iter().chain(modules).collect()
    }

    fn bodies_with_slots(&self) -> Vec<DefId> {
        let (program, naming) = (self.program, self.query.naming);
        let slots = self.query.slots.iter().filter(|slot| !slot.is_exception());
        let words: Option<Vec<_>> = slots.map(|slot| slot.telltale_word()).collect();
        let Some(mut words) = words.filter(|_| program.effort == Effort::Pruned) else {
            return program.bodies().collect();
        };
        words.extend(naming.into_iter().flat_map(|naming| naming.fields()).map(String::as_str));
        let mut bodies: Vec<_> = words.iter().flat_map(|word| program.mentioning(word, |_| true)).collect();
        bodies.extend(
            naming
                .into_iter()
                .flat_map(|naming| program.bodies().filter(|&def| naming.may_occur_in(program.defs[def].whole_text()))),
        );
        bodies.sort_unstable();
        bodies.dedup();
        let indirect: FxHashSet<_> =
            words.iter().flat_map(|word| program.mentioning(word, |at| at.body.is_none())).collect();
        bodies.retain(|def| indirect.contains(def) || self.has_name_of_slot(*def, &words));
        bodies
    }

    /// Most mentions are in comments and messages, or have another sense.
    fn has_name_of_slot(&self, id: DefId, words: &[&str]) -> bool {
        let def = &self.program.defs[id];
        let Ok(tokens) = Tokens::new(def.code.text(), def.item.whole.clone()) else { return true };
        let around = self.around_locals(id);
        let is_telling = |name: &str, naming: &dyn Naming| {
            naming.may_occur_in(name) && (naming.leaves_no_doubt(name) || naming.names_site(name, &as_strs(&around)))
        };
        tokens
            .names()
            .any(|name| words.contains(&name) || self.query.naming.is_some_and(|naming| is_telling(name, naming)))
    }

    fn around_locals(&self, def: DefId) -> Vec<SmolStr> {
        [vec![self.program.defs[def].name().clone()], self.around(def)].concat()
    }

    fn arguments(&mut self, def: DefId, body: &Body) {
        for (node, call) in body.ids().filter_map(|node| Some((node, body.call(node)?))) {
            let Some(slot) =
                matching(self.query.slots, |slot| slot.matches_call(self.program, call)).into_iter().next()
            else {
                continue;
            };
            // A function of the workspace may have a setter's name and another meaning.
            if let (Callee::Own(instances, _), Some(naming)) = (&call.callee, self.query.naming)
                && naming.may_occur_in(&call.name)
                && !self.is_named(instances[0].def, naming)
            {
                continue;
            }
            let arguments = call.without_receiver();
            // `Type::set(&widget, text)` has its receiver among the arguments.
            let skipped =
                usize::from(call.style == Style::Function && call.name.starts_with("set_") && arguments.len() > 1);
            let values = slot
                .argument
                .map_or(arguments, |index| arguments.get(index + skipped..=index + skipped).unwrap_or_default());
            if !values.is_empty() {
                self.add(def, &call.name, body.nodes[node].at, Subject::Values(values.to_vec()), Rank::Primary);
            }
        }
    }

    fn properties(&mut self, def: DefId, body: &Body, naming: &dyn Naming) {
        for property in body.properties.iter().filter(|property| naming.may_occur_in(&property.name)) {
            let around = match &property.holder {
                Holder::Own(shape) => {
                    let variant = self
                        .program
                        .layout(shape.def)
                        .variants
                        .get(shape.variant as usize)
                        .map(|variant| variant.0.clone());
                    variant.into_iter().chain([self.program.defs[shape.def].name().clone()]).collect()
                }
                Holder::Other(name) => vec![name.clone()],
            };
            let is_slot = naming.fields().iter().any(|field| *field == property.name);
            if (is_slot || naming.leaves_no_doubt(&property.name))
                && naming.names_site(&property.name, &as_strs(&around))
            {
                let rank = if is_slot { Rank::Primary } else { Rank::Secondary };
                self.add(def, &property.name, property.at, Subject::Values(vec![property.value]), rank);
            }
        }
    }

    fn drawn_locals(&mut self, def: DefId, body: &Body, naming: &dyn Naming) {
        let mut named: Vec<_> = body.locals.iter().filter(|local| naming.may_occur_in(&local.name)).collect();
        // An assignment makes a new local at the place of the old one.
        named.sort_by_key(|local| local.at);
        for versions in named.chunk_by(|one, other| one.at == other.at) {
            let Local { name, at, .. } = versions[0];
            let reads = versions.iter().flat_map(|local| &local.reads).copied();
            let drawn: Vec<_> = reads.filter(|&read| self.is_drawn(body, read, naming, 12)).collect();
            if !drawn.is_empty() && naming.names_site(name, &as_strs(&self.around_locals(def))) {
                self.add(def, name, *at, Subject::Values(drawn), Rank::Primary);
            }
        }
    }

    /// Whether a value gets into a drawing call within a few steps.
    fn is_drawn(&self, body: &Body, value: NodeId, naming: &dyn Naming, steps: usize) -> bool {
        let mut reached = vec![value];
        for _ in 0..steps {
            let mut next = Vec::new();
            for taker in reached.iter().flat_map(|&node| body.consumers(node)) {
                match &body.nodes[taker].op {
                    Op::Call(call)
                        if !matching(naming.drawn_by(), |one| one.matches_call(self.program, call)).is_empty() =>
                    {
                        return true;
                    }
                    Op::Call(call) if call.known_method == Some(Method::Store) => {
                        if let Op::Read(list) = body.nodes[call.arguments[0]].op {
                            next.extend(&body.locals[list].reads);
                        }
                    }
                    Op::Bind(local, _) => next.extend(&body.locals[*local].reads),
                    Op::Part(_, Step::Field(_)) | Op::Build(_) | Op::Assign { .. } => {}
                    _ if matches!(body.nodes[taker].ty, Ty::Scalar) => {}
                    _ => next.push(taker),
                }
            }
            next.sort_unstable();
            next.dedup();
            reached = next;
        }
        false
    }
}

fn as_strs(names: &[SmolStr]) -> Vec<&str> {
    names.iter().map(SmolStr::as_str).collect()
}
