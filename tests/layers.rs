//! The boundaries that `docs/architecture.md` draws.

use std::fs;

use crate::support::in_repository;

/// The text of a module's files.
fn text_of(module: &str) -> String {
    let roots = [in_repository(module), in_repository(&format!("{module}.rs"))];
    let entries = roots.into_iter().flat_map(walkdir::WalkDir::new).flatten();
    entries.filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect()
}

#[test]
fn a_module_of_the_core_uses_only_those_before_it() {
    let root = text_of("crates/core/src/lib");
    let modules: Vec<_> = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.len() > 10);
    for (index, module) in modules.iter().enumerate() {
        for rest in text_of(&format!("crates/core/src/{module}")).split(" crate::").skip(1) {
            let used = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
            assert!(modules[..=index].contains(&used), "`{module}` uses `crate::{used}`");
        }
    }
}
