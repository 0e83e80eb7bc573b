//! Tells from a history's files which tool runs it, where that decides their order.

use std::sync::Arc;

use ruling_source::{SourceFile, path};

use super::version::{Collation, Versioned};

pub(super) struct Tool {
    /// All of them hold of some file of the history.
    signs: &'static [Sign],
    pub collation: Collation,
    pub subfolders: Subfolders,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subfolders {
    Read,
    Ignored,
}

enum Sign {
    /// It is named like `V2__x`.
    Prefixed,
    /// It lies in the history's own folder, and its name starts with a digit.
    Numbered,
    Ending(&'static [&'static str]),
    Folder(&'static str),
    Beside(&'static str),
    Text(&'static str),
    /// Some manifest names one of these.
    Dependency(&'static [&'static str]),
}

/// The first that fits is the one.
const TOOLS: &[Tool] = {
    use Collation::{Numbers, Text, UndashedText};
    use Sign::{Beside, Dependency, Ending, Folder, Numbered, Prefixed};
    use Subfolders::{Ignored, Read};
    const fn tool(signs: &'static [Sign], collation: Collation, subfolders: Subfolders) -> Tool {
        Tool { signs, collation, subfolders }
    }
    &[
        // Flyway and refinery
        tool(&[Prefixed], Numbers, Read),
        // goose, sql-migrate and dbmate
        tool(&[Numbered, Sign::Text("+goose")], Numbers, Ignored),
        tool(&[Numbered, Sign::Text("+migrate")], Numbers, Ignored),
        tool(&[Numbered, Sign::Text("migrate:up")], Text, Ignored),
        // golang-migrate, and sqlx with down files
        tool(&[Numbered, Ending(&[".up.sql"])], Numbers, Ignored),
        tool(&[Numbered, Beside("atlas.sum")], Text, Ignored),
        tool(&[Numbered, Folder("supabase/migrations")], Text, Ignored),
        // Prisma
        tool(&[Ending(&["/migration.sql"])], Text, Read),
        tool(&[Ending(&["/up.sql"]), Dependency(&["diesel", "diesel_migrations"])], UndashedText, Read),
        tool(&[Numbered, Ending(&[".sql"]), Dependency(&["sqlx", "postgrator"])], Numbers, Ignored),
        tool(&[Numbered, Ending(&[".ts", ".js", ".mjs", ".cjs"]), Dependency(&["knex", "kysely"])], Text, Ignored),
    ]
};

/// `paths` and `scripts` are sorted.
#[derive(Default)]
pub(super) struct Signs<'p> {
    pub paths: &'p [String],
    pub scripts: &'p [Arc<SourceFile>],
    pub manifests: &'p [Arc<SourceFile>],
}

impl Signs<'_> {
    pub fn tool_of(&self, history: &[Versioned]) -> Option<&'static Tool> {
        TOOLS.iter().find(|tool| tool.signs.iter().all(|sign| self.shows(sign, history)))
    }

    fn shows(&self, sign: &Sign, history: &[Versioned]) -> bool {
        let (mut files, folder) = (history.iter(), history[0].history);
        match *sign {
            Sign::Prefixed => files.any(|one| one.prefix.is_some()),
            Sign::Numbered => files.any(|one| {
                path::parent(one.file) == folder && path::stem(one.file).starts_with(|c: char| c.is_ascii_digit())
            }),
            Sign::Ending(endings) => files.any(|one| endings.iter().any(|ending| one.file.ends_with(ending))),
            Sign::Folder(name) => folder.ends_with(name),
            Sign::Beside(name) => self.paths.binary_search(&path::join(folder, name)).is_ok(),
            Sign::Text(text) => files
                .filter_map(|one| self.scripts.binary_search_by_key(&one.file, |script| &script.path).ok())
                .any(|index| self.scripts[index].text.contains(text)),
            Sign::Dependency(names) => self.manifests.iter().any(|manifest| {
                let mut words = manifest.text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
                names.iter().any(|name| manifest.text.contains(name)) && words.any(|word| names.contains(&word))
            }),
        }
    }
}
