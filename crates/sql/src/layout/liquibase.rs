//! Liquibase's changelogs in XML, YAML and JSON, as far as they make changes of their own.

use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use ruling_source::{SourceFile, Tree, Unread, decode, path};

use super::plans::MAX_BYTES;

/// A changelog says what it is this early, after any licence.
const HEAD_BYTES: u64 = 8 << 10;

pub(super) fn is_markup(file: &str) -> bool {
    ["xml", "yaml", "yml", "json"].iter().any(|extension| path::has_extension(file, extension))
}

/// The changelogs among `files` that store something, which only included SQL is read for.
pub fn unread_changelogs<'f>(tree: &dyn Tree, files: impl Iterator<Item = &'f String>) -> Vec<Unread> {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = "createTable|addColumn|renameColumn|renameTable|mergeColumns|createSequence|createProcedure|sql";
        Regex::new(&format!(r#"(?-u)<(?:{kinds})[\s>]|[\s"{{](?:{kinds})"?\s*:"#)).expect("the pattern is constant")
    });
    let read = |file: &str, limit| {
        let mut bytes = Vec::new();
        tree.open(file).and_then(|opened| opened.take(limit).read_to_end(&mut bytes)).ok().map(|_| decode(&bytes))
    };
    let is_changelog = |file: &str| read(file, HEAD_BYTES).is_some_and(|head| head.contains("databaseChangeLog"));
    let is_named = |file: &str| ["changelog", "liquibase"].iter().any(|word| file.to_lowercase().contains(word));
    let files: Vec<_> = files.filter(|file| is_markup(file) && !path::is_in_test_folder(file)).collect();
    // What a changelog includes may have any name.
    let mut folders: Vec<_> =
        files.iter().filter(|file| is_named(file) && is_changelog(file)).map(|file| path::parent(file)).collect();
    folders.dedup();
    let near = files.iter().filter(|file| folders.iter().any(|folder| path::below(folder, file).is_some()));
    let unread = near.filter(|file| is_changelog(file)).filter_map(|file| {
        let file = SourceFile::new(*file, read(file, MAX_BYTES)?);
        let first = CHANGE.find(&file.text)?.range();
        let cause = "of a Liquibase changelog, only the `.sql` files that it includes are read".to_owned();
        Some(Unread { at: file.place(first.start + 1..first.end - 1), skipped: file.place(0..file.text.len()), cause })
    });
    unread.collect()
}
