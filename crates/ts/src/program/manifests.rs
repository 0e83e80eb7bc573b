//! `package.json` and `tsconfig.json`, made fit for a tree that has no `node_modules` and nothing generated.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ruling_source::{SourceFile, Unread, path};
use serde_json::{Map, Value};

use super::Program;
use crate::library::fits;

/// How the version of a dependency starts if that is a folder of the same tree.
const LOCAL_VERSIONS: [&str; 4] = ["workspace:", "file:", "link:", "portal:"];

#[derive(Default)]
pub struct Manifests {
    /// By their folders.
    pub packages: BTreeMap<String, Package>,
    /// Plain JSON that names no missing file, by path.
    pub texts: BTreeMap<String, String>,
    pub unread: Vec<Unread>,
    /// The paths that a base which is not among the files may have.
    missing: BTreeSet<String>,
    /// The names of the dependencies that are folders.
    linked: BTreeSet<String>,
    /// The patterns of `workspaces`, from the root.
    members: Vec<String>,
}

pub struct Package {
    pub name: String,
    pub folder: String,
    pub dependencies: Vec<String>,
}

impl Program {
    /// The files that these would extend, if they were at hand.
    pub fn missing_bases(manifests: &[Arc<SourceFile>]) -> BTreeSet<String> {
        let may_extend = manifests.iter().any(|file| file.text.contains("\"extends\""));
        if may_extend { Manifests::read(manifests).missing } else { BTreeSet::new() }
    }

    /// Those of `others` that belong to packages of the workspace, and not to a test's sample project.
    pub fn manifests_of_workspace(own: &[Arc<SourceFile>], mut others: Vec<Arc<SourceFile>>) -> Vec<Arc<SourceFile>> {
        if others.is_empty() {
            return others;
        }
        let (own, apart) = (Manifests::read(own), Manifests::read(&others));
        let is_member = |package: &Package| {
            own.linked.contains(&package.name)
                || apart.linked.contains(&package.name)
                || own.members.iter().any(|pattern| is_matched(pattern, &package.folder))
        };
        others.retain(|file| apart.package_around(&file.path).is_some_and(is_member));
        others
    }
}

fn is_matched(pattern: &str, folder: &str) -> bool {
    let mut names = folder.split('/');
    for part in pattern.split('/') {
        if part == "**" {
            return true;
        } else if !names.next().is_some_and(|name| fits(part, name)) {
            return false;
        }
    }
    names.next().is_none()
}

impl Manifests {
    pub fn read(files: &[Arc<SourceFile>]) -> Self {
        let mut all = Self::default();
        let parsed: Vec<_> = files.iter().map(|file| (file, all.parse(file))).collect();
        for (file, json) in parsed.iter().filter(|(file, _)| path::file_name(&file.path) == "package.json") {
            let lists = json.iter().filter(|(key, _)| key.to_lowercase().ends_with("dependencies"));
            let entries: Vec<_> = lists.filter_map(|(_, list)| list.as_object()).flatten().collect();
            let is_local = |version: &str| LOCAL_VERSIONS.iter().any(|start| version.starts_with(start));
            all.linked
                .extend(entries.iter().filter(|one| one.1.as_str().is_some_and(is_local)).map(|one| one.0.clone()));
            let dependencies = entries.into_iter().map(|(name, _)| name.clone()).collect();
            let name = json.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
            let folder = path::parent(&file.path).to_owned();
            let members = json.get("workspaces").and_then(|list| list.get("packages").unwrap_or(list).as_array());
            all.members
                .extend(members.into_iter().flatten().filter_map(|one| Some(path::join(&folder, one.as_str()?))));
            all.packages.insert(folder.clone(), Package { name, folder, dependencies });
        }
        all.texts = parsed.iter().map(|(file, _)| (file.path.clone(), String::new())).collect();
        for (file, mut json) in parsed {
            all.drop_missing(file, &mut json);
            all.texts.insert(file.path.clone(), Value::Object(json).to_string());
        }
        all
    }

    fn parse(&mut self, file: &Arc<SourceFile>) -> Map<String, Value> {
        let mut text = file.text.clone();
        let stripped = json_strip_comments::strip(&mut text).map_err(serde_json::Error::io);
        stripped
            .and_then(|()| if text.trim().is_empty() { Ok(Map::new()) } else { serde_json::from_str(&text) })
            .unwrap_or_else(|error| {
                let start = file.line_bytes(error.line().max(1)).start;
                self.give_up(
                    file,
                    start,
                    format!("this is not a JSON object, so imports may not be followed: {error}"),
                );
                Map::new()
            })
    }

    fn give_up(&mut self, file: &Arc<SourceFile>, at: usize, cause: String) {
        self.unread.push(Unread { at: file.place(at..at + 1), skipped: file.place(0..0), cause });
    }

    /// The resolver refuses a configuration whose base is missing, though its own paths still hold.
    fn drop_missing(&mut self, file: &Arc<SourceFile>, json: &mut Map<String, Value>) {
        let folder = path::parent(&file.path);
        if let Some(Value::Array(references)) = json.get_mut("references") {
            references.retain(|one| {
                one["path"].as_str().and_then(|other| self.config_at(&path::join(folder, other))).is_some()
            });
        }
        let written = match json.remove("extends") {
            Some(Value::Array(all)) => all,
            one => Vec::from_iter(one),
        };
        let (mut bases, to_root) = (Vec::new(), "../".repeat(file.path.matches('/').count()));
        for base in written.iter().filter_map(Value::as_str) {
            let local = base.starts_with('.').then(|| path::join(folder, base));
            let is_generated = |base: &str| base.split('/').any(|part| part == "node_modules" || part.starts_with('.'));
            let named = local.clone().or_else(|| self.in_workspace(base));
            let found = named.as_ref().and_then(|named| self.config_at(named));
            let file_named = |named: String| if path::has_extension(&named, "json") { named } else { named + ".json" };
            self.missing.extend(named.filter(|_| found.is_none()).map(file_named));
            match found {
                Some(found) => bases.push(Value::from(format!("./{to_root}{found}"))),
                None if local.is_some_and(|base| !is_generated(&base)) => {
                    let cause = format!(
                        "it extends `{base}`, which is missing, so imports by that file's `paths` are not followed"
                    );
                    self.give_up(file, file.text.find(base).unwrap_or_default(), cause);
                }
                None => {}
            }
        }
        json.extend((!bases.is_empty()).then(|| ("extends".to_owned(), Value::Array(bases))));
    }

    fn config_at(&self, named: &str) -> Option<String> {
        let forms = [named.to_owned(), format!("{named}.json"), path::join(named, "tsconfig.json")];
        forms.into_iter().find(|form| self.texts.contains_key(form))
    }

    fn in_workspace(&self, specifier: &str) -> Option<String> {
        let (package, rest) = self.package_named(specifier)?;
        Some(path::join(&package.folder, rest))
    }

    /// The package of the workspace that a specifier names, and the rest of the specifier.
    pub fn package_named<'s>(&self, specifier: &'s str) -> Option<(&Package, &'s str)> {
        // A project may be named after the library that it uses.
        let mut own = self
            .packages
            .values()
            .filter(|package| !package.name.is_empty() && !package.dependencies.contains(&package.name));
        own.find_map(|package| {
            Some((package, specifier.strip_prefix(&package.name)?))
                .filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'))
        })
    }

    pub fn package_around(&self, file: &str) -> Option<&Package> {
        path::ancestors(file).find_map(|folder| self.packages.get(folder))
    }
}
