//! `[[dependencies]]`: what a package's manifest may list.

mod cargo;
mod npm;
mod package;

use std::collections::VecDeque;

use ruling_flow::{Site, SiteKind, TraceStep};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use wildmatch::WildMatch;

use self::package::{Dependency, DependencyKind, Package};
use super::shared::{Gap, Globs, Need};
use super::{Brief, Evidence, Judged, Rule, Subject};
use crate::finding::{Finding, Part};
use crate::input::{Entry, Text, UsageError};
use crate::lint_file::{Code, Lists, Verdict};

/// Every key that is given must match. The first clause that matches a dependency decides.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DependencyClause {
    verdict: Verdict,
    /// Completes the sentence that starts with the dependency.
    because: Option<String>,
    /// The packages that depend, by name or by folder.
    #[serde(rename = "in")]
    within: Vec<Text>,
    /// What they depend on, by its real name or by its folder.
    on: Vec<Text>,
    /// Whether a dependency through other packages of the project counts too.
    indirect: bool,
    /// Any of these is enabled, here or by the workspace.
    features: Vec<Text>,
    /// Whether it has `workspace = true`.
    inherited: Option<bool>,
    /// For every hop. By default `normal` and `build`.
    kind: Option<Vec<DependencyKind>>,
}

pub struct DependencyRule(Vec<Clause>);

struct Clause {
    verdict: Verdict,
    because: Option<String>,
    within: Selection,
    on: Selection,
    is_indirect: bool,
    features: Vec<String>,
    is_inherited: Option<bool>,
    kinds: Option<Vec<DependencyKind>>,
}

/// Packages by name or by folder. With nothing but vetoes, all others.
struct Selection(Vec<Selector>);

struct Selector {
    entry: Entry,
    name: WildMatch,
    folders: Globs,
}

/// A registry takes both spellings for one name.
fn plain(name: &str) -> String {
    name.replace('_', "-").to_lowercase()
}

impl Selector {
    fn is_veto(&self) -> bool {
        self.entry.text.starts_with('!')
    }

    fn holds(&self, name: &str, manifest: Option<&str>) -> bool {
        self.name.matches(&plain(name)) || manifest.is_some_and(|manifest| self.folders.holds(manifest))
    }
}

impl Selection {
    fn new(entries: Vec<Entry>) -> Result<Self, UsageError> {
        let one = |entry: Entry| {
            Ok(Selector {
                name: WildMatch::new(&plain(entry.text.trim_start_matches('!'))),
                folders: Globs::new(&entry)?,
                entry,
            })
        };
        entries.into_iter().map(one).collect::<Result<_, _>>().map(Self)
    }

    fn holds(&self, name: &str, manifest: Option<&str>) -> bool {
        let (vetoes, others): (Vec<_>, Vec<_>) = self.0.iter().partition(|one| one.is_veto());
        let holds = |one: &&Selector| one.holds(name, manifest);
        (others.is_empty() || others.iter().any(holds)) && !vetoes.iter().any(holds)
    }

    /// `must_be_own` tells the entries that can only mean a package of the project.
    fn gap(&self, key: &'static str, need: Need, packages: &[Package], must_be_own: impl Fn(&str) -> bool) -> Gap {
        let is_matched = |one: &Selector| {
            !must_be_own(&one.entry.text)
                || packages.iter().any(|package| one.holds(&package.name, Some(&package.manifest)))
        };
        Gap::new(
            key,
            need,
            "package of the project",
            self.0.iter().filter(|one| !one.is_veto()).map(|one| (&one.entry, is_matched(one))),
        )
    }
}

impl DependencyRule {
    pub fn new(written: &[DependencyClause], lists: &Lists) -> Result<Self, UsageError> {
        let clause = |one: &DependencyClause| {
            Ok(Clause {
                verdict: one.verdict,
                because: one.because.clone(),
                within: Selection::new(lists.expand(&one.within)?)?,
                on: Selection::new(lists.expand(&one.on)?)?,
                is_indirect: one.indirect,
                features: lists.strings(&one.features)?,
                is_inherited: one.inherited,
                kinds: one.kind.clone(),
            })
        };
        written.iter().map(clause).collect::<Result<_, _>>().map(Self)
    }
}

impl Clause {
    fn counts(&self, dependency: &Dependency) -> bool {
        self.kinds.as_ref().map_or(dependency.kind != DependencyKind::Dev, |kinds| kinds.contains(&dependency.kind))
    }

    fn is_about(&self, dependency: &Dependency) -> bool {
        self.on.holds(&dependency.name, dependency.manifest.as_deref())
            && (self.features.is_empty() || self.features.iter().any(|feature| dependency.features.contains(feature)))
            && self.is_inherited.is_none_or(|is_inherited| is_inherited == dependency.is_inherited)
    }

    /// The fewest hops from a dependency to one that the clause is about.
    fn route<'p>(&self, first: &'p Dependency, packages: &FxHashMap<&str, &'p Package>) -> Option<Vec<&'p Dependency>> {
        let mut led_to_by: FxHashMap<&str, Option<(&str, &Dependency)>> = FxHashMap::default();
        let mut pending = VecDeque::from([(None, first)]);
        while let Some((holder, dependency)) = pending.pop_front() {
            if !self.counts(dependency) {
                continue;
            }
            if self.is_about(dependency) {
                let mut hops = vec![dependency];
                let mut holder = holder;
                while let Some((outer, hop)) = holder.and_then(|one| led_to_by[one]) {
                    hops.insert(0, hop);
                    holder = Some(outer).filter(|outer| !outer.is_empty());
                }
                return Some(hops);
            }
            let next =
                dependency.manifest.as_deref().and_then(|manifest| packages.get(manifest)).filter(|_| self.is_indirect);
            if let Some(next) = next.filter(|next| !led_to_by.contains_key(next.manifest.as_str())) {
                led_to_by.insert(&next.manifest, Some((holder.unwrap_or_default(), dependency)));
                pending.extend(next.dependencies.iter().map(|one| (Some(next.manifest.as_str()), one)));
            }
        }
        None
    }

    fn finding(&self, lint: &Brief, item: &str, hops: &[&Dependency]) -> Finding {
        let (last, because) = (hops[hops.len() - 1], lint.because(self.because.as_ref()));
        let mut facts = Vec::from_iter((hops.len() > 1).then(|| format!("it leads to `{}`", last.name)));
        facts.extend(
            self.features
                .iter()
                .filter(|one| last.features.contains(one))
                .map(|one| format!("its feature `{one}` is enabled")),
        );
        let finding = lint.finding(&hops[0].at, item, item, because);
        let steps = hops
            .iter()
            .filter(|_| hops.len() > 1)
            .map(|hop| TraceStep { at: hop.at.clone(), note: format!("depends on `{}`", hop.name) });
        let features = self.features.iter().filter(|one| last.features.contains(one));
        let parts = features.chain([&last.name]).map(|name| Part::new(name, &hops[0].at)).collect();
        Finding { trace: steps.collect(), parts, ..finding.with_facts(&facts) }
    }
}

impl Rule for DependencyRule {
    fn subject(&self) -> Subject {
        Subject::Manifests
    }

    fn flaw(&self) -> Option<&'static str> {
        let is_bare = |one: &Clause| {
            one.within.0.is_empty()
                && one.on.0.is_empty()
                && one.features.is_empty()
                && one.is_inherited.is_none()
                && one.kinds.is_none()
        };
        match &self.0 {
            all if all.iter().all(|one| one.verdict == Verdict::Accept) => Some("this rule has no clause that rejects"),
            all if all.iter().any(|one| one.kinds.as_ref().is_some_and(Vec::is_empty)) => {
                Some("a clause's `kind` is empty, so it matches nothing")
            }
            // After clauses that accept, a bare one rejects all else.
            all => all.first().is_some_and(is_bare).then_some("a clause of this rule has no condition"),
        }
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let (mut judged, mut packages) = (Judged::default(), Vec::new());
        if lint.languages.has(Code::Rust) {
            packages.extend(cargo::packages(evidence.manifests, &mut judged.unread));
        }
        if lint.languages.has(Code::TypeScript) {
            packages.extend(npm::packages(evidence.manifests, &mut judged.unread));
        }
        let by_manifest = packages.iter().map(|package| (package.manifest.as_str(), package)).collect();
        for package in &packages {
            let clauses: Vec<_> =
                self.0.iter().filter(|one| one.within.holds(&package.name, Some(&package.manifest))).collect();
            for dependency in &package.dependencies {
                let Some((clause, hops)) =
                    clauses.iter().find_map(|one| Some((one, one.route(dependency, &by_manifest)?)))
                else {
                    continue;
                };
                let item = format!("{} -> {}", package.name, dependency.name);
                let mut site = Site::new(SiteKind::Other, dependency.name.clone(), item.clone(), dependency.at.clone());
                if clause.verdict == Verdict::Reject {
                    let finding = clause.finding(lint, &item, &hops);
                    site.trace.push(TraceStep { at: dependency.at.clone(), note: finding.label.clone() });
                    judged.findings.push(finding);
                }
                judged.sites.push(site);
            }
        }
        for clause in &self.0 {
            let [place, sought] =
                if clause.verdict == Verdict::Reject { [Need::Place, Need::Sought] } else { [Need::Exception; 2] };
            let is_folder = |entry: &str| entry.contains('/') && !entry.starts_with('@');
            judged.gaps.extend([
                clause.within.gap("in", place, &packages, |_| true),
                clause.on.gap("on", sought, &packages, is_folder),
            ]);
        }
        judged
    }
}
