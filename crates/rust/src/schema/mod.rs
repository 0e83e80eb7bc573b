//! Migrations that are written in Rust: SQL in strings, table builders, and the types that JSON columns hold.

mod entity;
mod ignored;
mod json;
mod loose;
mod migrator;
mod run;
mod strings;

use rayon::prelude::*;
use ruling_sql::{History, Said, Script};

use crate::RustFile;
use crate::program::{DefId, Program};
use crate::syntax::FileId;

pub struct Migrations {
    /// The strings of each file. The file's path says which history it joins.
    pub scripts: Vec<Script>,
    pub histories: Vec<History>,
}

/// False for a Rust file that can change no schema.
pub fn may_hold_schema(text: &str) -> bool {
    ruling_sql::may_define(text)
        || memchr::memmem::find(text.as_bytes(), b"MigrationTrait").is_some()
        || run::may_build(text)
        || json::may_declare_json(text)
}

impl RustFile {
    /// Comments and messages also speak of creating tables.
    pub fn may_change_schema(&self) -> bool {
        let text = &self.source.text;
        let is_sql = |literal: &strings::Literal| ruling_sql::starts_like_sql(literal.value.text());
        let defines = |literal: &strings::Literal| ruling_sql::may_define(literal.value.text()) && is_sql(literal);
        may_hold_schema(text)
            && (text.contains("MigrationTrait")
                || run::may_build(text)
                || json::may_declare_json(text)
                || strings::literals(self, ignored::is_undoing).iter().any(defines))
    }
}

impl Program {
    /// The statements in strings, as a list for each file.
    pub fn statements(&self) -> Vec<Vec<Said>> {
        let files: Vec<_> = self.live_files().collect();
        files
            .into_par_iter()
            .filter(|file| ruling_sql::may_say(&file.source.text))
            .map(|file| strings::statements_in(file))
            .collect()
    }

    pub fn migrations(&self) -> Migrations {
        let (mut sources, mut taken) = (run::Sources::new(self), run::Taken::default());
        let (histories, of_migrators) = migrator::histories(&mut sources, &mut taken);
        let mut scripts = loose::scripts(&mut sources, &of_migrators, taken);
        scripts.extend(self.json_models());
        Migrations { scripts, histories }
    }

    fn file_of(&self, def: DefId) -> FileId {
        self.defs[def].name_span().file as usize
    }
}
