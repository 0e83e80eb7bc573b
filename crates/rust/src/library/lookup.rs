//! Finds the row for a type, a macro or a call.

use std::sync::Arc;

use ruling_ir::{Boundary, Chain, End, Memo, Name, Origin, Reach, Term, Used, View, alternatives};
use rustc_hash::{FxHashMap, FxHashSet};
use wildmatch::WildMatch;

use super::calls::{CallPath, CallRow, Passing, Receiver};
use super::format::{self, Family, Gives, MacroSyntax, Plugin, Rows, Serves};

/// The ports whose values are names in the source: of the path that the receiver starts with, of the one that the
/// first argument does, and the latter in the case of a column.
pub const WRITTEN_NAMES: [&str; 3] = ["root", "first", "column"];

pub struct Library {
    common: FxHashSet<String>,
    namesakes: Vec<String>,
    /// Each as `library::Trait::method`.
    pub(super) trait_methods: Vec<WildMatch>,
    /// Each as `library::method`.
    on_connection: Vec<WildMatch>,
    pub hooks: Vec<String>,
    serving: Vec<String>,
    /// These two are the standard library's. The second gives the module of each name.
    pub modules: Vec<String>,
    pub prelude: FxHashMap<String, String>,
    derefs: FxHashMap<String, String>,
    /// By an attribute's name, its options whose strings are code.
    pub quoted_code: FxHashMap<String, Vec<String>>,
    /// By name, each with its library.
    attributes: FxHashMap<String, Vec<(String, Serves, Option<Plugin>)>>,
    pub columns: format::Columns,
    /// The calls that have a row which takes names as they are written.
    spelling: FxHashSet<String>,
    /// For the methods of everyday types.
    passings: FxHashMap<String, Vec<Passing>>,
    /// The traits whose methods a row runs.
    run_traits: Vec<String>,
    pub derives: Vec<format::Derive>,
    types: ByName<TypeRow>,
    macros: ByName<(MacroSyntax, bool)>,
    calls: ByName<CallPath>,
    derive_attributes: format::DeriveAttributes,
    pub recorder: format::Recorder,
    pub builders: format::Builders,
}

/// Entries by their last name, in the order that they are written.
struct ByName<T> {
    exact: FxHashMap<String, Vec<T>>,
    wild: Vec<(WildMatch, T)>,
    /// For each name that has been asked for, the exact entries and then those with a wildcard.
    found: Memo<Name, Arc<[T]>>,
}

#[derive(Clone)]
pub struct TypeRow {
    /// `None` for the standard library, whose names other crates keep when they copy its types.
    library: Option<WildMatch>,
    pub family: Family,
    pub is_shared: bool,
    pub(super) methods_on_anything: bool,
}

impl<T: Clone> ByName<T> {
    fn new() -> Self {
        Self { exact: FxHashMap::default(), wild: Vec::new(), found: Memo::default() }
    }

    fn add(&mut self, path: &str, entry: T) {
        match path.rsplit("::").next().unwrap_or(path) {
            name if name.contains('*') => self.wild.push((WildMatch::new(name), entry)),
            name => self.exact.entry(name.to_owned()).or_default().push(entry),
        }
    }

    fn get(&self, name: &str) -> Arc<[T]> {
        self.found.get_or(name.into(), || {
            let wild = self.wild.iter().filter(|entry| entry.0.matches(name)).map(|entry| &entry.1);
            self.exact.get(name).into_iter().flatten().chain(wild).cloned().collect()
        })
    }
}

impl Library {
    pub fn new(texts: &[&str]) -> Result<Self, String> {
        let files = texts.iter().map(|text| toml::from_str::<Rows>(text).map_err(|error| error.to_string()));
        let mut files = files.collect::<Result<Vec<_>, _>>()?;
        let common = files.iter_mut().flat_map(|file| file.common.drain(..)).collect();
        let builders = files.iter_mut().find_map(|file| file.builders.take()).unwrap_or_default();
        let derive_attributes = files.iter_mut().find_map(|file| file.derive_attributes.take()).unwrap_or_default();
        let derives = files.iter_mut().flat_map(|file| file.derives.drain(..)).collect();
        let namesakes = files.iter_mut().flat_map(|file| file.namesakes.drain(..)).collect();
        let derefs = files.iter_mut().flat_map(|file| std::mem::take(&mut file.derefs)).collect();
        let mut library = Self {
            modules: files.iter_mut().flat_map(|file| file.modules.drain(..)).collect(),
            prelude: files.iter_mut().flat_map(|file| std::mem::take(&mut file.prelude)).collect(),
            quoted_code: files.iter_mut().flat_map(|file| std::mem::take(&mut file.quoted_code)).collect(),
            trait_methods: wildcards(files.iter().flat_map(|file| &file.trait_methods)),
            on_connection: wildcards(files.iter().flat_map(|file| &file.on_connection)),
            serving: files.iter_mut().flat_map(|file| file.serving.drain(..)).collect(),
            hooks: files.iter_mut().flat_map(|file| file.hooks.drain(..)).collect(),
            columns: files.iter_mut().find_map(|file| file.columns.take()).unwrap_or_default(),
            recorder: files.iter_mut().find_map(|file| file.recorder.take()).unwrap_or_default(),
            spelling: FxHashSet::default(),
            passings: FxHashMap::default(),
            run_traits: files.iter().flat_map(|file| &file.calls).filter_map(|row| Some(row.runs.clone()?.0)).collect(),
            common,
            namesakes,
            derefs,
            derives,
            derive_attributes,
            builders,
            attributes: FxHashMap::default(),
            types: ByName::new(),
            macros: ByName::new(),
            calls: ByName::new(),
        };
        let paths = |written: &[String]| written.iter().flat_map(|path| alternatives(path)).collect::<Vec<_>>();
        for row in files.iter().flat_map(|file| &file.types) {
            for path in paths(&row.paths) {
                let from = path.split("::").next().filter(|from| !matches!(*from, "std" | "*")).map(WildMatch::new);
                let (family, is_shared, methods_on_anything) = (row.is, row.shared, row.methods_on_anything);
                library.types.add(&path, TypeRow { library: from, family, is_shared, methods_on_anything });
            }
        }
        for row in files.iter().flat_map(|file| &file.attributes) {
            for (from, name) in paths(&row.paths).iter().filter_map(|path| path.split_once("::")) {
                library.attributes.entry(name.to_owned()).or_default().push((
                    from.to_owned(),
                    row.serves,
                    row.plugin.clone(),
                ));
            }
        }
        for row in files.iter().flat_map(|file| &file.macros) {
            paths(&row.paths).iter().for_each(|path| library.macros.add(path, (row.reads, path.starts_with("std::"))));
        }
        for written in files.into_iter().flat_map(|file| file.calls) {
            let row = Arc::new(CallRow::new(written)?);
            for path in paths(&row.written.paths) {
                if row.gives == Gives::Columns || WRITTEN_NAMES.iter().any(|&name| row.uses(name)) {
                    library.spelling.extend(path.rsplit("::").next().map(str::to_owned));
                }
                let owner = path.rsplit("::").nth(1).filter(|owner| !owner.contains('*'));
                let from = path.split("::").next().filter(|from| !from.contains('*'));
                let is_meant = |ty: &TypeRow| {
                    ty.family != Family::Environment
                        && ty.library.as_ref().zip(from).is_none_or(|(own, from)| own.matches(from))
                };
                let owner = owner.and_then(|owner| library.types.get(owner).iter().find(|ty| is_meant(ty)).cloned());
                if let Some(name) = path.rsplit("::").next().filter(|_| owner.is_some()) {
                    let known = library.passings.entry(name.to_owned()).or_default();
                    // A receiver that was followed twice would make a long chain of calls take exponential time.
                    row.passings().for_each(|one| known.extend((!known.contains(&one)).then_some(one)));
                    if known.contains(&Passing::Elements) {
                        known.retain(|&one| one != Passing::Receiver);
                    }
                }
                // The prelude leaves `std` unwritten.
                let pattern = Arc::new(path.strip_prefix("std::").unwrap_or(&path).parse()?);
                library.calls.add(
                    &path,
                    CallPath {
                        row: Arc::clone(&row),
                        pattern,
                        owner,
                        names_library: !path.starts_with("*::") && !path.ends_with("::*"),
                    },
                );
            }
        }
        Ok(library)
    }

    /// `path` ends in the type's name.
    pub fn type_row(&self, path: &[impl AsRef<str>]) -> Option<TypeRow> {
        let is_from = |library: &WildMatch| path.iter().any(|name| library.matches(name.as_ref()));
        self.types.get(path.last()?.as_ref()).iter().find(|row| row.library.as_ref().is_none_or(is_from)).cloned()
    }

    pub fn standard_family(&self, name: &str) -> Option<Family> {
        self.types.exact.get(name)?.iter().find(|row| row.library.is_none()).map(|row| row.family)
    }

    /// The attributes that tell a derive macro what a view is to show.
    pub fn derive_attributes(&self, view: View) -> impl Iterator<Item = &str> {
        let format::DeriveAttributes { debug, display } = &self.derive_attributes;
        if view == View::Debug { debug } else { display }.iter().map(String::as_str)
    }

    pub fn attribute_row(&self, name: &str, is_in_use: impl Fn(&str) -> bool) -> Option<(Serves, Option<&Plugin>)> {
        self.attributes.get(name)?.iter().find(|row| is_in_use(&row.0)).map(|row| (row.1, row.2.as_ref()))
    }

    /// `attribute` is its whole text.
    pub fn is_serving(&self, attribute: &str) -> bool {
        let path = attribute.trim_start_matches(['#', '[']).split(['(', ']']).next().unwrap_or_default().trim();
        self.serving.iter().any(|known| known == path || known.rsplit("::").next() == Some(path))
    }

    pub fn is_of_family(&self, path: &[Name], family: Family) -> bool {
        self.type_row(path).is_some_and(|row| row.family == family)
    }

    pub fn takes_connection(&self, library: &str, method: &str) -> bool {
        let path = format!("{library}::{method}");
        self.on_connection.iter().any(|known| known.matches(&path))
    }

    pub fn passings(&self, method: &str) -> &[Passing] {
        self.passings.get(method).map_or(&[], Vec::as_slice)
    }

    pub fn takes_written_names(&self, call: &str) -> bool {
        self.spelling.contains(call)
    }

    pub fn runs_methods_of(&self, of_trait: &str) -> bool {
        self.run_traits.iter().any(|one| one == of_trait)
    }

    /// The attributes that stand for the arguments of a library's component.
    pub fn props_of(&self, chain: &Chain) -> Option<&[String]> {
        let mut paths = self.calls.exact.get(chain.last().as_str())?.iter();
        let path = paths.find(|path| !path.row.written.props.is_empty() && path.pattern.names_foreign(chain))?;
        Some(&path.row.written.props)
    }

    pub fn macro_chain(&self, path: &[impl AsRef<str>]) -> Chain {
        match path {
            [.., from, name] if from.as_ref() == "std" && self.namesakes.iter().any(|one| one == name.as_ref()) => {
                Chain::start("std".into(), Origin::Namesake).then(name.as_ref().into())
            }
            _ => Chain::of_path(path),
        }
    }

    /// The chain of a method, which may be one of the type that its receiver leads to.
    pub fn method_chain(&self, receiver: &Chain, method: &str) -> Chain {
        let ty = receiver.backward().find(|name| name.starts_with(char::is_uppercase));
        let target = ty.and_then(|ty| self.derefs.get(ty.as_str()));
        target.map_or_else(|| receiver.clone(), |target| receiver.then(target.into())).then(method.into())
    }

    /// How a macro is read, and whether it is the standard library's.
    pub fn macro_row(&self, name: &str) -> Option<(MacroSyntax, bool)> {
        self.macros.get(name).first().copied()
    }

    /// The row for a call. `is_function` says of each argument after a receiver whether it is one, or `None` if
    /// that is unknown.
    pub fn call_row(
        &self,
        chain: &Chain,
        receiver: Receiver,
        is_function: &[Option<bool>],
    ) -> Option<(Arc<CallRow>, Reach)> {
        let paths = self.calls.get(&chain.last());
        let ranked = paths.iter().filter(|path| path.row.fits(receiver, is_function));
        let (_, path) =
            ranked.filter_map(|path| Some((path.rank(chain, receiver)?, path))).min_by_key(|found| found.0)?;
        let reach = match path.row.written.reach {
            Some(format::Reach::Prepares) => Reach::Prepares,
            Some(format::Reach::Sends) => Reach::Sends,
            Some(format::Reach::Everyday) => Reach::Everyday,
            None if path.owner.is_some() => Reach::Everyday,
            None => Reach::Unknown,
        };
        Some((Arc::clone(&path.row), reach))
    }

    /// Whether a method of this name is one of the everyday types'.
    pub fn is_everyday(&self, method: &str) -> bool {
        self.calls.get(method).iter().any(|path| path.owner.is_some() && path.row.uses_receiver())
    }

    /// Whether it is one of a wrapper's, so that a call of it may not be on the type that it seems to be on.
    pub fn is_of_wrapper(&self, method: &str) -> bool {
        self.calls.get(method).iter().any(|path| path.owner.as_ref().is_some_and(TypeRow::is_seen_through))
    }

    /// Whether it is one of an iterator's or a stream's.
    pub fn is_of_iterator(&self, method: &str) -> bool {
        let is_iterator = |owner: &TypeRow| owner.family == Family::List && owner.methods_on_anything;
        self.calls.get(method).iter().any(|path| path.owner.as_ref().is_some_and(is_iterator))
    }

    pub fn is_common(&self, method: &str) -> bool {
        self.common.contains(method) || self.is_everyday(method)
    }

    /// The methods of everyday types that leave their receiver as it is, whichever of their rows applies.
    pub fn reading_methods(&self) -> impl Iterator<Item = &str> {
        let only_reads = |name: &&str| {
            self.is_everyday(name) && !self.calls.get(name).iter().any(|path| path.row.changes_receiver())
        };
        self.calls.exact.keys().map(String::as_str).filter(only_reads)
    }

    /// The names of the calls that may be such a use, in a project that has these libraries.
    pub fn calls_making(&self, used: Used, libraries: &[&str]) -> Vec<&str> {
        let is_meant = |path: &CallPath| {
            // A router's methods lead to its routes, whose own names are everyday words.
            let is_route = used == Used::Offered(Boundary::Http)
                && path.row.any_term(|term| matches!(term, Term::End(End::Route, _)));
            let is_in_use = || {
                !path.names_library
                    || matches!(used, Used::Published(_) | Used::Received(_))
                    || libraries.iter().any(|name| path.pattern.names_crate(name))
            };
            !is_route && path.row.flows.iter().any(|flow| flow.makes(used)) && is_in_use()
        };
        let calls =
            self.calls.exact.iter().filter(|(_, paths)| paths.iter().any(is_meant)).map(|(name, _)| name.as_str());
        let is_statement = |rows: &[(MacroSyntax, bool)]| {
            used == Used::Offered(Boundary::Table) && rows.iter().any(|row| row.0 == MacroSyntax::Statement)
        };
        calls
            .chain(self.macros.exact.iter().filter(|(_, rows)| is_statement(rows)).map(|(name, _)| name.as_str()))
            .collect()
    }
}

fn wildcards<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<WildMatch> {
    paths.flat_map(|path| alternatives(path)).map(|path| WildMatch::new(&path)).collect()
}

impl TypeRow {
    pub(super) fn is_seen_through(&self) -> bool {
        matches!(self.family, Family::Wrapper | Family::Guard | Family::Marker | Family::View)
    }
}
