//! Which file a specifier means, by oxc's resolver over the project's list of files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use rayon::prelude::*;
use ruling_ir::{Memo, Name};
use ruling_source::{SourceFile, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::manifests::Manifests;
use crate::{TsFile, paths};

const ROOT: &str = "/project";
const EXTENSIONS: [&str; 11] =
    [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".d.ts"];
/// Bundlers and frameworks define these in files that are code or are generated: each with the folders it may mean.
const CUSTOMARY_ALIASES: [(&str, &[&str]); 7] = [
    ("@/", &["src", "app", ""]),
    ("~/", &["src", "app", ""]),
    ("~~/", &[""]),
    ("@@/", &[""]),
    ("$lib/", &["src/lib"]),
    ("src/", &["src"]),
    ("/", &["", "public"]),
];

pub struct Resolver {
    pub manifests: Arc<Manifests>,
    files: Arc<Listing>,
    resolver: ResolverGeneric<Files>,
    known: Memo<(Start, Name), Option<usize>>,
    /// By the importer's folder.
    settings: Memo<Name, Start>,
}

/// What the meaning of a specifier rests on: a folder, and the path of a `tsconfig`.
type Start = (Name, Option<Name>);

#[derive(Default)]
struct Listing {
    numbers: FxHashMap<String, usize>,
    folders: FxHashSet<String>,
}

#[derive(Default)]
struct Files(Arc<Listing>, Arc<Manifests>);

impl Resolver {
    pub fn new<'p>(paths: impl Iterator<Item = &'p str>, manifests: &[Arc<SourceFile>]) -> Self {
        let manifests = Arc::new(Manifests::read(manifests));
        let numbers: FxHashMap<_, _> = paths.map(str::to_owned).zip(0..).collect();
        let folders: FxHashSet<_> =
            numbers.keys().chain(manifests.texts.keys()).flat_map(|file| path::ancestors(file)).collect();
        let files = Arc::new(Listing { folders: folders.into_iter().map(str::to_owned).collect(), numbers });
        let owned = |all: &[&str]| all.iter().map(|&one| one.to_owned()).collect::<Vec<_>>();
        let sources = [
            (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"][..]),
            (".jsx", &[".tsx", ".jsx"]),
            (".mjs", &[".mts", ".mjs"]),
            (".cjs", &[".cts", ".cjs"]),
        ];
        let options = ResolveOptions {
            cwd: Some(ROOT.into()),
            tsconfig: Some(TsconfigDiscovery::Auto),
            extensions: owned(&EXTENSIONS),
            extension_alias: sources.map(|(built, written)| (built.to_owned(), owned(written))).into(),
            condition_names: owned(&["source", "development", "import", "require", "node", "bun", "browser", "svelte"]),
            main_fields: owned(&["source", "module", "main", "types"]),
            modules: Vec::new(),
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let resolver =
            ResolverGeneric::new_with_file_system(Files(Arc::clone(&files), Arc::clone(&manifests)), options);
        Self { manifests, files, resolver, known: Memo::default(), settings: Memo::default() }
    }

    /// The number of the file, if it is one of the project's.
    pub fn resolve(&self, importer: &str, specifier: Name) -> Option<usize> {
        let folder = Name::from(path::parent(importer));
        let start = match specifier.starts_with('.') {
            true => (folder, None),
            false => self.settings.get_or(folder, || self.settings_of(importer)),
        };
        self.known.get_or((start, specifier), || {
            let specifier = specifier.split('?').next().unwrap_or_default();
            self.from(importer, specifier)
                .or_else(|| self.in_workspace(specifier))
                .or_else(|| self.by_custom(importer, specifier))
        })
    }

    fn settings_of(&self, importer: &str) -> Start {
        let folder = self.manifests.package_around(importer).map_or(path::parent(importer), |package| &package.folder);
        let config = self.resolver.find_tsconfig(Path::new(ROOT).join(importer)).ok().flatten();
        (folder.into(), config.and_then(|config| Some(config.path().to_str()?.into())))
    }

    fn from(&self, importer: &str, specifier: &str) -> Option<usize> {
        let beside = specifier.starts_with('.').then(|| path::join(path::parent(importer), specifier));
        let importer = Path::new(ROOT).join(importer);
        // A configuration that cannot be loaded has no say in a relative path.
        let found = match beside {
            Some(beside) => self.resolver.resolve(ROOT, &format!("./{beside}")),
            None => self.resolver.resolve_file(&importer, specifier),
        };
        self.files.numbers.get(&relative(found.ok()?.path())?).copied()
    }

    fn below(&self, folder: &str, rest: &str) -> Option<usize> {
        self.from("_", &format!("./{}", path::join(folder, rest)))
    }

    /// A package may name itself, so its own exports are tried from inside it. They often lead to what is not built yet.
    fn in_workspace(&self, specifier: &str) -> Option<usize> {
        let (package, rest) = self.manifests.package_named(specifier)?;
        let found = self.from(&path::join(&package.folder, "_.ts"), specifier);
        let unbuilt =
            ["/dist/src", "/dist", "/lib", "/build"].iter().find_map(|built| rest.strip_prefix(built)).unwrap_or(rest);
        let places = [("", rest), ("src", unbuilt), ("lib", unbuilt), ("", unbuilt)];
        found.or_else(|| places.iter().find_map(|(inner, rest)| self.below(&path::join(&package.folder, inner), rest)))
    }

    fn by_custom(&self, importer: &str, specifier: &str) -> Option<usize> {
        let specifier = if specifier == "$lib" { "$lib/" } else { specifier };
        let (rest, folders) =
            CUSTOMARY_ALIASES.iter().find_map(|(alias, folders)| Some((specifier.strip_prefix(alias)?, folders)))?;
        let package = self.manifests.package_around(importer).map(|package| package.folder.as_str());
        let roots = path::ancestors(importer).filter(|&folder| package.is_none_or(|package| package == folder));
        roots
            .flat_map(|root| folders.iter().map(move |folder| path::join(root, folder)))
            .find_map(|folder| self.below(&folder, rest))
    }
}

/// The files among `tests` that `importers` load, which makes them product code.
pub fn imported_tests<'t>(
    importers: &[Arc<TsFile>],
    tests: &[&'t String],
    manifests: &[Arc<SourceFile>],
) -> Vec<&'t String> {
    let apart = Manifests::read(&Vec::from_iter(manifests.iter().filter(|file| paths::is_test(&file.path)).cloned()));
    let may_be_test = &|specifier: &str| {
        apart.package_named(specifier).is_some()
            || [".ts", "/index.ts"].iter().any(|ending| paths::is_test(&format!("{specifier}{ending}")))
    };
    let imports = importers.par_iter().filter(|_| !tests.is_empty()).flat_map_iter(|file| {
        let (importer, is_test) = (file.source.path.as_str(), paths::is_test(&file.source.path));
        file.outline.loaded().filter(move |specifier| is_test || may_be_test(specifier)).map(move |one| (importer, one))
    });
    let imports: Vec<_> = imports.collect();
    if imports.is_empty() {
        return Vec::new();
    }
    let resolver = Resolver::new(tests.iter().map(|test| test.as_str()), manifests);
    let found: BTreeSet<_> =
        imports.into_iter().filter_map(|(importer, specifier)| resolver.resolve(importer, specifier)).collect();
    found.into_iter().map(|number| tests[number]).collect()
}

fn relative(absolute: &Path) -> Option<String> {
    Some(absolute.strip_prefix(ROOT).ok()?.to_str()?.replace('\\', "/"))
}

impl FileSystem for Files {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(relative(path).and_then(|path| self.1.texts.get(&path)).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let path = relative(path).ok_or(io::ErrorKind::NotFound)?;
        let is_file = self.0.numbers.contains_key(&path) || self.1.texts.contains_key(&path);
        let is_folder = !is_file && self.0.folders.contains(&path);
        (is_file || is_folder)
            .then(|| FileMetadata::new(is_file, is_folder, false))
            .ok_or(io::ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
