//! Whether a lint's path means anything in this project, so that a rename cannot switch a guard off unnoticed.

use ruling_ir::{FunctionId, FunctionKind, Named, PathPattern, QualifiedName};

use crate::Facts;
use crate::targets::matches_call;

/// What it takes for a path to count as present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// A function of the project.
    Defined,
    /// That, or a call somewhere.
    Called,
    /// That, or just the library: a forbidden call is present even though nothing makes it.
    Callable,
    /// A type, a field or anything else that the project declares, or a library.
    Declared,
}

impl Facts<'_> {
    /// Whether it starts with a library that the project uses, and not with anything of its own.
    pub fn names_library(&self, pattern: &PathPattern) -> bool {
        self.front.libraries().iter().any(|name| pattern.names_crate(name))
    }

    pub fn has_match(&self, pattern: &PathPattern, presence: Presence) -> bool {
        let front = self.front;
        if presence == Presence::Declared {
            let is_declared = |name: &QualifiedName| pattern.holds(&Named::Own(name.clone()));
            return pattern.is_macro() || self.names_library(pattern) || front.declares(&is_declared);
        }
        let functions = front.functions();
        let defines = |&id: &FunctionId| {
            let function = front.function(id);
            function.kind != FunctionKind::Value
                && pattern.may_match(function.name)
                && pattern.matches_own(&front.qualified_name(id))
        };
        let is_callable = || pattern.is_bare_macro() || self.names_library(pattern);
        let written = pattern.written().split(['(', '!', '*']).next().unwrap_or_default();
        let word = written.rsplit(':').find(|name| !name.is_empty()).unwrap_or_default();
        let calls = |&id: &FunctionId| {
            front.function(id).text.contains(word)
                && front.lower(id).calls().any(|(_, call)| matches_call(front, pattern, call))
        };
        (presence == Presence::Callable && is_callable())
            || functions.iter().any(defines)
            || (presence != Presence::Defined && functions.iter().any(calls))
    }
}
