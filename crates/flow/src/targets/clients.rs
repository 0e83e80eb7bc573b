//! Targets that are told by the words of a type's name and its method's.

use ruling_ir::{Call, Callee, Chain, FrontEnd, FunctionId, FunctionKind, Node, Op, Reach};
use ruling_source::words;

use super::Calls;

/// How many calls deep a function is looked into to see that it is a stub.
const STUB_DEPTH: usize = 3;

/// A type or an interface counts when its name has one of `kinds` and ends in one of `kinds` or `roles`.
/// Its method counts when it starts with one of `verbs` and takes an argument. Neither name may have one of `unless`.
#[derive(Clone, Debug, Default)]
pub struct Clients {
    pub kinds: Vec<String>,
    pub roles: Vec<String>,
    pub verbs: Vec<String>,
    pub unless: Vec<String>,
}

impl Clients {
    pub(super) fn may_include(&self, method: &str) -> bool {
        self.verbs.iter().any(|verb| method.starts_with(verb.split(' ').next().unwrap_or_default()))
    }

    pub(super) fn includes_own(&self, front: &dyn FrontEnd, id: FunctionId) -> bool {
        self.may_include(front.function(id).name) && {
            let name = front.qualified_name(id);
            name.owner.iter().chain(&name.interface).any(|owner| self.includes(owner, &name.name))
                && front.takes_arguments(id)
                && !stays_in_process(front, id, STUB_DEPTH)
        }
    }

    fn includes(&self, owner: &str, method: &str) -> bool {
        let [owner, method] = [owner, method].map(|name| format!(" {} ", words(name).join(" ")));
        let any = |list: &[String], test: &dyn Fn(&str) -> bool| list.iter().any(|phrase| test(&format!(" {phrase} ")));
        any(&self.kinds, &|kind| owner.contains(kind))
            && (any(&self.kinds, &|kind| owner.ends_with(kind)) || any(&self.roles, &|role| owner.ends_with(role)))
            && any(&self.verbs, &|verb| method.starts_with(verb))
            && !any(&self.unless, &|word| owner.contains(word) || method.contains(word))
    }
}

impl Calls {
    pub(super) fn is_foreign_client(&self, chain: &Chain, call: &Call) -> bool {
        // Only a constructor may stand between the type and its method.
        let owner = chain.backward().take(3).find(|name| name.starts_with(char::is_uppercase));
        // For a library that the paths list, they alone decide.
        let is_listed = |library: &str| self.paths.iter().any(|path| path.is_optional() && path.names_crate(library));
        !call.without_receiver().is_empty()
            && owner.is_some_and(|owner| self.clients.includes(&owner, &call.name))
            && !is_listed(&chain.names()[0])
    }
}

/// Whether a function plainly works its answer out by itself, as a stub or a builder of prompts does.
fn stays_in_process(front: &dyn FrontEnd, function: FunctionId, depth: usize) -> bool {
    let body = front.lower(function);
    let calls_value = |node: &Node| matches!(&node.op, Op::Invoke(invoke) if invoke.by.is_none());
    front.function(function).kind != FunctionKind::Declaration
        && !(body.is_dynamic && body.nodes.iter().any(calls_value))
        && body.calls().all(|(_, call)| match &call.callee {
            Callee::Foreign(_) => call.reach == Reach::Everyday,
            Callee::Own(callees, _) => {
                depth > 0 && callees.iter().all(|&callee| stays_in_process(front, callee, depth - 1))
            }
        })
}
