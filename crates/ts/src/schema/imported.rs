//! The functions of other files that a migration calls, or that a table's builder is handed to.

use oxc_ast::ast::{CallExpression, Expression};
use oxc_span::GetSpan;
use ruling_source::Place;

use super::builders::Style;
use super::constants::Bound;
use super::declared::Declared;
use super::known::Known;
use super::reader::Reader;
use super::{Shared, may_hold_schema};
use crate::program::DefId;
use crate::syntax::member_parts;

/// Each of them parses a file, and so counts as this many repeats.
const COST: usize = 16;

impl<'a> Reader<'_, 'a> {
    pub(super) fn imported_call(&mut self, name: &str, call: &'a CallExpression<'a>) {
        let arguments = || call.arguments.iter().map(|one| one.as_expression());
        let is_named = |one: &&Expression| matches!(one, Expression::Identifier(_) | Expression::ThisExpression(_));
        let handed = arguments().flatten().filter(is_named).find_map(|one| self.builder_of(one));
        let takes_builder = arguments().flatten().any(|one| self.builder_of(one).is_some());
        if !takes_builder && (self.helper_call(name, call) || !self.is_migration) {
            return;
        }
        // `helper.call(this, table)`
        let (callee, skipped) = match member_parts(&call.callee) {
            Some((function, ..)) if name == "call" => (function, 1),
            _ => (&call.callee, 0),
        };
        let is_followed = match self.constants.known(callee) {
            Known::Function(def) if takes_builder || may_hold_schema(&self.constants.program.file(def).source.text) => {
                let known = |one: Option<&'a Expression<'a>>| match one {
                    Some(one) if let Some(callback) = self.callback(one) => Known::Callback(callback),
                    Some(one) => self.builder_of(one).map_or_else(|| self.constants.known(one), Known::Builder),
                    None => Known::Unknown(self.constants.place(call.span)),
                };
                let given: Vec<_> = arguments().skip(skipped).map(known).collect();
                let is_followed = self.run_imported(def, &given);
                for (at, builder) in std::mem::take(&mut self.found.callbacks) {
                    match arguments().flatten().find(|one| self.callback(one).is_some_and(|own| own.key() == at.key()))
                    {
                        Some(callback) => _ = self.build(builder, callback),
                        None => self.found.callbacks.push((at, builder)),
                    }
                }
                is_followed
            }
            Known::Callback(at) => {
                self.found
                    .callbacks
                    .extend(arguments().flatten().find_map(|one| Some((at.clone(), self.builder_of(one)?))));
                true
            }
            _ => false,
        };
        if !is_followed && handed.is_some_and(|builder| builder.style == Style::Typed) {
            self.note_unnamed(&Known::Unknown(self.constants.place(call.span)), call.callee.span());
        }
    }

    fn callback(&self, given: &'a Expression<'a>) -> Option<Place> {
        self.function(given).map(|function| self.constants.place(function.span()))
    }

    /// False if it was not read.
    pub(super) fn run_imported(&mut self, def: DefId, given: &[Known]) -> bool {
        let (program, module) = (self.constants.program, self.constants.program.sibling(def, 0));
        self.leads += 1;
        if self.is_undoing {
            return true;
        }
        if !self.may_call() || !self.repeat(COST) {
            return false;
        }
        let read = program.file(def).parse(|tree| {
            let declared = Declared::of(program, module, tree);
            let function =
                declared.callables.iter().copied().find(|one| program[def].text.contains_inclusive(one.span()))?;
            let mut reader = Reader::new(declared, Shared { taken: &[], ..self.shared });
            (reader.depth, reader.repeats, reader.is_migration) = (self.depth + 1, self.repeats, self.is_migration);
            reader.run(function, &Vec::from_iter(given.iter().cloned().map(Bound::Known)));
            Some((reader.found, reader.repeats))
        });
        let Some((found, repeats)) = read.flatten() else { return false };
        self.repeats = repeats;
        self.found.changes.extend(found.changes);
        self.found.unread.extend(found.unread);
        self.found.callbacks.extend(found.callbacks);
        self.found.followed.extend(found.followed.into_iter().chain([def]));
        true
    }
}
