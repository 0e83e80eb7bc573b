//! What a path means in a module.

use std::sync::Arc;

use ruling_ir::Name;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::macros::HOME_PREFIX;
use super::{Binding, DefId, ModuleId, Program, Target};
use crate::syntax::ItemKind;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resolution {
    Module(ModuleId),
    Def(DefId),
    /// What follows a type or a trait: a variant, a method, an associated type.
    Member(DefId, Vec<SmolStr>),
    /// A path into a crate whose source is not in the project.
    Foreign(Vec<SmolStr>),
}

/// Several are alternatives under different `cfg`s.
pub type Resolutions = SmallVec<[Resolution; 1]>;

/// Everything that a module's glob imports lead to, however indirectly.
#[derive(Default)]
pub(super) struct Globs {
    /// Each with the module that imports it, which decides whether private names show.
    modules: Vec<(ModuleId, ModuleId)>,
    enums: Vec<DefId>,
    foreign: Vec<SmolStr>,
}

impl Program {
    /// A name that nothing declares is foreign.
    pub(crate) fn resolve(&self, scope: ModuleId, path: &[SmolStr], namespace: Namespace) -> Resolutions {
        let Some((first, rest)) = path.split_first() else { return Resolutions::new() };
        let namespace_at = |remaining: usize| if remaining == 0 { namespace } else { Namespace::Types };
        let mut found = self.first_segment(scope, first, namespace_at(rest.len()));
        for (index, name) in rest.iter().enumerate() {
            let next = found.into_iter().flat_map(|at| self.step(at, name, namespace_at(rest.len() - index - 1)));
            found = next.collect();
            found.dedup();
        }
        found
    }

    fn first_segment(&self, scope: ModuleId, name: &SmolStr, namespace: Namespace) -> Resolutions {
        let krate = &self.crates[self.modules[scope].krate];
        let home = name.strip_prefix(HOME_PREFIX).and_then(|index| index.parse().ok());
        match name.as_str() {
            "self" => return smallvec![Resolution::Module(self.named_module(scope))],
            "super" => return self.step(Resolution::Module(self.named_module(scope)), name, namespace),
            "crate" => return smallvec![Resolution::Module(krate.root)],
            _ if let Some(package) = home => {
                let library = self.libraries.get(&package).filter(|_| krate.package != home);
                return smallvec![Resolution::Module(library.map_or(krate.root, |&library| self.crates[library].root))];
            }
            _ => {}
        }
        let mut foreign_globs = Vec::new();
        for module in self.scopes(scope) {
            let mut found = self.declared(module, module, name, namespace);
            if found.is_empty() && namespace == Namespace::Types && self.modules[module].name.is_some() {
                found.extend(match krate.externs.get(name).unwrap_or(name) {
                    real if real == "self" => Some(Resolution::Module(krate.root)),
                    real => self.dependency(module, real),
                });
            }
            if found.is_empty() && !self.modules[module].globs.is_empty() {
                let globs = self.globs(module);
                found = self.through_globs(&globs, name, namespace);
                foreign_globs.extend(globs.foreign.iter().filter(|_| found.is_empty()).cloned());
            }
            if !found.is_empty() {
                return found;
            }
        }
        let is_imported = || self.scopes(scope).any(|module| self.modules[module].names.contains_key(name));
        if krate.package.is_some_and(|package| self.packages[package].imports_from_root)
            && (!is_in_prelude(name) || is_imported())
            && let found @ [_, ..] = &self.declared(krate.root, scope, name, namespace)[..]
        {
            return found.into();
        }
        // Any foreign glob may have brought the name, so the path holds them all. Patterns skip what they do not name.
        if is_in_prelude(name) {
            foreign_globs.clear();
        }
        foreign_globs.push(name.clone());
        smallvec![Resolution::Foreign(foreign_globs)]
    }

    fn step(&self, from: Resolution, name: &SmolStr, namespace: Namespace) -> Resolutions {
        let extended = |mut path: Vec<SmolStr>| {
            path.push(name.clone());
            path
        };
        match from {
            Resolution::Module(module) if name == "super" => Resolutions::from_iter(
                self.modules[module].parent.map(|parent| Resolution::Module(self.named_module(parent))),
            ),
            Resolution::Module(module) => {
                let mut found = self.declared(module, module, name, namespace);
                if found.is_empty() && !self.modules[module].globs.is_empty() {
                    let globs = self.globs(module);
                    found = self.through_globs(&globs, name, namespace);
                    let is_foreign = found.is_empty() && !globs.foreign.is_empty();
                    found.extend(is_foreign.then(|| Resolution::Foreign(extended(globs.foreign.clone()))));
                }
                found
            }
            Resolution::Def(def) => smallvec![Resolution::Member(def, vec![name.clone()])],
            Resolution::Member(def, path) => smallvec![Resolution::Member(def, extended(path))],
            Resolution::Foreign(path) => smallvec![Resolution::Foreign(extended(path))],
        }
    }

    /// The items and named imports of a module, as far as `viewer` may see them.
    fn declared(&self, module: ModuleId, viewer: ModuleId, name: &SmolStr, namespace: Namespace) -> Resolutions {
        let Some(bindings) = self.modules[module].names.get(name) else { return Resolutions::new() };
        let mut found = Resolutions::new();
        for (index, binding) in bindings.iter().enumerate().filter(|(_, binding)| self.shows(binding, module, viewer)) {
            match &binding.target {
                Target::Module(inner) if namespace == Namespace::Types => found.push(Resolution::Module(*inner)),
                Target::Def(def) if self.is_in(*def, namespace) => found.push(Resolution::Def(*def)),
                Target::Import(path) => {
                    let (key, resolve) =
                        ((module, name.clone(), index, namespace), || self.resolve(module, path, namespace));
                    found.extend(self.caches.imports.get_or_cycle(key, resolve).unwrap_or_default());
                }
                _ => {}
            }
        }
        // An import says nothing of a foreign name's namespace, so a name of the workspace wins over it.
        if found.iter().any(|one| !matches!(one, Resolution::Foreign(_))) {
            found.retain(
                |one| !matches!(one, Resolution::Foreign(path) if path.last() == Some(name) && path.len() == 1),
            );
        }
        found.dedup();
        found.truncate(8);
        found
    }

    fn through_globs(&self, globs: &Globs, name: &SmolStr, namespace: Namespace) -> Resolutions {
        let mut named = globs.modules.iter().map(|&(source, viewer)| self.declared(source, viewer, name, namespace));
        named.find(|found| !found.is_empty()).unwrap_or_else(|| {
            let enums = globs.enums.iter().filter(|&&def| self.defs[def].item.members.contains(name));
            enums.map(|&def| Resolution::Member(def, vec![name.clone()])).collect()
        })
    }

    /// Globs are resolved through one another. Doing it in one order keeps threads from changing the outcome.
    pub(super) fn resolve_globs(&self) {
        let modules = (0..self.modules.len() as u32).map(ModuleId);
        modules.filter(|&module| !self.modules[module].globs.is_empty()).for_each(|module| _ = self.globs(module));
    }

    fn globs(&self, start: ModuleId) -> Arc<Globs> {
        if let Some(known) = self.caches.globs.get(&start) {
            return known;
        }
        let (mut globs, mut seen) = (Globs::default(), FxHashSet::from_iter([start]));
        let (mut at, mut next) = (Some((start, start)), 0);
        let mut is_whole = true;
        while let Some((module, viewer)) = at {
            let shown =
                self.modules[module].globs.iter().enumerate().filter(|(_, glob)| self.shows(glob, module, viewer));
            for (index, glob) in shown {
                let Target::Import(path) = &glob.target else { continue };
                let resolve = || self.resolve(module, path, Namespace::Types);
                let targets = self.caches.glob_targets.get_or_cycle((module, index), resolve);
                is_whole &= targets.is_some();
                for target in targets.into_iter().flatten() {
                    match target {
                        Resolution::Module(source) if seen.insert(source) => globs.modules.push((source, module)),
                        Resolution::Def(def) => globs.enums.push(def),
                        Resolution::Foreign(path) if globs.foreign.len() < 64 => globs.foreign.extend(path),
                        _ => {}
                    }
                }
            }
            (at, next) = (globs.modules.get(next).copied(), next + 1);
        }
        let globs = Arc::new(globs);
        // A glob whose own path is being resolved is missing from this answer, so the answer is not kept.
        if is_whole {
            self.caches.globs.insert(start, Arc::clone(&globs));
        }
        globs
    }

    fn dependency(&self, module: ModuleId, name: &SmolStr) -> Option<Resolution> {
        let library = |package| Some(Resolution::Module(self.crates[*self.libraries.get(&package)?].root));
        if matches!(name.as_str(), "std" | "core" | "alloc") {
            return Some(Resolution::Foreign(vec!["std".into()]));
        }
        let own = self.crates[self.modules[module].krate].package?;
        self.caches.dependencies.get_or((own, name.clone()), || {
            let (packages, dependencies) = (self.packages.iter().enumerate(), &self.packages[own].dependencies);
            let Some(dependency) = dependencies.get(name) else {
                // A library may go by another name than its package.
                let mut named = packages.filter(|(_, package)| package.library_name == *name);
                return library(
                    named.find(|(index, package)| *index == own || dependencies.contains_key(&package.name))?.0,
                );
            };
            let named = packages.filter(|(index, package)| package.name == dependency.package && *index != own);
            let local = named.max_by_key(|(_, package)| dependency.folder.as_ref() == Some(&package.folder));
            local.and_then(|(index, _)| library(index)).or(Some(Resolution::Foreign(vec![dependency.package.clone()])))
        })
    }

    /// The foreign crates that a module imports anything from, with the families of the standard library.
    pub(crate) fn imported_crates(&self, scope: ModuleId) -> Arc<[Name]> {
        self.caches.imported_crates.get_or(scope, || {
            let mut crates = Vec::from_iter(crate::library::family_names(None));
            for module in self.scopes(scope) {
                for binding in self.modules[module].names.values().flatten().chain(&self.modules[module].globs) {
                    if let Target::Import(path) = &binding.target
                        && let [Resolution::Foreign(path)] = self.resolve(module, path, Namespace::Types).as_slice()
                    {
                        crates.push(path[0].as_str().into());
                    }
                }
            }
            crates.sort_unstable();
            crates.dedup();
            crates.into()
        })
    }

    /// A scope, then the scopes around it up to its module.
    fn scopes(&self, scope: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(scope), |&at| self.modules[at].parent.filter(|_| self.modules[at].name.is_none()))
    }

    pub(super) fn named_module(&self, scope: ModuleId) -> ModuleId {
        self.scopes(scope).last().unwrap_or(scope)
    }

    pub(crate) fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&at| self.modules[at].parent)
    }

    fn shows(&self, binding: &Binding, module: ModuleId, viewer: ModuleId) -> bool {
        binding.is_public || self.ancestors(viewer).any(|ancestor| ancestor == module)
    }

    fn is_in(&self, def: DefId, namespace: Namespace) -> bool {
        let item = &self.defs[def].item;
        match item.kind {
            ItemKind::Function | ItemKind::Value => namespace == Namespace::Values,
            ItemKind::Struct if item.body.is_none() => true,
            _ => namespace == Namespace::Types,
        }
    }
}

fn is_in_prelude(name: &str) -> bool {
    matches!(
        name,
        "Option" | "Some" | "None" | "Result" | "Ok" | "Err" | "String" | "Vec" | "Box" | "Default" | "drop" | "str"
    )
}
