//! Finds the histories among files, and the order of each, as the tool that runs them would.

mod down;
mod flyway;
mod liquibase;
mod plans;
mod tools;
mod version;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use down::{is_down_name, is_replayed, is_undoing};
pub use liquibase::unread_changelogs;
use plans::Plans;
use ruling_source::{SourceFile, Tree, path};
use tools::{Signs, Subfolders};
use version::{Collation, Versioned};

/// What may follow `.sql` in the name of a template.
const TEMPLATES: [&str; 14] = [
    "j2", "jinja", "jinja2", "tera", "tmpl", "tpl", "gotmpl", "template", "hbs", "mustache", "liquid", "erb", "ejs",
    "in",
];

/// Whether a file is SQL, or a template of it.
pub fn is_sql(file: &str) -> bool {
    path::has_extension(rendered(file), "sql")
}

/// The name of what a template gives.
fn rendered(file: &str) -> &str {
    let is_template = |(_, ending): &(&str, &str)| TEMPLATES.iter().any(|one| ending.eq_ignore_ascii_case(one));
    file.rsplit_once('.').filter(is_template).map_or(file, |(rest, _)| rest)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// Migrations, which a tool runs in a known order.
    Versioned,
    /// Snapshots and start-up scripts. Any may run without the others, so none drops what another made.
    Loose,
    /// What an ORM says that the tables are.
    Models,
    /// The same, for the keys of their JSON columns only.
    Keys,
}

/// What a project shows of its migration tools. The default knows only what paths say.
#[derive(Default)]
pub struct Layout<'p> {
    plans: Plans,
    signs: Signs<'p>,
}

/// Files by their index in the list that was given. A down half is nowhere.
#[derive(Default)]
pub(crate) struct Arrangement {
    pub histories: BTreeMap<(Order, String), Vec<usize>>,
    /// What a plan leaves out, with the plan's path.
    pub unlisted: Vec<(usize, String)>,
}

impl<'p> Layout<'p> {
    pub fn of(tree: &'p dyn Tree, scripts: &'p [Arc<SourceFile>], manifests: &'p [Arc<SourceFile>]) -> Self {
        let plans = if scripts.is_empty() { Plans::default() } else { Plans::of(tree) };
        Self { plans, signs: Signs { paths: tree.paths(), scripts, manifests } }
    }

    /// `files` need not be all of the project's.
    pub(crate) fn arrange(&self, files: &[&str]) -> Arrangement {
        let mut arranged = Arrangement::default();
        let mut known: Vec<_> = self.signs.scripts.iter().map(|file| file.path.as_str()).collect();
        known.extend(files);
        known.sort_unstable();
        known.dedup();
        let undoing = down::paired(&known);
        known.retain(|file| !undoing.contains(file));
        let mut indices: BTreeMap<_, Vec<_>> = BTreeMap::new();
        files.iter().enumerate().for_each(|(index, &file)| indices.entry(file).or_default().push(index));
        let indices = |file: &str| indices.get(file).into_iter().flatten().copied();
        let mut add = |order, history: &str, file: &str| {
            arranged.histories.entry((order, history.to_owned())).or_default().extend(indices(file));
        };

        let (mut planned, mut versioned) = (Vec::new(), Vec::new());
        for file in known {
            if let Some(step) = self.plans.step(file) {
                planned.push((step, file));
            } else if let Some(plan) = self.plans.leaving_out(file) {
                arranged.unlisted.extend(indices(file).map(|index| (index, plan.to_owned())));
            } else if let Some(one) = Versioned::of(file) {
                versioned.push(one);
            } else {
                add(Order::Loose, if is_sql(file) { path::parent(file) } else { file }, file);
            }
        }
        planned.sort_unstable();
        planned.into_iter().for_each(|((history, _), file)| add(Order::Versioned, history, file));

        flyway::join_subfolders(&mut versioned, &self.plans.locations);
        versioned.sort_by_key(|one| one.history);
        for history in versioned.chunk_by(|one, other| one.history == other.history) {
            let tool = self.signs.tool_of(history);
            let is_flat = tool.is_some_and(|tool| tool.subfolders == Subfolders::Ignored);
            let collation = tool.map_or(Collation::Dates, |tool| tool.collation);
            let mut run = flyway::applied(history);
            run.sort_by_cached_key(|one| (one.key(collation), one.file));
            for one in run {
                let is_ignored = is_flat && path::parent(one.file) != one.history;
                add(Order::Versioned, if is_ignored { path::parent(one.file) } else { one.history }, one.file);
            }
        }
        arranged
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replayed<'f>(files: &[&'f str]) -> Vec<Vec<&'f str>> {
        let histories = Layout::default().arrange(files).histories;
        histories.into_values().map(|history| history.into_iter().map(|index| files[index]).collect()).collect()
    }

    #[test]
    fn each_layout_sorts_as_its_tool_does() {
        for (earlier, later) in [
            ("m/9_a.sql", "m/10_a.sql"),
            ("m/V1.9__a.sql", "m/V1.10__a.sql"),
            ("m/V1__a.sql", "m/V1_1__a.sql"),
            ("m/V99__a.sql", "m/R__a.sql"),
            ("m/V1__a.sql", "m/U2__b.sql"),
            ("m/V1__a.sql", "m/later/V2__b.sql"),
            ("m/20260412_a.up.sql", "m/20260301090000_a.up.sql"),
            ("m/0.9/01__a.sql", "m/0.10/00__a.sql"),
            ("m/00000000000000_setup/up.sql", "m/2019-02-26-002946_a/up.sql"),
            ("m/2026-07-30-140000-0000_a/up.sql", "m/20260801000000_a/up.sql"),
            ("m/10_a/migration.sql", "m/9_a/migration.sql"),
        ] {
            assert_eq!(replayed(&[later, earlier]), [[earlier, later]]);
        }
    }

    #[test]
    fn a_down_word_inside_a_name_undoes_nothing() {
        for name in
            ["down", "migrateDown", "run_down_migration", "CREATE_USERS_DOWN_SQL", "rollback_v2", "v2_undo_users"]
        {
            assert!(is_down_name(name), "{name}");
        }
        for name in ["create_drill_down_tables", "addDropDown", "create_undo_table", "UNDO_LOG_SCHEMA", "countdown"] {
            assert!(!is_down_name(name), "{name}");
        }
    }

    #[test]
    fn only_down_files_are_left_out() {
        for down in ["m/1_a.down.sql", "m/1_a.down.sql.j2", "m/1_a/DOWN.SQL", "m/1.undo.a.sql", "m/rollbacks/1_a.sql"] {
            assert!(!is_replayed(down), "{down}");
        }
        for up in ["m/1_scale_down.sql", "m/1_rollback_a/up.sql", "m/users.sql", "m/V2__undo_a.sql", "m/1.do.undo.sql"]
        {
            assert!(is_replayed(up) && replayed(&[up]) == [[up]], "{up}");
        }
        for (up, down) in [
            ("m/V2__a.sql", "m/U2__b.sql"),
            ("m/2_a.sql", "m/2_a_rollback.sql"),
            ("m/2_a.sql", "m/rollback_2_a.sql"),
            ("m/2_a.sql", "m/2_down.sql"),
            ("m/2-a-up.sql", "m/2-a-down.sql"),
            ("m/deploy/chat/a.sql", "m/revert/chat/a.sql"),
        ] {
            assert_eq!(replayed(&[down, up]), [[up]]);
        }
    }
}
