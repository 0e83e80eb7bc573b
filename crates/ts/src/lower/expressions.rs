//! Operators, and whatever else works a value out.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_ir::{Effect, Field, FunctionId, NodeId, Op, Span, Version};

use super::calls::Use;
use super::functions::{RETURNED, yields_items};
use super::narrowing::Outcome;
use super::{Lowering, Reference, Value};
use crate::program::DefId;
use crate::syntax::Callable;
use crate::types::{Hint, Ty};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn expression(&mut self, expression: &'a Expression<'a>) -> Value {
        let reference = self.reference(expression);
        let value = self.passed(reference);
        self.escapes(&value);
        self.with_tag(value)
    }

    /// Anything but a name or a member.
    pub(super) fn computed(&mut self, expression: &'a Expression<'a>) -> Value {
        let at = self.at(expression.span());
        match expression {
            Expression::StringLiteral(string) => self.string(&string.value, at),
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::BooleanLiteral(_) | Expression::NumericLiteral(_) | Expression::BigIntLiteral(_) => {
                self.add(Op::Constant(None), Ty::Scalar, at)
            }
            Expression::ArrayExpression(list) => self.array(list),
            Expression::ObjectExpression(object) => self.record(object, None),
            Expression::FunctionExpression(function) => self.closure(Callable::Plain(function), None),
            Expression::ArrowFunctionExpression(arrow) => self.closure(Callable::Arrow(arrow), None),
            Expression::ClassExpression(class) => self.local_class(class),
            Expression::CallExpression(call) => self.call(call, Use::Result),
            Expression::NewExpression(new) => self.construct(new),
            Expression::TaggedTemplateExpression(tagged) => self.tagged(tagged),
            Expression::JSXElement(element) => self.element(element),
            Expression::JSXFragment(fragment) => {
                let children = self.children(&fragment.children);
                self.add(Op::Blend(children.into()), Ty::Unknown, at)
            }
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call(call, Use::Result),
                ChainElement::TSNonNullExpression(present) => self.expression(&present.expression),
                other => {
                    let member = other.as_member_expression().map(|member| self.member_reference(member));
                    member.map(|member| self.value_of(member)).unwrap_or_else(|| self.nothing())
                }
            },
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::BinaryExpression(binary) => self.binary(binary),
            Expression::LogicalExpression(logical) => self.logical(logical),
            Expression::ConditionalExpression(choice) => {
                self.expression(&choice.test);
                let end = self.builder.label();
                let first = self.narrowed_by(&choice.test, Outcome::Holds, |this| this.expression(&choice.consequent));
                self.builder.end_branch(end);
                let second = self.narrowed_by(&choice.test, Outcome::Fails, |this| this.expression(&choice.alternate));
                self.builder.end_branch(end);
                self.builder.land(end);
                self.either(first, second, at)
            }
            Expression::UnaryExpression(unary)
                if unary.operator == UnaryOperator::Delete
                    && let Some(member) = unary.argument.get_inner_expression().as_member_expression()
                    && member.static_property_name().is_some() =>
            {
                let nothing = self.nothing();
                self.write_member(member, &nothing);
                self.add(Op::Constant(None), Ty::Scalar, at)
            }
            Expression::UnaryExpression(unary) => {
                let operand = self.expression(&unary.argument).node;
                let is_worked_out =
                    !matches!(unary.operator, UnaryOperator::Void | UnaryOperator::Delete | UnaryOperator::Typeof);
                self.add(Op::Blend(is_worked_out.then_some(operand).into_iter().collect()), Ty::Scalar, at)
            }
            Expression::SequenceExpression(all) => {
                let last = all.expressions.iter().map(|one| self.expression(one)).reduce(|_, last| last);
                last.unwrap_or_else(|| self.nothing())
            }
            Expression::AwaitExpression(awaited) => {
                let promise = match &awaited.argument {
                    Expression::CallExpression(call) if !call.is_require_call() => self.call(call, Use::Awaited),
                    other => self.expression(other),
                };
                self.may_fail(promise.node);
                let settled = self.add(Op::Pass(promise.node), promise.ty, at);
                self.builder.set_may_fail(settled.node, false);
                settled
            }
            Expression::YieldExpression(yielded) => self.yielded(yielded),
            Expression::ParenthesizedExpression(enclosed) => self.expression(&enclosed.expression),
            Expression::TSSatisfiesExpression(checked) => self.expression(&checked.expression),
            Expression::TSAsExpression(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::TSTypeAssertion(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::UpdateExpression(_) | Expression::PrivateInExpression(_) => {
                self.add(Op::Constant(None), Ty::Scalar, at)
            }
            Expression::NullLiteral(_) => self.nothing(),
            _ => Value::of(self.builder.nothing()),
        }
    }

    /// A cast may lie about text, so it only names objects.
    fn cast(&mut self, value: &'a Expression<'a>, written: &TSType) -> Value {
        let value = self.expression(value);
        self.mark_declared(value.node, Some(written));
        match (self.program.evaluate(&Hint::of_type(written), self.def), &value.ty) {
            (ty @ Ty::Element, _) | (ty @ (Ty::Instance(..) | Ty::Foreign(_)), Ty::Unknown) => Value { ty, ..value },
            _ => value,
        }
    }

    pub(super) fn either(&mut self, first: Value, second: Value, at: Span) -> Value {
        self.add(Op::Merge(Box::new([first.node, second.node])), first.ty.or(second.ty), at)
    }

    fn logical(&mut self, logical: &'a LogicalExpression<'a>) -> Value {
        let (left, end) = (self.expression(&logical.left), self.builder.label());
        self.builder.may_jump(end);
        let right = match logical.operator {
            LogicalOperator::And => {
                self.narrowed_by(&logical.left, Outcome::Holds, |this| this.expression(&logical.right))
            }
            LogicalOperator::Or => {
                self.narrowed_by(&logical.left, Outcome::Fails, |this| this.expression(&logical.right))
            }
            _ => self.expression(&logical.right),
        };
        self.builder.end_branch(end);
        self.builder.land(end);
        match logical.operator {
            // The left side is given only when it is empty.
            LogicalOperator::And => Value { ty: right.ty.loosened(), ..Value::of(right.node) },
            _ => self.either(left, right, self.at(logical.span)),
        }
    }

    fn binary(&mut self, binary: &'a BinaryExpression<'a>) -> Value {
        // A long sum leans left, so it is gone through in a loop.
        let (mut first, mut others) = (&binary.left, vec![&binary.right]);
        while let Expression::BinaryExpression(inner) = first
            && inner.operator == binary.operator
        {
            first = &inner.left;
            others.push(&inner.right);
        }
        let operands: Vec<_> =
            [first].into_iter().chain(others.into_iter().rev()).map(|one| self.expression(one)).collect();
        self.operate(binary.operator == BinaryOperator::Addition, &operands, self.at(binary.span))
    }

    fn operate(&mut self, is_sum: bool, operands: &[Value], at: Span) -> Value {
        let ty = operands.iter().filter(|_| is_sum).map(|operand| operand.ty.clone()).fold(Ty::Scalar, Ty::or);
        if matches!(ty, Ty::Scalar | Ty::Token) {
            return self.add(Op::Blend(operands.iter().map(|operand| operand.node).collect()), ty, at);
        }
        self.joined(operands.iter().map(|operand| Piece::Hole(operand.node)).collect(), at)
    }

    pub(super) fn string(&mut self, text: &str, at: Span) -> Value {
        /// No address or query is longer, and nothing else is read from a literal.
        const MAX_KEPT: usize = 4096;
        let node = self.builder.text(&text[..text.floor_char_boundary(MAX_KEPT)], Vec::new(), at);
        self.typed(node, Ty::Text((text.len() <= 64).then(|| text.into())))
    }

    fn template(&mut self, template: &'a TemplateLiteral<'a>) -> Value {
        let at = self.at(template.span);
        if let Some(text) = template.single_quasi() {
            return self.string(&text, at);
        }
        let mut pieces = Vec::new();
        for (index, text) in template.quasis.iter().enumerate() {
            pieces.push(Piece::Text(text.value.raw.as_str()));
            pieces.extend(template.expressions.get(index).map(|hole| Piece::Hole(self.expression(hole).node)));
        }
        self.joined(pieces, at)
    }

    fn joined(&mut self, pieces: Vec<Piece>, at: Span) -> Value {
        let (mut template, mut holes) = (String::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Text(text) => template += &text.replace("{}", "{ }"),
                Piece::Hole(hole) if let Some(text) = self.builder.literal(hole) => {
                    template += &text.replace("{}", "{ }")
                }
                Piece::Hole(hole) => {
                    template += "{}";
                    holes.push(hole);
                }
            }
        }
        let node = self.builder.text(template, holes, at);
        self.typed(node, Ty::Text(None))
    }

    fn assignment(&mut self, assignment: &'a AssignmentExpression<'a>) -> Value {
        let (operator, at) = (assignment.operator, self.at(assignment.span));
        let old = assignment
            .left
            .as_simple_assignment_target()
            .filter(|_| !operator.is_assign())
            .map(|target| self.target_value(target));
        let new = self.expression(&assignment.right);
        let value = match old {
            None => new,
            Some(old) if operator.is_logical() => self.either(old, new, at),
            Some(old) => self.operate(operator == AssignmentOperator::Addition, &[old, new], at),
        };
        if let (Some(name), Some(function)) = (assignment.left.get_identifier_name(), Callable::of(&assignment.right)) {
            let span = assignment
                .left
                .as_member_expression()
                .and_then(|member| member.static_property_info())
                .map(|info| info.0);
            self.name_function(name.into(), self.at(span.unwrap_or(assignment.left.span())), function);
        }
        self.assign_to(&assignment.left, Reference::Value(value.clone()));
        value
    }

    fn yielded(&mut self, yielded: &'a YieldExpression<'a>) -> Value {
        let at = self.at(yielded.span);
        let operand = yielded.argument.as_ref().map(|value| self.expression(value));
        let (stream, value) =
            (operand.clone().filter(|one| yielded.delegate && self.may_be_stream(one)), operand.map(|one| one.node));
        if let Some(value) = value {
            let given = if yielded.delegate {
                value
            } else {
                self.builder.build(vec![(Field::element(None), value)], None, at)
            };
            self.give_result(Value::of(given), at);
        }
        self.other_code_runs();
        if let Some(Value { node: stream, .. }) = stream {
            let returned = self.part(stream, Field::named(RETURNED.into()), at);
            return Value::of(self.builder.merge(vec![stream, returned]));
        }
        // Libraries that run a generator answer a `yield` with the outcome of its operand, as `await` does.
        Value::of(value.unwrap_or_else(|| self.builder.nothing()))
    }

    /// Whether it may be from a generator of the project that yields items itself.
    fn may_be_stream(&self, value: &Value) -> bool {
        let is_stream = |&callee: &FunctionId| {
            callee.version == Version::Dispatch || yields_items(self.program.text(DefId::of(callee)))
        };
        match &self.builder[value.node].op {
            Op::Call(call) if call.effect == Effect::Body => call.functions().iter().any(is_stream),
            _ => !matches!(value.ty, Ty::Foreign(_)),
        }
    }
}

enum Piece<'t> {
    Text(&'t str),
    Hole(NodeId),
}
