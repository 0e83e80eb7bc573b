//! Keeps the checked project's text from acting on a terminal or in a CI log.

use ruling_source::Place;

const WIDTH: usize = 100;

/// Control characters, and those that reorder or break a line.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with anything unprintable written as an escape.
pub fn line(text: &str) -> String {
    text.chars()
        .map(|one| if is_unprintable(one) { one.escape_default().to_string() } else { one.to_string() })
        .collect()
}

pub fn location(place: &Place) -> String {
    format!("{}:{}:{}", line(place.path()), place.line(), place.column())
}

/// Wraps prose. A line that starts like an attribute or a comment is meant to be copied, and stays whole.
pub fn paragraphs(text: &str, first_indent: &str, indent: &str) -> String {
    let wrapped = text.trim().lines().enumerate().map(|(index, paragraph)| {
        let width = if paragraph.starts_with(['#', '-', '/']) { usize::MAX } else { WIDTH };
        let options = textwrap::Options::new(width)
            .initial_indent(if index == 0 { first_indent } else { indent })
            .subsequent_indent(indent);
        let options = options
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(&line(paragraph), options.wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)) + "\n"
    });
    wrapped.collect()
}

/// CI runners take `::` at the start of a line, and `##[` anywhere, for a command.
pub fn inert(page: &str) -> String {
    let guarded = page
        .split_inclusive('\n')
        .map(|line| if line.trim_start().starts_with("::") { format!("|{line}") } else { line.to_owned() });
    guarded.collect::<String>().replace("##[", "## [")
}
