//! Which findings of two runs are the same ones.

use std::collections::{BTreeMap, BTreeSet};

use ruling_flow::Site;

use crate::finding::Finding;

/// What makes two findings the same.
#[derive(Clone, Copy)]
pub(crate) struct Identity<'a> {
    pub lint: &'a str,
    pub item: &'a str,
    pub file: &'a str,
}

impl<'a> Identity<'a> {
    pub fn of(finding: &'a Finding) -> Self {
        Self { lint: &finding.lint, item: &finding.item, file: finding.at.path() }
    }
}

/// Matches each of the present with at most one of the past, and says of each whether it found a partner.
/// One in another file will do, since files move, unless its own site is still in place among `sites`.
pub(crate) fn pair_up(present: &[Identity], past: &[Identity], sites: &[(String, Site)]) -> (Vec<bool>, Vec<bool>) {
    let in_place: BTreeSet<_> =
        sites.iter().map(|(lint, site)| (lint.as_str(), site.item.as_str(), site.at.path())).collect();
    let (mut present_paired, mut past_paired) = (vec![false; present.len()], vec![false; past.len()]);
    for in_same_file in [true, false] {
        let mut waiting: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, &Identity { lint, item, file }) in past.iter().enumerate().filter(|&(index, _)| !past_paired[index])
        {
            if in_same_file || !in_place.contains(&(lint, item, file)) {
                waiting.entry((lint, item, in_same_file.then_some(file))).or_default().push(index);
            }
        }
        for (one, is_paired) in present.iter().zip(&mut present_paired).filter(|(_, is_paired)| !**is_paired) {
            if let Some(partner) =
                waiting.get_mut(&(one.lint, one.item, in_same_file.then_some(one.file))).and_then(Vec::pop)
            {
                (*is_paired, past_paired[partner]) = (true, true);
            }
        }
    }
    (present_paired, past_paired)
}
