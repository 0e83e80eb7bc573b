//! Calls that may be a library's: by a row if there is one, and else by a guess that errs toward reporting.

use ruling_ir::{
    Access, Argument, Call, Callee, Chain, Effect, Flow, Kind, Name, NodeId, Op, Operand, Origin, Port, Reach, Span,
    Style, Writing, matching,
};

use super::arguments::Given;
use super::calls::Use;
use super::{Lowering, Reference, Value};
use crate::library::{Gives, LIBRARY, Row};
use crate::outline::Role;
use crate::program::{DefId, Referent};
use crate::types::{LibraryCall, Source, Ty};

/// How many parameters of a callback get what an unknown call has.
const CALLBACK_PARAMETERS: usize = 3;

impl<'p> Lowering<'p, '_> {
    /// `on` is the receiver of `method`, or else the value that is called.
    pub(super) fn call_library(
        &mut self,
        library: &LibraryCall,
        on: &Value,
        method: Option<Name>,
        given: &Given,
        (at, usage): (Span, Use),
    ) -> Value {
        let (program, ty) = (self.program, library.result(self.program, &on.ty, &given.types()));
        let (call, receiver) = (foreign_call(library), (library.style == Style::Method).then_some(on));
        let is_meant = |row: &&ruling_ir::Row| {
            !matching(&row.paths, |path| path.matches_foreign(&library.chain, call.style, call.reach)).is_empty()
        };
        if let Some(row) = program.rows.iter().find(is_meant) {
            return self.by_own_row(call, &row.flows, receiver, given, at);
        }
        // Whether the project has anything that the call may mean instead.
        let is_defined = || method.is_none_or(|name| program.may_define(name));
        let is_builtin = matches!(on.ty, Ty::Text(_) | Ty::Scalar | Ty::Token | Ty::List(_) | Ty::Map(_) | Ty::Element)
            && library.row.is_some();
        let may_be_own = match (library.row, library.source) {
            _ if library.style == Style::Function || is_builtin => false,
            (Some(row), _) => row.is_ambiguous && is_defined(),
            (None, Some(Source::Modelled)) => true,
            (None, Some(Source::Made)) => false,
            (None, _) => is_defined(),
        };
        let mut results = Vec::new();
        let shown = match library.row {
            Some(row) => {
                let result = self.by_row(call, row, (on, method), given, at);
                self.builder.set_tag(result, given.tested.filter(|_| row.keeps_matching));
                results.push(result);
                None
            }
            None if may_be_own => Some(self.shown_call(call, receiver, given, at)),
            None => {
                results.push(self.unknown_call(call, receiver, given, (at, usage)));
                None
            }
        };
        // Only the search can tell what the receiver is, and so whose method this is.
        if may_be_own || (library.row.is_none() && library.style == Style::Method) {
            let invoked = match method {
                Some(name) => self.invoke_field(on, name, given, at).node,
                None => self.invoke(on, given, at).node,
            };
            // Of a library's method, it only matters which one it is. The call beside this one has its arguments.
            results.first().filter(|_| !may_be_own).into_iter().for_each(|&call| self.builder.made_by(invoked, call));
            let invoked = if may_be_own { invoked } else { self.builder.add(Op::Blend(Box::new([invoked])), at) };
            results.push(shown.map_or(invoked, |call| self.builder.add(Op::Returned { call, value: invoked }, at)));
        }
        if let Some(name) = method
            .filter(|_| !may_be_own && library.source.is_none() && library.row.is_some_and(|row| row.is_of_a_client))
        {
            let invoked = self.invoke_field(on, name, &Given::of(Vec::new()), at).node;
            self.builder.made_by(invoked, results[0]);
        }
        results.extend(method.filter(|_| !is_builtin).and_then(|name| self.by_row_beside(name, on, given, at)));
        let holder = on.root.filter(|_| library.row.is_some_and(|row| row.gives == Gives::Item));
        let value = match results[..] {
            [only] => self.typed(only, ty),
            _ => {
                let is_sure = library.row.is_none_or(|row| !row.is_ambiguous);
                self.add(Op::Merge(results.into()), if is_sure { ty } else { Ty::Unknown }, at)
            }
        };
        Value { holder, ..value }
    }

    /// The call is a second one to the row alone. No lint can name it.
    fn by_row_beside(&mut self, name: Name, on: &Value, given: &Given, at: Span) -> Option<NodeId> {
        let first = given.values.first().and_then(|first| self.builder.template(first.node));
        let row = LIBRARY.beside(name, &given.types(), first, given.owner)?;
        let nameless = LibraryCall {
            chain: Chain::start(Name::default(), Origin::Unseen),
            style: Style::Method,
            source: None,
            row: None,
        };
        Some(self.by_row(Call { name, ..foreign_call(&nameless) }, row, (on, Some(name)), given, at))
    }

    /// A call that lints can name, and through which nothing flows.
    pub(super) fn shown_call(&mut self, call: Call, receiver: Option<&Value>, given: &Given, at: Span) -> NodeId {
        let arguments =
            receiver.into_iter().chain(&given.values).map(|one| Argument { value: one.node, access: Access::Reads });
        self.builder.add(Op::Call(Box::new(Call { arguments: arguments.collect(), effect: Effect::Row, ..call })), at)
    }

    /// `on` is the receiver of `method`, or else the value that is called.
    pub(super) fn by_row(
        &mut self,
        call: Call,
        row: &Row,
        (on, method): (&Value, Option<Name>),
        given: &Given,
        at: Span,
    ) -> NodeId {
        let mut operands = Vec::new();
        if call.has_receiver() {
            operands.push(self.operand(on, row.writes_to(Port::Receiver)));
        }
        for (index, value) in given.values.iter().enumerate() {
            let value = match value.ty {
                Ty::Named(Referent::Def(class))
                    if row.gives == Gives::Instance && matches!(self.program[class].role, Role::Class(_)) =>
                {
                    Value::of(self.any_of_type(class, at))
                }
                Ty::Named(ref named @ Referent::Foreign(_)) if row.calls(Port::Argument(index)) => {
                    self.function_of(1, at, |this, given| {
                        let result = this.call_reference(
                            Reference::Named(named.clone(), at),
                            Given::of(vec![Value::of(given[0])]),
                            at,
                        );
                        this.give_result(result, at);
                    })
                }
                _ => value.clone(),
            };
            operands.push(self.operand(&value, row.writes_to(Port::Argument(index))));
        }
        let mut known = Vec::from_iter(self.component.as_ref().map(|instance| ("props".into(), instance.props)));
        if row.flows.iter().any(|flow| flow.uses(Port::Made("callee".into()))) {
            known.push((
                "callee".into(),
                method.map_or(on.node, |name| self.part(on.node, ruling_ir::Field::named(name), at)),
            ));
        }
        for (port, name) in [("owner", given.owner), ("first", given.first)] {
            let name = name.filter(|_| row.flows.iter().any(|flow| flow.uses(Port::Made(port.into()))));
            known.extend(name.map(|name| (port.into(), self.builder.text(name.as_str(), Vec::new(), at))));
        }
        if row.asks && self.program.has_default_base() {
            known.push((
                "base".into(),
                self.builder.add(Op::Foreign(Chain::start(Name::default(), Origin::Unseen)), at),
            ));
        }
        let result = self.builder.call_row_with(call, &row.flows, &operands, known, at);
        self.may_be_caught();
        result
    }

    fn operand(&mut self, value: &Value, is_changed: bool) -> Operand {
        if is_changed {
            Operand { place: self.place_of(value), ..Operand::of(value.node) }
        } else {
            Operand::of(value.node)
        }
    }

    pub(super) fn own_row(&self, id: DefId) -> Option<&'p [Flow]> {
        let program = self.program;
        let name = (!program.rows.is_empty()).then(|| ruling_ir::FrontEnd::qualified_name(program, id.function()))?;
        program
            .rows
            .iter()
            .find(|row| !matching(&row.paths, |path| path.matches_own(&name)).is_empty())
            .map(|row| &row.flows[..])
    }

    pub(super) fn by_own_row(
        &mut self,
        call: Call,
        flows: &[Flow],
        receiver: Option<&Value>,
        given: &Given,
        at: Span,
    ) -> Value {
        let operands: Vec<_> =
            receiver.into_iter().chain(&given.values).map(|value| self.operand(value, true)).collect();
        Value::of(self.builder.call_row(call, flows, &operands, at))
    }

    /// Its arguments reach its result and its callbacks. If its result is not used, they reach its receiver.
    fn unknown_call(
        &mut self,
        call: Call,
        receiver: Option<&Value>,
        given: &Given,
        (at, usage): (Span, Use),
    ) -> NodeId {
        let is_function = |value: NodeId| {
            self.builder[value].kind == Kind::Function || matches!(self.builder[value].op, Op::Closure(_))
        };
        let (functions, data): (Vec<_>, Vec<_>) =
            given.values.iter().map(|value| value.node).partition(|&value| is_function(value));
        let options = data.iter().filter_map(|&value| self.builder.record(value)).flat_map(|literal| &literal.fields);
        let options: Vec<_> =
            options.map(|option| option.1).filter(|&value| is_function(self.builder.behind_reads(value))).collect();
        let access = |value| if functions.contains(&value) { Access::Calls } else { Access::Reads };
        let arguments =
            receiver.into_iter().chain(&given.values).map(|one| Argument { value: one.node, access: access(one.node) });
        let node = self
            .builder
            .add(Op::Call(Box::new(Call { arguments: arguments.collect(), effect: Effect::Unknown, ..call })), at);
        functions
            .iter()
            .chain(&options)
            .for_each(|&function| _ = self.builder.run(node, function, &[node; CALLBACK_PARAMETERS]));
        if let Some(receiver) =
            receiver.filter(|receiver| usage == Use::Effect && !data.is_empty() && !matches!(receiver.ty, Ty::Element))
        {
            let (place, kept) = (self.place_of(receiver), self.builder.add(Op::Blend(data.into()), at));
            self.builder.write(&place, kept, Writing::Adds, at);
        }
        self.other_code_runs();
        // It may wrap a function, as a throttle does, or give what that gives.
        let given_back = |function| {
            if usage == Use::Awaited { self.builder.add(Op::NoFunction(function), at) } else { function }
        };
        let values = [node].into_iter().chain(functions.into_iter().map(given_back)).collect();
        let value = self.builder.merge(values);
        self.builder.add(Op::Returned { call: node, value }, at)
    }
}

pub(super) fn foreign_call(library: &LibraryCall) -> Call {
    Call {
        name: library.chain.last(),
        callee: Callee::Foreign(library.chain.clone()),
        style: library.style,
        arguments: Box::default(),
        effect: Effect::Unknown,
        reach: library.row.map_or(Reach::Unknown, |row| row.reach),
    }
}
