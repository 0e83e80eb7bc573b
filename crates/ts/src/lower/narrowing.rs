//! Which kind of action or message a value is, in code that has tested its tag.

use oxc_ast::ast::*;
use oxc_semantic::SymbolId;
use ruling_ir::{Name, Tag};

use super::Lowering;
use crate::library::LIBRARY;
use crate::syntax::{member_parts, string_value};

/// A variable, or one member of it.
pub(super) type Subject = (SymbolId, Option<Name>);

impl<'a> Lowering<'_, 'a> {
    /// Lowers code that runs only if a test holds, such as `action.type === "saved"`.
    pub(super) fn narrowed_by<T>(&mut self, test: &'a Expression<'a>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.narrowed.len();
        self.narrow(test, LogicalOperator::And, [BinaryOperator::StrictEquality, BinaryOperator::Equality]);
        let lowered = lower(self);
        self.narrowed.truncate(count);
        lowered
    }

    /// What follows `if (message.type !== "saved") return` has that type.
    pub(super) fn narrow_after(&mut self, statement: &'a Statement<'a>) {
        let Statement::IfStatement(guard) = statement else { return };
        let last = if let Statement::BlockStatement(block) = &guard.consequent {
            block.body.last()
        } else {
            Some(&guard.consequent)
        };
        if matches!(
            last,
            Some(Statement::ReturnStatement(_) | Statement::ContinueStatement(_) | Statement::ThrowStatement(_))
        ) {
            self.narrow(
                &guard.test,
                LogicalOperator::Or,
                [BinaryOperator::StrictInequality, BinaryOperator::Inequality],
            );
        }
    }

    fn narrow(&mut self, test: &'a Expression<'a>, joiner: LogicalOperator, comparisons: [BinaryOperator; 2]) {
        const MAX_PARTS: usize = 4;
        let mut pending = vec![test];
        while let Some(test) = pending.pop() {
            match test {
                Expression::LogicalExpression(both) if both.operator == joiner && pending.len() < MAX_PARTS => {
                    pending.extend([&both.left, &both.right])
                }
                Expression::BinaryExpression(one) if comparisons.contains(&one.operator) => {
                    self.narrowed.extend(self.tag_test(&one.left, &one.right));
                }
                _ => {}
            }
        }
    }

    pub(super) fn tag_test(&self, member: &'a Expression<'a>, constant: &'a Expression<'a>) -> Option<(Subject, Tag)> {
        let (object, key, _) = member_parts(member)?;
        let (object, inner) = member_parts(object).map_or((object, None), |parts| (parts.0, Some(parts.1)));
        let (subject, key) = (self.subject_of(object, inner)?, LIBRARY.tag_key(&key)?);
        let outside = |name: &Expression| {
            let name = name.get_identifier_reference().filter(|name| self.slot(self.symbol(name)).is_none())?;
            Some(self.program.value_named(self.def, name.name.as_str().into()))
        };
        let named = || match member_parts(constant) {
            Some((whole, name, _)) => self.program.constant(&outside(whole)?, name),
            None => self.program.type_of(&outside(constant)?).literal(),
        };
        Some((subject, Tag::new(key, &string_value(constant).map(Name::from).or_else(named)?)))
    }

    pub(super) fn subject_of(&self, variable: &Expression, member: Option<Name>) -> Option<Subject> {
        Some((self.symbol(variable.get_identifier_reference()?)?, member))
    }

    pub(super) fn tag_of(&mut self, subject: Subject) -> Option<Tag> {
        let tag = self.narrowed.iter().rev().find(|narrowed| narrowed.0 == subject)?.1;
        self.slot(Some(subject.0)).filter(|&slot| !self.variable(slot).is_reassigned).map(|_| tag)
    }
}
