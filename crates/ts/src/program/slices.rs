//! The tree of one definition, parsed from its own text alone.

use oxc_ast::ast::{self, Class, ClassElement, Expression, Statement, TSType};
use ruling_ir::Span;

use super::{DefId, NUMBERING, Program};
use crate::outline::{Holder, Member, MemberKind, Role};
use crate::syntax::{self, Callable};

#[derive(Clone, Copy)]
pub enum Written<'a> {
    Function(Callable<'a>),
    Value(Option<&'a TSType<'a>>, Option<&'a Expression<'a>>),
    Class(&'a Class<'a>),
    Statements(&'a [Statement<'a>]),
}

#[derive(Clone, Copy)]
pub struct Slice<'a> {
    pub program: &'a ast::Program<'a>,
    file: u32,
    /// Where the text starts in its file, and after the words that are put before it.
    start: u32,
    inset: u32,
}

impl Slice<'_> {
    pub fn span(self, span: oxc_span::Span) -> Span {
        let in_file = |at: u32| self.start + at.saturating_sub(self.inset);
        Span { file: self.file, start: in_file(span.start), end: in_file(span.end) }
    }
}

impl Program {
    pub(crate) fn span(&self, id: DefId, span: oxc_span::Span) -> Span {
        Span { file: NUMBERING.shared(self.file_number(id)), start: span.start, end: span.end }
    }

    pub(crate) fn text(&self, id: DefId) -> &str {
        self[id].text.source_text(self.file(id).script())
    }

    /// `None` for what has no text of its own.
    pub(crate) fn read<T>(&self, id: DefId, read: impl for<'a> FnOnce(Written<'a>, Slice<'a>) -> T) -> Option<T> {
        let def = &self[id];
        let is_of_type = self.owner(id).is_some_and(|owner| matches!(self[owner].role, Role::Type(_)));
        let (before, after) = match def.role {
            _ if def.text == def.at || is_of_type => return None,
            Role::Member(Member { of: Holder::Object, .. }) => ("({", "})"),
            Role::Member(Member { kind: MemberKind::Signature, .. }) => ("abstract class _{", "}"),
            Role::Member(_) => ("(class extends _{", "})"),
            // A variable's text starts with its name.
            Role::Value(_) | Role::Object(_) if def.text.start == def.at.start => ("let ", ";"),
            Role::Class(_) | Role::Constructor if !self.text(id).starts_with("class") => ("", ""),
            Role::Type(_) | Role::Script(_) | Role::Component(_) => ("", ""),
            Role::New | Role::Injected | Role::Module | Role::Part(..) => return None,
            _ => ("(", ")"),
        };
        let text = [before, self.text(id), "\n", after].concat();
        let (file, start, inset) = (self.span(id, def.text).file, def.text.start, before.len() as u32);
        let outcome = syntax::parse(&text, self.file(id).grammar, |program| {
            Some(read(written(program, &def.role)?, Slice { program, file, start, inset }))
        });
        if !matches!(outcome, Ok(Some(_))) {
            self.give_up(self.span(id, def.text), "this definition does not parse apart from its file");
        }
        outcome.ok().flatten()
    }
}

fn written<'a>(program: &'a ast::Program<'a>, role: &Role) -> Option<Written<'a>> {
    let class = match (program.body.first(), role) {
        (_, Role::Type(_) | Role::Script(_) | Role::Component(_)) => return Some(Written::Statements(&program.body)),
        (Some(Statement::VariableDeclaration(all)), _) => {
            let variable = all.declarations.first()?;
            let annotation = variable.type_annotation.as_ref().map(|written| &written.type_annotation);
            return Some(Written::Value(annotation, variable.init.as_ref()));
        }
        (Some(Statement::ClassDeclaration(class)), _) => class,
        (Some(Statement::ExportDeclaration(export)), _)
            if let ast::Declaration::ClassDeclaration(class) = &export.declaration =>
        {
            class
        }
        (Some(Statement::ExportDefaultDeclaration(export)), _)
            if let ast::ExportDefaultDeclarationKind::ClassDeclaration(class) = &export.declaration =>
        {
            class
        }
        (Some(Statement::ExpressionStatement(statement)), _) => match (&statement.expression, role) {
            (value, Role::Value(_) | Role::Object(_)) => return Some(Written::Value(None, Some(value))),
            (Expression::ClassExpression(class), _) => class,
            (Expression::ObjectExpression(object), _) => {
                return Callable::of(&object.properties.first()?.as_property()?.value).map(Written::Function);
            }
            (function, _) => return Callable::of(function).map(Written::Function),
        },
        _ => return None,
    };
    match (class.body.body.first(), role) {
        (Some(ClassElement::MethodDefinition(method)), Role::Member(_)) => {
            Some(Written::Function(Callable::Plain(&method.value)))
        }
        (Some(ClassElement::PropertyDefinition(field)), Role::Member(_)) => {
            Callable::of(field.value.as_ref()?).map(Written::Function)
        }
        _ => Some(Written::Class(class)),
    }
}
