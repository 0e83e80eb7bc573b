//! The calls that build a migration.

use oxc_ast::ast::{Argument, CallExpression, Expression};
use oxc_span::Span;
use ruling_sql::{Change, Column, ColumnChange, Creation, Evidence, Name, TableKind, TableName, ValueKind};
use serde::Deserialize;

use super::columns::{by_key, described, entries, name_in, table_named};
use super::constants::{Bound, THIS, argument, chain};
use super::known::Known;
use super::reader::Reader;
use super::{NAMES, ends_in};
use crate::syntax::Callable;

/// How many variables and helpers a builder is followed back through.
const MAX_HANDS: usize = 8;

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

#[derive(Clone)]
pub(super) struct Builder {
    pub table: TableName,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Each call gives the builder back, as in Kysely.
    Chained,
    /// A callback is given it, and a method named after a type adds a column, as in Knex.
    Typed,
    View,
}

type Chain<'a> = [(&'a str, &'a CallExpression<'a>)];

/// Whether a chain of calls builds a table that is not kept.
pub(super) fn is_temporary<'a>(call: &'a CallExpression<'a>) -> bool {
    chain(call).iter().any(|one| NAMES.methods.get(one.0) == Some(&Action::Temporary))
}

/// A materialized view is made and dropped as a table is.
fn action_of(method: &str) -> Option<(Action, TableKind)> {
    let stem = method.trim_end_matches("IfExists").trim_end_matches("OrReplace");
    match NAMES.methods.get(method) {
        Some(&action) => Some((action, TableKind::Table)),
        None if stem.starts_with("drop") && stem.ends_with("View") => Some((Action::Drop, TableKind::MaterializedView)),
        None if stem.starts_with("create") && ends_in(stem, &NAMES.materialized_views) => {
            Some((Action::Create, TableKind::MaterializedView))
        }
        None => None,
    }
}

fn receiver<'a>(call: &'a CallExpression<'a>) -> Option<&'a Expression<'a>> {
    call.callee.get_member_expr().map(|member| member.object())
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn builder_of(&self, written: &'a Expression<'a>) -> Option<Builder> {
        self.builder_within(written, MAX_HANDS)
    }

    fn builder_within(&self, written: &'a Expression<'a>, hands: usize) -> Option<Builder> {
        let name = match self.constants.value(written) {
            Expression::Identifier(name) => name.name.as_str(),
            Expression::ThisExpression(_) => THIS,
            Expression::CallExpression(call) => {
                let calls = chain(call);
                let is_run = matches!(calls[calls.len() - 1].0, "execute" | "compile");
                let builder = self.builder_in(&calls, hands.checked_sub(1)?).filter(|_| !is_run)?;
                return (builder.style != Style::Typed).then_some(builder);
            }
            _ => return None,
        };
        if let Bound::Known(Known::Builder(builder)) = self.constants.bound_to(name)? {
            Some(builder.clone())
        } else {
            None
        }
    }

    /// The one that a chain opens, is called on, or starts by handing to a helper.
    fn builder_in(&self, calls: &Chain<'a>, hands: usize) -> Option<Builder> {
        let opened = calls.iter().enumerate().rev().find_map(|(index, &(method, call))| {
            let style = match NAMES.methods.get(method) {
                Some(Action::Create | Action::Alter) => Style::Chained,
                _ if method == "createView" && calls[index..].iter().any(|one| one.0 == "materialized") => Style::View,
                _ => return None,
            };
            let named = argument(call, 0).filter(|_| call.arguments.len() == 1 && receiver(call).is_some())?;
            Some(Builder { table: self.table(named, call)?, style })
        });
        let first = calls[0].1;
        opened.or_else(|| self.builder_within(receiver(first).or_else(|| argument(first, 0))?, hands))
    }

    /// Grids and consoles have tables too, so one with no name counts only where the code is plainly about a schema.
    fn table(&self, named: &'a Expression<'a>, call: &'a CallExpression<'a>) -> Option<TableName> {
        let is_on_schema = || {
            chain(call)
                .iter()
                .filter_map(|one| receiver(one.1)?.get_member_expr()?.static_property_name())
                .any(|name| name == "schema")
        };
        let is_literal = self.constants.value(named).is_literal();
        table_named(&self.constants.known(named))
            .filter(|table| !table.is_hole() || (!is_literal && (self.is_about_builders() || is_on_schema())))
    }

    /// False if its arguments are still to be read.
    pub(super) fn builder_call(&mut self, call: &'a CallExpression<'a>) -> bool {
        let calls = chain(call);
        let (Some(object), method) = (receiver(call), calls[calls.len() - 1].0) else { return false };
        let given: Vec<_> = call.arguments.iter().filter_map(Argument::as_expression).collect();
        let builder = match calls.len() {
            1 => self.builder_of(object),
            count => self.builder_in(&calls[..count - 1], MAX_HANDS),
        };
        let action = action_of(method);
        self.leads += usize::from(action.is_some());
        match (action, builder) {
            (_, None) if method == "materialized" => {
                let view = self.builder_in(&calls, MAX_HANDS).filter(|view| view.style == Style::View);
                view.into_iter()
                    .for_each(|view| self.create(TableKind::MaterializedView, &view.table, Vec::new(), call));
            }
            (_, Some(Builder { table, style: Style::View })) => self.view_call(&table, method, call),
            (Some((Action::Comment, _)), Some(builder)) => self.comment(&builder.table, &calls),
            (Some((action @ (Action::Create | Action::Alter | Action::Drop), kind)), _) => {
                let Some(table) = given.first().and_then(|named| self.table(named, call)) else { return false };
                return self.whole_table(action, kind, table, call);
            }
            (Some((action, _)), Some(builder)) => self.act(action, &builder.table, &given, call),
            (Some((Action::Comment | Action::Temporary | Action::Other, _)), None) => {}
            (Some((Action::AddColumn, _)), None) if self.is_name_and_type(&given) => {
                self.table(object, call)
                    .into_iter()
                    .for_each(|table| self.act(Action::AddColumn, &table, &given, call));
            }
            (Some((action, _)), None) => {
                let table = given.first().and_then(|named| self.table(named, call));
                table.into_iter().for_each(|table| self.act(action, &table, &given[1..], call));
            }
            (None, Some(builder @ Builder { style: Style::Chained, .. })) if method == "$call" => {
                return given.first().is_some_and(|callback| self.build(builder, callback));
            }
            (None, Some(Builder { table, style: Style::Typed })) => self.typed_call(&table, &calls),
            (None, _) => {}
        }
        false
    }

    /// Whether these are Kysely's arguments, whose builder is out of sight, and not a table and a column.
    fn is_name_and_type(&self, given: &[&'a Expression<'a>]) -> bool {
        let ty = given.get(1).and_then(|ty| self.constants.name(ty));
        ty.is_some_and(|ty| ValueKind::of_type(&ty.text) != ValueKind::Unknown)
            && given.get(2).is_none_or(|more| Callable::of(self.constants.value(more)).is_some())
    }

    /// Knex names a column's type by the method.
    fn typed_call(&mut self, table: &TableName, calls: &Chain<'a>) {
        let ((method, first), last) = (calls[0], calls[calls.len() - 1].0);
        let Some(named) = argument(first, 0).filter(|_| !method.starts_with("drop") && method != "timestamps") else {
            return;
        };
        let kind =
            if method.to_lowercase().ends_with("increments") { ValueKind::Number } else { ValueKind::of_type(method) };
        let value = self.constants.known(named);
        let change = match (calls.len(), last) {
            (1, _) if kind == ValueKind::Unknown => {
                value.name().map(|name| ColumnChange::Add(Column::new(name.clone(), kind)))
            }
            (1, _) => self.new_name(&value, first.span).map(|name| ColumnChange::Add(Column::new(name, kind))),
            (_, "alter") if method == "specificType" => {
                let ty = argument(first, 1).map(|ty| self.constants.known(ty));
                value.name().map(|name| ColumnChange::Redefine(described(name.clone(), ty.as_ref())))
            }
            (_, "alter") => value.name().map(|name| ColumnChange::Redefine(Column::new(name.clone(), kind))),
            (_, "defaultTo") => {
                let keys = argument(calls[calls.len() - 1].1, 0)
                    .map(|default| super::keys::of_value(&self.constants, default));
                let given = value.name().cloned().zip(keys.filter(|keys| !keys.is_empty()));
                given.map(|(column, keys)| ColumnChange::SetKeys { column, keys })
            }
            _ => None,
        };
        change.into_iter().for_each(|change| self.change_column(table, change, first.span));
    }

    /// The argument that names the table may list its columns too.
    fn whole_table(&mut self, action: Action, kind: TableKind, table: TableName, call: &'a CallExpression<'a>) -> bool {
        if action == Action::Drop {
            // Two holes that are spelled alike may be two tables.
            (!table.is_hole()).then(|| self.change(Change::Drop(table)));
            return false;
        }
        let [named, second] = [0, 1].map(|index| argument(call, index).map(|one| self.constants.known(one)));
        let callback = argument(call, 1).filter(|_| !matches!(second, Some(Known::Record(_))));
        if action == Action::Create {
            let is_record = |value: &&Known| matches!(value, Known::Record(_));
            let listed = match (named.as_ref().filter(is_record), second.as_ref()) {
                (Some(options), _) if let Some(columns) = options.field("columns") => entries(columns, None),
                (_, Some(options @ Known::Record(_))) if kind == TableKind::MaterializedView => {
                    options.field("columns").map(|columns| entries(columns, None)).unwrap_or_default()
                }
                (_, Some(Known::Record(all))) => by_key(all),
                _ => Vec::new(),
            };
            let columns = self.made(listed, call.span);
            self.create(kind, &table, columns, call);
        }
        let style = if kind == TableKind::Table { Style::Typed } else { Style::View };
        callback.is_some_and(|callback| self.build(Builder { table, style }, callback))
    }

    fn create(&mut self, kind: TableKind, table: &TableName, columns: Vec<Column>, call: &'a CallExpression<'a>) {
        let if_not_exists = call.callee_name().is_some_and(|method| method.ends_with("IfNotExists"));
        self.note_unnamed_table(table, call.span);
        self.change(Change::Create(Box::new(Creation {
            columns,
            if_not_exists,
            ..Creation::new(kind, table.clone())
        })));
    }

    fn act(&mut self, action: Action, table: &TableName, given: &[&'a Expression<'a>], call: &'a CallExpression<'a>) {
        let (values, at): (Vec<_>, _) = (given.iter().map(|one| self.constants.known(one)).collect(), call.span);
        let old = || values.first().and_then(|from| name_in(from).name());
        let changes = match (action, values.as_slice()) {
            (Action::Rename, [to, ..]) => {
                let Some(to) = table_named(to) else { return };
                self.note_unnamed_table(&to, at);
                return self.change(Change::Rename { from: table.clone(), to });
            }
            (Action::AddColumn, [first, rest @ ..]) => {
                // TypeORM alone describes one column by an object. Elsewhere `name` and `type` are columns like any.
                let is_literal = matches!(self.constants.value(given[0]), Expression::ObjectExpression(_));
                let columns = match first {
                    Known::Record(all) if is_literal && !self.constants.file_text().contains("typeorm") => {
                        self.made(by_key(all), at)
                    }
                    _ => self.columns(first, rest.first(), at),
                };
                let redefined = columns.iter().filter(|_| call.callee_name() == Some("modifyColumn")).cloned();
                redefined.map(ColumnChange::Redefine).chain(columns.iter().cloned().map(ColumnChange::Add)).collect()
            }
            (Action::DropColumn, all) if !table.is_hole() => {
                let names = all.iter().flat_map(|one| entries(one, None)).filter_map(|entry| entry.0.name());
                names.map(|name| ColumnChange::Drop(name.text.clone())).collect()
            }
            (Action::ChangeColumn, [Known::List(pairs)]) => {
                let mut changes = Vec::new();
                for (old, new) in pairs.iter().filter_map(|pair| pair.field("oldColumn").zip(pair.field("newColumn"))) {
                    let Some(to) = self.new_name(name_in(new), at) else { continue };
                    let from = name_in(old).name().map(|from| from.text.clone()).unwrap_or_default();
                    let redefined = ColumnChange::Redefine(described(to.clone(), Some(new)));
                    changes.extend([ColumnChange::Rename { from, to }, redefined]);
                }
                changes
            }
            (Action::RenameColumn | Action::ChangeColumn, [_, new, ..]) => {
                // Sequelize and Kysely only describe the column again, where TypeORM names it too.
                let keeps_name = action == Action::ChangeColumn
                    && match new {
                        Known::Unknown(source) => {
                            Callable::of(given[1]).is_some() || ValueKind::of_type(source.text()) != ValueKind::Unknown
                        }
                        other => other.field("name").is_none(),
                    };
                let name = if keeps_name { old().cloned() } else { self.new_name(name_in(new), at) };
                let Some(name) = name else { return };
                let from = old().map(|from| from.text.clone()).unwrap_or_default();
                let description = Callable::of(given[1]).map_or(Some(new.clone()), |callback| self.data_type(callback));
                let redefined = (action == Action::ChangeColumn).then(|| described(name.clone(), description.as_ref()));
                [ColumnChange::Rename { from, to: name }]
                    .into_iter()
                    .chain(redefined.map(ColumnChange::Redefine))
                    .collect()
            }
            _ => Vec::new(),
        };
        changes.into_iter().for_each(|change| self.change_column(table, change, at));
    }

    /// What `(column) => column.setDataType(..)` sets.
    fn data_type(&self, callback: Callable<'a>) -> Option<Known> {
        let Expression::CallExpression(call) = callback.expression()? else { return None };
        Some(self.constants.known(argument(chain(call).into_iter().find(|one| one.0 == "setDataType")?.1, 0)?))
    }

    fn change_column(&mut self, table: &TableName, change: ColumnChange, at: Span) {
        let is_new = match &change {
            ColumnChange::Rename { from, to } => *from != to.text,
            other => matches!(other, ColumnChange::Add(_)),
        };
        if is_new {
            self.note_unnamed_table(table, at);
        }
        self.change(Change::column(table, change));
    }

    /// Once for each source of a name, and not for each of its columns.
    fn note_unnamed_table(&mut self, table: &TableName, at: Span) {
        if table.is_hole()
            && !self.is_undoing
            && self.unnamed_tables.insert((table.name.at.file.path.clone(), table.name.at.bytes.start))
        {
            let name = table.name.clone();
            self.note_unnamed(
                &if name.text.starts_with("{}") { Known::Partial(name) } else { Known::Unknown(name.at) },
                at,
            );
        }
    }

    fn comment(&mut self, table: &TableName, calls: &Chain<'a>) {
        let [first, last] =
            [0, calls.len() - 1].map(|index| argument(calls[index].1, 0).and_then(|text| self.constants.name(text)));
        let comment = last.map(|Name { text, at }| Evidence { text, at });
        match first.filter(|_| calls.len() > 1) {
            Some(column) => self.change(Change::column(table, ColumnChange::Comment { column: column.text, comment })),
            None => self.change(Change::Comment { table: table.clone(), comment }),
        }
    }
}
