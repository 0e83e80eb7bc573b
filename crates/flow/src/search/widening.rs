//! Bounds the paths, of which recursive types have more than there is memory. A bound never drops a flow: it asks a
//! question that means more.

use ruling_ir::TypeId;
use rustc_hash::FxHashMap;

use super::Search;
use super::paths::{ERROR, Goal, Path, Step};
use super::state::{EntryId, Question, State, Writers};
use super::trace::Hop;

const MAX_DEPTH: usize = 7;
/// Elements, calls and what a library keeps inside are steps too.
const MAX_DYNAMIC_DEPTH: usize = 12;
/// What throws lies at most so deep in a value, as in `client.chats.send()`.
const MAX_THROWER_DEPTH: usize = 5;
/// A cell or a closure that lies deeper is told well enough by the field that holds it.
const MAX_LOCATION_DEPTH: usize = 2;
/// When so many paths into one part of a value have been asked for, further ones are cut to this depth.
const CUTS: [(u32, usize); 2] = [(128, 1), (32, 2)];
/// No type rules out a path of positions, so a recursive function over JSON would be asked them all.
const UNTYPED_CUTS: [(u32, usize); 2] = [(8, 1), (4, 2)];

/// How many long paths each question has been asked with, by their first step and their innermost type.
#[derive(Default)]
pub struct Breadth(FxHashMap<(Question, Option<EntryId>, Step, Option<TypeId>), u32>);

impl Search<'_, '_, '_> {
    /// The path to ask a state with. `None` if another question has taken its place.
    pub(super) fn bounded(&mut self, state: State, hop: Option<Hop>) -> Option<Path> {
        let (path, depth) = (state.path, self.paths.depth(state.path));
        let Some(first) = self.paths.first(path).filter(|_| depth > 1 && self.graph.find(&state).is_none()) else {
            return Some(path);
        };
        let body = match state.question {
            Question::Offer(offer, _) => Some(self.facts.boundaries[offer].at.body),
            // A callee that has not been read yet is in its caller's language.
            Question::Door(callee, _) if !self.facts.is_lowered(callee) => self.state().question.body(),
            question => question.body(),
        };
        if body.is_some_and(|body| self.facts.is_dynamic(body)) {
            let is_remote_error = self.paths.steps(path).skip(MAX_THROWER_DEPTH).any(|step| step.0 == ERROR);
            return (depth <= MAX_DYNAMIC_DEPTH && !is_remote_error).then_some(path);
        }
        let holders = self
            .paths
            .steps(path)
            .filter_map(|(step, _)| if let Step::Field(field) = step { field.holder } else { None });
        let innermost = holders.last().map(|holder| holder.ty);
        let breadth = self.breadth.0.entry((state.question, state.entry, first, innermost)).or_default();
        *breadth += 1;
        let deepest = if matches!(self.paths.goal(path), Goal::Location(_)) { MAX_LOCATION_DEPTH } else { MAX_DEPTH };
        let cuts = if innermost.is_some() { &CUTS[..] } else { &UNTYPED_CUTS };
        let allowed = cuts.iter().find(|cut| *breadth > cut.0).map_or(deepest, |cut| cut.1);
        let is_cut = self.paths.steps(path).last().is_some_and(|last| last.0 == Step::Anywhere);
        if depth - usize::from(is_cut) <= allowed {
            return Some(path);
        }
        // One field of every value of a type is far less than all that lies beside it in this value.
        let cut_off: Vec<_> = self.paths.steps(path).skip(allowed).collect();
        for (step, rest) in cut_off.into_iter().rev() {
            if let Step::Field(field) = step
                && let Some(holder) = field.holder
                && !(self.paths.goal(path).is_value() && self.facts.record(holder.ty).is_parsed)
            {
                let question = Question::Field(self.field_id(field), Writers::WritesAndLiterals);
                self.ask_anywhere(question, rest, hop);
                return None;
            }
        }
        Some(self.paths.widened(path, allowed))
    }
}
