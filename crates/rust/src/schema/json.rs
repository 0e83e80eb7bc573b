//! The fields of the types that JSON columns are declared to hold.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use quote::ToTokens;
use regex::Regex;
use ruling_ir::FrontEnd;
use ruling_sql::{Change, Column, Creation, Key, Name, Script, ScriptKind, TableKind, TableName, ValueKind};
use rustc_hash::FxHashSet;

use super::entity::{self, setting};
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::without_test_code;

/// A web framework has a `Json` too, so a file must also name a database's crate.
pub(super) fn may_declare_json(text: &str) -> bool {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\w: (?:Option<)?(?:\w+::)*Jsonb?<|sqlx\(json"#).expect("the pattern is constant")
    });
    let has = |word: &&str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    ["Json", "(json"].iter().any(has)
        && ["sqlx", "diesel", "sea_orm", "postgres"].iter().any(has)
        && FIELD.is_match(text)
}

struct Field {
    name: Name,
    written: syn::Field,
}

impl Program {
    pub(super) fn json_models(&self) -> Vec<Script> {
        let rows = self.structs_in(may_declare_json).filter(|&def| !entity::may_declare(self.defs[def].whole_text()));
        rows.filter_map(|def| self.json_model(def)).collect()
    }

    fn json_model(&self, row: DefId) -> Option<Script> {
        let (attributes, fields) = self.stored_fields(row)?;
        let columns = fields.into_iter().map(|Field { name, written }| {
            let names = type_names(&written.ty);
            let is_marked = written
                .attrs
                .iter()
                .any(|one| one.path().is_ident("sqlx") && one.to_token_stream().to_string().contains("json"));
            let is_json = is_marked || names.iter().flatten().any(|name| matches!(name.as_str(), "Json" | "Jsonb"));
            let keys = if is_json { self.keys(row, names) } else { Vec::new() };
            // Its other columns are the migration's to judge, and here only say what kind of row it is.
            Column { keys, ..Column::new(name, ValueKind::Other) }
        });
        let (columns, at): (Vec<_>, _) = (columns.collect(), self.place(self.defs[row].name_span()));
        let table = Name {
            text: setting(&attributes, "table_name").unwrap_or_else(|| self.defs[row].name().to_snake_case()),
            at,
        };
        let (path, has_keys) = (table.at.path().to_owned(), columns.iter().any(|column| !column.keys.is_empty()));
        let creation = Creation { columns, ..Creation::new(TableKind::Table, TableName::new(None, table)) };
        has_keys
            .then(|| Script { kind: ScriptKind::Keys, ..Script::new(&path, vec![Change::Create(Box::new(creation))]) })
    }

    /// The fields of the project's types among these, and of the types inside those.
    pub(super) fn keys(&self, near: DefId, names: Vec<Vec<String>>) -> Vec<Key> {
        let (mut keys, mut pending, mut seen) = (Vec::new(), vec![(near, names)], FxHashSet::default());
        while let Some((near, names)) = pending.pop() {
            let paths = names.iter().map(|path| path.iter().map(Into::into).collect::<Vec<_>>());
            for found in paths.flat_map(|path| self.resolve(self.defs[near].scope, &path, Namespace::Types)) {
                let Resolution::Def(def) = found else { continue };
                for Field { name, written } in
                    seen.insert(def).then(|| self.stored_fields(def)).flatten().map(|all| all.1).unwrap_or_default()
                {
                    let stored = setting(&written.attrs, "rename").filter(|stored| *stored != name.text);
                    let kind = ValueKind::of_type(&written.ty.to_token_stream().to_string());
                    keys.extend(
                        [stored, Some(name.text.clone())]
                            .into_iter()
                            .flatten()
                            .map(|text| Key { name: Name { text, at: name.at.clone() }, kind }),
                    );
                    pending.push((def, type_names(&written.ty)));
                }
            }
        }
        keys
    }

    /// With the type's own attributes.
    fn stored_fields(&self, id: DefId) -> Option<(Vec<syn::Attribute>, Vec<Field>)> {
        let def = &self.defs[id];
        let written: syn::DeriveInput = syn::parse_str(&without_test_code(def.whole_text())).ok()?;
        let all: Vec<_> = match written.data {
            syn::Data::Struct(data) => data.fields.into_iter().collect(),
            syn::Data::Enum(data) => data.variants.into_iter().flat_map(|variant| variant.fields).collect(),
            syn::Data::Union(_) => return None,
        };
        let is_skipped = |field: &syn::Field| {
            let mut options =
                field.attrs.iter().filter_map(|one| one.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
            options.any(|option| matches!(option.to_string().as_str(), "skip" | "skip_serializing" | "ignore"))
        };
        let fields = all.into_iter().filter(|field| !is_skipped(field)).map(|written| {
            let (bytes, offset) =
                (written.ident.as_ref().map_or(0..0, |name| name.span().byte_range()), def.item.whole.start);
            let at = self.place(def.code.span(bytes.start + offset..bytes.end + offset));
            Field { name: Name { text: at.text().trim_start_matches("r#").to_owned(), at }, written }
        });
        Some((written.attrs, fields.collect()))
    }
}

/// Each path in a type, those among its arguments too.
pub(super) fn type_names(ty: &syn::Type) -> Vec<Vec<String>> {
    let text = ty.to_token_stream().to_string().replace(" :: ", "::");
    let paths = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).filter(|path| !path.is_empty());
    paths.map(|path| path.split("::").map(str::to_owned).collect()).collect()
}
