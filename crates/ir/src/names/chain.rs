use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use crate::Name;

/// How a foreign value was obtained: a path, then each method called on it. It stands in for the value's type,
/// which only the library's source could tell.
#[derive(Clone, Debug)]
pub struct Chain(Arc<Link>);

#[derive(Debug)]
struct Link {
    name: Name,
    before: Option<Chain>,
    origin: Origin,
    length: usize,
    digest: u64,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Path,
    /// The path of a macro that a module has too, as `std::env` is.
    Namesake,
    /// A value of unknown type, in a module that imports these libraries.
    Guessed(Option<Arc<[Name]>>),
    /// A package's specifier or a global, in a language whose objects are followed to where they are called.
    Package,
    /// Whatever a method is called on, in such a language.
    Unseen,
}

/// Past this, a new name replaces the last one.
const MAX_LENGTH: usize = 128;

impl Chain {
    /// The name of calling what a call gave.
    pub const CALL: &str = "call";

    pub fn start(name: Name, origin: Origin) -> Self {
        Self(Arc::new(Link { name, before: None, origin, length: 1, digest: name.precomputed_hash() }))
    }

    pub fn of_path(path: &[impl AsRef<str>]) -> Self {
        let mut names = path.iter().map(|name| Name::from(name.as_ref()));
        let first = Self::start(names.next().unwrap_or_default(), Origin::Path);
        names.fold(first, |chain, name| chain.then(name))
    }

    pub fn then(&self, name: Name) -> Self {
        let before = self.0.before.as_ref().filter(|_| self.0.length == MAX_LENGTH).unwrap_or(self).clone();
        let (origin, length) = (self.0.origin.clone(), before.0.length + 1);
        let digest = FxBuildHasher.hash_one((before.0.digest, name.precomputed_hash()));
        Self(Arc::new(Link { name, before: Some(before), origin, length, digest }))
    }

    pub fn last(&self) -> Name {
        self.0.name
    }

    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// The same for two chains that have the same names and origin.
    pub fn digest(&self) -> Option<u64> {
        match self.0.origin {
            Origin::Package => Some(self.0.digest),
            Origin::Unseen => Some(!self.0.digest),
            Origin::Path => Some(self.0.digest.rotate_left(1)),
            Origin::Namesake | Origin::Guessed(_) => None,
        }
    }

    pub fn is_guessed(&self) -> bool {
        matches!(self.0.origin, Origin::Guessed(_) | Origin::Unseen)
    }

    /// The last name first.
    pub fn backward(&self) -> impl Iterator<Item = Name> + Clone {
        self.prefixes().map(Self::last)
    }

    /// Itself, and then each shorter chain that it has grown from.
    pub fn prefixes(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::successors(Some(self), |chain| chain.0.before.as_ref())
    }

    pub fn names(&self) -> Vec<Name> {
        let mut names: Vec<_> = self.backward().collect();
        names.reverse();
        names
    }

    /// The words that tell a reader what it is: its library, its last type, and the call.
    pub fn for_reader(&self) -> String {
        let names = self.names();
        let before = &names[..names.len() - 1];
        let kept = match before.iter().rposition(|name| name.starts_with(char::is_uppercase)) {
            _ if self.is_guessed() => Vec::new(),
            _ if before.len() == 3 && matches!(self.origin(), Origin::Package) => before.to_vec(),
            _ if before.len() <= 2 => before.to_vec(),
            Some(0) | None => vec![before[0], before[before.len() - 1]],
            Some(ty) => vec![before[0], before[ty]],
        };
        kept.iter().chain([&self.last()]).map(Name::as_str).collect::<Vec<_>>().join("::")
    }
}
