//! Files named like `V2__x.sql`, which Flyway and refinery look for in all subfolders.

use std::collections::{BTreeMap, BTreeSet};

use ruling_source::{path, words};

use super::plans::Location;
use super::version::{Collation, Prefix, Version, Versioned};

/// Folders with these names are alternatives to one another.
const DATABASES: [&str; 10] =
    ["postgres", "postgresql", "pg", "mysql", "mariadb", "sqlite", "clickhouse", "h2", "oracle", "sqlserver"];

fn version(one: &Versioned) -> Option<Version> {
    one.key(Collation::Numbers).pop()
}

/// Makes one history of the folders below a root, unless they cannot be one: both tools refuse a version twice.
pub(super) fn join_subfolders<'f>(all: &mut [Versioned<'f>], locations: &'f [Location]) {
    let holding: BTreeSet<_> = all.iter().filter(|one| one.prefix.is_some()).map(|one| one.history).collect();
    let is_root = |folder: &&str| words(path::file_name(folder)).iter().any(|word| word.starts_with("migrat"));
    let mut by_root: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for one in all.iter_mut().filter(|one| one.prefix.is_some()) {
        let configured = locations.iter().find(|location| path::below(&location.folder, one.file).is_some());
        let root = configured
            .map(|location| location.history.as_str())
            .or_else(|| path::ancestors(one.file).filter(|folder| holding.contains(folder)).skip(1).last())
            .or_else(|| path::ancestors(one.file).find(is_root));
        by_root.entry(root.unwrap_or(one.history)).or_default().push(one);
    }
    for (root, files) in by_root {
        let mut versions = BTreeSet::new();
        let mut ups = files.iter().filter(|one| one.prefix == Some(Prefix::Versioned));
        let folders = files.iter().flat_map(|one| path::parent(one.file).split('/'));
        let databases: BTreeSet<_> = folders.filter(|name| DATABASES.contains(name)).collect();
        let is_spread = files.iter().any(|one| path::parent(one.file) != path::parent(files[0].file));
        if is_spread && databases.len() < 2 && ups.all(|one| versions.insert(version(one))) {
            for one in files {
                (one.history, one.names) = (root, vec![path::stem(one.file)]);
            }
        }
    }
}

/// What runs on a new database: no undo file, and nothing that the latest baseline stands for.
pub(super) fn applied<'h, 'f>(history: &'h [Versioned<'f>]) -> Vec<&'h Versioned<'f>> {
    let with = |prefix| history.iter().filter(move |one| one.prefix == Some(prefix)).map(version);
    let (baseline, ups) = (with(Prefix::Baseline).max().flatten(), with(Prefix::Versioned).collect::<BTreeSet<_>>());
    let is_applied = |one: &&Versioned| match one.prefix {
        Some(Prefix::Versioned) => version(one) > baseline,
        Some(Prefix::Baseline) => version(one) == baseline,
        // An undo file has the version of what it undoes, which refinery would refuse. Nor has refinery baselines.
        Some(Prefix::U) => baseline.is_none() && !ups.contains(&version(one)),
        Some(Prefix::Repeatable) | None => true,
    };
    history.iter().filter(is_applied).collect()
}
