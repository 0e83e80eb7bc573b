//! What is known of the ends of a project's boundaries. It is worked out when a search first needs it, and is the same
//! for every lint.
//!
//! `spelling` reads an address, `offers` puts routes together, and `paths` matches requests with them.

mod chains;
mod listing;
mod offers;
mod paths;
mod spelling;
mod tables;

pub(crate) use chains::Chains;
use indexmap::IndexSet;
pub(crate) use listing::label;
pub use listing::{Crossings, JoinedRequest, Served};
pub(crate) use offers::{OfferId, Offered, Routers};
use paths::RoutePath;
pub(crate) use paths::{Method, RequestPath};
use ruling_ir::{Boundary, FunctionId, Name, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub(crate) use spelling::{HOLE, Hole, Spelling};
pub(crate) use tables::table_key;

use crate::Facts;
use crate::facts::Point;

/// Offers that are looked for together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Group {
    All(Boundary),
    /// By its key.
    Table(Name),
}

/// A request under one of its addresses.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Sent {
    pub request: Point,
    /// Where its address is written.
    pub at: Point,
    /// The outermost call of a wrapper that the address went through.
    pub wrapper: Option<Point>,
    pub label: Name,
    pub offers: Vec<OfferId>,
    pub is_for_third_party: bool,
}

#[derive(Default)]
pub(crate) struct Boundaries {
    offers: Vec<Offered>,
    groups: FxHashMap<Group, Vec<OfferId>>,
    /// The routes that are known by their files' places, and are read when a request fits them.
    unread_routes: Vec<(FunctionId, RoutePath)>,
    /// Those that are named in capitals, as the text of a statement is.
    constants: Option<Vec<FunctionId>>,
    /// The functions that may write to any table.
    writers: Option<Vec<ruling_ir::Shortlist>>,
    /// The requests that have been followed to their offers.
    pub sent: IndexSet<Sent, FxBuildHasher>,
    /// The kinds of boundary whose requests are all among those. With a word, those of proxies that have it.
    pub surveyed: Vec<(Boundary, Option<Name>)>,
}

impl std::ops::Index<OfferId> for Boundaries {
    type Output = Offered;

    fn index(&self, id: OfferId) -> &Offered {
        &self.offers[id.0 as usize]
    }
}

impl Boundaries {
    pub fn has(&self, group: Group) -> bool {
        self.groups.contains_key(&group)
    }

    pub fn add(&mut self, group: Group, offers: impl IntoIterator<Item = Offered>) {
        let first = self.offers.len() as u32;
        self.offers.extend(offers);
        self.groups.entry(group).or_default().extend((first..self.offers.len() as u32).map(OfferId));
    }

    pub fn of(&self, group: Group) -> impl Iterator<Item = (OfferId, &Offered)> {
        self.groups.get(&group).into_iter().flatten().map(|&id| (id, &self[id]))
    }

    pub fn at(&self, boundary: Boundary) -> impl Iterator<Item = (OfferId, &Offered)> {
        self.of(Group::All(boundary))
    }
}

impl Facts<'_> {
    /// The name of the function that answers, if it has one.
    pub(crate) fn handler_name(&mut self, id: OfferId) -> Option<String> {
        const MAX_STEPS: usize = 16;
        let at = self.boundaries[id].at;
        let body = self.body(at.body);
        let Op::Offer(offer) = &body[at.node].op else { return None };
        let Some(handler) = offer.handler else {
            return Some(self.front.qualified_name(self.function(at.body)).with_module());
        };
        let earlier = |&node: &_| match &body[node].op {
            Op::Pass(inner) | Op::Part(inner, _) => Some(*inner),
            // A function that is used as a value is a closure that stands where its name does.
            Op::Closure(frame) => {
                body.calls().find(|call| call.0 >= frame.first && body[call.0].at == body[node].at).map(|call| call.0)
            }
            _ => None,
        };
        let function = match &body[std::iter::successors(Some(handler), earlier).take(MAX_STEPS).last()?].op {
            Op::Static(value) => *value,
            Op::Call(call) => *call.functions().first()?,
            _ => return None,
        };
        Some(self.front.qualified_name(function).with_module())
    }
}
