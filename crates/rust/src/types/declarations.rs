//! Signatures, fields and impl headers, each parsed when it is first needed.

use std::sync::Arc;

use ruling_ir::{Access, Field, Holder, Mark, Sharing};
use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;

use super::attributes::{FieldAttributes, arguments_of};
use super::wire::Keys;
use super::{Declared, Substitution, Ty, TypeMark, TypeScope, names_of};
use crate::program::{DefId, Program};
use crate::syntax::{ItemKind, without_test_code};

/// A value has one too: no parameters, and its type as the output.
#[derive(Default)]
pub struct Signature {
    pub generics: Vec<SmolStr>,
    /// `self` is the first.
    pub parameters: Vec<Parameter>,
    pub output: Declared,
}

pub struct Parameter {
    pub name: SmolStr,
    pub ty: Ty,
    pub access: Access,
    pub sharing: Option<Sharing>,
    pub may_fail: bool,
    /// Whether it is or holds a mutable reference.
    pub borrows: bool,
    /// By its type.
    pub marks: Vec<TypeMark>,
}

impl Signature {
    pub fn has_receiver(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.name == "self")
    }
}

#[derive(Default)]
pub struct Layout {
    generics: Vec<SmolStr>,
    /// A struct has one, under its own name.
    pub variants: Vec<(SmolStr, Vec<DeclaredField>)>,
    pub derives: Vec<SmolStr>,
}

#[derive(Clone)]
pub struct DeclaredField {
    pub field: Field,
    pub ty: Ty,
    pub borrows: bool,
    pub may_fail: bool,
    pub is_target_of_deref: bool,
    pub attributes: FieldAttributes,
    pub keys: Keys,
    /// By its type.
    pub marks: Vec<Mark>,
}

impl Layout {
    pub fn fields(&self) -> impl Iterator<Item = &DeclaredField> {
        self.variants.iter().flat_map(|variant| &variant.1)
    }

    pub fn fields_of(&self, holder: Holder) -> &[DeclaredField] {
        self.variants.get(usize::from(holder.variant)).map_or(&[], |variant| &variant.1)
    }
}

/// The head of an impl block or a trait.
#[derive(Default)]
pub struct Header {
    /// With `Self`.
    pub generics: Substitution,
    pub self_ty: Ty,
    /// The trait that an impl block implements, or a trait's supertraits.
    pub implements: Ty,
    pub trait_name: Option<SmolStr>,
}

impl Program {
    pub(crate) fn signature(&self, def: DefId) -> Arc<Signature> {
        self.caches.types.signatures.get_or(def, || Arc::new(self.read_signature(def).unwrap_or_default()))
    }

    fn read_signature(&self, def: DefId) -> Option<Signature> {
        let (header, mut scope) =
            (without_test_code(self.defs[def].text(&self.defs[def].item.header)), self.type_scope(def));
        if self.defs[def].item.kind == ItemKind::Value {
            let output = scope.declared(&syn::parse_str(header.split_once(':')?.1).ok()?);
            return Some(Signature { output, ..Signature::default() });
        }
        let written: syn::Signature = syn::parse_str(&header).ok()?;
        let generics = scope.declare(&written.generics);
        let parameters = written.inputs.iter().map(|input| scope.parameter(input)).collect();
        let output = match &written.output {
            syn::ReturnType::Type(_, written) => scope.declared(written),
            syn::ReturnType::Default => Declared { ty: Ty::Scalar, ..Declared::default() },
        };
        Some(Signature { generics, parameters, output })
    }

    pub(crate) fn layout(&self, def: DefId) -> Arc<Layout> {
        self.caches.types.layouts.get_or(def, || Arc::new(self.read_layout(def).unwrap_or_default()))
    }

    fn read_layout(&self, def: DefId) -> Option<Layout> {
        let (item, mut scope) = (&self.defs[def].item, self.type_scope(def));
        let written: syn::DeriveInput = syn::parse_str(&without_test_code(self.defs[def].whole_text())).ok()?;
        let generics = scope.declare(&written.generics);
        scope.generics.push(("Self".into(), Ty::Own(def, Arc::default())));
        let fields = |fields: &syn::Fields, variant: usize, of_variant: Option<&syn::Variant>| {
            let around = &[of_variant.map_or(&[][..], |one| &one.attrs), &written.attrs].concat();
            let described = fields.iter().enumerate().map(|(index, field)| {
                let declared = scope.declared(&field.ty);
                let (may_fail, Declared { ty, sharing, borrows, marks, .. }) = (declared.may_fail(), declared);
                let name = field.ident.as_ref().map_or(index.to_smolstr(), |name| name.unraw().to_smolstr());
                DeclaredField {
                    field: Field { holder: Some(def.holder(variant)), sharing, ..Field::named(name.as_str().into()) },
                    keys: Keys::of(field, of_variant, &written.attrs),
                    ty,
                    borrows,
                    may_fail,
                    is_target_of_deref: field.attrs.iter().any(|attribute| attribute.path().is_ident("deref")),
                    marks: marks.iter().map(|one| one.mark).collect(),
                    attributes: FieldAttributes::read(&name, &field.attrs, around),
                }
            });
            let mut described: Vec<_> = described.collect();
            if fields.iter().any(|field| field.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"))) {
                join_twins(&mut described);
            }
            described
        };
        let variants = match &written.data {
            syn::Data::Struct(data) => vec![(item.name.clone(), fields(&data.fields, 0, None))],
            syn::Data::Enum(data) => data
                .variants
                .iter()
                .enumerate()
                .map(|(index, one)| (one.ident.unraw().to_smolstr(), fields(&one.fields, index, Some(one))))
                .collect(),
            syn::Data::Union(_) => Vec::new(),
        };
        let mut derives = arguments_of(&written.attrs, "derive");
        derives.retain(|word| word.starts_with(char::is_uppercase));
        Some(Layout { generics, variants, derives })
    }

    /// A struct, or one variant of an enum.
    pub(crate) fn holder(&self, def: DefId, variant: Option<&str>) -> Option<Holder> {
        let item = &self.defs[def].item;
        match (item.kind, variant) {
            (ItemKind::Struct, None) => Some(def.holder(0)),
            (ItemKind::Enum, Some(name)) => Some(def.holder(item.members.iter().position(|member| member == name)?)),
            _ => None,
        }
    }

    /// A field, with its type in a value of the type `ty`.
    pub(crate) fn field(&self, holder: Holder, name: &str, ty: &Ty) -> Option<(DeclaredField, Ty)> {
        let layout = self.layout(DefId::of_holder(holder));
        let declared = layout.fields_of(holder).iter().find(|declared| declared.field.name == name)?;
        let arguments = if let Ty::Own(_, arguments) = ty.bounded() { &arguments[..] } else { &[] };
        let known = layout.generics.iter().cloned().zip(arguments.iter().cloned()).collect();
        Some((declared.clone(), declared.ty.substitute(&known)))
    }

    pub(crate) fn declared_field(&self, field: Field) -> Option<DeclaredField> {
        Some(self.field(field.holder?, &field.name, &Ty::Unknown)?.0)
    }

    /// The type of a value that is built from fields of these types.
    pub(crate) fn built_type(&self, def: DefId, fields: impl Iterator<Item = (Field, Ty)>) -> Ty {
        let (layout, mut known) = (self.layout(def), Substitution::new());
        if !layout.generics.is_empty() {
            let declared = fields.filter_map(|(field, actual)| Some((self.declared_field(field)?, actual)));
            declared.for_each(|(declared, actual)| declared.ty.unify(&actual, &mut known));
        }
        Ty::Own(def, layout.generics.iter().map(|name| Ty::parameter(name, Ty::Unknown).substitute(&known)).collect())
    }

    pub(crate) fn header(&self, def: DefId) -> Arc<Header> {
        self.caches
            .types
            .headers
            .get_or_cycle(def, || Arc::new(self.read_header(def).unwrap_or_default()))
            .unwrap_or_default()
    }

    fn read_header(&self, def: DefId) -> Option<Header> {
        let text = format!("{}\n{{}}", self.defs[def].text(&self.defs[def].item.header));
        let mut scope = self.type_scope(def).without_projections();
        let (self_ty, implements, trait_name) = if self.defs[def].item.kind == ItemKind::Trait {
            let written: syn::ItemTrait = syn::parse_str(&text).ok()?;
            scope.declare(&written.generics);
            (Ty::parameter("Self", Ty::Dyn(Arc::new([def]))), scope.bounds(&written.supertraits), None)
        } else {
            let written: syn::ItemImpl = syn::parse_str(&text).ok()?;
            scope.declare(&written.generics);
            let mut path = written.trait_.map(|(path, _)| names_of(&path));
            let implements = path.as_ref().map(|path| scope.named(path, Vec::new())).unwrap_or_default();
            (scope.ty(&written.self_ty).twins()[0].clone(), implements, path.as_mut().and_then(Vec::pop))
        };
        scope.generics.push(("Self".into(), self_ty.clone()));
        Some(Header { generics: scope.generics, self_ty, implements, trait_name })
    }
}

/// Makes one field of those that have one name under different `cfg`s.
fn join_twins(fields: &mut Vec<DeclaredField>) {
    for twin in std::mem::take(fields) {
        let Some(first) = fields.iter_mut().find(|first| first.field.name == twin.field.name) else {
            fields.push(twin);
            continue;
        };
        first.ty = Ty::any_of([first.ty.clone(), twin.ty]);
        first.field.sharing = first.field.sharing.or(twin.field.sharing);
        (first.borrows, first.may_fail) = (first.borrows || twin.borrows, first.may_fail || twin.may_fail);
        first.marks.extend(twin.marks);
    }
}

impl TypeScope<'_> {
    pub fn parameter(&self, input: &syn::FnArg) -> Parameter {
        let (name, declared, reference) = match input {
            syn::FnArg::Receiver(receiver) => {
                let own = self.declared_as(|| {
                    self.generic("Self").map(|_| self.named(&["Self".into()], Vec::new())).unwrap_or_default()
                });
                match &receiver.kind {
                    syn::ReceiverKind::Reference(_, _, mutability) => ("self".into(), own, Some(mutability.is_some())),
                    syn::ReceiverKind::Typed(_, written) => {
                        ("self".into(), own, self.declared(written).borrows.then_some(true))
                    }
                    _ => ("self".into(), own, None),
                }
            }
            syn::FnArg::Typed(typed) => {
                let name =
                    if let syn::Pat::Ident(pat) = &*typed.pat { pat.ident.unraw().to_smolstr() } else { "_".into() };
                let reference =
                    if let syn::Type::Reference(to) = &*typed.ty { Some(to.mutability.is_some()) } else { None };
                (name, self.declared(&typed.ty), reference)
            }
        };
        let (may_fail, Declared { ty, sharing, borrows, marks, .. }) = (declared.may_fail(), declared);
        let is_plain = matches!(&ty, Ty::Text | Ty::Scalar)
            || matches!(&ty, Ty::Many(item) if matches!(**item, Ty::Text | Ty::Scalar));
        let access = match reference {
            // A pattern takes a reference apart, and leaves no variable to hand back.
            Some(true) if name != "_" => Access::Changes,
            _ if is_plain && sharing.is_none() && !borrows => Access::Plain,
            Some(false) => Access::Reads,
            _ => Access::Takes,
        };
        Parameter { name, ty, access, sharing, may_fail, marks, borrows: borrows || reference == Some(true) }
    }
}
