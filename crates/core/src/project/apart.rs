//! The Rust, SQL and manifests in test folders. One is read only if product code declares it.

use std::sync::Arc;

use rayon::prelude::*;
use ruling_rust::RustFile;
use ruling_source::{SourceFile, path};

/// Sorted.
pub struct Apart<'t>(Vec<&'t String>);

impl<'t> Apart<'t> {
    pub fn among(paths: impl Iterator<Item = &'t String>) -> Self {
        Self(paths.filter(|file| super::is_migration_or_of_rust(file) && path::is_in_test_folder(file)).collect())
    }

    /// A file, or those below a folder.
    fn at(&self, place: &str) -> Vec<&'t String> {
        let near = self.0[self.0.partition_point(|file| file.as_str() < place)..]
            .iter()
            .take_while(|file| file.starts_with(place));
        near.filter(|file| file.as_str() == place || path::below(place, file).is_some()).copied().collect()
    }

    pub fn declared_by(&self, file: &RustFile) -> Vec<&'t String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let declared = ruling_rust::declared_in_test_folders(file, |folder| !self.at(folder).is_empty());
        declared.iter().flat_map(|place| self.at(place)).collect()
    }

    pub fn take_declared(&mut self, rust: &[Arc<RustFile>], manifests: &[Arc<SourceFile>]) -> Vec<&'t String> {
        let of_cargo = manifests.iter().filter(|file| !self.0.is_empty() && path::has_extension(&file.path, "toml"));
        let places = of_cargo.flat_map(|manifest| ruling_rust::declared_by_manifest(manifest));
        let mut found: Vec<_> = places.flat_map(|place| self.at(&place)).collect();
        found.par_extend(rust.par_iter().flat_map_iter(|file| self.declared_by(file)));
        found.sort_unstable();
        found.dedup();
        self.0.retain(|file| found.binary_search(file).is_err());
        found
    }
}
