use std::process::Stdio;

use serde_json::json;

use crate::support::{ASKING, COUNTER, Folder, Run};

const FORMATS: [&str; 7] = ["human", "short", "json", "sarif", "github", "gitlab", "markdown"];

fn in_subfolder(format: &str) -> Run {
    Folder::committed(&[("app/src/a b,é.rs", ASKING)]).run(&format!("check app --format {format}"))
}

#[test]
fn json_has_the_released_keys() {
    let report = in_subfolder("json").json();
    let mut finding = report["findings"][0].clone();
    assert!(finding["help"].take().as_str().unwrap().contains("#[owner_ruling("));
    let trace = [
        json!({ "file": "src/a b,é.rs", "line": 1, "column": 72, "note": "the model call: `genai::Client::exec_chat`" }),
    ];
    let expected = json!({
        "lint": "no-agent-placeholder", "severity": "error", "file": "src/a b,é.rs", "line": 1, "column": 8,
        "item": "composer_placeholder", "fingerprint": "3e1f808141304b9b", "message": "`composer_placeholder` reaches a model call",
        "help": null, "trace": trace,
    });
    assert_eq!((&report["version"], finding), (&json!(1), expected));
    let summary = json!({ "migrations": 0, "tables": 0, "rust_files": 1, "typescript_files": 0, "manifests": 0, "sites": 1, "sites_in_part": 0, "model_calls": 1, "baselined": 0, "not_new": 0 });
    assert_eq!(report["summary"], summary);
}

#[test]
fn services_get_paths_from_the_top_of_the_repository() {
    let result = &in_subfolder("sarif").json()["runs"][0]["results"][0];
    let region = json!({ "startLine": 1, "startColumn": 8, "endLine": 1, "endColumn": 28 });
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "app/src/a%20b%2C%C3%A9.rs" }, "region": region })
    );
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 1);
    assert_eq!(
        in_subfolder("gitlab").json()[0]["location"],
        json!({ "path": "app/src/a b,é.rs", "lines": { "begin": 1 } })
    );
    in_subfolder("github")
        .says(1, &["::error file=app/src/a b%2Cé.rs,line=1,endLine=1,col=8,endColumn=28,title=no-agent-placeholder::"]);
    in_subfolder("markdown").says(1, &["```mermaid", "n0 --> n1"]);
}

#[test]
fn every_format_ends_by_saying_what_was_looked_at() {
    let folder = Folder::with(&[("m/1.sql", "CREATE TABLE a (id int);")]);
    for format in FORMATS {
        folder
            .run(&format!("--format {format}"))
            .says(0, &["Looked at 1 migration, 1 table, 0 Rust files, 0 sites, 0 model calls that sites reach."]);
    }
}

#[test]
fn the_projects_text_stays_text() {
    let table =
        "CREATE TABLE \"<img src=x>[a](b)\u{1b}[2J\n::stop-commands::x ##[group]\" (agent_turns int); -- \u{1b}[2J";
    let folder = Folder::with(&[("::warning::a\n::error::b/1.sql", table)]);
    for format in FORMATS {
        let run = folder.run(&format!("--format {format}"));
        let commands = run.out.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!((run.code, commands), (1, usize::from(format == "github")), "{run:?}");
        assert!(!run.out.contains('\u{1b}') && (format == "github" || !run.out.contains("##[")), "{run:?}");
        assert!(format != "markdown" || !(run.out.contains("<img") || run.out.contains("[a](b)")), "{run:?}");
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict_and_says_nothing() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(Folder::with(&[("2.sql", COUNTER)]).ruling("check").stdout(Stdio::from(writer)));
    assert_eq!((run.code, run.err.as_str()), (1, ""));
}

#[test]
fn explain_gives_the_decision_and_both_examples() {
    let folder = Folder::with(&[]);
    folder.run("explain").says(0, &["no-turn-counter", "no-agent-placeholder", "unread"]);
    folder
        .run("explain no-turn-counter")
        .says(0, &["Bound of One", "Rejected: ALTER TABLE", "Clean:", "Derive it from the thread"]);
    folder.run("explain no-turn-count").says(2, &["`no-turn-counter`"]);
}
