//! What a function calls. Every closure and task in it counts, whenever it runs.

use std::ops::Range;

use super::{Goal, Hop, Path, Point, Question, Search, State};
use crate::body::{Body, Call, Instance, NodeId, Op};
use crate::query::pattern::matching;
use crate::types::Ty;

impl Search<'_> {
    pub(super) fn runs(&mut self, end: Point) {
        let body = self.program.body(end.within);
        let first = if let Op::Closure { first, .. } = body.nodes[end.node].op { first } else { NodeId(0) };
        let gated = self.given_to_gates(&body);
        let open = (first.0..end.node.0).map(NodeId).filter(|node| !gated.iter().any(|closure| closure.contains(node)));
        for at in open.map(|node| end.to(node)) {
            let callees = match &body.nodes[at.node].op {
                Op::Call(call) if self.ends_at_call(at, &body, call) => continue,
                Op::Call(call) => call.callee.instances().to_vec(),
                Op::Static(def) => vec![Instance::of(*def)],
                Op::Invoke(function, _)
                    if matches!(body.nodes[*function].ty.bounded(), Ty::Function(_) | Ty::Unknown) =>
                {
                    let question = Question::Value(at.to(*function));
                    self.follow(State { question, goal: Goal::Code, ..self.state() }, Some(Hop::Invokes(at)));
                    continue;
                }
                _ => continue,
            };
            for callee in self.open_callees(&callees) {
                self.enter(
                    at,
                    Question::Runs(self.result_of(callee)),
                    Path::default(),
                    None,
                    Some(Hop::Calls(at, callee.def)),
                );
            }
        }
    }

    fn is_gate(&self, call: &Call) -> bool {
        !matching(self.query.gates, |gate| gate.matches_call(self.program, call)).is_empty()
    }

    /// The nodes of each closure that is written as a gate's argument, and so runs inside the gate.
    fn given_to_gates(&self, body: &Body) -> Vec<Range<NodeId>> {
        let gates = body.ids().filter_map(|node| body.call(node)).filter(|call| self.is_gate(call));
        let closure = |&node: &NodeId| match body.nodes[node].op {
            Op::Closure { first, .. } => Some(first..node),
            _ => None,
        };
        gates.flat_map(Call::without_receiver).filter_map(closure).collect()
    }

    /// Whether a call is a gate, a target or a request. For a request, its address is asked for.
    pub(super) fn ends_at_call(&mut self, at: Point, body: &Body, call: &Call) -> bool {
        let (program, query) = (self.program, self.query);
        if self.hit.is_some() || self.is_gate(call) {
            return true;
        }
        if query.targets.recognize(program, call).is_some() {
            self.hit = Some(Hop::Target(at));
            return true;
        }
        let Some(address) = query.targets.request_address(body, at.node) else { return false };
        let state = State {
            question: Question::Value(at.to(address)),
            path: Path::default(),
            goal: Goal::ADDRESS,
            ..self.state()
        };
        self.follow(state, Some(Hop::Request(at)));
        true
    }
}
