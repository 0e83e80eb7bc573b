//! Blocks, and the locals that live in them.

use ruling_ir::{Mutability, NodeId, Operand, Place, Role, Span, VariableId};
use smol_str::SmolStr;
use syn::{Expr, Stmt};

use super::Lowering;
use crate::types::Ty;

impl Lowering<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> NodeId {
        self.scoped(|this| this.statements(statements))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) -> NodeId {
        let mut values = Vec::new();
        for statement in statements.iter().filter(|statement| !matches!(statement, Stmt::Item(_))) {
            // Code after a `return` is there for some build.
            self.builder.revive();
            if is_conditional(statement) {
                values.extend(self.in_some_builds(statement));
            } else {
                values = Vec::from_iter(self.statement(statement));
            }
        }
        // A block without a value may as well end in a `return`, and so says nothing of its type.
        if values.is_empty() { self.constant(Ty::Unknown) } else { self.merge(values) }
    }

    fn statement(&mut self, statement: &Stmt) -> Option<NodeId> {
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expression, semicolon) => {
                return Some(self.expression(expression)).filter(|_| semicolon.is_none());
            }
            Stmt::Macro(call) => return Some(self.macro_call(&call.mac)).filter(|_| call.semi_token.is_none()),
            Stmt::Item(_) => {}
        }
        None
    }

    /// A statement under `cfg` overwrites and shadows nothing for sure.
    fn in_some_builds(&mut self, statement: &Stmt) -> Option<NodeId> {
        let first = self.declared.len();
        let value = self.perhaps(|this| this.statement(statement));
        for name in &self.declared[first..] {
            if let Some(&[.., shadowed, new]) = self.visible.get(name).map(Vec::as_slice) {
                let both = [shadowed, new].map(|variable| self.builder.read_unplaced(variable));
                let either = self.builder.merge(both.to_vec());
                self.builder.assign(new, either);
            }
        }
        value
    }

    fn local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else {
            let nothing = self.constant(Ty::Unknown);
            return self.bind(&local.pat, Operand::of(nothing));
        };
        if let syn::Pat::Type(typed) = &local.pat {
            self.expect(&init.expr, &|this| this.types.ty(&typed.ty));
        }
        let value = self.operand(&init.expr);
        if let Some((_, otherwise)) = &init.diverge {
            self.perhaps(|this| this.expression(otherwise));
        }
        self.bind(&local.pat, value);
    }

    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.declared.len();
        let result = lower(self);
        self.forget_locals(outer);
        result
    }

    /// Ends the scope of all but the first `kept`.
    pub(super) fn forget_locals(&mut self, kept: usize) {
        for name in self.declared.drain(kept.min(self.declared.len())..) {
            self.visible.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub(super) fn declare(&mut self, name: SmolStr, at: Span, value: NodeId, mutability: Mutability) -> VariableId {
        let hidden = self.lookup(&name).filter(|_| self.ambiguous.contains(&name));
        let either = hidden.map_or(value, |hidden| {
            let outer = self.builder.read_unplaced(hidden);
            self.builder.merge(vec![outer, value])
        });
        let variable = self.builder.declare(name.as_str().into(), at, either, mutability);
        self.variable_types.insert(variable, self.ty(value));
        self.visible.entry(name.clone()).or_default().push(variable);
        self.declared.push(name);
        variable
    }

    pub(super) fn lookup(&self, name: &str) -> Option<VariableId> {
        self.visible.get(name.strip_prefix("r#").unwrap_or(name))?.last().copied()
    }

    pub(super) fn read(&mut self, variable: VariableId, at: Span) -> Operand {
        let (read, ty) = (self.builder.read(variable, at), self.variable_types.get(&variable).cloned());
        let role = match self.builder.mutability(variable) {
            Mutability::Fixed => Role::Value,
            Mutability::Private | Mutability::Mutable => Role::Mutable,
            Mutability::Borrowed => Role::Borrowed,
        };
        Operand { value: self.typed(read, ty.unwrap_or_default()), place: Place::variable(variable), role }
    }

    /// A variable learns its type from what is put in it.
    pub(super) fn learn_type(&mut self, place: &Place, ty: Ty) {
        if let Some(known) = place.as_variable().and_then(|variable| self.variable_types.get_mut(&variable)) {
            *known = known.clone().or(ty);
        }
    }
}

fn is_conditional(statement: &Stmt) -> bool {
    let attributes = match statement {
        Stmt::Local(syn::Local { attrs, .. }) | Stmt::Macro(syn::StmtMacro { attrs, .. }) => attrs,
        Stmt::Expr(expression, _) => attributes_of(expression),
        Stmt::Item(_) => &[][..],
    };
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

/// Those of an expression that can replace a value or leave a function.
fn attributes_of(expression: &Expr) -> &[syn::Attribute] {
    match expression {
        Expr::Assign(assign) => attributes_of(&assign.left),
        Expr::Block(syn::ExprBlock { attrs, .. })
        | Expr::Unsafe(syn::ExprUnsafe { attrs, .. })
        | Expr::If(syn::ExprIf { attrs, .. })
        | Expr::Match(syn::ExprMatch { attrs, .. })
        | Expr::Call(syn::ExprCall { attrs, .. })
        | Expr::MethodCall(syn::ExprMethodCall { attrs, .. })
        | Expr::Macro(syn::ExprMacro { attrs, .. })
        | Expr::Await(syn::ExprAwait { attrs, .. })
        | Expr::Try(syn::ExprTry { attrs, .. })
        | Expr::Return(syn::ExprReturn { attrs, .. })
        | Expr::Path(syn::ExprPath { attrs, .. })
        | Expr::Field(syn::ExprField { attrs, .. })
        | Expr::Unary(syn::ExprUnary { attrs, .. }) => attrs,
        _ => &[],
    }
}
