//! The definitions that may use another. Each list must hold every one whose lowering does.

use ruling_ir::{FunctionId, Name, Version};
use rustc_hash::FxHashSet;

use super::index::Subject;
use super::{DefId, Namespace, Program, Referent};
use crate::outline::{Holder, Role, Usage, WHOLE, Word};
use crate::types::Ty;

/// So few are quicker to lower than to sift.
const FEW_USERS: usize = 16;

impl Program {
    /// Those that name a definition, as a value or as a type.
    pub(crate) fn mentioning(&self, id: DefId, namespace: Namespace) -> Vec<DefId> {
        let mut found: Vec<_> = self.silent_users(id).collect();
        // Any name that is imported from `module.exports = value` is a field of it.
        let is_whole_module =
            self.export(self.sibling(id, 0), WHOLE.into(), Namespace::Values).and_then(|whole| whole.def()) == Some(id);
        for name in self.names_of(Subject::Def(id)).filter(|name| !name.is_empty()) {
            let is_it = |&user: &DefId| match self.lookup(user, name, namespace) {
                Some(found) => {
                    matches!(self.unaliased(found), Referent::Def(one) | Referent::Field(one, _) if one == id)
                }
                // As `space.Name`.
                None => namespace == Namespace::Types,
            };
            let usage = if namespace == Namespace::Values { Usage::Value } else { Usage::Type };
            found.extend(self.with_word(Word::new(&name, usage)).filter(is_it));
            let readers = self.with_word(Word::new(&name, Usage::Member)).filter(|_| namespace == Namespace::Values);
            found.extend(readers.filter(|&user| self.may_have_holder(user, id)));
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

    /// Whether a member that `user` reads may be a definition: one of an object, or of a module that it has as a whole.
    fn may_have_holder(&self, user: DefId, id: DefId) -> bool {
        let has_module = |module: DefId| {
            let is_named =
                |name: Name| [Usage::Value, Usage::Member].iter().any(|&usage| self[user].has(Word::new(&name, usage)));
            !self[user].loads.is_empty() || self.names_of(Subject::Def(module)).any(is_named)
        };
        self[id].owner.is_some()
            || self.file_number(user) == self.file_number(id)
            || self.is_aliased(id)
            || self.silent_users(id).any(has_module)
    }

    pub(super) fn users(&self, function: FunctionId) -> Vec<FunctionId> {
        let (id, owner) = (DefId::of(function), self.owner(DefId::of(function)).unwrap_or(DefId::of(function)));
        let as_value = |id| self.mentioning(id, Namespace::Values);
        let mut found: Vec<_> = match &self[id].role {
            Role::Member(member) => {
                let mut found: Vec<_> = self.with_word(Word::new(&self[id].name, Usage::Member)).collect();
                if let Some(handling) = (found.len() > FEW_USERS).then(|| self.handling(owner, found.len())).flatten() {
                    found.retain(|user| handling.contains(user));
                }
                found.push(owner);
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
            _ => as_value(id).into_iter().chain(self.members(id)).chain(self.parts_of(id)).collect(),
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

    /// The definitions in which a value can be known to be of a class, a type or an object: they name it, or something
    /// that is declared to give one. `None` if they are more than `limit`.
    fn handling(&self, ty: DefId, limit: usize) -> Option<FxHashSet<DefId>> {
        let (mut givers, mut pending, mut found) = (FxHashSet::default(), vec![ty], FxHashSet::default());
        while !pending.is_empty() {
            while let Some(giver) = pending.pop() {
                if givers.insert(giver) {
                    // What a member gives, whoever has its owner can get.
                    pending.extend(self.descendants(giver).into_iter().chain(self.owner(giver)));
                    found.extend(self.members(giver).chain(self.parts_of(giver)).chain([giver]));
                    found.extend(self.mentioning(giver, Namespace::Values));
                    found.extend(self.mentioning(giver, Namespace::Types));
                    (found.len() <= limit).then_some(())?;
                }
            }
            let gives = |&user: &DefId| {
                matches!(self[user].role, Role::Module | Role::Object(_)) || self.declared(user).has_any(&givers)
            };
            pending.extend(found.difference(&givers).copied().filter(gives));
        }
        Some(found)
    }

    /// What destructuring takes out of a definition.
    fn parts_of(&self, id: DefId) -> impl Iterator<Item = DefId> {
        self.defs_beside(id)
            .filter(move |&other| matches!(self[other].role, Role::Part(whole, _) if self.sibling(id, whole) == id))
    }

    /// Whether some code writes a member of a definition, or calls a method of it for its effect.
    pub(crate) fn is_changed(&self, id: DefId) -> bool {
        self.names_of(Subject::Def(id)).any(|name| {
            let means_it =
                |user| self.lookup(user, name, Namespace::Values).and_then(|found| self.unaliased(found).def());
            self.with_word(Word::new(&name, Usage::Changed)).any(|user| means_it(user) == Some(id))
        })
    }

    /// Whether some code may assign another function in a method's place.
    pub(crate) fn may_be_replaced(&self, method: DefId) -> bool {
        self[method].member().is_some() && self.has_word(&self[method].name, Usage::Replaced)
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
        let word = Word::new(&self[id].name, Usage::Value);
        // That settles most with no import resolved.
        let is_neighbour = |user: DefId| user != id && self[user].scope == self[id].scope && self[user].has(word);
        match (&self[id].role, self.owner(id)) {
            (Role::Constructor, Some(class)) => self.is_injected(class),
            (Role::Member(_), _) => !self.has_word(&self[id].name, Usage::Member),
            _ if self.defs_beside(id).any(is_neighbour) => false,
            _ => self.mentioning(id, Namespace::Values).iter().all(|&user| user == id),
        }
    }
}
