use std::rc::Rc;

use smol_str::SmolStr;

/// How a foreign value was obtained: a path, then each method called on it. It stands in for the value's type,
/// which only the foreign crate's source could tell.
#[derive(Clone, Debug)]
pub struct Chain(Rc<Link>);

#[derive(Debug)]
struct Link {
    name: SmolStr,
    before: Option<Chain>,
    origin: Origin,
    length: usize,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Path,
    /// A value of unknown type, in a module that imports these crates.
    Guessed(Rc<[SmolStr]>),
}

/// Past this, a new name replaces the last one.
const MAX_LENGTH: usize = 128;

impl Chain {
    pub fn start(name: &str, origin: Origin) -> Self {
        Self(Rc::new(Link { name: name.into(), before: None, origin, length: 1 }))
    }

    pub fn of_path(path: &[SmolStr]) -> Self {
        let first = Self::start(path.first().map_or("", SmolStr::as_str), Origin::Path);
        path.iter().skip(1).fold(first, |chain, name| chain.then(name))
    }

    pub fn then(&self, name: &str) -> Self {
        let before = self.0.before.as_ref().filter(|_| self.0.length == MAX_LENGTH).unwrap_or(self).clone();
        let (origin, length) = (self.0.origin.clone(), before.0.length + 1);
        Self(Rc::new(Link { name: name.into(), before: Some(before), origin, length }))
    }

    pub fn last(&self) -> &SmolStr {
        &self.0.name
    }

    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    pub fn is_guessed(&self) -> bool {
        matches!(self.0.origin, Origin::Guessed(_))
    }

    pub fn names(&self) -> Vec<SmolStr> {
        let links = std::iter::successors(Some(self), |chain| chain.0.before.as_ref());
        let mut names: Vec<_> = links.map(|chain| chain.0.name.clone()).collect();
        names.reverse();
        names
    }
}
