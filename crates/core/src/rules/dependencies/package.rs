//! What a manifest says, whatever its format.

use ruling_source::Place;
use schemars::JsonSchema;
use serde::Deserialize;

pub struct Package {
    pub name: String,
    /// The path of its manifest.
    pub manifest: String,
    pub dependencies: Vec<Dependency>,
}

pub struct Dependency {
    /// The package's own name, and not an alias.
    pub name: String,
    /// The path of its manifest, if it is in the project.
    pub manifest: Option<String>,
    pub at: Place,
    pub kind: DependencyKind,
    pub features: Vec<String>,
    pub is_inherited: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum DependencyKind {
    /// Also peer and optional ones.
    Normal,
    Build,
    Dev,
}
