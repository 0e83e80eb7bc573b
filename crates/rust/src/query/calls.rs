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

/// A type or trait counts when its name has one of `kinds` and ends in one of `kinds` or `roles`.
/// Its method counts when it starts with one of `verbs`. Neither name may have one of `unless`.
#[derive(Clone, Debug, Default)]
pub struct Clients {
    pub kinds: Vec<String>,
    pub roles: Vec<String>,
    pub verbs: Vec<String>,
    pub unless: Vec<String>,
}

impl Endpoint {
    pub fn new(ending: &str) -> Self {
        Self { written: ending.to_owned(), pattern: WildMatch::new(&format!("*{ending}")) }
    }

    /// `is_hinted` settles an ending that other services have too.
    fn matches(&self, address: &str, is_hinted: impl Fn() -> bool) -> bool {
        let path = address.split_once("://").map_or(address, |(_, rest)| rest);
        let is_whole_path = path.matches('/').count() <= self.written.matches('/').count();
        let is_common =
            self.written.starts_with("/v") || self.written.starts_with("/api/") || self.written.rfind('/') == Some(0);
        if self.pattern.matches(&format!("/{address}")) {
            is_whole_path || !is_common || is_hinted()
        } else {
            self.ends_with(address) && is_hinted()
        }
    }

    fn ends_with(&self, address: &str) -> bool {
        let fragment = address.trim_start_matches(['{', '}', '/', ':']);
        !fragment.is_empty() && self.written.strip_suffix(fragment).is_some_and(|before| before.ends_with(['/', ':']))
    }
}

impl Clients {
    fn may_include(&self, method: &str) -> bool {
        self.verbs.iter().any(|verb| method.split('_').next() == verb.split(' ').next())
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
    /// What to call it in a trace, if it is one of these by its path or its name.
    pub(super) fn recognize(&self, program: &Program, call: &Call) -> Option<String> {
        let by_path = !matching(&self.paths, |pattern| pattern.matches_call(program, call)).is_empty();
        let may_be_client = !call.without_receiver().is_empty() && self.clients.may_include(&call.name);
        match &call.callee {
            Callee::Own(instances, _) => {
                let is_client = || may_be_client && instances.iter().any(|&instance| self.is_client(program, instance));
                (by_path || is_client()).then(|| program.short_name(instances[0].def))
            }
            Callee::Foreign(_) if !by_path && !may_be_client => None,
            Callee::Foreign(chain) => {
                let names = chain.names();
                let owner = names.iter().rposition(|name| name.starts_with(char::is_uppercase));
                // Only a constructor may stand between the type and its method.
                let is_client = owner.is_some_and(|at| names.len() - at <= 3 && self.clients.includes(&names[at], &call.name))
                    // For a crate that the paths list, they alone decide.
                    && !self.paths.iter().any(|path| path.is_optional() && path.names_crate(&names[0]));
                (by_path || is_client).then(|| match names.as_slice() {
                    [first, .., last] if names.len() > 3 && !chain.is_guessed() => format!("{first}::..::{last}"),
                    _ if chain.is_guessed() => call.name.to_string(),
                    _ => names.join("::"),
                })
            }
        }
    }

    fn is_client(&self, program: &Program, instance: Instance) -> bool {
        let name = program.defs[instance.def].name();
        let owner = instance.on.map(|on| program.defs[on].name().clone()).or_else(|| program.owner_name(instance.def));
        let of_trait = program.defs[instance.def].owner.and_then(|block| program.header(block).trait_name.clone());
        owner.into_iter().chain(of_trait).any(|owner| self.clients.includes(&owner, name))
            && !stays_in_process(program, instance, 3)
    }

    /// The node that holds the address, if a call makes a request that may be for inference.
    pub(super) fn request_address(&self, body: &Body, node: NodeId) -> Option<NodeId> {
        let call =
            body.call(node).filter(|call| !self.endpoints.is_empty() && matches!(call.callee, Callee::Foreign(_)))?;
        let address = match (call.name.as_str(), call.without_receiver()) {
            ("request", [method, ..]) if matches!(&body.nodes[*method].ty, Ty::Foreign(chain, _) if chain.last() == "GET") =>
            {
                return None;
            }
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
        let is_hinted = || self.has_hint(&[around[0], around[1], address]);
        !address.contains(char::is_whitespace)
            && self.endpoints.iter().any(|endpoint| endpoint.matches(address, is_hinted))
    }

    /// Whether a path that starts a base address is enough to tell an endpoint by. Many services have a `/v1`.
    pub(super) fn is_telling_base(&self, base: &str, around: [&str; 2]) -> bool {
        self.endpoint_hints.is_empty() || self.has_hint(&[around[0], around[1], base])
    }

    fn has_hint(&self, texts: &[&str]) -> bool {
        let mut texts = texts.iter().map(|text| text.to_lowercase());
        texts.any(|text| self.endpoint_hints.iter().any(|hint| text.contains(hint)))
    }

    pub(super) fn is_endpoint_ending(&self, ending: &str) -> bool {
        self.endpoints.iter().any(|endpoint| endpoint.ends_with(ending))
    }

    /// The end of a text, as far as an endpoint starts with it.
    pub(super) fn endpoint_start(&self, text: &str) -> &str {
        let starts = self
            .endpoints
            .iter()
            .flat_map(|one| one.written.match_indices(['/', ':']).map(|(at, _)| &one.written[..=at]));
        starts
            .filter(|start| *start != "/" && text.ends_with(start))
            .max_by_key(|start| start.len())
            .unwrap_or_default()
    }
}

/// Whether a function plainly works its answer out by itself, as a stub or a builder of prompts does.
fn stays_in_process(program: &Program, function: Instance, depth: usize) -> bool {
    program.defs[function.def].item.body.is_some() && {
        let body = program.body(function);
        body.ids().filter_map(|node| body.call(node)).all(|call| match &call.callee {
            Callee::Foreign(_) if call.style == Style::Method => call.known_method.is_some() && call.name != "send",
            Callee::Foreign(chain) => {
                passes_argument(&chain.names()) || matches!(call.name.as_str(), "from" | "new" | "bail" | "anyhow")
            }
            Callee::Own(instances, _) => {
                depth > 0 && instances.iter().all(|&callee| stays_in_process(program, callee, depth - 1))
            }
        })
    }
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
