use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ruling_source::{Tree, path};

use super::{Repository, is_build_output, relative, top_level};

pub struct Disk {
    root: PathBuf,
    paths: Vec<String>,
    unlisted: Vec<(String, String)>,
    /// The real paths of files whose names can only be shown with replacement characters.
    not_unicode: BTreeMap<String, PathBuf>,
}

impl Disk {
    pub fn read(root: &Path) -> Self {
        let (mut disk, known_to_git) =
            rayon::join(|| Self::walk(root), || Repository::around(root).ok().map(|git| git.tracked()));
        let (mut tracked, submodules) = known_to_git.unwrap_or_default();
        let absent = submodules.into_iter().filter(|folder| !root.join(folder).join(".git").exists());
        disk.unlisted.extend(absent.map(|folder| (folder, "it is a submodule that is not checked out".to_owned())));
        let is_built =
            |file: &str| path::ancestors(file).any(|folder| is_build_output(folder, |other| root.join(other).exists()));
        disk.paths.sort_unstable();
        // What git tracks is read even if it is also ignored.
        tracked.retain(|file| disk.paths.binary_search(file).is_err() && root.join(file).is_file() && !is_built(file));
        disk.paths.append(&mut tracked);
        disk.paths.sort();
        disk.paths.dedup();
        disk
    }

    fn walk(root: &Path) -> Self {
        let mut disk =
            Self { root: root.to_owned(), paths: Vec::new(), unlisted: Vec::new(), not_unicode: BTreeMap::new() };
        let (base, is_in_repository) = (root.to_owned(), top_level(root).is_some());
        let mut walker = ignore::WalkBuilder::new(root);
        // Only what git ignores is left out, so that the disk and the index agree.
        walker.hidden(false).ignore(false).parents(is_in_repository).require_git(is_in_repository);
        walker.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder
                || !(is_build_output(&relative(&base, entry.path()), |file| base.join(file).exists())
                    || (entry.depth() > 0 && is_worktree(entry.path())))
        });
        for entry in walker.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
                Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                    if !entry
                        .path()
                        .canonicalize()
                        .is_ok_and(|target| target.starts_with(root) || root.starts_with(target))
                    {
                        disk.unlisted.push((
                            relative(root, entry.path()),
                            "it links to a folder outside the project".to_owned(),
                        ));
                    }
                }
                Ok(entry) => {
                    let name = relative(root, entry.path());
                    disk.not_unicode
                        .extend(entry.path().to_str().is_none().then(|| (name.clone(), entry.path().to_owned())));
                    disk.paths.push(name);
                }
                Err(ignore::Error::WithPath { path, err }) => disk
                    .unlisted
                    .push((relative(root, &path), err.io_error().map_or(err.to_string(), |io| io.kind().to_string()))),
                Err(other) => disk.unlisted.push((".".to_owned(), other.to_string())),
            }
        }
        disk
    }
}

/// Another checkout of a repository. A submodule has such a file too, but its git folder is its own.
fn is_worktree(folder: &Path) -> bool {
    let link = open_regular(&folder.join(".git")).and_then(io::read_to_string).unwrap_or_default();
    link.strip_prefix("gitdir:").is_some_and(|git| folder.join(git.trim()).join("commondir").exists())
}

/// Opening a pipe or a device could wait for ever.
pub(super) fn open_regular(path: &Path) -> io::Result<Box<dyn Read>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(Box::new(File::open(path)?))
}

impl Tree for Disk {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn Read + '_>> {
        open_regular(self.not_unicode.get(path).unwrap_or(&self.root.join(path)))
    }

    fn has_file(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir())
    }

    fn files_below(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.root.join(folder)).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| relative(&self.root, entry.path())).collect()
    }

    fn unlisted(&self) -> &[(String, String)] {
        &self.unlisted
    }
}
