//! Reads SQL into changes, one statement at a time.
//!
//! Table definitions go to sqlparser (`parsed`); those it refuses are read from their tokens (`fallback`).
//! So are the statements for which it keeps no position, or whose body is one string to it.

mod access;
mod counts;
mod dynamic;
mod fallback;
mod json;
mod parsed;
mod query;
mod routine;
mod said;
mod statement;

pub use access::read_access;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

pub use json::keys_in_json;
use regex::Regex;
use ruling_source::{Place, SourceFile, Spliced, Unread};
pub use said::{Effect, Object, ObjectKind, Said, may_say, said_in_file, said_in_string};

use crate::change::{Change, Script, TableName};
use crate::schema::{Evidence, Name};
use crate::syntax::{Cursor, Token, lex, statements};

/// How many bodies and quoted statements may hold one another.
const MAX_BODY_DEPTH: usize = 16;

/// Reads the up half of a `.sql` file.
pub fn read_file(file: &Arc<SourceFile>) -> Script {
    let mut reader = Reader::new(file, None);
    let (tokens, unclosed) = up_half(&file.text);
    for statement in statements(&tokens, &file.text) {
        reader.statement(Cursor(statement), &[]);
    }
    if let Some(at) = unclosed {
        reader.give_up(at..file.text.len(), "a quote or comment opens here and never closes");
    }
    Script { unread: reader.unread, ..Script::new(&file.path, reader.changes) }
}

/// Its tokens, and where a quote or a comment opens in it that never closes.
fn up_half(text: &str) -> (Vec<Token<'_>>, Option<usize>) {
    let lexed = lex(text, 0..text.len());
    let halves: Vec<_> = lexed.comments.iter().filter_map(|at| Some((at.start, half(&text[at.clone()])?))).collect();
    let is_up =
        |offset| halves[..halves.partition_point(|&(at, _)| at < offset)].last().is_none_or(|h| h.1 == Half::Up);
    (lexed.tokens.into_iter().filter(|token| is_up(token.start)).collect(), lexed.unclosed.filter(|&at| is_up(at)))
}

/// False for a file of another language whose strings can define nothing.
pub fn may_define(text: &str) -> bool {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        let object = r"(?:table|sequence|materialized|trigger|function)";
        let keys = r"jsonb?_(?:set|insert|patch|build_object)\(";
        Regex::new(&format!(
            r"(?i-u)\b(?:create|alter|drop)\s+(?:\\\s*)?(?:[a-z]+\s+){{0,2}}{object}\b|comment on column|{keys}"
        ))
        .expect("the pattern is constant")
    });
    DEFINITION.is_match(text)
}

/// Reads a string of another language. It may be prose or a fragment, so nothing in it counts as unread.
pub fn read_embedded(file: &Arc<SourceFile>, string: &Spliced) -> Vec<Change> {
    let mut reader = Reader::new(file, Some(string));
    reader.quoted_sql(0..string.text().len(), &[]);
    reader.changes
}

/// The comments of a `.sql` file, with those in the bodies of its blocks and routines.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let mut lexed = lex(text, 0..text.len());
    for pair in lexed.tokens.windows(2) {
        if pair[0].is_any(&["do", "as", "plpgsql"]) && pair[1].text.starts_with('$') {
            lexed.comments.extend(lex(text, pair[1].inner_bytes()).comments);
        }
    }
    lexed.comments
}

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Up,
    Down,
}

/// The half that a comment begins in goose, dbmate and sql-migrate.
fn half(comment: &str) -> Option<Half> {
    let comment = comment.trim_start_matches(['-', ' ', '\t']).to_lowercase();
    let rest = ["+goose", "+migrate", "migrate:"].iter().find_map(|tool| comment.strip_prefix(tool))?;
    match rest.split_whitespace().next()? {
        "up" => Some(Half::Up),
        "down" => Some(Half::Down),
        _ => None,
    }
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    string: Option<&'a Spliced>,
    text: &'a str,
    depth: usize,
    changes: Vec<Change>,
    unread: Vec<Unread>,
}

impl<'a> Reader<'a> {
    fn new(file: &'a Arc<SourceFile>, string: Option<&'a Spliced>) -> Self {
        let text = string.map_or(file.text.as_str(), Spliced::text);
        Self { file, string, text, depth: 0, changes: Vec::new(), unread: Vec::new() }
    }

    /// Reads a quoted text as statements, if it starts like one.
    fn quoted_sql(&mut self, bytes: Range<usize>, conditions: &[Evidence]) {
        let tokens = lex(self.text, bytes).tokens;
        if tokens.first().is_some_and(statement::is_verb) {
            self.nested(Cursor(&tokens), |reader| {
                for statement in statements(&tokens, reader.text) {
                    reader.statement(Cursor(statement), conditions);
                }
            });
        }
    }

    fn nested(&mut self, body: Cursor, read: impl FnOnce(&mut Self)) {
        if self.depth == MAX_BODY_DEPTH {
            return self.give_up(body.bytes(), &format!("bodies are nested more than {MAX_BODY_DEPTH} deep"));
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    fn give_up(&mut self, bytes: Range<usize>, cause: &str) {
        let at = self.place(bytes.start..bytes.start + 1);
        self.unread.push(Unread { at, skipped: self.place(bytes), cause: cause.to_owned() });
    }

    fn place(&self, bytes: Range<usize>) -> Place {
        self.file.place(match self.string {
            Some(string) => string.origin(bytes.start).1..string.origin(bytes.end.saturating_sub(1)).1 + 1,
            None => bytes,
        })
    }

    fn name(&self, token: Token) -> Name {
        let written = Some(token.written_name()).filter(|name| !name.is_empty());
        Name { text: written.unwrap_or_else(|| token.inner().to_owned()), at: self.place(token.bytes()) }
    }

    fn evidence(&self, token: Token) -> Evidence {
        Evidence { text: token.inner().to_owned(), at: self.place(token.bytes()) }
    }

    fn table_name(&self, cursor: &mut Cursor) -> Option<TableName> {
        self.qualified(&cursor.dotted_name())
    }

    fn qualified(&self, parts: &[Token]) -> Option<TableName> {
        let (name, schemas) = parts.split_last()?;
        Some(TableName::new(schemas.last().map(Token::inner), self.name(*name)))
    }
}
