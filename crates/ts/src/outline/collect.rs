//! Functions and values.

use heck::ToUpperCamelCase;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use ruling_ir::{Field, Name};
use ruling_source::path;

use super::words::Words;
use super::{Binding, DEFAULT, Def, Holder, Member, MemberKind, Outline, Role, Scope, Usage, Value, Word};
use crate::TsFile;
use crate::library::LIBRARY;
use crate::lower::MAX_ARGUMENTS;
use crate::paths::Dialect;
use crate::syntax::{Callable, key_name, member_parts, string_value};
use crate::types::Hint;

const SCRIPT: &str = "(top level)";

pub(super) struct Collector {
    pub outline: Outline,
    pub words: Words,
    pub scope: u32,
    /// What a default export with no name of its own is called.
    pub file_name: Name,
    /// The variables that start as functions and are no constants, each with its declaration.
    replaceable: Vec<(u32, Span)>,
}

pub fn of<'a>(program: &'a Program<'a>, file: &TsFile) -> Outline {
    let file_name = path::stem(&file.source.path).into();
    let mut collector =
        Collector { outline: Outline::empty(), words: Words::default(), scope: 0, file_name, replaceable: Vec::new() };
    let Some(component) = &file.component else {
        collector.statements(&program.body);
        return collector.finish();
    };
    // An instance has its own variables and functions, and the options of Vue's are part of it.
    let is_of_instance = |statement: &Statement| match statement {
        Statement::ExportDefaultDeclaration(_) => file.dialect == Dialect::Vue,
        Statement::ImportDeclaration(_)
        | Statement::TSInterfaceDeclaration(_)
        | Statement::TSTypeAliasDeclaration(_) => false,
        _ => statement.span().start as usize >= component.instance,
    };
    let own: Vec<_> = program.body.iter().filter(|one| is_of_instance(one) || !collector.statement(one)).collect();
    own.iter().for_each(|statement| collector.words.visit_statement(statement));
    let role = Role::Component(own.iter().map(|statement| statement.span().start).collect());
    let def = collector.add(file_name.to_upper_camel_case().into(), Span::new(0, 0), program.span, role);
    collector.def(def).parameters = 1;
    collector.current().exports.insert(DEFAULT.into(), Binding::Def(def));
    collector.finish()
}

impl Collector {
    fn finish(mut self) -> Outline {
        // Such a function is only a default if the file assigns another.
        for (def, declaration) in std::mem::take(&mut self.replaceable) {
            let assigned = Word::new(&self.def(def).name, Usage::Assigned);
            if self.outline.defs.iter().any(|one| one.has(assigned)) {
                let def = self.def(def);
                (def.role, def.text, def.parameters, def.result) = (Role::Value(Value::Wrapped), declaration, 0, None);
            }
        }
        Outline { has_markup: self.outline.defs.iter().any(|def| def.has(Word::markup())), ..self.outline }
    }

    pub fn current(&mut self) -> &mut Scope {
        &mut self.outline.scopes[self.scope as usize]
    }

    pub fn def(&mut self, index: u32) -> &mut Def {
        &mut self.outline.defs[index as usize]
    }

    /// It takes the words that have been gathered.
    pub fn add(&mut self, name: Name, at: Span, text: Span, role: Role) -> u32 {
        let mut def = Def { scope: self.scope, ..Def::new(name, at, text, role) };
        self.words.give_to(&mut def);
        self.outline.defs.push(def);
        self.outline.defs.len() as u32 - 1
    }

    pub fn add_member(&mut self, owner: u32, name: Name, at: Span, text: Span, member: Member, parameters: u8) -> u32 {
        let def = self.add(name, at, text, Role::Member(member));
        (self.def(def).owner, self.def(def).parameters) = (Some(owner), parameters);
        self.def(owner).members.push(def);
        def
    }

    pub fn bind(&mut self, name: Name, def: u32) {
        self.current().values.insert(name, Binding::Def(def));
    }

    pub fn statements<'a>(&mut self, statements: &'a [Statement<'a>]) {
        let others: Vec<_> = statements.iter().filter(|statement| !self.statement(statement)).collect();
        if let (Some(first), Some(last)) = (others.first(), others.last()) {
            others.iter().for_each(|statement| self.words.visit_statement(statement));
            let role = Role::Script(others.iter().map(|statement| statement.span().start).collect());
            self.add(SCRIPT.into(), Span::sized(first.span().start, 1), first.span().merge(last.span()), role);
        }
    }

    /// Gives the names that it declares.
    pub fn declaration<'a>(&mut self, declaration: &'a Declaration<'a>) -> Vec<Name> {
        let name = declaration.id().map(|id| (Name::from(id.name.as_str()), id.span));
        let def = match (declaration, name) {
            (Declaration::VariableDeclaration(all), _) => {
                return all
                    .declarations
                    .iter()
                    .filter(|_| !all.declare)
                    .flat_map(|one| self.variable(one, all.kind))
                    .collect();
            }
            (Declaration::FunctionDeclaration(function), Some((name, at))) if function.body.is_some() => {
                Some(self.function(name, at, Callable::Plain(function)))
            }
            (Declaration::ClassDeclaration(class), Some((name, at))) => Some(self.class(name, at, class)),
            (Declaration::TSNamespaceDeclaration(namespace), _) => return self.namespace(namespace),
            (Declaration::TSImportEqualsDeclaration(import), _) => return self.import_equals(import),
            (Declaration::TSEnumDeclaration(written), Some((name, at))) => {
                let (def, members) = (self.add(name, at, at, Role::Value(Value::Plain)), written.body.members.iter());
                self.def(def).constants = members
                    .filter_map(|one| constant(one.id.static_name().as_str().into(), one.initializer.as_ref()?))
                    .collect();
                Some(def)
            }
            _ => {
                self.type_declaration(declaration);
                None
            }
        };
        name.zip(def).into_iter().for_each(|((name, _), def)| self.bind(name, def));
        Vec::from_iter(name.map(|name| name.0))
    }

    pub fn function(&mut self, name: Name, at: Span, function: Callable) -> u32 {
        self.words.visit_callable(function);
        let def = self.add(name, at, function.span(), Role::Function);
        self.def(def).parameters = parameter_count(function.parameters());
        self.def(def).result = function.return_type().map(|written| Box::new(Hint::of_type(written)));
        self.def(def).bounds = bounds(function);
        def
    }

    fn variable<'a>(&mut self, variable: &'a VariableDeclarator<'a>, kind: VariableDeclarationKind) -> Vec<Name> {
        let Some(id) = variable.id.get_binding_identifier().filter(|_| variable.id.is_binding_identifier()) else {
            let (mut parts, Some(value)) = (Vec::new(), &variable.init) else { return Vec::new() };
            pattern_parts(&variable.id, &mut Vec::new(), &mut parts);
            let whole = self.value(parts.first().map(|part| part.0).unwrap_or_default(), variable.id.span(), value);
            for (name, at, fields) in &parts {
                fields.iter().for_each(|field| self.words.note(&field.name, Usage::Member));
                let part = self.add(*name, *at, *at, Role::Part(whole, fields.clone()));
                self.bind(*name, part);
            }
            return parts.into_iter().map(|part| part.0).collect();
        };
        let name = Name::from(id.name.as_str());
        variable.type_annotation.iter().for_each(|written| self.words.visit_ts_type_annotation(written));
        let def = match &variable.init {
            Some(value) => self.value(name, id.span, value),
            None => self.add(name, id.span, id.span, Role::Value(Value::Plain)),
        };
        // With its name, since its type may be written there.
        match self.def(def).role {
            Role::Value(_) | Role::Object(_) => self.def(def).text = variable.span,
            Role::Function if !kind.is_const() => self.replaceable.push((def, variable.span)),
            _ => {}
        }
        self.bind(name, def);
        vec![name]
    }

    pub fn value<'a>(&mut self, name: Name, at: Span, value: &'a Expression<'a>) -> u32 {
        let kind = match value.get_inner_expression() {
            _ if let Some(function) = Callable::of(value) => return self.function(name, at, function),
            Expression::ClassExpression(class) => return self.class(name, at, class),
            Expression::ObjectExpression(object) => return self.object(name, at, value, object),
            _ if is_alias(value) => Value::Alias,
            // A list's `map` calls its function there and then.
            Expression::CallExpression(call)
                if let Some((_, method, _)) = member_parts(&call.callee)
                    && LIBRARY.passes_items(method, call.arguments.len()) =>
            {
                Value::Plain
            }
            _ if Callable::wrapped_in(value).is_some() => Value::Wrapped,
            _ => Value::Plain,
        };
        self.words.visit_expression(value);
        self.add(name, at, value.span(), Role::Value(kind))
    }

    fn object<'a>(&mut self, name: Name, at: Span, value: &'a Expression<'a>, object: &'a ObjectExpression<'a>) -> u32 {
        let def = self.add(name, at, value.span(), Role::Object(Vec::new()));
        let (mut aliases, mut others) = (Vec::new(), Vec::new());
        for written in &object.properties {
            let named = written.as_property().and_then(|property| Some((property, key_name(&property.key)?)));
            match named {
                Some((property, key)) if let Some(function) = Callable::of(&property.value) => {
                    let kind = match property.kind {
                        PropertyKind::Init => MemberKind::Method,
                        PropertyKind::Get => MemberKind::Getter,
                        PropertyKind::Set => MemberKind::Setter,
                    };
                    self.words.visit_object_property(property);
                    let (member, count) = (Member { kind, of: Holder::Object }, parameter_count(function.parameters()));
                    self.add_member(def, key, property.key.span(), property.span, member, count);
                    continue;
                }
                Some((property, key)) if let Some(other) = property.value.get_identifier_reference() => {
                    aliases.push((key, Name::from(other.name.as_str())));
                }
                _ => {}
            }
            others.push(written);
        }
        others.into_iter().for_each(|written| self.words.visit_object_property_kind(written));
        if let Expression::TSSatisfiesExpression(checked) = value {
            self.words.visit_ts_type(&checked.type_annotation);
        }
        let def_at = &mut self.outline.defs[def as usize];
        self.words.give_to(def_at);
        def_at.role = Role::Object(aliases);
        if matches!(value, Expression::TSAsExpression(cast) if cast.type_annotation.is_const_type_reference()) {
            let properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
            def_at.constants = properties.filter_map(|one| constant(key_name(&one.key)?, &one.value)).collect();
        }
        def
    }
}

pub(super) fn bounds(function: Callable) -> Box<[(Name, Hint)]> {
    let declared = match function {
        Callable::Plain(function) => &function.type_parameters,
        Callable::Arrow(arrow) => &arrow.type_parameters,
    };
    let parameters = || declared.iter().flat_map(|declared| &declared.params);
    let bound = |parameter: &TSTypeParameter| match Hint::of_type(parameter.constraint.as_ref()?).outer() {
        // One that is another parameter could be a cycle.
        named @ Hint::Type(names) if parameters().all(|one| one.name.name != names[0].as_str()) => {
            Some((parameter.name.name.as_str().into(), named.clone()))
        }
        _ => None,
    };
    parameters().filter_map(bound).collect()
}

fn constant(key: Name, value: &Expression) -> Option<(Name, Name)> {
    const MAX_LENGTH: usize = 64;
    Some((key, string_value(value).filter(|text| text.len() <= MAX_LENGTH && !text.contains(' '))?.into()))
}

pub(super) fn parameter_count(parameters: &FormalParameters) -> u8 {
    let least = if parameters.rest.is_some() { MAX_ARGUMENTS } else { 0 };
    parameters.parameters_count().max(least).min(u8::MAX.into()) as u8
}

fn is_alias(mut value: &Expression) -> bool {
    loop {
        value = match value.get_inner_expression() {
            Expression::Identifier(_) | Expression::ImportExpression(_) => return true,
            Expression::StaticMemberExpression(member) => &member.object,
            Expression::AwaitExpression(awaited) => &awaited.argument,
            other => return other.is_require_call(),
        };
    }
}

/// Each name of a pattern, with the fields that lead to it.
fn pattern_parts(pattern: &BindingPattern, fields: &mut Vec<Field>, parts: &mut Vec<(Name, Span, Vec<Field>)>) {
    let (inner, rest): (Vec<_>, _) = match pattern {
        BindingPattern::BindingIdentifier(id) => return parts.push((id.name.as_str().into(), id.span, fields.clone())),
        BindingPattern::AssignmentPattern(with_default) => return pattern_parts(&with_default.left, fields, parts),
        BindingPattern::ObjectPattern(object) => {
            let field = |key| key_name(key).map_or_else(Field::computed, Field::named);
            (object.properties.iter().map(|one| (field(&one.key), &one.value)).collect(), &object.rest)
        }
        BindingPattern::ArrayPattern(list) => {
            let elements = list.elements.iter().enumerate();
            (elements.filter_map(|(at, one)| Some((Field::element(Some(at)), one.as_ref()?))).collect(), &list.rest)
        }
    };
    for (field, inner) in inner {
        fields.push(field);
        pattern_parts(inner, fields, parts);
        fields.pop();
    }
    rest.iter().for_each(|rest| pattern_parts(&rest.argument, fields, parts));
}
