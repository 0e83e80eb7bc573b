//! `init`, the hook, and the ways to start the binary.

use crate::support::{COUNTER, Folder, Run, THREADS};

#[test]
fn cargo_and_a_shell_start_the_same_check() {
    let folder = Folder::with(&[("m/2.sql", COUNTER)]);
    let plain = folder.run("check").out;
    for arguments in ["", "ruling", "ruling check", "ruling check ."] {
        let run = folder.run(arguments);
        assert_eq!((run.code, &run.out), (1, &plain), "{arguments}");
    }
    folder.run("completions bash").says(0, &["cargo-ruling", "--staged"]);
}

#[test]
fn the_root_is_the_nearest_configured_folder_or_else_the_top_level() {
    let folder = Folder::committed(&[("m/2.sql", COUNTER), ("app/src/lib.rs", "")]);
    let from_below = || Run::of(folder.ruling("").current_dir(folder.path("app/src"))).code;
    assert_eq!(from_below(), 1);
    folder.write("app/ruling.toml", "");
    assert_eq!(from_below(), 0);
}

#[test]
fn the_hook_refuses_a_commit_and_then_accepts_it() {
    let folder = Folder::committed(&[("it's/m/1.sql", THREADS)]);
    folder.git("config core.hooksPath .githooks").run("init it's --hook").says(0, &[".githooks/pre-commit"]);
    folder.write("it's/m/1.sql", format!("{THREADS}{COUNTER}"));
    for commit in ["commit -a -m x", "commit -m x it's/m/1.sql"] {
        folder.try_git(commit).says(1, &["agent_turns"]);
    }
    folder.write("it's/m/1.sql", format!("{THREADS}-- nothing\n")).try_git("commit -a -m x").says(0, &["0 errors"]);
}

#[test]
fn the_hook_works_in_a_linked_work_tree() {
    let folder = Folder::committed(&[("app/m/1.sql", THREADS)]);
    folder.git("worktree add -q linked").run("init linked/app --hook").says(0, &["hooks/pre-commit"]);
    folder.write("linked/app/m/2.sql", COUNTER).git("-C linked add -A");
    folder.try_git("-C linked commit -m x").says(1, &["m/2.sql"]);
    folder.write("linked/app/m/2.sql", "").try_git("-C linked commit -a -m x").says(0, &["0 errors"]);
}

#[test]
fn init_overwrites_nothing_and_can_run_twice() {
    let folder = Folder::committed(&[("ruling.toml", "# mine"), (".gitlab-ci.yml", "build: {}")]);
    folder.write(".git/hooks/pre-commit", "#!/bin/sh\nmake lint");
    folder.run("init --hook --ci gitlab").says(0, &["cargo-ruling check --staged", "codequality:"]);
    assert_eq!(
        ["ruling.toml", ".gitlab-ci.yml", ".git/hooks/pre-commit"].map(|file| folder.read(file)),
        ["# mine", "build: {}", "#!/bin/sh\nmake lint"]
    );

    let fresh = Folder::committed(&[("src/lib.rs", "")]);
    fresh.run("init --hook --ci github").says(0, &["Wrote ruling.toml", "Wrote .github/workflows/ruling.yml"]);
    assert_eq!(fresh.run("init --hook --ci github").out.matches("is there already.").count(), 3);
    fresh.run("check --deny-warnings").says(0, &[]);
}

#[test]
fn each_root_gets_a_job_that_needs_no_other_file_or_setting() {
    let folder = Folder::committed(&[("apps/web/a.ts", ""), ("api/a.rs", "")]);
    let advice = if env!("CARGO_PKG_REPOSITORY").is_empty() { "replace URL-OF-" } else { "Wrote" };
    folder.run("init apps/web --ci github").says(0, &["Wrote .github/workflows/ruling-apps-web.yml", advice]);
    folder.run("init apps/web --ci gitlab").says(0, &["Wrote .gitlab-ci.yml", advice]);
    folder.run("init api --ci gitlab").says(0, &[" ruling-api: ", "codequality: ruling-api-code-quality.json"]);

    let (github, gitlab) = (folder.read(".github/workflows/ruling-apps-web.yml"), folder.read(".gitlab-ci.yml"));
    for part in ["name: ruling-apps-web\n", "\n  ruling-apps-web:\n", "\n  merge_group:\n", "\n          set -eu\n"] {
        assert!(github.contains(part), "{part} in {github}");
    }
    assert!(gitlab.starts_with("ruling-apps-web:\n") && gitlab.contains("\n        set -eu\n"), "{gitlab}");
    for job in [github, gitlab] {
        assert!(job.contains(concat!("RULING_REF: \"v", env!("CARGO_PKG_VERSION"))), "{job}");
        assert!(job.contains("PROJECT: \"./apps/web\""), "{job}");
        for part in ["JOB_NAME", "SOURCE_URL", "RUST_VERSION", "INSTALL_SCRIPT", "vars.", "base.sha"] {
            assert!(!job.contains(part), "{part} in {job}");
        }
    }
}

#[test]
fn under_the_pre_commit_framework_nothing_passes_vacuously() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    folder.write("m/2.sql", COUNTER).commit();
    assert_eq!(folder.run("hook").code, 1, "with nothing staged, everything is judged");
    let pushed = |from| Run::of(folder.ruling("hook").env("PRE_COMMIT_FROM_REF", from)).code;
    assert_eq!((pushed("HEAD~1"), pushed("HEAD")), (1, 0));
    assert_eq!(folder.stage("notes.txt", "").run("hook").code, 0, "in a commit, only what is new");
}
