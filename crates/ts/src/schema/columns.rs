//! The tables and columns that a builder's arguments name. A name that is not known is unread.

use oxc_span::Span;
use ruling_source::words;
use ruling_sql::{Column, Evidence, Name, TableName, Unnamed, ValueKind};

use super::known::Known;
use super::reader::Reader;

/// A name, or an object that has one.
pub(super) fn name_in(value: &Known) -> &Known {
    value.field("tableName").or(value.field("name")).unwrap_or(value)
}

/// A table with no name hides none of its columns, so it is a hole that is spelled as its source is.
pub(super) fn table_named(value: &Known) -> Option<TableName> {
    const MAX_WORDS: usize = 4;
    Some(match name_in(value) {
        Known::Text(name) => TableName::dotted(name.clone()),
        Known::Partial(Name { text, at }) => TableName::new(None, Name { text: format!("{{}}{text}"), at: at.clone() }),
        Known::Unknown(at) => {
            let spelling: Vec<_> = words(at.text()).into_iter().take(MAX_WORDS).collect();
            TableName::new(None, Name { text: format!("{{{}}}", spelling.join("_")), at: at.clone() })
        }
        _ => return None,
    })
}

/// `description` is a type, or an object that has one.
pub(super) fn described(name: Name, description: Option<&Known>) -> Column {
    let option = |key| description?.field(key);
    let comment = option("comment").and_then(Known::name).cloned().map(|Name { text, at }| Evidence { text, at });
    let column = match option("type").or(description) {
        Some(Known::Text(ty)) => Column::of_sql_type(name, &ty.text),
        Some(Known::Partial(Name { at, .. }) | Known::Unknown(at)) => Column::new(name, ValueKind::of_type(at.text())),
        _ => Column::new(name, ValueKind::Unknown),
    };
    Column { comment, ..column }
}

/// Each name with its description: of one column, of a list, or of an object with a description under each name.
pub(super) fn entries<'k>(value: &'k Known, ty: Option<&'k Known>) -> Vec<(&'k Known, Option<&'k Known>)> {
    match value {
        Known::List(all) => all.iter().map(|one| (name_in(one), one.field("type").map(|_| one))).collect(),
        Known::Record(all) if !is_one_column(value, all) => by_key(all),
        Known::Record(_) => vec![(name_in(value), Some(value))],
        _ => vec![(value, ty)],
    }
}

pub(super) fn by_key(all: &[(Known, Known)]) -> Vec<(&Known, Option<&Known>)> {
    all.iter().map(|one| (&one.0, Some(&one.1))).collect()
}

/// A table may have columns called `name` and `type` too, and then a type stands under `name`.
fn is_one_column(value: &Known, all: &[(Known, Known)]) -> bool {
    let is_spread = || all.iter().any(|one| matches!(one.0, Known::Unknown(_)));
    value.field("name").is_some_and(|name| !matches!(name, Known::Record(_)))
        && (value.field("type").is_some() || all.len() == 1 || is_spread())
}

impl Reader<'_, '_> {
    /// What is known of the name of a column that is made.
    pub(super) fn new_name(&mut self, value: &Known, at: Span) -> Option<Name> {
        self.note_unnamed(value, at);
        if let Known::Text(name) | Known::Partial(name) = value { Some(name.clone()) } else { None }
    }

    pub(super) fn columns(&mut self, value: &Known, ty: Option<&Known>, at: Span) -> Vec<Column> {
        self.made(entries(value, ty), at)
    }

    pub(super) fn made(&mut self, entries: Vec<(&Known, Option<&Known>)>, at: Span) -> Vec<Column> {
        entries.into_iter().filter_map(|(name, ty)| Some(described(self.new_name(name, at)?, ty))).collect()
    }

    pub(super) fn note_unnamed(&mut self, value: &Known, at: Span) {
        let (source, is_partly_known) = match value {
            Known::Unknown(source) => (source, false),
            Known::Partial(name) => (&name.at, true),
            _ => return,
        };
        let used = self.constants.place(at);
        let at = if used.contains(source) { source.clone() } else { used };
        let unread = Unnamed { bytes: 0..0, is_partly_known }.unread(at, source.clone());
        self.leads += 1;
        self.found.unread.extend((!self.is_undoing).then_some(unread));
    }
}
