//! What code that is not in sight does with its inputs, where no type says what those can hold.
//!
//! Taking it to give all that they hold, however deep, would soon mean the whole program: an editor is given callbacks,
//! and those reach everything. So a search for text assumes that it moves a part by one layer at most.

use ruling_ir::{Body, Build, Field, NodeId, Op};

use super::Search;
use super::paths::{Goal, Path, Step};
use crate::facts::Point;

/// How many values of the literals in one call count as its inputs.
const MAX_INPUTS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unseen {
    /// It makes text of text.
    Mixing,
    Anything,
}

impl Search<'_, '_, '_> {
    pub(super) fn guess(&mut self, at: Point, body: &Body, inputs: impl Iterator<Item = NodeId>, unseen: Unseen) {
        for (input, path) in self.guessed(body, inputs, self.state().path, unseen) {
            let is_guess = unseen == Unseen::Anything && self.paths.depth(path) > 0;
            self.guessing(is_guess, |search| search.value(at.to(input), path, None));
        }
    }

    /// Whether a field is what a path asks for only if a key that is not known happens to be the other's name.
    pub(super) fn meets_by_chance(&self, path: Path, field: Field) -> bool {
        let Some(Step::Field(wanted)) = self.paths.first(path) else { return false };
        (wanted.is_computed() && field.is_named()) || (field.is_computed() && wanted.is_named())
    }

    /// What to ask of which input, when this path is asked of the result.
    pub(super) fn guessed(
        &mut self,
        body: &Body,
        inputs: impl Iterator<Item = NodeId>,
        path: Path,
        unseen: Unseen,
    ) -> Vec<(NodeId, Path)> {
        // It may be a client that is wrapped, and whose method is called.
        let is_called = self.paths.steps(path).any(|step| matches!(step.0, Step::Result(_)))
            && !self.paths.steps(path).any(|step| matches!(step.0, Step::Output(..)));
        let mut paths = Vec::from_iter(is_called.then_some(path));
        let mut inputs: Vec<_> = inputs.collect();
        if !self.seeks_target(path) {
        } else if self.is_harmless(path) {
            paths.push(path);
        } else if let Some(encoded) = self.paths.starting_at(path, Step::Decoded) {
            paths.push(encoded);
        } else if self.paths.goal(path) == Goal::Value(None) {
            paths.push(Path::WHOLE);
        } else {
            paths.push(Path::TEXT);
            if unseen == Unseen::Anything && !is_called {
                paths.extend(self.moved_by_a_layer(path));
            }
            // A literal that has the field which is sought is most likely given back as it is.
            let wanted = self.paths.steps(path).find_map(|step| {
                if let Step::Field(field) = step.0 { field.is_named().then_some(field.name) } else { None }
            });
            let has_it = |&input: &NodeId| {
                literal(body, input).is_some_and(|build| build.fields.iter().any(|field| Some(field.0.name) == wanted))
            };
            if unseen == Unseen::Mixing || !inputs.iter().any(has_it) {
                inputs = with_literals(body, inputs);
            }
        }
        inputs.into_iter().flat_map(|input| paths.iter().map(move |&path| (input, path))).collect()
    }

    fn moved_by_a_layer(&mut self, path: Path) -> Vec<Path> {
        match self.paths.split(path) {
            None => vec![self.paths.prepend(Step::Field(Field::computed()), path)],
            Some((Step::Field(field), rest)) if field.is_element() => vec![path, rest],
            Some((_, rest)) => vec![path, rest, self.paths.prepend(Step::Field(Field::element(None)), path)],
        }
    }
}

fn literal(body: &Body, value: NodeId) -> Option<&Build> {
    let Op::Cell(inner, _) = body[body.behind_reads(value)].op else { return None };
    if let Op::Build(build) = &body[inner].op { Some(build) } else { None }
}

/// What is written out in a call is given to it, however deep it lies. A function there is only called.
fn with_literals(body: &Body, mut inputs: Vec<NodeId>) -> Vec<NodeId> {
    let mut next = 0;
    while let Some(&input) = inputs.get(next).filter(|_| inputs.len() < MAX_INPUTS) {
        if let Some(build) = literal(body, input) {
            let is_data = |&value: &NodeId| body.closure_behind(value).is_none();
            inputs.extend(build.fields.iter().map(|field| field.1).filter(is_data));
        }
        next += 1;
    }
    inputs
}
