use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Answers that are worked out on first use. Working one out may ask for others.
pub struct Memo<K, V> {
    /// `None` while the answer is being worked out.
    answers: RefCell<FxHashMap<K, Option<V>>>,
    cycles: Cell<usize>,
    depth: Cell<usize>,
}

/// Answers that need one another more deeply than this are treated as a cycle, to spare the stack.
const MAX_DEPTH: usize = 2048;

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { answers: RefCell::default(), cycles: Cell::new(0), depth: Cell::new(0) }
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.answers.borrow().get(key).cloned().flatten()
    }

    pub fn insert(&self, key: K, value: V) {
        self.answers.borrow_mut().insert(key, Some(value));
    }

    pub fn get_or(&self, key: K, work: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = work();
            self.insert(key, value.clone());
            value
        })
    }

    /// For an answer that may need itself: there it is the default.
    pub fn get_or_cycle(&self, key: K, work: impl FnOnce() -> V) -> V
    where
        V: Default,
    {
        if self.answers.borrow().get(&key).is_some_and(Option::is_none) || self.depth.get() == MAX_DEPTH {
            self.cycles.update(|cycles| cycles + 1);
            return V::default();
        }
        self.get_or(key.clone(), || {
            self.answers.borrow_mut().insert(key, None);
            self.depth.update(|depth| depth + 1);
            let value = work();
            self.depth.update(|depth| depth - 1);
            value
        })
    }

    pub fn keys(&self) -> Vec<K> {
        self.answers.borrow().keys().cloned().collect()
    }

    pub fn cycles(&self) -> usize {
        self.cycles.get()
    }
}
