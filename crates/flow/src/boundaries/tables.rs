//! Which table a name means, and which functions may write to it.

use rayon::prelude::*;
use regex::{Match, Regex};
use ruling_ir::{Boundary, FunctionId, FunctionKind, Used};
use rustc_hash::FxHashSet;

use crate::Facts;
use crate::facts::Point;

/// A model is named for one row and in its language's case, and its table for many and in another.
pub fn table_key(name: &str) -> String {
    let key: String = name.chars().filter(|&letter| letter != '_').map(|letter| letter.to_ascii_lowercase()).collect();
    let stem = ["ies", "es", "s", "e", "y"].iter().find_map(|ending| key.strip_suffix(ending));
    stem.unwrap_or(&key).trim_end_matches('s').to_owned()
}

impl Facts<'_> {
    /// Lowers the functions that may write to the tables with these keys, and gives their offers.
    pub(crate) fn writes_to(&mut self, keys: &[&str]) -> Vec<Point> {
        let (front, names) = (self.front, names_starting_with(keys));
        let names_table = |id: FunctionId| {
            let text = front.function(id).text;
            let is_whole = |name: &Match| !text[..name.start()].trim_end_matches('_').ends_with(char::is_alphanumeric);
            let has_name =
                |names: &Regex| names.find_iter(text).filter(is_whole).any(|name| means(name.as_str(), keys));
            names.as_ref().is_none_or(has_name)
        };
        // A statement's text may be a constant.
        let constants = self.boundaries.constants.get_or_insert_with(|| {
            let named = front.functions_named(&|name| !name.is_empty() && !name.contains(char::is_lowercase));
            named.into_iter().filter(|&id| front.function(id).kind == FunctionKind::Value).collect()
        });
        let naming = constants.iter().filter(|&&id| names_table(id));
        let named: Vec<_> =
            naming.flat_map(|&id| front.shortlists(Used::Word(front.function(id).name.into()))).collect();
        let uses_constant: FxHashSet<_> = named.iter().flat_map(|list| list.iter().copied()).collect();
        let may_write = |id: &FunctionId| uses_constant.contains(id) || names_table(*id);
        let lists = self.boundaries.writers.get_or_insert_with(|| front.shortlists(Used::Offered(Boundary::Table)));
        let functions: Vec<_> = lists.par_iter().flat_map(|list| list.par_iter().copied()).filter(may_write).collect();
        self.offers_in(&functions, Boundary::Table)
    }
}

fn names_starting_with(keys: &[&str]) -> Option<Regex> {
    let letters =
        |key: &&str| key.chars().map(|letter| regex::escape(&letter.to_string())).collect::<Vec<_>>().join("_?");
    Regex::new(&format!(r"(?i-u)(?:{})\w*", keys.iter().map(letters).collect::<Vec<_>>().join("|"))).ok()
}

/// Both `noteDrafts` and `noteDraftsTable` may mean a table.
fn means(name: &str, keys: &[&str]) -> bool {
    const ENDINGS: [&str; 5] = ["", "Table", "Schema", "_table", "_TABLE"];
    ENDINGS.iter().filter_map(|ending| name.strip_suffix(ending)).any(|stem| keys.contains(&table_key(stem).as_str()))
}
