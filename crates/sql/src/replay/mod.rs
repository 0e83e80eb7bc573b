//! Applies changes in order. A change that the database would refuse is applied as far as it makes sense.

mod catalog;
mod columns;

use std::collections::BTreeMap;

use catalog::{Catalog, Entry};

use crate::change::{Change, ColumnChange, Creation, Script, TableName};
use crate::layout::Order;
use crate::schema::{Column, Evidence, Name, Storage, Table, TableKind};

/// The changes that one statement may bring about through routines, whose calls can multiply.
const MAX_CALLED_CHANGES: usize = 2048;

pub(crate) fn tables(scripts: Vec<Script>, order: Order) -> Vec<Table> {
    let mut replay = Replay {
        order,
        has_known_order: order == Order::Versioned || scripts.len() == 1,
        catalog: Catalog::default(),
        routines: BTreeMap::new(),
        triggers: BTreeMap::new(),
        call_budget: 0,
    };
    for script in scripts {
        for change in script.changes {
            replay.call_budget = MAX_CALLED_CHANGES;
            replay.apply(change);
        }
        replay.catalog.end_script();
    }
    replay.apply_standing_counts();
    let mut tables = replay.catalog.into_tables();
    tables.retain(|table| table.kind != TableKind::View);
    tables.iter_mut().for_each(|table| table.columns.retain(|column| column.storage == Storage::Stored));
    tables
}

struct Replay {
    order: Order,
    has_known_order: bool,
    catalog: Catalog,
    routines: BTreeMap<String, Routine>,
    /// By name, then by table.
    triggers: BTreeMap<String, BTreeMap<String, Trigger>>,
    call_budget: usize,
}

struct Routine {
    body: Vec<Change>,
    for_triggers: bool,
}

struct Trigger {
    when: Vec<Evidence>,
    body: Vec<Change>,
}

impl Replay {
    fn apply(&mut self, change: Change) {
        match change {
            Change::Create(creation) => self.create(*creation),
            Change::Drop(table) => {
                if self.catalog.get(&table).is_some_and(|entry| self.may_drop(&entry.table.name, &table.name)) {
                    self.catalog.take(&table);
                    self.catalog.drop_readers(&table.name.text, |kind| kind == TableKind::Sequence);
                }
            }
            Change::DropDependents(table) => {
                self.catalog.drop_readers(&table.name.text, |kind| kind != TableKind::Table)
            }
            Change::RenameSchema { from, to } => {
                self.catalog.rename_schema(&TableName::schema_named(&from), &TableName::schema_named(&to))
            }
            Change::DropSchema(schema) => self.catalog.drop_schema(&TableName::schema_named(&schema)),
            Change::Rename { from, to } => {
                if let Some(entry) = self.catalog.take(&from) {
                    self.catalog.insert(entry.renamed(to));
                }
            }
            Change::MoveToSchema { table, schema } => {
                if let Some(mut entry) = self.catalog.take(&table) {
                    entry.table.schema = TableName::schema_named(&schema);
                    self.catalog.insert(entry);
                }
            }
            Change::Exchange(one, other) => {
                for (entry, name) in [(self.catalog.take(&one), other.clone()), (self.catalog.take(&other), one)] {
                    entry.into_iter().for_each(|entry| self.catalog.insert(entry.renamed(name.clone())));
                }
            }
            Change::Comment { table, comment } => {
                if let Some(entry) = self.catalog.get_mut(&table) {
                    entry.table.comment = comment;
                }
            }
            Change::RowSecurity { table, is_enabled } => {
                self.catalog
                    .get_mut(&table)
                    .into_iter()
                    .for_each(|entry| entry.table.has_row_security = Some(is_enabled));
            }
            Change::Column { table, change } => self.change_column(&table, *change),
            Change::Routine { name, body, for_triggers } => {
                _ = self.routines.insert(name, Routine { body, for_triggers })
            }
            Change::Trigger { name, on, when, body } => {
                self.triggers.entry(name).or_default().insert(on.name.text.to_lowercase(), Trigger { when, body });
            }
            Change::Call { name, arguments } => self.call(&name, &arguments),
            Change::Include(_) => {}
            Change::DropRoutine(name) => _ = self.routines.remove(&name),
            Change::DropTrigger(name) => _ = self.triggers.remove(&name),
        }
    }

    fn may_drop(&self, defined: &Name, dropped: &Name) -> bool {
        self.has_known_order || defined.at.path() == dropped.at.path()
    }

    fn create(&mut self, creation: Creation) {
        let Creation { kind, table, if_not_exists, mut columns, copies, reads, comment } = creation;
        for source in copies.iter().filter_map(|source| self.catalog.get(source)) {
            let at_the_copy = |column: &Column| Column {
                name: Name { text: column.name.text.clone(), at: table.name.at.clone() },
                sql_type: column.sql_type.clone().map(|ty| Evidence { at: table.name.at.clone(), ..ty }),
                ..column.clone()
            };
            columns.extend(source.table.columns.iter().map(at_the_copy));
        }
        let mut entry = Entry::new(kind, &table);
        entry.table.comment = comment;
        entry.table.has_row_security = matches!(self.order, Order::Versioned | Order::Loose).then_some(false);
        entry.reads = reads.into_iter().map(|read| read.name.text).collect();
        match self.catalog.same_as(&entry) {
            // Loose scripts may be alternatives, such as one for each backend. Two holes may be two tables.
            Some(existing) if self.order != Order::Versioned || table.is_hole() => {
                columns::add(&mut existing.table, columns)
            }
            Some(_) if if_not_exists => {}
            _ => {
                columns::add(&mut entry.table, columns);
                self.catalog.insert(entry);
            }
        }
    }

    /// Runs a routine's body. It is taken away meanwhile, so that it cannot call itself.
    fn call(&mut self, name: &str, arguments: &[Option<TableName>]) {
        let Some(routine) = self.routines.remove(name) else { return };
        if let Some(left) = self.call_budget.checked_sub(routine.body.len()) {
            self.call_budget = left;
            routine.body.iter().for_each(|change| self.apply(change.clone().given(arguments)));
        }
        self.routines.entry(name.to_owned()).or_insert(routine);
    }

    /// Notes what the routines and triggers that are left at the end count.
    fn apply_standing_counts(&mut self) {
        let mut counted = Vec::new();
        let mut collect = |body: &[Change], when: &[Evidence]| {
            for change in body {
                let Change::Column { table, change } = change else { continue };
                let standing = match &**change {
                    ColumnChange::Count { column, counts } => {
                        ColumnChange::Count { column: column.clone(), counts: [counts, when].concat() }
                    }
                    keys @ ColumnChange::SetKeys { .. } => keys.clone(),
                    _ => continue,
                };
                counted.push(Change::column(table, standing));
            }
        };
        self.routines.values().filter(|routine| !routine.for_triggers).for_each(|routine| collect(&routine.body, &[]));
        for trigger in self.triggers.values().flat_map(BTreeMap::values) {
            match trigger.body.as_slice() {
                [Change::Call { name, .. }] if let Some(routine) = self.routines.get(name) => {
                    collect(&routine.body, &trigger.when);
                }
                body => collect(body, &trigger.when),
            }
        }
        counted.into_iter().for_each(|count| self.apply(count));
    }
}
