//! Whether a project can make one of the calls at all. Most cannot, and then there is nothing to search.

use regex::Regex;
use ruling_ir::{FrontEnd, PathPattern, Used};

use super::{Calls, Endpoint};

/// What follows the name of a library that no manifest or import lists.
const USED_AS_LIBRARY: &str = r"(?-u:::| as |\.\w+[.(<])";

impl Calls {
    /// It errs towards yes.
    pub(crate) fn may_occur(&self, front: &dyn FrontEnd) -> bool {
        !self.values.is_empty() || self.may_call_path(front) || self.may_request(front) || self.clients.may_occur(front)
    }

    fn may_request(&self, front: &dyn FrontEnd) -> bool {
        let any =
            |of: fn(&Endpoint) -> String| Regex::new(&self.endpoints.iter().map(of).collect::<Vec<_>>().join("|"));
        let is_in_project =
            |(quick, exact): (Regex, Regex)| front.has_text(&|text| quick.is_match(text) && exact.is_match(text));
        !self.endpoints.is_empty()
            && any(Endpoint::last_word).ok().zip(any(Endpoint::last_literals).ok()).is_none_or(is_in_project)
    }

    fn may_call_path(&self, front: &dyn FrontEnd) -> bool {
        let is_used = |word: &str| front.shortlists(Used::Word(word.into())).iter().any(|list| !list.is_empty());
        let paths = self.paths.iter().filter(|path| !path.is_exception() && path.called_word().is_none_or(is_used));
        let (libraries, mut holders) = (front.libraries(), Vec::new());
        for path in paths {
            match path.holder() {
                Some(holder) if holders.last().is_some_and(|last: &(_, _)| last.0 == holder) => {}
                Some(holder) if path.is_on_any_type() => holders.push((holder, "")),
                Some(holder) if !is_depended_on(path, &libraries) => holders.push((holder, USED_AS_LIBRARY)),
                _ => return true,
            }
        }
        is_written(front, holders.into_iter().map(|(holder, end)| as_word(holder, end)), |_, _| true)
    }
}

fn is_depended_on(path: &PathPattern, libraries: &[&str]) -> bool {
    libraries.iter().any(|name| path.names_crate(name))
}

/// An expression for a segment of a path and what follows it, or else for its start up to a wildcard.
fn as_word(segment: &str, end: &str) -> String {
    let (start, end) = segment.split_once('*').map_or((segment, end), |(start, _)| (start, ""));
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
