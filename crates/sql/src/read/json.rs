//! The keys of JSON: in a default and in an update, as a literal or in a call such as `jsonb_build_object`.

use ruling_source::Place;

use super::Reader;
use crate::change::{Change, ColumnChange, TableName};
use crate::schema::{Key, Name, ValueKind};
use crate::syntax::{Cursor, Kind, Token, lex};

const BUILDERS: [&str; 3] = ["jsonb_build_object", "json_build_object", "json_object"];
const SETTERS: [&str; 5] = ["jsonb_set", "jsonb_set_lax", "jsonb_insert", "json_set", "json_insert"];

pub(super) fn keys_in_text(sql: &str) -> Vec<(String, ValueKind)> {
    keys(Cursor(&lex(sql, 0..sql.len()).tokens))
}

pub(super) fn keys(mut default: Cursor) -> Vec<(String, ValueKind)> {
    let value = default.until(&["check", "comment", "constraint"]).0;
    let builds_object = value.iter().any(|token| token.is_any(&BUILDERS));
    let mut found = Vec::new();
    for (index, token) in value.iter().enumerate().filter(|(_, token)| token.kind == Kind::Text) {
        if token.inner().trim_start().starts_with(['{', '[']) {
            found.extend(literal_keys(token.inner()));
        } else if builds_object && let Some([comma, next]) = value.get(index + 1..index + 3) {
            found.extend(comma.is(",").then(|| (token.inner().to_owned(), kind_of(next.text))));
        }
    }
    found
}

/// Not a JSON parser, since the literal may hold doubled braces or template holes.
fn literal_keys(json: &str) -> Vec<(String, ValueKind)> {
    let parts: Vec<_> = json.split('"').collect();
    let pairs = parts.windows(2).skip(1).step_by(2);
    pairs.filter_map(|pair| Some((pair[0].to_owned(), kind_of(pair[1].trim_start().strip_prefix(':')?)))).collect()
}

fn kind_of(value: &str) -> ValueKind {
    match value.trim_start().bytes().next().map(|first| first.to_ascii_lowercase()) {
        Some(b'0'..=b'9' | b'-') => ValueKind::Number,
        Some(b't' | b'f') => ValueKind::Boolean,
        Some(b'n') => ValueKind::Unknown,
        Some(b'{' | b'[') => ValueKind::Other,
        _ => ValueKind::Text,
    }
}

/// The keys in a literal of JSON, which may stand in a string whose quotes are escaped.
pub fn keys_in_json(literal: &Place) -> Vec<Key> {
    let mut end = 0;
    let json = literal.text().trim_matches('"').replace("\\\"", "\"");
    let keys = literal_keys(&json).into_iter().filter_map(|(text, kind)| {
        let start = end + literal.text().get(end..)?.find(&text)?;
        end = start + text.len();
        Some(Key {
            name: Name { text, at: literal.file.place(literal.bytes.start + start..literal.bytes.start + end) },
            kind,
        })
    });
    keys.collect()
}

impl Reader<'_> {
    /// The keys that calls give to a new row. A literal there is data, and says nothing of other rows.
    pub(super) fn inserted_keys<'t>(
        &mut self,
        table: &TableName,
        columns: &[Token],
        row: impl Iterator<Item = Cursor<'t>>,
    ) {
        for (index, value) in row.enumerate() {
            let Some(call) = value.0.iter().find(|token| token.is_any(&BUILDERS) || token.is_any(&SETTERS)) else {
                continue;
            };
            // With no list of columns, the keys go by the name of the call.
            let changes = self.key_changes(*columns.get(index).unwrap_or(call), value).into_iter();
            let set = changes.filter(|change| matches!(change, ColumnChange::SetKeys { .. }));
            self.changes.extend(set.map(|change| Change::column(table, change)));
        }
    }

    /// What an assignment to a JSON column does to its keys.
    pub(super) fn key_changes(&self, column: Token, value: Cursor) -> Vec<ColumnChange> {
        let (tokens, mut set, mut removed) = (value.0, Vec::new(), Vec::new());
        let key = |text: String, token: &Token, kind| Key { name: Name { text, at: self.place(token.bytes()) }, kind };
        for (index, token) in tokens.iter().enumerate() {
            let mut after = Cursor(&tokens[index + 1..]);
            let arguments: Vec<_> = token
                .is_name()
                .then(|| after.parenthesized())
                .flatten()
                .iter()
                .flat_map(|all| all.split_at_commas())
                .collect();
            let pairs = |from: usize| {
                arguments
                    .get(from..)
                    .unwrap_or_default()
                    .chunks_exact(2)
                    .filter_map(|pair| Some((last_text(pair[0])?, kind_of_value(pair[1]))))
            };
            if token.is_any(&SETTERS) {
                set.extend(pairs(1).map(|(path, kind)| key(last_key(path), path, kind)));
            } else if token.is_any(&BUILDERS) {
                set.extend(pairs(0).map(|(name, kind)| key(name.inner().to_owned(), name, kind)));
            } else if token.is_any(&["json_remove", "jsonb_remove"]) {
                removed.extend(arguments.iter().skip(1).filter_map(|path| last_text(*path)).map(last_key));
            } else if token.kind == Kind::Text && index > 0 && tokens[index - 1].is_any(&["-", "#-"]) {
                removed.push(last_key(token));
            } else if token.kind == Kind::Text && token.inner().trim_start().starts_with(['{', '[']) {
                set.extend(literal_keys(token.inner()).into_iter().map(|(text, kind)| key(text, token, kind)));
            }
        }
        let removals =
            (!removed.is_empty()).then(|| ColumnChange::DropKeys { column: column.written_name(), keys: removed });
        removals
            .into_iter()
            .chain((!set.is_empty()).then(|| ColumnChange::SetKeys { column: self.name(column), keys: set }))
            .collect()
    }
}

fn last_text<'t>(value: Cursor<'t>) -> Option<&'t Token<'t>> {
    value.0.iter().rfind(|token| token.kind == Kind::Text)
}

/// Of `'{a,b}'` or `'$.a.b'`.
fn last_key(path: &Token) -> String {
    path.inner().rsplit([',', '.', '{']).next().unwrap_or_default().trim_matches(['}', '"', ' ']).to_owned()
}

fn kind_of_value(value: Cursor) -> ValueKind {
    match value.0 {
        [literal, rest @ ..] if literal.kind == Kind::Text && rest.len() <= 3 => kind_of(literal.inner()),
        [literal] if !literal.is_name() && !literal.text.starts_with(['$', '?', ':', '{']) => kind_of(literal.text),
        _ => ValueKind::Unknown,
    }
}
