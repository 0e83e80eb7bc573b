//! The dependencies in `package.json` files.

use std::collections::BTreeMap;
use std::sync::Arc;

use ruling_source::{SourceFile, Unread, path};
use serde_json::value::RawValue;

use super::package::{Dependency, DependencyKind, Package};

const MANIFEST: &str = "package.json";
const LISTS: [(&str, DependencyKind); 4] = [
    ("dependencies", DependencyKind::Normal),
    ("peerDependencies", DependencyKind::Normal),
    ("optionalDependencies", DependencyKind::Normal),
    ("devDependencies", DependencyKind::Dev),
];

type Object<'f> = BTreeMap<String, &'f RawValue>;

pub fn packages(files: &[Arc<SourceFile>], unread: &mut Vec<Unread>) -> Vec<Package> {
    let mut manifests = Vec::new();
    for file in files.iter().filter(|file| path::file_name(&file.path) == MANIFEST) {
        match serde_json::from_str::<Object>(&file.text) {
            Ok(root) => manifests.push((file, text(root.get("name")).unwrap_or_else(|| unnamed(file)), root)),
            Err(error) => {
                let (at, cause) =
                    (file.place(file.line_bytes(error.line().max(1))), format!("this is not valid JSON: {error}"));
                unread.push(Unread { at, skipped: file.place(0..file.text.len()), cause });
            }
        }
    }
    let by_name: BTreeMap<_, _> = manifests.iter().map(|(file, name, _)| (name.as_str(), file.path.as_str())).collect();
    let package = |(file, name, root): &(&Arc<SourceFile>, String, Object)| {
        let lists = LISTS
            .into_iter()
            .filter_map(|(list, kind)| Some((serde_json::from_str::<Object>(root.get(list)?.get()).ok()?, kind)));
        let entries = lists.flat_map(|(list, kind)| list.into_iter().map(move |entry| (entry, kind)));
        let dependencies = entries.map(|((key, version), kind)| dependency(file, &key, version, kind, &by_name));
        Package { name: name.clone(), manifest: file.path.clone(), dependencies: dependencies.collect() }
    };
    manifests.iter().map(package).collect()
}

fn text(value: Option<&&RawValue>) -> Option<String> {
    serde_json::from_str(value?.get()).ok()
}

fn unnamed(file: &SourceFile) -> String {
    format!("./{}", path::parent(&file.path))
}

fn dependency(
    file: &Arc<SourceFile>,
    key: &str,
    written: &RawValue,
    kind: DependencyKind,
    own: &BTreeMap<&str, &str>,
) -> Dependency {
    let version = text(Some(&written)).unwrap_or_default();
    let by_name = |name: &str| (name.to_owned(), own.get(name).map(|manifest| (*manifest).to_owned()));
    // `@scope/name@1` has its version after the second `@`.
    let without_version =
        |aliased: &str| aliased.rfind('@').filter(|&at| at > 0).map_or(aliased, |at| &aliased[..at]).to_owned();
    let (name, manifest) = match version.split_once(':') {
        Some(("npm" | "jsr", aliased)) if aliased.starts_with(|first: char| first == '@' || first.is_alphabetic()) => {
            (without_version(aliased), None)
        }
        Some((protocol, folder))
            if matches!(protocol, "file" | "link" | "portal")
                || (protocol == "workspace" && folder.starts_with('.')) =>
        {
            let manifest = path::join(&path::join(path::parent(&file.path), folder), MANIFEST);
            (own.iter().find(|one| *one.1 == manifest).map_or(key, |one| one.0).to_owned(), Some(manifest))
        }
        Some(("workspace", aliased)) if aliased.contains('@') => by_name(&without_version(aliased)),
        _ => by_name(key),
    };
    let value_start = written.get().as_ptr().addr() - file.text.as_ptr().addr();
    let at = file.text[..value_start].rfind(key).map_or(value_start..value_start, |start| start..start + key.len());
    let is_inherited = version.starts_with("catalog:") || version.starts_with("workspace:");
    Dependency { name, manifest, at: file.place(at), kind, features: Vec::new(), is_inherited }
}
