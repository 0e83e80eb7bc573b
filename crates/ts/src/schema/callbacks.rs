//! The functions that are given a table's builder.

use oxc_ast::ast::{CallExpression, Expression};
use oxc_span::GetSpan;

use super::builders::Builder;
use super::constants::{Bound, THIS};
use super::known::Known;
use super::reader::Reader;
use crate::syntax::Callable;

impl<'a> Reader<'_, 'a> {
    /// One that is written here, or that this file declares.
    pub(super) fn function(&self, written: &'a Expression<'a>) -> Option<Callable<'a>> {
        let value = self.constants.value(written);
        let name = value.get_identifier_reference().filter(|name| self.constants.bound_to(&name.name).is_none());
        Callable::of(value).or_else(|| self.functions.get(name?.name.as_str()).copied())
    }

    /// Reads a callback with the builder as its parameter, and as `this`. False if it is none of this file's.
    pub(super) fn build(&mut self, builder: Builder, callback: &'a Expression<'a>) -> bool {
        let (value, function) = (self.constants.value(callback), self.function(callback));
        let is_read = match (function, self.constants.known(callback)) {
            (Some(function), _) => {
                let (count, given) = (self.constants.bound.len(), Bound::Known(Known::Builder(builder)));
                let name = callback.get_identifier_reference().map(|name| name.name.as_str());
                self.seen.extend(name.map(|name| (name, self.is_undoing)));
                self.constants.bound.extend(matches!(function, Callable::Plain(_)).then(|| (THIS, given.clone())));
                let is_read =
                    (Callable::of(callback).is_some() || self.repeat(1)) && self.run_deeper(function, &[given]);
                self.constants.bound.truncate(count);
                is_read
            }
            (_, Known::Function(def)) => self.run_imported(def, &[Known::Builder(builder)]),
            (_, Known::Callback(at)) => {
                self.found.callbacks.push((at, builder));
                true
            }
            (_, Known::Unknown(_)) => value.is_literal() || !self.is_about_builders(),
            _ => true,
        };
        if !is_read {
            self.note_unnamed(&Known::Unknown(self.constants.place(value.span())), callback.span());
        }
        function.is_some()
    }

    /// A callback that a parameter holds has been read where it is written, but not with a builder.
    pub(super) fn call_back(&mut self, function: Callable<'a>, call: &'a CallExpression<'a>) {
        let given = self.arguments(call);
        let has_builder = given.iter().any(|one| matches!(one, Bound::Known(Known::Builder(_))));
        if has_builder && !(self.repeat(1) && self.run_deeper(function, &given)) {
            self.note_unnamed(&Known::Unknown(self.constants.place(function.span())), call.span);
        }
    }

    fn run_deeper(&mut self, function: Callable<'a>, given: &[Bound<'a>]) -> bool {
        let may_call = self.may_call();
        if may_call {
            self.depth += 1;
            self.run(function, given);
            self.depth -= 1;
        }
        may_call
    }
}
