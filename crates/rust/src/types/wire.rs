//! The keys under which serde sends the fields of a type.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use ruling_ir::Name;
use smol_str::SmolStr;

use super::attributes::arguments_of;

/// See `ruling_ir::WireField`.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    pub key: Option<Name>,
    pub variant: Option<Name>,
    pub under: Option<Name>,
}

struct Serde(Vec<SmolStr>);

impl Serde {
    fn of(attributes: &[syn::Attribute]) -> Self {
        Self(arguments_of(attributes, "serde"))
    }

    fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    fn given(&self, key: &str) -> Option<&str> {
        Some(self.0.windows(3).find(|words| words[0] == key && words[1] == "=")?[2].trim_matches('"'))
    }

    fn name(&self, written: &syn::Ident, case: Option<&str>) -> Name {
        let written = syn::ext::IdentExt::unraw(written).to_string();
        let name = match (self.given("rename"), case) {
            (Some(renamed), _) => renamed.to_owned(),
            (_, Some("camelCase")) => written.to_lower_camel_case(),
            (_, Some("PascalCase")) => written.to_upper_camel_case(),
            (_, Some("snake_case")) => written.to_snake_case(),
            (_, Some("kebab-case")) => written.to_kebab_case(),
            (_, Some("SCREAMING_SNAKE_CASE")) => written.to_shouty_snake_case(),
            (_, Some("SCREAMING-KEBAB-CASE")) => written.to_shouty_kebab_case(),
            (_, Some("lowercase")) => written.to_lowercase(),
            (_, Some("UPPERCASE")) => written.to_uppercase(),
            _ => written,
        };
        name.into()
    }
}

impl Keys {
    pub fn of(field: &syn::Field, variant: Option<&syn::Variant>, whole: &[syn::Attribute]) -> Self {
        let (own, whole, of_variant) =
            (Serde::of(&field.attrs), Serde::of(whole), Serde::of(variant.map_or(&[], |one| &one.attrs)));
        let case = if variant.is_some() {
            of_variant.given("rename_all").or(whole.given("rename_all_fields"))
        } else {
            whole.given("rename_all")
        };
        let key = field
            .ident
            .as_ref()
            .filter(|_| !own.has("flatten") && !whole.has("transparent"))
            .map(|name| own.name(name, case));
        let variant = variant.map(|variant| of_variant.name(&variant.ident, whole.given("rename_all")));
        let is_bare = whole.has("tag") || whole.has("untagged") || of_variant.has("untagged");
        Self { key, variant, under: whole.given("content").map(Name::from).or(variant.filter(|_| !is_bare)) }
    }
}
