//! Types as the source writes them.

use std::rc::Rc;

use smol_str::SmolStr;
use syn::ext::IdentExt;
use syn::{GenericArgument, PathArguments, Type, TypeParamBound};

use super::library::known_type;
use super::{Chain, Substitution, Ty};
use crate::program::{DefId, ModuleId, Namespace, Program, Resolution};
use crate::syntax::ItemKind;

/// What the names in a written type mean.
#[derive(Clone)]
pub struct TypeScope<'p> {
    pub program: &'p Program,
    pub module: ModuleId,
    /// The impl block or trait around.
    pub owner: Option<DefId>,
    /// `Self` is among them.
    pub generics: Substitution,
}

pub fn names_of(path: &syn::Path) -> Vec<SmolStr> {
    path.segments.iter().map(|segment| segment.ident.unraw().to_string().into()).collect()
}

impl TypeScope<'_> {
    pub fn generic(&self, name: &str) -> Option<&Ty> {
        self.generics.iter().rev().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }

    /// Brings generic parameters into scope, and gives their names.
    pub fn declare(&mut self, generics: &syn::Generics) -> Vec<SmolStr> {
        let names: Vec<SmolStr> = generics.type_params().map(|param| param.ident.to_string().into()).collect();
        self.generics.extend(names.iter().map(|name| (name.clone(), Ty::parameter(name, Ty::Unknown))));
        // Twice, so that a bound may name a parameter that is declared after it.
        for param in generics.type_params().chain(generics.type_params().filter(|_| names.len() > 1)) {
            let clauses =
                generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|clause| match clause {
                    syn::WherePredicate::Type(clause) => Some(clause),
                    _ => None,
                });
            let own =
                clauses.filter(|clause| matches!(&clause.bounded_ty, Type::Path(ty) if ty.path.is_ident(&param.ident)));
            let bound = self.bounds(param.bounds.iter().chain(own.flat_map(|clause| &clause.bounds)));
            let name = param.ident.to_string();
            self.generics.push((name.as_str().into(), Ty::parameter(&name, bound)));
        }
        names
    }

    pub fn ty(&self, written: &Type) -> Ty {
        match written {
            Type::Reference(syn::TypeReference { elem, .. })
            | Type::Ptr(syn::TypePtr { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. }) => self.ty(elem),
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                Ty::many(self.ty(elem))
            }
            Type::Tuple(tuple) if tuple.elems.is_empty() => Ty::Scalar,
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|element| self.ty(element)).collect()),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => self.bounds(bounds),
            Type::FnPtr(function) => self.function(function.inputs.iter(), &function.output),
            Type::Path(syn::TypePath { qself: Some(qself), path, .. }) => {
                self.associated(&self.ty(&qself.ty), &names_of(path).pop().unwrap_or_default())
            }
            Type::Path(written) => self.named(&names_of(&written.path), self.arguments(&written.path)),
            _ => Ty::Unknown,
        }
    }

    pub fn output(&self, output: &syn::ReturnType) -> Ty {
        if let syn::ReturnType::Type(_, written) = output { self.ty(written) } else { Ty::Scalar }
    }

    fn function<'a>(&self, inputs: impl Iterator<Item = &'a syn::NamedArg>, output: &syn::ReturnType) -> Ty {
        Ty::Function(inputs.map(|input| self.ty(&input.ty)).chain([self.output(output)]).collect())
    }

    /// The type arguments on any segment of a path, with those given by name, as in `Item = T`.
    pub fn arguments(&self, path: &syn::Path) -> Vec<Ty> {
        let lists = path.segments.iter().filter_map(|segment| match &segment.arguments {
            PathArguments::AngleBracketed(list) => Some(list),
            _ => None,
        });
        lists.flat_map(|list| self.listed(list)).collect()
    }

    pub fn listed(&self, list: &syn::AngleBracketedGenericArguments) -> Vec<Ty> {
        let types = list.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => Some(self.ty(ty)),
            _ => None,
        });
        types.collect()
    }

    pub fn named(&self, path: &[SmolStr], arguments: Vec<Ty>) -> Ty {
        if let Some(generic) = path.first().and_then(|first| self.generic(first)) {
            return path[1..].iter().fold(generic.clone(), |ty, name| self.associated(&ty, name));
        }
        match self.program.resolve(self.module, path, Namespace::Types).into_iter().next() {
            Some(Resolution::Def(def)) => self.program.type_of_def(def, arguments),
            Some(Resolution::Foreign(path)) => {
                let known = path.last().and_then(|name| known_type(name, &arguments));
                known.unwrap_or_else(|| Ty::Foreign(Chain::of_path(&path), arguments.into()))
            }
            _ => Ty::Unknown,
        }
    }

    fn is_self(&self, def: DefId) -> bool {
        matches!(self.generic("Self"), Some(Ty::Own(own, _)) if *own == def)
    }

    fn associated(&self, ty: &Ty, name: &str) -> Ty {
        let program = self.program;
        let owners = match ty.bounded() {
            Ty::Dyn(traits) => program.with_supertraits(traits),
            Ty::Own(def, _)
                if !self.is_self(*def) || self.owner.and_then(|owner| program.member(owner, name)).is_none() =>
            {
                return program.associated_type(*def, name).unwrap_or_default();
            }
            _ => Vec::from_iter(self.owner),
        };
        let alias = owners.into_iter().find_map(|owner| program.member(owner, name));
        alias.map(|alias| program.type_of_def(alias, Vec::new())).unwrap_or_default()
    }

    pub fn bounds<'a>(&self, bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Ty {
        let (mut own, mut foreign, mut described) = (Vec::new(), Vec::new(), Ty::Unknown);
        for bound in bounds {
            let TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { continue };
            if let Some(PathArguments::Parenthesized(call)) = path.segments.last().map(|last| &last.arguments) {
                return self.function(call.inputs.iter(), &call.output);
            }
            let argument = || self.arguments(path).pop().unwrap_or_default();
            match self.program.resolve(self.module, &names_of(path), Namespace::Types).into_iter().next() {
                Some(Resolution::Def(def)) => own.push(def),
                Some(Resolution::Foreign(path)) => match path.last().map_or("", SmolStr::as_str) {
                    "Future" | "Into" | "AsRef" | "AsMut" | "Borrow" | "Deref" => described = argument(),
                    "Iterator" | "IntoIterator" | "Stream" => described = Ty::many(argument()),
                    "Send" | "Sync" | "Sized" | "Unpin" | "Clone" | "Copy" | "Debug" | "Default" | "Display"
                    | "Any" => {}
                    _ => foreign.extend(path),
                },
                _ => {}
            }
        }
        match (own.is_empty(), foreign.is_empty()) {
            (false, _) => Ty::Dyn(own.into()),
            (_, false) => described.or(Ty::Foreign(Chain::of_path(&foreign), Rc::new([]))),
            _ => described,
        }
    }
}

impl Program {
    /// The scope of a definition, with the generics of the block around it.
    pub(crate) fn type_scope(&self, def: DefId) -> TypeScope<'_> {
        let def = &self.defs[def];
        let generics = def.owner.map(|owner| self.header(owner).generics.clone()).unwrap_or_default();
        TypeScope { program: self, module: def.scope, owner: def.owner, generics }
    }

    pub(crate) fn type_of_def(&self, def: DefId, arguments: Vec<Ty>) -> Ty {
        match self.defs[def].item.kind {
            ItemKind::Struct | ItemKind::Enum => Ty::Own(def, arguments.into()),
            ItemKind::Trait => Ty::Dyn(Rc::new([def])),
            ItemKind::Alias => {
                let (parameters, ty) =
                    self.caches.types.aliases.get_or_cycle(def, || self.alias(def).unwrap_or_default());
                ty.substitute(&parameters.into_iter().zip(arguments).collect())
            }
            _ => Ty::Unknown,
        }
    }

    fn alias(&self, def: DefId) -> Option<(Vec<SmolStr>, Ty)> {
        let (item, mut scope) = (&self.defs[def].item, self.type_scope(def));
        let alias: syn::TraitItemType =
            syn::parse_str(self.defs[def].text(&(item.header.start..item.whole.end))).ok()?;
        let parameters = scope.declare(&alias.generics);
        Some((parameters, alias.default.map_or_else(|| scope.bounds(&alias.bounds), |(_, ty)| scope.ty(&ty))))
    }
}
