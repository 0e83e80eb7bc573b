use std::ops::Range;
use std::sync::Arc;

use ruling_ir::Span;
use ruling_source::{SourceFile, Spliced};

pub type FileId = usize;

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
