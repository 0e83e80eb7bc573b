//! Which findings of two runs are the same ones, and whether one has grown.

use std::collections::{BTreeMap, BTreeSet};

use ruling_flow::Site;

use crate::finding::Finding;

/// The names of a finding's parts, each with how often it is there. One such as `load/query` is a call of `load` that
/// leads to `query`. It stays the same part while either name does, so that a helper can be renamed or extracted.
pub(crate) type Extent = BTreeMap<String, usize>;

/// What makes two findings the same.
pub(crate) struct Identity<'a> {
    pub lint: &'a str,
    pub item: &'a str,
    pub file: &'a str,
    /// `None` covers any.
    pub extent: Option<Extent>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Pairing {
    New,
    /// It was there, without these parts.
    Grown(Extent),
    Old,
}

pub(crate) fn extent_of(finding: &Finding) -> Extent {
    let mut extent = Extent::new();
    finding.parts.iter().for_each(|part| *extent.entry(part.name.clone()).or_default() += 1);
    extent
}

impl<'a> Identity<'a> {
    pub fn of(finding: &'a Finding) -> Self {
        Self { lint: &finding.lint, item: &finding.item, file: finding.at.path(), extent: Some(extent_of(finding)) }
    }

    /// The parts that `past` does not cover.
    fn beyond(&self, past: &Self) -> Extent {
        let (Some(mut own), Some(mut spare)) = (self.extent.clone(), past.extent.clone()) else { return Extent::new() };
        let settle = |count: &mut usize, left: &mut usize| {
            (*count, *left) = (count.saturating_sub(*left), left.saturating_sub(*count))
        };
        for (name, count) in &mut own {
            spare.get_mut(name).into_iter().for_each(|left| settle(count, left));
        }
        spare.retain(|_, left| *left > 0);
        for (name, count) in own.iter_mut().filter(|one| *one.1 > 0) {
            let alike =
                spare.iter_mut().filter(|other| other.0.split('/').any(|one| name.split('/').any(|own| own == one)));
            alike.for_each(|(_, left)| settle(count, left));
        }
        own.retain(|_, count| *count > 0);
        own
    }
}

impl Pairing {
    /// Makes a finding that has grown show what it has gained.
    pub fn explain(&self, finding: &mut Finding) {
        let Self::Grown(gained) = self else { return };
        finding.parts.retain(|part| gained.contains_key(&part.name));
        if let Some(part) = finding.parts.last().filter(|part| !part.trace.is_empty()) {
            finding.trace = part.trace.clone();
        }
        let names: Vec<_> = gained.keys().take(3).filter_map(|name| name.split('/').next()).collect();
        finding.message += &format!("; it has gained `{}` since it was accepted", names.join("`, `"));
    }
}

/// Matches each of the present with at most one of the past, and says of each of the past whether it found a partner.
/// One in another file will do, since files move, unless its own site is still in place among `sites`.
pub(crate) fn pair_up(present: &[Identity], past: &[Identity], sites: &[(String, Site)]) -> (Vec<Pairing>, Vec<bool>) {
    let in_place: BTreeSet<_> =
        sites.iter().map(|(lint, site)| (lint.as_str(), site.item.as_str(), site.at.path())).collect();
    let (mut pairings, mut is_taken) = (vec![Pairing::New; present.len()], vec![false; past.len()]);
    let fits: [fn(&Identity, &Identity) -> bool; 3] =
        [|one, other| one.extent == other.extent, |one, other| one.beyond(other).is_empty(), |_, _| true];
    for in_same_file in [true, false] {
        let mut waiting: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, &Identity { lint, item, file, .. }) in past.iter().enumerate().rev() {
            if !is_taken[index] && (in_same_file || !in_place.contains(&(lint, item, file))) {
                waiting.entry((lint, item, in_same_file.then_some(file))).or_default().push(index);
            }
        }
        for fits in fits {
            for (one, pairing) in present.iter().zip(&mut pairings).filter(|one| *one.1 == Pairing::New) {
                let Some(others) = waiting.get_mut(&(one.lint, one.item, in_same_file.then_some(one.file))) else {
                    continue;
                };
                if let Some(partner) =
                    others.iter().rposition(|&other| fits(one, &past[other])).map(|at| others.remove(at))
                {
                    let gained = one.beyond(&past[partner]);
                    (*pairing, is_taken[partner]) =
                        (if gained.is_empty() { Pairing::Old } else { Pairing::Grown(gained) }, true);
                }
            }
        }
    }
    (pairings, is_taken)
}
