//! The parts of a function that each have a duty of their own.

use ruling_ir::{Body, Call, Effect, Field, FunctionId, FunctionKind, Name, NodeId, Op, Span};
use rustc_hash::FxHashSet;

use crate::facts::{BodyId, Facts, Point};
use crate::search::{Scope, Start};

/// A function without its routes' handlers, or one of those.
pub(super) struct Unit {
    pub function: FunctionId,
    pub scope: Scope,
    pub role: Role,
    pub nodes: Vec<NodeId>,
    /// What runs before it: the wrappers and middleware of its route.
    pub guards: Vec<Start>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Function,
    Handler,
    /// A route that names its handler.
    Route,
    /// A function that is kept under this name in what its holder gives, as a resolver is.
    Member(Name),
    /// A function that builds a router.
    Builder,
}

impl Facts<'_> {
    /// A constant is no way in, unless a function of the project has made it from a handler.
    pub(super) fn is_plain_value(&self, unit: &Unit, body: &Body) -> bool {
        let wraps = |call: &Call| {
            !call.functions().is_empty() && call.arguments.iter().any(|one| body.closure_behind(one.value).is_some())
        };
        unit.role == Role::Function
            && self.front.function(unit.function).kind == FunctionKind::Value
            && !body.calls().any(|(_, call)| wraps(call))
    }

    pub(super) fn units_of(&mut self, function: FunctionId) -> Vec<Unit> {
        let id = self.id(function);
        let (body, mut units) = (self.body(id), Vec::<Unit>::new());
        let unit_of = |closure: NodeId, guards| {
            let nodes: Vec<_> = body.ids().filter(|&node| body.is_within(closure, node)).collect();
            // A function that is used as a value is a closure that stands where its name does.
            let is_named = matches!(body[closure].op, Op::Static(_))
                || nodes.iter().any(|&node| body.call(node).is_some() && body[node].at == body[closure].at);
            let role = if is_named { Role::Route } else { Role::Handler };
            Unit { function, scope: Scope { body: id, closure: Some(closure) }, role, nodes, guards }
        };
        for (node, handler) in body
            .ids()
            .filter_map(|node| if let Op::Offer(offer) = &body[node].op { Some((node, offer.handler?)) } else { None })
        {
            let (closures, guards) = self.parts_of_route(id, body, node, handler);
            let Some(&closure) =
                closures.last().filter(|&&closure| units.iter().all(|one| one.scope.closure != Some(closure)))
            else {
                continue;
            };
            units.push(unit_of(closure, guards));
        }
        for (closure, guards) in procedures(id, body) {
            if units.iter().all(|one| one.scope.closure != Some(closure)) {
                units.push(unit_of(closure, guards));
            }
        }
        for (name, closure) in members(body) {
            let unit = unit_of(closure, Vec::new());
            let is_apart =
                |one: NodeId| one != closure && !body.is_within(closure, one) && !body.is_within(one, closure);
            if unit.role == Role::Handler && units.iter().filter_map(|one| one.scope.closure).all(is_apart) {
                units.push(Unit { role: Role::Member(name), ..unit });
            }
        }
        let is_own = |node: &NodeId| {
            units.iter().filter_map(|unit| unit.scope.closure).all(|closure| !body.is_within(closure, *node))
        };
        let builds = body.nodes.iter().any(|node| {
            matches!(&node.op, Op::Mount(_)) || matches!(&node.op, Op::Offer(offer) if offer.handler.is_some())
        });
        let (role, nodes) = (if builds { Role::Builder } else { Role::Function }, body.ids().filter(is_own).collect());
        units.push(Unit { function, scope: Scope { body: id, closure: None }, role, nodes, guards: Vec::new() });
        units
    }

    /// The closures that a handler is made of, and what else its route is given to run.
    fn parts_of_route(&mut self, id: BodyId, body: &Body, offer: NodeId, handler: NodeId) -> (Vec<NodeId>, Vec<Start>) {
        const MAX_PARTS: usize = 32;
        // It may be one of a route's options, beside its middleware.
        let option = match body[handler].op {
            Op::Part(options, field) => field_of(body, options, field).map(|value| (options, value)),
            _ => None,
        };
        let (argument, handler) = option.unwrap_or((handler, handler));
        let is_its_call =
            |&(node, call): &(NodeId, &Call)| node < offer && call.arguments.iter().any(|one| one.value == argument);
        let given =
            body.calls().filter(is_its_call).last().map(|(_, call)| call.without_receiver()).unwrap_or_default();
        let others = given.iter().map(|one| one.value).chain(layers_of(body, offer)).map(|value| (value, false));
        let (mut pending, mut closures, mut guards): (Vec<_>, _, _) =
            (others.chain([(handler, true)]).collect(), Vec::new(), Vec::new());
        // The last constant that holds a function is the handler, unless one is written here.
        let mut constant = None;
        for _ in 0..MAX_PARTS {
            let Some((value, is_handler)) = pending.pop() else { break };
            match (body.closure_behind(value), &body[body.behind_reads(value)].op) {
                _ if value == handler && !is_handler => {}
                (Some(closure), _) if is_handler => closures.push(closure),
                (Some(closure), _) => guards.push(Start::Calls(Scope { body: id, closure: Some(closure) })),
                (None, Op::Static(named)) if is_handler => {
                    let is_function = self.front.function(*named).kind != FunctionKind::Value;
                    constant = constant.or(is_function.then(|| body.behind_reads(value)));
                }
                (None, Op::Static(_)) => {
                    guards.push(Start::Calls(Scope { body: id, closure: Some(body.behind_reads(value)) }))
                }
                (None, Op::Part(list, field)) if field.is_element() && !is_handler => pending.push((*list, false)),
                (None, Op::Returned { call, .. }) => pending.push((*call, is_handler)),
                (None, Op::Cell(inner, _)) if !is_handler => pending.push((*inner, false)),
                (None, Op::Build(all)) if !is_handler => pending.extend(all.fields.iter().map(|one| (one.1, false))),
                (None, Op::Call(call)) => {
                    guards.push(Start::Calls(Scope { body: id, closure: Some(body.behind_reads(value)) }));
                    guards.extend(
                        call.functions()
                            .iter()
                            .map(|&wrapper| Start::Calls(Scope { body: self.id(wrapper), closure: None })),
                    );
                    pending.extend(call.without_receiver().iter().map(|one| (one.value, is_handler)));
                }
                _ => {}
            }
        }
        (constant.into_iter().chain(closures).collect(), guards)
    }

    pub(super) fn place_of_unit(&self, unit: &Unit) -> Span {
        unit.scope
            .closure
            .map_or(self.front.function(unit.function).at, |closure| self.body(unit.scope.body)[closure].at)
    }

    /// A handler with no name is known by its route.
    pub(super) fn name_of_unit(&mut self, unit: &Unit) -> String {
        let (function, body) = (self.front.qualified_name(unit.function).short(), self.body(unit.scope.body));
        let Some(closure) = unit.scope.closure else { return function };
        if let Role::Member(name) = unit.role {
            return format!("{function}.{name}");
        }
        let offer = body
            .ids()
            .filter(|&node| node > closure)
            .find_map(|node| if let Op::Offer(offer) = &body[node].op { Some(offer) } else { None });
        let parts = offer.into_iter().flat_map(|offer| offer.method.into_iter().chain([offer.address]));
        let spelt: Vec<_> = parts
            .filter_map(|node| self.spell(Point { body: unit.scope.body, node }).pop())
            .map(|one| one.template)
            .collect();
        format!("{function}.{}", spelt.join(" ").trim())
    }
}

/// What a router that was made for this one route is given next, as in `get(handler).route_layer(guard)`.
fn layers_of(body: &Body, offer: NodeId) -> Vec<NodeId> {
    let Op::Offer(route) = &body[offer].op else { return Vec::new() };
    let own =
        route.router.filter(|&router| matches!(body[router].op, Op::Router(None)) && body[router].at == body[offer].at);
    let (mut pending, mut layers) = (Vec::from_iter(own), Vec::new());
    while let Some(router) = pending.pop() {
        for &user in body.users(router).iter().filter(|&&user| user > router) {
            match &body[user].op {
                Op::Pass(_) | Op::Returned { .. } => pending.push(user),
                Op::Call(call)
                    if call.effect == Effect::Unknown && call.has_receiver() && call.arguments[0].value == router =>
                {
                    // A plain function is the handler of another method.
                    let given = call.without_receiver().iter().map(|one| one.value);
                    layers.extend(given.filter(|&one| body.closure_behind(one).is_none()));
                    pending.push(user);
                }
                _ => {}
            }
        }
    }
    layers
}

/// What a literal has in a field.
fn field_of(body: &Body, literal: NodeId, field: Field) -> Option<NodeId> {
    let inner =
        |&node: &NodeId| if let Op::Cell(inner, _) = body[node].op { Some(body.behind_reads(inner)) } else { None };
    let Op::Build(build) = &body[std::iter::successors(Some(body.behind_reads(literal)), inner).last()?].op else {
        return None;
    };
    Some(build.fields.iter().find(|one| one.0.name == field.name)?.1)
}

/// The closures in the records that a function gives, however deep, each with the name of its field.
fn members(body: &Body) -> Vec<(Name, NodeId)> {
    let (mut pending, mut seen, mut found) = (vec![(body.frame.result, None)], FxHashSet::default(), Vec::new());
    while let Some((node, name)) = pending.pop() {
        match &body[node].op {
            _ if !seen.insert(node) => {}
            Op::Closure(_) => found.extend(name.map(|name| (name, node))),
            Op::Pass(inner) | Op::Cell(inner, _) => pending.push((*inner, name)),
            Op::Merge(all) => pending.extend(all.iter().map(|&one| (one, name))),
            Op::Build(build) => {
                let named = build.fields.iter().filter(|field| field.0.is_named());
                pending.extend(named.map(|field| (field.1, Some(field.0.name))));
            }
            _ => {}
        }
    }
    found
}

/// The closures that a library calls with what a client has sent, each with the middleware that it is built on.
fn procedures(id: BodyId, body: &Body) -> Vec<(NodeId, Vec<Start>)> {
    const MAX_STEPS: usize = 64;
    let answering: FxHashSet<_> =
        body.nodes.iter().filter(|node| matches!(node.op, Op::Incoming)).map(|node| node.at).collect();
    let earlier = |&node: &NodeId| match &body[node].op {
        Op::Pass(inner) | Op::Part(inner, _) | Op::Returned { call: inner, .. } => Some(*inner),
        Op::Merge(all) => all.first().copied(),
        Op::Call(call) => call.arguments.first().filter(|_| call.has_receiver()).map(|receiver| receiver.value),
        _ => None,
    };
    let of_call = |(node, call): (NodeId, &Call)| {
        let handler = call
            .without_receiver()
            .last()
            .filter(|_| call.effect == Effect::Row && answering.contains(&body[node].at))?;
        let chain: Vec<_> = std::iter::successors(Some(node), earlier).take(MAX_STEPS).skip(1).collect();
        let given = chain.iter().filter_map(|&one| body.call(one)).flat_map(Call::without_receiver);
        let closures = given.filter_map(|one| body.closure_behind(one.value));
        let guards = closures.chain(chain.last().copied().filter(|&base| matches!(body[base].op, Op::Static(_))));
        Some((
            body.closure_behind(handler.value)?,
            guards.map(|one| Start::Calls(Scope { body: id, closure: Some(one) })).collect(),
        ))
    };
    body.calls().filter_map(of_call).collect()
}
