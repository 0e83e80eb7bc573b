//! What a lint asks, and what it is answered.

use ruling_ir::{FunctionId, PathPattern};
use ruling_source::Place;

use crate::Calls;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub targets: &'a Calls,
    /// What a trace calls one of the targets.
    pub target_noun: &'a str,
    /// Functions through which the targets may be used.
    pub gates: &'a [PathPattern],
    /// Functions that must not reach the targets.
    pub functions: Option<&'a (dyn Fn(FunctionId) -> bool + Sync)>,
    /// Arguments that must not come from the targets.
    pub slots: &'a [PathPattern],
    pub naming: Option<&'a dyn Naming>,
    pub harm: Harm,
    /// Whether a column that people write too is theirs, and so carries nothing of the targets.
    pub spares_users_columns: bool,
    /// Whether to tell which of a rejected slot's values come from a target, and not only the first that is found.
    pub lists_values: bool,
    pub joins: &'a [Join],
    pub is_permitted: &'a dyn Fn(&Place) -> bool,
    /// The steps after which a search gives up, so that no input can exhaust the memory.
    pub max_steps: usize,
}

/// Which of the values that come from a target do harm in a site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    Anything,
    /// A number, such as a length, is free of the text that it was worked out from.
    Text,
    /// What people read in an interface. An identifier or a whole object is not that.
    Prose,
}

impl Query<'_> {
    pub(crate) fn spares_numbers(&self) -> bool {
        self.harm != Harm::Anything
    }

    pub(crate) fn seeks_prose(&self) -> bool {
        self.harm == Harm::Prose
    }
}

/// A call that is answered by a function to which nothing else in the code leads.
pub struct Join {
    pub call: PathPattern,
    pub handler: PathPattern,
}

/// Tells sites by their names.
pub trait Naming: Sync {
    /// Whether a text holds anything that the other methods could accept.
    fn may_occur_in(&self, text: &str) -> bool;
    /// `around` are the names of its type and its modules, innermost first.
    fn names_site(&self, name: &str, around: &[&str]) -> bool;
    /// Whether a local of this name is a site where it is drawn into something empty.
    fn names_site_when_empty(&self, name: &str) -> bool;

    /// Whether a name has nothing but the telling words, or has others that confirm them.
    fn leaves_no_doubt(&self, name: &str) -> bool;
    /// Whether everything in a module or a type of this name is a site.
    fn names_container(&self, name: &str, around: &[&str]) -> bool;
    /// Whether a component of this name draws what the phrase means, and not a page's stand-in.
    fn names_component(&self, name: &str) -> bool;
    /// Whether a name says what kind of it something is, as `searchPlaceholder` does and `placeholderColor` does not.
    fn ends_in_phrase(&self, name: &str) -> bool;
    /// The fields, properties and attributes that are slots.
    fn fields(&self) -> &[String];
    /// The calls that make a site of a local that is named like one.
    fn drawn_by(&self) -> &[PathPattern];
}

#[derive(Default)]
pub struct Verdicts {
    /// Of the sites on one route, only the one nearest to the target has a trace.
    pub sites: Vec<Site>,
    /// The sites that were still open when a search gave up.
    pub undecided: Vec<Site>,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub kind: SiteKind,
    pub name: String,
    /// Its name within the function that holds it.
    pub item: String,
    pub at: Place,
    /// Empty for a clean site. From a function to the target; for a value, from the target to the site.
    pub trace: Vec<TraceStep>,
    /// What makes it rejected: each of a function's own calls that reaches a target, or each of a slot's values that comes from one.
    pub offences: Vec<Offence>,
    /// Whether it is clean only as far as the search has followed its unlikely leads.
    pub is_searched_in_part: bool,
}

impl Site {
    pub fn new(kind: SiteKind, name: String, item: String, at: Place) -> Self {
        Self { kind, name, item, at, trace: Vec::new(), offences: Vec::new(), is_searched_in_part: false }
    }
}

#[derive(Clone, Debug)]
pub struct Offence {
    /// The name of what is called.
    pub name: String,
    /// That of the target, as it is written.
    pub target: String,
    pub at: Place,
    pub trace: Vec<TraceStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// Judged by what it calls.
    Function,
    /// Judged by where its value comes from.
    Slot,
    /// A name, a statement, a dependency or a file, which a rule judges without a search.
    Other,
}

#[derive(Clone, Debug)]
pub struct TraceStep {
    pub at: Place,
    pub note: String,
}
