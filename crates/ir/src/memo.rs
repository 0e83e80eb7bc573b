use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Answers that are worked out on first use, on any thread. Working one out may ask for others.
pub struct Memo<K, V>(DashMap<K, V, FxBuildHasher>);

/// Answers that need one another more deeply than this are treated as a cycle, to spare the stack.
const MAX_DEPTH: usize = 2048;

thread_local! {
    /// The answers that this thread is working out, each by its store's address and its key's hash.
    static OPEN: RefCell<FxHashSet<(usize, u64)>> = RefCell::default();
}

impl<K: Hash + Eq, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        Some(self.0.get(key)?.clone())
    }

    /// Gives the answer that is kept, which is another thread's if that was first.
    pub fn insert(&self, key: K, value: V) -> V {
        self.0.entry(key).or_insert(value).clone()
    }

    pub fn get_or(&self, key: K, work: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| self.insert(key, work()))
    }

    /// For an answer that may need itself: there it is `None`.
    pub fn get_or_cycle(&self, key: K, work: impl FnOnce() -> V) -> Option<V> {
        self.get(&key).or_else(|| without_cycle(self, &key, work).map(|value| self.insert(key, value)))
    }
}

/// `None` if this thread is already working out the same key of the same store.
pub fn without_cycle<S, V>(store: &S, key: &impl Hash, work: impl FnOnce() -> V) -> Option<V> {
    let id = (std::ptr::from_ref(store).addr(), FxBuildHasher.hash_one(key));
    OPEN.with_borrow_mut(|open| open.len() < MAX_DEPTH && open.insert(id)).then_some(())?;
    let value = work();
    OPEN.with_borrow_mut(|open| open.remove(&id));
    Some(value)
}
