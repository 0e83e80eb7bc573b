//! What a function calls. A closure runs where it is called, or where it is handed to a library that may call it.

use ruling_ir::{Body, Effect, FEW_IMPLEMENTATIONS, FunctionKind, Invoke, Kind, NodeId, Op, Version};

use super::Search;
use super::entries::Resume;
use super::paths::{Goal, Path, Setting};
use super::state::Question;
use super::trace::Hop;
use crate::facts::{BodyId, Point};
use crate::targets::Role;

impl Search<'_, '_, '_> {
    pub(super) fn runs(&mut self, id: BodyId, closure: Option<NodeId>, setting: Setting) {
        let (body, function, front) = (self.facts.body(id), self.facts.function(id), self.facts.front);
        if setting == Setting::Framework
            && function.version == Version::Dispatch
            && front.implementations(function).len() > FEW_IMPLEMENTATIONS
        {
            return;
        }
        let is_site = self.state().entry.is_none();
        // A router's name says nothing of each of its procedures.
        let judges_procedures =
            is_site && (self.query.naming.is_none() || front.function(function).kind != FunctionKind::Value);
        for node in own_nodes(body, closure) {
            let at = Point { body: id, node };
            let callees = match &body[node].op {
                Op::Call(call) if self.ends_at(at, call) || call.effect != Effect::Body => continue,
                Op::Call(call) => call.functions(),
                Op::Static(value) if front.function(*value).kind == FunctionKind::Assumed => continue,
                Op::Static(value) if self.roles.of_function(*value) != Role::Gate => std::slice::from_ref(value),
                Op::Invoke(invoke) => {
                    self.runs_value(at, body, invoke, setting);
                    continue;
                }
                // No code of the project need call a procedure, so it is judged where it is written.
                Op::Closure(_) if judges_procedures && answers_requests(body, node) => {
                    self.ask(Question::Runs(id, Some(node), setting), Path::WHOLE, None);
                    continue;
                }
                Op::Request(request) => {
                    self.request(at, body, request);
                    continue;
                }
                _ => continue,
            };
            for &callee in callees {
                let setting = if front.framework_parameters(callee).is_some() { Setting::Framework } else { setting };
                let question = Question::Runs(self.facts.id(callee), None, setting);
                self.enter(question, Path::WHOLE, Resume::Call(at), Some(Hop::Calls(at, callee)));
            }
        }
        // A site that gives a closure stands for it: that is how a framework takes text that may change.
        // A constant that makes no call is only another name for it.
        let is_alias = || {
            front.function(function).kind == FunctionKind::Value
                && own_nodes(body, None).iter().all(|&node| body.call(node).is_none())
        };
        if let (true, Op::Merge(results)) = (is_site && closure.is_none() && !is_alias(), &body[body.frame.result].op) {
            let code = self.paths.whole(Goal::Code(setting));
            for &node in results.iter().filter(|&&result| body[result].kind == Kind::Function) {
                self.value(Point { body: id, node }, code, None);
            }
        }
    }

    fn runs_value(&mut self, at: Point, body: &Body, invoke: &Invoke, setting: Setting) {
        let function = body.behind_reads(invoke.function);
        match (&body[function].op, body[invoke.function].kind) {
            _ if invoke.by.and_then(|by| body.call(by)).is_some_and(|by| self.roles.of_call(by) == Role::Gate) => {}
            (Op::Closure(_), _) => self.ask(Question::Runs(at.body, Some(function), setting), Path::WHOLE, None),
            (_, Kind::Function | Kind::Unknown) => {
                let code = self.paths.whole(Goal::Code(setting));
                self.value(at.to(invoke.function), code, Some(Hop::Invokes(at)));
            }
            _ => {}
        }
    }
}

/// Whether a row has made this closure, to hand what a client sends to a function that it was given.
fn answers_requests(body: &Body, closure: NodeId) -> bool {
    let inside = &body.nodes[body.frame_of(Some(closure)).first.0 as usize..closure.0 as usize];
    inside.iter().take_while(|node| node.at == body[closure].at).any(|node| matches!(node.op, Op::Incoming))
}

/// The nodes of a frame in order, without those of the closures in it. A call is its own only one.
fn own_nodes(body: &Body, closure: Option<NodeId>) -> Vec<NodeId> {
    if let Some(call) = closure.filter(|&node| !matches!(body[node].op, Op::Closure(_))) {
        return vec![call];
    }
    let (first, mut next) = (body.frame_of(closure).first.0, closure.map_or(body.nodes.len() as u32, |node| node.0));
    let mut nodes = Vec::new();
    while next > first {
        let node = NodeId(next - 1);
        next = if let Op::Closure(inner) = &body[node].op { inner.first.0 } else { node.0 };
        nodes.push(node);
    }
    nodes.reverse();
    nodes
}
