//! What template engines and format strings put into SQL.

/// A tag that does not close within this many bytes is none, which keeps lexing linear.
const MAX_TAG_BYTES: usize = 1024;

/// The words with which `{{ .. }}` steers a Go template or Handlebars, and gives no text.
const CONTROL_WORDS: [&str; 7] = ["if", "else", "end", "range", "with", "define", "block"];

/// The length of the tag that starts a text, if it gives no text itself: `{% if x %}`, `{# note #}`, `{{ end }}`.
pub(super) fn control_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'{', b'%', ..] => closed_by(text, "%}"),
        [b'{', b'#', ..] => closed_by(text, "#}"),
        [b'<', b'%', next, ..] if *next != b'=' => closed_by(text, "%>"),
        [b'{', b'{', ..] => closed_by(text, "}}").filter(|&length| {
            let inner = text[2..length].trim_start_matches(['-', '~', ' ']);
            let word = inner.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            CONTROL_WORDS.contains(&word) || inner.starts_with(['#', '/', '!']) || inner.contains(":=")
        }),
        _ => None,
    }
}

/// The length of the hole that starts a text: `{}`, `{name}`, `${name}`, `{{ name }}`, `<%= name %>`, `%I` or `%s`.
pub(super) fn hole_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'%', b'I' | b's' | b'L', ..] => Some(2),
        [b'<', b'%', b'=', ..] => closed_by(text, "%>"),
        [b'{', b'{', ..] | [b'$', b'{', b'{', ..] => closed_by(text, "}}"),
        [b'{', ..] | [b'$', b'{', ..] => {
            let close = text.bytes().take(80).position(|byte| byte == b'}')?;
            (!text[..close].contains(['\n', '\'', ';', ','])).then_some(close + 1)
        }
        _ => None,
    }
}

fn closed_by(text: &str, closer: &str) -> Option<usize> {
    text[2..text.floor_char_boundary(MAX_TAG_BYTES)].find(closer).map(|at| at + 2 + closer.len())
}
