//! Classes. An instance is an object that has its methods as fields, so that a call finds them where no type is known.

use oxc_ast::ast::{Class, ClassElement, MethodDefinition};
use oxc_span::GetSpan;
use ruling_ir::{Field, Name, NodeId, Op, Span, Style};

use super::arguments::Given;
use super::libraries::foreign_call;
use super::literals::Fields;
use super::{Lowering, MAX_ARGUMENTS, Reference, Value};
use crate::outline::{Holder, MemberKind, Role, Usage};
use crate::program::{DefId, Referent};
use crate::syntax::Callable;
use crate::types::{Exactness, LibraryCall, Ty};

const ITERATORS: [&str; 2] = ["iterator", "asyncIterator"];

fn constructor<'a>(class: &'a Class<'a>) -> Option<&'a MethodDefinition<'a>> {
    class.body.body.iter().find_map(|element| match element {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() && method.value.body.is_some() => {
            Some(&**method)
        }
        _ => None,
    })
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn new_instance(&mut self, class: DefId, given: &[NodeId]) -> NodeId {
        let (program, at) = (self.program, self.own_place());
        let this = Value { ty: Ty::Instance(class, Exactness::Exact), ..Value::of(self.builder.open_merge()) };
        let (mut fields, mut iterator) = (Vec::<(Field, NodeId)>::new(), None);
        for method in program.ancestors(class).into_iter().flat_map(|one| program.members(one)) {
            let (name, member) = (program[method].name, program[method].member());
            let is_used = !name.starts_with('#')
                && program.has_word(&name, Usage::Member)
                && fields.iter().all(|field| field.0.name != name);
            if is_used
                && member.is_some_and(|member| {
                    member.of == Holder::Instance && matches!(member.kind, MemberKind::Method | MemberKind::Getter)
                })
            {
                let closure = self.function_value(method, Some(&this), program.span(method, program[method].at)).node;
                fields.push((Field::named(name), closure));
                iterator = iterator.or(ITERATORS.contains(&name.as_str()).then_some(closure));
            }
        }
        let inherited = program.foreign_base(class).map(|base| self.builder.add(Op::Foreign(base), at));
        let rest = iterator.into_iter().chain(inherited).reduce(|one, other| self.builder.merge(vec![one, other]));
        let methods = self.builder.build(fields, rest, at);
        let instance = self.object(methods);
        self.builder.add_to_merge(this.node, instance);
        self.call_node(class.constructor().function(), &[&[instance], given].concat(), at);
        instance
    }

    pub(super) fn constructor_body(&mut self, class: &'a Class<'a>, given: &[NodeId]) {
        let written = constructor(class).map(|method| Callable::Plain(&method.value));
        match written {
            Some(function) => {
                self.enter(function, false);
                self.bind_parameters(function.parameters(), given);
                for id in function
                    .parameters()
                    .items
                    .iter()
                    .filter(|one| one.has_modifier())
                    .filter_map(|one| one.pattern.get_binding_identifier())
                {
                    let (at, Some(slot)) = (self.at(id.span), self.slot(id.symbol_id.get())) else { continue };
                    let value = self.read(slot, at).node;
                    self.write_to_this(Field::named(id.name.as_str().into()), value, at);
                }
            }
            None => {
                _ = self.construct_base(&Given::of(given.iter().copied().map(Value::of).collect()), self.own_place())
            }
        }
        self.first_values(class);
        written.into_iter().for_each(|function| self.function_statements(function, given));
    }

    fn first_values(&mut self, class: &'a Class<'a>) {
        let is_definition = self.frames.len() == 1;
        for element in class.body.body.iter().filter(|element| !element.r#static()) {
            let (key, value, annotation, is_decorated) = match element {
                ClassElement::PropertyDefinition(field) => {
                    (&field.key, &field.value, &field.type_annotation, !field.decorators.is_empty())
                }
                ClassElement::AccessorProperty(field) => {
                    (&field.key, &field.value, &field.type_annotation, !field.decorators.is_empty())
                }
                _ => continue,
            };
            let (field, at) = (self.key(key), self.at(key.span()));
            let value = match (value, self.annotated(annotation.as_deref())) {
                (Some(value), _) if is_definition && Callable::of(value).is_some() => continue,
                (Some(value), _) => self.expression(value).node,
                (None, Some(Ty::Instance(injected, _))) if is_decorated => self.any_of_type(injected, at),
                (None, _) => continue,
            };
            self.write_to_this(field, value, at);
        }
    }

    fn write_to_this(&mut self, field: Field, value: NodeId, at: Span) {
        let this = self.this_value(at);
        let this = self.value_of(this);
        self.write_field(&this, field, value, at);
    }

    /// `super(..)`.
    pub(super) fn construct_base(&mut self, given: &Given, at: Span) -> Value {
        let this = self.this_value(at);
        let (this, class) = (self.value_of(this), self.program.owner(self.def));
        match class.and_then(|class| self.program.base(class)).filter(|_| self.local_classes == 0) {
            Some(Referent::Def(base)) if matches!(self.program[base].role, Role::Class(_)) => {
                _ = self.call_with(base.constructor().function(), Some(&this), given, at)
            }
            Some(base @ Referent::Foreign(_))
                if let Some(library) = LibraryCall::of_value(&Ty::Named(base.clone()), &given.types()) =>
            {
                let call = ruling_ir::Call { style: Style::Method, ..foreign_call(&library) };
                match library.row {
                    Some(row) => _ = self.by_row(call, row, (&this, None), given, at),
                    None => _ = self.shown_call(call, Some(&this), given, at),
                }
            }
            _ => {}
        }
        self.nothing()
    }

    /// `super.name(..)`.
    pub(super) fn call_inherited(&mut self, name: Name, given: Given, at: Span) -> Value {
        let this = self.this_value(at);
        let (this, base) =
            (self.value_of(this), self.program.owner(self.def).and_then(|class| self.program.base(class)));
        match base.filter(|_| self.local_classes == 0) {
            Some(Referent::Def(base)) if let Some(method) = self.program.method(base, name) => {
                self.call_with(method.function(), Some(&this), &given, at)
            }
            Some(named @ Referent::Foreign(_)) if let Some(member) = self.program.named_member(&named, name) => {
                self.call_reference(Reference::Named(member, at), given, at)
            }
            _ => self.invoke_field(&Value::of(this.node), name, &given, at),
        }
    }

    /// The class itself: what makes an instance, with its static members.
    pub(super) fn class_value(&mut self, class: &'a Class<'a>) -> NodeId {
        let (program, id, at) = (self.program, self.def, self.own_place());
        let mut fields = Fields::default();
        for member in program
            .members(id)
            .filter(|&member| program[member].member().is_some_and(|member| member.of == Holder::Class))
        {
            let closure = self.function_value(member, None, at);
            self.add_field(
                &mut fields,
                Field::named(program[member].name),
                closure,
                (at, ruling_ir::Owner::Unknown, ruling_ir::Form::Key),
            );
        }
        let statics = self.statics(class, fields, true);
        let maker = self.function_value(id.maker(), None, at).node;
        self.builder.merge(vec![statics, maker])
    }

    fn statics(&mut self, class: &'a Class<'a>, mut fields: Fields, has_definitions: bool) -> NodeId {
        for element in class.body.body.iter().filter(|element| element.r#static() || element.is_static_block()) {
            let (key, value) = match element {
                ClassElement::PropertyDefinition(field)
                    if let Some(value) =
                        field.value.as_ref().filter(|value| !has_definitions || Callable::of(value).is_none()) =>
                {
                    (&field.key, self.expression(value))
                }
                ClassElement::MethodDefinition(method) if !has_definitions => {
                    (&method.key, self.closure(Callable::Plain(&method.value), None))
                }
                ClassElement::StaticBlock(block) => {
                    self.block(&block.body);
                    continue;
                }
                _ => continue,
            };
            let field = self.key(key);
            self.add_field(
                &mut fields,
                field,
                value,
                (self.at(key.span()), ruling_ir::Owner::Unknown, ruling_ir::Form::Key),
            );
        }
        let literal = self.finish_fields(&mut fields, self.at(class.span));
        self.object(literal)
    }

    /// A class inside a function: a closure that makes an object of closures.
    pub(super) fn local_class(&mut self, class: &'a Class<'a>) -> Value {
        let (at, base) = (self.at(class.span), class.heritage_expression().map(|base| self.expression(base)));
        self.local_classes += 1;
        let maker = self.function_of(MAX_ARGUMENTS, at, |this, given| {
            let (instance, mut methods) = (this.builder.open_merge(), Vec::new());
            for element in class.body.body.iter().filter(|element| !element.r#static()) {
                let ClassElement::MethodDefinition(method) = element else { continue };
                if !method.kind.is_constructor() {
                    let (field, function) = (this.key(&method.key), Callable::Plain(&method.value));
                    methods.push((field, this.closure(function, Some(instance)).node));
                    this.name_function(field.name, this.at(method.key.span()), function);
                }
            }
            let inherited = base
                .map(|base| this.invoke(&base, &Given::of(given.iter().copied().map(Value::of).collect()), at).node);
            let literal = this.builder.build(methods, inherited, at);
            let object = this.object(literal);
            [object].into_iter().chain(inherited).for_each(|part| this.builder.add_to_merge(instance, part));
            this.with_this(Some(Value::of(object)), |this| this.constructor_body(class, &given));
            this.give_result(Value::of(object), at);
        });
        let statics = self.statics(class, Fields::default(), false);
        self.local_classes -= 1;
        Value::of(self.builder.merge(vec![statics, maker.node]))
    }
}
