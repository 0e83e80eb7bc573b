//! The keys of a JSON column: the fields of the type that it is declared to hold, however deep, and those of its default.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_sql::{Key, Name, ValueKind};
use rustc_hash::FxHashSet;

use super::constants::{Constants, argument, chain, properties};
use crate::program::{DefId, Namespace, Written};
use crate::syntax::key_name;
use crate::types::Hint;

const MAX_DEPTH: usize = 32;
const MAX_TYPES: usize = 256;

pub(super) fn of_type<'a>(constants: &Constants<'_, 'a>, declared: &'a TSType<'a>) -> Vec<Key> {
    let mut keys = Keys::default();
    keys.ty(constants, declared, MAX_DEPTH);
    keys.found
}

pub(super) fn of_value<'a>(constants: &Constants<'_, 'a>, value: &'a Expression<'a>) -> Vec<Key> {
    let mut keys = Keys::default();
    keys.value(constants, value, MAX_DEPTH);
    keys.found
}

pub(super) fn kind_of(declared: &TSType) -> ValueKind {
    match declared {
        TSType::TSNumberKeyword(_) | TSType::TSBigIntKeyword(_) => ValueKind::Number,
        TSType::TSBooleanKeyword(_) => ValueKind::Boolean,
        TSType::TSStringKeyword(_) => ValueKind::Text,
        TSType::TSLiteralType(one) if matches!(one.literal, TSLiteral::StringLiteral(_)) => ValueKind::Text,
        TSType::TSUnionType(union) => {
            union.types.iter().map(kind_of).find(|&kind| kind != ValueKind::Unknown).unwrap_or(ValueKind::Unknown)
        }
        TSType::TSTypeReference(named) => match Hint::of_type_name(&named.type_name) {
            Hint::Type(names) if names == ["Date"] => ValueKind::Time,
            Hint::Type(names) if names == ["Array"] || names == ["Record"] => ValueKind::Other,
            _ => ValueKind::Unknown,
        },
        TSType::TSArrayType(_) | TSType::TSTupleType(_) | TSType::TSTypeLiteral(_) | TSType::TSTypeOperatorType(_) => {
            ValueKind::Other
        }
        _ => ValueKind::Unknown,
    }
}

#[derive(Default)]
struct Keys {
    found: Vec<Key>,
    seen: FxHashSet<DefId>,
}

impl Keys {
    fn add(&mut self, constants: &Constants, key: &PropertyKey, kind: ValueKind) {
        self.found.extend(
            key_name(key)
                .map(|name| Key { name: Name { text: name.to_string(), at: constants.place(key.span()) }, kind }),
        );
    }

    fn ty<'a>(&mut self, constants: &Constants<'_, 'a>, declared: &'a TSType<'a>, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        match declared {
            TSType::TSTypeLiteral(literal) => self.signatures(constants, &literal.members, depth),
            TSType::TSArrayType(list) => self.ty(constants, &list.element_type, depth),
            TSType::TSTypeOperatorType(marked) if marked.operator == TSTypeOperatorOperator::Readonly => {
                self.ty(constants, &marked.type_annotation, depth)
            }
            TSType::TSUnionType(all) => all.types.iter().for_each(|one| self.ty(constants, one, depth)),
            TSType::TSIntersectionType(all) => all.types.iter().for_each(|one| self.ty(constants, one, depth)),
            TSType::TSTypeQuery(query) if let Some(name) = query.expr_name.as_ts_type_name() => {
                self.named(constants, name, Namespace::Values, depth)
            }
            TSType::TSTypeReference(reference) => {
                let (before, given) =
                    (self.found.len(), reference.type_arguments.as_ref().map_or(&[][..], |given| &given.params));
                self.named(constants, &reference.type_name, Namespace::Types, depth);
                given.iter().for_each(|one| self.ty(constants, one, depth));
                let (written, listed) = (
                    constants.place(reference.type_name.span()),
                    given.get(1).map(|listed| constants.place(listed.span())),
                );
                let is_listed = |key: &Key| {
                    listed.iter().flat_map(|listed| listed.text().split(['"', '\''])).any(|name| name == key.name.text)
                };
                match written.text() {
                    "Omit" => self.found.extract_if(before.., |key| is_listed(key)).for_each(drop),
                    "Pick" => self.found.extract_if(before.., |key| !is_listed(key)).for_each(drop),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn signatures<'a>(&mut self, constants: &Constants<'_, 'a>, members: &'a [TSSignature<'a>], depth: usize) {
        for member in members {
            match member {
                TSSignature::TSPropertySignature(field) => {
                    self.field(constants, &field.key, field.type_annotation.as_deref(), depth)
                }
                TSSignature::TSIndexSignature(any) => self.ty(constants, &any.type_annotation.type_annotation, depth),
                _ => {}
            }
        }
    }

    fn field<'a>(
        &mut self,
        constants: &Constants<'_, 'a>,
        key: &PropertyKey,
        declared: Option<&'a TSTypeAnnotation<'a>>,
        depth: usize,
    ) {
        let (declared, at) = (declared.map(|declared| &declared.type_annotation), self.found.len());
        self.add(constants, key, declared.map_or(ValueKind::Unknown, kind_of));
        declared.into_iter().for_each(|declared| self.ty(constants, declared, depth));
        // A type that has fields is no number.
        if self.found.len() > at + 1 {
            self.found[at].kind = ValueKind::Other;
        }
    }

    fn named(&mut self, constants: &Constants, name: &TSTypeName, namespace: Namespace, depth: usize) {
        let Hint::Type(names) = Hint::of_type_name(name) else { return };
        let def = constants.program.path(constants.module, &names, namespace).and_then(|found| found.def());
        def.into_iter().for_each(|def| self.definition(constants, def, depth));
    }

    fn definition(&mut self, outer: &Constants, def: DefId, depth: usize) {
        if self.seen.len() > MAX_TYPES || !self.seen.insert(def) {
            return;
        }
        outer.program.read(def, |written, slice| {
            let constants = &Constants::new(outer.program, def, Some(slice));
            match written {
                Written::Statements([Statement::TSTypeAliasDeclaration(alias)]) => {
                    self.ty(constants, &alias.type_annotation, depth)
                }
                Written::Statements([Statement::TSInterfaceDeclaration(interface)]) => {
                    interface
                        .extends
                        .iter()
                        .for_each(|base| self.named(constants, &base.type_name, Namespace::Types, depth));
                    self.signatures(constants, &interface.body.body, depth);
                }
                Written::Class(class) => {
                    let fields = class.body.body.iter().filter_map(|one| {
                        if let ClassElement::PropertyDefinition(field) = one { Some(field) } else { None }
                    });
                    fields.for_each(|field| self.field(constants, &field.key, field.type_annotation.as_deref(), depth));
                }
                Written::Value(_, Some(value)) => self.value(constants, value, depth),
                _ => {}
            }
        });
    }

    /// A literal, or a validator such as `z.object({ .. })`.
    fn value<'a>(&mut self, constants: &Constants<'_, 'a>, value: &'a Expression<'a>, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        match constants.value(value) {
            Expression::CallExpression(call) => {
                let calls = chain(call);
                let receiver = calls[0].1.callee.get_member_expr().map(|member| member.object());
                let inner = calls
                    .iter()
                    .filter(|one| !matches!(one.0, "omit" | "pick" | "refine" | "meta"))
                    .flat_map(|one| argument(one.1, 0).into_iter().chain(argument(one.1, 1)));
                receiver.into_iter().chain(inner).for_each(|inner| self.value(constants, inner, depth / 2));
            }
            Expression::Identifier(name) => {
                let def = constants.program.value_named(constants.module, name.name.as_str().into()).def();
                def.into_iter().for_each(|def| self.definition(constants, def, depth));
            }
            Expression::ArrayExpression(list) => list
                .elements
                .iter()
                .filter_map(|one| one.as_expression())
                .for_each(|one| self.value(constants, one, depth / 2)),
            text @ (Expression::StringLiteral(_)
            | Expression::TemplateLiteral(_)
            | Expression::TaggedTemplateExpression(_)) => {
                self.found.extend(ruling_sql::keys_in_json(&constants.place(text.span())));
            }
            object => {
                for field in properties(object) {
                    let kind = match &field.value {
                        Expression::NumericLiteral(_) => ValueKind::Number,
                        Expression::BooleanLiteral(_) => ValueKind::Boolean,
                        Expression::StringLiteral(_) => ValueKind::Text,
                        Expression::ObjectExpression(_) | Expression::ArrayExpression(_) => ValueKind::Other,
                        Expression::CallExpression(call) if matches!(chain(call)[0].0, "object" | "record") => {
                            ValueKind::Other
                        }
                        Expression::CallExpression(call) => ValueKind::of_type(chain(call)[0].0),
                        _ => ValueKind::Unknown,
                    };
                    self.add(constants, &field.key, kind);
                    self.value(constants, &field.value, depth / 2);
                }
            }
        }
    }
}
