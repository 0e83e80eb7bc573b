//! The path of a request, that of a route, and whether they meet.

use std::fmt;

use super::spelling::HOLE;

const LOCAL_HOSTS: [&str; 4] = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"];
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Method(&'static str);

impl Method {
    pub const GET: Self = Self(METHODS[0]);
    pub const POST: Self = Self(METHODS[1]);

    pub fn all() -> impl Iterator<Item = &'static str> {
        METHODS.into_iter()
    }

    pub fn named(name: &str) -> Option<Self> {
        METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(name.trim_start_matches('$'))).map(Self)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0)
    }
}

/// In the order of how much each matches.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Literal(String),
    Parameter,
    /// Any number of them.
    Rest,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoutePath(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestPath {
    /// Whether it starts with something that is not known, which may hold more than an origin.
    has_base: bool,
    segments: Vec<Segment>,
}

/// How well a route fits a request. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    is_ending: bool,
    /// What each of the route's segments is.
    segments: Vec<u8>,
}

impl RoutePath {
    /// Reads the notation of any router: `:id`, `{id}`, `[id]`, `<id>`, `$id`, and their forms for a rest.
    pub fn new(template: &str) -> Self {
        let segment = |text: &str| match text {
            _ if text.starts_with('*')
                || text == "$"
                || ["[...", "{*", "..>", ":.*", "{.*", "(.*)"].iter().any(|mark| text.contains(mark)) =>
            {
                Segment::Rest
            }
            _ if text.starts_with([':', '$']) || text.contains(['{', '[', '<']) => Segment::Parameter,
            _ => Segment::Literal(text.to_owned()),
        };
        Self(template.split('/').filter(|text| !text.is_empty()).map(segment).collect())
    }

    pub fn last_word(&self) -> Option<&str> {
        self.0
            .iter()
            .rev()
            .find_map(|segment| if let Segment::Literal(word) = segment { Some(word.as_str()) } else { None })
    }

    pub fn fit(&self, request: &RequestPath) -> Option<Fit> {
        let fits = |route: &[Segment]| {
            let is_open = route.last() == Some(&Segment::Rest);
            let fixed = &route[..route.len() - usize::from(is_open)];
            let meets = |(own, asked): (&Segment, &Segment)| !matches!(own, Segment::Literal(_)) || own == asked;
            // What takes any path at all shows a page or an error.
            fixed.iter().any(|segment| matches!(segment, Segment::Literal(_)))
                && (fixed.len() == request.segments.len() || (is_open && fixed.len() < request.segments.len()))
                && fixed.iter().zip(&request.segments).all(meets)
        };
        let start = (0..if request.has_base { self.0.len() } else { 1 }).find(|&start| fits(&self.0[start..]))?;
        let rank = |segment: &Segment| u8::from(*segment >= Segment::Parameter) + u8::from(*segment == Segment::Rest);
        Some(Fit { is_ending: start > 0, segments: self.0[start..].iter().map(rank).collect() })
    }

    pub fn is_exactly(&self, request: &RequestPath) -> bool {
        !self.takes_rest() && self.0.len() == request.segments.len()
    }

    pub fn takes_rest(&self) -> bool {
        self.0.last() == Some(&Segment::Rest)
    }
}

impl RequestPath {
    /// `None` for a third party's.
    pub fn new(template: &str) -> Option<Self> {
        let address = template.split(['?', '#']).next().unwrap_or_default();
        let path = match address.split_once("://").map(|parts| parts.1).or(address.strip_prefix("//")) {
            Some(rest) => {
                let (origin, path) = rest.split_once('/').unwrap_or((rest, ""));
                let is_local = LOCAL_HOSTS.iter().any(|host| origin.starts_with(host))
                    || (origin.starts_with(HOLE) && !origin.contains('.'));
                is_local.then_some(path)?
            }
            None => address,
        };
        let (has_base, path) = (path.starts_with(HOLE), path.trim_start_matches(HOLE));
        // What is added to the last word is a query.
        let path = path.strip_suffix(HOLE).filter(|start| !start.ends_with(['/', '-', '_', '.'])).unwrap_or(path);
        let segment =
            |text: &str| if text.contains(HOLE) { Segment::Parameter } else { Segment::Literal(text.to_owned()) };
        Some(Self {
            has_base,
            segments: path.split('/').filter(|text| !matches!(*text, "" | ".")).map(segment).collect(),
        })
    }

    pub fn words(&self) -> usize {
        self.segments.iter().filter(|segment| matches!(segment, Segment::Literal(_))).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(route: &str, request: &str) -> Option<Fit> {
        RoutePath::new(route).fit(&RequestPath::new(request)?)
    }

    #[test]
    fn a_request_meets_its_route_in_any_notation_and_not_its_neighbour() {
        for route in [
            "/api/chats/:id/title",
            "/api/chats/{id}/title/",
            "api/chats/[id]/title",
            "/api/chats/<id>/title",
            "/api/*",
        ] {
            for request in
                ["/api/chats/{}/title", "http://localhost:3000/api/chats/7/title?a={}", "{}/api/chats/{}/title{}"]
            {
                assert!(fit(route, request).is_some(), "{route} {request}");
            }
            assert!(fit(route, "https://example.com/api/chats/7/title").is_none());
        }
        assert!(fit("/api/chats/:id/title", "/api/chats/{}/name").is_none());
        assert!(fit("/api/chats/new", "/api/chats/{}").is_none());
        assert!(fit("*", "/api/chats").is_none());
    }

    #[test]
    fn an_unknown_base_may_hold_a_prefix_and_the_closest_route_wins() {
        assert!(fit("/api/chats", "{}/chats").is_some() && fit("/api/chats", "/chats").is_none());
        assert!(fit("/chats", "{}/chats") < fit("/api/chats", "{}/chats"));
        assert!(fit("/chats/new", "/chats/new") < fit("/chats/:id", "/chats/new"));
    }
}
