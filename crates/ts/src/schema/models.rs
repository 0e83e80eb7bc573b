//! Models: Drizzle's tables and TypeORM's entities. Each says what a table is now, and not how it came to be.

use heck::ToSnakeCase;
use oxc_ast::ast::*;
use oxc_span::GetSpan;
use ruling_sql::{Change, Column, Creation, Evidence, Name, TableKind, TableName, ValueKind};

use super::columns::table_named;
use super::constants::{Constants, argument, chain, field, properties};
use super::known::Known;
use super::reader::Reader;
use super::{NAMES, ends_in, keys};
use crate::program::{Namespace, Written};
use crate::syntax::{Callable, key_name, member_parts};

/// How deep shared columns and base classes are followed.
const MAX_DEPTH: usize = 8;

impl<'a> Reader<'_, 'a> {
    fn add_model(&mut self, kind: TableKind, name: Name, columns: Vec<Column>) {
        self.leads += 1;
        self.found
            .models
            .push(Change::Create(Box::new(Creation { columns, ..Creation::new(kind, TableName::new(None, name)) })));
    }

    /// False if the call declares none.
    pub(super) fn model(&mut self, call: &'a CallExpression<'a>) -> bool {
        let calls = chain(call);
        let (function, first) = calls[0];
        let (kind, listed) = match calls[calls.len() - 1].0 {
            last if ends_in(last, &NAMES.models) => (TableKind::Table, argument(call, 1)),
            "as" if !function.starts_with("create") && ends_in(function, &NAMES.materialized_views) => {
                (TableKind::MaterializedView, argument(first, 1).or_else(|| selected(argument(call, 0)?)))
            }
            last if ends_in(last, &NAMES.sequences) && last.starts_with("pg") => (TableKind::Sequence, None),
            _ => return false,
        };
        let columns = listed.map(|listed| built_columns(&self.constants, listed, MAX_DEPTH)).unwrap_or_default();
        let is_model = kind != TableKind::Table || columns.iter().any(|column| column.kind != ValueKind::Unknown);
        let named = argument(if kind == TableKind::Table { call } else { first }, 0).filter(|_| is_model);
        let name = match named.map(|named| self.constants.known(named)) {
            Some(Known::Text(name)) => Some(name),
            Some(other @ (Known::Unknown(_) | Known::Partial(_))) if self.constants.file_text().contains("drizzle") => {
                self.note_unnamed(&other, call.span);
                table_named(&other).map(|table| table.name)
            }
            _ => None,
        };
        name.map(|name| self.add_model(kind, name, columns)).is_some()
    }

    pub(super) fn entity(&mut self, class: &'a Class<'a>) {
        let (Some(entity), Some(id)) = (decorator(&class.decorators, &NAMES.entities), &class.id) else { return };
        let given = argument(entity, 0).map(|given| self.constants.value(given));
        let stored = given
            .and_then(|given| self.constants.name(field(given, "name").or(field(given, "tableName")).unwrap_or(given)));
        let name = Name {
            text: stored.map_or_else(|| id.name.to_snake_case(), |name| name.text),
            at: self.constants.place(id.span),
        };
        self.add_model(TableKind::Table, name, decorated_columns(&self.constants, class, MAX_DEPTH));
    }

    pub(super) fn entity_schema(&mut self, options: &'a Expression<'a>) {
        let name = field(options, "tableName").or(field(options, "name")).and_then(|name| self.constants.name(name));
        let listed =
            field(options, "columns").into_iter().flat_map(|columns| properties(self.constants.value(columns)));
        let columns = listed.filter_map(|one| described(&self.constants, &one.key, &[&one.value], None)).collect();
        name.into_iter().zip([columns]).for_each(|(name, columns)| self.add_model(TableKind::Table, name, columns));
    }
}

/// The object that a view's query selects.
fn selected<'a>(query: &'a Expression<'a>) -> Option<&'a Expression<'a>> {
    let Expression::CallExpression(call) = Callable::of(query).map_or(Some(query), Callable::expression)? else {
        return None;
    };
    argument(chain(call).into_iter().find(|one| one.0.starts_with("select"))?.1, 0)
}

/// The name in code is where the finding goes, and both names are judged.
fn column<'a>(
    constants: &Constants<'_, 'a>,
    key: &PropertyKey,
    stored: Option<&'a Expression<'a>>,
    kind: ValueKind,
) -> Option<Column> {
    let (in_code, at) = (key_name(key)?.to_string(), constants.place(key.span()));
    let text = stored.and_then(|name| constants.name(name)).map_or_else(|| in_code.clone(), |name| name.text);
    Some(Column { name_in_code: Some(in_code), ..Column::new(Name { text, at }, kind) })
}

/// An object of chains such as `integer("name").notNull()`, or a function that gives one.
fn built_columns<'a>(constants: &Constants<'_, 'a>, listed: &'a Expression<'a>, depth: usize) -> Vec<Column> {
    let listed = match listed.get_inner_expression() {
        Expression::CallExpression(call) => &call.callee,
        other => other,
    };
    constants
        .anywhere(listed, &|constants, listed| columns_in(constants, listed, depth.checked_sub(1)?))
        .unwrap_or_default()
}

fn columns_in<'a>(constants: &Constants<'_, 'a>, listed: &'a Expression<'a>, depth: usize) -> Option<Vec<Column>> {
    let returned = |function: Callable<'a>| {
        let statement = function.statements().iter().find_map(|one| {
            if let Statement::ReturnStatement(returned) = one { returned.argument.as_ref() } else { None }
        });
        function.expression().or(statement)
    };
    let Expression::ObjectExpression(object) =
        Callable::of(listed).map_or(Some(listed), returned)?.get_inner_expression()
    else {
        return None;
    };
    let columns = object.properties.iter().flat_map(|written| match written {
        ObjectPropertyKind::SpreadProperty(shared) => built_columns(constants, &shared.argument, depth),
        ObjectPropertyKind::ObjectProperty(one) => Vec::from_iter(built_column(constants, one)),
    });
    Some(columns.collect())
}

fn built_column<'a>(constants: &Constants<'_, 'a>, written: &'a ObjectProperty<'a>) -> Option<Column> {
    let Expression::CallExpression(call) = constants.value(&written.value) else {
        return column(constants, &written.key, None, ValueKind::Unknown);
    };
    let calls = chain(call);
    let (ty, first) = calls[0];
    // SQLite has few types, and a mode says what one of them holds.
    let mode = first.arguments.iter().find_map(|options| constants.name(field(options.as_expression()?, "mode")?));
    let kind = mode
        .filter(|_| matches!(ty, "integer" | "int" | "text" | "blob"))
        .map_or(ValueKind::of_type(ty), |mode| ValueKind::of_type(&mode.text));
    let mut column = column(
        constants,
        &written.key,
        argument(first, 0),
        if calls.iter().any(|one| one.0 == "array") { ValueKind::Other } else { kind },
    )?;
    column.sql_type = built_type(constants, &calls).map(|text| Evidence { text, at: column.name.at.clone() });
    for (name, call) in calls {
        let declared = call.type_arguments.as_ref().and_then(|given| given.params.first()).filter(|_| name == "$type");
        column.keys.extend(declared.map(|declared| keys::of_type(constants, declared)).unwrap_or_default());
        column.keys.extend(
            argument(call, 0)
                .filter(|_| name == "default")
                .map(|default| keys::of_value(constants, default))
                .unwrap_or_default(),
        );
    }
    Some(column)
}

/// A library's builder is named as its type in SQL is. One of the project's may give any.
fn built_type<'a>(constants: &Constants<'_, 'a>, calls: &[(&str, &'a CallExpression<'a>)]) -> Option<String> {
    let (name, first) = calls[0];
    let path: Vec<_> = match member_parts(&first.callee) {
        Some((object, member, _)) => vec![object.get_identifier_reference()?.name.as_str().into(), member],
        None => vec![name.into()],
    };
    let mut ty = name.to_snake_case().replace('_', " ");
    let is_own =
        constants.program.path(constants.module, &path, Namespace::Values).is_some_and(|one| one.def().is_some());
    if is_own || constants.declared.contains_key(path[0].as_str()) || ValueKind::of_type(&ty) == ValueKind::Unknown {
        return None;
    }
    let given = first.arguments.iter().map(|one| Some(constants.value(one.as_expression()?)));
    for options in given.collect::<Option<Vec<_>>>()?.into_iter().filter(|one| constants.name(one).is_none()) {
        let Expression::ObjectExpression(literal) = options else { return None };
        literal.properties.iter().all(|one| !one.is_spread()).then_some(())?;
        for (option, words) in &NAMES.type_options {
            match field(options, option).map(|value| constants.value(value)) {
                Some(Expression::BooleanLiteral(is_set)) if is_set.value => ty = format!("{ty} {words}"),
                Some(Expression::BooleanLiteral(_)) | None => {}
                Some(_) => return None,
            }
        }
    }
    Some(if calls.iter().any(|one| one.0 == "array") { ty + "[]" } else { ty })
}

fn decorator<'a>(all: &'a [Decorator<'a>], endings: &[String]) -> Option<&'a CallExpression<'a>> {
    let calls = all
        .iter()
        .filter_map(|one| if let Expression::CallExpression(call) = &one.expression { Some(&**call) } else { None });
    calls
        .into_iter()
        .find(|call| call.callee_name().is_some_and(|name| ends_in(name, endings) && !ends_in(name, &NAMES.not_stored)))
}

fn decorated_columns<'a>(constants: &Constants<'_, 'a>, class: &'a Class<'a>, depth: usize) -> Vec<Column> {
    let of_class = |named: &Expression| {
        let def = constants
            .program
            .value_named(constants.module, named.get_identifier_reference()?.name.as_str().into())
            .def()?;
        constants.program.read(def, |written, slice| {
            let Written::Class(class) = written else { return None };
            Some(decorated_columns(&Constants::new(constants.program, def, Some(slice)), class, depth.checked_sub(1)?))
        })?
    };
    let mut columns = class.heritage_expression().and_then(of_class).unwrap_or_default();
    for element in &class.body.body {
        let ClassElement::PropertyDefinition(stored) = element else { continue };
        let Some(call) = decorator(&stored.decorators, &NAMES.columns) else { continue };
        let options: Vec<_> = call.arguments.iter().filter_map(Argument::as_expression).collect();
        match options.first().and_then(|first| of_class(Callable::of(first)?.expression()?)) {
            Some(embedded) => columns.extend(embedded),
            None => columns.extend(described(
                constants,
                &stored.key,
                &options,
                stored.type_annotation.as_ref().map(|written| &written.type_annotation),
            )),
        }
    }
    columns
}

/// `options` are a type's name, an object of options, or both.
fn described<'a>(
    constants: &Constants<'_, 'a>,
    key: &PropertyKey,
    options: &[&'a Expression<'a>],
    declared: Option<&'a TSType<'a>>,
) -> Option<Column> {
    let option = |name| options.iter().find_map(|options| field(constants.value(options), name));
    let written = option("type").or(options.first().copied().filter(|first| first.is_string_literal()));
    let ty = written.map(|ty| ValueKind::of_type(constants.place(ty.span()).text()));
    let kind =
        ty.filter(|&kind| kind != ValueKind::Unknown).or(declared.map(keys::kind_of)).unwrap_or(ValueKind::Unknown);
    let mut column = column(constants, key, option("name").or(option("fieldName")), kind)?;
    column.sql_type =
        written.and_then(|ty| Column::of_sql_type(column.name.clone(), &constants.name(ty)?.text).sql_type);
    column.comment =
        option("comment").and_then(|text| constants.name(text)).map(|Name { text, at }| Evidence { text, at });
    if kind == ValueKind::Json {
        column.keys.extend(declared.map(|declared| keys::of_type(constants, declared)).unwrap_or_default());
        column.keys.extend(option("default").map(|default| keys::of_value(constants, default)).unwrap_or_default());
    }
    Some(column)
}
