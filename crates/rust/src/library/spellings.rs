//! A lint names something by its path, and code may reach the same thing another way: by an alias of its crate,
//! through a prelude, as a trait's method, or as a method of a type that the lowering knows only by its family.

use std::collections::BTreeMap;

use ruling_ir::Name;

use super::{Family, LIBRARY};

/// They stand where a crate's name does in the chain of a method that is called on such a value.
const FAMILIES: [(Family, &str); 4] =
    [(Family::Text, "std_text"), (Family::Number, "std_number"), (Family::List, "std_list"), (Family::Map, "std_map")];

/// With no family, any of them.
pub fn family_names(family: Option<Family>) -> impl Iterator<Item = Name> {
    FAMILIES.into_iter().filter(move |one| family.is_none_or(|family| family == one.0)).map(|one| one.1.into())
}

/// The real names of the dependencies that manifests rename, by their aliases.
#[derive(Default)]
pub struct Aliases(pub(crate) BTreeMap<String, Vec<String>>);

impl Aliases {
    pub fn spellings(&self, path: &str) -> Vec<String> {
        let (plain, arguments) = path.split_at(path.find('(').unwrap_or(path.len()));
        let names: Vec<_> = plain.trim_start_matches(['!', ':']).split("::").collect();
        let root = if plain.trim_start_matches('!').starts_with("::") { "::" } else { "" };
        let under = |first: &str| format!("{root}{}", [&[first], &names[1..]].concat().join("::"));
        let real = self.0.get(&names[0].replace('-', "_")).into_iter().flatten();
        let mut found: Vec<_> = real.map(|name| under(name)).collect();
        let is_of_std = matches!(names[0], "std" | "core" | "alloc");
        found.extend((is_of_std && names[0] != "std" && names.len() > 1).then(|| under("std")));
        // The prelude leaves the crate and the module unwritten.
        let is_in_prelude = |at: &usize| LIBRARY.prelude.get(names[*at]).is_some_and(|module| module == names[at - 1]);
        found.extend((2..names.len()).find(is_in_prelude).filter(|_| is_of_std).map(|at| names[at..].join("::")));
        // A library's prelude has its types under their own names.
        let first_type = names.iter().position(|name| name.starts_with(char::is_uppercase));
        let below_module = first_type.filter(|&at| at > 1 && !is_of_std && names[0] != "crate" && names[0] != "*");
        found.extend(below_module.map(|at| format!("{root}{}::prelude::{}", names[0], names[at..].join("::"))));
        if let [.., owner, method] = names[..]
            && (is_of_std || names.len() == 2)
            && let Some(family) = LIBRARY.standard_family(owner)
        {
            found.push(format!("std::{owner}::{method}"));
            found.extend(family_names(Some(family)).map(|family| format!("{family}::{method}")));
            found.extend((family == Family::Wrapper && LIBRARY.is_of_wrapper(method)).then(|| format!("*::{method}")));
        }
        if let [library, .., owner, method] = names[..]
            && !matches!(library, "crate" | "*")
            && !method.contains('*')
            && LIBRARY.trait_methods.iter().any(|known| known.matches(&format!("{library}::{owner}::{method}")))
        {
            found.push(format!("::{library}::{method}"));
        }
        found.into_iter().map(|one| one + arguments).collect()
    }
}

/// Whether a path starts in the standard library, and goes on with a module that it does not have.
pub fn is_misspelt(path: &str) -> bool {
    let mut names = path.trim_start_matches(['!', ':']).split("::");
    let is_module = |name: &&str| name.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_');
    // A path may leave out segments, so a last name can be a function of any module.
    match (names.next(), names.next().filter(is_module), names.next()) {
        (Some("std"), Some(module), Some(_)) => {
            !LIBRARY.modules.iter().any(|known| known == module) && LIBRARY.standard_family(module).is_none()
        }
        _ => false,
    }
}
