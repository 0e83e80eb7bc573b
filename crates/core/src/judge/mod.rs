//! One tree by some lints: facts, then rules, then exceptions.

mod unread;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use ruling_flow::{Facts, Presence, SiteKind};
use ruling_source::Tree;
use ruling_sql::{History, Order, Script};
use ruling_ts::paths::is_prisma;

use crate::exceptions::{self, Permits};
use crate::finding::Finding;
use crate::lint::Lint;
use crate::lint_file::{Code, Languages};
use crate::programs::Programs;
use crate::project::Project;
use crate::report::{Inventory, Options, Report, Summary};
use crate::rules::{CodeRule, Rule};
use crate::settings::Settings;

pub struct Judgement<'a> {
    pub project: &'a Project,
    pub tree: &'a dyn Tree,
    pub settings: &'a Settings,
    pub options: Options,
}

impl Judgement<'_> {
    /// By the lints that are switched on and `wanted`, with what the settings themselves give cause to say.
    pub fn in_full(&self, wanted: &dyn Fn(&Lint) -> bool, programs: &Programs) -> Report {
        let settings = self.settings;
        let lints: Vec<_> = settings.lints_in_force().filter(|lint| wanted(lint)).collect();
        let mut report = self.by(&lints, programs);
        report.findings.extend(settings.unmatched_paths(self.tree));
        report.findings.extend(self.unmatched_rows(programs));
        report.findings.extend(self.project.is_empty().then(unread::nothing_read));
        report.exceptions.extend(exceptions::in_settings(settings));
        settings.finish(&mut report.findings);
        report
    }

    pub fn by(&self, lints: &[&Lint], programs: &Programs) -> Report {
        let mut report = Report::default();
        let languages_of = |is_of_schema| -> BTreeSet<_> {
            lints.iter().filter(|lint| lint.is_of_schema() == is_of_schema).map(|lint| lint.languages).collect()
        };
        let fronts: BTreeMap<_, _> = languages_of(false).into_iter().map(|one| (one, programs.joined(one))).collect();
        let mut permits = Permits::find(&self.project.schemas, programs, self.tree, self.settings, self.options.today);
        if languages_of(true).iter().any(|one| one.has(Code::TypeScript)) {
            programs.typescript.prepare();
        }
        let mut scripts = BTreeMap::new();
        let mut findings = Vec::new();
        // A search keeps one thread busy for much of its time, and no script needs what it is working out.
        rayon::in_place_scope(|scope| {
            let (project, languages) = (self.project, languages_of(true));
            scope.spawn(|_| scripts.extend(languages.into_iter().map(|one| (one, scripts_in(project, programs, one)))));
            let mut facts: BTreeMap<_, _> = BTreeMap::new();
            for lint in lints {
                let Rule::Code(rule) = &lint.rule else { continue };
                let facts = facts
                    .entry(lint.languages)
                    .or_insert_with(|| Facts::new(&fronts[&lint.languages], self.options.effort));
                findings.extend(self.search(lint, rule, facts, &permits, &mut report.inventory));
            }
        });
        let mut schemas: BTreeMap<_, _> =
            scripts.into_iter().map(|(one, all)| (one, histories(all, programs, one))).collect();
        for lint in lints {
            let Rule::Schema(rule) = &lint.rule else { continue };
            findings.extend(rule.judge(&lint.wording(), &schemas[&lint.languages]));
        }
        report.findings.extend(findings.into_iter().filter(|finding| !permits.permit(finding)));
        report.inventory.histories = schemas.pop_last().map(|widest| widest.1).unwrap_or_default();
        let (problems, exceptions) = permits.review(lints);
        report.findings.extend(problems);
        report.findings.extend(self.unread(programs, &report.inventory.histories, lints));
        report.exceptions = exceptions;
        report.summary = summary(self.project, &report.inventory, lints);
        report.inventory.sites.sort_by(|one, other| (one.1.at.key(), &one.0).cmp(&(other.1.at.key(), &other.0)));
        report.inventory.targets.sort_by(|one, other| (one.1.at.key(), &one.0).cmp(&(other.1.at.key(), &other.0)));
        report
    }

    fn search(
        &self,
        lint: &Lint,
        rule: &CodeRule,
        facts: &mut Facts,
        permits: &Permits,
        inventory: &mut Inventory,
    ) -> Vec<Finding> {
        let is_permitted = |at: &_| permits.covers(&lint.name, at);
        let (query, wording) =
            (rule.query(&is_permitted, &self.settings.joins, self.options.max_steps), lint.wording());
        let verdicts = facts.judge(query);
        let rejected = verdicts.sites.iter().filter_map(|site| rule.finding(&wording, site));
        let undecided = verdicts.undecided.iter().map(|site| self.undecided(lint, site));
        let findings = rejected.chain(undecided).chain(rule.unmatched_paths(facts)).collect();
        inventory.sites.extend(verdicts.sites.into_iter().map(|site| (lint.name.clone(), site)));
        if self.options.lists_targets {
            if lint.languages == Languages::Both || inventory.crossings.routes.is_empty() {
                inventory.crossings = facts.crossings(query);
            }
            inventory.targets.extend(facts.targets(query).into_iter().map(|target| (lint.name.clone(), target)));
        }
        findings
    }

    fn unmatched_rows(&self, programs: &Programs) -> Vec<Finding> {
        if self.settings.rows.is_empty() && self.settings.joins.is_empty() {
            return Vec::new();
        }
        let front = programs.joined(Languages::Both);
        let (settings, facts) = (self.settings, Facts::new(&front, Default::default()));
        let rows = settings.config.calls.iter().zip(&settings.rows);
        let paths = rows.flat_map(|(written, row)| written.paths.iter().zip(&row.paths));
        let joins = settings.config.join.iter().zip(&settings.joins);
        let ends = joins.flat_map(|(written, join)| {
            [(&written.call, &join.call, Presence::Called), (&written.handler, &join.handler, Presence::Defined)]
        });
        let paths =
            paths.filter(|(_, path)| !path.is_optional()).map(|(written, path)| (written, path, Presence::Called));
        let unmatched = paths.chain(ends).filter(|&(_, path, presence)| !facts.has_match(path, presence));
        unmatched.map(|(written, ..)| Finding::unmatched(&settings.entry(written), "function")).collect()
    }
}

/// All but those in Rust.
fn scripts_in(project: &Project, programs: &Programs, languages: Languages) -> Vec<Script> {
    let (prisma, sql): (Vec<_>, Vec<_>) = project.schemas.iter().partition(|file| is_prisma(&file.path));
    let mut scripts: Vec<_> = sql.into_par_iter().map(ruling_sql::read_file).collect();
    if languages.has(Code::TypeScript) {
        scripts.extend(programs.typescript.scripts().into_iter().chain(ruling_ts::read_prisma(&prisma)));
    }
    scripts
}

fn histories(mut scripts: Vec<Script>, programs: &Programs, languages: Languages) -> Vec<History> {
    let mut in_rust = Vec::new();
    if languages.has(Code::Rust) {
        let migrations = programs.rust.migrations();
        scripts.extend(migrations.scripts);
        in_rust = migrations.histories;
    }
    ruling_sql::histories(scripts).into_iter().chain(in_rust).collect()
}

/// A model of a table that a migration makes is not another table.
fn table_count(histories: &[History]) -> usize {
    let names = |orders: [Order; 2]| {
        let tables =
            histories.iter().filter(move |history| orders.contains(&history.order)).flat_map(|history| &history.tables);
        tables.map(|table| table.name.text.to_lowercase())
    };
    let made: Vec<_> = names([Order::Versioned, Order::Loose]).collect();
    let known: BTreeSet<_> = made.iter().collect();
    made.len() + names([Order::Models; 2]).filter(|name| !known.contains(name)).count()
}

fn summary(project: &Project, inventory: &Inventory, lints: &[&Lint]) -> Summary {
    let guards_model = |name: &str| {
        lints
            .iter()
            .any(|lint| lint.name == name && matches!(&lint.rule, Rule::Code(rule) if rule.noun == "model call"))
    };
    let reached = inventory.sites.iter().filter_map(|(lint, site)| {
        Some((lint, if site.kind == SiteKind::Function { site.trace.last() } else { site.trace.first() }?))
    });
    let calls = reached
        .chain(inventory.targets.iter().map(|(lint, target)| (lint, target)))
        .filter(|(lint, _)| guards_model(lint));
    Summary {
        migrations: inventory.histories.iter().map(|history| history.migrations).sum(),
        tables: table_count(&inventory.histories),
        rust_files: project.rust.len() + project.passed_over,
        typescript_files: project.typescript.len()
            + project.schemas.iter().filter(|file| is_prisma(&file.path)).count(),
        sites: inventory.sites.iter().map(|(_, site)| site.at.key()).collect::<BTreeSet<_>>().len(),
        model_calls: calls.map(|(_, step)| step.at.key()).collect::<BTreeSet<_>>().len(),
        ..Summary::default()
    }
}
