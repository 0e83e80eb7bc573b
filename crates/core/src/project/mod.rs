//! Reads the files that the lints judge, on all threads.

mod apart;
mod scope;
mod typescript;

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::Arc;

use rayon::prelude::*;
use ruling_ir::Sources;
use ruling_rust::{Program, RustFile};
use ruling_source::{SourceFile, Tree, Unread, decode, path};
use ruling_ts::{TsFile, paths as ts};
use rustc_hash::FxHashMap;

use crate::exceptions;
use crate::lint_file::Code;
use crate::programs::Programs;
use crate::settings::Settings;
use apart::Apart;
pub use scope::Scope;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Parsing is about fifty times slower than reading. Up to this much Rust, all of it is parsed to find faults.
const PARSE_ALL_BELOW_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Project {
    /// SQL and Prisma files.
    pub schemas: Vec<Arc<SourceFile>>,
    pub typescript: Vec<Arc<TsFile>>,
    pub rust: Vec<Arc<RustFile>>,
    /// The Rust files that are not kept, since none of them concerns a lint.
    pub passed_over: usize,
    pub manifests: Vec<Arc<SourceFile>>,
    pub unread: Vec<Unread>,
    /// Files past the size limit. Their text is not kept.
    pub too_large: Vec<String>,
    /// The files and folders that could not be opened.
    pub unopened: Vec<String>,
}

type IsUnchanged<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Clone)]
enum Input {
    Schema(Arc<SourceFile>),
    TypeScript(Arc<TsFile>),
    Rust(Arc<RustFile>),
    Manifest(Arc<SourceFile>),
    Unread(Unread),
    TooLarge(String),
    Unopened(String, String),
}

/// Whether a file is read even if nothing declares it. Test code is not, nor the half of a migration that undoes it.
pub fn is_input(file: &str) -> bool {
    (is_migration_or_of_rust(file) && !path::is_in_test_folder(file)) || (is_of_typescript(file) && !ts::is_test(file))
}

fn is_migration_or_of_rust(file: &str) -> bool {
    let is_migration = ruling_sql::is_sql(file) && ruling_sql::is_replayed(file);
    is_migration || path::has_extension(file, "rs") || path::file_name(file) == "Cargo.toml"
}

fn is_of_typescript(file: &str) -> bool {
    ts::is_source(file) || ts::is_prisma(file) || ts::is_manifest(file)
}

/// Of a manifest that has been read. The base of a `tsconfig` may have any name.
fn is_of_npm(manifest: &str) -> bool {
    path::has_extension(manifest, "json")
}

impl Project {
    /// `earlier` is another revision that has been read, whose unchanged files are taken over with their outlines.
    pub fn read(tree: &dyn Tree, scope: &Scope, earlier: Option<(&Project, IsUnchanged)>) -> Self {
        let unchanged = earlier.map(|(project, is_unchanged)| project.unchanged(is_unchanged)).unwrap_or_default();
        let included = || tree.paths().iter().filter(|path| !scope.excludes(path));
        let (rust, mut others): (Vec<_>, Vec<_>) =
            included().filter(|path| is_input(path)).partition(|path| path::has_extension(path, "rs"));
        let mut project = Self::default();
        if !others.iter().any(|path| ts::is_source(path)) {
            others.retain(|path| !ts::is_manifest(path) || Code::of_manifest(path).is_some());
        }
        let read = |buffer: &mut _, path: &String| {
            unchanged.get(path.as_str()).cloned().unwrap_or_else(|| input(tree, path, buffer))
        };
        let read_all =
            |paths: Vec<&String>| paths.into_par_iter().with_max_len(16).map_init(Vec::new, read).collect::<Vec<_>>();
        read_all(others).into_iter().for_each(|input| project.add(input));
        if !project.typescript.is_empty() {
            project.add_what_typescript_needs(&included().collect::<Vec<_>>(), &read_all);
        }
        project.unread.extend(ruling_sql::unread_changelogs(tree, included()));
        // Files that are at hand already are not read again to learn that they might have been left out.
        let mut apart = Apart::among(included());
        let mut wanted = apart.take_declared(&[], &project.manifests);
        if unchanged.is_empty()
            && wanted.is_empty()
            && !project.typescript.iter().any(|file| scope.has_site_in(&file.source))
            && can_pass_over(tree, &rust, scope, &apart)
        {
            project.passed_over = rust.len();
        } else {
            wanted.extend(rust);
        }
        while !wanted.is_empty() {
            let known = (project.rust.len(), project.manifests.len());
            read_all(wanted).into_iter().for_each(|input| project.add(input));
            wanted = apart.take_declared(&project.rust[known.0..], &project.manifests[known.1..]);
        }
        project.rust.sort_by(|one, other| one.source.path.cmp(&other.source.path));
        project.schemas.sort_by(|one, other| one.path.cmp(&other.path));
        project.typescript.sort_by(|one, other| one.source.path.cmp(&other.source.path));
        let unlisted = tree.unlisted().iter().filter(|(folder, _)| !scope.excludes(folder));
        unlisted.for_each(|(folder, cause)| project.add(Input::Unopened(folder.clone(), cause.clone())));
        project
    }

    fn unchanged(&self, is_unchanged: IsUnchanged) -> FxHashMap<&str, Input> {
        let rust = self.rust.iter().map(|file| (file.source.path.as_str(), Input::Rust(Arc::clone(file))));
        let typescript =
            self.typescript.iter().map(|file| (file.source.path.as_str(), Input::TypeScript(Arc::clone(file))));
        rust.chain(typescript).filter(|(path, _)| is_unchanged(path)).collect()
    }

    fn add(&mut self, input: Input) {
        match input {
            Input::Schema(file) => self.schemas.push(file),
            Input::Rust(file) => self.rust.push(file),
            Input::TypeScript(file) => self.typescript.push(file),
            Input::Manifest(file) => self.manifests.push(file),
            Input::Unread(unread) => self.unread.push(unread),
            Input::Unopened(path, cause) => {
                self.unread.push(whole(&path, "", cause));
                self.unopened.push(path);
            }
            Input::TooLarge(path) => {
                self.unread.push(whole(&path, "", format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
                self.too_large.push(path);
            }
        }
    }

    fn manifests_of(&self, is_of_language: impl Fn(&str) -> bool) -> Vec<Arc<SourceFile>> {
        self.manifests.iter().filter(|file| is_of_language(&file.path)).cloned().collect()
    }

    pub fn programs(&self, settings: &Settings) -> Programs {
        let of_cargo = self.manifests_of(|file| !self.rust.is_empty() && !is_of_npm(file));
        let of_npm = self.manifests_of(|file| !self.typescript.is_empty() && is_of_npm(file));
        let sources = Sources(settings.lints.iter().flat_map(|lint| lint.rule.sources()).cloned().collect());
        let (mut rust, typescript) = rayon::join(
            || Program::new(&self.rust, &of_cargo, &settings.rows, &sources),
            || ruling_ts::Program::new(&self.typescript, &of_npm, &settings.rows, &sources),
        );
        rust.named_macros = settings.lints.iter().flat_map(|lint| lint.rule.macros()).collect();
        Programs { rust, typescript }
    }

    pub fn has_read(&self, path: &str) -> bool {
        self.typescript.binary_search_by_key(&path, |file| &file.source.path).is_ok()
            || self.rust.binary_search_by_key(&path, |file| &file.source.path).is_ok()
            || self.schemas.binary_search_by_key(&path, |file| &file.path).is_ok()
            || (is_of_npm(path) && self.manifests.iter().any(|file| file.path == path))
    }

    pub fn is_empty(&self) -> bool {
        self.schemas.len() + self.rust.len() + self.passed_over + self.typescript.len() + self.unread.len() == 0
    }

    /// Whether `program`, which is this project's, would have answered the same of `base`.
    pub fn has_same_answers(&self, program: &Program, tree: &dyn Tree, base: &dyn Tree) -> bool {
        let is_of_program = |path: &&String| (is_input(path) || self.has_read(path)) && !ruling_sql::is_sql(path);
        let is_edited = |path: &&String| tree.content_id(path) != base.content_id(path);
        let is_harmless = |path: &String| {
            let after = self.rust.binary_search_by_key(&path, |file| &file.source.path).map(|at| &self.rust[at]);
            let absent = || Input::Rust(RustFile::new(SourceFile::new(path, "")));
            let before = if base.has_file(path) { input(base, path, &mut Vec::new()) } else { absent() };
            let (Ok(after), Input::Rust(before)) = (after, before) else { return false };
            let has_permit = [&before, after].iter().any(|file| exceptions::may_be_in(&file.source.text));
            !has_permit && !program.may_depend_on_edit(&before, after)
        };
        let edited: BTreeSet<_> =
            tree.paths().iter().chain(base.paths()).filter(is_of_program).filter(is_edited).collect();
        edited.into_iter().all(is_harmless)
    }

    /// The Rust files that are not sound.
    pub fn broken_rust(&self) -> Vec<Unread> {
        let is_small = self.rust.iter().map(|file| file.source.text.len()).sum::<usize>() < PARSE_ALL_BELOW_BYTES;
        self.rust
            .par_iter()
            .filter_map(|file| if is_small { file.unread_when_parsed() } else { file.unread() })
            .collect()
    }
}

/// Most trees concern no lint, and finding that out takes half the time if no text is kept.
/// In the others, one of the first files usually does.
fn can_pass_over(tree: &dyn Tree, rust: &[&String], scope: &Scope, apart: &Apart) -> bool {
    let sizes = rust.par_iter().map_init(Vec::new, |buffer, path| match input(tree, path, buffer) {
        Input::Rust(file) if !scope.is_concerned_by(&file) && apart.declared_by(&file).is_empty() => {
            Some(file.source.text.len())
        }
        _ => None,
    });
    sizes.try_reduce(|| 0, |one, other| Some(one + other)).is_some_and(|bytes| bytes >= PARSE_ALL_BELOW_BYTES)
}

fn input(tree: &dyn Tree, path: &str, buffer: &mut Vec<u8>) -> Input {
    buffer.clear();
    let text = match tree.open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(buffer)) {
        Ok(size) if size as u64 > MAX_FILE_BYTES => return Input::TooLarge(path.to_owned()),
        Ok(_) => decode(buffer),
        Err(error) => return Input::Unopened(path.to_owned(), error.to_string()),
    };
    if memchr::memchr(0, &text.as_bytes()[..text.len().min(8192)]).is_some() {
        return Input::Unread(whole(
            path,
            &text.replace('\0', ""),
            "it is binary, or UTF-16 without a byte order mark".to_owned(),
        ));
    }
    match SourceFile::new(path, text) {
        file if ruling_sql::is_sql(path) || ts::is_prisma(path) => Input::Schema(file),
        file if ts::is_source(path) => Input::TypeScript(TsFile::new(file)),
        file if path::has_extension(path, "rs") => Input::Rust(RustFile::new(file)),
        file => Input::Manifest(file),
    }
}

/// A whole file as unread. Its text is searched for trigger words and never shown.
fn whole(path: &str, text: &str, cause: String) -> Unread {
    Unread {
        at: SourceFile::new(path, "").place(0..0),
        skipped: SourceFile::new(path, text).place(0..text.len()),
        cause,
    }
}
