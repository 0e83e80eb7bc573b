//! One tree by some lints: facts, then rules, then exceptions.

mod unread;

use std::collections::BTreeSet;

use rayon::prelude::*;
use ruling_flow::{Facts, Presence, SiteKind};
use ruling_rust::Program;
use ruling_source::Tree;
use ruling_sql::History;

use crate::exceptions::{self, Permits};
use crate::finding::Finding;
use crate::lint::{Language, Lint};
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
    pub fn in_full(&self, wanted: &dyn Fn(&Lint) -> bool, program: &Program) -> Report {
        let settings = self.settings;
        let lints: Vec<_> = settings.lints_in_force().filter(|lint| wanted(lint)).collect();
        let mut report = self.by(&lints, program);
        report.findings.extend(settings.unmatched_paths(self.tree));
        report.findings.extend(self.unmatched_rows(program));
        report.exceptions.extend(exceptions::in_settings(settings));
        settings.finish(&mut report.findings);
        report
    }

    pub fn by(&self, lints: &[&Lint], program: &Program) -> Report {
        let mut report = Report::default();
        if lints.iter().any(|lint| lint.language() == Language::Sql) {
            report.inventory.histories = histories(self.project, program);
        }
        let mut permits = Permits::find(&self.project.sql, program, self.tree, self.settings, self.options.today);
        let mut facts = Facts::new(program, self.options.effort);
        for lint in lints {
            let findings = match &lint.rule {
                Rule::Schema(rule) => rule.judge(&lint.wording(), &report.inventory.histories),
                Rule::Code(rule) => self.search(lint, rule, &mut facts, &permits, &mut report.inventory),
            };
            report.findings.extend(findings.into_iter().filter(|finding| !permits.permit(finding)));
        }
        let (problems, exceptions) = permits.review(lints);
        report.findings.extend(problems);
        report.findings.extend(self.unread(program, &report.inventory.histories, lints));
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
        let (query, wording) = (rule.query(&is_permitted, self.options.max_steps), lint.wording());
        let verdicts = facts.judge(query);
        let rejected = verdicts.sites.iter().filter_map(|site| rule.finding(&wording, site));
        let undecided = verdicts.undecided.iter().map(|site| self.undecided(lint, site));
        let findings = rejected.chain(undecided).chain(rule.unmatched_paths(facts)).collect();
        inventory.sites.extend(verdicts.sites.into_iter().map(|site| (lint.name.clone(), site)));
        if self.options.lists_targets {
            inventory.targets.extend(facts.targets(query).into_iter().map(|target| (lint.name.clone(), target)));
        }
        findings
    }

    fn unmatched_rows(&self, program: &Program) -> Vec<Finding> {
        let (settings, facts) = (self.settings, Facts::new(program, Default::default()));
        let rows = settings.config.calls.iter().zip(&settings.rows);
        let paths = rows.flat_map(|(written, row)| written.paths.iter().zip(&row.paths));
        let unmatched = paths.filter(|(_, path)| !path.is_optional() && !facts.has_match(path, Presence::Called));
        unmatched.map(|(written, _)| Finding::unmatched(&settings.entry(written), "function")).collect()
    }
}

fn histories(project: &Project, program: &Program) -> Vec<History> {
    let in_rust = program.migrations();
    let scripts: Vec<_> = project.sql.par_iter().map(ruling_sql::read_file).chain(in_rust.scripts).collect();
    let mut histories = ruling_sql::histories(scripts);
    histories.extend(in_rust.histories);
    histories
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
        tables: inventory.histories.iter().map(|history| history.tables.len()).sum(),
        rust_files: project.rust.len() + project.passed_over,
        sites: inventory.sites.iter().map(|(_, site)| site.at.key()).collect::<BTreeSet<_>>().len(),
        model_calls: calls.map(|(_, step)| step.at.key()).collect::<BTreeSet<_>>().len(),
        ..Summary::default()
    }
}
