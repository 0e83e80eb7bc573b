//! The pre-commit hook: git's own, or an entry for the tool that manages a project's hooks.

use std::fs;
use std::path::{Path, PathBuf};

use ruling_core::UsageError;

use super::{Plan, Wanted};
use crate::trees::Repository;

const PRE_COMMIT_FILES: [&str; 2] = [".pre-commit-config.yaml", ".pre-commit-config.yml"];
const LEFTHOOK_FILES: [&str; 6] = [
    "lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yml",
    ".lefthook.yaml",
    ".config/lefthook.yml",
    ".config/lefthook.yaml",
];
const LEFTHOOK_TOML_FILES: [&str; 3] = ["lefthook.toml", ".lefthook.toml", ".config/lefthook.toml"];

pub fn plan(root: &Path, plan: &mut Plan) -> Result<(), UsageError> {
    let repository = Repository::around(root)?;
    let (top, hooks) = (&repository.top, repository.hooks_folder()?);
    let first_of = |names: &[&str]| names.iter().map(|name| top.join(name)).find(|path| path.exists());
    let folder = Some(&repository.prefix).filter(|folder| !folder.is_empty());
    let argument = folder.map(|folder| format!(" {}", quoted(&format!("./{folder}")))).unwrap_or_default();
    let name = folder.map_or("cargo-ruling".to_owned(), |folder| format!("cargo-ruling-{}", super::job::slug(folder)));
    let program = program(top, root);
    let check = format!("{program} check --staged{argument}");

    // husky points git at `.husky/_`, whose scripts run those of the folder above.
    let of_husky =
        hooks.parent().filter(|_| hooks.ends_with("_")).map(Path::to_owned).or_else(|| first_of(&[".husky"]));
    let (file, is_installed, install) = if let Some(folder) = of_husky {
        let is_installed = hooks.starts_with(&folder);
        let script = script(folder, &check);
        (Wanted { amend: Some(Box::new(first_in_script(script.lines.clone()))), ..script }, is_installed, "npx husky")
    } else if let Some(path) = first_of(&PRE_COMMIT_FILES) {
        let entry = pre_commit_entry(path, &name, &format!("{program} hook{argument}"));
        (entry, runs(&hooks, "pre-commit.com"), "pre-commit install")
    } else if let Some(path) = first_of(&LEFTHOOK_FILES) {
        (lefthook_entry(path, &name, &check), runs(&hooks, "lefthook"), "lefthook install")
    } else if let Some(path) = first_of(&LEFTHOOK_TOML_FILES) {
        let table = format!("[pre-commit.commands.{name}]\nrun = {}\n", serde_json::json!(check));
        let entry = Wanted::new(path, table.clone());
        let amend = move |old: &str| {
            Some(format!("{old}\n{table}")).filter(|new| new.parse::<toml_edit::DocumentMut>().is_ok())
        };
        (Wanted { amend: Some(Box::new(amend)), ..entry }, runs(&hooks, "lefthook"), "lefthook install")
    } else {
        (Wanted { mode: 0o777, ..script(hooks, &check) }, true, "")
    };
    plan.files.push(file);
    plan.advice.extend((!is_installed).then(|| format!("git does not run it yet: run `{install}`.\n")));
    Ok(())
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A package manager puts a project's own tools in a folder that is not on the PATH of a commit.
fn program(top: &Path, root: &Path) -> String {
    let folders = root.ancestors().take_while(|folder| folder.starts_with(top));
    let tools = [
        "node_modules/.bin/cargo-ruling",
        ".venv/bin/cargo-ruling",
        "venv/bin/cargo-ruling",
        ".venv/Scripts/cargo-ruling.exe",
    ];
    let own = folders.flat_map(|folder| tools.map(|tool| folder.join(tool))).find(|path| path.exists());
    match own.as_deref().and_then(|path| path.strip_prefix(top).ok()?.to_str()).map(|path| path.replace('\\', "/")) {
        Some(path) if tools.contains(&path.as_str()) => path,
        Some(path) => quoted(&format!("./{path}")),
        None => "cargo-ruling".to_owned(),
    }
}

/// Whether the hook that git runs is that tool's.
fn runs(hooks: &Path, tool: &str) -> bool {
    fs::read_to_string(hooks.join("pre-commit")).is_ok_and(|script| script.contains(tool))
}

fn script(folder: PathBuf, check: &str) -> Wanted {
    let lines = format!("{check} || exit\n");
    let content = format!("#!/bin/sh\n# Refuses a commit that breaks a written decision.\n{lines}");
    Wanted { lines, ..Wanted::new(folder.join("pre-commit"), content) }
}

/// A later line may never run, since a script may `exit` or `exec`.
fn first_in_script(line: String) -> impl Fn(&str) -> Option<String> {
    move |old| {
        let opening = old.split_inclusive('\n').take_while(|one| one.starts_with(['#', '.']) && one.ends_with('\n'));
        let (before, after) = old.split_at(opening.take_while(|one| !one.starts_with("./")).map(str::len).sum());
        Some(format!("{before}{line}{after}"))
    }
}

fn pre_commit_entry(path: PathBuf, name: &str, command: &str) -> Wanted {
    let entry = include_str!("../../../templates/pre-commit.yml").replace("NAME", name);
    let entry = entry.replace("COMMAND", &serde_json::json!(command).to_string());
    let wanted = Wanted::new(path, entry.clone());
    Wanted { amend: Some(Box::new(move |old| under(old, &["repos:"], &entry))), ..wanted }
}

fn lefthook_entry(path: PathBuf, name: &str, check: &str) -> Wanted {
    let command = format!("{name}:\n  run: {}\n", serde_json::json!(check));
    let commands = format!("commands:\n{}", textwrap::indent(&command, "  "));
    let hook = format!("pre-commit:\n{}", textwrap::indent(&commands, "  "));
    let wanted = Wanted::new(path, hook.clone());
    let amend = move |old: &str| {
        let is_new =
            !old.lines().any(|line| line.trim_start_matches(['"', '\'', '\u{feff}']).starts_with("pre-commit"));
        under(old, &["pre-commit:", "commands:"], &command)
            .or_else(|| under(old, &["pre-commit:"], &commands))
            .or_else(|| is_new.then(|| format!("{old}\n{hook}")))
    };
    Wanted { amend: Some(Box::new(amend)), ..wanted }
}

/// YAML with an entry first under some nested keys, each of which stands alone on its line. Comments stay as they are.
fn under(yaml: &str, keys: &[&str], entry: &str) -> Option<String> {
    let mut lines: Vec<_> = yaml.split_inclusive('\n').collect();
    let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let code = |line: &str| line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim().to_owned();
    let (mut next, mut indent) = (0, 0);
    for key in keys {
        let block = lines[next..].iter().take_while(|line| code(line).is_empty() || depth(line) >= indent);
        next += 1 + block.into_iter().position(|line| depth(line) == indent && code(line) == *key)?;
        let first = lines[next..].iter().find(|line| !code(line).is_empty());
        indent =
            first.filter(|line| depth(line) > indent || line.starts_with('-')).map_or(indent + 2, |line| depth(line));
    }
    let ending = ["\r\n", "\n"].into_iter().find(|ending| lines[next - 1].ends_with(ending))?;
    let entry = textwrap::indent(entry, &" ".repeat(indent)).replace('\n', ending);
    lines.insert(next, &entry);
    Some(lines.concat())
}
