//! The hook under other tools than git alone, and during a merge or a push.

use crate::support::{COUNTER, Folder, NONE, Run, THREADS};

#[test]
fn each_manager_gets_an_entry_in_its_own_file_once() {
    let entry = "run: \"cargo-ruling check --staged\"\n";
    for (file, old, new, install) in [
        (
            ".husky/pre-commit",
            "# Ours.\nexec npm test\n",
            "# Ours.\ncargo-ruling check --staged || exit\nexec npm test\n".to_owned(),
            "npx husky",
        ),
        (
            "lefthook.yml",
            "# Ours.\n",
            format!("# Ours.\n\npre-commit:\n  commands:\n    cargo-ruling:\n      {entry}"),
            "lefthook install",
        ),
        (
            "lefthook.yml",
            "pre-push:\n  commands: {}\npre-commit:\n    commands:\n        a:\n            run: b\n",
            format!(
                "pre-push:\n  commands: {{}}\npre-commit:\n    commands:\n        cargo-ruling:\n          {entry}        a:\n            run: b\n"
            ),
            "lefthook install",
        ),
    ] {
        let folder = Folder::committed(&[(file, old)]);
        folder.run("init --hook").says(0, &[&format!("Added to {file}"), install]);
        folder.run("init --hook").says(0, &[&format!("{file} is there already")]);
        assert_eq!(folder.read(file), new);
        assert!(!folder.path(".git/hooks/pre-commit").exists());
    }
}

#[test]
fn the_list_of_pre_commit_gains_an_entry_unless_it_is_written_inline() {
    const FILE: &str = ".pre-commit-config.yaml";
    let folder = Folder::committed(&[(FILE, "repos: # ours\r\n- repo: meta\r\n"), ("app/a.sql", THREADS)]);
    folder.run("init --hook app").says(0, &["pre-commit install"]);
    let text = folder.read(FILE);
    assert!(
        text.starts_with("repos: # ours\r\n- repo: local\r\n") && text.ends_with("true\r\n- repo: meta\r\n"),
        "{text}"
    );
    assert!(text.contains("entry: \"cargo-ruling hook './app'\""), "{text}");
    folder.write(FILE, "repos: []\n").run("init --hook").says(0, &["left as it is", "- repo: local"]);
    assert_eq!(folder.read(FILE), "repos: []\n");
}

#[test]
fn a_merge_adds_only_what_neither_side_had() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    folder.git("checkout -q -b other").write("m/2.sql", COUNTER).commit();
    folder.git("checkout -q main").write("notes.txt", "a").commit().git("merge -q --no-commit --no-ff other");
    assert_eq!(folder.findings("--staged"), NONE);
    folder.stage("m/3.sql", &COUNTER.replace("agent_turns", "turn_count"));
    assert_eq!(folder.findings("--staged"), ["error no-turn-counter m/3.sql:1"]);
}

#[test]
fn a_push_is_judged_by_what_is_pushed() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    folder.git("checkout -q -b bad").write("m/2.sql", COUNTER).commit();
    let push = |to| Run::of(folder.ruling("hook").env("PRE_COMMIT_FROM_REF", "main").env("PRE_COMMIT_TO_REF", to));
    push("main").says(0, &["0 errors"]);
    folder.git("checkout -q main");
    push("bad").says(1, &["agent_turns"]);
}
