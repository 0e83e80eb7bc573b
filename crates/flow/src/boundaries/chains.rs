//! A router is used in one long chain of calls. Finding the start of that first lets all its routes share one search.

use ruling_ir::{Body, NodeId, Op, Sharing};
use rustc_hash::FxHashMap;

use crate::facts::{BodyId, Facts, Point};

/// How many statics one may be another name of.
const MAX_STATICS: usize = 8;

/// For each node of a body, the earliest that it plainly is. `None` if it is nothing.
#[derive(Default)]
pub struct Chains(FxHashMap<BodyId, Vec<Option<NodeId>>>);

impl Chains {
    pub fn start_of(&mut self, facts: &mut Facts, mut at: Point) -> Point {
        for _ in 0..MAX_STATICS {
            let body = facts.body(at.body);
            at.node = self.0.entry(at.body).or_insert_with(|| starts(body))[at.node.0 as usize].unwrap_or(at.node);
            let Op::Static(value) = body[at.node].op else { break };
            facts.lower(vec![value]);
            at.body = facts.id(value);
            at.node = facts.body(at.body).frame.result;
        }
        at
    }
}

fn starts(body: &Body) -> Vec<Option<NodeId>> {
    let mut starts: Vec<Option<NodeId>> = Vec::new();
    for node in body.ids() {
        let of = |input: NodeId| starts.get(input.0 as usize).copied().unwrap_or(Some(input));
        starts.push(match &body[node].op {
            Op::Constant(_) | Op::Wrap(ruling_ir::Side::Error, _) => None,
            Op::Pass(inner) | Op::Returned { value: inner, .. } | Op::Cell(inner, Sharing::Data) => of(*inner),
            Op::Write(write) if write.keeps_old || write.field.is_some() => of(write.place),
            Op::Merge(all) => {
                all.iter().filter_map(|&one| of(one)).reduce(|one, other| if one == other { one } else { node })
            }
            _ => Some(node),
        });
    }
    starts
}
