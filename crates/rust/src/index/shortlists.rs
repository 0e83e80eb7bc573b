//! The functions whose words allow a certain use. Each list errs towards more.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ruling_ir::{Field, FunctionId, Kind, Shortlist, Used, Version};
use rustc_hash::FxHashSet;

use super::{Defs, sorted};
use crate::library::LIBRARY;
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::{ItemKind, MACRO_CALL, REPLACING, Usage, Word};
use crate::types::{Ty, is_called_implicitly};

const NAMED: [Usage; 2] = [Usage::Alone, Usage::Qualified];
const CALLED: [Usage; 2] = [Usage::Method, Usage::Qualified];
/// What more functions use belongs to the whole program.
const MAX_FUNCTIONS: usize = 48;
/// A longer list of namesakes is not worth resolving for each function of that name.
const MAX_RESOLVED: usize = 1024;

impl Program {
    pub(crate) fn shortlist(&self, used: Used) -> Shortlist {
        let word = |name: &str| self.mentioning(Word::of(name), &Usage::ALL);
        let defs = match used {
            Used::Spread(_) | Used::Read(Field { holder: None, .. }) => return Shortlist::default(),
            Used::Word(name) => word(&name).to_vec(),
            Used::Macro => sorted([word(MACRO_CALL), word(LIBRARY.recorder.name())].concat()),
            Used::Function(function) => self.calling(function),
            Used::Read(field) => self.accessing(field, &[Usage::Field, Usage::ChangedField]),
            // A field that is a mutable reference is changed by whatever it is passed to.
            Used::Written(field) if self.declared_field(field).is_some_and(|field| field.borrows) => {
                self.accessing(field, &[Usage::Field, Usage::ChangedField])
            }
            Used::Written(field) => self.accessing(field, &[Usage::ChangedField]),
            Used::Replaced(ty) => {
                let words = [REPLACING, "replace", "swap", "clone_from"]
                    .map(|name| self.mentioning(Word::of(name), &Usage::ALL));
                sorted(words.iter().flat_map(|list| both(list, &self.handling(DefId(ty.0)))).collect())
            }
            Used::Built(field) => self.building(field),
            Used::Published(_) | Used::Received(_) | Used::Offered(_) | Used::Requested(_) => {
                let own = self
                    .rows
                    .iter()
                    .filter(|row| row.flows.iter().any(|flow| flow.makes(used)))
                    .flat_map(|row| &row.paths);
                let names = LIBRARY.calls_making(used, &self.foreign_crates().collect::<Vec<_>>());
                let calling = own.filter_map(|path| path.last_name()).chain(names).flat_map(|name| word(name).to_vec());
                let is_served = |&def: &DefId| matches!(used, Used::Offered(at) if self.served(def).is_some_and(|served| served.boundary == at));
                sorted(calling.chain(self.bodies().filter(is_served)).collect())
            }
        };
        defs.into_iter().map(DefId::function).collect()
    }

    /// Whether so many functions name a type that it is the application's own state, or its like.
    pub(crate) fn is_widespread(&self, ty: DefId) -> bool {
        self.naming(ty).iter().filter(|&&user| self.may_use(user, ty)).nth(MAX_FUNCTIONS).is_some()
    }

    /// See `FrontEnd::framework_parameters`. One such method makes the others of its type such too.
    pub(crate) fn kept_by_framework(&self, function: FunctionId) -> Option<Arc<[u16]>> {
        self.index.frameworks.get_or(function.as_written(), || {
            let def = Some(DefId::of(function)).filter(|&def| self.takes_closure(def))?;
            let callers = |one: FunctionId| self.calling(self.dispatcher_of(one).unwrap_or(one)).len();
            let of_type = |ty: DefId| {
                let blocks = self.impls_of_type(ty);
                let inherent = blocks.iter().filter(|&&block| self.header(block).trait_name.is_none());
                let methods = inherent.flat_map(|&block| self.defs[block].members.iter().copied());
                let mut counts = methods.filter(|&one| self.takes_closure(one)).map(|one| callers(one.function()));
                counts.any(|count| count > MAX_FUNCTIONS)
            };
            let ty = self.defs[def].owner.and_then(|owner| self.implementing_type(owner));
            let is_framework = ty.is_some_and(|ty| self.index.framework_types.get_or(ty, || of_type(ty)));
            let signature = (is_framework || callers(function) > MAX_FUNCTIONS).then(|| self.signature(def))?;
            let parameters = signature.parameters.iter().zip(0..).filter(|(taken, _)| taken.name != "self");
            let kept = parameters.filter(|(taken, _)| taken.ty.kind() == Kind::Function || taken.ty.is_generic());
            Some(kept.map(|(_, index)| index).collect())
        })
    }

    fn takes_closure(&self, function: DefId) -> bool {
        let def = &self.defs[function];
        // Its text settles most cases with no parse.
        def.item.kind == ItemKind::Function
            && def.text(&def.item.header).contains("Fn")
            && self.signature(function).parameters.iter().any(|taken| taken.ty.kind() == Kind::Function)
    }

    /// The functions that name a type, or can as `Self`.
    fn naming(&self, ty: DefId) -> Defs {
        self.index.namers.get_or(ty, || {
            let name = self.defs[ty].name();
            let members =
                self.blocks_naming(name).into_iter().flat_map(|block| self.defs[block].members.iter().copied());
            let members = members.filter(|&member| self.defs[member].has_code());
            sorted(members.chain(self.mentioning(Word::of(name), &NAMED).iter().copied()).collect()).into()
        })
    }

    /// The functions that can have a value of a type: they name it, or something that gives one.
    fn handling(&self, ty: DefId) -> Defs {
        self.index.handlers.get_or(ty, || {
            let (mut found, mut types, mut next) = (FixedBitSet::with_capacity(self.defs.len()), vec![ty], 0);
            let (mut add, mut names) =
                (|defs: Defs| found.extend(defs.iter().map(|def| def.0 as usize)), FxHashSet::default());
            while let Some(&ty) = types.get(next) {
                add(self.naming(ty));
                let words = self.spellings(Word::of(self.defs[ty].name()));
                for &(name, def) in words.iter().filter_map(|word| self.names().yielders.get(word)).flatten() {
                    let owner = self.defs[def].owner.or((self.defs[def].item.kind == ItemKind::Impl).then_some(def));
                    match (self.defs[def].item.kind, owner.and_then(|owner| self.implementing_type(owner))) {
                        // To call a type's own method, code must have that type already.
                        (_, Some(owner)) if types.contains(&owner) => {}
                        (ItemKind::Impl, owner) => types.extend(owner),
                        _ if names.insert(name) => add(self.mentioning(name, &Usage::ALL)),
                        _ => {}
                    }
                }
                next += 1;
            }
            found.ones().map(|index| DefId(index as u32)).collect()
        })
    }

    /// Those of some functions that can have a value of a type.
    fn with_value_of(&self, ty: DefId, functions: &[DefId]) -> Vec<DefId> {
        /// So few are quicker to lower than to sift, and may get the value from code that a macro generates.
        const FEW: usize = 8;
        if functions.len() <= FEW { functions.to_vec() } else { both(functions, &self.handling(ty)) }
    }

    fn calling(&self, function: FunctionId) -> Vec<DefId> {
        let def = DefId::of(function);
        let (name, word) = (self.defs[def].name(), Word::of(self.defs[def].name()));
        let Some(owner) = self.defs[def].owner else {
            let named = self.mentioning(word, &NAMED);
            let (qualified, path) = (self.mentioning(word, &[Usage::Qualified]), [name.clone()]);
            // Most other uses of a plain name are of a local or a namesake.
            let means_it = |user: DefId| {
                named.len() > MAX_RESOLVED
                    || self.spellings(word).len() > 1
                    || qualified.binary_search(&user).is_ok()
                    || self.resolve(self.defs[user].scope, &path, Namespace::Values).contains(&Resolution::Def(def))
            };
            return named.iter().copied().filter(|&user| self.may_use(user, def) && means_it(user)).collect();
        };
        let (called, header) = (self.mentioning(word, &CALLED), self.header(owner));
        let own_type = self.implementing_type(owner).filter(|_| function.version != Version::Dispatch);
        let converts = header.trait_name.as_deref().is_some_and(|name| name.ends_with("From"));
        let mut found = match own_type {
            // A `?` converts to a type that its function names.
            Some(ty) if converts => {
                let words =
                    ["from", "try_from", "into", "try_into"].map(|name| self.mentioning(Word::of(name), &CALLED));
                let converting = words.iter().flat_map(|list| both(list, &self.handling(ty)));
                converting.chain(self.naming(ty).iter().copied()).collect()
            }
            Some(ty) if header.trait_name.is_none() && self.is_called_by_path(def) => self.naming_by_path(ty, word),
            Some(ty) if header.trait_name.as_ref().is_some_and(|name| is_called_implicitly(name)) => {
                self.handling(ty).to_vec()
            }
            // A method that has no namesake is found even on a receiver of unknown type.
            Some(ty) if self.functions_named(name).len() > 1 => self.with_value_of(ty, &called),
            _ => called.to_vec(),
        };
        if converts && let Some(Ty::Own(from, _)) = self.signature(def).parameters.first().map(|taken| &taken.ty) {
            found.extend(
                ["into", "try_into"]
                    .iter()
                    .flat_map(|name| self.with_value_of(*from, &self.mentioning(Word::of(name), &CALLED))),
            );
        }
        if header.trait_name.is_none() && self.implemented_trait(owner).is_none() {
            found.retain(|&user| self.may_use(user, def));
        }
        sorted(found)
    }

    fn is_called_by_path(&self, member: DefId) -> bool {
        let is_capital = |ty: DefId| self.defs[ty].name().starts_with(char::is_uppercase);
        !self.signature(member).has_receiver()
            && self.defs[member].owner.and_then(|owner| self.implementing_type(owner)).is_some_and(is_capital)
    }

    /// The functions that may have the path `Type::name`.
    fn naming_by_path(&self, ty: DefId, name: Word) -> Vec<DefId> {
        let after = |owner: Word| self.mentioning(name.of_type(owner), &[Usage::Qualified]);
        let spelled =
            self.spellings(Word::of(self.defs[ty].name())).into_iter().flat_map(|owner| after(owner).to_vec());
        let vague = [after(Word::of(">")), self.mentioning(name, &[])];
        let vague = vague.iter().flat_map(|list| self.with_value_of(ty, list));
        spelled.chain(both(&after(Word::of("Self")), &self.naming(ty))).chain(vague).collect()
    }

    fn accessing(&self, field: Field, usages: &[Usage]) -> Vec<DefId> {
        let Some(ty) = field.holder.map(DefId::of_holder) else { return Vec::new() };
        let mut found = self.in_literals_and_patterns(field);
        if self.defs[ty].item.kind == ItemKind::Struct {
            found.extend(self.with_value_of(ty, &self.mentioning(Word::of(&field.name), usages)));
        }
        found.retain(|&user| self.may_use(user, ty));
        sorted(found)
    }

    fn building(&self, field: Field) -> Vec<DefId> {
        let Some(ty) = field.holder.map(DefId::of_holder) else { return Vec::new() };
        let mut found = self.in_literals_and_patterns(field);
        // Markup builds a component's properties without naming their type.
        if !field.is_position() {
            found.extend(self.mentioning(Word::of(&field.name), &[]).iter());
        }
        found.retain(|&user| self.may_use(user, ty));
        sorted(found)
    }

    /// A literal or a pattern names its type or its variant, and each field that is more than a position.
    fn in_literals_and_patterns(&self, field: Field) -> Vec<DefId> {
        let Some(holder) = field.holder else { return Vec::new() };
        let (ty, item) = (DefId::of_holder(holder), &self.defs[DefId::of_holder(holder)].item);
        let naming = match item.members.get(usize::from(holder.variant)).filter(|_| item.kind == ItemKind::Enum) {
            Some(variant) => {
                let qualified = both(&self.mentioning(Word::of(variant), &[Usage::Qualified]), &self.naming(ty));
                sorted([qualified, self.mentioning(Word::of(variant), &[Usage::Alone]).to_vec()].concat()).into()
            }
            None => self.naming(ty),
        };
        if field.is_position() {
            naming.to_vec()
        } else {
            both(&naming, &self.mentioning(Word::of(&field.name), &[Usage::Alone]))
        }
    }
}

/// Goes through the shorter of two sorted lists, so that a common word costs no more than a rare one.
fn both(one: &[DefId], other: &[DefId]) -> Vec<DefId> {
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    short.iter().copied().filter(|def| long.binary_search(def).is_ok()).collect()
}
