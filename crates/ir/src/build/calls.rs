//! What a call does to its arguments, when it has a body and when nothing is known of it.

use super::{Builder, Place, Writing};
use crate::{Access, Argument, Call, Effect, Invoke, Kind, NodeId, Op, Span, Style};

/// How many parameters a function value is taken to have when it is not in sight.
const UNSEEN_PARAMETERS: usize = 4;

/// An argument as it is written.
#[derive(Clone, Debug)]
pub struct Operand {
    pub value: NodeId,
    pub place: Place,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A place that may be changed, if it is a method's receiver.
    Mutable,
    /// A mutable reference.
    Borrowed,
    /// A channel's end, through which a callee may answer.
    Outlet,
}

impl Operand {
    pub fn of(value: NodeId) -> Self {
        Self { value, place: Place::value(value), role: Role::Value }
    }
}

impl Builder {
    /// Its value for keeping: a mutable reference stays one.
    pub fn taken(&mut self, operand: &Operand) -> NodeId {
        if operand.role != Role::Borrowed {
            return operand.value;
        }
        self.lend(&operand.place, operand.value, self[operand.value].at)
    }

    /// A call of a function of the project. `call` has no arguments yet.
    pub fn call_body(&mut self, call: Call, operands: &[(Operand, Access)], at: Span) -> NodeId {
        let arguments = operands.iter().map(|&(ref operand, access)| Argument {
            value: if access == Access::Takes { self.taken(operand) } else { operand.value },
            access,
        });
        let call = Call { arguments: arguments.collect(), effect: Effect::Body, ..call };
        let node = self.add(Op::Call(Box::new(call)), at);
        for (index, (operand, _)) in operands.iter().enumerate().filter(|(_, one)| one.1 == Access::Changes) {
            self.write_after(node, index, operand, Writing::Replaces);
        }
        node
    }

    /// A call that gives a value which the front end has worked out itself, and is given nothing else.
    pub fn call_giving(&mut self, call: Call, value: NodeId, at: Span) -> NodeId {
        let arguments = Box::new([Argument { value, access: Access::Plain }]);
        let call = self.add(Op::Call(Box::new(Call { arguments, effect: Effect::Row, ..call })), at);
        self.add(Op::Returned { call, value }, at)
    }

    /// A call of a value.
    pub fn invoke(&mut self, function: NodeId, operands: &[Operand], at: Span) -> NodeId {
        let arguments = operands.iter().map(|operand| Argument {
            value: operand.value,
            access: if operand.role == Role::Borrowed { Access::Changes } else { Access::Takes },
        });
        let node = self.add(Op::Invoke(Box::new(Invoke { function, arguments: arguments.collect(), by: None })), at);
        for (index, operand) in operands.iter().enumerate().filter(|(_, one)| one.role == Role::Borrowed) {
            // The function may be one that is not in sight, so the old value stays.
            self.write_after(node, index, operand, Writing::Adds);
        }
        node
    }

    /// Says that a call with a row sees no more of its last argument than a serializer does.
    pub fn serializes(&mut self, result: NodeId) {
        let Op::Returned { call, .. } = self[result].op else { return };
        let Op::Call(written) = &self[call].op else { return };
        let Some(whole) = written.arguments.last().map(|last| last.value) else { return };
        let shown = self.add(Op::Show(whole, crate::View::Serialized), self[whole].at);
        if let Op::Call(written) = &mut self.nodes[call.0 as usize].op {
            written.arguments.last_mut().into_iter().for_each(|last| last.value = shown);
        }
    }

    /// Says that a call of a value is another view of a library's call.
    pub fn made_by(&mut self, invoked: NodeId, library: NodeId) {
        let call = if let Op::Returned { call, .. } = self[library].op { call } else { library };
        if let Op::Invoke(invoke) = &mut self.nodes[invoked.0 as usize].op {
            invoke.by = Some(call);
        }
    }

    fn write_after(&mut self, call: NodeId, index: usize, operand: &Operand, how: Writing) {
        let at = self[call].at;
        let after = self.add(Op::After { call, index: index as u16 }, at);
        self.set_kind(after, self[operand.value].kind);
        self.write(&operand.place, after, how, at);
    }

    /// A call with no body and no row errs toward reporting: its arguments reach its result, its closures, its receiver
    /// if that is mutable, and whatever it is given to write to.
    pub fn call_unknown(&mut self, call: Call, operands: &[Operand], at: Span) -> NodeId {
        let (style, first) = (call.style, usize::from(call.has_receiver()));
        // Such a call may wrap what it is given, as a buffered writer or a throttled callback does.
        let may_wrap = style == Style::Function && operands.len() == 1;
        let arguments = operands.iter().enumerate().map(|(index, operand)| match self[operand.value].kind {
            Kind::Function if index >= first => Argument { value: operand.value, access: Access::Calls },
            _ if may_wrap => Argument { value: self.taken(operand), access: Access::Takes },
            _ => Argument { value: operand.value, access: Access::Reads },
        });
        let arguments: Box<[_]> = arguments.collect();
        let functions: Vec<_> =
            arguments.iter().filter(|one| one.access == Access::Calls).map(|one| one.value).collect();
        let node = self.add(Op::Call(Box::new(Call { arguments, effect: Effect::Unknown, ..call })), at);
        // What the closures give, and what they leave in their parameters.
        let (mut result, mut made, mut left) = (node, Vec::new(), Vec::new());
        for function in functions {
            // A macro lists functions, as a table of routes does, and does not feed one with another.
            let given = [if style == Style::Macro { self.nothing() } else { result }; UNSEEN_PARAMETERS];
            let value =
                if may_wrap { self.call_back(node, function, &given) } else { self.run(node, function, &given) };
            made.push(self.add(Op::Convert(value), at));
            if let Op::Closure(frame) = &self[function].op {
                left.extend(frame.outputs.iter().flatten());
            }
            let value =
                self.merge([result, made[made.len() - 1]].into_iter().chain(may_wrap.then_some(function)).collect());
            result = self.add(Op::Returned { call: node, value }, at);
        }
        for (index, operand) in operands.iter().enumerate() {
            let is_changed = operand.role == Role::Borrowed || (operand.role == Role::Mutable && index < first);
            // A write to any other value counts only if that is a handle.
            let may_be_handle = index < first || (operand.role == Role::Outlet && style != Style::Macro);
            if (is_changed || may_be_handle) && (index >= first || operands.len() > 1) {
                let is_input =
                    |&(other, one): &(usize, &Operand)| other != index && self[one.value].kind != Kind::Function;
                let others = operands.iter().enumerate().filter(is_input).map(|(_, one)| one.value);
                let value = self.add(Op::Blend(others.chain(made.iter().chain(&left).copied()).collect()), at);
                let value = self.add(Op::Returned { call: node, value }, at);
                if is_changed {
                    self.store(&operand.place, value, Writing::Adds, at);
                } else {
                    self.write(&Place::value(operand.value), value, Writing::Adds, at);
                }
            }
        }
        result
    }

    /// A library's call of a function value. A closure that is written in place is run by nothing else, so its
    /// parameters are simply these values.
    pub fn run(&mut self, by: NodeId, function: NodeId, given: &[NodeId]) -> NodeId {
        let Op::Closure(frame) = &self[function].op else { return self.call_back(by, function, given) };
        let (parameters, result) = (frame.parameters.clone(), frame.result);
        for (index, parameter) in parameters.into_iter().enumerate() {
            let op = &mut self.nodes[self.inlets.get(&parameter).unwrap_or(&parameter).0 as usize].op;
            let earlier = if let Op::Merge(earlier) = op { &earlier[..] } else { &[] };
            *op = Op::Merge(earlier.iter().chain(given.get(index)).copied().collect());
        }
        self.call_back(by, function, &[]);
        result
    }

    /// A call of a function value that another call has made, sooner or later.
    pub fn call_back(&mut self, by: NodeId, function: NodeId, given: &[NodeId]) -> NodeId {
        let arguments = given.iter().map(|&value| Argument { value, access: Access::Takes }).collect();
        self.add(Op::Invoke(Box::new(Invoke { function, arguments, by: Some(by) })), self[by].at)
    }
}
