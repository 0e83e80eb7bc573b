//! The keys of a flow rule.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::Text;

/// Where some values never go.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Flow {
    /// Paths of the calls that give the value, or `POST /end/of/a/url`.
    #[serde(default)]
    pub from: Vec<Text>,
    /// Values by how they are declared: `Type::field`, `*::name` for any field or parameter, a `Type`, or a `macro!`.
    #[serde(default)]
    pub from_values: Vec<Text>,
    /// Paths of calls and macros. `name(_, $)` means the second argument only.
    pub into: Vec<Text>,
    /// Functions whose result is harmless.
    #[serde(default)]
    pub except_through: Vec<Text>,
    /// What a finding calls one of the `from` calls.
    pub noun: Option<String>,
    /// Whether only text is followed, and no number or truth value.
    #[serde(default)]
    pub text_only: bool,
    /// Fields of what a `from` call gives that are harmless, such as `usage` or `choices.finish_reason`.
    #[serde(default)]
    pub except_fields: Vec<Text>,
    /// Whether a column that people write too is their data, and so carries nothing of the `from` calls.
    #[serde(default)]
    pub except_users_columns: bool,
    /// Whether a path of this file such as `::llm::chat` means a library only, and no crate of the workspace.
    #[serde(default)]
    pub except_own_crates: bool,
    /// Text near the last part of a URL that makes that part alone count.
    #[serde(default)]
    pub endpoint_hints: Vec<Text>,
    #[serde(default)]
    pub clients: Clients,
    pub named: Option<Named>,
}

/// Further `from` calls, told by the words of a type's name and its method's.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clients {
    /// The type's name has one of these.
    pub kinds: Vec<Text>,
    /// It ends with one of these, or with a kind.
    pub roles: Vec<Text>,
    /// The method's name starts with one of these.
    pub verbs: Vec<Text>,
    /// Neither name has one of these.
    pub unless: Vec<Text>,
}

/// Further sites, told by their names.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Named {
    /// A function, type or module with one of these in its name must not reach a `from` call at all.
    pub phrases: Vec<Text>,
    /// A local with one of these in its name is a slot only where it is drawn after a test for emptiness has passed.
    pub phrases_when_empty: Vec<Text>,
    /// Fields, properties and markup attributes that are slots. Each has one of the phrases.
    pub fields: Vec<Text>,
    /// A local with one of the phrases is a slot when one of these calls takes it.
    pub drawn_by: Vec<Text>,
    /// Words which show that a name means the phrase in this sense.
    pub confirmed_by: Vec<Text>,
    /// Words which show the same of a component's name, where the phrase mostly means an empty state.
    pub components: Vec<Text>,
    /// Words which show that it does not, also in the name of its type or module.
    pub other_senses: Vec<Text>,
    /// Words which show that only in its own name, and only if nothing confirms it.
    pub doubted_by: Vec<Text>,
}
