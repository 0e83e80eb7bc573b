//! The calls that a lint looks for: by path, by the address of a request, or by what a client is plainly named.

mod clients;
mod endpoints;
mod occurrence;

pub use clients::Clients;
pub use endpoints::Endpoint;
use std::cell::LazyCell;

use ruling_ir::{
    Call, Callee, Chain, FrontEnd, FunctionId, Name, PathPattern, Reach, Sources, Style, Version, matching,
};
use rustc_hash::FxHashMap;

use crate::Query;
use crate::boundaries::Group;

#[derive(Clone, Debug, Default)]
pub struct Calls {
    pub paths: Vec<PathPattern>,
    pub endpoints: Vec<Endpoint>,
    /// Fields, parameters and types whose values count as what such a call gives.
    pub values: Sources,
    /// Lower-case words that make the last part of an endpoint enough, when they stand near it.
    pub endpoint_hints: Vec<String>,
    pub clients: Clients,
    /// The parts of a result that do not count, each as the names that lead to it.
    pub harmless_fields: Vec<Vec<Name>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Gate,
    Target,
    /// The project says which function answers it.
    Joined,
}

/// What each call is to one query.
pub(crate) struct Roles<'a> {
    front: &'a dyn FrontEnd,
    query: Query<'a>,
    own: FxHashMap<FunctionId, Role>,
    /// Whether a foreign call of this name can be anything but plain.
    foreign: FxHashMap<Name, bool>,
    /// Whether people write each column.
    pub users_columns: FxHashMap<(Group, Name), bool>,
    /// The functions that the two ends of each join name.
    joins: Vec<[Vec<FunctionId>; 2]>,
    /// By the digest of a chain and the form of its call.
    chains: FxHashMap<(u64, Style, Reach, bool), Role>,
    called_late: FxHashMap<u64, bool>,
}

impl<'a> Roles<'a> {
    pub fn new(front: &'a dyn FrontEnd, query: Query<'a>) -> Self {
        let named = |path| front.functions().into_iter().filter(|&id| matches_function(front, path, id)).collect();
        let joins = query.joins.iter().map(|join| [&join.call, &join.handler].map(named)).collect();
        Self {
            front,
            query,
            joins,
            users_columns: FxHashMap::default(),
            own: FxHashMap::default(),
            foreign: FxHashMap::default(),
            chains: FxHashMap::default(),
            called_late: FxHashMap::default(),
        }
    }

    pub fn handlers_of(&self, call: &Call) -> Vec<FunctionId> {
        let joins =
            self.query.joins.iter().zip(&self.joins).filter(|join| matches_call(self.front, &join.0.call, call));
        joins.flat_map(|join| &join.1[1]).copied().collect()
    }

    /// The functions whose calls a handler answers.
    pub fn joined_to(&self, handler: FunctionId) -> Vec<FunctionId> {
        self.joins
            .iter()
            .filter(|[_, handlers]| handlers.contains(&handler))
            .flat_map(|[calls, _]| calls)
            .copied()
            .collect()
    }

    pub fn of_call(&mut self, call: &Call) -> Role {
        match self.of_callee(call) {
            Role::Plain if !self.joins.is_empty() && !self.handlers_of(call).is_empty() => Role::Joined,
            role => role,
        }
    }

    fn of_callee(&mut self, call: &Call) -> Role {
        let Query { gates, targets, .. } = self.query;
        match &call.callee {
            Callee::Own(functions, _) => {
                let mut roles = functions.iter().map(|&function| self.of_function(function));
                roles.find(|&role| role != Role::Plain).unwrap_or(Role::Plain)
            }
            Callee::Foreign(chain) => {
                let may_matter = || {
                    gates.iter().chain(&targets.paths).any(|path| path.may_match(&call.name))
                        || targets.clients.may_include(&call.name)
                };
                let is_among =
                    |paths| !matching(paths, |path| path.matches_foreign(chain, call.style, call.reach)).is_empty();
                let role = || match () {
                    _ if is_among(gates) => Role::Gate,
                    _ if is_among(&targets.paths) || targets.is_foreign_client(chain, call) => Role::Target,
                    _ => Role::Plain,
                };
                match (*self.foreign.entry(call.name).or_insert_with(may_matter), chain.digest()) {
                    (false, _) => Role::Plain,
                    (true, None) => role(),
                    (true, Some(digest)) => *self
                        .chains
                        .entry((digest, call.style, call.reach, call.without_receiver().is_empty()))
                        .or_insert_with(role),
                }
            }
        }
    }

    /// Whether calling a library's value is a target, by the name that it has gathered on its way.
    pub fn is_target_called_late(&mut self, chain: &Chain) -> bool {
        let Query { gates, targets, .. } = self.query;
        let is_among =
            |paths| !matching(paths, |path| path.matches_foreign(chain, Style::Method, Reach::Unknown)).is_empty();
        let is_target = || is_among(&targets.paths) && !is_among(gates);
        match chain.digest() {
            Some(digest) => *self.called_late.entry(digest).or_insert_with(is_target),
            None => is_target(),
        }
    }

    pub fn of_function(&mut self, function: FunctionId) -> Role {
        if let Some(&role) = self.own.get(&function) {
            return role;
        }
        let (front, Query { gates, targets, .. }) = (self.front, self.query);
        let is_among = |paths, id: FunctionId| {
            let (name, whole) = (front.function(id).name, LazyCell::new(|| front.qualified_name(id.as_written())));
            !matching(paths, |path| path.may_be_own(name) && path.matches_own(&whole)).is_empty()
        };
        let is_target = |id| is_among(&targets.paths, id) || targets.clients.includes_own(front, id);
        let role = match function.version {
            // An implementation that is a gate is one for its own calls only.
            _ if is_among(gates, function) => Role::Gate,
            Version::Dispatch
                if front.implementations(function).iter().any(|&one| !is_among(gates, one) && is_target(one)) =>
            {
                Role::Target
            }
            Version::Written | Version::For(_) if is_target(function) => Role::Target,
            _ => Role::Plain,
        };
        *self.own.entry(function).or_insert(role)
    }
}

pub(crate) fn matches_function(front: &dyn FrontEnd, pattern: &PathPattern, id: FunctionId) -> bool {
    pattern.may_be_own(front.function(id).name) && pattern.matches_own(&front.qualified_name(id.as_written()))
}

/// A list of patterns that is tried on many calls. Most calls are of a function that it has been tried on.
pub(crate) struct CallMatcher<'a> {
    front: &'a dyn FrontEnd,
    patterns: &'a [PathPattern],
    known: FxHashMap<FunctionId, Vec<&'a PathPattern>>,
}

impl<'a> CallMatcher<'a> {
    pub fn new(front: &'a dyn FrontEnd, patterns: &'a [PathPattern]) -> Self {
        Self { front, patterns, known: FxHashMap::default() }
    }

    pub fn matching(&mut self, call: &Call) -> Vec<&'a PathPattern> {
        let found = || matching(self.patterns, |pattern| matches_call(self.front, pattern, call));
        match call.functions() {
            [only] => self.known.entry(*only).or_insert_with(found).clone(),
            _ => found(),
        }
    }
}

/// Whether a pattern names a callee, or any implementation that it may be.
pub(crate) fn matches_call(front: &dyn FrontEnd, pattern: &PathPattern, call: &Call) -> bool {
    let matches = |&id: &FunctionId| matches_function(front, pattern, id);
    match &call.callee {
        _ if !pattern.may_match(&call.name) => false,
        Callee::Own(functions, _) => functions.iter().any(|id| {
            if id.version == Version::Dispatch { front.implementations(*id).iter().any(matches) } else { matches(id) }
        }),
        Callee::Foreign(chain) => pattern.matches_foreign(chain, call.style, call.reach),
    }
}
