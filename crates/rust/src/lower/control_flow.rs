//! Blocks, branches and loops. Each gives a merge of the values that it may end with.

use ruling_ir::{Choice, Label, NodeId, Op, Operand};
use syn::Expr;

use super::Lowering;
use crate::types::Ty;

/// A loop, or a block with a label.
pub(super) struct Loop {
    name: Option<syn::Ident>,
    start: Option<Label>,
    end: Label,
    values: Vec<NodeId>,
    is_left: bool,
}

impl Lowering<'_> {
    pub(super) fn control_flow(&mut self, expression: &Expr) -> NodeId {
        match expression {
            Expr::Block(syn::ExprBlock { block, label: None, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. })
            | Expr::TryBlock(syn::ExprTryBlock { block, .. }) => self.block(&block.stmts),
            Expr::Block(labelled) => self.breakable(&labelled.label, false, |this, end| {
                let value = this.block(&labelled.block.stmts);
                this.builder.may_jump(end);
                Some(value)
            }),
            Expr::Async(task) => self.deferred(self.span(task.async_token.span), |this| this.block(&task.block.stmts)),
            Expr::If(choice) => self.if_else(choice),
            Expr::Let(test) => {
                let value = self.operand(&test.expr);
                self.bind(&test.pat, value);
                self.constant(Ty::Scalar)
            }
            Expr::Match(choice) => self.match_arms(choice),
            Expr::Loop(repeat) => self.breakable(&repeat.label, true, |this, _| {
                this.block(&repeat.body.stmts);
                None
            }),
            Expr::While(repeat) => self.breakable(&repeat.label, true, |this, end| {
                this.expression(&repeat.cond);
                this.builder.may_jump(end);
                this.block(&repeat.body.stmts);
                None
            }),
            Expr::ForLoop(repeat) => {
                let item = self.loop_item(&repeat.expr);
                self.breakable(&repeat.label, true, |this, end| {
                    this.builder.may_jump(end);
                    this.bind(&repeat.pat, item);
                    this.block(&repeat.body.stmts);
                    None
                })
            }
            Expr::Return(leave) => {
                let value = leave.expr.as_ref().map(|value| {
                    self.expect_returned(value);
                    self.expression(value)
                });
                self.may_return(value, self.span(leave.return_token.span));
                self.diverged()
            }
            Expr::Yield(give) => {
                let value = give.expr.as_ref().map(|value| self.expression(value));
                self.may_return(value, self.span(give.yield_token.span));
                self.constant(Ty::Unknown)
            }
            Expr::Break(leave) => {
                let value = leave.expr.as_ref().map(|value| self.expression(value));
                if let Some(target) = loop_named(&mut self.exit.loops, &leave.label) {
                    target.values.extend(value);
                    target.is_left = true;
                    self.builder.may_jump(target.end);
                }
                self.diverged()
            }
            Expr::Continue(again) => {
                let start = loop_named(&mut self.exit.loops, &again.label).and_then(|target| target.start);
                start.into_iter().for_each(|start| self.builder.may_jump(start));
                self.diverged()
            }
            _ => self.constant(Ty::Unknown),
        }
    }

    pub(super) fn diverged(&mut self) -> NodeId {
        self.builder.diverge();
        self.constant(Ty::Unknown)
    }

    /// Lowers code that may not run.
    pub(super) fn perhaps<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let end = self.builder.label();
        self.builder.may_jump(end);
        let result = lower(self);
        self.builder.may_jump(end);
        self.builder.land(end);
        result
    }

    /// Lowers pieces of code of which one runs.
    pub(super) fn branches<B>(
        &mut self,
        all: impl IntoIterator<Item = B>,
        mut lower: impl FnMut(&mut Self, B) -> NodeId,
    ) -> Vec<NodeId> {
        let end = self.builder.label();
        let values = all.into_iter().map(|branch| {
            let value = self.scoped(|this| lower(this, branch));
            self.builder.end_branch(end);
            value
        });
        let values = values.collect();
        self.builder.land(end);
        values
    }

    fn note_emptiness(&mut self, choice: &syn::ExprIf) {
        let then = |this: &Self| this.span(choice.then_branch.brace_token.span.join());
        let leaves = matches!(choice.then_branch.stmts.last(), Some(syn::Stmt::Expr(Expr::Return(_), _)));
        let region = match (&*choice.cond, choice.else_branch.as_ref().map(|branch| &*branch.1)) {
            (condition, _) if implies_empty(condition) => then(self),
            (Expr::Unary(not), Some(Expr::Block(otherwise))) if implies_empty(&not.expr) => {
                self.span(otherwise.block.brace_token.span.join())
            }
            (Expr::Unary(not), None) if leaves && implies_empty(&not.expr) => {
                ruling_ir::Span { start: then(self).end, end: u32::MAX, ..then(self) }
            }
            _ => return,
        };
        self.builder.spots.when_empty.push(region);
    }

    fn if_else(&mut self, choice: &syn::ExprIf) -> NodeId {
        self.note_emptiness(choice);
        // What the condition changes is seen in both branches, and what it binds only in the first.
        let (end, then) = self.scoped(|this| {
            this.expression(&choice.cond);
            (this.builder.label(), this.block(&choice.then_branch.stmts))
        });
        self.builder.end_branch(end);
        let otherwise = choice.else_branch.as_ref().map(|(_, branch)| self.expression(branch));
        self.builder.may_jump(end);
        self.builder.land(end);
        self.merge([then].into_iter().chain(otherwise).collect())
    }

    fn match_arms(&mut self, choice: &syn::ExprMatch) -> NodeId {
        let on = self.operand(&choice.expr);
        let values = self.branches(&choice.arms, |this, arm| {
            this.bind(&arm.pat, on.clone());
            this.expression(&arm.body)
        });
        let any_arm = self.merge(values.clone());
        if values.len() < 2 || !matches!(self.ty(on.value), Ty::Own(..)) {
            return any_arm;
        }
        let decided = choice.arms.iter().zip(values).map_while(|(arm, value)| Some((self.unit_variants(arm)?, value)));
        let arms = decided.flat_map(|(variants, value)| variants.into_iter().map(move |one| (one, value))).collect();
        let chosen =
            self.add(Op::Choice(Box::new(Choice { on: on.value, arms, any_arm })), self.ty(any_arm), self.at(any_arm));
        self.borrows.extend(self.borrows.contains(&any_arm).then_some(chosen));
        chosen
    }

    pub(super) fn loop_item(&mut self, source: &Expr) -> Operand {
        let source = self.operand(source);
        let item = self.own_item(&source).unwrap_or_else(|| {
            let value = self.taken(&source);
            self.retyped(value, self.ty(source.value).item())
        });
        self.temporary(item)
    }

    /// `lower` is given the label of the end, and gives the value that it ends with by itself.
    fn breakable(
        &mut self,
        name: &Option<syn::Label>,
        repeats: bool,
        lower: impl FnOnce(&mut Self, Label) -> Option<NodeId>,
    ) -> NodeId {
        let (end, start) = (self.builder.label(), repeats.then(|| self.builder.label()));
        let name = name.as_ref().map(|label| label.name.ident.clone());
        self.exit.loops.push(Loop { name, start, end, values: Vec::new(), is_left: false });
        let last = self.scoped(|this| lower(this, end));
        let (mut values, is_left) = self.exit.loops.pop().map(|done| (done.values, done.is_left)).unwrap_or_default();
        if let Some(start) = start {
            self.builder.may_jump(start);
            self.builder.repeat(start);
            // Its `break` may be in a macro that could not be read.
            if !is_left {
                self.builder.may_jump(end);
            }
        }
        self.builder.land(end);
        values.extend(last);
        self.merge(values)
    }
}

fn loop_named<'l>(loops: &'l mut [Loop], name: &Option<syn::Lifetime>) -> Option<&'l mut Loop> {
    let is_meant =
        |one: &&mut Loop| name.as_ref().map_or(one.start.is_some(), |name| one.name.as_ref() == Some(&name.ident));
    loops.iter_mut().rev().find(is_meant)
}

fn implies_empty(condition: &Expr) -> bool {
    match condition {
        Expr::MethodCall(call) => call.method == "is_empty",
        Expr::Paren(inner) => implies_empty(&inner.expr),
        Expr::Binary(both) => {
            matches!(both.op, syn::BinOp::And(_)) && (implies_empty(&both.left) || implies_empty(&both.right))
        }
        _ => false,
    }
}
