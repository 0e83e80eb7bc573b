//! Frames: functions, closures, and the closures that stand for definitions.

use oxc_ast::ast::FormalParameters;
use oxc_semantic::{ScopeId, SymbolFlags};
use ruling_ir::{Field, FunctionId, FunctionKind, Inner, Name, NodeId, Op, OpenFrame, Side, Span};

use super::{Frame, Handler, Lowering, MAX_ARGUMENTS, Value};
use crate::outline::{Role, Usage, Word};
use crate::program::{DefId, Program};
use crate::syntax::Callable;
use crate::types::{Hint, Ty};

/// What `call`, `apply` and `bind` give as `this` comes after all the arguments.
pub(super) const THIS: usize = MAX_ARGUMENTS;

impl Program {
    /// How many parameters its body has, besides a receiver.
    pub(super) fn slots(&self, id: DefId) -> usize {
        let def = &self[id];
        match def.role {
            Role::Function if def.has(Word::this()) => THIS + 1,
            _ if def.has(Word::new("arguments", Usage::Value)) => MAX_ARGUMENTS,
            _ => 0,
        }
        .max(def.parameters.into())
    }
}

/// Whether a function has a statement that is a `yield`, and does not delegate.
pub(super) fn yields_items(text: &str) -> bool {
    let starts_statement = |before: &str| before.trim_end_matches([' ', '\t']).ends_with(['\n', '{', ';', ')']);
    text.match_indices("yield ")
        .any(|(at, word)| starts_statement(&text[..at]) && !text[at + word.len()..].starts_with('*'))
}

/// The field of a stream that holds what its generator returns.
pub(super) const RETURNED: &str = "$returned";

/// Where the value of a `return` goes. A library that runs a generator takes it for the result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Returned {
    AsResult,
    /// An async generator that yields items is a stream, and a loop over that does not get it.
    Apart,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn open_frame(&mut self, count: usize, at: Span) -> Vec<NodeId> {
        let open = self.builder.open_frame(count, at);
        let parameters = open.parameters().to_vec();
        self.frames.push(Frame {
            open,
            result: None,
            handlers: vec![Handler::default()],
            targets: Vec::new(),
            is_hoisted: false,
            returned: Returned::AsResult,
        });
        parameters
    }

    /// The value of a `return`.
    pub(super) fn give_back(&mut self, mut value: Value, at: Span) {
        if self.frame().returned == Returned::Apart {
            value = Value::of(self.builder.build(vec![(Field::named(RETURNED.into()), value.node)], None, at));
        }
        self.give_result(value, at);
    }

    pub(super) fn give_result(&mut self, value: Value, at: Span) {
        let Some(frame) = self.frames.last_mut() else { return };
        self.builder.leave(&mut frame.open, Some(value.node), at);
        frame.result = Some(frame.result.take().map_or(value.ty.clone(), |ty| ty.or(value.ty)).loosened());
    }

    /// Also gives the type of its result.
    pub(super) fn close_frame(&mut self, at: Span) -> (OpenFrame, Ty) {
        let can_fail =
            self.frame().handlers.iter().any(|handler| !handler.thrown.is_empty() || !handler.fallible.is_empty());
        let error =
            can_fail.then(|| self.close_handler(at)).map(|error| self.builder.add(Op::Wrap(Side::Error, error), at));
        let Frame { mut open, result, .. } = self.frames.pop().expect("a frame is closed once");
        self.builder.leave(&mut open, error, at);
        (open, result.unwrap_or_default())
    }

    /// What it does to the variables around it is undone afterwards, since it does not run here.
    pub(super) fn function_of(&mut self, count: usize, at: Span, lower: impl FnOnce(&mut Self, Vec<NodeId>)) -> Value {
        let (was_reachable, before) = (self.builder.is_reachable(), self.builder.label());
        self.builder.revive();
        self.other_code_runs();
        let parameters = self.open_frame(count, at);
        let inlets = parameters.into_iter().map(|parameter| self.builder.inlet(parameter)).collect();
        lower(self, inlets);
        let (open, result) = self.close_frame(at);
        self.builder.land(before);
        if was_reachable {
            self.builder.revive();
        }
        self.other_code_runs();
        let closure = self.builder.close_closure(open, at);
        self.typed(closure, Ty::Function(result.into()))
    }

    pub(super) fn closure(&mut self, function: Callable<'a>, this: Option<NodeId>) -> Value {
        self.nested_function(function, this, false)
    }

    pub(super) fn hoisted(&mut self, function: Callable<'a>) -> Value {
        self.nested_function(function, None, true)
    }

    fn nested_function(&mut self, function: Callable<'a>, this: Option<NodeId>, is_hoisted: bool) -> Value {
        let (at, parameters) = (self.at(function.span()), function.parameters());
        let text = self.slice.map_or("", |slice| function.span().source_text(slice.program.source_text));
        let count = match function {
            Callable::Plain(_) if text.contains("this") || text.contains("arguments") => THIS + 1,
            _ if parameters.rest.is_some() => MAX_ARGUMENTS,
            _ => 0,
        };
        let itself = matches!(function, Callable::Plain(named) if named.is_expression() && named.id.is_some())
            .then(|| self.builder.open_merge());
        let outer_this = self.bound_this.take();
        let closure = self.function_of(count.max(parameters.parameters_count()), at, |lowering, given| {
            lowering.frame().is_hoisted = is_hoisted;
            lowering.enter(function, true);
            if let (Callable::Plain(named), Some(itself)) = (function, itself) {
                let slot = lowering.slot(named.id.as_ref().and_then(|id| id.symbol_id.get()));
                slot.into_iter().for_each(|slot| lowering.initialize(slot, Value::of(itself), None));
            }
            let this = matches!(function, Callable::Plain(_))
                .then(|| lowering.builder.merge(this.into_iter().chain(given.get(THIS).copied()).collect()));
            lowering.with_this(this.map(Value::of), |lowering| lowering.function_body(function, &given));
        });
        self.bound_this = outer_this;
        itself.into_iter().for_each(|itself| self.builder.add_to_merge(itself, closure.node));
        self.closures.insert(function.span().start, closure.node);
        let declared =
            function.return_type().map(|written| self.program.evaluate(&Hint::of_type(written), self.def).loosened());
        declared.map_or(closure.clone(), |result| Value { ty: Ty::Function(result.into()), ..closure })
    }

    /// A definition's own name means the definition, and a closure's means the closure.
    pub(super) fn enter(&mut self, function: Callable<'a>, has_own_name: bool) {
        let scope: Option<ScopeId> = match function {
            Callable::Plain(function) => function.scope_id.get(),
            Callable::Arrow(arrow) => arrow.scope_id.get(),
        };
        let is_own = |this: &Self, symbol| {
            has_own_name || !this.scoping.symbol_flags(symbol).contains(SymbolFlags::FunctionExpression)
        };
        scope.into_iter().for_each(|scope| self.declare_all(scope, is_own));
    }

    pub(super) fn with_this(&mut self, this: Option<Value>, lower: impl FnOnce(&mut Self)) {
        let count = self.this.len();
        let slot = this.map(|this| self.declare_implicit(this));
        self.this.extend(slot);
        lower(self);
        self.this.truncate(count);
    }

    pub(super) fn function_body(&mut self, function: Callable<'a>, given: &[NodeId]) {
        self.bind_parameters(function.parameters(), given);
        self.function_statements(function, given);
    }

    pub(super) fn function_statements(&mut self, function: Callable<'a>, given: &[NodeId]) {
        let at = self.at(function.span());
        let all = (matches!(function, Callable::Plain(_)) && given.len() >= MAX_ARGUMENTS)
            .then(|| self.list_of(&given[..MAX_ARGUMENTS], at));
        let outer = all.map(|all| self.arguments.replace(all));
        let text = || self.slice.map_or("", |slice| function.span().source_text(slice.program.source_text));
        if matches!(function, Callable::Plain(plain) if plain.generator && plain.r#async) && yields_items(text()) {
            self.frame().returned = Returned::Apart;
        }
        self.block(function.statements());
        if let Some(value) = function.expression().map(|value| self.expression(value)) {
            self.give_result(value, at);
        }
        outer.into_iter().for_each(|outer| self.arguments = outer);
    }

    pub(super) fn bind_parameters(&mut self, parameters: &'a FormalParameters<'a>, given: &[NodeId]) {
        let is_entry = self.frames.len() == 1 && !parameters.items.is_empty() && self.program.is_entry(self.def);
        for (parameter, &node) in parameters.items.iter().zip(given) {
            let (annotated, at) = (self.annotated(parameter.type_annotation.as_deref()), self.at(parameter.span));
            let annotated =
                annotated.or_else(|| Some(self.expected.extract_if(.., |one| one.0 == parameter.span.start).next()?.1));
            let ty = annotated.clone().unwrap_or_default();
            let node = if is_entry { self.or_any_of_type(node, &ty, at) } else { node };
            let value = self.add(Op::Pass(node), ty, at);
            if let (Ty::Foreign(handed), None) = (&value.ty, &parameter.type_annotation) {
                self.mark(value.node, |program| program.marks_of_any_in(handed.chain.names()[0]));
            }
            self.mark_declared(
                value.node,
                parameter.type_annotation.as_deref().map(|written| &written.type_annotation),
            );
            let name = parameter.pattern.get_identifier_name().filter(|_| !self.program.sources.is_empty());
            self.builder.mark(
                value.node,
                name.into_iter().flat_map(|name| self.program.sources.of_parameter(name.as_str().into())),
            );
            let value = self.or_default(value, parameter.initializer.as_deref());
            self.bind(&parameter.pattern, value, annotated);
        }
        if let Some(rest) = &parameters.rest {
            let others =
                given.get(parameters.items.len()..given.len().min(MAX_ARGUMENTS.max(parameters.items.len() + 1)));
            let all = self.list_of(others.unwrap_or_default(), self.at(rest.span));
            self.mark_declared(all, rest.type_annotation.as_deref().map(|written| &written.type_annotation));
            self.bind(&rest.rest.argument, Value::of(all), None);
        }
    }

    /// What nothing is seen to pass may be any value of its type, and may be changed by whatever else gets one.
    pub(super) fn or_any_of_type(&mut self, parameter: NodeId, ty: &Ty, at: Span) -> NodeId {
        match *ty {
            Ty::Instance(id, _) => {
                let any = self.any_of_type(id, at);
                self.builder.merge(vec![parameter, any])
            }
            Ty::Unknown | Ty::Shape(_) | Ty::List(_) => self.data(parameter),
            _ => parameter,
        }
    }

    pub(super) fn any_of_type(&mut self, id: DefId, at: Span) -> NodeId {
        let assumed = if matches!(self.program[id].role, Role::Class(_)) { id.injected() } else { id };
        self.builder.add(Op::Static(assumed.function()), at)
    }

    /// The last may stand for many.
    fn list_of(&mut self, values: &[NodeId], at: Span) -> NodeId {
        let fields = values
            .iter()
            .enumerate()
            .map(|(index, &value)| (Field::element((index + 1 < values.len()).then_some(index)), value));
        self.builder.build(fields.collect(), None, at)
    }

    /// A definition as a value: a closure that calls it.
    pub(super) fn function_value(&mut self, id: DefId, receiver: Option<&Value>, at: Span) -> Value {
        self.calling(id.function(), receiver, at)
    }

    pub(super) fn method_value(&mut self, method: FunctionId, receiver: &Value, at: Span) -> Value {
        self.calling(method, Some(receiver), at)
    }

    fn calling(&mut self, callee: FunctionId, receiver: Option<&Value>, at: Span) -> Value {
        let count = if callee.version == ruling_ir::Version::Written {
            self.program.slots(DefId::of(callee))
        } else {
            MAX_ARGUMENTS
        };
        let mut frame = self.builder.open_frame(count, at);
        let given: Vec<_> =
            receiver.map(|receiver| receiver.node).into_iter().chain(frame.parameters().iter().copied()).collect();
        let result = self.call_node(callee, &given, at);
        self.builder.leave(&mut frame, Some(result), at);
        let closure = self.builder.close_closure(frame, at);
        self.typed(closure, Ty::Function(Default::default()))
    }

    pub(super) fn name_function(&mut self, name: Name, at: Span, function: Callable) {
        self.closures
            .get(&function.span().start)
            .copied()
            .into_iter()
            .for_each(|closure| self.name_closure(name, at, closure));
    }

    pub(super) fn name_closure(&mut self, name: Name, at: Span, closure: NodeId) {
        let kind = if name.starts_with(char::is_uppercase) { FunctionKind::Component } else { FunctionKind::Function };
        self.builder.spots.functions.push(Inner { name, at, closure, kind });
    }
}
