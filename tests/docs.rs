//! What the docs show is what the tool does.

use std::fs;

use crate::support::{Folder, Run, in_repository};

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_repository(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("```")?.0.to_owned()))
        .collect()
}

#[test]
fn the_readme_shows_real_output() {
    let run = Run::of(Folder::with(&[]).ruling("check").arg(in_repository("fixtures/demo")));
    run.says(1, &["no-turn-counter", "no-agent-placeholder"]);
    assert!(run.out.contains(&blocks("README.md", "text")[0]), "{}", run.out);
}

#[test]
fn the_recipes_pass_their_own_examples() {
    let folder = Folder::with(&[("ruling.toml", "lint-dirs = ['lints']")]);
    for (index, recipe) in
        blocks("docs/writing-lints.md", "toml").iter().filter(|block| block.starts_with("version")).enumerate()
    {
        folder.write(&format!("lints/{index}.toml"), recipe);
    }
    let passed = ["no-card-numbers", "no-secret-in-logs"].map(|lint| format!("{lint}: 2 of 2 examples passed"));
    folder.run("test").says(0, &passed.each_ref().map(String::as_str));
}

#[test]
fn the_action_has_the_inputs_that_the_docs_list() {
    let [action, page] =
        ["action.yml", "docs/installing.md"].map(|file| fs::read_to_string(in_repository(file)).unwrap());
    for input in ["path", "since", "deny-warnings"] {
        assert!(action.contains(&format!("inputs.{input} ")) && page.contains(&format!("| `{input}` |")), "{input}");
    }
}

#[test]
fn the_json_schemas_are_those_of_the_types() {
    for (name, schema) in [("ruling", ruling_core::config_schema()), ("lint", ruling_core::lint_schema())] {
        let (path, text) = (in_repository(&format!("docs/json-schemas/{name}.schema.json")), format!("{schema:#}\n"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == text, "run the tests with UPDATE_SCHEMAS=1");
    }
}
