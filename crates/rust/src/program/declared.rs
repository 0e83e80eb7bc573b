//! The files in test folders that product code declares, and that are therefore product code.

use std::cell::LazyCell;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use ruling_source::{SourceFile, path};
use toml::{Table, Value};

use super::collect::written_path;
use crate::RustFile;
use crate::syntax::{Item, ItemKind, without_test_code};

/// A module or a path that has a test folder's name. `mod tests` is too common to be worth an outline by itself.
static MAY_DECLARE: LazyLock<Regex> = LazyLock::new(|| {
    let (module, folder) =
        (r"mod\s+(?:benches|fixtures|testdata)\s*[;{]", r#""(?:[^"\n]*/)?(?:tests|benches|fixtures|testdata)"#);
    Regex::new(&format!(
        r#"{module}|{folder}/[^"\n]*\.(?:rs|sql)"|migrat(?:e|ions)!\s*\(\s*{folder}|{folder}[^"\n]*migrations/?""#
    ))
    .expect("the pattern is constant")
});
static INCLUDED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(include|include_str|migrate|embed_migrations)!\s*\(\s*"([^"\n]+)""#)
        .expect("the pattern is constant")
});

/// Files, and folders of migrations. Some may not exist.
pub fn declared_in_test_folders(file: &RustFile, has_folder: impl Fn(&str) -> bool) -> Vec<String> {
    let (own, text) = (&file.source.path, &file.source.text);
    let folders = [path::parent(own).to_owned(), path::join(path::parent(own), path::stem(own))];
    let has_plain_tests =
        || folders.iter().any(|folder| has_folder(&path::join(folder, "tests"))) && text.contains("mod tests");
    if !path::is_in_test_folder(own) && !MAY_DECLARE.is_match(text) && !has_plain_tests() {
        return Vec::new();
    }
    let mut found = Vec::new();
    folders.iter().for_each(|folder| modules(file.items(), text, folder, path::parent(own), &mut found));
    let (product, comments) = (without_test_code(text), LazyCell::new(|| file.comments()));
    let is_code = |one: &Captures| comments.iter().all(|comment| !comment.contains(&one.get_match().start()));
    for (_, [form, written]) in INCLUDED.captures_iter(&product).filter(is_code).map(|one| one.extract()) {
        // A migrator's path starts at the package, which is one of the folders around the file.
        let starts = path::ancestors(own).take(if form.starts_with("include") { 1 } else { usize::MAX });
        found.extend(starts.map(|folder| path::join(folder, written)));
    }
    found.retain(|one| one.split('/').any(path::is_test_folder));
    found
}

fn modules(items: &[Arc<Item>], text: &str, folder: &str, path_base: &str, found: &mut Vec<String>) {
    for item in items.iter().filter(|item| item.kind == ItemKind::Module && !item.is_test) {
        let written = item.attributes.iter().filter_map(|attribute| written_path(&text[attribute.clone()]));
        let mut places: Vec<_> = written.map(|file| path::join(path_base, &file.replace('\\', "/"))).collect();
        let inner = path::join(folder, &item.name);
        if item.body.is_some() {
            let inner = places.pop().unwrap_or(inner);
            modules(&item.children, text, &inner, &inner, found);
        } else if places.is_empty() {
            found.extend([format!("{inner}.rs"), format!("{inner}/mod.rs")]);
        } else {
            found.append(&mut places);
        }
    }
}

/// The same for a manifest: the roots of its library and programs, and the manifests of what they depend on.
pub fn declared_by_manifest(manifest: &SourceFile) -> Vec<String> {
    let is_apart = path::is_in_test_folder(&manifest.path);
    let may_declare = is_apart || manifest.text.split(['"', '/', '\'']).any(path::is_test_folder);
    let Some(table) = may_declare.then(|| manifest.text.parse::<Table>().ok()).flatten() else { return Vec::new() };
    let written = |entry: &Value| Some(path::join(path::parent(&manifest.path), entry.get("path")?.as_str()?));
    let programs = table.get("bin").and_then(Value::as_array).into_iter().flatten();
    let dependencies = table.get("dependencies").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let mut found: Vec<_> = programs.chain(table.get("lib")).filter_map(written).collect();
    found.extend(dependencies.filter_map(written).map(|folder| path::join(&folder, "Cargo.toml")));
    found.extend(is_apart.then(|| path::join(path::parent(&manifest.path), "src/lib.rs")));
    found
}
