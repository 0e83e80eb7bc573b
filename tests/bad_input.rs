//! Bad input is a finding or exit code 2, and ordinary files are ordinary.

use crate::support::{ASKING, COUNTER, Folder};

/// The findings of a project that has one counter beside this file, without that counter's.
fn beside_a_counter(path: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let mut findings = Folder::with(&[("a/2.sql", COUNTER)]).write(path, content).findings("");
    assert_eq!(findings.remove(0), "error no-turn-counter a/2.sql:1", "the rest is judged");
    findings
}

#[test]
fn a_wrong_path_or_configuration_names_its_place_and_the_next_step() {
    Folder::with(&[]).run("check nowhere").says(2, &["nowhere", "help:"]);
    Folder::with(&[]).run("check --staged").says(2, &["not in a git repository"]);
    for (config, said) in [
        ("\nagent-name = []", "`agent-names`"),
        ("\nlevels.no-turn-countr = 'off'", "`no-turn-counter`"),
        ("\nlevels.unread = 'deny'", "`error`, `warn`, `off`"),
        ("\nexclude = ['[']", "glob"),
        ("\nexclude = 'vendor'", "a list"),
        ("\nmodel-clients = ['a b']", "not a path"),
        ("\nextend.no-agent-placeholder.slot = []", "`slots`"),
    ] {
        Folder::with(&[("ruling.toml", config)]).run("check").says(2, &["ruling.toml:2:", said]);
    }
}

#[test]
fn unread_text_is_an_error_only_with_a_trigger_word() {
    for (path, harmless, grave) in [
        ("src/lib.rs", "fn a( {", "fn input_placeholder( {"),
        ("src/lib.rs", "fn a() { let = ; }", "fn a() { let = placeholder; }"),
        ("src/lib.rs", "// a\rfn a() {}", "// a\rfn placeholder() {}"),
        ("src/lib.rs", "fn\u{a0}a() {}", "fn\u{a0}placeholder() {}"),
        ("m/1.sql", "CREATE TABLE b (a int[, c int)", "CREATE TABLE b (a int[, turns int)"),
        ("m/1.sql", "SELECT 'return_count", "SELECT 'turn_count"),
        ("m/1.sql", "\0\u{1}return", "\0\u{1}turn"),
    ] {
        assert_eq!(beside_a_counter(path, harmless), [format!("warning unread {path}:1")]);
        assert_eq!(beside_a_counter(path, grave), [format!("error unread {path}:1")]);
    }
    assert_eq!(beside_a_counter("tests/broken.rs", "fn placeholder( {"), [""; 0]);
}

#[test]
fn rust_past_a_limit_is_unread_and_rust_within_it_is_judged() {
    let shapes: [fn(usize) -> String; 7] = [
        |n| format!("{}a{}", "(".repeat(n / 10), ")".repeat(n / 10)),
        |n| format!("let a: {}u8{};", "Vec<".repeat(n), ">".repeat(n)),
        |n| format!("{}a", "!".repeat(n * 4)),
        |n| format!("a{}", ".a()".repeat(n)),
        |n| format!("1{}", "+1".repeat(n * 2)),
        |n| format!("{}a", "|| ".repeat(n)),
        |n| format!("view! {{ {}a }}", "&".repeat(n * 4)),
    ];
    for shape in shapes {
        let site = |size| format!("fn input_placeholder(c: genai::Client) {{ c.exec_chat(); {} }}", shape(size));
        assert_eq!(
            beside_a_counter("src/lib.rs", site(2000)),
            ["error no-agent-placeholder src/lib.rs:1"],
            "{}",
            shape(10)
        );
        assert_eq!(beside_a_counter("src/lib.rs", site(200_000)), ["error unread src/lib.rs:1"], "{}", shape(10));
    }
}

#[test]
fn a_large_tree_is_passed_over_only_if_no_file_concerns_a_lint() {
    let folder = Folder::with(&[("src/a.rs", &"fn a() { \"placeholder\"; } // create a table\n".repeat(8000))]);
    folder.run("check").says(0, &["1 Rust file, 0 sites"]);
    for (text, finding) in [
        (ASKING, "error no-agent-placeholder src/b.rs:1"),
        ("const UP: &str = \"CREATE TABLE threads (agent_turns int)\";", "error no-turn-counter src/b.rs:1"),
        ("// ruling: allow(no-turn-counter) of a game", "warning unused-ruling src/b.rs:1"),
        ("fn b( {", "warning unread src/b.rs:1"),
    ] {
        assert_eq!(folder.write("src/b.rs", text).findings(""), [finding]);
    }
}

#[test]
fn sql_past_a_limit_is_unread() {
    let nested = |depth: usize| format!("CREATE TABLE b (a int DEFAULT {}1{});", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(beside_a_counter("m/1.sql", nested(200)), [""; 0]);
    assert_eq!(beside_a_counter("m/1.sql", nested(200_000)), ["warning unread m/1.sql:1"]);
    let seed = "INSERT INTO a VALUES ('return');\n".repeat(520_000);
    assert_eq!(beside_a_counter("m/1.sql", &seed), ["warning unread m/1.sql:1"]);
    assert_eq!(beside_a_counter("m/1.sql", seed + COUNTER), ["error unread m/1.sql:1"]);
}

#[test]
fn a_macro_that_expands_for_ever_is_unread() {
    for body in ["more!($($t)* a)", "more!($($t)* $($t)*)", "more!($($t)*); more!($($t)*);"] {
        let source =
            format!("macro_rules! more {{ ($($t:tt)*) => {{ {body} }} }}\nfn input_placeholder() {{ more!(a); }}");
        assert_eq!(beside_a_counter("src/lib.rs", source), ["error unread src/lib.rs:2"], "{body}");
    }
}

#[test]
fn cycles_end() {
    let cycles = "#[path = \"lib.rs\"] mod again; include!(\"lib.rs\"); mod a { pub use crate::b::*; pub use crate::b::X; } \
        mod b { pub use crate::a::*; pub use crate::a::X; } use a::*; type T = Vec<T>; trait A: A {} \
        fn search_placeholder(x: X, t: T, a: &dyn A) { x.go(); t.go(); a.go(); nothing(); search_placeholder() }";
    assert_eq!(
        beside_a_counter("src/lib.rs", format!("{cycles}\n{ASKING}")),
        ["error no-agent-placeholder src/lib.rs:2"]
    );
}

#[cfg(unix)]
#[test]
fn links_that_lead_in_a_circle_or_nowhere_do_not_stop_the_run() {
    let folder = Folder::with(&[("m/2.sql", COUNTER)]);
    std::os::unix::fs::symlink("..", folder.path("m/up")).unwrap();
    std::os::unix::fs::symlink("3.sql", folder.path("m/3.sql")).unwrap();
    let expected = ["error no-turn-counter m/2.sql:1", "warning unread m/3.sql:1"];
    assert_eq!(folder.findings(""), expected);
    assert_eq!(folder.git("init -q").git("add -A").findings("--staged"), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_is_not_unicode_is_judged() {
    let (folder, name): (_, &std::ffi::OsStr) =
        (Folder::with(&[]), std::os::unix::ffi::OsStrExt::from_bytes(b"caf\xe9.sql"));
    std::fs::write(folder.path("").join(name), COUNTER).unwrap();
    assert_eq!(folder.findings(""), ["error no-turn-counter caf\u{fffd}.sql:1"]);
}

#[test]
fn a_value_with_many_distant_origins_is_still_followed() {
    let with_origins = |count: usize| {
        let fields: String = (0..count).map(|field| format!("far{field}: String, ")).collect();
        let reads: String = (0..count).map(|field| format!("s.c += &s.far{field}; ")).collect();
        format!(
            "struct S {{ a: String, b: String, c: String, {fields} }}
            fn one(s: &mut S) {{ s.a = s.b.clone(); }} fn two(s: &mut S) {{ s.b = s.c.clone(); }}
            fn three(s: &mut S) {{ {reads} }} fn four(s: &mut S, c: genai::Client) {{ s.far0 = c.exec_chat(); }}
            fn show(s: &S, edit: egui::TextEdit) {{ edit.hint_text(&s.a); }}"
        )
    };
    assert_eq!(beside_a_counter("src/lib.rs", with_origins(8)), ["error no-agent-placeholder src/lib.rs:4"]);
    assert_eq!(beside_a_counter("src/lib.rs", with_origins(800)), ["error no-agent-placeholder src/lib.rs:4"]);
}

#[test]
fn a_sea_orm_name_that_is_only_known_at_run_time_is_unread() {
    let adding = |name| {
        format!(
            "struct M; impl MigrationTrait for M {{ fn up() {{ Table::alter().table(\"t\").add_column(integer({name})); }} }}"
        )
    };
    assert_eq!(beside_a_counter("src/m1.rs", adding("\"size\"")), [""; 0]);
    assert_eq!(beside_a_counter("src/m1.rs", adding("settings::column()")), ["warning unread src/m1.rs:1"]);
}

#[test]
fn ordinary_files_keep_their_verdict_and_their_line() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (path, comment, text, lint) in
        [("m é/V1__A.SQL", "--", COUNTER, "no-turn-counter"), ("src/é a.rs", "//", ASKING, "no-agent-placeholder")]
    {
        let first_line = if comment == "//" { "#!/usr/bin/env cargo" } else { "" };
        for content in [
            utf16(&format!("\r\n{text}")),
            [comment.as_bytes(), b" caf\xe9\n", text.as_bytes()].concat(),
            format!("{first_line}\n{}", text.trim_end_matches([';', '\n'])).into_bytes(),
        ] {
            assert_eq!(Folder::with(&[]).write(path, content).findings(""), [format!("error {lint} {path}:2")]);
        }
    }
    assert_eq!(Folder::with(&[("1.sql", &COUNTER.to_uppercase())]).findings("").len(), 1);
    assert_eq!(
        Folder::with(&[("1.sql", COUNTER), ("a.rs", "")])
            .write("ruling.toml", utf16("exclude = ['1.sql']\r\n"))
            .findings("")
            .len(),
        0
    );
}
