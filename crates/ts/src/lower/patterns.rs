//! Destructuring, in declarations and in assignments.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_ir::{Field, Span};

use super::{Lowering, Reference, Value};
use crate::types::Ty;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn bind(&mut self, pattern: &'a BindingPattern<'a>, value: Value, annotated: Option<Ty>) {
        let at = self.at(pattern.span());
        self.nested(pattern.span(), |this| match pattern {
            BindingPattern::BindingIdentifier(id) => {
                // A `var` may be declared again.
                id.symbol_id.get().into_iter().for_each(|symbol| this.forget_tags((symbol, None)));
                this.slot(id.symbol_id.get())
                    .into_iter()
                    .for_each(|slot| this.initialize(slot, value.clone(), annotated.clone()));
            }
            BindingPattern::AssignmentPattern(with_default) => {
                let value = this.or_default(value, Some(&with_default.right));
                this.bind(&with_default.left, value, annotated);
            }
            BindingPattern::ObjectPattern(object) => {
                let (whole, mut taken) = (Value { ty: annotated.unwrap_or(value.ty.clone()), ..value }, Vec::new());
                for property in &object.properties {
                    taken.push(this.key(&property.key));
                    let part = this.field_value(&whole, taken[taken.len() - 1], this.at(property.key.span()));
                    this.bind(&property.value, part, None);
                }
                if let Some(rest) = &object.rest {
                    let others = this.all_but(&whole, &taken, at);
                    this.bind(&rest.argument, others, None);
                }
            }
            BindingPattern::ArrayPattern(list) => {
                for (index, element) in list.elements.iter().enumerate() {
                    let Some(element) = element else { continue };
                    let part = this.field_value(&value, Field::element(Some(index)), at);
                    this.bind(element, part, None);
                }
                if let Some(rest) = &list.rest {
                    let others = this.all_items(&value, at);
                    this.bind(&rest.argument, others, None);
                }
            }
        });
    }

    pub(super) fn or_default(&mut self, value: Value, default: Option<&'a Expression<'a>>) -> Value {
        let Some(default) = default else { return value };
        let (other, at) = (self.expression(default), self.at(default.span()));
        let declared = Some(value.ty.clone()).filter(|ty| !matches!(ty, Ty::Unknown | Ty::Named(_)));
        let either = self.either(value, other, at);
        Value { ty: declared.unwrap_or(either.ty.clone()), ..either }
    }

    pub(super) fn field_value(&mut self, whole: &Value, field: Field, at: Span) -> Value {
        let member = self.member(Reference::Value(whole.clone()), field, at);
        Value { root: None, ..self.value_of(member) }
    }

    fn all_but(&mut self, whole: &Value, taken: &[Field], at: Span) -> Value {
        let nothing = self.builder.nothing();
        let others = self.builder.build(taken.iter().map(|&field| (field, nothing)).collect(), Some(whole.node), at);
        Value::of(others)
    }

    fn all_items(&mut self, list: &Value, at: Span) -> Value {
        let item = self.item_of(list, at).node;
        Value::of(self.builder.build(vec![(Field::element(None), item)], None, at))
    }

    pub(super) fn target_value(&mut self, target: &'a SimpleAssignmentTarget<'a>) -> Value {
        let reference = match (target, target.as_member_expression(), target.get_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), ..) => self.identifier(name),
            (_, Some(member), _) => self.member_reference(member),
            (_, _, inner) => return inner.map(|inner| self.expression(inner)).unwrap_or_else(|| self.nothing()),
        };
        self.value_of(reference)
    }

    pub(super) fn assign_to(&mut self, target: &'a AssignmentTarget<'a>, value: Reference) {
        let (value, at) = (self.value_of(value), self.at(target.span()));
        let inner = target.get_expression().map(Expression::get_inner_expression);
        self.nested(target.span(), |this| match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) => this.assign_to_name(name, &value),
            AssignmentTarget::ArrayAssignmentTarget(list) => {
                for (index, element) in list.elements.iter().enumerate() {
                    let Some(element) = element else { continue };
                    let part = this.field_value(&value, Field::element(Some(index)), at);
                    this.assign_or_default(element, part);
                }
                if let Some(rest) = &list.rest {
                    let others = this.all_items(&value, at);
                    this.assign_to(&rest.target, Reference::Value(others));
                }
            }
            AssignmentTarget::ObjectAssignmentTarget(object) => this.assign_fields(object, &value),
            _ if let Some(member) = target.as_member_expression().or_else(|| inner?.get_member_expr()) => {
                this.write_member(member, &value)
            }
            _ => inner
                .and_then(Expression::get_identifier_reference)
                .into_iter()
                .for_each(|name| this.assign_to_name(name, &value)),
        });
    }

    fn assign_fields(&mut self, object: &'a ObjectAssignmentTarget<'a>, whole: &Value) {
        let at = self.at(object.span);
        for property in &object.properties {
            match property {
                AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(short) => {
                    let part = self.field_value(whole, Field::named(short.binding.name.as_str().into()), at);
                    let part = self.or_default(part, short.init.as_ref());
                    self.assign_to_name(&short.binding, &part);
                }
                AssignmentTargetProperty::AssignmentTargetPropertyProperty(long) => {
                    let field = self.key(&long.name);
                    let part = self.field_value(whole, field, at);
                    self.assign_or_default(&long.binding, part);
                }
            }
        }
        object.rest.iter().for_each(|rest| self.assign_to(&rest.target, Reference::Value(whole.clone())));
    }

    fn assign_or_default(&mut self, target: &'a AssignmentTargetMaybeDefault<'a>, value: Value) {
        let (target, value) = match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(with) => {
                (Some(&with.binding), self.or_default(value, Some(&with.init)))
            }
            other => (other.as_assignment_target(), value),
        };
        target.into_iter().for_each(|target| self.assign_to(target, Reference::Value(value.clone())));
    }

    fn assign_to_name(&mut self, name: &IdentifierReference, value: &Value) {
        let (symbol, at) = (self.symbol(name), self.at(name.span));
        symbol.into_iter().for_each(|symbol| self.forget_tags((symbol, None)));
        match self.slot(symbol) {
            // Only Vue's markup assigns to a constant, and it means the ref that this holds.
            Some(slot) if symbol.is_some_and(|symbol| self.is_constant(symbol)) => {
                let holder = self.read(slot, at);
                self.write_field(&holder, Field::boxed(), value.node, at);
            }
            Some(slot) => self.assign(slot, value),
            None => self.write_free_name(name.name.as_str().into(), value.node, at),
        }
    }
}
