//! Blocks, and the locals that live in them.

use smol_str::{SmolStr, ToSmolStr};
use syn::{Expr, Stmt};

use super::{Local, LocalId, Lowering, NodeId, Op};
use crate::syntax::Span;
use crate::types::{Passing, Ty};

impl Lowering<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> NodeId {
        self.scoped(|this| this.statements(statements))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) -> NodeId {
        let mut overwritten = Vec::new();
        let mut value = None;
        for statement in statements.iter().filter(|statement| !is_for_tests(statement)) {
            value = None;
            match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Expr(Expr::Assign(assign), _) if let Some(old) = self.plain_local(&assign.left) => {
                    overwritten.push((old, self.overwrite(old, &assign.right)));
                }
                Stmt::Expr(expression, semicolon) => {
                    value = Some(self.expression(expression)).filter(|_| semicolon.is_none())
                }
                Stmt::Macro(call) => value = Some(self.macro_call(&call.mac)).filter(|_| call.semi_token.is_none()),
                Stmt::Item(_) => {}
            }
        }
        for (old, new) in overwritten.into_iter().rev() {
            let at = self.body.locals[new].at;
            let (value, place) = (self.read(new, at), self.read(old, at));
            self.body.locals[old].ty = self.ty(place).or(self.ty(value));
            self.add(Op::Assign { place, value }, Ty::Scalar, at);
        }
        // A block without a value may as well end in a `return`, and so says nothing of its type.
        value.unwrap_or_else(|| self.constant(Ty::Unknown))
    }

    pub(super) fn local(&mut self, local: &syn::Local) {
        let value = match &local.init {
            Some(init) => self.expression(&init.expr),
            None => self.constant(Ty::Unknown),
        };
        if let Some((_, otherwise)) = local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
            self.expression(otherwise);
        }
        self.bind(&local.pat, value);
    }

    fn plain_local(&self, expression: &Expr) -> Option<LocalId> {
        let Expr::Path(written) = expression else { return None };
        self.lookup(&written.path.get_ident()?.to_string())
    }

    /// An assignment hides the old value from the rest of its block, just as a new `let` would.
    /// When the block ends, the old local takes what the new one holds.
    fn overwrite(&mut self, old: LocalId, value: &Expr) -> LocalId {
        let value = self.expression(value);
        let value = self.retyped(value, self.body.locals[old].ty.clone().or(self.ty(value)));
        let new = self.declare(self.body.locals[old].name.clone(), self.body.locals[old].at, value);
        self.body.locals[new].is_mutable = true;
        new
    }

    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.declared.len();
        let result = lower(self);
        for name in self.declared.drain(outer..) {
            self.visible.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    pub(super) fn declare(&mut self, name: SmolStr, at: Span, value: NodeId) -> LocalId {
        let id = LocalId(self.body.locals.len() as u32);
        let declared = self.add(Op::Bind(id, value), Ty::Scalar, at);
        self.visible.entry(name.clone()).or_default().push(id);
        self.declared.push(name.clone());
        let (ty, values, reads) = (self.ty(value), vec![value], Vec::new());
        self.body.locals.push(Local {
            name,
            at,
            ty,
            is_mutable: false,
            passing: Passing::Owned,
            declared,
            values,
            reads,
        });
        id
    }

    pub(super) fn lookup(&self, name: &str) -> Option<LocalId> {
        self.visible.get(name.trim_start_matches("r#"))?.last().copied()
    }

    pub(super) fn read(&mut self, local: LocalId, at: Span) -> NodeId {
        let read = self.add(Op::Read(local), self.body.locals[local].ty.clone(), at);
        self.body.locals[local].reads.push(read);
        read
    }
}

fn is_for_tests(statement: &Stmt) -> bool {
    let attributes = match statement {
        Stmt::Local(syn::Local { attrs, .. }) | Stmt::Macro(syn::StmtMacro { attrs, .. }) => attrs,
        Stmt::Expr(
            Expr::Block(syn::ExprBlock { attrs, .. })
            | Expr::If(syn::ExprIf { attrs, .. })
            | Expr::Call(syn::ExprCall { attrs, .. })
            | Expr::MethodCall(syn::ExprMethodCall { attrs, .. })
            | Expr::Await(syn::ExprAwait { attrs, .. })
            | Expr::Return(syn::ExprReturn { attrs, .. }),
            _,
        ) => attrs,
        _ => return false,
    };
    has_cfg_test(attributes)
}

pub(super) fn has_cfg_test(attributes: &[syn::Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| {
        list.path.is_ident("cfg")
            && matches!(
                list.tokens.to_smolstr().split([' ', '(', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..],
                ["test"] | ["all", "test", ..]
            )
    })
}
