//! The keys of a JSON default, whether it is a literal or a call such as `jsonb_build_object`.

use crate::schema::ValueKind;
use crate::syntax::{Cursor, Kind, lex};

pub(super) fn keys_in_text(sql: &str) -> Vec<(String, ValueKind)> {
    keys(Cursor(&lex(sql, 0..sql.len()).tokens))
}

pub(super) fn keys(mut default: Cursor) -> Vec<(String, ValueKind)> {
    let value = default.until(&["check", "comment", "constraint"]).0;
    let builds_object =
        value.iter().any(|token| token.is_any(&["jsonb_build_object", "json_build_object", "json_object"]));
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
