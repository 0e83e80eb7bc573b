//! What the guard could see or do before a change, and cannot after it.

use std::collections::{BTreeMap, BTreeSet};

use ruling_source::{SourceFile, path};

use super::Change;
use crate::config::Level;
use crate::finding::{Basis, Finding, Notice, Severity};
use crate::project::{Project, is_input};
use crate::report::Report;
use crate::rules::Need;
use crate::settings::Settings;

impl Change<'_> {
    /// A submodule was as unread before, but what it holds is new.
    pub(super) fn note_unread_changes(&self, findings: &mut [Finding]) {
        let changed = self.head.unlisted().iter().map(|one| one.0.as_str()).filter(|folder| self.alters(folder));
        let changed: BTreeSet<_> = changed.collect();
        for finding in
            findings.iter_mut().filter(|one| one.lint == Notice::Unread.name() && changed.contains(one.at.path()))
        {
            (finding.basis, finding.message) = (Basis::Run, format!("{}; this change alters it", finding.message));
        }
    }

    /// A warning for each folder that takes judged files where no lint reads them.
    pub(super) fn moves_out_of_sight(&self, project: &Project, settings: &Settings) -> Vec<Finding> {
        let Self { head, base, .. } = *self;
        let is_gone =
            |file: &&String| head.paths().binary_search(file).is_err() && is_input(file) && !settings.is_excluded(file);
        let gone: Vec<_> = base.paths().iter().filter(is_gone).collect();
        if gone.is_empty() {
            return Vec::new();
        }
        let is_hidden = |file: &&String| (!is_input(file) || settings.is_excluded(file)) && !project.has_read(file);
        let hidden: Vec<_> = head.paths().iter().filter(is_hidden).filter(|file| !base.has_file(file)).collect();
        let by_content: BTreeMap<_, _> = hidden.iter().map(|file| (head.content_id(file), file.as_str())).collect();
        // A file may be edited as it moves, or gain an infix such as `.test`.
        let name = |file: &'_ str| {
            let name = path::file_name(file);
            (name.split('.').next().unwrap_or(name).to_owned(), name.rsplit('.').next().unwrap_or(name).to_owned())
        };
        let by_name: BTreeMap<_, _> = hidden.iter().map(|file| (name(file), file.as_str())).collect();
        let mut moves: BTreeMap<&str, (&str, &str, usize)> = BTreeMap::new();
        for file in gone {
            if let Some(&place) = by_content.get(&base.content_id(file)).or_else(|| by_name.get(&name(file))) {
                moves.entry(path::parent(place)).or_insert((file, place, 0)).2 += 1;
            }
        }
        let finding = |(from, to, count): (&str, &str, usize)| {
            let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            let message =
                format!("no longer judged: this change moves `{from}`{others} to `{to}`, where no lint reads");
            Finding {
                help: "If it is still a part of the product, keep it outside test folders and exclusions.".to_owned(),
                basis: Basis::Run,
                ..Notice::Unread.at(SourceFile::new(to, "").place(0..0), path::file_name(to), message)
            }
        };
        moves.into_values().map(finding).collect()
    }

    /// Makes an error of each entry or example that worked in the base, and that only the rest of the change has broken.
    pub(super) fn blame_for_dead_lints(&self, now: &mut Report, before: &Report, settings: &Settings, old: &Settings) {
        let in_base = |lint: &str| before.gaps.iter().filter(|one| one.0 == lint).map(|one| &one.1).collect::<Vec<_>>();
        let could_fire = |lint: &str| {
            (lint.is_empty() || old.lint(lint).is_some())
                && old.level(lint).is_none_or(|level| level == Level::Error)
                && in_base(lint).iter().all(|gap| !gap.is_whole || gap.need == Need::Exception || lint.is_empty())
        };
        let mut blamed = BTreeSet::new();
        for (lint, gap) in now.gaps.iter().filter(|(lint, gap)| gap.need != Need::Exception && could_fire(lint)) {
            let is_spared = |text: &String| in_base(lint).iter().any(|old| old.libraries.contains(text));
            blamed.extend(gap.entries.iter().filter(|entry| !is_spared(&entry.text)).map(|entry| entry.at.key()));
        }
        let examples = settings.lints.iter().filter(|lint| could_fire(&lint.name)).flat_map(|lint| &lint.examples);
        blamed.extend(examples.map(|example| example.at.key()));
        for finding in &mut now.findings {
            if matches!(Notice::named(&finding.lint), Some(Notice::UnmatchedPath | Notice::DeadLint))
                && blamed.contains(&finding.at.key())
                && !self.alters(finding.at.path())
            {
                finding.severity = Severity::Error;
                finding.message += ", so this change switches a guard off";
            }
        }
    }
}
