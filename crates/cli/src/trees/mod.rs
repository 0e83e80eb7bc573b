//! Where files come from: the disk, an editor's buffers, or git's view of the index, the work tree or a commit.

mod blobs;
mod buffers;
mod disk;
mod git;
mod snapshot;

use std::path::{Path, PathBuf};

pub use buffers::{Buffers, from_root};
pub use disk::Disk;
pub use git::Repository;
use ruling_core::{CONFIG_FILE, UsageError, nearest};
use ruling_source::path;
pub use snapshot::Snapshot;

pub fn find_root(given: Option<&Path>) -> Result<PathBuf, UsageError> {
    let start = given.unwrap_or(Path::new("."));
    let folder = start.canonicalize().map_err(|error| {
        let commands = ["check", "explain", "audit", "init", "baseline", "test", "server"];
        let command = nearest(&start.to_string_lossy(), commands)
            .map(|command| format!(", or the command `{command}` before any option"));
        UsageError::new(
            format!("cannot read {}: {error}", start.display()),
            format!("give the project's folder{}", command.unwrap_or_default()),
        )
    })?;
    if let Err(error) = folder.read_dir() {
        return Err(UsageError::new(
            format!("cannot read {} as a folder: {error}", start.display()),
            "give the project's folder",
        ));
    }
    if given.is_some() {
        return Ok(folder);
    }
    Ok(root_around(&folder).unwrap_or(&folder).to_owned())
}

/// The nearest folder upward that has settings, or else the git top level.
pub fn root_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(CONFIG_FILE).exists()).or_else(|| top_level(folder))
}

/// The root for work that is about one repository, which another around it has no say in.
pub fn find_root_in_repository(given: Option<&Path>) -> Result<PathBuf, UsageError> {
    let (root, start) = (find_root(given)?, find_root(given.or(Some(Path::new("."))))?);
    Ok(top_level(&start).filter(|top| top.starts_with(&root)).map_or_else(|| root.clone(), Path::to_owned))
}

/// The top of the git work tree that holds a folder. `.git` is a file in a linked one.
pub fn top_level(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The project's folder as the repository names it. Empty at the top, or outside any repository.
pub fn folder_in_repository(root: &Path) -> String {
    top_level(root).map(|top| relative(top, root)).unwrap_or_default()
}

fn relative(root: &Path, below: &Path) -> String {
    let parts: Vec<_> = below.strip_prefix(root).unwrap_or(below).iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// A `target` folder elsewhere may well be a module.
fn is_build_output(folder: &str, has_file: impl Fn(&str) -> bool) -> bool {
    match path::file_name(folder) {
        ".git" | "node_modules" => true,
        "target" => {
            folder == "target"
                || has_file(&path::join(path::parent(folder), "Cargo.toml"))
                || has_file(&path::join(folder, "CACHEDIR.TAG"))
        }
        _ => false,
    }
}
