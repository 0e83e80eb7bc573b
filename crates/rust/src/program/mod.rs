//! The workspace as a tree of modules and definitions. Nothing is parsed until something asks for it.

mod attributes;
mod collect;
mod definitions;
mod edits;
mod macros;
mod manifest;
mod memo;
mod mentions;
mod resolve;
mod visibility;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub use attributes::Attribute;
pub(crate) use definitions::{Binding, Crate, CrateId, Def, DefId, Module, ModuleId, Target, ids};
pub(crate) use memo::Memo;
pub(crate) use mentions::Occurrence;
use rayon::prelude::*;
pub(crate) use resolve::{Namespace, Resolution};
use ruling_source::{Place, SourceFile, Unread};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::RustFile;
use crate::body::{Body, Instance};
use crate::syntax::{FileId, Span};
use crate::types::TypeCaches;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Leaves unparsed what a search of the text shows to be irrelevant.
    #[default]
    Pruned,
    /// Takes no shortcut. Tests compare the two.
    Exhaustive,
}

#[derive(Default)]
pub struct Program {
    pub(crate) effort: Effort,
    pub(crate) files: Vec<Arc<RustFile>>,
    pub(crate) crates: Vec<Crate>,
    pub(crate) modules: Vec<Module>,
    pub(crate) defs: Vec<Def>,
    pub(crate) caches: Caches,
    /// The files that are not test code.
    live_files: Vec<FileId>,
    packages: Vec<manifest::Package>,
    packages_by_name: FxHashMap<SmolStr, Vec<usize>>,
    libraries: FxHashMap<usize, CrateId>,
    macros: FxHashMap<SmolStr, Vec<macros::Macro>>,
    /// The other names that imports give to a name.
    renames: FxHashMap<SmolStr, Vec<SmolStr>>,
    /// The bytes expanded so far for a macro call in a file, and that call.
    expansion_spent: Cell<(usize, Span)>,
    unread: RefCell<BTreeMap<Span, Unread>>,
    unread_manifests: Vec<Unread>,
}

#[derive(Default)]
pub(crate) struct Caches {
    pub types: TypeCaches,
    pub bodies: Memo<Instance, Rc<Body>>,
    imports: Memo<(ModuleId, SmolStr, usize, Namespace), Vec<Resolution>>,
    glob_targets: Memo<(ModuleId, usize), Vec<Resolution>>,
    globs: Memo<ModuleId, Rc<resolve::Globs>>,
    dependencies: Memo<(usize, SmolStr), Option<Resolution>>,
    imported_crates: Memo<ModuleId, Rc<[SmolStr]>>,
    seen_packages: Memo<usize, Rc<FxHashSet<usize>>>,
    mentions: OnceCell<mentions::Mentions>,
}

impl Program {
    pub fn new(files: &[Arc<RustFile>], manifests: &[Arc<SourceFile>], effort: Effort) -> Self {
        files.par_iter().for_each(|file| _ = file.items());
        let mut program = Self { effort, files: files.to_vec(), ..Self::default() };
        program.packages = manifest::packages(manifests, &mut program.unread_manifests);
        for (index, package) in program.packages.iter().enumerate() {
            program.packages_by_name.entry(package.name.clone()).or_default().push(index);
        }
        for (id, file) in files.iter().enumerate() {
            program.add_macros(file.items(), id);
        }
        collect::Collector::run(&mut program);
        program.live_files.sort_unstable();
        program
    }

    /// The files that are not test code.
    pub fn live_files(&self) -> impl Iterator<Item = &Arc<RustFile>> {
        self.live_files.iter().map(|&file| &self.files[file])
    }

    /// What the questions asked so far needed and could not read.
    pub fn unread(&self) -> Vec<Unread> {
        self.unread_manifests.iter().chain(self.unread.borrow().values()).cloned().collect()
    }

    pub(crate) fn give_up(&self, at: Span, skipped: Span, cause: &str) {
        let unread = || Unread { at: self.place(at), skipped: self.place(skipped), cause: cause.to_owned() };
        self.unread.borrow_mut().entry(at).or_insert_with(unread);
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        self.files[span.file as usize].source.place(span.start as usize..span.end as usize)
    }

    /// The standard library, and every dependency whose source is not in the project.
    pub(crate) fn foreign_crates(&self) -> impl Iterator<Item = &str> {
        let dependencies = self.packages.iter().flat_map(|package| package.dependencies.values());
        let foreign = dependencies.filter(|dependency| !self.packages_by_name.contains_key(&dependency.package));
        foreign.map(|dependency| dependency.package.as_str()).chain(["std"])
    }

    pub(crate) fn def_ids(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.defs.len() as u32).map(DefId)
    }

    /// The names of a scope's crate and modules, outermost first.
    pub(crate) fn module_path(&self, scope: ModuleId) -> Vec<SmolStr> {
        let mut path: Vec<_> = self.ancestors(scope).filter_map(|module| self.modules[module].name.clone()).collect();
        path.reverse();
        path
    }
}
