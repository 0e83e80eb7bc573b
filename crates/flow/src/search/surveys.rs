//! What a search has to know of the whole project before it can cross a boundary. Each is a search of its own.

use ruling_ir::{Boundary, Field, Name, Op, Used};
use rustc_hash::FxHashSet;

use super::locations::Found;
use super::{Barriers, Outcome, Search, Start};
use crate::boundaries::{Chains, Group, Method, Routers, Sent, label, table_key};
use crate::facts::{Need, Point};
use crate::targets::Roles;
use crate::{Facts, Query};

/// Such a search seldom needs a guess.
const STEPS_FOR_DOUBTS: usize = 10_000;
/// Many routes share a router, and many requests a client, so most of their questions are put off.
const STEPS_FOR_EACH: usize = 100;

struct Surveyor<'s, 'q, 'a> {
    facts: &'s mut Facts<'a>,
    roles: &'s mut Roles<'q>,
    query: Query<'s>,
}

pub(crate) fn survey_all(facts: &mut Facts, roles: &mut Roles, query: Query, boundary: Boundary) {
    let mut surveyor = Surveyor { facts, roles, query };
    surveyor.offers(boundary);
    surveyor.requests(boundary, &[None]);
    if boundary == Boundary::Http {
        surveyor.facts.read_routes(|_, _| true);
        surveyor.proxies(|_| true);
    }
}

impl Search<'_, '_, '_> {
    pub(super) fn meet_surveys(&mut self, needs: impl Iterator<Item = Need>) {
        let (mut groups, mut columns, mut surveys) = (Vec::new(), Vec::new(), Vec::new());
        for need in needs {
            match need {
                Need::Offers(group) => groups.push(group),
                Need::Column(table, column) => columns.push((table, column)),
                Need::Survey(boundary, word) => surveys.push((boundary, word)),
                Need::Body(_) | Need::Users(_) => {}
            }
        }
        let mut surveyor = Surveyor { facts: self.facts, roles: self.roles, query: self.query };
        let mut tables = Vec::new();
        for group in distinct(groups) {
            match group {
                Group::All(boundary) => surveyor.offers(boundary),
                Group::Table(key) => tables.push(key.as_str()),
            }
        }
        surveyor.tables(&tables);
        surveyor.columns(&distinct(columns));
        for same in distinct(surveys).chunk_by(|one, other| one.0 == other.0) {
            surveyor.requests(same[0].0, &same.iter().map(|one| one.1).collect::<Vec<_>>());
        }
    }
}

fn distinct<T: Ord>(mut all: Vec<T>) -> Vec<T> {
    all.sort_unstable();
    all.dedup();
    all
}

impl<'q, 'a> Surveyor<'_, 'q, 'a> {
    fn search<T>(&mut self, starts: &[Start], read: impl FnOnce(&mut Search<'_, 'q, 'a>, Vec<Outcome>) -> T) -> T {
        let barriers = Barriers::default();
        let mut search = Search::new(self.facts, self.roles, self.query, &barriers);
        search.doubts.share = if let Some(Start::Column(..)) = starts.first() {
            STEPS_FOR_DOUBTS
        } else {
            STEPS_FOR_DOUBTS + starts.len() * STEPS_FOR_EACH
        };
        search.seeks_people = matches!(starts.first(), Some(Start::Column(..)));
        let outcomes = search.run(&starts.iter().collect::<Vec<_>>(), None).outcomes;
        read(&mut search, outcomes)
    }

    fn offers(&mut self, boundary: Boundary) {
        if self.facts.boundaries.has(Group::All(boundary)) {
            return;
        }
        self.facts.lower_offers(boundary);
        let (mut points, mut routers) = (self.facts.offer_points(boundary), Routers::default());
        let mut chains = Chains::default();
        // Locating a router may read a function that has routes of its own.
        loop {
            let mut values = self.facts.routers_of(&points);
            values.retain(|&value| !routers.contains_key(&value));
            if values.is_empty() {
                break;
            }
            let roots: Vec<_> = values.iter().map(|&value| chains.start_of(self.facts, value)).collect();
            let mut seen = FxHashSet::default();
            let starts: Vec<_> =
                roots.iter().filter(|&&root| seen.insert(root)).map(|&root| Start::Place(root)).collect();
            let found =
                self.search(&starts, |search, _| roots.iter().map(|&root| search.located(root)).collect::<Vec<_>>());
            for (value, found) in values.into_iter().zip(found) {
                routers.insert(value, found.into_iter().flat_map(|found| self.routers_at(found)).collect());
            }
            points = self.facts.offer_points(boundary);
        }
        let offered = self.facts.offered(&points, &routers);
        self.facts.boundaries.add(Group::All(boundary), offered);
    }

    /// A function whose attribute makes it a route is the router of that route.
    fn routers_at(&mut self, found: Found) -> Vec<Point> {
        match found {
            Found::Cell(at) if matches!(self.facts.body(at.body)[at.node].op, Op::Router(_)) => vec![at],
            Found::Closure(at) if !self.facts.is_dynamic(at.body) => {
                let body = self.facts.body(at.body);
                let callee = body
                    .calls()
                    .find(|call| body.is_within(at.node, call.0))
                    .and_then(|call| call.1.functions().first().copied());
                let Some(callee) = callee.map(|callee| self.facts.id(callee)) else { return Vec::new() };
                let own = self.facts.body(callee);
                let routers = own.nodes.iter().filter_map(|node| match &node.op {
                    Op::Offer(offer) if offer.handler.is_none() => offer.router,
                    _ => None,
                });
                routers.map(|node| Point { body: callee, node }).collect()
            }
            _ => Vec::new(),
        }
    }

    fn tables(&mut self, keys: &[&str]) {
        if keys.is_empty() {
            return;
        }
        let points = self.facts.writes_to(keys);
        let mut offered = self.facts.offered(&points, &Routers::default());
        for &key in keys {
            let mut own: Vec<_> = offered.extract_if(.., |one| table_key(&one.address) == key).collect();
            own.dedup_by_key(|one| (one.at, one.via.clone()));
            self.facts.boundaries.add(Group::Table(key.into()), own);
        }
    }

    /// Which of these columns people write to.
    fn columns(&mut self, columns: &[(Group, Name)]) {
        if !columns.is_empty() {
            let starts: Vec<_> =
                columns.iter().map(|&(table, name)| Start::Column(table, Field::named(name))).collect();
            let outcomes = self.search(&starts, |_, outcomes| outcomes);
            let known = columns
                .iter()
                .zip(outcomes)
                .map(|(&column, outcome)| (column, matches!(outcome, Outcome::Rejected(_))));
            self.roles.users_columns.extend(known);
        }
    }

    /// Follows every request to its offers, and the calls of proxies that have one of these words.
    fn requests(&mut self, boundary: Boundary, words: &[Option<Name>]) {
        if self.facts.boundaries.surveyed.iter().all(|done| done.0 != boundary) {
            let mut requests = self.requests_at(boundary);
            requests.retain(|at| matches!(self.facts.body(at.body)[at.node].op, Op::Request(_)));
            self.search(&requests.iter().map(|&at| Start::Sent(at)).collect::<Vec<_>>(), |_, _| ());
            requests.into_iter().for_each(|at| self.note_if_lost(at, boundary));
        }
        self.facts.boundaries.surveyed.extend(words.iter().map(|&word| (boundary, word)));
        if words.iter().any(Option::is_some) {
            self.proxies(|text| words.iter().flatten().any(|word| text.contains(word.as_str())));
        }
    }

    fn requests_at(&mut self, boundary: Boundary) -> Vec<Point> {
        self.facts.meet([Need::Users(Used::Requested(boundary))]);
        self.facts.lowered_uses(Used::Requested(boundary))
    }

    fn note_if_lost(&mut self, at: Point, boundary: Boundary) {
        let Op::Request(request) = &self.facts.body(at.body)[at.node].op else { return };
        if self.facts.boundaries.sent.iter().all(|sent| sent.request != at)
            && let Some(address) = self.facts.spell(at.to(request.address)).first()
        {
            let label = label(boundary, &[], &address.template).into();
            self.facts.boundaries.sent.insert(Sent {
                request: at,
                at,
                wrapper: None,
                label,
                offers: Vec::new(),
                is_for_third_party: false,
            });
        }
    }

    /// Any call of a member that is named like a method may be one of a proxy.
    fn proxies(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let front = self.facts.front;
        if !self
            .requests_at(Boundary::Http)
            .iter()
            .any(|at| matches!(self.facts.body(at.body)[at.node].op, Op::Proxy(_)))
        {
            return;
        }
        let names = Method::all().flat_map(|method| [method.to_lowercase(), format!("${}", method.to_lowercase())]);
        let lists: Vec<_> = names.flat_map(|name| front.shortlists(Used::Read(Field::named(name.into())))).collect();
        let functions = distinct(
            lists
                .iter()
                .flat_map(|list| list.iter().copied())
                .filter(|&one| is_wanted(front.function(one).text))
                .collect(),
        );
        self.facts.lower(functions.clone());
        let mut starts = Vec::new();
        for function in functions {
            let id = self.facts.id(function);
            let body = self.facts.body(id);
            let is_of_method =
                |node| matches!(body[node].op, Op::Part(_, field) if Method::named(&field.name).is_some());
            let calls = body
                .ids()
                .filter(|&node| matches!(&body[node].op, Op::Invoke(invoke) if is_of_method(invoke.function)));
            starts.extend(calls.map(|node| Start::Sent(Point { body: id, node })));
        }
        self.search(&starts, |_, _| ());
    }
}
