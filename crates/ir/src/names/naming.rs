//! A name as it is written in code, with what it resolves to.

use super::{Chain, QualifiedName};
use crate::{Name, Span, Style};

#[derive(Clone, Debug)]
pub enum Named {
    /// A module, a type, a function or a constant of the project, or a member of one.
    Own(QualifiedName),
    Foreign(Chain, Style),
}

#[derive(Clone, Debug)]
pub struct Naming {
    pub at: Span,
    pub named: Named,
    /// The innermost item around it. That of an import has no name.
    pub item: QualifiedName,
    /// The attributes that it stands under, without white space. Each part of a condition that must hold is one too.
    pub attributes: Vec<String>,
    /// The field, function or constant through which other code gets a value of the type that is named.
    pub gives: Option<Name>,
}

/// Which names are sought.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// One of these is written wherever such a name comes into a file. Without any, every name is looked at.
    pub words: &'a [&'a str],
    pub is_meant: &'a (dyn Fn(&Named) -> bool + Sync),
}
