//! Random edits of a project with accepted findings of every kind, under real git.

use fastrand::Rng;
use rayon::prelude::*;

use crate::support::{Folder, LINT_DIRS, NONE, lint};

/// One kind of rule in one language. In a file, `N` is an item's number and `…` its violations.
struct Kind {
    lint: &'static str,
    folder: &'static str,
    extension: &'static str,
    item: &'static str,
    violation: &'static str,
}

const RULES: [(&str, &str); 8] = [
    ("reach", "[reach]\nfrom = ['src/domain', 'web/domain']\nto = ['std::fs', 'fetch']"),
    ("flow", "[flow]\nfrom-values = ['*::email']\ninto = ['println!', 'console::log']"),
    ("use", "[use]\nof = ['std::net', 'localStorage']"),
    ("must", "[must]\nin = ['src/routes', 'web/routes']\nwhen = ['*::load']\ncall = ['*::authorize']"),
    ("columns", "[[schema.columns]]\nsql-type = ['^money']"),
    ("statements", "[[schema.statements]]\nwords = ['^truncate']"),
    ("dependencies", "[[dependencies]]\non = ['legacy*']"),
    ("frozen", "[frozen]\nfiles = ['released/**']"),
];

const fn kind(
    lint: &'static str,
    folder: &'static str,
    extension: &'static str,
    [item, violation]: [&'static str; 2],
) -> Kind {
    Kind { lint, folder, extension, item, violation }
}

const KINDS: [Kind; 16] = [
    kind("reach", "src/domain", "rs", ["fn priceN() { … }", "std::fs::read(\"a\");"]),
    kind("reach", "web/domain", "ts", ["export function costN() { … }", "fetch(\"https://a.example\");"]),
    kind("flow", "src/log", "rs", ["fn logN(email: &str) { println!(\"\" …); }", ", email"]),
    kind("flow", "web/log", "ts", ["export function sayN(email: string) { console.log(\"\" …); }", ", email"]),
    kind("use", "src/net", "rs", ["fn dialN() { … }", "std::net::Ipv4Addr::LOCALHOST;"]),
    kind("use", "web/store", "ts", ["export function keepN() { … }", "localStorage.clear();"]),
    kind("must", "src/routes", "rs", ["fn showN(db: orm::Db) { … }", "db.load();"]),
    kind("must", "web/routes", "ts", ["export function viewN(db: any) { … }", "db.load();"]),
    kind("columns", "db/prices", "sql", ["CREATE TABLE pricesN (id int …);", ", amountK money"]),
    kind("statements", "db/resets", "sql", ["…", "TRUNCATE ordersN;"]),
    kind("dependencies", "crates/a", "toml", ["…", "dependencies.legacyN_K = '1'\n"]),
    kind("dependencies", "packages/a", "json", ["…", "\"legacyN_K\": \"1\","]),
    kind("frozen", "released", "txt", ["…", "line N K\n"]),
    kind("no-turn-counter", "db/threads", "sql", ["CREATE TABLE threadsN (id int …);", ", agent_turns_K int"]),
    kind(
        "no-agent-placeholder",
        "src/ui",
        "rs",
        ["fn composer_placeholder_N(ai: genai::Client) { … }", "ai.exec_chat();"],
    ),
    kind(
        "no-agent-placeholder",
        "web/ui",
        "ts",
        [
            "export function composerPlaceholderN() { … }",
            "fetch('https://api.openai.com/v1/chat/completions', { method: 'post' });",
        ],
    ),
];

#[derive(Clone)]
struct File {
    folder: String,
    stem: &'static str,
    /// Each item's number, and how many violations it has.
    items: Vec<(usize, usize)>,
    space: &'static str,
}

impl File {
    fn write(&self, kind: &Kind, folder: &Folder) {
        let item = |&(number, count): &(usize, usize)| {
            let number_in = |text: &str| text.replace("TRUNCATE", "truncate").replace('N', &number.to_string());
            let violations: String =
                (0..count).map(|at| number_in(kind.violation).replace('K', &at.to_string()) + self.space).collect();
            number_in(kind.item).replace('…', &violations) + "\n"
        };
        let text: String = self.items.iter().map(item).collect();
        let (stem, text) = match kind.extension {
            "toml" => ("Cargo", format!("package.name = 'a'\n{text}")),
            "json" => ("package", format!("{{ \"name\": \"a\", \"dependencies\": {{ {text} \"z\": \"1\" }} }}")),
            _ => (self.stem, text),
        };
        folder.write(&format!("{}/{stem}.{}", self.folder, kind.extension), text);
    }
}

fn write(folder: &Folder, old: &[File], files: &[File]) {
    old.iter().for_each(|file| _ = std::fs::remove_dir_all(folder.path(&file.folder)));
    files.iter().zip(&KINDS).for_each(|(file, kind)| file.write(kind, folder));
}

/// An edit that adds no violation. A frozen file has none such.
fn tidy(rng: &mut Rng, file: &mut File) {
    match rng.u8(0..5) {
        0 => file.stem = "renamed",
        1 => file.folder += "/deeper",
        2 => file.space = " \r\n\t",
        3 => file.items.reverse(),
        _ => file.items[0].1 = 0,
    }
}

/// Hides a file from its lint. Gives what the report must then say, and whether a setting does it.
fn hide(rng: &mut Rng, file: &mut File, kind: &Kind, settings: &mut String) -> (&'static str, bool) {
    match rng.u8(0..4) {
        0 if kind.lint != "frozen" => *settings += &format!("exclude = ['{}']\n", file.folder),
        1 => *settings += &format!("levels.{} = 'off'\n", kind.lint),
        2 if kind.folder.ends_with("domain") || kind.folder.ends_with("routes") => {
            file.folder = file.folder.replacen('/', "/new_", 1);
            return ("switches a guard off", false);
        }
        3 if kind.lint != "frozen" && file.stem != "renamed" => {
            file.folder = format!("tests/{}", file.folder);
            return ("no longer judged", false);
        }
        _ if kind.lint.starts_with("no-") => *settings += &format!("levels.{} = 'warn'\n", kind.lint),
        _ => *settings = settings.replace(LINT_DIRS, ""),
    }
    ("adds an exception", true)
}

fn run(seed: usize) {
    let mut rng = Rng::with_seed(seed as u64);
    let is_strict = rng.bool();
    let mut settings = format!("{LINT_DIRS}exceptions-land-first = {is_strict}\n");
    let folder = Folder::with(&[("ruling.toml", &settings)]);
    RULES.iter().for_each(|(name, rule)| _ = folder.write(&format!("lints/{name}.toml"), lint(name, rule)));
    let new_file = |kind: &Kind| File {
        folder: kind.folder.to_owned(),
        stem: "first",
        items: vec![(1, rng.usize(1..3)), (2, 1)],
        space: "",
    };
    let old: Vec<_> = KINDS.iter().map(new_file).collect();
    write(&folder, &[], &old);
    if rng.bool() {
        folder.run("baseline").says(0, &["Recorded"]);
    }
    folder.git("init -q -b main").commit();

    let mut files = old.clone();
    for (file, _) in files.iter_mut().zip(&KINDS).filter(|one| one.1.lint != "frozen") {
        (0..rng.u8(0..3)).for_each(|_| tidy(&mut rng, file));
    }
    write(&folder, &old, &files);
    folder.git("add -A");
    for flags in ["--staged", "--since main"] {
        let mut found = folder.findings(flags);
        found.retain(|one| !one.contains("stale-baseline"));
        assert_eq!(found, NONE, "seed {seed}");
    }

    let (tidied, index) = (files.clone(), seed % KINDS.len());
    let (file, kind) = (&mut files[index], &KINDS[index]);
    match file.items.iter_mut().find(|item| item.0 == 2 && item.1 == 1).filter(|_| rng.bool()) {
        Some(accepted) => accepted.1 += 1,
        None => file.items.push((3, 1)),
    }
    let hidden = (seed >= 2 * KINDS.len()).then(|| hide(&mut rng, file, kind, &mut settings));
    write(&folder, &tidied, &files);
    folder.write("ruling.toml", settings).git("add -A");
    for flags in ["--staged", "--since main"] {
        let run = folder.run(&format!("check --format short {flags}"));
        let is_refused = run.code == 1 && run.out.contains(&format!("error[{}]", kind.lint));
        let holds = match hidden {
            Some((said, is_setting)) if !(is_setting && is_strict) => run.out.contains(said),
            _ => is_refused,
        };
        assert!(holds, "seed {seed}, {flags}: {run:?}");
    }
}

#[test]
fn a_violation_is_refused_or_what_hid_it_is_named_and_tidying_is_never_new() {
    (0..4 * KINDS.len()).into_par_iter().for_each(run);
}
