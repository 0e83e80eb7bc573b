//! What code outside the workspace can do with a struct or an enum: make one, or see into one.

use ruling_ir::{Contents, FrontEnd, FunctionId, Kind, Record, Showing, Shown, TypeId, Variant, View, WireField};

use smol_str::SmolStr;

use super::attributes::{FieldAttributes, Serialized};
use super::declarations::DeclaredField;
use super::wire::Keys;
use super::{Functions, Ty};
use crate::library::{Family, LIBRARY};
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::ItemKind;

const MAX_DEPTH: usize = 3;

fn family(of_trait: &str) -> Option<Family> {
    LIBRARY.type_row(&[of_trait]).map(|row| row.family)
}

impl Program {
    pub(crate) fn describe(&self, def: DefId) -> Record {
        let layout = self.layout(def);
        let variants = layout.variants.iter().map(|(name, fields)| Variant {
            name: name.as_str().into(),
            fields: fields.iter().map(|declared| declared.field).collect(),
        });
        let defaults = layout.fields().filter_map(|declared| {
            Some((declared.field, self.function_near(def, declared.attributes.default.as_ref()?)?))
        });
        let builds = |derived: &str| !matches!(family(derived), Some(Family::Marker | Family::View));
        let is_parsed = layout.derives.iter().any(|derived| builds(derived))
            || layout.fields().any(|field| field.attributes.is_converted);
        let converts = |&(_, function): &(_, DefId)| {
            let signature = self.signature(function);
            !signature.has_receiver() && !signature.parameters.is_empty()
        };
        let sent = layout.fields().filter(|declared| declared.attributes.serialized != Serialized::Skipped);
        // A field is parsed from its first entry, and sent under each.
        let can_parse = layout.derives.iter().any(|derived| derived == "Deserialize");
        let on_wire = |&DeclaredField { field, keys: Keys { key, parsed_key, variant, under }, .. }: &DeclaredField| {
            let keys = (can_parse && parsed_key != key).then_some(parsed_key).into_iter().chain([key]);
            keys.map(move |key| WireField { field, key, variant, under })
        };
        let marks_of = |declared: &DeclaredField| {
            let path =
                if self.sources.is_empty() { Vec::new() } else { self.qualified_name(def.function()).segments() };
            let by_name = self.sources.of_field(&path, declared.field.name);
            by_name.chain(declared.marks.iter().copied()).map(|mark| (declared.field, mark)).collect::<Vec<_>>()
        };
        let records_of =
            |&DeclaredField { field, ref ty, .. }: &DeclaredField| ty.records().into_iter().map(move |ty| (field, ty));
        Record {
            name: self.defs[def].name().as_str().into(),
            variants: variants.collect(),
            defaults: defaults.collect(),
            contents: layout.fields().map(|declared| (declared.field, self.contents(declared))).collect(),
            records: layout.fields().flat_map(records_of).collect(),
            wrapping: layout.fields().filter(|one| one.attributes.is_converted).flat_map(records_of).collect(),
            is_parsed,
            marks: layout.fields().flat_map(marks_of).collect(),
            conversions: self
                .called_by_libraries(def)
                .into_iter()
                .filter(converts)
                .map(|one| one.1.function())
                .collect(),
            is_widespread: self.is_widespread(def),
            on_wire: self
                .trait_method(def, "Serialize", "serialize")
                .is_none()
                .then(|| sent.flat_map(on_wire).collect()),
        }
    }

    /// Whether a library's derive may have given a struct a method that is named for one of its fields.
    pub(crate) fn may_derive_getter(&self, def: DefId, name: &str) -> bool {
        self.defs[def].item.members.iter().any(|field| field == name)
            && self.layout(def).derives.iter().any(|derived| family(derived).is_none())
    }

    /// The function that a path in one of a type's attributes names.
    fn function_near(&self, def: DefId, path: &[SmolStr]) -> Option<FunctionId> {
        let found = self.resolve(self.defs[def].scope, path, Namespace::Values);
        found.into_iter().find_map(|one| if let Resolution::Def(def) = one { Some(def.function()) } else { None })
    }

    pub(crate) fn adapters_between(&self, from: DefId, to: DefId) -> Functions {
        self.caches.types.adapters.get_or((from, to), || {
            let is = |ty: &Ty, def: DefId| ty.kind() == Kind::Record(TypeId(def.0));
            let gives = |&(of_trait, function): &(_, DefId)| {
                let (signature, is_view) = (self.signature(function), of_trait == Some(Family::View));
                signature.has_receiver()
                    && !is_view
                    && (is(&signature.output.ty, to) || signature.output.ty.is_generic())
            };
            let takes = |&(_, function): &(_, DefId)| {
                let signature = self.signature(function);
                !signature.has_receiver() && signature.parameters.first().is_some_and(|first| is(&first.ty, from))
            };
            let (out_of, into) = (self.called_by_libraries(from).into_iter(), self.called_by_libraries(to).into_iter());
            out_of.filter(gives).chain(into.filter(takes)).map(|(_, function)| function.function()).collect()
        })
    }

    /// A type's functions for foreign traits, each with the family of its trait.
    fn called_by_libraries(&self, def: DefId) -> Vec<(Option<Family>, DefId)> {
        let of_block = |&block: &DefId| {
            let header = self.header(block);
            let of_trait =
                header.trait_name.as_deref().filter(|_| !matches!(header.implements, Ty::Dyn(_))).map(family);
            let functions =
                self.defs[block].members.iter().filter(|&&one| self.defs[one].item.kind == ItemKind::Function);
            functions.filter_map(move |&function| Some((of_trait?, function)))
        };
        self.impls_of_type(def).iter().flat_map(of_block).collect()
    }

    fn contents(&self, declared: &DeclaredField) -> Contents {
        let is_outside = matches!(&declared.ty, Ty::Foreign(chain, _)
            if LIBRARY.is_of_family(&chain.names(), Family::Environment));
        Contents {
            values: !is_outside,
            text: !self.is_textless(&declared.ty, MAX_DEPTH),
            handles: !self.is_plain(declared, MAX_DEPTH),
            error: declared.may_fail,
        }
    }

    /// Whether a type is made of numbers and plain variants, as far as so many records down.
    fn is_textless(&self, ty: &Ty, depth: usize) -> bool {
        match ty {
            Ty::Scalar => true,
            Ty::Tuple(parts) => parts.iter().all(|part| self.is_textless(part, depth)),
            Ty::Own(def, _) if depth > 0 => {
                self.layout(*def).fields().all(|field| self.is_textless(&field.ty, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether a field is data alone, as far as so many records down.
    fn is_plain(&self, declared: &DeclaredField, depth: usize) -> bool {
        declared.field.sharing.is_none() && !declared.borrows && self.is_data(&declared.ty, depth)
    }

    fn is_data(&self, ty: &Ty, depth: usize) -> bool {
        let all = |parts: &[Ty]| parts.iter().all(|part| self.is_data(part, depth));
        match ty {
            Ty::Scalar | Ty::Text => true,
            Ty::Many(element) => self.is_data(element, depth),
            Ty::Tuple(parts) | Ty::Map(parts) => all(parts),
            // A library's type that takes a closure says what that is given.
            Ty::Foreign(chain, arguments) => !chain.is_guessed() && arguments.is_empty(),
            Ty::Own(def, _) if depth > 0 => self.layout(*def).fields().all(|field| self.is_plain(field, depth - 1)),
            _ => false,
        }
    }

    pub(crate) fn shown_by(&self, def: DefId, view: View) -> Shown {
        self.caches.types.views.get_or((def, view), || {
            let layout = self.layout(def);
            let own = |of_trait, name| self.trait_method(def, of_trait, name);
            let by = |function: Option<FunctionId>| function.map(|function| Shown::By(vec![function]));
            let each = |showing: &dyn Fn(&FieldAttributes) -> Option<Showing>| {
                let kept = layout.fields().filter_map(|one| Some((one.field, showing(&one.attributes)?)));
                let is_plain =
                    |one: &DeclaredField| matches!(showing(&one.attributes), Some(Showing::As(same)) if same == view);
                (!layout.fields().all(is_plain)).then(|| Shown::Fields(kept.collect()))
            };
            let shown = match view {
                View::Debug => by(own("Debug", "fmt")).or_else(|| each(&|one| one.debugged_as.map(Showing::As))),
                View::Display => by(own("Display", "fmt")).or_else(|| each(&|one| one.displayed_as.map(Showing::As))),
                View::Serialized => by(own("Serialize", "serialize")).or_else(|| {
                    each(&|one| match &one.serialized {
                        Serialized::Skipped => None,
                        Serialized::By(path) => {
                            Some(self.function_near(def, path).map_or(Showing::As(View::Library), Showing::By))
                        }
                        Serialized::AsItIs => Some(Showing::As(view)),
                    })
                }),
                // A library sees into a type through its traits alone.
                View::Library => {
                    let is_closed = layout.derives.iter().all(|derived| family(derived) == Some(Family::Marker));
                    let shows = |&(of_trait, function): &(_, DefId)| {
                        of_trait != Some(Family::Marker) && self.signature(function).has_receiver()
                    };
                    let methods = || self.called_by_libraries(def).into_iter().filter(shows);
                    is_closed.then(|| Shown::By(methods().map(|(_, method)| method.function()).collect()))
                }
            };
            shown.unwrap_or(Shown::Everything)
        })
    }
}
