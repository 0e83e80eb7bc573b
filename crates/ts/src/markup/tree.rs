//! Markup as a tree, as tolerantly as a browser reads it. Only places are kept, and no text.

use std::ops::Range;

use crate::paths::Dialect;
use crate::syntax::Fault;

const MAX_DEPTH: usize = 200;
const VOID: [&str; 14] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"];
/// Another of its name closes it.
const SELF_ENDING: [&str; 7] = ["li", "p", "td", "th", "tr", "option", "dd"];

pub enum Node {
    Element(Element),
    /// What stands between braces.
    Code(Range<usize>),
}

/// Also a block of Svelte's, whose name starts with `#`.
#[derive(Default)]
pub struct Element {
    pub name: Range<usize>,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Node>,
    /// The text of a script, or what follows a block's name.
    pub content: Range<usize>,
}

pub struct Attribute {
    /// Empty for `{name}` and `{...all}`.
    pub name: Range<usize>,
    /// Without its quotes.
    pub value: Option<Range<usize>>,
    /// The code in a value of Svelte's.
    pub holes: Vec<Range<usize>>,
}

impl Element {
    pub fn is(&self, text: &str, name: &str) -> bool {
        text[self.name.clone()].eq_ignore_ascii_case(name) && !text[self.name.clone()].starts_with(char::is_uppercase)
    }

    pub fn attribute(&self, text: &str, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| text[attribute.name.clone()] == *name)
    }

    pub fn value<'t>(&self, text: &'t str, name: &str) -> Option<&'t str> {
        Some(&text[self.attribute(text, name)?.value.clone()?])
    }

    pub fn is_code(&self, text: &str) -> bool {
        self.value(text, "type").is_none_or(|kind| kind == "module" || kind.ends_with("script"))
    }
}

pub fn read(text: &str, dialect: Dialect) -> Result<Vec<Node>, Fault> {
    let mut reader = Reader { text, dialect, at: 0, open: vec![Element::default()] };
    while let Some(found) = reader.rest().find(['<', '{']) {
        reader.at += found;
        reader.node()?;
        if reader.open.len() > MAX_DEPTH {
            return Err(Fault::new(reader.at, format!("elements are nested more than {MAX_DEPTH} deep")));
        }
    }
    reader.close_down_to(1);
    Ok(reader.open.pop().map(|root| root.children).unwrap_or_default())
}

struct Reader<'t> {
    text: &'t str,
    dialect: Dialect,
    at: usize,
    /// The first stands for the file.
    open: Vec<Element>,
}

impl<'t> Reader<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn takes(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        self.at += if is_there { start.len() } else { 0 };
        is_there
    }

    fn take_while(&mut self, holds: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.rest().find(|c| !holds(c)).unwrap_or(self.rest().len());
        start..self.at
    }

    /// What comes before `end`, which is then skipped.
    fn until(&mut self, end: &str) -> Result<Range<usize>, Fault> {
        let start = self.at;
        self.at += self.rest().find(end).ok_or_else(|| Fault::new(start, format!("no `{end}` closes this")))?;
        let bytes = start..self.at;
        self.at += end.len();
        Ok(bytes)
    }

    fn add(&mut self, node: Node) {
        self.open.last_mut().into_iter().zip([node]).for_each(|(parent, node)| parent.children.push(node));
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            self.add(Node::Element(element));
        }
    }

    fn close(&mut self, is_it: impl Fn(&str) -> bool) {
        let depth = self.open.iter().rposition(|element| is_it(&self.text[element.name.clone()]));
        depth.filter(|&depth| depth > 0).into_iter().for_each(|depth| self.close_down_to(depth));
    }

    fn node(&mut self) -> Result<(), Fault> {
        if self.takes("<!--") {
            self.until("-->")?;
        } else if self.takes("</") {
            let name = self.text[self.until(">")?].trim();
            self.close(|open| open == name);
        } else if self.rest().starts_with('<') && self.rest()[1..].starts_with(char::is_alphabetic) {
            self.element()?;
        } else if self.dialect == Dialect::Svelte && self.rest().starts_with('{') {
            self.braces()?;
        } else if self.open.len() > 1 && self.takes("{{") {
            let code = self.until("}}")?;
            self.add(Node::Code(code));
        } else {
            self.at += 1;
        }
        Ok(())
    }

    fn braces(&mut self) -> Result<(), Fault> {
        let code = self.code()?;
        let inside = self.text[code.clone()].trim_start();
        let start = code.end - inside.len();
        match inside.strip_prefix('/').filter(|name| name.starts_with(char::is_alphabetic) && !name.contains('/')) {
            Some(name) => self.close(|open| open.strip_prefix('#') == Some(name.trim_end())),
            None if inside.starts_with('#') => {
                let end = start + inside.find(char::is_whitespace).unwrap_or(inside.len());
                self.open.push(Element { name: start..end, content: end..code.end, ..Element::default() });
            }
            None => {
                // A branch belongs to its block, whatever element was left open before it.
                let block = self.open.iter().rposition(|open| self.text[open.name.clone()].starts_with('#'));
                block.filter(|_| inside.starts_with(':')).into_iter().for_each(|block| self.close_down_to(block + 1));
                self.add(Node::Code(start..code.end));
            }
        }
        Ok(())
    }

    /// What stands between a brace and its partner.
    fn code(&mut self) -> Result<Range<usize>, Fault> {
        let start = self.at + 1;
        let length = code_length(&self.text[start..]).ok_or_else(|| Fault::new(self.at, "no `}` closes this"))?;
        self.at = start + length + 1;
        Ok(start..start + length)
    }

    fn element(&mut self) -> Result<(), Fault> {
        self.at += 1;
        let mut element =
            Element { name: self.take_while(|c| !c.is_whitespace() && !"/>".contains(c)), ..Element::default() };
        let name = &self.text[element.name.clone()];
        let is_raw = matches!(name, "script" | "style")
            || (self.dialect == Dialect::Vue && self.open.len() == 1 && name != "template");
        let is_empty = loop {
            self.take_while(char::is_whitespace);
            match () {
                _ if self.takes("/>") => break true,
                _ if self.takes(">") => break VOID.contains(&name),
                _ if self.takes("/") => {}
                _ if self.rest().is_empty() => return Err(Fault::new(element.name.start, "no `>` closes this tag")),
                _ => element.attributes.push(self.attribute(self.dialect == Dialect::Svelte && !is_raw)?),
            }
        };
        if SELF_ENDING.contains(&name) && self.open.last().is_some_and(|open| self.text[open.name.clone()] == *name) {
            self.close_down_to(self.open.len() - 1);
        }
        if !is_empty && (is_raw || element.attribute(self.text, "v-pre").is_some()) {
            element.content = self.until(&format!("</{name}"))?;
            self.add(Node::Element(element));
        } else if is_empty {
            self.add(Node::Element(element));
        } else {
            self.open.push(element);
        }
        Ok(())
    }

    fn attribute(&mut self, has_holes: bool) -> Result<Attribute, Fault> {
        if has_holes && self.rest().starts_with('{') {
            return Ok(Attribute { name: self.at..self.at, value: None, holes: Vec::from([self.code()?]) });
        }
        let name = self.take_while(|c| !c.is_whitespace() && !"=/>".contains(c));
        self.take_while(char::is_whitespace);
        if !self.takes("=") {
            return Ok(Attribute { name, value: None, holes: Vec::new() });
        }
        self.take_while(char::is_whitespace);
        let quote = ['"', '\''].into_iter().find(|&quote| self.rest().starts_with(quote));
        self.at += usize::from(quote.is_some());
        let (start, mut holes) = (self.at, Vec::new());
        loop {
            let ends =
                |c: char| quote.map_or(c.is_whitespace() || c == '>' || (has_holes && c == '/'), |quote| c == quote);
            self.take_while(|c| !(ends(c) || (has_holes && c == '{')));
            if !self.rest().starts_with('{') {
                break;
            }
            holes.push(self.code()?);
        }
        let value = Some(start..self.at);
        match quote {
            Some(_) if self.rest().is_empty() => return Err(Fault::new(start - 1, "this quote never closes")),
            _ => self.at += usize::from(quote.is_some()),
        }
        Ok(Attribute { name, value, holes })
    }
}

/// How much of a text is code, before the brace that closes it.
fn code_length(text: &str) -> Option<usize> {
    let (bytes, mut at, mut last) = (text.as_bytes(), 0, b'{');
    // What is open: braces and template strings.
    let mut open = Vec::new();
    let find = |from: usize, end: &[u8]| Some(from + memchr::memmem::find(bytes.get(from..)?, end)? + end.len() - 1);
    let closing = |from: usize, end: u8| {
        let mut at = from;
        while *bytes.get(at)? != end {
            at += 1 + usize::from(bytes[at] == b'\\');
        }
        Some(at)
    };
    loop {
        let (byte, next) = (*bytes.get(at)?, bytes.get(at + 1).copied());
        match (open.last(), byte, next) {
            (Some(b'`'), b'\\', _) => at += 1,
            (Some(b'`'), b'$', Some(b'{')) => {
                at += 1;
                open.push(b'{');
            }
            (Some(b'`'), b'`', _) | (Some(b'{'), b'}', _) => _ = open.pop(),
            (Some(b'`'), ..) => {}
            (None, b'}', _) => return Some(at),
            (_, b'{' | b'`', _) => open.push(byte),
            (_, b'"' | b'\'', _) => at = closing(at + 1, byte)?,
            (_, b'/', Some(b'/')) => at = find(at, b"\n")?,
            (_, b'/', Some(b'*')) => at = find(at + 2, b"*/")?,
            (_, b'/', _) if b"(,=:?!&|".contains(&last) => at = closing(at + 1, byte)?,
            _ => {}
        }
        last = if byte.is_ascii_whitespace() { last } else { byte };
        at += 1;
    }
}
