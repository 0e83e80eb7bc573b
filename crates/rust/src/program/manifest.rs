//! What `Cargo.toml` files say: where each crate starts, and what its dependencies are called.

use std::sync::Arc;

use ruling_source::{SourceFile, Unread, path};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use toml::{Table, Value};

use crate::library::Aliases;

#[derive(PartialEq)]
pub struct Package {
    pub folder: String,
    /// With `_` for `-`, as are all names here.
    pub name: SmolStr,
    pub library_name: SmolStr,
    pub library_root: String,
    pub other_roots: Vec<String>,
    /// Whether it is of the edition 2015, whose imports start at the root of their crate.
    pub imports_from_root: bool,
    /// By the name that the code uses.
    pub dependencies: FxHashMap<SmolStr, Dependency>,
}

#[derive(PartialEq)]
pub struct Dependency {
    pub package: SmolStr,
    pub folder: Option<String>,
}

pub fn packages(manifests: &[Arc<SourceFile>], unread: &mut Vec<Unread>) -> Vec<Package> {
    let mut tables = Vec::new();
    for manifest in manifests {
        match manifest.text.parse::<Table>() {
            Ok(table) => tables.push((path::parent(&manifest.path), table)),
            Err(error) => {
                let at = manifest.place(error.span().unwrap_or_default());
                unread.push(Unread {
                    skipped: at.clone(),
                    at,
                    cause: format!("this is not valid TOML: {}", error.message()),
                });
            }
        }
    }
    let shared: FxHashMap<_, _> = tables
        .iter()
        .filter_map(|(folder, table)| Some((*folder, table.get("workspace")?.get("dependencies")?)))
        .collect();
    tables.iter().filter_map(|(folder, table)| package(folder, table, &shared)).collect()
}

impl Aliases {
    /// A manifest that is not valid renames nothing. It is reported where it is read in full.
    pub fn of(manifests: impl Iterator<Item = String>) -> Self {
        let mut aliases = Self::default();
        let renames = |text: &String| {
            text.match_indices("package").any(|(at, word)| text[at + word.len()..].trim_start().starts_with('='))
        };
        let mut pending: Vec<Table> = manifests.filter(renames).filter_map(|text| text.parse().ok()).collect();
        while let Some(table) = pending.pop() {
            for (key, value) in table {
                if let Some(real) = text(Some(&value), "package") {
                    aliases.0.entry(identifier(&key).into()).or_default().push(identifier(real).into());
                }
                pending.extend(if let Value::Table(inner) = value { Some(inner) } else { None });
            }
        }
        aliases
    }
}

fn package(folder: &str, manifest: &Table, shared: &FxHashMap<&str, &Value>) -> Option<Package> {
    let name = text(manifest.get("package"), "name")?;
    let targets = ["bin", "example"].iter().filter_map(|kind| manifest.get(*kind)?.as_array()).flatten();
    let other_roots = targets.filter_map(|target| text(Some(target), "path")).chain(["src/main.rs", "build.rs"]);
    let platforms = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let lists = platforms.filter_map(Value::as_table).chain([manifest]).flat_map(|table| {
        ["dev-dependencies", "build-dependencies", "dependencies"].map(|list| table.get(list)?.as_table())
    });
    let own_manifest = path::join(folder, "Cargo.toml");
    let dependencies = lists.flatten().flatten().map(|(key, entry)| {
        let inherited = path::ancestors(&own_manifest).find_map(|root| Some((root, shared.get(root)?.get(key)?)));
        let (base, entry) = inherited.filter(|_| entry.get("workspace").is_some()).unwrap_or((folder, entry));
        let folder = text(Some(entry), "path").map(|relative| path::join(base, relative));
        (identifier(key), Dependency { package: identifier(text(Some(entry), "package").unwrap_or(key)), folder })
    });
    Some(Package {
        folder: folder.to_owned(),
        name: identifier(name),
        library_name: identifier(text(manifest.get("lib"), "name").unwrap_or(name)),
        library_root: path::join(folder, text(manifest.get("lib"), "path").unwrap_or("src/lib.rs")),
        other_roots: other_roots.map(|root| path::join(folder, root)).collect(),
        imports_from_root: manifest["package"].get("edition").is_none_or(|edition| edition.as_str() == Some("2015")),
        dependencies: dependencies.collect(),
    })
}

fn text<'a>(table: Option<&'a Value>, key: &str) -> Option<&'a str> {
    table?.get(key)?.as_str()
}

fn identifier(name: &str) -> SmolStr {
    name.replace('-', "_").into()
}
