//! The keys under which serde sends the fields of a type.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use ruling_ir::Name;
use smol_str::SmolStr;

use super::attributes::arguments_of;
use super::name_of;

/// See `ruling_ir::WireField`.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    pub key: Option<Name>,
    /// The key that it is parsed from.
    pub parsed_key: Option<Name>,
    pub variant: Option<Name>,
    pub under: Option<Name>,
}

#[derive(Clone, Copy)]
enum Direction {
    Sent,
    Parsed,
}

struct Serde<'a>(Vec<SmolStr>, &'a [syn::Attribute]);

impl<'a> Serde<'a> {
    fn of(attributes: &'a [syn::Attribute]) -> Self {
        Self(arguments_of(attributes, "serde"), attributes)
    }

    fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    fn given(&self, key: &str) -> Option<&str> {
        Some(self.0.windows(3).find(|words| words[0] == key && words[1] == "=")?[2].trim_matches('"'))
    }

    /// `key = ".."`, or one side of `key(serialize = "..", deserialize = "..")`.
    fn given_for(&self, key: &str, direction: Direction) -> Option<String> {
        let side = match direction {
            Direction::Sent => "serialize",
            Direction::Parsed => "deserialize",
        };
        let of_side = || Self(arguments_of(self.1, key), &[]).given(side).map(str::to_owned);
        self.has(key).then(|| self.given(key).map(str::to_owned).or_else(of_side))?
    }

    fn name(&self, written: &syn::Ident, case: Option<&str>, direction: Direction) -> Name {
        let written = name_of(written).to_string();
        let name = match (self.given_for("rename", direction), case) {
            (Some(renamed), _) => renamed,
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

/// What a struct or a variant says about the keys of all its fields.
pub struct Naming {
    shared: Keys,
    /// For sending, and for parsing.
    cases: [Option<String>; 2],
    is_transparent: bool,
}

impl Naming {
    pub fn of(variant: Option<&syn::Variant>, whole: &[syn::Attribute]) -> Self {
        let (whole, of_variant) = (Serde::of(whole), Serde::of(variant.map_or(&[], |one| &one.attrs)));
        let cases = [Direction::Sent, Direction::Parsed].map(|direction| match variant {
            Some(_) => {
                of_variant.given_for("rename_all", direction).or(whole.given_for("rename_all_fields", direction))
            }
            None => whole.given_for("rename_all", direction),
        });
        let variant = variant.map(|variant| {
            of_variant.name(&variant.ident, whole.given_for("rename_all", Direction::Sent).as_deref(), Direction::Sent)
        });
        let is_bare = whole.has("tag") || whole.has("untagged") || of_variant.has("untagged");
        let under = whole.given("content").map(Name::from).or(variant.filter(|_| !is_bare));
        Self { shared: Keys { variant, under, ..Keys::default() }, cases, is_transparent: whole.has("transparent") }
    }

    pub fn keys_of(&self, field: &syn::Field) -> Keys {
        let own = Serde::of(&field.attrs);
        let named = field.ident.as_ref().filter(|_| !own.has("flatten") && !self.is_transparent);
        let [key, parsed_key] = [Direction::Sent, Direction::Parsed]
            .map(|direction| named.map(|name| own.name(name, self.cases[direction as usize].as_deref(), direction)));
        Keys { key, parsed_key, ..self.shared }
    }
}
