//! Migrations that are written in Rust: SQL in strings, sea-orm's builders, and the types that JSON columns hold.

mod json;
mod sea_orm;
mod strings;

use std::sync::Arc;

use rayon::prelude::*;
use ruling_sql::{History, Said, Script};

use crate::RustFile;
use crate::program::Program;

pub struct Migrations {
    /// The strings of each file. The file's path says which history it joins.
    pub scripts: Vec<Script>,
    pub histories: Vec<History>,
}

/// False for a Rust file that can change no schema.
pub fn may_hold_schema(text: &str) -> bool {
    ruling_sql::may_define(text)
        || memchr::memmem::find(text.as_bytes(), b"MigrationTrait").is_some()
        || json::may_declare_json(text)
}

impl RustFile {
    /// Comments and messages also speak of creating tables.
    pub fn may_change_schema(&self) -> bool {
        let text = &self.source.text;
        may_hold_schema(text)
            && (text.contains("MigrationTrait") || json::may_declare_json(text) || strings::script(self).is_some())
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
        let (histories, used) = sea_orm::histories(self);
        let files: Vec<_> =
            self.live_files().filter(|file| !used.contains(&file.source.path)).map(Arc::clone).collect();
        let defining = files.par_iter().filter(|file| may_hold_schema(&file.source.text));
        let scripts = defining.filter_map(|file| strings::script(file)).chain(self.json_models());
        Migrations { scripts: scripts.collect(), histories }
    }
}
