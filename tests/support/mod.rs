mod folder;

use std::path::{Path, PathBuf};

pub use folder::{Folder, Run};
use ruling_core::{Effort, Options, Report, Settings};
use ruling_source::MemoryTree;

pub const LINT_DIRS: &str = "lint-dirs = ['lints']\n";
pub const NONE: [&str; 0] = [];
pub const THREADS: &str = "CREATE TABLE threads (id integer PRIMARY KEY);\n";
pub const COUNTER: &str = "ALTER TABLE threads ADD COLUMN agent_turns integer;\n";
pub const DROP_COUNTER: &str = "ALTER TABLE threads DROP COLUMN agent_turns;\n";
pub const ASKING: &str = "pub fn composer_placeholder(client: &genai::Client) -> String { client.exec_chat() }\n";
pub const CONSTANT: &str = "pub fn composer_placeholder(client: &genai::Client) -> String { client.default_model() }\n";

pub const BUILT_IN: &[(&str, &str)] = &[
    ("a", include_str!("../../lints/no-turn-counter.toml")),
    ("b", include_str!("../../lints/no-agent-placeholder.toml")),
];

pub fn options() -> Options {
    Options::on(jiff::civil::date(2026, 12, 1))
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn ruling(more_keys: &str) -> String {
    format!(
        "#[owner_ruling(lint = \"no-agent-placeholder\", owner = \"@product\", date = \"2020-01-01\", reason = \"once\"{more_keys})]\n"
    )
}

/// Judges files in memory, with no process and no disk.
pub fn judge(files: &[(String, String)], effort: Effort) -> Report {
    let tree = MemoryTree::new(files.iter().cloned());
    let settings = Settings::load(&tree, BUILT_IN).unwrap();
    ruling_core::check(&tree, &settings, None, Options { effort, ..options() })
}

/// The files that give a project the lint `no-leak`.
pub fn flow_lint(from: &str, into: &str) -> Vec<(String, String)> {
    let lint = format!(
        "version = 1\nname = \"no-leak\"\n[decision]\ntitle = \"t\"\nrecord = \"ruling.toml\"\nwhy = \"w\"\nway-out = \"o\"
        [flow]\nfrom = [\"{from}\"]\ninto = [\"{into}\"]\nnoun = \"secret\"\n"
    );
    vec![("lints/no-leak.toml".to_owned(), lint), ("ruling.toml".to_owned(), "lint-dirs = [\"lints\"]\n".to_owned())]
}

/// A lint file for both languages, with no examples.
pub fn lint(name: &str, rule: &str) -> String {
    let decision = "title = 't'\nrecord = 'ruling.toml'\nwhy = 'w'\nway-out = 'o'";
    format!("version = 1\nname = '{name}'\nlanguages = ['rust', 'typescript']\n[decision]\n{decision}\n{rule}\n")
}

/// A repository whose one commit has these files, and a lint `own` with this rule.
pub fn guarded(rule: &str, files: &[(&str, &str)]) -> Folder {
    let own = lint("own", rule);
    Folder::committed(&[&[("ruling.toml", LINT_DIRS), ("lints/own.toml", own.as_str())], files].concat())
}
