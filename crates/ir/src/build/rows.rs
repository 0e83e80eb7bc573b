//! Turns a row into nodes at one call, so that the search needs to know of no library.

use super::{Builder, Operand, Place, Role, Writing};
use crate::{
    Access, Argument, Call, Effect, Field, Flow, Helper, Kind, NodeId, Op, Port, Request, Sharing, Span, Step, Term,
};

struct Expansion<'a> {
    builder: &'a mut Builder,
    call: NodeId,
    has_receiver: bool,
    operands: &'a [Operand],
    at: Span,
    made: Option<NodeId>,
}

impl Builder {
    /// `call` has no arguments yet.
    pub fn call_row(&mut self, call: Call, flows: &[Flow], operands: &[Operand], at: Span) -> NodeId {
        let has_receiver = call.has_receiver();
        let arguments = operands.iter().map(|one| Argument { value: one.value, access: Access::Reads }).collect();
        let call = self.add(Op::Call(Box::new(Call { arguments, effect: Effect::Row, ..call })), at);
        let mut expansion = Expansion { builder: self, call, has_receiver, operands, at, made: None };
        let results = flows.iter().filter_map(|flow| expansion.flow(flow)).collect();
        // A closure that the row says nothing of is still taken to run.
        for (index, operand) in operands.iter().enumerate().skip(usize::from(has_receiver)) {
            let last = (index + 1 == operands.len()).then_some(Port::Last);
            let mut ports = [Port::All, Port::Argument(index - usize::from(has_receiver))].into_iter().chain(last);
            if self[operand.value].kind == Kind::Function && !ports.any(|port| flows.iter().any(|flow| flow.uses(port)))
            {
                self.run(call, operand.value, &[]);
            }
        }
        let value = self.merge(results);
        self.add(Op::Returned { call, value }, at)
    }
}

impl<'a> Expansion<'a> {
    /// Gives what the flow adds to the result.
    fn flow(&mut self, flow: &Flow) -> Option<NodeId> {
        let value = self.term(&flow.from);
        let (port, steps) = flow.to.as_ref()?;
        match *port {
            Port::Result => return Some(self.wrapped(value?, steps)),
            Port::Made => self.made = value,
            Port::Store(name) => {
                let published = self.add(Op::Publish(name, value?));
                self.builder.set_kind(published, self.builder[value?].kind);
            }
            port => self.store(port, steps, value, flow.replaces)?,
        }
        None
    }

    fn store(&mut self, port: Port, steps: &[Step], value: Option<NodeId>, replaces: bool) -> Option<()> {
        let Operand { place, role, .. } = self.operand(port)?;
        // What is changed through a shared reference may be changed by others too.
        let replaces = replaces && matches!(role, Role::Mutable | Role::Borrowed);
        let Some(mut value) = value else {
            let nothing = self.builder.nothing();
            return replaces.then(|| self.builder.write(place, nothing, Writing::Replaces, self.at));
        };
        if port != Port::Receiver {
            // A source may answer into an argument.
            value = self.builder.merge(vec![value, self.call]);
        }
        let value = self.wrapped(value, steps);
        self.builder.store(place, value, if replaces { Writing::Replaces } else { Writing::Adds }, self.at);
        Some(())
    }

    fn operand(&self, port: Port) -> Option<&'a Operand> {
        Some(&self.operands[port.index(self.has_receiver, self.operands.len())?])
    }

    fn add(&mut self, op: Op) -> NodeId {
        self.builder.add(op, self.at)
    }

    /// A value that holds this one at those steps.
    fn wrapped(&mut self, value: NodeId, steps: &[Step]) -> NodeId {
        steps.iter().rev().fold(value, |value, &step| match (step, field_of(step)) {
            (Step::Side(side), _) => self.add(Op::Wrap(side, value)),
            (_, Some(field)) => self.builder.build(vec![(field, value)], None, self.at),
            (_, None) => value,
        })
    }

    /// `None` for nothing, and for an argument that this call does not have.
    fn term(&mut self, term: &Term) -> Option<NodeId> {
        Some(match term {
            Term::Nothing | Term::Port(Port::Result) => return None,
            Term::Port(Port::Made) => self.made?,
            Term::Port(Port::Store(name)) => self.add(Op::Receive(*name)),
            Term::Port(Port::All) => {
                let all = self.all();
                self.builder.merge(all)
            }
            Term::Port(Port::Receiver) => self.operand(Port::Receiver)?.value,
            Term::Port(port) => self.builder.taken(self.operand(*port)?),
            Term::Part(inner, step) => match (self.term(inner)?, *step, field_of(*step)) {
                (value, Step::Side(side), _) => self.add(Op::Unwrap(side, value)),
                (value, _, Some(field)) => self.add(Op::Part(value, field)),
                (value, _, None) => value,
            },
            Term::Call(port, given) => {
                let function = self.operand(*port)?.value;
                let given: Vec<_> = given.iter().map(|term| self.term(term).unwrap_or(self.call)).collect();
                self.builder.run(self.call, function, &given)
            }
            Term::Helper(helper, terms) => self.helper(*helper, terms)?,
        })
    }

    fn all(&mut self) -> Vec<NodeId> {
        let values = self.operands[usize::from(self.has_receiver)..].iter().map(|operand| operand.value);
        let run = |value| match self.builder[value].kind {
            Kind::Function => self.builder.run(self.call, value, &[]),
            _ => value,
        };
        values.map(run).collect()
    }

    /// Its value for reading only, so that nothing needs to be lent.
    fn read(&mut self, term: &Term) -> Option<NodeId> {
        match term {
            Term::Port(port) if let Some(operand) = self.operand(*port) => Some(operand.value),
            _ => self.term(term),
        }
    }

    fn helper(&mut self, helper: Helper, terms: &[Term]) -> Option<NodeId> {
        if let (Helper::Lend, [Term::Port(port)]) = (helper, terms) {
            let Operand { value, place, role } = self.operand(*port)?;
            // What cannot be changed is a handle at most, which needs no lending.
            let place = if matches!(role, Role::Value | Role::Outlet) { &Place::value(*value) } else { place };
            return Some(self.builder.lend(place, *value, self.at));
        }
        let values: Vec<_> = terms.iter().filter_map(|term| self.read(term)).collect();
        let first = values.first().copied().unwrap_or_else(|| self.builder.nothing());
        let op = match helper {
            Helper::Mix => Op::Blend(values.into()),
            Helper::Join => return values.into_iter().reduce(|first, last| self.builder.concatenate(first, last)),
            Helper::Lend => return Some(first),
            Helper::Copy => Op::Copy(first),
            Helper::Convert => Op::Convert(first),
            Helper::Show(view) => Op::Show(first, view),
            Helper::Open => Op::Open(first),
            Helper::Any => Op::Any(first),
            Helper::Cell => Op::Cell(first, Sharing::Shared),
            Helper::Channel | Helper::Signal => {
                let sharing = if helper == Helper::Channel { Sharing::Connected } else { Sharing::Shared };
                let writer = self.add(Op::Cell(first, sharing));
                let reader = self.add(Op::Content(writer));
                let ends = if helper == Helper::Channel { [writer, reader] } else { [reader, writer] };
                return Some(self.builder.tuple(ends, self.at));
            }
            Helper::Request => {
                Op::Request(Box::new(Request { call: self.call, address: first, method: values.get(1).copied() }))
            }
            Helper::Reply => Op::Reply(first),
        };
        Some(self.add(op))
    }
}

fn field_of(step: Step) -> Option<Field> {
    match step {
        Step::Key => Some(Field::position(0)),
        Step::Value => Some(Field::position(1)),
        Step::Position(index) => Some(Field::position(index)),
        Step::Named(name) => Some(Field::named(name)),
        Step::Item | Step::Side(_) => None,
    }
}
