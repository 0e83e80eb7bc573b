//! Tags of JSDoc that carry an owner ruling.

use std::sync::Arc;

use oxc_ast::AstKind;
use oxc_ast::ast::{Comment, ExportDefaultDeclarationKind, Expression};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use rayon::prelude::*;
use ruling_source::Attribute;
use rustc_hash::FxHashMap;

use super::Program;
use crate::TsFile;
use crate::syntax::{Callable, key_name};

pub const RULING_TAG: &str = "@ownerRuling";

impl Program {
    pub fn rulings(&self) -> Vec<Attribute> {
        let tagged = self.files.par_iter().filter(|file| file.source.text.contains(RULING_TAG));
        tagged.flat_map_iter(|file| file.parse(|program| tags(file, program)).unwrap_or_default()).collect()
    }
}

fn tags(file: &Arc<TsFile>, program: &oxc_ast::ast::Program) -> Vec<Attribute> {
    let mut items = Items::default();
    items.visit_program(program);
    let mut found = Vec::new();
    for comment in program.comments.iter().filter(|comment| comment.span.source_text(file.script()).starts_with("/**"))
    {
        let text = comment.content_span().source_text(file.script());
        let (covers, item_name) = match items.0.get(&comment.attached_to) {
            _ if opens_component(file, comment) => (
                Some(file.source.place(0..file.source.text.len())),
                ruling_source::path::stem(&file.source.path).to_owned(),
            ),
            Some((span, name)) => (Some(file.place_of(*span)), name.clone()),
            None => (None, String::new()),
        };
        // In the middle of a sentence, it is only spoken of.
        let starts_tag =
            |&(at, _): &(usize, &str)| text[..at].trim_end_matches([' ', '\t']).ends_with(['*', '\n', ')']);
        for (at, _) in text.match_indices(RULING_TAG).filter(starts_tag) {
            let (start, rest) = (comment.content_span().start as usize + at, &text[at + RULING_TAG.len()..]);
            let at = file.place(start..start + RULING_TAG.len());
            found.push(Attribute {
                at,
                arguments: arguments(rest),
                covers: covers.clone(),
                item_name: item_name.clone(),
            });
        }
    }
    found
}

fn opens_component(file: &TsFile, comment: &Comment) -> bool {
    let (start, scripts) =
        (file.place_of(comment.span).bytes.start, file.component.iter().flat_map(|component| &component.scripts));
    scripts
        .filter(|script| script.contains(&start))
        .any(|script| file.source.text[script.start..start].trim().is_empty())
}

/// What stands between the parentheses, without the stars that start its lines.
fn arguments(after_tag: &str) -> String {
    let lines: Vec<_> = after_tag.lines().map(|line| line.trim().trim_start_matches('*').trim_start()).collect();
    let text = lines.join(" ");
    let (mut in_string, mut is_escaped) = (false, false);
    let closes = |c: char| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == ')' && !in_string
    };
    text.trim_start().strip_prefix('(').and_then(|rest| rest.split(closes).next()).unwrap_or_default().to_owned()
}

/// What a ruling can sit on, by where it starts: its text and its name.
#[derive(Default)]
struct Items(FxHashMap<u32, (Span, String)>);

impl<'a> Visit<'a> for Items {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let of_variables = |all: &oxc_ast::ast::VariableDeclaration| {
            all.declarations.first()?.id.get_binding_identifiers().first().map(|id| id.name.to_string())
        };
        let holds_function =
            |value: &'a Expression<'a>| Callable::of(value).or_else(|| Callable::wrapped_in(value)).is_some();
        let (name, decorators) = match kind {
            AstKind::Function(function) => (function.name().map(|name| name.to_string()), &[][..]),
            AstKind::Class(class) => (class.name().map(|name| name.to_string()), &class.decorators[..]),
            AstKind::VariableDeclaration(all) => (of_variables(all), &[][..]),
            AstKind::MethodDefinition(method) => {
                (key_name(&method.key).map(|name| name.to_string()), &method.decorators[..])
            }
            AstKind::PropertyDefinition(field) => {
                (key_name(&field.key).map(|name| name.to_string()), &field.decorators[..])
            }
            AstKind::ObjectProperty(field) if holds_function(&field.value) => {
                (key_name(&field.key).map(|name| name.to_string()), &[][..])
            }
            AstKind::ExportDeclaration(export) => match &export.declaration {
                oxc_ast::ast::Declaration::VariableDeclaration(all) => (of_variables(all), &[][..]),
                other if other.is_type() => return,
                other => (other.id().map(|id| id.name.to_string()), &[][..]),
            },
            AstKind::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) if let Some(name) = function.name() => {
                    (Some(name.to_string()), &[][..])
                }
                _ => (Some("default".to_owned()), &[][..]),
            },
            AstKind::ExpressionStatement(statement) => match &statement.expression {
                Expression::AssignmentExpression(assignment) if holds_function(&assignment.right) => {
                    (assignment.left.get_identifier_name().map(str::to_owned), &[][..])
                }
                _ => return,
            },
            _ => return,
        };
        let Some(name) = name else { return };
        // The comment may stand before a decorator or after it.
        let whole = decorators.iter().fold(kind.span(), |whole, decorator| whole.merge(decorator.span));
        let key = match kind {
            AstKind::MethodDefinition(method) => Some(method.key.span().start),
            _ => None,
        };
        for start in [whole.start, kind.span().start]
            .into_iter()
            .chain(key)
            .chain(decorators.iter().map(|decorator| decorator.span.start))
        {
            self.0.entry(start).or_insert_with(|| (whole, name.clone()));
        }
    }
}
