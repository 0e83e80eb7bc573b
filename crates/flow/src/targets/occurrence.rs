//! Whether a project can make one of the calls at all. Most cannot, and then there is nothing to search.

use regex::Regex;
use ruling_ir::{FrontEnd, PathPattern, Used};

use super::{Calls, Endpoint};

impl Calls {
    /// It errs towards yes.
    pub(crate) fn may_occur(&self, front: &dyn FrontEnd) -> bool {
        !self.values.is_empty()
            || self.may_call_path(front)
            || is_written(front, self.endpoints.iter().map(Endpoint::last_literals), |_, _| true)
            || self.clients.may_occur(front)
    }

    fn may_call_path(&self, front: &dyn FrontEnd) -> bool {
        let is_used = |word: &str| front.shortlists(Used::Word(word.into())).iter().any(|list| !list.is_empty());
        let paths = self.paths.iter().filter(|path| !path.is_exception() && path.called_word().is_none_or(is_used));
        let (libraries, mut holders) = (front.libraries(), Vec::new());
        for path in paths {
            match path.holder() {
                Some(holder) if !is_depended_on(path, &libraries) => holders.push(as_word(holder)),
                _ => return true,
            }
        }
        holders.dedup();
        is_written(front, holders.into_iter(), |_, _| true)
    }
}

fn is_depended_on(path: &PathPattern, libraries: &[&str]) -> bool {
    libraries.iter().any(|name| path.names_crate(name))
}

/// An expression for a segment of a path, up to its first wildcard.
fn as_word(segment: &str) -> String {
    let (start, end) = segment.split_once('*').map_or((segment, r"(?-u:\b)"), |(start, _)| (start, ""));
    let begin = if start.starts_with(char::is_alphanumeric) { r"(?-u:\b)" } else { "" };
    format!("{begin}{}{end}", regex::escape(start).replace('_', "[_-]"))
}

/// Whether the text or the path of some file has one of these expressions, at a byte that a test accepts.
pub(super) fn is_written(
    front: &dyn FrontEnd,
    expressions: impl Iterator<Item = String>,
    accepts: impl Fn(&str, usize) -> bool + Sync,
) -> bool {
    let any = expressions.collect::<Vec<_>>().join("|");
    let is_in_project =
        |any: Regex| front.has_text(&|text| any.find_iter(text).any(|found| accepts(text, found.start())));
    !any.is_empty() && Regex::new(&any).ok().is_none_or(is_in_project)
}
