//! The text of an address, as far as the code plainly shows it. This reads forward through no handle and back through no
//! caller, so it is quick. What it leaves open, the search follows.

use ruling_ir::{Effect, Field, Kind, Meeting, NodeId, Op, Sharing, Side};

use crate::Facts;
use crate::facts::Point;

pub const HOLE: &str = "{}";
const MAX_STEPS: usize = 400;
const MAX_DEPTH: usize = 100;
const MAX_ALTERNATIVES: usize = 8;
const MAX_LENGTH: usize = 512;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spelling {
    /// With `{}` for each hole.
    pub template: String,
    pub holes: Vec<Hole>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hole {
    /// The value here, which comes from elsewhere in the project.
    Open(Point),
    Unknown,
}

impl Spelling {
    pub fn of(text: &str) -> Self {
        Self { template: text.to_owned(), holes: Vec::new() }
    }

    pub fn hole(hole: Hole) -> Self {
        Self { template: HOLE.to_owned(), holes: vec![hole] }
    }

    pub fn then(mut self, next: &Self) -> Self {
        self.template += &next.template;
        self.holes.extend(&next.holes);
        self
    }

    pub fn with(&self, hole: usize, filling: &Self) -> Self {
        let (mut filled, at) = (self.clone(), self.template.match_indices(HOLE).nth(hole).map_or(0, |found| found.0));
        filled.template.replace_range(at..at + HOLE.len(), &filling.template);
        filled.holes.splice(hole..=hole, filling.holes.iter().copied());
        filled
    }

    pub fn is_open(&self) -> bool {
        self.holes.iter().any(|hole| matches!(hole, Hole::Open(_)))
    }

    pub fn text(&self) -> Option<&str> {
        self.holes.is_empty().then_some(&self.template)
    }

    pub fn is_too_long(&self) -> bool {
        self.template.len() > MAX_LENGTH
    }
}

/// A function that is being read.
#[derive(Clone, Copy)]
struct Frame<'c> {
    /// The call of it, and the frame that this is in.
    caller: Option<(Point, &'c Frame<'c>)>,
    /// Whether what cannot be read in it is left open.
    is_start: bool,
}

struct Speller<'f, 'a> {
    facts: &'f mut Facts<'a>,
    steps: usize,
    depth: usize,
}

impl Facts<'_> {
    /// Each text that a value may be. None if it is nothing.
    pub(crate) fn spell(&mut self, at: Point) -> Vec<Spelling> {
        self.spell_under(at, &[])
    }

    /// The same when its function is called by way of these calls, the innermost first.
    pub(crate) fn spell_under(&mut self, at: Point, calls: &[Point]) -> Vec<Spelling> {
        fn within(speller: &mut Speller, at: Point, calls: &[Point], outer: &Frame) -> Option<Vec<Spelling>> {
            let Some((&call, inner)) = calls.split_last() else { return speller.text(at, outer) };
            within(speller, at, inner, &Frame { caller: Some((call, outer)), is_start: true })
        }
        let start = Frame { caller: None, is_start: true };
        within(&mut Speller { facts: self, steps: 0, depth: 0 }, at, calls, &start).unwrap_or_default()
    }

    /// The same for a field of a value. None if that cannot be read.
    pub(crate) fn spell_field(&mut self, at: Point, field: Field) -> Vec<Spelling> {
        let start = Frame { caller: None, is_start: true };
        Speller { facts: self, steps: 0, depth: 0 }.value(at, &[field], &start).unwrap_or_default()
    }
}

impl Speller<'_, '_> {
    fn text(&mut self, at: Point, frame: &Frame) -> Option<Vec<Spelling>> {
        self.value(at, &[], frame).or_else(|| frame.is_start.then(|| vec![Spelling::hole(Hole::Open(at))]))
    }

    fn part(&mut self, at: Point, fields: &[Field], frame: &Frame) -> Option<Vec<Spelling>> {
        if fields.is_empty() { self.text(at, frame) } else { self.value(at, fields, frame) }
    }

    /// `fields` lead into the value, the outermost last. `None` if sight is lost.
    fn value(&mut self, at: Point, fields: &[Field], frame: &Frame) -> Option<Vec<Spelling>> {
        (self.steps < MAX_STEPS && self.depth < MAX_DEPTH).then_some(())?;
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let spelt = self.node(at, fields, frame);
        self.depth -= 1;
        spelt
    }

    fn node(&mut self, at: Point, fields: &[Field], frame: &Frame) -> Option<Vec<Spelling>> {
        let (body, unknown) = (self.facts.body(at.body), || Some(vec![Spelling::hole(Hole::Unknown)]));
        match &body[at.node].op {
            Op::Constant(Some(variant)) if fields.is_empty() => Some(vec![Spelling::of(variant)]),
            _ if matches!(body[at.node].kind, Kind::Scalar | Kind::Token) => unknown(),
            Op::Constant(_) | Op::Wrap(Side::Error, _) => Some(Vec::new()),
            Op::Text(_) | Op::Closure(_) if !fields.is_empty() => Some(Vec::new()),
            Op::Text(text) => self.filled(at, &text.template, &text.holes, frame),
            Op::Cell(_, Sharing::Shared | Sharing::Boxed) => None,
            Op::Pass(inner)
            | Op::Copy(inner)
            | Op::Convert(inner)
            | Op::Open(inner)
            | Op::Content(inner)
            | Op::NoFunction(inner)
            | Op::Show(inner, _)
            | Op::Cell(inner, _)
            | Op::Wrap(_, inner)
            | Op::Unwrap(Side::Success, inner)
            | Op::Returned { value: inner, .. } => self.value(at.to(*inner), fields, frame),
            Op::Choice(choice) => self.value(at.to(choice.any_arm), fields, frame),
            Op::Merge(all) => self.any(all.iter().map(|&one| (at.to(one), fields)), frame),
            Op::Part(whole, field) => self.value(at.to(*whole), &[fields, &[*field]].concat(), frame),
            Op::Build(build) => {
                let Some((wanted, rest)) = fields.split_last() else {
                    // A route may have a list of paths, or of methods.
                    let is_list = build.fields.iter().all(|given| given.0.is_element()) && !build.fields.is_empty();
                    return if is_list {
                        self.any(build.fields.iter().map(|given| (at.to(given.1), fields)), frame)
                    } else {
                        unknown()
                    };
                };
                let meeting = |given: &(Field, NodeId)| wanted.meets(given.0);
                let given =
                    build.fields.iter().filter(|given| matches!(meeting(given), Meeting::Same | Meeting::Perhaps));
                let others = build.rest.filter(|_| build.fields.iter().all(|given| meeting(given) != Meeting::Same));
                self.any(
                    given.map(|given| (at.to(given.1), rest)).chain(others.map(|other| (at.to(other), fields))),
                    frame,
                )
            }
            Op::Write(write) => match (write.field, fields.split_last()) {
                (Some(field), Some((wanted, rest))) if wanted.meets(field) == Meeting::Same => {
                    self.part(at.to(write.value), rest, frame)
                }
                (None, _) if !write.keeps_old => self.value(at.to(write.value), fields, frame),
                _ => self.value(at.to(write.place), fields, frame),
            },
            Op::Parameter { closure: None, index } => {
                let (call, outer) = frame.caller?;
                let argument = self.facts.body(call.body).call(call.node)?.arguments.get(usize::from(*index)).copied();
                argument.map_or(Some(Vec::new()), |argument| self.part(call.to(argument.value), fields, outer))
            }
            Op::Static(value) => self.result(*value, fields, &Frame { caller: None, is_start: false }),
            Op::Call(call) if let ([callee], Effect::Body) = (call.functions(), call.effect) => {
                self.result(*callee, fields, &Frame { caller: Some((at, frame)), is_start: false })
            }
            // What a row keeps under such a name, no library has.
            Op::Foreign(_) | Op::Request(_) if fields.iter().any(|field| field.name.starts_with('$')) => {
                Some(Vec::new())
            }
            Op::Call(call) if call.effect == Effect::Body => None,
            Op::Foreign(_)
            | Op::Call(_)
            | Op::Blend(_)
            | Op::Closure(_)
            | Op::Request(_)
            | Op::Incoming
            | Op::Router(_) => unknown(),
            _ => None,
        }
    }

    fn result(&mut self, function: ruling_ir::FunctionId, fields: &[Field], frame: &Frame) -> Option<Vec<Spelling>> {
        let body = self.facts.id(function);
        self.value(Point { body, node: self.facts.body(body).frame.result }, fields, frame)
    }

    fn any<'p>(&mut self, parts: impl Iterator<Item = (Point, &'p [Field])>, frame: &Frame) -> Option<Vec<Spelling>> {
        let mut all = Vec::new();
        for (at, fields) in parts {
            for spelling in self.part(at, fields, frame)? {
                all.extend((!all.contains(&spelling)).then_some(spelling));
            }
        }
        // A setting's default is what it is like.
        if all.len() > 1 {
            all.retain(|one| *one != Spelling::hole(Hole::Unknown));
        }
        Some(all).filter(|all| all.len() <= MAX_ALTERNATIVES)
    }

    fn filled(&mut self, at: Point, template: &str, holes: &[NodeId], frame: &Frame) -> Option<Vec<Spelling>> {
        let mut pieces = template.splitn(holes.len() + 1, HOLE).map(|piece| Spelling::of(&piece.replace(HOLE, "{ }")));
        let mut all = vec![pieces.next()?];
        for (&hole, piece) in holes.iter().zip(pieces) {
            // A query is no part of an address, and may be long to read.
            if all.iter().all(|start| start.template.contains('?')) {
                break;
            }
            let mut fillings = self.text(at.to(hole), frame)?;
            match fillings.len() {
                0 => fillings.push(Spelling::default()),
                count if count * all.len() > MAX_ALTERNATIVES => fillings = vec![Spelling::hole(Hole::Unknown)],
                _ => {}
            }
            all = all
                .iter()
                .flat_map(|start| fillings.iter().map(|filling| start.clone().then(filling).then(&piece)))
                .collect();
            all.retain(|one| !one.is_too_long());
        }
        Some(all)
    }
}
