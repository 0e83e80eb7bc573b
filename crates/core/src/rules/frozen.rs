//! `[frozen]`: files that may not change.

use std::sync::Arc;

use ruling_flow::{Site, SiteKind};
use ruling_source::{Place, SourceFile, Tree, UNSTORED};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{Gap, Globs, Need};
use super::{Brief, Evidence, Judged, Rule, Subject};
use crate::finding::{Basis, Finding};
use crate::input::{self, Entry, Text, UsageError};
use crate::lint_file::Lists;

/// Files that a change may add to, but never edit, rename or delete.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Frozen {
    /// Files, folders or globs from the root.
    files: Vec<Text>,
}

pub struct FrozenRule {
    files: Vec<(Entry, Globs)>,
    vetoes: Vec<(Entry, Globs)>,
}

impl FrozenRule {
    pub fn new(written: &Frozen, lists: &Lists) -> Result<Self, UsageError> {
        let all = lists.expand(&written.files)?.into_iter().map(|entry| Globs::new(&entry).map(|globs| (entry, globs)));
        let (vetoes, files) =
            all.collect::<Result<Vec<_>, _>>()?.into_iter().partition(|one| one.0.text.starts_with('!'));
        Ok(Self { files, vetoes })
    }

    fn frozen_in<'t>(&self, tree: &'t dyn Tree) -> impl Iterator<Item = &'t String> {
        let holds = |list: &[(Entry, Globs)], file: &str| list.iter().any(|one| one.1.holds(file));
        tree.paths().iter().filter(move |file| holds(&self.files, file) && !holds(&self.vetoes, file))
    }
}

impl Rule for FrozenRule {
    fn subject(&self) -> Subject {
        Subject::Changes
    }

    fn flaw(&self) -> Option<&'static str> {
        self.files.is_empty().then_some("a list of this rule is empty, so it can reject nothing")
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let (tree, mut judged) = (evidence.tree, Judged::default());
        let changes = evidence
            .base
            .into_iter()
            .flat_map(|base| self.frozen_in(base).filter_map(move |file| Some((file, change(file, base, tree)?))));
        for (file, (at, what)) in changes {
            let finding = lint.finding(&at, file, file, format!("is frozen, and this change {what}"));
            judged.findings.push(Finding { basis: Basis::Run, ..finding });
        }
        if evidence.options.lists_targets {
            let site = |file: &String| {
                Site::new(SiteKind::Other, file.clone(), file.clone(), SourceFile::new(file, "").place(0..0))
            };
            judged.sites.extend(self.frozen_in(tree).map(site));
        }
        let matches = |globs: &Globs| tree.paths().iter().any(|file| globs.holds(file));
        judged.gaps.push(Gap::new(
            "files",
            Need::Place,
            "file",
            self.files.iter().map(|(entry, globs)| (entry, matches(globs))),
        ));
        judged
    }
}

/// Where a file of the base differs, and what was done to it.
fn change(file: &str, base: &dyn Tree, tree: &dyn Tree) -> Option<(Place, String)> {
    let text_in = |tree| input::read(tree, file).unwrap_or_else(|_| SourceFile::new(file, ""));
    let first_line = |text: &Arc<SourceFile>| text.place(text.line_bytes(1));
    let (old_id, new_id) = (base.content_id(file), tree.content_id(file));
    if !tree.has_file(file) {
        let is_its_new_name =
            |other: &&String| old_id.is_some() && tree.content_id(other) == old_id && !base.has_file(other);
        let renamed = tree.paths().iter().find(is_its_new_name).map(|other| format!("renames it to `{other}`"));
        return Some((first_line(&text_in(base)), renamed.unwrap_or_else(|| "deletes or renames it".to_owned())));
    }
    if old_id.is_some() && old_id == new_id {
        return None;
    }
    let (old, new) = (text_in(base), text_in(tree));
    let same = old.text.lines().zip(new.text.lines()).take_while(|(old, new)| old == new).count();
    let lines = new.text.lines().count();
    if same < lines.max(old.text.lines().count()) {
        return Some((new.place(new.line_bytes((same + 1).min(lines.max(1)))), "edits it".to_owned()));
    }
    // git may check a file out with other line endings than it stores, so only what it has stored can show those.
    new_id
        .is_some_and(|id| id != UNSTORED)
        .then(|| (first_line(&new), "alters its line endings or its encoding".to_owned()))
}
