//! Which functions a method call may run, and what it gives.

use std::rc::Rc;

use smol_str::SmolStr;

use super::library::{function_result, is_common};
use super::{Chain, Substitution, Ty};
use crate::body::Instance;
use crate::program::{DefId, Program};
use crate::syntax::ItemKind;

#[derive(Clone, Debug)]
pub enum Callee {
    /// Never empty. For a trait object or a generic: the trait's declaration, then every implementation.
    Own(Rc<[Instance]>, Certainty),
    Foreign(Chain),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Resolved,
    /// The receiver's type is unknown, and only one type or trait has a method of this name.
    ByName,
}

impl Callee {
    pub fn instances(&self) -> &[Instance] {
        if let Self::Own(instances, _) = self { instances } else { &[] }
    }

    pub fn is_uncertain(&self) -> bool {
        match self {
            Self::Own(_, certainty) => *certainty == Certainty::ByName,
            Self::Foreign(chain) => chain.is_guessed(),
        }
    }
}

impl Program {
    /// `None` when the method is not one of the workspace.
    pub(crate) fn method(&self, receiver: &Ty, name: &SmolStr, arguments: usize) -> Option<Callee> {
        if self.functions_named(name).is_empty() {
            return None;
        }
        let fits = |def: DefId| {
            let signature = self.signature(def);
            signature.has_receiver() && signature.parameters.len() == arguments + 1
        };
        if receiver.is_unknown() {
            return self.method_by_name(name, fits);
        }
        let receiver = &self.dispatched_as(receiver, name).unwrap_or_else(|| receiver.clone());
        let is_wrapped = matches!(receiver.bounded(), Ty::Foreign(..));
        let receivers = self.receivers(receiver).take(if is_wrapped && is_common(name) { 1 } else { usize::MAX });
        let found =
            receivers.map(|ty| self.associated(&ty, name)).find(|found| found.first().is_some_and(|one| fits(one.def)));
        found.map(|instances| Callee::Own(instances, Certainty::Resolved))
    }

    /// `#[enum_dispatch]` makes an enum stand for every implementation of a trait.
    fn dispatched_as(&self, receiver: &Ty, method: &SmolStr) -> Option<Ty> {
        let is_marked = |def: DefId| self.defs[def].attributes().any(|attribute| attribute.contains("enum_dispatch"));
        let Ty::Own(def, _) = receiver.bounded() else { return None };
        (is_marked(*def) && self.associated(receiver, method).is_empty()).then_some(())?;
        let mut owners = self.functions_named(method).iter().filter_map(|&function| self.defs[function].owner);
        owners.find(|&owner| is_marked(owner)).map(|owner| self.type_of_def(owner, Vec::new()))
    }

    fn method_by_name(&self, name: &SmolStr, fits: impl Fn(DefId) -> bool) -> Option<Callee> {
        let candidates = self.functions_named(name).iter().filter(|&&def| !is_common(name) && fits(def));
        let mut homes = candidates.filter_map(|&def| {
            let owner = self.defs[def].owner?;
            Some(self.implemented_trait(owner).or(self.implementing_type(owner)).unwrap_or(owner))
        });
        let home = homes.next().filter(|&first| homes.all(|other| other == first))?;
        let instances = self.associated(&self.type_of_def(home, Vec::new()), name);
        (!instances.is_empty()).then_some(Callee::Own(instances, Certainty::ByName))
    }

    /// The functions or constants of this name that a type has.
    pub(crate) fn associated(&self, ty: &Ty, name: &SmolStr) -> Rc<[Instance]> {
        let own: Rc<[Instance]> = match ty.bounded() {
            Ty::Own(def, _) => self.caches.types.dispatch.get_or((*def, name.clone()), || {
                let blocks = self.impls_of_type(*def).iter().copied();
                let (inherent, traits): (Vec<_>, Vec<_>) =
                    blocks.partition(|&block| self.header(block).trait_name.is_none());
                let in_blocks =
                    |blocks: Vec<DefId>| Rc::from_iter(blocks.into_iter().flat_map(|block| self.in_impl(block, name)));
                Some(in_blocks(inherent)).filter(|found| !found.is_empty()).unwrap_or_else(|| in_blocks(traits))
            }),
            Ty::Dyn(traits) => {
                let declared =
                    self.with_supertraits(traits).into_iter().find_map(|one| Some((one, self.member(one, name)?)));
                declared.map(|(one, def)| self.implementations(one, def)).unwrap_or_default()
            }
            _ => Rc::default(),
        };
        if !own.is_empty() {
            return own;
        }
        let blocks = self.extensions_with(name).iter().filter(|&&block| self.extends(block, ty, name));
        let on = if let Ty::Own(def, _) = ty.bounded() { Some(*def) } else { None };
        blocks.flat_map(|&block| self.in_impl(block, name)).map(|instance| Instance { on, ..instance }).collect()
    }

    /// The `From` and `TryFrom` of a type that take a value of the type `from`.
    pub(crate) fn conversions(&self, from: &Ty, to: DefId) -> Vec<Instance> {
        let all = ["from", "try_from"].map(|name| self.associated(&Ty::Own(to, Rc::new([])), &name.into())).concat();
        all.into_iter()
            .filter(|one| self.signature(one.def).parameters.first().is_some_and(|taken| taken.ty.is_like(from)))
            .collect()
    }

    fn implementations(&self, of_trait: DefId, declared: DefId) -> Rc<[Instance]> {
        let name = self.defs[declared].name();
        self.caches.types.dispatch.get_or((of_trait, name.clone()), || {
            let overriding = self.impls_of_trait(of_trait).iter().filter_map(|&block| self.member(block, name));
            [declared].into_iter().chain(overriding).map(Instance::of).collect()
        })
    }

    /// What an impl block defines under a name, or else takes over from its trait.
    fn in_impl(&self, block: DefId, name: &str) -> Vec<Instance> {
        let defined = self.defs[block].members.iter().filter(|&&member| self.defs[member].name() == name);
        let defined = defined.filter(|&&member| self.defs[member].item.kind != ItemKind::Alias);
        let mut found: Vec<_> = defined.copied().map(Instance::of).collect();
        if found.is_empty() {
            let inherited = self.implemented_trait(block).and_then(|own| self.member(own, name));
            found.extend(inherited.map(|def| Instance { def, on: self.implementing_type(block) }));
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
            _ if matches!(header.self_ty, Ty::Parameter(_)) => !is_common(method),
            (Ty::Foreign(needed, _), Ty::Foreign(had, _)) => {
                let (needed, had) = (needed.names(), had.names());
                let mut from_type = had.iter().skip_while(|&name| Some(name) != needed.last());
                // A constructor or a builder may follow the type's name. After more, the value is something else.
                had.contains(&needed[0]) && from_type.next().is_some() && (from_type.count() <= 1 || !is_common(method))
            }
            (Ty::Text, Ty::Text) | (Ty::Many(_), Ty::Many(_)) | (Ty::Map(_), Ty::Map(_)) => true,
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

    pub(crate) fn call_result(&self, callee: &Callee, on: &Ty, written: &[Ty], arguments: &[Ty]) -> Ty {
        match callee {
            Callee::Own(instances, _) => {
                let def = instances[0].def;
                self.signature(def).output.substitute(&self.call_generics(def, on, written, arguments))
            }
            // A derived or foreign trait's function on a type of the workspace makes one: `default`, `parse`.
            Callee::Foreign(_) if matches!(on, Ty::Own(..)) => on.clone(),
            Callee::Foreign(chain) => function_result(chain, written, arguments),
        }
    }
}
