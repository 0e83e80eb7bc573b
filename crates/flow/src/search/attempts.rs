//! Tries the cheap way first.

use rustc_hash::FxHashSet;

use super::screening::Screening;
use super::{Barriers, Decision, Journey, Outcome, Search, Start};
use crate::targets::Roles;
use crate::{Effort, Facts, Query};

const BRIEF_STEPS: usize = 100_000;
const FEW_SITES: usize = 16;

/// Screening reads all the writers of each field, which pays only if many sites share the answers. Each attempt takes
/// the sites that the one before has left open.
#[derive(PartialEq)]
enum Attempt {
    Brief,
    ForFewSites,
    Screened,
    Plain,
}

pub(crate) fn decide(
    facts: &mut Facts,
    roles: &mut Roles,
    query: Query,
    barriers: &Barriers,
    starts: &[Start],
    longest: Option<Journey>,
) -> Decision {
    let attempts: &[_] = match facts.effort {
        Effort::Pruned if longest.is_none() => &[Attempt::Brief, Attempt::ForFewSites, Attempt::Screened],
        Effort::Screened if longest.is_none() => &[Attempt::Screened],
        _ => &[Attempt::Plain],
    };
    let mut all =
        Decision { outcomes: starts.iter().map(|_| Outcome::Undecided).collect(), watched: FxHashSet::default() };
    // With no types there is nothing to screen by, and so nothing to try without. Such sites put questions off that
    // the others must not, so they have a search of their own.
    let last = attempts.last().map(|attempt| (attempt, true));
    for (attempt, is_dynamic) in attempts.iter().map(|attempt| (attempt, false)).chain(last) {
        let open = starts
            .iter()
            .zip(&mut all.outcomes)
            .filter(|(start, outcome)| matches!(outcome, Outcome::Undecided) && start.is_dynamic(facts) == is_dynamic);
        let (starts, outcomes): (Vec<_>, Vec<_>) = open.unzip();
        let (screening, max_steps) = match attempt {
            _ if starts.is_empty() => continue,
            Attempt::Brief => (None, query.max_steps.min(BRIEF_STEPS)),
            Attempt::ForFewSites if starts.len() > FEW_SITES || query.max_steps <= BRIEF_STEPS => continue,
            Attempt::ForFewSites => (None, query.max_steps / 4),
            Attempt::Screened => (Some(Screening::default()), query.max_steps),
            Attempt::Plain => (None, query.max_steps),
        };
        let mut search = Search { screening, ..Search::new(facts, roles, Query { max_steps, ..query }, barriers) };
        let decision = search.run(&starts, longest);
        outcomes.into_iter().zip(decision.outcomes).for_each(|(outcome, decided)| *outcome = decided);
        all.watched.extend(decision.watched);
    }
    all
}
