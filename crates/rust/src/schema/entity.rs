//! The names that sea-orm derives from types: `Iden` enums, and entities.

use heck::ToSnakeCase;
use quote::ToTokens;
use ruling_ir::FrontEnd;
use ruling_sql::{Column, Name, ValueKind};
use syn::ext::IdentExt;

use crate::program::{DefId, Program};
use crate::syntax::without_test_code;

fn parsed(program: &Program, def: DefId) -> Option<syn::DeriveInput> {
    syn::parse_str(&without_test_code(program.defs[def].whole_text())).ok()
}

/// What `Enum::Variant` is called in the database. `Table` is named after its enum.
pub(super) fn variant_name(program: &Program, def: Option<DefId>, enum_name: &str, variant: &str) -> String {
    let written =
        def.filter(|&def| program.defs[def].whole_text().contains("= \"")).and_then(|def| parsed(program, def));
    let renamed = written.and_then(|written| {
        let syn::Data::Enum(data) = &written.data else { return None };
        let own = data.variants.iter().find(|one| one.ident == variant).and_then(|one| setting(&one.attrs, "iden"));
        own.or_else(|| setting(&written.attrs, "iden").filter(|_| variant == "Table"))
    });
    renamed.unwrap_or_else(|| if variant == "Table" { enum_name } else { variant }.to_snake_case())
}

/// The table's name and the columns of an entity's `Model`.
pub(super) fn entity(program: &Program, model: DefId) -> Option<(String, Vec<Column>)> {
    let (def, written) = (&program.defs[model], parsed(program, model)?);
    let syn::Data::Struct(data) = &written.data else { return None };
    let columns =
        data.fields.iter().filter(|field| !options(&field.attrs).any(|option| option == "ignore")).filter_map(
            |field| {
                let (name, offset) = (field.ident.as_ref()?, def.item.whole.start);
                let bytes = name.span().byte_range();
                let at = program.place(def.code.span(bytes.start + offset..bytes.end + offset));
                let text = setting(&field.attrs, "column_name").unwrap_or_else(|| name.unraw().to_string());
                Some(Column::new(Name { text, at }, ValueKind::of_type(&field.ty.to_token_stream().to_string())))
            },
        );
    Some((setting(&written.attrs, "table_name")?, columns.collect()))
}

/// The tokens of `#[sea_orm(..)]` and `#[iden = ..]`, each as text.
fn options(attributes: &[syn::Attribute]) -> impl Iterator<Item = String> {
    let streams = attributes.iter().map(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.tokens.clone(),
        other => other.to_token_stream(),
    });
    streams.flatten().map(|token| token.to_string())
}

pub(super) fn setting(attributes: &[syn::Attribute], key: &str) -> Option<String> {
    options(attributes)
        .skip_while(|token| token != key && token != "rename")
        .nth(2)
        .map(|value| value.trim_matches('"').to_owned())
}
