//! The definitions that may have a use. Each list must hold every one whose lowering has it.

use std::collections::BTreeSet;

use ruling_ir::{Boundary, Flow, Name, PathPattern, Shortlist, Taker, Used};

use super::index::Subject;
use super::{DefId, NUMBERING, Program};
use crate::library::{LIBRARY, Sign};
use crate::lower::{GLOBALS, PROPERTIES};
use crate::outline::{Usage, Word};

impl Program {
    pub(crate) fn shortlist(&self, used: Used) -> Shortlist {
        self.index().shortlists.get_or(used, || {
            let mut found: Vec<_> = match used {
                Used::Function(function) => self.users(function),
                _ => self.with_use(used).into_iter().map(DefId::function).collect(),
            };
            found.sort_unstable();
            found.dedup();
            found.into()
        })
    }

    fn with_use(&self, used: Used) -> Vec<DefId> {
        match used {
            // Calling a result has no word.
            Used::Word(name) if name == ruling_ir::Chain::CALL => self.def_ids().collect(),
            Used::Word(name) => self.naming(name).chain(self.with_word(Word::new(&name, Usage::Key))).collect(),
            Used::Read(field) if field.holder.is_none() => {
                self.with_word(Word::new(&field.name, Usage::Member)).collect()
            }
            Used::Published(store) if let Some(name) = store.strip_prefix(GLOBALS) => {
                let writes = [Usage::Key, Usage::Assigned, Usage::Global].map(|usage| Word::new(name, usage));
                writes.into_iter().flat_map(|word| self.with_word(word)).chain(self.making(used)).collect()
            }
            Used::Received(store) if let Some(name) = store.strip_prefix(GLOBALS) => {
                self.naming(name.into()).chain(self.making(used)).collect()
            }
            Used::Published(store) | Used::Received(store)
                if let Some(Ok(function)) = store.strip_prefix(PROPERTIES).map(str::parse) =>
            {
                self.users(DefId(function).function()).into_iter().map(DefId::of).collect()
            }
            Used::Published(store) | Used::Received(store) => self.with_key(self.making(used), &store),
            Used::Offered(Boundary::Http) => {
                LIBRARY.controllers().flat_map(|name| self.naming(name.into())).chain(self.making(used)).collect()
            }
            Used::Offered(boundary) => self.routes_at(boundary).map(|one| one.0).chain(self.making(used)).collect(),
            Used::Requested(_) => self.making(used),
            Used::Spread(onto) => {
                let own = self.rows.iter().filter(|row| row.flows.iter().any(Flow::gives_attributes));
                let own = own.flat_map(|row| &row.paths).filter_map(PathPattern::last_name);
                let names = LIBRARY.calls_with_options(self.libraries_in_use()).chain(own);
                let calls = names.flat_map(|name| self.calling(name.into()));
                calls
                    .chain(self.with_word(Word::spread(onto)))
                    .chain(self.with_word(Word::spread(Taker::Input)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Those of some that name the definition which an entry's key starts with, if it starts with one.
    fn with_key(&self, mut users: Vec<DefId>, entry: &str) -> Vec<DefId> {
        let number = entry.split_once(":#").and_then(|parts| parts.1.split(['.', '/']).next()?.parse().ok());
        let is_own = |&number: &u32| NUMBERING.has(number) && (NUMBERING.own(number) as usize) < self.file_of.len();
        if let Some(key) = number.filter(is_own).map(|number| DefId(NUMBERING.own(number))) {
            let mut naming: Vec<_> = self.users(key.function()).into_iter().map(DefId::of).collect();
            naming.sort_unstable();
            users.retain(|user| naming.binary_search(user).is_ok());
        }
        users
    }

    /// Those that have a call whose row may be such a use.
    fn making(&self, used: Used) -> Vec<DefId> {
        let own = self.rows.iter().filter(|row| row.flows.iter().any(|flow| flow.makes(used)));
        let own = own.flat_map(|row| &row.paths).filter_map(|path| Some(Sign::of(path.last_name()?)));
        let mut signs: Vec<_> = own.chain(LIBRARY.calls_making(used, |path| self.may_start(path))).collect();
        signs.dedup();
        let users = |sign: Sign| {
            let mut users: Vec<_> = match sign.usage {
                Some(usage) => self.with_word(Word::new(sign.name, usage)).collect(),
                None => self.naming(sign.name.into()).collect(),
            };
            users.retain(|&user| sign.text.is_none_or(|text| self.may_have_text(user, text)));
            users
        };
        signs.into_iter().flat_map(users).collect()
    }

    /// Whether the project has the library, the global or the member that a row's path starts with.
    fn may_start(&self, path: &PathPattern) -> bool {
        let Some((first, _)) = path.written().split_once("::").filter(|_| !path.is_on_any_type()) else { return true };
        self.libraries_in_use().iter().any(|name| path.names_crate(name))
            || self.naming(first.into()).next().is_some()
            || self.has_word(first, Usage::Type)
    }

    /// A constant that holds a text is named after it.
    fn may_have_text(&self, id: DefId, text: &str) -> bool {
        self.text(id).to_ascii_lowercase().contains(text)
    }

    pub(crate) fn libraries_in_use(&self) -> &[&'static str] {
        self.libraries.get_or_init(|| {
            let loaded = self.files.iter().flat_map(|file| file.outline.loaded());
            let is_package = |specifier: &&str| ![".", "@/", "~/"].iter().any(|own| specifier.starts_with(own));
            let packages = loaded.map(|specifier| specifier.as_str()).filter(is_package);
            let declared = self.dependencies().map(|name| Name::from(name).as_str());
            let all: BTreeSet<_> = packages
                .map(|name| super::names::package_of(name).as_str())
                .chain(declared)
                .chain(LIBRARY.globals())
                .collect();
            all.into_iter().collect()
        })
    }

    /// Whether some code gives all requests of a library a base, which then counts as one that cannot be read.
    pub(crate) fn has_default_base(&self) -> bool {
        LIBRARY.default_bases().iter().any(|[member, field]| {
            let sets_it = |id: DefId| self[id].has(Word::new(member, Usage::Member));
            self.with_word(Word::new(field, Usage::Key)).any(sets_it)
        })
    }

    /// Whether a value of no known type may have a method of this name that the search can find.
    pub(crate) fn may_define(&self, method: Name) -> bool {
        let callable =
            self.callable.get_or_init(|| LIBRARY.callable_in(self.libraries_in_use()).map(Name::from).collect());
        callable.contains(&method) || self.has_word(&method, Usage::Key)
    }

    /// Those that may use a library's name or a member of this name.
    fn naming(&self, name: Name) -> impl Iterator<Item = DefId> {
        let words = self
            .names_of(Subject::Foreign(name))
            .flat_map(|name| [Usage::Value, Usage::Member].map(|usage| Word::new(&name, usage)));
        words.flat_map(|word| self.with_word(word))
    }

    /// Those of them that may call it with an argument. What a function loads by itself, it may call by any name.
    fn calling(&self, name: Name) -> impl Iterator<Item = DefId> {
        let words = self.names_of(Subject::Foreign(name)).map(|name| Word::new(&name, Usage::Called));
        words.flat_map(|word| self.with_word(word)).chain(self.naming(name).filter(|&id| !self[id].loads.is_empty()))
    }
}
