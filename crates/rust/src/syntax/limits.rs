//! syn recurses, and an overflowed stack aborts the process. So text is measured before syn sees it.

use super::tokens::{Kind, Tokens, char_end, closer, comment_end, shebang_end, string_end};

const MAX_NESTING: usize = 256;
/// Tokens of one expression or type, with those of the expressions around it.
const MAX_CHAIN: usize = 8192;

/// Why a text cannot be read, and the byte at which that shows.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: usize,
    pub cause: String,
}

impl Fault {
    pub fn new(at: usize, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into() }
    }

    pub(super) fn unclosed(at: usize) -> Self {
        Self::new(at, "a quote or comment opens here and never closes")
    }
}

pub fn check_shape(tokens: &Tokens) -> Result<(), Fault> {
    #[derive(Clone, Copy, Default)]
    struct Group {
        outer: usize,
        run: usize,
        /// Generics and closure parameters nest across commas.
        angles: usize,
        bars: usize,
    }
    let (mut group, mut outer) = (Group::default(), Vec::new());
    for index in tokens.all() {
        group.run += 1;
        match (tokens.kind(index), tokens.first_byte(index).unwrap_or_default()) {
            (Some(Kind::Open), _) => {
                outer.push(group);
                group = Group { outer: group.outer + group.run, ..Group::default() };
            }
            (Some(Kind::Close), byte) => {
                group = outer.pop().unwrap_or_default();
                let goes_on =
                    matches!(tokens.kind(index + 1), Some(Kind::Punct | Kind::Open)) && !tokens.is(index + 1, b'#');
                if byte == b'}' && !goes_on && !matches!(tokens.text(index + 1), "else" | "as") {
                    group.run = group.angles + group.bars;
                }
            }
            (_, b';') => group = Group { outer: group.outer, ..Group::default() },
            (_, b'=') if tokens.reads(index, "=>") => group = Group { outer: group.outer, ..Group::default() },
            (_, b',') => group.run = 2 * group.angles + group.bars,
            (_, b'|') => group.bars += 1,
            // A closing tag of markup.
            (_, b'/') if tokens.reads(index, "/>") || tokens.text(index.wrapping_sub(1)) == "<" => group.run = 0,
            _ => group.angles = group.angles.saturating_add_signed(tokens.angle(index)),
        }
        if outer.len() > MAX_NESTING {
            return Err(Fault::new(tokens.start(index), format!("brackets are nested more than {MAX_NESTING} deep")));
        }
        if group.outer + group.run > MAX_CHAIN {
            return Err(Fault::new(tokens.start(index), format!("an expression is longer than {MAX_CHAIN} tokens")));
        }
    }
    Ok(())
}

/// The same verdict as `check_shape`, several times faster on sound text. Every file of a tree goes through it.
pub fn check_quickly(text: &str) -> Result<(), Fault> {
    // To Rust such a file is one line, so its first comment hides all the rest.
    if !text.contains('\n')
        && text.trim_end().contains('\r')
        && let Some(comment) = text.find("//")
    {
        return Err(Fault::new(comment, "lines end in a carriage return alone, which ends no comment"));
    }
    match looks_sound(text.as_bytes()) {
        Some(()) => Ok(()),
        None => check_shape(&Tokens::new(text, 0..text.len())?),
    }
}

fn looks_sound(bytes: &[u8]) -> Option<()> {
    const NOTABLE: [bool; 256] = {
        let (mut table, mut rest) = ([false; 256], b"()[]{}\"'/;".as_slice());
        while let [byte, others @ ..] = rest {
            (table[*byte as usize], rest) = (true, others);
        }
        table
    };
    let mut closers = Vec::new();
    let (mut at, mut statement) = (shebang_end(bytes), 0);
    while let Some(gap) = bytes[at..].iter().position(|&byte| NOTABLE[byte as usize]) {
        at += gap;
        let mut next = at + 1;
        match bytes[at] {
            open @ (b'(' | b'[' | b'{') => (closers.len() < MAX_NESTING).then(|| closers.push(closer(open)))?,
            b';' => statement = (at < statement + MAX_CHAIN).then_some(at)?,
            b'"' => next = string_end(bytes, at)?,
            b'\'' => next = char_end(bytes, at).unwrap_or(next),
            b'/' if matches!(bytes.get(next), Some(b'/' | b'*')) => next = comment_end(bytes, at)?,
            b'/' => {}
            close => (closers.pop() == Some(close)).then_some(())?,
        }
        statement += next - at - 1;
        at = next;
    }
    (closers.is_empty() && bytes.len() < statement + MAX_CHAIN).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_are_refused_and_long_lists_are_not() {
        for run in ["!", ".a()", "+1", "A<B,", "|a, b| ", "if a {} else "] {
            let fault = check_quickly(&format!("fn f() {{ {} }}", run.repeat(10_000))).unwrap_err();
            assert!(fault.cause.contains("longer"), "{run}");
        }
        for list in ["1,", "a();", "A | B => {}", "if a {}", "<p>a</p>"] {
            assert!(check_quickly(&format!("fn f() {{ {} }}", list.repeat(10_000))).is_ok(), "{list}");
        }
    }

    #[test]
    fn nesting_is_refused_only_past_the_limit() {
        let nested = |depth| check_quickly(&("(".repeat(depth) + &")".repeat(depth)));
        assert!(nested(MAX_NESTING).is_ok());
        assert!(nested(MAX_NESTING + 1).unwrap_err().cause.contains("nested"));
    }
}
