//! Schemas that are written in TypeScript or for its ORMs.
//!
//! `reader` and its `walk` go through a file as it runs, and into the `imported` functions and `helpers` that it calls.
//! What is `declared` and what is in `scope` give `constants` their text and other values what is `known` of them.
//! It finds SQL in strings (with Knex's `bindings`), the calls of migration `builders` with their `callbacks`, `columns` and
//! `views`, and `models`, whose JSON columns have `keys`. `prisma` reads that ORM's own language.

mod bindings;
mod builders;
mod callbacks;
mod columns;
mod constants;
mod declared;
mod helpers;
mod imported;
mod keys;
mod known;
mod models;
mod prisma;
mod queries;
mod reader;
mod scope;
mod views;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use helpers::Helper;
pub use prisma::{prisma_comments, read_prisma};
use rayon::prelude::*;
use reader::Found;
use regex::Regex;
use ruling_sql::{Rank, Script, ScriptKind};
use serde::Deserialize;

use crate::program::DefId;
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
    type_options: BTreeMap<String, String>,
    prisma_types: BTreeMap<String, Types>,
    entities: Vec<String>,
    columns: Vec<String>,
    not_stored: Vec<String>,
    remarks: Vec<String>,
    methods: BTreeMap<String, builders::Action>,
}

/// The types in SQL, by a model's names for them.
type Types = BTreeMap<String, String>;

fn ends_in(name: &str, endings: &[String]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

/// False for a file that can change no schema.
pub fn may_hold_schema(text: &str) -> bool {
    static BUILDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(?:[tT]able(?:IfNotExists|IfExists)?|withRLS|Columns?|MaterializedView|Sequence)\(\s*[\w"'`\[{]|\.materialized\(|Entity(?:Schema)?[(<]"#)
            .expect("the pattern is constant")
    });
    BUILDER.is_match(text) || ruling_sql::may_define(text)
}

fn is_migration(file: &TsFile) -> bool {
    file.outline.defs.iter().any(|def| def.name == "up") || file.outline.scopes[0].exports.contains_key(&"up".into())
}

fn names_a_builder(text: &str) -> bool {
    static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)knex|kysely|typeorm|sequelize|query(?:runner|interface)|pg-migrate")
            .expect("the pattern is constant")
    });
    LIBRARY.is_match(text)
}

/// What the reader of one file is told of the others.
#[derive(Clone, Copy)]
struct Shared<'p> {
    helpers: &'p [Helper],
    /// The texts of its functions that are read where they are called.
    taken: &'p [oxc_span::Span],
}

impl Program {
    pub fn scripts(&self) -> Vec<Script> {
        let is_defining: Vec<_> =
            self.files.par_iter().map(|file| may_hold_schema(&file.source.text) || is_migration(file)).collect();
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
        let found_in = |number: usize, taken: &[oxc_span::Span]| {
            let shared = Shared { helpers: &helpers, taken };
            Some((number, self.files[number].parse(|tree| reader::read(self, self.module(number), tree, shared))?))
        };
        let mut found: BTreeMap<_, _> = read.filter_map(|(number, _)| found_in(number, &[])).collect();
        let again: Vec<_> =
            self.taken(&found).into_par_iter().filter_map(|(number, taken)| found_in(number, &taken)).collect();
        found.extend(again);
        let scripts = found.into_iter().flat_map(|(number, Found { changes, models, unread, version, .. })| {
            let (path, rank) = (&self.files[number].source.path, version.map_or(Rank::Path, Rank::Version));
            [
                Script { unread, rank, ..Script::new(path, changes) },
                Script { kind: ScriptKind::Models, ..Script::new(path, models) },
            ]
        });
        let mut scripts: Vec<_> = scripts.collect();
        // What a helper leaves open is read, or unread, at its calls.
        for script in &mut scripts {
            script.unread.retain(|one| !helpers.iter().any(|helper| helper.template.contains(&one.at)));
        }
        scripts.retain(Script::defines);
        scripts
    }

    /// By file, the functions that count only through their callers: each file that names one has followed it.
    fn taken(&self, found: &BTreeMap<usize, Found>) -> BTreeMap<usize, Vec<oxc_span::Span>> {
        let followed: BTreeSet<DefId> = found.values().flat_map(|one| &one.followed).copied().collect();
        let mut taken: BTreeMap<_, Vec<_>> = BTreeMap::new();
        // A migration runs whether or not another calls it.
        for &def in followed.iter().filter(|&&def| !matches!(self[def].name.as_str(), "up" | "down")) {
            let (own, call) = (self.file_number(def) as usize, format!("{}(", self[def].name));
            let is_between = |number: usize| followed.iter().any(|&one| self.file_number(one) as usize == number);
            let is_read =
                |number: usize| is_between(number) || found.get(&number).is_some_and(|one| one.followed.contains(&def));
            let mut files = self.files.iter().enumerate();
            if found.get(&own).is_some_and(|one| !one.changes.is_empty() || !one.unread.is_empty())
                && files.all(|(number, file)| !file.source.text.contains(&call) || is_read(number))
            {
                taken.entry(own).or_default().push(self[def].text);
            }
        }
        taken
    }
}
