//! What a file is, by its path.

use ruling_source::path;

const SCRIPTS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
const BUILD_FOLDERS: [&str; 6] = ["dist", ".next", "_next", ".nuxt", ".output", ".svelte-kit"];
const TEST_FOLDERS: [&str; 4] = ["__tests__", "__mocks__", "test", "e2e"];
const TEST_INFIXES: [&str; 3] = ["test", "spec", "stories"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Script,
    Vue,
    Svelte,
}

pub(crate) fn dialect(file: &str) -> Option<Dialect> {
    match file {
        _ if SCRIPTS.iter().any(|extension| path::has_extension(file, extension)) => Some(Dialect::Script),
        _ if path::has_extension(file, "vue") => Some(Dialect::Vue),
        _ => path::has_extension(file, "svelte").then_some(Dialect::Svelte),
    }
}

/// Whether it is code that somebody wrote, for the product or for its tests.
pub fn is_source(file: &str) -> bool {
    dialect(file).is_some() && !is_built(file) && !path::has_extension(path::stem(file), "min")
}

pub fn is_prisma(file: &str) -> bool {
    path::has_extension(file, "prisma") && !is_built(file)
}

/// Whether it may say what a specifier means.
pub fn is_manifest(file: &str) -> bool {
    let name = path::file_name(file);
    let is_config = name.contains("tsconfig") || name.starts_with("jsconfig") || is_in_config_package(file);
    (name == "package.json" || (is_config && path::has_extension(name, "json"))) && !is_built(file)
}

/// A workspace often keeps its base configurations in a package, under names such as `react.json`.
fn is_in_config_package(file: &str) -> bool {
    let folder = path::file_name(path::parent(file));
    folder.contains("tsconfig") || folder.contains("typescript")
}

pub fn is_test(file: &str) -> bool {
    let is_any = |name: &str, all: &[&str]| all.iter().any(|one| name.eq_ignore_ascii_case(one));
    path::parent(file).split('/').any(|folder| path::is_test_folder(folder) || is_any(folder, &TEST_FOLDERS))
        || path::stem(file).split('.').skip(1).any(|infix| is_any(infix, &TEST_INFIXES))
}

fn is_built(file: &str) -> bool {
    path::parent(file).split('/').any(|folder| BUILD_FOLDERS.contains(&folder))
}

pub(crate) fn without_extension(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(rest, _)| rest)
}
