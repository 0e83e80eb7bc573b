use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;
use syn::{BinOp, Expr};

use super::statements::has_cfg_test;
use super::{Build, Holder, LocalId, Lowering, NodeId, Op, Property, Step, Text};
use crate::syntax::Span;
use crate::types::{Method, Shape, Ty};

/// A field of a struct literal or an attribute in markup: its name, the name's place, and its value.
pub(super) type Named = (SmolStr, Span, NodeId);

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expression: &Expr) -> NodeId {
        match expression {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) => self.path_value(path),
            Expr::Call(call) => self.function_call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(closure) => self.closure(closure, &[]),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assignment(&assign.left, &assign.right),
            Expr::Field(access) => {
                let (base, (name, at)) = (self.expression(&access.base), self.member_name(&access.member));
                self.member(base, &name, at)
            }
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let value = self.expression(&reference.expr);
                self.add_unplaced(Op::Borrow(value), self.ty(value))
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.expression(expr),
            Expr::Cast(cast) => {
                let value = self.expression(&cast.expr);
                self.retyped(value, self.types.ty(&cast.ty))
            }
            Expr::Index(index) => {
                let (base, _) = (self.expression(&index.expr), self.expression(&index.index));
                let is_slice = matches!(*index.index, Expr::Range(_));
                self.retyped(base, if is_slice { self.ty(base) } else { self.ty(base).element() })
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
                self.expressions([&range.start, &range.end].into_iter().flatten().map(|end| &**end));
                self.constant(Ty::many(Ty::Scalar))
            }
            _ => self.control_flow(expression),
        }
    }

    pub(super) fn expressions<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Vec<NodeId> {
        all.into_iter().map(|expression| self.expression(expression)).collect()
    }

    /// `expected` are the types of its parameters, as far as the call that takes it tells.
    pub(super) fn closure(&mut self, closure: &syn::ExprClosure, expected: &[Ty]) -> NodeId {
        let types = (0..closure.inputs.len()).map(|index| expected.get(index).cloned().unwrap_or_default());
        self.function_value(types.collect(), self.span(closure.inputs_begin.span), |this, parameters| {
            closure.inputs.iter().zip(parameters).for_each(|(pattern, value)| this.bind(pattern, value));
            this.expression(&closure.body)
        })
    }

    pub(super) fn function_value(
        &mut self,
        mut types: Vec<Ty>,
        at: Span,
        lower: impl FnOnce(&mut Self, Vec<NodeId>) -> NodeId,
    ) -> NodeId {
        let first = self.next_id();
        let parameters: Vec<_> = types.iter().map(|ty| self.add(Op::Constant, ty.clone(), at)).collect();
        let result = self.deferred(|this| lower(this, parameters.clone()));
        types.push(self.ty(result));
        let closure = self.add(Op::Closure { first, result }, Ty::Function(types.into()), at);
        for (index, parameter) in parameters.into_iter().enumerate() {
            self.body.nodes[parameter].op = Op::ClosureParameter { closure, index };
        }
        closure
    }

    fn literal(&mut self, literal: &syn::Lit) -> NodeId {
        match literal {
            syn::Lit::Str(text) if self.foreign_macros > 0 => self.template(text, Vec::new()),
            syn::Lit::Str(text) => self.text(&text.value(), Vec::new(), self.span(text.span())),
            _ => self.constant(Ty::Scalar),
        }
    }

    pub(super) fn text(&mut self, template: &str, holes: Vec<NodeId>, at: Span) -> NodeId {
        self.add(Op::Text(Box::new(Text { template: template.into(), holes })), Ty::Text, at)
    }

    pub(super) fn tuple(&mut self, parts: Vec<NodeId>) -> NodeId {
        let ty = Ty::Tuple(parts.iter().map(|&part| self.ty(part)).collect());
        self.add_unplaced(Op::Tuple(parts), ty)
    }

    pub(super) fn collection(&mut self, elements: Vec<NodeId>) -> NodeId {
        let element = self.merge(elements);
        self.retyped(element, Ty::many(self.ty(element)))
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> NodeId {
        let (left, right) = (self.expression(&binary.left), self.expression(&binary.right));
        match binary.op {
            BinOp::Add(_) => self.add_unplaced(Op::Concatenate(left, right), self.ty(left)),
            BinOp::AddAssign(_) => {
                self.note_stored(left, right);
                self.add_unplaced(Op::Assign { place: left, value: right }, Ty::Scalar)
            }
            _ => self.constant(Ty::Scalar),
        }
    }

    fn assignment(&mut self, left: &Expr, right: &Expr) -> NodeId {
        let first = self.next_id();
        let value = self.expression(right);
        let assignment = self.assign(left, value);
        // In `a.f = g(a.f)`, the old value of the field brings nothing that it did not have.
        if let Op::Assign { place, .. } = self.body.nodes[assignment].op
            && let Some(own) = self.field_of_local(place)
        {
            let rereads: Vec<_> =
                (first.0..=value.0).map(NodeId).filter(|&node| self.field_of_local(node) == Some(own)).collect();
            rereads.into_iter().for_each(|node| self.body.nodes[node].op = Op::Constant);
        }
        assignment
    }

    fn field_of_local(&self, node: NodeId) -> Option<(LocalId, Step)> {
        let Op::Part(base, step @ Step::Field(_)) = self.body.nodes[node].op else { return None };
        if let Op::Read(local) = self.body.nodes[base].op { Some((local, step)) } else { None }
    }

    /// Notes a value that is written into a field, also through its lock.
    pub(super) fn note_stored(&mut self, place: NodeId, value: NodeId) {
        let through_access = |&node: &NodeId| {
            Some(self.body.call(node).filter(|call| call.known_method == Some(Method::Access))?.arguments[0])
        };
        let root = &self.body.nodes[std::iter::successors(Some(place), through_access).last().unwrap_or(place)];
        if let Op::Part(_, Step::Field(field)) = root.op {
            let name = self.program.with_field(field, |field| field.name.clone());
            self.body.properties.push(Property { name, at: root.at, value, holder: Holder::Own(field.shape) });
        }
    }

    fn assign(&mut self, left: &Expr, value: NodeId) -> NodeId {
        if let Expr::Tuple(places) = left {
            for (index, place) in places.elems.iter().enumerate() {
                let part = self.member(value, &index.to_smolstr(), self.body.nodes[value].at);
                self.assign(place, part);
            }
            return self.constant(Ty::Scalar);
        }
        let place = self.expression(left);
        match left {
            Expr::Field(access) if !matches!(self.body.nodes[place].op, Op::Part(_, Step::Field(_))) => {
                let (name, at) = self.member_name(&access.member);
                self.note_properties(&[(name, at, value)], || Holder::Other(SmolStr::default()));
            }
            _ => self.note_stored(place, value),
        }
        self.add(Op::Assign { place, value }, Ty::Scalar, self.body.nodes[place].at)
    }

    pub(super) fn member_name(&self, member: &syn::Member) -> (SmolStr, Span) {
        match member {
            syn::Member::Named(name) => (name.unraw().to_smolstr(), self.span(name.span())),
            syn::Member::Unnamed(index) => (index.index.to_smolstr(), self.span(index.span)),
        }
    }

    pub(super) fn member(&mut self, base: NodeId, name: &str, at: Span) -> NodeId {
        let (program, ty) = (self.program, self.ty(base));
        let in_struct = |holder: &Ty| {
            let Ty::Own(def, _) = holder else { return None };
            let field = program.field(program.shape(*def, None)?, name)?;
            Some((Step::Field(field), program.field_type(field, holder)))
        };
        // A field access on a collection means that a wrapper was taken for one, as `Option<Vec<T>>::map` is.
        let found = program.receivers(&ty).chain([ty.element()]).find_map(|holder| in_struct(&holder));
        let (step, ty) = match (found, name.parse::<u16>(), ty.bounded()) {
            (Some(found), ..) => found,
            (_, Ok(index), Ty::Tuple(parts)) => {
                (Step::Index(index), parts.get(index as usize).cloned().unwrap_or_default())
            }
            (_, Ok(index), _) => (Step::Index(index), Ty::Unknown),
            (_, _, Ty::Foreign(chain, _)) if !chain.is_guessed() => {
                return self.retyped(base, Ty::Foreign(chain.then(name), Rc::new([])));
            }
            _ => match program.structs_with(name) {
                [only]
                    if ty.is_unknown()
                        && let Some(found) = in_struct(&Ty::Own(*only, Rc::new([]))) =>
                {
                    found
                }
                _ => (Step::named(name), Ty::Unknown),
            },
        };
        self.add(Op::Part(base, step), ty, at)
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> NodeId {
        let named = literal.fields.iter().filter(|field| !has_cfg_test(&field.attrs)).map(|field| {
            let (name, at) = self.member_name(&field.member);
            (name, at, self.expression(&field.expr))
        });
        let named: Vec<_> = named.collect();
        let rest = literal.rest.as_ref().map(|rest| self.expression(rest));
        let at = self.last_span(&literal.path);
        match self.shape_named(&literal.path) {
            Some(shape) => {
                self.note_properties(&named, || Holder::Own(shape));
                self.build(shape, named, rest, at)
            }
            None => {
                let path = crate::types::names_of(&literal.path);
                self.note_properties(&named, || Holder::Other(path.last().cloned().unwrap_or_default()));
                let values = named.iter().map(|field| field.2).chain(rest).collect();
                self.add(Op::Merge(values), self.types.named(&path, Vec::new()), at)
            }
        }
    }

    pub(super) fn note_properties(&mut self, named: &[Named], holder: impl Fn() -> Holder) {
        let properties = named.iter().map(|(name, at, value)| Property {
            name: name.clone(),
            at: *at,
            value: *value,
            holder: holder(),
        });
        self.body.properties.extend(properties);
    }

    pub(super) fn build(&mut self, shape: Shape, named: Vec<Named>, rest: Option<NodeId>, at: Span) -> NodeId {
        let fields: Vec<_> =
            named.iter().filter_map(|(name, _, value)| Some((self.program.field(shape, name)?, *value))).collect();
        let ty = self.program.built_type(shape.def, fields.iter().map(|&(field, value)| (field, self.ty(value))));
        self.add(Op::Build(Box::new(Build { shape, fields, rest })), ty, at)
    }
}
