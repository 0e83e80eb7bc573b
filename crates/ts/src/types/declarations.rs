//! The types of definitions, each worked out on first use from its own text.

use std::sync::Arc;

use oxc_ast::ast::{Declaration, TSType};
use ruling_ir::{Chain, Memo, Origin};

use super::{Exactness, Foreign, Hint, Source, Ty};
use crate::library::LIBRARY;
use crate::outline::{Holder, MemberKind, Role};
use crate::program::{DefId, Namespace, Program, Referent, Written};

#[derive(Default)]
pub struct TypeCaches {
    pub(super) marks: Memo<DefId, super::Marks>,
    pub(super) tags: Memo<DefId, Option<ruling_ir::Tag>>,
    declared: Memo<DefId, Ty>,
}

impl Program {
    /// What a value is, a function gives, or a class or a type has as fields.
    pub(crate) fn declared(&self, id: DefId) -> Ty {
        self.types.declared.get_or_cycle(id, || self.work_out(id)).unwrap_or_default()
    }

    fn work_out(&self, id: DefId) -> Ty {
        let def = &self[id];
        match &def.role {
            Role::Part(whole, fields) => {
                let whole = self.type_of(&Referent::Def(self.sibling(id, *whole)));
                fields.iter().fold(
                    whole,
                    |ty, field| if field.is_named() { self.member_type(&ty, field.name) } else { ty.item() },
                )
            }
            Role::Member(member)
                if member.kind == MemberKind::Signature
                    && let Some(owner) = self.owner(id).filter(|&owner| matches!(self[owner].role, Role::Type(_))) =>
            {
                self.result_type(&self.member_type(&self.declared(owner), def.name), &[])
            }
            Role::Script(_) | Role::Component(_) | Role::Module | Role::Constructor => Ty::Unknown,
            _ if let Some(result) = &def.result => self.evaluate(result, id).loosened(),
            Role::New | Role::Injected => {
                self.owner(id).map_or(Ty::Unknown, |class| Ty::Instance(class, Exactness::Exact))
            }
            _ => {
                let (hint, is_written) = self.read(id, |written, _| hint_of(written)).unwrap_or_default();
                match (self.evaluate(&hint, id), &def.role) {
                    (ty, Role::Value(_)) if self.is_reassigned(id) && !is_written => ty.of_place(),
                    (ty, Role::Value(_)) if !is_written => ty,
                    (Ty::Shape(fields), Role::Class(_)) => {
                        let declared = |ty: &Ty| {
                            if matches!(ty, Ty::Scalar | Ty::Token | Ty::List(_) | Ty::Text(None)) {
                                ty.clone()
                            } else {
                                ty.clone().of_place()
                            }
                        };
                        Ty::Shape(fields.iter().map(|(name, ty)| (*name, declared(ty))).collect())
                    }
                    (ty, _) => ty.loosened(),
                }
            }
        }
    }

    pub(crate) fn type_of(&self, referent: &Referent) -> Ty {
        match *referent {
            Referent::Def(id) if matches!(self[id].role, Role::Value(_) | Role::Part(..)) => self.declared(id),
            Referent::Def(id) if self[id].member().is_some_and(|member| member.kind == MemberKind::Getter) => {
                self.declared(id)
            }
            Referent::Field(id, name) => self.member_type(&self.declared(id), name),
            Referent::Foreign(ref chain) if LIBRARY.is_setting(chain) => Ty::Text(None),
            _ => Ty::Named(referent.clone()),
        }
    }

    /// The type of a hint that is written in a definition.
    pub(crate) fn evaluate(&self, hint: &Hint, within: DefId) -> Ty {
        let inner = |hint| self.evaluate(hint, within);
        let all = |hints: &[Hint]| hints.iter().map(|hint| self.evaluate(hint, within)).collect::<Vec<_>>();
        match hint {
            Hint::Unknown => Ty::Unknown,
            Hint::Both(parts) => {
                let mut named = all(parts).into_iter().filter(|part| !matches!(part, Ty::Shape(_)));
                match (named.next(), named.next()) {
                    (Some(Ty::Instance(id, _)), None) => Ty::Instance(id, Exactness::InPart),
                    _ => Ty::Unknown,
                }
            }
            Hint::Indexed(whole, key) => match inner(whole) {
                whole @ (Ty::Instance(..) | Ty::Shape(_)) => self.member_type(&whole, *key),
                _ => Ty::Unknown,
            },
            // What a library's function hands to its callback is the library's, as a transaction is.
            Hint::Parameter(of) => match &**of {
                Hint::Parameter(callback) if let Ty::Foreign(method) = inner(callback) => {
                    Ty::Foreign(Foreign { is_member: false, ..method })
                }
                _ => Ty::Unknown,
            },
            Hint::Holding(outer, _) => inner(outer),
            // The whole type would bring back what a lint starts from.
            Hint::Picked(whole, _) | Hint::Omitted(whole, _) if self.lacks_marks_of(hint, whole, within) => Ty::Unknown,
            Hint::Picked(whole, _) | Hint::Omitted(whole, _) => match inner(whole) {
                Ty::Instance(id, _)
                    if let Hint::Omitted(_, keys) = hint
                        && self.is_tag_among(id, keys) =>
                {
                    Ty::Instance(id, Exactness::WithoutTag)
                }
                Ty::Instance(id, _) => Ty::Instance(id, Exactness::InPart),
                other => other,
            },
            Hint::Nothing => Ty::Nothing,
            Hint::Scalar => Ty::Scalar,
            Hint::Text(text) => Ty::Text(*text),
            Hint::Value(name) => self.type_of(&self.value_named(within, *name)),
            Hint::Type(names) => match self[within].bound_of(names).map(inner) {
                Some(Ty::Instance(id, _)) => Ty::Instance(id, Exactness::InPart),
                _ => self.type_named(within, names),
            },
            Hint::Module(specifier) => self.type_of(&self.required(within, *specifier)),
            Hint::This => self.type_of_this(within),
            Hint::Member(whole, name) => self.member_type(&inner(whole), *name),
            Hint::Call(callee, given) => match &**callee {
                Hint::Member(receiver, name) => self.method_result_type(&inner(receiver), *name, &all(given)),
                _ => self.result_type(&inner(callee), &all(given)),
            },
            Hint::New(class, given) => self.result_type(&inner(class), &all(given)),
            Hint::List(item) => Ty::List(Arc::new(inner(item).loosened())),
            Hint::Map(value) => Ty::Map(Arc::new(inner(value).loosened())),
            Hint::Shape(fields) => {
                let field =
                    |ty| if matches!(ty, Ty::Text(Some(_)) | Ty::Nothing) { Ty::Unknown } else { Ty::loosened(ty) };
                Ty::Shape(fields.iter().map(|(name, hint)| (*name, field(inner(hint)))).collect())
            }
            Hint::Function(result) => Ty::Function(Arc::new(inner(result).loosened())),
            Hint::Either(hints) => all(hints).into_iter().reduce(Ty::or).unwrap_or_default(),
        }
    }

    pub(crate) fn type_of_this(&self, within: DefId) -> Ty {
        match (self.owner(within), self[within].member().map(|member| member.of)) {
            (Some(owner), Some(Holder::Class | Holder::Object)) => Ty::Named(Referent::Def(owner)),
            (Some(class), _) => Ty::Instance(class, Exactness::OrDerived),
            (None, _) if self[within].heritage().is_some() => Ty::Instance(within, Exactness::OrDerived),
            (None, _) => Ty::Unknown,
        }
    }

    fn type_named(&self, within: DefId, names: &[ruling_ir::Name]) -> Ty {
        match self.path(within, names, Namespace::Types) {
            Some(Referent::Def(id)) => match (&self[id].role, self[id].heritage()) {
                // An alias of something other than a literal is that thing.
                (Role::Type(heritage), _) if heritage.implements.is_empty() && self[id].members.is_empty() => {
                    match self.declared(id) {
                        Ty::Shape(_) => Ty::Instance(id, Exactness::OrDerived),
                        other => other,
                    }
                }
                (_, Some(_)) => Ty::Instance(id, Exactness::OrDerived),
                _ => Ty::Unknown,
            },
            Some(Referent::Foreign(chain)) => {
                Ty::Foreign(Foreign { chain, source: Source::Declared, is_member: false })
            }
            None if LIBRARY.is_global_type(&names[0]) => {
                let chain = Chain::start(names[0], Origin::Package);
                Ty::Foreign(Foreign { chain, source: Source::Declared, is_member: false })
            }
            _ if LIBRARY.is_element_type(&names[0]) => Ty::Element,
            _ => Ty::Unknown,
        }
    }
}

/// Also says whether it is an annotation.
pub(super) fn hint_of(written: Written) -> (Hint, bool) {
    let inferred = match written {
        Written::Function(function) => Hint::of_result(function),
        Written::Value(Some(annotation), _) => return (Hint::of_type(annotation), true),
        Written::Value(None, value) => value.map_or(Hint::Unknown, Hint::of_name),
        Written::Class(class) => Hint::of_fields(class),
        Written::Statements([statement]) => match statement.as_declaration() {
            Some(Declaration::TSInterfaceDeclaration(interface)) => Hint::of_signatures(&interface.body.body),
            Some(Declaration::TSTypeAliasDeclaration(alias)) => match &alias.type_annotation {
                TSType::TSIntersectionType(all) => {
                    let literal = all.types.iter().find(|part| matches!(part, TSType::TSTypeLiteral(_)));
                    literal.map_or(Hint::Unknown, Hint::of_type)
                }
                other => Hint::of_type(other),
            },
            _ => Hint::Unknown,
        },
        Written::Statements(_) => Hint::Unknown,
    };
    (inferred, false)
}
