//! A value whose type depends on a `cfg` is each of those types, in a branch of its own.

use ruling_ir::{NodeId, Operand, Style};

use super::Lowering;
use crate::types::{Ty, name_of};

impl Lowering<'_> {
    pub(super) fn call_on_twins(
        &mut self,
        call: &syn::ExprMethodCall,
        receiver: &Operand,
        twins: &[Ty],
        written: &[Ty],
    ) -> NodeId {
        let (name, at) = (name_of(&call.method), self.span(call.method.span()));
        let mut lowered: Option<Vec<Operand>> = None;
        let meanings = twins.iter().map(|twin| {
            let value = self.retyped(receiver.value, twin.clone());
            let (target, receiver) = self.method(Operand { value, ..receiver.clone() }, &name, call.args.len());
            let on = self.ty(receiver.value);
            let operands = lowered
                .get_or_insert_with(|| self.arguments(&target, Style::Method, &on, Some(receiver.clone()), &call.args));
            (target, on, [&[receiver], &operands[1..]].concat())
        });
        let meanings: Vec<_> = meanings.collect();
        let results = self.branches(meanings, |this, (target, on, operands)| {
            this.call_on(&target, Style::Method, &on, operands, written, at)
        });
        self.any_twin(results)
    }

    pub(super) fn member_of_twins(&mut self, base: &Operand, twins: &[Ty], name: &str, at: ruling_ir::Span) -> Operand {
        let members = twins.iter().map(|twin| {
            let value = self.retyped(base.value, twin.clone());
            self.member(Operand { value, ..base.clone() }, name, at)
        });
        let mut members: Vec<_> = members.collect();
        let value = self.any_twin(members.iter().map(|member| member.value).collect());
        Operand { value, ..members.swap_remove(0) }
    }

    fn any_twin(&mut self, values: Vec<NodeId>) -> NodeId {
        let ty = Ty::any_of(values.iter().map(|&value| self.ty(value)));
        let merged = self.merge(values);
        self.typed(merged, ty)
    }
}
