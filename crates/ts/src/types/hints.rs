//! What the text says of a type, before its names are resolved.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use ruling_ir::{Field, Name};
use rustc_hash::FxHashMap;

use crate::library::{Generic, LIBRARY};
use crate::syntax::{Callable, key_name, member_parts, string_value};

/// Deeper than this, a type is unknown.
const MAX_DEPTH: usize = 24;
const MAX_FIELDS: usize = 256;
pub(super) const STATIC: &str = "static ";

#[derive(Clone, Debug, Default)]
pub enum Hint {
    #[default]
    Unknown,
    Nothing,
    Scalar,
    Text(Option<Name>),
    Value(Name),
    /// A type's name, after the names of the namespaces that it is in.
    Type(Vec<Name>),
    Module(Name),
    This,
    Member(Box<Hint>, Name),
    Call(Box<Hint>, Vec<Hint>),
    New(Box<Hint>, Vec<Hint>),
    List(Box<Hint>),
    Map(Box<Hint>),
    Shape(Vec<(Name, Hint)>),
    Function(Box<Hint>),
    Either(Vec<Hint>),
    Both(Vec<Hint>),
    /// A type with only these fields, or without them.
    Picked(Box<Hint>, Vec<Name>),
    Omitted(Box<Hint>, Vec<Name>),
    /// A type that holds values of these others somewhere, as a generic one does of its arguments.
    Holding(Box<Hint>, Vec<Hint>),
    /// The type of some parameter of a function.
    Parameter(Box<Hint>),
    /// The type of a field of a type.
    Indexed(Box<Hint>, Name),
}

impl Hint {
    pub fn of_annotation(written: Option<&TSTypeAnnotation>) -> Option<Self> {
        Some(Self::of_type(&written?.type_annotation))
    }

    pub fn of_type(written: &TSType) -> Self {
        Self::written(written, MAX_DEPTH)
    }

    pub fn of_type_name(mut written: &TSTypeName) -> Self {
        let mut names = Vec::new();
        while let TSTypeName::QualifiedName(qualified) = written {
            names.insert(0, qualified.right.name.as_str().into());
            written = &qualified.left;
        }
        let TSTypeName::IdentifierReference(first) = written else { return Self::Unknown };
        names.insert(0, first.name.as_str().into());
        Self::Type(names)
    }

    /// A class that is extended.
    pub fn of_name<'a>(value: &'a Expression<'a>) -> Self {
        Locals::default().hint(value)
    }

    fn written(written: &TSType, depth: usize) -> Self {
        let Some(depth) = depth.checked_sub(1) else { return Self::Unknown };
        let inner = |inner: &TSType| Self::written(inner, depth);
        match written {
            TSType::TSNumberKeyword(_) | TSType::TSBooleanKeyword(_) | TSType::TSBigIntKeyword(_) => Self::Scalar,
            TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => Self::Text(None),
            TSType::TSLiteralType(one) if matches!(one.literal, TSLiteral::StringLiteral(_)) => Self::Text(None),
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => Self::Nothing,
            TSType::TSThisType(_) => Self::This,
            TSType::TSArrayType(list) => Self::List(Box::new(inner(&list.element_type))),
            TSType::TSUnionType(union) => Self::Either(union.types.iter().map(inner).collect()),
            TSType::TSIntersectionType(all) => Self::Both(all.types.iter().map(inner).collect()),
            TSType::TSParenthesizedType(enclosed) => inner(&enclosed.type_annotation),
            TSType::TSTypeOperatorType(marked) if marked.operator == TSTypeOperatorOperator::Readonly => {
                inner(&marked.type_annotation)
            }
            TSType::TSFunctionType(function) => Self::Function(Box::new(inner(&function.return_type.type_annotation))),
            TSType::TSTypeLiteral(literal) => Self::signatures(&literal.members, depth),
            TSType::TSTupleType(all) => {
                let unnamed = all.element_types.iter().filter_map(|one| match one {
                    TSTupleElement::TSNamedTupleMember(named) => named.element_type.as_ts_type(),
                    other => other.as_ts_type(),
                });
                Self::Unknown.holding(unnamed.map(inner))
            }
            TSType::TSIndexedAccessType(access) => match literal_keys(&access.index_type).as_deref() {
                Some(&[key]) => Self::Indexed(Box::new(inner(&access.object_type)), key),
                _ => Some(inner(&access.object_type))
                    .filter(|whole| matches!(whole, Self::Parameter(_)))
                    .unwrap_or_default(),
            },
            TSType::TSTypeQuery(query) => match query.expr_name.as_ts_type_name().map(Self::of_type_name) {
                Some(Self::Type(names)) => {
                    names[1..].iter().fold(Self::Value(names[0]), |whole, &name| Self::Member(Box::new(whole), name))
                }
                _ => Self::Unknown,
            },
            TSType::TSTypeReference(reference) => {
                let named = Self::of_type_name(&reference.type_name);
                let given = reference.type_arguments.as_ref().and_then(|given| given.params.first());
                let generic = if let Self::Type(names) = &named { LIBRARY.generic(names) } else { None };
                let keys = || literal_keys(reference.type_arguments.as_ref()?.params.get(1)?);
                match (generic, given.filter(|_| generic.is_some()).map(inner)) {
                    (Some(Generic::Pick), Some(ref given)) if let Some(keys) = keys() => {
                        Self::Picked(Box::new(given.clone()), keys)
                    }
                    (Some(Generic::Omit), Some(ref given)) if let Some(keys) = keys() => {
                        Self::Omitted(Box::new(given.clone()), keys)
                    }
                    // Keys that are not in sight may be any.
                    (Some(Generic::Pick | Generic::Omit), Some(given)) => Self::Omitted(Box::new(given), Vec::new()),
                    (Some(Generic::Same), Some(given)) => given,
                    (Some(Generic::List), Some(given)) => Self::List(Box::new(given)),
                    (Some(Generic::Map), _) => Self::Map(Box::new(
                        reference
                            .type_arguments
                            .iter()
                            .filter_map(|given| given.params.last())
                            .map(inner)
                            .next()
                            .unwrap_or_default(),
                    )),
                    (Some(Generic::Record), _)
                        if let Some([_, value]) = reference.type_arguments.as_ref().map(|given| &given.params[..])
                            && let value @ Self::Type(_) = inner(value) =>
                    {
                        Self::Shape(vec![(Field::computed().name, value.clone())]).holding([value].into_iter())
                    }
                    (Some(Generic::Parameters), Some(given)) => Self::Parameter(Box::new(given)),
                    (Some(Generic::Result), Some(given)) => Self::Call(Box::new(given), Vec::new()),
                    _ => named.holding(reference.type_arguments.iter().flat_map(|given| &given.params).map(inner)),
                }
            }
            _ => Self::Unknown,
        }
    }

    pub fn of_signatures(members: &[TSSignature]) -> Self {
        Self::signatures(members, MAX_DEPTH)
    }

    fn signatures(members: &[TSSignature], depth: usize) -> Self {
        let inner = |written: &Option<oxc_allocator::Box<TSTypeAnnotation>>| {
            written.as_ref().map_or(Self::Unknown, |written| Self::written(&written.type_annotation, depth))
        };
        let fields = members.iter().filter_map(|member| match member {
            TSSignature::TSPropertySignature(field) => Some((key_name(&field.key)?, inner(&field.type_annotation))),
            TSSignature::TSMethodSignature(method) if method.kind == TSMethodSignatureKind::Method => {
                Some((key_name(&method.key)?, Self::Function(Box::new(inner(&method.return_type)))))
            }
            _ => None,
        });
        let entries = members.iter().filter_map(|member| match member {
            TSSignature::TSIndexSignature(any) => Some(Self::written(&any.type_annotation.type_annotation, depth)),
            _ => None,
        });
        Self::Shape(fields.take(MAX_FIELDS).collect()).holding(entries)
    }

    pub fn holding(self, held: impl Iterator<Item = Self>) -> Self {
        let held: Vec<_> = held.filter(|one| !matches!(one, Self::Unknown | Self::Scalar | Self::Text(_))).collect();
        if held.is_empty() { self } else { Self::Holding(Box::new(self), held) }
    }

    /// Without what it holds.
    pub fn outer(&self) -> &Self {
        if let Self::Holding(outer, _) = self { outer } else { self }
    }

    /// What a function gives.
    pub fn of_result(function: Callable) -> Self {
        function.return_type().map_or_else(|| Locals::of(function).result(function), Self::of_type)
    }

    /// The fields of a class, by their annotations or else by what they are first given.
    pub fn of_fields<'a>(class: &'a Class<'a>) -> Self {
        let (mut declared, mut assigned) = (Vec::new(), Vec::new());
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(field) => {
                    let first = || Some(Self::of_name(field.value.as_ref()?));
                    let name = key_name(&field.key).map(|name| if field.r#static { static_name(name) } else { name });
                    declared.extend(name.zip(Self::of_annotation(field.type_annotation.as_deref()).or_else(first)));
                }
                ClassElement::MethodDefinition(method) if method.kind.is_constructor() => {
                    let constructor = Callable::Plain(&method.value);
                    let locals = Locals::of(constructor);
                    let fields = method.value.params.items.iter().filter(|parameter| parameter.has_modifier());
                    let names = fields.filter_map(|field| field.pattern.get_identifier_name());
                    declared.extend(names.map(|name| (name.as_str().into(), locals.named(&name, MAX_DEPTH))));
                    assigned.extend(constructor.statements().iter().filter_map(|one| locals.assigned_field(one)));
                }
                _ => {}
            }
        }
        Self::Shape([declared, assigned].concat())
    }
}

/// What a static field is called among the others.
pub(super) fn static_name(field: Name) -> Name {
    format!("{STATIC}{field}").into()
}

fn literal_keys(written: &TSType) -> Option<Vec<Name>> {
    let key = |one: &TSType| match one {
        TSType::TSLiteralType(one) if let TSLiteral::StringLiteral(text) = &one.literal => {
            Some(text.value.as_str().into())
        }
        _ => None,
    };
    if let TSType::TSUnionType(all) = written { all.types.iter().map(key).collect() } else { Some(vec![key(written)?]) }
}

/// The names that a function declares, anywhere in it. One that is declared twice or assigned is unknown.
#[derive(Default)]
struct Locals<'a> {
    all: FxHashMap<&'a str, Local<'a>>,
    results: Vec<&'a Expression<'a>>,
}

#[derive(Clone, Copy)]
enum Local<'a> {
    Unknown,
    Declared(&'a TSType<'a>),
    Given(&'a Expression<'a>),
}

impl<'a> Locals<'a> {
    fn of(function: Callable<'a>) -> Self {
        let mut locals = Self::default();
        locals.visit_formal_parameters(function.parameters());
        function.statements().iter().for_each(|statement| locals.visit_statement(statement));
        locals
    }

    fn result(&self, function: Callable<'a>) -> Hint {
        match function {
            Callable::Plain(generator) if generator.generator => Hint::Unknown,
            _ => Hint::Either(
                self.results.iter().copied().chain(function.expression()).map(|one| self.hint(one)).collect(),
            ),
        }
    }

    fn declare(&mut self, pattern: &BindingPattern<'a>, local: Local<'a>) -> bool {
        let BindingPattern::BindingIdentifier(id) = pattern else { return false };
        self.all.entry(id.name.as_str()).and_modify(|twice| *twice = Local::Unknown).or_insert(local);
        true
    }

    fn assigned_field(&self, statement: &'a Statement<'a>) -> Option<(Name, Hint)> {
        let Statement::ExpressionStatement(statement) = statement else { return None };
        let Expression::AssignmentExpression(assignment) = &statement.expression else { return None };
        let member = assignment
            .left
            .as_member_expression()
            .filter(|member| matches!(member.object(), Expression::ThisExpression(_)))?;
        let name = match member {
            MemberExpression::PrivateFieldExpression(private) => format!("#{}", private.field.name).into(),
            _ => member.static_property_name()?.into(),
        };
        Some((name, self.hint(&assignment.right)))
    }

    fn named(&self, name: &str, depth: usize) -> Hint {
        match self.all.get(name) {
            None if name == "undefined" => Hint::Nothing,
            None => Hint::Value(name.into()),
            Some(Local::Unknown) => Hint::Unknown,
            Some(Local::Declared(written)) => Hint::of_type(written),
            // Halved, since each use of a name is read again.
            Some(Local::Given(value)) => self.value(value, depth / 2),
        }
    }

    fn hint(&self, value: &'a Expression<'a>) -> Hint {
        self.value(value, MAX_DEPTH)
    }

    fn value(&self, value: &'a Expression<'a>, depth: usize) -> Hint {
        let Some(depth) = depth.checked_sub(1) else { return Hint::Unknown };
        let inner = |inner: &'a Expression<'a>| self.value(inner, depth);
        let given = |all: &'a [Argument<'a>]| {
            all.iter().map(|one| one.as_expression().map_or(Hint::Unknown, |one| self.value(one, depth / 4))).collect()
        };
        match value {
            _ if let Some(text) = string_value(value) => Hint::Text((text.len() <= 64).then(|| text.into())),
            Expression::NullLiteral(_) => Hint::Nothing,
            Expression::Identifier(id) => self.named(&id.name, depth),
            Expression::ThisExpression(_) => Hint::This,
            Expression::AwaitExpression(awaited) => inner(&awaited.argument),
            Expression::TSAsExpression(cast) => match Hint::of_type(&cast.type_annotation) {
                named if matches!(named.outer(), Hint::Type(_)) && !cast.type_annotation.is_const_type_reference() => {
                    named
                }
                _ => inner(&cast.expression),
            },
            Expression::TSSatisfiesExpression(checked) => inner(&checked.expression),
            Expression::TSNonNullExpression(present) => inner(&present.expression),
            Expression::AssignmentExpression(assignment) => inner(&assignment.right),
            Expression::LogicalExpression(either) => Hint::Either(vec![inner(&either.left), inner(&either.right)]),
            Expression::ConditionalExpression(either) => {
                Hint::Either(vec![inner(&either.consequent), inner(&either.alternate)])
            }
            Expression::ImportExpression(import) => {
                string_value(&import.source).map_or(Hint::Unknown, |from| Hint::Module(from.into()))
            }
            Expression::CallExpression(call) if let Some(from) = call.common_js_require() => {
                Hint::Module(from.value.as_str().into())
            }
            Expression::CallExpression(call) => Hint::Call(Box::new(inner(&call.callee)), given(&call.arguments)),
            Expression::NewExpression(new) => Hint::New(Box::new(inner(&new.callee)), given(&new.arguments)),
            Expression::ArrayExpression(list) => {
                let elements = list.elements.iter().take(8).filter_map(|one| one.as_expression());
                Hint::List(Box::new(Hint::Either(elements.map(|one| self.value(one, depth / 4)).collect())))
            }
            Expression::ObjectExpression(object) => {
                let fields = object.properties.iter().filter_map(ObjectPropertyKind::as_property).take(MAX_FIELDS);
                Hint::Shape(
                    fields.filter_map(|one| Some((key_name(&one.key)?, self.value(&one.value, depth / 2)))).collect(),
                )
            }
            _ if let Some(function) = Callable::of(value) => {
                Hint::Function(Box::new(function.return_type().map_or(Hint::Unknown, Hint::of_type)))
            }
            _ => member_parts(value)
                .map_or(Hint::Unknown, |(object, name, _)| Hint::Member(Box::new(inner(object)), name)),
        }
    }
}

impl<'a> Visit<'a> for Locals<'a> {
    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.all.insert(it.name.as_str(), Local::Unknown);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        let it = self.alloc(it);
        let declared = it.type_annotation.as_ref().map(|written| Local::Declared(&written.type_annotation));
        if !self.declare(&it.pattern, declared.unwrap_or(Local::Unknown)) {
            walk::walk_formal_parameter(self, it);
        }
    }

    fn visit_variable_declaration(&mut self, all: &VariableDeclaration<'a>) {
        for it in &self.alloc(all).declarations {
            let declared = it.type_annotation.as_ref().map(|written| Local::Declared(&written.type_annotation));
            let given = it.init.as_ref().filter(|_| all.kind.is_const()).map(Local::Given);
            if !self.declare(&it.id, declared.or(given).unwrap_or(Local::Unknown)) {
                self.visit_binding_pattern(&it.id);
            }
        }
    }

    fn visit_return_statement(&mut self, it: &ReturnStatement<'a>) {
        let it = self.alloc(it);
        self.results.extend(it.argument.as_ref());
    }

    /// What is declared in an expression is in a closure, whose results are its own.
    fn visit_expression(&mut self, _: &Expression<'a>) {}

    fn visit_function(&mut self, it: &Function<'a>, _: ScopeFlags) {
        it.id.iter().for_each(|id| self.visit_binding_identifier(id));
    }
}
