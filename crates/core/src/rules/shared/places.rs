//! Where a rule holds: a path in either language's form, or a file, a folder or a glob from the root.

use globset::{GlobBuilder, GlobSet};
use ruling_ir::{FrontEnd, FunctionId, Named, PathPattern, QualifiedName};
use ruling_source::path;

use super::paths::{Gap, Need, last_words, spelt_out};
use crate::input::{Entry, UsageError};

/// A file, with or without its extension, a folder, or a glob.
pub struct Globs(GlobSet);

impl Globs {
    pub fn new(entry: &Entry) -> Result<Self, UsageError> {
        let written = path::join("", &entry.text.trim_start_matches('!').replace('\\', "/"));
        if entry.text.trim_start_matches('!').trim().is_empty() || written.starts_with("..") {
            let cause = format!("`{}` is no place in the project", entry.text);
            return Err(UsageError::new(
                cause,
                "write a file, a folder or a glob from the root, such as \"src/db/**\"",
            )
            .at(entry.at.clone()));
        }
        let invalid = |error: globset::Error| {
            UsageError::new(error.to_string(), "write a glob such as \"src/db/**\"").at(entry.at.clone())
        };
        let mut set = GlobSet::builder();
        // A router's folders have brackets in their names.
        let with_plain_brackets = written.replace('[', "\\[").replace(']', "\\]");
        for glob in [&written, &with_plain_brackets] {
            for ending in ["", ".*", "/**"] {
                let glob =
                    if glob.is_empty() { "**".to_owned() } else { format!("{}{ending}", glob.trim_end_matches("/**")) };
                let built = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
                set.add(built.map_err(invalid)?);
            }
        }
        set.build().map(Self).map_err(invalid)
    }

    pub fn holds(&self, file: &str) -> bool {
        self.0.is_match(file)
    }
}

pub struct Places {
    key: &'static str,
    need: Need,
    all: Vec<One>,
}

struct One {
    entry: Entry,
    pattern: Option<PathPattern>,
    files: Option<Globs>,
}

impl One {
    fn is_veto(&self) -> bool {
        self.entry.text.starts_with('!')
    }

    fn holds(&self, file: &str, item: &Named) -> bool {
        self.files.as_ref().is_some_and(|files| files.holds(file))
            || self.pattern.as_ref().is_some_and(|pattern| pattern.holds(item))
    }
}

impl Places {
    pub fn new(key: &'static str, need: Need, entries: Vec<Entry>) -> Result<Self, UsageError> {
        let one = |entry: Entry| match entry.text.parse() {
            Err(cause) if entry.text.contains("::") => Err(UsageError::new(cause, "correct the path").at(entry.at)),
            pattern if entry.text.contains("::") => Ok(One { pattern: pattern.ok(), files: None, entry }),
            // In a path, `*` also stands for `/`.
            pattern => {
                let is_glob = entry.text.contains('*') && entry.text.contains(['/', '.']);
                Ok(One { pattern: pattern.ok().filter(|_| !is_glob), files: Some(Globs::new(&entry)?), entry })
            }
        };
        Ok(Self { key, need, all: spelt_out(entries).map(one).collect::<Result<_, _>>()? })
    }

    /// For a key whose entries are paths first: a lone name is never a folder, and every path is read as one.
    pub fn of_paths(key: &'static str, need: Need, entries: Vec<Entry>) -> Result<Self, UsageError> {
        let mut places = Self::new(key, need, entries)?;
        for one in &mut places.all {
            let pattern = one.entry.text.parse();
            if !one.entry.text.contains(['/', '.']) {
                one.files = None;
                pattern.clone().map_err(|cause| UsageError::new(cause, "correct the path").at(one.entry.at.clone()))?;
            }
            one.pattern = pattern.ok();
        }
        Ok(places)
    }

    /// Whether it has nothing but vetoes.
    pub fn is_empty(&self) -> bool {
        self.all.iter().all(One::is_veto)
    }

    pub fn holds(&self, file: &str, item: &QualifiedName) -> bool {
        let item = Named::Own(item.clone());
        let mut holding = self.all.iter().filter(|one| one.holds(file, &item)).peekable();
        holding.peek().is_some() && !holding.any(One::is_veto)
    }

    pub fn holds_function(&self, front: &dyn FrontEnd, id: FunctionId) -> bool {
        self.holds(front.place(front.function(id).at).path(), &front.qualified_name(id))
    }

    /// `files` are those that are read.
    pub fn gap(&self, front: &dyn FrontEnd, files: &[&str]) -> Gap {
        let is_matched = |one: &One| {
            let is_declared = |pattern: &PathPattern| {
                pattern.is_optional() || front.declares(&|name| pattern.holds(&Named::Own(name.clone())))
            };
            one.files.as_ref().is_some_and(|globs| files.iter().any(|file| globs.holds(file)))
                || one.pattern.as_ref().is_some_and(is_declared)
        };
        Gap::new(
            self.key,
            self.need,
            "code",
            self.all.iter().filter(|one| !one.is_veto()).map(|one| (&one.entry, is_matched(one))),
        )
    }

    pub fn own_words(&self) -> impl Iterator<Item = Entry> {
        self.all.iter().filter(|one| one.pattern.is_some()).filter_map(|one| last_words(&one.entry))
    }
}
