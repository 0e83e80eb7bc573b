//! What a migration does, whatever it is written in.

use ruling_source::Unread;

use crate::schema::{Column, Evidence, Key, Name, TableKind, ValueKind};

/// The up half of one migration.
#[derive(Debug)]
pub struct Script {
    pub path: String,
    pub kind: ScriptKind,
    pub rank: Rank,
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

/// What says when a script runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rank {
    Path,
    /// A version that its code declares, among the scripts of its folder.
    Version(String),
    /// It runs after the scripts of the same list that are given before it.
    Listed {
        folder: String,
        list: usize,
    },
}

impl Script {
    pub fn new(path: &str, changes: Vec<Change>) -> Self {
        Self { path: path.to_owned(), kind: ScriptKind::Changes, rank: Rank::Path, changes, unread: Vec::new() }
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

    /// From `table` or `schema.table`.
    pub fn dotted(Name { text, at }: Name) -> Self {
        let (schema, name) = text.rsplit_once('.').map_or((None, text.as_str()), |(schema, name)| (Some(schema), name));
        Self::new(schema, Name { text: name.to_owned(), at })
    }

    pub fn is_hole(&self) -> bool {
        self.name.text.starts_with('{')
    }

    /// The hole that stands for what a routine is given.
    pub(crate) fn parameter(position: usize) -> String {
        format!("{{_{position}}}")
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
    /// Each argument is read as the name of a table, if it is known.
    Call {
        name: String,
        arguments: Vec<Option<TableName>>,
    },
    /// Runs the `.sql` file of this path.
    Include(String),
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
            other => !matches!(other, Self::Call { .. }),
        }
    }

    /// Whether the whole name of its table, or of a column that it takes away, is a hole.
    pub fn is_of_a_hole(&self) -> bool {
        let is_hole = TableName::is_hole;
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

    /// As a routine makes it when it is called with these.
    pub(crate) fn given(mut self, arguments: &[Option<TableName>]) -> Self {
        let tables = match &mut self {
            Self::Create(creation) => vec![&mut creation.table],
            Self::Rename { from, to } => vec![from, to],
            Self::Call { arguments, .. } => arguments.iter_mut().flatten().collect(),
            Self::Drop(table) | Self::RowSecurity { table, .. } | Self::Column { table, .. } => vec![table],
            _ => Vec::new(),
        };
        for table in tables.into_iter().filter(|table| table.is_hole()) {
            let position = (0..arguments.len()).find(|&position| table.name.text == TableName::parameter(position));
            if let Some(given) = position.and_then(|position| arguments[position].clone()) {
                let written = table.schema.take().filter(|schema| !schema.starts_with('{'));
                *table = TableName { schema: given.schema.or(written), name: given.name };
            }
        }
        self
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
