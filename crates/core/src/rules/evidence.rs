//! All that is known of one tree. Each part is worked out when a rule first asks for it, and the rules of a kind share it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use ruling_flow::Facts;
use ruling_ir::Joined;
use ruling_source::{SourceFile, Tree};
use ruling_sql::{History, Layout, Said, Script};
use ruling_ts::paths::is_prisma;

use crate::lint_file::{Code, Languages};
use crate::options::Options;
use crate::programs::Programs;

pub struct Evidence<'a> {
    pub tree: &'a dyn Tree,
    /// What the tree is a change of.
    pub base: Option<&'a dyn Tree>,
    /// SQL and Prisma files.
    pub schemas: &'a [Arc<SourceFile>],
    pub manifests: &'a [Arc<SourceFile>],
    pub programs: &'a Programs,
    pub options: Options,
    /// One for the languages of each lint that is about code.
    pub fronts: &'a BTreeMap<Languages, Joined<'a>>,
    pub known: Known<'a>,
}

#[derive(Default)]
pub struct Known<'a> {
    facts: BTreeMap<Languages, Facts<'a>>,
    pub histories: BTreeMap<Languages, Vec<History>>,
    statements: BTreeMap<Languages, Vec<Vec<Said>>>,
}

impl<'a> Evidence<'a> {
    pub fn facts(&mut self, languages: Languages) -> &mut Facts<'a> {
        self.known.facts.entry(languages).or_insert_with(|| Facts::new(&self.fronts[&languages], self.options.effort))
    }

    pub fn histories(&mut self, languages: Languages) -> &[History] {
        self.known.histories.entry(languages).or_insert_with(|| {
            let mut scripts = scripts_in(self.schemas, self.programs, languages);
            if languages.has(Code::Rust) {
                scripts.extend(self.programs.rust.migrations());
            }
            ruling_sql::histories(scripts, &Layout::of(self.tree, self.schemas, self.manifests))
        })
    }

    /// Of each file, those that no later one has replaced.
    pub fn statements(&mut self, languages: Languages) -> &[Vec<Said>] {
        self.known.statements.entry(languages).or_insert_with(|| {
            let files = self.schemas.par_iter().filter(|file| !is_prisma(&file.path));
            let mut all: Vec<_> = files.map(ruling_sql::said_in_file).collect();
            if languages.has(Code::Rust) {
                all.extend(self.programs.rust.statements());
            }
            if languages.has(Code::TypeScript) {
                all.extend(self.programs.typescript.statements());
            }
            ruling_sql::keep_standing(&mut all, &Layout::of(self.tree, self.schemas, self.manifests));
            all
        })
    }
}

/// All but those in Rust.
fn scripts_in(schemas: &[Arc<SourceFile>], programs: &Programs, languages: Languages) -> Vec<Script> {
    let (prisma, sql): (Vec<_>, Vec<_>) = schemas.iter().partition(|file| is_prisma(&file.path));
    let mut scripts: Vec<_> = sql.into_par_iter().map(ruling_sql::read_file).collect();
    if languages.has(Code::TypeScript) {
        scripts.extend(programs.typescript.scripts().into_iter().chain(ruling_ts::read_prisma(&prisma)));
    }
    scripts
}
