//! What two revisions of a workspace have in common.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use ruling_ir::Used;
use ruling_source::path;
use rustc_hash::FxHashSet;

use super::{DefId, Program};
use crate::RustFile;
use crate::syntax::{Item, ItemKind};

/// A file without its comments between items and without its test code.
#[derive(Default)]
struct Contents<'f> {
    /// Everything else, in order.
    declarations: Vec<&'f str>,
    /// With the constants and statics.
    functions: Vec<Function<'f>>,
}

struct Function<'f> {
    item: &'f Item,
    /// How many declarations come before the block that holds it, and its text up to its body.
    signature: (usize, &'f str),
    text: &'f str,
}

impl Program {
    /// Takes over what another revision has worked out, if the two differ only inside functions. They then number their
    /// definitions alike. Both must have the same rows.
    pub fn take_over_from(&mut self, other: &Program) {
        let is_edited = |file: usize| !Arc::ptr_eq(&self.files[file], &other.files[file]);
        let declares_alike = |file: usize| {
            let (own, others) = (&self.files[file], &other.files[file]);
            let [one, another] = [own, others].map(|file| Contents::of(file));
            own.source.path == others.source.path
                && one.declarations == another.declarations
                && one
                    .functions
                    .iter()
                    .map(|one| one.signature)
                    .eq(another.functions.iter().map(|another| another.signature))
        };
        let is_alike = (self.files.len(), self.defs.len()) == (other.files.len(), other.defs.len())
            && self.packages == other.packages
            && (0..self.files.len()).all(|file| !is_edited(file) || declares_alike(file));
        if !is_alike {
            return;
        }
        let edited: Vec<_> = (0..self.files.len()).map(is_edited).collect();
        let unread = other
            .unread
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .keys()
            .map(|at| at.file)
            .collect::<FxHashSet<_>>();
        // A body that could not be read must say so again.
        let is_stale = |file: u32| edited[file as usize] || unread.contains(&file);
        for (function, body) in other.bodies.iter() {
            if !body.nodes.iter().any(|node| is_stale(node.at.file)) {
                self.bodies.insert(*function, Arc::clone(body));
            }
        }
        self.caches = Arc::clone(&other.caches);
    }

    /// False if the edit only adds, removes or rewrites functions that no search has met.
    /// `after` is the file as this program has it.
    pub fn may_depend_on_edit(&self, before: &RustFile, after: &RustFile) -> bool {
        let (old, new) = (Contents::of(before), Contents::of(after));
        if before.unread().is_some() || after.unread().is_some() || old.declarations != new.declarations {
            return true;
        }
        let bodies = &self.bodies;
        let read: Vec<_> = bodies.iter().map(|(function, _)| DefId::of(*function)).collect();
        // A body that quotes another item, as SQL in a constant, has a node there.
        let file = self.files.iter().position(|file| std::ptr::eq(&**file, after));
        let places = bodies.iter().flat_map(|(_, body)| &body.nodes).filter(|node| Some(node.at.file as usize) == file);
        let places: BTreeSet<_> = places.map(|node| node.at.start as usize).collect();
        let [old_texts, old_signatures, new_signatures]: [FxHashSet<_>; 3] = [
            old.functions.iter().map(|one| (one.signature.0, one.text)).collect(),
            old.functions.iter().map(|one| one.signature).collect(),
            new.functions.iter().map(|one| one.signature).collect(),
        ];
        let mut rewritten = new.functions.iter().filter(|one| !old_texts.contains(&(one.signature.0, one.text)));
        let added = new.functions.iter().filter(|one| !old_signatures.contains(&one.signature));
        let removed = old.functions.iter().filter(|one| !new_signatures.contains(&one.signature));
        // A function or a file that comes or goes can change what its name means elsewhere.
        let is_named = |name: &str| {
            let naming = self.shortlist(Used::Word(name.into()));
            read.iter().any(|def| naming.binary_search(&def.function()).is_ok())
        };
        let is_met = |item: &Item| {
            places.range(item.whole.clone()).next().is_some()
                || read.iter().any(|&def| std::ptr::eq(&*self.defs[def].item, item))
        };
        rewritten.any(|one| is_met(one.item))
            || added.chain(removed).any(|one| is_named(&one.item.name))
            || (before.source.text.is_empty() && is_named(path::stem(&after.source.path)))
    }
}

impl<'f> Contents<'f> {
    fn of(file: &'f RustFile) -> Self {
        let mut contents = Self::default();
        contents.add(file.items(), &file.source.text);
        contents
    }

    fn add(&mut self, items: &'f [Arc<Item>], source: &'f str) {
        let block = self.declarations.len();
        // A test module in a file of its own decides that nothing reads that file.
        for item in
            items.iter().filter(|item| !item.is_test || item.kind == ItemKind::InnerAttribute || item.body.is_none())
        {
            let (text, head) = (&source[item.whole.clone()], &source[item.whole.start..item.header.end]);
            match item.kind {
                ItemKind::Function | ItemKind::Value => {
                    self.functions.push(Function { item, signature: (block, head), text })
                }
                ItemKind::Impl | ItemKind::Trait | ItemKind::Module => self.declarations.push(head),
                _ => self.declarations.push(text),
            }
            if !item.children.is_empty() {
                self.declarations.push(&item.name);
                self.add(&item.children, source);
                self.declarations.push("}");
            }
        }
    }
}
