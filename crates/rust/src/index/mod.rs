//! Which functions hold a word. This is what lets a search leave all the others unparsed.

mod shortlists;

use std::sync::{Arc, OnceLock};

use ruling_ir::{FunctionId, Memo, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::library::LIBRARY;
use crate::program::{Binding, DefId, ModuleId, Program, Target};
use crate::syntax::{ItemKind, Mention, Usage, Word};

/// Sorted, without repeats.
pub(crate) type Defs = Arc<[DefId]>;

#[derive(Default)]
pub(crate) struct Index {
    names: OnceLock<Names>,
    postings: OnceLock<Postings>,
    lists: Memo<(Word, u8), Defs>,
    namers: Memo<DefId, Defs>,
    handlers: Memo<DefId, Defs>,
    frameworks: Memo<FunctionId, Option<Arc<[u16]>>>,
    framework_types: Memo<DefId, bool>,
}

/// Definitions by their names, and the names that can stand for one another.
#[derive(Default)]
pub(crate) struct Names {
    /// The functions of impl blocks and traits.
    pub members: FxHashMap<SmolStr, Vec<DefId>>,
    /// The structs that have a field of this name.
    pub structs: FxHashMap<SmolStr, Vec<DefId>>,
    /// The paths of the modules of each name.
    modules: FxHashMap<SmolStr, Arc<[Vec<Name>]>>,
    /// What some `pub use` may give another path.
    exported: FxHashSet<SmolStr>,
    /// Impl blocks and traits, by each word of their headers.
    blocks: FxHashMap<Word, Vec<DefId>>,
    /// What imports and aliases also call it.
    other_names: FxHashMap<Word, Vec<Word>>,
    /// The macros that use it.
    macros: FxHashMap<Word, Vec<Word>>,
    /// The names through which code can get a value of this type, each with its definition.
    yielders: FxHashMap<Word, Vec<(Word, DefId)>>,
}

/// Every mention with its function, grouped by the first bits of the mention.
struct Postings {
    pairs: Vec<(Mention, DefId)>,
    starts: Vec<u32>,
    shift: u32,
}

impl Program {
    pub(crate) fn names(&self) -> &Names {
        self.index.names.get_or_init(|| {
            let mut names = Names::default();
            for id in self.def_ids() {
                let (def, item) = (&self.defs[id], &self.defs[id].item);
                let words = || item.mentions.all.iter().map(|mention| mention.word());
                match (item.kind, def.owner) {
                    (ItemKind::Impl | ItemKind::Trait, _) => {
                        words().for_each(|word| names.blocks.entry(word).or_default().push(id))
                    }
                    (ItemKind::Function, Some(_)) => names.members.entry(item.name.clone()).or_default().push(id),
                    (ItemKind::Struct, _) => {
                        item.members.iter().for_each(|field| names.structs.entry(field.clone()).or_default().push(id))
                    }
                    (ItemKind::Alias, None) => {
                        words().for_each(|word| names.other_names.entry(word).or_default().push(Word::of(&item.name)))
                    }
                    // What an iterator gives, or a wrapper leads to, comes with any method of its block.
                    (ItemKind::Alias, Some(block)) => {
                        words().for_each(|word| names.yielders.entry(word).or_default().push((word, block)))
                    }
                    _ => {}
                }
                item.yields.iter().for_each(|&(ty, name)| names.yielders.entry(ty).or_default().push((name, id)));
            }
            let mut modules: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (module, id) in self.modules.iter().zip((0..).map(ModuleId)) {
                module
                    .name
                    .iter()
                    .for_each(|name| modules.entry(name.clone()).or_default().push(self.module_path(id).to_vec()));
                let has_open_parent =
                    module.parent.is_some_and(|parent| self.modules[parent].globs.iter().any(|glob| glob.is_public));
                names.exported.extend(module.name.clone().filter(|_| has_open_parent));
                let is_export = |one: &Binding| one.is_public && matches!(one.target, Target::Import(_));
                names
                    .exported
                    .extend(module.names.iter().filter(|one| one.1.iter().any(is_export)).map(|one| one.0.clone()));
            }
            names.modules = modules.into_iter().map(|(name, paths)| (name, paths.into())).collect();
            for (original, renames) in &self.renames {
                names
                    .other_names
                    .entry(Word::of(original))
                    .or_default()
                    .extend(renames.iter().map(|name| Word::of(name)));
            }
            for known in self.macros.values().flatten() {
                let (name, words) = (Word::of(&known.item.name), known.item.mentions.all.iter());
                words.for_each(|mention| names.macros.entry(mention.word()).or_default().push(name));
            }
            names
        })
    }

    pub(crate) fn modules_named(&self, name: &str) -> Option<Arc<[Vec<Name>]>> {
        self.names().modules.get(name).cloned()
    }

    pub(crate) fn may_be_exported(&self, name: &str) -> bool {
        self.names().exported.contains(name)
    }

    /// A word, and every other that imports and aliases let stand for it.
    fn spellings(&self, word: Word) -> Vec<Word> {
        closure([word], &self.names().other_names)
    }

    /// The type aliases that may stand for one of these names, however indirectly.
    pub(crate) fn aliases_around(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        let spellings = closure(names.iter().map(|name| Word::of(name)), &self.names().other_names);
        let aliases = self.defs.iter().filter(|def| def.item.kind == ItemKind::Alias && def.owner.is_none());
        aliases.map(|def| def.name().as_str()).filter(move |name| spellings.contains(&Word::of(name)))
    }

    /// The impl blocks and traits whose headers may name something.
    pub(crate) fn blocks_naming(&self, name: &str) -> Vec<DefId> {
        let blocks = self.spellings(Word::of(name)).into_iter().filter_map(|word| self.names().blocks.get(&word));
        sorted(blocks.flatten().copied().collect())
    }

    /// The functions that may use a word in one of these ways: as it is, under another name, or through a macro.
    fn mentioning(&self, word: Word, usages: &[Usage]) -> Defs {
        let key = (word, usages.iter().fold(0, |mask, &usage| mask | 1 << usage as u8));
        self.index.lists.get_or(key, || {
            let (postings, spellings) = (self.index.postings.get_or_init(|| self.postings()), self.spellings(word));
            let usages = usages.iter().chain(&[Usage::InMacro]);
            let direct = spellings.iter().flat_map(|word| usages.clone().map(|&usage| word.used(usage)));
            let using = spellings.iter().filter_map(|word| self.names().macros.get(word)).flatten().copied();
            let macros = closure(using, &self.names().macros).into_iter().flat_map(|name| self.spellings(name));
            let calls =
                macros.flat_map(|name| [Usage::Alone, Usage::Qualified, Usage::InMacro].map(|usage| name.used(usage)));
            sorted(direct.chain(calls).flat_map(|mention| postings.of(mention)).collect()).into()
        })
    }

    fn postings(&self) -> Postings {
        let mut only_read = FxHashMap::default();
        let changing = self.names().members.iter().filter(|(_, all)| all.iter().any(|&def| self.takes_mut_self(def)));
        only_read.extend(LIBRARY.reading_methods().map(|name| (Word::of(name), true)));
        only_read.extend(changing.map(|(name, _)| (Word::of(name), false)));
        let each = |visit: &mut dyn FnMut(Mention, DefId)| {
            for def in self.bodies() {
                let mentions = &self.defs[def].item.mentions;
                mentions.all.iter().for_each(|&mention| visit(mention, def));
                let changed = mentions.receivers.iter().filter(|(_, method)| only_read.get(method) != Some(&true));
                changed.for_each(|(field, _)| visit(field.used(Usage::ChangedField), def));
            }
        };
        let shift = u32::BITS - (self.defs.len() * 2).max(2).ilog2().min(16);
        let mut starts = vec![0; (1 << (u32::BITS - shift)) + 2];
        each(&mut |mention, _| starts[(mention.0 >> shift) as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut pairs = vec![(Mention(0), DefId(0)); starts[starts.len() - 1] as usize];
        each(&mut |mention, def| {
            let next = &mut starts[(mention.0 >> shift) as usize + 1];
            (pairs[*next as usize], *next) = ((mention, def), *next + 1);
        });
        Postings { pairs, starts, shift }
    }

    /// It errs towards yes.
    fn takes_mut_self(&self, def: DefId) -> bool {
        let mentions = &self.defs[def].item.mentions.all;
        let has = |word: &str| mentions.binary_search(&Word::of(word).used(Usage::Alone)).is_ok();
        has("mut")
            && self.defs[def]
                .text(&self.defs[def].item.header)
                .split(',')
                .next()
                .is_some_and(|first| first.contains("mut"))
    }

    /// Every function and value that has a body.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = DefId> {
        self.def_ids().filter(|&def| self.defs[def].has_code())
    }
}

impl Postings {
    fn of(&self, mention: Mention) -> impl Iterator<Item = DefId> {
        let bucket = (mention.0 >> self.shift) as usize;
        let pairs = &self.pairs[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        pairs.iter().filter(move |pair| pair.0 == mention).map(|pair| pair.1)
    }
}

fn closure(start: impl IntoIterator<Item = Word>, onward: &FxHashMap<Word, Vec<Word>>) -> Vec<Word> {
    let (mut pending, mut seen) = (Vec::from_iter(start), FxHashSet::default());
    while let Some(word) = pending.pop() {
        if seen.insert(word) {
            pending.extend(onward.get(&word).into_iter().flatten());
        }
    }
    seen.into_iter().collect()
}

fn sorted(mut defs: Vec<DefId>) -> Vec<DefId> {
    defs.sort_unstable();
    defs.dedup();
    defs
}
