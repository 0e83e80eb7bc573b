//! Forms that the language writes in several ways.

use oxc_ast::ast::{
    ArrowFunctionBody, ArrowFunctionExpression, Expression, FormalParameters, Function, PropertyKey, Statement, TSType,
};
use oxc_span::Span;
use ruling_ir::Name;

/// A function of any form.
#[derive(Clone, Copy)]
pub enum Callable<'a> {
    Plain(&'a Function<'a>),
    Arrow(&'a ArrowFunctionExpression<'a>),
}

impl<'a> Callable<'a> {
    pub fn of(expression: &'a Expression<'a>) -> Option<Self> {
        match expression.get_inner_expression() {
            Expression::FunctionExpression(function) => Some(Self::Plain(function)),
            Expression::ArrowFunctionExpression(arrow) => Some(Self::Arrow(arrow)),
            _ => None,
        }
    }

    /// The function that a call such as `memo(forwardRef(f))` or `withAuth("name", f)` is given.
    pub fn wrapped_in(expression: &'a Expression<'a>) -> Option<Self> {
        let Expression::CallExpression(call) = expression.get_inner_expression() else { return None };
        let mut arguments = call.arguments.iter().filter_map(|argument| argument.as_expression());
        arguments.find_map(|argument| Self::of(argument).or_else(|| Self::wrapped_in(argument)))
    }

    pub fn span(self) -> Span {
        match self {
            Self::Plain(function) => function.span,
            Self::Arrow(arrow) => arrow.span,
        }
    }

    pub fn parameters(self) -> &'a FormalParameters<'a> {
        match self {
            Self::Plain(function) => &function.params,
            Self::Arrow(arrow) => &arrow.params,
        }
    }

    pub fn return_type(self) -> Option<&'a TSType<'a>> {
        let written = match self {
            Self::Plain(function) => &function.return_type,
            Self::Arrow(arrow) => &arrow.return_type,
        };
        written.as_ref().map(|written| &written.type_annotation)
    }

    pub fn statements(self) -> &'a [Statement<'a>] {
        match self {
            Self::Plain(function) => function.body.as_ref().map_or(&[], |body| &body.statements),
            Self::Arrow(ArrowFunctionExpression { body: ArrowFunctionBody::FunctionBody(body), .. }) => {
                &body.statements
            }
            Self::Arrow(_) => &[],
        }
    }

    /// The body of an arrow that has no block.
    pub fn expression(self) -> Option<&'a Expression<'a>> {
        if let Self::Arrow(arrow) = self { arrow.get_expression() } else { None }
    }
}

pub fn key_name(key: &PropertyKey) -> Option<Name> {
    match key {
        PropertyKey::PrivateIdentifier(private) => Some(format!("#{}", private.name).into()),
        _ => key.static_name().map(|name| Name::from(&name)),
    }
}

/// The object, the name and the name's place of a member that is named in the text.
pub fn member_parts<'a>(expression: &'a Expression<'a>) -> Option<(&'a Expression<'a>, Name, Span)> {
    let member = expression.get_member_expr()?;
    let (at, name) = match member {
        oxc_ast::ast::MemberExpression::PrivateFieldExpression(private) => {
            (private.field.span, format!("#{}", private.field.name).into())
        }
        _ => member.static_property_info().map(|(at, name)| (at, Name::from(name)))?,
    };
    Some((member.object(), name, at))
}

pub fn string_value<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.get_inner_expression() {
        Expression::StringLiteral(string) => Some(string.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}
