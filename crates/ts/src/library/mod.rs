//! What is known of the language's own library and of others, all of it read from `library/*.toml`.

mod format;
mod templates;

use std::sync::LazyLock;

pub use format::{Generic, Gives, Handlers};
use format::{Given, Rows};
use ruling_ir::{
    Boundary, Chain, Flow, Kind, Memo, Name, PathPattern, Port, Reach, Step, Style, Term, Used, alternatives,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::outline::Usage;
use crate::program::Referent;
use crate::types::Ty;

const FILES: [&str; 8] = [
    include_str!("../../library/servers.toml"),
    include_str!("../../library/clients.toml"),
    include_str!("../../library/databases.toml"),
    include_str!("../../library/language.toml"),
    include_str!("../../library/io.toml"),
    include_str!("../../library/components.toml"),
    include_str!("../../library/state.toml"),
    include_str!("../../library/inputs.toml"),
];

pub static LIBRARY: LazyLock<Library> = LazyLock::new(Library::load);

pub fn load_rows() {
    LazyLock::force(&LIBRARY);
}

pub struct Row {
    paths: Vec<PathPattern>,
    names: Vec<Name>,
    conditions: format::Conditions,
    pub flows: Vec<Flow>,
    pub gives: Gives,
    pub reach: Reach,
    pub binds_this: bool,
    passes_its_like: bool,
    passes_its_own: bool,
    pub keeps_matching: bool,
    pub is_ambiguous: bool,
    pub is_of_a_client: bool,
    /// Whether it makes a request, and so has to be called wherever its function is passed.
    pub asks: bool,
}

/// What a definition must have to make a certain call.
#[derive(Clone, Copy, PartialEq)]
pub struct Sign<'l> {
    pub name: &'l str,
    pub usage: Option<Usage>,
    /// That of its first argument.
    pub text: Option<&'l str>,
}

impl<'l> Sign<'l> {
    pub fn of(name: &'l str) -> Self {
        Self { name, usage: None, text: None }
    }
}

#[derive(Default)]
pub struct Library {
    lists: format::Lists,
    rows: Vec<Row>,
    /// By the last name of a path, and by a method's name. A path that ends in a wildcard is under the empty name.
    by_path: FxHashMap<Name, Vec<usize>>,
    by_method: FxHashMap<Name, Vec<usize>>,
    beside: FxHashMap<Name, Vec<usize>>,
    pub files: Vec<format::FileRow>,
    globals: FxHashSet<String>,
    kinds_by_name: Memo<Name, Kind>,
    /// The rows that name a call, by the digest of its chain.
    by_chain: Memo<(u64, Style), std::sync::Arc<[usize]>>,
}

impl Library {
    fn load() -> Self {
        let mut library = Self::default();
        for text in FILES {
            let Rows { calls, lists, files, templates } = toml::from_str(text).expect("a test reads the built-in rows");
            library.lists.add(lists);
            library.files.extend(files);
            calls
                .into_iter()
                .for_each(|row| library.add(format::Row { flows: templates::expand(&row.flows, &templates), ..row }));
        }
        library.globals.extend(library.lists.globals.iter().chain(&library.lists.global_objects).cloned());
        library
    }

    fn add(&mut self, written: format::Row) {
        let all = |texts: &[String]| texts.iter().flat_map(|text| alternatives(text)).collect::<Vec<_>>();
        let flows: Vec<Flow> = written
            .flows
            .iter()
            .map(|flow| flow.parse().unwrap_or_else(|cause| panic!("a test reads `{flow}`: {cause}")))
            .collect();
        let asks = [Boundary::Http, Boundary::Command, Boundary::Event].map(Used::Requested);
        let row = Row {
            paths: all(&written.paths)
                .iter()
                .map(|path| path.parse().expect("a test reads the built-in paths"))
                .collect(),
            names: all(&written.methods).iter().map(|name| Name::from(name)).collect(),
            asks: flows.iter().any(|flow| asks.iter().any(|&used| flow.makes(used))),
            flows,
            reach: if written.methods.is_empty()
                || written.ambiguous
                || !written.paths.is_empty()
                || written.when.first.as_ref().is_some_and(|first| matches!(first, Given::MadeBy(_) | Given::Text))
            {
                Reach::Unknown
            } else {
                Reach::Everyday
            },
            conditions: written.when,
            gives: written.gives,
            binds_this: written.binds_this,
            passes_its_like: written.passes_its_like,
            passes_its_own: written.passes_its_own,
            keeps_matching: written.keeps_matching,
            is_ambiguous: written.ambiguous,
            is_of_a_client: written.of_a_client,
        };
        let index = self.rows.len();
        row.paths.iter().for_each(|path| {
            self.by_path.entry(key(path.last_name().unwrap_or_default().into())).or_default().push(index)
        });
        let by_name = if written.beside { &mut self.beside } else { &mut self.by_method };
        row.names.iter().for_each(|&name| by_name.entry(name).or_default().push(index));
        self.rows.push(row);
    }

    fn rows_at<'l>(&'l self, index: &'l FxHashMap<Name, Vec<usize>>, name: Name) -> impl Iterator<Item = &'l Row> {
        index.get(&name).into_iter().flatten().map(|&at| &self.rows[at])
    }

    pub fn call(&self, chain: &Chain, style: Style, given: &[Ty]) -> Option<&Row> {
        // `*::name` is a function of that name from anywhere, and no method.
        let names =
            |path: &PathPattern| (style == Style::Function || !path.is_on_any_type()) && path.names_foreign(chain);
        let named = || {
            let all = [key(chain.last()), Name::default()].into_iter().filter_map(|name| self.by_path.get(&name));
            all.flatten().copied().filter(|&at| self.rows[at].paths.iter().any(names)).collect()
        };
        let rows = chain.digest().map_or_else(named, |digest| self.by_chain.get_or((digest, style), named));
        rows.iter().map(|&at| &self.rows[at]).find(|row| row.fits(given))
    }

    pub fn method(&self, name: Name, given: &[Ty]) -> Option<&Row> {
        self.rows_at(&self.by_method, name).find(|row| row.fits(given))
    }

    /// `first` is the text of the first argument, and `owner` the name of the receiver, as far as they are written.
    pub fn beside(&self, name: Name, given: &[Ty], first: Option<&str>, owner: Option<Name>) -> Option<&Row> {
        self.rows_at(&self.beside, name).find(|row| {
            let is_first = match (&row.conditions.first, first) {
                (Some(Given::Path), first) => first.is_some_and(|text| text.trim_start_matches("{}").starts_with('/')),
                (Some(Given::Sql), first) => first.and_then(ruling_sql::read_access).is_some(),
                _ => true,
            };
            let on = &row.conditions.on;
            row.fits(given) && is_first && (on.is_empty() || owner.is_some_and(|owner| has(on, &owner)))
        })
    }

    pub fn sets_global(&self, name: &str) -> bool {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let rows = LIBRARY.rows.iter().filter(|row| row.writes_to(Port::Store("global".into())));
            rows.flat_map(|row| row.words(|_| true)).collect()
        });
        NAMES.contains(&name)
    }

    pub fn callable_in<'l>(&'l self, libraries: &[&str]) -> impl Iterator<Item = &'l str> {
        let is_meant = |start: &str| {
            libraries.iter().any(|name| *name == start || (start.contains('/') && name.starts_with(start)))
        };
        self.lists.callable.iter().filter(move |list| is_meant(list.0)).flat_map(|list| list.1).map(String::as_str)
    }

    pub fn controllers(&self) -> impl Iterator<Item = &str> {
        self.lists.controllers.iter().map(String::as_str)
    }

    pub fn method_of_guard(&self, decorator: &str) -> Option<&str> {
        self.lists.guards.get(decorator).map(String::as_str)
    }

    pub fn registries(&self) -> impl Iterator<Item = &str> {
        self.lists.registries.iter().map(String::as_str)
    }

    pub fn props_makers(&self) -> impl Iterator<Item = &str> {
        self.lists.props_makers.iter().map(String::as_str)
    }

    pub fn is_page_state(&self, package: &str) -> bool {
        has(&self.lists.page_states, package)
    }

    pub fn is_controller(&self, decorator: &str) -> bool {
        has(&self.lists.controllers, decorator)
    }

    pub fn method_of_decorator(&self, decorator: &str) -> Option<&str> {
        self.lists.actions.get(decorator).map(String::as_str)
    }

    pub fn is_server_directive(&self, code: &str) -> bool {
        code.strip_prefix(['"', '\''])
            .is_some_and(|text| self.lists.server_directives.iter().any(|one| text.starts_with(one)))
    }

    pub fn names_call(&self, name: Name) -> bool {
        self.by_path.contains_key(&name)
    }

    pub fn passes_its_like(&self, on: &Chain, method: Name) -> bool {
        self.has_row(on, method, |row| row.passes_its_like)
    }

    pub fn passes_its_own(&self, on: &Chain, method: Name) -> bool {
        self.has_row(on, method, |row| row.passes_its_own)
    }

    fn has_row(&self, on: &Chain, method: Name, says: impl Fn(&Row) -> bool) -> bool {
        self.rows_at(&self.by_path, method)
            .any(|row| says(row) && row.paths.iter().any(|path| path.names_foreign(&on.then(method))))
    }

    /// Whether a list's method calls its first argument with each element first.
    pub fn passes_items(&self, method: Name, arguments: usize) -> bool {
        let item = Term::Part(Box::new(Term::Port(Port::Receiver)), Step::Item);
        let mut does = false;
        let row = self.method(method, &vec![Ty::Function(Default::default()); arguments]);
        for flow in row.iter().flat_map(|row| &row.flows) {
            flow.from.walk(&mut |term| {
                does |= matches!(term, Term::Call(callee, given) if **callee == Term::Port(Port::Argument(0)) && given.first() == Some(&item))
            });
        }
        does
    }

    pub fn default_bases(&self) -> &[[String; 2]] {
        &self.lists.default_bases
    }

    pub fn binds_this(&self, name: Name) -> bool {
        self.rows_at(&self.by_path, name).any(|row| row.binds_this)
    }

    /// The calls that may be such a use.
    pub fn calls_making(&self, used: Used, is_in_project: impl Fn(&PathPattern) -> bool) -> Vec<Sign<'_>> {
        let rows = self.rows.iter().filter(|row| row.flows.iter().any(|flow| flow.makes(used)));
        rows.flat_map(|row| row.words(&is_in_project).into_iter().map(|name| row.sign(name, used))).collect()
    }

    /// The names of the calls that make attributes of an object, in these libraries.
    pub fn calls_with_options<'l>(&'l self, libraries: &'l [&str]) -> impl Iterator<Item = &'l str> {
        let spreads = |row: &&Row| row.flows.iter().any(Flow::gives_attributes);
        let is_used = |path: &PathPattern| path.is_on_any_type() || libraries.iter().any(|name| path.names_crate(name));
        self.rows.iter().filter(spreads).flat_map(move |row| row.words(is_used))
    }

    pub fn globals(&self) -> impl Iterator<Item = &str> {
        self.lists.globals.iter().map(String::as_str)
    }

    pub fn is_global(&self, name: &str) -> bool {
        self.globals.contains(name)
    }

    /// Such as `process.env.PORT`.
    pub fn is_setting(&self, chain: &Chain) -> bool {
        let is_in = |object: &String| object.rsplit("::").eq(chain.backward().skip(1).map(|name| name.as_str()));
        self.lists.environments.iter().any(is_in)
    }

    pub fn is_global_type(&self, name: &str) -> bool {
        has(&self.lists.global_types, name)
    }

    pub fn is_global_object(&self, name: &str) -> bool {
        has(&self.lists.global_objects, name)
    }

    pub fn kind_by_name(&self, name: Name) -> Kind {
        let lists = [(&self.lists.numbers, Kind::Scalar), (&self.lists.tokens, Kind::Token)];
        let listed = || lists.iter().find(|(names, _)| has(names, &name)).map_or(Kind::Unknown, |(_, kind)| *kind);
        self.kinds_by_name.get_or(name, listed)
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

    pub fn tag_keys(&self) -> &[String] {
        &self.lists.tags
    }

    pub fn generic(&self, names: &[Name]) -> Option<Generic> {
        self.lists.generics.get(names.last()?.as_str()).copied()
    }
}

/// An entry may have one `*`, and one that starts with `!` takes away from the others.
fn has(list: &[String], name: &str) -> bool {
    let fits = |entry: &str| fits(entry, name);
    list.iter().any(|entry| fits(entry)) && !list.iter().any(|entry| entry.strip_prefix('!').is_some_and(fits))
}

/// The pattern may have one `*`.
pub fn fits(pattern: &str, name: &str) -> bool {
    pattern.split_once('*').map_or(pattern == name, |(start, end)| name.starts_with(start) && name.ends_with(end))
}

/// A package's default export is found under the package, whichever of its files gives it.
fn key(name: Name) -> Name {
    if name.contains(['/', '-']) { name.split('/').next().unwrap_or(&name).replace('-', "_").into() } else { name }
}

impl Row {
    fn fits(&self, given: &[Ty]) -> bool {
        let format::Conditions { arguments, at_least, first, last, has, no_function, on: _ } = &self.conditions;
        let is = |wanted: &Given, ty: Option<&Ty>| match (wanted, ty) {
            (Given::Element, Some(Ty::Element)) | (Given::Function, Some(Ty::Function(_))) => true,
            (Given::Named | Given::Function, Some(Ty::Named(_))) | (Given::Record, Some(Ty::Shape(_))) => true,
            (Given::Text | Given::Address, Some(Ty::Text(_))) | (Given::Path | Given::Sql, Some(_)) => true,
            (Given::Address, Some(Ty::Unknown | Ty::Foreign(_))) => true,
            (Given::List, Some(Ty::List(_))) => true,
            (Given::NoText, ty) => !matches!(ty, Some(Ty::Text(_))),
            (Given::Is(text), Some(ty)) => ty.literal().is_some_and(|literal| literal == *text),
            (Given::MadeBy(package), Some(Ty::Foreign(foreign))) => {
                foreign.chain.backward().last().is_some_and(|name| name.starts_with(package))
            }
            _ => false,
        };
        let has_key = |key: &String| {
            given.iter().any(|ty| matches!(ty, Ty::Shape(fields) if fields.iter().any(|field| field.0 == *key)))
        };
        arguments.is_none_or(|count| count == given.len())
            && given.len() >= *at_least
            && first.as_ref().is_none_or(|first| is(first, given.first()))
            && last.as_ref().is_none_or(|last| is(last, given.last()))
            && has.as_ref().is_none_or(has_key)
            && !(*no_function && given.iter().any(|ty| matches!(ty, Ty::Function(_) | Ty::Named(Referent::Def(_)))))
    }

    fn sign<'l>(&'l self, name: &'l str, used: Used) -> Sign<'l> {
        let text = if let Some(Given::Is(text)) = &self.conditions.first { Some(text.as_str()) } else { None };
        Sign { name, usage: self.usage(name, used), text }
    }

    /// A route's or a request's method has an everyday name, and is told by what it is given.
    fn usage(&self, word: &str, used: Used) -> Option<Usage> {
        let is_everyday = ["get", "delete", "all", "set", "send", "on", "once", "run"].contains(&word);
        match used {
            _ if self.conditions.at_least >= 2 => Some(Usage::GivenTwo),
            Used::Offered(Boundary::Http) if is_everyday || matches!(word, "post" | "put" | "patch") => {
                Some(Usage::GivenTwo)
            }
            Used::Requested(Boundary::Http) if matches!(word, "get" | "delete") => Some(Usage::GivenText),
            _ => None,
        }
    }

    fn words(&self, wanted: impl Fn(&PathPattern) -> bool) -> Vec<&str> {
        let written = self
            .paths
            .iter()
            .filter(|path| wanted(path))
            .filter_map(|path| path.written().rsplit("::").find(|&name| name != Chain::CALL));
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
