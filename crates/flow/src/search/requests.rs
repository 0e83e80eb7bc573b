//! From a request to the offers that answer it.
//!
//! What the address leaves open is followed like any value, with the request as its goal. So each call of a wrapper is
//! joined by itself, and whatever carries a value carries an address.

use ruling_ir::{Boundary, Field, Op, Proxy, Request};

use super::Search;
use super::addresses::Sought;
use super::paths::{Goal, Path, Step};
use super::state::{Question, State};
use crate::boundaries::{Group, HOLE, Hole, Method, OfferId, RequestPath, Sent, Spelling, label, table_key};
use crate::facts::{Need, Point};

/// How many holes of one address are followed, one after another.
const MAX_HOLES: u8 = 6;
/// How many questions about the fields of records one request gets.
const QUESTIONS_IN_RECORDS: usize = 400;
/// The option by which a wrapper is told a method.
const METHOD: &str = "method";

/// A request whose address is being worked out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pending {
    request: Point,
    boundary: Boundary,
    address: Spelling,
    /// The hole that is being followed, and how many have been.
    hole: usize,
    followed: u8,
    methods: Vec<Method>,
    is_method_open: bool,
    /// Where the last piece of the path was written.
    at: Point,
    wrapper: Option<Point>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// This part of the reply is sought.
    Reply(Path),
    /// What the handler calls is.
    Run,
    Survey,
}

impl Pending {
    fn is_at_base(&self) -> bool {
        self.hole == 0 && self.address.template.len() > HOLE.len() && self.address.template.starts_with(HOLE)
    }
}

impl Search<'_, '_, '_> {
    pub(super) fn ask_other_end(&mut self, at: Point, request: &Request, purpose: Purpose) {
        let named = request.method.map_or(vec![Spelling::of("POST")], |method| self.facts.spell(at.to(method)));
        let is_method_open = named.iter().any(|one| one.text().is_none());
        let mut methods: Vec<_> = named.iter().filter_map(|one| Method::named(one.text()?)).collect();
        methods.extend((methods.is_empty() && !is_method_open).then_some(Method::GET));
        for address in self.facts.spell(at.to(request.address)) {
            let (boundary, methods) = (request.boundary, methods.clone());
            self.go_on_with(Pending {
                request: at,
                boundary,
                address,
                hole: 0,
                followed: 0,
                methods,
                is_method_open,
                at,
                wrapper: None,
                purpose,
            });
        }
    }

    /// The hole that was followed has led to this text.
    pub(super) fn fill_address(&mut self, at: Point, pending: &Pending) {
        let is_base = pending.is_at_base();
        for filling in self.facts.spell(at) {
            let (address, at) = (pending.address.with(pending.hole, &filling), if is_base { pending.at } else { at });
            self.go_on_with(Pending { address, at, ..pending.clone() });
        }
    }

    /// The current question has come to something that is not in sight, if it is about a hole.
    pub(super) fn lose_address(&mut self) {
        if let Some(pending) = self.pending(self.state().path) {
            let address = pending.address.with(pending.hole, &Spelling::hole(Hole::Unknown));
            self.go_on_with(Pending { address, ..pending });
        }
    }

    /// The same for options that do not have the field which is sought. Only a base may be left out so.
    pub(super) fn lose_base(&mut self) {
        if self.pending(self.state().path).is_some_and(|pending| pending.is_at_base()) {
            self.lose_address();
        }
    }

    /// An address that is put together from settings and stored records is not read, however far that is followed.
    pub(super) fn is_address_lost(&mut self) -> bool {
        let State { question, path, .. } = self.state();
        let Goal::Address(id) = self.paths.goal(path) else { return false };
        let Sought::Request(Pending { request, .. }) = *self.addresses.get(id) else { return false };
        let is_stored = matches!(question, Question::Field(..)) || self.paths.typed_field(path).is_some();
        let is_lost = is_stored && self.addresses.count_question(request) > QUESTIONS_IN_RECORDS;
        if is_lost {
            self.lose_address();
        }
        is_lost
    }

    pub(super) fn pending(&self, path: Path) -> Option<Pending> {
        let Goal::Address(id) = self.paths.goal(path) else { return None };
        if let Sought::Request(pending) = self.addresses.get(id) { Some(pending.clone()) } else { None }
    }

    /// A wrapper is told its method in the same call as its address.
    pub(super) fn with_siblings(&mut self, argument: Point, path: Path) -> Path {
        let Some(mut pending) = self.pending(path) else { return path };
        let body = self.facts.body(argument.body);
        let is_path = pending.hole + 1 == pending.address.holes.len() && pending.address.template.ends_with(HOLE);
        let calls = body.users(argument.node).iter().filter_map(|&user| match &body[user].op {
            Op::Call(call) if !call.functions().is_empty() => Some((user, &call.arguments)),
            Op::Invoke(invoke) => Some((user, &invoke.arguments)),
            _ => None,
        });
        let Some((call, arguments)) = { calls }.find(|call| call.1.iter().any(|one| one.value == argument.node)) else {
            return path;
        };
        pending.wrapper =
            if is_path && pending.purpose == Purpose::Survey { Some(argument.to(call)) } else { pending.wrapper };
        for sibling in
            arguments.iter().map(|one| argument.to(one.value)).filter(|_| pending.is_method_open).collect::<Vec<_>>()
        {
            let named =
                [self.facts.spell(sibling), self.facts.spell_field(sibling, Field::named(METHOD.into()))].concat();
            let methods: Vec<_> = named.iter().filter_map(|one| Method::named(one.text()?)).collect();
            if !methods.is_empty() {
                (pending.methods, pending.is_method_open) = (methods, false);
            }
        }
        let goal = Goal::Address(self.addresses.id(Sought::Request(pending)));
        self.paths.with_goal(path, goal)
    }

    fn go_on_with(&mut self, mut pending: Pending) {
        if pending.boundary == Boundary::Http {
            let path = pending.address.template.split(['?', '#']).next().unwrap_or_default().to_owned();
            pending.address.holes.truncate(path.matches(HOLE).count());
            pending.address.template = path;
        }
        let Spelling { template, holes } = &pending.address;
        let can_follow = pending.followed < MAX_HOLES && !pending.address.is_too_long();
        let is_open = |hole: &usize| can_follow && matches!(holes.get(*hole), Some(Hole::Open(_)));
        let last = holes.len().checked_sub(1).filter(|last| is_open(last) && template.ends_with(HOLE));
        let first = Some(0).filter(|first| is_open(first) && template.starts_with(HOLE));
        match (last, first) {
            _ if pending.boundary != Boundary::Http => match (0..holes.len()).rev().find(is_open) {
                Some(hole) if template.len() == HOLE.len() * holes.len() => self.follow_hole(pending, hole),
                open => {
                    self.join(&pending, open.is_some());
                    open.into_iter().for_each(|hole| self.follow_hole(pending.clone(), hole));
                }
            },
            _ if template.is_empty() => {}
            _ if RequestPath::new(template).is_none() => _ = self.join(&pending, false),
            // A last segment may be an identifier, or the whole of a wrapper's path.
            (Some(last), _) if template.ends_with("/{}") => {
                let as_segment = pending.address.with(last, &Spelling::hole(Hole::Unknown));
                let words = RequestPath::new(template).map_or(0, |path| path.words());
                let is_joined = first.is_none() && words > 0 && self.join(&pending, true);
                if first.is_some() && words > 0 {
                    self.go_on_with(Pending { address: as_segment, ..pending.clone() });
                }
                if !is_joined || words < 2 {
                    self.guessing(words > 1, |search| search.follow_hole(pending, last));
                }
            }
            (Some(hole), _) | (None, Some(hole)) => self.follow_hole(pending, hole),
            (None, None) => _ = self.join(&pending, false),
        }
    }

    fn follow_hole(&mut self, pending: Pending, hole: usize) {
        let Hole::Open(at) = pending.address.holes[hole] else { return };
        let goal = Goal::Address(self.addresses.id(Sought::Request(Pending {
            hole,
            followed: pending.followed + 1,
            ..pending
        })));
        let path = self.paths.whole(goal);
        // A hole that was left behind in a callee has lost its call.
        if self.state().question.body() == Some(at.body) {
            self.value(at, path, None);
        } else {
            self.ask_outside(Question::Origin(at), path, None);
        }
    }

    /// False if nothing answers. `is_tentative` if more may yet be learnt of the address.
    fn join(&mut self, pending: &Pending, is_tentative: bool) -> bool {
        let (address, boundary) = (pending.address.template.as_str(), pending.boundary);
        let path = RequestPath::new(address);
        let is_readable =
            address.replace(HOLE, "").contains(char::is_alphanumeric) && (boundary != Boundary::Http || path.is_some());
        let group =
            if boundary == Boundary::Table { Group::Table(table_key(address).into()) } else { Group::All(boundary) };
        if is_readable && !self.facts.boundaries.has(group) {
            self.wait_for(Need::Offers(group));
            return true;
        }
        let mut methods = pending.methods.clone();
        let offers: Vec<OfferId> = match &path {
            _ if !is_readable => Vec::new(),
            Some(path) if boundary == Boundary::Http => {
                // A wrapper that no call has told a method has its default.
                let has_default = pending.is_method_open && pending.followed > 0 && methods.is_empty();
                if has_default && !self.facts.routes_for(path, &[Method::GET], pending.at).is_empty() {
                    methods.push(Method::GET);
                }
                let mut routes = self.facts.routes_for(path, &methods, pending.at);
                routes.retain(|&route| !is_tentative || !self.facts.boundaries[route].path.takes_rest());
                routes
            }
            _ => self
                .facts
                .boundaries
                .of(group)
                .filter(|one| boundary == Boundary::Table || one.1.address == address)
                .map(|one| one.0)
                .collect(),
        };
        match pending.purpose {
            Purpose::Survey if is_tentative && offers.is_empty() => {}
            Purpose::Survey => {
                let Pending { request, mut at, mut wrapper, .. } = *pending;
                if offers.is_empty() && !address.contains(char::is_alphanumeric) {
                    (at, wrapper) = (request, None);
                }
                let (label, is_for_third_party) =
                    (label(boundary, &methods, address).into(), boundary == Boundary::Http && path.is_none());
                self.facts.boundaries.sent.insert(Sent {
                    request,
                    at,
                    wrapper,
                    label,
                    offers: offers.clone(),
                    is_for_third_party,
                });
            }
            Purpose::Reply(path) if boundary == Boundary::Table => self.read_columns(pending.at, group, path),
            Purpose::Reply(path) => offers.iter().for_each(|&offer| self.cross_to_reply(pending.at, offer, path)),
            Purpose::Run => offers.iter().for_each(|&offer| self.cross_to_handler(pending.at, offer)),
        }
        !offers.is_empty()
    }

    /// The current path holds the members that are read from a client, and its calls.
    pub(super) fn through_proxy(&mut self, at: Point, proxy: &Proxy) {
        let (mut address, goal) = (Spelling::default(), self.goal());
        let steps: Vec<_> = self.paths.steps(self.state().path).collect();
        for (index, &(step, rest)) in steps.iter().enumerate() {
            let name = match step {
                Step::Field(field) if field.is_named() => field.name,
                Step::Field(_) | Step::Result(_) => ":".into(),
                _ => return,
            };
            let call = match steps.get(index + 1) {
                Some(&(Step::Result(site), rest)) => Some((site, rest)),
                None if matches!(goal, Goal::Code(_)) => Some((None, rest)),
                _ => None,
            };
            let Some((method, (site, answer))) = Method::named(&name).zip(call) else {
                let segment = if name.starts_with(':') { Spelling::hole(Hole::Unknown) } else { Spelling::of(&name) };
                address = if name == "index" { address } else { address.then(&Spelling::of("/")).then(&segment) };
                continue;
            };
            let purpose = match (goal, self.paths.split(answer)) {
                (Goal::Code(_), None) => Purpose::Run,
                (Goal::Sent(_), _) => Purpose::Survey,
                _ if !self.seeks_target(answer) => return,
                (_, Some((Step::Field(field), rest))) if field.name == proxy.decoded => {
                    Purpose::Reply(self.paths.prepend(Step::Decoded, rest))
                }
                (_, Some((Step::Field(field), rest))) if field.name == proxy.raw => Purpose::Reply(rest),
                (_, Some(_)) => return,
                (_, None) => Purpose::Reply(answer),
            };
            let site = if let Goal::Sent(site) = goal { site } else { site.unwrap_or(at) };
            for base in self.facts.spell(at.to(proxy.base)).into_iter().chain([Spelling::hole(Hole::Unknown)]).take(1) {
                // Such a client is typed by the project's own server, so its base matters only if it is plainly a path.
                let base = Some(base)
                    .and_then(|base| {
                        Some(Spelling::of(base.text().filter(|text| text.starts_with('/'))?.trim_end_matches('/')))
                    })
                    .unwrap_or(Spelling::hole(Hole::Unknown));
                let (address, methods) = (base.then(&address), vec![method]);
                let pending = Pending {
                    request: site,
                    boundary: Boundary::Http,
                    address,
                    hole: 0,
                    followed: 0,
                    methods,
                    is_method_open: false,
                    at: site,
                    wrapper: Some(site),
                    purpose,
                };
                self.join(&pending, false);
            }
            return;
        }
    }
}
