//! A project's own lints.

use crate::support::{Folder, ruling};

const REACH: &str = "[reach]\nfrom = ['crate::domain']\nto = ['std::fs']\n";
const DOMAIN: &str =
    "mod disk { pub fn load() { std::fs::read(\"a\"); } }\nmod domain { fn price() { crate::disk::load() } }";

/// The rule starts on line 4.
fn project(rule: &str, source: &str) -> Folder {
    let lint = format!(
        "version = 1\nname = 'mine'\ndecision = {{ title = 'T', record = 'R', why = 'W', way-out = 'Do it' }}\n{rule}"
    );
    Folder::with(&[("ruling.toml", "lint-dirs = ['lints']"), ("lints/mine.toml", &lint), ("src/lib.rs", source)])
}

#[test]
fn a_gate_permits_its_own_route_only() {
    assert_eq!(project(REACH, DOMAIN).findings(""), ["error mine src/lib.rs:2"]);
    let gated = format!("{REACH}except-through = ['disk::load']");
    assert_eq!(project(&gated, DOMAIN).findings(""), [""; 0]);
    assert_eq!(project(&gated, &DOMAIN.replace("load() }", "load(); std::fs::write(); }")).findings("").len(), 1);
}

#[test]
fn a_function_excepted_from_the_gates_is_no_gate() {
    let findings =
        |excepted| project(&format!("{REACH}except-through = ['crate::disk', '{excepted}']"), DOMAIN).findings("");
    assert_eq!(findings("!disk::load"), ["error mine src/lib.rs:2"]);
    assert_eq!(findings("!disk::save"), [""; 0]);
}

#[test]
fn a_closure_written_as_a_gates_argument_runs_inside_it() {
    let gated = format!("{REACH}except-through = ['*::spawn_blocking']");
    let source = "mod domain { fn price() { tokio::task::spawn_blocking(|| std::fs::read(\"a\")); } }";
    assert_eq!(project(&gated, source).findings(""), [""; 0]);
    assert_eq!(project(&gated, &source.replace("||", "")).findings(""), ["error mine src/lib.rs:1"]);
}

#[test]
fn a_path_matches_the_calls_that_it_names_and_no_look_alike() {
    for (path, rejected, clean) in [
        ("std::panic!", "panic!()", "std::panic::catch_unwind(|| 1)"),
        ("::tracing::*!", "tracing::info!(1)", "tracing::Span::current()"),
        ("info!", "info!(1)", "info(1)"),
        (
            "std::process::Child::kill",
            "std::process::Command::new(1).spawn().kill()",
            "std::process::Command::new(1).kill()",
        ),
    ] {
        let rule = format!("[reach]\nfrom = ['crate']\nto = ['{path}']");
        let findings = |call| project(&rule, &format!("fn run() {{ {call}; }}")).findings("");
        assert_eq!((findings(rejected).len(), findings(clean).len()), (1, 0), "{path}");
    }
}

#[test]
fn an_error_may_quote_a_secret_until_it_is_returned_and_a_reply_never_does() {
    let rule = "[flow]\nfrom = ['*::expose_secret']\ninto = ['info!']";
    let findings = |code| project(rule, &format!("fn run(key: Key, web: reqwest::Client) {{ {code}; }}")).findings("");
    assert_eq!(findings("decode(key.expose_secret()).inspect(|it| info!(it))").len(), 1);
    assert_eq!(findings("decode(key.expose_secret()).inspect_err(|it| info!(it))").len(), 1);
    let returned =
        "fn open(text: &str) -> Result<u8> { decode(text) } open(key.expose_secret()).inspect_err(|it| info!(it))";
    assert_eq!(findings(returned), [""; 0]);
    assert_eq!(findings("info!(web.get(1).bearer_auth(key.expose_secret()).send())"), [""; 0]);
}

#[test]
fn a_macro_that_lists_functions_feeds_none_with_another() {
    let rule = "[flow]\nfrom = ['*::expose_secret']\ninto = ['info!']";
    let source = |list| {
        format!(
            "fn key(k: Key) -> String {{ k.expose_secret() }}\nfn log(it: String) {{ info!(it) }}\nfn run() {{ {list}; }}"
        )
    };
    assert_eq!(project(rule, &source("kit::pipe(key, log)")).findings(""), ["error mine src/lib.rs:2"]);
    assert_eq!(project(rule, &source("routes![key, log]")).findings(""), [""; 0]);
}

#[test]
fn a_veto_holds_after_a_rename_and_a_bland_name_does_not() {
    let folder = project("[[schema.columns]]\nname = ['email', '!hash']", "");
    let findings = |name| {
        let history = format!("CREATE TABLE people (email text);\nALTER TABLE people RENAME email TO {name};");
        folder.write("1.sql", history).findings("")
    };
    assert_eq!(findings("contact"), ["error mine 1.sql:2"]);
    assert_eq!(findings("email_hash"), [""; 0]);
}

#[test]
fn a_ruling_permits_only_where_the_lint_says_so() {
    let ruled = DOMAIN.replace("mod domain", &(ruling("").replace("no-agent-placeholder", "mine") + "mod domain"));
    assert_eq!(project(&format!("owner-ruling = true\n{REACH}"), &ruled).findings(""), [""; 0]);
    assert_eq!(project(REACH, &ruled).findings(""), ["error invalid-ruling src/lib.rs:2", "error mine src/lib.rs:3"]);
    assert_eq!(project(REACH, &format!("{DOMAIN} // ruling: allow(mine) a cache")).findings(""), [""; 0]);
}

#[test]
fn a_rename_cannot_switch_a_guard_off_unnoticed() {
    assert_eq!(
        project(REACH, &DOMAIN.replace("domain", "model")).findings(""),
        ["warning unmatched-path lints/mine.toml:5"]
    );
}

#[test]
fn the_decision_shows_wherever_a_finding_does() {
    let folder = project(REACH, DOMAIN);
    folder.run("check").says(1, &["decision: T (R)", "Do it."]);
    folder.run("explain mine").says(0, &["mine: T Record: R W"]);
    folder.run("check --format sarif").says(1, &["Decision: T (R)"]);
}

#[test]
fn a_mistake_points_at_its_line() {
    for (rule, line, said) in [
        ("[reach]\nfrom = ['a']\nto = ['b']\nexcept-thru = []", 7, "`except-through`"),
        ("[reach]\nfrom = ['a']\nto = ['::sqlx']", 6, "write `sqlx`"),
        ("[flow]\nfrom = ['a']\ninto = ['log(_)']", 6, "`$`"),
        ("[flow]\nfrom-values = ['*::body::id']\ninto = ['log($)']", 5, "a field of a field"),
        ("[[schema.columns]]\nname = ['cvv|pan']", 5, "not a word pattern"),
        ("[lists]\na = ['@a']\n[[schema.columns]]\nname = ['@a']", 5, "holds itself"),
        ("[schema.columns]\nname = ['pan']", 4, "[[double.brackets]]"),
        ("[[schema.columns]]", 2, "no condition"),
        ("", 2, "exactly one rule"),
    ] {
        project(rule, "").run("check").says(2, &[&format!("lints/mine.toml:{line}:"), said]);
    }
    project("", "")
        .write("lints/mine.toml", "version = 2\nnew-key = 1")
        .run("check")
        .says(2, &["version 2", "upgrade"]);
}

#[test]
fn test_says_which_examples_were_missed_and_which_were_noisy() {
    let rule = |rejected, clean| {
        format!("[[schema.columns]]\nname = ['card_*']\n[examples]\nrejected = ['{rejected}']\nclean = ['{clean}']")
    };
    let (card, other) = ("CREATE TABLE a (cardNumber text)", "CREATE TABLE a (discard text)");
    project(&rule(card, other), "")
        .run("test")
        .says(0, &["mine: 2 of 2 examples passed", "no-turn-counter", "no-agent-placeholder"]);
    project(&rule(other, card), "").run("test").says(1, &["missed: lints/mine.toml:7", "noisy: lints/mine.toml:8"]);
}

#[test]
fn a_project_extends_the_words_and_slots_of_the_built_in_lints() {
    let source = "fn show(c: genai::Client, input: kit::Input) { input.faint(c.exec_chat()); }";
    let folder = Folder::with(&[("src/lib.rs", source), ("1.sql", "CREATE TABLE threads (agent_quips int);")]);
    assert_eq!(folder.findings(""), [""; 0]);
    folder.write(
        "ruling.toml",
        "[extend]\nno-agent-placeholder.slots = ['kit::Input::faint($)']\nno-turn-counter.utterances = ['quips']",
    );
    assert_eq!(folder.findings(""), ["error no-turn-counter 1.sql:1", "error no-agent-placeholder src/lib.rs:1"]);
}
