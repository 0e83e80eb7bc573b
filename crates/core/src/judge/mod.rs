//! One tree by some lints: facts, then rules, then exceptions.

mod examples;
mod health;
mod summary;
mod unread;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use ruling_source::Tree;
use ruling_sql::History;

use crate::config::Allow;
use crate::exceptions::{self, Permits};
use crate::finding::Finding;
use crate::lint::Lint;
use crate::lint_file::{Code, Languages};
use crate::options::Options;
use crate::programs::Programs;
use crate::project::Project;
use crate::report::Report;
use crate::rules::{Brief, Evidence, Judged, Subject};
use crate::rules::{Gap, Need};
use crate::settings::Settings;

pub use examples::Failure;

const ONLY_RUST: &str = " in Rust, and the lint's `languages` does not list \"typescript\"";

type Histories = BTreeMap<Languages, Vec<History>>;

pub struct Judgement<'a> {
    pub project: &'a Project,
    pub tree: &'a dyn Tree,
    /// What the tree is a change of.
    pub base: Option<&'a dyn Tree>,
    pub settings: &'a Settings,
    pub options: Options,
}

impl Judgement<'_> {
    /// By the lints that are switched on and `wanted`, with what the settings themselves give cause to say.
    pub fn in_full(&self, wanted: &dyn Fn(&Lint) -> bool, programs: &Programs) -> Report {
        let settings = self.settings;
        let lints: Vec<_> = settings.lints_in_force().filter(|lint| wanted(lint)).collect();
        let mut report = self.by(&lints, programs, &settings.config.allow);
        report.findings.extend(settings.unmatched_paths(self.tree));
        report.findings.extend(self.dead_lints(&lints));
        let (rows, joins) = self.unmatched_rows(programs);
        report.findings.extend(rows.iter().chain(&joins).map(|entry| Finding::unmatched(entry, "function")));
        let lost = joins.iter().chain(&settings.empty_lint_dirs).map(|entry| (entry, false));
        report.gaps.push((String::new(), Gap::new("", Need::Place, "", lost)));
        let has_compared = self.base.is_some() && lints.iter().any(|lint| lint.subject() == Subject::Changes);
        report.findings.extend(
            (self.project.is_empty() && report.summary.manifests == 0 && !has_compared).then(unread::nothing_read),
        );
        report.exceptions.extend(exceptions::in_settings(settings));
        settings.finish(&mut report.findings);
        report
    }

    pub fn by(&self, lints: &[&Lint], programs: &Programs, allowed: &[Allow]) -> Report {
        let (project, mut report) = (self.project, Report::default());
        let mut permits = Permits::find(
            (&project.schemas, &project.manifests),
            programs,
            allowed,
            self.tree,
            self.settings,
            self.options.today,
        );
        let (verdicts, mut histories) = self.verdicts(lints, programs, &permits);
        let mut unread = Vec::new();
        for (lint, judged) in verdicts {
            let (name, inventory) = (|| lint.name.clone(), &mut report.inventory);
            report.findings.extend(judged.findings.into_iter().filter_map(|finding| permits.apply(finding)));
            report.findings.extend(judged.undecided.iter().map(|site| self.undecided(lint, site)));
            let only =
                if lint.languages.has(Code::TypeScript) || project.typescript.is_empty() { "" } else { ONLY_RUST };
            let unmatched = judged.gaps.iter().flat_map(|gap| {
                gap.entries.iter().map(|entry| Finding::unmatched(entry, &format!("{}{only}", gap.what)))
            });
            report.findings.extend(unmatched);
            report.gaps.extend(judged.gaps.into_iter().map(|gap| (name(), gap)));
            report.skipped.extend((lint.subject() == Subject::Changes && self.base.is_none()).then(name));
            inventory.sites.extend(judged.sites.into_iter().map(|site| (name(), site)));
            inventory.targets.extend(judged.targets.into_iter().map(|target| (name(), target)));
            if let Some(crossings) =
                judged.crossings.filter(|_| lint.languages == Languages::Both || inventory.crossings.routes.is_empty())
            {
                inventory.crossings = crossings;
            }
            unread.extend(judged.unread);
        }
        report.inventory.histories = histories.pop_last().map(|widest| widest.1).unwrap_or_default();
        let (problems, exceptions) = permits.review(lints);
        report.findings.extend(problems);
        unread.extend(report.inventory.histories.iter().flat_map(|history| history.unread.clone()));
        report.findings.extend(self.unread(programs, &unread, lints));
        report.exceptions = exceptions;
        report.summary = summary::summary(project, &report.inventory, lints);
        report.summary.counts_all_calls = self.options.lists_targets;
        report.inventory.sites.sort_by(|one, other| (one.1.at.key(), &one.0).cmp(&(other.1.at.key(), &other.0)));
        report.inventory.targets.sort_by(|one, other| (one.1.at.key(), &one.0).cmp(&(other.1.at.key(), &other.0)));
        report
    }

    fn verdicts<'l>(
        &self,
        lints: &[&'l Lint],
        programs: &Programs,
        permits: &Permits,
    ) -> (Vec<(&'l Lint, Judged)>, Histories) {
        let languages_of = |subjects: fn(Subject) -> bool| -> BTreeSet<_> {
            lints.iter().filter(|lint| subjects(lint.subject())).map(|lint| lint.languages).collect()
        };
        let (searched, replayed) = (languages_of(Subject::is_code), languages_of(|subject| subject == Subject::Schema));
        let fronts = searched.into_iter().map(|one| (one, programs.joined(one))).collect();
        if replayed.iter().any(|one| one.has(Code::TypeScript)) {
            programs.typescript.prepare();
        }
        let Self { project: Project { schemas, manifests, .. }, tree, base, options, .. } = *self;
        let judge = |lint: &'l Lint, evidence: &mut Evidence| {
            let brief = Brief {
                name: &lint.name,
                title: &lint.decision.title,
                languages: lint.languages,
                help: &|file| lint.help_in(file),
                is_permitted: &|at| permits.covers(&lint.name, at),
                joins: &self.settings.joins,
            };
            (lint, lint.rule.judge(&brief, evidence))
        };
        // A search keeps one thread busy for much of its time. Lints of a kind need the same evidence, and so go together.
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for (position, &lint) in lints.iter().enumerate() {
            by_kind.entry(lint.rule.kind()).or_default().push((position, lint));
        }
        let judge_all = |lints: Vec<(usize, &'l Lint)>| {
            let mut evidence = Evidence {
                tree,
                base,
                schemas,
                manifests,
                programs,
                options,
                fronts: &fronts,
                known: Default::default(),
            };
            let verdicts: Vec<_> =
                lints.into_iter().map(|(position, lint)| (position, judge(lint, &mut evidence))).collect();
            (verdicts, evidence.known.histories)
        };
        // A bridge gives a thread one kind at a time, so a search that waits for help is not buried under another.
        let (verdicts, histories): (Vec<_>, Vec<_>) = by_kind.into_values().par_bridge().map(judge_all).unzip();
        let verdicts: BTreeMap<_, _> = verdicts.into_iter().flatten().collect();
        (verdicts.into_values().collect(), histories.into_iter().flatten().collect())
    }
}
