//! The files of the index, the work tree or a commit, each with the id of its content.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};

use ruling_core::UsageError;
use ruling_source::{Tree, path};

use super::blobs::Blobs;
use super::disk::open_regular;
use super::{Repository, is_build_output};

/// The id of content that git has not stored. No commit has it, so the file counts as changed.
const ONLY_ON_DISK: &str = "only on disk";
const MAX_LINKS: usize = 8;

pub struct Snapshot<'r> {
    repository: &'r Repository,
    /// By the path from the top level.
    entries: BTreeMap<String, Entry>,
    paths: Vec<String>,
    blobs: Blobs,
}

#[derive(Clone)]
struct Entry {
    id: String,
    is_link: bool,
    /// Whether the work tree has this same content, which is quicker to read.
    is_on_disk: bool,
}

impl<'r> Snapshot<'r> {
    pub fn index(repository: &'r Repository) -> Result<Self, UsageError> {
        let (listed, modified) = rayon::join(
            || repository.ask(&["ls-files", "--stage", "-v", "-z"]),
            || repository.ask(&["diff-files", "--name-only", "--ignore-submodules", "-z"]),
        );
        let (listed, modified) = (listed?, modified?);
        let modified: BTreeSet<_> = modified.split('\0').collect();
        let mut entries = BTreeMap::new();
        for (fields, file) in records(&listed) {
            let [tag, mode, id, stage] = fields[..] else { continue };
            if stage != "0" {
                return Err(UsageError::new(
                    format!("{file} has an unresolved merge conflict"),
                    "resolve it, then `git add` it",
                ));
            }
            // Any other tag means that git does not watch the file on disk.
            entries.extend(
                Entry::new(mode, id, tag == "H" && !modified.contains(file)).map(|entry| (file.to_owned(), entry)),
            );
        }
        Ok(Self::new(repository, entries))
    }

    pub fn work_tree(repository: &'r Repository) -> Result<Self, UsageError> {
        let mut entries = Self::index(repository)?.entries;
        let untracked = repository.ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let changed: Vec<_> =
            entries.iter().filter(|(_, entry)| !entry.is_on_disk).map(|(file, _)| file.clone()).collect();
        for file in changed.iter().map(String::as_str).chain(untracked.split_terminator('\0')) {
            entries.remove(file);
            if repository.top.join(file).symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                entries
                    .insert(file.to_owned(), Entry { id: ONLY_ON_DISK.to_owned(), is_link: false, is_on_disk: true });
            }
        }
        Ok(Self::new(repository, entries))
    }

    /// The files of a commit, or none. What it shares with this snapshot is read as this one reads it.
    pub fn commit(&self, commit: Option<&str>) -> Result<Self, UsageError> {
        let listed =
            commit.map(|commit| self.repository.ask(&["ls-tree", "-r", "-z", commit])).transpose()?.unwrap_or_default();
        let entries = records(&listed).filter_map(|(fields, file)| {
            let [mode, _, id] = fields[..] else { return None };
            let is_on_disk = self.entries.get(file).is_some_and(|own| own.is_on_disk && own.id == id);
            Some((file.to_owned(), Entry::new(mode, id, is_on_disk)?))
        });
        Ok(Self::new(self.repository, entries.collect()))
    }

    fn new(repository: &'r Repository, entries: BTreeMap<String, Entry>) -> Self {
        let mut snapshot = Self { repository, entries, paths: Vec::new(), blobs: Blobs::default() };
        let own = snapshot.entries.keys().filter_map(|file| path::below(&repository.prefix, file));
        let is_built =
            |file: &&str| path::ancestors(file).any(|folder| is_build_output(folder, |other| snapshot.has_file(other)));
        snapshot.paths = own.filter(|file| !is_built(file)).map(str::to_owned).collect();
        snapshot
    }

    /// The entry that a path leads to through any links, and its own path from the top level.
    fn resolve(&self, file: &str) -> io::Result<(String, &Entry)> {
        let mut file = path::join(&self.repository.prefix, file);
        for _ in 0..MAX_LINKS {
            let entry =
                self.entries.get(&file).ok_or_else(|| io::Error::other("it leads to no file of the repository"))?;
            if !entry.is_link {
                return Ok((file, entry));
            }
            file = path::join(path::parent(&file), &io::read_to_string(self.blobs.open(self.repository, &entry.id)?)?);
        }
        Err(io::Error::other("it leads through too many links"))
    }
}

impl Entry {
    /// `None` for a submodule, whose files are another repository's.
    fn new(mode: &str, id: &str, is_on_disk: bool) -> Option<Self> {
        (mode != "160000").then(|| Self { id: id.to_owned(), is_link: mode == "120000", is_on_disk })
    }
}

/// The fields and the path of each record that git lists.
fn records(listed: &str) -> impl Iterator<Item = (Vec<&str>, &str)> {
    listed
        .split('\0')
        .filter_map(|record| record.split_once('\t'))
        .map(|(fields, file)| (fields.split(' ').collect(), file))
}

impl Tree for Snapshot<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn open(&self, file: &str) -> io::Result<Box<dyn Read + '_>> {
        let (file, entry) = self.resolve(file)?;
        if entry.is_on_disk {
            open_regular(&self.repository.top.join(file))
        } else {
            self.blobs.open(self.repository, &entry.id)
        }
    }

    fn has_file(&self, file: &str) -> bool {
        self.entries.contains_key(&path::join(&self.repository.prefix, file))
    }

    fn files_below(&self, folder: &str) -> Vec<String> {
        let from_top = path::join(&self.repository.prefix, folder);
        self.entries.keys().filter_map(|file| Some(path::join(folder, path::below(&from_top, file)?))).collect()
    }

    fn content_id(&self, file: &str) -> Option<&str> {
        self.resolve(file).ok().map(|(_, entry)| entry.id.as_str())
    }
}
