//! The project as files with definitions. Only outlines are at hand, and a body is parsed when something asks for it.

mod conventions;
mod index;
mod manifests;
mod names;
mod namings;
mod resolver;
mod shortlists;
mod slices;
mod tags;
mod users;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) use conventions::METHODS;
pub(crate) use names::{Namespace, Referent};
pub use resolver::imported_tests;
use ruling_ir::{Bodies, FunctionId, Memo, Name, Numbering, Row, Sources, Span, TypeId, Version};
use ruling_source::{SourceFile, Unread};
pub(crate) use slices::{Slice, Written};
pub use tags::RULING_TAG;

use crate::TsFile;
use crate::outline::Def;
use crate::types::TypeCaches;

pub const NUMBERING: Numbering = Numbering::nth(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DefId(pub u32);

impl DefId {
    pub fn of(function: FunctionId) -> Self {
        Self(NUMBERING.own(function.definition))
    }

    pub fn function(self) -> FunctionId {
        FunctionId { definition: NUMBERING.shared(self.0), version: Version::Written }
    }

    pub fn dispatcher(self) -> FunctionId {
        FunctionId { definition: NUMBERING.shared(self.0), version: Version::Dispatch }
    }

    pub fn inherited_by(self, class: Self) -> FunctionId {
        FunctionId { version: Version::For(class.as_type()), ..self.function() }
    }

    pub fn as_type(self) -> TypeId {
        TypeId(NUMBERING.shared(self.0))
    }

    /// The class that a method is read for.
    pub fn heir(function: FunctionId) -> Option<Self> {
        if let Version::For(TypeId(class)) = function.version { Some(Self(NUMBERING.own(class))) } else { None }
    }

    /// Of a class.
    pub fn constructor(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn maker(self) -> Self {
        Self(self.0 + 2)
    }

    pub fn injected(self) -> Self {
        Self(self.0 + 3)
    }
}

pub struct Program {
    /// Sorted by path.
    pub(crate) files: Vec<Arc<TsFile>>,
    /// The project's own, which come before the library's and before any body.
    pub(crate) rows: Vec<Row>,
    pub(crate) sources: Sources,
    pub(crate) types: TypeCaches,
    pub(crate) bodies: Bodies,
    /// The file of each definition, and the first definition of each file.
    file_of: Vec<u32>,
    first_def: Vec<u32>,
    resolver: resolver::Resolver,
    /// For each file.
    routes: Vec<OnceLock<Option<conventions::FileRoute>>>,
    exports: Memo<(DefId, Name, Namespace), Option<Referent>>,
    ambient: OnceLock<names::Ambient>,
    index: OnceLock<index::Index>,
    libraries: OnceLock<Vec<&'static str>>,
    callable: OnceLock<Vec<Name>>,
    pub(crate) functions: OnceLock<Vec<FunctionId>>,
    unread: Mutex<BTreeMap<Span, Unread>>,
}

impl std::ops::Index<DefId> for Program {
    type Output = Def;

    fn index(&self, id: DefId) -> &Def {
        let file = self.file_of[id.0 as usize] as usize;
        &self.files[file].outline.defs[(id.0 - self.first_def[file]) as usize]
    }
}

impl Program {
    pub fn new(files: &[Arc<TsFile>], manifests: &[Arc<SourceFile>], rows: &[Row], sources: &Sources) -> Self {
        let (mut file_of, mut first_def) = (Vec::new(), Vec::new());
        for (file, number) in files.iter().zip(0..) {
            first_def.push(file_of.len() as u32);
            file_of.resize(file_of.len() + file.outline.defs.len(), number);
        }
        let resolver = resolver::Resolver::new(files.iter().map(|file| file.source.path.as_str()), manifests);
        let (types, bodies, exports, ambient, index, libraries, callable, unread) = Default::default();
        Self {
            files: files.to_vec(),
            rows: rows.to_vec(),
            sources: sources.clone(),
            types,
            bodies,
            file_of,
            first_def,
            resolver,
            routes: files.iter().map(|_| OnceLock::new()).collect(),
            exports,
            ambient,
            index,
            libraries,
            callable,
            functions: OnceLock::new(),
            unread,
        }
    }

    pub fn files(&self) -> &[Arc<TsFile>] {
        &self.files
    }

    /// What the questions asked so far needed and could not read.
    pub fn unread(&self) -> Vec<Unread> {
        let unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        self.resolver.manifests.unread.iter().chain(unread.values()).cloned().collect()
    }

    pub(crate) fn give_up(&self, skipped: Span, cause: &str) {
        let place = ruling_ir::FrontEnd::place(self, skipped);
        let at = place.file.place(place.bytes.start..place.bytes.start + 1);
        let unread = Unread { at, skipped: place, cause: cause.to_owned() };
        self.unread.lock().unwrap_or_else(PoisonError::into_inner).entry(skipped).or_insert(unread);
    }

    pub(crate) fn def_ids(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.file_of.len() as u32).map(DefId)
    }

    pub(crate) fn file_number(&self, id: DefId) -> u32 {
        self.file_of[id.0 as usize]
    }

    pub(crate) fn file(&self, id: DefId) -> &Arc<TsFile> {
        &self.files[self.file_number(id) as usize]
    }

    /// The definition that stands for a whole file.
    pub(crate) fn module(&self, file: usize) -> DefId {
        DefId(self.first_def[file])
    }

    /// A definition of the same file, by its number there.
    pub(crate) fn sibling(&self, id: DefId, number: u32) -> DefId {
        DefId(self.first_def[self.file_number(id) as usize] + number)
    }

    pub(crate) fn defs_beside(&self, id: DefId) -> impl Iterator<Item = DefId> {
        (0..self.file(id).outline.defs.len() as u32).map(move |number| self.sibling(id, number))
    }

    pub(crate) fn owner(&self, id: DefId) -> Option<DefId> {
        Some(self.sibling(id, self[id].owner?))
    }

    pub(crate) fn package_of(&self, id: DefId) -> &str {
        self.resolver.manifests.package_around(&self.file(id).source.path).map_or("", |package| &package.name)
    }

    pub(crate) fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.resolver.manifests.packages.values().flat_map(|package| &package.dependencies).map(String::as_str)
    }
}
