//! One project that the editor has open, and its findings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rayon::prelude::*;
use ruling_core::{BASELINE_FILE, Baseline, Finding, Session, Settings, UsageError};
use ruling_source::{Tree, path};

use super::Document;
use crate::BUILT_IN;
use crate::commands::options;
use crate::trees::{Buffers, Disk, from_root};

/// Not every editor watches files, so the disk is looked at again after this long.
const TRUSTED_FOR: Duration = Duration::from_secs(2);

pub struct Project {
    pub root: PathBuf,
    /// With the last settings that were valid.
    pub session: Option<Session>,
    pub findings: Vec<Finding>,
    pub mistake: Option<UsageError>,
    disk: Option<(Disk, Instant)>,
    stamps: BTreeMap<String, Option<(SystemTime, u64)>>,
    /// Since it was last judged.
    changed: BTreeSet<String>,
}

impl Project {
    pub fn new(root: PathBuf) -> Self {
        let (findings, stamps, changed) = Default::default();
        Self { root, session: None, findings, mistake: None, disk: None, stamps, changed }
    }

    pub fn is_stale(&self) -> bool {
        self.disk.is_none() || !self.changed.is_empty()
    }

    pub fn note_edit(&mut self, file: &Path) {
        let file = from_root(&self.root, file);
        self.changed.extend((!file.starts_with("../") || is_setting(&file)).then_some(file));
    }

    pub fn note_change_on_disk(&mut self) {
        self.disk = None;
    }

    pub fn judge(&mut self, documents: &BTreeMap<PathBuf, Document>) {
        let trusted = self.disk.take().filter(|(_, read_at)| read_at.elapsed() < TRUSTED_FOR);
        let disk = trusted.unwrap_or_else(|| (self.read_disk(), Instant::now()));
        let (disk, _) = &*self.disk.insert(disk);
        let tree = Buffers::over(disk, &self.root, documents.iter().map(|(file, one)| (file, one.text.as_str())));
        let changed = std::mem::take(&mut self.changed);
        if self.session.is_none() || changed.iter().any(|file| is_setting(file)) {
            match Settings::load(&tree, &BUILT_IN)
                .and_then(|settings| Ok(Session::new(settings, Baseline::load(&tree)?)))
            {
                Ok(session) => (self.session, self.mistake) = (Some(session), None),
                Err(mistake) => self.mistake = Some(mistake),
            }
        }
        if let Some(session) = &mut self.session {
            self.findings = session.check(&tree, &|file| !changed.contains(file), options()).findings;
        }
    }

    fn read_disk(&mut self) -> Disk {
        let (disk, root) = (Disk::read(&self.root), &self.root);
        let stamp =
            |file: &String| root.join(file).metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok();
        let stamps: BTreeMap<_, _> = disk.paths().par_iter().map(|file| (file.clone(), stamp(file))).collect();
        let differing =
            stamps.keys().chain(self.stamps.keys()).filter(|file| stamps.get(*file) != self.stamps.get(*file));
        self.changed.extend(differing.cloned());
        self.stamps = stamps;
        disk
    }
}

fn is_setting(file: &str) -> bool {
    path::has_extension(file, "toml") || file == BASELINE_FILE
}
