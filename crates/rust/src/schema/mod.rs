//! Migrations that are written in Rust: SQL in strings, table builders, entities, and the types that JSON columns hold.

mod entity;
mod ignored;
mod json;
mod loose;
mod migrator;
mod run;
mod statements;
mod strings;

use ruling_sql::Script;

use crate::RustFile;
use crate::program::{DefId, Program};
use crate::syntax::FileId;

/// False for a Rust file that can change no schema.
pub fn may_hold_schema(text: &str) -> bool {
    ruling_sql::may_define(text)
        || memchr::memmem::find(text.as_bytes(), b"MigrationTrait").is_some()
        || run::may_build(text)
        || json::may_declare_json(text)
        || entity::may_declare(text)
        || strings::may_list_files(text)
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
                || entity::may_declare(text)
                || strings::may_list_files(text)
                || strings::literals(self, ruling_sql::is_undoing).iter().any(defines))
    }
}

impl Program {
    pub fn migrations(&self) -> Vec<Script> {
        let (mut sources, mut taken) = (run::Sources::new(self), run::Taken::default());
        let (mut scripts, of_migrators) = migrator::scripts(&mut sources, &mut taken);
        scripts.extend(loose::scripts(&mut sources, &of_migrators, taken));
        scripts.extend(self.entities().into_iter().chain(self.json_models()));
        scripts
    }

    fn file_of(&self, def: DefId) -> FileId {
        self.defs[def].name_span().file as usize
    }
}
