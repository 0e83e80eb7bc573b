//! What the attributes of derive macros say about a field.

use proc_macro2::TokenTree;
use ruling_ir::View;
use smol_str::{SmolStr, ToSmolStr};

use crate::library::LIBRARY;

type Path = Vec<SmolStr>;

pub struct FieldAttributes {
    /// The function that a parser fills it from when it is missing.
    pub default: Option<Path>,
    /// Whether a derived `From` fills it.
    pub is_converted: bool,
    pub serialized: Serialized,
    /// The view that a derived `Debug` takes of it, if it takes any.
    pub debugged_as: Option<View>,
    /// The same for a derived `Display`.
    pub displayed_as: Option<View>,
}

#[derive(Clone, PartialEq)]
pub enum Serialized {
    AsItIs,
    Skipped,
    By(Path),
}

impl FieldAttributes {
    pub fn read(name: &str, own: &[syn::Attribute], templates: &Templates) -> Self {
        let serde = arguments_of(own, "serde");
        let path_after = |key: &str| -> Option<Path> {
            let given = serde.windows(3).find(|words| words[0] == key && words[1] == "=")?;
            Some(given[2].trim_matches('"').split("::").map(SmolStr::from).collect())
        };
        let in_module = || Some([path_after("with")?, vec!["serialize".into()]].concat());
        let serialized = match path_after("serialize_with").or_else(in_module) {
            _ if serde.iter().any(|word| word == "skip" || word == "skip_serializing") => Serialized::Skipped,
            Some(function) => Serialized::By(function),
            None => Serialized::AsItIs,
        };
        let is_hidden = LIBRARY.derive_attributes(View::Debug).any(|attribute| {
            arguments_of(own, attribute).iter().any(|word| matches!(word.trim_matches('"'), "skip" | "ignore"))
        });
        let has = |word: &str| own.iter().any(|attribute| attribute.path().is_ident(word));
        // A report of an error goes on to its cause.
        let is_cause = has("from") || has("source") || name == "source";
        Self {
            default: path_after("default"),
            is_converted: has("from"),
            serialized,
            debugged_as: if is_hidden { None } else { view_in_template(name, templates.debug.as_deref(), View::Debug) },
            displayed_as: view_in_template(name, templates.display.as_deref(), View::Display)
                .or(is_cause.then_some(View::Display)),
        }
    }
}

/// The arguments of attributes such as `#[error("no {user}")]`, which say what a view shows.
pub struct Templates {
    debug: Option<String>,
    display: Option<String>,
}

impl Templates {
    /// From the attributes of a variant and those of its type.
    pub fn of(around: [&[syn::Attribute]; 2]) -> Self {
        let template = |view| {
            let mut templates = LIBRARY.derive_attributes(view).map(|attribute| {
                let lists = around.into_iter().flatten().filter(|one| one.path().is_ident(attribute));
                lists.filter_map(|one| Some(one.meta.require_list().ok()?.tokens.to_string())).collect::<String>()
            });
            templates.find(|template| template.contains('"'))
        };
        Self { debug: template(View::Debug), display: template(View::Display) }
    }
}

/// Without a template, every field counts.
fn view_in_template(field: &str, template: Option<&str>, view: View) -> Option<View> {
    let Some(template) = template else { return Some(view) };
    // Its arguments are expressions, so any mention counts, and `self` mentions all.
    let mut words = template.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_mentioned = words.any(|word| word == "self" || word == field || word.strip_prefix('_') == Some(field));
    is_mentioned.then_some(if template.contains("?}") { View::Library } else { View::Display })
}

/// The tokens in the parentheses after a word, in any of some attributes, also under `cfg_attr`.
pub fn arguments_of(attributes: &[syn::Attribute], name: &str) -> Vec<SmolStr> {
    let mut found = Vec::new();
    for list in attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok()) {
        let mut lists = vec![(list.path.is_ident(name), list.tokens.clone())];
        while let Some((is_wanted, tokens)) = lists.pop() {
            let mut follows_name = false;
            for token in tokens {
                match &token {
                    TokenTree::Group(group) => lists.push((follows_name, group.stream())),
                    other => found.extend(is_wanted.then(|| other.to_smolstr())),
                }
                follows_name = matches!(&token, TokenTree::Ident(word) if word == name);
            }
        }
    }
    found
}
