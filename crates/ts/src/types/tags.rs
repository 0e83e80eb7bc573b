//! Which kind of record a type stands for, or a function tests for, as `{ type: "saved" }` does.

use oxc_ast::ast::*;
use ruling_ir::{Name, Tag};

use super::{Exactness, Hint, Ty};
use crate::library::{Generic, LIBRARY};
use crate::outline::Role;
use crate::program::{DefId, Program, Referent, Written};
use crate::syntax::{Callable, key_name, member_parts, string_value};

/// A longer function does more than test a tag, and is not parsed to see.
const MAX_GUARD_BYTES: usize = 512;

/// What a name means, unless it is a variable of the code around it.
type Outside<'o> = &'o dyn Fn(&Expression) -> Option<Referent>;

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
                // With one parameter and one statement, it declares no other name.
                let outside = |name: &Expression| {
                    let name =
                        name.get_identifier_reference().filter(|_| function.parameters().parameters_count() == 1)?;
                    Some(self.value_named(id, name.name.as_str().into()))
                };
                self.tag_tested_in(function, id, &outside)
            })?
        })
    }

    pub(crate) fn tag_tested_in(&self, function: Callable, within: DefId, outside: Outside) -> Option<Tag> {
        let parameter = &function.parameters().items.first()?.pattern;
        let compared = |one: &BinaryExpression| {
            Some(Tag::new(
                LIBRARY.tag_key(&key_read(&one.left, parameter)?)?,
                &self.constant_text(&one.right, outside)?,
            ))
        };
        let tested = only_result(function).and_then(|test| equalities_required(test).into_iter().find_map(compared));
        tested.or_else(|| self.tag_promised(within, function.return_type()?, &parameter.get_identifier_name()?))
    }

    /// Of a literal, a constant, or a member of an enum or of a table.
    pub(crate) fn constant_text<'a>(&self, constant: &'a Expression<'a>, outside: Outside) -> Option<Name> {
        let named = || match member_parts(constant) {
            Some((whole, name, _)) => {
                let whole = outside(whole)?;
                self.constant(&whole, name).or_else(|| self.type_of(&self.named_member(&whole, name)?).literal())
            }
            None => self.type_of(&outside(constant)?).literal(),
        };
        string_value(constant).map(Name::from).or_else(named)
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

/// The comparisons that must all hold for a test to hold.
fn equalities_required<'a>(test: &'a Expression<'a>) -> Vec<&'a BinaryExpression<'a>> {
    let (mut pending, mut found) = (vec![test], Vec::new());
    while let Some(test) = pending.pop() {
        match test.get_inner_expression() {
            Expression::LogicalExpression(both) if both.operator == LogicalOperator::And => {
                pending.extend([&both.left, &both.right]);
            }
            Expression::BinaryExpression(one)
                if matches!(one.operator, BinaryOperator::StrictEquality | BinaryOperator::Equality) =>
            {
                found.push(&**one);
            }
            _ => {}
        }
    }
    found
}

/// Which field of a parameter an expression is.
fn key_read<'a>(read: &'a Expression<'a>, parameter: &BindingPattern) -> Option<Name> {
    let BindingPattern::ObjectPattern(fields) = parameter else {
        let (object, key, _) = member_parts(read)?;
        return object.is_specific_id(&parameter.get_identifier_name()?).then_some(key);
    };
    let is_read = |field: &&BindingProperty| match &field.value {
        BindingPattern::BindingIdentifier(id) => read.is_specific_id(&id.name),
        _ => false,
    };
    key_name(&fields.properties.iter().find(is_read)?.key)
}
