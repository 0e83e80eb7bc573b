//! Rulings, marks, allow entries, levels and the baseline.

use crate::support::{ASKING, CONSTANT, COUNTER, Folder, ruling};

const NOTHING: [&str; 0] = [];

#[test]
fn a_ruling_holds_only_if_the_project_agrees() {
    let findings = |config: &str, keys: &str| {
        Folder::with(&[("ruling.toml", config), ("src/lib.rs", &(ruling(keys) + ASKING)), ("docs/1.md", "")])
            .findings("")
    };
    for (config, good, bad) in [
        ("", r#", expires = "2999-01-01""#, r#", expires = "2020-06-01""#),
        ("", r#", record = "docs/1.md""#, r#", record = "docs/2.md""#),
        ("require-record = true", r#", record = "./docs/1.md""#, ""),
    ] {
        assert_eq!(findings(config, good), NOTHING);
        assert_eq!(
            findings(config, bad),
            ["error invalid-ruling src/lib.rs:1", "error no-agent-placeholder src/lib.rs:2"],
            "{bad}"
        );
    }
    assert_eq!((findings("owners = ['@product']", "").len(), findings("owners = ['@legal']", "").len()), (0, 2));
}

#[test]
fn a_mark_or_an_entry_is_no_way_around_the_owner() {
    let marked =
        Folder::with(&[("src/lib.rs", &format!("// ruling: allow(no-agent-placeholder) it is fine\n{ASKING}"))]);
    assert_eq!(marked.findings(""), ["error invalid-ruling src/lib.rs:1", "error no-agent-placeholder src/lib.rs:2"]);
    let entry = "allow = [{ lint = 'no-agent-placeholder', item = 'composer_placeholder', reason = 'fine' }]";
    assert_eq!(Folder::with(&[("src/lib.rs", ASKING), ("ruling.toml", entry)]).findings("").len(), 2);
}

#[test]
fn what_covers_nothing_is_a_warning() {
    let folder = Folder::with(&[
        ("src/lib.rs", &(ruling("") + CONSTANT)),
        ("m/1.sql", "CREATE TABLE a (id int); -- ruling: allow(no-turn-counter) why not"),
        ("ruling.toml", "exclude = ['gone/**', 'm/none*', 'src/../m/1.sql.bak']\nmodel-clients = ['oracle::ask']"),
    ]);
    let unmatched = |line| format!("warning unmatched-path ruling.toml:{line}");
    let expected = [
        "warning unused-ruling m/1.sql:1",
        &unmatched(1),
        &unmatched(1),
        &unmatched(1),
        &unmatched(2),
        "warning unused-ruling src/lib.rs:1",
    ];
    assert_eq!(folder.findings(""), expected);
    assert_eq!(folder.run("--deny-warnings").code, 1);
}

#[test]
fn a_level_lowers_a_lint_or_switches_it_off() {
    let at_level = |level| {
        Folder::with(&[("2.sql", COUNTER), ("ruling.toml", &format!("levels.no-turn-counter = '{level}'"))])
            .findings("")
    };
    assert_eq!(
        ["error", "warn", "off"].map(at_level),
        [vec!["error no-turn-counter 2.sql:1"], vec!["warning no-turn-counter 2.sql:1"], vec![]]
    );
}

#[test]
fn a_baseline_hides_old_findings_only() {
    let folder = Folder::with(&[("m/2.sql", COUNTER), ("src/broken.rs", "fn placeholder( {")]);
    folder.run("baseline").says(0, &["2 findings"]);
    assert_eq!(folder.write("m/2.sql", format!("\n\n{COUNTER}")).findings(""), NOTHING);
    assert_eq!(folder.write("src/a.rs", ASKING).findings(""), ["error no-agent-placeholder src/a.rs:1"]);
    assert_eq!(
        folder.write("src/a.rs", "").write("m/2.sql", "").findings(""),
        ["warning stale-baseline ruling-baseline.json:4"]
    );
}

#[test]
fn a_baseline_of_version_1_is_read_as_released_and_written_as_version_2() {
    let released = "{\n  \"version\": 1,\n  \"findings\": [\n    {\"lint\":\"no-turn-counter\",\"item\":\"threads.agent_turns\",\"file\":\"m/2.sql\"}\n  ]\n}\n";
    let folder = Folder::with(&[("m/2.sql", COUNTER), ("ruling-baseline.json", released)]);
    assert_eq!(folder.findings(""), NOTHING);
    folder.run("baseline");
    assert_eq!(folder.read("ruling-baseline.json"), released.replace(": 1", ": 2").replace("\"}", "\",\"covers\":{}}"));
}

#[test]
fn a_file_that_is_no_baseline_of_ours_is_left_alone() {
    for (text, cause) in [(r#"{"version": 3}"#, "version 3"), ("<<<<<<< HEAD", "not a baseline")] {
        let folder = Folder::with(&[("ruling-baseline.json", text)]);
        ["check", "baseline"].iter().for_each(|command| folder.run(command).says(2, &[cause]));
        assert_eq!(folder.read("ruling-baseline.json"), text);
    }
}

#[test]
fn audit_shows_sites_calls_and_exceptions() {
    let permitted = ruling(r#", expires = "2999-01-01""#) + ASKING;
    let folder = Folder::with(&[
        ("src/a.rs", &permitted),
        ("src/b.rs", CONSTANT),
        ("src/c.rs", "fn chat(c: genai::Client) { c.exec_chat(); }"),
    ]);
    folder.run("audit").says(0, &["by @product on 2020-01-01, expires 2999-01-01", "2 sites, 2 model calls"]);
    assert_eq!(
        folder.run("audit --format json").list("sites", |site| format!("{} {}", site["file"], site["verdict"])),
        ["src/a.rs permitted", "src/b.rs clean"]
    );
    folder.run("audit --format mermaid").says(0, &["flowchart TD", "n0 --> n1"]);
}
