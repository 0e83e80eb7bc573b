//! The definitions that may have a use. Each list must hold every one whose lowering has it.

use std::collections::BTreeSet;

use ruling_ir::{Boundary, FunctionId, Name, Shortlist, Taker, Used, Version};

use super::index::Subject;
use super::{DefId, Namespace, Program, Referent};
use crate::library::LIBRARY;
use crate::lower::GLOBALS;
use crate::outline::{Holder, Role, Usage, WHOLE, Word};
use crate::types::Ty;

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
            Used::Published(store) | Used::Received(store) => {
                let global = store.strip_prefix(GLOBALS).map(|name| self.naming(name.into()));
                global.into_iter().flatten().chain(self.making(used)).collect()
            }
            Used::Offered(Boundary::Http) => {
                LIBRARY.controllers().flat_map(|name| self.naming(name.into())).chain(self.making(used)).collect()
            }
            Used::Offered(boundary) => self.routes_at(boundary).map(|one| one.0).chain(self.making(used)).collect(),
            Used::Requested(_) => self.making(used),
            Used::Spread(onto) => {
                let calls =
                    LIBRARY.calls_with_options(self.libraries_in_use()).flat_map(|name| self.calling(name.into()));
                calls
                    .chain(self.with_word(Word::spread(onto)))
                    .chain(self.with_word(Word::spread(Taker::Input)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Those that have a call whose row may be such a use.
    fn making(&self, used: Used) -> Vec<DefId> {
        let own = self.rows.iter().filter(|row| row.flows.iter().any(|flow| flow.makes(used)));
        let own = own.flat_map(|row| &row.paths).filter_map(|path| Some((path.last_name()?, None)));
        let mut words: Vec<_> = own.chain(LIBRARY.calls_making(used, self.libraries_in_use())).collect();
        words.dedup();
        let users = |(name, usage): (&str, Option<Usage>)| match usage {
            Some(usage) => self.with_word(Word::new(name, usage)).collect::<Vec<_>>(),
            None => self.naming(name.into()).collect(),
        };
        words.into_iter().flat_map(users).collect()
    }

    pub(crate) fn libraries_in_use(&self) -> &[&'static str] {
        self.libraries.get_or_init(|| {
            let loaded = self.files.iter().flat_map(|file| file.outline.loaded());
            let packages = loaded.map(|specifier| specifier.as_str()).filter(|specifier| !specifier.starts_with('.'));
            let declared = self.dependencies().map(|name| Name::from(name).as_str());
            let all: BTreeSet<_> = packages
                .map(|name| name.trim_start_matches("node:"))
                .chain(declared)
                .chain(LIBRARY.globals())
                .collect();
            all.into_iter().collect()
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

    /// Those that name a definition, as a value or as a type.
    pub(crate) fn mentioning(&self, id: DefId, namespace: Namespace) -> Vec<DefId> {
        let mut found: Vec<_> = self.silent_users(id).collect();
        // Any name that is imported from `module.exports = value` is a field of it.
        let is_whole_module =
            self.export(self.sibling(id, 0), WHOLE.into(), Namespace::Values).and_then(|whole| whole.def()) == Some(id);
        for name in self.names_of(Subject::Def(id)) {
            let is_it = |&user: &DefId| match self.lookup(user, name, namespace) {
                Some(found) => {
                    matches!(self.unaliased(found), Referent::Def(one) | Referent::Field(one, _) if one == id)
                }
                // As `space.Name`.
                None => namespace == Namespace::Types,
            };
            let usage = if namespace == Namespace::Values { Usage::Value } else { Usage::Type };
            found.extend(self.with_word(Word::new(&name, usage)).filter(is_it));
            found.extend(self.with_word(Word::new(&name, Usage::Member)).filter(|_| namespace == Namespace::Values));
            // A Svelte component reads a store with a `$` before its name.
            found.extend(self.with_word(Word::new(&format!("${name}"), Usage::Value)));
        }
        if is_whole_module && matches!(self[id].role, Role::Value(_) | Role::Object(_)) {
            let imports = |&module: &DefId| {
                self.file(module).outline.specifiers.iter().any(|&from| self.required(module, from).def() == Some(id))
            };
            let importers = (0..self.files.len()).map(|file| self.module(file)).filter(imports);
            found.extend(importers.flat_map(|module| self.defs_beside(module)));
        }
        found
    }

    fn users(&self, function: FunctionId) -> Vec<FunctionId> {
        let (id, owner) = (DefId::of(function), self.owner(DefId::of(function)).unwrap_or(DefId::of(function)));
        let as_value = |id| self.mentioning(id, Namespace::Values);
        let mut found: Vec<_> = match &self[id].role {
            Role::Member(member) => {
                let mut found: Vec<_> =
                    self.with_word(Word::new(&self[id].name, Usage::Member)).chain([owner]).collect();
                let classes =
                    self.descendants(owner).into_iter().filter(|&one| matches!(self[one].role, Role::Class(_)));
                found.extend(classes.filter(|_| member.of == Holder::Instance).map(DefId::maker));
                // An element of a class calls its `render`, and a member of `module.exports` is imported by its name.
                found.extend(if member.of == Holder::Instance && self[id].name == "render" {
                    as_value(owner)
                } else {
                    Vec::new()
                });
                found.extend(if member.of == Holder::Instance { Vec::new() } else { as_value(id) });
                found
            }
            Role::Constructor => {
                self.descendants(owner).into_iter().map(DefId::constructor).chain([owner.maker()]).collect()
            }
            Role::New => [as_value(owner), vec![owner, owner.injected()], self.members(owner).collect()].concat(),
            Role::Injected | Role::Type(_) => {
                let of_values = if owner == id { Vec::new() } else { as_value(owner) };
                [
                    self.mentioning(owner, Namespace::Types),
                    of_values,
                    self.ancestors(owner),
                    self.members(owner).collect(),
                ]
                .concat()
            }
            _ => {
                let parts = self
                    .defs_beside(id)
                    .filter(|&other| matches!(self[other].role, Role::Part(whole, _) if self.sibling(id, whole) == id));
                as_value(id).into_iter().chain(self.members(id)).chain(parts).collect()
            }
        };
        // Any value of a type may be this, or what this gives.
        if let (Role::Function | Role::Value(_) | Role::Object(_), Ty::Instance(ty, _)) =
            (&self[id].role, self.declared(id))
        {
            found.push(ty);
        }
        let mut found: Vec<_> = found.into_iter().map(DefId::function).collect();
        if function.version == Version::Written && self[id].has_receiver() {
            let declared = self
                .ancestors(owner)
                .into_iter()
                .filter_map(|one| self.own_member(one, self[id].name, Holder::Instance));
            found.extend(declared.filter(|&one| self.is_dispatched(one)).map(DefId::dispatcher));
        }
        found
    }

    /// The methods that a call of this one may run, itself first.
    pub(crate) fn overrides(&self, method: DefId) -> Vec<DefId> {
        let classes = self.owner(method).map(|owner| self.descendants(owner)).unwrap_or_default();
        let mut all = vec![method];
        for one in classes.into_iter().filter_map(|class| self.method(class, self[method].name)) {
            all.extend((self[one].is_function() && !all.contains(&one)).then_some(one));
        }
        all
    }

    pub(crate) fn is_dispatched(&self, method: DefId) -> bool {
        !self[method].is_function() || self.overrides(method).len() > 1
    }

    /// Whether nothing in the project is seen to call it, so that its arguments come from elsewhere.
    pub(crate) fn is_entry(&self, id: DefId) -> bool {
        match (&self[id].role, self.owner(id)) {
            (Role::Constructor, Some(class)) => self.is_injected(class),
            (Role::Member(_), _) => !self.has_word(&self[id].name, Usage::Member),
            _ => self.mentioning(id, Namespace::Values).iter().all(|&user| user == id),
        }
    }
}
