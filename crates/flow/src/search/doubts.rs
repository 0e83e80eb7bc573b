//! With no types to rule a path out, a loop over a tree or a key that is not known makes paths without end. Such questions
//! are put off until all others have been answered, and then get a share of steps, the likeliest first.
//! The sites with the smallest searches are served first, so that a tangle elsewhere does not decide their verdicts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ruling_ir::Op;
use rustc_hash::FxHashMap;

use super::Search;
use super::graph::StateId;
use super::paths::{ERROR, Path, Step};
use super::state::{HandleId, Question, State};
use crate::facts::{BodyId, Point};

/// A route with more is no evidence.
const MAX_GUESSES: u8 = 2;
/// How many long paths one value is asked for before further ones are put off.
const FEW_PATHS: usize = 8;
/// The same for short ones.
const MANY_PATHS: usize = 48;
/// Each site has so many besides, since all of them go through a client or a store that the whole program shares.
const OWN_PATHS: usize = 2;
const SHORT_PATH: usize = 2;
/// A guess is as unlikely as a path that is longer by so many steps.
const STEPS_PER_DOUBT: usize = 3;
const SHARE_OF_STEPS: usize = 100_000;
const AT_ONCE: usize = 64;
/// Sites that have had fewer questions than this are served together.
const SMALL_SEARCH: usize = 1000;
/// A function that has had more is a bundled library or its like, and further ones are put off.
const QUESTIONS_IN_BODY: usize = 12_000;

/// How many questions one site gets in code with types that lies beyond a boundary, the nearest first.
const QUESTIONS_BEYOND: usize = 2000;

type Sought = (Path, Option<HandleId>);

pub struct Doubts {
    pub share: usize,
    /// Whether the sites are in code with no types, so that any with types lies beyond a boundary.
    pub is_from_dynamic: bool,
    /// How many questions each has had there.
    beyond: FxHashMap<u32, usize>,
    dropped: Vec<StateId>,
    in_bodies: FxHashMap<BodyId, usize>,
    /// By the site that first led to them.
    put_off: BTreeMap<u32, BinaryHeap<Reverse<(usize, StateId)>>>,
    /// What each value has been asked for at once, and by which site. The long paths are apart from the short.
    sought: FxHashMap<(Point, usize), Vec<(Sought, u32)>>,
    /// The size of the graph at which their share is used up.
    limit: Option<usize>,
}

impl Default for Doubts {
    fn default() -> Self {
        Self {
            share: SHARE_OF_STEPS,
            is_from_dynamic: false,
            beyond: FxHashMap::default(),
            dropped: Vec::new(),
            in_bodies: FxHashMap::default(),
            put_off: BTreeMap::new(),
            sought: FxHashMap::default(),
            limit: None,
        }
    }
}

impl Search<'_, '_, '_> {
    pub(super) fn guessing(&mut self, is_guess: bool, ask: impl FnOnce(&mut Self)) {
        self.new_guesses += u8::from(is_guess);
        ask(self);
        self.new_guesses -= u8::from(is_guess);
    }

    /// The count to ask a state with, which is that of the same question if it has been asked with fewer.
    pub(super) fn fewest_guesses(&self, state: State) -> Option<u8> {
        let is_known = |&guesses: &u8| self.graph.find(&State { guesses, ..state }).is_some();
        (state.guesses <= MAX_GUESSES).then(|| (0..state.guesses).find(is_known).unwrap_or(state.guesses))
    }

    /// Puts the current state off, if it is doubtful and has not been before.
    pub(super) fn is_put_off(&mut self) -> bool {
        let State { question, path, guesses, .. } = self.state();
        if self.is_far_beyond_boundary(question) {
            self.doubts.dropped.push(self.current);
            return true;
        }
        let (at, handle) = match question {
            Question::Origin(at) => (at, None),
            Question::Uses(at, handle) => (at, Some(handle)),
            _ => return false,
        };
        if !self.facts.is_dynamic(at.body) || self.graph.was_put_off(self.current) {
            return false;
        }
        let within = handle.map_or(Path::WHOLE, |handle| self.handles[handle.0 as usize].within);
        let depth = self.paths.depth(path) + self.paths.depth(within);
        // Requests are followed back to their senders last, since that takes a survey of them all.
        let is_far = self.query.seeks_prose()
            && !self.seeks_people
            && matches!(self.facts.body(at.body)[at.node].op, Op::Incoming);
        let doubts = usize::from(guesses)
            + self.repeats(path)
            + self.repeats(within)
            + usize::from(is_far)
            + self.doubts_of_error(path);
        let asked = self.doubts.in_bodies.entry(at.body).or_default();
        *asked += 1;
        if doubts == 0
            && *asked <= QUESTIONS_IN_BODY
            && self.has_room(at, (path, handle), if depth <= SHORT_PATH { MANY_PATHS } else { FEW_PATHS })
        {
            return false;
        }
        self.graph.put_off(self.current);
        let of_site = self.doubts.put_off.entry(self.graph.owner(self.current)).or_default();
        of_site.push(Reverse((depth + doubts * STEPS_PER_DOUBT, self.current)));
        true
    }

    /// A server's settings or state lead to all of it, and are no reason to give a page's site up.
    fn is_far_beyond_boundary(&mut self, question: Question) -> bool {
        let is_typed =
            matches!(question, Question::Field(..)) || question.body().is_some_and(|body| !self.facts.is_dynamic(body));
        let is_beyond = self.query.seeks_prose() && self.doubts.is_from_dynamic && is_typed && self.goal().is_value();
        is_beyond && {
            let asked = self.doubts.beyond.entry(self.graph.owner(self.current)).or_default();
            *asked += 1;
            *asked > QUESTIONS_BEYOND
        }
    }

    fn has_room(&mut self, at: Point, sought: Sought, room: usize) -> bool {
        let is_telling = |step: &Step| *step == ERROR || matches!(step, Step::Field(field) if field.is_named());
        let is_about_error = self.paths.steps(sought.0).map(|step| step.0).find(is_telling) == Some(ERROR);
        let (known, site) = (self.doubts.sought.entry((at, room)).or_default(), self.graph.owner(self.current));
        if known.iter().any(|one| one.0 == sought) {
            return true;
        }
        let own = known.iter().filter(|one| one.1 == site);
        let fits = known.len() < room || (own.count() < OWN_PATHS && !is_about_error);
        known.extend(fits.then_some((sought, site)));
        fits
    }

    /// Anything may throw, and what is thrown seldom has a record in it.
    fn doubts_of_error(&self, path: Path) -> usize {
        let is_deep = self.paths.steps(path).any(|(step, rest)| step == ERROR && self.paths.depth(rest) > 1);
        if is_deep { usize::from(MAX_GUESSES) } else { 0 }
    }

    /// Makes the questions that were never taken up count as unanswered. False if there is none.
    pub(super) fn give_up_doubts(&mut self) -> bool {
        let left = self.doubts.put_off.values().flatten().map(|one| one.0.1).chain(self.doubts.dropped.iter().copied());
        left.map(|id| self.graph.set_aside(id)).count() > 0
    }

    /// Lists may lie in lists, as long as something else lies between them.
    fn repeats(&self, path: Path) -> usize {
        let is_same = |one, other| match (one, other) {
            (Step::Field(one), Step::Field(other)) => one.name == other.name,
            _ => one == other,
        };
        let is_repeated = |&(step, rest): &(Step, Path)| match step {
            Step::Field(field) if field.is_element() && !field.is_computed() => {
                self.paths.steps(rest).take(2).filter(|later| is_same(later.0, step)).count() == 2
            }
            // A map in a map, or JSON in JSON, is no sign of a cycle.
            Step::Decoded => self.paths.steps(rest).filter(|later| later.0 == step).count() >= 2,
            Step::Field(field) if field.is_computed() => {
                self.paths.steps(rest).filter(|later| is_same(later.0, step)).count() >= 2
            }
            // What a call gives is another value, whose fields may be named as those on the way to the call are.
            Step::Field(_) => {
                let mut before_call =
                    self.paths.steps(rest).take_while(|later| !matches!(later.0, Step::Result(Some(_))));
                before_call.any(|later| is_same(later.0, step))
            }
            _ => self.paths.steps(rest).any(|later| is_same(later.0, step)),
        };
        if self.paths.depth(path) <= 2 * SHORT_PATH { 0 } else { self.paths.steps(path).filter(is_repeated).count() }
    }

    /// False if none is left, or their share is used up.
    pub(super) fn take_up_doubts(&mut self) -> bool {
        let Doubts { put_off, limit, share, .. } = &mut self.doubts;
        let fewest = put_off.keys().map(|&site| self.graph.owned_by(site)).min();
        let has_steps = self.graph.size() < *limit.get_or_insert(self.graph.size() + *share);
        let Some(fewest) = fewest.filter(|&fewest| has_steps || fewest < SMALL_SEARCH) else { return false };
        put_off.retain(|&site, questions| {
            if self.graph.owned_by(site) < SMALL_SEARCH.max(if has_steps { 2 * fewest } else { 0 }) {
                for Reverse((_, id)) in std::iter::from_fn(|| questions.pop()).take(AT_ONCE) {
                    self.graph.set_aside(id);
                    self.graph.ask_again(id);
                }
            }
            !questions.is_empty()
        });
        true
    }
}
