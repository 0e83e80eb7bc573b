//! The tables that exist at a point of a history, found by name as a database finds them.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::TableName;
use crate::schema::{Table, TableKind};

pub(super) struct Entry {
    pub table: Table,
    /// The tables that a view's query reads, or the table and the `table.column` that own a sequence.
    pub reads: Vec<String>,
}

impl Entry {
    pub fn new(kind: TableKind, name: &TableName) -> Self {
        let TableName { schema, name } = name.clone();
        let kind = if matches!(schema.as_deref(), Some("temp" | "pg_temp")) { TableKind::Temporary } else { kind };
        let table = Table {
            kind,
            schema,
            name,
            former_names: Vec::new(),
            columns: Vec::new(),
            comment: None,
            has_row_security: None,
        };
        Self { table, reads: Vec::new() }
    }

    pub fn renamed(mut self, to: TableName) -> Self {
        self.table.former_names.push(std::mem::replace(&mut self.table.name, to.name));
        self.table.schema = to.schema.or(self.table.schema);
        self
    }

    fn is_temporary(&self) -> bool {
        self.table.kind == TableKind::Temporary
    }

    fn has_address_of(&self, other: &Self) -> bool {
        self.table.schema == other.table.schema && self.is_temporary() == other.is_temporary()
    }
}

#[derive(Default)]
pub(super) struct Catalog {
    /// By lower-case name; one name may be in several schemas.
    entries: BTreeMap<String, Vec<Entry>>,
    temporary: Vec<String>,
    /// The names that have ever read a table.
    readers: BTreeMap<String, BTreeSet<String>>,
}

impl Catalog {
    pub fn get(&self, name: &TableName) -> Option<&Entry> {
        let entries = self.entries.get(&key(&name.name.text))?;
        Some(&entries[position(entries, name)?])
    }

    pub fn get_mut(&mut self, name: &TableName) -> Option<&mut Entry> {
        let entries = self.entries.get_mut(&key(&name.name.text))?;
        position(entries, name).map(|index| &mut entries[index])
    }

    pub fn take(&mut self, name: &TableName) -> Option<Entry> {
        let entries = self.entries.get_mut(&key(&name.name.text))?;
        position(entries, name).map(|index| entries.remove(index))
    }

    /// The entry that a new one would collide with.
    pub fn same_as(&mut self, new: &Entry) -> Option<&mut Entry> {
        self.entries.get_mut(&key(&new.table.name.text))?.iter_mut().find(|entry| entry.has_address_of(new))
    }

    pub fn insert(&mut self, new: Entry) {
        for read in &new.reads {
            self.readers.entry(key(read)).or_default().insert(key(&new.table.name.text));
        }
        let key = key(&new.table.name.text);
        self.temporary.extend(new.is_temporary().then(|| key.clone()));
        let entries = self.entries.entry(key).or_default();
        entries.retain(|entry| !entry.has_address_of(&new));
        entries.push(new);
    }

    pub fn drop_schema(&mut self, schema: &Option<String>) {
        self.entries.values_mut().for_each(|entries| entries.retain(|entry| entry.table.schema != *schema));
    }

    pub fn rename_schema(&mut self, from: &Option<String>, to: &Option<String>) {
        let moved = self.entries.values_mut().flatten().filter(|entry| entry.table.schema == *from);
        moved.for_each(|entry| entry.table.schema.clone_from(to));
    }

    /// Drops what depends on a table, and what depends on that, as far as it is of a kind that `goes`.
    pub fn drop_readers(&mut self, table: &str, goes: impl Fn(TableKind) -> bool) {
        let mut dropped = vec![table.to_owned()];
        while let Some(table) = dropped.pop() {
            let is_reader = |entry: &mut Entry| {
                goes(entry.table.kind) && entry.reads.iter().any(|read| read.eq_ignore_ascii_case(&table))
            };
            for reader in self.readers.get(&key(&table)).into_iter().flatten() {
                let gone =
                    self.entries.get_mut(reader).into_iter().flat_map(|entries| entries.extract_if(.., is_reader));
                dropped.extend(gone.map(|entry| entry.table.name.text));
            }
        }
    }

    pub fn end_script(&mut self) {
        for key in std::mem::take(&mut self.temporary) {
            self.entries.entry(key).or_default().retain(|entry| !entry.is_temporary());
        }
    }

    pub fn into_tables(self) -> Vec<Table> {
        self.entries.into_values().flatten().map(|entry| entry.table).collect()
    }
}

fn key(name: &str) -> String {
    name.to_lowercase()
}

/// The search path is not known, so a name with no schema also finds the only table of that name.
fn position(entries: &[Entry], name: &TableName) -> Option<usize> {
    let is_bare = name.schema.is_none();
    let temporary = entries.iter().position(|entry| is_bare && entry.is_temporary());
    let exact = entries.iter().position(|entry| entry.table.schema == name.schema);
    temporary.or(exact).or((is_bare && entries.len() == 1).then_some(0))
}
