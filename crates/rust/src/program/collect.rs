//! Builds the module tree from outlines, expanding the macros that stand where items do.

use std::sync::Arc;

use ruling_source::path;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::manifest::Package;
use super::{Binding, Crate, CrateId, Def, DefId, Expansions, Module, ModuleId, Program, Target};
use crate::library::LIBRARY;
use crate::syntax::{Code, FileId, Item, ItemKind, Tokens, outline};

/// Where items are being collected.
#[derive(Clone)]
struct Position {
    module: ModuleId,
    owner: Option<DefId>,
    file: FileId,
    /// Where the file of a `mod x;` lies.
    folder: String,
    /// Where a `#[path]` starts.
    path_base: String,
}

pub(super) struct Collector<'p> {
    program: &'p mut Program,
    by_path: FxHashMap<String, FileId>,
    taken: FxHashSet<FileId>,
    /// The module whose children lie in a folder; `None` if that module is test code.
    folders: FxHashMap<String, Option<ModuleId>>,
    /// The module that each file became, for one that is mounted twice.
    mounted: FxHashMap<FileId, ModuleId>,
    expansions: Expansions,
}

impl<'p> Collector<'p> {
    pub fn run(program: &'p mut Program) {
        let paths: Vec<_> = program.files.iter().map(|file| file.source.path.clone()).collect();
        let by_path = paths.iter().enumerate().map(|(id, path)| (path.to_lowercase(), id)).collect();
        let mut collector = Self {
            program,
            by_path,
            taken: <_>::default(),
            folders: <_>::default(),
            mounted: <_>::default(),
            expansions: <_>::default(),
        };
        for package in 0..collector.program.packages.len() {
            if let Some(root) = collector.file(&collector.program.packages[package].library_root) {
                let library = collector.add_crate(root, Some(package));
                collector.program.libraries.insert(package, library);
            }
            for root in collector.program.packages[package].other_roots.clone() {
                if let Some(root) = collector.file(&root).filter(|root| !collector.taken.contains(root)) {
                    collector.add_crate(root, Some(package));
                }
            }
        }
        // A file that no crate declares is judged all the same: a macro or a build script may declare it.
        let mut others: Vec<_> = paths.iter().enumerate().collect();
        let is_index =
            |file: &str| ["lib", "main", "mod"].iter().any(|stem| path::stem(file).eq_ignore_ascii_case(stem));
        others.sort_by_key(|(_, file)| (file.matches('/').count(), !is_index(file)));
        for (file, path) in others {
            if !collector.taken.contains(&file) {
                collector.adopt(file, path);
            }
        }
    }

    fn file(&self, path: &str) -> Option<FileId> {
        self.by_path.get(&path.to_lowercase()).copied()
    }

    fn adopt(&mut self, file: FileId, path: &str) {
        let own = if path::stem(path) == "mod" { path::parent(path) } else { path };
        let nearest = path::ancestors(path).find_map(|folder| self.folders.get(folder));
        let looks_like_tests =
            ruling_source::words(path::stem(own)).iter().any(|word| word == "tests" || word == "test");
        // Cargo builds these whatever they are called.
        let is_program = |package: &Package| {
            ["src/bin", "examples"].iter().any(|folder| path::parent(path) == path::join(&package.folder, folder))
        };
        let is_named_as_test = looks_like_tests && !self.program.packages.iter().any(is_program);
        if is_named_as_test || nearest == Some(&None) || path::is_in_test_folder(path) {
            return;
        }
        match self.folders.get(path::parent(own)).copied().flatten() {
            Some(parent) if !matches!(path::stem(own), "main" | "lib") => {
                let module = self.add_module(parent, Some(path::stem(own).into()));
                self.bind(parent, path::stem(own).into(), Target::Module(module), true);
                self.mount(file, module, path::join(path::parent(own), path::stem(own)));
            }
            _ => {
                let packages = self.program.packages.iter().enumerate();
                let around = packages.filter(|(_, package)| path::below(&package.folder, path).is_some());
                self.add_crate(file, around.max_by_key(|(_, package)| package.folder.len()).map(|(index, _)| index));
            }
        }
    }

    fn add_crate(&mut self, root_file: FileId, package: Option<usize>) -> CrateId {
        let (krate, root) = (CrateId(self.program.crates.len() as u32), ModuleId(self.program.modules.len() as u32));
        let name = package.map_or("crate".into(), |package| self.program.packages[package].library_name.clone());
        let path = self.program.files[root_file].source.path.clone();
        let is_root = matches!(path::stem(&path), "lib" | "main") || package.is_some();
        let module_name = if is_root { name.clone() } else { path::stem(&path).into() };
        self.program.modules.push(Module {
            path: Default::default(),
            name: Some(module_name),
            parent: None,
            krate,
            names: <_>::default(),
            globs: Vec::new(),
            declared_by: None,
        });
        self.program.crates.push(Crate { name, root, package, externs: <_>::default() });
        self.mount(root_file, root, path::parent(&path).to_owned());
        krate
    }

    fn add_module(&mut self, parent: ModuleId, name: Option<SmolStr>) -> ModuleId {
        let krate = self.program.modules[parent].krate;
        self.program.modules.push(Module {
            path: Default::default(),
            name,
            parent: Some(parent),
            krate,
            names: <_>::default(),
            globs: Vec::new(),
            declared_by: None,
        });
        ModuleId(self.program.modules.len() as u32 - 1)
    }

    fn bind(&mut self, module: ModuleId, name: SmolStr, target: Target, is_public: bool) {
        self.program.modules[module].names.entry(name).or_default().push(Binding { target, is_public });
    }

    fn mount(&mut self, file: FileId, module: ModuleId, folder: String) {
        self.taken.insert(file);
        self.mounted.insert(file, module);
        let source = Arc::clone(&self.program.files[file]);
        let is_test = source.items().iter().any(|item| item.kind == ItemKind::InnerAttribute && item.is_test);
        self.folders.entry(folder.clone()).or_insert((!is_test).then_some(module));
        if !is_test {
            self.program.mounted.push((file, module));
            let path_base = path::parent(&source.source.path).to_owned();
            let at = Position { module, owner: None, file, folder, path_base };
            self.collect(source.items(), &Arc::new(Code::File(file, Arc::clone(&source.source))), &at);
        }
    }

    fn collect(&mut self, items: &[Arc<Item>], code: &Arc<Code>, at: &Position) {
        for item in items {
            match item.kind {
                ItemKind::Module => self.module(item, code, at),
                _ if item.is_test => {}
                ItemKind::Use => self.imports(item, code, at.module),
                ItemKind::MacroCall => self.macro_call(item, code, at),
                ItemKind::MacroRules if matches!(**code, Code::Expansion(_)) => {
                    self.program.add_macro(item, code, at.file)
                }
                ItemKind::MacroRules | ItemKind::InnerAttribute => {}
                _ => self.definition(item, code, at),
            }
        }
    }

    fn imports(&mut self, item: &Item, code: &Code, module: ModuleId) {
        let Module { parent, krate, .. } = self.program.modules[module];
        if let ([import], None) = (&item.imports[..], parent)
            && code.text()[item.header.clone()].starts_with("extern")
        {
            self.program.crates[krate].externs.extend(import.name.clone().zip(import.path.first().cloned()));
        }
        for import in &item.imports {
            let target = Target::Import(import.path.clone());
            let Some(name) = &import.name else {
                self.program.modules[module].globs.push(Binding { target, is_public: item.is_public });
                continue;
            };
            if let Some(original) = import.path.last().filter(|last| *last != name && name != "_") {
                self.program.renames.entry(original.clone()).or_default().push(name.clone());
            }
            self.bind(module, name.clone(), target, item.is_public);
        }
    }

    fn definition(&mut self, item: &Arc<Item>, code: &Arc<Code>, at: &Position) {
        let id = DefId(self.program.defs.len() as u32);
        let holds_members = matches!(item.kind, ItemKind::Impl | ItemKind::Trait);
        let scope =
            if holds_members || item.children.is_empty() { at.module } else { self.add_module(at.module, None) };
        let def = Def { item: Arc::clone(item), code: Arc::clone(code), scope, owner: at.owner, members: Vec::new() };
        self.program.defs.push(def);
        match at.owner {
            Some(owner) => self.program.defs[owner].members.push(id),
            None if item.kind == ItemKind::Impl => {}
            None => self.bind(at.module, item.name.clone(), Target::Def(id), item.is_public),
        }
        // yew's `#[function_component(Name)]` gives the function a second name.
        let mut attributes = item.attributes.iter().map(|attribute| &code.text()[attribute.clone()]);
        let second_name = attributes.find_map(|text| text.split_once("component(")?.1.split(')').next());
        if let Some(name) = second_name.filter(|name| name.starts_with(char::is_uppercase)) {
            self.program.renames.entry(item.name.clone()).or_default().push(name.into());
            self.bind(at.module, name.into(), Target::Def(id), item.is_public);
        }
        let is_derived =
            |name: &str| item.attributes.iter().any(|attribute| code.text()[attribute.clone()].contains(name));
        for derive in LIBRARY.derives.iter().filter(|derive| item.kind == ItemKind::Struct && is_derived(&derive.name))
        {
            let module = self.program.modules[at.module].name.clone().unwrap_or_default();
            for name in &derive.declares {
                let path = vec![derive.library.as_str().into(), module.clone(), name.into()];
                self.bind(at.module, name.into(), Target::Import(path), true);
            }
        }
        if !item.children.is_empty() {
            self.collect(
                &item.children,
                code,
                &Position { module: scope, owner: holds_members.then_some(id), ..at.clone() },
            );
        }
    }

    fn module(&mut self, item: &Arc<Item>, code: &Arc<Code>, at: &Position) {
        let attributes = item.attributes.iter().map(|attribute| &code.text()[attribute.clone()]);
        let written_paths: Vec<_> = attributes
            .filter_map(written_path)
            .map(|file| path::join(&at.path_base, &file.replace('\\', "/")))
            .collect();
        let folder = path::join(&at.folder, &item.name);
        if item.is_test {
            self.folders.insert(folder.clone(), None);
        }
        if item.body.is_some() {
            if !item.is_test {
                let module = self.add_module(at.module, Some(item.name.clone()));
                self.program.modules[module].declared_by = Some((Arc::clone(code), Arc::clone(item)));
                self.bind(at.module, item.name.clone(), Target::Module(module), item.is_public);
                let folder = written_paths.into_iter().next().unwrap_or(folder);
                self.collect(
                    &item.children,
                    code,
                    &Position { module, path_base: folder.clone(), folder, ..at.clone() },
                );
            }
            return;
        }
        let mut files: Vec<_> =
            written_paths.iter().filter_map(|file| Some((self.file(file)?, path::parent(file).to_owned()))).collect();
        if written_paths.is_empty() {
            let usual = self.file(&format!("{folder}.rs")).or_else(|| self.file(&format!("{folder}/mod.rs")));
            files.extend(usual.map(|file| (file, folder)));
        }
        for (file, folder) in files {
            if item.is_test {
                self.taken.insert(file);
                continue;
            }
            let module = self.mounted.get(&file).copied().unwrap_or_else(|| {
                let module = self.add_module(at.module, Some(item.name.clone()));
                self.program.modules[module].declared_by = Some((Arc::clone(code), Arc::clone(item)));
                self.mount(file, module, folder);
                module
            });
            self.bind(at.module, item.name.clone(), Target::Module(module), item.is_public);
        }
    }

    fn macro_call(&mut self, item: &Item, code: &Arc<Code>, at: &Position) {
        let Some(arguments) = item.body.clone() else { return };
        if item.name == "include" {
            let included = code.text()[arguments].split('"').nth(1).unwrap_or_default();
            let from = path::parent(&self.program.files[at.file].source.path);
            if let Some(file) = self.file(&path::join(from, included)).filter(|file| !self.mounted.contains_key(file)) {
                self.mount(file, at.module, at.folder.clone());
            }
            return;
        }
        let name_at = code.span(item.name_at.clone());
        // A macro of the workspace may wrap a library's of the same name.
        let first =
            code.text()[item.header.start..item.name_at.start].split("::").map(str::trim).find(|name| !name.is_empty());
        let is_foreign = first.is_some_and(|first| self.program.foreign_crates().any(|name| name == first));
        let expansion =
            (!is_foreign).then(|| self.program.expand(&item.name, name_at, code, arguments, &mut self.expansions));
        match expansion.flatten().map(Arc::new) {
            Some(expansion) => {
                let items = Tokens::new(expansion.text(), 0..expansion.text().len()).map(|tokens| outline(&tokens));
                self.expansions.depth += 1;
                self.collect(&items.unwrap_or_default(), &expansion, at);
                self.expansions.depth -= 1;
            }
            None => self.collect(&item.children, code, at),
        }
    }
}

/// The file of `#[path = ".."]`, also inside a `cfg_attr`.
pub(super) fn written_path(attribute: &str) -> Option<&str> {
    let (_, rest) = attribute.split_once("path").filter(|(before, _)| before.trim_end().ends_with(['[', ',']))?;
    rest.trim_start().strip_prefix('=')?.split('"').nth(1)
}
