//! The calls that build a migration.

use oxc_ast::ast::{Argument, CallExpression, Expression};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;
use ruling_sql::{Change, Column, ColumnChange, Creation, Evidence, Name, TableKind, TableName, ValueKind};
use serde::Deserialize;

use super::NAMES;
use super::constants::{argument, chain, field, properties};
use super::reader::Reader;
use crate::syntax::{Callable, key_name};

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Action {
    Create,
    Alter,
    Drop,
    Rename,
    AddColumn,
    DropColumn,
    RenameColumn,
    ChangeColumn,
    Comment,
    Temporary,
    Other,
}

/// Whether a chain of calls builds a table that is not kept.
pub(super) fn is_temporary<'a>(call: &'a CallExpression<'a>) -> bool {
    chain(call).iter().any(|one| NAMES.methods.get(one.0) == Some(&Action::Temporary))
}

impl<'a> Reader<'_, 'a> {
    /// False if its arguments are still to be read.
    pub(super) fn builder_call(&mut self, call: &'a CallExpression<'a>) -> bool {
        let (calls, given) =
            (chain(call), call.arguments.iter().filter_map(Argument::as_expression).collect::<Vec<_>>());
        let (method, first) =
            (calls[calls.len() - 1].0, calls[0].1.callee.get_member_expr().map(|member| member.object()));
        let builder = self
            .builders
            .iter()
            .rev()
            .find(|builder| first.is_some_and(|first| first.is_specific_id(builder.0)))
            .map(|builder| builder.1.clone());
        let action = NAMES.methods.get(method).copied().filter(|_| first.is_some() || calls.len() > 1);
        let opens = |one: &&(&str, &CallExpression)| {
            matches!(NAMES.methods.get(one.0), Some(Action::Create | Action::Alter)) && one.1.arguments.len() == 1
        };
        let in_chain =
            calls[..calls.len() - 1].iter().rfind(opens).and_then(|opened| self.table(argument(opened.1, 0)?));
        match (action, builder.clone().or(in_chain)) {
            (Some(Action::Comment), Some(table)) => self.comment(&table, &calls),
            (Some(action @ (Action::Create | Action::Alter | Action::Drop)), _) | (Some(action), None) => {
                let Some((table, rest)) =
                    given.split_first().and_then(|(table, rest)| Some((self.table(table)?, rest)))
                else {
                    return false;
                };
                return self.act(action, table, given[0], rest, method.ends_with("IfNotExists"));
            }
            (Some(action), Some(table)) => _ = self.act(action, table, &call.callee, &given, false),
            // Knex names a column's type by the method.
            (None, Some(table)) if builder.is_some() && calls.len() == 1 && !method.starts_with("drop") => {
                let kind = if method.to_lowercase().ends_with("increments") {
                    ValueKind::Number
                } else {
                    ValueKind::of_type(method)
                };
                let column =
                    given.first().and_then(|name| self.constants.name(name)).map(|name| Column::new(name, kind));
                column.into_iter().for_each(|column| self.change(Change::column(&table, ColumnChange::Add(column))));
            }
            (None, Some(table)) if builder.is_some() && method == "defaultTo" => self.json_default(&table, &calls),
            _ => {}
        }
        false
    }

    /// `named_by` is the argument that names the table, which may list its columns too.
    fn act(
        &mut self,
        action: Action,
        table: TableName,
        named_by: &'a Expression<'a>,
        given: &[&'a Expression<'a>],
        if_not_exists: bool,
    ) -> bool {
        let name = |index: usize| self.named(given.get(index)?);
        let of_column = |change| Change::column(&table, change);
        let changes: Vec<_> = match action {
            Action::Create | Action::Alter => {
                let listed = field(self.constants.value(named_by), "columns").or(given.first().copied());
                let columns = listed.map(|listed| self.columns(listed, None)).unwrap_or_default();
                if action == Action::Create {
                    self.change(Change::Create(Box::new(Creation {
                        columns,
                        if_not_exists,
                        ..Creation::new(TableKind::Table, table.clone())
                    })));
                }
                return given.first().is_some_and(|build| self.build(table, build));
            }
            Action::Drop => vec![Change::Drop(table.clone())],
            Action::Rename => Vec::from_iter(
                given.first().and_then(|to| self.table(to)).map(|to| Change::Rename { from: table.clone(), to }),
            ),
            Action::AddColumn => given
                .first()
                .map(|first| self.columns(first, given.get(1).copied()))
                .into_iter()
                .flatten()
                .map(ColumnChange::Add)
                .map(of_column)
                .collect(),
            Action::DropColumn => given
                .iter()
                .flat_map(|one| self.columns(one, None))
                .map(|column| of_column(ColumnChange::Drop(column.name.text)))
                .collect(),
            Action::RenameColumn | Action::ChangeColumn => Vec::from_iter(
                name(0).zip(name(1)).map(|(from, to)| of_column(ColumnChange::Rename { from: from.text, to })),
            ),
            Action::Comment | Action::Temporary | Action::Other => Vec::new(),
        };
        changes.into_iter().for_each(|change| self.change(change));
        false
    }

    /// Reads a callback with its parameter as the table's builder.
    fn build(&mut self, table: TableName, callback: &'a Expression<'a>) -> bool {
        let Some(function) = Callable::of(self.constants.value(callback)) else { return false };
        let (count, builder) = (
            self.builders.len(),
            function.parameters().items.first().and_then(|first| first.pattern.get_identifier_name()),
        );
        self.builders.extend(builder.map(|name| (name.as_str(), table)));
        function.statements().iter().for_each(|statement| self.visit_statement(statement));
        function.expression().into_iter().for_each(|value| self.visit_expression(value));
        self.builders.truncate(count);
        true
    }

    /// A name, or an object that has one.
    fn named(&self, written: &'a Expression<'a>) -> Option<Name> {
        self.constants.name(field(self.constants.value(written), "name").unwrap_or(written))
    }

    fn table(&self, written: &'a Expression<'a>) -> Option<TableName> {
        let fetched = match self.constants.value(written) {
            Expression::AwaitExpression(awaited) if let Expression::CallExpression(call) = &awaited.argument => {
                argument(call, 0)
            }
            _ => None,
        };
        let Name { text, at } = self.named(fetched.unwrap_or(written))?;
        let (schema, name) = text.rsplit_once('.').map_or((None, text.as_str()), |(schema, name)| (Some(schema), name));
        Some(TableName::new(schema, Name { text: name.to_owned(), at }))
    }

    /// A name and its type, a description, a list of those, or an object with a description under each name.
    fn columns(&self, written: &'a Expression<'a>, ty: Option<&'a Expression<'a>>) -> Vec<Column> {
        let described = |name, description: Option<&'a Expression<'a>>| {
            let description = description.map(|description| self.constants.value(description));
            let option = |key| field(description?, key);
            let ty = option("type").or(description).map(|ty| self.constants.place(ty.span()));
            let comment = option("comment")
                .and_then(|text| self.constants.name(text))
                .map(|Name { text, at }| Evidence { text, at });
            Column { comment, ..Column::new(name, ty.map_or(ValueKind::Unknown, |ty| ValueKind::of_type(ty.text()))) }
        };
        match self.constants.value(written) {
            Expression::ArrayExpression(list) => {
                let elements = list.elements.iter().filter_map(|one| one.as_expression());
                elements.filter_map(|one| Some(described(self.named(one)?, Some(one)))).collect()
            }
            value if let Some(name) = self.constants.name(value) => vec![described(name, ty)],
            value
                if let Some(name) = self
                    .named(value)
                    .filter(|_| field(value, "type").is_some() || matches!(value, Expression::NewExpression(_))) =>
            {
                vec![described(name, Some(value))]
            }
            value => {
                let name = |key| Some(Name { text: key_name(key)?.to_string(), at: self.constants.place(key.span()) });
                properties(value).filter_map(|one| Some(described(name(&one.key)?, Some(&one.value)))).collect()
            }
        }
    }

    fn comment(&mut self, table: &TableName, calls: &[(&str, &'a CallExpression<'a>)]) {
        let [first, last] =
            [0, calls.len() - 1].map(|index| argument(calls[index].1, 0).and_then(|text| self.constants.name(text)));
        let comment = last.map(|Name { text, at }| Evidence { text, at });
        match first.filter(|_| calls.len() > 1) {
            Some(column) => self.change(Change::column(table, ColumnChange::Comment { column: column.text, comment })),
            None => self.change(Change::Comment { table: table.clone(), comment }),
        }
    }

    fn json_default(&mut self, table: &TableName, calls: &[(&str, &'a CallExpression<'a>)]) {
        let (column, default) =
            (argument(calls[0].1, 0).and_then(|name| self.constants.name(name)), argument(calls[calls.len() - 1].1, 0));
        let keys = default.map(|default| super::keys::of_value(&self.constants, default)).unwrap_or_default();
        if let Some(column) = column.filter(|_| !keys.is_empty()) {
            self.change(Change::column(table, ColumnChange::SetKeys { column, keys }));
        }
    }
}
