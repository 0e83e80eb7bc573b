//! The disk as an editor shows it: an open file has the text of its buffer, saved or not.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ruling_source::{Tree, path};

use super::{Disk, is_build_output, relative};

pub struct Buffers<'a> {
    disk: &'a Disk,
    /// By the path from the root.
    open: BTreeMap<String, &'a str>,
    paths: Vec<String>,
}

impl<'a> Buffers<'a> {
    pub fn over(disk: &'a Disk, root: &Path, open: impl Iterator<Item = (&'a PathBuf, &'a str)>) -> Self {
        let open: BTreeMap<_, _> = open.map(|(file, text)| (from_root(root, file), text)).collect();
        // A file that is on the disk and not listed is ignored.
        let is_unsaved = |file: &&String| {
            let is_built = |folder| is_build_output(folder, |other| disk.has_file(other));
            !file.starts_with("../") && !disk.has_file(file) && !path::ancestors(file).any(is_built)
        };
        let mut paths: Vec<_> = disk.paths().iter().chain(open.keys().filter(is_unsaved)).cloned().collect();
        paths.sort();
        paths.dedup();
        Self { disk, open, paths }
    }
}

/// A lint file may lie beside the root.
pub fn from_root(root: &Path, file: &Path) -> String {
    let shared = root.ancestors().enumerate().find(|(_, folder)| file.starts_with(folder));
    shared.map_or_else(|| relative(root, file), |(steps, folder)| "../".repeat(steps) + &relative(folder, file))
}

impl Tree for Buffers<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn open(&self, file: &str) -> io::Result<Box<dyn Read + '_>> {
        self.open.get(file).map_or_else(|| self.disk.open(file), |text| Ok(Box::new(text.as_bytes())))
    }

    fn has_file(&self, file: &str) -> bool {
        self.open.contains_key(file) || self.disk.has_file(file)
    }

    fn files_below(&self, folder: &str) -> Vec<String> {
        let mut files = self.disk.files_below(folder);
        files.extend(
            self.open.keys().filter(|file| path::below(folder, file).is_some() && !self.disk.has_file(file)).cloned(),
        );
        files.sort();
        files
    }

    fn unlisted(&self) -> &[(String, String)] {
        self.disk.unlisted()
    }
}
