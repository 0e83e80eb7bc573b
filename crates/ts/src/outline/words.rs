//! The words that a definition uses, so that the users of a name can be found without reading them.

use std::hash::BuildHasher;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use ruling_ir::Name;
use rustc_hash::FxBuildHasher;

use crate::library::LIBRARY;
use crate::markup::ELEMENT;
use crate::syntax::{Callable, string_value};

/// A name's hash, and how it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Value,
    Type,
    Constructed,
    Assigned,
    /// A member of it is written, or a method of it is called for its effect.
    Changed,
    /// It is read from an object.
    Member,
    /// An object is given a member of this name.
    Key,
    /// The same, with a function written in place.
    Method,
    /// It is a member that is assigned to.
    Written,
    /// The same, with what may be another function.
    Replaced,
    /// It is written as a member of the global object.
    Global,
    /// It is called or constructed with an argument.
    Called,
    /// It is a method that is called with two arguments or more.
    GivenTwo,
    /// The same with a first argument that is a path, or no literal.
    GivenText,
    /// One of the things below, which have no name.
    Trait,
}

impl Word {
    /// Many short lists are sorted faster than a long one.
    pub const SHELVES: usize = 251;

    pub fn shelf(self) -> usize {
        (self.0 % Self::SHELVES as u64) as usize
    }

    const USAGES: u64 = 16;

    pub fn new(name: &str, usage: Usage) -> Self {
        Self(FxBuildHasher.hash_one(name.trim_start_matches('#')) / Self::USAGES * Self::USAGES + usage as u64)
    }

    pub fn markup() -> Self {
        Self::new("markup", Usage::Trait)
    }

    pub fn this() -> Self {
        Self::new("this", Usage::Trait)
    }

    pub fn any_change() -> Self {
        Self::new("change", Usage::Trait)
    }

    pub fn spread(onto: ruling_ir::Taker) -> Self {
        Self::new(if onto == ruling_ir::Taker::Input { "spread onto an input" } else { "spread" }, Usage::Trait)
    }

    pub fn is(self, usage: Usage) -> bool {
        self.0 % Self::USAGES == usage as u64
    }

    pub fn used_as(self, usage: Usage) -> Self {
        Self(self.0 / Self::USAGES * Self::USAGES + usage as u64)
    }
}

#[derive(Default)]
pub struct Words {
    all: Vec<Word>,
    loads: Vec<Name>,
}

impl Words {
    pub fn note(&mut self, name: &str, usage: Usage) {
        self.all.push(Word::new(name, usage));
    }

    /// Moves what has been gathered into a definition.
    pub fn give_to(&mut self, def: &mut super::Def) {
        self.all.extend(&def.words);
        self.all.sort_unstable();
        self.all.dedup();
        def.words = self.all.drain(..).collect();
        def.loads.append(&mut self.loads);
    }

    fn key(&mut self, key: &PropertyKey, usage: Usage) {
        key.name().into_iter().for_each(|name| self.note(&name, usage));
    }

    fn called(&mut self, callee: &Expression, arguments: &[Argument]) {
        self.all.extend(last_name(callee).filter(|_| !arguments.is_empty()).map(|name| Word::new(name, Usage::Called)));
    }

    fn changed(&mut self, member: &MemberExpression) {
        let mut root = member.object();
        while let Some(inner) = root.get_member_expr() {
            root = inner.object();
        }
        if let Some(root) = root.get_identifier_reference() {
            self.note(&root.name, Usage::Changed);
            self.all.push(Word::any_change());
        }
    }

    fn spread(&mut self, tag: Option<&str>) {
        let is_plain = tag.is_some_and(|tag| tag.bytes().all(|byte| byte.is_ascii_lowercase()));
        self.all.extend((!is_plain).then(|| Word::spread(ruling_ir::Taker::AnyElement)));
        self.all.extend(tag.is_some_and(|tag| LIBRARY.is_input(tag)).then(|| Word::spread(ruling_ir::Taker::Input)));
    }
}

fn last_name<'a>(callee: &'a Expression) -> Option<&'a str> {
    let name = callee.get_identifier_reference().map(|name| name.name.as_str());
    name.or_else(|| callee.get_member_expr()?.static_property_name())
}

/// Whether a value may be another function than the method of this name.
fn may_replace(value: &Expression, method: &str) -> bool {
    use Expression::*;
    match value.get_inner_expression() {
        CallExpression(call) => {
            call.callee.get_member_expr().is_none_or(|bind| last_name(bind.object()) != Some(method))
        }
        ObjectExpression(_) | ArrayExpression(_) | TemplateLiteral(_) | BinaryExpression(_) | UnaryExpression(_) => {
            false
        }
        other => !other.is_literal(),
    }
}

impl<'a> Visit<'a> for Words {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.note(&it.name, Usage::Value);
    }

    fn visit_this_expression(&mut self, _: &ThisExpression) {
        self.all.push(Word::this());
    }

    fn visit_ts_type_name(&mut self, it: &TSTypeName<'a>) {
        match it {
            TSTypeName::IdentifierReference(name) => self.note(&name.name, Usage::Type),
            TSTypeName::QualifiedName(name) => self.note(&name.right.name, Usage::Type),
            TSTypeName::ThisExpression(_) => {}
        }
    }

    fn visit_member_expression(&mut self, it: &MemberExpression<'a>) {
        match it {
            MemberExpression::PrivateFieldExpression(private) => self.note(&private.field.name, Usage::Member),
            _ => it.static_property_name().into_iter().for_each(|name| self.note(name, Usage::Member)),
        }
        walk::walk_member_expression(self, it);
    }

    fn visit_jsx_member_expression(&mut self, it: &JSXMemberExpression<'a>) {
        self.note(&it.property.name, Usage::Member);
        walk::walk_jsx_member_expression(self, it);
    }

    fn visit_binding_property(&mut self, it: &BindingProperty<'a>) {
        self.key(&it.key, Usage::Member);
        walk::walk_binding_property(self, it);
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        self.key(&it.key, Usage::Key);
        if it.value.is_function() {
            self.key(&it.key, Usage::Method);
        }
        walk::walk_object_property(self, it);
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'a>) {
        [Usage::Key, Usage::Method].into_iter().for_each(|usage| self.key(&it.key, usage));
        walk::walk_method_definition(self, it);
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.key(&it.key, Usage::Key);
        if it.value.as_ref().is_some_and(|value| value.is_function()) {
            self.key(&it.key, Usage::Method);
        }
        walk::walk_property_definition(self, it);
    }

    fn visit_simple_assignment_target(&mut self, it: &SimpleAssignmentTarget<'a>) {
        let inner = it.get_expression().map(Expression::get_inner_expression);
        if let Some(member) = it.as_member_expression().or_else(|| inner?.get_member_expr()) {
            self.changed(member);
            let name = member.static_property_name().unwrap_or_default();
            [Usage::Key, Usage::Written].into_iter().for_each(|usage| self.note(name, usage));
            if member.object().get_identifier_reference().is_some_and(|object| LIBRARY.is_global_object(&object.name)) {
                self.note(name, Usage::Global);
            }
        } else if let Some(name) =
            it.get_identifier_name().or_else(|| Some(inner?.get_identifier_reference()?.name.as_str()))
        {
            self.note(name, Usage::Assigned);
        }
        walk::walk_simple_assignment_target(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        let name = it.left.as_member_expression().and_then(MemberExpression::static_property_name);
        name.filter(|name| may_replace(&it.right, name)).into_iter().for_each(|name| self.note(name, Usage::Replaced));
        walk::walk_assignment_expression(self, it);
    }

    fn visit_assignment_target_property_identifier(&mut self, it: &AssignmentTargetPropertyIdentifier<'a>) {
        [Usage::Assigned, Usage::Member].into_iter().for_each(|usage| self.note(&it.binding.name, usage));
        walk::walk_assignment_target_property_identifier(self, it);
    }

    fn visit_expression_statement(&mut self, it: &ExpressionStatement<'a>) {
        if let Expression::CallExpression(call) = &it.expression
            && let Some(member) = call.callee.get_member_expr()
        {
            self.changed(member);
        }
        walk::walk_expression_statement(self, it);
    }

    fn visit_new_expression(&mut self, it: &NewExpression<'a>) {
        last_name(&it.callee).into_iter().for_each(|name| self.note(name, Usage::Constructed));
        self.called(&it.callee, &it.arguments);
        walk::walk_new_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        self.called(&it.callee, &it.arguments);
        let mut arguments = it.arguments.iter().filter_map(Argument::as_expression);
        if let Some(method) = it.callee.get_member_expr().and_then(MemberExpression::static_property_name) {
            let first = arguments.clone().next();
            self.all.extend((it.arguments.len() > 1).then(|| Word::new(method, Usage::GivenTwo)));
            self.all.extend(
                first
                    .filter(|&first| string_value(first).is_none_or(|text| text.contains('/')))
                    .map(|_| Word::new(method, Usage::GivenText)),
            );
            let global =
                first.filter(|_| it.arguments.len() == 2 && LIBRARY.sets_global(method)).and_then(string_value);
            global.into_iter().for_each(|name| self.note(name, Usage::Global));
        }
        if it.callee.is_specific_id("require") {
            self.loads.extend(arguments.next().and_then(string_value).map(Name::from));
        } else if it.callee.is_specific_id(ELEMENT)
            && let (Some(tag), Some(Expression::ObjectExpression(props))) = (arguments.next(), arguments.next())
            && props.properties.iter().any(ObjectPropertyKind::is_spread)
        {
            self.spread(string_value(tag).or_else(|| Some(tag.get_identifier_reference()?.name.as_str())));
        }
        walk::walk_call_expression(self, it);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.loads.extend(string_value(&it.source).map(Name::from));
        walk::walk_import_expression(self, it);
    }

    fn visit_jsx_opening_element(&mut self, it: &JSXOpeningElement<'a>) {
        self.all.push(Word::markup());
        if let JSXElementName::IdentifierReference(component) = &it.name {
            self.note(&component.name, Usage::Called);
        }
        for attribute in &it.attributes {
            match attribute.as_attribute().map(|attribute| attribute.name.get_identifier()) {
                Some(name) => self.note(&name.name, Usage::Key),
                None => self.spread(it.name.get_identifier_name().map(|name| name.as_str())),
            }
        }
        walk::walk_jsx_opening_element(self, it);
    }

    fn visit_jsx_opening_fragment(&mut self, _: &JSXOpeningFragment) {
        self.all.push(Word::markup());
    }
}

impl Words {
    pub fn visit_callable(&mut self, function: Callable) {
        match function {
            Callable::Plain(function) => self.visit_function(function, oxc_semantic::ScopeFlags::Function),
            Callable::Arrow(arrow) => self.visit_arrow_function_expression(arrow),
        }
    }
}
