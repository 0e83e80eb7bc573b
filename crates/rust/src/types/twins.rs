//! Structs of which one holder has several, as an `App` has a `title: Label` and a `hint: Label`.
//!
//! What is written to a field usually counts for every value of its type. For these that would mix the two up.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Field, Passing, Ty};
use crate::program::{DefId, Program};
use crate::syntax::ItemKind;

/// The structs in which more than one field has a type of the same name, by that name.
pub type Repeats = FxHashMap<SmolStr, Vec<DefId>>;

impl Program {
    /// Whether a write to this field must be traced to the value that it is made through.
    pub(crate) fn is_of_twins(&self, field: Field) -> bool {
        let def = field.shape.def;
        let has_several = |&holder: &DefId| {
            let layout = self.layout(holder);
            let fields = layout.variants.iter().flat_map(|variant| &variant.1);
            fields.filter(|held| matches!(held.ty, Ty::Own(held, _) if held == def)).count() > 1
        };
        let holders = self.caches.types.repeats.get_or_init(|| self.repeats()).get(self.defs[def].name());
        self.defs[def].item.kind == ItemKind::Struct
            && holders.is_some_and(|holders| holders.iter().any(has_several))
            && self.with_field(field, |field| field.passing != Passing::Shared)
    }

    fn repeats(&self) -> Repeats {
        let mut repeats = Repeats::default();
        for def in self.def_ids().filter(|&def| self.defs[def].item.kind == ItemKind::Struct) {
            let after_colons = self.defs[def].whole_text().split(':').skip(1);
            let mut names: Vec<_> = after_colons
                .filter_map(|rest| rest.trim_start().split(|c: char| !c.is_alphanumeric()).next())
                .collect();
            names.sort_unstable();
            for same in names.chunk_by(PartialEq::eq).filter(|same| same.len() > 1) {
                repeats.entry(same[0].into()).or_default().push(def);
            }
        }
        repeats
    }
}
