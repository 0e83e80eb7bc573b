//! What a search asks at one step.

use rustc_hash::FxHashMap;

use crate::body::{Instance, NodeId, Step};
use crate::program::DefId;
use crate::types::{Field, Passing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    pub within: Instance,
    pub node: NodeId,
}

impl Point {
    pub fn to(self, node: NodeId) -> Self {
        Self { node, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub question: Question,
    /// The part of the value that is meant.
    pub path: Path,
    pub goal: Goal,
    /// The call that the search has stepped into. Without one, a parameter leads to every caller.
    pub entry: Option<EntryId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// What does this closure, or the function that ends at this node, call?
    Runs(Point),
    /// Where does this value come from?
    Value(Point),
    /// What is written through this value, further on?
    Stores(Point, Passing),
    /// What is this field given in any literal of its type?
    Built(Field),
    /// What is written to this field of any value?
    Written(Field),
    WrittenToStatic(DefId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// One of the query's calls.
    Target,
    /// A literal that makes a request one of them.
    Address(Frame),
    /// The closure that a called value is.
    Code,
}

impl Goal {
    /// A whole address.
    pub const ADDRESS: Self = Self::Address(Frame(0));

    pub fn is_address(self) -> bool {
        matches!(self, Self::Address(_))
    }
}

/// The known text before and after a part of an address, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub u32);

/// A list of steps, outermost first, by its number in `Paths`. The default is the whole value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(u32);

/// A longer path loses its innermost step, and so means more of the value.
const MAX_PATH: usize = 4;

#[derive(Default)]
pub struct Paths {
    links: Vec<(Step, Path)>,
    known: FxHashMap<(Step, Path), Path>,
}

impl Paths {
    pub fn split(&self, path: Path) -> Option<(Step, Path)> {
        self.links.get((path.0 as usize).checked_sub(1)?).copied()
    }

    pub fn prepend(&mut self, step: Step, rest: Path) -> Path {
        let rest = self.shortened(rest, MAX_PATH - 1);
        *self.known.entry((step, rest)).or_insert_with(|| {
            self.links.push((step, rest));
            Path(self.links.len() as u32)
        })
    }

    fn shortened(&mut self, path: Path, length: usize) -> Path {
        let Some((step, rest)) = self.split(path).filter(|_| length > 0) else { return Path::default() };
        let shortened = self.shortened(rest, length - 1);
        if shortened == rest { path } else { self.prepend(step, shortened) }
    }
}
