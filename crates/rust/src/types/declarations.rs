//! Signatures, fields and impl headers, each parsed when it is first needed.

use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Substitution, Ty, TypeScope, names_of, names_shared};
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::ItemKind;

/// A value has one too: no parameters, and its type as the output.
#[derive(Default)]
pub struct Signature {
    pub generics: Vec<SmolStr>,
    /// `self` is the first.
    pub parameters: Vec<Parameter>,
    pub output: Ty,
    /// Whether the output is text or a number through which nothing can be written.
    pub gives_plain_data: bool,
}

pub struct Parameter {
    pub name: SmolStr,
    pub ty: Ty,
    pub passing: Passing,
    /// The function that serde fills a missing field from.
    pub default: Option<Vec<SmolStr>>,
}

/// Whether what is written to a value can be seen through other names for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Passing {
    Owned,
    /// `&mut`, or a lock's guard.
    Borrowed,
    /// Every copy leads to the same cell or signal.
    Shared,
    /// A channel's end or a callback, which stays shared even when it is taken out of a cell.
    Connected,
}

impl Signature {
    pub fn has_receiver(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.name == "self")
    }
}

/// A struct, or one variant of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub def: DefId,
    pub variant: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub shape: Shape,
    pub index: u16,
}

#[derive(Default)]
pub struct Layout {
    generics: Vec<SmolStr>,
    /// A struct has one, under its own name. The fields of a tuple are named by their positions.
    pub variants: Vec<(SmolStr, Vec<Parameter>)>,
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
    pub(crate) fn signature(&self, def: DefId) -> Rc<Signature> {
        self.caches.types.signatures.get_or(def, || Rc::new(self.read_signature(def).unwrap_or_default()))
    }

    fn read_signature(&self, def: DefId) -> Option<Signature> {
        let (header, mut scope) = (self.defs[def].text(&self.defs[def].item.header), self.type_scope(def));
        if self.defs[def].item.kind == ItemKind::Value {
            let output = scope.ty(&syn::parse_str(header.split_once(':')?.1).ok()?);
            return Some(Signature { output, ..Signature::default() });
        }
        let written: syn::Signature = syn::parse_str(header).ok()?;
        let generics = scope.declare(&written.generics);
        let parameters = written.inputs.iter().map(|input| match input {
            syn::FnArg::Receiver(receiver) => {
                let is_borrowed = matches!(receiver.kind, syn::ReceiverKind::Reference(_, _, Some(_)));
                let passing = if is_borrowed { Passing::Borrowed } else { Passing::Owned };
                Parameter {
                    name: "self".into(),
                    ty: scope.generic("Self").cloned().unwrap_or_default(),
                    passing,
                    default: None,
                }
            }
            syn::FnArg::Typed(typed) => {
                let name =
                    if let syn::Pat::Ident(pat) = &*typed.pat { pat.ident.unraw().to_smolstr() } else { "_".into() };
                Parameter { name, ty: scope.ty(&typed.ty), passing: scope.passing(&typed.ty, header), default: None }
            }
        });
        let (parameters, output) = (parameters.collect(), scope.output(&written.output));
        let gives_plain_data = matches!(output.element(), Ty::Text | Ty::Scalar)
            && matches!(&written.output, syn::ReturnType::Type(_, ty) if scope.passing(ty, header) == Passing::Owned)
            && !["Guard", "Mut", "Entity"].iter().any(|access| header.contains(access));
        Some(Signature { generics, parameters, output, gives_plain_data })
    }

    pub(crate) fn layout(&self, def: DefId) -> Rc<Layout> {
        self.caches.types.layouts.get_or(def, || Rc::new(self.read_layout(def).unwrap_or_default()))
    }

    fn read_layout(&self, def: DefId) -> Option<Layout> {
        let (item, mut scope) = (&self.defs[def].item, self.type_scope(def));
        let text = self.defs[def].text(&(item.header.start..item.whole.end));
        let written: syn::DeriveInput = syn::parse_str(text).ok()?;
        let generics = scope.declare(&written.generics);
        scope.generics.push(("Self".into(), Ty::Own(def, Rc::new([]))));
        let fields = |fields: &syn::Fields| {
            let described = fields.iter().enumerate().map(|(index, field)| Parameter {
                name: field.ident.as_ref().map_or(index.to_smolstr(), |name| name.unraw().to_smolstr()),
                ty: scope.ty(&field.ty),
                passing: scope.passing(&field.ty, text),
                default: serde_default(field),
            });
            described.collect()
        };
        let variants = match &written.data {
            syn::Data::Struct(data) => vec![(item.name.clone(), fields(&data.fields))],
            syn::Data::Enum(data) => {
                data.variants.iter().map(|one| (one.ident.to_smolstr(), fields(&one.fields))).collect()
            }
            syn::Data::Union(_) => Vec::new(),
        };
        Some(Layout { generics, variants })
    }

    pub(crate) fn shape(&self, def: DefId, variant: Option<&str>) -> Option<Shape> {
        let item = &self.defs[def].item;
        let variant = match (item.kind, variant) {
            (ItemKind::Struct, None) => 0,
            (ItemKind::Enum, Some(name)) => item.members.iter().position(|member| member == name)?,
            _ => return None,
        };
        Some(Shape { def, variant: variant.try_into().ok()? })
    }

    pub(crate) fn field(&self, shape: Shape, name: &str) -> Option<Field> {
        let index = self
            .layout(shape.def)
            .variants
            .get(shape.variant as usize)?
            .1
            .iter()
            .position(|field| field.name == name)?;
        Some(Field { shape, index: index.try_into().ok()? })
    }

    pub(crate) fn with_field<T>(&self, field: Field, read: impl FnOnce(&Parameter) -> T) -> T {
        read(&self.layout(field.shape.def).variants[field.shape.variant as usize].1[field.index as usize])
    }

    /// A field's type in a value of the type `holder`.
    pub(crate) fn field_type(&self, field: Field, holder: &Ty) -> Ty {
        let arguments = if let Ty::Own(_, arguments) = holder.bounded() { arguments.to_vec() } else { Vec::new() };
        let known = self.layout(field.shape.def).generics.iter().cloned().zip(arguments).collect();
        self.with_field(field, |field| field.ty.substitute(&known))
    }

    /// The type of a value that is built from fields of these types.
    pub(crate) fn built_type(&self, def: DefId, fields: impl Iterator<Item = (Field, Ty)>) -> Ty {
        let (layout, mut known) = (self.layout(def), Substitution::new());
        if !layout.generics.is_empty() {
            fields.for_each(|(field, actual)| self.with_field(field, |field| field.ty.unify(&actual, &mut known)));
        }
        Ty::Own(def, layout.generics.iter().map(|name| Ty::parameter(name, Ty::Unknown).substitute(&known)).collect())
    }

    pub(crate) fn header(&self, def: DefId) -> Rc<Header> {
        self.caches.types.headers.get_or_cycle(def, || Rc::new(self.read_header(def).unwrap_or_default()))
    }

    fn read_header(&self, def: DefId) -> Option<Header> {
        let text = format!("{}\n{{}}", self.defs[def].text(&self.defs[def].item.header));
        let mut scope = self.type_scope(def);
        let (self_ty, implements, trait_name) = if self.defs[def].item.kind == ItemKind::Trait {
            let written: syn::ItemTrait = syn::parse_str(&text).ok()?;
            scope.declare(&written.generics);
            (Ty::parameter("Self", Ty::Dyn(Rc::new([def]))), scope.bounds(&written.supertraits), None)
        } else {
            let written: syn::ItemImpl = syn::parse_str(&text).ok()?;
            scope.declare(&written.generics);
            let mut path = written.trait_.map(|(path, _)| names_of(&path));
            let implements = path.as_ref().map(|path| scope.named(path, Vec::new())).unwrap_or_default();
            (scope.ty(&written.self_ty), implements, path.as_mut().and_then(Vec::pop))
        };
        scope.generics.push(("Self".into(), self_ty.clone()));
        Some(Header { generics: scope.generics, self_ty, implements, trait_name })
    }
}

impl TypeScope<'_> {
    fn passing(&self, ty: &syn::Type, source: &str) -> Passing {
        let written = source.get(ty.span().byte_range()).unwrap_or_default();
        let is_shared_alias =
            |name: &str| match self.program.resolve(self.module, &[name.into()], Namespace::Types).first() {
                Some(Resolution::Def(def)) => {
                    self.program.defs[*def].item.kind == ItemKind::Alias
                        && names_shared(self.program.defs[*def].whole_text())
                }
                _ => false,
            };
        let mut names =
            written.split(|c: char| !c.is_alphanumeric()).filter(|name| name.starts_with(char::is_uppercase));
        if names_shared(written) || names.any(is_shared_alias) {
            Passing::Shared
        } else if written.contains("mut ") {
            Passing::Borrowed
        } else {
            Passing::Owned
        }
    }
}

fn serde_default(field: &syn::Field) -> Option<Vec<SmolStr>> {
    let lists = field
        .attrs
        .iter()
        .filter_map(|attribute| attribute.meta.require_list().ok().filter(|list| list.path.is_ident("serde")));
    let mut from_key = lists
        .flat_map(|list| list.tokens.clone())
        .map(|token| token.to_string())
        .skip_while(|token| token != "default");
    (from_key.nth(1)? == "=").then_some(())?;
    Some(from_key.next()?.trim_matches('"').split("::").map(SmolStr::from).collect())
}
