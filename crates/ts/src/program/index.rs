//! Who uses which word, which other names a definition has, and what derives from what.

use rayon::prelude::*;
use ruling_ir::{Memo, Name, Shortlist, Used};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{DefId, Namespace, Program, Referent};
use crate::outline::{Binding, Role, Usage, Value, Word};
use crate::types::Ty;

#[derive(Default)]
pub struct Index {
    /// By each word's shelf, and sorted there.
    words: Vec<Vec<(Word, DefId)>>,
    other_names: FxHashMap<Subject, Vec<Name>>,
    /// Those that use a definition with no word of it.
    silent_users: FxHashMap<DefId, Vec<DefId>>,
    children: FxHashMap<DefId, Vec<DefId>>,
    /// The names that are given to objects as members.
    aliased: FxHashSet<Name>,
    pub shortlists: Memo<Used, Shortlist>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Def(DefId),
    /// By its last name.
    Foreign(Name),
}

enum Link {
    Name(Referent, Name),
    User(DefId, DefId),
    Child(DefId, DefId),
    Aliased(Name),
}

impl Program {
    /// Makes the index on all threads. A thread that is waiting for it must not be given a part of that work.
    pub fn prepare(&self) {
        self.index();
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (words, links) = rayon::join(
                || {
                    let mut words = vec![Vec::new(); Word::SHELVES];
                    for id in self.def_ids() {
                        self[id].words.iter().for_each(|&word| words[word.shelf()].push((word, id)));
                    }
                    words.par_iter_mut().for_each(|shelf| shelf.sort_by_key(|one| one.0));
                    words
                },
                || {
                    (0..self.files.len())
                        .into_par_iter()
                        .flat_map_iter(|file| self.links(self.module(file)))
                        .collect::<Vec<_>>()
                },
            );
            let mut index = Index { words, ..Index::default() };
            let ambient = self.ambient_names().iter().flat_map(|(name, all)| all.iter().map(move |one| (name, one)));
            let ambient = ambient.filter_map(|(&name, &(module, binding))| {
                let Binding::Def(def) = binding else { return None };
                Some(Link::Name(Referent::Def(self.sibling(module, def)), name))
            });
            for link in links.into_iter().chain(ambient) {
                match link {
                    Link::Name(Referent::Foreign(chain), name) => {
                        index.other_names.entry(Subject::Foreign(chain.last())).or_default().push(name)
                    }
                    Link::Name(Referent::Def(id) | Referent::Field(id, _), name) => {
                        index.other_names.entry(Subject::Def(id)).or_default().push(name)
                    }
                    Link::Aliased(name) => _ = index.aliased.insert(name),
                    Link::User(used, user) => index.silent_users.entry(used).or_default().push(user),
                    Link::Child(parent, child) => index.children.entry(parent).or_default().push(child),
                }
            }
            index.other_names.values_mut().for_each(|names| {
                names.sort_unstable();
                names.dedup();
            });
            index.silent_users.values_mut().for_each(|users| users.dedup());
            index
        })
    }

    /// An import that keeps its name says nothing new, and so is not resolved.
    fn links(&self, file: DefId) -> Vec<Link> {
        let (mut links, mut wholes) = (Vec::new(), Vec::new());
        for id in self.defs_beside(file) {
            let def = &self[id];
            let mut name =
                |referent: Option<Referent>, name| links.extend(referent.map(|referent| Link::Name(referent, name)));
            match &def.role {
                Role::Module => {
                    let scope = self.scope(id);
                    let is_renamed = |(name, binding): &(&Name, &Binding)| match **binding {
                        Binding::Import(_, other) => other != Some(**name),
                        Binding::Local(other) => other != **name,
                        Binding::Def(own) => self[self.sibling(id, own)].name != **name,
                    };
                    for (&local, _) in scope.values.iter().filter(is_renamed) {
                        name(self.lookup(id, local, Namespace::Values).map(|found| self.unaliased(found)), local);
                        name(self.lookup(id, local, Namespace::Types), local);
                    }
                    scope
                        .exports
                        .iter()
                        .filter(is_renamed)
                        .for_each(|(&exported, _)| name(self.export(id, exported, Namespace::Values), exported));
                    wholes.extend((scope.parent.is_some() || self.file_route(id).is_some()).then_some(id));
                }
                Role::Value(Value::Alias) | Role::Part(..) => match self.unaliased(Referent::Def(id)) {
                    Referent::Def(same)
                        if same == id
                            && matches!(def.role, Role::Value(_))
                            && let Ty::Foreign(method) = self.declared(id) =>
                    {
                        name(Some(Referent::Foreign(method.chain)), def.name)
                    }
                    other => name(Some(other), def.name),
                },
                Role::Object(aliases) => {
                    for &(key, other) in aliases {
                        links.extend((key != other).then(|| Link::Name(self.value_named(id, other), key)));
                        links.push(Link::Aliased(other));
                    }
                }
                _ => links.extend(self.parents(id).filter_map(|parent| Some(Link::Child(parent.def()?, id)))),
            }
            links.extend(
                def.loads.iter().filter_map(|&specifier| Some(Link::User(self.required(id, specifier).def()?, id))),
            );
        }
        let used = links.iter().filter_map(|link| match *link {
            Link::Name(Referent::Def(id), _) | Link::User(id, _) => Some(id),
            _ => None,
        });
        wholes.extend(used.filter(|&id| matches!(self[id].role, Role::Module)));
        wholes.sort_unstable();
        wholes.dedup();
        for module in wholes {
            let exports = self
                .export_names(module)
                .into_iter()
                .filter_map(|name| self.export(module, name, Namespace::Values)?.def());
            links.extend(exports.map(|export| Link::User(export, module)));
        }
        links
    }

    pub(crate) fn with_word(&self, word: Word) -> impl Iterator<Item = DefId> {
        let words = &self.index().words[word.shelf()];
        words[words.partition_point(|one| one.0 < word)..].iter().take_while(move |one| one.0 == word).map(|one| one.1)
    }

    pub(crate) fn has_word(&self, name: &str, usage: Usage) -> bool {
        self.with_word(Word::new(name, usage)).next().is_some()
    }

    pub(super) fn names_of(&self, subject: Subject) -> impl Iterator<Item = Name> {
        let own = match subject {
            Subject::Def(id) => self[id].name,
            Subject::Foreign(name) => name,
        };
        let others = self.index().other_names.get(&subject).into_iter().flatten().copied();
        [own].into_iter().chain(others.filter(move |&other| other != own))
    }

    pub(super) fn silent_users(&self, id: DefId) -> impl Iterator<Item = DefId> {
        self.index().silent_users.get(&id).into_iter().flatten().copied()
    }

    /// Whether an object may have it as a member.
    pub(super) fn is_aliased(&self, id: DefId) -> bool {
        self.names_of(Subject::Def(id)).any(|name| self.index().aliased.contains(&name))
    }

    /// It and all that derive from it.
    pub(crate) fn descendants(&self, id: DefId) -> Vec<DefId> {
        let (mut all, mut seen, mut next) = (vec![id], FxHashSet::from_iter([id]), 0);
        while let Some(one) = all.get(next) {
            all.extend(self.index().children.get(one).into_iter().flatten().filter(|&&child| seen.insert(child)));
            next += 1;
        }
        all
    }

    /// Whether a framework makes its instances, as far as the code shows.
    pub(crate) fn is_injected(&self, class: DefId) -> bool {
        let is_made =
            |&one: &DefId| self.names_of(Subject::Def(one)).any(|name| self.has_word(&name, Usage::Constructed));
        self[class].heritage().is_some_and(|heritage| heritage.is_decorated)
            || !self.descendants(class).iter().any(is_made)
    }
}
