//! Several languages as one program.

use std::sync::Arc;

use ruling_source::Place;

use crate::{
    Body, FrontEnd, Function, FunctionId, Name, Naming, QualifiedName, Record, Shortlist, Shown, Span, TypeId, Used,
    View, Wanted,
};

/// A front end numbers its definitions, files and types from here on, so that a number says whose it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbering(u32);

impl Numbering {
    const SIZE: u32 = 1 << 28;

    pub const fn nth(front_end: u32) -> Self {
        Self(front_end * Self::SIZE)
    }

    pub const fn shared(self, own: u32) -> u32 {
        self.0 + own
    }

    pub const fn own(self, shared: u32) -> u32 {
        shared - self.0
    }

    pub fn has(self, shared: u32) -> bool {
        shared / Self::SIZE == self.0 / Self::SIZE
    }
}

pub struct Joined<'a>(pub Vec<(Numbering, &'a dyn FrontEnd)>);

impl<'a> Joined<'a> {
    fn owner(&self, number: u32) -> &'a dyn FrontEnd {
        self.0.iter().find(|one| one.0.has(number)).expect("a number comes from one of the front ends").1
    }

    fn all(&self) -> impl Iterator<Item = &'a dyn FrontEnd> {
        self.0.iter().map(|one| one.1)
    }
}

impl FrontEnd for Joined<'_> {
    fn functions(&self) -> Vec<FunctionId> {
        self.all().flat_map(FrontEnd::functions).collect()
    }

    fn functions_named(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> Vec<FunctionId> {
        self.all().flat_map(|front| front.functions_named(holds)).collect()
    }

    fn function(&self, id: FunctionId) -> Function<'_> {
        self.owner(id.definition).function(id)
    }

    fn qualified_name(&self, id: FunctionId) -> QualifiedName {
        self.owner(id.definition).qualified_name(id)
    }

    fn takes_arguments(&self, id: FunctionId) -> bool {
        self.owner(id.definition).takes_arguments(id)
    }

    fn names_in(&self, id: FunctionId, holds: &dyn Fn(&str) -> bool) -> Vec<&str> {
        self.owner(id.definition).names_in(id, holds)
    }

    fn implementations(&self, id: FunctionId) -> Arc<[FunctionId]> {
        self.owner(id.definition).implementations(id)
    }

    fn is_called_from_outside(&self, id: FunctionId) -> bool {
        self.owner(id.definition).is_called_from_outside(id)
    }

    fn framework_parameters(&self, id: FunctionId) -> Option<Arc<[u16]>> {
        self.owner(id.definition).framework_parameters(id)
    }

    fn lower(&self, id: FunctionId) -> &Body {
        self.owner(id.definition).lower(id)
    }

    fn lower_ahead(&self, id: FunctionId) {
        self.owner(id.definition).lower_ahead(id);
    }

    fn shortlists(&self, used: Used) -> Vec<Shortlist> {
        match used {
            Used::Function(id) => self.owner(id.definition).shortlists(used),
            _ => self.all().flat_map(|front| front.shortlists(used)).collect(),
        }
    }

    fn record(&self, ty: TypeId) -> Arc<Record> {
        self.owner(ty.0).record(ty)
    }

    fn adapters(&self, from: TypeId, to: TypeId) -> Arc<[FunctionId]> {
        self.owner(from.0).adapters(from, to)
    }

    fn shown(&self, ty: TypeId, view: View) -> Shown {
        self.owner(ty.0).shown(ty, view)
    }

    fn namings(&self, wanted: Wanted) -> Vec<Naming> {
        self.all().flat_map(|front| front.namings(wanted)).collect()
    }

    fn attributes_at(&self, at: Span) -> Vec<String> {
        self.owner(at.file).attributes_at(at)
    }

    fn name_of_field(&self, ty: TypeId, field: Name) -> Option<QualifiedName> {
        self.owner(ty.0).name_of_field(ty, field)
    }

    fn declares(&self, holds: &(dyn Fn(&QualifiedName) -> bool + Sync)) -> bool {
        self.all().any(|front| front.declares(holds))
    }

    fn is_implicit(&self, id: FunctionId) -> bool {
        self.owner(id.definition).is_implicit(id)
    }

    fn is_way_in(&self, id: FunctionId) -> bool {
        self.owner(id.definition).is_way_in(id)
    }

    fn has_text(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> bool {
        self.all().any(|front| front.has_text(holds))
    }

    fn placed_routes(&self) -> Vec<(FunctionId, String)> {
        self.all().flat_map(FrontEnd::placed_routes).collect()
    }

    fn libraries(&self) -> Vec<&str> {
        self.all().flat_map(FrontEnd::libraries).collect()
    }

    fn place(&self, span: Span) -> Place {
        self.owner(span.file).place(span)
    }
}
