//! A flat list of tokens in which each bracket knows its partner. It never recurses, so any text is safe.

use std::ops::Range;

use super::Fault;
use super::test_code::test_code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Lifetime,
    Text,
    /// A number or a character.
    Literal,
    /// One character.
    Punct,
    Open,
    Close,
}

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    first_byte: u8,
    start: u32,
    end: u32,
    /// The index after this token, or after its whole group.
    next: u32,
}

pub struct Tokens<'a> {
    pub source: &'a str,
    list: Vec<Token>,
    pub comments: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, range: Range<usize>) -> Result<Self, Fault> {
        let bytes = &source.as_bytes()[..range.end];
        let mut tokens = Self { source, list: Vec::with_capacity(range.len() / 6), comments: Vec::new() };
        let mut open = Vec::new();
        let mut at = range.start.max(shebang_end(bytes));
        while let Some(&byte) = bytes.get(at) {
            let (kind, end) = match byte {
                0..=b' ' => {
                    at += 1;
                    // A fifth of all text is indentation.
                    while bytes[at..].starts_with(b"    ") {
                        at += 4;
                    }
                    continue;
                }
                b'/' if matches!(bytes.get(at + 1), Some(b'/' | b'*')) => {
                    let end = comment_end(bytes, at).ok_or_else(|| Fault::unclosed(at))?;
                    tokens.comments.push(at..end);
                    at = end;
                    continue;
                }
                b'"' => (Kind::Text, string_end(bytes, at).ok_or_else(|| Fault::unclosed(at))?),
                b'\'' => {
                    char_end(bytes, at).map_or((Kind::Lifetime, word_end(bytes, at + 1)), |end| (Kind::Literal, end))
                }
                b'(' | b'[' | b'{' => (Kind::Open, at + 1),
                b')' | b']' | b'}' => (Kind::Close, at + 1),
                _ if is_word_byte(byte) => word_or_prefixed(bytes, at)?,
                _ => (Kind::Punct, at + 1),
            };
            let index = tokens.list.len();
            tokens.list.push(Token {
                kind,
                first_byte: byte,
                start: at as u32,
                end: end as u32,
                next: index as u32 + 1,
            });
            if kind == Kind::Open {
                open.push(index);
            } else if kind == Kind::Close {
                let partner = open.pop().filter(|&partner| closer(bytes[tokens.start(partner)]) == byte);
                tokens.list[partner.ok_or_else(|| Fault::new(at, "this bracket closes nothing"))?].next =
                    index as u32 + 1;
            }
            at = end;
        }
        match open.pop() {
            Some(index) => Err(Fault::new(tokens.start(index), "this bracket is never closed")),
            None => Ok(tokens),
        }
    }

    /// The same without test code.
    pub fn of_product(source: &'a str, range: Range<usize>) -> Result<Self, Fault> {
        let mut tokens = Self::new(source, range)?;
        let mut skipped = test_code(&tokens).into_iter().peekable();
        if skipped.peek().is_none() {
            return Ok(tokens);
        }
        let (mut open, all) = (Vec::<usize>::new(), std::mem::take(&mut tokens.list));
        for (at, token) in all.into_iter().enumerate() {
            while skipped.next_if(|range| range.end <= at).is_some() {}
            if skipped.peek().is_none_or(|range| !range.contains(&at)) {
                let next = tokens.list.len() as u32 + 1;
                match token.kind {
                    Kind::Open => open.push(tokens.list.len()),
                    Kind::Close => open.pop().into_iter().for_each(|partner| tokens.list[partner].next = next),
                    _ => {}
                }
                tokens.list.push(Token { next, ..token });
            }
        }
        Ok(tokens)
    }

    /// Whether a token is this one character.
    pub fn is(&self, index: usize, character: u8) -> bool {
        self.first_byte(index) == Some(character)
    }

    pub fn first_byte(&self, index: usize) -> Option<u8> {
        self.list.get(index).map(|token| token.first_byte)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.list.len()
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    /// Empty past the end.
    pub fn text(&self, index: usize) -> &'a str {
        self.list.get(index).map_or("", |token| &self.source[token.start as usize..token.end as usize])
    }

    /// A word without its `r#`.
    pub fn name(&self, index: usize) -> &'a str {
        let text = self.text(index);
        text.strip_prefix("r#").unwrap_or(text)
    }

    /// Every word, and every string that stands as a key of `json!` does.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.all().filter_map(|at| match self.kind(at)? {
            Kind::Word => Some(self.name(at)),
            Kind::Text => self.key(at),
            _ => None,
        })
    }

    /// The name in a string that names the value after it: a key of `json!` or of markup, an argument before another, or the first
    /// of a pair.
    pub fn key(&self, at: usize) -> Option<&'a str> {
        let before = at.wrapping_sub(1);
        // Strings that follow one another are a list.
        let is_later = || self.is(before, b',') && !matches!(self.kind(at + 2), Some(Kind::Text | Kind::Close));
        let is_argument = self.is(at + 1, b',') && (self.is(before, b'(') || is_later());
        let is_key = is_argument || self.is(at + 1, b':') || self.is(at + 1, b'=') && !self.reads(at + 1, "=>");
        let name = is_key.then(|| self.text(at).split('"').nth(1))??;
        (!is_argument || !name.contains(' ')).then_some(name)
    }

    pub fn start(&self, index: usize) -> usize {
        self.list.get(index).or(self.list.last()).map_or(0, |token| token.start as usize)
    }

    /// The bytes from the first of some tokens to the last.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.start(tokens.start);
        start..self.list[..tokens.end.min(self.list.len())].last().map_or(start, |last| start.max(last.end as usize))
    }

    /// The index after a token, or after the group that it opens.
    pub fn skip(&self, index: usize) -> usize {
        self.list.get(index).map_or(index + 1, |token| token.next as usize)
    }

    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..(self.skip(open) - 1).max(open + 1)
    }

    /// The tokens of a range that are in no group of it. A group is its opening bracket.
    pub fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.skip(index))).take_while(move |&i| i < range.end)
    }

    /// Whether the source reads so from a token on, for operators of several characters.
    pub fn reads(&self, index: usize, text: &str) -> bool {
        index < self.list.len() && self.source[self.start(index)..].starts_with(text)
    }

    /// How a token changes the depth of `<..>`. An arrow does not.
    pub fn angle(&self, index: usize) -> isize {
        match self.first_byte(index) {
            Some(b'<') => 1,
            Some(b'>') if !self.source[..self.start(index)].ends_with(['-', '=']) => -1,
            _ => 0,
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            (table[byte as usize], byte) = (byte.is_ascii_alphanumeric() || byte == b'_', byte + 1);
        }
        table
    };
    TABLE[byte as usize]
}

pub(super) fn closer(open: u8) -> u8 {
    if open == b'(' { b')' } else { open + 2 }
}

pub(super) fn shebang_end(bytes: &[u8]) -> usize {
    let is_shebang = bytes.starts_with(b"#!") && !bytes[2..].trim_ascii_start().starts_with(b"[");
    if is_shebang { memchr::memchr(b'\n', bytes).unwrap_or(bytes.len()) } else { 0 }
}

fn word_end(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|&&byte| is_word_byte(byte)).count()
}

fn word_or_prefixed(bytes: &[u8], at: usize) -> Result<(Kind, usize), Fault> {
    let plain = at + bytes[at..].iter().take_while(|&&byte| is_word_byte(byte) && byte.is_ascii()).count();
    let end = word_end(bytes, plain);
    if plain < end && String::from_utf8_lossy(&bytes[at..end]).contains(char::is_whitespace) {
        return Err(Fault::new(at, "a space here is not a plain one, which Rust refuses"));
    }
    if bytes[at].is_ascii_digit() {
        return Ok((Kind::Literal, end));
    }
    if !matches!(bytes.get(end), Some(b'"' | b'#' | b'\'')) {
        return Ok((Kind::Word, end));
    }
    let quote = end + bytes[end..].iter().take_while(|&&byte| byte == b'#').count();
    Ok(match (&bytes[at..end], bytes.get(quote)) {
        (b"r" | b"br" | b"cr" | b"b" | b"c", Some(b'"')) => {
            (Kind::Text, string_end(bytes, quote).ok_or_else(|| Fault::unclosed(at))?)
        }
        (b"b", Some(b'\'')) => (Kind::Literal, char_end(bytes, quote).unwrap_or(quote)),
        (b"r", _) if quote == end + 1 => (Kind::Word, word_end(bytes, quote)),
        _ => (Kind::Word, end),
    })
}

/// The end of the string whose first quote is at `quote`. What stands before the quote says whether it is raw.
pub(super) fn string_end(bytes: &[u8], quote: usize) -> Option<usize> {
    let hashes = bytes[..quote].iter().rev().take_while(|&&byte| byte == b'#').count();
    let before = &bytes[..quote - hashes];
    let prefix = &before[before.len() - before.iter().rev().take(3).take_while(|&&byte| is_word_byte(byte)).count()..];
    let is_raw = matches!(prefix, b"r" | b"br" | b"cr");
    let mut at = quote + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        match bytes[at] {
            b'"' if !is_raw => return Some(at + 1),
            b'"' if bytes[at + 1..].starts_with(&bytes[quote - hashes..quote]) => return Some(at + 1 + hashes),
            b'\\' if !is_raw => at += 2,
            _ => at += 1,
        }
    }
}

/// `None` for the quote of a lifetime.
pub(super) fn char_end(bytes: &[u8], quote: usize) -> Option<usize> {
    let first = *bytes.get(quote + 1)?;
    if first == b'\\' {
        return Some(quote + 4 + bytes.get(quote + 3..)?.iter().take(10).position(|&byte| byte == b'\'')?);
    }
    let after = quote + 1 + first.leading_ones().max(1) as usize;
    (bytes.get(after) == Some(&b'\'')).then_some(after + 1)
}

pub(super) fn comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    if bytes[start + 1] == b'/' {
        return Some(memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length));
    }
    let (mut at, mut depth) = (start + 2, 1);
    while depth > 0 {
        at += memchr::memchr2(b'/', b'*', &bytes[at..])?;
        match bytes.get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_literals_and_comments_are_not_brackets() {
        let source = r##"f('(', b'"', '\'', "\")", r#"a"}"#, /* /* ] */ */ &'a r#fn) // ("##;
        let tokens = Tokens::new(source, 0..source.len()).unwrap();
        let texts: Vec<_> = tokens.all().map(|index| tokens.text(index)).filter(|text| *text != ",").collect();
        assert_eq!(texts, ["f", "(", "'('", "b'\"'", r"'\''", r#""\")""#, r##"r#"a"}"#"##, "&", "'a", "r#fn", ")"]);
        assert_eq!(tokens.skip(1), tokens.all().end);
    }
}
