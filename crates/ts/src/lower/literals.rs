//! Objects and arrays.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_ir::{Field, Form, Kind, Name, NodeId, Op, Owner, Property, Span, Tag};

use super::{Lowering, Value};
use crate::library::LIBRARY;
use crate::program::DefId;
use crate::syntax::{Callable, key_name};
use crate::types::Ty;

/// The elements of a longer list are not told apart.
const MAX_POSITIONS: usize = 16;

/// The fields of a literal or the props of an element, in the order that they are written.
#[derive(Default)]
pub(super) struct Fields {
    own: Vec<(Field, NodeId)>,
    /// What is written before the last spread, and that spread.
    earlier: Vec<NodeId>,
    pub types: Vec<(Name, Ty)>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn add_field(
        &mut self,
        fields: &mut Fields,
        field: Field,
        value: Value,
        (at, owner, form): (Span, Owner, Form),
    ) {
        let is_constant =
            matches!(self.builder[value.node].op, Op::Constant(_)) || self.builder.literal(value.node).is_some();
        // A site's value is a node of its own.
        let node = if matches!(self.builder[value.node].op, Op::Closure(_)) || is_constant {
            value.node
        } else {
            self.builder.add(Op::Pass(value.node), at)
        };
        if node != value.node
            && let kind @ (Kind::Scalar | Kind::Token) = value.ty.clone().called(field.name).kind()
        {
            self.builder.set_kind(node, kind);
        }
        if form == Form::Attribute || !is_constant {
            self.builder.spots.properties.push(Property { name: field.name, at, value: node, owner, form });
        }
        fields.own.push((field, node));
        fields.types.push((field.name, value.ty.of_place()));
    }

    pub(super) fn add_spread(&mut self, fields: &mut Fields, value: NodeId, at: Span) {
        if !fields.own.is_empty() {
            fields.earlier = vec![self.finish_fields(fields, at)];
        }
        fields.earlier.push(value);
    }

    pub(super) fn finish_fields(&mut self, fields: &mut Fields, at: Span) -> NodeId {
        let (own, earlier) = (std::mem::take(&mut fields.own), std::mem::take(&mut fields.earlier));
        let rest = (!earlier.is_empty()).then(|| self.builder.merge(earlier));
        self.builder.build(own, rest, at)
    }

    /// `def` is the definition that it is, whose functions are definitions too.
    pub(super) fn record(&mut self, object: &'a ObjectExpression<'a>, def: Option<DefId>) -> Value {
        self.record_without(object, def, &|_| false)
    }

    /// A function under a key that is `left_out` runs, and is no part of the object.
    pub(super) fn record_without(
        &mut self,
        object: &'a ObjectExpression<'a>,
        def: Option<DefId>,
        left_out: &dyn Fn(&str) -> bool,
    ) -> Value {
        let (at, mut fields, mut this) = (self.at(object.span), Fields::default(), None);
        let mut tag = None;
        for written in &object.properties {
            let property = match written {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let value = self.expression(&spread.argument);
                    tag = value.tag.or(tag.filter(|&tag| self.program.lacks_key_of(&value.ty, tag)));
                    self.add_spread(&mut fields, value.node, at);
                    continue;
                }
            };
            let (field, key_at) = (self.key(&property.key), self.at(property.key.span()));
            let member = def.and_then(|def| {
                self.program.members(def).find(|&member| self.program[member].at.start == key_at.start)
            });
            let value = match (member, Callable::of(&property.value)) {
                (Some(member), _) => self.function_value(member, None, key_at),
                (None, Some(function)) => {
                    let this = matches!(function, Callable::Plain(_)).then(|| {
                        self.bound_this.unwrap_or_else(|| *this.get_or_insert_with(|| self.builder.open_merge()))
                    });
                    let closure = self.closure(function, this);
                    self.name_function(field.name, key_at, function);
                    closure
                }
                (None, None) => self.expression(&property.value),
            };
            tag = self.tag_after(tag, field, &value);
            if left_out(&field.name) {
                self.builder.invoke(value.node, &[], key_at);
            } else {
                self.add_field(&mut fields, field, value, (key_at, Owner::Unknown, Form::Key));
            }
        }
        fields.own.iter_mut().for_each(|own| own.0.tag = tag);
        let literal = self.finish_fields(&mut fields, at);
        self.builder.set_tag(literal, tag);
        let object = if def.is_some() || this.is_some() { self.object(literal) } else { self.data(literal) };
        this.into_iter().for_each(|this| self.builder.add_to_merge(this, object));
        Value { ty: Ty::Shape(fields.types.into()), ..Value::of(object) }
    }

    pub(super) fn key(&mut self, key: &'a PropertyKey<'a>) -> Field {
        match (key.as_expression(), key_name(key)) {
            (Some(computed), _) if !matches!(computed, Expression::StringLiteral(_)) => self.computed_field(computed),
            (_, Some(name)) if !name.starts_with(|first: char| first.is_ascii_digit() || first == '[') => {
                Field::named(name)
            }
            _ => Field::computed(),
        }
    }

    /// A literal's tag once it has been given one more field. Of several, that with the first key counts.
    fn tag_after(&self, tag: Option<Tag>, field: Field, value: &Value) -> Option<Tag> {
        let Some(key) = LIBRARY.tag_key(&field.name) else { return tag.filter(|_| !field.is_computed()) };
        let constant = value.ty.literal();
        let given = constant.as_deref().or_else(|| self.builder.literal(value.node)).map(|text| Tag::new(key, text));
        match tag {
            Some(tag) if tag.has_key(key) => given,
            Some(tag) if (0..key).any(|earlier| tag.has_key(earlier)) => Some(tag),
            _ => given.or(tag),
        }
    }

    pub(super) fn array(&mut self, list: &'a ArrayExpression<'a>) -> Value {
        let (at, mut fields, mut item) = (self.at(list.span), Vec::new(), None);
        let mut is_placed = list.elements.len() <= MAX_POSITIONS;
        for (index, element) in list.elements.iter().enumerate() {
            let value = match element {
                ArrayExpressionElement::SpreadElement(spread) => {
                    is_placed = false;
                    let list = self.expression(&spread.argument);
                    self.item_of(&list, at)
                }
                other if let Some(value) = other.as_expression() => self.expression(value),
                _ => continue,
            };
            fields.push((Field::element(is_placed.then_some(index)), value.node));
            item = Some(item.map_or(value.ty.clone(), |item: Ty| item.or(value.ty)));
        }
        let literal = self.builder.build(fields, None, at);
        Value { ty: Ty::List(item.unwrap_or_default().of_place().into()), ..Value::of(self.data(literal)) }
    }

    pub(super) fn item_of(&mut self, list: &Value, at: Span) -> Value {
        self.add(Op::Part(list.node, Field::element(None)), list.ty.item(), at)
    }
}
