use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ruling_source::{SourceFile, Unread};

use crate::syntax::{Fault, Item, Tokens, check_quickly, check_shape, outline};

/// A Rust file and its outline, which is made on first use. Two revisions of a project share their unchanged files.
pub struct RustFile {
    pub source: Arc<SourceFile>,
    fault: Option<Fault>,
    items: OnceLock<Result<Vec<Arc<Item>>, Fault>>,
}

impl RustFile {
    pub fn new(source: Arc<SourceFile>) -> Arc<Self> {
        Arc::new(Self { fault: check_quickly(&source.text).err(), source, items: OnceLock::new() })
    }

    /// What the brackets and quotes show to be wrong, or the outline if it has been made.
    pub fn unread(&self) -> Option<Unread> {
        self.fault.as_ref().or_else(|| self.items.get()?.as_ref().err()).map(|fault| self.unread_for(fault))
    }

    /// The same after parsing the whole file, which is about fifty times slower.
    pub fn unread_when_parsed(&self) -> Option<Unread> {
        self.items();
        self.unread().or_else(|| {
            let fault = syn::parse_file(&self.source.text).err().map(|error| {
                let line = self.source.line_bytes(error.span().start().line.max(1));
                let column = self.source.text[line.clone()].char_indices().nth(error.span().start().column);
                Fault::new(line.start + column.map_or(0, |(at, _)| at), format!("this is not valid Rust: {error}"))
            });
            proc_macro2::extra::invalidate_current_thread_spans();
            fault.map(|fault| self.unread_for(&fault))
        })
    }

    pub fn comments(&self) -> Vec<Range<usize>> {
        self.tokens().map(|tokens| tokens.comments).unwrap_or_default()
    }

    /// Whether a test holds for any name or key of `json!`, and so not just in comments and messages.
    pub fn has_name(&self, holds: impl Fn(&str) -> bool) -> bool {
        holds(&self.source.text) && self.tokens().ok().is_none_or(|tokens| tokens.names().any(holds))
    }

    pub(crate) fn tokens(&self) -> Result<Tokens<'_>, Fault> {
        Tokens::new(&self.source.text, 0..self.source.text.len())
    }

    /// Its text up to the tests at its end, which are often half of it.
    pub(crate) fn before_tests(&self) -> &str {
        let text = &self.source.text;
        let tests = self.items().last().filter(|last| last.is_test && text[last.whole.end..].trim().is_empty());
        &text[..tests.map_or(text.len(), |tests| tests.whole.start)]
    }

    /// Without any test code.
    pub(crate) fn product_tokens(&self) -> Result<Tokens<'_>, Fault> {
        Tokens::of_product(&self.source.text, 0..self.before_tests().len())
    }

    pub(crate) fn items(&self) -> &[Arc<Item>] {
        let items = self.items.get_or_init(|| {
            let tokens = self.tokens()?;
            check_shape(&tokens)?;
            Ok(outline(&tokens))
        });
        items.as_deref().unwrap_or_default()
    }

    fn unread_for(&self, fault: &Fault) -> Unread {
        let (at, skipped) = (self.source.place(fault.at..fault.at + 1), self.source.place(0..self.source.text.len()));
        Unread { at, skipped, cause: fault.cause.clone() }
    }
}
