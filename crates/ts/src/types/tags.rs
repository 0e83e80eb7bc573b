//! Which kind of record a type stands for, or a function tests for, as `{ type: "saved" }` does.

use oxc_ast::ast::*;
use ruling_ir::{Name, Tag};

use super::{Exactness, Hint, Ty};
use crate::library::{Generic, LIBRARY};
use crate::outline::Role;
use crate::program::{DefId, Program, Written};
use crate::syntax::{Callable, key_name, member_parts, string_value};

/// A longer function does more than test a tag, and is not parsed to see.
const MAX_GUARD_BYTES: usize = 512;

impl Program {
    /// That of the record which has this field, if its type allows only one.
    pub(crate) fn tag_around(&self, whole: &Ty, field: Name) -> Option<Tag> {
        let &Ty::Instance(id, Exactness::Exact | Exactness::OrDerived) = whole else { return None };
        // A wrapper is seen through, and its own fields are not the record's.
        self.tag_of_type(id).filter(|_| self.field_type(id, field).is_some())
    }

    pub(super) fn is_tag_among(&self, id: DefId, keys: &[Name]) -> bool {
        let mut keys = keys.iter().filter_map(|key| LIBRARY.tag_key(key));
        self.tag_of_type(id).is_some_and(|tag| keys.any(|key| tag.has_key(key)))
    }

    /// Whether a spread of such a value leaves this tag as it is.
    pub(crate) fn lacks_key_of(&self, spread: &Ty, tag: Tag) -> bool {
        let &Ty::Instance(id, Exactness::WithoutTag) = spread else { return false };
        self.tag_of_type(id).is_some_and(|own| own == tag || own.rules_out(tag))
    }

    fn tag_of_type(&self, id: DefId) -> Option<Tag> {
        matches!(self[id].role, Role::Type(_)).then_some(())?;
        self.types.tags.get_or(id, || {
            let Ty::Shape(fields) = self.declared(id) else { return None };
            fields.iter().find(|field| LIBRARY.tag_key(&field.0).is_some())?;
            self.read(id, |written, _| {
                let Written::Statements([statement]) = written else { return None };
                match statement.as_declaration()? {
                    Declaration::TSInterfaceDeclaration(interface) => tag_among(&interface.body.body),
                    Declaration::TSTypeAliasDeclaration(alias) => tag_written(&alias.type_annotation),
                    _ => None,
                }
            })?
        })
    }

    /// The tag that a function's first argument has whenever the function holds for it.
    pub(crate) fn tag_tested_by(&self, id: DefId) -> Option<Tag> {
        (self[id].is_function() && self.text(id).len() <= MAX_GUARD_BYTES).then_some(())?;
        self.types.tags.get_or(id, || {
            self.read(id, |written, _| {
                let Written::Function(function) = written else { return None };
                self.tag_tested_in(function, id)
            })?
        })
    }

    pub(crate) fn tag_tested_in(&self, function: Callable, within: DefId) -> Option<Tag> {
        let parameter = function.parameters().items.first()?.pattern.get_identifier_name()?;
        let tested = only_result(function).and_then(|test| tag_required(test, &parameter));
        tested.or_else(|| self.tag_promised(within, function.return_type()?, &parameter))
    }

    /// By a predicate such as `tab is ChatTab`.
    fn tag_promised(&self, within: DefId, result: &TSType, parameter: &str) -> Option<Tag> {
        let TSType::TSTypePredicate(predicate) = result else { return None };
        let is_of_it =
            matches!(&predicate.parameter_name, TSTypePredicateName::Identifier(name) if name.name == parameter);
        let promised = &predicate.type_annotation.as_ref().filter(|_| is_of_it && !predicate.asserts)?.type_annotation;
        tag_written(promised).or_else(|| match self.evaluate(&Hint::of_type(promised), within) {
            Ty::Instance(id, Exactness::OrDerived) => self.tag_of_type(id),
            _ => None,
        })
    }
}

fn tag_written(ty: &TSType) -> Option<Tag> {
    match ty {
        TSType::TSTypeLiteral(literal) => tag_among(&literal.members),
        TSType::TSIntersectionType(all) => all.types.iter().find_map(tag_written),
        TSType::TSTypeReference(named)
            if let Hint::Type(names) = Hint::of_type_name(&named.type_name)
                && LIBRARY.generic(&names) == Some(Generic::Extract) =>
        {
            tag_written(named.type_arguments.as_ref()?.params.get(1)?)
        }
        _ => None,
    }
}

fn tag_among(members: &[TSSignature]) -> Option<Tag> {
    let constant = |member: &TSSignature| {
        let TSSignature::TSPropertySignature(field) = member else { return None };
        let TSType::TSLiteralType(one) = &field.type_annotation.as_ref()?.type_annotation else { return None };
        let TSLiteral::StringLiteral(text) = &one.literal else { return None };
        let key = LIBRARY.tag_key(&key_name(&field.key)?)?;
        Some((key, Tag::new(key, &text.value)))
    };
    members.iter().filter_map(constant).min_by_key(|one| one.0).map(|one| one.1)
}

fn only_result<'a>(function: Callable<'a>) -> Option<&'a Expression<'a>> {
    match function.statements() {
        [Statement::ReturnStatement(only)] => only.argument.as_ref(),
        _ => function.expression(),
    }
}

fn tag_required<'a>(test: &'a Expression<'a>, parameter: &str) -> Option<Tag> {
    let compared = |one: &'a BinaryExpression<'a>| {
        matches!(one.operator, BinaryOperator::StrictEquality | BinaryOperator::Equality).then_some(())?;
        let (_, key, _) = member_parts(&one.left).filter(|parts| parts.0.is_specific_id(parameter))?;
        Some(Tag::new(LIBRARY.tag_key(&key)?, string_value(&one.right)?))
    };
    let mut pending = vec![test];
    while let Some(test) = pending.pop() {
        match test.get_inner_expression() {
            Expression::LogicalExpression(both) if both.operator == LogicalOperator::And => {
                pending.extend([&both.left, &both.right]);
            }
            Expression::BinaryExpression(one) if let Some(tag) = compared(one) => return Some(tag),
            _ => {}
        }
    }
    None
}
