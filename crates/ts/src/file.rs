use std::ops::Range;
use std::sync::Arc;

use ruling_source::{Place, SourceFile, Unread, path};

use crate::markup::{self, Component};
use crate::outline::{self, Outline};
use crate::paths::{self, Dialect};
use crate::syntax::{self, Fault, Grammar};

/// A script or a component, with its outline. Two revisions of a project share their unchanged files.
pub struct TsFile {
    pub source: Arc<SourceFile>,
    pub(crate) dialect: Dialect,
    pub(crate) component: Option<Component>,
    pub(crate) grammar: Grammar,
    pub(crate) outline: Outline,
    unread: Option<Unread>,
}

impl TsFile {
    pub fn new(source: Arc<SourceFile>) -> Arc<Self> {
        let dialect = paths::dialect(&source.path).unwrap_or(Dialect::Script);
        let mut file =
            Self { source, dialect, component: None, grammar: Grammar::Tsx, outline: Outline::empty(), unread: None };
        let is_bundle = ["js", "mjs", "cjs"].iter().any(|extension| path::has_extension(&file.source.path, extension))
            && syntax::is_minified(&file.source.text);
        if is_bundle {
            // Any bundle has every lint's words, and none is what its authors wrote.
            let (at, cause) = (file.source.place(0..0), "it is minified, and so taken to be build output".to_owned());
            file.unread = Some(Unread { skipped: at.clone(), at, cause });
        } else if let Err(Fault { at, cause }) = file.read() {
            let skipped = file.source.place(0..file.source.text.len());
            file.unread = Some(Unread { at: file.place(at..at + 1), skipped, cause });
        }
        Arc::new(file)
    }

    fn read(&mut self) -> Result<(), Fault> {
        if self.dialect != Dialect::Script {
            self.component = Some(markup::translate(&self.source.text, self.dialect)?);
        }
        syntax::check_nesting(self.script())?;
        let read = |grammar| syntax::parse(self.script(), grammar, |program| (grammar, outline::of(program, self)));
        let [likely, other] = Grammar::candidates(&self.source.path);
        (self.grammar, self.outline) = read(likely).or_else(|fault| read(other).map_err(|_| fault))?;
        Ok(())
    }

    pub fn unread(&self) -> Option<&Unread> {
        self.unread.as_ref()
    }

    /// The places of its comments, with those of its markup.
    pub fn comments(&self) -> Vec<Range<usize>> {
        let places = |program: &oxc_ast::ast::Program| {
            program.comments.iter().map(|comment| self.place_of(comment.span).bytes).collect::<Vec<_>>()
        };
        let mut comments = self.parse(places).unwrap_or_default();
        let in_markup = self.source.text.match_indices("<!--").filter(|_| self.component.is_some());
        comments.extend(in_markup.map(|(at, opener)| at..at + opener.len()));
        comments.sort_by_key(|comment| comment.start);
        comments
    }

    pub(crate) fn script(&self) -> &str {
        self.component.as_ref().map_or(&self.source.text, |component| component.script.text())
    }

    /// `None` if it is unread.
    pub(crate) fn parse<T>(&self, read: impl for<'a> FnOnce(&'a oxc_ast::ast::Program<'a>) -> T) -> Option<T> {
        self.unread.is_none().then(|| syntax::parse(self.script(), self.grammar, read).ok())?
    }

    /// Where some bytes of the script were written.
    pub(crate) fn place(&self, bytes: Range<usize>) -> Place {
        let Some(Component { script, .. }) = &self.component else { return self.source.place(bytes) };
        let start = script.origin(bytes.start).1;
        self.source.place(start..script.origin(bytes.end.saturating_sub(1)).1 + 1)
    }

    pub(crate) fn place_of(&self, span: oxc_span::Span) -> Place {
        self.place(span.start as usize..span.end as usize)
    }
}
