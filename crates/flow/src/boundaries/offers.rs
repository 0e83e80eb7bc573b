//! All that is offered at one kind of boundary, each under its whole address.

use ruling_ir::{Body, Boundary, FunctionId, NodeId, Op, Used};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Group;
use super::paths::{Method, RequestPath, RoutePath};
use super::spelling::{HOLE, Spelling};
use crate::Facts;
use crate::facts::{Need, Point};

/// How many functions an address may be passed down through.
const MAX_HELPERS: usize = 3;
const MAX_PREFIXES: usize = 16;
const MAX_READS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OfferId(pub u32);

pub struct Offered {
    pub at: Point,
    /// The calls that gave it its address, the innermost first.
    pub via: Vec<Point>,
    pub address: String,
    /// Any, if it has none.
    pub methods: Vec<Method>,
    pub path: RoutePath,
}

/// The routers that each value may be.
pub type Routers = FxHashMap<Point, Vec<Point>>;

impl Facts<'_> {
    /// Lowers the functions that may make such offers, but for the routes that are known by their files' places.
    pub(crate) fn lower_offers(&mut self, boundary: Boundary) {
        self.meet([Need::Users(Used::Offered(boundary))]);
        if boundary == Boundary::Http {
            let routes = self.front.placed_routes().into_iter();
            self.boundaries.unread_routes = routes.map(|(id, address)| (id, RoutePath::new(&address))).collect();
        }
    }

    /// The offers and the mounts in those.
    pub(crate) fn offer_points(&mut self, boundary: Boundary) -> Vec<Point> {
        let unread: FxHashSet<_> = self.boundaries.unread_routes.iter().map(|route| route.0).collect();
        let mut points = self.lowered_uses(Used::Offered(boundary));
        points.retain(|at| boundary != Boundary::Http || !unread.contains(&self.function(at.body)));
        points
    }

    /// Lowers some functions, and gives the offers in those alone.
    pub(super) fn offers_in(&mut self, functions: &[FunctionId], boundary: Boundary) -> Vec<Point> {
        self.lower(functions.to_vec());
        let mut points = self.lowered_uses(Used::Offered(boundary));
        points.retain(|at| functions.contains(&self.function(at.body)));
        points
    }

    pub(crate) fn read_routes(&mut self, is_wanted: impl Fn(FunctionId, &RoutePath) -> bool) {
        let wanted = self.boundaries.unread_routes.extract_if(.., |route| is_wanted(route.0, &route.1));
        let functions: Vec<_> = wanted.map(|route| route.0).collect();
        if !functions.is_empty() {
            let points = self.offers_in(&functions, Boundary::Http);
            let offered = self.offered(&points, &Routers::default());
            self.boundaries.add(Group::All(Boundary::Http), offered);
        }
    }

    /// The values that have to be located to put the routes among these together.
    pub(crate) fn routers_of(&self, points: &[Point]) -> Vec<Point> {
        let of_one = |&at: &Point| match &self.body(at.body)[at.node].op {
            Op::Offer(offer) => Vec::from_iter(offer.router.map(|router| at.to(router))),
            Op::Mount(mount) => vec![at.to(mount.parent), at.to(mount.child)],
            _ => Vec::new(),
        };
        points.iter().flat_map(of_one).collect()
    }

    pub(crate) fn offered(&mut self, points: &[Point], routers: &Routers) -> Vec<Offered> {
        let mut mounts: FxHashMap<Point, Vec<Point>> = FxHashMap::default();
        for &at in points {
            if let Op::Mount(mount) = &self.body(at.body)[at.node].op {
                routers
                    .get(&at.to(mount.child))
                    .into_iter()
                    .flatten()
                    .for_each(|&child| mounts.entry(child).or_default().push(at));
            }
        }
        let (mut tree, mut all) = (RouterTree { routers, mounts, prefixes: FxHashMap::default() }, Vec::new());
        for &at in points {
            let body = self.body(at.body);
            let Op::Offer(offer) = &body[at.node].op else { continue };
            if offer.handler.is_some_and(|handler| self.is_missing(at.to(handler), body)) {
                continue;
            }
            let prefixes =
                offer.router.map_or(vec![String::new()], |router| tree.prefixes_of_value(self, at.to(router)));
            for (own, via) in self.spell_by_callers(at.to(offer.address)) {
                let named = offer.method.map(|method| self.spell_under(at.to(method), &via)).unwrap_or_default();
                let methods: Vec<_> = named.iter().filter_map(|one| Method::named(one.text()?)).collect();
                let is_readable =
                    own.template.replace(HOLE, "").contains(char::is_alphanumeric) || own.holes.is_empty();
                for prefix in prefixes.iter().filter(|_| is_readable) {
                    let address = if offer.boundary == Boundary::Http {
                        joined(prefix, &own.template)
                    } else {
                        own.template.clone()
                    };
                    all.push(Offered {
                        at,
                        via: via.clone(),
                        methods: methods.clone(),
                        path: RoutePath::new(&address),
                        address,
                    });
                }
            }
        }
        all
    }

    /// A row that serves several methods may be given a handler for only some.
    fn is_missing(&mut self, handler: Point, body: &Body) -> bool {
        let whole =
            |&node: &NodeId| if let Op::Pass(inner) | Op::Part(inner, _) = body[node].op { Some(inner) } else { None };
        let root = std::iter::successors(Some(handler.node), whole).take(MAX_READS).last().unwrap_or(handler.node);
        let is_made = matches!(body[root].op, Op::Static(_) | Op::Call(_) | Op::Closure(_));
        !is_made && self.spell(handler).is_empty()
    }

    /// A helper that is given its address makes one offer for each call of it.
    fn spell_by_callers(&mut self, at: Point) -> Vec<(Spelling, Vec<Point>)> {
        let (mut pending, mut found) = (vec![Vec::<Point>::new()], Vec::new());
        while let Some(via) = pending.pop() {
            let (spellings, used) = (
                self.spell_under(at, &via),
                Used::Function(self.function(via.last().unwrap_or(&at).body).as_written()),
            );
            let is_given =
                |one: &Spelling| one.is_open() && (one.template.starts_with(HOLE) || one.template.ends_with(HOLE));
            let mut callers = Vec::new();
            if via.len() < MAX_HELPERS
                && spellings.iter().any(is_given)
                && self.front.takes_arguments(self.function(via.last().unwrap_or(&at).body))
            {
                self.meet([Need::Users(used)]);
                callers.extend(self.users(used).iter().flat_map(|users| users.points.iter().copied()));
                // A caller that tells nothing new, as of an identifier in the address, is not one to go up to.
                callers.retain(|&call| self.spell_under(at, &[&via[..], &[call]].concat()) != spellings);
            }
            match callers.is_empty() {
                true => found.extend(spellings.into_iter().map(|one| (one, via.clone()))),
                false => pending.extend(callers.into_iter().rev().map(|call| [&via[..], &[call]].concat())),
            }
        }
        found
    }

    /// The routes that serve a request best: by their paths, then by how near they lie to it.
    pub(crate) fn routes_for(&mut self, path: &RequestPath, methods: &[Method], from: Point) -> Vec<OfferId> {
        self.read_routes(|_, route| route.fit(path).is_some());
        let file = |at: Point| self.front.place(self.body(at.body)[at.node].at);
        let fitting = self.boundaries.at(Boundary::Http).filter_map(|(id, route)| {
            let takes_method =
                route.methods.is_empty() || methods.is_empty() || methods.iter().any(|one| route.methods.contains(one));
            let fit = route.path.fit(path).filter(|_| takes_method)?;
            let (here, there) = (file(from), file(route.at));
            let folders =
                here.path().split('/').zip(there.path().split('/')).take_while(|pair| pair.0 == pair.1).count();
            Some(((fit, std::cmp::Reverse(folders.min(APPLICATION_DEPTH))), id))
        });
        let fitting: Vec<_> = fitting.collect();
        let best = fitting.iter().map(|one| &one.0).min();
        fitting.iter().filter(|one| Some(&one.0) == best).map(|one| one.1).collect()
    }
}

/// The applications of a workspace differ within so many folders of its root.
const APPLICATION_DEPTH: usize = 2;

struct RouterTree<'r> {
    routers: &'r Routers,
    /// By the router that they put below another.
    mounts: FxHashMap<Point, Vec<Point>>,
    prefixes: FxHashMap<Point, Vec<String>>,
}

impl RouterTree<'_> {
    /// A router that is not seen to be put anywhere is the root.
    fn prefixes_of_value(&mut self, facts: &mut Facts, value: Point) -> Vec<String> {
        let routers = self.routers.get(&value).into_iter().flatten();
        or_root(routers.flat_map(|&router| self.prefixes(facts, router)).collect())
    }

    fn prefixes(&mut self, facts: &mut Facts, router: Point) -> Vec<String> {
        if let Some(known) = self.prefixes.get(&router) {
            return known.clone();
        }
        self.prefixes.insert(router, Vec::new());
        let mut above = Vec::new();
        for at in self.mounts.get(&router).cloned().unwrap_or_default() {
            let Op::Mount(mount) = &facts.body(at.body)[at.node].op else { continue };
            let is_own = |value: NodeId| self.routers.get(&at.to(value)).is_some_and(|all| all.contains(&router));
            if !is_own(mount.parent) {
                let outer = self.prefixes_of_value(facts, at.to(mount.parent));
                above.extend(below(facts, &outer, mount.prefix.map(|prefix| at.to(prefix))));
            }
        }
        let own = if let Op::Router(Some(prefix)) = facts.body(router.body)[router.node].op {
            Some(router.to(prefix))
        } else {
            None
        };
        let all = or_root(below(facts, &or_root(above), own));
        self.prefixes.insert(router, all.clone());
        all
    }
}

/// A prefix that cannot be read is most often a setting that is empty.
fn below(facts: &mut Facts, outer: &[String], prefix: Option<Point>) -> Vec<String> {
    let spelt = prefix.map(|prefix| facts.spell_by_callers(prefix)).unwrap_or_default();
    let own = or_root(spelt.iter().map(|one| one.0.template.trim_start_matches(HOLE).to_owned()).collect());
    outer.iter().flat_map(|outer| own.iter().map(|own| joined(outer, own))).collect()
}

fn or_root(mut prefixes: Vec<String>) -> Vec<String> {
    prefixes.sort_unstable();
    prefixes.dedup();
    prefixes.truncate(MAX_PREFIXES);
    if prefixes.is_empty() { vec![String::new()] } else { prefixes }
}

fn joined(prefix: &str, path: &str) -> String {
    prefix
        .split('/')
        .chain(path.split('/'))
        .filter(|segment| !segment.is_empty())
        .flat_map(|segment| ["/", segment])
        .collect()
}
