//! What a name means, through imports, barrels and other names for it.

use heck::ToUpperCamelCase;
use ruling_ir::{Chain, Name, Origin};
use ruling_source::path;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{DefId, Program};
use crate::library::LIBRARY;
use crate::outline::{Binding, DEFAULT, Role, Scope, Usage, Value, WHOLE, Word};
use crate::paths::{self, Dialect};
use crate::types::Ty;

/// Nuxt imports what these folders export into every file.
const IMPORTED_EVERYWHERE: [&str; 3] = ["composables", "utils", "stores"];
/// A longer chain of barrels would overflow the stack.
const MAX_MODULES: usize = 4096;

#[derive(Clone, Debug)]
pub enum Referent {
    Def(DefId),
    Foreign(Chain),
    /// A field of what `module.exports` is given.
    Field(DefId, Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Values,
    Types,
}

/// The names that need no import, each with the modules that export it under some name.
pub type Ambient = FxHashMap<Name, Vec<(DefId, Binding)>>;

impl Referent {
    pub fn import_meta() -> Self {
        Self::Foreign(Chain::start("import.meta".into(), Origin::Package))
    }

    pub fn def(&self) -> Option<DefId> {
        if let Self::Def(id) = self { Some(*id) } else { None }
    }

    fn foreign(name: &str) -> Self {
        Self::Foreign(Chain::start(package_of(name), Origin::Package))
    }

    pub fn foreign_member(whole: &Chain, name: Name) -> Self {
        match whole.backward().count() {
            1 if name == DEFAULT || name == WHOLE => Self::Foreign(whole.clone()),
            1 if LIBRARY.is_global_object(&whole.last()) => Self::foreign(&name),
            _ => Self::Foreign(whole.then(name)),
        }
    }
}

/// A specifier without its scheme, its registry and its version, as in `node:fs` or Deno's `npm:stripe@14`.
pub(super) fn package_of(specifier: &str) -> Name {
    let Some(rest) = LIBRARY.registries().find_map(|start| specifier.strip_prefix(start)) else {
        return specifier.into();
    };
    let segments = rest.split('?').next().unwrap_or(rest).split('/');
    let plain = segments
        .map(|segment| segment.rsplit_once('@').filter(|parts| !parts.0.is_empty()).map_or(segment, |parts| parts.0));
    plain.collect::<Vec<_>>().join("/").into()
}

impl Program {
    pub(crate) fn scope(&self, id: DefId) -> &Scope {
        &self.file(id).outline.scopes[self[id].scope as usize]
    }

    /// A name that nothing declares is a global.
    pub(crate) fn value_named(&self, within: DefId, name: Name) -> Referent {
        self.lookup(within, name, Namespace::Values)
            .map_or_else(|| Referent::foreign(&name), |found| self.unaliased(found))
    }

    /// What an alias stands for. A definition that is no alias stands for itself.
    pub(crate) fn unaliased(&self, referent: Referent) -> Referent {
        let is_alias = |id: DefId| match self[id].role {
            Role::Part(whole, _) => matches!(self[self.sibling(id, whole)].role, Role::Value(Value::Alias)),
            ref role => matches!(role, Role::Value(Value::Alias)),
        };
        match referent.def().filter(|&id| is_alias(id)).map(|id| self.declared(id)) {
            Some(Ty::Named(named)) => named,
            _ => referent,
        }
    }

    pub(crate) fn path(&self, within: DefId, names: &[Name], namespace: Namespace) -> Option<Referent> {
        let (last, outer) = names.split_last()?;
        if outer.is_empty() {
            return self.lookup(within, *last, namespace);
        }
        match self.path(within, outer, Namespace::Values)? {
            Referent::Foreign(chain) => Some(Referent::foreign_member(&chain, *last)),
            whole => self.export(whole.def().filter(|&id| matches!(self[id].role, Role::Module))?, *last, namespace),
        }
    }

    pub(crate) fn lookup(&self, within: DefId, name: Name, namespace: Namespace) -> Option<Referent> {
        let scopes = &self.file(within).outline.scopes;
        let mut around = std::iter::successors(Some(self.scope(within)), |scope| Some(&scopes[scope.parent? as usize]));
        let declared = around.find(|scope| {
            scope.values.contains_key(&name) || (namespace == Namespace::Types && scope.types.contains_key(&name))
        });
        match declared {
            Some(scope) => self.bound(self.sibling(within, scope.whole), Binding::Local(name), namespace, None),
            None if name == "exports" => Some(Referent::Def(self.sibling(within, 0))),
            None => self.ambient(within, name, namespace),
        }
    }

    /// `seen` are the exports that are being sought already.
    fn bound(
        &self,
        module: DefId,
        binding: Binding,
        namespace: Namespace,
        seen: Option<&mut FxHashSet<(DefId, Name)>>,
    ) -> Option<Referent> {
        let scope = self.scope(module);
        match binding {
            Binding::Def(def) => Some(Referent::Def(self.sibling(module, def))),
            Binding::Local(name) => match (scope.types.get(&name), scope.values.get(&name)) {
                (Some(&def), _) if namespace == Namespace::Types => Some(Referent::Def(self.sibling(module, def))),
                (_, binding) => self.bound(module, *binding?, namespace, seen),
            },
            Binding::Import(from, name) => {
                let specifier = self.file(module).outline.specifiers[from as usize];
                match (self.imported(module, specifier), name, seen) {
                    (Referent::Foreign(chain), Some(name), _) => Some(Referent::foreign_member(&chain, name)),
                    (Referent::Def(other), Some(name), None) => self.export(other, name, namespace),
                    (Referent::Def(other), Some(name), Some(seen)) => self.find_export(other, name, namespace, seen),
                    (whole, ..) => Some(whole),
                }
            }
        }
    }

    fn imported(&self, importer: DefId, specifier: Name) -> Referent {
        let file = self.resolver.resolve(&self.file(importer).source.path, specifier);
        file.map_or_else(|| Referent::foreign(&specifier), |file| Referent::Def(self.module(file)))
    }

    /// What `require` or `import()` gives.
    pub(crate) fn required(&self, importer: DefId, specifier: Name) -> Referent {
        let module = self.imported(importer, specifier);
        let replaced = module.def().filter(|&module| self.scope(module).exports.contains_key(&WHOLE.into()));
        replaced.and_then(|module| self.export(module, WHOLE.into(), Namespace::Values)).unwrap_or(module)
    }

    pub(crate) fn export(&self, module: DefId, name: Name, namespace: Namespace) -> Option<Referent> {
        let found = self
            .exports
            .get_or((module, name, namespace), || self.find_export(module, name, namespace, &mut FxHashSet::default()));
        found.map(|found| self.unaliased(found))
    }

    fn find_export(
        &self,
        module: DefId,
        name: Name,
        namespace: Namespace,
        seen: &mut FxHashSet<(DefId, Name)>,
    ) -> Option<Referent> {
        (seen.len() < MAX_MODULES && seen.insert((module, name))).then_some(())?;
        let scope = self.scope(module);
        if let Some(&binding) = scope.exports.get(&name) {
            return self.bound(module, binding, namespace, Some(seen));
        }
        let is_whole = name == DEFAULT || name == WHOLE;
        if let Some(&binding) = scope.exports.get(&WHOLE.into()) {
            let whole = self.unaliased(self.bound(module, binding, namespace, Some(seen))?);
            return match whole.def() {
                _ if is_whole => Some(whole),
                Some(other) if matches!(self[other].role, Role::Module) => {
                    self.find_export(other, name, namespace, seen)
                }
                id => self.named_member(&whole, name).or_else(|| Some(Referent::Field(id?, name))),
            };
        }
        if is_whole {
            return Some(Referent::Def(module));
        }
        let stars: Vec<_> = scope
            .stars
            .iter()
            .filter_map(|&from| self.bound(module, Binding::Import(from, None), namespace, None))
            .collect();
        let own = stars.iter().find_map(|star| self.find_export(star.def()?, name, namespace, seen));
        own.or_else(|| stars.iter().filter(|star| star.def().is_none()).find_map(|star| self.named_member(star, name)))
    }

    /// The names that a module exports, those of its stars included.
    pub(crate) fn export_names(&self, module: DefId) -> Vec<Name> {
        let (mut modules, mut names, mut next) = (vec![module], Vec::new(), 0);
        while let Some(&one) = modules.get(next).filter(|_| next < MAX_MODULES) {
            names.extend(
                self.scope(one).exports.keys().filter(|&&name| name != WHOLE && (next == 0 || name != DEFAULT)),
            );
            for &from in &self.scope(one).stars {
                let star = self.imported(one, self.file(one).outline.specifiers[from as usize]).def();
                modules.extend(star.filter(|star| !modules.contains(star)));
            }
            next += 1;
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn ambient(&self, within: DefId, name: Name, namespace: Namespace) -> Option<Referent> {
        let candidates = self.ambient_names().get(&name).filter(|_| !LIBRARY.is_global(&name))?;
        let here = &self.file(within).source.path;
        let nearness = |module: DefId| {
            self.file(module).source.path.bytes().zip(here.bytes()).take_while(|(one, other)| one == other).count()
        };
        let &(module, binding) = candidates.iter().max_by_key(|(module, _)| nearness(*module))?;
        self.bound(module, binding, namespace, None)
    }

    pub(crate) fn ambient_names(&self) -> &Ambient {
        self.ambient.get_or_init(|| {
            let (mut all, has_vue) = (Ambient::default(), self.files.iter().any(|file| file.dialect == Dialect::Vue));
            for (number, file) in self.files.iter().enumerate() {
                let (module, scope, path) = (self.module(number), &file.outline.scopes[0], &file.source.path);
                let mut add = |name: Name, binding| all.entry(name).or_default().push((module, binding));
                if let Some(&component) = scope.exports.get(&DEFAULT.into()).filter(|_| file.dialect == Dialect::Vue) {
                    let below = paths::without_extension(path.rsplit("components/").next().unwrap_or(path));
                    [path::stem(path), below.trim_end_matches("/index")]
                        .into_iter()
                        .for_each(|name| add(name.to_upper_camel_case().into(), component));
                } else if has_vue && path.split('/').any(|folder| IMPORTED_EVERYWHERE.contains(&folder)) {
                    let named = |name: Name| if name == DEFAULT { path::stem(path).into() } else { name };
                    scope.exports.iter().for_each(|(&name, &binding)| add(named(name), binding));
                } else if scope.exports.is_empty() && file.outline.loaded().next().is_none() {
                    // Scripts that are no modules share their names.
                    scope.values.keys().chain(scope.types.keys()).for_each(|&name| add(name, Binding::Local(name)));
                }
            }
            all
        })
    }

    /// What replaces one of the platform's own, such as `fetch`, is a wrapper or a mock. A package may have the name too.
    pub(crate) fn is_stored_global(&self, within: DefId, name: Name) -> bool {
        self.has_word(&name, Usage::Global)
            && !LIBRARY.is_global(&name)
            && !self.file(within).outline.loaded().any(|specifier| specifier == name)
    }

    pub(crate) fn is_reassigned(&self, id: DefId) -> bool {
        let assigned = Word::new(&self[id].name, Usage::Assigned);
        let before = self.file(id).script()[..self[id].at.start as usize].trim_end();
        matches!(self[id].role, Role::Value(_) | Role::Object(_))
            && !before.ends_with("const")
            && (self.text(id).len() == self[id].name.len()
                || self.file(id).outline.defs.iter().any(|def| def.has(assigned)))
    }
}
