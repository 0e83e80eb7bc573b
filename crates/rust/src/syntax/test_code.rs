//! What is test code. Items, bodies, fields and migrations are all read through this one answer.

use std::borrow::Cow;
use std::ops::Range;

use super::tokens::{Kind, Tokens};

/// Whether the tokens between an attribute's brackets keep what follows out of the product.
pub(super) fn is_test_attribute(tokens: &Tokens, inside: Range<usize>) -> bool {
    if tokens.text(inside.start) == "cfg" {
        return needs_test(tokens, inside.start + 2);
    }
    let name = tokens.top_level(inside).take_while(|&at| !matches!(tokens.text(at), "(" | "=")).last();
    name.is_some_and(|at| matches!(tokens.text(at), "test" | "bench" | "rstest" | "test_case" | "wasm_bindgen_test"))
}

/// Whether a `cfg` predicate can hold only in a test build.
fn needs_test(tokens: &Tokens, at: usize) -> bool {
    let parts = || tokens.top_level(tokens.inside(at + 1)).filter(|&part| tokens.kind(part) == Some(Kind::Word));
    match tokens.text(at) {
        "test" => true,
        "all" => parts().any(|part| needs_test(tokens, part)),
        "any" => parts().all(|part| needs_test(tokens, part)),
        _ => false,
    }
}

/// If attributes start at a token and one is a test's, the index after the item, statement, field or arm that has them.
pub fn after_test_code(tokens: &Tokens, start: usize) -> Option<usize> {
    let (mut at, mut is_test) = (start, false);
    while tokens.is(at, b'#') && tokens.is(at + 1, b'[') {
        is_test |= is_test_attribute(tokens, tokens.inside(at + 1));
        at = tokens.skip(at + 1);
    }
    is_test.then(|| element_end(tokens, at))
}

pub(super) fn element_end(tokens: &Tokens, start: usize) -> usize {
    let words = || (start..).map(|at| tokens.text(at));
    let ends_at_semicolon = matches!(tokens.text(start), "let" | "use" | "static" | "type");
    let is_item = words()
        .take(8)
        .take_while(|word| !matches!(*word, ";" | "," | "{" | "=" | ":" | ""))
        .any(|word| matches!(word, "fn" | "struct" | "enum" | "impl" | "trait" | "mod" | "macro_rules"));
    let starts_block = |at: usize| {
        matches!(tokens.text(at), "{" | "if" | "match" | "for" | "while" | "loop" | "unsafe")
            || tokens.kind(at) == Some(Kind::Lifetime)
    };
    let (mut ends_at_brace, mut angles, mut in_bars) = (is_item || starts_block(start), 0, false);
    let mut at = start;
    while !matches!(tokens.kind(at), None | Some(Kind::Close)) {
        let (before, next) = (tokens.text(at.wrapping_sub(1)), tokens.skip(at));
        match tokens.text(at) {
            ";" => return next,
            "," if angles == 0 && !in_bars && !ends_at_semicolon && !is_item => return next,
            "{" if !ends_at_semicolon
                && (ends_at_brace || before == "!")
                && !matches!(tokens.text(next), "else" | "=" | "in" | "." | "?") =>
            {
                return next + usize::from(matches!(tokens.text(next), "," | ";"));
            }
            "=" if tokens.reads(at, "=>") => ends_at_brace = starts_block(at + 2),
            "|" => in_bars = !in_bars && (at == start || matches!(before, "=" | ":" | "move")),
            "<" if before == ":" || before.starts_with(char::is_uppercase) => angles += 1,
            ">" if angles > 0 => angles += tokens.angle(at),
            _ => {}
        }
        at = next;
    }
    at
}

/// The tokens of each stretch of test code, in order.
pub(super) fn test_code(tokens: &Tokens) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.all().end {
        let end = after_test_code(tokens, at);
        found.extend(end.map(|end| at..end));
        at = end.unwrap_or(at + 1);
    }
    found
}

/// The text with spaces for its test code, so that every place in it stays where it is.
pub fn without_test_code(text: &str) -> Cow<'_, str> {
    let may_have = |at: usize| text[at..].split(']').next().is_some_and(|attribute| attribute.contains("test"));
    let tokens = memchr::memchr_iter(b'#', text.as_bytes())
        .filter(|&at| text[at + 1..].trim_start().starts_with('['))
        .any(may_have);
    let Some(Ok(tokens)) = tokens.then(|| Tokens::new(text, 0..text.len())) else { return text.into() };
    let mut kept = text.to_owned();
    for bytes in test_code(&tokens).into_iter().map(|range| tokens.bytes(range)) {
        kept.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
    }
    kept.into()
}

/// The text without its test code and its comments, where places do not matter. syn parses each line of
/// documentation as an attribute.
pub fn without_comments(text: &str) -> String {
    let text = without_test_code(text);
    let comments = Tokens::new(&text, 0..text.len()).map(|tokens| tokens.comments).unwrap_or_default();
    let starts = [0].into_iter().chain(comments.iter().map(|comment| comment.end));
    let ends = comments.iter().map(|comment| comment.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn exactly_the_element_under_the_attribute_is_left_out() {
        for element in [
            "{ a(); }",
            "let a: Map<A, B> = B { c };",
            "if let A { b } = c { d } else { e }",
            "a.b(c, d)?;",
            "a = |b, c| b;",
            "a: Map<A, B>,",
            "A { b } | C => { d }",
            "A => b::<C, D>(),",
            "A => match b { _ => c }",
            "fn a<B, C>() where B: D, C: D {}",
            "a! { b }",
        ] {
            let kept = |attribute: &str| {
                let text = format!("{{ #[{attribute}] {element} *next }}");
                super::without_test_code(&text).split_whitespace().collect::<String>()
            };
            assert_eq!(kept("cfg(all(unix, test))"), "{*next}", "{element}");
            assert!(kept("cfg(any(unix, test))").contains(&element.replace(' ', "")), "{element}");
        }
    }
}
