//! What a callee is called, and the patterns that lints and rows name it by.

mod chain;
mod naming;
mod pattern;
mod sources;

pub use chain::{Chain, Origin};
pub use naming::{Named, Naming, Wanted};
pub use pattern::{PathPattern, alternatives, matching};
pub use sources::{Mark, Sources};

use std::sync::Arc;

use ruling_source::path;

use crate::Name;

/// The full name of a function of the project.
#[derive(Clone, Debug)]
pub struct QualifiedName {
    /// Its package, then its modules.
    pub modules: Vec<Name>,
    pub layout: Layout,
    pub is_member: bool,
    /// The type or interface that it belongs to.
    pub owner: Option<Name>,
    /// The interface whose method it implements.
    pub interface: Option<Name>,
    pub name: Name,
    /// The paths of the modules that are called as it is. A path that spells out one of those does not mean this.
    pub namesakes: Option<Arc<[Vec<Name>]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Modules,
    /// Its one module is its file's path, with no extension.
    File {
        /// Whether the file is named after a component in it.
        of_component: bool,
        /// Whether its name alone would mean something else: a global, or any object's method.
        needs_path: bool,
    },
}

impl QualifiedName {
    /// `Type::name`, or just `name`. It has no module, so a moved file keeps its identity.
    pub fn short(&self) -> String {
        self.owner.map_or_else(|| self.name.to_string(), |owner| format!("{owner}::{}", self.name))
    }

    /// The same after its innermost module, for a reader.
    pub fn with_module(&self) -> String {
        match self.modules.as_slice() {
            [_, .., module] => format!("{}::{}", own_name(module), self.short()),
            _ => self.short(),
        }
    }

    /// The names of its type and its modules, innermost first.
    pub fn around(&self) -> Vec<&'static str> {
        self.owner.iter().chain(self.modules.iter().rev()).map(|name| own_name(name.as_str())).collect()
    }

    pub fn segments(&self) -> Vec<Name> {
        self.modules.iter().copied().chain(self.owner).chain(self.interface).chain([self.name]).collect()
    }
}

/// The last part of a path. An `index` file stands for its folder.
fn own_name(module: &str) -> &str {
    path::file_name(module.strip_suffix("/index").unwrap_or(module))
}
