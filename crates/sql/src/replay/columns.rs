//! Changes to one column.

use rustc_hash::FxHashSet;

use super::Replay;
use super::catalog::Entry;
use crate::change::{ColumnChange, TableName};
use crate::schema::{Column, Table, TableKind, ValueKind};

/// Adds the columns that a table does not have yet.
pub(super) fn add(table: &mut Table, columns: Vec<Column>) {
    let mut known: FxHashSet<_> = table.columns.iter().map(|column| column.name.text.to_lowercase()).collect();
    table.columns.extend(columns.into_iter().filter(|column| known.insert(column.name.text.to_lowercase())));
}

impl Replay {
    pub(super) fn change_column(&mut self, name: &TableName, change: ColumnChange) {
        if self.catalog.get(name).is_none()
            && matches!(change, ColumnChange::Add(_) | ColumnChange::Rename { .. } | ColumnChange::SetKeys { .. })
        {
            // The table was made where this history cannot see; its new column exists all the same.
            self.catalog.insert(Entry::new(TableKind::Table, name));
        }
        self.change_known_table(name, change);
    }

    fn change_known_table(&mut self, name: &TableName, change: ColumnChange) -> Option<()> {
        let source = match &change {
            ColumnChange::Fill { source, source_column, .. } => {
                self.catalog.get(source)?.table.columns.iter().find(|column| column.name.is(source_column)).cloned()
            }
            ColumnChange::Drop(dropped) => {
                let column = self.catalog.get(name)?.table.columns.iter().find(|column| column.name.is(dropped))?;
                self.may_drop(&column.name, &name.name).then_some(())?;
                self.catalog.drop_readers(&format!("{}.{dropped}", name.name.text), |kind| kind == TableKind::Sequence);
                None
            }
            _ => None,
        };
        let table = &mut self.catalog.get_mut(name)?.table;
        match change {
            ColumnChange::Add(column) if table.column_mut(&column.name.text).is_none() => table.columns.push(column),
            ColumnChange::Add(_) => {}
            ColumnChange::Drop(dropped) => table.columns.retain(|column| !column.name.is(&dropped)),
            ColumnChange::Rename { from, to } if to.is(&from) => {}
            ColumnChange::Rename { from, to } => match table.column_mut(&from) {
                Some(column) => column.former_names.push(std::mem::replace(&mut column.name, to)),
                None => add(table, vec![Column::new(to, ValueKind::Unknown)]),
            },
            ColumnChange::Redefine(new) => {
                let column = table.column_mut(&new.name.text)?;
                if new.kind != ValueKind::Unknown {
                    (column.kind, column.sql_type) = (new.kind, None);
                }
                column.sql_type = new.sql_type.or(column.sql_type.take());
                column.comment = new.comment.or(column.comment.take());
                column.json_keys.extend(new.json_keys);
            }
            ColumnChange::Default { column, json_keys } => table.column_mut(&column)?.json_keys = json_keys,
            ColumnChange::Comment { column, comment } => table.column_mut(&column)?.comment = comment,
            ColumnChange::Count { column: counted, counts } => {
                // A trigger's text keeps the name that the column had when it was written.
                let had_name = |column: &Column| column.former_names.iter().any(|former| former.is(&counted.text));
                let current = table.columns.iter().position(|column| column.name.is(&counted.text));
                let index = current.or_else(|| table.columns.iter().position(had_name))?;
                table.columns[index].counts.extend(counts);
            }
            ColumnChange::SetKeys { column, keys } => {
                add(table, vec![Column::new(column.clone(), ValueKind::Json)]);
                table.column_mut(&column.text)?.keys.extend(keys);
            }
            ColumnChange::DropKeys { column, keys } => {
                let column = table.column_mut(&column)?;
                column.keys.retain(|key| !keys.contains(&key.name.text));
            }
            ColumnChange::Fill { column, .. } => inherit(table.column_mut(&column)?, source?),
        }
        Some(())
    }
}

/// Data keeps its meaning when it is copied. Only what is new is taken, so copying back and forth adds nothing.
fn inherit(column: &mut Column, source: Column) {
    for name in source.former_names.into_iter().chain([source.name]) {
        if !column.name.is(&name.text) && !column.former_names.iter().any(|former| former.is(&name.text)) {
            column.former_names.push(name);
        }
    }
    if column.counts.is_empty() {
        column.counts = source.counts;
    }
}
