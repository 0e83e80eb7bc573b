//! What a function takes and gives. It is parsed once, for its callers and for its own body.

use std::ops::Range;

use ruling_ir::{Access, Mutability, Sharing};
use smol_str::SmolStr;
use syn::spanned::Spanned;

use super::{Declared, Substitution, Ty, TypeMark, TypeScope, name_of};
use crate::program::{DefId, Program};
use crate::syntax::{ItemKind, without_test_code};

/// A value has one too: no parameters, and its type as the output.
#[derive(Default)]
pub struct Signature {
    pub generics: Vec<SmolStr>,
    /// What those add to the scope of its body. `None` if it does not parse.
    pub bounds: Option<Substitution>,
    /// `self` is the first.
    pub parameters: Vec<Parameter>,
    pub output: Declared,
}

pub struct Parameter {
    pub name: SmolStr,
    pub binding: Binding,
    /// Its name or its pattern, counted from the start of the header. An edit may move that and keep the signature.
    pub bytes: Range<usize>,
    pub ty: Ty,
    /// The error of a `Result`.
    pub error: Ty,
    pub access: Access,
    pub sharing: Option<Sharing>,
    pub may_fail: bool,
    /// Whether it is or holds a mutable reference.
    pub borrows: bool,
    /// By its type.
    pub marks: Vec<TypeMark>,
}

/// How a parameter becomes the locals of a body.
#[derive(Clone, Copy)]
pub enum Binding {
    Receiver(Mutability),
    Name(Mutability),
    Pattern,
}

impl Signature {
    pub fn has_receiver(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.name == "self")
    }
}

impl Program {
    pub(crate) fn signature(&self, def: DefId) -> &Signature {
        self.caches.types.signatures.get_or(def, || self.signature_in(self.type_scope(def), def).unwrap_or_default())
    }

    pub(crate) fn signature_in(&self, mut scope: TypeScope, def: DefId) -> Option<Signature> {
        let header = without_test_code(self.defs[def].text(&self.defs[def].item.header));
        if self.defs[def].item.kind == ItemKind::Value {
            let output = scope.declared(&syn::parse_str(header.split_once(':')?.1).ok()?);
            return Some(Signature { output, ..Signature::default() });
        }
        let written: syn::Signature = syn::parse_str(&header).ok()?;
        let (around, generics) = (scope.generics.len(), scope.declare(&written.generics));
        let parameters = written.inputs.iter().map(|input| scope.parameter(input)).collect();
        let output = match &written.output {
            syn::ReturnType::Type(_, written) => scope.declared(written),
            syn::ReturnType::Default => Declared { ty: Ty::Scalar, ..Declared::default() },
        };
        Some(Signature { generics, bounds: Some(scope.generics.split_off(around)), parameters, output })
    }
}

impl TypeScope<'_> {
    fn parameter(&self, input: &syn::FnArg) -> Parameter {
        let (declared, reference) = match input {
            syn::FnArg::Receiver(receiver) => {
                let own = self.declared_as(|| {
                    self.generic("Self").map(|_| self.named(&["Self".into()], Vec::new())).unwrap_or_default()
                });
                match &receiver.kind {
                    syn::ReceiverKind::Reference(_, _, mutability) => (own, Some(mutability.is_some())),
                    syn::ReceiverKind::Typed(_, written) => (own, self.declared(written).borrows.then_some(true)),
                    _ => (own, None),
                }
            }
            syn::FnArg::Typed(typed) => {
                let reference =
                    if let syn::Type::Reference(to) = &*typed.ty { Some(to.mutability.is_some()) } else { None };
                (self.declared(&typed.ty), reference)
            }
        };
        let (name, binding, at) = binding_of(input);
        let (may_fail, Declared { ty, error, sharing, borrows, marks, .. }) = (declared.may_fail(), declared);
        let is_plain = matches!(&ty, Ty::Text | Ty::Scalar)
            || matches!(&ty, Ty::Many(item) if matches!(**item, Ty::Text | Ty::Scalar));
        let access = match reference {
            // A pattern takes a reference apart, and leaves no variable to hand back.
            Some(true) if name != "_" => Access::Changes,
            _ if is_plain && sharing.is_none() && !borrows => Access::Plain,
            Some(false) => Access::Reads,
            _ => Access::Takes,
        };
        let (bytes, borrows) = (at.byte_range(), borrows || reference == Some(true));
        Parameter { name, binding, bytes, ty, error, access, sharing, may_fail, marks, borrows }
    }
}

fn binding_of(input: &syn::FnArg) -> (SmolStr, Binding, proc_macro2::Span) {
    let mutability = |written: Option<syn::Token![mut]>| written.map_or(Mutability::Fixed, |_| Mutability::Mutable);
    match input {
        syn::FnArg::Receiver(own) => {
            ("self".into(), Binding::Receiver(mutability(own.mutability)), own.self_token.span)
        }
        syn::FnArg::Typed(typed) => match &*typed.pat {
            syn::Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, mutability: written, ident, .. }) => {
                (name_of(ident), Binding::Name(mutability(*written)), ident.span())
            }
            syn::Pat::Ident(named) => (name_of(&named.ident), Binding::Pattern, named.span()),
            pattern => ("_".into(), Binding::Pattern, pattern.span()),
        },
    }
}
