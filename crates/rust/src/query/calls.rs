//! The calls that a lint looks for: by path, by the address of a request, or by what a client is plainly named.

use ruling_source::words;
use wildmatch::WildMatch;

use super::pattern::{PathPattern, matching};
use crate::body::{Body, Call, Instance, NodeId, Style};
use crate::program::{DefId, Program};
use crate::types::{Callee, Ty, passes_argument};

#[derive(Clone, Debug, Default)]
pub struct Calls {
    pub paths: Vec<PathPattern>,
    pub endpoints: Vec<Endpoint>,
    /// Lower-case words that make the last part of an endpoint enough, when they stand near it.
    pub endpoint_hints: Vec<String>,
    pub clients: Clients,
}

/// The end of a URL's path.
#[derive(Clone, Debug)]
pub struct Endpoint {
    written: String,
    pattern: WildMatch,
}

/// A type counts when its name has one of `kinds`, ends in one of `kinds` or `roles`, and has none of `unless`.
/// Its method counts when it starts with one of `verbs` and has nothing else but `objects`.
#[derive(Clone, Debug, Default)]
pub struct Clients {
    pub kinds: Vec<String>,
    pub roles: Vec<String>,
    pub verbs: Vec<String>,
    pub objects: Vec<String>,
    pub unless: Vec<String>,
}

impl Endpoint {
    pub fn new(ending: &str) -> Self {
        Self { written: ending.to_owned(), pattern: WildMatch::new(&format!("*{ending}")) }
    }

    fn matches(&self, address: &str) -> bool {
        // One bare segment is too little to go by, unless it is the whole path.
        let is_one_segment = self.written.rfind('/') == Some(0);
        let path = address.split_once("://").map_or(address, |(_, rest)| rest);
        self.pattern.matches(&format!("/{address}")) && (!is_one_segment || path.matches('/').count() == 1)
    }

    fn ends_with(&self, address: &str) -> bool {
        let fragment = address.trim_start_matches(['{', '}', '/', ':']);
        !fragment.is_empty() && self.written.strip_suffix(fragment).is_some_and(|before| before.ends_with(['/', ':']))
    }
}

impl Clients {
    fn includes(&self, owner: &str, method: &str) -> bool {
        if !self.verbs.iter().any(|verb| method.starts_with(verb.as_str())) {
            return false;
        }
        let (owner, method) = (words(owner), words(method));
        let spaced = format!(" {} ", owner.join(" "));
        let has = |list: &[String]| list.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")));
        let ends_in = |list: &[String]| list.iter().any(|phrase| spaced.ends_with(&format!(" {phrase} ")));
        let is_client = has(&self.kinds) && (ends_in(&self.kinds) || ends_in(&self.roles)) && !has(&self.unless);
        is_client
            && self.verbs.contains(&method[0])
            && method.iter().all(|word| self.verbs.contains(word) || self.objects.contains(word))
    }
}

impl Calls {
    /// What to call it in a trace, if it is one of these by its path or its name.
    pub(super) fn recognize(&self, program: &Program, call: &Call) -> Option<String> {
        let by_path = !matching(&self.paths, |pattern| pattern.matches_call(program, call)).is_empty();
        let takes_input = !call.without_receiver().is_empty();
        match &call.callee {
            Callee::Own(instances, _) => {
                let is_client = || takes_input && instances.iter().any(|&instance| self.is_client(program, instance));
                (by_path || is_client()).then(|| program.short_name(instances[0].def))
            }
            Callee::Foreign(_)
                if !by_path && !(takes_input && self.clients.verbs.iter().any(|verb| call.name.starts_with(verb))) =>
            {
                None
            }
            Callee::Foreign(chain) => {
                let names = chain.names();
                let owner = names.iter().rposition(|name| name.starts_with(char::is_uppercase));
                // Only a constructor may stand between the type and its method.
                let is_client =
                    owner.is_some_and(|at| names.len() - at <= 3 && self.clients.includes(&names[at], &call.name));
                let shown = [names.first().filter(|_| names.len() > 1 && !chain.is_guessed()), names.last()];
                (by_path || is_client)
                    .then(|| shown.into_iter().flatten().map(|name| name.as_str()).collect::<Vec<_>>().join("::..::"))
            }
        }
    }

    fn is_client(&self, program: &Program, instance: Instance) -> bool {
        let name = program.defs[instance.def].name();
        let owner = instance.on.map(|on| program.defs[on].name().clone()).or_else(|| program.owner_name(instance.def));
        owner.is_some_and(|owner| self.clients.includes(&owner, name))
            && (program.defs[instance.def].item.body.is_none() || !is_stub(&program.body(instance)))
    }

    /// The node that holds the address, if a call makes a request that may be for inference.
    pub(super) fn request_address(&self, body: &Body, node: NodeId) -> Option<NodeId> {
        let call =
            body.call(node).filter(|call| !self.endpoints.is_empty() && matches!(call.callee, Callee::Foreign(_)))?;
        let address = match (call.name.as_str(), call.without_receiver()) {
            ("request", [_, address, ..]) | ("post" | "post_json" | "uri" | "new_with_str_and_init", [address, ..]) => {
                *address
            }
            ("new", [_, address]) if matches!(&call.callee, Callee::Foreign(chain) if chain.names().iter().any(|name| name == "Request")) => {
                *address
            }
            _ => return None,
        };
        // A server's `post(handler)` takes a function.
        (!matches!(body.nodes[address].ty, Ty::Function(_)) && !is_never_sent(body, node)).then_some(address)
    }

    /// `around` are texts near the address: its function and its file's path.
    pub(super) fn is_endpoint(&self, address: &str, around: [&str; 2]) -> bool {
        let is_hinted = || {
            around.map(str::to_lowercase).iter().any(|text| self.endpoint_hints.iter().any(|hint| text.contains(hint)))
        };
        !address.contains(char::is_whitespace)
            && (self.endpoints.iter().any(|endpoint| endpoint.matches(address))
                || (self.endpoints.iter().any(|endpoint| endpoint.ends_with(address)) && is_hinted()))
    }
}

/// A body that only makes up an answer or an error.
fn is_stub(body: &Body) -> bool {
    body.ids().filter_map(|node| body.call(node)).all(|call| match &call.callee {
        Callee::Foreign(_) if call.style == Style::Method => call.known_method().is_some() && call.name != "send",
        Callee::Foreign(chain) => {
            passes_argument(&chain.names()) || matches!(call.name.as_str(), "from" | "new" | "bail" | "anyhow")
        }
        Callee::Own(..) => false,
    })
}

fn is_never_sent(body: &Body, request: NodeId) -> bool {
    let mut names = body.ids().filter(|&node| node > request).filter_map(|node| body.call(node)).map(|call| &call.name);
    let mut chain =
        std::iter::successors(Some(request), |&node| body.consumers(node).find(|&next| body.call(next).is_some()));
    chain.any(|node| body.call(node).is_some_and(|call| call.name == "build"))
        && !names.any(|name| name.contains("send") || name.contains("execute"))
        && !matches!(body.nodes[body.result()].ty, Ty::Foreign(..))
}

impl Program {
    pub(super) fn is_gate(&self, gates: &[PathPattern], def: DefId) -> bool {
        !matching(gates, |gate| gate.matches_def(self, def)).is_empty()
    }
}
