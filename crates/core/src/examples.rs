//! A lint's examples, each judged as a small project of its own.

use ruling_source::MemoryTree;

use crate::finding::{Finding, Notice};
use crate::judge::Judgement;
use crate::lint::{Example, Lint};
use crate::lint_file::{Code, Verdict};
use crate::project::{Project, Scope};
use crate::report::Options;
use crate::settings::Settings;

pub enum ExampleOutcome {
    Passed,
    /// It should have been rejected. With the lint's paths that match nothing in it.
    Missed(Vec<String>),
    /// It should have been clean.
    Noisy(Finding),
    /// It cannot be read, so it shows nothing.
    Unread(Finding),
}

impl Example {
    pub fn run(&self, lint: &Lint, settings: &Settings, options: Options) -> ExampleOutcome {
        let tree = MemoryTree::new(self.files(lint.first_language()));
        let project = Project::read(&tree, &Scope::Everything, None);
        let findings = Judgement { project: &project, tree: &tree, settings, options }
            .by(&[lint], &project.programs(settings))
            .findings;
        let first_of = |name: &str| findings.iter().find(|finding| finding.lint == name).cloned();
        match (first_of(Notice::Unread.name()), first_of(&lint.name), self.expected) {
            (Some(unread), ..) => ExampleOutcome::Unread(unread),
            (_, None, Verdict::Reject) => {
                let unmatched = findings
                    .iter()
                    .filter(|one| one.lint == Notice::UnmatchedPath.name() && one.at.path() == lint.name_at.path());
                ExampleOutcome::Missed(unmatched.map(|one| one.item.clone()).collect())
            }
            (_, Some(finding), Verdict::Accept) => ExampleOutcome::Noisy(finding),
            _ => ExampleOutcome::Passed,
        }
    }

    fn files(&self, language: Option<Code>) -> Vec<(String, String)> {
        let first = match language {
            None => "migrations/0001_example.sql",
            Some(Code::Rust) => "src/lib.rs",
            Some(Code::TypeScript) => "src/index.tsx",
        };
        let mut files = vec![(first.to_owned(), String::new())];
        for line in self.text.lines() {
            match (line.trim().strip_prefix("=== ").and_then(|rest| rest.strip_suffix(" ===")), files.last_mut()) {
                (None, Some((_, text))) => text.extend([line, "\n"]),
                (path, _) => files.extend(path.map(|path| (path.to_owned(), String::new()))),
            }
        }
        files.retain(|(_, text)| !text.trim().is_empty());
        files
    }
}
