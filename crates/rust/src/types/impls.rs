//! Which impl blocks belong to which type and trait.

use std::sync::Arc;

use ruling_ir::FunctionId;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Ty;
use crate::index::Defs;
use crate::library::LIBRARY;
use crate::program::{DefId, Program, Resolution};
use crate::syntax::ItemKind;

/// The impl blocks of each type or trait of one name.
pub type Impls = Arc<FxHashMap<DefId, Defs>>;

impl Program {
    /// The impl blocks for a struct or an enum, or those of a trait.
    pub(crate) fn impls_of_type(&self, def: DefId) -> Defs {
        let name = self.defs[def].name();
        let namesakes = self.caches.types.impls.get_or(name.clone(), || {
            let mut impls: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for block in
                self.blocks_naming(name).into_iter().filter(|&block| self.defs[block].item.kind == ItemKind::Impl)
            {
                for named in self.implementing_type(block).into_iter().chain(self.implemented_trait(block)) {
                    impls.entry(named).or_default().push(block);
                }
            }
            Arc::new(impls.into_iter().map(|(named, blocks)| (named, blocks.into())).collect())
        });
        namesakes.get(&def).cloned().unwrap_or_default()
    }

    /// The blanket impls, and those for foreign types, that bring a function of this name.
    pub(super) fn extensions_with(&self, function: &str) -> Defs {
        if self.functions_named(function).is_empty() {
            return Defs::default();
        }
        self.caches.types.extensions.get_or(function.into(), || {
            let owners = self.functions_named(function).iter().filter_map(|&def| self.defs[def].owner);
            let traits = owners.clone().filter(|&owner| self.defs[owner].item.kind == ItemKind::Trait);
            let of_foreign_traits = owners.filter(|&owner| self.implemented_trait(owner).is_none());
            let blocks = traits.flat_map(|owner| self.impls_of_type(owner).to_vec()).chain(of_foreign_traits);
            blocks.filter(|&block| self.implementing_type(block).is_none()).collect()
        })
    }

    pub(crate) fn functions_named(&self, name: &str) -> &[DefId] {
        self.names().members.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn structs_with(&self, field: &str) -> &[DefId] {
        self.names().structs.get(field).map_or(&[], Vec::as_slice)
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

    /// What `Self::names` means in a member of an impl block.
    pub(crate) fn member_of_self(&self, within: DefId, names: &[SmolStr]) -> Option<Resolution> {
        match &self.header(self.defs[within].owner.filter(|_| !names.is_empty())?).self_ty {
            Ty::Own(def, _) => Some(Resolution::Member(*def, names.to_vec())),
            Ty::Foreign(chain, _) => {
                let own = chain.names().into_iter().map(|name| name.as_str().into());
                Some(Resolution::Foreign(own.chain(names.iter().cloned()).collect()))
            }
            _ => None,
        }
    }

    pub(crate) fn member(&self, owner: DefId, name: &str) -> Option<DefId> {
        self.defs[owner].members.iter().copied().find(|&member| self.defs[member].name() == name)
    }

    /// A type's method of a foreign trait, such as the `fmt` of `Display`.
    pub(crate) fn trait_method(&self, def: DefId, of_trait: &str, name: &str) -> Option<FunctionId> {
        self.trait_methods(def, of_trait, name).first().copied()
    }

    /// The same from each impl of a generic trait.
    pub(crate) fn trait_methods(&self, def: DefId, of_trait: &str, name: &str) -> Vec<FunctionId> {
        let blocks = self.impls_of_type(def);
        let members = blocks.iter().filter_map(|&block| Some((block, self.member(block, name)?)));
        let of_it = members.filter(|(block, _)| self.header(*block).trait_name.as_deref() == Some(of_trait));
        of_it.map(|(_, member)| member.function()).collect()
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

    /// An associated type of a struct or an enum, such as the `Item` that it gives.
    pub(crate) fn associated_type(&self, def: DefId, name: &str) -> Option<Ty> {
        let alias = self.impls_of_type(def).iter().find_map(|&block| self.member(block, name))?;
        Some(self.type_of_def(alias, Vec::new()))
    }
}

/// Whether the language calls a trait's methods with no word of them: in an operator, a loop or a format string.
/// A library may do so too, as a row says.
pub fn is_called_implicitly(of_trait: &str) -> bool {
    let operator = of_trait.strip_suffix("Assign").or(of_trait.strip_suffix("Mut")).unwrap_or(of_trait);
    LIBRARY.runs_methods_of(of_trait)
        || matches!(
            operator,
            "Add"
                | "Sub"
                | "Mul"
                | "Div"
                | "Rem"
                | "BitAnd"
                | "BitOr"
                | "BitXor"
                | "Shl"
                | "Shr"
                | "Neg"
                | "Not"
                | "Index"
                | "Deref"
                | "PartialEq"
                | "PartialOrd"
                | "FromStr"
                | "Display"
                | "Debug"
                | "Iterator"
                | "IntoIterator"
                | "Stream"
        )
}
