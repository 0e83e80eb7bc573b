//! The text that an expression plainly has, with the place where each piece of it is written.

use std::cell::Cell;

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};
use ruling_source::{Place, Spliced};
use ruling_sql::Name;
use rustc_hash::FxHashMap;

use super::known::Known;
use crate::outline::Role;
use crate::program::{DefId, Program, Slice, Written};
use crate::syntax::{key_name, member_parts};

/// Stands for text that is not known, as in a Rust format string.
pub(super) const HOLE: &str = "{_}";
/// What `this` is bound by.
pub(super) const THIS: &str = "this";
/// Constants that are made of one another more deeply are not known. Each level may double the text.
pub(super) const MAX_DEPTH: usize = 12;
const MAX_BYTES: usize = 1 << 20;
const MAX_PIECES: usize = 1 << 20;

/// The names of one file, or of one definition of another file. Scopes are not told apart.
pub(super) struct Constants<'p, 'a> {
    pub program: &'p Program,
    pub module: DefId,
    slice: Option<Slice<'a>>,
    pieces: Cell<usize>,
    pub declared: FxHashMap<&'a str, &'a Expression<'a>>,
    /// The variants of enums and the fields of classes, by their owner's name.
    pub members: FxHashMap<(&'a str, &'a str), &'a Expression<'a>>,
    /// Parameters and variables, innermost last.
    pub bound: Vec<(&'a str, Bound<'a>)>,
}

#[derive(Clone)]
pub(super) enum Bound<'a> {
    /// No argument is given.
    Nothing,
    Written(&'a Expression<'a>),
    Known(Known),
}

impl<'p, 'a> Constants<'p, 'a> {
    pub fn new(program: &'p Program, module: DefId, slice: Option<Slice<'a>>) -> Self {
        Self {
            program,
            module,
            slice,
            pieces: Cell::new(0),
            declared: FxHashMap::default(),
            members: FxHashMap::default(),
            bound: Vec::new(),
        }
    }

    pub fn place(&self, span: Span) -> Place {
        match self.slice {
            Some(slice) => ruling_ir::FrontEnd::place(self.program, slice.span(span)),
            None => self.program.file(self.module).place_of(span),
        }
    }

    pub fn file_text(&self) -> &'p str {
        &self.program.file(self.module).source.text
    }

    pub fn bound_to(&self, name: &str) -> Option<&Bound<'a>> {
        self.bound.iter().rfind(|bound| bound.0 == name).map(|bound| &bound.1)
    }

    pub fn hide(&mut self, name: &'a str) {
        self.bound.push((name, Bound::Nothing));
    }

    /// Whether so much text has been put together that no more is.
    pub fn is_spent(&self) -> bool {
        self.pieces.get() > MAX_PIECES
    }

    /// What a name or a member of one stands for in this file. Anything else is itself.
    pub fn value(&self, written: &'a Expression<'a>) -> &'a Expression<'a> {
        self.resolved(written, MAX_DEPTH)
    }

    fn resolved(&self, written: &'a Expression<'a>, depth: usize) -> &'a Expression<'a> {
        let written = written.get_inner_expression();
        let inner = || match written {
            Expression::Identifier(name) => match self.bound_to(&name.name) {
                Some(Bound::Written(value)) => Some(*value),
                Some(_) => None,
                None => self.declared.get(name.name.as_str()).copied(),
            },
            _ => {
                let (object, name, _) = member_parts(written)?;
                let owner = match object {
                    Expression::ThisExpression(_) => Some(THIS),
                    _ => object.get_identifier_reference().map(|all| all.name.as_str()),
                };
                let variant = owner.and_then(|owner| self.members.get(&(owner, name.as_str())));
                variant.copied().or_else(|| field(self.resolved(object, depth / 2), &name))
            }
        };
        (depth > 0).then(inner).flatten().map_or(written, |inner| self.resolved(inner, depth - 1))
    }

    /// Reads what a name stands for, even if that is in another file.
    pub fn anywhere<T>(
        &self,
        written: &'a Expression<'a>,
        read: &dyn for<'b> Fn(&Constants<'_, 'b>, &'b Expression<'b>) -> Option<T>,
    ) -> Option<T> {
        let value = self.value(written);
        let (name, member) = match member_parts(value) {
            Some((object, member, _)) => (object.get_identifier_reference(), Some(member)),
            None => (value.get_identifier_reference(), None),
        };
        let Some(name) = name.filter(|name| self.bound_to(&name.name).is_none()) else {
            return read(self, value);
        };
        let def = self.program.value_named(self.module, name.name.as_str().into()).def()?;
        let (def, member) = match (&self.program[def].role, member) {
            (Role::Module, Some(export)) => {
                (self.program.named_member(&crate::program::Referent::Def(def), export)?.def()?, None)
            }
            _ => (def, member),
        };
        self.program.read(def, |written, slice| {
            let Written::Value(_, Some(value)) = written else { return None };
            let value = member.map_or(Some(value), |member| field(value.get_inner_expression(), &member))?;
            read(&Constants::new(self.program, def, Some(slice)), value.get_inner_expression())
        })?
    }

    /// False if any of it is not known.
    pub fn append(&self, written: &'a Expression<'a>, text: &mut Spliced, depth: usize) -> bool {
        let is_known = match self.value(written) {
            _ if depth == 0
                || text.text().len() > MAX_BYTES
                || self.pieces.replace(self.pieces.get() + 1) > MAX_PIECES =>
            {
                None
            }
            Expression::StringLiteral(string) => Some(self.append_raw(string.span.shrink(1), text)),
            Expression::TemplateLiteral(template) => Some(self.append_template(template, text, depth)),
            Expression::TaggedTemplateExpression(tagged) => Some(self.append_template(&tagged.quasi, text, depth)),
            Expression::NumericLiteral(number) => Some(self.append_raw(number.span, text)),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                let mut parts: Vec<_> = std::iter::successors(Some(&**sum), |sum| match &sum.left {
                    Expression::BinaryExpression(inner) if inner.operator == BinaryOperator::Addition => Some(inner),
                    _ => None,
                })
                .collect();
                parts.reverse();
                let all = [&parts[0].left].into_iter().chain(parts.iter().map(|sum| &sum.right));
                Some(all.fold(true, |is_known, part| self.append(part, text, depth - 1) & is_known))
            }
            Expression::CallExpression(call) => self.append_call(call, text, depth),
            other if is_text(other) || self.slice.is_some() => None,
            _ => self.name_within(written, depth - 1).map(|name| {
                self.append_name(&name, self.place(written.span()).bytes.start, text);
                true
            }),
        };
        is_known.unwrap_or_else(|| {
            text.push(HOLE, (), self.place(written.span()).bytes.start);
            false
        })
    }

    /// A name of another file stands at `used`.
    pub fn append_name(&self, name: &Name, used: usize, text: &mut Spliced) {
        let is_here = name.at.path() == self.program.file(self.module).source.path;
        let written = name.at.text().find(&name.text).filter(|_| is_here);
        text.push(&name.text, (), written.map_or(used, |inset| name.at.bytes.start + inset));
    }

    /// `lines.join("\n")`, `text.trim()` and `sql.raw(text)`.
    fn append_call(&self, call: &'a CallExpression<'a>, text: &mut Spliced, depth: usize) -> Option<bool> {
        let ((object, method, _), first) =
            (member_parts(&call.callee)?, call.arguments.first().and_then(Argument::as_expression));
        match (self.value(object), method.as_str()) {
            (Expression::ArrayExpression(list), "join") => {
                let mut is_known = true;
                for (index, part) in list.elements.iter().filter_map(ArrayExpressionElement::as_expression).enumerate()
                {
                    first.filter(|_| index > 0).into_iter().for_each(|between| _ = self.append(between, text, 1));
                    is_known &= self.append(part, text, depth - 1);
                }
                Some(is_known)
            }
            (inner, "trim") => Some(self.append(inner, text, depth - 1)),
            (_, "raw" | "id" | "ref" | "table" | "identifier" | "unsafe") => Some(self.append(first?, text, depth - 1)),
            _ => None,
        }
    }

    fn append_template(&self, template: &'a TemplateLiteral<'a>, text: &mut Spliced, depth: usize) -> bool {
        let mut is_known = true;
        for (index, piece) in template.quasis.iter().enumerate() {
            self.append_raw(piece.span, text);
            is_known &= template.expressions.get(index).is_none_or(|hole| self.append(hole, text, depth - 1));
        }
        is_known
    }

    fn append_raw(&self, span: Span, text: &mut Spliced) -> bool {
        let place = self.place(span);
        let (mut rest, mut at) = (place.text(), place.bytes.start);
        while let Some((before, after)) = rest.split_once('\\') {
            let (escaped, after) = after.split_at(after.ceil_char_boundary(1));
            text.push(before, (), at);
            text.push(if matches!(escaped, "n" | "r" | "t") { "\n" } else { escaped }, (), at + before.len() + 1);
            (rest, at) = (after, at + before.len() + 1 + escaped.len());
        }
        text.push(rest, (), at);
        true
    }
}

pub(super) fn is_text(value: &Expression) -> bool {
    matches!(value, Expression::StringLiteral(_) | Expression::TemplateLiteral(_) | Expression::BinaryExpression(_))
}

/// A field of a literal, or of the literal that a constructor is given.
pub(super) fn field<'a>(object: &'a Expression<'a>, name: &str) -> Option<&'a Expression<'a>> {
    properties(object)
        .find(|property| key_name(&property.key).is_some_and(|key| key == name))
        .map(|property| &property.value)
}

pub(super) fn properties<'a>(object: &'a Expression<'a>) -> impl Iterator<Item = &'a ObjectProperty<'a>> {
    let literal = match object.get_inner_expression() {
        Expression::NewExpression(new) => {
            new.arguments.first().and_then(Argument::as_expression).map(Expression::get_inner_expression)
        }
        other => Some(other),
    };
    let all = if let Some(Expression::ObjectExpression(literal)) = literal { &literal.properties[..] } else { &[] };
    all.iter().filter_map(ObjectPropertyKind::as_property)
}

/// The calls of a chain such as `integer("n").notNull()`, the first first, each with its name.
pub(super) fn chain<'a>(last: &'a CallExpression<'a>) -> Vec<(&'a str, &'a CallExpression<'a>)> {
    const MAX_CALLS: usize = 512;
    let earlier = |call: &&'a CallExpression<'a>| match call.callee.get_member_expr()?.object().get_inner_expression() {
        Expression::CallExpression(inner) => Some(&**inner),
        _ => None,
    };
    let mut calls: Vec<_> = std::iter::successors(Some(last), earlier)
        .take(MAX_CALLS)
        .map(|call| (call.callee_name().unwrap_or_default(), call))
        .collect();
    calls.reverse();
    calls
}

pub(super) fn argument<'a>(call: &'a CallExpression<'a>, index: usize) -> Option<&'a Expression<'a>> {
    call.arguments.get(index)?.as_expression()
}
