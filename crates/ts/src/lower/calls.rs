//! Which function a call means. A call that may be a library's goes on to `libraries`.

use oxc_ast::ast::{
    Argument, CallExpression, ComputedMemberExpression, Expression, NewExpression, TaggedTemplateExpression,
};
use oxc_span::GetSpan;
use ruling_ir::{Chain, Field, FunctionId, Kind, Name, Op, Origin, Span, Style};

use super::arguments::Given;
use super::{Lowering, MAX_ARGUMENTS, Reference, Value};
use crate::library::LIBRARY;
use crate::markup::ELEMENT;
use crate::outline::{MemberKind, Role};
use crate::program::{DefId, Referent};
use crate::syntax::{Callable, member_parts};
use crate::types::{Exactness, Foreign, LibraryCall, Source, Ty};

/// Stands for the type of what a library hands to a function of the project.
const HANDED: &str = "Context";

/// What a call is made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Result,
    /// Its result is waited for, and so is no wrapper of a function.
    Awaited,
    Effect,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a CallExpression<'a>, usage: Use) -> Value {
        let result = self.result_of(call, usage);
        self.mark_instantiated(result, call.type_arguments.as_deref())
    }

    fn result_of(&mut self, call: &'a CallExpression<'a>, usage: Use) -> Value {
        if call.callee.is_specific_id(ELEMENT) && self.component.is_some() {
            return self.written_element(call);
        }
        if call.is_require_call() {
            let module =
                call.common_js_require().map(|from| self.program.required(self.def, from.value.as_str().into()));
            return module
                .map(|module| self.value_of(Reference::Named(module, self.at(call.span))))
                .unwrap_or_else(|| self.nothing());
        }
        let Some((object, name, at)) = member_parts(&call.callee) else {
            if let Expression::ComputedMemberExpression(member) = &call.callee {
                return self.call_chosen(member, &call.arguments);
            }
            let (callee, at) = (self.callee(&call.callee), self.at(call.callee.span()));
            return self.with_arguments(&call.arguments, Some(&callee), |this, given| match &call.callee {
                Expression::Super(_) => this.construct_base(&given, at),
                _ => this.call_reference_for(usage, callee.clone(), given, at),
            });
        };
        let (receiver, at) = (self.reference(object), self.at(at));
        let receiver = self.named(receiver);
        if call.arguments.iter().any(|one| one.as_expression().and_then(written_function).is_some()) {
            self.expect_parameters(&self.type_of(&receiver), name, &call.arguments);
        }
        if let Some(member) = self.named_member(&receiver, name).filter(|_| !is_indirect(name)) {
            let callee = Reference::Named(member, at);
            return self.with_arguments(&call.arguments, Some(&callee), |this, given| {
                this.call_reference_for(usage, callee.clone(), given, at)
            });
        }
        let is_library =
            matches!(&receiver, Reference::Value(Value { ty: Ty::Foreign(_), .. })).then(|| receiver.clone());
        let owner = written_name(object);
        let keeps_matching =
            || LIBRARY.method(name, &[Ty::Function(Default::default())]).is_some_and(|row| row.keeps_matching);
        let tested = call
            .arguments
            .first()
            .filter(|_| keeps_matching())
            .and_then(|test| self.tag_required_by(test.as_expression()?));
        self.with_arguments(&call.arguments, is_library.as_ref(), |this, given| match object {
            Expression::Super(_) => this.call_inherited(name, given, at),
            _ => this.call_method(receiver, name, Given { owner, tested, ..given }, (at, usage)),
        })
    }

    fn type_of(&self, reference: &Reference) -> Ty {
        match reference {
            Reference::Named(named, _) => self.program.type_of(named),
            Reference::Value(value) => value.ty.clone(),
        }
    }

    /// Notes the types that a method gives to the parameters of the functions that are written into its call.
    fn expect_parameters(&mut self, receiver: &Ty, method: Name, given: &'a [Argument<'a>]) {
        let (ty, functions, parameters) = match receiver {
            Ty::Foreign(on) if LIBRARY.passes_its_like(&on.chain, method) => (receiver.clone(), 1, 1),
            Ty::Foreign(Foreign { chain: on, .. }) | Ty::Named(Referent::Foreign(on))
                if LIBRARY.passes_its_own(on, method) =>
            {
                let chain = Chain::start(on.names()[0], Origin::Package).then(HANDED.into());
                (Ty::Foreign(Foreign { chain, source: Source::Modelled, is_member: false }), given.len(), 2)
            }
            Ty::List(item) if matches!(**item, Ty::Instance(..)) && LIBRARY.passes_items(method, given.len()) => {
                (Ty::clone(item), 1, 1)
            }
            _ => return,
        };
        // A wrapper hands a request on as it is.
        let is_handed = matches!(ty, Ty::Foreign(Foreign { source: Source::Modelled, .. }));
        let find = |given| if is_handed { written_function(given) } else { Callable::of(given) };
        let written = given.iter().filter_map(|one| find(one.as_expression()?)).take(functions);
        let untyped = written.flat_map(|function| function.parameters().items.iter().take(parameters));
        self.expected
            .extend(untyped.filter(|one| one.type_annotation.is_none()).map(|one| (one.span.start, ty.clone())));
    }

    /// `logger[level](..)` is also a call of the library that the logger is from.
    fn call_chosen(&mut self, member: &'a ComputedMemberExpression<'a>, written: &'a [Argument<'a>]) -> Value {
        let (object, at) = (self.reference(&member.object), self.at(member.span));
        let library = self.type_of(&object);
        let field = self.computed_field(&member.expression);
        let callee = self.member(object, field, self.at(member.expression.span()));
        let callee = self.as_callee(callee);
        self.with_arguments(written, Some(&callee), |this, given| {
            if let (Ty::Named(Referent::Foreign(chain)) | Ty::Foreign(Foreign { chain, .. }), true) =
                (library, field.is_computed())
            {
                this.call_reference(Reference::Named(Referent::Foreign(chain.then(field.name)), at), given.clone(), at);
            }
            this.call_reference(callee.clone(), given, at)
        })
    }

    fn callee(&mut self, callee: &'a Expression<'a>) -> Reference {
        let callee = self.reference(callee.get_inner_expression());
        self.as_callee(callee)
    }

    fn as_callee(&mut self, callee: Reference) -> Reference {
        // What is called is a function, whatever its name suggests.
        if let Reference::Value(Value { node, ty: Ty::Scalar | Ty::Token, .. }) = callee {
            self.builder.set_kind(node, Kind::Unknown);
        }
        if let Reference::Value(Value { root: Some(slot), .. }) = callee {
            self.is_called(slot);
        }
        self.named(callee)
    }

    fn with_arguments(
        &mut self,
        written: &'a [Argument<'a>],
        callee: Option<&Reference>,
        call: impl FnOnce(&mut Self, Given) -> Value,
    ) -> Value {
        let library = match callee {
            Some(Reference::Named(Referent::Foreign(chain), _)) => Some(chain.last()),
            Some(Reference::Value(Value { ty: Ty::Foreign(foreign), .. })) => Some(foreign.chain.last()),
            _ => None,
        };
        let this = library.is_some_and(|name| LIBRARY.binds_this(name)).then(|| self.builder.open_merge());
        let (outer, mut given) = (std::mem::replace(&mut self.bound_this, this), Given::default());
        for argument in written {
            let value = match argument {
                Argument::SpreadElement(spread) => {
                    let list = self.expression(&spread.argument);
                    given.spread.get_or_insert((given.values.len(), list.node));
                    self.item_of(&list, self.at(spread.span))
                }
                // A library's own error is nobody's text.
                Argument::ObjectExpression(options) if library.is_some() => {
                    self.record_without(options, None, &|key| LIBRARY.takes_errors(key))
                }
                _ => self.expression(argument.to_expression()),
            };
            given.values.push(value);
        }
        self.bound_this = outer;
        given.first = written.first().and_then(Argument::as_expression).and_then(written_name);
        let result = call(self, given);
        if let Some(this) = this {
            let made = self.part(result.node, Field::named("$this".into()), self.builder[result.node].at);
            self.builder.add_to_merge(this, made);
        }
        result
    }

    pub(super) fn construct(&mut self, new: &'a NewExpression<'a>) -> Value {
        let (class, at) = (self.callee(&new.callee), self.at(new.callee.span()));
        let made = self
            .with_arguments(&new.arguments, Some(&class), |this, given| this.call_reference(class.clone(), given, at));
        let made = self.mark_instantiated(made, new.type_arguments.as_deref());
        if matches!(made.ty, Ty::Foreign(_)) { Value { node: self.data(made.node), ..made } } else { made }
    }

    pub(super) fn tagged(&mut self, tagged: &'a TaggedTemplateExpression<'a>) -> Value {
        let (tag, at) = (self.callee(&tagged.tag), self.at(tagged.tag.span()));
        // Its parameters are numbered as the arguments are, of which it is itself the first.
        let pieces = tagged.quasi.quasis.iter().zip(2..);
        let text: String = pieces
            .map(
                |(piece, at)| {
                    if piece.tail { piece.value.raw.to_string() } else { format!("{} ${at} ", piece.value.raw) }
                },
            )
            .collect();
        let strings = Value::of(self.builder.text(text, Vec::new(), at));
        let values =
            [strings].into_iter().chain(tagged.quasi.expressions.iter().map(|hole| self.expression(hole))).collect();
        self.call_reference(tag, Given::of(values), at)
    }

    pub(super) fn call_reference(&mut self, callee: Reference, given: Given, at: Span) -> Value {
        self.call_reference_for(Use::Result, callee, given, at)
    }

    fn call_reference_for(&mut self, usage: Use, callee: Reference, given: Given, at: Span) -> Value {
        // With no object in sight, there is none for an effect to change.
        let (program, usage) = (self.program, if usage == Use::Effect { Use::Result } else { usage });
        let def = if let Reference::Named(Referent::Def(id), _) = callee { Some(id) } else { None };
        match def {
            Some(id) if program[id].is_function() => {
                let called = self.call_with(id.function(), None, &given, at);
                let Some(owner) = program.owner(id).filter(|_| program.may_be_replaced(id)) else { return called };
                let object = Value::of(self.static_value(owner, at));
                return self.or_field(called, &object, program[id].name, &given, at);
            }
            Some(id) if matches!(program[id].role, Role::Class(_)) => {
                return self.call_with(id.maker().function(), None, &given, at);
            }
            _ => {}
        }
        if let Some(flows) = def.and_then(|id| self.own_row(id)) {
            return self.by_own_row(
                self.own_call(def.map(DefId::function).into_iter().collect()),
                flows,
                None,
                &given,
                at,
            );
        }
        let callee = self.value_of(callee);
        let result = match LibraryCall::of_value(&callee.ty, &given.types()) {
            Some(call) => self.call_library(&call, &callee, None, &given, (at, usage)),
            None => self.invoke(&callee, &given, at),
        };
        let Some(id) = def else { return result };
        // A lint may name the constant, whatever it holds.
        let call = self.shown_call(self.own_call(vec![id.function()]), None, &given, at);
        self.add(Op::Returned { call, value: result.node }, result.ty, at)
    }

    fn call_method(&mut self, receiver: Reference, name: Name, given: Given, (at, usage): (Span, Use)) -> Value {
        let is_function = match &receiver {
            Reference::Named(Referent::Def(id), _) => {
                self.program[*id].is_function() || matches!(self.program.declared(*id), Ty::Function(_) | Ty::Unknown)
            }
            Reference::Named(..) => true,
            Reference::Value(value) => match &value.ty {
                Ty::Foreign(foreign) => foreign.is_member,
                ty => {
                    matches!(ty, Ty::Function(_))
                        || (matches!(ty, Ty::Unknown)
                            && !given.values.is_empty()
                            && !self.program.has_word(&name, crate::outline::Usage::Method))
                }
            },
        };
        if is_indirect(name) && is_function {
            return self.call_indirectly(receiver, name, given, at);
        }
        let (program, receiver) = (self.program, self.object_of(receiver));
        if let Ty::Instance(class, _) = receiver.ty
            && let Some(method) = program
                .method(class, name)
                .filter(|&method| program[method].member().is_some_and(|member| member.kind != MemberKind::Getter))
        {
            let called = self.call_with(self.method_of(&receiver.ty, method), Some(&receiver), &given, at);
            // A literal implements an interface with no word of it.
            let is_open = program.owner(method).is_some_and(|owner| matches!(program[owner].role, Role::Type(_)))
                || program.may_be_replaced(method);
            return if is_open { self.or_field(called, &receiver, name, &given, at) } else { called };
        }
        let call = match (&receiver.ty, program.member_type(&receiver.ty, name)) {
            (Ty::Instance(..) | Ty::Shape(_) | Ty::Named(_), ty @ Ty::Function(_)) => {
                let result = self.invoke_field(&receiver, name, &given, at);
                return self.add(Op::Pass(result.node), program.result_type(&ty, &[]), at);
            }
            (&Ty::Instance(class, _), _)
                if program.field_type(class, name).is_none()
                    && let Some(base) = program.foreign_base(class) =>
            {
                LibraryCall::on(&base, Some(Source::Declared), name, &given.types())
            }
            (Ty::Instance(..) | Ty::Shape(_) | Ty::Named(_), Ty::Foreign(_) | Ty::Named(_)) => {
                let member = self.member(Reference::Value(receiver), Field::named(name), at);
                return self.call_reference(self.named(member), given, at);
            }
            (ty, _) => LibraryCall::of_method(ty, name, &given.types()),
        };
        self.call_library(&call, &receiver, Some(name), &given, (at, usage))
    }

    /// What a call of a method gives, or else whichever function the object has under that name.
    fn or_field(&mut self, called: Value, object: &Value, name: Name, given: &Given, at: Span) -> Value {
        let field = self.invoke_field(object, name, given, at);
        self.add(Op::Merge(Box::new([called.node, field.node])), called.ty, at)
    }

    /// `call`, `apply` and `bind`.
    fn call_indirectly(&mut self, function: Reference, how: Name, mut given: Given, at: Span) -> Value {
        given.this = given.values.first().map(|first| first.node);
        // A spread that comes first fills the parameters too.
        given.spread = match (given.spread, given.this) {
            (Some((0, _)), Some(any)) => Some((0, self.builder.build(vec![(Field::element(None), any)], None, at))),
            (spread, this) => {
                given.values.drain(..usize::from(this.is_some()));
                spread.map(|(index, list)| (index - 1, list))
            }
        };
        if let Some(list) = given.values.first().filter(|_| how == "apply").cloned() {
            given = Given { values: vec![self.item_of(&list, at)], spread: Some((0, list.node)), ..given };
        }
        if how != "bind" {
            return self.call_reference(function, given, at);
        }
        let function = self.passed(function);
        if matches!(function.ty, Ty::Foreign(_) | Ty::Named(Referent::Foreign(_))) && given.values.is_empty() {
            return function;
        }
        self.function_of(MAX_ARGUMENTS.saturating_sub(given.values.len()), at, |this, later| {
            given.values.extend(later.into_iter().map(Value::of));
            let result = this.invoke(&function, &given, at);
            this.give_result(result, at);
        })
    }

    /// Its value for calling elsewhere. A library's function that makes requests becomes a closure that calls it.
    pub(super) fn passed(&mut self, reference: Reference) -> Value {
        const ARGUMENTS: usize = 4;
        let asks = |chain| {
            LIBRARY.call(chain, Style::Function, &[const { Ty::Unknown }; ARGUMENTS]).is_some_and(|row| row.asks)
        };
        match reference {
            Reference::Named(ref named @ Referent::Foreign(ref chain), at)
                if asks(chain) && !self.program.is_stored_global(self.def, chain.names()[0]) =>
            {
                let closure = self.function_of(ARGUMENTS, at, |this, given| {
                    let result = this.call_reference(
                        reference.clone(),
                        Given::of(given.into_iter().map(Value::of).collect()),
                        at,
                    );
                    this.give_result(result, at);
                });
                let whole = self.builder.add(Op::Foreign(chain.clone()), at);
                Value { ty: Ty::Named(named.clone()), ..Value::of(self.builder.merge(vec![closure.node, whole])) }
            }
            _ => self.value_of(reference),
        }
    }

    pub(super) fn method_of(&self, receiver: &Ty, method: DefId) -> FunctionId {
        let is_exact = matches!(receiver, Ty::Instance(_, Exactness::Exact)) && self.program[method].is_function();
        let is_getter = self.program[method].member().is_some_and(|member| member.kind == MemberKind::Getter);
        let has_subclasses =
            || self.program.owner(method).is_some_and(|owner| self.program.descendants(owner).len() > 1);
        match *receiver {
            // What it calls on `this` is that class's own.
            Ty::Instance(class, _) if is_exact && has_subclasses() => method.inherited_by(class),
            _ if !is_exact && !is_getter && self.program.is_dispatched(method) => method.dispatcher(),
            _ => method.function(),
        }
    }
}

fn written_name(written: &Expression) -> Option<Name> {
    let written = written.get_inner_expression();
    member_parts(written)
        .map(|parts| parts.1)
        .or_else(|| Some(written.get_identifier_reference()?.name.as_str().into()))
}

fn is_indirect(name: Name) -> bool {
    matches!(name.as_str(), "call" | "apply" | "bind")
}

/// A function, also inside the calls that wrap it.
fn written_function<'a>(given: &'a Expression<'a>) -> Option<Callable<'a>> {
    Callable::of(given).or_else(|| Callable::wrapped_in(given))
}
