//! What the search tells a person, what a project can tell it, and what happens when it gives up.

use ruling_core::{BASELINE_FILE, Baseline, Effort, Options, Report, Settings, Severity};
use ruling_source::MemoryTree;

use crate::support::{BUILT_IN, Folder, flow_lint, judge, options};

/// The trace of each finding, as `line: note`.
fn traces(source: &str) -> Vec<Vec<String>> {
    let files = [vec![("src/lib.rs".to_owned(), source.to_owned())], flow_lint("vault::secret", "println!")].concat();
    let [pruned, screened] = [Effort::Pruned, Effort::Screened].map(|effort| {
        let steps = |one: ruling_core::Finding| {
            Vec::from_iter(one.trace.iter().map(|step| format!("{}: {}", step.at.line(), step.note)))
        };
        Vec::from_iter(
            judge(&files, effort).findings.into_iter().filter(|one| one.severity == Severity::Error).map(steps),
        )
    });
    assert_eq!(pruned, screened);
    pruned
}

#[test]
fn a_trace_has_the_call_each_hand_over_each_store_and_the_slot() {
    let source = "mod agent {
        pub fn suggest(client: &genai::Client) -> String {
            let reply = client.exec_chat();
            let tidy = reply.trim().to_lowercase();
            tidy
        }
    }
    pub struct App { idea: String, title: String }
    impl App {
        fn keep(&mut self, text: String) {
            self.idea = text;
        }
        pub fn refresh(&mut self, client: &genai::Client) {
            let fresh = agent::suggest(client);
            self.keep(fresh);
        }
        pub fn show(&self, edit: egui::TextEdit) {
            let shown = self.idea.clone();
            let framed = format!(\"{}: {shown}\", self.title);
            edit.hint_text(framed);
        }
    }";
    let expected = [
        "3: the model call: `genai::Client::exec_chat`",
        "14: `agent::suggest` returns it",
        "15: it is passed to `App::keep`",
        "11: it is stored in `App.idea`",
        "18: it is read from `App.idea`",
        "20: it ends up in `hint_text`",
    ];
    assert_eq!(traces(source), [expected]);
}

#[test]
fn a_trace_shows_a_channel_a_helper_a_callback_and_a_view() {
    let source = "struct Login(String);
    impl std::fmt::Display for Login { fn fmt(&self, f: &mut Formatter) -> Result { f.write_str(&self.0) } }
    fn quoted(text: String) -> String { format!(\"'{text}'\") }
    fn each(login: Login, visit: impl Fn(Login)) {
        visit(login);
    }
    pub fn main() {
        let (to, from) = std::sync::mpsc::channel();
        let key = vault::secret();
        let key = quoted(key);
        to.send(key);
        each(Login(from.recv().unwrap()), |login| {
            let line = login.to_string();
            println!(\"{line}\");
        });
    }";
    let expected = [
        "9: the secret: `vault::secret`",
        "10: it passes through `quoted`",
        "11: it is written to a place that other code reads",
        "12: it passes through `each`",
        "13: it passes through `Login::fmt`",
        "14: it ends up in `println`",
    ];
    assert_eq!(traces(source), [expected]);
}

#[test]
fn a_chain_of_calls_goes_through_a_trait_and_a_stored_closure() {
    let source = "trait Source { fn text(&self) -> String; }
    struct Lazy { make: Box<dyn Fn() -> String> }
    impl Source for Lazy {
        fn text(&self) -> String { (self.make)() }
    }
    pub fn lazy(client: genai::Client) -> Box<dyn Source> {
        Box::new(Lazy { make: Box::new(move || {
            client.exec_chat()
        }) })
    }
    pub fn input_placeholder(source: &dyn Source) -> String {
        source.text()
    }";
    let expected = [
        "12: `input_placeholder` calls `Lazy::text`",
        "4: `Lazy::text` calls a function value",
        "7: that value may be this one",
        "8: the model call: `genai::Client::exec_chat`",
    ];
    assert_eq!(traces(source), [expected]);
}

#[test]
fn a_path_keeps_the_word_that_says_what_it_is() {
    let source = "pub fn run() { println!(\"{:?}\", std::process::Command::new(\"id\")); }";
    let files =
        [vec![("src/lib.rs".to_owned(), source.to_owned())], flow_lint("std::process::Command::new", "println!")];
    let report = judge(&files.concat(), Effort::Pruned);
    assert_eq!(report.findings[0].trace[0].note, "the secret: `std::Command::new`");
}

const EXECUTOR: &str = "pub struct Executor { results: Vec<String>, waiting: Vec<Box<dyn Fn(String)>> }
impl Executor {
    pub fn spawn(&mut self, task: impl Fn() -> String, then: impl Fn(String) + 'static) {
        self.results.push(task());
        self.waiting.push(Box::new(then));
    }
    pub fn run(&mut self) { for then in &self.waiting { then(self.results.remove(0)); } }
}
pub fn main(executor: &mut Executor, client: genai::Client, edit: egui::TextEdit) {
    executor.spawn(|| client.exec_chat(), |idea| { edit.hint_text(idea); });
    executor.spawn(|| String::from(\"Ask\"), |plain| { edit.hint_text(plain); });
    executor.run();
}";

#[test]
fn a_row_stands_in_for_a_body_and_keeps_the_tasks_of_an_executor_apart() {
    let folder = Folder::with(&[("src/lib.rs", EXECUTOR)]);
    let [asking, plain] = [10, 11].map(|line| format!("error no-agent-placeholder src/lib.rs:{line}"));
    assert_eq!(folder.findings(""), [asking.clone(), plain]);
    folder.write("ruling.toml", "[[calls]]\npaths = ['Executor::spawn']\nflows = ['$2($1())']");
    assert_eq!(folder.findings(""), [asking]);
}

#[test]
fn a_row_says_what_a_library_does_not_pass_on() {
    let source =
        "pub fn show(c: genai::Client, e: egui::TextEdit) { e.hint_text(labels::pick(c.exec_chat(), \"Ask\")); }";
    let folder = Folder::with(&[("src/lib.rs", source)]);
    for (flows, errors) in [("'$1 -> result'", 1), ("'$2 -> result'", 0), ("", 0)] {
        folder.write("ruling.toml", format!("[[calls]]\npaths = ['labels::pick']\nflows = [{flows}]"));
        assert_eq!(folder.findings("").len(), errors, "{flows}");
    }
}

#[test]
fn a_row_that_is_wrong_or_unused_is_reported() {
    let folder = Folder::with(&[("src/lib.rs", EXECUTOR)]);
    folder.write("ruling.toml", "[[calls]]\npaths = ['Executor::spawn']\nflows = ['$1 -> reslut']");
    folder.run("check").says(2, &["ruling.toml:3", "reslut"]);
    folder.write("ruling.toml", "[[calls]]\npaths = ['Executor::start']\nflows = []");
    folder.run("check").says(1, &["unmatched-path", "Executor::start"]);
}

#[test]
fn a_new_row_is_listed_among_the_exceptions_of_a_change() {
    let folder = Folder::committed(&[("src/lib.rs", EXECUTOR)]);
    folder.stage("ruling.toml", "[[calls]]\npaths = ['Executor::spawn']\nflows = []");
    assert_eq!(
        folder.run("check --staged --format json").list("added_exceptions", |one| one["kind"].to_string()),
        ["setting"]
    );
}

#[test]
fn a_search_that_gives_up_is_unread_in_every_mode() {
    let links: String = (0..60).map(|link| format!("fn f{link}() -> String {{ f{}() }}\n", link + 1)).collect();
    let source = format!(
        "pub fn far(edit: egui::TextEdit) {{ edit.hint_text(f0()); }}
        pub fn near(edit: egui::TextEdit) {{ edit.hint_text(\"Ask\"); }}
        {links} fn f60() -> String {{ String::new() }}
        pub fn elsewhere(client: genai::Client) {{ client.exec_chat(); }}"
    );
    let tree = MemoryTree::new([("src/lib.rs".to_owned(), source.clone())]);
    let settings = Settings::load(&tree, BUILT_IN).unwrap();
    let found = |report: Report| {
        Vec::from_iter(report.findings.iter().map(|one| format!("{:?} {} {}", one.severity, one.lint, one.at.line())))
    };
    assert_eq!(found(ruling_core::check(&tree, &settings, None, options())), [""; 0]);

    let tight = Options { max_steps: 100, ..options() };
    let report = ruling_core::check(&tree, &settings, None, tight);
    let stored =
        MemoryTree::new([(BASELINE_FILE.to_owned(), Baseline::record(&report.findings, None, &settings).text)]);
    let baseline = Baseline::load(&stored).unwrap().unwrap();
    assert_eq!(found(report), ["Error unread 1"]);
    assert_eq!(found(ruling_core::check(&tree, &settings, Some(&baseline), tight)), ["Error unread 1"]);
    assert_eq!(found(ruling_core::check_change(&tree, &settings, &tree, BUILT_IN, tight).unwrap()), ["Error unread 1"]);

    // With no model in the tree there is nothing to search for, even beside the words of an SDK's calls.
    let without_model = source.replace(
        "client: genai::Client) { client.exec_chat()",
        "job: Job) { job.run(); job.call(); job.send(); Job::new()",
    );
    let tree = MemoryTree::new([("src/lib.rs".to_owned(), without_model)]);
    assert_eq!(found(ruling_core::check(&tree, &settings, None, tight)), [""; 0]);
}
