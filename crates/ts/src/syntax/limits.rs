//! oxc recurses, and tries some brackets twice. So a text is measured before it is parsed.

use super::Fault;

const MAX_BRACKETS: usize = 1000;
const BLOCK: usize = 128;
/// Chains of operators nest too, with no bracket to count. No byte takes more stack than this.
const STACK_PER_BYTE: usize = 1 << 10;
const MIN_STACK: usize = 8 << 20;
const MAX_STACK: usize = 1 << 30;
/// More marks and words could make a chain that the largest stack does not hold.
const MAX_TOKENS: usize = MAX_STACK / STACK_PER_BYTE;

pub(super) fn stack_for(text: &str) -> usize {
    (text.len().saturating_mul(STACK_PER_BYTE) + MIN_STACK).min(MAX_STACK)
}

/// Brackets in strings and comments count too, since few are left open there.
pub fn check_nesting(text: &str) -> Result<(), Fault> {
    let (mut depth, bytes) = (0_usize, text.as_bytes());
    for (block, number) in bytes.chunks(BLOCK).zip(0..) {
        // Counting is far quicker than keeping the order, and only errs by a block's length.
        let count = |all: &[u8; 3]| {
            usize::from(
                block
                    .iter()
                    .map(|byte| u8::from((*byte == all[0]) | (*byte == all[1]) | (*byte == all[2])))
                    .sum::<u8>(),
            )
        };
        depth = (depth + count(b"([{")).saturating_sub(count(b")]}"));
        if depth > MAX_BRACKETS {
            return Err(Fault::new(
                text.floor_char_boundary(number * BLOCK),
                format!("brackets are nested more than {MAX_BRACKETS} deep"),
            ));
        }
    }
    let marks = || text.bytes().filter(|byte| byte.is_ascii_punctuation() && !b",;'\")]}_".contains(byte)).count();
    if text.len() > MAX_TOKENS && marks() + text.split_whitespace().count() > MAX_TOKENS {
        return Err(Fault::new(0, format!("it has more than {MAX_TOKENS} words and operators")));
    }
    Ok(())
}

/// Whether most of a long text is in lines that no person would write.
pub fn is_minified(text: &str) -> bool {
    const LONG_LINE: usize = 2000;
    let is_dense = |line: &&str| {
        line.len() > LONG_LINE && line.bytes().filter(|byte| b"(;{".contains(byte)).count() > line.len() / 50
    };
    text.lines().filter(is_dense).map(str::len).sum::<usize>() > text.len() / 2
}
