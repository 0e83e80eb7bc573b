//! The body of each kind of definition.

use oxc_ast::ast::Expression;
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::GetSpan;
use ruling_ir::{Body, Field, FunctionId, NodeId, Op, Version};

use super::functions::THIS;
use super::members::VARIABLE;
use super::{Lowering, MAX_ARGUMENTS, Reference, Value};
use crate::outline::Role;
use crate::program::{DefId, Namespace, Program, Referent, Written};
use crate::syntax::Callable;
use crate::types::{Exactness, Ty};

impl Program {
    pub(crate) fn lowered(&self, function: FunctionId) -> Body {
        let (id, is_written) = (DefId::of(function), function.version != Version::Dispatch);
        let count = usize::from(self[id].has_receiver()) + if is_written { self.slots(id) } else { MAX_ARGUMENTS };
        let from_text = || {
            self.read(id, |written, slice| {
                let scoping = SemanticBuilder::new().build(slice.program).semantic.into_scoping();
                Lowering::new(self, id, Some(slice), &scoping)
                    .body(count, |this, given| this.written(written, given, DefId::heir(function)))
            })
        };
        is_written.then(from_text).flatten().unwrap_or_else(|| {
            Lowering::new(self, id, None, &Scoping::default())
                .body(count, |this, given| if is_written { this.unwritten(given) } else { this.dispatcher(given) })
        })
    }
}

impl<'a> Lowering<'_, 'a> {
    fn body(mut self, count: usize, lower: impl FnOnce(&mut Self, &[NodeId])) -> Body {
        let at = self.own_place();
        let parameters = self.open_frame(count, at);
        lower(&mut self, &parameters);
        let (frame, _) = self.close_frame(at);
        self.builder.finish(frame, at)
    }

    fn give_node(&mut self, node: NodeId) {
        self.give_result(Value::of(node), self.own_place());
    }

    fn written(&mut self, written: Written<'a>, parameters: &[NodeId], heir: Option<DefId>) {
        let (program, def) = (self.program, &self.program[self.def]);
        let (receiver, given) = parameters.split_at(usize::from(def.has_receiver()));
        let this = receiver.first().map(|&receiver| self.receiver(receiver));
        let this =
            this.map(|this| Value { ty: heir.map_or(this.ty, |class| Ty::Instance(class, Exactness::Exact)), ..this });
        // What the module declares means the same in each of its definitions.
        let is_own = |this: &Self, symbol| {
            this.scoping.symbol_scope_id(symbol) != this.scoping.root_scope_id()
                || !program.scope(this.def).values.contains_key(&this.scoping.symbol_name(symbol).into())
        };
        if matches!(written, Written::Statements(_)) {
            self.declare_all(self.scoping.root_scope_id(), is_own);
        }
        match (written, &def.role) {
            (Written::Function(function), _) => {
                let this = this
                    .or_else(|| Some(Value::of(*given.get(THIS).filter(|_| matches!(function, Callable::Plain(_)))?)));
                let mut given = given.to_vec();
                if program.is_server_function(self.def) {
                    let sent = self.builder.add(Op::Incoming, self.own_place());
                    given.iter_mut().for_each(|one| *one = self.builder.merge(vec![*one, sent]));
                }
                self.enter(function, false);
                self.with_this(this, |this| this.function_body(function, &given));
            }
            (Written::Class(class), Role::Constructor) => {
                self.with_this(this, |this| this.constructor_body(class, given))
            }
            (Written::Class(class), _) => {
                self.controller_routes(class);
                let value = self.class_value(class);
                self.give_node(value);
            }
            (Written::Value(_, value), _) => {
                let value = match value.map(|value| (value, value.get_inner_expression())) {
                    Some((_, Expression::ObjectExpression(object))) if matches!(def.role, Role::Object(_)) => {
                        self.record(object, Some(self.def))
                    }
                    Some((value, _)) => self.expression(value),
                    None => self.nothing(),
                };
                self.give_value(value);
            }
            (Written::Statements(all), Role::Script(starts) | Role::Component(starts)) => {
                let own: Vec<_> =
                    all.iter().filter(|one| starts.binary_search(&self.at(one.span()).start).is_ok()).collect();
                let loaded = given.first().map(|&props| self.with_loaded(props));
                loaded.into_iter().for_each(|props| self.open_component(props));
                self.block(own);
                given.first().into_iter().for_each(|&props| self.close_component(props, self.own_place()));
            }
            (Written::Statements(_), _) => self.unwritten(parameters),
        }
    }

    fn receiver(&mut self, parameter: NodeId) -> Value {
        let (ty, class) = (self.program.type_of_this(self.def), self.program.owner(self.def));
        let is_injected = !matches!(self.program[self.def].role, Role::Constructor)
            && class.is_some_and(|class| self.program.is_injected(class));
        let node = if is_injected { self.or_any_of_type(parameter, &ty, self.own_place()) } else { parameter };
        Value { ty, ..Value::of(node) }
    }

    fn give_value(&mut self, Value { mut node, ty, .. }: Value) {
        if !matches!(ty, Ty::Instance(..)) && !ty.kind().is_atom() && self.program.is_changed(self.def) {
            node = self.object(node);
        }
        if self.program.is_reassigned(self.def) {
            let variable = self.builder.build(vec![(Field::named(VARIABLE.into()), node)], None, self.own_place());
            node = self.object(variable);
        }
        self.give_node(node);
    }

    /// What has no text of its own.
    fn unwritten(&mut self, given: &[NodeId]) {
        let (program, id, at) = (self.program, self.def, self.own_place());
        let node = match (&program[id].role, program.owner(id)) {
            (Role::New, Some(class)) => self.new_instance(class, given),
            (Role::Injected, Some(class)) => self.call_node(class.maker().function(), &[], at),
            (Role::Type(_), _) => self.any_value(),
            (Role::Part(whole, fields), _) => {
                let mut value = self.value_of(Reference::Named(Referent::Def(program.sibling(id, *whole)), at));
                fields.iter().for_each(|&field| value = self.field_value(&value, field, at));
                value.node
            }
            (Role::Module, _) => {
                self.file_routes();
                let exports = program
                    .export_names(id)
                    .into_iter()
                    .filter_map(|name| Some((name, program.export(id, name, Namespace::Values)?)));
                let fields = exports
                    .map(|(name, export)| (Field::named(name), self.value_of(Reference::Named(export, at)).node))
                    .collect();
                self.builder.build(fields, None, at)
            }
            (Role::Value(_), _) => {
                let nothing = self.nothing();
                return self.give_value(nothing);
            }
            _ => return,
        };
        self.give_node(node);
    }

    /// One that nothing in sight has made, an instance of a class that implements it, or what is declared to be one.
    fn any_value(&mut self) -> NodeId {
        let (program, id, at) = (self.program, self.def, self.own_place());
        let nothing = self.builder.nothing();
        let mut values = vec![self.object(nothing)];
        for class in program.descendants(id).into_iter().filter(|&one| matches!(program[one].role, Role::Class(_))) {
            values.push(self.any_of_type(class, at));
        }
        for maker in program.mentioning(id, Namespace::Types) {
            match (&program[maker].role, program.declared(maker)) {
                (Role::Function, Ty::Instance(ty, _)) if ty == id => {
                    values.push(self.call_node(maker.function(), &[], at))
                }
                (Role::Value(_) | Role::Object(_), Ty::Instance(ty, _)) if ty == id => {
                    values.push(self.static_value(maker, at))
                }
                _ => {}
            }
        }
        self.builder.merge(values)
    }

    /// A method as a function that calls any one implementation.
    fn dispatcher(&mut self, given: &[NodeId]) {
        let program = self.program;
        for method in program.overrides(self.def).into_iter().filter(|&method| program[method].is_function()) {
            let result = self.call_node(method.function(), given, program.span(method, program[method].at));
            self.give_node(result);
        }
    }
}
