//! The type that a struct, an enum, a trait or an alias stands for.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{Declared, Ty};
use crate::program::{DefId, Program};
use crate::syntax::ItemKind;

impl Program {
    pub(crate) fn type_of_def(&self, def: DefId, arguments: Vec<Ty>) -> Ty {
        self.declared_by(def, arguments).ty
    }

    pub(super) fn are_side_by_side(&self, one: DefId, other: DefId) -> bool {
        (self.defs[one].scope, self.defs[one].name()) == (self.defs[other].scope, self.defs[other].name())
            && [one, other].iter().all(|&def| self.defs[def].item.kind != ItemKind::Alias)
    }

    pub(super) fn declared_by(&self, def: DefId, arguments: Vec<Ty>) -> Declared {
        let ty = match self.defs[def].item.kind {
            ItemKind::Struct | ItemKind::Enum => Ty::Own(def, arguments.into()),
            ItemKind::Trait => Ty::Dyn(Arc::new([def])),
            ItemKind::Alias => {
                let alias = self.caches.types.aliases.get_or_cycle(def, || self.alias(def).unwrap_or_default());
                let (parameters, declared) = alias.unwrap_or_default();
                let known = parameters.into_iter().zip(arguments).collect();
                return Declared {
                    ty: declared.ty.substitute(&known),
                    error: declared.error.substitute(&known),
                    ..declared
                };
            }
            _ => Ty::Unknown,
        };
        Declared { ty, ..Declared::default() }
    }

    fn alias(&self, def: DefId) -> Option<(Vec<SmolStr>, Declared)> {
        let (item, scope) = (&self.defs[def].item, self.type_scope(def));
        // A header may name it.
        let mut scope = if self.defs[def].owner.is_none() { scope.without_projections() } else { scope };
        let alias: syn::TraitItemType =
            syn::parse_str(self.defs[def].text(&(item.header.start..item.whole.end))).ok()?;
        let parameters = scope.declare(&alias.generics);
        let bounded = || Declared { ty: scope.bounds(&alias.bounds), ..Declared::default() };
        Some((parameters, alias.default.as_ref().map_or_else(bounded, |(_, ty)| scope.declared(ty))))
    }
}
