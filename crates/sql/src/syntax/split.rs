//! Cuts tokens into statements, so that one which cannot be parsed hides no other.

use super::{Kind, Token};

pub fn statements<'t, 'a>(mut tokens: &'t [Token<'a>], text: &str) -> Vec<&'t [Token<'a>]> {
    let mut found = Vec::new();
    let mut blocks_close = true;
    while !tokens.is_empty() {
        let mut length = plain_length(tokens, text);
        if blocks_close && defines_routine(tokens) {
            // After one block that never closes, no later one is measured: that would take quadratic time.
            match routine_length(tokens) {
                Some(whole) => length = whole,
                None => blocks_close = false,
            }
        }
        if length > 0 {
            found.push(&tokens[..length]);
        }
        tokens = &tokens[length.max(1)..];
    }
    found
}

/// Up to the terminator, or to a line that plainly starts the next statement without one.
fn plain_length(tokens: &[Token], text: &str) -> usize {
    let starts_next = |at: usize| {
        tokens[at].is_any(&["create", "alter", "drop"])
            && tokens.get(at + 1).is_some_and(|next| next.is("table"))
            && (tokens[1].is("schema") || text[tokens[at - 1].bytes().end..tokens[at].start].contains(['\r', '\n']))
    };
    (0..tokens.len()).find(|&at| tokens[at].kind == Kind::End || (at > 0 && starts_next(at))).unwrap_or(tokens.len())
}

fn defines_routine(tokens: &[Token]) -> bool {
    let mut head = tokens.iter().take(12).take_while(|token| !token.is_any(&["table", "view", "index", ";"]));
    tokens[0].is("create") && head.any(|token| token.is_any(&["trigger", "function", "procedure", "event"]))
}

/// Up to the first terminator outside `BEGIN .. END`.
fn routine_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let is_keyword = at == 0 || !tokens[at - 1].is_any(&[".", "end"]);
        let closes_other = || tokens.get(at + 1).is_some_and(|next| next.is_any(&["if", "loop", "while", "repeat"]));
        if token.kind == Kind::End && depth == 0 {
            return Some(at);
        } else if token.is_any(&["begin", "case"]) && is_keyword {
            depth += 1;
        } else if token.is("end") && !tokens[at - 1].is(".") && !closes_other() {
            depth = depth.saturating_sub(1);
        }
    }
    (depth == 0).then_some(tokens.len())
}
