//! What a path in an expression or a pattern means.

use std::sync::Arc;

use ruling_ir::{Certainty, Chain, FunctionId, Holder, Mutability, NodeId, Op, Role, Span, VariableId};
use smol_str::{SmolStr, ToSmolStr};

use super::Lowering;
use super::calls::Target;
use super::functions::Expected;
use crate::library::{Family, LIBRARY};
use crate::program::{DefId, Namespace, Resolution};
use crate::syntax::ItemKind;
use crate::types::{Functions, Ty, names_of};

pub(super) enum Meaning {
    Local(VariableId),
    Static(Functions),
    Constructor(Holder),
    /// With the type that it is looked up on, if any.
    Function(Target, Ty),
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
                    (Meaning::Function(Target::Own(all, _), on), Ty::Dyn(traits)) if all.len() > 1 => {
                        let of_trait = |&&one: &&FunctionId| {
                            self.program.defs[DefId::of(one)]
                                .owner
                                .and_then(|owner| self.program.implemented_trait(owner))
                                == Some(traits[0])
                        };
                        let kept: Functions = all.iter().filter(of_trait).copied().collect();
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
                    && let Some(holder) = self.program.holder(*def, None) =>
            {
                return Meaning::Constructor(holder);
            }
            [first, .., name] if self.types.generic(first).is_some() => {
                return self.associated(self.types.named(&path[..path.len() - 1], Vec::new()), name);
            }
            _ => {}
        }
        let found = self.program.resolve(self.types.module, path, Namespace::Values);
        let defs = found.iter().filter_map(|one| if let Resolution::Def(def) = one { Some(*def) } else { None });
        let functions: Functions = defs.map(DefId::function).collect();
        match found.first() {
            _ if !functions.is_empty() => self.own(functions, Ty::Unknown),
            Some(Resolution::Member(def, names)) => {
                let of = |one: &Resolution| match one {
                    Resolution::Member(def, _) => self.program.type_of_def(*def, Vec::new()),
                    _ => Ty::Unknown,
                };
                let on = if found.len() > 1 {
                    Ty::any_of(found.iter().map(of))
                } else {
                    self.program.type_of_def(*def, Vec::new())
                };
                self.associated(on, &names[names.len() - 1])
            }
            Some(Resolution::Foreign(path)) => Meaning::Function(Target::Foreign(Chain::of_path(path)), Ty::Unknown),
            // Declared by a macro that was not expanded.
            _ => Meaning::Function(Target::Foreign(Chain::of_path(path)), Ty::Unknown),
        }
    }

    fn associated(&self, on: Ty, name: &SmolStr) -> Meaning {
        if let Ty::Own(def, _) = &on.twins()[0]
            && let Some(holder) = self.program.holder(*def, Some(name))
        {
            return Meaning::Constructor(holder);
        }
        let functions = self.program.associated(&on, name);
        let chain = match on.bounded() {
            _ if !functions.is_empty() => return self.own(functions, on),
            Ty::Foreign(chain, _) => chain.then(name.as_str().into()),
            Ty::Own(def, _) => Chain::of_path(&[self.program.defs[*def].name().clone(), name.clone()]),
            _ => Chain::of_path(std::slice::from_ref(name)),
        };
        Meaning::Function(Target::Foreign(chain), on)
    }

    fn own(&self, functions: Functions, on: Ty) -> Meaning {
        let first = DefId::of(functions[0]);
        match (self.program.holder(first, None), self.program.defs[first].item.kind) {
            (Some(holder), _) => Meaning::Constructor(holder),
            (_, ItemKind::Value) => Meaning::Static(functions),
            _ => Meaning::Function(Target::Own(functions, Certainty::Resolved), on),
        }
    }

    /// The struct or variant of the workspace that a literal or a pattern names.
    pub(super) fn holder_named(&self, written: &syn::Path) -> Option<Holder> {
        let path = names_of(written);
        if let Ty::Own(def, _) = self.types.named(&path, Vec::new()) {
            return self.program.holder(def, None);
        }
        if let Meaning::Constructor(holder) = self.meaning_of(&path) { Some(holder) } else { None }
    }

    /// Whether a path is that of a function, and so may be told what it will be given.
    pub(super) fn names_function(&self, written: &syn::ExprPath) -> bool {
        match self.meaning(written) {
            Meaning::Function(Target::Foreign(chain), _) => is_function(&chain),
            Meaning::Function(..) => true,
            Meaning::Constructor(holder) => self.arity_of(holder) > 0,
            Meaning::Local(_) | Meaning::Static(_) => false,
        }
    }

    /// Whether it makes a wrapper of one value, which types leave out.
    pub(super) fn wraps(&self, written: &syn::ExprPath) -> bool {
        let is_capital =
            written.path.segments.last().is_some_and(|last| last.ident.to_smolstr().starts_with(char::is_uppercase));
        is_capital
            && matches!(self.meaning(written), Meaning::Function(Target::Foreign(chain), _) if is_wrapper(&chain))
    }

    fn arity_of(&self, holder: Holder) -> usize {
        self.program.layout(DefId::of_holder(holder)).fields_of(holder).len()
    }

    /// A function used as a value becomes a closure that calls it.
    pub(super) fn value_of(&mut self, meaning: Meaning, expected: &Expected, at: Span) -> NodeId {
        let count = match &meaning {
            Meaning::Local(variable) => return self.read(*variable, at).value,
            Meaning::Static(values) => {
                let ty = |value| self.program.signature(DefId::of(value)).output.ty.clone();
                let typed: Vec<_> = values.iter().map(|&value| (value, ty(value))).collect();
                let values = typed.into_iter().map(|(value, ty)| self.add(Op::Static(value), ty, at)).collect();
                return self.merge(values);
            }
            Meaning::Constructor(holder) if self.arity_of(*holder) == 0 => return self.build(*holder, &[], None, at),
            Meaning::Constructor(holder) => self.arity_of(*holder),
            Meaning::Function(Target::Own(functions, _), _) => {
                self.program.signature(DefId::of(functions[0])).parameters.len()
            }
            Meaning::Function(Target::Foreign(chain), _) if !is_function(chain) => {
                let ty = if chain.last() == "None" { Ty::Unknown } else { Ty::Foreign(chain.clone(), Arc::default()) };
                return self.add(Op::Constant(Some(chain.last())), ty, at);
            }
            Meaning::Function(Target::Foreign(_), _) if !expected.types.is_empty() => expected.types.len(),
            Meaning::Function(Target::Foreign(chain), _) => {
                usize::from(!matches!(chain.last().as_str(), "new" | "default"))
            }
        };
        let own = if let Meaning::Function(Target::Own(all, _), _) = &meaning { Some(DefId::of(all[0])) } else { None };
        let value = self.function_value(count, expected, at, |this, parameters| {
            let operands = parameters.into_iter().enumerate().map(|(index, given)| {
                let mutability = if given.role == Role::Borrowed { Mutability::Borrowed } else { Mutability::Mutable };
                let variable = this.declare(SmolStr::default(), at, given.value, mutability);
                this.hand_back(index, Some(variable));
                this.read(variable, at)
            });
            let operands = operands.collect();
            this.apply(meaning, operands, &[], at)
        });
        own.into_iter().for_each(|function| self.hand_to_router(function, value));
        value
    }
}

/// Any other foreign name is taken for a constant or a plain variant.
fn is_function(chain: &Chain) -> bool {
    chain.last().starts_with(char::is_lowercase) || chain.last() == "Err" || is_wrapper(chain)
}

fn is_wrapper(chain: &Chain) -> bool {
    matches!(chain.last().as_str(), "Some" | "Ok") || LIBRARY.is_of_family(&chain.names(), Family::Wrapper)
}
