//! Whether a request's address is an endpoint. How it ends decides, so the search follows its last piece.

use smol_str::SmolStr;

use super::state::Frame;
use super::{Goal, Hop, Path, Point, Question, Search, State};
use crate::body::{Body, NodeId, Op};
use crate::program::Namespace;
use crate::program::Resolution;
use crate::types::Field;

/// The text before and after the piece that is being followed. `Frame(0)` has none.
#[derive(Default)]
pub struct Frames(Vec<(SmolStr, SmolStr)>);

impl Frames {
    fn get(&self, Frame(number): Frame) -> (SmolStr, SmolStr) {
        self.0.get((number as usize).wrapping_sub(1)).cloned().unwrap_or_default()
    }

    fn number(&mut self, before: &str, after: &str) -> Frame {
        let known = self.0.iter().position(|frame| frame.0 == before && frame.1 == after);
        Frame(
            1 + known.unwrap_or_else(|| {
                self.0.push((before.into(), after.into()));
                self.0.len() - 1
            }) as u32,
        )
    }
}

impl Search<'_> {
    pub(super) fn address(&mut self, at: Point, frame: Frame, template: &str, holes: &[NodeId]) {
        let (before, after) = self.frames.get(frame);
        let own = template.split('?').next().unwrap_or_default().trim_end_matches('/');
        let (def, targets) = (&self.program.defs[at.within.def], self.query.targets);
        let around = [def.whole_text(), &self.program.files[def.name_span().file as usize].source.path];
        let last_hole = own.rsplit_once("{}").zip(holes.get(own.matches("{}").count().wrapping_sub(1)));
        let (before, after, hole) = match last_hole {
            Some(((start, ""), hole)) if !own.ends_with("}{}") => {
                (targets.endpoint_start(start), after.to_string(), hole)
            }
            Some(((_, ""), hole)) => ("", after.to_string(), hole),
            _ if !own.contains(char::is_alphanumeric) => return,
            _ if targets.is_endpoint(&format!("{before}{own}{after}"), around)
                && (after.is_empty() || targets.is_telling_base(own, around)) =>
            {
                return self.hit = Some(Hop::Address(at));
            }
            _ if after.is_empty() && targets.is_endpoint(own, around) => return self.hit = Some(Hop::Address(at)),
            // `{base}/messages` is an endpoint if the base ends in `/v1`.
            Some(((start, end), hole))
                if !has_own_path(start) && targets.is_endpoint_ending(&format!("{end}{after}")) =>
            {
                ("", format!("{end}{after}"), hole)
            }
            _ => return,
        };
        let goal = Goal::Address(self.frames.number(before, &after));
        self.follow(
            State { question: Question::Value(at.to(*hole)), path: Path::default(), goal, ..self.state() },
            None,
        );
    }

    /// `first + last`, or `first.join(last)`.
    pub(super) fn joined_address(&mut self, at: Point, body: &Body, first: NodeId, last: NodeId) {
        match (&body.nodes[last].op, self.state().goal) {
            (Op::Text(text), Goal::Address(frame)) if text.holes.is_empty() && !text.template.is_empty() => {
                let slash = if text.template.starts_with(['/', ':', '?']) { "" } else { "/" };
                self.address(at.to(last), frame, &format!("{{}}{slash}{}", text.template), &[first]);
            }
            _ => self.values(at, &[last], Path::default()),
        }
    }

    /// Asks the function that `#[serde(default = "..")]` names for a field.
    pub(super) fn serde_default(&mut self, field: Field) {
        let Some(function) = self.program.with_field(field, |field| field.default.clone()) else { return };
        for found in self.program.resolve(self.program.defs[field.shape.def].scope, &function, Namespace::Values) {
            if let Resolution::Def(def) = found {
                self.ask(Question::Value(self.result_of(crate::body::Instance::of(def))), self.state().path, None);
            }
        }
    }
}

/// In `{api}/channels/{id}/messages`, the last hole is no base: a path has begun before it.
fn has_own_path(start: &str) -> bool {
    let without_scheme = start.split_once("://").map_or(start, |(_, rest)| rest);
    without_scheme.split('/').skip(1).any(|segment| segment.contains(char::is_alphabetic) && segment != "api")
}

/// Whether a foreign call only puts an address into another form. Any other is given one to use it.
pub(super) fn keeps_address(names: &[SmolStr]) -> bool {
    let is_about = |words: &[&str]| names.iter().any(|name| words.contains(&name.to_lowercase().as_str()));
    let converts =
        |name: &SmolStr| ["from", "try_from", "to_", "into_", "as_"].iter().any(|start| name.starts_with(start));
    is_about(&["url", "uri"]) || (names.last().is_some_and(converts) && !names[0].starts_with("serde"))
}
