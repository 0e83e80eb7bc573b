//! Members of classes, interfaces, objects and modules.

use std::sync::Arc;

use ruling_ir::{Chain, Name};

use super::hints::static_name;
use super::{Foreign, Hint, Source, Ty};
use crate::outline::{Holder, MemberKind, Role};
use crate::program::{DefId, Namespace, Program, Referent};

/// A longer line of ancestors is a cycle, or as good as one.
const MAX_ANCESTORS: usize = 64;

impl Program {
    /// The class that a class extends, then what it implements.
    pub(crate) fn parents(&self, id: DefId) -> impl Iterator<Item = Referent> {
        let hints =
            self[id].heritage().into_iter().flat_map(|heritage| heritage.extends.iter().chain(&heritage.implements));
        hints.filter_map(move |hint| self.parent(id, hint))
    }

    pub(crate) fn base(&self, class: DefId) -> Option<Referent> {
        self.parent(class, self[class].heritage()?.extends.as_ref()?)
    }

    fn parent(&self, id: DefId, hint: &Hint) -> Option<Referent> {
        let found = match hint.outer() {
            Hint::Type(names) => self.path(id, names, Namespace::Types)?,
            // What a mixin is given.
            Hint::Call(_, given) => return given.iter().find_map(|hint| self.parent(id, hint)),
            _ => {
                if let Ty::Named(named) = self.evaluate(hint, id) {
                    named
                } else {
                    return None;
                }
            }
        };
        Some(found).filter(|found| !matches!(*found, Referent::Def(def) if self[def].heritage().is_none()))
    }

    /// It and all of the project's that it derives from, nearest first, and classes before their interfaces.
    pub(crate) fn ancestors(&self, id: DefId) -> Vec<DefId> {
        let (mut all, mut next) = (vec![id], 0);
        while let Some(&one) = all.get(next).filter(|_| next < MAX_ANCESTORS) {
            for parent in self.parents(one).filter_map(|parent| parent.def()) {
                all.extend((!all.contains(&parent)).then_some(parent));
            }
            next += 1;
        }
        all.sort_by_key(|&one| one != id && matches!(self[one].role, Role::Type(_)));
        all
    }

    /// The library's class that one of the project's extends.
    pub(crate) fn foreign_base(&self, class: DefId) -> Option<Chain> {
        self.ancestors(class)
            .into_iter()
            .find_map(|one| if let Referent::Foreign(chain) = self.base(one)? { Some(chain) } else { None })
    }

    pub(crate) fn members(&self, owner: DefId) -> impl Iterator<Item = DefId> {
        self[owner].members.iter().map(move |&member| self.sibling(owner, member))
    }

    /// A method, a getter or a signature of its own.
    pub(crate) fn own_member(&self, owner: DefId, name: Name, of: Holder) -> Option<DefId> {
        let is_it =
            |&id: &DefId| self[id].member().is_some_and(|member| member.of == of && member.kind != MemberKind::Setter);
        self.members(owner).filter(|&id| self[id].name == name).find(is_it)
    }

    pub(crate) fn method(&self, class: DefId, name: Name) -> Option<DefId> {
        self.ancestors(class).into_iter().find_map(|one| self.own_member(one, name, Holder::Instance))
    }

    pub(crate) fn setter(&self, class: DefId, name: Name) -> Option<DefId> {
        let is_it = |&id: &DefId| {
            self[id].name == name && self[id].member().is_some_and(|member| member.kind == MemberKind::Setter)
        };
        self.ancestors(class).into_iter().find_map(|one| self.members(one).find(is_it))
    }

    pub(crate) fn constant(&self, whole: &Referent, name: Name) -> Option<Name> {
        Some(self[whole.def()?].constants.iter().find(|constant| constant.0 == name)?.1)
    }

    /// A member that can be named without looking at any value.
    pub(crate) fn named_member(&self, whole: &Referent, name: Name) -> Option<Referent> {
        let id = match whole {
            Referent::Foreign(chain) => return Some(Referent::foreign_member(chain, name)),
            Referent::Field(..) => return None,
            Referent::Def(id) => *id,
        };
        match &self[id].role {
            Role::Module => self.export(id, name, Namespace::Values),
            Role::Class(_) => self
                .ancestors(id)
                .into_iter()
                .find_map(|one| self.own_member(one, name, Holder::Class))
                .map(Referent::Def),
            Role::Object(_) if self.is_reassigned(id) => None,
            Role::Object(aliases) => self.own_member(id, name, Holder::Object).map(Referent::Def).or_else(|| {
                let other = self.value_named(id, aliases.iter().find(|alias| alias.0 == name)?.1);
                // A member that starts as a value may be given another.
                Some(other).filter(|other| matches!(self.type_of(other), Ty::Named(_)))
            }),
            _ => None,
        }
    }

    pub(crate) fn member_type(&self, whole: &Ty, name: Name) -> Ty {
        let foreign = |chain: &Chain, source| Ty::Foreign(Foreign { chain: chain.then(name), source, is_member: true });
        let found = match whole {
            Ty::Named(named) => match (self.named_member(named, name), named) {
                (Some(member), _) => Some(self.type_of(&member)),
                (None, &Referent::Def(id)) if matches!(self[id].role, Role::Object(_)) => {
                    Some(self.member_type(&self.declared(id), name).of_place())
                }
                (None, &Referent::Def(id)) if matches!(self[id].role, Role::Class(_)) => {
                    self.field_type(id, static_name(name)).filter(|ty| matches!(ty, Ty::Foreign(_)))
                }
                _ => None,
            },
            Ty::Shape(fields) => fields.iter().find(|field| field.0 == name).map(|field| field.1.clone()),
            &Ty::Instance(class, _) => match self.method(class, name) {
                Some(getter) if self[getter].member().is_some_and(|member| member.kind == MemberKind::Getter) => {
                    Some(self.declared(getter))
                }
                Some(method) => Some(Ty::Function(Arc::new(self.declared(method)))),
                None => {
                    self.field_type(class, name).or_else(|| Some(foreign(&self.foreign_base(class)?, Source::Declared)))
                }
            },
            Ty::Foreign(Foreign { chain, source, .. }) => Some(foreign(chain, *source)),
            _ => None,
        };
        found.unwrap_or_default().called(name)
    }

    pub(crate) fn field_type(&self, class: DefId, name: Name) -> Option<Ty> {
        self.ancestors(class).into_iter().find_map(|one| {
            let Ty::Shape(fields) = self.declared(one) else { return None };
            fields.iter().find(|field| field.0 == name).map(|field| field.1.clone())
        })
    }
}
