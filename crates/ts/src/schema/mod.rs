//! Schemas that are written in TypeScript or for its ORMs.
//!
//! `reader` goes through a file in the order that it runs, with the help of `constants`. It finds SQL in strings, the
//! calls of migration `builders`, and `models`, whose JSON columns have `keys`. `prisma` reads that ORM's own language.

mod builders;
mod constants;
mod keys;
mod models;
mod prisma;
mod queries;
mod reader;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use prisma::{prisma_comments, read_prisma};
use rayon::prelude::*;
use regex::Regex;
use ruling_sql::Script;
use serde::Deserialize;

use crate::Program;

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
        let defining = self.files.par_iter().enumerate().filter(|(_, file)| may_hold_schema(&file.source.text));
        let scripts = defining.flat_map_iter(|(number, file)| {
            let scripts = file.parse(|tree| reader::read(self, self.module(number), tree));
            scripts.into_iter().flatten().filter(Script::defines)
        });
        scripts.collect()
    }
}
