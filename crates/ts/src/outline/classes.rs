//! Classes, interfaces and aliases of types.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use ruling_ir::Name;

use super::collect::{Collector, bounds, parameter_count};
use super::{CONSTRUCTOR, Heritage, Holder, Member, MemberKind, Role, Usage};
use crate::lower::MAX_ARGUMENTS;
use crate::syntax::{Callable, key_name};
use crate::types::Hint;

impl Collector {
    pub fn class<'a>(&mut self, name: Name, at: Span, class: &'a Class<'a>) -> u32 {
        let heritage = Heritage {
            extends: class.heritage_expression().map(Hint::of_name),
            implements: class.implements.iter().map(|one| Hint::of_type_name(&one.expression)).collect(),
            is_decorated: !class.decorators.is_empty(),
        };
        // Decorators may stand before `export`.
        let text = class.decorators.iter().fold(class.span, |whole, decorator| whole.merge(decorator.span));
        let def = self.add(name, at, text, Role::Class(heritage));
        let constructor = class.body.body.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(method) if method.kind.is_constructor() && method.value.body.is_some() => {
                Some(method)
            }
            _ => None,
        });
        let (made_at, parameters) = constructor
            .map_or((at, MAX_ARGUMENTS as u8), |method| (method.key.span(), parameter_count(&method.value.params)));
        for (name, text, role) in
            [(CONSTRUCTOR, class.span, Role::Constructor), ("new", at, Role::New), ("", at, Role::Injected)]
        {
            let part = self.add(name.into(), made_at, text, role);
            (self.def(part).owner, self.def(part).parameters) = (Some(def), parameters);
        }
        let others: Vec<_> = class.body.body.iter().filter(|element| self.method(def, element).is_none()).collect();
        class.decorators.iter().for_each(|decorator| self.words.visit_decorator(decorator));
        for (part, is_static) in [(def, true), (def + 1, false)] {
            class.heritage_expression().into_iter().for_each(|base| self.words.visit_expression(base));
            let own = others.iter().filter(|element| is_static == (element.r#static() || element.is_static_block()));
            own.for_each(|element| self.words.visit_class_element(element));
            self.words.give_to(&mut self.outline.defs[part as usize]);
        }
        def
    }

    /// A field that holds a function is one too.
    fn method<'a>(&mut self, class: u32, element: &'a ClassElement<'a>) -> Option<()> {
        let (function, kind) = match element {
            ClassElement::MethodDefinition(method) => {
                let kind = match method.kind {
                    MethodDefinitionKind::Constructor => return None,
                    _ if method.r#type.is_abstract() => MemberKind::Signature,
                    // An overload.
                    _ if method.value.body.is_none() => return Some(()),
                    MethodDefinitionKind::Method => MemberKind::Method,
                    MethodDefinitionKind::Get => MemberKind::Getter,
                    MethodDefinitionKind::Set => MemberKind::Setter,
                };
                (Callable::Plain(&method.value), kind)
            }
            ClassElement::PropertyDefinition(field) => (Callable::of(field.value.as_ref()?)?, MemberKind::Method),
            _ => return None,
        };
        let key = element.property_key()?;
        // `[Symbol.asyncIterator]`, by its last name.
        let name = key_name(key)
            .or_else(|| Some(key.as_member_expression()?.static_property_name()?.into()))
            .unwrap_or_default();
        self.words.visit_class_element(element);
        let member = Member { kind, of: if element.r#static() { Holder::Class } else { Holder::Instance } };
        let def =
            self.add_member(class, name, key.span(), element.span(), member, parameter_count(function.parameters()));
        self.def(def).bounds = bounds(function);
        Some(())
    }

    pub fn type_declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::TSInterfaceDeclaration(interface) => self.interface(interface),
            Declaration::TSTypeAliasDeclaration(alias) => {
                let parts = match &alias.type_annotation {
                    TSType::TSIntersectionType(all) => &all.types[..],
                    one => std::slice::from_ref(one),
                };
                let (mut bases, mut signatures) = (Vec::new(), Vec::new());
                for part in parts {
                    match part {
                        TSType::TSTypeLiteral(literal) => signatures.extend(&literal.members),
                        TSType::TSTypeReference(base) if parts.len() > 1 => {
                            bases.push(Hint::of_type_name(&base.type_name))
                        }
                        _ => {}
                    }
                }
                self.add_type(&alias.id, alias.span, bases, signatures);
            }
            _ => {}
        }
    }

    pub fn interface(&mut self, interface: &TSInterfaceDeclaration) {
        let bases = interface.extends.iter().map(|base| Hint::of_type_name(&base.type_name)).collect();
        self.add_type(&interface.id, interface.span, bases, interface.body.body.iter().collect());
    }

    fn add_type(&mut self, id: &BindingIdentifier, text: Span, implements: Vec<Hint>, signatures: Vec<&TSSignature>) {
        let name = Name::from(id.name.as_str());
        let def = self.add(name, id.span, text, Role::Type(Heritage { implements, ..Heritage::default() }));
        self.current().types.insert(name, def);
        for signature in signatures {
            let (key, parameters) = match signature {
                TSSignature::TSMethodSignature(method) => (&method.key, &method.params),
                TSSignature::TSPropertySignature(property)
                    if let Some(TSType::TSFunctionType(function)) =
                        property.type_annotation.as_ref().map(|it| &it.type_annotation) =>
                {
                    (&property.key, &function.params)
                }
                _ => continue,
            };
            let Some(name) = key_name(key) else { continue };
            self.words.note(&name, Usage::Key);
            let member = Member { kind: MemberKind::Signature, of: Holder::Instance };
            self.add_member(def, name, key.span(), key.span(), member, parameter_count(parameters));
        }
    }
}
