//! The names that sea-orm derives from types: `Iden` enums, and entities.

use heck::ToSnakeCase;
use quote::ToTokens;
use ruling_ir::FrontEnd;
use ruling_source::path;
use ruling_sql::{Change, Column, Creation, Name, Script, ScriptKind, TableKind, TableName, ValueKind};
use rustc_hash::FxHashSet;
use syn::ext::IdentExt;

use super::json::type_names;
use crate::program::{DefId, Program};
use crate::syntax::{ItemKind, without_test_code};

/// The options of a field that is no column.
const NOT_STORED: [&str; 4] = ["ignore", "has_one", "has_many", "belongs_to"];

/// False for a text that has no entity, in the compact form or the expanded one.
pub(super) fn may_declare(text: &str) -> bool {
    ["DeriveEntityModel", "DeriveModel"]
        .iter()
        .any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

impl Program {
    pub(super) fn entities(&self) -> Vec<Script> {
        let model = |def: DefId| {
            let (table, columns) = entity(self, def)?;
            let at = self.place(self.defs[def].name_span());
            // The expanded form names its table in a function, and its file after that.
            let table = Name { text: table.unwrap_or_else(|| path::stem(at.path()).to_owned()), at: at.clone() };
            let creation = Creation { columns, ..Creation::new(TableKind::Table, TableName::new(None, table)) };
            Some(Script {
                kind: ScriptKind::Models,
                ..Script::new(at.path(), vec![Change::Create(Box::new(creation))])
            })
        };
        self.structs_in(may_declare).filter(|&def| may_declare(self.defs[def].whole_text())).filter_map(model).collect()
    }

    /// Those of the product's files whose text passes a test.
    pub(super) fn structs_in(&self, holds: fn(&str) -> bool) -> impl Iterator<Item = DefId> {
        let files: FxHashSet<_> =
            self.live_files().filter(|file| holds(file.before_tests())).map(|file| &file.source.path).collect();
        self.def_ids().filter(move |&def| {
            !files.is_empty()
                && self.defs[def].item.kind == ItemKind::Struct
                && files.contains(&self.files[self.file_of(def)].source.path)
        })
    }
}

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
pub(super) fn entity(program: &Program, model: DefId) -> Option<(Option<String>, Vec<Column>)> {
    let (def, written) = (&program.defs[model], parsed(program, model)?);
    let syn::Data::Struct(data) = &written.data else { return None };
    // serde has a `rename` too.
    let own = |all: &[syn::Attribute]| Vec::from_iter(all.iter().filter(|one| one.path().is_ident("sea_orm")).cloned());
    let columns = data.fields.iter().filter_map(|field| {
        let (name, offset, attributes) = (field.ident.as_ref()?, def.item.whole.start, own(&field.attrs));
        options(&attributes).all(|option| !NOT_STORED.contains(&option.as_str())).then_some(())?;
        let (bytes, in_code) = (name.span().byte_range(), name.unraw().to_string());
        let at = program.place(def.code.span(bytes.start + offset..bytes.end + offset));
        let text = setting(&attributes, "column_name").unwrap_or_else(|| in_code.clone());
        let column = Column::new(Name { text, at }, ValueKind::of_type(&field.ty.to_token_stream().to_string()));
        Some(Column { name_in_code: Some(in_code), keys: program.keys(model, type_names(&field.ty)), ..column })
    });
    Some((setting(&own(&written.attrs), "table_name"), columns.collect()))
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
