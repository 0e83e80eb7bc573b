//! What a migration does, whatever it is written in.

use ruling_source::Unread;

use crate::schema::{Column, Evidence, Key, Name, TableKind, ValueKind};

/// The up half of one migration.
#[derive(Debug)]
pub struct Script {
    pub path: String,
    pub kind: ScriptKind,
    pub changes: Vec<Change>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    Changes,
    /// An ORM's tables, as they are now.
    Models,
    /// The same, but only the keys of their JSON columns are to be judged.
    Keys,
}

impl Script {
    pub fn new(path: &str, changes: Vec<Change>) -> Self {
        Self { path: path.to_owned(), kind: ScriptKind::Changes, changes, unread: Vec::new() }
    }

    pub fn append(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.unread.extend(other.unread);
    }

    /// False if all that it does is what a program does to its data.
    pub fn defines(&self) -> bool {
        !self.unread.is_empty() || self.changes.iter().any(Change::defines)
    }
}

#[derive(Clone, Debug)]
pub struct TableName {
    /// In lower case; `None` is the default schema.
    pub schema: Option<String>,
    pub name: Name,
}

impl TableName {
    pub fn new(schema: Option<&str>, name: Name) -> Self {
        Self { schema: schema.and_then(Self::schema_named), name }
    }

    pub(crate) fn schema_named(name: &str) -> Option<String> {
        Some(name.to_lowercase()).filter(|name| !matches!(name.as_str(), "public" | "main"))
    }
}

#[derive(Clone, Debug)]
pub enum Change {
    Create(Box<Creation>),
    Drop(TableName),
    /// Drops the materialized views that read a table.
    DropDependents(TableName),
    DropSchema(String),
    RenameSchema {
        from: String,
        to: String,
    },
    Rename {
        from: TableName,
        to: TableName,
    },
    MoveToSchema {
        table: TableName,
        schema: String,
    },
    Exchange(TableName, TableName),
    RowSecurity {
        table: TableName,
        is_enabled: bool,
    },
    Comment {
        table: TableName,
        comment: Option<Evidence>,
    },
    Column {
        table: TableName,
        change: Box<ColumnChange>,
    },
    /// A function or procedure. Its body runs when it is called, or when a trigger fires it.
    Routine {
        name: String,
        body: Vec<Change>,
        for_triggers: bool,
    },
    /// `when` says which rows fire it. A trigger that executes a function has a `Call` as its body.
    Trigger {
        name: String,
        on: TableName,
        when: Vec<Evidence>,
        body: Vec<Change>,
    },
    Call(String),
    DropRoutine(String),
    DropTrigger(String),
}

impl Change {
    /// False for what a program does to its data in the ordinary way.
    pub fn defines(&self) -> bool {
        match self {
            Self::Column { change, .. } => !matches!(
                **change,
                ColumnChange::Count { .. } | ColumnChange::Fill { .. } | ColumnChange::DropKeys { .. }
            ),
            other => !matches!(other, Self::Call(_)),
        }
    }

    /// Whether the whole name of its table, or of a column that it takes away, is a hole.
    pub fn is_of_a_hole(&self) -> bool {
        let is_hole = |table: &TableName| table.name.text.starts_with('{');
        match self {
            Self::Create(creation) => is_hole(&creation.table),
            Self::Drop(table) => is_hole(table),
            Self::Column { table, change } => match &**change {
                ColumnChange::Drop(name) | ColumnChange::Rename { from: name, .. } => name.is_empty() || is_hole(table),
                _ => self.defines() && is_hole(table),
            },
            Self::Rename { from, to } => is_hole(from) || is_hole(to),
            _ => false,
        }
    }

    pub fn column(table: &TableName, change: ColumnChange) -> Self {
        Self::Column { table: table.clone(), change: Box::new(change) }
    }
}

#[derive(Clone, Debug)]
pub struct Creation {
    pub kind: TableKind,
    pub table: TableName,
    pub if_not_exists: bool,
    pub columns: Vec<Column>,
    /// Tables whose columns it takes over: `LIKE t`, `SELECT * FROM t`.
    pub copies: Vec<TableName>,
    /// Tables that its query reads.
    pub reads: Vec<TableName>,
    pub comment: Option<Evidence>,
}

impl Creation {
    pub fn new(kind: TableKind, table: TableName) -> Self {
        Self {
            kind,
            table,
            if_not_exists: false,
            columns: Vec::new(),
            copies: Vec::new(),
            reads: Vec::new(),
            comment: None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ColumnChange {
    Add(Column),
    Drop(String),
    Rename {
        from: String,
        to: Name,
    },
    /// A new definition under the same name. What it leaves out stays as it was.
    Redefine(Column),
    Default {
        column: String,
        json_keys: Vec<(String, ValueKind)>,
    },
    Comment {
        column: String,
        comment: Option<Evidence>,
    },
    /// The column is raised by one, or set to a count, for the rows that `counts` describes.
    Count {
        column: Name,
        counts: Vec<Evidence>,
    },
    SetKeys {
        column: Name,
        keys: Vec<Key>,
    },
    DropKeys {
        column: String,
        keys: Vec<String>,
    },
    /// The column is filled from another.
    Fill {
        column: String,
        source: TableName,
        source_column: String,
    },
}
