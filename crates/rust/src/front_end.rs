//! What the search asks of a Rust workspace.

use std::sync::Arc;

use rayon::prelude::*;
use ruling_ir::{
    Body, FrontEnd, Function, FunctionId, FunctionKind, Layout, Name, Naming, QualifiedName, Record, Shortlist, Shown,
    Span, TypeId, Used, Version, View, Wanted,
};
use ruling_source::Place;

use crate::library::LIBRARY;
use crate::program::{DefId, ModuleId, Program};
use crate::syntax::{ItemKind, Tokens};
use crate::types::{Ty, is_called_implicitly};

impl FrontEnd for Program {
    fn functions(&self) -> Vec<FunctionId> {
        let is_code = |&def: &DefId| matches!(self.defs[def].item.kind, ItemKind::Function | ItemKind::Value);
        self.def_ids().filter(is_code).map(DefId::function).collect()
    }

    fn functions_named(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> Vec<FunctionId> {
        // A module comes after the one around it.
        let mut modules = Vec::with_capacity(self.modules.len());
        for module in &self.modules {
            let inherited = module.parent.is_some_and(|parent| modules[parent.0 as usize]);
            modules.push(inherited || module.name.as_deref().is_some_and(holds));
        }
        let is_block = |def: DefId| matches!(self.defs[def].item.kind, ItemKind::Impl | ItemKind::Trait);
        let blocks: Vec<_> = self
            .def_ids()
            .map(|def| is_block(def) && holds(self.defs[def].text(&self.defs[def].item.header)))
            .collect();
        let mut functions = self.functions();
        functions.retain(|&id| {
            let def = &self.defs[DefId::of(id)];
            modules[def.scope.0 as usize]
                || def.owner.is_some_and(|owner| blocks[owner.0 as usize])
                || holds(def.name())
        });
        functions
    }

    fn function(&self, id: FunctionId) -> Function<'_> {
        let def = &self.defs[DefId::of(id)];
        let kind = match def.item.kind {
            _ if !def.has_code() => FunctionKind::Declaration,
            ItemKind::Value => FunctionKind::Value,
            _ => FunctionKind::Function,
        };
        Function { name: def.name(), at: def.name_span(), kind, text: def.whole_text() }
    }

    fn qualified_name(&self, id: FunctionId) -> QualifiedName {
        let (def, name) = (&self.defs[DefId::of(id)], |name: &str| Name::from(name));
        let declaring = def.owner.and_then(|owner| self.implementing_type(owner).or(self.implemented_trait(owner)));
        let (owner, interface) = match id.version {
            Version::For(ty) => (Some(DefId(ty.0)), declaring.map(|def| name(self.defs[def].name()))),
            _ => (declaring, def.owner.and_then(|owner| self.header(owner).trait_name.as_deref().map(name))),
        };
        QualifiedName {
            modules: self.module_path(def.scope).to_vec(),
            layout: Layout::Modules,
            is_member: def.owner.is_some(),
            owner: owner.map(|owner| name(self.defs[owner].name())),
            interface,
            name: name(def.name()),
            namesakes: self
                .modules_named(def.name())
                .filter(|_| def.owner.is_some() || !self.may_be_exported(def.name())),
        }
    }

    fn takes_arguments(&self, id: FunctionId) -> bool {
        let signature = self.signature(DefId::of(id));
        signature.parameters.len() > usize::from(signature.has_receiver())
    }

    fn names_in(&self, id: FunctionId, holds: &dyn Fn(&str) -> bool) -> Vec<&str> {
        let def = &self.defs[DefId::of(id)];
        let tokens = Tokens::new(def.code.text(), def.item.whole.clone());
        tokens.map(|tokens| tokens.names().filter(|name| holds(name)).collect()).unwrap_or_default()
    }

    fn implementations(&self, id: FunctionId) -> Arc<[FunctionId]> {
        self.implementations_of(DefId::of(id))
    }

    fn is_called_from_outside(&self, id: FunctionId) -> bool {
        let header = self.defs[DefId::of(id)].owner.map(|owner| self.header(owner));
        header.is_some_and(|header| header.trait_name.is_some() && !matches!(header.implements, Ty::Dyn(_)))
    }

    fn framework_parameters(&self, id: FunctionId) -> Option<Arc<[u16]>> {
        self.kept_by_framework(id)
    }

    fn lower(&self, id: FunctionId) -> &Body {
        self.bodies.get_or(id, || self.lowered(id))
    }

    fn lower_ahead(&self, id: FunctionId) {
        self.bodies.prepare(id, || self.lowered(id));
    }

    fn shortlists(&self, used: Used) -> Vec<Shortlist> {
        if self.files.is_empty() {
            return Vec::new();
        }
        let dispatcher = if let Used::Function(function) = used { self.dispatcher_of(function) } else { None };
        [self.shortlist(used)].into_iter().chain(dispatcher.map(|dispatcher| [dispatcher].into())).collect()
    }

    fn record(&self, ty: TypeId) -> Arc<Record> {
        Arc::new(self.describe(DefId(ty.0)))
    }

    fn adapters(&self, from: TypeId, to: TypeId) -> Arc<[FunctionId]> {
        self.adapters_between(DefId(from.0), DefId(to.0))
    }

    fn shown(&self, ty: TypeId, view: View) -> Shown {
        self.shown_by(DefId(ty.0), view)
    }

    fn namings(&self, wanted: Wanted) -> Vec<Naming> {
        self.find_namings(wanted)
    }

    fn attributes_at(&self, at: Span) -> Vec<String> {
        self.find_attributes(at)
    }

    fn name_of_field(&self, ty: TypeId, field: Name) -> Option<QualifiedName> {
        Some(self.name_of_member(DefId(ty.0), &field))
    }

    fn declares(&self, holds: &(dyn Fn(&QualifiedName) -> bool + Sync)) -> bool {
        let has = |def: DefId| {
            let mut members = self.defs[def].item.members.iter();
            holds(&self.qualified_name(def.function()))
                || members.any(|member| holds(&self.name_of_member(def, member)))
        };
        (0..self.modules.len() as u32).any(|module| holds(&self.name_of_module(ModuleId(module))))
            || self.def_ids().filter(|&def| self.defs[def].item.kind != ItemKind::Impl).any(has)
    }

    fn is_implicit(&self, id: FunctionId) -> bool {
        let of_trait = self.defs[DefId::of(id)].owner.and_then(|owner| self.header(owner).trait_name.as_deref());
        of_trait.filter(|_| self.is_called_from_outside(id) && !self.defs[DefId::of(id)].is_async()).is_some_and(
            |name| {
                is_called_implicitly(name)
                    || LIBRARY.standard_family(name).is_some()
                    || LIBRARY.hooks.iter().any(|hook| hook == name)
            },
        )
    }

    fn is_way_in(&self, id: FunctionId) -> bool {
        let def = &self.defs[DefId::of(id)];
        let mut attributes = def.attributes().chain(def.owner.iter().flat_map(|&owner| self.defs[owner].attributes()));
        self.served(DefId::of(id)).is_some()
            || (self.is_called_from_outside(id) && def.is_async())
            || attributes.any(|attribute| LIBRARY.is_serving(attribute))
    }

    fn has_text(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> bool {
        self.files.par_iter().any(|file| holds(file.before_tests()) || holds(&file.source.path))
    }

    fn libraries(&self) -> Vec<&str> {
        self.foreign_crates().collect()
    }

    fn place(&self, span: Span) -> Place {
        self.files[span.file as usize].source.place(span.start as usize..span.end as usize)
    }
}
