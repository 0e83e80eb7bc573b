//! The paths among some tokens, told from locals, fields and keywords by the tokens around them.

use std::ops::Range;

use ruling_ir::Style;
use smol_str::SmolStr;

use super::{Kind, Tokens};
use crate::library::{Family, LIBRARY};

pub struct WrittenPath {
    pub names: Vec<SmolStr>,
    pub tokens: Range<usize>,
    pub style: Style,
}

/// Those with a name that is wanted.
pub fn written_paths(tokens: &Tokens, is_wanted: &dyn Fn(&str) -> bool) -> Vec<WrittenPath> {
    let mut found = Vec::new();
    add_paths(tokens, tokens.all(), &[], &mut |names, tokens, style| {
        if names.iter().any(|name| is_wanted(name)) {
            found.push(WrittenPath { names: names.iter().map(|&name| name.into()).collect(), tokens, style });
        }
    });
    found
}

type Found<'f> = dyn FnMut(&[&str], Range<usize>, Style) + 'f;

/// `prefix` is that of a group in a `use` tree.
fn add_paths<'t>(tokens: &Tokens<'t>, range: Range<usize>, prefix: &[&'t str], found: &mut Found) {
    let (mut at, mut import_end) = (range.start, if prefix.is_empty() { 0 } else { range.end });
    let (mut definition_end, mut names) = (0, Vec::new());
    while at < range.end {
        let (before, start) = (at.wrapping_sub(1), at);
        let is_member = tokens.is(before, b'.') && !tokens.is(before.wrapping_sub(1), b'.');
        at += 1;
        if tokens.kind(start) != Some(Kind::Word) || is_member {
            continue;
        }
        if tokens.text(start) == "use" || (tokens.text(start) == "crate" && tokens.text(before) == "extern") {
            import_end = tokens.top_level(start..range.end).find(|&one| tokens.is(one, b';')).unwrap_or(at);
            continue;
        }
        if matches!(tokens.text(start), "struct" | "enum" | "union") && tokens.kind(at) == Some(Kind::Word) {
            let last = tokens.top_level(at..range.end).find(|&one| tokens.is(one, b'{') || tokens.is(one, b';'));
            definition_end = last.map_or(at, |last| tokens.skip(last));
        }
        if tokens.is(at, b'(') && (tokens.is(before, b'[') || tokens.is(before, b',')) {
            add_quoted(tokens, start, found);
        }
        names.clear();
        names.extend(prefix.iter().copied().chain([tokens.name(start)]));
        while tokens.reads(at, "::") && tokens.kind(at + 2) == Some(Kind::Word) {
            names.push(tokens.name(at + 2));
            at += 3;
        }
        // `<Type>::name`, and not `Vec::<Type>::new`.
        let is_bracketed =
            tokens.is(before, b'<') && !tokens.is(before.wrapping_sub(1), b':') && tokens.reads(at, ">::");
        if is_bracketed
            && tokens.kind(at + 3) == Some(Kind::Word)
            && tokens.kind(before.wrapping_sub(1)) != Some(Kind::Word)
        {
            names.push(tokens.name(at + 3));
            at += 4;
        }
        let is_import = start < import_end;
        if is_import && tokens.reads(at, "::") && tokens.text(at + 2) == "{" {
            add_paths(tokens, tokens.inside(at + 2), &names, found);
            at = tokens.skip(at + 2);
            continue;
        }
        let is_macro = tokens.is(at, b'!') && tokens.kind(at + 1) == Some(Kind::Open);
        let is_key = tokens.is(at, b':') && !tokens.reads(at, "::");
        let is_attribute = tokens.is(before, b'[') && tokens.is(before.wrapping_sub(1), b'#');
        let is_used = tokens.text(at) == "(" || tokens.reads(at, "::") || is_macro || is_attribute;
        let is_path = match &names[..] {
            _ if is_import => tokens.text(start) != "as" && tokens.text(before) != "as",
            // A word in lower case that is not called may well be a local, unless it is a number's type.
            [name] => {
                !is_key && (is_used || name.starts_with(char::is_uppercase) || is_number(name)) && !is_keyword(name)
            }
            _ => true,
        };
        if is_path {
            names.pop_if(|last| *last == "self");
            let has_fields =
                tokens.is(at, b'{') && start >= definition_end && !tokens.reads(before.wrapping_sub(1), "->");
            if !names.is_empty() {
                found(&names, start..at, if is_macro { Style::Macro } else { Style::Function });
            }
            if has_fields {
                add_fields(tokens, at, &names, found);
            }
        }
    }
}

/// The paths in an attribute's strings, as in `serde(default = "Utc::now")`.
fn add_quoted(tokens: &Tokens, attribute: usize, found: &mut Found) {
    let Some(options) = LIBRARY.quoted_code.get(tokens.text(attribute)) else { return };
    let is_code = |&at: &usize| {
        tokens.kind(at) == Some(Kind::Text)
            && tokens.is(at - 1, b'=')
            && options.iter().any(|option| option == tokens.text(at - 2))
    };
    for at in tokens.inside(attribute + 1).filter(is_code) {
        let paths = tokens.text(at).split(|letter: char| !letter.is_alphanumeric() && !"_:.".contains(letter));
        for path in paths.filter_map(|path| path.split('.').next()) {
            let names: Vec<_> = path.split("::").filter(|name| !name.is_empty()).collect();
            if !names.is_empty() {
                found(&names, at..at + 1, Style::Function);
            }
        }
    }
}

/// Each field that a literal or a pattern names, as a path below its type.
fn add_fields<'t>(tokens: &Tokens<'t>, open: usize, ty: &[&'t str], found: &mut Found) {
    let is_field = |&at: &usize| {
        tokens.kind(at) == Some(Kind::Word)
            && (at == open + 1 || tokens.is(at - 1, b',') || tokens.is(at - 1, b']'))
            && matches!(tokens.text(at + 1), ":" | "," | "}")
            && !tokens.reads(at + 1, "::")
    };
    if ty.last().is_some_and(|name| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)) {
        for at in tokens.top_level(tokens.inside(open)).filter(is_field) {
            found(&[ty, &[tokens.name(at)]].concat(), at..at + 1, Style::Function);
        }
    }
}

fn is_number(word: &str) -> bool {
    word.len() <= "usize".len() && LIBRARY.standard_family(word) == Some(Family::Number)
}

/// Those that a parenthesis may follow, and the attributes of the language itself.
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "as" | "fn"
            | "for"
            | "if"
            | "in"
            | "let"
            | "match"
            | "mut"
            | "pub"
            | "return"
            | "while"
            | "break"
            | "move"
            | "impl"
            | "dyn"
    ) || matches!(
        word,
        "derive"
            | "cfg"
            | "cfg_attr"
            | "all"
            | "any"
            | "not"
            | "allow"
            | "expect"
            | "deny"
            | "doc"
            | "inline"
            | "must_use"
    )
}
