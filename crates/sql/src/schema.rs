//! The schema, which remembers where each name came from.

use ruling_source::{Place, words};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub at: Place,
}

impl Name {
    pub(crate) fn is(&self, other: &str) -> bool {
        self.text.eq_ignore_ascii_case(other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    Table,
    MaterializedView,
    Sequence,
    /// Stores nothing, so it is in no final schema.
    View,
    /// Gone when its migration ends.
    Temporary,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub kind: TableKind,
    pub schema: Option<String>,
    pub name: Name,
    pub former_names: Vec<Name>,
    pub columns: Vec<Column>,
    pub comment: Option<Evidence>,
    /// `None` if no migration is seen to create it.
    pub has_row_security: Option<bool>,
}

impl Table {
    pub(crate) fn column_mut(&mut self, name: &str) -> Option<&mut Column> {
        self.columns.iter_mut().find(|column| column.name.is(name))
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Name,
    /// What its data was called before a rename or a copy.
    pub former_names: Vec<Name>,
    /// What a model calls it.
    pub name_in_code: Option<String>,
    pub kind: ValueKind,
    /// Its type as SQL last declared it, at the column's name there.
    pub sql_type: Option<Evidence>,
    pub storage: Storage,
    pub comment: Option<Evidence>,
    /// The keys of a JSON default.
    pub json_keys: Vec<(String, ValueKind)>,
    /// The keys that it is given or is declared to have, each of which is judged as a column.
    pub keys: Vec<Key>,
    /// What a trigger, an update or a query counts into it: a compared value, a flag or a table, one each.
    pub counts: Vec<Evidence>,
}

impl Column {
    pub fn of_sql_type(name: Name, written: &str) -> Self {
        let text = written.to_lowercase().replace("pg_catalog.", "");
        let sql_type = (!text.trim().is_empty()).then(|| Evidence { text, at: name.at.clone() });
        Self { sql_type, ..Self::new(name, ValueKind::of_type(written)) }
    }

    pub fn new(name: Name, kind: ValueKind) -> Self {
        Self {
            name,
            former_names: Vec::new(),
            name_in_code: None,
            kind,
            sql_type: None,
            storage: Storage::Stored,
            comment: None,
            json_keys: Vec::new(),
            keys: Vec::new(),
            counts: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    pub name: Name,
    pub kind: ValueKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Stored,
    /// Worked out on each read.
    Virtual,
}

/// Text elsewhere in a history that says something about a table or a column.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub text: String,
    pub at: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Number,
    Boolean,
    Time,
    Text,
    Json,
    /// Identifiers, bytes, arrays and the like.
    Other,
    /// No type, or one of the project's own.
    Unknown,
}

impl ValueKind {
    /// The kind of a type's name in any dialect, or of a Rust type or a schema builder's method.
    pub fn of_type(name: &str) -> Self {
        if name.contains('[') {
            return Self::Other;
        }
        let known = words(&name.to_lowercase()).into_iter().find_map(|word| {
            Some(match word.as_str() {
                "interval" | "year" => Self::Time,
                "array" | "vec" | "map" | "uuid" | "bytea" | "binary" | "point" => Self::Other,
                "i" | "u" | "f" | "real" | "double" | "float" | "numeric" | "decimal" | "number" => Self::Number,
                "integer" | "unsigned" => Self::Number,
                "bool" | "boolean" | "bit" => Self::Boolean,
                "json" | "jsonb" => Self::Json,
                "string" | "enum" => Self::Text,
                word if word.ends_with("int") || word.ends_with("serial") => Self::Number,
                word if word.contains("time") || word.contains("date") => Self::Time,
                word if word.contains("char") || word.ends_with("text") => Self::Text,
                word if word.ends_with("blob") => Self::Other,
                _ => return None,
            })
        });
        known.unwrap_or(Self::Unknown)
    }
}
