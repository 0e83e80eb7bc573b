use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A decoded file. Its path is relative to the project's root and uses `/`.
pub struct SourceFile {
    pub path: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    pub fn place(self: &Arc<Self>, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        Place { file: Arc::clone(self), bytes: start..self.text.floor_char_boundary(bytes.end).max(start) }
    }

    /// The line, from 1, that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, without its ending. Empty past the end of the file.
    pub fn line_bytes(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(line - 1);
        start..start + self.text[start..start_of(line)].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
        })
    }
}

/// A stretch of a file, usually one name.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<SourceFile>,
    pub bytes: Range<usize>,
}

impl Place {
    pub fn path(&self) -> &str {
        &self.file.path
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.bytes.clone()]
    }

    pub fn line(&self) -> usize {
        self.file.line_of(self.bytes.start)
    }

    /// From 1, in characters.
    pub fn column(&self) -> usize {
        self.file.text[self.file.line_bytes(self.line()).start..self.bytes.start].chars().count() + 1
    }

    /// The column after the last character on the place's first line.
    pub fn end_column(&self) -> usize {
        self.column() + self.text().chars().take_while(|c| !matches!(c, '\r' | '\n')).count().max(1)
    }

    pub fn contains(&self, inner: &Place) -> bool {
        self.path() == inner.path() && self.bytes.contains(&inner.bytes.start)
    }

    /// Orders places by path, then by position.
    pub fn key(&self) -> (&str, usize) {
        (self.path(), self.bytes.start)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.path(), self.line(), self.column())
    }
}

/// Text that a front end could not understand, and so did not judge.
#[derive(Clone, Debug)]
pub struct Unread {
    /// Where reading failed.
    pub at: Place,
    /// Everything that was skipped because of it.
    pub skipped: Place,
    pub cause: String,
}

/// An attribute or a tag on an item outside test code.
pub struct Attribute {
    pub at: Place,
    /// What stands between its parentheses.
    pub arguments: String,
    /// The item, if it is of a kind that holds code.
    pub covers: Option<Place>,
    pub item_name: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once_and_columns_count_characters() {
        for ending in ["\n", "\r\n", "\r"] {
            let file = SourceFile::new("a", format!("one{ending}{ending}é name{ending}"));
            let start = file.text.find("name").unwrap();
            let place = file.place(start..start + 4);
            assert_eq!((place.line(), place.column(), place.end_column()), (3, 3, 7));
        }
    }
}
