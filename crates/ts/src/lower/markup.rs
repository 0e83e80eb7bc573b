//! Elements. An element of a component is a call of it with its props.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_ir::{Field, Form, Kind, Name, NodeId, Op, Owner, Span, Spread, Taker};

use super::arguments::Given;
use super::libraries::foreign_call;
use super::literals::Fields;
use super::{Lowering, Reference, Value};
use crate::library::LIBRARY;
use crate::markup::{HANDLERS, UPDATES};
use crate::outline::Role;
use crate::program::Referent;
use crate::syntax::string_value;
use crate::types::{LibraryCall, Ty};

const CHILDREN: &str = "children";

/// What an element is an element of.
enum Tag {
    /// One of the page's own.
    Plain,
    Component(Reference),
    /// Such as `Theme.Provider`.
    Member(Value, Name),
}

struct Element {
    tag: Tag,
    name: Name,
    at: Span,
    props: Fields,
    /// What may be drawn, and the functions that may be called.
    data: Vec<NodeId>,
    children: Vec<NodeId>,
    callbacks: Vec<(Name, NodeId)>,
}

impl Element {
    fn new(tag: Tag, name: Name, at: Span) -> Self {
        Self { tag, name, at, props: Fields::default(), data: Vec::new(), children: Vec::new(), callbacks: Vec::new() }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn element(&mut self, written: &'a JSXElement<'a>) -> Value {
        let (opening, at) = (&written.opening_element, self.at(written.opening_element.name.span()));
        let mut element = match &opening.name {
            JSXElementName::IdentifierReference(name) => {
                Element::new(Tag::Component(self.identifier(name)), name.name.as_str().into(), at)
            }
            JSXElementName::MemberExpression(member) => {
                let (object, name) = (self.tag_object(&member.object), member.property.name.as_str().into());
                let tag = match self.named_member(&self.named(object.clone()), name) {
                    Some(named) => Tag::Component(Reference::Named(named, at)),
                    None => Tag::Member(self.object_of(self.named(object)), name),
                };
                Element::new(tag, name, at)
            }
            other => Element::new(
                Tag::Plain,
                other.get_identifier_name().map_or_else(Name::default, |name| name.as_str().into()),
                at,
            ),
        };
        for attribute in &opening.attributes {
            match attribute {
                JSXAttributeItem::SpreadAttribute(spread) => self.spread_prop(&mut element, &spread.argument),
                JSXAttributeItem::Attribute(attribute) => {
                    let (name, at) = (attribute.name.get_identifier(), self.at(attribute.name.span()));
                    let value = match &attribute.value {
                        Some(JSXAttributeValue::StringLiteral(text)) => self.string(&text.value, at),
                        Some(JSXAttributeValue::Element(inner)) => self.element(inner),
                        Some(JSXAttributeValue::ExpressionContainer(code))
                            if let Some(code) = code.expression.as_expression() =>
                        {
                            self.expression(code)
                        }
                        _ => self.nothing(),
                    };
                    self.prop(&mut element, name.name.as_str().into(), value, at);
                }
            }
        }
        element.children = self.children(&written.children);
        if !element.children.is_empty() {
            let children = Value::of(self.builder.merge(element.children.clone()));
            self.prop(&mut element, CHILDREN.into(), children, at);
        }
        self.finish_element(element)
    }

    fn tag_object(&mut self, object: &'a JSXMemberExpressionObject<'a>) -> Reference {
        let found = self.nested(object.span(), |this| match object {
            JSXMemberExpressionObject::IdentifierReference(name) => this.identifier(name),
            JSXMemberExpressionObject::ThisExpression(_) => this.this_value(this.at(object.span())),
            JSXMemberExpressionObject::MemberExpression(member) => {
                let whole = this.tag_object(&member.object);
                this.member(whole, Field::named(member.property.name.as_str().into()), this.at(member.span))
            }
        });
        found.unwrap_or_else(|| Reference::Value(self.nothing()))
    }

    pub(super) fn children(&mut self, children: &'a [JSXChild<'a>]) -> Vec<NodeId> {
        let lowered = children.iter().filter_map(|child| {
            self.nested(child.span(), |this| match child {
                JSXChild::Text(_) => Vec::new(),
                JSXChild::Element(element) => vec![this.element(element).node],
                JSXChild::Fragment(fragment) => this.children(&fragment.children),
                JSXChild::ExpressionContainer(code) => {
                    Vec::from_iter(code.expression.as_expression().map(|code| this.expression(code).node))
                }
                JSXChild::Spread(spread) => vec![this.expression(&spread.expression).node],
            })
        });
        lowered.flatten().collect()
    }

    /// An element of Vue's or Svelte's, as `markup` has written it.
    pub(super) fn written_element(&mut self, call: &'a CallExpression<'a>) -> Value {
        let [tag, Argument::ObjectExpression(props)] = &call.arguments[..] else { return self.nothing() };
        let Some(tag) = tag.as_expression() else { return self.nothing() };
        let at = self.at(tag.span());
        let mut element = match (string_value(tag), tag.get_identifier_reference()) {
            (Some(name), _) => Element::new(Tag::Plain, name.into(), at),
            (_, Some(name)) if self.slot(self.symbol(name)).is_none() => {
                let name = name.name.as_str().into();
                Element::new(Tag::Component(Reference::Named(self.program.value_named(self.def, name), at)), name, at)
            }
            _ => Element::new(Tag::Component(self.reference(tag)), Name::default(), at),
        };
        for written in &props.properties {
            match written {
                ObjectPropertyKind::SpreadProperty(spread) => self.spread_prop(&mut element, &spread.argument),
                ObjectPropertyKind::ObjectProperty(prop) => {
                    let (name, value) = (self.key(&prop.key).name, self.expression(&prop.value));
                    let handlers = self.builder.record(value.node).filter(|_| name == HANDLERS);
                    element
                        .callbacks
                        .extend(handlers.iter().flat_map(|all| &all.fields).map(|handler| (name, handler.1)));
                    self.prop(&mut element, name, value, self.at(prop.key.span()));
                }
            }
        }
        self.finish_element(element)
    }

    fn prop(&mut self, element: &mut Element, name: Name, value: Value, at: Span) {
        if self.builder[value.node].kind == Kind::Function || matches!(self.builder[value.node].op, Op::Closure(_)) {
            element.callbacks.push((name, value.node));
        } else if ![CHILDREN, HANDLERS, UPDATES].contains(&name.as_str()) {
            element.data.push(value.node);
        }
        self.add_field(
            &mut element.props,
            Field::named(name),
            value,
            (at, Owner::Named(element.name), Form::Attribute),
        );
    }

    fn spread_prop(&mut self, element: &mut Element, written: &'a Expression<'a>) {
        let (value, at) = (self.expression(written).node, self.at(written.span()));
        let onto = if LIBRARY.is_input(&element.name) { Taker::Input } else { Taker::AnyElement };
        // Of the page's own elements, only an input shows what it is given.
        let can_show = onto == Taker::Input || !matches!(element.tag, Tag::Plain) || element.name.contains('-');
        self.builder.spots.spreads.extend(can_show.then_some(Spread { at, value, owner: element.name, onto }));
        self.add_spread(&mut element.props, value, at);
    }

    fn finish_element(&mut self, mut element: Element) -> Value {
        let at = element.at;
        let given = Given::of(vec![Value::of(self.finish_fields(&mut element.props, at))]);
        let drawn = match std::mem::replace(&mut element.tag, Tag::Plain) {
            Tag::Plain => {
                let drawn = self.builder.add(Op::Blend(element.children.clone().into()), at);
                element.callbacks.iter().for_each(|callback| _ = self.builder.call_back(drawn, callback.1, &[]));
                return Value::of(drawn);
            }
            Tag::Member(object, name) => match LibraryCall::of_method(&object.ty, name, &given.types()) {
                call if call.row.is_some() || matches!(object.ty, Ty::Foreign(_)) => {
                    self.library_element(&element, &call, (&object, Some(name)), &given)
                }
                _ => self.invoke_field(&object, name, &given, at).node,
            },
            Tag::Component(component) => self.component_element(&element, self.named(component), given),
        };
        let handed = element
            .callbacks
            .iter()
            .filter(|callback| matches!(self.builder[self.builder.behind_reads(callback.1)].op, Op::Closure(_)));
        handed.collect::<Vec<_>>().into_iter().for_each(|callback| _ = self.builder.call_back(drawn, callback.1, &[]));
        Value::of(drawn)
    }

    fn component_element(&mut self, element: &Element, component: Reference, given: Given) -> NodeId {
        let ty = match &component {
            Reference::Named(named, _) => self.program.type_of(named),
            Reference::Value(value) => value.ty.clone(),
        };
        if let Some(call) = LibraryCall::of_value(&ty, &given.types()) {
            let component = self.value_of(component);
            return self.library_element(element, &call, (&component, None), &given);
        }
        let drawn = self.call_reference(component, given, element.at);
        match ty {
            Ty::Named(Referent::Def(class))
                if matches!(self.program[class].role, Role::Class(_))
                    && let Some(render) = self.program.method(class, "render".into()) =>
            {
                self.call_own(render.function(), Some(&drawn), &[], element.at).node
            }
            _ => drawn.node,
        }
    }

    /// A library's component draws its children, and may give its other props to a function that draws.
    fn library_element(
        &mut self,
        element: &Element,
        library: &LibraryCall,
        on: (&Value, Option<Name>),
        given: &Given,
    ) -> NodeId {
        let (call, at) = (foreign_call(library), element.at);
        if let Some(row) = library.row {
            return self.by_row(call, row, on, given, at);
        }
        let call = self.shown_call(call.clone(), call.has_receiver().then_some(on.0), given, at);
        let (data, mut drawn) =
            (self.builder.add(Op::Blend(element.data.clone().into()), at), element.children.clone());
        for &(name, callback) in &element.callbacks {
            let is_event = name.starts_with("on") || name == HANDLERS || name == "ref";
            let result = self.builder.run(call, callback, &[data][..usize::from(!is_event)]);
            drawn.extend((!is_event).then_some(result));
        }
        // What a library has made of a component of the project still calls that.
        if library.source.is_some() {
            drawn.push(match on.1 {
                Some(name) => self.invoke_field(on.0, name, given, at).node,
                None => self.invoke(on.0, given, at).node,
            });
        }
        let value = self.builder.add(Op::Blend(drawn.into()), at);
        self.builder.add(Op::Returned { call, value }, at)
    }
}
