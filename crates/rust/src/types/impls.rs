//! Which impl blocks belong to which type and trait.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Ty;
use crate::program::{DefId, Program};
use crate::syntax::ItemKind;

#[derive(Default)]
pub struct Impls {
    of_type: FxHashMap<DefId, Vec<DefId>>,
    of_trait: FxHashMap<DefId, Vec<DefId>>,
    /// Blanket impls and impls for foreign types, by the name of each function that they bring.
    extensions: FxHashMap<SmolStr, Vec<DefId>>,
    /// The functions of impl blocks and traits.
    functions: FxHashMap<SmolStr, Vec<DefId>>,
    /// The structs that have a field of this name.
    structs: FxHashMap<SmolStr, Vec<DefId>>,
}

impl Program {
    fn impls_so_far(&self) -> Option<&Impls> {
        if self.caches.types.is_indexing.get() { self.caches.types.impls.get() } else { Some(self.impls()) }
    }

    fn impls(&self) -> &Impls {
        self.caches.types.impls.get_or_init(|| {
            self.caches.types.is_indexing.set(true);
            let mut impls = Impls::default();
            for id in self.def_ids() {
                let def = &self.defs[id];
                match def.item.kind {
                    ItemKind::Impl => self.index_impl(id, &mut impls),
                    ItemKind::Function if def.owner.is_some() => {
                        impls.functions.entry(def.name().clone()).or_default().push(id)
                    }
                    ItemKind::Struct => {
                        def.item
                            .members
                            .iter()
                            .for_each(|field| impls.structs.entry(field.clone()).or_default().push(id));
                    }
                    _ => {}
                }
            }
            impls
        })
    }

    fn index_impl(&self, id: DefId, impls: &mut Impls) {
        let own_trait = self.implemented_trait(id);
        if let Some(own_trait) = own_trait {
            impls.of_trait.entry(own_trait).or_default().push(id);
        }
        match self.header(id).self_ty {
            Ty::Own(def, _) => impls.of_type.entry(def).or_default().push(id),
            _ => {
                for &member in &self.defs[own_trait.unwrap_or(id)].members {
                    impls.extensions.entry(self.defs[member].name().clone()).or_default().push(id);
                }
            }
        }
    }

    pub(crate) fn impls_of_type(&self, def: DefId) -> &[DefId] {
        self.impls().of_type.get(&def).map_or(&[], Vec::as_slice)
    }

    pub(super) fn impls_of_trait(&self, def: DefId) -> &[DefId] {
        self.impls().of_trait.get(&def).map_or(&[], Vec::as_slice)
    }

    pub(super) fn extensions_with(&self, function: &str) -> &[DefId] {
        self.impls().extensions.get(function).map_or(&[], Vec::as_slice)
    }

    pub(super) fn functions_named(&self, name: &str) -> &[DefId] {
        self.impls().functions.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn structs_with(&self, field: &str) -> &[DefId] {
        self.impls().structs.get(field).map_or(&[], Vec::as_slice)
    }

    /// The trait of the workspace that an impl block implements, or a trait itself.
    pub(crate) fn implemented_trait(&self, owner: DefId) -> Option<DefId> {
        match &self.header(owner).implements {
            _ if self.defs[owner].item.kind == ItemKind::Trait => Some(owner),
            Ty::Dyn(traits) => traits.first().copied(),
            _ => None,
        }
    }

    /// The struct or enum that an impl block is for.
    pub(crate) fn implementing_type(&self, owner: DefId) -> Option<DefId> {
        if let Ty::Own(def, _) = self.header(owner).self_ty { Some(def) } else { None }
    }

    pub(crate) fn member(&self, owner: DefId, name: &str) -> Option<DefId> {
        self.defs[owner].members.iter().copied().find(|&member| self.defs[member].name() == name)
    }

    pub(super) fn with_supertraits(&self, traits: &[DefId]) -> Vec<DefId> {
        let (mut all, mut next) = (traits.to_vec(), 0);
        while let Some(&one) = all.get(next) {
            if let Ty::Dyn(supertraits) = &self.header(one).implements {
                let new: Vec<_> = supertraits.iter().filter(|supertrait| !all.contains(supertrait)).collect();
                all.extend(new);
            }
            next += 1;
        }
        all
    }

    /// An associated type of a struct or an enum, such as the `Target` that it dereferences to.
    pub(crate) fn associated_type(&self, def: DefId, name: &str) -> Option<Ty> {
        // A type that a header needs while the index is being built stays unknown.
        let alias = self.impls_so_far()?.of_type.get(&def)?.iter().find_map(|&block| self.member(block, name))?;
        Some(self.type_of_def(alias, Vec::new()))
    }

    /// A type, then what a `.` looks through it to: its `Deref` target, or what a foreign wrapper holds.
    pub(crate) fn receivers(&self, ty: &Ty) -> impl Iterator<Item = Ty> {
        let inner = |outer: &Ty| match outer {
            Ty::Own(def, arguments) => {
                let target = self.associated_type(*def, "Target")?;
                let held = arguments.first().filter(|_| matches!(target, Ty::Parameter(_)));
                Some(held.unwrap_or(&target).bounded().clone())
            }
            Ty::Foreign(_, arguments) => {
                arguments.iter().map(Ty::bounded).find(|held| matches!(held, Ty::Own(..) | Ty::Dyn(_))).cloned()
            }
            _ => None,
        };
        std::iter::successors(Some(ty.bounded().clone()), inner).take(4)
    }
}
