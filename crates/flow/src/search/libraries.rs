//! What is done to a library's value after it has travelled, in a language with no types to say whose method is called.
//!
//! The path of a question holds the members that are read and the calls that are made. Where it arrives at a library,
//! those complete the name of the call.

use ruling_ir::{Body, Call, Callee, Chain, NodeId, Op, Origin, Style};

use super::Search;
use super::guesses::Unseen;
use super::paths::{Goal, Step};
use super::state::{Question, State};
use super::trace::Hit;
use crate::facts::Point;

/// How a library's value came about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Obtained {
    Named,
    Returned,
}

/// What has made a client that holds nothing of the project's, and still has its library's methods.
pub(super) fn maker_of_client(body: &Body, node: NodeId) -> Option<&Chain> {
    let (true, Op::Returned { call, value }) = (body.is_dynamic, &body[node].op) else { return None };
    let Call { callee: Callee::Foreign(chain), style: Style::Function, .. } = body.call(*call)? else { return None };
    let is_empty = matches!(&body[*value].op, Op::Merge(all) if all.is_empty());
    (is_empty && matches!(chain.origin(), Origin::Package)).then_some(chain)
}

impl Search<'_, '_, '_> {
    pub(super) fn arrive_at_library(&mut self, at: Point, chain: &Chain, obtained: Obtained) {
        if matches!(chain.origin(), Origin::Package) && !self.completes_target(at, chain, obtained) {
            self.unseen_function();
        }
    }

    pub(super) fn completes_target(&mut self, at: Point, chain: &Chain, mut obtained: Obtained) -> bool {
        let (path, mut chain) = (self.state().path, chain.clone());
        let called = |chain: &Chain, obtained| match obtained {
            Obtained::Named => chain.clone(),
            Obtained::Returned => chain.then(Chain::CALL.into()),
        };
        for (step, rest) in self.paths.steps(path).collect::<Vec<_>>() {
            match step {
                Step::Field(field) if field.is_named() => (chain, obtained) = (chain.then(field.name), Obtained::Named),
                Step::Result(site) if self.seeks_target(rest) && !self.is_harmless(rest) => {
                    (chain, obtained) = (called(&chain, obtained), Obtained::Returned);
                    if self.is_target(site.unwrap_or(at), &chain) {
                        return true;
                    }
                }
                _ => return false,
            }
        }
        matches!(self.goal(), Goal::Code(_)) && self.is_target(at, &called(&chain, obtained))
    }

    fn is_target(&mut self, at: Point, chain: &Chain) -> bool {
        let is_target = self.roles.is_target_called_late(chain);
        if is_target && !self.seeks_people {
            self.graph.hit(self.current, Hit::Named(at, chain.for_reader().into()));
        }
        is_target
    }

    /// A function that is not in sight may give what it is called with.
    pub(super) fn unseen_function(&mut self) {
        let state = self.state();
        if !matches!(self.goal(), Goal::Value(_)) || !self.seeks_target(state.path) {
            return;
        }
        let calls = self.paths.steps(state.path).filter_map(|step| match step {
            (Step::Result(site), rest) => Some((site?, rest)),
            _ => None,
        });
        for (site, rest) in calls.collect::<Vec<_>>() {
            let body = self.facts.body(site.body);
            let Op::Invoke(invoke) = &body[site.node].op else { continue };
            let entry = state.entry.filter(|_| state.question.body() == Some(site.body));
            let arguments = invoke.arguments.iter().filter(|_| invoke.by.is_none() && body.is_dynamic);
            let rest = if self.paths.steps(rest).any(|step| matches!(step.0, Step::Result(_))) {
                self.paths.whole(self.goal())
            } else {
                rest
            };
            for (argument, path) in self.guessed(body, arguments.map(|one| one.value), rest, Unseen::Anything) {
                let guesses =
                    state.guesses + u8::from(self.paths.depth(path) > 0 || state.question.body() != Some(site.body));
                self.follow(
                    State { question: Question::Origin(site.to(argument)), path, entry, guesses, ..state },
                    None,
                );
            }
        }
    }
}
