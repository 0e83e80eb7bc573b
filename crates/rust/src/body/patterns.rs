//! A pattern takes parts of a value, exactly as field accesses do.

use smol_str::{SmolStr, ToSmolStr};
use syn::Pat;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{LocalId, Lowering, NodeId, Op, Step};
use crate::syntax::Span;
use crate::types::{Passing, Shape, Ty, names_shared};

impl Lowering<'_> {
    pub(super) fn bind(&mut self, pattern: &Pat, value: NodeId) {
        self.bind_from(LocalId(self.body.locals.len() as u32), pattern, value);
    }

    /// Binds under a written type.
    pub(super) fn bind_as(&mut self, pattern: &Pat, value: NodeId, written: &syn::Type) {
        let first = self.body.locals.len();
        let value = self.retyped(value, self.types.ty(written).or(self.ty(value)));
        self.bind(pattern, value);
        if written.span().source_text().is_some_and(|text| names_shared(&text)) {
            self.body.locals[first..].iter_mut().for_each(|local| local.passing = Passing::Shared);
        }
    }

    /// `first` is the first local of the whole pattern, whose alternatives bind the same names.
    fn bind_from(&mut self, first: LocalId, pattern: &Pat, value: NodeId) {
        match pattern {
            Pat::Ident(named) => {
                self.bind_name(first, named, value);
                named.subpat.iter().for_each(|(_, inner)| self.bind_from(first, inner, value));
            }
            Pat::Type(typed) => self.bind_as(&typed.pat, value, &typed.ty),
            Pat::Reference(syn::PatReference { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.bind_from(first, pat, value)
            }
            Pat::Guard(guarded) => {
                self.bind_from(first, &guarded.pat, value);
                self.expression(&guarded.guard);
            }
            Pat::Or(alternatives) => alternatives.cases.iter().for_each(|case| self.bind_from(first, case, value)),
            Pat::Slice(slice) => {
                let element = self.retyped(value, self.ty(value).element());
                slice.elems.iter().for_each(|inner| self.bind_from(first, inner, element));
            }
            Pat::Tuple(tuple) => {
                for (index, inner) in positions(&tuple.elems, None) {
                    let part = self.member(value, &index.to_smolstr(), self.body.nodes[value].at);
                    self.bind_from(first, inner, part);
                }
            }
            Pat::TupleStruct(tuple) if tuple.path.is_ident("Err") => {
                // An error does not hold what the success would have.
                let error = self.constant(Ty::Unknown);
                tuple.elems.iter().for_each(|inner| self.bind_from(first, inner, error));
            }
            Pat::TupleStruct(tuple) => {
                let (shape, at) = (self.shape_named(&tuple.path), self.last_span(&tuple.path));
                let count = shape.and_then(|shape| {
                    Some(self.program.layout(shape.def).variants.get(shape.variant as usize)?.1.len())
                });
                for (index, inner) in positions(&tuple.elems, count) {
                    let part = self.payload(value, shape, &index.to_smolstr(), at);
                    self.bind_from(first, inner, part);
                }
            }
            Pat::Struct(written) => {
                let shape = self.shape_named(&written.path);
                for field in &written.fields {
                    let (name, at) = self.member_name(&field.member);
                    let part = self.payload(value, shape, &name, at);
                    self.bind_from(first, &field.pat, part);
                }
            }
            _ => {}
        }
    }

    fn bind_name(&mut self, first: LocalId, named: &syn::PatIdent, value: NodeId) {
        let (name, at): (SmolStr, _) = (named.ident.unraw().to_smolstr(), self.span(named.ident.span()));
        match self.lookup(&name).filter(|&local| local >= first) {
            // `None`, or a constant.
            _ if name.starts_with(char::is_uppercase) => {}
            Some(local) => {
                self.add(Op::Bind(local, value), Ty::Scalar, at);
                self.body.locals[local].values.push(value);
            }
            None => {
                let local = self.declare(name, at, value);
                self.body.locals[local].is_mutable = named.mutability.is_some() && named.by_ref.is_none();
            }
        }
    }

    /// The variants without fields that an arm is sure to take, `None` among them for all. `None` if that is in doubt.
    pub(super) fn unit_variants(&self, arm: &syn::Arm) -> Option<Vec<Option<Shape>>> {
        let cases = if let Pat::Or(all) = &arm.pat { all.cases.iter().collect() } else { vec![&arm.pat] };
        let with_no_fields = cases.into_iter().filter(|case| !matches!(case, Pat::TupleStruct(_) | Pat::Struct(_)));
        let variants = with_no_fields.map(|case| match case {
            Pat::Wild(_) => Some(None),
            Pat::Path(written) => self.shape_named(&written.path).map(Some),
            _ => None,
        });
        variants.collect::<Option<_>>().filter(|_| arm.attrs.is_empty())
    }

    /// A foreign variant, such as `Some`, holds the whole of the value.
    fn payload(&mut self, value: NodeId, shape: Option<Shape>, name: &str, at: Span) -> NodeId {
        match shape.and_then(|shape| self.program.field(shape, name)) {
            Some(field) => {
                self.add(Op::Part(value, Step::Field(field)), self.program.field_type(field, &self.ty(value)), at)
            }
            None => value,
        }
    }
}

/// Each element with its position. What follows `..` counts from the end, if the length is known.
fn positions<'a>(elements: impl IntoIterator<Item = &'a Pat>, length: Option<usize>) -> Vec<(usize, &'a Pat)> {
    let elements: Vec<_> = elements.into_iter().collect();
    let rest = elements.iter().position(|element| matches!(element, Pat::Rest(_))).unwrap_or(elements.len());
    let shift = |index: usize| (index + length.unwrap_or(elements.len())).saturating_sub(elements.len());
    elements
        .iter()
        .enumerate()
        .map(|(index, &element)| (if index > rest { shift(index) } else { index }, element))
        .collect()
}
