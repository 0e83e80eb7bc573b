use std::ops::Range;
use std::sync::Arc;

use ruling_source::{SourceFile, Spliced};

pub type FileId = usize;

/// A stretch of a real file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// Text that holds Rust.
pub enum Code {
    File(FileId, Arc<SourceFile>),
    Expansion(Spliced<FileId>),
}

impl Code {
    pub fn text(&self) -> &str {
        match self {
            Self::File(_, file) => &file.text,
            Self::Expansion(spliced) => spliced.text(),
        }
    }

    pub fn origin(&self, offset: usize) -> (FileId, usize) {
        match self {
            Self::File(file, _) => (*file, offset),
            Self::Expansion(spliced) => spliced.origin(offset),
        }
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        let (file, start) = self.origin(bytes.start);
        Span { file: file as u32, start: start as u32, end: (start + bytes.len()) as u32 }
    }
}
