//! The ends of the boundaries, for a reader who wants to see where sight ends.

use ruling_ir::Boundary;
use ruling_source::Place;

use super::OfferId;
use crate::facts::Point;
use crate::targets::Roles;
use crate::{Facts, Query, search};

/// The kinds whose ends are found by address.
const LISTED: [Boundary; 3] = [Boundary::Http, Boundary::Command, Boundary::Event];

#[derive(Default)]
pub struct Crossings {
    pub routes: Vec<Served>,
    pub requests: Vec<JoinedRequest>,
}

/// A route, a command, or an event where it is emitted.
#[derive(Clone)]
pub struct Served {
    pub at: Place,
    pub address: String,
    pub handler: Option<String>,
}

/// A request, a call of a command, or a listener.
pub struct JoinedRequest {
    pub at: Place,
    pub address: String,
    /// Empty where sight ends.
    pub routes: Vec<Served>,
    pub is_for_third_party: bool,
}

impl Facts<'_> {
    pub fn crossings(&mut self, query: Query) -> Crossings {
        let mut roles = Roles::new(self.front, query);
        LISTED.into_iter().for_each(|boundary| search::survey_all(self, &mut roles, query, boundary));
        let offers: Vec<_> =
            LISTED.into_iter().flat_map(|boundary| self.boundaries.at(boundary)).map(|one| one.0).collect();
        let mut routes: Vec<_> = offers.into_iter().map(|id| self.served(id)).collect();
        routes.sort_by(|one, other| (one.at.key(), &one.address).cmp(&(other.at.key(), &other.address)));
        routes.dedup_by(|one, other| (one.at.key(), &one.address) == (other.at.key(), &other.address));
        let mut requests = Vec::new();
        for sent in self.boundaries.sent.clone() {
            let routes = sent.offers.iter().map(|&id| self.served(id)).collect();
            let (at, address) = (self.place_of(sent.wrapper.unwrap_or(sent.at)), sent.label.to_string());
            requests.push(JoinedRequest { at, address, routes, is_for_third_party: sent.is_for_third_party });
        }
        // One request may have several spellings, and sight ends only if none of them is joined.
        requests.sort_by(|one, other| {
            (line(one), one.routes.is_empty(), &one.address).cmp(&(
                line(other),
                other.routes.is_empty(),
                &other.address,
            ))
        });
        requests.dedup_by(|later, first| {
            line(later) == line(first) && (later.routes.is_empty() || later.address == first.address)
        });
        Crossings { routes, requests }
    }

    fn served(&mut self, id: OfferId) -> Served {
        let offered = &self.boundaries[id];
        let at = self.place_of(*offered.via.last().unwrap_or(&offered.at));
        Served { at, address: self.offer_label(id), handler: self.handler_name(id) }
    }

    pub(crate) fn offer_label(&self, id: OfferId) -> String {
        let offered = &self.boundaries[id];
        let boundary = match &self.body(offered.at.body)[offered.at.node].op {
            ruling_ir::Op::Offer(offer) => offer.boundary,
            _ => Boundary::Http,
        };
        label(boundary, &offered.methods, &offered.address)
    }

    fn place_of(&self, at: Point) -> Place {
        self.front.place(self.body(at.body)[at.node].at)
    }
}

fn line(request: &JoinedRequest) -> (&str, usize) {
    (request.at.path(), request.at.line())
}

/// What a reader knows an end by.
pub(crate) fn label(boundary: Boundary, methods: &[super::Method], address: &str) -> String {
    match boundary {
        Boundary::Http => {
            let methods = methods.iter().map(ToString::to_string).collect::<Vec<_>>().join("|");
            let path = address.split('?').next().filter(|path| !path.is_empty()).unwrap_or("/");
            format!("{} {path}", if methods.is_empty() { "ANY" } else { &methods })
        }
        Boundary::Command => format!("command {address}"),
        Boundary::Event => format!("event {address}"),
        Boundary::Table => format!("table {address}"),
        Boundary::Storage => format!("stored key {address}"),
        Boundary::Page => format!("page {address}"),
    }
}
