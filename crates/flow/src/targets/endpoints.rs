//! Targets that are told by the address of a request.

use wildmatch::WildMatch;

use super::Calls;

const END_OF_LITERAL: &str = r#"/*["'`?{$]"#;

/// The end of a URL's path.
#[derive(Clone, Debug)]
pub struct Endpoint {
    written: String,
    pattern: WildMatch,
}

impl Endpoint {
    pub const METHOD: &str = "POST";

    pub fn new(ending: &str) -> Self {
        Self { written: ending.to_owned(), pattern: WildMatch::new(&format!("*{ending}")) }
    }

    /// An expression for the end of the last literal of such an address, which has all of the ending or some of its words.
    pub(super) fn last_literals(&self) -> String {
        let fixed = self.fixed_end();
        let endings = fixed.match_indices(['/', ':']).map(|(at, _)| regex::escape(&fixed[at + 1..]));
        let parts = endings.map(|ending| format!(r#"|["'`}}][/:]?{ending}"#));
        format!("(?:{}{}){END_OF_LITERAL}", regex::escape(fixed), parts.collect::<String>())
    }

    /// An expression that matches wherever that one does. It starts with a word, and so is many times quicker.
    pub(super) fn last_word(&self) -> String {
        let word = self.fixed_end().rsplit(['/', ':']).next().unwrap_or_default();
        format!("{}{END_OF_LITERAL}", regex::escape(word))
    }

    fn fixed_end(&self) -> &str {
        self.written.rsplit('*').next().unwrap_or_default()
    }

    /// `is_hinted` settles an ending that other services have too.
    fn matches(&self, address: &str, is_hinted: impl Fn() -> bool) -> bool {
        let path = address.split_once("://").map_or(address, |(_, rest)| rest);
        let is_whole_path = path.matches('/').count() <= self.written.matches('/').count();
        let is_common =
            self.written.starts_with("/v") || self.written.starts_with("/api/") || self.written.rfind('/') == Some(0);
        if self.pattern.matches(&format!("/{address}")) {
            is_whole_path || !is_common || is_hinted()
        } else {
            self.ends_with(address) && is_hinted()
        }
    }

    fn ends_with(&self, address: &str) -> bool {
        let fragment = address.trim_start_matches(['{', '}', '/', ':']);
        !fragment.is_empty() && self.written.strip_suffix(fragment).is_some_and(|before| before.ends_with(['/', ':']))
    }
}

impl Calls {
    /// `around` are texts near the address: its function and its file's path.
    pub(crate) fn is_endpoint(&self, address: &str, around: [&str; 2]) -> bool {
        let is_hinted = || self.has_hint(&[around[0], around[1], address]);
        !address.contains(char::is_whitespace)
            && self.endpoints.iter().any(|endpoint| endpoint.matches(address, is_hinted))
    }

    /// Whether a path that starts a base address is enough to tell an endpoint by. Many services have a `/v1`.
    pub(crate) fn is_telling_base(&self, base: &str, around: [&str; 2]) -> bool {
        self.endpoint_hints.is_empty() || self.has_hint(&[around[0], around[1], base])
    }

    fn has_hint(&self, texts: &[&str]) -> bool {
        let mut texts = texts.iter().map(|text| text.to_lowercase());
        texts.any(|text| self.endpoint_hints.iter().any(|hint| text.contains(hint)))
    }

    pub(crate) fn is_endpoint_ending(&self, ending: &str) -> bool {
        self.endpoints.iter().any(|endpoint| endpoint.ends_with(ending))
    }

    /// The end of a text, as far as an endpoint starts with it.
    pub(crate) fn endpoint_start(&self, text: &str) -> &str {
        let starts = self
            .endpoints
            .iter()
            .flat_map(|one| one.written.match_indices(['/', ':']).map(|(at, _)| &one.written[..=at]));
        starts
            .filter(|start| *start != "/" && text.ends_with(start))
            .max_by_key(|start| start.len())
            .unwrap_or_default()
    }
}
