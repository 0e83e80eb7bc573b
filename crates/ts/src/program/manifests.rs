//! `package.json` and `tsconfig.json`, made fit for a tree that has no `node_modules` and nothing generated.

use std::collections::BTreeMap;
use std::sync::Arc;

use ruling_source::{SourceFile, Unread, path};
use serde_json::{Map, Value};

#[derive(Default)]
pub struct Manifests {
    /// By their folders.
    pub packages: BTreeMap<String, Package>,
    /// Plain JSON that names no missing file, by path.
    pub texts: BTreeMap<String, String>,
    pub unread: Vec<Unread>,
}

pub struct Package {
    pub name: String,
    pub folder: String,
    pub dependencies: Vec<String>,
}

impl Manifests {
    pub fn read(files: &[Arc<SourceFile>]) -> Self {
        let mut all = Self::default();
        let parsed: Vec<_> = files.iter().map(|file| (file, all.parse(file))).collect();
        for (file, json) in parsed.iter().filter(|(file, _)| path::file_name(&file.path) == "package.json") {
            let lists = json.iter().filter(|(key, _)| key.to_lowercase().ends_with("dependencies"));
            let dependencies = lists.filter_map(|(_, list)| list.as_object()).flat_map(Map::keys).cloned().collect();
            let name = json.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
            let folder = path::parent(&file.path).to_owned();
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
            match local.clone().or_else(|| self.in_workspace(base)).and_then(|base| self.config_at(&base)) {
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
