//! The workspace as a tree of modules and definitions. Nothing is parsed until something asks for it.

mod attributes;
mod collect;
mod constants;
mod declared;
mod definitions;
mod edits;
mod macros;
mod manifest;
mod namings;
mod per_def;
mod resolve;
mod visibility;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use constants::Quoted;
pub use declared::{declared_by_manifest, declared_in_test_folders};
pub(crate) use definitions::{Binding, Crate, CrateId, Def, DefId, Module, ModuleId, Target};
pub(crate) use macros::Expansions;
pub(crate) use per_def::PerDef;
use rayon::prelude::*;
pub(crate) use resolve::{Namespace, Resolution};
use ruling_ir::{Bodies, FrontEnd, Memo, Name, Row, Sources, Span};
use ruling_source::{SourceFile, Unread};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::RustFile;
use crate::index::Index;
use crate::syntax::FileId;
use crate::types::TypeCaches;

#[derive(Default)]
pub struct Program {
    pub(crate) files: Vec<Arc<RustFile>>,
    pub(crate) crates: Vec<Crate>,
    pub(crate) modules: Vec<Module>,
    pub(crate) defs: Vec<Def>,
    pub(crate) macros: FxHashMap<SmolStr, Vec<macros::Macro>>,
    /// The other names that imports give to a name.
    pub(crate) renames: FxHashMap<SmolStr, Vec<SmolStr>>,
    /// The project's own, which come before the library's and before any body.
    pub(crate) rows: Vec<Row>,
    pub(crate) sources: Sources,
    /// The macros that lints name. A call of one is kept beside its expansion.
    pub named_macros: Vec<ruling_ir::PathPattern>,
    pub(crate) caches: Arc<Caches>,
    pub(crate) index: Index,
    pub(crate) bodies: Bodies,
    /// The files that are not test code, in order, each with its module.
    mounted: Vec<(FileId, ModuleId)>,
    packages: Vec<manifest::Package>,
    packages_by_name: FxHashMap<SmolStr, Vec<usize>>,
    libraries: FxHashMap<usize, CrateId>,
    unread: Mutex<BTreeMap<Span, Unread>>,
    unread_manifests: Vec<Unread>,
}

/// What has been worked out from declarations alone.
#[derive(Default)]
pub(crate) struct Caches {
    pub types: TypeCaches,
    imports: Memo<(ModuleId, SmolStr, usize, Namespace), resolve::Resolutions>,
    glob_targets: Memo<(ModuleId, usize), resolve::Resolutions>,
    globs: Memo<ModuleId, Arc<resolve::Globs>>,
    dependencies: Memo<(usize, SmolStr), Option<Resolution>>,
    imported_crates: Memo<ModuleId, Arc<[Name]>>,
    seen_packages: Memo<usize, Arc<FxHashSet<usize>>>,
}

impl Program {
    pub fn new(files: &[Arc<RustFile>], manifests: &[Arc<SourceFile>], rows: &[Row], sources: &Sources) -> Self {
        files.par_iter().with_max_len(4).for_each(|file| _ = file.items());
        let mut program =
            Self { files: files.to_vec(), rows: rows.to_vec(), sources: sources.clone(), ..Self::default() };
        program.packages = manifest::packages(manifests, &mut program.unread_manifests);
        for (index, package) in program.packages.iter().enumerate() {
            program.packages_by_name.entry(package.name.clone()).or_default().push(index);
        }
        for (id, file) in files.iter().enumerate() {
            program.add_macros(file.items(), id);
        }
        collect::Collector::run(&mut program);
        program.caches = Arc::new(Caches { types: TypeCaches::new(program.defs.len()), ..Caches::default() });
        program.mounted.sort_unstable();
        program.resolve_globs();
        program
    }

    /// The files that are not test code.
    pub fn live_files(&self) -> impl Iterator<Item = &Arc<RustFile>> {
        self.mounted.iter().map(|&(file, _)| &self.files[file])
    }

    /// What the questions asked so far needed and could not read.
    pub fn unread(&self) -> Vec<Unread> {
        let unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        self.unread_manifests.iter().chain(unread.values()).cloned().collect()
    }

    pub(crate) fn give_up(&self, at: Span, skipped: Span, cause: &str) {
        let unread = || Unread { at: self.place(at), skipped: self.place(skipped), cause: cause.to_owned() };
        self.unread.lock().unwrap_or_else(PoisonError::into_inner).entry(at).or_insert_with(unread);
    }

    /// The standard library, and every dependency whose source is not in the project.
    pub(crate) fn foreign_crates(&self) -> impl Iterator<Item = &str> {
        let dependencies = self.packages.iter().flat_map(|package| package.dependencies.values());
        let foreign = dependencies.filter(|dependency| !self.packages_by_name.contains_key(&dependency.package));
        // Files with no manifest, such as a lint's examples, have the libraries that they import.
        let loose = self.packages.is_empty().then(|| self.live_files().flat_map(|file| file.items()));
        let imported =
            loose.into_iter().flatten().flat_map(|item| &item.imports).filter_map(|import| import.path.first());
        foreign.map(|dependency| dependency.package.as_str()).chain(imported.map(SmolStr::as_str)).chain(["std"])
    }

    pub(crate) fn def_ids(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.defs.len() as u32).map(DefId)
    }

    /// The names of a scope's crate and modules, outermost first.
    pub(crate) fn module_path(&self, scope: ModuleId) -> &[Name] {
        let module = &self.modules[scope];
        module.path.get_or_init(|| {
            let around = module.parent.map_or(&[][..], |parent| self.module_path(parent));
            around.iter().copied().chain(module.name.as_deref().map(Name::from)).collect()
        })
    }
}
