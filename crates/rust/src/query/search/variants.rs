//! A call that passes a plain variant, as in `url(Route::CountTokens)`, gets only the value of that variant's arm.

use super::{Point, Search};
use crate::body::{Body, Call, Local, NodeId, Op};
use crate::types::Shape;

/// The variant without fields that a call gives to one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Given {
    parameter: u16,
    variant: Shape,
}

impl Search<'_> {
    pub(super) fn given_by(&self, body: &Body, call: &Call) -> Option<Given> {
        let mut arguments = call.arguments.iter().zip(0..);
        arguments.find_map(|(&node, parameter)| Some(Given { parameter, variant: self.variant(body, node)? }))
    }

    /// The one arm that a `match` takes in the current call.
    pub(super) fn chosen_arm(&self, at: Point, body: &Body) -> Option<NodeId> {
        let choice = &body.choices[body.choices.binary_search_by_key(&at.node, |choice| choice.result).ok()?];
        let variant = self.variant(body, choice.on)?;
        Some(choice.arms.iter().find(|arm| arm.0.is_none_or(|taken| taken == variant))?.1)
    }

    fn variant(&self, body: &Body, node: NodeId) -> Option<Shape> {
        match &body.nodes[node].op {
            Op::Build(build) if build.fields.is_empty() && build.rest.is_none() => Some(build.shape),
            Op::Merge(all) if let [only] = all[..] => self.variant(body, only),
            Op::Read(local)
                if let Local { values, is_mutable: false, .. } = &body.locals[*local]
                    && let [only] = values[..] =>
            {
                self.variant(body, only)
            }
            Op::Parameter(index) => {
                let given = self.entries[self.entry_for(None)?.0 as usize].given?;
                (usize::from(given.parameter) == *index).then_some(given.variant)
            }
            _ => None,
        }
    }
}
