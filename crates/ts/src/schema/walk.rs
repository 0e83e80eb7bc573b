//! What the reader does at each kind of node.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;

use super::constants::{Bound, argument, is_text};
use super::known::Known;
use super::reader::Reader;
use super::{NAMES, bindings, ends_in};
use crate::syntax::{Callable, key_name, member_parts};

impl<'a> Visit<'a> for Reader<'_, 'a> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        let it = self.alloc(it);
        let is_joined = matches!(it, Expression::CallExpression(call) if call.callee_name() == Some("join"));
        if (is_text(it) || is_joined || matches!(it, Expression::TaggedTemplateExpression(_))) && self.sql(it) {
            return;
        }
        match it {
            Expression::Identifier(name) => self.follow(name.name.as_str(), None),
            // Its parts have been read as one text.
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {}
            Expression::JSXElement(_) | Expression::JSXFragment(_) => {}
            Expression::NewExpression(new)
                if new.callee.get_identifier_reference().is_some_and(|name| ends_in(&name.name, &NAMES.remarks)) => {}
            Expression::NewExpression(new) if new.callee.is_specific_id("EntitySchema") => self.entity_schema(it),
            _ => walk::walk_expression(self, it),
        }
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let (it, name) = (self.alloc(it), self.alloc(it).callee_name().unwrap_or_default());
        let object = member_parts(&it.callee).map(|parts| parts.0);
        if let ("forEach" | "map", Some(list), Some(function)) = (name, object, argument(it, 0).and_then(Callable::of))
        {
            if !matches!(self.constants.value(list), Expression::ArrayExpression(_)) {
                self.visit_expression(list);
            }
            return self.elements(list).into_iter().for_each(|one| self.run(function, &[one]));
        }
        if super::builders::is_temporary(it) {
            return;
        }
        let is_remark = NAMES.remarks.iter().any(|remark| remark == name);
        match object {
            Some(Expression::ThisExpression(_)) | None if self.functions.contains_key(name) => {
                self.follow(name, Some(it))
            }
            None if let Some(Bound::Written(given)) = self.constants.bound_to(name)
                && let Some(function) = Callable::of(given) =>
            {
                self.call_back(function, it)
            }
            _ => {
                self.visit_expression(&it.callee);
                if !is_remark {
                    self.imported_call(name, it);
                }
            }
        }
        if bindings::filled(&self.constants, it).is_some_and(|text| self.statements(&text, None)) {
            self.seen.extend(
                argument(it, 0)
                    .and_then(|text| Some((text.get_identifier_reference()?.name.as_str(), self.is_undoing))),
            );
        } else if !self.model(it) && !self.builder_call(it) && !is_remark {
            self.under(name, |this| this.visit_arguments(&it.arguments));
        }
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        let it = self.alloc(it);
        let ForStatementLeft::VariableDeclaration(variable) = &it.left else {
            return walk::walk_for_of_statement(self, it);
        };
        if !matches!(self.constants.value(&it.right), Expression::ArrayExpression(_)) {
            self.visit_expression(&it.right);
        }
        let elements = self.elements(&it.right);
        self.rounds(variable, elements, &it.body);
    }

    fn visit_for_in_statement(&mut self, it: &ForInStatement<'a>) {
        let it = self.alloc(it);
        match (&it.left, self.constants.known(&it.right)) {
            (ForStatementLeft::VariableDeclaration(variable), Known::Record(all))
                if !all.is_empty() && self.repeat(all.len()) =>
            {
                self.rounds(variable, all.iter().map(|entry| Bound::Known(entry.0.clone())).collect(), &it.body)
            }
            _ => walk::walk_for_in_statement(self, it),
        }
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        for variable in &self.alloc(it).declarations {
            self.visit_variable_declarator(variable);
            self.declare(variable, it.kind);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        match it.id.get_identifier_name() {
            Some(name) => self.definition(name.as_str(), |this| walk::walk_variable_declarator(this, it)),
            None => walk::walk_variable_declarator(self, it),
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, _: ScopeFlags) {
        let function = Callable::Plain(self.alloc(it));
        match it.name().filter(|_| it.is_declaration()) {
            Some(name) => self.definition(name.as_str(), |this| this.run_in_place(function)),
            None => self.run_in_place(function),
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.run_in_place(Callable::Arrow(self.alloc(it)));
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'a>) {
        self.definition(key_name(&it.key).unwrap_or_default().as_str(), |this| walk::walk_method_definition(this, it));
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.under(&key_name(&it.key).unwrap_or_default(), |this| walk::walk_property_definition(this, it));
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        self.under(&key_name(&it.key).unwrap_or_default(), |this| this.visit_expression(&it.value));
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        self.under(it.left.get_identifier_name().unwrap_or_default(), |this| this.visit_expression(&it.right));
        if let AssignmentTarget::AssignmentTargetIdentifier(name) = &it.left {
            self.assign(name.name.as_str(), self.alloc(&it.right));
        }
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.entity(self.alloc(it));
        self.visit_class_body(&it.body);
    }
}
