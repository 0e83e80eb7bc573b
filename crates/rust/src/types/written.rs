//! Types as the source writes them.

use std::cell::RefCell;
use std::sync::Arc;

use ruling_ir::{Chain, FrontEnd, Mark, Name, Sharing};
use smallvec::SmallVec;
use smol_str::{SmolStr, ToSmolStr};
use syn::{GenericArgument, PathArguments, Type, TypeParamBound};

use super::{Substitution, Ty};
use crate::library::{Family, LIBRARY};
use crate::program::{DefId, ModuleId, Namespace, Program, Resolution};

/// What the names in a written type mean.
#[derive(Clone)]
pub struct TypeScope<'p> {
    pub program: &'p Program,
    pub module: ModuleId,
    /// The impl block or trait around.
    pub owner: Option<DefId>,
    /// `Self` is among them.
    pub generics: Substitution,
    /// False while an impl block's header is read, since associated types are found through those.
    has_projections: bool,
    /// What has been erased from the type that is being read.
    erased: RefCell<Declared>,
}

/// A type with what its wrappers say.
#[derive(Clone, Default)]
pub struct Declared {
    pub ty: Ty,
    pub sharing: Option<Sharing>,
    /// Whether it is or holds a mutable reference.
    pub borrows: bool,
    /// Whether it is or holds a `Result`.
    pub has_result: bool,
    /// The error of a `Result`.
    pub error: Ty,
    /// Those of the types in it that a lint starts from.
    pub marks: Vec<TypeMark>,
}

#[derive(Clone, Copy)]
pub struct TypeMark {
    pub mark: Mark,
    /// Set if only this part of a tuple has the type.
    pub position: Option<usize>,
}

impl Declared {
    pub fn may_fail(&self) -> bool {
        fn may_be_result(ty: &Ty) -> bool {
            match ty {
                Ty::Many(element) | Ty::Channel(element) => may_be_result(element),
                // A library's alias cannot be looked into.
                Ty::Foreign(chain, arguments) => !arguments.is_empty() || chain.last().ends_with("Result"),
                Ty::Unknown | Ty::Parameter(_) | Ty::Function(..) => true,
                Ty::Twins(all) => all.iter().any(may_be_result),
                Ty::Scalar | Ty::Text | Ty::Own(..) | Ty::Dyn(_) | Ty::Tuple(_) | Ty::Map(_) => false,
            }
        }
        self.has_result || may_be_result(&self.ty)
    }

    /// A handle behind another stays a handle when the outer one is opened.
    fn share(&mut self, sharing: Option<Sharing>) {
        self.sharing = if self.sharing.is_some() && sharing.is_some() {
            Some(Sharing::Connected)
        } else {
            self.sharing.or(sharing)
        };
    }
}

/// What a foreign type is to the search, if a row says.
pub fn known_type(path: &[impl AsRef<str>], arguments: &[Ty]) -> Option<Ty> {
    let argument = |index: usize| arguments.get(index).cloned().unwrap_or_default();
    Some(match LIBRARY.type_row(path)?.family {
        Family::Text => Ty::Text,
        Family::Number => Ty::Scalar,
        Family::List => Ty::many(argument(0)),
        Family::Channel if arguments.len() == 1 => Ty::Channel(Arc::new(argument(0))),
        Family::Map => Ty::Map(Arc::new([argument(0), argument(1)])),
        Family::Function => Ty::Function(Arc::new([argument(0), argument(1)]), 0),
        Family::Wrapper | Family::Guard => argument(0),
        Family::Channel | Family::Environment | Family::Secret | Family::Marker | Family::View => return None,
    })
}

/// Without its `r#`. syn's own `unraw` allocates twice.
pub fn name_of(ident: &syn::Ident) -> SmolStr {
    let name = ident.to_smolstr();
    name.strip_prefix("r#").map(SmolStr::from).unwrap_or(name)
}

pub fn names_of(path: &syn::Path) -> SmallVec<[SmolStr; 3]> {
    path.segments.iter().map(|segment| name_of(&segment.ident)).collect()
}

impl TypeScope<'_> {
    pub fn generic(&self, name: &str) -> Option<&Ty> {
        self.generics.iter().rev().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }

    /// Brings generic parameters into scope, and gives their names.
    pub fn declare(&mut self, generics: &syn::Generics) -> Vec<SmolStr> {
        let names: Vec<SmolStr> = generics.type_params().map(|param| param.ident.to_smolstr()).collect();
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
            let name = param.ident.to_smolstr();
            self.generics.push((name.clone(), Ty::parameter(&name, bound)));
        }
        names
    }

    pub fn without_projections(self) -> Self {
        Self { has_projections: false, ..self }
    }

    pub fn declared(&self, written: &Type) -> Declared {
        self.declared_as(|| self.ty(written))
    }

    pub fn declared_as(&self, read: impl FnOnce() -> Ty) -> Declared {
        let outer = self.erased.take();
        let mut declared = Declared { ty: read(), ..self.erased.replace(outer) };
        if !declared.marks.is_empty() && !declared.ty.is_tuple() {
            declared.marks.iter_mut().for_each(|mark| mark.position = None);
        }
        declared
    }

    pub fn ty(&self, written: &Type) -> Ty {
        match written {
            Type::Reference(reference) => {
                self.erased.borrow_mut().borrows |= reference.mutability.is_some();
                self.ty(&reference.elem)
            }
            Type::Ptr(syn::TypePtr { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => self.ty(elem),
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                Ty::many(self.ty(elem))
            }
            Type::Tuple(tuple) if tuple.elems.is_empty() => Ty::Scalar,
            Type::Tuple(tuple) => {
                Ty::Tuple(tuple.elems.iter().enumerate().map(|(at, part)| self.part(at, part)).collect())
            }
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => self.bounds(bounds),
            Type::FnPtr(function) => self.function(function.inputs.iter(), &function.output),
            Type::Path(syn::TypePath { qself: Some(qself), path, .. }) => {
                self.associated(&self.ty(&qself.ty), &names_of(path).pop().unwrap_or_default())
            }
            Type::Path(written) => self.in_any_build(&names_of(&written.path), self.arguments(&written.path)),
            _ => Ty::Unknown,
        }
    }

    fn part(&self, position: usize, written: &Type) -> Ty {
        let known = self.erased.borrow().marks.len();
        let ty = self.ty(written);
        self.erased.borrow_mut().marks[known..].iter_mut().for_each(|mark| mark.position = Some(position));
        ty
    }

    fn function<'a>(&self, inputs: impl Iterator<Item = &'a syn::NamedArg>, output: &syn::ReturnType) -> Ty {
        let inputs: Vec<_> = inputs.map(|input| self.declared(&input.ty)).collect();
        let lent =
            inputs.iter().zip(0..u8::BITS).fold(0, |lent, (input, index)| lent | u8::from(input.borrows) << index);
        let output =
            if let syn::ReturnType::Type(_, written) = output { self.declared(written).ty } else { Ty::Scalar };
        Ty::Function(inputs.into_iter().map(|input| input.ty).chain([output]).collect(), lent)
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

    /// Of twins, the first.
    pub fn named(&self, path: &[SmolStr], arguments: Vec<Ty>) -> Ty {
        match self.in_any_build(path, arguments) {
            Ty::Twins(all) => all[0].clone(),
            only => only,
        }
    }

    fn in_any_build(&self, path: &[SmolStr], arguments: Vec<Ty>) -> Ty {
        if self.program.sources.has_type() && !path.is_empty() {
            self.note_marks(path);
        }
        if let Some(generic) = path.first().and_then(|first| self.generic(first)) {
            return path[1..].iter().fold(generic.clone(), |ty, name| self.associated(&ty, name));
        }
        let mut found = self.program.resolve(self.module, path, Namespace::Types);
        // The impl blocks and the literals of namesakes that are declared side by side all mean the first.
        found.dedup_by(|later, first| matches!((later, first), (Resolution::Def(one), Resolution::Def(other)) if self.program.are_side_by_side(*one, *other)));
        match found.len() {
            0 | 1 => self.resolved(found.pop(), arguments),
            _ => Ty::any_of(found.into_iter().map(|one| self.resolved(Some(one), arguments.clone()))),
        }
    }

    fn resolved(&self, resolution: Option<Resolution>, arguments: Vec<Ty>) -> Ty {
        match resolution {
            Some(Resolution::Def(def)) => {
                let (declared, mut erased) = (self.program.declared_by(def, arguments), self.erased.borrow_mut());
                erased.share(declared.sharing);
                erased.has_result |= declared.has_result;
                erased.marks.extend(declared.marks);
                (erased.borrows, erased.error) =
                    (erased.borrows || declared.borrows, declared.error.or(erased.error.clone()));
                declared.ty
            }
            Some(Resolution::Foreign(path)) => {
                if let Some(row) = LIBRARY.type_row(&path) {
                    let (mut erased, is_channel) = (self.erased.borrow_mut(), row.family == Family::Channel);
                    erased.share(row.is_shared.then_some(if is_channel {
                        Sharing::Connected
                    } else {
                        Sharing::Shared
                    }));
                    erased.borrows |= row.family == Family::Guard;
                    if path.last().is_some_and(|name| name == "Result") {
                        erased.has_result = true;
                        erased.error = arguments.get(1).cloned().unwrap_or_default();
                    }
                }
                known_type(&path, &arguments).unwrap_or_else(|| Ty::Foreign(Chain::of_path(&path), arguments.into()))
            }
            _ => Ty::Unknown,
        }
    }

    fn note_marks(&self, path: &[SmolStr]) {
        let of_def = |def: DefId| self.program.qualified_name(def.function()).segments();
        let names = match (self.generic(&path[0]), self.program.resolve(self.module, path, Namespace::Types).first()) {
            (Some(Ty::Own(def, _)), _) if path.len() == 1 => of_def(*def),
            (None, Some(Resolution::Def(def))) => of_def(*def),
            (None, Some(Resolution::Foreign(path))) => path.iter().map(|name| Name::from(name.as_str())).collect(),
            _ => return,
        };
        let marks = self.program.sources.of_type(&names).map(|mark| TypeMark { mark, position: None });
        self.erased.borrow_mut().marks.extend(marks);
    }

    fn is_self(&self, def: DefId) -> bool {
        matches!(self.generic("Self"), Some(Ty::Own(own, _)) if *own == def)
    }

    fn associated(&self, ty: &Ty, name: &str) -> Ty {
        let program = self.program;
        let owners = match ty.bounded() {
            _ if !self.has_projections => Vec::new(),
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
                Some(Resolution::Foreign(path)) => match LIBRARY.type_row(&path).map(|row| row.family) {
                    Some(Family::Wrapper) => described = argument(),
                    Some(Family::List) => described = Ty::many(argument()),
                    Some(Family::Marker | Family::View) => {}
                    _ => foreign.extend(path),
                },
                _ => {}
            }
        }
        match (own.is_empty(), foreign.is_empty()) {
            (false, _) => Ty::Dyn(own.into()),
            (_, false) => described.or(Ty::Foreign(Chain::of_path(&foreign), Arc::new([]))),
            _ => described,
        }
    }
}

impl Program {
    /// The scope of a definition, with the generics of the block around it.
    pub(crate) fn type_scope(&self, def: DefId) -> TypeScope<'_> {
        let def = &self.defs[def];
        let generics = def.owner.map(|owner| self.header(owner).generics.clone()).unwrap_or_default();
        TypeScope {
            program: self,
            module: def.scope,
            owner: def.owner,
            generics,
            has_projections: true,
            erased: RefCell::default(),
        }
    }
}
