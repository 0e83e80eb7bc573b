//! What a function calls. Every closure and task in it counts, whenever it runs.

use super::{Goal, Hop, Path, Point, Question, Search, State};
use crate::body::{Body, Call, Instance, NodeId, Op};
use crate::types::Ty;

impl Search<'_> {
    pub(super) fn runs(&mut self, end: Point) {
        let body = self.program.body(end.within);
        let first = if let Op::Closure { first, .. } = body.nodes[end.node].op { first } else { NodeId(0) };
        for at in (first.0..end.node.0).map(|node| end.to(NodeId(node))) {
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

    /// Whether a call is a gate, a target or a request. For a request, its address is asked for.
    pub(super) fn ends_at_call(&mut self, at: Point, body: &Body, call: &Call) -> bool {
        let (program, query) = (self.program, self.query);
        if self.hit.is_some() || query.gates.iter().any(|gate| !gate.is_exception() && gate.matches_call(program, call))
        {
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
