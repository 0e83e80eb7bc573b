//! Reads SQL into changes, one statement at a time.
//!
//! Table definitions go to sqlparser (`parsed`); those it refuses are read from their tokens (`fallback`).
//! So are the statements for which it keeps no position, or whose body is one string to it.

mod access;
mod counts;
mod dynamic;
mod fallback;
mod halves;
mod json;
mod named;
mod parsed;
mod query;
mod routine;
mod said;
mod statement;
mod variables;

pub use access::read_access;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use halves::up_half;
pub use json::keys_in_json;
use regex::Regex;
use ruling_source::{Place, SourceFile, Spliced, Unread};
pub use said::{Effect, Object, ObjectKind, Said, may_say, said_in_file, said_in_string, said_in_text};
use variables::Variables;

use crate::change::{Change, Script, TableName};
use crate::schema::{Evidence, Name};
use crate::syntax::{Cursor, Kind, Token, lex, statements};

/// How many bodies and quoted statements may hold one another.
const MAX_BODY_DEPTH: usize = 16;
/// How much of one text may be read again for the values of its variables.
const MAX_REPEATED_BYTES: usize = 4 << 20;

/// A column whose name, or a part of it, is a hole in a template.
#[derive(Clone, Debug)]
pub struct Unnamed {
    pub bytes: Range<usize>,
    /// What is written of it is judged.
    pub is_partly_known: bool,
}

impl Unnamed {
    pub const CAUSE: &str = "this name is only known when the migration runs";

    /// `around` is the text that may say what fills the hole.
    pub fn unread(&self, at: Place, around: Place) -> Unread {
        let skipped = if self.is_partly_known { at.file.place(at.bytes.start..at.bytes.start) } else { around };
        Unread { at, skipped, cause: Self::CAUSE.to_owned() }
    }
}

/// Reads the up half of a `.sql` file.
pub fn read_file(file: &Arc<SourceFile>) -> Script {
    let mut reader = Reader::new(file);
    let (tokens, unclosed) = up_half(&file.text);
    let mut last_end = 0;
    for statement in statements(&tokens, &file.text).into_iter().map(Cursor) {
        reader.statement(statement, &[]);
        // The tags before a statement may list what it loops over.
        let around = file.place(last_end..statement.bytes().end);
        reader
            .unread
            .extend(reader.unnamed.drain(..).map(|one| one.unread(file.place(one.bytes.clone()), around.clone())));
        last_end = around.bytes.end;
    }
    if let Some(at) = unclosed {
        reader.give_up(at..file.text.len(), "a quote or comment opens here and never closes");
    }
    Script { unread: reader.unread, ..Script::new(&file.path, reader.changes) }
}

/// False for a file of another language whose strings can define nothing.
pub fn may_define(text: &str) -> bool {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        let object = r"(?:table|sequence|materialized|trigger|function)";
        let keys = r"jsonb?_(?:set|insert|patch|build_object|object)\(";
        Regex::new(&format!(
            r"(?i-u)\b(?:create|alter|drop)\s+(?:\\\s*)?(?:[a-z]+\s+){{0,2}}{object}\b|comment on column|{keys}"
        ))
        .expect("the pattern is constant")
    });
    DEFINITION.is_match(text)
}

/// Reads a string of another language. It may be prose or a fragment, so only an unnamed column counts as unread.
pub fn read_embedded(file: &Arc<SourceFile>, string: &Spliced) -> Script {
    let place = |bytes| file.place(origin(string, bytes));
    let (changes, unnamed) = read_text(string.text(), &place);
    let unread = unnamed.iter().map(|one| one.unread(place(one.bytes.clone()), place(0..string.text().len())));
    Script { unread: unread.collect(), ..Script::new(&file.path, changes) }
}

/// The same for a text that is put together from anywhere. `locate` says where its bytes are written.
pub fn read_text(text: &str, locate: &dyn Fn(Range<usize>) -> Place) -> (Vec<Change>, Vec<Unnamed>) {
    let mut reader = Reader::of(text, Box::new(locate));
    reader.quoted_sql(0..text.len(), &[]);
    (reader.changes, reader.unnamed)
}

/// False if a text starts as no statement does.
pub fn starts_like_sql(text: &str) -> bool {
    let tokens = lex(text, 0..text.floor_char_boundary(1024)).tokens;
    tokens
        .iter()
        .find(|token| !token.is_hole())
        .map_or(text.len() > 1024, |first| first.kind == Kind::Word && statement::is_verb(first))
}

fn origin(string: &Spliced, bytes: Range<usize>) -> Range<usize> {
    string.origin(bytes.start).1..string.origin(bytes.end.saturating_sub(1)).1 + 1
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

struct Reader<'a> {
    text: &'a str,
    locate: Box<dyn Fn(Range<usize>) -> Place + 'a>,
    depth: usize,
    changes: Vec<Change>,
    unread: Vec<Unread>,
    unnamed: Vec<Unnamed>,
    variables: Variables,
    spare_bytes: usize,
}

impl<'a> Reader<'a> {
    fn new(file: &'a Arc<SourceFile>) -> Self {
        Self::of(&file.text, Box::new(|bytes| file.place(bytes)))
    }

    fn of(text: &'a str, locate: Box<dyn Fn(Range<usize>) -> Place + 'a>) -> Self {
        let (changes, unread, unnamed, variables) = Default::default();
        Self { text, locate, depth: 0, changes, unread, unnamed, variables, spare_bytes: MAX_REPEATED_BYTES }
    }

    /// Reads a quoted text as statements, if it starts like one.
    fn quoted_sql(&mut self, bytes: Range<usize>, conditions: &[Evidence]) {
        let tokens = lex(self.text, bytes).tokens;
        if tokens.iter().find(|token| !token.is_hole()).is_some_and(statement::is_verb) {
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
        (self.locate)(bytes)
    }

    /// Notes a token that stands where a column is named, if it has a hole.
    fn note_hole(&mut self, token: Token) {
        self.unnamed
            .extend(token.has_hole().then(|| Unnamed { bytes: token.bytes(), is_partly_known: !token.is_hole() }));
    }

    fn name(&self, token: Token) -> Name {
        let written = Some(token.written_name()).filter(|name| !name.is_empty());
        Name { text: written.unwrap_or_else(|| token.inner().to_owned()), at: self.place(token.bytes()) }
    }

    fn evidence(&self, token: Token) -> Evidence {
        Evidence { text: token.inner().to_owned(), at: self.place(token.bytes()) }
    }

    fn table_name(&self, cursor: &mut Cursor) -> Option<TableName> {
        // A schema may be a variable of psql, sqlcmd or a shell: `:schema.t`, `$(schema).t`, `@schema@.t`.
        if cursor.eat_any(&[":", "$", "@", "&"]) {
            let dot = cursor.0.iter().take(4).position(|token| token.is("."));
            cursor.0 = &cursor.0[dot.map_or(0, |dot| dot + 1)..];
        }
        self.qualified(&cursor.dotted_name())
    }

    fn qualified(&self, parts: &[Token]) -> Option<TableName> {
        let (name, schemas) = parts.split_last()?;
        Some(TableName::new(schemas.last().map(Token::inner), self.name(*name)))
    }
}
