//! What parameters and variables stand for while a function is read.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::constants::{Bound, field, is_text};
use super::known::Known;
use super::reader::Reader;
use crate::syntax::{Callable, key_name};

impl<'a> Reader<'_, 'a> {
    /// A literal stays one, so that each piece of its text keeps its place.
    pub(super) fn given(&self, written: &'a Expression<'a>) -> Bound<'a> {
        let value = self.constants.value(written);
        match value {
            _ if let Some(builder) = self.builder_of(written) => Bound::Known(Known::Builder(builder)),
            _ if is_compound(value) || is_text(value) || value.is_literal() || Callable::of(value).is_some() => {
                Bound::Written(value)
            }
            Expression::TaggedTemplateExpression(_) => Bound::Written(value),
            _ => match self.constants.known(value) {
                Known::Unknown(_) if value.is_call_expression() => Bound::Written(value),
                known => Bound::Known(known),
            },
        }
    }

    pub(super) fn arguments(&self, call: &'a CallExpression<'a>) -> Vec<Bound<'a>> {
        call.arguments.iter().map(|one| one.as_expression().map_or(Bound::Nothing, |one| self.given(one))).collect()
    }

    pub(super) fn bind(&mut self, pattern: &'a BindingPattern<'a>, value: Bound<'a>) {
        match pattern {
            BindingPattern::BindingIdentifier(id) => self.constants.bound.push((id.name.as_str(), value)),
            BindingPattern::AssignmentPattern(with) => {
                let value = if matches!(value, Bound::Nothing) { self.given(&with.right) } else { value };
                self.bind(&with.left, value);
            }
            BindingPattern::ObjectPattern(all) => {
                for one in &all.properties {
                    self.bind(&one.value, self.inside(&value, &key_name(&one.key).unwrap_or_default()));
                }
            }
            BindingPattern::ArrayPattern(all) => {
                for (index, one) in all.elements.iter().enumerate() {
                    one.iter().for_each(|one| self.bind(one, self.inside(&value, &index.to_string())));
                }
            }
        }
    }

    /// By a key or an index.
    fn inside(&self, whole: &Bound<'a>, key: &str) -> Bound<'a> {
        let part = |known: &Known| known.field(key).cloned().map_or(Bound::Nothing, Bound::Known);
        match whole {
            Bound::Written(Expression::ArrayExpression(list)) if let Some(all) = plain(list) => {
                key.parse().ok().and_then(|index: usize| all.get(index)).map_or(Bound::Nothing, |one| self.given(one))
            }
            Bound::Written(object) => {
                field(object, key).map_or_else(|| part(&self.constants.known(object)), |one| self.given(one))
            }
            Bound::Known(known) => part(known),
            Bound::Nothing => Bound::Nothing,
        }
    }

    /// Binds what the file's constants do not tell: a name that is declared twice, a part of a value, or a builder.
    pub(super) fn declare(&mut self, variable: &'a VariableDeclarator<'a>, kind: VariableDeclarationKind) {
        let Some(value) = &variable.init else { return };
        match variable.id.get_identifier_name() {
            Some(name) if self.constants.declared.contains_key(name.as_str()) => {}
            Some(name) if !kind.is_const() => self.assign(name.as_str(), value),
            // What is taken out of a module is found by its name.
            None if matches!(self.constants.known(value), Known::Unknown(_)) => {}
            _ => self.bind(&variable.id, self.given(value)),
        }
    }

    pub(super) fn assign(&mut self, name: &'a str, value: &'a Expression<'a>) {
        let builder = self.builder_of(value);
        self.constants.bound.extend(builder.map(|builder| (name, Bound::Known(Known::Builder(builder)))));
    }

    pub(super) fn rounds(
        &mut self,
        variable: &'a VariableDeclaration<'a>,
        all: Vec<Bound<'a>>,
        body: &'a Statement<'a>,
    ) {
        for one in all {
            let bound = self.constants.bound.len();
            variable.declarations.iter().for_each(|variable| self.bind(&variable.id, one.clone()));
            self.visit_statement(body);
            self.constants.bound.truncate(bound);
        }
    }

    /// What a loop goes through. A list that is not known has one element that is not.
    pub(super) fn elements(&mut self, list: &'a Expression<'a>) -> Vec<Bound<'a>> {
        let value = self.constants.value(list);
        let all: Vec<_> = match value {
            Expression::ArrayExpression(list) if let Some(all) = plain(list) => {
                let may_be = self.repeat(all.len());
                all.into_iter().filter(|_| may_be).map(|one| self.given(one)).collect()
            }
            _ => match self.constants.known(value) {
                Known::List(all) if self.repeat(all.len()) => all.iter().cloned().map(Bound::Known).collect(),
                unknown @ Known::Unknown(_) => vec![Bound::Known(unknown)],
                _ => Vec::new(),
            },
        };
        if all.is_empty() { vec![Bound::Known(Known::Unknown(self.constants.place(value.span())))] } else { all }
    }
}

pub(super) fn is_compound(value: &Expression) -> bool {
    matches!(value, Expression::ArrayExpression(_) | Expression::ObjectExpression(_) | Expression::NewExpression(_))
}

/// The elements of a list that spreads no other.
fn plain<'a>(list: &'a ArrayExpression<'a>) -> Option<Vec<&'a Expression<'a>>> {
    list.elements.iter().map(ArrayExpressionElement::as_expression).collect()
}
