//! A project's code in each language.

use ruling_ir::{FrontEnd, Joined, Numbering};
use ruling_source::{Attribute, Unread};

use crate::lint_file::{Code, Languages};

/// The name of the attribute that carries a ruling in Rust.
pub const RULING_ATTRIBUTE: &str = "owner_ruling";

/// Reads the built-in rows now, as a thread may that would else be idle.
pub fn load_rows(of_typescript_too: bool) {
    ruling_rust::load_rows();
    if of_typescript_too {
        ruling_ts::load_rows();
    }
}

pub struct Programs {
    pub rust: ruling_rust::Program,
    pub typescript: ruling_ts::Program,
}

impl Programs {
    /// What a lint of these languages searches.
    pub fn joined(&self, languages: Languages) -> Joined<'_> {
        let mut all: Vec<(_, &dyn FrontEnd)> = Vec::new();
        if languages.has(Code::Rust) {
            all.push((Numbering::nth(0), &self.rust));
        }
        if languages.has(Code::TypeScript) && !self.typescript.files().is_empty() {
            self.typescript.prepare();
            all.push((ruling_ts::NUMBERING, &self.typescript));
        }
        Joined(all)
    }

    /// The files of product code.
    pub fn paths(&self, languages: Languages) -> Vec<&str> {
        let rust = self.rust.live_files().filter(|_| languages.has(Code::Rust)).map(|file| file.source.path.as_str());
        let typescript = self.typescript.files().iter().filter(|_| languages.has(Code::TypeScript));
        rust.chain(typescript.map(|file| file.source.path.as_str())).collect()
    }

    pub fn rulings(&self) -> Vec<Attribute> {
        self.rust.attributes(RULING_ATTRIBUTE).into_iter().chain(self.typescript.rulings()).collect()
    }

    /// What the questions asked so far needed and could not read.
    pub fn unread(&self) -> Vec<Unread> {
        [self.rust.unread(), self.typescript.unread()].concat()
    }
}
