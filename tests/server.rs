//! Drives the editor server over its standard input and output.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::Message;
use serde_json::{Value, json};

use crate::support::{COUNTER, Folder, NONE, THREADS, lint};

const COMPOSER: &str =
    "mod ideas;\n/* 🙂 */ pub fn composer_placeholder(ai: &genai::Client) -> String { ideas::next(ai) }\n";
const PLAIN: &str = "pub fn next(ai: &genai::Client) -> String { ai.default_model() }\n";
const ASKS: &str = "pub fn next(ai: &genai::Client) -> String { ai.exec_chat() }\n";
const PANEL: &str = "import { generateText } from 'ai';\nexport const Panel = async () => {\n  const { text } = await generateText({});\n  return <input placeholder={text} />;\n};\n";

struct Editor<'f> {
    folder: &'f Folder,
    server: Child,
    output: BufReader<ChildStdout>,
    shown: BTreeMap<String, Value>,
}

impl<'f> Editor<'f> {
    fn on(folder: &'f Folder) -> Self {
        let mut server = folder.ruling("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { folder, server, output, shown: BTreeMap::new() };
        editor.ask("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, file: &str) -> String {
        format!("file://{}", self.folder.path(file).display())
    }

    fn write(&mut self, bytes: &str) {
        self.server.stdin.as_ref().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.write(&framed(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.write(&framed(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()));
        self.answer()
    }

    fn answer(&mut self) -> Value {
        loop {
            match Message::read(&mut self.output).unwrap().expect("the server has stopped") {
                Message::Response(response) => return json!(response),
                Message::Notification(one) => self
                    .shown
                    .extend(one.params["uri"].as_str().map(|uri| (uri.to_owned(), one.params["diagnostics"].clone()))),
                Message::Request(_) => {}
            }
        }
    }

    fn open(&mut self, file: &str, text: &str) -> &mut Self {
        self.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(file), "version": 1, "text": text } }),
        );
        self
    }

    fn change(&mut self, file: &str, change: Value) -> &mut Self {
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(file) }, "contentChanges": [change] }),
        );
        self
    }

    fn hover(&mut self, file: &str, line: usize, character: usize) -> Value {
        let position = json!({ "line": line, "character": character });
        self.ask("textDocument/hover", json!({ "textDocument": { "uri": self.uri(file) }, "position": position }))["result"].clone()
    }

    /// The answer to a hover comes after the findings that are due.
    fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        self.hover(file, 0, 0);
        self.shown.get(&self.uri(file)).and_then(Value::as_array).cloned().unwrap_or_default()
    }

    fn lints(&mut self, file: &str) -> Vec<String> {
        self.diagnostics(file).iter().map(|one| one["code"].as_str().unwrap_or("settings").to_owned()).collect()
    }

    /// Applies the action for a file's first finding, and gives what it wrote.
    fn act(&mut self, file: &str) -> String {
        let (uri, range) = (self.uri(file), self.diagnostics(file)[0]["range"].clone());
        let actions = self.ask("textDocument/codeAction", json!({ "textDocument": { "uri": uri }, "range": range }));
        let edit = &actions["result"][0]["edit"]["changes"][&uri][0];
        self.change(file, json!({ "range": edit["range"], "text": edit["newText"] }));
        edit["newText"].as_str().unwrap_or_else(|| panic!("{actions}")).to_owned()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

#[test]
fn a_finding_follows_an_unsaved_edit_in_another_file() {
    let folder = Folder::with(&[("src/lib.rs", COMPOSER), ("src/ideas.rs", PLAIN)]);
    let mut editor = Editor::on(&folder);
    assert_eq!(editor.open("src/ideas.rs", PLAIN).lints("src/lib.rs"), NONE);
    let found = editor.change("src/ideas.rs", json!({ "text": ASKS })).diagnostics("src/lib.rs");
    assert_eq!(
        found[0]["range"],
        json!({ "start": { "line": 1, "character": 16 }, "end": { "line": 1, "character": 36 } })
    );
    assert_eq!(found[0]["relatedInformation"][1]["location"]["uri"], editor.uri("src/ideas.rs"));
    assert!(editor.hover("src/lib.rs", 1, 20)["contents"]["value"].as_str().unwrap().contains("Bound of One"));
    assert_eq!(editor.hover("src/lib.rs", 1, 2), Value::Null);
    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("src/ideas.rs") } }));
    assert_eq!(editor.lints("src/lib.rs"), NONE);
    folder.write("src/ideas.rs", ASKS);
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.lints("src/lib.rs"), ["no-agent-placeholder"]);
}

#[test]
fn a_new_migration_is_judged_before_it_is_saved_and_a_baselined_one_is_quiet() {
    let folder = Folder::with(&[("m/1.sql", THREADS), ("m/2.sql", COUNTER)]);
    folder.run("baseline");
    let mut editor = Editor::on(&folder);
    assert_eq!(editor.open("m/3.sql", "/* 🙂 */ ALTER TABLE threads ADD turn_id int;").lints("m/3.sql"), NONE);
    let id = json!({ "start": { "line": 0, "character": 38 }, "end": { "line": 0, "character": 40 } });
    let found = editor.change("m/3.sql", json!({ "range": id, "text": "count" })).diagnostics("m/3.sql");
    assert!(found[0]["message"].as_str().unwrap().starts_with("`threads.turn_count`"), "{found:?}");
    assert_eq!(editor.lints("m/2.sql"), NONE);
}

#[test]
fn what_an_action_writes_is_an_error_until_it_is_filled_in() {
    let rust = format!(
        "{ASKS}impl Panel {{\n    fn show(&self, ai: &genai::Client) {{\n        self.edit.hint_text(next(ai));\n    }}\n}}\n"
    );
    let sql = [THREADS, COUNTER].concat();
    for (file, text, line) in [("src/lib.rs", rust.as_str(), 2), ("web/panel.tsx", PANEL, 1), ("m/1.sql", &sql, 1)] {
        let folder = Folder::with(&[(file, text)]);
        let mut editor = Editor::on(&folder);
        let written = editor.open(file, text).act(file);
        assert!(editor.lints(file).len() == 2 && editor.lints(file)[0] == "invalid-ruling", "{:?}", editor.lints(file));
        let filled = written.replace("\"\"", "\"given\"").replace(") \n", ") given\n");
        let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line + 1, "character": 0 } });
        assert_eq!(editor.change(file, json!({ "range": range, "text": filled })).lints(file), NONE, "{filled}");
    }
}

#[test]
fn settings_take_effect_at_once_and_a_mistake_shows_in_their_file() {
    let own = |word: &str| lint("own", &format!("[[schema.columns]]\nname = ['{word}']"));
    let folder = Folder::with(&[("m/1.sql", THREADS), ("ruling.toml", ""), ("rules/own.toml", &own("id"))]);
    let mut editor = Editor::on(&folder);
    let found = editor.open("ruling.toml", "lint-dirs = ['rules']").diagnostics("m/1.sql");
    assert_eq!(found[0]["codeDescription"]["href"], editor.uri("ruling.toml"));
    assert_eq!(editor.open("rules/own.toml", &own("(")).lints("rules/own.toml"), ["settings"]);
    assert_eq!(editor.lints("m/1.sql"), ["own"]);
    editor.change("rules/own.toml", json!({ "text": own("card") }));
    assert_eq!([editor.lints("rules/own.toml"), editor.lints("m/1.sql")], [NONE; 2]);
}

#[test]
fn nothing_but_an_exit_stops_it() {
    let folder = Folder::with(&[("src/lib.rs", COMPOSER), ("src/ideas.rs", ASKS), ("web/panel.tsx", PANEL)]);
    let mut editor = Editor::on(&folder);
    for (file, text) in [("src/lib.rs", COMPOSER), ("web/panel.tsx", PANEL)] {
        for end in text.char_indices().map(|one| one.0).step_by(7) {
            editor.open(file, &text[..end]).diagnostics(file);
        }
        editor.open(file, text);
    }
    editor
        .write(&[&framed("{ not JSON"), &framed("[]"), "no header\r\n\r\n{}", "Content-Length: x\r\n\r\n{}"].concat());
    editor.tell("textDocument/didChange", json!({ "textDocument": 7 }));
    let far = json!({ "line": u64::MAX, "character": u64::MAX });
    editor.change("src/lib.rs", json!({ "range": { "start": far, "end": far }, "text": "\n" }));
    let request = json!({ "id": 2, "method": "textDocument/hover", "params": {} }).to_string();
    editor.write(&(framed(&request) + &framed(r#"{ "method": "$/cancelRequest", "params": { "id": 2 } }"#)));
    assert!(editor.answer()["error"].is_object());
    assert_eq!(editor.ask("unknown", json!({}))["error"]["code"], -32601);
    assert_eq!([editor.lints("src/lib.rs"), editor.lints("web/panel.tsx")], [["no-agent-placeholder"]; 2]);
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
