//! Where a handle gets to outside any call. A store's goes to hundreds of functions, and is asked for many parts, so the
//! walk is made once and only its ends are looked at again.

use std::rc::Rc;

use ruling_ir::{Body, NodeId, Op, Used};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Search;
use super::aliases::Alias;
use super::handles::MAX_DYNAMIC_DEPTH;
use super::state::Handle;
use crate::facts::Point;

/// Each with a point in its function.
type Ends = Rc<[(Point, Alias)]>;

#[derive(Default)]
pub struct Reaches(FxHashMap<(Point, Handle), Ends>);

impl Search<'_, '_, '_> {
    /// `None` if the current state has to wait.
    pub(super) fn reach(&mut self, start: Point, handle: Handle) -> Option<Ends> {
        if let Some(known) = self.reaches.0.get(&(start, handle)) {
            return Some(Rc::clone(known));
        }
        let (mut ends, mut is_complete) = (Vec::new(), true);
        let (mut pending, mut seen) = (vec![(start, handle)], FxHashSet::default());
        while let Some((at, handle)) = pending.pop() {
            let body = self.facts.body(at.body);
            let is_plain = body.is_dynamic
                && self.paths.depth(handle.within) <= MAX_DYNAMIC_DEPTH
                && !matches!(body[at.node].op, Op::Publish(..));
            if !seen.insert((at, handle)) {
            } else if !is_plain && seen.len() > 1 {
                ends.push((at, Alias::Onward(at.node, handle)));
            } else if at.node == body.frame.result {
                let callers = self.users(Used::Function(self.facts.function(at.body).as_written()));
                is_complete &= callers.is_some();
                pending.extend(callers.iter().flat_map(|callers| callers.points.iter()).map(|&call| (call, handle)));
            } else {
                for &alias in self.aliases(at, body, handle).iter() {
                    match alias {
                        Alias::Onward(node, handle) => pending.push((at.to(node), handle)),
                        Alias::Used { from, user, handle } if let Some(all) = receivers(body, from, user) => {
                            pending.extend(all.map(|parameter| (at.to(parameter), handle)));
                        }
                        Alias::Used { .. } => ends.push((at, alias)),
                    }
                }
            }
        }
        is_complete.then(|| Rc::clone(self.reaches.0.entry((start, handle)).or_insert(ends.into())))
    }
}

/// The parameters that get a value, if its user plainly calls a closure with it.
fn receivers(body: &Body, value: NodeId, user: NodeId) -> Option<impl Iterator<Item = NodeId>> {
    let Op::Invoke(invoke) = &body[user].op else { return None };
    let closure = body.closure_behind(invoke.function).filter(|_| invoke.function != value)?;
    let pairs = invoke.arguments.iter().zip(&body.frame_of(Some(closure)).parameters);
    Some(pairs.filter(move |pair| pair.0.value == value).map(|pair| *pair.1))
}
