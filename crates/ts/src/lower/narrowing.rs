//! Which kind of action or message a value is, in code that has tested its tag.

use oxc_ast::ast::*;
use oxc_semantic::SymbolId;
use ruling_ir::{Field, Name, Op, Tag};

use super::{Lowering, Value};
use crate::library::LIBRARY;
use crate::outline::Usage;
use crate::program::Referent;
use crate::syntax::{Callable, member_parts};

/// A variable, or one member of it.
pub(super) type Subject = (SymbolId, Option<Name>);

pub(super) struct Narrowed {
    subject: Subject,
    /// `None` once it has been given another value.
    tag: Option<Tag>,
    /// How many functions and loops lie around the test.
    depth: usize,
    epoch: usize,
}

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
            match (test.without_parentheses(), outcome) {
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
                    self.note_tag(
                        self.tag_test(&one.left, &one.right).or_else(|| self.tag_test(&one.right, &one.left)),
                    );
                }
                (Expression::CallExpression(call), Outcome::Holds) => self.note_tag(self.guard(call)),
                _ => {}
            }
        }
    }

    /// A call such as `isSaved(action)`.
    fn guard(&self, call: &'a CallExpression<'a>) -> Option<(Subject, Tag)> {
        let subject = self.subject(call.arguments.first()?.as_expression()?)?;
        Some((subject, self.program.tag_tested_by(self.outside(&call.callee)?.def()?)?))
    }

    /// The tag of what a function that is given to a call holds for.
    pub(super) fn tag_required_by(&self, function: &'a Expression<'a>) -> Option<Tag> {
        match Callable::of(function) {
            Some(written) => self.program.tag_tested_in(written, self.def, &|name| self.outside(name)),
            None => self.program.tag_tested_by(self.outside(function)?.def()?),
        }
    }

    /// The same value, which keeps its tag wherever it is passed.
    pub(super) fn with_tag(&mut self, value: Value) -> Value {
        if value.tag.is_none() {
            return value;
        }
        let node = self.builder.add(Op::Pass(value.node), self.builder[value.node].at);
        self.builder.set_tag(node, value.tag);
        Value { node, ..value }
    }

    pub(super) fn note_tag(&mut self, tested: Option<(Subject, Tag)>) {
        let (depth, epoch) = (self.repetitions(), self.epoch());
        self.narrowed.extend(tested.map(|(subject, tag)| Narrowed { subject, tag: Some(tag), depth, epoch }));
    }

    /// A variable that changes takes its members with it.
    pub(super) fn forget_tags(&mut self, changed: Subject) {
        let is_changed = |subject: Subject| subject == changed || (subject.0, None) == changed;
        self.narrowed.iter_mut().filter(|one| is_changed(one.subject)).for_each(|one| one.tag = None);
    }

    /// The functions and loops around the current code, any of which may run after what is written below it.
    fn repetitions(&self) -> usize {
        let targets = self.frames.iter().flat_map(|frame| &frame.targets);
        self.frames.len() + targets.filter(|target| target.next_round.is_some()).count()
    }

    /// What a name means that the definition does not declare.
    fn outside(&self, name: &Expression) -> Option<Referent> {
        let name = name.get_identifier_reference().filter(|name| self.slot(self.symbol(name)).is_none())?;
        Some(self.program.value_named(self.def, name.name.as_str().into()))
    }

    pub(super) fn subject(&self, written: &'a Expression<'a>) -> Option<Subject> {
        let (object, inner) = member_parts(written).map_or((written, None), |parts| (parts.0, Some(parts.1)));
        self.subject_of(object, inner)
    }

    pub(super) fn tag_test(&self, member: &'a Expression<'a>, constant: &'a Expression<'a>) -> Option<(Subject, Tag)> {
        let (object, key, _) = member_parts(member)?;
        let (subject, key) = (self.subject(object)?, LIBRARY.tag_key(&key)?);
        Some((subject, Tag::new(key, &self.program.constant_text(constant, &|name| self.outside(name))?)))
    }

    pub(super) fn subject_of(&self, variable: &Expression, member: Option<Name>) -> Option<Subject> {
        Some((self.symbol(variable.get_identifier_reference()?)?, member))
    }

    /// A field as it is in this value, by what a branch has tested or else by its type.
    pub(super) fn field_in(&self, whole: &Value, field: Field) -> Field {
        Field { tag: whole.tag.or_else(|| self.program.tag_around(&whole.ty, field.name)), ..field }
    }

    pub(super) fn tag_of(&mut self, subject: Subject) -> Option<Tag> {
        let &Narrowed { tag, depth, epoch, .. } = self.narrowed.iter().rev().find(|one| one.subject == subject)?;
        let is_straight = depth == self.repetitions();
        // Other code may have put another record in that member since.
        let is_written = |member: Name| self.program.has_word(&member, Usage::Written);
        if !(is_straight && epoch == self.epoch()) && subject.1.is_some_and(is_written) {
            return None;
        }
        let variable = self.slot(Some(subject.0)).map(|slot| self.variable(slot))?;
        tag.filter(|_| !variable.is_reassigned || (is_straight && !variable.is_assigned_by_closures()))
    }
}
