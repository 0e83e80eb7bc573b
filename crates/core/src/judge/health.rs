//! Whether the lints and the settings still do what they say.

use rayon::prelude::*;
use ruling_flow::{Facts, Presence};
use ruling_source::{Tree, path};

use super::Judgement;
use crate::config::CONFIG_FILE;
use crate::finding::{Finding, Notice};
use crate::input::{self, Entry, Text};
use crate::lint::Lint;
use crate::lint_file::Languages;
use crate::programs::Programs;
use crate::settings::{self, Settings};

impl Judgement<'_> {
    pub(super) fn dead_lints(&self, lints: &[&Lint]) -> Vec<Finding> {
        let (settings, mut found) = (self.settings, self.settings.unloaded_lints(self.tree));
        for lint in lints.iter().filter(|lint| settings.has_shaped(lint)) {
            let failures = lint.examples.par_iter().enumerate().filter_map(|(index, example)| {
                let message = format!("in {}, {}", lint.name, example.run(lint, settings, self.options).err()?.cause);
                Some(Notice::DeadLint.at(example.at.clone(), format!("{} example {}", lint.name, index + 1), message))
            });
            found.par_extend(failures);
            let is_own = |entry: &Entry| settings.files().any(|file| file == entry.at.path());
            found.extend(lint.dead_entries.iter().filter(|one| is_own(&one.0)).map(|(entry, cause)| {
                Notice::DeadLint.at(entry.at.clone(), &entry.text, format!("`{}` can never match: {cause}", entry.text))
            }));
        }
        found
    }

    /// The paths of `[[calls]]`, and those of `[[join]]`.
    pub(super) fn unmatched_rows(&self, programs: &Programs) -> (Vec<Entry>, Vec<Entry>) {
        if self.settings.rows.is_empty() && self.settings.joins.is_empty() {
            return Default::default();
        }
        let front = programs.joined(Languages::Both);
        let (settings, facts) = (self.settings, Facts::new(&front, Default::default()));
        let is_unmatched = |written: &&Text| {
            let all = settings::paths(written, &settings.file).unwrap_or_default();
            !all.iter().any(|path| path.is_optional() || facts.has_match(path, Presence::Called))
        };
        let rows = settings.config.calls.iter().flat_map(|row| &row.paths).filter(is_unmatched);
        let ends = settings.config.join.iter().zip(&settings.joins).flat_map(|(written, join)| {
            [(&written.call, &join.call, Presence::Called), (&written.handler, &join.handler, Presence::Defined)]
        });
        let ends = ends.filter(|&(_, path, presence)| !facts.has_match(path, presence));
        (rows.map(|written| settings.entry(written)).collect(), ends.map(|one| settings.entry(one.0)).collect())
    }
}

impl Settings {
    /// A warning for each lint file in a `lints` folder that `lint-dirs` does not name.
    pub fn unloaded_lints(&self, tree: &dyn Tree) -> Vec<Finding> {
        let is_of_other_project = |file: &str| {
            path::ancestors(file).any(|folder| !folder.is_empty() && tree.has_file(&path::join(folder, CONFIG_FILE)))
        };
        let is_candidate = |file: &&String| {
            path::has_extension(file, "toml")
                && path::parent(file).split('/').any(|folder| folder.eq_ignore_ascii_case("lints"))
                && !(path::is_in_test_folder(file) || self.is_excluded(file) || is_of_other_project(file))
        };
        let finding = |file: &String| {
            let source = input::read(tree, file).ok()?;
            let table = source.text.parse::<toml::Table>().ok().filter(|table| table.contains_key("decision"))?;
            let name = table.get("name")?.as_str().filter(|name| self.lint(name).is_none())?;
            let message =
                format!("the lint `{name}` is not in force: `lint-dirs` does not name `{}`", path::parent(file));
            let help = format!("Add \"{}\" to `lint-dirs` in {CONFIG_FILE}.", path::parent(file));
            Some(Finding { help, ..Notice::DeadLint.at(source.place(source.line_bytes(1)), name, message) })
        };
        tree.paths().iter().filter(is_candidate).filter_map(finding).collect()
    }
}
