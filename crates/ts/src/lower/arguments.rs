//! Hands a call's arguments to a function of the project, or to a value.

use ruling_ir::{
    Access, Call, Callee, Certainty, Effect, Field, FunctionId, Name, NodeId, Op, Operand, Reach, Span, Style, Tag,
    Version,
};

use super::functions::THIS;
use super::{Lowering, MAX_ARGUMENTS, Value};
use crate::outline::Word;
use crate::program::DefId;
use crate::types::Ty;

#[derive(Clone, Default)]
pub(super) struct Given {
    /// A spread is one of them, for each of its elements.
    pub values: Vec<Value>,
    /// The first spread's index, and its list.
    pub spread: Option<(usize, NodeId)>,
    pub this: Option<NodeId>,
    /// The names of the receiver and of the first argument, as they are written.
    pub owner: Option<Name>,
    pub first: Option<Name>,
    /// The tag that its first argument tests for, if that is a function.
    pub tested: Option<Tag>,
}

impl Given {
    pub fn of(values: Vec<Value>) -> Self {
        Self { values, ..Self::default() }
    }

    pub fn types(&self) -> Vec<Ty> {
        self.values.iter().map(|value| value.ty.clone()).collect()
    }
}

impl Lowering<'_, '_> {
    pub(super) fn call_own(
        &mut self,
        callee: FunctionId,
        receiver: Option<&Value>,
        values: &[Value],
        at: Span,
    ) -> Value {
        self.call_with(callee, receiver, &Given::of(values.to_vec()), at)
    }

    pub(super) fn call_with(&mut self, callee: FunctionId, receiver: Option<&Value>, given: &Given, at: Span) -> Value {
        let (program, id) = (self.program, DefId::of(callee));
        if let Some(flows) = self.own_row(id) {
            return self.by_own_row(self.own_call(vec![callee]), flows, receiver, given, at);
        }
        let mut slots = self.slots(given, at);
        slots.truncate(if callee.version == Version::Dispatch {
            MAX_ARGUMENTS
        } else {
            program.slots(id).max(given.values.len())
        });
        let node = self.call_node(
            callee,
            &receiver.map(|receiver| receiver.node).into_iter().chain(slots).collect::<Vec<_>>(),
            at,
        );
        if program[id].has(Word::any_change()) {
            given.values.iter().for_each(|value| self.is_lent(value));
        }
        self.hand_over(node, given);
        self.may_fail(node);
        let is_request = program.file_number(id) != program.file_number(self.def) && program.is_server_function(id);
        let node = if is_request { self.builder.add(Op::Across("a server action".into(), node), at) } else { node };
        self.mark(node, |program| program.marks_of(id));
        self.typed(node, program.declared(id))
    }

    pub(super) fn own_call(&self, callees: Vec<FunctionId>) -> Call {
        let def = &self.program[DefId::of(callees[0])];
        Call {
            name: def.name,
            style: if def.has_receiver() { Style::Method } else { Style::Function },
            callee: Callee::Own(callees.into(), Certainty::Resolved),
            arguments: Box::default(),
            effect: Effect::Body,
            reach: Reach::Unknown,
        }
    }

    pub(super) fn call_node(&mut self, callee: FunctionId, values: &[NodeId], at: Span) -> NodeId {
        let access = |value: NodeId| {
            if self.builder[value].kind.is_atom() { Access::Plain } else { Access::Takes }
        };
        let operands: Vec<_> = values.iter().map(|&value| (Operand::of(value), access(value))).collect();
        self.builder.call_body(self.own_call(vec![callee]), &operands, at)
    }

    /// A function that is written into a call runs on behalf of whoever wrote it.
    pub(super) fn hand_over(&mut self, call: NodeId, given: &Given) {
        for value in &given.values {
            if matches!(self.builder[value.node].op, Op::Closure(_)) {
                self.builder.call_back(call, value.node, &[]);
            }
        }
    }

    /// One node for each parameter that the arguments may fill.
    fn slots(&mut self, given: &Given, at: Span) -> Vec<NodeId> {
        let mut slots: Vec<_> = given.values.iter().map(|value| value.node).collect();
        if let Some((first, list)) = given.spread {
            let mut others = slots.split_off(first);
            others.remove(0);
            for index in 0..MAX_ARGUMENTS.saturating_sub(first).max(1) {
                let element = self.part(list, Field::element((first + index + 1 < MAX_ARGUMENTS).then_some(index)), at);
                slots.push(self.builder.merge([element].into_iter().chain(others.iter().copied()).collect()));
            }
        } else if slots.len() > MAX_ARGUMENTS {
            slots[MAX_ARGUMENTS - 1] = self.builder.merge(slots[MAX_ARGUMENTS - 1..].to_vec());
        }
        if let Some(this) = given.this {
            slots.resize(THIS, self.builder.nothing());
            slots.push(this);
        }
        slots
    }

    pub(super) fn invoke(&mut self, function: &Value, given: &Given, at: Span) -> Value {
        let slots: Vec<_> = self.slots(given, at).into_iter().map(Operand::of).collect();
        let node = self.builder.invoke(function.node, &slots, at);
        self.hand_over(node, given);
        self.may_fail(node);
        self.typed(node, self.program.result_type(&function.ty, &[]))
    }

    pub(super) fn invoke_field(&mut self, object: &Value, name: Name, given: &Given, at: Span) -> Value {
        let function = self.part(object.node, Field { tag: object.tag, ..Field::named(name) }, at);
        self.invoke(&Value::of(function), given, at)
    }
}
