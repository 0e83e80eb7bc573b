//! Expressions that name a place, which can be written to or lent as well as read.

use std::sync::Arc;

use ruling_ir::{Field, NodeId, Op, Operand, Role, Span, Writing};
use smol_str::{SmolStr, ToSmolStr};
use syn::{Expr, UnOp};

use super::Lowering;
use super::paths::Meaning;
use crate::types::{Ty, name_of};

/// How many `Deref`s are looked through for a field or a method.
pub(super) const MAX_DEREFS: usize = 4;

impl Lowering<'_> {
    pub(super) fn operand(&mut self, expression: &Expr) -> Operand {
        match expression {
            Expr::Path(written) => {
                let (meaning, at) = (self.meaning(written), self.last_span(&written.path));
                self.operand_of(meaning, at)
            }
            Expr::Field(access) => {
                let (base, (name, at)) = (self.operand(&access.base), self.member_name(&access.member));
                let member = self.member(base, &name, at);
                // Only a field that is itself a mutable reference is lent by naming it.
                let is_reference =
                    matches!(self.builder[member.value].op, Op::Part(_, field) if self.is_reference(field));
                Operand { role: if is_reference { Role::Borrowed } else { inner_role(member.role) }, ..member }
            }
            Expr::Reference(reference) => {
                let role = if reference.mutability.is_some() { Role::Borrowed } else { Role::Value };
                Operand { role, ..self.operand(&reference.expr) }
            }
            Expr::Paren(inner) => self.operand(&inner.expr),
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                // A `*` on a reference to such a type is taken for one on the type, and then holds all of it.
                let inner = self.operand(expr);
                let is_variable = inner.place.as_variable().is_some() && inner.role == Role::Borrowed;
                let target = if is_variable { None } else { self.dereferenced(&inner) };
                let value = target.as_ref().map(|target| self.builder.merge(vec![target.value, inner.value]));
                match (target, value) {
                    (Some(target), Some(value)) => Operand { value, role: inner_role(target.role), ..target },
                    _ => Operand { role: inner_role(inner.role), ..inner },
                }
            }
            Expr::Index(index) => self.indexed(index),
            _ => {
                let value = self.value(expression);
                self.temporary(value)
            }
        }
    }

    pub(super) fn operand_of(&mut self, meaning: Meaning, at: Span) -> Operand {
        match meaning {
            Meaning::Local(variable) => self.read(variable, at),
            other => Operand::of(self.value_of(other, &Default::default(), at)),
        }
    }

    pub(super) fn temporary(&self, value: NodeId) -> Operand {
        Operand { role: if self.borrows.contains(&value) { Role::Borrowed } else { Role::Value }, ..Operand::of(value) }
    }

    /// Its value for keeping: a mutable reference stays one.
    pub(super) fn taken(&mut self, operand: &Operand) -> NodeId {
        let value = self.builder.taken(operand);
        self.borrows.extend((operand.role == Role::Borrowed).then_some(value));
        if value == operand.value { value } else { self.typed(value, self.ty(operand.value)) }
    }

    fn is_reference(&self, field: Field) -> bool {
        self.program.declared_field(field).is_some_and(|declared| declared.borrows)
    }

    fn indexed(&mut self, index: &syn::ExprIndex) -> Operand {
        let (base, key) = (self.operand(&index.expr), self.operand(&index.index));
        if let Some(element) = self.own_element(&base, key) {
            return Operand { role: inner_role(element.role), ..element };
        }
        let (ty, role, at) = (self.ty(base.value), inner_role(base.role), self.at(base.value));
        if matches!(ty.bounded(), Ty::Map(_)) {
            let entry = self.part(base, Field::position(1), ty.element(), at);
            return Operand { place: entry.place.element(), role, ..entry };
        }
        let value = self.retyped(base.value, if matches!(*index.index, Expr::Range(_)) { ty } else { ty.element() });
        Operand { value, place: base.place.element(), role }
    }

    pub(super) fn member_name(&self, member: &syn::Member) -> (SmolStr, Span) {
        match member {
            syn::Member::Named(name) => (name_of(name), self.span(name.span())),
            syn::Member::Unnamed(index) => (index.index.to_smolstr(), self.span(index.span)),
        }
    }

    pub(super) fn member(&mut self, mut base: Operand, name: &str, at: Span) -> Operand {
        if let Some(Ty::Twins(twins)) = self.typed.get(base.value.0 as usize) {
            return self.member_of_twins(&base, &Arc::clone(twins), name, at);
        }
        let program = self.program;
        let in_struct = |holder: &Ty| {
            let Ty::Own(def, _) = holder.bounded() else { return None };
            program.field(program.holder(*def, None)?, name, holder)
        };
        for _ in 0..MAX_DEREFS {
            let Some(target) = in_struct(&self.ty(base.value)).is_none().then(|| self.dereferenced(&base)).flatten()
            else {
                break;
            };
            base = target;
        }
        let ty = self.ty(base.value);
        let only_struct = || match program.structs_with(name) {
            [only] if ty.is_unknown() => in_struct(&Ty::Own(*only, Arc::default())),
            _ => None,
        };
        // A field access on a collection means that a wrapper was taken for one, as `Option<Vec<T>>::map` is.
        let found =
            in_struct(&ty).or_else(|| in_struct(ty.held()?)).or_else(|| in_struct(&ty.element())).or_else(only_struct);
        let (field, ty) = match (found, ty.bounded()) {
            (Some((declared, ty)), _) => (declared.field, ty),
            (_, Ty::Tuple(parts)) => {
                let part = name.parse().ok().and_then(|index: usize| parts.get(index));
                (Field::named(name.into()), part.cloned().unwrap_or_default())
            }
            (_, Ty::Foreign(chain, held)) if !chain.is_guessed() && !name.starts_with(char::is_numeric) => {
                (Field::named(name.into()), Ty::Foreign(chain.then(name.into()), Arc::clone(held)))
            }
            // The one field of a wrapper, such as `Json`, is what it stands for.
            (_, Ty::Own(..) | Ty::Text | Ty::Scalar) if name == "0" => return base,
            _ => (Field::named(name.into()), Ty::Unknown),
        };
        self.part(base, field, ty, at)
    }

    pub(super) fn part(&mut self, base: Operand, field: Field, ty: Ty, at: Span) -> Operand {
        Operand {
            value: self.add(Op::Part(base.value, field), ty, at),
            place: base.place.field(field, at),
            role: base.role,
        }
    }

    pub(super) fn assign(&mut self, left: &Expr, value: NodeId) {
        match left {
            Expr::Tuple(places) => {
                for (index, place) in places.elems.iter().enumerate() {
                    let part = self.member(Operand::of(value), &index.to_smolstr(), self.at(value));
                    self.assign(place, part.value);
                }
            }
            Expr::Array(places) => places.elems.iter().for_each(|place| self.assign(place, value)),
            Expr::Infer(_) => {}
            _ => {
                let Operand { place, value: old, .. } = self.operand(left);
                let how = if matches!(left, Expr::Unary(_)) { Writing::Replaces } else { Writing::Rebinds };
                self.learn_type(&place, self.ty(value));
                self.builder.store(&place, value, how, self.at(old));
            }
        }
    }

    /// The type of a place, if its expression is one that costs nothing to lower again.
    pub(super) fn type_of_place(&mut self, place: &Expr) -> Ty {
        let mut parts =
            std::iter::successors(
                Some(place),
                |part| if let Expr::Field(access) = part { Some(&access.base) } else { None },
            );
        if !parts.any(|part| matches!(part, Expr::Path(_))) {
            return Ty::Unknown;
        }
        let value = self.operand(place).value;
        self.ty(value)
    }
}

/// A part of what a mutable reference refers to can be changed, and is no reference.
fn inner_role(role: Role) -> Role {
    if role == Role::Borrowed { Role::Mutable } else { role }
}
