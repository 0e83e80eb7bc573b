use std::sync::OnceLock;

use super::DefId;

/// An answer for each definition, worked out on first use. Unlike a `Memo`, it is read without a lock.
pub struct PerDef<T>(Box<[OnceLock<Box<T>>]>);

impl<T> Default for PerDef<T> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<T> PerDef<T> {
    pub fn new(definitions: usize) -> Self {
        Self(std::iter::repeat_with(OnceLock::new).take(definitions).collect())
    }

    pub fn get(&self, def: DefId) -> Option<&T> {
        self.0[def.0 as usize].get().map(Box::as_ref)
    }

    /// The work is done outside the lock, since it may ask for answers that another thread is working out.
    pub fn get_or(&self, def: DefId, work: impl FnOnce() -> T) -> &T {
        self.get(def).unwrap_or_else(|| {
            let answer = Box::new(work());
            self.0[def.0 as usize].get_or_init(|| answer)
        })
    }
}
