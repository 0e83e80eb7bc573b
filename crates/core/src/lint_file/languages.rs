//! The code that a lint judges. A schema rule judges `.sql` files whatever its languages are.

use ruling_source::path;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Code {
    Rust,
    /// Also JavaScript, Vue, Svelte and Prisma.
    TypeScript,
}

impl Code {
    pub fn of_manifest(file: &str) -> Option<Self> {
        match path::file_name(file) {
            "Cargo.toml" => Some(Self::Rust),
            name => (name == "package.json").then_some(Self::TypeScript),
        }
    }

    pub fn of_file(file: &str) -> Option<Self> {
        match file {
            _ if path::has_extension(file, "rs") => Some(Self::Rust),
            _ => (ruling_ts::paths::is_source(file) || ruling_ts::paths::is_prisma(file)).then_some(Self::TypeScript),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Languages {
    Rust,
    TypeScript,
    Both,
}

impl Languages {
    pub fn of(listed: &[Code]) -> Option<Self> {
        match (listed.contains(&Code::Rust), listed.contains(&Code::TypeScript)) {
            (true, true) => Some(Self::Both),
            (true, false) => Some(Self::Rust),
            (false, has_typescript) => has_typescript.then_some(Self::TypeScript),
        }
    }

    pub fn has(self, code: Code) -> bool {
        self == Self::Both || Self::of(&[code]) == Some(self)
    }
}
