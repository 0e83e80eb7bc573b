//! The versions in the names of files and folders, and how tools compare them.

use ruling_source::path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Collation {
    /// Each part as a number.
    Numbers,
    /// The same, but stamps of any length by the time that they spell. It is the guess for a tool that is not known.
    Dates,
    /// The whole name as text.
    Text,
    /// The version as text, without its dashes.
    UndashedText,
}

/// What the letter before `__` says in Flyway and refinery.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefix {
    Versioned,
    Baseline,
    /// Flyway's undo, or refinery's migration that may be applied out of order.
    U,
    Repeatable,
}

/// A file that has a version, or lies in a folder that has.
pub(super) struct Versioned<'f> {
    pub file: &'f str,
    pub history: &'f str,
    /// The versioned folders that lead from the history to the file, then its own stem if that has a version.
    pub names: Vec<&'f str>,
    pub prefix: Option<Prefix>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    /// Each part is compared first by its length, then by its digits.
    Numbers(Vec<(usize, String)>),
    Text(String),
    /// It runs after all the others, in the order of its description.
    Repeatable(String),
}

impl<'f> Versioned<'f> {
    pub fn of(file: &'f str) -> Option<Self> {
        let (stem, mut history) = (path::stem(super::rendered(file)), path::parent(file));
        if path::file_name(history).eq_ignore_ascii_case("up") {
            history = path::parent(history);
        }
        let prefix = Prefix::of(stem);
        let mut names = Vec::from_iter((prefix.is_some() || digits_on(stem).is_some()).then_some(stem));
        while digits_on(path::file_name(history)).is_some() {
            names.insert(0, path::file_name(history));
            history = path::parent(history);
        }
        (!names.is_empty()).then_some(Self { file, history, names, prefix })
    }

    /// Folders of releases are in the order of their numbers, whatever the tool.
    pub fn key(&self, collation: Collation) -> Vec<Version> {
        let of =
            |(index, name)| Version::of(name, if index + 1 == self.names.len() { collation } else { Collation::Dates });
        self.names.iter().copied().enumerate().map(of).collect()
    }
}

impl Prefix {
    fn of(stem: &str) -> Option<Self> {
        let (head, _) = stem.split_once("__")?;
        match head.as_bytes() {
            [b'R'] => Some(Self::Repeatable),
            [b'V' | b'v', b'0'..=b'9', ..] => Some(Self::Versioned),
            [b'B', b'0'..=b'9', ..] => Some(Self::Baseline),
            [b'U' | b'u', b'0'..=b'9', ..] => Some(Self::U),
            _ => None,
        }
    }
}

impl Version {
    fn of(name: &str, collation: Collation) -> Self {
        let Some(version) = digits_on(name) else { return Self::Repeatable(name.to_owned()) };
        let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let mut parts: Vec<_> = version.split(['.', '_', '-', ' ']).take_while(is_number).map(str::to_owned).collect();
        if parts.is_empty() {
            parts.push(version.chars().take_while(char::is_ascii_digit).collect());
        }
        let is_dashed_date = parts.len() >= 3 && parts[0].len() == 4 && parts[1].len() == 2;
        let is_stamp = is_dashed_date || (parts[0].len() >= 8 && parts[0].starts_with("20"));
        match collation {
            Collation::Text => return Self::Text(name.to_owned()),
            Collation::UndashedText => return Self::Text(name.split('_').next().unwrap_or(name).replace('-', "")),
            Collation::Dates if is_stamp => parts = vec![format!("{:0<24}", parts.concat())],
            Collation::Dates | Collation::Numbers => {}
        }
        let numbers = parts.iter().map(|part| part.trim_start_matches('0')).map(|part| (part.len(), part.to_owned()));
        Self::Numbers(numbers.collect())
    }
}

/// A name from the first digit of its version on.
fn digits_on(name: &str) -> Option<&str> {
    let unprefixed = match Prefix::of(name) {
        Some(_) => Some(&name[1..]),
        None => ["migration_", "V", "v", "m"].iter().find_map(|prefix| name.strip_prefix(prefix)),
    };
    unprefixed.unwrap_or(name).split("__").next().filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}
