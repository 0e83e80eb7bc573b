//! The search answers all that it can, and then has the functions that it is waiting for lowered at once.

use ruling_ir::Used;

use super::graph::StateId;
use super::state::Question;
use super::{Decision, Journey, Outcome, Search, Start};
use crate::facts::{Need, Users};

/// Each function on a journey takes a round to find and a round to lower, at most.
const ROUNDS_PER_FUNCTION: usize = 2;
const STEPS_AT_ONCE: usize = 50_000;
/// In a larger search, putting questions off costs more than it saves.
const CALLEES_FIRST_BELOW: usize = 50_000;

impl<'a> Search<'_, '_, 'a> {
    pub(super) fn run(&mut self, starts: &[&Start], longest: Option<Journey>) -> Decision {
        self.max_hand_overs = longest.map(|journey| journey.hand_overs);
        self.doubts.is_from_dynamic = starts
            .iter()
            .all(|start| start.is_dynamic(self.facts) && !matches!(start, Start::Place(_) | Start::Sent(_)));
        let roots: Vec<_> = starts.iter().zip(0..).map(|(start, number)| self.begin(start, number)).collect();
        let mut open: Vec<_> = (0..starts.len()).collect();
        // Going over the whole graph is paid for by its growth since the last time.
        let mut size_when_pruned = 0;
        let mut round = 0;
        let last_round = longest.map_or(usize::MAX, |journey| journey.functions * ROUNDS_PER_FUNCTION);
        while self.graph.size() <= self.query.max_steps {
            // A long round is broken off, so that it does not go on for sites that have been decided.
            let size = self.graph.size() + self.graph.size() / 4 + STEPS_AT_ONCE;
            let is_complete = rayon::in_place_scope(|threads| self.answer_up_to(size, threads));
            if is_complete && (round >= last_round || (self.waiting.is_empty() && !self.take_up_doubts())) {
                break;
            }
            if self.graph.size() >= size_when_pruned + size_when_pruned / 8 + open.len() / 8 {
                let count = open.len();
                open.retain(|&site| self.stays_open(starts[site], roots[site], round));
                if open.len() < count {
                    self.graph.want_only(open.iter().map(|&site| roots[site]));
                }
                size_when_pruned = self.graph.size();
            }
            let (has_waited, mut waiting) = (!self.waiting.is_empty(), std::mem::take(&mut self.waiting));
            waiting.retain(|&(id, _)| self.graph.is_wanted(id));
            // Finding all users of a thing reads far more than one callee does, which may yet decide the site.
            let is_body = |one: &(StateId, Need)| matches!(one.1, Need::Body(_));
            if longest.is_none() && self.graph.size() < CALLEES_FIRST_BELOW && waiting.iter().any(is_body) {
                (waiting, self.waiting) = waiting.into_iter().partition(is_body);
            }
            self.facts.meet(waiting.iter().map(|one| one.1));
            self.meet_surveys(waiting.iter().map(|one| one.1));
            waiting.into_iter().for_each(|(id, _)| self.graph.ask_again(id));
            round += usize::from(is_complete && has_waited);
        }
        let mut outcomes = self.outcomes(starts, &roots, longest);
        if self.graph.size() > self.query.max_steps {
            let unfinished = self.graph.unfinished();
            open.retain(|&site| matches!(outcomes[site], Outcome::Clean) && unfinished.contains(&roots[site]));
            open.into_iter().for_each(|site| outcomes[site] = Outcome::Undecided);
        }
        if self.give_up_doubts() {
            let unfinished = self.graph.unfinished();
            let clean = outcomes.iter_mut().zip(&roots).filter(|one| matches!(one.0, Outcome::Clean));
            clean.filter(|one| unfinished.contains(one.1)).for_each(|one| *one.0 = Outcome::CleanInPart);
        }
        let watched = self.watched.iter().filter(|one| self.graph.distance(one.1).is_some()).map(|one| one.0);
        Decision { outcomes, watched: watched.chain(self.reached.iter().copied()).collect() }
    }

    fn stays_open(&self, start: &Start, root: StateId, round: usize) -> bool {
        match (self.graph.distance(root), start) {
            // A round goes one call deeper, so a shorter chain may yet be found.
            (Some(calls), Start::Calls(_)) => round < calls,
            (distance, _) => distance.is_none(),
        }
    }

    /// False if there is more to answer when the graph has grown to this size.
    fn answer_up_to(&mut self, size: usize, threads: &rayon::Scope<'a>) -> bool {
        let mut known = self.waiting.len();
        while let Some(id) = self.graph.next() {
            if self.graph.size() > size.min(self.query.max_steps) {
                self.graph.set_aside(id);
                self.graph.ask_again(id);
                return false;
            }
            self.current = id;
            match self.state().question {
                question if let Some(body) = question.body().filter(|&body| !self.facts.is_lowered(body)) => {
                    self.wait_for(Need::Body(body));
                }
                _ if self.is_put_off() || self.is_address_lost() => {}
                Question::Site(_) => {}
                Question::Runs(body, closure, setting) => self.runs(body, closure, setting),
                Question::Origin(at) => self.origin(at),
                Question::Uses(at, handle) => self.uses(at, self.handles[handle.0 as usize]),
                Question::Door(body, door) => self.door(body, door),
                Question::Offer(offer, helpers) => self.offer(offer, helpers),
                Question::Field(field, writers) => self.field(self.fields[field.0 as usize], writers),
                Question::Reads(field, handle) => self.reads(self.fields[field.0 as usize], handle),
            }
            self.release();
            for &(_, need) in &self.waiting[std::mem::replace(&mut known, self.waiting.len())..] {
                if (matches!(need, Need::Body(_)) || self.graph.size() >= CALLEES_FIRST_BELOW)
                    && self.begun.insert(need)
                {
                    self.facts.read_ahead(need, threads);
                }
            }
        }
        true
    }

    pub(super) fn wait_for(&mut self, need: Need) {
        self.graph.set_aside(self.current);
        self.waiting.push((self.current, need));
    }

    /// `None` if the current state has to wait for them. It is then answered again from its start.
    pub(super) fn users(&mut self, used: Used) -> Option<Users> {
        let users = self.facts.users(used);
        if users.is_none() {
            self.wait_for(Need::Users(used));
        }
        users
    }
}
