//! What goes with writing a lint of any kind. The verdicts of each kind are in `fixtures/cases/rules`.

use std::fs;

use crate::support::{COUNTER, Folder, LINT_DIRS, NONE, THREADS, guarded, in_repository};

const RECIPES: [&str; 9] =
    ["reach", "flow", "use", "must", "columns", "tables", "statements", "dependencies", "frozen"];
const FROZEN: &str = "[frozen]\nfiles = ['migrations/**']";
const NO_FILES: &str = "[reach]\nfrom = ['./src']\nto = ['std::fs']\nnoun = 'I/O call'";

#[test]
fn every_recipe_works_in_each_language() {
    for manifest in [("Cargo.toml", "package.name = 'app'"), ("package.json", "{}")] {
        let folder = Folder::with(&[manifest, ("ruling.toml", "# Ours.\r\nowners = ['@a']\r\n")]);
        for recipe in RECIPES {
            folder.run(&format!("init --lint my-{recipe} --from {recipe}")).says(0, &["Wrote lints/my-"]);
            folder.run(&format!("test --lint my-{recipe}")).says(0, &["2 of 2 examples passed", "of 1 lint:"]);
        }
        assert_eq!(folder.read("ruling.toml"), "# Ours.\r\nowners = ['@a']\r\nlint-dirs = [\"lints\"]\r\n");
        assert_eq!(folder.read("lints/my-use.toml").contains("express"), manifest.0 == "package.json");
    }
}

#[test]
fn a_new_lint_takes_no_name_that_is_in_use_or_no_name() {
    let folder = Folder::with(&[("ruling.toml", "lint-dirs = ['rules']")]);
    folder.run("init --lint mine --from use").says(0, &["Wrote rules/mine.toml"]);
    folder.run("init --lint mine --from must").says(2, &["already a lint"]);
    folder.run("init --lint ../mine --from must").says(2, &["lower-case letters"]);
    assert!(folder.read("rules/mine.toml").contains("[use]"));
}

#[test]
fn the_rules_of_real_teams_pass_their_examples() {
    let teams = in_repository("fixtures/teams");
    let folder = Folder::with(&[("ruling.toml", LINT_DIRS)]);
    for file in walkdir::WalkDir::new(&teams)
        .into_iter()
        .flatten()
        .filter(|file| file.path().extension() == Some("toml".as_ref()))
    {
        folder.write(&format!("lints/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    folder.run("test").says(0, &["of 25 lints: 0 failed"]);
}

#[test]
fn one_lint_can_be_picked() {
    let folder = guarded(
        NO_FILES,
        &[("src/lib.rs", "fn load() { std::fs::read(\"a\"); }"), ("m/1.sql", &[THREADS, COUNTER].concat())],
    );
    assert_eq!(folder.findings("--lint own"), ["error own src/lib.rs:1"]);
    assert_eq!(folder.findings("--lint no-turn-counter"), ["error no-turn-counter m/1.sql:2"]);
    assert!(!folder.run("check --lint own").out.contains("model call"));
    folder.run("audit --lint own").says(0, &["`load`, rejected under own"]);
    folder.run("check --lint onw").says(2, &["unknown lint `onw`"]);
}

#[test]
fn a_function_and_its_call_are_both_shown_and_either_takes_a_mark() {
    let code = |mark: &str| {
        format!(
            "fn load() {{\n{}    {mark}\n    let text =\n        std::fs::read(\"a\");\n}}\n",
            "    step();\n".repeat(60)
        )
    };
    let folder = guarded(NO_FILES, &[("src/lib.rs", &code(""))]);
    folder.run("check").says(1, &["1 │ fn load()", "reaches an I/O call", "64 │ std::fs::read", "through this call"]);
    assert_eq!(folder.write("src/lib.rs", code("// ruling: allow(own) read once")).findings(""), NONE);
    folder.write(
        "src/lib.rs",
        code("// ruling: allow(own) read once").replace("\n}", "\n    std::fs::remove_file(\"a\");\n}"),
    );
    assert_eq!(folder.findings(""), ["error own src/lib.rs:1"]);
}

#[test]
fn a_failed_example_has_one_cause() {
    let rule =
        format!("{NO_FILES}\n[examples]\nrejected = ['''=== lib/a.rs ===\nfn load() {{ std::fs::read(\"a\"); }}''']");
    guarded(&rule, &[])
        .run("test --lint own")
        .says(1, &["should be rejected, but nothing in it matches `./src` of `from`"]);
}

#[test]
fn a_frozen_file_is_never_edited_renamed_or_deleted() {
    let start = || guarded(FROZEN, &[("migrations/1.sql", &format!("{THREADS}{THREADS}")), ("notes.sql", THREADS)]);
    for flags in ["--staged", "--since main"] {
        let edited = format!("{THREADS}-- tidy\n{THREADS}");
        assert_eq!(start().stage("migrations/1.sql", &edited).findings(flags), ["error own migrations/1.sql:2"]);
        assert_eq!(
            start().git("mv migrations/1.sql migrations/2.sql").findings(flags),
            ["error own migrations/1.sql:1"]
        );
        assert_eq!(start().git("rm -q migrations/1.sql").findings(flags)[0].split(' ').next(), Some("error"));
        assert_eq!(start().stage("migrations/2.sql", THREADS).stage("notes.sql", &edited).findings(flags), NONE);
    }
    start().run("check").says(0, &["Skipped own"]);
}

#[test]
fn only_an_entry_permits_a_change_of_a_frozen_file() {
    let folder = guarded(FROZEN, &[("migrations/1.sql", THREADS)]);
    folder.stage("migrations/1.sql", &format!("-- ruling: allow(own) a typo\n{THREADS}"));
    folder.run("check --staged").says(1, &["only an entry under `[[allow]]`", "is frozen"]);
    folder.stage("migrations/1.sql", &THREADS.to_lowercase());
    folder.stage(
        "ruling.toml",
        &format!("{LINT_DIRS}[[allow]]\nlint = 'own'\nitem = 'migrations/1.sql'\nreason = 'never applied'"),
    );
    folder.run("check --staged").says(0, &["adds an exception: allow entry"]);
}

#[test]
fn a_path_may_name_a_dependency_by_its_alias() {
    let manifest =
        "package.name = 'app'\ndependencies.lsp-types = { package = 'gen-lsp-types' }\ndependencies.url = '2'";
    for name in ["lsp_types", "gen_lsp_types"] {
        let code = "pub fn a(_: lsp_types::Hover) {}\npub fn b(_: url::Url) {}";
        let folder = guarded(&format!("[use]\nof = ['{name}']"), &[("Cargo.toml", manifest), ("src/lib.rs", code)]);
        assert_eq!(folder.findings(""), ["error own src/lib.rs:1"]);
    }
}

#[test]
fn an_audit_counts_many_clean_sites_by_folder() {
    let code: String = (0..50).map(|index| format!("fn step{index}() {{}}\n")).collect();
    let folder = guarded(NO_FILES, &[("src/lib.rs", &(code + "fn load() { std::fs::read(\"a\"); }"))]);
    folder.run("audit").says(0, &["Sites (51) src/lib.rs:51:4: `load`, rejected under own src/: 50 clean under own"]);
    folder.run("audit --all").says(0, &["`step49`, clean under own"]);
}
