//! The files in which a tool lists its migrations, or the folders that hold them.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use ruling_source::{Tree, decode, path};

use super::liquibase::is_markup;

pub(super) const MAX_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Plans {
    /// By file: its history, and its place there.
    steps: BTreeMap<String, (String, usize)>,
    /// By folder: the plan without whose word no file in it runs.
    complete: BTreeMap<String, String>,
    pub locations: Vec<Location>,
}

/// A folder that Flyway is told to scan.
pub(super) struct Location {
    pub folder: String,
    pub history: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is constant")
}

fn captured<'t>(pattern: &Regex, text: &'t str) -> Vec<&'t str> {
    pattern.captures_iter(text).map(|found| found.extract::<1>().1[0]).collect()
}

impl Plans {
    /// A plan that cannot be read is no plan, and then every file is judged.
    pub fn of(tree: &dyn Tree) -> Self {
        let mut plans = Self::default();
        for file in tree.paths() {
            let read = match path::file_name(file) {
                "_journal.json" => Self::drizzle,
                "sqitch.plan" => Self::sqitch,
                "flyway.conf" | "flyway.toml" => Self::flyway,
                name if is_markup(name) && name.to_lowercase().contains("changelog") => Self::liquibase,
                _ => continue,
            };
            let mut bytes = Vec::new();
            if tree.open(file).and_then(|opened| opened.take(MAX_BYTES).read_to_end(&mut bytes)).is_ok() {
                read(&mut plans, tree, file, &decode(&bytes));
            }
        }
        plans
    }

    pub fn step(&self, file: &str) -> Option<(&str, usize)> {
        self.steps.get(file).map(|(history, index)| (history.as_str(), *index))
    }

    /// For a file that is no step.
    pub fn leaving_out(&self, file: &str) -> Option<&str> {
        self.complete.get(path::parent(file)).filter(|_| path::has_extension(file, "sql")).map(String::as_str)
    }

    fn list(&mut self, history: &str, files: impl IntoIterator<Item = String>) {
        for (index, file) in files.into_iter().enumerate() {
            self.steps.entry(file).or_insert((history.to_owned(), index));
        }
    }

    fn drizzle(&mut self, tree: &dyn Tree, plan: &str, text: &str) {
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r#""tag"\s*:\s*"([^"]+)""#));
        let (folder, tags) = (path::parent(path::parent(plan)), captured(&TAG, text));
        // Supabase and Wrangler apply all that Drizzle's folder holds, and know nothing of its journal.
        let has_wrangler = |above: &str| {
            let has = |name| tree.paths().binary_search(&path::join(above, name)).is_ok();
            ["wrangler.toml", "wrangler.json", "wrangler.jsonc"].into_iter().any(has)
        };
        let is_run_by_another = folder.ends_with("supabase/migrations") || path::ancestors(folder).any(has_wrangler);
        let is_whole = text.matches('{').count() == text.matches('}').count();
        if is_whole && !tags.is_empty() && !is_run_by_another {
            self.list(folder, tags.iter().map(|tag| path::join(folder, &format!("{tag}.sql"))));
            self.complete.insert(folder.to_owned(), plan.to_owned());
        }
    }

    fn sqitch(&mut self, _: &dyn Tree, plan: &str, text: &str) {
        let folder = path::join(path::parent(plan), "deploy");
        let names = text.lines().filter_map(|line| line.split_whitespace().next());
        let (mut files, mut tag, mut later) = (Vec::new(), "", BTreeMap::new());
        // When a change is reworked, its earlier script takes the name of the last tag between the two.
        let names: Vec<_> = names.filter(|name| !name.starts_with(['%', '#', '-'])).collect();
        for name in names.into_iter().map(|name| name.trim_start_matches('+')) {
            if name.starts_with('@') {
                tag = name;
                continue;
            }
            if let Some(earlier) = later.insert(name, files.len()) {
                files[earlier] = format!("{name}{tag}");
            }
            files.push(name.to_owned());
        }
        if !files.is_empty() {
            self.list(&folder, files.iter().map(|name| path::join(&folder, &format!("{name}.sql"))));
            self.complete.insert(folder, plan.to_owned());
        }
    }

    /// Another changelog may include what this one does not, so it leaves nothing out.
    fn liquibase(&mut self, tree: &dyn Tree, plan: &str, text: &str) {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s:<!--.*?-->)|(?m:^\s*#.*)"));
        static INCLUDE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"include\b[^>]*?\bfile"?\s*[=:]\s*["']?(?:classpath:)?([^"'\s]+)"#));
        let text = COMMENT.replace_all(text, "");
        let found = |file: &str| {
            let mut candidates = path::ancestors(plan).map(|folder| path::join(folder, file));
            candidates.find(|candidate| tree.paths().binary_search(candidate).is_ok())
        };
        let files = captured(&INCLUDE, &text);
        if files.iter().all(|file| path::has_extension(file, "sql")) {
            self.list(plan, files.into_iter().filter_map(found));
        }
    }

    fn flyway(&mut self, _: &dyn Tree, plan: &str, text: &str) {
        static SETTING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^[ \t]*(?:flyway\.)?locations\s*=\s*(\[[^\]]*|.*)"));
        static FOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"filesystem:([^,"'\s*]+)"#));
        for setting in captured(&SETTING, text) {
            let folders = captured(&FOLDER, setting).into_iter().map(|folder| path::join(path::parent(plan), folder));
            let folders: Vec<_> = folders.collect();
            let location = |folder: &String| Location { folder: folder.clone(), history: folders[0].clone() };
            self.locations.extend(folders.iter().map(location));
        }
    }
}
