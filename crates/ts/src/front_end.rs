//! What the search asks of a TypeScript project.

use std::sync::Arc;

use crate::types::Ty;
use rayon::prelude::*;
use ruling_ir::{
    Body, Boundary, FrontEnd, Function, FunctionId, FunctionKind, Layout, Name, Naming, QualifiedName, Shortlist, Span,
    TypeId, Used, Wanted,
};
use ruling_source::{Place, path};

use crate::library::LIBRARY;
use crate::outline::{MemberKind, Role, Usage, Value, Word};
use crate::paths;
use crate::program::{DefId, NUMBERING, Program, Referent};

impl Program {
    fn kind(&self, id: DefId) -> FunctionKind {
        let def = &self[id];
        match def.role {
            Role::Function | Role::Value(Value::Wrapped)
                if def.name.starts_with(char::is_uppercase) && def.has(Word::markup()) =>
            {
                FunctionKind::Component
            }
            Role::Component(_) => FunctionKind::Component,
            Role::Member(member) if member.kind == MemberKind::Signature => FunctionKind::Declaration,
            Role::Function | Role::Member(_) | Role::Value(Value::Wrapped) | Role::Constructor | Role::Script(_) => {
                FunctionKind::Function
            }
            Role::Value(_) | Role::Object(_) | Role::Part(..) | Role::Class(_) => FunctionKind::Value,
            Role::New | Role::Injected | Role::Type(_) | Role::Module => FunctionKind::Assumed,
        }
    }
}

impl FrontEnd for Program {
    fn functions(&self) -> Vec<FunctionId> {
        let written = || self.def_ids().filter(|&id| self.kind(id) != FunctionKind::Assumed);
        self.functions.get_or_init(|| written().map(DefId::function).collect()).clone()
    }

    fn functions_named(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> Vec<FunctionId> {
        let in_file: Vec<_> = self.files.par_iter().map(|file| holds(&file.source.path)).collect();
        let is_named = |&function: &FunctionId| {
            let id = DefId::of(function);
            in_file[self.file_number(id) as usize]
                || [id].into_iter().chain(self.owner(id)).any(|one| holds(&self[one].name))
        };
        self.functions().into_par_iter().filter(is_named).collect()
    }

    fn function(&self, function: FunctionId) -> Function<'_> {
        let id = DefId::of(function);
        Function { name: &self[id].name, at: self.span(id, self[id].at), kind: self.kind(id), text: self.text(id) }
    }

    fn qualified_name(&self, function: FunctionId) -> QualifiedName {
        let (id, owner) = (DefId::of(function), self.owner(DefId::of(function)));
        let (file, name) = (self.file(id), self[id].name);
        let namespace =
            self.scope(id).parent.map(|_| self.sibling(id, self.scope(id).whole)).filter(|&whole| whole != id);
        let interface = owner.and_then(|owner| self.parents(owner).last()).map(|parent| match parent {
            Referent::Def(parent) | Referent::Field(parent, _) => self[parent].name,
            Referent::Foreign(chain) => chain.last(),
        });
        let is_file_itself = |owner: &DefId| {
            self[*owner].name == path::stem(&file.source.path)
                && matches!(self[*owner].role, Role::Object(_))
                && self[*owner].text.start != self[*owner].at.start
        };
        QualifiedName {
            namesakes: None,
            modules: vec![self.package_of(id).into(), paths::without_extension(&file.source.path).into()],
            layout: Layout::File {
                of_component: file.component.is_some() || file.outline.has_markup,
                needs_path: self[id].has_receiver() || LIBRARY.is_global(&name),
            },
            is_member: owner.is_some(),
            owner: owner.filter(|owner| !is_file_itself(owner)).or(namespace).map(|owner| self[owner].name),
            interface,
            name: Name::from(&name),
        }
    }

    fn takes_arguments(&self, function: FunctionId) -> bool {
        self[DefId::of(function)].parameters > 0
    }

    fn names_in(&self, function: FunctionId, holds: &dyn Fn(&str) -> bool) -> Vec<&str> {
        let (def, text) = (&self[DefId::of(function)], self.text(DefId::of(function)));
        let is_name = |name: &&str| {
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            let (before, after) =
                (text[..start].trim_end(), text[start + name.len()..].trim_start_matches(['"', '\'', '`']));
            // The rest of a string or a comment names nothing, unlike `"data-placeholder":` or a declaration.
            after.starts_with(['=', ',', ']', '('])
                || after.starts_with(':') && after[1..].starts_with(char::is_whitespace)
                || ["const", "let", "var"].iter().any(|keyword| before.ends_with(keyword))
                || [Usage::Value, Usage::Member, Usage::Key].into_iter().any(|usage| def.has(Word::new(name, usage)))
        };
        let lines = text.lines().filter(|line| holds(line));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|name| !name.is_empty() && holds(name)).filter(is_name).collect()
    }

    fn implementations(&self, function: FunctionId) -> Arc<[FunctionId]> {
        self.overrides(DefId::of(function)).into_iter().map(DefId::function).collect()
    }

    fn is_called_from_outside(&self, _: FunctionId) -> bool {
        false
    }

    fn lower(&self, function: FunctionId) -> &Body {
        self.bodies.get_or(function, || self.lowered(function))
    }

    fn lower_ahead(&self, function: FunctionId) {
        self.bodies.prepare(function, || self.lowered(function));
    }

    fn shortlists(&self, used: Used) -> Vec<Shortlist> {
        vec![self.shortlist(used)]
    }

    fn namings(&self, wanted: Wanted) -> Vec<Naming> {
        self.find_namings(wanted)
    }

    fn name_of_field(&self, ty: TypeId, field: Name) -> Option<QualifiedName> {
        let has_it =
            |&one: &DefId| matches!(self.declared(one), Ty::Shape(all) if all.iter().any(|own| own.0 == field));
        let owner = self.ancestors(DefId(NUMBERING.own(ty.0))).into_iter().find(has_it)?;
        Some(self.name_of_member(owner, field))
    }

    fn declares(&self, holds: &(dyn Fn(&QualifiedName) -> bool + Sync)) -> bool {
        let has_field = |id: DefId| match self[id].role {
            Role::Type(_) | Role::Class(_) if let Ty::Shape(fields) = self.declared(id) => {
                fields.iter().any(|field| holds(&self.name_of_member(id, field.0)))
            }
            _ => false,
        };
        self.def_ids().any(|id| holds(&self.qualified_name(id.function()))) || self.def_ids().any(has_field)
    }

    fn is_way_in(&self, function: FunctionId) -> bool {
        self.is_served(DefId::of(function))
    }

    fn is_implicit(&self, function: FunctionId) -> bool {
        matches!(self[DefId::of(function)].role, Role::Constructor | Role::Script(_))
    }

    fn has_text(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> bool {
        self.files.par_iter().any(|file| holds(&file.source.text) || holds(&file.source.path))
    }

    fn placed_routes(&self) -> Vec<(FunctionId, String)> {
        self.routes_at(Boundary::Http).map(|(module, route)| (module.function(), route.address.clone())).collect()
    }

    fn libraries(&self) -> Vec<&str> {
        self.libraries_in_use().to_vec()
    }

    fn place(&self, span: Span) -> Place {
        self.files[NUMBERING.own(span.file) as usize].place(span.start as usize..span.end as usize)
    }
}
