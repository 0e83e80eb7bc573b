//! The changes that sea-orm's builders describe.

use std::ops::Range;

use ruling_sql::{Change, Column, ColumnChange, Creation, TableKind, TableName};

use super::entity;
use super::reader::{MethodCall, Reader};

/// The token of a name that cannot be worked out.
pub type Unnamed = usize;

impl Reader<'_> {
    /// `verb` is that of `Table::create()` or one of its siblings. An unnamed column hides none of the others.
    pub fn statement(
        &self,
        verb: &str,
        methods: &[MethodCall],
        unnamed: &mut Vec<Unnamed>,
    ) -> Result<Vec<Change>, Unnamed> {
        let mut columns = Vec::new();
        for (method, arguments) in methods {
            let mut named = |index: usize| {
                let known = self.known(arguments.get(index).unwrap_or(&arguments[0]));
                known.map_err(|at| unnamed.push(at)).unwrap_or_default().into_iter()
            };
            match *method {
                "col" | "add_column" | "add_column_if_not_exists" => columns.extend(named(0).map(ColumnChange::Add)),
                "modify_column" => columns.extend(named(0).map(ColumnChange::Redefine)),
                "drop_column" | "drop_column_if_exists" => {
                    columns.extend(named(0).map(|old| ColumnChange::Drop(old.name.text)))
                }
                "rename_column" => columns.extend(
                    named(0).zip(named(1)).map(|(old, new)| ColumnChange::Rename { from: old.name.text, to: new.name }),
                ),
                _ => {}
            }
        }
        let tables = self.tables(methods)?;
        let created = |table| {
            let added = columns
                .iter()
                .filter_map(|change| if let ColumnChange::Add(column) = change { Some(column.clone()) } else { None });
            creation(table, added.collect(), methods)
        };
        Ok(match (verb, tables.as_slice()) {
            ("create", _) => tables.into_iter().map(created).collect(),
            ("alter", _) => tables
                .iter()
                .flat_map(|table| columns.iter().map(|change| Change::column(table, change.clone())))
                .collect(),
            ("rename", [from, to]) => vec![Change::Rename { from: from.clone(), to: to.clone() }],
            ("drop", _) => tables.into_iter().map(Change::Drop).collect(),
            _ => Vec::new(),
        })
    }

    /// `create_table_from_entity(argument)`, which a later `table` may give another name.
    pub fn entity_table(&self, argument: Range<usize>, methods: &[MethodCall]) -> Result<Vec<Change>, Unnamed> {
        let model = self.model(&self.path_at(argument.start).0).and_then(|model| entity::entity(self.program, model));
        let (_, columns) = model.ok_or(argument.start)?;
        let own = TableName::new(None, self.known(&argument)?.remove(0).name);
        Ok(vec![creation(self.tables(methods)?.pop().unwrap_or(own), columns, methods)])
    }

    fn tables(&self, methods: &[MethodCall]) -> Result<Vec<TableName>, Unnamed> {
        let arguments = methods
            .iter()
            .filter(|method| method.0 == "table")
            .flat_map(|method| &method.1)
            .filter(|one| !one.is_empty());
        let named: Vec<_> = arguments.map(|argument| self.known(argument)).collect::<Result<_, _>>()?;
        Ok(named.into_iter().flatten().map(|table| TableName::new(None, table.name)).collect())
    }

    fn known(&self, argument: &Range<usize>) -> Result<Vec<Column>, Unnamed> {
        Some(self.values(argument)).filter(|values| !values.is_empty()).ok_or(argument.start)
    }
}

fn creation(table: TableName, columns: Vec<Column>, methods: &[MethodCall]) -> Change {
    let if_not_exists = methods.iter().any(|method| method.0 == "if_not_exists");
    Change::Create(Box::new(Creation { columns, if_not_exists, ..Creation::new(TableKind::Table, table) }))
}
