//! Turns a row into nodes at one call, so that the search needs to know of no library.

use super::{Builder, Collections, Operand, Place, Role, Writing};
use crate::{
    Access, Argument, Call, Callee, Effect, Field, Flow, Helper, Kind, Name, NodeId, Op, Port, Sharing, Span, Spread,
    Step, Tag, Taker, Term,
};

pub(super) struct Expansion<'a> {
    pub builder: &'a mut Builder,
    pub call: NodeId,
    pub has_receiver: bool,
    pub operands: &'a [Operand],
    pub at: Span,
    /// The last that the row has made.
    pub incoming: Option<NodeId>,
    made: Vec<(Name, NodeId)>,
    /// Of the function that is being made.
    parameters: Vec<NodeId>,
}

/// How many parameters a function that a row makes can use.
const PARAMETERS: usize = 3;

impl Builder {
    /// `call` has no arguments yet.
    pub fn call_row(&mut self, call: Call, flows: &[Flow], operands: &[Operand], at: Span) -> NodeId {
        self.call_row_with(call, flows, operands, Vec::new(), at)
    }

    /// The same with values that the flows can use as if they had made them.
    pub fn call_row_with(
        &mut self,
        call: Call,
        flows: &[Flow],
        operands: &[Operand],
        made: Vec<(Name, NodeId)>,
        at: Span,
    ) -> NodeId {
        let has_receiver = call.has_receiver();
        let arguments = operands.iter().map(|one| Argument { value: one.value, access: Access::Reads }).collect();
        let call = self.add(Op::Call(Box::new(Call { arguments, effect: Effect::Row, ..call })), at);
        let mut expansion =
            Expansion { builder: self, call, has_receiver, operands, at, incoming: None, made, parameters: Vec::new() };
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
            Port::Made(_) | Port::Parameter(_) if let Some(place) = self.own_value(*port) => {
                let value = self.wrapped(value?, steps);
                self.builder.write(&Place::value(place), value, Writing::Adds, self.at);
            }
            Port::Made(name) => {
                let value = self.wrapped(value?, steps);
                self.made.push((name, value));
            }
            Port::Store(name) => {
                let (name, steps) = match steps.as_slice() {
                    [Step::Keyed(key), rest @ ..] => (self.entry(name, *key)?, rest),
                    all => (name, all),
                };
                let whole = self.wrapped(value?, steps);
                let published = self.add(Op::Publish(name, whole));
                self.builder.set_kind(published, self.builder[whole].kind);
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
        if port != Port::Receiver && self.builder.collections == Collections::Flat {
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

    fn own_value(&self, port: Port) -> Option<NodeId> {
        match port {
            Port::Made(name) => self.made.iter().find(|made| made.0 == name).map(|made| made.1),
            Port::Parameter(index) => self.parameters.get(index).copied(),
            _ => None,
        }
    }

    /// `%name` is the name of the call, `%verb` its first word, `%owner` the name before it, and `%module` that of its
    /// type's module.
    fn written_name(&mut self, port: Port) -> Option<NodeId> {
        let name = match (port, &self.builder[self.call].op) {
            (Port::Made(wanted), Op::Call(call)) if wanted == "name" => call.name,
            (Port::Made(wanted), Op::Call(call)) if wanted == "verb" => call.name.split('_').next()?.into(),
            (Port::Made(wanted), Op::Call(call))
                if wanted == "owner"
                    && let Callee::Foreign(chain) = &call.callee =>
            {
                chain.backward().nth(1)?
            }
            (Port::Made(wanted), Op::Call(call))
                if wanted == "module"
                    && let Callee::Foreign(chain) = &call.callee =>
            {
                chain.names().into_iter().take_while(|name| !name.starts_with(char::is_uppercase)).last()?
            }
            _ => return None,
        };
        Some(self.builder.text(name.as_str(), Vec::new(), self.at))
    }

    fn value_at(&self, port: Port) -> Option<NodeId> {
        self.own_value(port).or_else(|| Some(self.operand(port)?.value))
    }

    /// An entry whose key is not in sight is not guessed at.
    fn entry(&self, store: Name, key: Port) -> Option<Name> {
        Some(format!("{store}:{}", self.builder.key(self.value_at(key)?)?).into())
    }

    /// A key such as `user.names[0]` is a path.
    fn spelt_out(&self, step: Step) -> Vec<Step> {
        let key = if let Step::Keyed(key) = step {
            self.value_at(key).and_then(|key| self.builder.literal(key))
        } else {
            None
        };
        let Some(path) = key.filter(|key| key.contains(['.', '['])) else { return vec![step] };
        let names = path.split(['.', '[', ']']).filter(|name| !name.is_empty());
        names.map(|name| if name.parse::<usize>().is_ok() { Step::Item } else { Step::Named(name.into()) }).collect()
    }

    fn field_of(&self, step: Step) -> Option<Field> {
        Some(match (step, self.builder.collections) {
            (Step::Side(_), _) | (Step::Item, Collections::Flat) => return None,
            (Step::Key, Collections::Flat) => Field::position(0),
            (Step::Value, Collections::Flat) => Field::position(1),
            (Step::Position(index), Collections::Flat) => Field::position(index),
            (Step::Item, Collections::Indexed) => Field::element(None),
            (Step::Key, Collections::Indexed) => Field::named("key".into()),
            (Step::Value, Collections::Indexed) => Field::named("value".into()),
            (Step::Position(index), Collections::Indexed) => Field::element(Some(index)),
            (Step::Named(name), _) => Field::named(name),
            (Step::Keyed(key), _) => {
                let key = self.value_at(key).and_then(|key| self.builder.literal(key));
                if let Some(index) = key.and_then(|key| key.parse().ok()) {
                    return Some(Field::element(Some(index)));
                }
                key.filter(|key| key.starts_with(|first: char| !first.is_ascii_digit() && first != '['))
                    .map_or_else(Field::computed, |key| Field::named(key.into()))
            }
            (Step::AnyField, _) => Field::computed(),
        })
    }

    fn add(&mut self, op: Op) -> NodeId {
        self.builder.add(op, self.at)
    }

    /// A value that holds this one at those steps.
    fn wrapped(&mut self, value: NodeId, steps: &[Step]) -> NodeId {
        let steps: Vec<_> = steps.iter().flat_map(|&step| self.spelt_out(step)).collect();
        steps.iter().rev().fold(value, |value, &step| match (step, self.field_of(step)) {
            (Step::Side(side), _) => self.add(Op::Wrap(side, value)),
            (_, Some(field)) => self.builder.build(vec![(field, value)], None, self.at),
            (_, None) => value,
        })
    }

    /// `None` for nothing, and for an argument that this call does not have.
    fn term(&mut self, term: &Term) -> Option<NodeId> {
        Some(match term {
            Term::Nothing | Term::Port(Port::Result) => return None,
            Term::Text(text) => self.builder.text(text.as_str(), Vec::new(), self.at),
            Term::Port(port @ (Port::Made(_) | Port::Parameter(_))) => {
                self.own_value(*port).or_else(|| self.written_name(*port))?
            }
            Term::Port(Port::Store(name)) => self.add(Op::Receive(*name)),
            Term::Port(Port::All) => {
                let all = self.all();
                self.builder.merge(all)
            }
            Term::Port(Port::Receiver) => self.operand(Port::Receiver)?.value,
            Term::Port(port) => self.builder.taken(self.operand(*port)?),
            Term::Part(inner, Step::Keyed(key)) if let Term::Port(Port::Store(store)) = **inner => {
                self.add(Op::Receive(self.entry(store, *key)?))
            }
            Term::Part(inner, step) => {
                let whole = self.term(inner)?;
                self.spelt_out(*step).into_iter().fold(whole, |value, step| match (step, self.field_of(step)) {
                    (Step::Side(side), _) => self.add(Op::Unwrap(side, value)),
                    (_, Some(field)) => self.add(Op::Part(value, field)),
                    (_, None) => value,
                })
            }
            Term::Record(parts) => self.record(parts),
            Term::Function(flows) => self.function(flows),
            Term::Call(callee, given) => {
                let function = self.read(callee)?;
                let given: Vec<_> = given.iter().map(|term| self.term(term).unwrap_or(self.call)).collect();
                match **callee {
                    // The row may also hand it out, and then others call it too.
                    Term::Port(Port::Made(_)) => self.builder.call_back(self.call, function, &given),
                    _ => self.builder.run(self.call, function, &given),
                }
            }
            Term::Helper(helper, terms) => self.helper(*helper, terms)?,
            Term::End(end, terms) => self.end(*end, terms)?,
        })
    }

    fn record(&mut self, parts: &[(Option<Step>, Term)]) -> NodeId {
        let (mut fields, mut rest) = (Vec::new(), Vec::new());
        for (step, term) in parts {
            match (step.and_then(|step| self.field_of(step)), self.term(term)) {
                (Some(field), Some(value)) => fields.push((field, value)),
                (_, value) => rest.extend(value),
            }
        }
        let rest = (!rest.is_empty()).then(|| self.builder.merge(rest));
        let tag = self.builder.tag_keys.iter().enumerate().find_map(|(index, key)| {
            Some(Tag::new(index, self.builder.literal(fields.iter().find(|one| one.0.name == *key)?.1)?))
        });
        let record = self.builder.build(fields, rest, self.at);
        self.builder.set_tag(record, tag);
        record
    }

    fn function(&mut self, flows: &[Flow]) -> NodeId {
        let mut frame = self.builder.open_frame(PARAMETERS, self.at);
        let (outer, made) = (std::mem::replace(&mut self.parameters, frame.parameters.clone()), self.made.len());
        frame.is_lazy_value = false;
        frame.results = flows.iter().filter_map(|flow| self.flow(flow)).collect();
        self.parameters = outer;
        self.made.truncate(made);
        let closure = self.builder.close_closure(frame, self.at);
        self.builder.set_kind(closure, Kind::Function);
        closure
    }

    fn all(&mut self) -> Vec<NodeId> {
        let values = self.operands[usize::from(self.has_receiver)..].iter().map(|operand| operand.value);
        let run = |value| match self.builder[value].kind {
            // There a function is kept, as in a list of listeners, more often than it stands for what it gives.
            Kind::Function if self.builder.collections == Collections::Indexed => {
                let given = self.builder.run(self.call, value, &[]);
                self.builder.merge(vec![value, given])
            }
            Kind::Function => self.builder.run(self.call, value, &[]),
            _ => value,
        };
        values.map(run).collect()
    }

    /// Its value for reading only, so that nothing needs to be lent.
    pub fn read(&mut self, term: &Term) -> Option<NodeId> {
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
            Helper::Object => Op::Cell(first, Sharing::Object),
            Helper::Data => Op::Cell(first, Sharing::Data),
            Helper::NoFunction => Op::NoFunction(first),
            Helper::Boxed => Op::Cell(first, Sharing::Boxed),
            Helper::Encode => Op::Encode(first),
            Helper::Decode => Op::Decode(first),
            Helper::Read => Op::Copy(self.add(Op::Open(first))),
            Helper::Attribute => {
                self.builder.attribute(first, *values.get(1)?);
                return None;
            }
            Helper::Attributes if self.builder.collections == Collections::Flat => {
                self.builder.attributes_in_pairs(first);
                return None;
            }
            Helper::Attributes => {
                let spread = Spread { at: self.at, value: first, owner: Name::default(), onto: Taker::Input };
                self.builder.spots.spreads.push(spread);
                return None;
            }
            Helper::Channel | Helper::Signal => {
                let sharing = if helper == Helper::Channel { Sharing::Connected } else { Sharing::Shared };
                let writer = self.add(Op::Cell(first, sharing));
                let reader = self.add(Op::Content(writer));
                let ends = if helper == Helper::Channel { [writer, reader] } else { [reader, writer] };
                return Some(self.builder.tuple(ends, self.at));
            }
            Helper::Either => Op::Merge(values.into()),
            Helper::Reply => Op::Reply(first),
        };
        Some(self.add(op))
    }
}
