//! What is known of the language's own library and of others, all of it read from `library/*.toml`.

mod format;

use std::sync::LazyLock;

use format::{First, Rows};
pub use format::{Generic, Gives};
use ruling_ir::{Chain, Flow, Helper, Memo, Name, PathPattern, Port, Reach, Style, Term, alternatives};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::Ty;

const FILES: [&str; 5] = [
    include_str!("../../library/language.toml"),
    include_str!("../../library/io.toml"),
    include_str!("../../library/components.toml"),
    include_str!("../../library/state.toml"),
    include_str!("../../library/inputs.toml"),
];

pub static LIBRARY: LazyLock<Library> = LazyLock::new(Library::load);

pub struct Row {
    paths: Vec<PathPattern>,
    names: Vec<Name>,
    conditions: format::Conditions,
    pub flows: Vec<Flow>,
    pub gives: Gives,
    pub reach: Reach,
    pub binds_this: bool,
    pub is_ambiguous: bool,
}

#[derive(Default)]
pub struct Library {
    lists: format::Lists,
    rows: Vec<Row>,
    /// By the last name of a path, and by a method's name. A path that ends in a wildcard is under the empty name.
    by_path: FxHashMap<Name, Vec<usize>>,
    by_method: FxHashMap<Name, Vec<usize>>,
    globals: FxHashSet<String>,
    not_text: Memo<Name, bool>,
}

impl Library {
    fn load() -> Self {
        let mut library = Self::default();
        for text in FILES {
            let Rows { calls, lists } = toml::from_str(text).expect("a test reads the built-in rows");
            library.lists.add(lists);
            calls.into_iter().for_each(|row| library.add(row));
        }
        library.globals.extend(library.lists.globals.iter().chain(&library.lists.global_objects).cloned());
        library
    }

    fn add(&mut self, written: format::Row) {
        let all = |texts: &[String]| texts.iter().flat_map(|text| alternatives(text)).collect::<Vec<_>>();
        let row = Row {
            paths: all(&written.paths)
                .iter()
                .map(|path| path.parse().expect("a test reads the built-in paths"))
                .collect(),
            names: all(&written.methods).iter().map(|name| Name::from(name)).collect(),
            flows: written.flows.iter().map(|flow| flow.parse().expect("a test reads the built-in flows")).collect(),
            reach: if written.methods.is_empty() || written.ambiguous { Reach::Unknown } else { Reach::Everyday },
            conditions: written.when,
            gives: written.gives,
            binds_this: written.binds_this,
            is_ambiguous: written.ambiguous,
        };
        let index = self.rows.len();
        row.paths.iter().for_each(|path| {
            self.by_path.entry(key(path.last_name().unwrap_or_default().into())).or_default().push(index)
        });
        row.names.iter().for_each(|&name| self.by_method.entry(name).or_default().push(index));
        self.rows.push(row);
    }

    fn rows_at<'l>(&'l self, index: &'l FxHashMap<Name, Vec<usize>>, name: Name) -> impl Iterator<Item = &'l Row> {
        index.get(&name).into_iter().flatten().map(|&at| &self.rows[at])
    }

    pub fn call(&self, chain: &Chain, style: Style, given: &[Ty]) -> Option<&Row> {
        // `*::name` is a function of that name from anywhere, and no method.
        let names =
            |path: &PathPattern| (style == Style::Function || !path.is_on_any_type()) && path.names_foreign(chain);
        let mut rows =
            self.rows_at(&self.by_path, key(chain.last())).chain(self.rows_at(&self.by_path, Name::default()));
        rows.find(|row| row.fits(given) && row.paths.iter().any(names))
    }

    pub fn method(&self, name: Name, given: &[Ty]) -> Option<&Row> {
        self.rows_at(&self.by_method, name).find(|row| row.fits(given))
    }

    pub fn names_call(&self, name: Name) -> bool {
        self.by_path.contains_key(&name)
    }

    pub fn binds_this(&self, name: Name) -> bool {
        self.rows_at(&self.by_path, name).any(|row| row.binds_this)
    }

    pub fn calls_using(&self, store: Port) -> impl Iterator<Item = &str> {
        self.rows
            .iter()
            .filter(move |row| row.flows.iter().any(|flow| flow.uses(store)))
            .flat_map(|row| row.words(|_| true))
    }

    /// The names of the calls that make attributes of an object, in these libraries.
    pub fn calls_with_options<'l>(&'l self, libraries: &'l [&str]) -> impl Iterator<Item = &'l str> {
        let spreads =
            |row: &&Row| row.flows.iter().any(|flow| matches!(flow.from, Term::Helper(Helper::Attributes, _)));
        let is_used = |path: &PathPattern| path.is_on_any_type() || libraries.iter().any(|name| path.names_crate(name));
        self.rows.iter().filter(spreads).flat_map(move |row| row.words(is_used))
    }

    pub fn globals(&self) -> impl Iterator<Item = &str> {
        self.lists.globals.iter().map(String::as_str)
    }

    pub fn is_global(&self, name: &str) -> bool {
        self.globals.contains(name)
    }

    pub fn is_global_object(&self, name: &str) -> bool {
        has(&self.lists.global_objects, name)
    }

    pub fn holds_no_text(&self, name: Name) -> bool {
        self.not_text.get_or(name, || has(&self.lists.not_text, &name))
    }

    pub fn is_input(&self, tag: &str) -> bool {
        has(&self.lists.inputs, tag)
    }

    pub fn is_element_type(&self, name: &str) -> bool {
        has(&self.lists.element_types, name)
    }

    pub fn takes_errors(&self, option: &str) -> bool {
        has(&self.lists.error_callbacks, option)
    }

    /// Its number among the keys that tell kinds of record apart.
    pub fn tag_key(&self, key: &str) -> Option<usize> {
        self.lists.tags.iter().position(|tag| tag == key)
    }

    pub fn generic(&self, names: &[Name]) -> Option<Generic> {
        self.lists.generics.get(names.last()?.as_str()).copied()
    }
}

/// An entry may have one `*`, and one that starts with `!` takes away from the others.
fn has(list: &[String], name: &str) -> bool {
    let fits = |entry: &str| {
        entry.split_once('*').map_or(entry == name, |(start, end)| name.starts_with(start) && name.ends_with(end))
    };
    list.iter().any(|entry| fits(entry)) && !list.iter().any(|entry| entry.strip_prefix('!').is_some_and(fits))
}

/// A package's default export is found under the package, whichever of its files gives it.
fn key(name: Name) -> Name {
    if name.contains(['/', '-']) { name.split('/').next().unwrap_or(&name).replace('-', "_").into() } else { name }
}

impl Row {
    fn fits(&self, given: &[Ty]) -> bool {
        let format::Conditions { arguments, first, has, no_function } = &self.conditions;
        let is_first = |first: &First| match (first, given.first()) {
            (First::Element, Some(Ty::Element)) | (First::Function, Some(Ty::Function(_))) => true,
            (First::Named | First::Function, Some(Ty::Named(_))) => true,
            (First::Text(text), Some(ty)) => ty.literal().is_some_and(|literal| literal == *text),
            _ => false,
        };
        let has_key = |key: &String| {
            given.iter().any(|ty| matches!(ty, Ty::Shape(fields) if fields.iter().any(|field| field.0 == *key)))
        };
        arguments.is_none_or(|count| count == given.len())
            && first.as_ref().is_none_or(is_first)
            && has.as_ref().is_none_or(has_key)
            && !(*no_function && given.iter().any(|ty| matches!(ty, Ty::Function(_))))
    }

    fn words(&self, wanted: impl Fn(&PathPattern) -> bool) -> Vec<&str> {
        let written =
            self.paths.iter().filter(|path| wanted(path)).filter_map(|path| path.written().rsplit("::").next());
        written.chain(self.names.iter().map(|name| -> &str { name })).collect()
    }

    pub fn writes_to(&self, port: Port) -> bool {
        self.flows.iter().any(|flow| flow.to.as_ref().is_some_and(|to| to.0 == port))
    }

    pub fn calls(&self, port: Port) -> bool {
        let mut is_called = false;
        self.flows.iter().for_each(|flow| {
            flow.from.walk(&mut |term| is_called |= term.called_port().is_some_and(|called| called.0 == port))
        });
        is_called
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read_and_names_a_call() {
        assert!(LIBRARY.rows.iter().all(|row| !row.paths.is_empty() || !row.names.is_empty()));
    }
}
