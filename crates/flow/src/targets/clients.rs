//! Targets that are told by the words of a type's name and its method's.

use ruling_ir::{Call, Callee, Chain, FrontEnd, FunctionId, FunctionKind, Node, Op, Reach};
use ruling_source::words;

use super::Calls;
use super::occurrence::is_written;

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
        self.names_own(front, id) && front.takes_arguments(id) && !stays_in_process(front, id, STUB_DEPTH)
    }

    fn names_own(&self, front: &dyn FrontEnd, id: FunctionId) -> bool {
        self.may_include(front.function(id).name) && {
            let name = front.qualified_name(id);
            name.owner.iter().chain(&name.interface).any(|owner| self.includes(owner, &name.name))
        }
    }

    /// Whether the project has such a method, or names such a type of a library.
    pub(super) fn may_occur(&self, front: &dyn FrontEnd) -> bool {
        let capitalised = |kind: &String| {
            let (first, rest) = kind.split_at(kind.ceil_char_boundary(1));
            format!("{}(?i:{})", regex::escape(&first.to_uppercase()), regex::escape(rest).replace(' ', "_?"))
        };
        let is_client = |text: &str, at| type_at(text, at).is_some_and(|name| self.has_type(name));
        !self.kinds.is_empty()
            && (front.functions().into_iter().any(|id| self.names_own(front, id))
                || is_written(front, self.kinds.iter().map(capitalised), is_client))
    }

    fn includes(&self, owner: &str, method: &str) -> bool {
        let method = spaced(method);
        any(&self.verbs, |verb| method.starts_with(verb))
            && !any(&self.unless, |word| method.contains(word))
            && self.has_type(owner)
    }

    fn has_type(&self, name: &str) -> bool {
        let name = spaced(name);
        (any(&self.kinds, |kind| name.ends_with(kind)) || any(&self.roles, |role| name.ends_with(role)))
            && any(&self.kinds, |kind| name.contains(kind))
            && !any(&self.unless, |word| name.contains(word))
    }
}

/// Its words, each between two spaces.
fn spaced(name: &str) -> String {
    format!(" {} ", words(name).join(" "))
}

fn any(phrases: &[String], holds: impl Fn(&str) -> bool) -> bool {
    phrases.iter().any(|phrase| holds(&format!(" {phrase} ")))
}

/// The name around a byte, if it is written as a type is and not as a word of a sentence or of encoded data.
fn type_at(text: &str, at: usize) -> Option<&str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (before, after) = (text[..at].trim_end_matches(is_in_name), text[at..].trim_start_matches(is_in_name));
    let name = &text[before.len()..text.len() - after.len()];
    let is_used = after.trim_start().starts_with([':', '(', '<', '>', '{', '}', ',', ';', ')', '=', '.', '|', '+'])
        || [" as ", " from "].iter().any(|word| after.starts_with(word));
    (is_used && !before.ends_with(['/', '+']) && !after.starts_with(['+', '=']) && name.starts_with(char::is_uppercase))
        .then_some(name)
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
