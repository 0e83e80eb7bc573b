use ruling_source::Spliced;

/// Appends the value of a string literal that starts at `offset` of its file, keeping where each character stood.
pub fn unescape(literal: &str, offset: usize, value: &mut Spliced) {
    let (Some(first), Some(last)) = (literal.find('"'), literal.rfind('"')) else { return };
    let is_raw = literal[..first].contains('r');
    let mut at = first + 1;
    while at < last {
        let plain = literal[at..last].find('\\').filter(|_| !is_raw).unwrap_or(last - at);
        value.push(&literal[at..at + plain], (), offset + at);
        at += plain;
        let Some(escape) = literal[at..last].strip_prefix('\\') else { break };
        let (text, length) = match escape.chars().next() {
            Some('\n' | '\r') => ("", escape.len() - escape.trim_start().len()),
            Some('n') => ("\n", 1),
            Some('t' | 'r' | '0') => (" ", 1),
            Some('x') if escape.is_char_boundary(3) => (" ", 3),
            Some('u') => (" ", escape.find('}').map_or(1, |close| close + 1)),
            Some(other) => (&escape[..other.len_utf8()], other.len_utf8()),
            None => ("", 0),
        };
        value.push(text, (), offset + at + 1);
        at += 1 + length;
    }
}
