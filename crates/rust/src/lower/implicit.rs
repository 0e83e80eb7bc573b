//! The calls that the compiler inserts: operators, `Deref`, the `From` of a `?`, the `next` of a loop.

use ruling_ir::{Certainty, FunctionId, NodeId, Op, Operand, Role, Side, Span, Style, Writing};
use syn::spanned::Spanned;
use syn::{BinOp, UnOp};

use super::Lowering;
use super::calls::Target;
use super::operands::MAX_DEREFS;
use crate::types::Ty;

impl Lowering<'_> {
    /// Calls the method that the first operand's own type has for a standard trait.
    pub(super) fn call_trait(&mut self, of_trait: &str, name: &str, operands: &[Operand], at: Span) -> Option<NodeId> {
        let of_type = |ty: &Ty| match ty {
            Ty::Own(def, _) => self.program.trait_methods(*def, of_trait, name),
            _ => Vec::new(),
        };
        let functions: Vec<_> = self.ty(operands[0].value).twins().iter().flat_map(of_type).collect();
        (!functions.is_empty()).then(|| self.call_functions(functions, operands.to_vec(), at))
    }

    pub(super) fn call_functions(&mut self, functions: Vec<FunctionId>, operands: Vec<Operand>, at: Span) -> NodeId {
        self.call(&Target::Own(functions.into(), Certainty::Resolved), Style::Function, operands, &[], at)
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> NodeId {
        let left = self.operand(&binary.left);
        let right = match binary.op {
            BinOp::And(_) | BinOp::Or(_) => self.perhaps(|this| this.operand(&binary.right)),
            _ => self.operand(&binary.right),
        };
        let (operands, (of_trait, method)) = ([left, right], operator(binary.op));
        let ([left, right], ty) = (&operands, self.ty(operands[0].value));
        if matches!(ty, Ty::Own(..))
            && let Some(result) = self.call_trait(of_trait, method, &operands, self.span(binary.op.span()))
        {
            return result;
        }
        match of_trait {
            _ if of_trait.ends_with("Assign") => {
                self.builder.store(&left.place, right.value, Writing::Adds, self.at(left.value));
                self.constant(Ty::Scalar)
            }
            "Add" if matches!(ty, Ty::Text) || matches!(self.ty(right.value), Ty::Text) => {
                let text = self.builder.concatenate(left.value, right.value);
                self.typed(text, Ty::Text)
            }
            "" | "PartialEq" | "PartialOrd" => self.blend(vec![left.value, right.value], Ty::Scalar),
            // A number may be multiplied with anything.
            _ if matches!(ty, Ty::Scalar) => self.blend(vec![left.value, right.value], self.ty(right.value)),
            _ => self.blend(vec![left.value, right.value], ty),
        }
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> NodeId {
        let operand = self.operand(&unary.expr);
        let (of_trait, method) = if matches!(unary.op, UnOp::Neg(_)) { ("Neg", "neg") } else { ("Not", "not") };
        let (value, at) = (operand.value, self.at(operand.value));
        self.call_trait(of_trait, method, &[operand], at).unwrap_or_else(|| self.retyped(value, self.ty(value)))
    }

    /// What a type of the workspace dereferences to.
    pub(super) fn dereferenced(&mut self, operand: &Operand) -> Option<Operand> {
        self.accessed(["DerefMut", "deref_mut"], ["Deref", "deref"], std::slice::from_ref(operand))
            .or_else(|| self.derived_target(operand))
    }

    /// A derived `Deref` leads to the only field, or to the one that is marked.
    fn derived_target(&mut self, operand: &Operand) -> Option<Operand> {
        let ty = self.ty(operand.value);
        let Ty::Own(def, _) = ty.bounded() else { return None };
        let (holder, layout) = (self.program.holder(*def, None)?, self.program.layout(*def));
        let target = match layout.fields_of(holder) {
            _ if !layout.derives.iter().any(|derived| derived == "Deref") => return None,
            [only] => only,
            several => several.iter().find(|field| field.is_target_of_deref)?,
        };
        let (declared, ty) = self.program.field(holder, &target.field.name, &ty)?;
        Some(self.part(operand.clone(), declared.field, ty, self.at(operand.value)))
    }

    /// A reference as the type that it is taken for.
    pub(super) fn coerced(&mut self, mut given: Operand, taken: &Ty) -> Operand {
        for _ in 0..MAX_DEREFS {
            let is_other = matches!(taken, Ty::Own(..) | Ty::Text | Ty::Many(_) | Ty::Map(_))
                && !taken.is_like(&self.ty(given.value));
            let Some(target) = is_other.then(|| self.dereferenced(&given)).flatten() else { break };
            given = target;
        }
        given
    }

    pub(super) fn own_element(&mut self, base: &Operand, key: Operand) -> Option<Operand> {
        self.accessed(["IndexMut", "index_mut"], ["Index", "index"], &[base.clone(), key])
    }

    fn accessed(&mut self, mutable: [&str; 2], fixed: [&str; 2], operands: &[Operand]) -> Option<Operand> {
        let (at, may_change) = (self.at(operands[0].value), operands[0].role != Role::Value);
        let changed = may_change.then(|| self.call_trait(mutable[0], mutable[1], operands, at)).flatten();
        let value = changed.or_else(|| self.call_trait(fixed[0], fixed[1], operands, at))?;
        Some(self.temporary(value))
    }

    /// What a loop or an adapter gets from a value whose type is an iterator or a stream of the workspace.
    pub(super) fn own_item(&mut self, source: &Operand) -> Option<NodeId> {
        let (at, source) = (self.at(source.value), std::slice::from_ref(source));
        let next = self
            .call_trait("Iterator", "next", source, at)
            .or_else(|| self.call_trait("Stream", "poll_next", source, at));
        next.or_else(|| {
            let items = self.call_trait("IntoIterator", "into_iter", source, at)?;
            let own = self.call_trait("Iterator", "next", &[Operand::of(items)], at);
            Some(own.unwrap_or_else(|| self.retyped(items, self.ty(items).item())))
        })
    }

    pub(super) fn question_mark(&mut self, attempt: &syn::ExprTry) -> NodeId {
        let (value, at) = (self.expression(&attempt.expr), self.span(attempt.question_token.span));
        let (from, to) = (self.error_of(value).unwrap_or_default(), self.exit.error.clone());
        let mut error = self.add(Op::Unwrap(Side::Error, value), from.clone(), at);
        if !from.is_like(&to) {
            // An error of unknown type is most often a library's, and there may be dozens of impls for those.
            let own = match (from.is_unknown(), to.is_unknown()) {
                (_, true) => None,
                (true, _) => self.converted_by_blanket(&Operand::of(error), &to, at),
                (false, _) => self.converted(&Operand::of(error), &to, at),
            };
            error = own.unwrap_or_else(|| self.builder.add(Op::Convert(error), at));
        }
        let returned = self.builder.add(Op::Wrap(Side::Error, error), at);
        self.may_return(Some(returned), at);
        let success = self.add(Op::Unwrap(Side::Success, value), self.ty(value), at);
        self.borrows.extend(self.borrows.contains(&value).then_some(success));
        success
    }
}

/// An operator's trait and method.
fn operator(operator: BinOp) -> (&'static str, &'static str) {
    match operator {
        BinOp::Add(_) => ("Add", "add"),
        BinOp::Sub(_) => ("Sub", "sub"),
        BinOp::Mul(_) => ("Mul", "mul"),
        BinOp::Div(_) => ("Div", "div"),
        BinOp::Rem(_) => ("Rem", "rem"),
        BinOp::BitXor(_) => ("BitXor", "bitxor"),
        BinOp::BitAnd(_) => ("BitAnd", "bitand"),
        BinOp::BitOr(_) => ("BitOr", "bitor"),
        BinOp::Shl(_) => ("Shl", "shl"),
        BinOp::Shr(_) => ("Shr", "shr"),
        BinOp::AddAssign(_) => ("AddAssign", "add_assign"),
        BinOp::SubAssign(_) => ("SubAssign", "sub_assign"),
        BinOp::MulAssign(_) => ("MulAssign", "mul_assign"),
        BinOp::DivAssign(_) => ("DivAssign", "div_assign"),
        BinOp::RemAssign(_) => ("RemAssign", "rem_assign"),
        BinOp::BitXorAssign(_) => ("BitXorAssign", "bitxor_assign"),
        BinOp::BitAndAssign(_) => ("BitAndAssign", "bitand_assign"),
        BinOp::BitOrAssign(_) => ("BitOrAssign", "bitor_assign"),
        BinOp::ShlAssign(_) => ("ShlAssign", "shl_assign"),
        BinOp::ShrAssign(_) => ("ShrAssign", "shr_assign"),
        BinOp::Eq(_) | BinOp::Ne(_) => ("PartialEq", "eq"),
        BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => ("PartialOrd", "partial_cmp"),
        _ => ("", ""),
    }
}
