//! Functions that format a column's name into a statement, so that a call from another file can be read.

use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use ruling_source::{Place, Spliced};
use ruling_sql::{Change, ColumnChange, read_embedded};

use super::constants::{HOLE, argument};
use super::reader::Reader;
use crate::TsFile;
use crate::syntax::{Callable, key_name};

/// One template of one function.
pub(super) struct Helper {
    pub name: String,
    pub template: Place,
    /// Each text, and the parameter that follows it. `None` is any other value.
    parts: Vec<(String, Option<usize>)>,
}

pub(super) fn in_file(file: &TsFile) -> Vec<Helper> {
    let read = file.parse(|tree| {
        let mut finder = Finder { file, functions: Vec::new(), found: Vec::new() };
        finder.visit_program(tree);
        finder.found
    });
    read.unwrap_or_default()
}

struct Finder<'f, 'a> {
    file: &'f TsFile,
    /// Those that have been entered, outermost first.
    functions: Vec<(&'a str, Callable<'a>)>,
    found: Vec<Helper>,
}

impl<'a> Visit<'a> for Finder<'_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let function = match kind {
            AstKind::Function(function) => function.name().map(|name| (name.as_str(), Callable::Plain(function))),
            AstKind::MethodDefinition(method) => {
                key_name(&method.key).map(|name| (name.as_str(), Callable::Plain(&method.value)))
            }
            AstKind::VariableDeclarator(variable) => {
                let name = variable.id.get_identifier_name().map(|name| name.as_str());
                name.zip(variable.init.as_ref().and_then(Callable::of))
            }
            AstKind::TemplateLiteral(template) => {
                let helper = self.helper(template);
                return self.found.extend(helper);
            }
            _ => None,
        };
        self.functions.extend(function);
    }
}

impl<'a> Finder<'_, 'a> {
    fn helper(&self, template: &'a TemplateLiteral<'a>) -> Option<Helper> {
        let mut text = Spliced::default();
        for piece in &template.quasis {
            text.push(&piece.value.raw, (), 0);
            text.push(if piece.tail { "" } else { HOLE }, (), 0);
        }
        ruling_sql::may_define(text.text()).then_some(())?;
        // A column that the template spells out is read there.
        let script = read_embedded(&self.file.source, &text);
        let is_drop =
            |one: &Change| matches!(one, Change::Column { change, .. } if matches!(**change, ColumnChange::Drop(_)));
        (!script.unread.is_empty() || script.changes.iter().any(|one| is_drop(one) && one.is_of_a_hole()))
            .then_some(())?;

        let (name, function) = self.functions.iter().rfind(|one| one.1.span().contains_inclusive(template.span))?;
        let parameter = |hole: &'a Expression<'a>| {
            // A call around a name quotes it.
            let named = if let Expression::CallExpression(call) = hole { argument(call, 0)? } else { hole };
            let mut all = function.parameters().items.iter().map(|one| one.pattern.get_identifier_name());
            all.position(|name| name.is_some_and(|name| named.is_specific_id(name.as_str())))
        };
        let parts = template.quasis.iter().enumerate().map(|(index, piece)| {
            (piece.value.raw.replace("\\`", "`"), template.expressions.get(index).and_then(parameter))
        });
        let parts: Vec<_> = parts.collect();
        let template = self.file.place_of(template.span);
        parts.iter().any(|part| part.1.is_some()).then(|| Helper { name: (*name).to_owned(), template, parts })
    }
}

impl<'a> Reader<'_, 'a> {
    /// Reads the statements that a call of another file's helper makes. False if it is none.
    pub(super) fn helper_call(&mut self, name: &str, call: &'a CallExpression<'a>) -> bool {
        let (at, mut is_helper) = (self.constants.place(call.span), false);
        for helper in self.shared.helpers.iter().filter(|one| one.name == name && one.template.path() != at.path()) {
            let mut text = Spliced::default();
            let push = |text: &mut Spliced, piece: &str| {
                piece.split_inclusive(|_| true).for_each(|character| text.push(character, (), at.bytes.start));
            };
            for (index, (piece, parameter)) in helper.parts.iter().enumerate() {
                push(&mut text, piece);
                match parameter.and_then(|parameter| argument(call, parameter)) {
                    Some(given) => _ = self.constants.append(given, &mut text, 8),
                    None if index + 1 < helper.parts.len() => push(&mut text, HOLE),
                    None => {}
                }
            }
            self.statements(&text, Some(&at));
            is_helper = true;
        }
        is_helper
    }
}
