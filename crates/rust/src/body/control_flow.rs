//! Blocks, branches and loops. Each becomes a merge of the values that it may give.

use syn::Expr;

use super::statements::has_cfg_test;
use super::{Choice, Lowering, NodeId};
use crate::types::Ty;

impl Lowering<'_> {
    pub(super) fn control_flow(&mut self, expression: &Expr) -> NodeId {
        match expression {
            Expr::Block(syn::ExprBlock { block, label: None, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. })
            | Expr::TryBlock(syn::ExprTryBlock { block, .. }) => self.block(&block.stmts),
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Loop(syn::ExprLoop { body: block, .. }) => {
                self.repeated(|this| this.block(&block.stmts))
            }
            Expr::Async(task) => self.deferred(|this| this.block(&task.block.stmts)),
            Expr::If(choice) => {
                let then = self.scoped(|this| {
                    this.expression(&choice.cond);
                    this.block(&choice.then_branch.stmts)
                });
                let otherwise = choice.else_branch.as_ref().map(|(_, branch)| self.expression(branch));
                self.merge([then].into_iter().chain(otherwise).collect())
            }
            Expr::Let(test) => {
                let value = self.expression(&test.expr);
                self.bind(&test.pat, value);
                self.constant(Ty::Scalar)
            }
            Expr::Match(choice) => {
                let value = self.expression(&choice.expr);
                let arms: Vec<_> = choice.arms.iter().filter(|arm| !has_cfg_test(&arm.attrs)).collect();
                let values: Vec<_> = arms.iter().map(|arm| self.arm(&arm.pat, value, &arm.body)).collect();
                let result = self.merge(values.clone());
                if values.len() > 1 && matches!(self.body.nodes[value].ty, Ty::Own(..)) {
                    let decided =
                        arms.iter().zip(values).map_while(|(arm, value)| Some((self.unit_variants(arm)?, value)));
                    let arms = decided.flat_map(|(variants, value)| variants.into_iter().map(move |one| (one, value)));
                    self.body.choices.push(Choice { result, on: value, arms: arms.collect() });
                }
                result
            }
            Expr::While(repeat) => self.repeated(|this| {
                this.expression(&repeat.cond);
                this.block(&repeat.body.stmts)
            }),
            Expr::ForLoop(repeat) => {
                let item = self.loop_item(&repeat.expr);
                self.repeated(|this| {
                    this.bind(&repeat.pat, item);
                    this.block(&repeat.body.stmts)
                })
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. })
            | Expr::Yield(syn::ExprYield { expr: Some(value), .. }) => {
                let value = self.expression(value);
                self.returned.push(value);
                self.constant(Ty::Unknown)
            }
            Expr::Break(syn::ExprBreak { expr: Some(value), .. }) => {
                let value = self.expression(value);
                self.broken.push(value);
                self.constant(Ty::Unknown)
            }
            _ => self.constant(Ty::Unknown),
        }
    }

    pub(super) fn arm(&mut self, pattern: &syn::Pat, value: NodeId, body: &Expr) -> NodeId {
        self.scoped(|this| {
            this.bind(pattern, value);
            this.expression(body)
        })
    }

    pub(super) fn loop_item(&mut self, source: &Expr) -> NodeId {
        let source = self.expression(source);
        let own = self.next_item(source, self.body.nodes[source].at);
        own.unwrap_or_else(|| self.retyped(source, self.ty(source).item()))
    }

    fn repeated(&mut self, lower: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let (first, outer) = (self.next_id(), std::mem::take(&mut self.broken));
        let last = self.scoped(lower);
        self.body.loops.push(first..self.next_id());
        let mut values = std::mem::replace(&mut self.broken, outer);
        values.push(last);
        self.merge(values)
    }

    /// Lowers code that has its own `return`, and gives all that it may return.
    pub(super) fn deferred(&mut self, lower: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let (first, outer) = (self.next_id(), std::mem::take(&mut self.returned));
        let last = self.scoped(lower);
        self.body.deferred.push(first..self.next_id());
        let mut values = std::mem::replace(&mut self.returned, outer);
        values.insert(0, last);
        self.merge(values)
    }
}
