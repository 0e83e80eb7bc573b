use std::sync::Arc;

use dashmap::{DashMap, Entry};
use rustc_hash::FxBuildHasher;

use crate::{Body, FunctionId};

/// The functions that a front end has lowered, on any thread and for any lint.
#[derive(Default)]
pub struct Bodies {
    /// `None` while some thread is lowering it ahead of its use.
    positions: DashMap<FunctionId, Option<usize>, FxBuildHasher>,
    /// Another revision of the project may share them.
    all: boxcar::Vec<(FunctionId, Arc<Body>)>,
}

impl Bodies {
    /// It never waits for another thread, which may be waiting for this one.
    pub fn get_or(&self, function: FunctionId, lower: impl FnOnce() -> Body) -> &Body {
        match self.positions.get(&function).and_then(|position| *position) {
            Some(position) => &self.all[position].1,
            None => self.insert(function, Arc::new(lower())),
        }
    }

    /// Gives the body that is kept, which is another thread's if that was first.
    pub fn insert(&self, function: FunctionId, body: Arc<Body>) -> &Body {
        let position =
            *self.positions.entry(function).or_default().get_or_insert_with(|| self.all.push((function, body)));
        &self.all[position].1
    }

    /// Does nothing if some thread has lowered it, or is doing so ahead of its use.
    pub fn prepare(&self, function: FunctionId, lower: impl FnOnce() -> Body) {
        let Entry::Vacant(unclaimed) = self.positions.entry(function) else { return };
        // This also gives up the map's lock, before the work starts.
        unclaimed.insert(None);
        self.get_or(function, lower);
    }

    pub fn iter(&self) -> impl Iterator<Item = &(FunctionId, Arc<Body>)> {
        self.all.iter().map(|(_, kept)| kept)
    }
}
