//! The items of a text and where their parts lie. Test items are noted and not looked into.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::mentions::{Mentions, Word, mentions};
use super::test_code::{after_test_code, is_test_attribute};
use super::tokens::{Kind, Tokens};
use super::uses::{Import, imports};
use crate::library::LIBRARY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    /// A `const` or a `static`.
    Value,
    Struct,
    Enum,
    Trait,
    Impl,
    Alias,
    Module,
    Use,
    MacroRules,
    MacroCall,
    /// `#![..]`, which speaks of the module around it.
    InnerAttribute,
}

/// All ranges are bytes.
#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub name: SmolStr,
    pub name_at: Range<usize>,
    pub whole: Range<usize>,
    /// From the keyword to the body.
    pub header: Range<usize>,
    /// A group with its brackets, or what follows `=`.
    pub body: Option<Range<usize>>,
    pub attributes: Vec<Range<usize>>,
    pub is_public: bool,
    pub is_test: bool,
    pub children: Vec<Arc<Item>>,
    /// The names of a struct's fields or an enum's variants.
    pub members: Vec<SmolStr>,
    pub imports: Vec<Import>,
    /// Of the header of an impl block or a trait, and of all of a function, a value, an alias or a macro.
    pub mentions: Mentions,
    /// Pairs of a type's word and a name through which code can get a value of that type.
    pub yields: Box<[(Word, Word)]>,
}

pub fn outline(tokens: &Tokens) -> Vec<Arc<Item>> {
    items(tokens, tokens.all())
}

fn items(tokens: &Tokens, range: Range<usize>) -> Vec<Arc<Item>> {
    let mut found = Vec::new();
    let mut at = range.start;
    while at < range.end {
        match item(tokens, at, range.end) {
            Ok((item, next)) => {
                found.push(Arc::new(item));
                at = next;
            }
            // `cfg_if!` and its like wrap items in braces.
            Err(stop) => {
                if tokens.text(stop) == "{" {
                    found.extend(items(tokens, tokens.inside(stop)));
                }
                at = tokens.skip(stop);
            }
        }
    }
    found
}

/// The items that are declared among the statements of a body.
fn nested_items(tokens: &Tokens, range: Range<usize>) -> Vec<Arc<Item>> {
    let mut found = Vec::new();
    let mut at = range.start;
    while at < range.end {
        if let Some(after) = after_test_code(tokens, at) {
            at = after;
            continue;
        }
        let starts_statement = matches!(tokens.text(at - 1), "{" | "}" | ";");
        let is_call = tokens.text(at + 1) == "!"
            && tokens.kind(at + 2) == Some(Kind::Open)
            && tokens.kind(at) == Some(Kind::Word);
        // What looks like an item in a macro's arguments may be a template or another language.
        if is_call && !holds_items(tokens.text(at)) && !matches!(tokens.text(at), "if" | "while" | "return" | "match") {
            at = tokens.skip(at + 2);
            continue;
        }
        at = match starts_statement.then(|| item(tokens, at, range.end)) {
            Some(Ok((item, next))) if item.kind != ItemKind::MacroCall || !item.children.is_empty() => {
                found.push(Arc::new(item));
                next
            }
            _ => at + 1,
        };
    }
    found
}

/// Reads an item and gives the index after it, or else the index of the token that starts none.
fn item(tokens: &Tokens, start: usize, end: usize) -> Result<(Item, usize), usize> {
    let mut at = start;
    let mut attributes = Vec::new();
    let mut is_test = false;
    while tokens.text(at) == "#" && tokens.text(at + 1) == "[" {
        is_test |= is_test_attribute(tokens, tokens.inside(at + 1));
        attributes.push(tokens.bytes(at..tokens.skip(at + 1)));
        at = tokens.skip(at + 1);
    }
    let is_public = tokens.text(at) == "pub";
    if is_public {
        at = if tokens.text(at + 1) == "(" { tokens.skip(at + 1) } else { at + 1 };
    }
    while is_qualifier(tokens, at) {
        at += 1;
    }
    let (kind, name) = keyword(tokens, at).filter(|&(_, name)| name < end).ok_or(at.min(end - 1))?;
    let (header_end, body, next) = extent(tokens, kind, name, end);
    let inside =
        body.clone().filter(|body| tokens.kind(body.start) == Some(Kind::Open)).map(|b| tokens.inside(b.start));
    let inside = inside.unwrap_or(next..next);
    let mut item = Item {
        kind,
        name: tokens.name(name).into(),
        name_at: tokens.bytes(name..name + 1),
        whole: tokens.bytes(start..next),
        header: tokens.bytes(at..header_end),
        body: body.map(|body| tokens.bytes(body)),
        attributes,
        is_public,
        is_test,
        children: Vec::new(),
        members: Vec::new(),
        imports: Vec::new(),
        mentions: Mentions::default(),
        yields: Box::default(),
    };
    match kind {
        _ if is_test => {}
        ItemKind::InnerAttribute => item.is_test = is_test_attribute(tokens, inside.clone()),
        ItemKind::MacroCall if !holds_items(&item.name) => {}
        ItemKind::Function | ItemKind::Value => item.children = nested_items(tokens, inside.clone()),
        ItemKind::Trait | ItemKind::Impl | ItemKind::Module | ItemKind::MacroCall => {
            item.children = items(tokens, inside.clone())
        }
        ItemKind::Struct | ItemKind::Enum => {
            item.members = members(tokens, kind, inside.clone()).into_iter().map(|at| tokens.name(at).into()).collect()
        }
        ItemKind::Use => imports(tokens, name..header_end, &[], &mut item.imports),
        ItemKind::Alias | ItemKind::MacroRules => {}
    }
    if !is_test {
        // Such an attribute has code in it.
        let is_recorded = || (start..at).any(|word| tokens.text(word) == LIBRARY.recorder.name());
        item.mentions = match kind {
            ItemKind::Function if is_recorded() => mentions(tokens, start..next),
            ItemKind::Function | ItemKind::Value | ItemKind::MacroRules | ItemKind::Alias => mentions(tokens, at..next),
            ItemKind::Impl | ItemKind::Trait => mentions(tokens, at..header_end),
            _ => Mentions::default(),
        };
        item.yields = yields(tokens, kind, name..header_end, inside).into();
    }
    item.is_test |= item.children.iter().any(|child| child.kind == ItemKind::InnerAttribute && child.is_test);
    Ok((item, next))
}

/// Foreign macros whose arguments are items, written nearly as they are elsewhere.
fn holds_items(name: &str) -> bool {
    matches!(name, "lazy_static" | "thread_local" | "task_local" | "pin_project") || name.starts_with("cfg_")
}

fn is_qualifier(tokens: &Tokens, at: usize) -> bool {
    let next = tokens.text(at + 1);
    match tokens.text(at) {
        "async" | "unsafe" | "default" | "safe" | "auto" => tokens.kind(at + 1) == Some(Kind::Word) && next != "move",
        "const" => matches!(next, "fn" | "unsafe" | "async" | "extern"),
        "extern" => next != "crate",
        _ => tokens.kind(at) == Some(Kind::Text) && next == "fn",
    }
}

/// The kind of item that a token starts, and the index of its name.
fn keyword(tokens: &Tokens, at: usize) -> Option<(ItemKind, usize)> {
    let named = |kind, name| (tokens.kind(name) == Some(Kind::Word)).then_some((kind, name));
    match tokens.text(at) {
        "fn" => named(ItemKind::Function, at + 1),
        "static" if matches!(tokens.text(at + 1), "mut" | "ref") => named(ItemKind::Value, at + 2),
        "const" | "static" if tokens.text(at + 2) == ":" => named(ItemKind::Value, at + 1),
        "struct" => named(ItemKind::Struct, at + 1),
        "enum" => named(ItemKind::Enum, at + 1),
        "trait" => named(ItemKind::Trait, at + 1),
        "type" => named(ItemKind::Alias, at + 1),
        "mod" => named(ItemKind::Module, at + 1),
        "impl" => Some((ItemKind::Impl, at)),
        "use" => Some((ItemKind::Use, at + 1)),
        "extern" => named(ItemKind::Use, at + 2),
        "macro_rules" => named(ItemKind::MacroRules, at + 2),
        "#" if tokens.text(at + 1) == "!" => Some((ItemKind::InnerAttribute, at)),
        _ => {
            let mut last = at;
            while tokens.reads(last + 1, "::") {
                last += 3;
            }
            let is_call = tokens.text(last + 1) == "!" && tokens.kind(last + 2) == Some(Kind::Open);
            named(ItemKind::MacroCall, last).filter(|_| is_call)
        }
    }
}

/// The end of an item's header, its body, and the index after it.
fn extent(tokens: &Tokens, kind: ItemKind, name: usize, end: usize) -> (usize, Option<Range<usize>>, usize) {
    let mut angles = 0;
    for at in tokens.top_level(name..end) {
        angles += tokens.angle(at);
        let opens_body = match kind {
            ItemKind::MacroRules | ItemKind::MacroCall | ItemKind::InnerAttribute => {
                tokens.kind(at) == Some(Kind::Open)
            }
            ItemKind::Use | ItemKind::Value | ItemKind::Alias => false,
            _ => tokens.text(at) == "{" && angles <= 0,
        };
        match tokens.text(at) {
            _ if opens_body => return (at, Some(at..tokens.skip(at)), tokens.skip(at)),
            ";" => return (at, None, at + 1),
            "=" if angles <= 0 && matches!(kind, ItemKind::Value | ItemKind::Alias) => {
                let stop = tokens.top_level(at..end).find(|&index| tokens.text(index) == ";").unwrap_or(end);
                return (at, Some(at + 1..stop), end.min(stop + 1));
            }
            _ => {}
        }
    }
    (end, None, end)
}

/// The token that names each field or variant.
fn members(tokens: &Tokens, kind: ItemKind, inside: Range<usize>) -> Vec<usize> {
    let is_member = |at: usize| match kind {
        ItemKind::Enum => matches!(tokens.text(at - 1), "{" | "," | "]"),
        _ => tokens.text(at + 1) == ":" && !tokens.reads(at + 1, "::"),
    };
    let (mut found, mut at) = (Vec::new(), inside.start);
    while at < inside.end {
        found.extend((tokens.kind(at) == Some(Kind::Word) && is_member(at)).then_some(at));
        at = after_test_code(tokens, at).unwrap_or(tokens.skip(at));
    }
    found
}

/// `header` starts at the item's name.
fn yields(tokens: &Tokens, kind: ItemKind, header: Range<usize>, inside: Range<usize>) -> Vec<(Word, Word)> {
    let through = |name: usize, types: Range<usize>| {
        let types = types.map(|at| tokens.name(at)).filter(|word| word.starts_with(char::is_uppercase));
        types.map(move |ty| (Word::of(ty), Word::of(tokens.name(name))))
    };
    match kind {
        // A closure that it takes is given values too.
        ItemKind::Function => {
            let start = header.clone().find(|&at| {
                tokens.reads(at, "->")
                    || matches!(tokens.text(at), "Fn" | "FnMut" | "FnOnce" | "AsyncFn" | "AsyncFnMut" | "AsyncFnOnce")
            });
            through(header.start, start.unwrap_or(header.end)..header.end).collect()
        }
        ItemKind::Value => through(header.start, header.clone()).collect(),
        ItemKind::Struct if inside.is_empty() => {
            // A pattern names the struct, and an access names a position.
            let by_name: Vec<_> = through(header.start, header.start + 1..header.end).collect();
            let by_position =
                by_name.iter().flat_map(|&(ty, _)| ["0", "1", "2", "3"].map(|position| (ty, Word::of(position))));
            by_position.chain(by_name.iter().copied()).collect()
        }
        ItemKind::Struct | ItemKind::Enum => {
            let starts = members(tokens, kind, inside.clone());
            let ends = starts.iter().copied().skip(1).chain([inside.end]);
            starts.iter().zip(ends).flat_map(|(&start, end)| through(start, start + 1..end)).collect()
        }
        _ => Vec::new(),
    }
}
