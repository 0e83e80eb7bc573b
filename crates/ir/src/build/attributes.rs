//! The attributes of an input that code names by text.

use super::Builder;
use crate::{Form, NodeId, Op, Owner, Property};

/// How many nodes of a list are looked at.
const MAX_STEPS: usize = 512;

impl Builder {
    pub(super) fn attribute(&mut self, name: NodeId, value: NodeId) {
        let Some(written) = self.literal(name) else { return };
        let (name, at) = (written.into(), self[name].at);
        self.spots.properties.push(Property { name, at, value, owner: Owner::Unknown, form: Form::Attribute });
    }

    /// A collection of pairs that this function writes out, each a name and a value.
    pub(super) fn attributes_in_pairs(&mut self, pairs: NodeId) {
        let (mut found, mut next) = (vec![pairs], 0);
        while let Some(&node) = found.get(next).filter(|_| next < MAX_STEPS) {
            let inside = match &self[node].op {
                Op::Pass(inner) | Op::Copy(inner) | Op::Convert(inner) | Op::Returned { value: inner, .. } => {
                    vec![*inner]
                }
                Op::Merge(all) => all.to_vec(),
                Op::Write(write) => vec![write.place, write.value],
                Op::Build(pair) if let [(_, name), (_, value)] = pair.fields[..] => {
                    self.attribute(name, value);
                    Vec::new()
                }
                _ => Vec::new(),
            };
            for node in inside {
                found.extend((!found.contains(&node)).then_some(node));
            }
            next += 1;
        }
    }
}
