//! Whatever has parameters and a result: functions, closures, async blocks, and the first value of a static.

use std::ops::Range;

use ruling_ir::{
    Access, Certainty, FEW_IMPLEMENTATIONS, FunctionId, Mutability, NodeId, Op, Operand, Role, Sharing, Span, Style,
    VariableId, Version,
};
use syn::Expr;
use syn::parse::{Parse, ParseStream};

use super::calls::Target;
use super::conversions::last_of;
use super::{Exit, Lowering};
use crate::program::{Def, DefId};
use crate::types::{Binding, Parameter, Signature, Ty};

/// What a closure will be given, as far as the call that takes it tells.
#[derive(Default)]
pub(super) struct Expected {
    pub types: Vec<Ty>,
    /// A bit for each parameter that is a mutable reference.
    pub lent: u8,
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, function: FunctionId, body: Range<usize>) -> Option<NodeId> {
        let (id, program) = (DefId::of(function), self.program);
        let (def, is_special) = (&program.defs[id], matches!(function.version, Version::For(_)));
        let special = is_special.then(|| program.signature_in(self.types.clone(), id)).flatten();
        let signature = special.as_ref().unwrap_or_else(|| program.signature(id));
        let Some(bounds) = &signature.bounds else {
            // This says what is wrong with it.
            self.parse(def.item.header.clone(), syn::Signature::parse);
            return None;
        };
        self.types.generics.extend_from_slice(bounds);
        self.exit.frame = self.builder.open_frame(signature.parameters.len(), def.name_span());
        (self.exit.output, self.exit.error) = (signature.output.ty.clone(), signature.output.error.clone());
        self.bind_parameters(def, signature);
        self.record_arguments(id);
        let block = self.parse(body, function_block)?;
        last_of(&block).into_iter().for_each(|last| self.expect_returned(last));
        Some(self.block(&block.stmts))
    }

    fn bind_parameters(&mut self, def: &Def, signature: &Signature) {
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let (operand, name) = (self.parameter(index, parameter), parameter.name.clone());
            let bytes = def.item.header.start + parameter.bytes.start..def.item.header.start + parameter.bytes.end;
            let at = def.code.span(bytes.clone());
            match parameter.binding {
                Binding::Receiver(owned) => {
                    self.declare(name, at, operand.value, if parameter.borrows { Mutability::Borrowed } else { owned });
                }
                Binding::Name(mutability) => self.bind_name(self.declared.len(), (name, at), mutability, operand),
                Binding::Pattern => self
                    .parse(bytes, syn::Pat::parse_single)
                    .into_iter()
                    .for_each(|one| self.bind(&one, operand.clone())),
            }
            if let Some(variable) = self.lookup(&parameter.name).filter(|_| parameter.access == Access::Changes) {
                self.exit.frame.hands_back(index, variable);
            }
        }
        self.mark_parameters(0);
    }

    fn parameter(&mut self, index: usize, declared: &Parameter) -> Operand {
        let node = self.typed(self.exit.frame.parameters()[index], declared.ty.clone());
        self.builder.set_may_fail(node, declared.may_fail);
        let node = self.marked(node, &declared.marks);
        let node = self.or_sent(node, &declared.name);
        let value = self.shared(node, declared.sharing);
        self.errors.extend((!declared.error.is_unknown()).then(|| (value, declared.error.clone())));
        Operand { role: if declared.borrows { Role::Borrowed } else { Role::Value }, ..Operand::of(value) }
    }

    /// A value that is declared to be a cell is one, even if its making is not in sight.
    pub(super) fn shared(&mut self, value: NodeId, sharing: Option<Sharing>) -> NodeId {
        sharing.map_or(value, |sharing| self.add(Op::Cell(value, sharing), self.ty(value), self.at(value)))
    }

    pub(super) fn static_value(&mut self, def: DefId, value: &Expr) -> NodeId {
        let (output, item) = (self.program.signature(def).output.clone(), &self.program.defs[def]);
        let is_mutable = item.text(&(item.item.header.start..item.item.name_at.start)).contains("mut");
        let value = self.expression(value);
        let value = self.marked(value, &output.marks);
        self.shared(value, output.sharing.or(is_mutable.then_some(Sharing::Shared)))
    }

    /// A trait's method as a function that calls any one implementation.
    pub(super) fn dispatcher(&mut self, declared: DefId) -> NodeId {
        let (program, at) = (self.program, self.program.defs[declared].name_span());
        let (signature, implementations) = (program.signature(declared), program.implementations_of(declared));
        self.exit.frame = self.builder.open_frame(signature.parameters.len(), at);
        let mut variables = Vec::new();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let mut value = self.exit.frame.parameters()[index];
            // Otherwise implementations that wrap one another would each be followed into every other.
            if parameter.name == "self" && implementations.len() > FEW_IMPLEMENTATIONS {
                value = self.builder.add(Op::Any(value), at);
            }
            variables.push(self.builder.declare(Default::default(), at, value, Mutability::Mutable));
            if parameter.access == Access::Changes {
                self.exit.frame.hands_back(index, variables[index]);
            }
        }
        let label = self.builder.label();
        let mut results = Vec::new();
        for &implementation in implementations.iter().filter(|&&one| program.has_body(one)) {
            let at = program.defs[DefId::of(implementation)].name_span();
            let operands = variables.iter().map(|&variable| self.read(variable, at)).collect();
            let target = Target::Own([implementation].into(), Certainty::Resolved);
            results.push(self.call(&target, Style::Function, operands, &[], at));
            self.builder.end_branch(label);
        }
        self.builder.land(label);
        self.builder.merge(results)
    }

    pub(super) fn closure(&mut self, closure: &syn::ExprClosure, expected: &Expected) -> NodeId {
        let at = self.span(closure.inputs_begin.span);
        self.function_value(closure.inputs.len(), expected, at, |this, parameters| {
            let first = this.declared.len();
            for (index, (pattern, operand)) in closure.inputs.iter().zip(parameters).enumerate() {
                let variable = this.bind_parameter(pattern, operand);
                this.hand_back(index, variable);
            }
            this.mark_parameters(first);
            if let syn::ReturnType::Type(_, written) = &closure.output {
                let output = this.types.declared(written);
                (this.exit.output, this.exit.error) = (output.ty, output.error);
            }
            this.expression(&closure.body)
        })
    }

    /// A parameter of unknown type may be a mutable reference too.
    pub(super) fn hand_back(&mut self, index: usize, variable: Option<VariableId>) {
        if let Some(variable) = variable.filter(|&variable| self.builder.mutability(variable) != Mutability::Fixed) {
            self.exit.frame.hands_back(index, variable);
        }
    }

    /// A closure may run any number of times from here on, as a loop does. The borrow checker sees to it that nothing
    /// else uses what it changes until then.
    pub(super) fn function_value(
        &mut self,
        count: usize,
        expected: &Expected,
        at: Span,
        lower: impl FnOnce(&mut Self, Vec<Operand>) -> NodeId,
    ) -> NodeId {
        let (start, frame) = (self.builder.label(), self.builder.open_frame(count, at));
        let parameters = frame.parameters().iter().zip(0..).map(|(&node, index): (_, u32)| {
            let ty = expected.types.get(index as usize).cloned();
            let role = match ty {
                _ if expected.lent.checked_shr(index).is_some_and(|bits| bits & 1 == 1) => Role::Borrowed,
                Some(_) => Role::Value,
                None => Role::Mutable,
            };
            Operand { role, ..Operand::of(self.typed(node, ty.unwrap_or_default())) }
        });
        let parameters: Vec<_> = parameters.collect();
        let mut types: Vec<_> = parameters.iter().map(|parameter| self.ty(parameter.value)).collect();
        let (exit, output) = self.within(Exit::new(frame, Some(start)), at, |this| lower(this, parameters));
        self.builder.repeat(start);
        types.push(output);
        let closure = self.builder.close_closure(exit.frame, at);
        self.typed(closure, Ty::Function(types.into(), 0))
    }

    /// An async block or a stream, which stands for all that it gives. It may never run.
    pub(super) fn deferred(&mut self, at: Span, lower: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let (end, frame) = (self.builder.label(), self.builder.open_frame(0, at));
        self.builder.may_jump(end);
        let (exit, output) = self.within(Exit::new(frame, Some(end)), at, lower);
        self.builder.land(end);
        let value = self.builder.merge(exit.frame.results().to_vec());
        self.retyped(value, output)
    }

    /// Lowers code that has its own `return`. Also gives the type of what it returns.
    fn within(&mut self, exit: Exit, at: Span, lower: impl FnOnce(&mut Self) -> NodeId) -> (Exit, Ty) {
        let outer = std::mem::replace(&mut self.exit, exit);
        let last = self.scoped(lower);
        self.may_return(Some(last), at);
        let exit = std::mem::replace(&mut self.exit, outer);
        let output = exit.frame.results().iter().rev().fold(exit.output.clone(), |ty, &value| ty.or(self.ty(value)));
        (exit, output)
    }

    pub(super) fn may_return(&mut self, value: Option<NodeId>, at: Span) {
        self.builder.leave(&mut self.exit.frame, value, at);
        self.exit.label.into_iter().for_each(|label| self.builder.may_jump(label));
    }
}

/// Unlike other blocks, it may start with attributes.
fn function_block(input: ParseStream) -> syn::Result<syn::Block> {
    let inside;
    let brace_token = syn::braced!(inside in input);
    inside.call(syn::Attribute::parse_inner)?;
    Ok(syn::Block { brace_token, stmts: inside.call(syn::Block::parse_within)? })
}
