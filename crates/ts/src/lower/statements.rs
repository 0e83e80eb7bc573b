//! Statements and the order in which they run.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_ir::{Field, Name, NodeId, Op, Side, Span};

use super::calls::Use;
use super::narrowing::Outcome;
use super::{Handler, JumpTarget, Lowering, Reference, Value};
use crate::syntax::Callable;
use crate::types::Ty;

impl<'a> Lowering<'_, 'a> {
    /// Function declarations are read last, when the types of the constants that they use are known.
    pub(super) fn block(&mut self, statements: impl IntoIterator<Item = &'a Statement<'a>> + Clone) {
        let declared = statements.clone().into_iter().filter_map(|statement| match statement {
            Statement::FunctionDeclaration(function) => Some(function),
            Statement::ExportDeclaration(export)
                if let Declaration::FunctionDeclaration(function) = &export.declaration =>
            {
                Some(function)
            }
            _ => None,
        });
        let mut hoisted = Vec::new();
        for function in declared.filter(|function| function.body.is_some()) {
            let Some((id, slot)) = function.id.as_ref().and_then(|id| Some((id, self.slot(id.symbol_id.get())?)))
            else {
                continue;
            };
            let (later, ty) = (
                self.builder.open_merge(),
                Ty::Function(self.annotated(function.return_type.as_deref()).unwrap_or_default().into()),
            );
            self.initialize(slot, Value { ty, ..Value::of(later) }, None);
            hoisted.push((id, Callable::Plain(function), later));
        }
        let count = self.narrowed.len();
        for statement in statements {
            self.statement(statement, &[]);
            self.narrow_after(statement);
        }
        self.narrowed.truncate(count);
        for (id, function, later) in hoisted {
            let closure = self.hoisted(function).node;
            self.builder.add_to_merge(later, closure);
            self.name_function(id.name.as_str().into(), self.at(id.span), function);
        }
    }

    /// `names` are its labels.
    fn statement(&mut self, statement: &'a Statement<'a>, names: &[Name]) {
        let at = self.at(statement.span());
        self.nested(statement.span(), |this| match statement {
            Statement::ExpressionStatement(statement) => match &statement.expression {
                Expression::CallExpression(call) => _ = this.call(call, Use::Effect),
                other => _ = this.expression(other),
            },
            Statement::VariableDeclaration(all) => all.declarations.iter().for_each(|one| this.declaration(one, None)),
            Statement::ClassDeclaration(class) => {
                let value = this.local_class(class);
                this.slot(class.id.as_ref().and_then(|id| id.symbol_id.get()))
                    .into_iter()
                    .for_each(|slot| this.initialize(slot, value.clone(), None));
            }
            Statement::BlockStatement(block) => this.block(&block.body),
            Statement::ReturnStatement(returned) => {
                let value = returned.argument.as_ref().map(|value| this.expression(value));
                value.into_iter().for_each(|value| this.give_back(value, at));
                this.may_be_caught();
                this.builder.diverge();
            }
            Statement::ThrowStatement(thrown) => {
                let value = this.expression(&thrown.argument).node;
                this.handler().thrown.push(value);
                this.may_be_caught();
                this.builder.diverge();
            }
            Statement::IfStatement(choice) => this.branches(choice),
            Statement::SwitchStatement(switch) => this.switch(switch, names),
            Statement::TryStatement(attempt) => this.attempt(attempt),
            Statement::WhileStatement(repeat) => {
                this.repeat(names, &repeat.body, |this| _ = this.expression(&repeat.test), None)
            }
            Statement::DoWhileStatement(repeat) => this.repeat(names, &repeat.body, |_| {}, Some(&repeat.test)),
            Statement::ForStatement(repeat) => {
                match &repeat.init {
                    Some(ForStatementInit::VariableDeclaration(all)) => {
                        all.declarations.iter().for_each(|one| this.declaration(one, None))
                    }
                    other => other
                        .iter()
                        .filter_map(ForStatementInit::as_expression)
                        .for_each(|first| _ = this.expression(first)),
                }
                this.repeat(
                    names,
                    &repeat.body,
                    |this| repeat.test.iter().for_each(|test| _ = this.expression(test)),
                    repeat.update.as_ref(),
                );
            }
            Statement::ForOfStatement(each) => {
                this.for_each(names, (&each.left, &each.right, &each.body), Field::element(None))
            }
            Statement::ForInStatement(each) => {
                this.for_each(names, (&each.left, &each.right, &each.body), Field::named("$keys".into()))
            }
            Statement::BreakStatement(jump) => this.jump(jump.label.as_ref(), |target| Some(target.exit)),
            Statement::ContinueStatement(jump) => this.jump(jump.label.as_ref(), |target| target.next_round),
            Statement::LabeledStatement(labeled) => {
                let (names, exit) = ([names, &[labeled.label.name.as_str().into()]].concat(), this.builder.label());
                this.frame().targets.push(JumpTarget {
                    names: names.clone(),
                    exit,
                    next_round: None,
                    is_breakable: false,
                });
                this.statement(&labeled.body, &names);
                this.leave_target();
            }
            Statement::WithStatement(with) => this.statement(&with.body, &[]),
            Statement::ExportDeclaration(_) | Statement::ExportDefaultDeclaration(_) => {
                this.component_export(statement)
            }
            _ => {}
        });
    }

    /// `given` is what it holds if its own value is only a default.
    pub(super) fn declaration(&mut self, variable: &'a VariableDeclarator<'a>, given: Option<Value>) {
        let value = match (given, &variable.init) {
            (Some(given), default) => self.or_default(given, default.as_ref()),
            (None, Some(value)) => self.expression(value),
            (None, None) => self.nothing(),
        };
        if let (BindingPattern::BindingIdentifier(id), Some(written)) = (&variable.id, &variable.init)
            && let Some(function) = Callable::of(written).or_else(|| Callable::wrapped_in(written))
        {
            match (self.slot(id.symbol_id.get()), self.closures.get(&function.span().start)) {
                _ if matches!(value.ty, Ty::Function(_)) => {
                    self.name_function(id.name.as_str().into(), self.at(id.span), function)
                }
                (Some(slot), Some(&closure)) => self.holds_wrapped(slot, closure),
                _ => {}
            }
        }
        self.mark_declared(value.node, variable.type_annotation.as_deref().map(|written| &written.type_annotation));
        self.bind(&variable.id, value, self.annotated(variable.type_annotation.as_deref()));
    }

    fn branches(&mut self, mut choice: &'a IfStatement<'a>) {
        self.expression(&choice.test);
        let (end, count) = (self.builder.label(), self.narrowed.len());
        loop {
            let other = self.builder.label();
            self.builder.may_jump(other);
            self.narrowed_by(&choice.test, Outcome::Holds, |this| this.statement(&choice.consequent, &[]));
            self.builder.may_jump(end);
            self.builder.land(other);
            self.narrow(&choice.test, Outcome::Fails);
            // A long chain of `else if` is no deeper than one.
            let Some(Statement::IfStatement(next)) = &choice.alternate else { break };
            self.expression(&next.test);
            choice = next;
        }
        choice.alternate.iter().for_each(|other| self.statement(other, &[]));
        self.narrowed.truncate(count);
        self.builder.may_jump(end);
        self.builder.land(end);
    }

    fn switch(&mut self, switch: &'a SwitchStatement<'a>, names: &[Name]) {
        self.expression(&switch.discriminant);
        let exit = self.builder.label();
        self.frame().targets.push(JumpTarget { names: names.to_vec(), exit, next_round: None, is_breakable: true });
        if !switch.cases.iter().any(SwitchCase::is_default_case) {
            self.builder.may_jump(exit);
        }
        // Labels nest, so the first case's is made last.
        let mut entries: Vec<_> = switch.cases.iter().map(|_| self.builder.label()).collect();
        entries.iter().for_each(|&entry| self.builder.may_jump(entry));
        self.builder.diverge();
        for case in &switch.cases {
            let (falls_in, count) = (self.builder.is_reachable(), self.narrowed.len());
            if let Some(entry) = entries.pop() {
                self.builder.may_jump(entry);
                self.builder.land(entry);
            }
            self.note_tag(
                case.test.as_ref().filter(|_| !falls_in).and_then(|test| self.tag_test(&switch.discriminant, test)),
            );
            self.block(&case.consequent);
            self.narrowed.truncate(count);
        }
        self.leave_target();
    }

    fn leave_target(&mut self) {
        if let Some(JumpTarget { exit, .. }) = self.frame().targets.pop() {
            self.builder.may_jump(exit);
            self.builder.land(exit);
        }
    }

    fn repeat(
        &mut self,
        names: &[Name],
        body: &'a Statement<'a>,
        before: impl FnOnce(&mut Self),
        after: Option<&'a Expression<'a>>,
    ) {
        let (exit, start) = (self.builder.label(), self.builder.label());
        self.other_code_runs();
        before(self);
        self.builder.may_jump(exit);
        let next_round = self.builder.label();
        self.frame().targets.push(JumpTarget {
            names: names.to_vec(),
            exit,
            next_round: Some(next_round),
            is_breakable: true,
        });
        self.statement(body, &[]);
        self.builder.may_jump(next_round);
        self.builder.land(next_round);
        after.into_iter().for_each(|after| _ = self.expression(after));
        self.builder.may_jump(start);
        self.builder.repeat(start);
        self.leave_target();
    }

    fn for_each(
        &mut self,
        names: &[Name],
        (left, right, body): (&'a ForStatementLeft<'a>, &'a Expression<'a>, &'a Statement<'a>),
        field: Field,
    ) {
        let (all, at) = (self.expression(right), self.at(left.span()));
        self.may_fail(all.node);
        let bind = |this: &mut Self| {
            let mut one =
                this.add(Op::Part(all.node, field), if field.is_element() { all.ty.item() } else { Ty::Unknown }, at);
            // A write to the second of a map's pair is one to what `get` gives.
            if matches!(all.ty, Ty::Map(_)) && field.is_element() {
                let values = this.part(all.node, Field::named("$values".into()), at);
                let value = this.part(values, Field::computed(), at);
                let pair = this.builder.build(vec![(Field::element(Some(1)), value)], None, at);
                one = this.add(Op::Merge([one.node, pair].into()), one.ty, at);
            }
            one.holder = all.root;
            match left {
                ForStatementLeft::VariableDeclaration(declared) => {
                    declared.declarations.iter().for_each(|variable| this.bind(&variable.id, one.clone(), None))
                }
                other => other
                    .as_assignment_target()
                    .into_iter()
                    .for_each(|target| this.assign_to(target, Reference::Value(one.clone()))),
            }
        };
        self.repeat(names, body, bind, None);
    }

    fn jump(&mut self, name: Option<&LabelIdentifier>, to: impl Fn(&JumpTarget) -> Option<ruling_ir::Label>) {
        let is_meant = |target: &&JumpTarget| {
            name.map_or(target.is_breakable, |name| target.names.iter().any(|one| *one == name.name.as_str()))
        };
        let label = self.frame().targets.iter().rev().filter(is_meant).find_map(to);
        label.into_iter().for_each(|label| self.builder.may_jump(label));
        self.builder.diverge();
    }

    fn attempt(&mut self, attempt: &'a TryStatement<'a>) {
        let (end, caught) = (self.builder.label(), self.builder.label());
        self.builder.may_jump(caught);
        self.frame().handlers.push(Handler { label: Some(caught), ..Handler::default() });
        self.block(&attempt.block.body);
        self.builder.may_jump(end);
        self.builder.land(caught);
        let error = self.close_handler(self.at(attempt.span));
        self.may_be_caught();
        if attempt.finalizer.is_some() {
            self.builder.may_jump(end);
        }
        match &attempt.handler {
            Some(handler) => {
                handler.param.iter().for_each(|parameter| self.bind(&parameter.pattern, Value::of(error), None));
                self.block(&handler.body.body);
                self.builder.may_jump(end);
            }
            None => self.handler().thrown.push(error),
        }
        self.builder.land(end);
        attempt.finalizer.iter().for_each(|finalizer| self.block(&finalizer.body));
    }

    fn handler(&mut self) -> &mut Handler {
        self.frame().handlers.last_mut().expect("a frame has a handler of its own")
    }

    /// Gives whatever has been thrown to it.
    pub(super) fn close_handler(&mut self, at: Span) -> NodeId {
        let Handler { mut thrown, fallible, .. } = self.frame().handlers.pop().unwrap_or_default();
        if !fallible.is_empty() {
            let any_call = self.builder.merge(fallible);
            thrown.push(self.builder.add(Op::Unwrap(Side::Error, any_call), at));
        }
        self.builder.merge(thrown)
    }

    pub(super) fn may_fail(&mut self, call: NodeId) {
        self.handler().fallible.push(call);
        self.other_code_runs();
    }

    /// A `catch` sees the variables as they are at any point of its `try`.
    pub(super) fn may_be_caught(&mut self) {
        if let Some(label) = self.frames.last().and_then(|frame| frame.handlers.last()?.label) {
            self.builder.may_jump(label);
        }
    }
}
