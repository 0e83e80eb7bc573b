//! Whether a lint's path means anything in this project, so that a rename cannot switch a guard off unnoticed.

use super::PathPattern;
use crate::body::Instance;
use crate::program::Program;
use crate::syntax::ItemKind;

/// What it takes for a path to count as present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// A function of the workspace.
    Defined,
    /// That, or a call somewhere.
    Called,
    /// That, or just the crate: a forbidden call is present even though nothing makes it.
    Callable,
}

impl Program {
    pub fn has_match(&self, pattern: &PathPattern, presence: Presence) -> bool {
        let mut functions = self.def_ids().filter(|&def| self.defs[def].item.kind == ItemKind::Function);
        let is_callable = || pattern.is_bare_macro() || self.foreign_crates().any(|name| pattern.names_crate(name));
        let is_called = || {
            let last = pattern
                .written()
                .split(['(', '!', '*'])
                .next()
                .and_then(|path| path.rsplit(':').find(|name| !name.is_empty()));
            let mut bodies =
                self.bodies().filter(|&def| self.defs[def].whole_text().contains(last.unwrap_or_default()));
            bodies.any(|def| {
                let body = self.body(Instance::of(def));
                body.ids().filter_map(|node| body.call(node)).any(|call| pattern.matches_call(self, call))
            })
        };
        functions.any(|def| pattern.matches_def(self, def))
            || (presence == Presence::Callable && is_callable())
            || (presence != Presence::Defined && is_called())
    }
}
