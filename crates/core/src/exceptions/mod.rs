//! Everything that lets a violation pass, or keeps a lint from seeing it.

mod marks;
mod rulings;

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::Date;
use ruling_source::{Place, SourceFile, Tree};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::config::{Allow, Level};
use crate::finding::{Finding, Notice};
use crate::input::{Text, nearest};
use crate::lint::Lint;
use crate::programs::{Programs, RULING_ATTRIBUTE};
use crate::rules::Subject;
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub struct Exception {
    pub kind: ExceptionKind,
    pub at: Place,
    /// Empty for an exclusion.
    pub lint: String,
    /// What it is about: an item, a glob or a level.
    pub item: String,
    pub reason: Option<String>,
    pub ruling: Option<owner_ruling_syntax::Ruling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExceptionKind {
    Ruling,
    Mark,
    Allow,
    Exclusion,
    Level,
    Baseline,
    /// A change edits or removes a lint, or widens who may rule.
    Setting,
}

impl Exception {
    pub(crate) fn new(kind: ExceptionKind, at: Place, lint: &str, item: &str) -> Self {
        Self { kind, at, lint: lint.to_owned(), item: item.to_owned(), reason: None, ruling: None }
    }

    /// One line that says what it does.
    pub fn describe(&self) -> String {
        let Self { lint, item, .. } = self;
        let mut line = match self.kind {
            ExceptionKind::Ruling => format!("owner ruling on `{item}` for {lint}"),
            ExceptionKind::Mark => format!("allow mark on `{item}` for {lint}"),
            ExceptionKind::Allow => format!("allow entry for `{item}` in {lint}"),
            ExceptionKind::Exclusion => format!("exclusion of `{item}`"),
            ExceptionKind::Level => format!("level of {lint} lowered to {item}"),
            ExceptionKind::Baseline => format!("baseline entry for `{item}` in {lint}"),
            ExceptionKind::Setting => item.clone(),
        };
        if let Some(ruling) = &self.ruling {
            line += &format!(", by {} on {}", ruling.owner, ruling.date);
            line.extend(ruling.expires.map(|date| format!(", expires {date}")));
            line.extend(ruling.record.as_ref().map(|record| format!(", record {record}")));
        }
        line.extend(self.reason.as_ref().map(|reason| format!(": {reason}")));
        line
    }
}

/// A ruling, a mark or an allow entry.
struct Permit {
    exception: Exception,
    covers: Scope,
    is_used: bool,
}

enum Scope {
    /// Of the permit's own file.
    Bytes(Range<usize>),
    /// A line, and the statement that starts on it. That counts only for the parts of a finding.
    Line(Range<usize>, Range<usize>),
    Item,
}

#[derive(Default)]
pub(crate) struct Permits {
    valid: Vec<Permit>,
    invalid: Vec<Finding>,
    /// Indices of the valid rulings and marks by their file, and of the allow entries by their item in lower case.
    by_file: FxHashMap<String, Vec<usize>>,
    by_item: FxHashMap<String, Vec<usize>>,
}

/// False for a Rust file that has neither a ruling nor a mark.
pub(crate) fn may_be_in(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), RULING_ATTRIBUTE.as_bytes()).is_some() || marks::may_be_in(text)
}

pub(crate) fn in_settings(settings: &Settings) -> Vec<Exception> {
    let config = &settings.config;
    let exclusions = config
        .exclude
        .iter()
        .map(|glob| Exception::new(ExceptionKind::Exclusion, settings.entry(glob).at, "", glob.as_str()));
    let is_warning_anyway =
        |name: &str| matches!(Notice::named(name), Some(Notice::UnusedRuling | Notice::StaleBaseline));
    let is_lowered = |(lint, level): &(&Text, &Level)| {
        **level == Level::Off || (**level == Level::Warn && !is_warning_anyway(lint.as_str()))
    };
    let levels = config.levels.iter().filter(is_lowered).map(|(lint, level)| {
        Exception::new(
            ExceptionKind::Level,
            settings.entry(lint).at,
            lint.as_str(),
            if *level == Level::Off { "off" } else { "warn" },
        )
    });
    let extensions = config
        .extend
        .iter()
        .flat_map(|(lint, lists)| lists.values().flatten().map(move |entry| (lint.as_str(), entry)));
    let added = extensions.chain(config.model_clients.iter().map(|entry| ("", entry)));
    let vetoes = added.filter(|(_, entry)| entry.as_str().starts_with('!'));
    let vetoes = vetoes
        .map(|(lint, entry)| Exception::new(ExceptionKind::Exclusion, settings.entry(entry).at, lint, entry.as_str()));
    exclusions.chain(levels).chain(vetoes).collect()
}

impl Permits {
    pub fn find(
        (schemas, manifests): (&[Arc<SourceFile>], &[Arc<SourceFile>]),
        programs: &Programs,
        entries: &[Allow],
        tree: &dyn Tree,
        settings: &Settings,
        today: Date,
    ) -> Self {
        let mut permits = Self::default();
        for attribute in programs.rulings() {
            match rulings::permit(&attribute, tree, settings, today) {
                Ok(permit) => permits.add(permit),
                Err(cause) => permits.refuse(attribute.at, &attribute.item_name, "owner ruling", &cause),
            }
        }
        for permit in marks::find(schemas, manifests, programs) {
            permits.add_correction(permit, "allow mark", settings);
        }
        for allow in entries {
            let exception = Exception::new(
                ExceptionKind::Allow,
                settings.entry(&allow.item).at,
                allow.lint.as_str(),
                allow.item.as_str(),
            );
            let exception = Exception { reason: Some(allow.reason.clone()), ..exception };
            permits.add_correction(Permit { exception, covers: Scope::Item, is_used: false }, "allow entry", settings);
        }
        permits
    }

    fn add(&mut self, permit: Permit) {
        if matches!(permit.covers, Scope::Item) {
            let item = permit.exception.item.to_ascii_lowercase();
            // An entry may also name the item's schema.
            let without_schema = item.split_once('.').map(|(_, rest)| rest).filter(|rest| rest.contains('.'));
            for name in without_schema.into_iter().chain([item.as_str()]) {
                self.by_item.entry(name.to_owned()).or_default().push(self.valid.len());
            }
        } else {
            self.by_file.entry(permit.exception.at.path().to_owned()).or_default().push(self.valid.len());
        }
        self.valid.push(permit);
    }

    /// Marks and allow entries correct a misjudgement. They are no way around an owner.
    fn add_correction(&mut self, permit: Permit, called: &str, settings: &Settings) {
        let Exception { lint, reason, item, at, .. } = &permit.exception;
        let cause = match settings.lint(lint) {
            None => unknown_lint(lint, settings),
            Some(lint) if lint.takes_rulings => format!("only an owner ruling can permit a violation of {}", lint.name),
            Some(lint) if lint.subject() == Subject::Changes && permit.exception.kind == ExceptionKind::Mark => {
                format!("only an entry under `[[allow]]` in ruling.toml can permit a violation of {}", lint.name)
            }
            Some(_) if reason.as_ref().is_none_or(|reason| !reason.contains(char::is_alphanumeric)) => {
                "it gives no reason".to_owned()
            }
            Some(_) => return self.add(permit),
        };
        self.refuse(at.clone(), item, called, &cause);
    }

    fn refuse(&mut self, at: Place, item: &str, called: &str, cause: &str) {
        let finding = Notice::InvalidRuling.at(at, item, format!("this {called} is not valid: {cause}"));
        self.invalid.push(Finding { label: "permits nothing".to_owned(), ..finding });
    }

    fn covering(&self, lint: &str, at: &Place, item: Option<&str>) -> Vec<usize> {
        let named = item.and_then(|item| self.by_item.get(&item.to_ascii_lowercase()));
        let nearby = self.by_file.get(at.path()).into_iter().chain(named).flatten().copied();
        let covers = |permit: &Permit| match (&permit.covers, item) {
            (Scope::Line(_, statement), None) => statement.contains(&at.bytes.start),
            (Scope::Bytes(bytes) | Scope::Line(bytes, _), _) => bytes.contains(&at.bytes.start),
            (Scope::Item, _) => true,
        };
        nearby.filter(|&index| self.valid[index].exception.lint == lint && covers(&self.valid[index])).collect()
    }

    pub fn covers(&self, lint: &str, at: &Place) -> bool {
        !self.covering(lint, at, None).is_empty()
    }

    /// What is left of a finding that is not covered. Whatever covers it, or a part of it, is then in use.
    pub fn apply(&mut self, mut finding: Finding) -> Option<Finding> {
        let Finding { lint, at, item, parts, .. } = &mut finding;
        if self.take_up(self.covering(lint, at, Some(item)), item) {
            return None;
        }
        let all = parts.len();
        parts.retain(|part| !self.take_up(self.covering(lint, &part.at, None), item));
        match parts.first() {
            None if all > 0 => return None,
            Some(first) if parts.len() < all && !first.trace.is_empty() => finding.trace = first.trace.clone(),
            _ => {}
        }
        Some(finding)
    }

    fn take_up(&mut self, covering: Vec<usize>, item: &str) -> bool {
        for &index in &covering {
            let permit = &mut self.valid[index];
            if permit.exception.kind == ExceptionKind::Mark {
                item.clone_into(&mut permit.exception.item);
            }
            permit.is_used = true;
        }
        !covering.is_empty()
    }

    /// What is wrong with the permits, and those that are in force.
    pub fn review(self, judged: &[&Lint]) -> (Vec<Finding>, Vec<Exception>) {
        let (mut findings, mut exceptions) = (self.invalid, Vec::new());
        // An earlier commit of the same branch may need it.
        let may_be_unused = |lint: &Lint| lint.subject() != Subject::Changes;
        for Permit { exception, is_used, .. } in self.valid {
            if !is_used && judged.iter().any(|lint| lint.name == exception.lint && may_be_unused(lint)) {
                let message = format!("{} has no finding here, so this exception covers nothing", exception.lint);
                findings.push(Finding {
                    label: "unused".to_owned(),
                    help: "Remove it, or move it to where the finding is.".to_owned(),
                    ..Notice::UnusedRuling.at(exception.at.clone(), &exception.item, message)
                });
            }
            exceptions.push(exception);
        }
        (findings, exceptions)
    }
}

fn unknown_lint(name: &str, settings: &Settings) -> String {
    let known = nearest(name, settings.lints.iter().map(|lint| lint.name.as_str()));
    format!("there is no lint `{name}`{}", known.map(|known| format!("; the nearest is `{known}`")).unwrap_or_default())
}
