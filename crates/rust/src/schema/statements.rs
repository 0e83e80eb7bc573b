//! The statements in strings, wherever they are and whether or not they define anything.

use std::collections::BTreeMap;

use rayon::prelude::*;
use ruling_ir::FrontEnd;
use ruling_sql::{Said, may_say, said_in_string};

use super::run::Sources;
use super::strings::literals;
use crate::RustFile;
use crate::program::Program;

impl Program {
    /// A list for each file.
    pub fn statements(&self) -> Vec<Vec<Said>> {
        let files: Vec<_> = self.live_files().collect();
        let mut all: Vec<_> =
            files.into_par_iter().filter(|file| may_say(file.before_tests())).map(|file| written_in(file)).collect();
        self.name_tables(&mut all);
        all
    }

    /// Runs the functions that format a table's name into a statement, and takes what they make of it.
    fn name_tables(&self, files: &mut [Vec<Said>]) {
        let open = files.iter_mut().filter(|file| file.iter().any(Said::has_unnamed_table));
        let mut open: BTreeMap<_, _> = open.map(|file| (file[0].at.path().to_owned(), file)).collect();
        let mut sources = Sources::new(self);
        for def in self.bodies() {
            let Some(file) = open.get_mut(&self.files[self.file_of(def)].source.path) else { continue };
            let whole = self.place(self.defs[def].code.span(self.defs[def].item.whole.clone()));
            let is_open = |said: &Said| said.has_unnamed_table() && whole.contains(&said.at);
            if !file.iter().any(is_open) {
                continue;
            }
            let mut made = sources.statements(def);
            for said in std::mem::take(*file) {
                let count = file.len();
                file.extend(made.extract_if(.., |one| is_open(&said) && one.at.key() == said.at.key()));
                file.extend((file.len() == count).then_some(said));
            }
        }
    }
}

fn written_in(file: &RustFile) -> Vec<Said> {
    let strings = literals(file, |name| name == "down");
    strings.iter().flat_map(|string| said_in_string(&file.source, &string.value)).collect()
}
