//! What a path in an expression or a pattern means.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{Instance, LocalId, Lowering, NodeId, Op};
use crate::program::{DefId, Namespace, Resolution};
use crate::syntax::{ItemKind, Span};
use crate::types::{Callee, Certainty, Chain, Shape, Ty, names_of};

pub(super) enum Meaning {
    Local(LocalId),
    Static(Vec<DefId>),
    Constructor(Shape),
    /// With the type that it is looked up on, if any.
    Function(Callee, Ty),
}

impl Lowering<'_> {
    pub(super) fn last_span(&self, path: &syn::Path) -> Span {
        path.segments.last().map(|last| self.span(last.ident.span())).unwrap_or_default()
    }

    pub(super) fn meaning(&self, written: &syn::ExprPath) -> Meaning {
        let path = names_of(&written.path);
        match (&written.qself, path.last()) {
            (Some(qself), Some(name)) => {
                let named_trait = self.types.named(&path[..path.len() - 1], Vec::new());
                let on = self.types.ty(&qself.ty).or(named_trait.clone());
                match (self.associated(on, name), named_trait) {
                    (Meaning::Function(Callee::Own(all, _), on), Ty::Dyn(traits)) if all.len() > 1 => {
                        let of_trait = |one: &&Instance| {
                            self.program.defs[one.def].owner.and_then(|owner| self.program.implemented_trait(owner))
                                == Some(traits[0])
                        };
                        let kept: Rc<[Instance]> = all.iter().filter(of_trait).copied().collect();
                        self.own(if kept.is_empty() { all } else { kept }, on)
                    }
                    (meaning, _) => meaning,
                }
            }
            _ => self.meaning_of(&path),
        }
    }

    pub(super) fn meaning_of(&self, path: &[SmolStr]) -> Meaning {
        match path {
            [name] if let Some(local) = self.lookup(name) => return Meaning::Local(local),
            [name]
                if let Some(Ty::Own(def, _)) = self.types.generic(name)
                    && let Some(shape) = self.program.shape(*def, None) =>
            {
                return Meaning::Constructor(shape);
            }
            [first, .., name] if self.types.generic(first).is_some() => {
                return self.associated(self.types.named(&path[..path.len() - 1], Vec::new()), name);
            }
            _ => {}
        }
        let found = self.program.resolve(self.types.module, path, Namespace::Values);
        let defs = found.iter().filter_map(|one| if let Resolution::Def(def) = one { Some(*def) } else { None });
        let instances: Rc<[Instance]> = defs.map(Instance::of).collect();
        match found.first() {
            _ if !instances.is_empty() => self.own(instances, Ty::Unknown),
            Some(Resolution::Member(def, names)) => {
                self.associated(self.program.type_of_def(*def, Vec::new()), &names[names.len() - 1])
            }
            Some(Resolution::Foreign(path)) => Meaning::Function(Callee::Foreign(Chain::of_path(path)), Ty::Unknown),
            // Declared by a macro that was not expanded.
            _ => Meaning::Function(Callee::Foreign(Chain::of_path(path)), Ty::Unknown),
        }
    }

    fn associated(&self, on: Ty, name: &SmolStr) -> Meaning {
        if let Ty::Own(def, _) = &on
            && let Some(shape) = self.program.shape(*def, Some(name))
        {
            return Meaning::Constructor(shape);
        }
        let instances = self.program.associated(&on, name);
        let chain = match on.bounded() {
            _ if !instances.is_empty() => return self.own(instances, on),
            Ty::Foreign(chain, _) => chain.then(name),
            Ty::Own(def, _) => Chain::of_path(&[self.program.defs[*def].name().clone(), name.clone()]),
            _ => Chain::of_path(std::slice::from_ref(name)),
        };
        Meaning::Function(Callee::Foreign(chain), on)
    }

    fn own(&self, instances: Rc<[Instance]>, on: Ty) -> Meaning {
        let first = instances[0].def;
        match (self.program.shape(first, None), self.program.defs[first].item.kind) {
            (Some(shape), _) => Meaning::Constructor(shape),
            (_, ItemKind::Value) => Meaning::Static(instances.iter().map(|instance| instance.def).collect()),
            _ => Meaning::Function(Callee::Own(instances, Certainty::Resolved), on),
        }
    }

    /// The struct or variant of the workspace that a literal or a pattern names.
    pub(super) fn shape_named(&self, written: &syn::Path) -> Option<Shape> {
        let path = names_of(written);
        if let Ty::Own(def, _) = self.types.named(&path, Vec::new()) {
            return self.program.shape(def, None);
        }
        if let Meaning::Constructor(shape) = self.meaning_of(&path) { Some(shape) } else { None }
    }

    pub(super) fn path_value(&mut self, written: &syn::ExprPath) -> NodeId {
        self.value_of(self.meaning(written), self.last_span(&written.path))
    }

    /// A function used as a value becomes a closure that calls it.
    pub(super) fn value_of(&mut self, meaning: Meaning, at: Span) -> NodeId {
        let parameters = match &meaning {
            Meaning::Local(local) => return self.read(*local, at),
            Meaning::Static(defs) => {
                let values =
                    defs.iter().map(|&def| self.add(Op::Static(def), self.program.signature(def).output.clone(), at));
                let values = values.collect();
                return self.merge(values);
            }
            Meaning::Constructor(shape) => {
                match self
                    .program
                    .layout(shape.def)
                    .variants
                    .get(shape.variant as usize)
                    .map_or(0, |variant| variant.1.len())
                {
                    0 => return self.build(*shape, Vec::new(), None, at),
                    fields => fields,
                }
            }
            Meaning::Function(Callee::Own(instances, _), _) => {
                self.program.signature(instances[0].def).parameters.len()
            }
            Meaning::Function(Callee::Foreign(chain), _) => match chain.last().as_str() {
                "None" => return self.constant(Ty::Unknown),
                "new" | "default" => 0,
                name if name.starts_with(char::is_lowercase) || matches!(name, "Some" | "Ok") => 1,
                _ => return self.constant(Ty::Foreign(chain.clone(), Rc::new([]))),
            },
        };
        self.function_value(vec![Ty::Unknown; parameters], at, |this, arguments| {
            this.apply(meaning, arguments, &[], at)
        })
    }
}
