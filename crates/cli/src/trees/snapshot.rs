//! The files of the index, the work tree or a commit, each with the id of its content.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};

use ruling_core::UsageError;
use ruling_source::{Tree, path};

use super::blobs::Blobs;
use super::disk::open_regular;
use super::{Repository, is_build_output};

const MAX_LINKS: usize = 8;

pub struct Snapshot<'r> {
    repository: &'r Repository,
    /// The project's folder, which a change may have moved.
    prefix: String,
    /// By the path from the top level.
    entries: BTreeMap<String, Entry>,
    paths: Vec<String>,
    submodules: Vec<(String, String)>,
    blobs: Blobs,
}

struct Entry {
    id: String,
    kind: Kind,
    on_disk: OnDisk,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Link,
    /// Its files are another repository's.
    Submodule,
}

#[derive(Clone, Copy, PartialEq)]
enum OnDisk {
    /// So it is read from there, which is quicker.
    Same,
    Different,
    /// Outside a sparse checkout, or assumed unchanged.
    Unwatched,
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
            let on_disk = match fields[..] {
                [_, _, _, stage] if stage != "0" => {
                    return Err(UsageError::new(
                        format!("{file} has an unresolved merge conflict"),
                        "resolve it, then `git add` it",
                    ));
                }
                ["H", _, _, _] if modified.contains(file) => OnDisk::Different,
                ["H", _, _, _] => OnDisk::Same,
                [_, _, _, _] => OnDisk::Unwatched,
                _ => continue,
            };
            entries.insert(file.to_owned(), Entry::new(fields[1], fields[2], on_disk));
        }
        Ok(Self::new(repository, repository.prefix.clone(), entries))
    }

    pub fn work_tree(repository: &'r Repository) -> Result<Self, UsageError> {
        let mut entries = Self::index(repository)?.entries;
        let untracked = repository.ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let changed: Vec<_> =
            entries.iter().filter(|(_, entry)| entry.on_disk != OnDisk::Same).map(|(file, _)| file.clone()).collect();
        for file in changed.iter().map(String::as_str).chain(untracked.split_terminator('\0')) {
            if repository.top.join(file).symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                entries.insert(
                    file.to_owned(),
                    Entry { id: ruling_source::UNSTORED.to_owned(), kind: Kind::File, on_disk: OnDisk::Same },
                );
            } else if entries.get(file).is_some_and(|entry| entry.on_disk == OnDisk::Different) {
                entries.remove(file);
            }
        }
        Ok(Self::new(repository, repository.prefix.clone(), entries))
    }

    /// The files of a commit, or none. What it shares with this snapshot is read as this one reads it.
    pub fn commit(&self, commit: Option<&str>) -> Result<Self, UsageError> {
        let listed =
            commit.map(|commit| self.repository.ask(&["ls-tree", "-r", "-z", commit])).transpose()?.unwrap_or_default();
        let entries = records(&listed).filter_map(|(fields, file)| {
            let [mode, _, id] = fields[..] else { return None };
            let on_disk =
                self.entries.get(file).filter(|own| own.id == id).map_or(OnDisk::Different, |own| own.on_disk);
            Some((file.to_owned(), Entry::new(mode, id, on_disk)))
        });
        let entries = entries.collect();
        Ok(Self::new(self.repository, self.former_folder(&entries).unwrap_or(&self.prefix).to_owned(), entries))
    }

    /// Where the project was, if its folder is new and one of its files has left another folder unchanged.
    fn former_folder<'e>(&self, earlier: &'e BTreeMap<String, Entry>) -> Option<&'e str> {
        earlier.keys().all(|file| path::below(&self.prefix, file).is_none()).then_some(())?;
        let own: BTreeMap<_, _> = self.paths.iter().filter_map(|file| Some((self.content_id(file)?, file))).collect();
        let mut gone = earlier.iter().filter(|(file, _)| !self.entries.contains_key(*file));
        gone.find_map(|(file, entry)| {
            Some(file.strip_suffix(own.get(entry.id.as_str())?.as_str())?.trim_end_matches('/'))
        })
    }

    fn new(repository: &'r Repository, prefix: String, entries: BTreeMap<String, Entry>) -> Self {
        let mut snapshot =
            Self { repository, prefix, entries, paths: Vec::new(), submodules: Vec::new(), blobs: Blobs::default() };
        let of_kind = |is_submodule: bool| {
            let entries = snapshot.entries.iter().filter(move |one| (one.1.kind == Kind::Submodule) == is_submodule);
            entries.filter_map(|(file, _)| path::below(&snapshot.prefix, file))
        };
        let cause = "it is a submodule, whose files only a plain `check` reads";
        let submodules = of_kind(true).map(|folder| (folder.to_owned(), cause.to_owned())).collect();
        let is_built =
            |file: &&str| path::ancestors(file).any(|folder| is_build_output(folder, |other| snapshot.has_file(other)));
        (snapshot.paths, snapshot.submodules) =
            (of_kind(false).filter(|file| !is_built(file)).map(str::to_owned).collect(), submodules);
        snapshot
    }

    /// The path from the top level that a project's path leads to, through links to files and to folders.
    fn resolve(&self, file: &str) -> io::Result<String> {
        let mut file = path::join(&self.prefix, file);
        for _ in 0..MAX_LINKS {
            let nearest = [file.as_str()]
                .into_iter()
                .chain(path::ancestors(&file))
                .find_map(|part| self.entries.get_key_value(part));
            let Some((link, entry)) = nearest.filter(|(_, entry)| entry.kind == Kind::Link) else { return Ok(file) };
            let target = io::read_to_string(self.blobs.open(self.repository, &entry.id)?)?;
            file = path::join(path::parent(link), &(target + &file[link.len()..]));
        }
        Err(io::Error::other("it leads through too many links"))
    }
}

impl Entry {
    fn new(mode: &str, id: &str, on_disk: OnDisk) -> Self {
        let kind = match mode {
            "120000" => Kind::Link,
            "160000" => Kind::Submodule,
            _ => Kind::File,
        };
        Self { id: id.to_owned(), kind, on_disk }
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
        let file = self.resolve(file)?;
        match self.entries.get(&file).ok_or_else(|| io::Error::other("it leads to no file of the repository"))? {
            Entry { on_disk: OnDisk::Same, .. } => open_regular(&self.repository.top.join(file)),
            Entry { id, .. } => self.blobs.open(self.repository, id),
        }
    }

    fn has_file(&self, file: &str) -> bool {
        self.content_id(file).is_some()
    }

    fn files_below(&self, folder: &str) -> Vec<String> {
        let Ok(from_top) = self.resolve(folder) else { return Vec::new() };
        self.entries.keys().filter_map(|file| Some(path::join(folder, path::below(&from_top, file)?))).collect()
    }

    fn unlisted(&self) -> &[(String, String)] {
        &self.submodules
    }

    fn content_id(&self, file: &str) -> Option<&str> {
        let target = self.resolve(file).ok().and_then(|target| self.entries.get(&target));
        Some(&target.or_else(|| self.entries.get(&path::join(&self.prefix, file)))?.id)
    }
}
