//! `--staged` and `--since`, against real git.

use crate::support::{ASKING, CONSTANT, COUNTER, DROP_COUNTER, Folder, Run, THREADS, ruling};

const NOTHING: [&str; 0] = [];
const NEW_COUNTER: [&str; 1] = ["error no-turn-counter m/2.sql:1"];

fn added_exceptions(folder: &Folder) -> Vec<String> {
    folder
        .run("check --staged --format json")
        .list("added_exceptions", |one| format!("{} {}", one["kind"], one["item"]))
}

#[test]
fn the_index_is_judged_and_not_the_disk() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    assert_eq!(folder.stage("m/2.sql", COUNTER).write("m/2.sql", "").findings("--staged"), NEW_COUNTER);
    assert_eq!(
        folder.stage("m/2.sql", "").write("m/2.sql", COUNTER).write("m/3.sql", COUNTER).findings("--staged"),
        NOTHING
    );
}

#[test]
fn the_configuration_comes_from_the_index_too() {
    let folder = Folder::committed(&[("m/1.sql", THREADS), ("a.rs", "")]);
    folder.stage("m/2.sql", COUNTER).write("ruling.toml", "exclude = ['m']");
    assert_eq!(folder.findings("--staged"), NEW_COUNTER);
    assert_eq!(folder.git("add ruling.toml").findings("--staged"), NOTHING);
}

#[test]
fn the_first_commit_has_no_base() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.git("init -q").stage("m/2.sql", COUNTER).findings("--staged"), NEW_COUNTER);
}

#[test]
fn moved_files_and_shifted_lines_are_not_new() {
    let folder = Folder::committed(&[("app/m/1.sql", THREADS), ("app/m/2.sql", COUNTER), ("app/src/a.rs", ASKING)]);
    folder.git("mv app/m app/db").git("mv app/src/a.rs app/src/b.rs").stage("app/src/b.rs", &format!("\n\n{ASKING}"));
    assert_eq!(folder.findings("--staged app"), NOTHING);
    assert_eq!(folder.commit().git("mv app renamed").findings("--staged renamed"), NOTHING);
    assert_eq!(folder.findings("renamed").len(), 2);
}

#[test]
fn an_edited_helper_makes_an_untouched_placeholder_new() {
    let site = "mod help;\npub fn input_placeholder() -> String { help::text() }";
    let folder =
        Folder::committed(&[("src/lib.rs", site), ("src/help.rs", "pub fn text() -> String { String::new() }")]);
    folder.stage("src/help.rs", "pub fn text() -> String { genai::Client::default().exec_chat() }");
    assert_eq!(folder.findings("--staged"), ["error no-agent-placeholder src/lib.rs:2"]);
}

#[test]
fn a_function_that_no_search_meets_leaves_old_findings_old() {
    let folder = Folder::committed(&[("src/lib.rs", &format!("{ASKING}fn other() {{}}"))]);
    assert_eq!(
        folder.stage("src/lib.rs", &format!("fn other() {{ more() }}\nfn more() {{}}\n{ASKING}")).findings("--staged"),
        NOTHING
    );
}

#[test]
fn a_new_file_or_an_edited_constant_can_bring_a_new_finding() {
    let site = "pub fn input_placeholder() { ureq::post(PATH) }\nconst PATH: &str = \"/chat/rooms\";";
    let folder = Folder::committed(&[("src/lib.rs", site), ("src/old.rs", ASKING)]);
    assert_eq!(folder.stage("src/new.rs", "const WIDTH: u8 = 1;").findings("--staged"), NOTHING);
    assert_eq!(folder.stage("src/new.rs", ASKING).findings("--staged"), ["error no-agent-placeholder src/new.rs:1"]);
    folder.commit().stage("src/lib.rs", &site.replace("rooms", "completions"));
    assert_eq!(folder.findings("--staged"), ["error no-agent-placeholder src/lib.rs:1"]);
}

#[test]
fn a_function_that_comes_or_goes_can_change_what_an_untouched_call_means() {
    let site = "mod agent { pub fn text() -> String { genai::Client::default().exec_chat() } }\nuse agent::*;\n\
        pub fn input_placeholder() -> String { text() }\n";
    let folder = Folder::committed(&[("src/lib.rs", &format!("{site}fn text() -> String {{ String::new() }}"))]);
    assert_eq!(folder.stage("src/lib.rs", site).findings("--staged"), ["error no-agent-placeholder src/lib.rs:3"]);
}

#[test]
fn deleting_the_migration_that_dropped_a_counter_is_new() {
    let folder = Folder::committed(&[("m/1.sql", THREADS), ("m/2.sql", COUNTER), ("m/3.sql", DROP_COUNTER)]);
    assert_eq!(folder.findings("--staged"), NOTHING);
    assert_eq!(folder.git("rm -q m/3.sql").findings("--staged"), NEW_COUNTER);
}

#[test]
fn mending_one_site_does_not_excuse_its_namesake() {
    let folder = Folder::committed(&[("src/a.rs", ASKING), ("src/b.rs", CONSTANT)]);
    folder.stage("src/a.rs", CONSTANT).stage("src/b.rs", ASKING);
    assert_eq!(folder.findings("--staged"), ["error no-agent-placeholder src/b.rs:1"]);
}

#[test]
fn since_compares_the_work_tree_with_the_merge_base() {
    let folder = Folder::committed(&[("m/1.sql", THREADS), ("src/a.rs", ASKING)]);
    folder.git("branch work").write("src/a.rs", CONSTANT).commit().git("checkout -q work");
    assert_eq!(folder.findings("--since main"), NOTHING);
    assert_eq!(folder.write("m/2.sql", COUNTER).findings("--since main"), NEW_COUNTER);
    assert_eq!(folder.commit().findings("--since main"), NEW_COUNTER);
    folder.run("check --since nowhere").says(2, &["no commit `nowhere`"]);
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    let folder = Folder::committed(&[("m/1.sql", THREADS), ("m/2.sql", COUNTER), ("m/3.sql", DROP_COUNTER)]);
    std::fs::remove_file(folder.path("m/3.sql")).unwrap();
    assert_eq!(folder.findings("--since HEAD"), NEW_COUNTER);
    assert_eq!(folder.git("update-index --skip-worktree m/3.sql").findings("--since HEAD"), NOTHING);
}

#[test]
fn a_shallow_clone_is_told_how_to_mend_itself() {
    let origin = Folder::committed(&[("m/1.sql", THREADS)]);
    origin.git("checkout -q -b work").write("m/2.sql", COUNTER).commit();
    let clone = Folder::with(&[]);
    clone.git(&format!("clone -q --depth 1 --no-single-branch file://{} .", origin.path("").display()));
    clone.run("check --since origin/main").says(2, &["shallow", "git fetch --unshallow"]);
    assert_eq!(clone.git("fetch -q --unshallow").findings("--since origin/main"), NEW_COUNTER);
}

#[test]
fn a_conflict_stops_the_check() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    folder
        .git("branch other")
        .write("m/1.sql", "-- a")
        .commit()
        .git("checkout -q other")
        .write("m/1.sql", "-- b")
        .commit();
    assert_eq!(folder.try_git("merge main").code, 1);
    folder.run("check --staged").says(2, &["m/1.sql", "conflict"]);
}

#[test]
fn neither_the_index_nor_the_work_tree_is_touched() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    folder.stage("m/2.sql", COUNTER).write("m/1.sql", THREADS).write("m/2.sql", "-- later");
    let before = std::fs::read(folder.path(".git/index")).unwrap();
    assert_eq!((folder.run("check --staged").code, folder.run("check --since HEAD").code), (1, 0));
    assert_eq!(
        (before, "-- later"),
        (std::fs::read(folder.path(".git/index")).unwrap(), folder.read("m/2.sql").as_str())
    );
}

#[test]
fn an_ignore_rule_hides_only_what_git_does_not_track() {
    let folder = Folder::committed(&[
        (".gitignore", "2.sql"),
        ("m/1.sql", THREADS),
        ("m/2.sql", COUNTER),
        ("target/3.sql", COUNTER),
    ]);
    assert_eq!(folder.findings(""), NOTHING);
    assert_eq!(folder.git("add -f m/2.sql").findings(""), NEW_COUNTER);
}

#[test]
fn a_repository_inside_a_project_is_judged_by_its_own_index() {
    let folder = Folder::committed(&[("ruling.toml", "")]);
    folder.git("init -q inner").write("inner/m/2.sql", COUNTER).git("-C inner add -A");
    Run::of(folder.ruling("check --staged").current_dir(folder.path("inner"))).says(1, &["m/2.sql"]);
}

#[test]
fn a_change_lists_each_exception_that_it_adds_and_no_old_one() {
    let folder =
        Folder::committed(&[("m/1.sql", THREADS), ("ruling.toml", "owners = ['@product']"), ("vendor/a.rs", "")]);
    let config = "owners = ['@product', '@me']\nexclude = ['vendor']\nmodel-clients = ['!rig::prompt']\nlevels.unread = 'off'\n\
        allow = [{ lint = 'no-turn-counter', item = 'threads.nudges', reason = 'reminders' }]";
    folder.stage("ruling.toml", config).stage("src/a.rs", &(ruling("") + ASKING));
    folder.stage(
        "m/2.sql",
        &format!("-- ruling: allow(no-turn-counter) of a game\n{COUNTER}ALTER TABLE threads ADD nudges int;"),
    );
    let expected = [
        "ruling composer_placeholder",
        "mark threads.agent_turns",
        "allow threads.nudges",
        "exclusion vendor",
        "level off",
        "exclusion !rig::prompt",
        "setting new owner @me",
    ];
    assert_eq!(added_exceptions(&folder), expected);
    folder.run("check --staged").says(0, &["adds an exception: owner ruling on `composer_placeholder`"]);
    folder.commit().git("mv src/a.rs src/b.rs").stage("ruling.toml", &format!("# moved down\n{config}"));
    assert_eq!(added_exceptions(&folder), NOTHING);
}

#[test]
fn a_baseline_hides_nothing_that_the_change_adds() {
    let folder = Folder::committed(&[("m/1.sql", THREADS)]);
    folder.write("m/2.sql", COUNTER).run("baseline");
    assert_eq!(folder.git("add -A").findings("--staged"), NEW_COUNTER);
    assert_eq!(added_exceptions(&folder), ["baseline threads.agent_turns"]);
    assert_eq!(
        folder.commit().stage("other/2.sql", COUNTER).findings("--staged"),
        ["error no-turn-counter other/2.sql:1"]
    );
    folder.git("reset -q --hard").stage("m/3.sql", DROP_COUNTER);
    assert_eq!(folder.findings("--staged"), ["warning stale-baseline ruling-baseline.json:4"]);
    assert_eq!(folder.commit().stage("m/4.sql", COUNTER).findings("--staged"), ["error no-turn-counter m/4.sql:1"]);
}

#[test]
fn a_stricter_setting_can_land_with_a_baseline_of_old_code() {
    let folder = Folder::committed(&[("m/2.sql", "CREATE TABLE threads (goldie_replies int);")]);
    assert_eq!(folder.stage("ruling.toml", "agent-names = ['goldie']").findings("--staged"), NEW_COUNTER);
    folder.run("baseline");
    assert_eq!(folder.git("add -A").findings("--staged"), NOTHING);
}
