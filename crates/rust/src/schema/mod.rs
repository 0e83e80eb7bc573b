//! Migrations that are written in Rust: SQL in strings, and sea-orm's builders.

mod sea_orm;
mod strings;

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use ruling_sql::{History, Script};

use crate::RustFile;
use crate::program::Program;

pub struct Migrations {
    /// The strings of each file. The file's path says which history it joins.
    pub scripts: Vec<Script>,
    pub histories: Vec<History>,
}

/// False for a Rust file that can change no schema.
pub fn may_hold_schema(text: &str) -> bool {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        let object = r"(?:table|sequence|materialized|trigger|function)";
        Regex::new(&format!(r"(?i-u)\b(?:create|alter|drop)\s+(?:\\\s*)?(?:[a-z]+\s+){{0,2}}{object}\b|comment on column|(?-i:MigrationTrait)"))
            .expect("the pattern is constant")
    });
    DEFINITION.is_match(text)
}

impl RustFile {
    /// Comments and messages also speak of creating tables.
    pub fn may_change_schema(&self) -> bool {
        let text = &self.source.text;
        may_hold_schema(text) && (text.contains("MigrationTrait") || strings::script(self).is_some())
    }
}

impl Program {
    pub fn migrations(&self) -> Migrations {
        let (histories, used) = sea_orm::histories(self);
        let files: Vec<_> =
            self.live_files().filter(|file| !used.contains(&file.source.path)).map(Arc::clone).collect();
        let defining = files.par_iter().filter(|file| may_hold_schema(&file.source.text));
        Migrations { scripts: defining.filter_map(|file| strings::script(file)).collect(), histories }
    }
}
