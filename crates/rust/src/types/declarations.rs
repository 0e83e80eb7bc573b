//! Fields and impl headers, each parsed when it is first needed.

use std::sync::{Arc, LazyLock};

use ruling_ir::{Field, Holder, Mark, without_cycle};
use smol_str::{SmolStr, ToSmolStr};

use super::attributes::{FieldAttributes, Templates, arguments_of};
use super::wire::{Keys, Naming};
use super::{Declared, Substitution, Ty, name_of, names_of};
use crate::program::{DefId, Program};
use crate::syntax::{ItemKind, without_comments};

#[derive(Default)]
pub struct Layout {
    generics: Vec<SmolStr>,
    /// A struct has one, under its own name.
    pub variants: Vec<(SmolStr, Vec<DeclaredField>)>,
    pub derives: Vec<SmolStr>,
}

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

    pub fn field(&self, holder: Holder, name: &str) -> Option<&DeclaredField> {
        self.fields_of(holder).iter().find(|declared| declared.field.name == name)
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
    pub(crate) fn layout(&self, def: DefId) -> &Layout {
        self.caches.types.layouts.get_or(def, || self.read_layout(def).unwrap_or_default())
    }

    fn read_layout(&self, def: DefId) -> Option<Layout> {
        let (item, mut scope) = (&self.defs[def].item, self.type_scope(def));
        let written: syn::DeriveInput = syn::parse_str(&without_comments(self.defs[def].whole_text())).ok()?;
        let generics = scope.declare(&written.generics);
        scope.generics.push(("Self".into(), Ty::Own(def, Arc::default())));
        let fields = |fields: &syn::Fields, variant: usize, of_variant: Option<&syn::Variant>| {
            let around = [of_variant.map_or(&[][..], |one| &one.attrs), &written.attrs];
            let (templates, naming) = (Templates::of(around), Naming::of(of_variant, &written.attrs));
            let described = fields.iter().enumerate().map(|(index, field)| {
                let declared = scope.declared(&field.ty);
                let (may_fail, Declared { ty, sharing, borrows, marks, .. }) = (declared.may_fail(), declared);
                let name = field.ident.as_ref().map_or(index.to_smolstr(), name_of);
                let mut attributes = FieldAttributes::read(&name, &field.attrs, &templates);
                attributes.debugged_as.take_if(|_| ty.is_secret());
                DeclaredField {
                    field: Field { holder: Some(def.holder(variant)), sharing, ..Field::named(name.as_str().into()) },
                    keys: naming.keys_of(field),
                    ty,
                    borrows,
                    may_fail,
                    is_target_of_deref: field.attrs.iter().any(|attribute| attribute.path().is_ident("deref")),
                    marks: marks.iter().map(|one| one.mark).collect(),
                    attributes,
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
                .map(|(index, one)| (name_of(&one.ident), fields(&one.fields, index, Some(one))))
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
    pub(crate) fn field(&self, holder: Holder, name: &str, ty: &Ty) -> Option<(&DeclaredField, Ty)> {
        let layout = self.layout(DefId::of_holder(holder));
        let declared = layout.field(holder, name)?;
        let arguments = if let Ty::Own(_, arguments) = ty.bounded() { &arguments[..] } else { &[] };
        let known = layout.generics.iter().cloned().zip(arguments.iter().cloned()).collect();
        Some((declared, declared.ty.substitute(&known)))
    }

    pub(crate) fn declared_field(&self, field: Field) -> Option<&DeclaredField> {
        let holder = field.holder?;
        self.layout(DefId::of_holder(holder)).field(holder, &field.name)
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

    pub(crate) fn header(&self, def: DefId) -> &Header {
        static UNKNOWN: LazyLock<Header> = LazyLock::new(Header::default);
        let headers = &self.caches.types.headers;
        let read =
            || without_cycle(headers, &def, || headers.get_or(def, || self.read_header(def).unwrap_or_default()));
        headers.get(def).or_else(read).unwrap_or(&UNKNOWN)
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
            (scope.ty(&written.self_ty).twins()[0].clone(), implements, path.as_mut().and_then(|path| path.pop()))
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
