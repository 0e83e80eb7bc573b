//! The paths that a lint writes, such as `crate::domain`, `::rig*::prompt` or `combo_box(_, $)`.

use std::str::FromStr;

use smol_str::SmolStr;
use wildmatch::WildMatch;

use crate::body::{Call, Style};
use crate::program::{DefId, Program};
use crate::types::{Callee, Chain, Origin};

#[derive(Clone, Debug)]
pub struct PathPattern {
    written: String,
    /// `!path` takes away from what the other patterns of its list match.
    is_exception: bool,
    start: Start,
    /// It ends in `!`.
    is_macro: bool,
    segments: Vec<Segment>,
    /// The argument that a slot means, not counting a receiver. All of them if `None`.
    pub(super) argument: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    Anywhere,
    /// `crate::`: the root of any crate of the workspace.
    Workspace,
    /// `::name`: that crate, and only calls of the last name.
    Crate,
}

#[derive(Clone, Debug)]
struct Segment {
    text: String,
    wildcard: Option<WildMatch>,
}

impl Segment {
    fn matches(&self, name: &str) -> bool {
        self.wildcard.as_ref().map_or_else(|| self.text == name, |wildcard| wildcard.matches(name))
    }

    fn names_type(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (path, arguments) = written.split_once('(').map_or((written, None), |(path, rest)| (path, Some(rest)));
        let argument = arguments.map(|rest| {
            let marked = rest.strip_suffix(')').and_then(|list| list.split(',').position(|one| one.trim() == "$"));
            marked.ok_or(format!("in `{written}`, mark one argument with `$`, as in `combo_box(_, $)`"))
        });
        let plain = path.trim_start_matches('!').trim_end_matches('!').replace('-', "_");
        let (start, plain) = match (plain.strip_prefix("::"), plain.strip_prefix("crate::")) {
            (Some(rest), _) => (Start::Crate, rest),
            (_, Some(rest)) => (Start::Workspace, rest),
            _ if plain == "crate" => (Start::Workspace, "*"),
            _ => (Start::Anywhere, plain.strip_prefix("*::").unwrap_or(&plain)),
        };
        let is_name =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '*'));
        if !plain.split("::").all(is_name) {
            return Err(format!("`{written}` is not a path such as `crate::db::Pool::query`"));
        }
        if start == Start::Crate && !plain.contains("::") {
            return Err(format!("`{written}` names no call; write `{plain}` for every call into that crate"));
        }
        let segment =
            |text: &str| Segment { text: text.to_owned(), wildcard: text.contains('*').then(|| WildMatch::new(text)) };
        let segments = plain.split("::").map(segment).collect();
        Ok(Self {
            written: written.to_owned(),
            is_exception: path.starts_with('!'),
            start,
            is_macro: path.ends_with('!'),
            segments,
            argument: argument.transpose()?,
        })
    }
}

impl PathPattern {
    pub fn written(&self) -> &str {
        &self.written
    }

    /// A word that any matching call has in its text, if there is one. It may be the start of a longer word.
    pub fn telltale(&self) -> Option<&str> {
        let last = self.segments.iter().rev().find(|segment| segment.text != "new")?;
        let names_call = self.argument.is_some() || self.is_macro || self.start == Start::Crate;
        last.text.split('*').next().filter(|word| names_call && !word.is_empty())
    }

    /// The same, if it is a whole word.
    pub(super) fn telltale_word(&self) -> Option<&str> {
        self.telltale().filter(|word| self.segments.iter().any(|segment| segment.text == *word))
    }

    /// `::name` and `*::name` list what a project may use, and so need not match anything.
    pub fn is_optional(&self) -> bool {
        self.is_exception || self.start == Start::Crate || self.written.starts_with("*::")
    }

    pub(super) fn is_bare_macro(&self) -> bool {
        self.is_macro && self.segments.len() == 1
    }

    pub fn is_exception(&self) -> bool {
        self.is_exception
    }

    pub(super) fn names_crate(&self, name: &str) -> bool {
        self.start != Start::Workspace && self.segments[0].matches(name)
    }

    /// Whether it may mean everything below a crate, a module or a type.
    fn may_be_prefix(&self) -> bool {
        self.start != Start::Crate && self.argument.is_none() && !self.is_macro
    }

    fn may_match(&self, name: &str) -> bool {
        self.may_be_prefix() || self.segments[self.segments.len() - 1].matches(name)
    }

    pub(super) fn matches_def(&self, program: &Program, def: DefId) -> bool {
        if self.is_macro || !self.may_match(program.defs[def].name()) {
            return false;
        }
        let path = program.def_path(def);
        let from_root = self.start != Start::Workspace && self.segments[0].matches(&path[0]);
        let as_prefix = (from_root && is_prefix(&self.segments, &path)) || is_prefix(&self.segments, &path[1..]);
        let is_owner = self.segments[self.segments.len() - 1].names_type() && program.defs[def].owner.is_some();
        let as_owner =
            is_owner && (1..=2).any(|cut| path.len() > cut && ends_at(self.segments.iter(), &path[..path.len() - cut]));
        (from_root || self.start != Start::Crate)
            && (ends_at(self.segments.iter(), &path) || (self.may_be_prefix() && (as_prefix || as_owner)))
    }

    fn matches_chain(&self, chain: &Chain, is_familiar: bool) -> bool {
        if self.start == Start::Workspace || !self.may_match(chain.last()) {
            return false;
        }
        let names = chain.names();
        match (chain.origin(), self.segments.as_slice()) {
            (Origin::Guessed(crates), [first, rest @ ..]) if !rest.is_empty() => {
                let names_a_method = rest.last().is_some_and(|last| !last.names_type() && last.text != "*");
                names_a_method
                    && crates.iter().any(|name| first.matches(name))
                    && ends_at(rest.iter().filter(|segment| !segment.names_type()), &names)
            }
            (Origin::Guessed(_), _) => ends_at(self.segments.iter(), &names),
            (Origin::Path, segments) => {
                ends_at(segments.iter(), &names)
                    || (self.may_be_prefix() && !is_familiar && is_prefix(segments, &names))
                    || self.may_name_receiver(&names)
            }
        }
    }

    /// What a foreign method returns is unknown, so `pool.begin().commit()` may be `sqlx::Transaction::commit`.
    fn may_name_receiver(&self, names: &[SmolStr]) -> bool {
        let ([first, .., owner, _], [.., receiver, _]) = (self.segments.as_slice(), names) else { return false };
        let is_typed = receiver.starts_with(char::is_uppercase) || matches!(receiver.as_str(), "new" | "default");
        self.start == Start::Anywhere
            && !is_typed
            && owner.names_type()
            && first.matches(&names[0])
            && ends_at(self.segments.iter().filter(|segment| !segment.names_type()), names)
    }

    pub(super) fn matches_call(&self, program: &Program, call: &Call) -> bool {
        match &call.callee {
            _ if self.is_macro && call.style != Style::Macro => false,
            Callee::Own(instances, _) => instances.iter().any(|instance| self.matches_def(program, instance.def)),
            Callee::Foreign(chain) => self.matches_chain(chain, call.known_method.is_some()),
        }
    }
}

/// The patterns of a list that match, unless one of its exceptions does.
pub(super) fn matching(patterns: &[PathPattern], matches: impl Fn(&PathPattern) -> bool) -> Vec<&PathPattern> {
    let found: Vec<_> = patterns.iter().filter(|pattern| matches(pattern)).collect();
    if found.iter().any(|pattern| pattern.is_exception) { Vec::new() } else { found }
}

fn is_prefix(segments: &[Segment], path: &[SmolStr]) -> bool {
    segments.len() <= path.len() && segments.iter().zip(path).all(|(segment, name)| segment.matches(name))
}

/// Whether the segments occur in order and the last is the path's last. So re-exports and builder steps do not matter.
fn ends_at<'a>(segments: impl DoubleEndedIterator<Item = &'a Segment>, path: &[SmolStr]) -> bool {
    let (mut segments, mut names) = (segments.rev(), path.iter().rev());
    let last_matches = segments.next().zip(names.next()).is_some_and(|(segment, name)| segment.matches(name));
    last_matches && segments.all(|segment| names.any(|name| segment.matches(name)))
}

impl Program {
    /// Crate, modules, type, trait and name.
    fn def_path(&self, def: DefId) -> Vec<SmolStr> {
        let mut path = self.module_path(self.defs[def].scope);
        if let Some(owner) = self.defs[def].owner {
            path.extend(self.owner_name(def));
            path.extend(self.header(owner).trait_name.clone());
        }
        path.push(self.defs[def].name().clone());
        path
    }

    /// The type or trait that a function belongs to.
    pub(super) fn owner_name(&self, def: DefId) -> Option<SmolStr> {
        let owner = self.defs[def].owner?;
        let named = self.implementing_type(owner).or(self.implemented_trait(owner))?;
        Some(self.defs[named].name().clone())
    }

    /// `Type::name`, or just `name`. It has no module, so a moved file keeps its identity.
    pub(super) fn short_name(&self, def: DefId) -> String {
        let name = self.defs[def].name();
        self.owner_name(def).map_or_else(|| name.to_string(), |owner| format!("{owner}::{name}"))
    }
}
