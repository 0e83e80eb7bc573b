//! Which kind of action or message a value is, in code that has tested its tag.

use oxc_ast::ast::*;
use oxc_semantic::SymbolId;
use ruling_ir::{Field, Name, Tag};

use super::{Lowering, Value};
use crate::library::LIBRARY;
use crate::program::Referent;
use crate::syntax::{member_parts, string_value};

/// A variable, or one member of it.
pub(super) type Subject = (SymbolId, Option<Name>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Holds,
    Fails,
}

impl<'a> Lowering<'_, 'a> {
    /// Lowers code that runs only if a test, such as `action.type === "saved"`, has come out so.
    pub(super) fn narrowed_by<T>(
        &mut self,
        test: &'a Expression<'a>,
        outcome: Outcome,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let count = self.narrowed.len();
        self.narrow(test, outcome);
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
            self.narrow(&guard.test, Outcome::Fails);
        }
    }

    pub(super) fn narrow(&mut self, test: &'a Expression<'a>, outcome: Outcome) {
        use {BinaryOperator as Binary, LogicalOperator as Logical};
        const MAX_PARTS: usize = 16;
        let mut pending = vec![(test, outcome)];
        for _ in 0..MAX_PARTS {
            let Some((test, outcome)) = pending.pop() else { break };
            match (test, outcome) {
                (Expression::UnaryExpression(not), _) if not.operator == UnaryOperator::LogicalNot => {
                    pending
                        .push((&not.argument, if outcome == Outcome::Holds { Outcome::Fails } else { Outcome::Holds }));
                }
                (Expression::LogicalExpression(both), _)
                    if matches!(
                        (both.operator, outcome),
                        (Logical::And, Outcome::Holds) | (Logical::Or, Outcome::Fails)
                    ) =>
                {
                    pending.extend([(&both.left, outcome), (&both.right, outcome)]);
                }
                (Expression::BinaryExpression(one), _)
                    if matches!(
                        (one.operator, outcome),
                        (Binary::StrictEquality | Binary::Equality, Outcome::Holds)
                            | (Binary::StrictInequality | Binary::Inequality, Outcome::Fails)
                    ) =>
                {
                    self.narrowed
                        .extend(self.tag_test(&one.left, &one.right).or_else(|| self.tag_test(&one.right, &one.left)));
                }
                (Expression::CallExpression(call), Outcome::Holds) => self.narrowed.extend(self.guard(call)),
                _ => {}
            }
        }
    }

    /// A call such as `isSaved(action)`.
    fn guard(&self, call: &'a CallExpression<'a>) -> Option<(Subject, Tag)> {
        let subject = self.subject(call.arguments.first()?.as_expression()?)?;
        Some((subject, self.program.tag_tested_by(self.outside(&call.callee)?.def()?)?))
    }

    /// What a name means that the definition does not declare.
    fn outside(&self, name: &Expression) -> Option<Referent> {
        let name = name.get_identifier_reference().filter(|name| self.slot(self.symbol(name)).is_none())?;
        Some(self.program.value_named(self.def, name.name.as_str().into()))
    }

    fn subject(&self, written: &'a Expression<'a>) -> Option<Subject> {
        let (object, inner) = member_parts(written).map_or((written, None), |parts| (parts.0, Some(parts.1)));
        self.subject_of(object, inner)
    }

    pub(super) fn tag_test(&self, member: &'a Expression<'a>, constant: &'a Expression<'a>) -> Option<(Subject, Tag)> {
        let (object, key, _) = member_parts(member)?;
        let (subject, key) = (self.subject(object)?, LIBRARY.tag_key(&key)?);
        let named = || match member_parts(constant) {
            Some((whole, name, _)) => self.program.constant(&self.outside(whole)?, name),
            None => self.program.type_of(&self.outside(constant)?).literal(),
        };
        Some((subject, Tag::new(key, &string_value(constant).map(Name::from).or_else(named)?)))
    }

    pub(super) fn subject_of(&self, variable: &Expression, member: Option<Name>) -> Option<Subject> {
        Some((self.symbol(variable.get_identifier_reference()?)?, member))
    }

    /// A field as it is in this value, by what a branch has tested or else by its type.
    pub(super) fn field_in(&self, whole: &Value, field: Field) -> Field {
        Field { tag: whole.tag.or_else(|| self.program.tag_around(&whole.ty, field.name)), ..field }
    }

    pub(super) fn tag_of(&mut self, subject: Subject) -> Option<Tag> {
        let tag = self.narrowed.iter().rev().find(|narrowed| narrowed.0 == subject)?.1;
        self.slot(Some(subject.0)).filter(|&slot| !self.variable(slot).is_reassigned).map(|_| tag)
    }
}
