//! A lint's examples, each judged as a small project of its own.

use std::collections::BTreeMap;

use ruling_source::MemoryTree;

use super::Judgement;
use crate::finding::Notice;
use crate::lint::{Example, Lint};
use crate::lint_file::Verdict;
use crate::options::Options;
use crate::project::{Project, Scope};
use crate::report::Report;
use crate::rules::Need;
use crate::settings::Settings;

/// Why an example does not show what it is there to show.
pub struct Failure {
    /// "missed", "noisy" or "unread".
    pub kind: &'static str,
    pub cause: String,
}

impl Example {
    pub fn run(&self, lint: &Lint, settings: &Settings, options: Options) -> Result<(), Failure> {
        let files = self.files(lint.example_file());
        let [tree, base] = [files.clone(), files.into_iter().rev().collect()].map(|versions| {
            let last: BTreeMap<_, _> = versions.into_iter().collect();
            MemoryTree::new(last.into_iter().filter(|(_, text)| !text.trim().is_empty()))
        });
        let project = Project::read(&tree, &Scope::Everything, None);
        let judgement = Judgement { project: &project, tree: &tree, base: Some(&base), settings, options };
        let report = judgement.by(&[lint], &project.programs(settings), &[]);
        let first_of = |name: &str| report.findings.iter().find(|finding| finding.lint == name).cloned();
        let (kind, cause) = match (first_of(Notice::Unread.name()), first_of(&lint.name), self.expected) {
            (Some(unread), ..) => {
                ("unread", format!("line {} of this example is {}", unread.at.line(), unread.message))
            }
            (_, None, Verdict::Reject) => {
                let cause = cause_of_miss(&report).map(|cause| format!(", but {cause}")).unwrap_or_default();
                ("missed", format!("this example should be rejected{cause}"))
            }
            (_, Some(finding), Verdict::Accept) => {
                ("noisy", format!("this example should be clean, but {}", finding.message))
            }
            _ => return Ok(()),
        };
        Err(Failure { kind, cause })
    }

    /// A file that is given twice is changed from its first text to its second.
    fn files(&self, first: &str) -> Vec<(String, String)> {
        let mut files = vec![(first.to_owned(), String::new())];
        for line in self.text.lines() {
            match (line.trim().strip_prefix("=== ").and_then(|rest| rest.strip_suffix(" ===")), files.last_mut()) {
                (None, Some((_, text))) => text.extend([line, "\n"]),
                (path, _) => files.extend(path.map(|path| (path.to_owned(), String::new()))),
            }
        }
        files.drain(..usize::from(files[0].1.trim().is_empty()));
        files
    }
}

/// An example uses few of a lint's paths, so only a key of which it uses none can be to blame.
fn cause_of_miss(report: &Report) -> Option<String> {
    let whole = report.gaps.iter().map(|one| &one.1).filter(|gap| gap.is_whole && gap.need != Need::Exception);
    let gap = whole.min_by_key(|gap| gap.need)?;
    let others = match gap.entries.len() {
        1 => String::new(),
        _ => " or any other entry".to_owned(),
    };
    Some(format!("nothing in it matches `{}`{others} of `{}`", gap.entries[0].text, gap.key))
}
