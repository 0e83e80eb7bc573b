//! Expressions that make a value.

use ruling_ir::{Field, Form, Holder, NodeId, Op, Operand, Owner, Property, Span};
use smol_str::SmolStr;
use syn::Expr;

use super::Lowering;
use crate::program::DefId;
use crate::types::{Ty, names_of};

/// A field of a struct literal or an attribute in markup: its name, the name's place, and its value.
pub(super) type Named = (SmolStr, Span, NodeId);

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expression: &Expr) -> NodeId {
        let operand = self.operand(expression);
        self.taken(&operand)
    }

    pub(super) fn expressions<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Vec<NodeId> {
        all.into_iter().map(|expression| self.expression(expression)).collect()
    }

    /// An expression that names no place.
    pub(super) fn value(&mut self, expression: &Expr) -> NodeId {
        match expression {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Call(call) => self.function_call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(closure) => self.closure(closure, &Default::default()),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Try(attempt) => self.question_mark(attempt),
            Expr::Await(syn::ExprAwait { base: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr: inner, .. }) => self.expression(inner),
            Expr::Assign(assign) => {
                self.expect(&assign.right, &|this| this.type_of_place(&assign.left));
                let value = self.expression(&assign.right);
                self.assign(&assign.left, value);
                self.constant(Ty::Scalar)
            }
            Expr::Cast(cast) => {
                let value = self.expression(&cast.expr);
                self.retyped(value, self.types.ty(&cast.ty))
            }
            Expr::Tuple(tuple) => {
                let parts = self.expressions(&tuple.elems);
                self.tuple(parts)
            }
            Expr::Array(array) => {
                let elements = self.expressions(&array.elems);
                self.collection(elements)
            }
            Expr::Repeat(repeat) => {
                let element = self.expression(&repeat.expr);
                self.collection(vec![element])
            }
            Expr::Range(range) => {
                let ends = self.expressions([&range.start, &range.end].into_iter().flatten().map(|end| &**end));
                let end = self.blend(ends, Ty::Scalar);
                self.collection(vec![end])
            }
            _ => self.control_flow(expression),
        }
    }

    fn literal(&mut self, literal: &syn::Lit) -> NodeId {
        match literal {
            syn::Lit::Str(text) if self.foreign_macros > 0 => self.template(text, &mut []),
            syn::Lit::Str(text) => self.text(text.value(), Vec::new(), self.span(text.span())),
            syn::Lit::Char(_) | syn::Lit::ByteStr(_) | syn::Lit::CStr(_) => self.constant(Ty::Text),
            syn::Lit::Int(number) => self.add(Op::Constant(None), Ty::Scalar, self.span(number.span())),
            _ => self.constant(Ty::Scalar),
        }
    }

    pub(super) fn text(&mut self, template: String, holes: Vec<NodeId>, at: Span) -> NodeId {
        let text = self.builder.text(template, holes, at);
        self.typed(text, Ty::Text)
    }

    pub(super) fn tuple(&mut self, parts: Vec<NodeId>) -> NodeId {
        let Some(&first) = parts.first() else { return self.constant(Ty::Unknown) };
        let ty = Ty::Tuple(parts.iter().map(|&part| self.ty(part)).collect());
        let borrows = parts.iter().any(|part| self.borrows.contains(part));
        let tuple = self.builder.tuple(parts, self.at(first));
        self.borrows.extend(borrows.then_some(tuple));
        self.typed(tuple, ty)
    }

    pub(super) fn collection(&mut self, elements: Vec<NodeId>) -> NodeId {
        let element = self.merge(elements);
        self.retyped(element, Ty::many(self.ty(element)))
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> NodeId {
        let (holder, at) = (self.holder_named(&literal.path), self.last_span(&literal.path));
        let named = literal.fields.iter().map(|field| {
            let (name, at) = self.member_name(&field.member);
            let declared = |this: &mut Self| holder.and_then(|holder| this.program.field(holder, &name, &Ty::Unknown));
            self.expect(&field.expr, &|this| declared(this).map(|field| field.1).unwrap_or_default());
            (name.clone(), at, self.expression(&field.expr))
        });
        let named: Vec<_> = named.collect();
        let whole = holder.map(|holder| Ty::Own(DefId::of_holder(holder), Default::default())).unwrap_or_default();
        let rest = literal.rest.as_ref().map(|rest| {
            self.expect(rest, &|_| whole.clone());
            self.expression(rest)
        });
        if let Some(holder) = holder {
            self.note_properties(&named, Owner::Own(holder));
            return self.build(holder, &named, rest, at);
        }
        let path = names_of(&literal.path);
        self.note_properties(&named, path.last().map_or(Owner::Unknown, |name| Owner::Named(name.as_str().into())));
        let fields = named.iter().map(|(name, _, value)| (Field::named(name.as_str().into()), *value)).collect();
        let built = self.builder.build(fields, rest, at);
        self.typed(built, self.types.named(&path, Vec::new()))
    }

    pub(super) fn note_properties(&mut self, named: &[Named], owner: Owner) {
        let properties = named.iter().map(|&(ref name, at, value)| Property {
            name: name.as_str().into(),
            at,
            value,
            owner,
            form: Form::Field,
        });
        self.builder.spots.properties.extend(properties);
    }

    pub(super) fn build(&mut self, holder: Holder, named: &[Named], rest: Option<NodeId>, at: Span) -> NodeId {
        let (def, layout) = (DefId::of_holder(holder), self.program.layout(DefId::of_holder(holder)));
        let field = |name: &str| layout.field(holder, name).map(|declared| declared.field);
        let fields: Vec<_> = named.iter().filter_map(|(name, _, value)| Some((field(name)?, *value))).collect();
        let ty = self.program.built_type(def, fields.iter().map(|&(field, value)| (field, self.ty(value))));
        let built = match layout.variants.get(usize::from(holder.variant)) {
            Some((name, declared)) if declared.is_empty() => self.builder.variant(name.as_str().into(), at),
            _ => self.builder.build(fields, rest, at),
        };
        self.typed(built, ty)
    }

    /// The same value, as one that no write through this one reaches.
    pub(super) fn moved(&mut self, operand: &Operand) -> NodeId {
        self.add(Op::Copy(operand.value), self.ty(operand.value), self.at(operand.value))
    }
}
