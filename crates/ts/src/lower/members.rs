//! Names from outside a definition, and members: reading them and writing them.

use oxc_ast::ast::{Expression, MemberExpression};
use oxc_span::GetSpan;
use ruling_ir::{Field, Form, Inward, Name, NamedField, NodeId, Op, Owner, Place, Property, Span, Writing};

use super::{GLOBALS, Lowering, PROPERTIES, Reference, Value};
use crate::library::LIBRARY;
use crate::outline::{MemberKind, Role};
use crate::program::{DefId, Referent};
use crate::syntax::{member_parts, string_value};
use crate::types::Ty;

/// The one field of the object that a module's variable is kept in.
pub(super) const VARIABLE: &str = "[variable]";

impl<'a> Lowering<'_, 'a> {
    pub(super) fn reference(&mut self, expression: &'a Expression<'a>) -> Reference {
        let reference = self.nested(expression.span(), |this| match expression {
            Expression::Identifier(name) => this.identifier(name),
            Expression::ThisExpression(_) | Expression::Super(_) => this.this_value(this.at(expression.span())),
            Expression::ImportMeta(_) => Reference::Named(Referent::import_meta(), this.at(expression.span())),
            Expression::TSNonNullExpression(present) => this.reference(&present.expression),
            Expression::TSInstantiationExpression(generic) => this.reference(&generic.expression),
            Expression::ImportExpression(import) if let Some(from) = string_value(&import.source) => {
                this.loaded(from, import.span)
            }
            Expression::CallExpression(call) if let Some(from) = call.common_js_require() => {
                this.loaded(&from.value, call.span)
            }
            _ => match expression.as_member_expression() {
                Some(member) => this.member_reference(member),
                None => Reference::Value(this.computed(expression)),
            },
        });
        reference.unwrap_or_else(|| Reference::Value(self.nothing()))
    }

    fn loaded(&mut self, specifier: &str, span: oxc_span::Span) -> Reference {
        Reference::Named(self.program.required(self.def, specifier.into()), self.at(span))
    }

    pub(super) fn this_value(&mut self, at: Span) -> Reference {
        match (self.this.last(), self.program.type_of_this(self.def)) {
            (Some(&slot), _) => Reference::Value(self.read(slot, at)),
            (None, Ty::Named(owner)) => Reference::Named(owner, at),
            (None, _) => Reference::Value(self.nothing()),
        }
    }

    pub(super) fn free_name(&mut self, name: Name, at: Span) -> Reference {
        match self.program.value_named(self.def, name) {
            _ if name == "undefined" => Reference::Value(self.nothing()),
            _ if let Some(all) = self.arguments.filter(|_| name == "arguments") => Reference::Value(Value::of(all)),
            Referent::Foreign(_) if let Some(value) = self.of_instance(name, at) => Reference::Value(value),
            referent => Reference::Named(referent, at),
        }
    }

    pub(super) fn value_of(&mut self, reference: Reference) -> Value {
        let (referent, at) = match reference {
            Reference::Value(value) => return value,
            Reference::Named(referent, at) => (referent, at),
        };
        let (program, ty) = (self.program, self.program.type_of(&referent));
        let node = match referent {
            // A key is told by its text. An address is followed to where it is written.
            _ if let Some(text) = ty.literal().filter(|text| !text.contains('/')) => {
                self.builder.text(text.as_str(), Vec::new(), at)
            }
            Referent::Def(id) if program[id].is_function() => return Value { ty, ..self.function_value(id, None, at) },
            Referent::Def(id) if program[id].member().is_some() => self.call_own(id.function(), None, &[], at).node,
            Referent::Def(id) => self.static_value(id, at),
            Referent::Field(id, name) => {
                let whole = self.static_value(id, at);
                self.part(whole, Field::named(name), at)
            }
            Referent::Foreign(chain) => {
                let names = chain.names();
                let named = self.builder.add(Op::Foreign(chain), at);
                self.mark(named, |program| program.marks_of_members(&names));
                if program.is_stored_global(self.def, names[0]) {
                    let global = self.builder.add(Op::Receive(format!("{GLOBALS}{}", names[0]).into()), at);
                    let stored =
                        names[1..].iter().fold(global, |whole, &name| self.part(whole, Field::named(name), at));
                    return Value::of(if names.len() > 1 { stored } else { self.builder.merge(vec![named, stored]) });
                }
                match names.get(2..).filter(|_| LIBRARY.is_page_state(&names[0])) {
                    Some(members) => {
                        let loaded = self.with_loaded(named);
                        return Value::of(
                            members.iter().fold(loaded, |whole, &name| self.part(whole, Field::named(name), at)),
                        );
                    }
                    None => named,
                }
            }
        };
        self.typed(node, ty)
    }

    pub(super) fn static_value(&mut self, id: DefId, at: Span) -> NodeId {
        let value = self.builder.add(Op::Static(id.function()), at);
        if matches!(self.program[id].role, Role::Value(_) | Role::Object(_)) {
            self.mark(value, |program| program.marks_of(id));
        }
        if self.program.is_reassigned(id) { self.part(value, Field::named(VARIABLE.into()), at) } else { value }
    }

    pub(super) fn member_reference(&mut self, member: &'a MemberExpression<'a>) -> Reference {
        let object = self.reference(member.object());
        let (field, at) = self.field_of(member);
        let tag = self.subject_of(member.object(), Some(field.name)).and_then(|subject| self.tag_of(subject));
        match self.member(object, field, at) {
            Reference::Value(value) => Reference::Value(Value { tag: tag.or(value.tag), ..value }),
            named => named,
        }
    }

    pub(super) fn field_of(&mut self, member: &'a MemberExpression<'a>) -> (Field, Span) {
        match member {
            MemberExpression::StaticMemberExpression(named) => {
                (Field::named(named.property.name.as_str().into()), self.at(named.property.span))
            }
            MemberExpression::PrivateFieldExpression(private) => {
                (Field::named(format!("#{}", private.field.name).into()), self.at(private.field.span))
            }
            MemberExpression::ComputedMemberExpression(computed) => {
                (self.computed_field(&computed.expression), self.at(computed.expression.span()))
            }
        }
    }

    /// The key only chooses, and so is no part of the value.
    pub(super) fn computed_field(&mut self, key: &'a Expression<'a>) -> Field {
        match key {
            Expression::NumericLiteral(index) => Field::element(Some(index.value as usize)),
            _ => match self.expression(key).ty.literal() {
                Some(name) if name.starts_with(|first: char| first.is_alphabetic() || "_$@".contains(first)) => {
                    Field::named(name)
                }
                _ => Field::computed(),
            },
        }
    }

    /// The value's own name, if it has one: a variable may hold a module.
    pub(super) fn named(&self, reference: Reference) -> Reference {
        match reference {
            Reference::Value(Value { ty: Ty::Named(named), node, .. }) => {
                Reference::Named(named, self.builder[node].at)
            }
            other => other,
        }
    }

    /// What a member of a definition or of a library is, if that can be told by name.
    pub(super) fn named_member(&self, object: &Reference, name: Name) -> Option<Referent> {
        let Reference::Named(whole, _) = object else { return None };
        let is_stored =
            matches!(whole, Referent::Foreign(chain) if self.program.is_stored_global(self.def, chain.names()[0]));
        self.program.named_member(whole, name).filter(|_| !is_stored)
    }

    pub(super) fn member(&mut self, object: Reference, field: Field, at: Span) -> Reference {
        let (program, object) = (self.program, self.named(object));
        if let Some(member) = self.named_member(&object, field.name).filter(|_| field.is_named()) {
            return Reference::Named(member, at);
        }
        if let Reference::Named(whole, _) = &object
            && let Some(text) = program.constant(whole, field.name)
        {
            let node = self.builder.text(text.as_str(), Vec::new(), at);
            return Reference::Value(self.typed(node, Ty::Text(Some(text))));
        }
        let (is_library, marks) =
            (matches!(object, Reference::Named(Referent::Foreign(_), _)), self.builder.spots.marks.len());
        let whole = self.object_of(object);
        // Otherwise a helper that reads a setting by its name would give the secret one at each call.
        if is_library && field.is_computed() {
            self.builder.spots.marks.extract_if(marks.., |one| !one.steps.is_empty()).for_each(drop);
        }
        if let Ty::Instance(class, _) = whole.ty
            && let Some(method) = program.method(class, field.name)
        {
            let callee = self.method_of(&whole.ty, method);
            match program[method].member().map(|member| member.kind) {
                Some(MemberKind::Getter) => return Reference::Value(self.call_own(callee, Some(&whole), &[], at)),
                Some(MemberKind::Method) => return Reference::Value(self.method_value(callee, &whole, at)),
                _ => {}
            }
        }
        self.note_field(&whole.ty, field, at);
        let ty = if field.is_named() { program.member_type(&whole.ty, field.name).loosened() } else { whole.ty.item() };
        let part = self.part(whole.node, self.field_in(&whole, field), at);
        if let Ty::Refs = whole.ty {
            let boxed = self.builder.build(vec![(Field::boxed(), part)], None, at);
            return Reference::Value(Value::of(self.builder.merge(vec![part, boxed])));
        }
        Reference::Value(Value { root: whole.root, ..self.typed(part, ty) })
    }

    /// The value whose members are read. A function has those that are assigned to it, as in `Card.Title = Title`.
    pub(super) fn object_of(&mut self, object: Reference) -> Value {
        match (self.properties_of(&object), &object) {
            (Some(store), &Reference::Named(_, at)) => Value::of(self.builder.add(Op::Receive(store), at)),
            _ => self.value_of(object),
        }
    }

    fn properties_of(&self, object: &Reference) -> Option<Name> {
        let &Reference::Named(Referent::Def(id), _) = object else { return None };
        (matches!(self.program[id].role, Role::Function) && self.program.is_changed(id))
            .then(|| format!("{PROPERTIES}{}", id.0).into())
    }

    fn note_field(&mut self, of: &Ty, field: Field, at: Span) {
        if let (&Ty::Instance(class, _), true) = (of, field.is_named()) {
            self.builder.spots.fields.push(NamedField { of: class.as_type(), name: field.name, at });
        }
    }

    pub(super) fn write_member(&mut self, member: &'a MemberExpression<'a>, value: &Value) {
        let object = self.reference(member.object());
        let (field, at) = self.field_of(member);
        let written = self.builder.add(Op::Pass(value.node), at);
        if matches!(&object, Reference::Named(Referent::Foreign(whole), _) if LIBRARY.is_global_object(&whole.last())) {
            return self.write_global(field.name, written, at);
        }
        if let Some(store) = self.properties_of(&object) {
            let property = self.builder.build(vec![(field, written)], None, at);
            self.builder.add(Op::Publish(store, property), at);
        }
        let whole = self.value_of(object);
        self.note_field(&whole.ty, field, at);
        let is_data = match whole.ty {
            Ty::Instance(class, _) => {
                self.program.foreign_base(class).is_none_or(|_| self.program.field_type(class, field.name).is_some())
            }
            Ty::Shape(_) | Ty::Named(Referent::Def(_)) => true,
            _ => matches!(member.object(), Expression::ThisExpression(_)),
        };
        let owner = member_parts(member.object())
            .map(|parts| parts.1)
            .or_else(|| Some(member.object().get_identifier_reference()?.name.as_str().into()));
        let (owner, form) = (owner.map_or(Owner::Unknown, Owner::Named), if is_data { Form::Key } else { Form::Field });
        self.builder.spots.properties.push(Property { name: field.name, at, value: written, owner, form });
        if let Ty::Instance(class, _) = whole.ty
            && let Some(setter) = self.program.setter(class, field.name)
        {
            self.call_own(setter.function(), Some(&whole), &[Value::of(written)], at);
            return;
        }
        if LIBRARY.tag_key(&field.name).is_none() {
            return self.write_field(&whole, self.field_in(&whole, field), written, at);
        }
        self.subject(member.object()).into_iter().for_each(|changed| self.forget_tags(changed));
        // Its other fields have become those of another kind of record, as they do in a copy.
        let copy = self.builder.build(vec![(field, written)], Some(whole.node), at);
        self.write_field(&whole, field, written, at);
        let place = self.place_of(&whole);
        self.builder.write(&place, copy, Writing::Adds, at);
    }

    pub(super) fn write_field(&mut self, whole: &Value, field: Field, value: NodeId, at: Span) {
        let place = self.place_of(whole).field(field, at);
        self.builder.write(&place, value, Writing::Rebinds, at);
        self.was_overwritten(whole.root, at);
        // Its type would bring back what a lint starts from.
        if let (Some(slot), &Ty::Instance(class, _), false) = (whole.root, &whole.ty, self.program.sources.is_empty())
            && self.builder[self.builder.behind_reads(value)].op.is_mask()
            && self.program.marks_of(class).iter().any(|one| one.0.first() == Some(&Inward::Field(field.name)))
        {
            self.variable(slot).ty = Ty::Unknown;
        }
    }

    /// An assignment to a name that the definition does not declare.
    pub(super) fn write_free_name(&mut self, name: Name, value: NodeId, at: Span) {
        match self.program.lookup(self.def, name, crate::program::Namespace::Values) {
            Some(Referent::Def(id)) if matches!(self.program[id].role, Role::Value(_) | Role::Object(_)) => {
                let variable = Place::value(self.builder.add(Op::Static(id.function()), at));
                self.builder.write(&variable.field(Field::named(VARIABLE.into()), at), value, Writing::Rebinds, at);
            }
            Some(_) => {}
            None if self.component.is_some() => self.write_to_instance(name, value, at),
            None => self.write_global(name, value, at),
        }
    }

    fn write_global(&mut self, name: Name, value: NodeId, at: Span) {
        self.builder.add(Op::Publish(format!("{GLOBALS}{name}").into(), value), at);
    }
}
