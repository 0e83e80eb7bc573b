//! Reads the files that configure a run. A mistake in one stops the run, and says where it is.

use std::io::Read;
use std::sync::Arc;

use ruling_source::{Place, SourceFile, Tree, decode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Why nothing could be checked.
#[derive(Debug)]
pub struct UsageError {
    pub cause: String,
    pub at: Option<Place>,
    pub next_step: String,
}

impl UsageError {
    pub fn new(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { cause: cause.into(), at: None, next_step: next_step.into() }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { at: Some(place), ..self }
    }

    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let next_step = match nearest(name, known.iter().copied()) {
            Some(near) => format!("the nearest known {what} is `{near}`"),
            None if known.is_empty() => "remove it".to_owned(),
            None => format!("use one of `{}`", known.join("`, `")),
        };
        Self::new(format!("unknown {what} `{name}`"), next_step)
    }
}

/// `None` if nothing is near enough to be what was meant.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |known: &&str| strsim::jaro_winkler(&name.to_lowercase(), known);
    known
        .into_iter()
        .filter(|known| likeness(known) > 0.75)
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}

/// A string of a TOML file that knows its bytes there.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Text(#[schemars(with = "String")] toml::Spanned<String>);

impl Text {
    pub fn as_str(&self) -> &str {
        self.0.get_ref()
    }

    pub fn in_file(&self, file: &Arc<SourceFile>) -> Entry {
        Entry { text: self.as_str().to_owned(), at: file.place(self.0.span()) }
    }
}

/// A string and its place.
#[derive(Clone, Debug)]
pub struct Entry {
    pub text: String,
    pub at: Place,
}

pub(crate) fn read(tree: &dyn Tree, path: &str) -> Result<Arc<SourceFile>, UsageError> {
    let mut bytes = Vec::new();
    let read = tree.open(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(|error| UsageError::new(format!("cannot read {path}: {error}"), "make it a readable file"))?;
    Ok(SourceFile::new(path, decode(&bytes)))
}

pub(crate) fn parse_toml<T: DeserializeOwned>(file: &Arc<SourceFile>) -> Result<T, UsageError> {
    toml::from_str(&file.text).map_err(|error| {
        // serde writes: unknown field `a`, expected one of `b`, `c`
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let problem = match (error.message().split(" `").next(), quoted.next()) {
            (Some("unknown field"), Some(name)) => UsageError::unknown("key", name, quoted),
            (Some("unknown variant"), Some(name)) => UsageError::unknown("value", name, quoted),
            _ if error.message().contains("expected struct") => {
                UsageError::new("a table belongs here", "write it under a `[heading]`, or as `{ key = .. }`")
            }
            _ if error.message().contains("expected a sequence") => UsageError::new(
                "a list belongs here",
                "write `[\"..\"]` for a value, or `[[double.brackets]]` for a heading",
            ),
            _ => UsageError::new(
                error.message().replace("missing field", "missing key"),
                format!("correct {}", file.path),
            ),
        };
        problem.at(file.place(error.span().unwrap_or_default()))
    })
}
