//! Whether a request's address is an endpoint. How it ends decides, so the search follows its last piece.

use indexmap::IndexSet;
use ruling_ir::{Body, Boundary, NodeId, Op, Reach, Request, Text};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Search;
use super::paths::{AddressId, Goal, Path};
use super::requests::{Pending, Purpose};
use super::state::Question;
use super::trace::{Hit, Hop};
use crate::Endpoint;
use crate::boundaries::{Group, Method, OfferId, RequestPath};
use crate::facts::{Need, Point};
use crate::targets::Role;

/// Why an address is followed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Sought {
    /// To see whether it is an endpoint, with the text before and after the piece that is being followed.
    Endpoint(String, String),
    Request(Pending),
}

#[derive(Default)]
pub struct Addresses {
    all: IndexSet<Sought, FxBuildHasher>,
    questions: FxHashMap<Point, usize>,
}

impl Addresses {
    pub fn id(&mut self, sought: Sought) -> AddressId {
        AddressId(self.all.insert_full(sought).0 as u32)
    }

    pub fn get(&self, id: AddressId) -> &Sought {
        &self.all[id.0 as usize]
    }

    /// Gives how many a request has had.
    pub fn count_question(&mut self, request: Point) -> usize {
        *self.questions.entry(request).and_modify(|count| *count += 1).or_insert(1)
    }
}

impl Search<'_, '_, '_> {
    pub(super) fn request(&mut self, at: Point, body: &Body, request: &Request) {
        let (state, goal) = (self.state(), self.goal());
        match (request.boundary, state.question) {
            _ if self.seeks_people => return,
            _ if body.call(request.call).is_some_and(|call| self.roles.of_call(call) == Role::Gate) => return,
            (Boundary::Http | Boundary::Command, Question::Runs(..)) => self.ask_other_end(at, request, Purpose::Run),
            (_, Question::Runs(..)) => {}
            _ => {
                // Typed code that names no key means the whole of a record.
                let is_text = self.query.seeks_prose() && (body.is_dynamic || self.paths.depth(state.path) > 1);
                let whole = self.paths.goal(if is_text { Path::TEXT } else { Path::WHOLE });
                let path =
                    if matches!(goal, Goal::Value(_)) { state.path } else { self.paths.with_goal(state.path, whole) };
                self.ask_other_end(at, request, Purpose::Reply(path));
            }
        }
        if request.boundary == Boundary::Http {
            self.request_of_endpoint(at, body, request);
        }
    }

    pub(super) fn request_of_endpoint(&mut self, at: Point, body: &Body, request: &Request) {
        let method = request.method.map(|method| &body[body.behind_reads(method)].op);
        let has_other_method = match method {
            Some(Op::Constant(Some(name))) => !name.eq_ignore_ascii_case(Endpoint::METHOD),
            Some(Op::Text(text)) => text.holes.is_empty() && !text.template.eq_ignore_ascii_case(Endpoint::METHOD),
            _ => false,
        };
        if !self.query.targets.endpoints.is_empty()
            && !has_other_method
            && self.is_plain(body, request.call)
            && !is_never_sent(body, request.call)
        {
            let address =
                self.paths.whole(Goal::Address(self.addresses.id(Sought::Endpoint(String::new(), String::new()))));
            self.value(at.to(request.address), address, Some(Hop::Request(at)));
        } else if let Some(call) = body.call(request.call) {
            self.ends_at(at.to(request.call), call);
        }
    }

    pub(super) fn address(&mut self, at: Point, id: AddressId, Text { template, holes }: &Text) {
        let (before, after) = match self.addresses.get(id).clone() {
            Sought::Endpoint(before, after) => (before, after),
            Sought::Request(pending) => return self.fill_address(at, &pending),
        };
        let own = template.split('?').next().unwrap_or_default().trim_end_matches('/');
        let (function, targets) = (self.facts.front.function(self.facts.function(at.body)), self.query.targets);
        let file = self.facts.front.place(function.at);
        let around = [function.text, file.path()];
        let last_hole = own.rsplit_once("{}").zip(holes.get(own.matches("{}").count().wrapping_sub(1)));
        let (before, after, hole) = match last_hole {
            Some(((start, ""), hole)) if !own.ends_with("}{}") => (targets.endpoint_start(start), after, hole),
            Some(((_, ""), hole)) => ("", after, hole),
            _ if !own.contains(char::is_alphanumeric) => return,
            _ if targets.is_endpoint(&format!("{before}{own}{after}"), around)
                && (after.is_empty() || targets.is_telling_base(own, around)) =>
            {
                return self.reach_endpoint(at, &format!("{before}{own}{after}"), targets.is_telling_base(own, around));
            }
            _ if after.is_empty() && targets.is_endpoint(own, around) => {
                return self.reach_endpoint(at, own, targets.is_telling_base(own, around));
            }
            // `{base}/messages` is an endpoint if the base ends in `/v1`.
            Some(((start, end), hole))
                if !has_own_path(start) && targets.is_endpoint_ending(&format!("{end}{after}")) =>
            {
                ("", format!("{end}{after}"), hole)
            }
            _ => return,
        };
        let path = self.paths.whole(Goal::Address(self.addresses.id(Sought::Endpoint(before.to_owned(), after))));
        self.value(at.to(*hole), path, None);
    }

    /// A route of the project is judged by its handler, whatever its path looks like. An origin may be a model's own,
    /// though, if the words around it say so.
    fn reach_endpoint(&mut self, at: Point, address: &str, is_hinted: bool) {
        let has_origin = !address.starts_with('/');
        if let Some(path) = RequestPath::new(address).filter(|_| !(has_origin && is_hinted)) {
            if !self.facts.boundaries.has(Group::All(Boundary::Http)) {
                return self.wait_for(Need::Offers(Group::All(Boundary::Http)));
            }
            let routes = self.facts.routes_for(&path, &[Method::POST], at);
            if routes
                .iter()
                .any(|&route| self.facts.boundaries[route].path.is_exactly(&path) && !self.is_in_handler(at, route))
            {
                return;
            }
        }
        self.graph.hit(self.current, Hit::Address(at));
    }

    /// A route that asks for its own path passes the request on.
    fn is_in_handler(&self, at: Point, route: OfferId) -> bool {
        let file = |at: Point| self.facts.body(at.body)[at.node].at.file;
        file(at) == file(self.facts.boundaries[route].at)
    }
}

/// In `{api}/channels/{id}/messages`, the last hole is no base: a path has begun before it.
fn has_own_path(start: &str) -> bool {
    let without_scheme = start.split_once("://").map_or(start, |(_, rest)| rest);
    without_scheme.split('/').skip(1).any(|segment| segment.contains(char::is_alphabetic) && segment != "api")
}

/// Whether a function finishes a request, and then neither sends anything nor gives anything but text or a number.
fn is_never_sent(body: &Body, request: NodeId) -> bool {
    let later = || body.calls().filter(move |(node, _)| *node > request).map(|(_, call)| call);
    later().any(|call| call.reach == Reach::Prepares)
        && later().all(|call| call.reach != Reach::Sends && call.functions().is_empty())
        && body[body.frame.result].kind.is_atom()
}
