//! The text that syn's spans count from.

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::{LineColumn, TokenStream};
use ruling_ir::Span;

use crate::syntax::{Code, without_test_code};

pub(super) struct Source {
    pub code: Arc<Code>,
    offset: usize,
    /// Where each line starts, if every character is one byte. proc-macro2 gives a column far sooner than a byte.
    lines: Option<Vec<usize>>,
}

impl Source {
    /// Until something is lexed.
    pub fn of(code: &Arc<Code>) -> Self {
        Self { code: Arc::clone(code), offset: 0, lines: None }
    }

    pub fn lex(code: &Arc<Code>, bytes: Range<usize>) -> (Self, syn::Result<TokenStream>) {
        let text = without_test_code(&code.text()[bytes.clone()]);
        let starts = || [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)).collect();
        let source = Self { code: Arc::clone(code), offset: bytes.start, lines: text.is_ascii().then(starts) };
        (source, text.parse().map_err(syn::Error::from))
    }

    /// In the whole of the code.
    pub fn bytes(&self, span: proc_macro2::Span) -> Range<usize> {
        let byte = |LineColumn { line, column }| Some(self.lines.as_ref()?.get(line.checked_sub(1)?)? + column);
        let bytes =
            byte(span.start()).zip(byte(span.end())).map_or_else(|| span.byte_range(), |(start, end)| start..end);
        bytes.start + self.offset..bytes.end + self.offset
    }

    pub fn span(&self, span: proc_macro2::Span) -> Span {
        self.code.span(self.bytes(span))
    }
}
