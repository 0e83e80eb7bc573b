//! Where the result of a foreign call comes from, as far as its name tells.

use smol_str::SmolStr;

use super::addresses::keeps_address;
use super::{Goal, Hop, Path, Point, Question, Search};
use crate::body::{Body, Call, NodeId, Op, Step};
use crate::types::{Callee, Method, Passing, Ty, makes_pair, makes_shared, passes_argument};

impl Search<'_> {
    pub(super) fn foreign_function(&mut self, at: Point, body: &Body, call: &Call, names: &[SmolStr], mut path: Path) {
        // A stream gives what its closure sends.
        if let ("channel", [.., last]) = (call.name.as_str(), call.arguments.as_slice())
            && let Op::Closure { first, .. } = body.nodes[*last].op
        {
            return self.ask(Question::Stores(at.to(first), Passing::Connected), path, None);
        }
        if makes_pair(&call.name) {
            if let Some((Step::Index(_), rest)) = self.paths.split(path) {
                path = rest;
            }
            let passing = if call.name.contains("signal") { Passing::Shared } else { Passing::Connected };
            for end in [0, 1] {
                let path = self.paths.prepend(Step::Index(end), path);
                self.ask(Question::Stores(at, passing), path, None);
            }
        } else if makes_shared(names) {
            self.ask(Question::Stores(at, Passing::Shared), path, None);
        }
        if (call.name.ends_with("context") || call.name.contains("reducer")) && !self.any_literal(path) {
            self.provided_contexts(&body.nodes[at.node].ty, path);
        }
        let reads_outside = names.iter().any(|name| matches!(name.as_str(), "fs" | "env" | "File" | "Command"));
        match call.arguments.as_slice() {
            // A memo or a resource gives what its closure makes of the other arguments.
            [_, .., last] if is_closure(body, *last) && (call.name == "new" || call.name.starts_with("use_")) => {
                self.values(at, &[*last], path)
            }
            all if passes_argument(names) || makes_shared(names) || matches!(call.name.as_str(), "new" | "default") => {
                self.values(at, all, path)
            }
            all if !reads_outside => self.opaque(at, call, all, path),
            _ => {}
        }
    }

    /// A context is found by its type.
    fn provided_contexts(&mut self, wanted: &Ty, path: Path) {
        for provider in self.context_providers().iter() {
            let body = self.program.body(provider.within);
            let given = body.call(provider.node).and_then(|call| call.arguments.last());
            if let Some(&given) = given.filter(|&&given| body.nodes[given].ty.called().is_like(wanted)) {
                self.ask_anywhere(Question::Value(provider.to(given)), path, Some(Hop::Stores(*provider)));
            }
        }
    }

    pub(super) fn foreign_method(&mut self, at: Point, body: &Body, call: &Call, path: Path) {
        let (receiver, others) = call.arguments.split_at(1);
        let (on, is_address) = (&body.nodes[receiver[0]].ty, self.state().goal.is_address());
        match (call.known_method, self.paths.split(path)) {
            // A reply does not hold the address that was asked.
            _ if is_address && matches!(call.name.as_str(), "send" | "json" | "text") => _ = self.any_literal(path),
            // Neither an error nor what the user types holds the rest.
            _ if matches!(
                call.name.as_str(),
                "err" | "unwrap_err" | "input" | "read_line" | "readline" | "prompt" | "interact" | "interact_text"
            ) => {}
            // Any sender may have sent it.
            (Some(Method::Element), _)
                if call.name.contains("recv") && !is_made_here(body, receiver[0]) && self.any_literal(path) => {}
            (Some(method @ (Method::Keys | Method::Values | Method::Element | Method::AccessElement)), _)
                if matches!(on, Ty::Map(_)) && !matches!(call.name.as_str(), "next" | "first" | "last") =>
            {
                let path = self.paths.prepend(Step::Index((method != Method::Keys).into()), path);
                self.values(at, receiver, path);
            }
            (Some(Method::Enumerate), Some((Step::Index(_), rest))) => self.values(at, receiver, rest),
            (Some(Method::Zip), Some((Step::Index(index), rest))) => {
                self.values(at, if index == 0 { receiver } else { others }, rest)
            }
            (Some(Method::Map | Method::FlatMap | Method::Reduce), _)
                if others.iter().any(|&other| is_closure(body, other)) =>
            {
                self.values(at, others, path);
            }
            (Some(Method::Join), _) if is_address => match others {
                [last] if call.name == "join" && !matches!(on, Ty::Many(_)) => {
                    self.joined_address(at, body, receiver[0], *last)
                }
                _ => self.values(at, receiver, path),
            },
            (Some(Method::Join), _) => {
                self.values(at, &[receiver, others.last().map_or(&[], std::slice::from_ref)].concat(), path)
            }
            (Some(Method::Or | Method::OrInsert | Method::Map | Method::FlatMap | Method::Reduce | Method::Zip), _) => {
                self.values(at, &call.arguments, path);
            }
            (Some(Method::Convert), _) if !call.name.ends_with("collect") => self.converted(at, call, on, path),
            (Some(_), _) => self.values(at, receiver, path),
            // What a request or a query is given is not what it answers.
            (None, _)
                if matches!(
                    call.name.as_str(),
                    "body" | "header" | "headers" | "bearer_auth" | "basic_auth" | "form" | "query" | "bind"
                ) =>
            {
                self.opaque(at, call, receiver, path)
            }
            (None, _) if call.name == "new" => self.values(at, others, path),
            (None, _) => self.opaque(at, call, &call.arguments, path),
        }
    }

    /// Only the part that is asked for tells which type `into` makes.
    fn converted(&mut self, at: Point, call: &Call, from: &Ty, path: Path) {
        let conversions = match self.paths.split(path) {
            Some((Step::Field(field), _)) if call.name.ends_with("into") => {
                self.program.conversions(from, field.shape.def)
            }
            _ => Vec::new(),
        };
        for conversion in self.open_callees(&conversions) {
            self.enter(
                at,
                Question::Value(self.result_of(conversion)),
                path,
                None,
                Some(Hop::Returns(at, conversion.def)),
            );
        }
        if conversions.is_empty() {
            self.any_literal(path);
            self.values(at, &call.arguments[..1], if call.name == "json" { Path::default() } else { path });
        }
    }

    /// A call that cannot be looked into may give anything that it is given.
    pub(super) fn opaque(&mut self, at: Point, call: &Call, inputs: &[NodeId], path: Path) {
        let goal = self.state().goal;
        let passes =
            || !goal.is_address() || matches!(&call.callee, Callee::Foreign(chain) if keeps_address(&chain.names()));
        if goal != Goal::Code && !self.any_literal(path) && passes() {
            self.values(at, inputs, path);
        }
    }
}

fn is_closure(body: &Body, node: NodeId) -> bool {
    matches!(body.nodes[node].op, Op::Closure { .. })
}

/// Whether a local holds one end of a channel that its own function made, so that all senders can be found.
fn is_made_here(body: &Body, end: NodeId) -> bool {
    let Op::Read(local) = body.nodes[end].op else { return false };
    body.locals[local].values.iter().all(|&value| match body.nodes[value].op {
        Op::Part(pair, Step::Index(_)) => body.call(pair).is_some_and(|call| makes_pair(&call.name)),
        _ => false,
    })
}
