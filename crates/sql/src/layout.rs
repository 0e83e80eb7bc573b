//! Finds the histories in a list of scripts, and the order of each, from paths alone.

use std::collections::BTreeMap;

use ruling_source::{path, words};

use crate::change::{Change, Script, ScriptKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// Migrations, which a tool runs in a known order.
    Versioned,
    /// Snapshots and start-up scripts. Any may run without the others, so none drops what another made.
    Loose,
    /// What an ORM says that the tables are.
    Models,
    /// The same, for the keys of their JSON columns only.
    Keys,
}

pub(crate) struct Group {
    pub path: String,
    pub order: Order,
    pub scripts: Vec<Script>,
}

/// Whether a function, constant or file with this name undoes a migration.
pub fn is_down_name(name: &str) -> bool {
    let undoes = ["down", "downgrade", "rollback", "revert", "undo", "teardown"];
    words(name).iter().any(|word| undoes.contains(&word.as_str()))
}

/// False for the files that undo a migration.
pub fn is_replayed(file: &str) -> bool {
    let stem = path::stem(file);
    let is_only_down = |name: &str| words(name).len() == 1 && is_down_name(name);
    // `0007_scale_down.sql` is an up migration; `0007_scale.down.sql` is not.
    let has_down_suffix = stem.rsplit('.').next().is_some_and(is_only_down);
    let is_flyway_undo =
        stem.strip_prefix(['U', 'u']).is_some_and(|rest| starts_with_digit(rest) && rest.contains("__"));
    !(has_down_suffix || is_flyway_undo || is_only_down(path::file_name(path::parent(file))))
}

pub(crate) fn group(scripts: Vec<Script>) -> Vec<Group> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for script in scripts {
        let (order, folder, versions) = match script.kind {
            ScriptKind::Changes => position(&script.path),
            ScriptKind::Models => (Order::Models, script.path.as_str(), Vec::new()),
            ScriptKind::Keys => (Order::Keys, script.path.as_str(), Vec::new()),
        };
        groups.entry((order, folder.to_owned())).or_default().push((versions, script));
    }
    let ordered = groups.into_iter().map(|((order, path), mut scripts)| {
        if order == Order::Loose {
            // Files of queries are no part of a schema, and tables come before the triggers that name them.
            scripts.retain(|(_, script)| !script.unread.is_empty() || script.changes.iter().any(defines));
            scripts.sort_by_key(|(_, script)| !script.changes.iter().any(|change| matches!(change, Change::Create(_))));
        } else {
            scripts.sort_by(|one, other| (&one.0, &one.1.path).cmp(&(&other.0, &other.1.path)));
        }
        Group { path, order, scripts: scripts.into_iter().map(|(_, script)| script).collect() }
    });
    ordered.filter(|group| !group.scripts.is_empty()).collect()
}

fn defines(change: &Change) -> bool {
    !matches!(change, Change::Call(_))
}

/// A script's history, and the versions of the folders and the file that lead from there to it.
pub(crate) fn position(file: &str) -> (Order, &str, Vec<Version>) {
    let mut folder = path::parent(file);
    if path::file_name(folder).eq_ignore_ascii_case("up") {
        folder = path::parent(folder);
    }
    let mut versions = Vec::from_iter(Version::of(path::stem(file)));
    while let Some(version) = Version::of(path::file_name(folder)) {
        versions.insert(0, version);
        folder = path::parent(folder);
    }
    match versions.is_empty() {
        true if path::has_extension(file, "sql") => (Order::Loose, folder, versions),
        true => (Order::Loose, file, versions),
        false => (Order::Versioned, folder, versions),
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    /// Each part is compared as a number: first by its length, then by its digits.
    Numbers(Vec<(usize, String)>),
    /// Flyway's `R__`, which runs after all the others.
    Repeatable,
}

impl Version {
    fn of(name: &str) -> Option<Self> {
        if name.starts_with("R__") {
            return Some(Self::Repeatable);
        }
        let unprefixed = ["migration_", "V", "v", "m"].iter().find_map(|prefix| name.strip_prefix(prefix));
        let version = unprefixed.unwrap_or(name).split("__").next().filter(|rest| starts_with_digit(rest))?;
        let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let mut parts: Vec<_> = version.split(['.', '_', '-', ' ']).take_while(is_number).map(str::to_owned).collect();
        if parts.is_empty() {
            parts.push(version.chars().take_while(char::is_ascii_digit).collect());
        }
        // Diesel drops the dashes and compares text, so stamps of any length are padded to one length.
        let is_dashed_date = parts.len() >= 3 && parts[0].len() == 4 && parts[1].len() == 2;
        if is_dashed_date || (parts[0].len() >= 8 && parts[0].starts_with("20")) {
            parts = vec![format!("{:0<24}", parts.concat())];
        }
        let numbers = parts.iter().map(|part| part.trim_start_matches('0')).map(|part| (part.len(), part.to_owned()));
        Some(Self::Numbers(numbers.collect()))
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_sorts_as_its_tool_does() {
        for (earlier, later) in [
            ("m/9_a.sql", "m/10_a.sql"),
            ("m/V1.9__a.sql", "m/V1.10__a.sql"),
            ("m/V1__a.sql", "m/V1_1__a.sql"),
            ("m/V99__a.sql", "m/R__a.sql"),
            ("m/0.9/01__a.sql", "m/0.10/00__a.sql"),
            ("m/00000000000000_setup/up.sql", "m/2019-02-26-002946_a/up.sql"),
            ("m/2026-07-30-140000-0000_a/up.sql", "m/20260801000000_a/up.sql"),
        ] {
            let (one, other) = (position(earlier), position(later));
            assert_eq!((one.1, other.1), ("m", "m"));
            assert!(one.2 < other.2, "{earlier} runs before {later}");
        }
    }

    #[test]
    fn only_down_files_are_left_out() {
        for down in ["m/1_a.down.sql", "m/1_a/DOWN.SQL", "m/U2__a.sql", "m/rollback/1_a.sql"] {
            assert!(!is_replayed(down), "{down}");
        }
        for up in ["m/1_scale_down.sql", "m/1_rollback_a/up.sql", "m/users.sql", "m/V2__undo_a.sql"] {
            assert!(is_replayed(up), "{up}");
        }
    }
}
