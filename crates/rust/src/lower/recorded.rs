//! An attribute that records a function's arguments, as `#[instrument]` does, is a call of its library's macro.

use proc_macro2::{TokenStream, TokenTree};
use ruling_ir::{Chain, NodeId, Operand, Reach, View};
use smol_str::{SmolStr, ToSmolStr};
use syn::parse::Parser;
use syn::punctuated::Punctuated;

use super::format::pieces;
use super::macros::call_of;
use super::{Lowering, Source};
use crate::library::LIBRARY;
use crate::program::{DefId, Namespace, Resolution};
use crate::types::names_of;

impl Lowering<'_> {
    /// The variables in scope must be the function's parameters.
    pub(super) fn record_arguments(&mut self, function: DefId) {
        let def = &self.program.defs[function];
        for bytes in def.item.attributes.iter().filter(|bytes| def.text(bytes).contains(LIBRARY.recorder.name())) {
            let tokens;
            (self.source, tokens) = Source::lex(&self.source.code, bytes.clone());
            let written = tokens.and_then(|tokens| syn::Attribute::parse_outer.parse2(tokens));
            written.into_iter().flatten().flat_map(in_some_build).for_each(|attribute| _ = self.recording(&attribute));
        }
    }

    fn recording(&mut self, attribute: &syn::Meta) -> Option<()> {
        let row = &LIBRARY.recorder;
        let found = self.program.resolve(self.types.module, &names_of(attribute.path()), Namespace::Values);
        let Some(Resolution::Foreign(path)) = found.first() else { return None };
        path.iter().eq(&row.path).then_some(())?;
        let at = self.last_span(attribute.path());
        let options: Vec<_> = attribute.require_list().into_iter().flat_map(|list| list.tokens.clone()).collect();
        let position = |key: &str| options.iter().position(|one| matches!(one, TokenTree::Ident(word) if word == key));
        let list = |key: &str| match position(key).and_then(|at| options.get(at + 1)) {
            Some(TokenTree::Group(list)) => list.stream(),
            _ => TokenStream::new(),
        };
        let skipped: Vec<SmolStr> = list(&row.skip).into_iter().map(|name| name.to_smolstr()).collect();
        let mut names = if position(&row.skip_all).is_some() { Vec::new() } else { self.declared.clone() };
        names.retain(|name| !skipped.contains(name));
        let mut values: Vec<NodeId> = Vec::new();
        for variable in names.iter().filter_map(|name| self.lookup(name)).collect::<Vec<_>>() {
            let argument = self.read(variable, at);
            values.push(self.shown(&argument, View::Debug, at));
        }
        // A name alone is a field that is filled later.
        let mut fields = pieces.parse2(list(&row.fields)).unwrap_or_default();
        fields.retain(|field| !field.is_bare());
        values.extend(self.perhaps(|this| this.fields(&fields)));
        let operands: Vec<_> = values.into_iter().map(Operand::of).collect();
        self.builder.call_row(call_of(Chain::of_path(path), Reach::Unknown), &[], &operands, at);
        Some(())
    }
}

/// The attribute itself, or those that a `cfg_attr` holds.
fn in_some_build(attribute: syn::Attribute) -> Vec<syn::Meta> {
    if !attribute.path().is_ident("cfg_attr") {
        return vec![attribute.meta];
    }
    let parts = attribute.parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated);
    parts.into_iter().flatten().skip(1).collect()
}
