//! Whether a request's address is an endpoint. How it ends decides, so the search follows its last piece.

use indexmap::IndexSet;
use ruling_ir::{Body, NodeId, Op, Reach, Request, Text};
use rustc_hash::FxBuildHasher;

use super::Search;
use super::paths::{Goal, Surroundings};
use super::trace::{Hit, Hop};
use crate::Endpoint;
use crate::facts::Point;

/// The text before and after the piece that is being followed.
pub struct KnownSurroundings(IndexSet<(String, String), FxBuildHasher>);

impl Default for KnownSurroundings {
    fn default() -> Self {
        Self(IndexSet::from_iter([Default::default()]))
    }
}

impl Search<'_, '_, '_> {
    pub(super) fn request(&mut self, at: Point, body: &Body, request: &Request) {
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
            let address = self.paths.whole(Goal::Address(Surroundings::default()));
            self.value(at.to(request.address), address, Some(Hop::Request(at)));
        } else if let Some(call) = body.call(request.call) {
            self.ends_at(at.to(request.call), call);
        }
    }

    pub(super) fn address(&mut self, at: Point, Surroundings(known): Surroundings, Text { template, holes }: &Text) {
        let (before, after) = self.surroundings.0[known as usize].clone();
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
                return self.graph.hit(self.current, Hit::Address(at));
            }
            _ if after.is_empty() && targets.is_endpoint(own, around) => {
                return self.graph.hit(self.current, Hit::Address(at));
            }
            // `{base}/messages` is an endpoint if the base ends in `/v1`.
            Some(((start, end), hole))
                if !has_own_path(start) && targets.is_endpoint_ending(&format!("{end}{after}")) =>
            {
                ("", format!("{end}{after}"), hole)
            }
            _ => return,
        };
        let known = self.surroundings.0.insert_full((before.to_owned(), after)).0;
        let path = self.paths.whole(Goal::Address(Surroundings(known as u32)));
        self.value(at.to(*hole), path, None);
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
        && matches!(body[body.frame.result].kind, ruling_ir::Kind::Text | ruling_ir::Kind::Scalar)
}
