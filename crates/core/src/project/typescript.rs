//! The files that TypeScript reads only when another names them: the bases of a `tsconfig`, and those in test folders.

use std::sync::Arc;

use ruling_source::{SourceFile, path};
use ruling_ts::{Program, paths as ts};

use super::{Input, Project, is_of_npm};

type ReadAll<'r> = &'r dyn Fn(Vec<&String>) -> Vec<Input>;

impl Project {
    /// `files` are all that are not excluded, sorted.
    pub(super) fn add_what_typescript_needs(&mut self, files: &[&String], read_all: ReadAll) {
        self.add_bases(files, read_all);
        let apart = |is_wanted: fn(&str) -> bool| {
            Vec::from_iter(files.iter().copied().filter(|file| is_wanted(file) && ts::is_test(file)))
        };
        let (mut tests, mut known, own) = (apart(ts::is_source), 0, self.manifests_of(is_of_npm));
        let manifest = |input| if let Input::Manifest(file) = input { Some(file) } else { None };
        let others: Vec<_> = read_all(apart(ts::is_manifest)).into_iter().filter_map(manifest).collect();
        let mut linked = Program::manifests_of_workspace(&own, others);
        let all = [own, linked.clone()].concat();
        while known < self.typescript.len() {
            let wanted = ruling_ts::imported_tests(&self.typescript[known..], &tests, &all);
            known = self.typescript.len();
            tests.retain(|test| !wanted.contains(test));
            read_all(wanted).into_iter().for_each(|input| self.add(input));
        }
        let is_used = |manifest: &Arc<SourceFile>| {
            self.typescript.iter().any(|file| path::below(path::parent(&manifest.path), &file.source.path).is_some())
        };
        linked.retain(is_used);
        if !linked.is_empty() {
            self.manifests.extend(linked);
            self.add_bases(files, read_all);
        }
    }

    fn add_bases(&mut self, files: &[&String], read_all: ReadAll) {
        let mut tried = Vec::new();
        loop {
            let missing = Program::missing_bases(&self.manifests_of(is_of_npm));
            let found = missing.iter().filter_map(|base| Some(files[files.binary_search(&base).ok()?]));
            let wanted: Vec<_> = found.filter(|base| !tried.contains(base)).collect();
            if wanted.is_empty() {
                return;
            }
            tried.extend(&wanted);
            read_all(wanted).into_iter().for_each(|input| self.add(input));
        }
    }
}
