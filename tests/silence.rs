//! The quiet ways around the guard, each beside a change that is innocent.

use crate::support::{ASKING, COUNTER, Folder, LINT_DIRS, NONE, THREADS, guarded, lint};

const NO_DATABASE: &str = "[reach]\nfrom = ['crate::domain']\nto = ['sqlx::query']";
const PACKAGE: (&str, &str) = ("Cargo.toml", "package.name = 'app'\ndependencies.sqlx = '1'");
const ROOT: (&str, &str) = ("src/lib.rs", "pub mod domain;\npub fn load() { sqlx::query(\"SELECT 1\"); }\n");

fn price(body: &str) -> String {
    format!("pub fn price() {{ {body} }}\n")
}

fn with_accepted_query() -> Folder {
    guarded(NO_DATABASE, &[PACKAGE, ROOT, ("src/domain.rs", &price("sqlx::query(\"SELECT 1\");"))])
}

#[test]
fn an_accepted_function_gains_no_call() {
    let folder = with_accepted_query();
    folder.run("baseline").says(0, &["Recorded 1 finding"]);
    folder.commit().stage("src/domain.rs", &price("sqlx::query(\"SELECT 1\"); sqlx::query(\"DELETE FROM users\");"));
    for flags in ["", "--staged", "--since main"] {
        folder.run(&format!("check {flags}")).says(1, &["it has gained `query` since it was accepted"]);
        assert_eq!(folder.findings(flags), ["error own src/domain.rs:1"]);
    }
    for innocent in ["let rate = 2; sqlx::query(\"SELECT 2\");", "crate::load();"] {
        folder.stage("src/domain.rs", &price(innocent));
        assert_eq!([folder.findings(""), folder.findings("--staged")], [NONE; 2]);
    }
}

#[test]
fn an_accepted_log_line_gains_no_secret_and_an_accepted_table_no_counter() {
    let log = |more: &str| {
        format!("fn log(email: &str, password: &str, id: u8) {{ println!(\"{{}} {{}}\", email, {more}); }}")
    };
    let folder =
        guarded("[flow]\nfrom-values = ['*::email', '*::password']\ninto = ['println!']", &[("src/lib.rs", &log("1"))]);
    assert_eq!(folder.stage("src/lib.rs", &log("id")).findings("--staged"), NONE);
    assert_eq!(folder.stage("src/lib.rs", &log("password")).findings("--staged"), ["error own src/lib.rs:1"]);

    let folder = Folder::committed(&[("m/1.sql", "CREATE TABLE turn_policy (id int);")]);
    assert_eq!(folder.stage("m/2.sql", "ALTER TABLE turn_policy ADD note text;").findings("--staged"), NONE);
    folder
        .stage("m/2.sql", "ALTER TABLE turn_policy ADD agent_turns int;")
        .run("check --staged")
        .says(1, &["gained `agent_turns`"]);
}

#[test]
fn unread_text_gains_no_counter() {
    let text = |more: &str| format!("SELECT 'never closed; CREATE TABLE threads ({more} turn_id int);\n");
    let folder = Folder::committed(&[("m/1.sql", &text(""))]);
    folder.run("baseline").says(0, &["Recorded"]);
    folder.commit();
    for flags in ["", "--staged"] {
        assert_eq!(folder.stage("m/1.sql", &text("title text,")).findings(flags), NONE);
        assert_eq!(folder.stage("m/1.sql", &text("agent_turns int,")).findings(flags), ["error unread m/1.sql:1"]);
    }
}

#[test]
fn a_baseline_of_version_1_covers_what_it_did_until_it_is_written_again() {
    let folder = with_accepted_query();
    let two = price("sqlx::query(\"a\"); sqlx::query(\"b\");");
    folder.write(
        "ruling-baseline.json",
        r#"{"version": 1, "findings": [{"lint":"own","item":"price","file":"src/domain.rs"}]}"#,
    );
    assert_eq!(folder.write("src/domain.rs", &two).findings(""), NONE);
    folder.run("baseline").says(0, &["Recorded 1 finding"]);
    assert!(folder.read("ruling-baseline.json").contains(r#""covers":{"query":2}"#));
    assert_eq!(folder.findings(""), NONE);
    assert_eq!(
        folder.write("src/domain.rs", two.replace('}', "sqlx::query(\"c\"); }")).findings(""),
        ["error own src/domain.rs:1"]
    );
}

#[test]
fn a_baseline_keeps_the_entries_of_a_lint_that_is_off() {
    let folder = with_accepted_query();
    folder.run("baseline");
    let recorded = folder.read("ruling-baseline.json");
    folder.write("ruling.toml", format!("{LINT_DIRS}levels.own = 'off'")).run("baseline").says(0, &["kept 1 more"]);
    assert_eq!(folder.read("ruling-baseline.json"), recorded);
    folder
        .write("ruling.toml", LINT_DIRS)
        .write("src/domain.rs", price(""))
        .run("baseline")
        .says(0, &["Recorded 0 findings in"]);
}

#[test]
fn a_rename_that_switches_a_lint_off_fails_unless_the_lint_follows() {
    let folder = guarded(NO_DATABASE, &[PACKAGE, ROOT, ("src/domain.rs", &price(""))]);
    folder.git("mv src/domain.rs src/model.rs").stage("src/lib.rs", &ROOT.1.replace("domain", "model"));
    folder.run("check --staged").says(1, &["`crate::domain` matches no code, so this change switches a guard off"]);
    assert_eq!(folder.findings(""), ["warning unmatched-path lints/own.toml:10"]);
    assert_eq!(
        folder.stage("lints/own.toml", &lint("own", &NO_DATABASE.replace("domain", "model"))).findings("--staged"),
        NONE
    );
    folder.commit().git("mv lints rules").run("check --staged").says(1, &["`lints` matches no lint file"]);
}

#[test]
fn dropping_a_forbidden_library_is_no_error() {
    let folder = guarded(NO_DATABASE, &[PACKAGE, ("src/lib.rs", "pub mod domain;"), ("src/domain.rs", &price(""))]);
    folder
        .stage("Cargo.toml", "package.name = 'app'")
        .run("check --staged")
        .says(0, &["`sqlx::query` matches no function"]);
}

#[test]
fn a_failing_example_is_a_warning_and_an_error_of_the_change_that_breaks_it() {
    let rule = |column: &str| {
        format!(
            "[lists]\nspared = []\n[[schema.columns]]\nname = ['card', '!@spared']\n[examples]\nrejected = ['CREATE TABLE a ({column} text);']"
        )
    };
    let folder = guarded(&rule("card_no"), &[("m/1.sql", THREADS)]);
    assert_eq!(
        folder.stage("ruling.toml", &format!("{LINT_DIRS}extend.own.spared = ['token']")).findings("--staged"),
        NONE
    );
    folder.stage("ruling.toml", &format!("{LINT_DIRS}extend.own.spared = ['no']"));
    assert_eq!(folder.findings("--staged"), ["error dead-lint lints/own.toml:14"]);
    folder.stage("ruling.toml", LINT_DIRS).stage("lints/own.toml", &lint("own", &rule("pan")));
    assert_eq!([folder.findings(""), folder.findings("--staged")], [["warning dead-lint lints/own.toml:14"]; 2]);
}

#[test]
fn an_entry_that_can_never_match_is_a_warning() {
    let files = [("src/lib.rs", "fn a() {}"), ("m/1.sql", THREADS)];
    for (rule, dead, alive, lint) in [
        ("[[schema.columns]]\nname = ['card token', 'X']", "!token", "!hash", "dead-lint"),
        ("[reach]\nfrom = ['crate']\nto = ['std::X::exit']", "proces", "process", "unmatched-path"),
    ] {
        guarded(&rule.replace('X', dead), &files).run("check").says(0, &[&format!("warning[{lint}]")]);
        assert_eq!(guarded(&rule.replace('X', alive), &files).findings(""), NONE);
    }
}

#[test]
fn a_lints_folder_that_is_not_named_is_a_warning() {
    let folder = Folder::with(&[("m/1.sql", THREADS), ("lints/clippy.toml", "name = 'theirs'")]);
    assert_eq!(folder.findings(""), NONE);
    assert_eq!(
        folder.write("lints/own.toml", lint("own", NO_DATABASE)).findings(""),
        ["warning dead-lint lints/own.toml:1"]
    );
}

#[test]
fn what_product_code_declares_is_no_test_code() {
    let counter = [THREADS, COUNTER].concat();
    for (declaration, file, text) in [
        ("pub mod fixtures;", "src/fixtures/mod.rs", ASKING),
        ("pub mod tests;", "src/tests/mod.rs", ASKING),
        ("mod fixtures { mod ideas; }", "src/fixtures/ideas.rs", ASKING),
        ("#[path = \"../tests/ideas.rs\"] mod ideas;", "tests/ideas.rs", ASKING),
        ("include!(\"../tests/ideas.rs\");", "tests/ideas.rs", ASKING),
        ("fn run() { sqlx::migrate!(\"tests/migrations\"); }", "tests/migrations/1.sql", &counter),
    ] {
        let folder = Folder::with(&[PACKAGE, ("src/lib.rs", declaration), (file, text)]);
        folder.run("check").says(1, &[file, "1 error"]);
        assert_eq!(
            folder.write("src/lib.rs", format!("#[cfg(test)]\n{declaration}")).findings(""),
            NONE,
            "{declaration}"
        );
    }
    let manifest = |list: &str| format!("package.name = 'app'\n{list}.ideas.path = 'fixtures/ideas'");
    let folder = Folder::with(&[
        ROOT,
        ("fixtures/ideas/Cargo.toml", "package.name = 'ideas'"),
        ("fixtures/ideas/src/lib.rs", ASKING),
    ]);
    assert_eq!(folder.write("Cargo.toml", manifest("dependencies")).findings("").len(), 1);
    assert_eq!(folder.write("Cargo.toml", manifest("dev-dependencies")).findings(""), NONE);
}

#[test]
fn a_move_to_where_nothing_is_read_is_said() {
    let start = || Folder::committed(&[("migrations/1.sql", THREADS), ("tests/a.rs", ""), ("db/a.rs", "")]);
    start()
        .git("mv migrations tests/")
        .run("check --staged")
        .says(0, &["moves `migrations/1.sql` to `tests/migrations/1.sql`"]);
    assert_eq!(start().git("mv migrations db/").findings("--staged"), NONE);
}

#[test]
fn a_submodule_is_said_when_it_changes_or_is_absent() {
    let link = |digit: &str| format!("update-index --add --cacheinfo 160000,{},vendor/ui", digit.repeat(40));
    let folder = Folder::committed(&[("m/1.sql", THREADS), (".gitmodules", "[submodule \"ui\"]\npath = vendor/ui\n")]);
    folder.git(&link("1")).git("commit -q -m link");
    assert_eq!(folder.findings("--staged"), NONE);
    folder.run("check").says(0, &["a submodule that is not checked out", "vendor/ui"]);
    assert_eq!(folder.git(&link("2")).findings("--staged"), ["warning unread vendor/ui:1"]);
}

#[cfg(unix)]
#[test]
fn a_folder_of_migrations_that_cannot_be_read_is_an_error() {
    let elsewhere = Folder::with(&[("1.sql", THREADS)]);
    for (name, finding) in [("migrations", "error unread migrations:1"), ("assets", "warning unread assets:1")] {
        let folder = Folder::with(&[ROOT]);
        std::os::unix::fs::symlink(elsewhere.path(""), folder.path(name)).unwrap();
        assert_eq!(folder.findings(""), [finding]);
    }
}

#[test]
fn with_exceptions_landing_first_no_change_permits_itself() {
    const STRICT: &str = "exceptions-land-first = true\n";
    let allow = "[[allow]]\nlint = 'no-turn-counter'\nitem = 'threads.agent_turns'\nreason = 'moves'";
    let loosenings =
        ["exclude = ['m/2.sql']", "levels.no-turn-counter = 'warn'", "levels.no-turn-counter = 'off'", allow];
    for loosening in loosenings {
        for (setting, code) in [("", 0), (STRICT, 1)] {
            let folder = Folder::committed(&[("m/1.sql", THREADS), ("ruling.toml", setting)]);
            folder
                .stage("m/2.sql", COUNTER)
                .stage("ruling.toml", loosening)
                .run("check --staged")
                .says(code, &["adds an exception"]);
        }
        let folder = Folder::committed(&[("m/1.sql", THREADS), ("ruling.toml", STRICT)]);
        folder
            .stage("ruling.toml", &format!("{STRICT}{loosening}"))
            .run("check --staged")
            .says(0, &["adds an exception"]);
        folder.commit().stage("m/2.sql", COUNTER).run("check --staged").says(0, &["0 errors"]);
    }
    let folder = Folder::committed(&[("m/1.sql", THREADS), ("ruling.toml", STRICT)]);
    folder.git("rm -q ruling.toml").run("check --staged").says(0, &["removal of all settings"]);
}

#[test]
fn a_worktree_inside_the_project_is_no_part_of_it() {
    let folder = Folder::committed(&[("src/lib.rs", ASKING)]);
    assert_eq!(folder.git("worktree add -q other").findings(""), ["error no-agent-placeholder src/lib.rs:1"]);
    assert_eq!(folder.findings("other"), ["error no-agent-placeholder src/lib.rs:1"]);
    assert_eq!(folder.write("copy/lib.rs", ASKING).findings("").len(), 2);
}
