//! The paths that a lint or a row writes, such as `crate::domain`, `::rig*::prompt`, `combo_box(_, $)` or
//! `src/lib/log::redact`.

use std::str::FromStr;

use wildmatch::WildMatch;

use super::{Chain, Layout, Named, Origin, QualifiedName};
use crate::{Name, Reach, Style};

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
    pub argument: Option<usize>,
    /// The other ways in which code may write the same path into a library.
    spellings: Vec<Self>,
    /// It never means code of the project.
    is_of_library: bool,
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
    /// A folder or a package also matches what is below it. A dash is an underscore, as in a crate's name.
    fn matches(&self, name: &str) -> bool {
        let Some(wildcard) = &self.wildcard else {
            let is_same = |(own, other): (u8, u8)| own == other || (own, other) == (b'_', b'-');
            return name.as_bytes().get(self.text.len()).map_or(name.len() == self.text.len(), |&next| next == b'/')
                && self.text.bytes().zip(name.bytes()).all(is_same);
        };
        if self.text.starts_with(char::is_alphanumeric) && self.text.bytes().next() != name.bytes().next() {
            return false;
        }
        if !name.contains(['-', '/']) {
            return wildcard.matches(name);
        }
        let name = name.replace('-', "_");
        name.match_indices('/').map(|(end, _)| end).chain([name.len()]).any(|end| wildcard.matches(&name[..end]))
    }

    fn names_type(&self) -> bool {
        self.text.trim_start_matches('*').starts_with(char::is_uppercase)
    }
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (path, arguments) = {
            // A folder's name may be in parentheses too.
            let opens = |&(at, _): &(usize, &str)| !written[..at].ends_with('/');
            written
                .match_indices('(')
                .find(opens)
                .map_or((written, None), |(at, _)| (&written[..at], Some(&written[at + 1..])))
        };
        let argument = arguments.map(|rest| {
            let marked = rest.strip_suffix(')').and_then(|list| list.split(',').position(|one| one.trim() == "$"));
            marked.ok_or(format!("in `{written}`, mark one argument with `$`, as in `combo_box(_, $)`"))
        });
        let plain = path.trim_start_matches('!').trim_end_matches('!').replace('-', "_");
        let (start, plain) = match (plain.strip_prefix("::"), plain.strip_prefix("crate::")) {
            // A macro of the workspace is known by its name alone.
            (_, Some(rest)) if path.ends_with('!') => (Start::Anywhere, rest.rsplit("::").next().unwrap_or(rest)),
            (Some(rest), _) => (Start::Crate, rest),
            (_, Some(rest)) => (Start::Workspace, rest),
            _ if plain == "crate" => (Start::Workspace, "*"),
            _ => (Start::Anywhere, plain.strip_prefix("*::").unwrap_or(&plain)),
        };
        let is_name =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '*' | '$'));
        let (first, rest) = plain.split_at(plain.find("::").unwrap_or(plain.len()));
        let place = place(first).filter(|_| start != Start::Workspace);
        if !(place.is_some() || is_name(first)) || !rest.split("::").skip(1).all(is_name) {
            return Err(format!("`{written}` is not a path such as `crate::db::Pool::query` or `src/db/pool::query`"));
        }
        let plain = &format!("{}{rest}", place.unwrap_or(first));
        if start == Start::Crate && !plain.contains("::") {
            return Err(format!("`{written}` names nothing in its crate; write `{plain}` for all of it"));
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
            spellings: Vec::new(),
            is_of_library: false,
        })
    }
}

impl PathPattern {
    pub fn also_spelt(self, spellings: Vec<Self>) -> Self {
        Self { spellings, ..self }
    }

    /// `::name` then means a library of that name, and not a crate of the workspace.
    pub fn of_library(self) -> Self {
        Self { is_of_library: self.start == Start::Crate, ..self }
    }

    fn spellings_for(&self, chain: &Chain) -> impl Iterator<Item = &Self> {
        let starts_it = |one: &&Self| chain.backward().last().is_some_and(|first| one.segments[0].matches(&first));
        self.spellings.iter().filter(move |one| chain.is_guessed() || one.is_on_any_type() || starts_it(one))
    }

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
    pub fn telltale_word(&self) -> Option<&str> {
        self.telltale().filter(|word| self.segments.iter().any(|segment| segment.text == *word))
    }

    /// `::name` and `*::name` list what a project may use, and so need not match anything.
    pub fn is_optional(&self) -> bool {
        self.is_exception || self.start == Start::Crate || self.is_on_any_type()
    }

    pub fn is_on_any_type(&self) -> bool {
        self.written.trim_start_matches('!').starts_with("*::")
    }

    fn is_bare(&self) -> bool {
        self.segments.len() == 1 && !self.is_on_any_type()
    }

    /// A plain name may be a macro's too.
    pub fn may_be_macro(&self) -> bool {
        self.is_macro || self.is_bare()
    }

    pub fn is_bare_macro(&self) -> bool {
        self.is_macro && self.segments.len() == 1
    }

    pub fn is_exception(&self) -> bool {
        self.is_exception
    }

    pub fn names_crate(&self, name: &str) -> bool {
        (self.start != Start::Workspace && self.segments[0].matches(name))
            || self.spellings.iter().any(|one| one.names_crate(name))
    }

    /// Whether it may mean everything below a crate, a module or a type.
    fn may_be_prefix(&self) -> bool {
        self.start != Start::Crate && self.argument.is_none() && !self.is_macro
    }

    /// False if no function of this name matches, whatever its path.
    pub fn may_match(&self, name: &str) -> bool {
        self.may_be_prefix() || self.segments[self.segments.len() - 1].matches(name)
    }

    /// The same for a function of the project.
    pub fn may_be_own(&self, name: &str) -> bool {
        !self.is_macro && !self.is_of_library && self.may_match(name)
    }

    /// For a path that a project may well not use, the library or the object that the call belongs to. It may have a `*`.
    pub fn holder(&self) -> Option<&str> {
        match &self.segments[..] {
            [first, ..] if self.spellings.iter().any(|one| one.segments[0].text != first.text) => None,
            [library, ..] if self.is_of_library => Some(&library.text),
            [.., object, _] if self.is_on_any_type() => Some(&object.text),
            _ => None,
        }
    }

    /// A word that is written wherever a matching call is made, if there is one.
    pub fn called_word(&self) -> Option<&str> {
        let is_method = |name: &&str| self.is_optional() && name.starts_with(char::is_lowercase);
        self.last_name().filter(|name| !self.may_be_prefix() || is_method(name))
    }

    /// Its last name, unless that has a wildcard.
    pub fn last_name(&self) -> Option<&str> {
        self.segments.last().filter(|last| last.wildcard.is_none()).map(|last| last.text.as_str())
    }

    pub fn matches_own(&self, function: &QualifiedName) -> bool {
        if !self.may_be_own(&function.name) {
            return false;
        }
        let path = function.segments();
        if self.is_bare() && matches!(function.layout, Layout::File { needs_path: true, .. }) {
            return function.modules.iter().chain(&function.owner).any(|name| self.segments[0].matches(name));
        }
        let from_root = self.start != Start::Workspace && self.segments[0].matches(&path[0]);
        let as_prefix = (from_root && is_prefix(&self.segments, &path)) || is_prefix(&self.segments, &path[1..]);
        let is_owner = self.segments[self.segments.len() - 1].names_type() && function.is_member;
        let ends_before = |cut: usize| ends_at(self.segments.iter(), path.iter().rev().skip(cut).copied());
        (from_root || self.start != Start::Crate)
            && ((ends_before(0) && !self.names_namesake_of(function))
                || (self.may_be_prefix() && (as_prefix || (is_owner && (1..=2).any(ends_before)))))
    }

    /// `crate::db` is the module, if there is one, and not `crate::routes::db`. A plain name is any function.
    fn names_namesake_of(&self, function: &QualifiedName) -> bool {
        let spells = |path: &[Name]| path.len() == self.segments.len() && is_prefix(&self.segments, path);
        let is_spelt = |module: &Vec<Name>| match self.start {
            Start::Workspace => spells(&module[1..]),
            _ => self.segments.len() > 1 && spells(module),
        };
        self.may_be_prefix()
            && self.last_name().is_some()
            && function.namesakes.iter().flat_map(|all| all.iter()).any(is_spelt)
    }

    /// Whether it names this very call, and not just something that holds it.
    pub fn names_foreign(&self, chain: &Chain) -> bool {
        match (chain.origin(), self.segments.as_slice()) {
            _ if self.start == Start::Workspace => false,
            (Origin::Package, [only]) if self.is_bare() => chain.backward().count() == 1 && only.matches(&chain.last()),
            (Origin::Unseen, _) if self.is_bare() => false,
            (Origin::Guessed(crates), [first, rest @ ..]) if !rest.is_empty() => {
                let names_a_method = rest.last().is_some_and(|last| !last.names_type() && last.text != "*");
                names_a_method
                    && ends_at(rest.iter().filter(|segment| !segment.names_type()), chain.backward())
                    && crates.iter().flat_map(|crates| crates.iter()).any(|name| first.matches(name))
            }
            (_, segments) => ends_at(segments.iter(), chain.backward()),
        }
    }

    pub fn matches_foreign(&self, chain: &Chain, style: Style, reach: Reach) -> bool {
        if self.start == Start::Workspace || !self.is_of_style(chain, style) || !self.may_match(&chain.last()) {
            return false;
        }
        // An `unwrap` of what a library gave is no call of that library.
        let may_be_inside = self.may_be_prefix() && (style != Style::Method || reach != Reach::Everyday);
        let is_below = |names: Vec<Name>| {
            (may_be_inside && is_prefix(&self.segments, &names))
                || (matches!(chain.origin(), Origin::Path) && self.may_name_receiver(&names))
                || (matches!(chain.origin(), Origin::Package) && may_be_inside && self.names_object(&names))
        };
        self.names_foreign(chain)
            || (!chain.is_guessed() && is_below(chain.names()))
            || self.spellings_for(chain).any(|one| one.matches_foreign(chain, style, reach))
    }

    fn is_of_style(&self, chain: &Chain, style: Style) -> bool {
        let means_module = !self.is_bare()
            && self.last_name() == Some(chain.last().as_str())
            && matches!(chain.origin(), Origin::Namesake);
        if self.is_macro { style == Style::Macro } else { !means_module }
    }

    /// Whether something is what the path names, or lies inside that.
    pub fn holds(&self, named: &Named) -> bool {
        let (chain, style) = match named {
            Named::Own(name) => {
                return self.matches_own(name) || (name.name.is_empty() && self.is_ending_of(&name.modules));
            }
            Named::Foreign(chain, style) => (chain, *style),
        };
        let names = chain.names();
        match &self.segments[..] {
            _ if self.start == Start::Workspace || !self.is_of_style(chain, style) => false,
            _ if self.spellings_for(chain).any(|one| one.holds(named)) => true,
            _ if chain.is_guessed() && self.is_bare() => false,
            [_, _, ..] if chain.is_guessed() && self.names_foreign(chain) => true,
            [only] if self.is_bare() && !self.is_macro && !only.names_type() => only.matches(&names[0]),
            _ => (1..=names.len()).any(|length| self.is_ending_of(&names[..length])),
        }
    }

    /// Whether its segments occur in order in a path, and end with it.
    pub fn is_ending_of(&self, path: &[Name]) -> bool {
        ends_at(self.segments.iter(), path.iter().rev().copied())
    }

    pub fn names_type(&self) -> bool {
        self.segments[self.segments.len() - 1].names_type()
    }

    pub fn is_macro(&self) -> bool {
        self.is_macro
    }

    /// The words of which one is written wherever something that it holds comes into a file. Empty if that is any word.
    pub fn words(&self) -> Vec<&str> {
        self.words_at_end(2)
    }

    /// The words of which a function has one if it uses such a thing as a member of a value whose type it does not name.
    pub fn member_words(&self) -> Vec<&str> {
        self.words_at_end(if self.last_name().is_some() { 1 } else { 2 })
    }

    fn words_at_end(&self, count: usize) -> Vec<&str> {
        let plain = |segment: &'_ Segment| segment.wildcard.is_none();
        let end = self.segments.iter().rposition(plain).map_or(0, |last| last + 1);
        let last = self.segments[end.saturating_sub(count)..end].iter();
        let words =
            last.filter(|segment| plain(segment)).map(|segment| segment.text.rsplit('/').next().unwrap_or_default());
        words.chain(self.spellings.iter().flat_map(|one| one.words_at_end(count))).collect()
    }

    /// Whether it names the member of a client that a method is called on, as `stripe::refunds` does.
    fn names_object(&self, names: &[Name]) -> bool {
        self.segments.len() > 1 && self.segments[0].matches(&names[0]) && self.is_ending_of(&names[..names.len() - 1])
    }

    /// What a foreign method returns is unknown, so `pool.begin().commit()` may be `Transaction::commit`.
    fn may_name_receiver(&self, names: &[Name]) -> bool {
        let ([first, .., owner, _], [.., receiver, _]) = (self.segments.as_slice(), names) else { return false };
        let is_typed = receiver.starts_with(char::is_uppercase) || matches!(receiver.as_str(), "new" | "default");
        self.start == Start::Anywhere
            && !is_typed
            && owner.names_type()
            && first.matches(&names[0])
            && ends_at(self.segments.iter().filter(|segment| !segment.names_type()), names.iter().rev().copied())
    }
}

/// A folder, a file or a package, in the form that names of functions have it.
fn place(written: &str) -> Option<&str> {
    const ENDINGS: [&str; 12] =
        ["/**", "/", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"];
    let place = ["./", "node:"].iter().find_map(|start| written.strip_prefix(start)).unwrap_or(written);
    // A package may be called `highlight.js`.
    let place =
        ENDINGS.iter().find_map(|end| place.strip_suffix(end)).filter(|_| written.contains('/')).unwrap_or(place);
    let is_allowed = |c: char| c.is_alphanumeric() || "_*/@.$+~#[]()".contains(c);
    let is_more_than_name = written.contains(['/', '@', '.', ':', '#']);
    (is_more_than_name && !place.is_empty() && place.chars().all(is_allowed)).then_some(place)
}

/// `a::{b,c}` as `a::b` and `a::c`.
pub fn alternatives(path: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        path.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![path.to_owned()];
    };
    choices.split(',').flat_map(|choice| alternatives(&format!("{before}{}{after}", choice.trim()))).collect()
}

/// The patterns of a list that match, unless one of its exceptions does.
pub fn matching(patterns: &[PathPattern], matches: impl Fn(&PathPattern) -> bool) -> Vec<&PathPattern> {
    let found: Vec<_> = patterns.iter().filter(|pattern| matches(pattern)).collect();
    if found.iter().any(|pattern| pattern.is_exception) { Vec::new() } else { found }
}

fn is_prefix(segments: &[Segment], path: &[Name]) -> bool {
    segments.len() <= path.len() && segments.iter().zip(path).all(|(segment, name)| segment.matches(name))
}

/// Whether the segments occur in order and the last is the path's last. So re-exports and builder steps do not matter.
fn ends_at<'a>(
    segments: impl DoubleEndedIterator<Item = &'a Segment>,
    mut backward: impl Iterator<Item = Name>,
) -> bool {
    let mut segments = segments.rev();
    let last_matches = segments.next().zip(backward.next()).is_some_and(|(segment, name)| segment.matches(&name));
    last_matches && segments.all(|segment| backward.any(|name| segment.matches(&name)))
}
