//! The dependencies in `Cargo.toml` files, with what they inherit from their workspaces.

use std::sync::Arc;

use ruling_source::{SourceFile, Unread, path};
use toml::de::{DeTable, DeValue};

use super::package::{Dependency, DependencyKind, Package};

const MANIFEST: &str = "Cargo.toml";
const LISTS: [(&str, DependencyKind); 5] = [
    ("dependencies", DependencyKind::Normal),
    ("build-dependencies", DependencyKind::Build),
    ("build_dependencies", DependencyKind::Build),
    ("dev-dependencies", DependencyKind::Dev),
    ("dev_dependencies", DependencyKind::Dev),
];

struct Manifest<'f> {
    file: &'f Arc<SourceFile>,
    root: DeValue<'f>,
}

pub fn packages(files: &[Arc<SourceFile>], unread: &mut Vec<Unread>) -> Vec<Package> {
    let mut manifests = Vec::new();
    for file in files.iter().filter(|file| path::file_name(&file.path) == MANIFEST) {
        match DeTable::parse(&file.text) {
            Ok(table) => manifests.push(Manifest { file, root: DeValue::Table(table.into_inner()) }),
            Err(error) => {
                let (at, cause) = (
                    file.place(error.span().unwrap_or_default()),
                    format!("this is not valid TOML: {}", error.message()),
                );
                unread.push(Unread { at, skipped: file.place(0..file.text.len()), cause });
            }
        }
    }
    let workspaces: Vec<_> = manifests.iter().filter(|one| get(&one.root, &["workspace"]).is_some()).collect();
    manifests.iter().filter_map(|manifest| manifest.package(&workspaces)).collect()
}

fn get<'v, 'f>(value: &'v DeValue<'f>, keys: &[&str]) -> Option<&'v DeValue<'f>> {
    keys.iter().try_fold(value, |value, key| Some(value.get(*key)?.get_ref()))
}

fn texts<'v>(list: &'v DeValue) -> impl Iterator<Item = &'v str> {
    list.as_array().into_iter().flatten().filter_map(|one| one.get_ref().as_str())
}

fn values<'v, 'f>(table: Option<&'v DeValue<'f>>) -> impl Iterator<Item = &'v DeValue<'f>> {
    table.and_then(DeValue::as_table).into_iter().flatten().map(|(_, value)| value.get_ref())
}

impl Manifest<'_> {
    fn folder(&self) -> &str {
        path::parent(&self.file.path)
    }

    fn package(&self, workspaces: &[&Self]) -> Option<Package> {
        let name = get(&self.root, &["package", "name"])?.as_str()?.to_owned();
        let named = get(&self.root, &["package", "workspace"])
            .and_then(DeValue::as_str)
            .map(|folder| path::join(self.folder(), folder));
        let mut folders = named.as_deref().into_iter().chain(path::ancestors(&self.file.path));
        let workspace = folders.find_map(|folder| workspaces.iter().find(|one| one.folder() == folder).copied());
        let mut dependencies = Vec::new();
        for holder in values(get(&self.root, &["target"])).chain([&self.root]) {
            for (list, kind) in LISTS {
                for (key, entry) in get(holder, &[list]).and_then(DeValue::as_table).into_iter().flatten() {
                    let (name, manifest, features, is_inherited) =
                        self.resolved(key.get_ref(), entry.get_ref(), workspace);
                    dependencies.push(Dependency {
                        name,
                        manifest,
                        at: self.file.place(key.span()),
                        kind,
                        features,
                        is_inherited,
                    });
                }
            }
        }
        Some(Package { name, manifest: self.file.path.clone(), dependencies })
    }

    /// Its real name, its manifest, its features, and whether it is inherited.
    fn resolved(
        &self,
        key: &str,
        own: &DeValue,
        workspace: Option<&Self>,
    ) -> (String, Option<String>, Vec<String>, bool) {
        let is_inherited = get(own, &["workspace"]).and_then(DeValue::as_bool) == Some(true);
        let shared = workspace
            .filter(|_| is_inherited)
            .and_then(|root| Some((root, get(&root.root, &["workspace", "dependencies", key])?)));
        let (holder, entry) = shared.unwrap_or((self, own));
        let text = |key| get(entry, &[key]).and_then(DeValue::as_str);
        let listed = [own, entry].into_iter().filter_map(|one| get(one, &["features"])).flat_map(texts);
        // A feature of the package may enable one of the dependency: `full = ["tokio/full"]`.
        let forwarded = values(get(&self.root, &["features"])).flat_map(texts).filter_map(|one| one.split_once('/'));
        let forwarded = forwarded.filter(|(name, _)| name.trim_end_matches('?') == key).map(|(_, feature)| feature);
        let wants_default =
            |one: &DeValue| ["default-features", "default_features"].iter().find_map(|key| get(one, &[key])?.as_bool());
        let default = (wants_default(entry) != Some(false) || wants_default(own) == Some(true)).then_some("default");
        let features = listed.chain(forwarded).chain(default).map(str::to_owned).collect();
        let manifest = text("path").map(|folder| path::join(&path::join(holder.folder(), folder), MANIFEST));
        (text("package").unwrap_or(key).to_owned(), manifest, features, is_inherited)
    }
}
