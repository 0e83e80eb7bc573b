//! A new lint file, from a recipe.

use std::path::Path;

use ruling_core::{Lint, Notice, UsageError};
use toml_edit::{Array, DocumentMut};

use super::{Plan, Wanted};
use crate::args::Recipe;
use crate::commands::open;

const DEFAULT_FOLDER: &str = "lints";

macro_rules! recipe {
    ($name:literal) => {
        [include_str!(concat!("../../../templates/recipes/", $name, ".toml")); 2]
    };
    ($name:literal in each language) => {
        [
            include_str!(concat!("../../../templates/recipes/rust/", $name, ".toml")),
            include_str!(concat!("../../../templates/recipes/typescript/", $name, ".toml")),
        ]
    };
}

pub fn plan(root: &Path, name: &str, recipe: Recipe, config: Wanted, plan: &mut Plan) -> Result<(), UsageError> {
    Lint::check_name(name)?;
    let (_, settings) = open(root, &Default::default())?;
    let folder = settings.lint_dirs().next();
    let path = root.join(folder.unwrap_or(DEFAULT_FOLDER)).join(format!("{name}.toml"));
    if settings.lint(name).is_some() || Notice::named(name).is_some() || path.symlink_metadata().is_ok() {
        return Err(UsageError::new(format!("there is already a lint named `{name}`"), "choose another name"));
    }
    let [rust, typescript] = match recipe {
        Recipe::Reach => recipe!("reach" in each language),
        Recipe::Flow => recipe!("flow" in each language),
        Recipe::Use => recipe!("use" in each language),
        Recipe::Must => recipe!("must" in each language),
        Recipe::Dependencies => recipe!("dependencies" in each language),
        Recipe::Columns => recipe!("columns"),
        Recipe::Tables => recipe!("tables"),
        Recipe::Statements => recipe!("statements"),
        Recipe::Frozen => recipe!("frozen"),
    };
    let is_typescript = root.join("package.json").exists() && !root.join("Cargo.toml").exists();
    plan.files.push(Wanted::new(path, if is_typescript { typescript } else { rust }.replace("NAME", name)));
    plan.files.extend(folder.is_none().then(|| Wanted {
        content: with_folder(&config.content).unwrap_or_default(),
        lines: format!("lint-dirs = [\"{DEFAULT_FOLDER}\"]\n"),
        amend: Some(Box::new(with_folder)),
        ..config
    }));
    plan.advice += &format!(
        "Put your own decision and paths in it, then run `cargo ruling test --lint {name}` and `cargo ruling check --lint {name}`.\n"
    );
    Ok(())
}

fn with_folder(config: &str) -> Option<String> {
    let mut document: DocumentMut = config.parse().ok()?;
    document.entry("lint-dirs").or_insert(Array::new().into()).as_array_mut()?.push(DEFAULT_FOLDER);
    let text = document.to_string();
    Some(if config.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
}
