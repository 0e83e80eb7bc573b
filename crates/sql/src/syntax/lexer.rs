//! A lexer for all four dialects at once.
//!
//! sqlparser's tokeniser needs the dialect and gives up on a whole file for one psql command or stray quote.

use std::ops::Range;

use super::Cursor;
use super::template::{control_length, hole_length};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or bare name, with any template holes in it.
    Word,
    QuotedName,
    /// In single quotes or dollar quotes.
    Text,
    Number,
    Symbol,
    /// A semicolon, or whatever `DELIMITER` chose.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Token<'a> {
    /// Whether this is the given keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// Whether this may be a function that builds JSON.
    fn is_json_call(&self) -> bool {
        self.kind == Kind::Word
            && self.text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("json"))
            && self.text.contains('_')
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::QuotedName)
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The bytes between the quotes.
    pub fn inner_bytes(&self) -> Range<usize> {
        let quote = match self.kind {
            Kind::Text if self.text.starts_with('$') => self.text[1..].find('$').map_or(0, |at| at + 2),
            Kind::Text | Kind::QuotedName => 1,
            _ => 0,
        };
        self.start + quote..self.start + self.text.len() - quote
    }

    pub fn inner(&self) -> &'a str {
        let bytes = self.inner_bytes();
        &self.text[bytes.start - self.start..bytes.end - self.start]
    }
}

#[derive(Default)]
pub struct Lexed<'a> {
    pub tokens: Vec<Token<'a>>,
    pub comments: Vec<Range<usize>>,
    /// Where a quote or comment opens and never closes. The tokens stop there.
    pub unclosed: Option<usize>,
}

/// The dialects disagree on backslashes in strings, on `#`, and on whether comments nest.
#[derive(Clone, Copy, PartialEq)]
enum Flavor {
    Standard,
    MySql,
}

const MAX_INSERT_TOKENS: usize = 4096;

/// The tokens of an `INSERT`'s rows, unless a parameter is among them.
fn constant_rows(statement: &[Token]) -> Range<usize> {
    let Some(mut rest) = Cursor(statement).after(&["values", "value"]) else { return 0..0 };
    let (start, rows) = (statement.len() - rest.0.len(), rest.until(&["on", "returning"]).0);
    let is_parameter = |token: &Token| {
        token.kind != Kind::Text && token.text != "::" && token.text.starts_with(['$', '?', ':', '@', '{', '%'])
    };
    start..start + if rows.iter().any(is_parameter) { 0 } else { rows.len() }
}

/// Lexes a part of a text. Offsets are those of the whole text.
pub fn lex(text: &str, part: Range<usize>) -> Lexed<'_> {
    let run = |flavor| {
        let text = &text[..part.end];
        Lexer {
            text,
            at: part.start,
            flavor,
            nesting: flavor == Flavor::Standard,
            delimiter: ";",
            statement_start: 0,
            out: Lexed::default(),
        }
        .run()
    };
    let standard = run(Flavor::Standard);
    let is_mysql = |pair: &[Token]| {
        (pair[0].is("engine") && pair[1].is("="))
            || pair[0].is("auto_increment")
            || pair.iter().any(|token| token.text.starts_with('`'))
    };
    if standard.unclosed.is_none() && !standard.tokens.windows(2).any(is_mysql) {
        return standard;
    }
    let mysql = run(Flavor::MySql);
    if mysql.unclosed.is_none() { mysql } else { standard }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    flavor: Flavor,
    nesting: bool,
    delimiter: &'a str,
    /// The index of the current statement's first token.
    statement_start: usize,
    out: Lexed<'a>,
}

impl<'a> Lexer<'a> {
    fn run(mut self) -> Lexed<'a> {
        while self.at < self.text.len() {
            if self.step().is_none() {
                self.out.unclosed = Some(self.at);
                break;
            }
        }
        self.out
    }

    /// `None` when what starts here never ends.
    fn step(&mut self) -> Option<()> {
        let rest = &self.text[self.at..];
        let first = rest.chars().next()?;
        match first {
            _ if first.is_whitespace() || first == '\u{feff}' => self.at += first.len_utf8(),
            _ if rest.starts_with(self.delimiter) => self.end(self.delimiter.len()),
            ';' => self.end(1),
            '-' if rest.starts_with("--") => self.comment(line_length(rest)),
            '#' if self.starts_hash_comment(rest) => self.comment(line_length(rest)),
            // MySQL runs what a versioned comment holds.
            '/' if rest.starts_with("/*!") => self.at += 3 + rest[3..].bytes().take_while(u8::is_ascii_digit).count(),
            '*' if rest.starts_with("*/") => self.at += 2,
            '/' if rest.starts_with("/*") => {
                let length = self.block_comment(rest)?;
                self.comment(length);
            }
            // Every branch of a template is read.
            '{' | '<' if let Some(length) = control_length(rest) => self.comment(length),
            '\\' => self.end(line_length(rest)),
            '\'' => self.push(Kind::Text, self.quoted(rest)?),
            '"' | '`' => self.push(Kind::QuotedName, self.quoted(rest)?),
            '[' if let Some(length) = self.bracketed_name(rest) => self.push(Kind::QuotedName, length),
            '$' if let Some(tag) = dollar_tag(rest) => {
                self.push(Kind::Text, rest[tag.len()..].find(tag)? + 2 * tag.len());
            }
            _ => self.word_or_symbol(rest, first),
        }
        Some(())
    }

    fn word_or_symbol(&mut self, rest: &'a str, first: char) {
        let mut length = 0;
        while let Some(next) = rest[length..].chars().next().filter(|_| !rest[length..].starts_with(self.delimiter)) {
            length += match hole_length(&rest[length..]) {
                Some(_) if control_length(&rest[length..]).is_some() => break,
                Some(hole) => hole,
                None if next.is_alphanumeric() || next == '_' => next.len_utf8(),
                // `a$b` is one name, while `END$$` ends a body.
                None if next == '$'
                    && length > 0
                    && rest[length + 1..].starts_with(char::is_alphanumeric)
                    && !is_keyword_before_body(&rest[..length]) =>
                {
                    1
                }
                None => break,
            };
        }
        let word = &rest[..length];
        if word.is_empty() {
            let is_pair = ["::", ":=", "<>", "!=", "<=", ">="].iter().any(|pair| rest.starts_with(pair));
            self.push(Kind::Symbol, if is_pair { 2 } else { first.len_utf8() });
        } else if word.eq_ignore_ascii_case("delimiter")
            && self.out.tokens.last().is_none_or(|last| last.kind == Kind::End)
        {
            self.delimiter = rest[length..line_length(rest)].split_whitespace().next().unwrap_or(";");
            self.end(line_length(rest));
        } else {
            self.push(if word.bytes().all(|b| b.is_ascii_digit()) { Kind::Number } else { Kind::Word }, length);
        }
    }

    fn push(&mut self, kind: Kind, length: usize) {
        let statement = &self.out.tokens[self.statement_start..];
        // Seed data says nothing of the schema, and would take thirty times its size.
        let is_seed_data = statement.len() > MAX_INSERT_TOKENS && statement[0].is("insert");
        if !is_seed_data || kind == Kind::End {
            self.out.tokens.push(Token { kind, text: &self.text[self.at..self.at + length], start: self.at });
        }
        self.at += length;
    }

    fn comment(&mut self, length: usize) {
        self.out.comments.push(self.at..self.at + length);
        self.at += length;
    }

    /// Ends a statement, and passes over the rows that follow `COPY .. FROM stdin`.
    fn end(&mut self, length: usize) {
        let statement = &self.out.tokens[self.statement_start..];
        let has_rows =
            statement.first().is_some_and(|first| first.is("copy")) && statement.iter().any(|t| t.is("stdin"));
        let says_more = |token: &Token| {
            token.is_any(&["select", "update", "create", "alter", "drop", "end"]) || token.is_json_call()
        };
        if statement.first().is_some_and(|first| first.is("insert")) && !statement.iter().any(says_more) {
            let rows = constant_rows(statement);
            self.out.tokens.drain(self.statement_start + rows.start..self.statement_start + rows.end);
        }
        self.push(Kind::End, length);
        self.statement_start = self.out.tokens.len();
        if has_rows {
            let lines = self.text[self.at..].split_inclusive(['\r', '\n']);
            self.at += lines.take_while(|line| line.trim() != "\\.").map(str::len).sum::<usize>();
        }
    }

    fn starts_hash_comment(&self, rest: &str) -> bool {
        let before = self.text[..self.at].trim_end_matches([' ', '\t']);
        let ends_a_line = before.is_empty() || before.ends_with(['\r', '\n', ';', ',']);
        !rest[1..].starts_with(['>', '-']) && (self.flavor == Flavor::MySql || ends_a_line)
    }

    fn block_comment(&mut self, rest: &str) -> Option<usize> {
        let (mut depth, mut at) = (0, 0);
        while self.nesting && at < rest.len() {
            match rest.as_bytes()[at..] {
                [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
                [b'*', b'/', ..] if depth == 1 => return Some(at + 2),
                [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
                _ => at += 1,
            }
        }
        self.nesting = false;
        rest[2..].find("*/").map(|end| end + 4)
    }

    fn quoted(&self, rest: &str) -> Option<usize> {
        let bytes = rest.as_bytes();
        let quote = bytes[0];
        let has_e_prefix = self.out.tokens.last().is_some_and(|last| last.is("e") && last.bytes().end == self.at);
        let mut escapes = quote != b'`' && (self.flavor == Flavor::MySql || has_e_prefix);
        let mut at = 1;
        loop {
            match *bytes.get(at..)? {
                [] => return None,
                // No dialect lets a letter follow a closing quote, so `it\'s` shows an escape.
                [b'\\', b'\'', letter, ..] if quote == b'\'' && letter.is_ascii_alphabetic() => {
                    (escapes, at) = (true, at + 2);
                }
                [b'\\', ..] if escapes => at += 2,
                [first, second, ..] if first == quote && second == quote => at += 2,
                [first, ..] if first == quote => return Some(at + 1),
                _ => at += 1,
            }
        }
    }

    /// SQLite's `[name]`, as opposed to `int[]` and `list[i]`.
    fn bracketed_name(&self, rest: &str) -> Option<usize> {
        let name = rest[1..].split(|c: char| !(c.is_alphanumeric() || "_ -".contains(c))).next()?;
        let is_subscript = self.text[..self.at].ends_with(|c: char| c.is_alphanumeric() || c == ')');
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
        (is_name && !is_subscript && rest[1 + name.len()..].starts_with(']')).then_some(name.len() + 2)
    }
}

fn is_keyword_before_body(word: &str) -> bool {
    ["as", "do", "is", "end"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

fn line_length(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}

fn dollar_tag(text: &str) -> Option<&str> {
    let name = text[1..].split(|c: char| !(c.is_alphanumeric() || c == '_')).next()?;
    let is_tag = !name.starts_with(|c: char| c.is_ascii_digit()) && text[1 + name.len()..].starts_with('$');
    // DbUp writes a variable as `$schema$.threads`.
    is_tag.then(|| &text[..name.len() + 2]).filter(|tag| !text[tag.len()..].starts_with('.'))
}

#[cfg(test)]
mod tests {
    fn texts(sql: &str) -> Vec<&str> {
        let lexed = super::lex(sql, 0..sql.len());
        assert_eq!(lexed.unclosed, None, "{sql}");
        lexed.tokens.iter().map(|token| token.text).collect()
    }

    #[test]
    fn a_backslash_is_read_as_the_dialect_reads_it() {
        assert_eq!(texts(r"'C:\', 'D:\'"), [r"'C:\'", ",", r"'D:\'"]);
        assert_eq!(texts(r"'it\'s', 'it\'s'"), [r"'it\'s'", ",", r"'it\'s'"]);
        assert_eq!(texts(r"`a` 'dogs\' bowl'"), ["`a`", r"'dogs\' bowl'"]);
    }

    #[test]
    fn comments_nest_only_where_that_closes_them() {
        assert_eq!(texts("/* a /* b */ c */ x"), ["x"]);
        assert_eq!(texts("/* dir/*.sql */ x /* y */ z"), ["x", "z"]);
    }

    #[test]
    fn holes_are_part_of_a_name() {
        assert_eq!(texts("${db}.{prefix}threads int[]"), ["${db}", ".", "{prefix}threads", "int", "[", "]"]);
    }
}
