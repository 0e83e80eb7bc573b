//! Schemas that are written in TypeScript or for its ORMs.
//!
//! `reader` goes through a file in the order that it runs, with the help of `constants` and of other files' `helpers`.
//! It finds SQL in strings, the calls of migration `builders`, and `models`, whose JSON columns have `keys`.
//! `prisma` reads that ORM's own language.

mod builders;
mod constants;
mod helpers;
mod keys;
mod models;
mod prisma;
mod queries;
mod reader;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use helpers::Helper;
pub use prisma::{prisma_comments, read_prisma};
use rayon::prelude::*;
use regex::Regex;
use ruling_sql::Script;
use serde::Deserialize;

use crate::{Program, TsFile};

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    toml::from_str(include_str!("../../library/schemas.toml")).expect("any test of a schema reads it")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Names {
    models: Vec<String>,
    materialized_views: Vec<String>,
    sequences: Vec<String>,
    entities: Vec<String>,
    columns: Vec<String>,
    not_stored: Vec<String>,
    remarks: Vec<String>,
    methods: BTreeMap<String, builders::Action>,
}

fn ends_in(name: &str, endings: &[String]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

/// False for a file that can change no schema.
pub fn may_hold_schema(text: &str) -> bool {
    static BUILDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(?:[tT]able(?:IfNotExists|IfExists)?|withRLS|Columns?|MaterializedView|Sequence)\(\s*[\w"'`]|Entity(?:Schema)?[(<]"#)
            .expect("the pattern is constant")
    });
    BUILDER.is_match(text) || ruling_sql::may_define(text)
}

impl Program {
    pub fn scripts(&self) -> Vec<Script> {
        let is_defining: Vec<_> = self.files.par_iter().map(|file| may_hold_schema(&file.source.text)).collect();
        let may_format = |text: &str| text.contains("${") && ruling_sql::may_define(text);
        let files = || self.files.par_iter().enumerate();
        let formatting = files().filter(|(number, file)| is_defining[*number] && may_format(&file.source.text));
        let mut helpers: Vec<_> = formatting.flat_map_iter(|(_, file)| helpers::in_file(file)).collect();
        let may_call = |file: &TsFile, helper: &Helper| {
            file.source.path != helper.template.path() && file.source.text.contains(&format!("{}(", helper.name))
        };
        helpers.retain(|helper| self.files.par_iter().any(|file| may_call(file, helper)));
        let read =
            files().filter(|(number, file)| is_defining[*number] || helpers.iter().any(|one| may_call(file, one)));
        let scripts = read.flat_map_iter(|(number, file)| {
            file.parse(|tree| reader::read(self, self.module(number), tree, &helpers)).into_iter().flatten()
        });
        let mut scripts: Vec<_> = scripts.collect();
        // What a helper leaves open is read, or unread, at its calls.
        for script in &mut scripts {
            script.unread.retain(|one| !helpers.iter().any(|helper| helper.template.contains(&one.at)));
        }
        scripts.retain(Script::defines);
        scripts
    }
}
