use std::collections::BTreeMap;
use std::io::{self, Read};

use crate::path;

/// The id of content that git has not stored. No commit has it, so the file counts as changed.
pub const UNSTORED: &str = "only on disk";

/// A list of files: the disk, the git index, a git revision or a lint's example.
pub trait Tree: Sync {
    /// The files that are not ignored, sorted.
    fn paths(&self) -> &[String];

    fn open(&self, path: &str) -> io::Result<Box<dyn Read + '_>>;

    /// Whether a file exists, even an ignored one or one beside the root.
    fn has_file(&self, path: &str) -> bool;

    /// The files below a folder, sorted, even ignored ones or ones beside the root.
    fn files_below(&self, folder: &str) -> Vec<String>;

    /// Folders that could not be listed, each with the cause.
    fn unlisted(&self) -> &[(String, String)] {
        &[]
    }

    /// Names a file's content, if the tree can do so without reading it.
    fn content_id(&self, _path: &str) -> Option<&str> {
        None
    }
}

/// Bytes as text: UTF-8, or UTF-16 after a byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub struct MemoryTree {
    paths: Vec<String>,
    files: BTreeMap<String, String>,
}

impl MemoryTree {
    pub fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let files: BTreeMap<_, _> = files.into_iter().collect();
        Self { paths: files.keys().cloned().collect(), files }
    }
}

impl Tree for MemoryTree {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(self.files.get(path).ok_or(io::ErrorKind::NotFound)?.as_bytes()))
    }

    fn has_file(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn files_below(&self, folder: &str) -> Vec<String> {
        self.paths.iter().filter(|file| path::below(folder, file).is_some()).cloned().collect()
    }
}
