//! Which bodies hold a word. This is what lets a search leave all the others unparsed.

use std::hash::BuildHasher;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::{DefId, Effort, Program};
use crate::syntax::{ItemKind, is_word_byte};

/// Sorted pairs of a word's hash and a text that holds it. A collision only costs a needless parse.
pub(super) struct Mentions {
    pairs: Vec<(u32, u32)>,
    holders: Vec<Holder>,
}

enum Holder {
    Body(DefId),
    /// A macro or a type alias: whoever names it may mean the word.
    Name(SmolStr),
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
    pub(crate) fn mentioning(&self, word: &str) -> Rc<[DefId]> {
        if self.effort == Effort::Exhaustive {
            return self.bodies().collect();
        }
        self.caches.mentioning.get_or(word.into(), || {
            let index = self.caches.mentions.get_or_init(|| self.index_mentions());
            let (mut pending, mut seen, mut bodies) = (vec![word], FxHashSet::default(), Vec::new());
            while let Some(word) = pending.pop().filter(|_| seen.len() < 4096) {
                if !seen.insert(word) {
                    continue;
                }
                pending.extend(self.renames.get(word).into_iter().flatten().map(SmolStr::as_str));
                let hash = hash(word.as_bytes());
                let from = &index.pairs[index.pairs.partition_point(|pair| pair.0 < hash)..];
                for &(_, holder) in from.iter().take_while(|pair| pair.0 == hash) {
                    match &index.holders[holder as usize] {
                        Holder::Body(def) => bodies.push(*def),
                        Holder::Name(name) => pending.push(name),
                    }
                }
            }
            bodies.sort_unstable();
            bodies.dedup();
            bodies.into()
        })
    }

    fn index_mentions(&self) -> Mentions {
        let bodies = self.bodies().map(|def| (Holder::Body(def), self.defs[def].whole_text()));
        let macros = self.macros.iter().flat_map(|(name, all)| {
            all.iter().map(|one| (Holder::Name(name.clone()), &one.rules.code.text()[one.rules.body.clone()]))
        });
        let aliases = self.defs.iter().filter(|def| def.item.kind == ItemKind::Alias && def.owner.is_none());
        let aliases = aliases.filter_map(|def| {
            Some((Holder::Name(def.name().clone()), def.text(def.item.body.as_ref()?).split('<').next()?))
        });
        let (holders, texts): (Vec<_>, Vec<_>) = bodies.chain(macros).chain(aliases).unzip();
        let pairs = texts.par_iter().enumerate().flat_map_iter(|(holder, text)| {
            let words = text.as_bytes().split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
            FxHashSet::from_iter(words.map(hash)).into_iter().map(move |hash| (hash, holder as u32))
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.par_sort_unstable_by_key(|pair| pair.0);
        Mentions { pairs, holders }
    }
}

fn hash(word: &[u8]) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
