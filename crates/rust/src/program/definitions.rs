//! The named things of a workspace. Each is kept in a list and known by its index there.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ruling_ir::{FunctionId, Holder, Name, Span, TypeId, Version};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::syntax::{Code, Item, ItemKind};

macro_rules! ids {
    ($($id:ident in $element:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Vec<$element> {
            type Output = $element;
            fn index(&self, id: $id) -> &$element {
                &self[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Vec<$element> {
            fn index_mut(&mut self, id: $id) -> &mut $element {
                &mut self[id.0 as usize]
            }
        }
    )*};
}

ids!(CrateId in Crate, ModuleId in Module, DefId in Def);

pub struct Crate {
    pub name: SmolStr,
    pub root: ModuleId,
    pub package: Option<usize>,
    /// What each `extern crate .. as` at its root renames, by the new name.
    pub externs: FxHashMap<SmolStr, SmolStr>,
}

pub struct Module {
    /// `None` for the scope of a function's body, which also sees the names around it.
    pub name: Option<SmolStr>,
    pub path: OnceLock<Vec<Name>>,
    pub parent: Option<ModuleId>,
    pub krate: CrateId,
    pub names: FxHashMap<SmolStr, Vec<Binding>>,
    pub globs: Vec<Binding>,
    /// Its `mod` item.
    pub declared_by: Option<(Arc<Code>, Arc<Item>)>,
}

pub struct Binding {
    pub target: Target,
    pub is_public: bool,
}

pub enum Target {
    Module(ModuleId),
    Def(DefId),
    Import(Vec<SmolStr>),
}

/// A function, value, type, trait or impl block.
pub struct Def {
    pub item: Arc<Item>,
    pub code: Arc<Code>,
    /// Where the names in it are looked up.
    pub scope: ModuleId,
    /// The impl block or trait that holds it.
    pub owner: Option<DefId>,
    pub members: Vec<DefId>,
}

impl DefId {
    pub fn of(function: FunctionId) -> Self {
        Self(function.definition)
    }

    pub fn of_holder(holder: Holder) -> Self {
        Self(holder.ty.0)
    }

    pub fn function(self) -> FunctionId {
        FunctionId { definition: self.0, version: Version::Written }
    }

    pub fn dispatcher(self) -> FunctionId {
        FunctionId { definition: self.0, version: Version::Dispatch }
    }

    pub fn holder(self, variant: usize) -> Holder {
        Holder { ty: TypeId(self.0), variant: variant as u16 }
    }
}

impl Def {
    /// Whether it is a function or a value with a body.
    pub fn has_code(&self) -> bool {
        matches!(self.item.kind, ItemKind::Function | ItemKind::Value) && self.item.body.is_some()
    }

    pub fn is_async(&self) -> bool {
        self.text(&(self.item.whole.start..self.item.header.start)).trim_end().ends_with("async")
    }

    pub fn name(&self) -> &SmolStr {
        &self.item.name
    }

    pub fn name_span(&self) -> Span {
        self.code.span(self.item.name_at.clone())
    }

    pub fn text(&self, bytes: &Range<usize>) -> &str {
        &self.code.text()[bytes.clone()]
    }

    pub fn whole_text(&self) -> &str {
        self.text(&self.item.whole)
    }

    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        self.item.attributes.iter().map(|attribute| self.text(attribute))
    }
}
