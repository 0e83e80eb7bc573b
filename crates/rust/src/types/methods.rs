//! Which functions a method call may run, and what it gives.

use std::sync::Arc;

use ruling_ir::{Certainty, FunctionId, TypeId, Version};
use smol_str::SmolStr;

use super::{Substitution, Ty};
use crate::library::LIBRARY;
use crate::program::{DefId, Program};
use crate::syntax::ItemKind;

/// Several are alternatives under different `cfg`s, or impls of one generic trait.
pub type Functions = Arc<[FunctionId]>;

impl Program {
    /// `None` when the method is not one of the workspace.
    pub(crate) fn method(&self, receiver: &Ty, name: &SmolStr, arguments: usize) -> Option<(Functions, Certainty)> {
        if self.functions_named(name).is_empty() {
            return None;
        }
        let fits = |def: DefId| {
            let signature = self.signature(def);
            signature.has_receiver() && signature.parameters.len() == arguments + 1
        };
        if receiver.is_unknown() {
            let by_name = || self.method_by_name(name, fits);
            return Some((self.caches.types.by_name.get_or((name.clone(), arguments), by_name)?, Certainty::ByName));
        }
        let held = receiver.held().filter(|_| !LIBRARY.is_common(name));
        let types = [self.dispatched_as(receiver, name), Some(receiver.clone()), held.cloned()];
        let mut found = types.iter().flatten().map(|ty| self.associated(ty, name));
        Some((found.find(|found| found.first().is_some_and(|&one| fits(DefId::of(one))))?, Certainty::Resolved))
    }

    /// `#[enum_dispatch]` makes an enum stand for every implementation of a trait.
    fn dispatched_as(&self, receiver: &Ty, method: &SmolStr) -> Option<Ty> {
        let is_marked = |def: DefId| self.defs[def].attributes().any(|attribute| attribute.contains("enum_dispatch"));
        let Ty::Own(def, _) = receiver.bounded() else { return None };
        (is_marked(*def) && self.associated(receiver, method).is_empty()).then_some(())?;
        let mut owners = self.functions_named(method).iter().filter_map(|&function| self.defs[function].owner);
        owners.find(|&owner| is_marked(owner)).map(|owner| self.type_of_def(owner, Vec::new()))
    }

    fn method_by_name(&self, name: &SmolStr, fits: impl Fn(DefId) -> bool) -> Option<Functions> {
        let candidates = self.functions_named(name).iter().filter(|&&def| !LIBRARY.is_common(name) && fits(def));
        let mut homes = candidates.filter_map(|&def| {
            let owner = self.defs[def].owner?;
            Some(self.implemented_trait(owner).or(self.implementing_type(owner)).unwrap_or(owner))
        });
        let home = homes.next().filter(|&first| homes.all(|other| other == first))?;
        Some(self.associated(&self.type_of_def(home, Vec::new()), name)).filter(|found| !found.is_empty())
    }

    /// The functions or constants of this name that a type has.
    pub(crate) fn associated(&self, ty: &Ty, name: &SmolStr) -> Functions {
        if let Ty::Twins(all) = ty {
            let mut found: Vec<_> = all.iter().flat_map(|twin| self.associated(twin, name).to_vec()).collect();
            found.dedup();
            return found.into();
        }
        let own: Functions = match ty.bounded() {
            Ty::Own(def, _) => self.caches.types.dispatch.get_or((*def, name.clone()), || {
                let (inherent, traits): (Vec<_>, Vec<_>) =
                    self.impls_of_type(*def).iter().partition(|&&block| self.header(block).trait_name.is_none());
                let in_blocks =
                    |blocks: Vec<DefId>| Arc::from_iter(blocks.into_iter().flat_map(|block| self.in_impl(block, name)));
                Some(in_blocks(inherent)).filter(|found| !found.is_empty()).unwrap_or_else(|| in_blocks(traits))
            }),
            Ty::Dyn(traits) => match self.with_supertraits(traits).into_iter().find_map(|one| self.member(one, name)) {
                Some(declared) if self.defs[declared].item.kind == ItemKind::Function => [declared.dispatcher()].into(),
                declared => declared.map(|declared| self.implementations_of(declared)).unwrap_or_default(),
            },
            _ => Arc::default(),
        };
        if !own.is_empty() {
            return own;
        }
        let blocks = self.extensions_with(name);
        let version = if let Ty::Own(def, _) = ty.bounded() { Version::For(TypeId(def.0)) } else { Version::Written };
        let found =
            blocks.iter().filter(|&&block| self.extends(block, ty, name)).flat_map(|&block| self.in_impl(block, name));
        found.map(|function| FunctionId { version, ..function }).collect()
    }

    /// The `From` and `TryFrom` of the workspace that may turn one type into another. Either may be unknown.
    pub(crate) fn conversions(&self, from: &Ty, to: &Ty) -> Vec<FunctionId> {
        let named = match (to.bounded(), from.bounded()) {
            (Ty::Own(def, _), _) | (_, Ty::Own(def, _)) => *def,
            _ => return Vec::new(),
        };
        let all = self.caches.types.conversions.get_or(named, || {
            let blocks = self.blocks_naming(self.defs[named].name()).into_iter();
            let blocks =
                blocks.filter(|&block| matches!(self.header(block).trait_name.as_deref(), Some("From" | "TryFrom")));
            blocks
                .filter_map(|block| Some((block, self.member(block, "from").or(self.member(block, "try_from"))?)))
                .collect()
        });
        let fits =
            |declared: &Ty, actual: &Ty| actual.is_unknown() || declared.is_unknown() || declared.is_like(actual);
        let converts = |&&(block, function): &&(DefId, DefId)| {
            let (makes, signature) = (&self.header(block).self_ty, self.signature(function));
            let takes = signature.parameters.first().map(|taken| &taken.ty);
            let is_blanket = |takes: &Ty| matches!(takes, Ty::Parameter(_)) && !makes.is_like(from);
            let is_taken = |takes: &Ty| fits(takes, from) || is_blanket(takes);
            fits(makes, to) && takes.is_some_and(|takes| is_taken(takes) && (!to.is_unknown() || takes.is_like(from)))
        };
        all.iter().filter(converts).map(|found| found.1.function()).collect()
    }

    /// A trait's function or constant, then each that overrides it.
    pub(crate) fn implementations_of(&self, declared: DefId) -> Functions {
        let (Some(of_trait), name) = (self.defs[declared].owner, self.defs[declared].name()) else {
            return Arc::default();
        };
        self.caches.types.dispatch.get_or((of_trait, name.clone()), || {
            let blocks = self.impls_of_type(of_trait);
            [declared]
                .into_iter()
                .chain(blocks.iter().filter_map(|&block| self.member(block, name)))
                .map(DefId::function)
                .collect()
        })
    }

    /// The function that stands for all implementations of this one's trait method.
    pub(crate) fn dispatcher_of(&self, function: FunctionId) -> Option<FunctionId> {
        let def = Some(&self.defs[DefId::of(function)]).filter(|def| def.item.kind == ItemKind::Function)?;
        let declared = self.member(self.implemented_trait(def.owner?)?, def.name())?;
        (function.version != Version::Dispatch).then(|| declared.dispatcher())
    }

    pub(crate) fn has_body(&self, function: FunctionId) -> bool {
        let def = DefId::of(function);
        self.defs[def].has_code() || (function.version == Version::Dispatch && self.implementations_of(def).len() > 1)
    }

    /// What an impl block defines under a name, or else takes over from its trait.
    fn in_impl(&self, block: DefId, name: &str) -> Vec<FunctionId> {
        let defined = self.defs[block].members.iter().filter(|&&member| self.defs[member].name() == name);
        let defined = defined.filter(|&&member| self.defs[member].item.kind != ItemKind::Alias);
        let mut found: Vec<_> = defined.map(|member| member.function()).collect();
        if found.is_empty() {
            let inherited = self.implemented_trait(block).and_then(|own| self.member(own, name));
            let version = self.implementing_type(block).map_or(Version::Written, |def| Version::For(TypeId(def.0)));
            found.extend(inherited.map(|def| FunctionId { version, ..def.function() }));
        }
        found
    }

    /// Whether a blanket impl, or one for a foreign type, applies to a type.
    fn extends(&self, block: DefId, ty: &Ty, method: &str) -> bool {
        let header = self.header(block);
        match (header.self_ty.bounded(), ty.bounded()) {
            (Ty::Dyn(needed), Ty::Dyn(had)) => needed.iter().all(|one| self.with_supertraits(had).contains(one)),
            (Ty::Dyn(needed), Ty::Own(def, _)) => needed
                .iter()
                .all(|&one| self.impls_of_type(*def).iter().any(|&other| self.implemented_trait(other) == Some(one))),
            (Ty::Dyn(_), _) => false,
            (_, Ty::Own(..) | Ty::Text) if matches!(header.self_ty, Ty::Parameter(_)) => !LIBRARY.is_everyday(method),
            _ if matches!(header.self_ty, Ty::Parameter(_)) => !LIBRARY.is_common(method),
            (Ty::Foreign(needed, _), Ty::Foreign(had, _)) => {
                let (needed, had) = (needed.names(), had.names());
                let mut from_type = had.iter().skip_while(|&name| Some(name) != needed.last());
                // A constructor or a builder may follow the type's name. After more, the value is something else.
                had.contains(&needed[0])
                    && from_type.next().is_some()
                    && (from_type.count() <= 1 || !LIBRARY.is_common(method))
            }
            // What a library's function gives may be of any type.
            (Ty::Text | Ty::Many(_) | Ty::Map(_), Ty::Foreign(had, _)) => {
                had.last().starts_with(char::is_lowercase) && !LIBRARY.is_common(method)
            }
            // A type's own method comes before a trait's.
            (Ty::Text, Ty::Text)
            | (Ty::Many(_), Ty::Many(_))
            | (Ty::Map(_), Ty::Map(_))
            | (Ty::Channel(_), Ty::Channel(_)) => !LIBRARY.is_everyday(method),
            _ => false,
        }
    }

    /// What the generics of a function stand for in one call. `arguments` begin with the receiver.
    pub(crate) fn call_generics(&self, def: DefId, on: &Ty, written: &[Ty], arguments: &[Ty]) -> Substitution {
        let signature = self.signature(def);
        let mut known: Substitution = signature.generics.iter().cloned().zip(written.iter().cloned()).collect();
        if let Some(owner) = self.defs[def].owner {
            self.header(owner).self_ty.unify(on, &mut known);
        }
        signature
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(parameter, actual)| parameter.ty.unify(actual, &mut known));
        known
    }
}
