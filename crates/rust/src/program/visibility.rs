//! Which code can use a definition at all. It errs towards yes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{DefId, ModuleId, Program};
use crate::syntax::ItemKind;

impl Program {
    pub(crate) fn may_use(&self, user: DefId, used: DefId) -> bool {
        let (user, id, used) = (&self.defs[user], used, &self.defs[used]);
        let is_in_trait = used.owner.is_some_and(|owner| self.defs[owner].item.kind == ItemKind::Trait);
        if !used.item.is_public && !is_in_trait {
            let home = self.named_module(used.scope);
            return self.ancestors(user.scope).any(|module| module == home);
        }
        self.is_in_reach(user.scope, id)
    }

    /// Whether it is in a module's own package, or in one that this depends on.
    pub(crate) fn is_in_reach(&self, module: ModuleId, used: DefId) -> bool {
        let [from, to] = [module, self.defs[used].scope].map(|scope| self.crates[self.modules[scope].krate].package);
        from.zip(to).is_none_or(|(from, to)| self.packages_seen_by(from).contains(&to))
    }

    /// A package and those that it depends on, however indirectly.
    fn packages_seen_by(&self, package: usize) -> Arc<FxHashSet<usize>> {
        self.caches.seen_packages.get_or(package, || {
            let (mut seen, mut pending) = (FxHashSet::default(), vec![package]);
            while let Some(next) = pending.pop() {
                if seen.insert(next) {
                    let dependencies = self.packages[next].dependencies.values();
                    pending.extend(dependencies.filter_map(|one| self.packages_by_name.get(&one.package)).flatten());
                }
            }
            Arc::new(seen)
        })
    }
}
