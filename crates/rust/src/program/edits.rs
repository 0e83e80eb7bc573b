//! Whether an edit can have changed the answers given so far. It errs towards yes.

use std::sync::Arc;

use ruling_source::path;
use rustc_hash::FxHashSet;

use super::Program;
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
    /// False if the edit only adds, removes or rewrites functions that no search has met.
    /// `after` is the file as this program has it.
    pub fn may_depend_on_edit(&self, before: &RustFile, after: &RustFile) -> bool {
        let (old, new) = (Contents::of(before), Contents::of(after));
        if before.unread().is_some() || after.unread().is_some() || old.declarations != new.declarations {
            return true;
        }
        let read: Vec<_> = self.caches.bodies.keys().into_iter().map(|instance| instance.def).collect();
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
            let naming = self.mentioning(name, |_| true);
            read.iter().any(|def| naming.binary_search(def).is_ok())
        };
        rewritten.any(|one| read.iter().any(|&def| std::ptr::eq(&*self.defs[def].item, one.item)))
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
