//! Statements as their words, for rules about what SQL may say.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use ruling_source::{Place, SourceFile, Spliced, words};
use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect};
use sqlparser::parser::Parser;

use super::named::tables;
use super::routine::Branches;
use super::statement::{VERBS, is_verb};
use super::{MAX_BODY_DEPTH, Reader, origin, up_half};
use crate::ValueKind;
use crate::syntax::{Cursor, Kind, Token, lex, statements};

/// sqlparser recurses, and prose is short.
const MAX_PROSE_TOKENS: usize = 64;

#[derive(Debug)]
pub struct Said {
    /// Its first keyword.
    pub at: Place,
    /// How it starts, in lower case and however it is laid out.
    pub headline: String,
    /// Its keywords and names. An empty string reads `empty`.
    pub words: Vec<String>,
    /// Without their schemas. The one that it is about comes first.
    pub tables: Vec<String>,
    pub effect: Effect,
}

impl Said {
    /// Whether a hole stands in the name of a table.
    pub fn has_unnamed_table(&self) -> bool {
        self.tables.iter().any(|table| table.contains('{'))
    }
}

/// What a statement does to those before and after it.
#[derive(Debug, PartialEq)]
pub enum Effect {
    None,
    CreatesTable,
    Defines(Object),
    Alters(Object),
    /// With its new name.
    Renames(Object, String),
    Drops(Vec<Object>),
}

/// Something of which only the last definition stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: ObjectKind,
    pub name: String,
    /// What tells it from its namesakes: a function's parameters, or a policy's table.
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObjectKind {
    Function,
    View,
    Policy,
    Table,
}

/// The statements of the up half of a `.sql` file.
pub fn said_in_file(file: &Arc<SourceFile>) -> Vec<Said> {
    let (reader, mut found) = (Reader::new(file), Vec::new());
    let (tokens, _) = up_half(&file.text);
    statements(&tokens, &file.text).into_iter().for_each(|one| reader.said(Cursor(one), 0, &mut found));
    found
}

/// False for a file of another language in which no string starts like a statement.
pub fn may_say(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let verbs: Vec<_> = VERBS.split(' ').filter(|verb| *verb != "(").collect();
        let blank = r"(?:[\s(]|\\[nrt\r\n]|--(?u:.)*|/\*(?u:[^*])*\*/)";
        Regex::new(&format!(r#"(?i-u)["'`]{blank}*(?:{})[\s\\]"#, verbs.join("|"))).expect("the pattern is constant")
    });
    START.is_match(text)
}

/// Those of a string in code, if it is SQL and not prose that starts like it.
pub fn said_in_string(file: &Arc<SourceFile>, string: &Spliced) -> Vec<Said> {
    said_in_text(string.text(), &|bytes| file.place(origin(string, bytes)))
}

/// The same for a text that is put together from anywhere. `locate` says where its bytes are written.
pub fn said_in_text(text: &str, locate: &dyn Fn(Range<usize>) -> Place) -> Vec<Said> {
    static HOLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\{\w*\}").expect("the pattern is constant"));
    static ASSIGNMENTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)\bset\s+\{\w*\}(\s+where\b|\s*,|\s*$)").expect("the pattern is constant"));
    let (reader, mut found) = (Reader::of(text, Box::new(locate)), Vec::new());
    let tokens = lex(reader.text, 0..reader.text.len()).tokens;
    let is_sql = |first: &Token| {
        let is_parsed = || {
            // A hole may also stand for the whole list of what is set.
            let text = ASSIGNMENTS.replace_all(reader.text, "set a = {}$1");
            let text = HOLE.replace_all(&text, "$$1");
            Parser::parse_sql(&PostgreSqlDialect {}, &text).is_ok()
                || Parser::parse_sql(&MySqlDialect {}, &text).is_ok()
        };
        let is_plain = |word: &Token| !word.text.contains(char::is_lowercase);
        // "Delete from library" parses too.
        let is_sentence = first.text.starts_with(char::is_uppercase)
            && tokens.len() > 2
            && tokens[1..].iter().all(|word| word.kind == Kind::Word && !word.text.contains(char::is_uppercase));
        is_verb(first)
            && tokens.len() > 1
            && (is_plain(first) || tokens.len() > MAX_PROSE_TOKENS || (!is_sentence && is_parsed()))
    };
    if tokens.first().is_some_and(is_sql) {
        statements(&tokens, reader.text).into_iter().for_each(|one| reader.said(Cursor(one), 0, &mut found));
    }
    found
}

impl Reader<'_> {
    fn said(&self, whole: Cursor, depth: usize, found: &mut Vec<Said>) {
        let Some(verb) = whole.0.first().filter(|first| is_verb(first)) else { return };
        let effect = effect(whole);
        // The body of a routine or a trigger may also be written out.
        let has_body = verb.is("create") && matches!(object_word(whole), Some("function" | "procedure" | "trigger"));
        let head = if has_body { { whole }.until(&["begin"]) } else { whole };
        let is_before_text = |at: usize| {
            head.0.get(at + 1).is_some_and(|next| next.kind == Kind::Text && next.start == head.0[at].bytes().end)
        };
        let is_parameter =
            |at: usize| at > 0 && head.0[at - 1].is(":") && !head.0[..at - 1].last().is_some_and(|one| one.is(":"));
        let words = head.0.iter().enumerate().flat_map(|(at, token)| match token.kind {
            Kind::Word if token.is_hole() || is_parameter(at) => Vec::new(),
            // The prefix of a string, as in `E''`.
            Kind::Word if token.text.len() == 1 && is_before_text(at) => Vec::new(),
            Kind::Word | Kind::QuotedName => words(token.inner()),
            Kind::Text if token.inner().is_empty() => vec!["empty".to_owned()],
            _ => Vec::new(),
        });
        found.push(Said {
            at: self.place(verb.bytes()),
            headline: headline(head),
            words: words.collect(),
            tables: tables(head, object_word(head).filter(|_| verb.is_any(&["create", "alter", "drop"]))),
            effect,
        });

        let runs_text = verb.is("do") || (verb.is("execute") && depth > 0);
        if let Some(text) = whole.0.iter().find(|token| runs_text && depth < MAX_BODY_DEPTH && token.kind == Kind::Text)
        {
            self.said_in_block(text.inner_bytes(), depth + 1, found);
        }
    }

    fn said_in_block(&self, bytes: Range<usize>, depth: usize, found: &mut Vec<Said>) {
        let (tokens, mut branches) = (lex(self.text, bytes).tokens, Branches::default());
        for statement in statements(&tokens, self.text) {
            let mut rest = Cursor(statement);
            while self.control_word(&mut rest, &mut branches) {}
            if !rest.at_any(&["end"]) {
                self.said(rest, depth, found);
            }
        }
    }
}

fn headline(whole: Cursor) -> String {
    const MAX_TOKENS: usize = 10;
    let start = whole.0.iter().take_while(|token| token.is_name() || token.is_any(&[".", "*"])).take(MAX_TOKENS);
    let start: Vec<_> = start.map(|token| token.inner().to_lowercase()).collect();
    if start.is_empty() { "(".to_owned() } else { start.join(" ").replace(" . ", ".") }
}

const OBJECTS: [&str; 12] = [
    "table",
    "view",
    "function",
    "procedure",
    "policy",
    "trigger",
    "index",
    "type",
    "sequence",
    "schema",
    "rule",
    "extension",
];

/// What a statement creates, alters or drops.
fn object_word(whole: Cursor) -> Option<&'static str> {
    const MAX_MODIFIERS: usize = 8;
    whole.0.iter().take(MAX_MODIFIERS).find_map(|token| OBJECTS.into_iter().find(|word| token.is(word)))
}

fn effect(whole: Cursor) -> Effect {
    let (verb, Some(word)) = (whole.0[0], object_word(whole)) else { return Effect::None };
    let kind = match word {
        "function" | "procedure" => ObjectKind::Function,
        "view" => ObjectKind::View,
        "policy" => ObjectKind::Policy,
        "table" => ObjectKind::Table,
        _ => return Effect::None,
    };
    let mut rest = whole.after(&[word]).unwrap_or_default();
    rest.eat_any(&["if not exists", "if exists"]);
    match (verb.text.to_ascii_lowercase().as_str(), kind) {
        ("create", ObjectKind::Table) => Some(Effect::CreatesTable),
        ("create", _) => object(kind, rest).map(Effect::Defines),
        ("alter", _)
            if let Some(mut name) = rest.after(&["rename"])
                && name.eat("to") =>
        {
            object(kind, rest).zip(name.dotted_name().pop()).map(|(old, new)| {
                let schema = old.name.rsplit_once('.').map_or(String::new(), |(schema, _)| format!("{schema}."));
                Effect::Renames(old, schema + &new.inner().to_lowercase())
            })
        }
        ("alter", ObjectKind::Function | ObjectKind::View | ObjectKind::Policy) => {
            object(kind, rest).map(Effect::Alters)
        }
        ("drop", _) => Some(Effect::Drops(rest.split_at_commas().filter_map(|one| object(kind, one)).collect())),
        _ => None,
    }
    .unwrap_or(Effect::None)
}

fn object(kind: ObjectKind, mut rest: Cursor) -> Option<Object> {
    let mut parts: Vec<_> = rest.dotted_name().iter().map(|part| part.inner().to_lowercase()).collect();
    if parts.len() > 1 && (parts[0] == "public" || kind == ObjectKind::Table) {
        parts.drain(..parts.len() - 1);
    }
    let signature = match kind {
        ObjectKind::Function => rest.parenthesized().map(|list| {
            let given = list.split_at_commas().filter(|one| !one.at_any(&["out"]));
            format!("{:?}", given.map(parameter_kind).collect::<Vec<_>>())
        }),
        ObjectKind::Policy => {
            rest.eat("on").then(|| rest.dotted_name().pop()).flatten().map(|table| table.inner().to_lowercase())
        }
        ObjectKind::View | ObjectKind::Table => None,
    };
    (!parts.is_empty()).then(|| Object { kind, name: parts.join("."), signature })
}

/// A parameter may have a name or not, and a type has several spellings. So it is known by how its type ends.
fn parameter_kind(mut parameter: Cursor) -> ValueKind {
    let declared = parameter.until(&["default", "="]);
    match declared.0.iter().rfind(|token| token.is_name() || token.is("]")) {
        Some(last) if last.is("]") => ValueKind::Other,
        Some(last) if last.is("precision") => ValueKind::Number,
        Some(last) if last.is("varying") => ValueKind::Text,
        Some(last) if last.is("zone") => ValueKind::Time,
        last => last.map_or(ValueKind::Unknown, |last| ValueKind::of_type(last.inner())),
    }
}
