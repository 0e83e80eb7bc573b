//! Which bodies hold a word. This is what lets a search leave all the others unparsed.

use std::cell::Cell;
use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::{DefId, Program};
use crate::syntax::{ItemKind, is_word_byte};

/// Sorted pairs of a word's hash and a text that holds it. A collision only costs a needless parse.
pub(super) struct Mentions {
    pairs: Vec<(u32, u32)>,
    holders: Vec<Holder>,
    /// Looking at one text for a word costs about as much as parsing four bytes.
    looks_left: Cell<usize>,
}

/// A word with the text around it.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    /// `None` in a macro's definition.
    pub body: Option<DefId>,
    pub before: &'a str,
    pub after: &'a str,
}

enum Holder {
    Body(DefId),
    /// Whoever names one of these may mean the word.
    Macro(SmolStr),
    Alias(SmolStr),
}

impl Program {
    /// Every function and value that has a body.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = DefId> {
        self.def_ids().filter(|&def| {
            let item = &self.defs[def].item;
            matches!(item.kind, ItemKind::Function | ItemKind::Value) && item.body.is_some()
        })
    }

    /// The bodies that may use a name: as it is, renamed by an import or an alias, or through a macro. Sorted.
    /// Where the name itself stands, one occurrence must fit.
    pub(crate) fn mentioning(&self, word: &str, fits: impl Fn(Occurrence) -> bool) -> Vec<DefId> {
        let index = self.caches.mentions.get_or_init(|| self.index_mentions());
        let finder = memchr::memmem::Finder::new(word);
        let fits_in = |body: Option<DefId>, text: &str| {
            finder.find_iter(text.as_bytes()).map(|at| (&text[..at], &text[at + word.len()..])).any(
                |(before, after)| {
                    let is_whole =
                        !before.bytes().next_back().into_iter().chain(after.bytes().next()).any(is_word_byte);
                    let occurrence = Occurrence {
                        body,
                        before: before.trim_end_matches("r#").trim_end(),
                        after: after.trim_start(),
                    };
                    is_whole && !before.ends_with('$') && (fits(occurrence) || self.is_macro_argument(occurrence))
                },
            )
        };
        let (mut pending, mut seen, mut bodies) = (vec![word], FxHashSet::default(), Vec::new());
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            pending.extend(self.renames.get(name).into_iter().flatten().map(SmolStr::as_str));
            let hash = hash(name.as_bytes());
            let from = &index.pairs[index.pairs.partition_point(|pair| pair.0 < hash)..];
            for &(_, holder) in from.iter().take_while(|pair| pair.0 == hash) {
                index.looks_left.update(|left| left.saturating_sub(1));
                match &index.holders[holder as usize] {
                    Holder::Body(def) if name != word || fits_in(Some(*def), self.defs[*def].whole_text()) => {
                        bodies.push(*def)
                    }
                    Holder::Macro(called)
                        if name != word || self.macros[called].iter().any(|one| fits_in(None, one.text())) =>
                    {
                        pending.push(called)
                    }
                    Holder::Alias(alias) => pending.push(alias),
                    _ => {}
                }
            }
        }
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Whether searching by words has cost as much as parsing everything would, as when thousands of types share names.
    pub(crate) fn is_shortlisting_spent(&self) -> bool {
        self.caches.mentions.get().is_some_and(|index| index.looks_left.get() == 0)
    }

    /// A macro of the workspace may make anything of a name that it is given alone.
    fn is_macro_argument(&self, Occurrence { before, after, .. }: Occurrence) -> bool {
        let is_alone = before.ends_with(['(', '[', '{', ','])
            && (after.starts_with([')', ']', '}', ',']) || after.starts_with("=>"));
        let statement = || &before[before.floor_char_boundary(before.len().saturating_sub(256))..];
        let called = || {
            statement()
                .rsplit(';')
                .next()?
                .rsplit_once('!')?
                .0
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        };
        is_alone && called().is_some_and(|name| self.macros.contains_key(name))
    }

    fn index_mentions(&self) -> Mentions {
        let bodies = self.bodies().map(|def| (Holder::Body(def), self.defs[def].whole_text()));
        let macros =
            self.macros.iter().flat_map(|(name, all)| all.iter().map(|one| (Holder::Macro(name.clone()), one.text())));
        let aliases = self.defs.iter().filter(|def| def.item.kind == ItemKind::Alias && def.owner.is_none());
        let aliases = aliases.filter_map(|def| {
            Some((Holder::Alias(def.name().clone()), def.text(def.item.body.as_ref()?).split('<').next()?))
        });
        let (holders, texts): (Vec<_>, Vec<_>) = bodies.chain(macros).chain(aliases).unzip();
        let pairs = texts.par_iter().enumerate().flat_map_iter(|(holder, text)| {
            let words = text.as_bytes().split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
            let mut distinct = FxHashSet::with_capacity_and_hasher(text.len().min(4096) / 8, FxBuildHasher);
            words.map(hash).filter(move |&hash| distinct.insert(hash)).map(move |hash| (hash, holder as u32))
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.par_sort_unstable_by_key(|pair| pair.0);
        Mentions { pairs, holders, looks_left: Cell::new(texts.iter().map(|text| text.len() / 4).sum()) }
    }
}

fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
