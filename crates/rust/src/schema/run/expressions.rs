//! Expressions and statements.

use std::rc::Rc;
use std::sync::Arc;

use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, Stmt};

use super::Run;
use super::outcome::Work;
use super::patterns::{Fit, fit};
use super::text::Text;
use super::value::{Cell, Value};

pub(super) fn member_name(member: &syn::Member) -> SmolStr {
    match member {
        syn::Member::Named(name) => name.unraw().to_smolstr(),
        syn::Member::Unnamed(index) => index.index.to_smolstr(),
    }
}

impl Run<'_, '_> {
    pub(super) fn value(&mut self, written: &Expr) -> Value {
        if !self.spend(1) {
            return Value::unknown(self.site.at);
        }
        self.depth += 1;
        let value = self.worked_out(written);
        self.depth -= 1;
        value
    }

    /// The variable itself where one is named, so that it can be changed.
    pub(super) fn cell(&mut self, written: &Expr) -> Cell {
        let local = match written {
            Expr::Reference(inner) if inner.mutability.is_some() => return self.cell(&inner.expr),
            Expr::Unary(inner) if matches!(inner.op, syn::UnOp::Deref(_)) => return self.cell(&inner.expr),
            Expr::Path(path) => path.path.get_ident().and_then(|name| self.frame.local(&name.unraw().to_smolstr())),
            _ => None,
        };
        local.unwrap_or_else(|| self.value(written).into_cell())
    }

    pub(super) fn values<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Vec<Value> {
        all.into_iter().map(|one| self.value(one)).collect()
    }

    /// A part of a list or a record. If that is a closure, whatever takes it out again may be out of sight.
    pub(super) fn stored(&mut self, written: &Expr) -> Value {
        let value = self.value(written);
        if matches!(value, Value::Closure(_)) {
            self.apply(&value, Vec::new(), self.site.at);
        }
        value
    }

    fn worked_out(&mut self, written: &Expr) -> Value {
        match written {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) => self.path(&path.path),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.chain(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(closure) => Value::Closure(Rc::new((closure.clone(), self.frame.clone()))),
            Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                if matches!(written, Expr::Tuple(_)) && elems.is_empty() {
                    return Value::Nothing;
                }
                Value::list(elems.iter().map(|one| self.stored(one)))
            }
            Expr::Struct(record) => self.struct_literal(record),
            Expr::Field(field) => {
                self.value(&field.base).field(&member_name(&field.member), self.frame.span(field.member.span()))
            }
            Expr::Index(index) => {
                let (all, position) = (self.value(&index.expr), self.value(&index.index));
                match position.as_str() {
                    _ if matches!(*index.index, Expr::Range(_)) => all,
                    Some(number) => all.field(number, self.frame.span(index.bracket_token.span.join())),
                    None => Value::one_of(all.elements()),
                }
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. }) => self.value(expr),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Async(syn::ExprAsync { block, .. })
            | Expr::Const(syn::ExprConst { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::TryBlock(syn::ExprTryBlock { block, .. })
            | Expr::Loop(syn::ExprLoop { body: block, .. }) => self.block(&block.stmts),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => {
                let (new, target) = (self.value(&assign.right), self.cell(&assign.left));
                let old = target.borrow().clone();
                // Another branch may keep the old name. A text that grows is the new one alone.
                let is_name =
                    |one: &Value| one.as_str().is_some_and(|text| !text.is_empty() && !text.contains([' ', ',']));
                let keeps = old.alternatives().iter().chain(new.alternatives()).all(is_name);
                target.replace(if keeps { Value::one_of([old, new]) } else { new });
                Value::Nothing
            }
            Expr::Return(leaving) => {
                let values = self.values(leaving.expr.as_deref());
                self.frame.returned.extend(values);
                Value::Nothing
            }
            Expr::Let(test) => {
                let value = self.value(&test.expr);
                self.bind(&test.pat, value);
                Value::Nothing
            }
            Expr::Break(_) | Expr::Continue(_) => Value::Nothing,
            other => self.control_flow(other),
        }
    }

    fn control_flow(&mut self, written: &Expr) -> Value {
        match written {
            Expr::If(branch) => {
                let taken = self.scoped(|run| {
                    run.value(&branch.cond);
                    run.block(&branch.then_branch.stmts)
                });
                Value::one_of([taken].into_iter().chain(self.values(branch.else_branch.iter().map(|other| &*other.1))))
            }
            Expr::While(round) => self.scoped(|run| {
                run.value(&round.cond);
                run.block(&round.body.stmts)
            }),
            Expr::ForLoop(each) => {
                for element in self.value(&each.expr).elements() {
                    self.scoped(|run| {
                        run.bind(&each.pat, element);
                        run.block(&each.body.stmts)
                    });
                }
                Value::Nothing
            }
            Expr::Match(choice) => {
                let (value, mut results) = (self.value(&choice.expr), Vec::new());
                for (arm, fit) in choice.arms.iter().map(|arm| (arm, fit(&arm.pat, &value))) {
                    if fit != Fit::Never {
                        results.push(self.scoped(|run| {
                            run.bind(&arm.pat, value.clone());
                            run.value(&arm.body)
                        }));
                    }
                    if fit == Fit::Surely {
                        break;
                    }
                }
                Value::one_of(results)
            }
            other => Value::unknown(self.frame.span(other.span())),
        }
    }

    fn scoped(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let count = self.frame.locals.len();
        let value = if self.spend(1) { run(self) } else { Value::Nothing };
        self.frame.locals.truncate(count);
        value
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Value {
        let is_of_root =
            self.frame.def == self.root && Arc::ptr_eq(&self.frame.code, &self.program.defs[self.root].code);
        let outer = self.site.statement;
        let value = self.scoped(|run| {
            statements.iter().fold(Value::Nothing, |_, statement| {
                if is_of_root {
                    run.site.statement = run.frame.span(statement.span());
                }
                run.statement(statement)
            })
        });
        self.site.statement = outer;
        value
    }

    fn statement(&mut self, statement: &Stmt) -> Value {
        let (value, semicolon) = match statement {
            Stmt::Expr(written, semicolon) => (self.value(written), semicolon),
            Stmt::Macro(call) => (self.macro_call(&call.mac), &call.semi_token),
            Stmt::Local(local) => {
                let value = local.init.as_ref().map_or(Value::Nothing, |init| self.value(&init.expr));
                self.values(local.init.iter().flat_map(|init| &init.diverge).map(|otherwise| &*otherwise.1));
                self.bind(&local.pat, value);
                return Value::Nothing;
            }
            _ => return Value::Nothing,
        };
        if semicolon.is_some() { Value::Nothing } else { value }
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Value {
        let Some(at) = self.arrive(literal.span()) else { return Value::unknown(self.frame.span(literal.span())) };
        let plain = |text: &str| Value::Text(Rc::new(Text::standing_for(text, at, None)));
        match literal {
            Lit::Str(string) => {
                let text = self.string(string);
                self.noted(text, Work::Literal)
            }
            Lit::Char(character) => plain(&character.value().to_string()),
            Lit::Int(number) => plain(number.base10_digits()),
            _ => Value::unknown(at),
        }
    }

    pub(super) fn string(&mut self, string: &syn::LitStr) -> Text {
        let (bytes, frame) = (string.span().byte_range(), &self.frame);
        let token = frame.code.text().get(frame.offset + bytes.start..frame.offset + bytes.end).unwrap_or_default();
        let text = Text::of_literal(token, frame.span(string.span()));
        self.spend(bytes.len() / 32);
        text
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Value {
        let (target, right) = (self.cell(&binary.left), self.value(&binary.right));
        let (left, at) = (target.borrow().clone(), self.frame.span(binary.op.span()));
        let is_text = |value: &Value| {
            value.alternatives().iter().filter_map(Value::as_str).any(|text| text.parse::<u64>().is_err())
        };
        let adds = matches!(binary.op, BinOp::Add(_) | BinOp::AddAssign(_)) && (is_text(&left) || is_text(&right));
        let value = if adds { self.concatenated(&[left, right], at) } else { Value::unknown(at) };
        if matches!(binary.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)) {
            target.replace(value.clone());
        }
        value
    }
}
