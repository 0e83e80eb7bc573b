use std::path::Path;

use ruling_core::{Lint, Notice, UsageError, Verdict};

use super::open;
use crate::output::{self, text};

pub fn run(root: &Path, name: Option<&str>) -> Result<(), UsageError> {
    let (_, settings) = open(root, &Default::default())?;
    let lints = settings.lints.iter().map(|lint| (lint.name.as_str(), lint.decision.title.as_str()));
    let all = lints.chain(Notice::ALL.map(|notice| (notice.name(), notice.meaning())));
    let page = match name {
        None => {
            let width = all.clone().map(|(name, _)| name.len()).max().unwrap_or_default();
            all.map(|(name, about)| format!("{name:width$}  {}\n", text::line(about))).collect()
        }
        Some(name) if let Some(lint) = settings.lint(name) => page(lint),
        Some(name) if let Some(notice) = Notice::named(name) => {
            format!("{name}\n\n{}.\n{}\n", notice.meaning(), notice.way_out())
        }
        Some(name) => return Err(UsageError::unknown("lint", name, all.map(|(name, _)| name))),
    };
    output::to_stdout(&text::inert(&page))
}

fn page(lint: &Lint) -> String {
    let decision = &lint.decision;
    let mut page =
        format!("{}: {}\nRecord: {}\n\n", lint.name, text::line(&decision.title), text::line(&decision.record));
    page += &text::paragraphs(&decision.why, "", "");
    for (verdict, heading) in [(Verdict::Reject, "Rejected"), (Verdict::Accept, "Clean")] {
        if let Some(example) = lint.examples.iter().find(|example| example.expected == verdict) {
            page += &format!("\n{heading}:\n");
            page.extend(example.text.trim().lines().map(|line| format!("    {}\n", text::line(line))));
        }
    }
    page + "\nThe way out:\n" + &text::paragraphs(&lint.help(), "    ", "    ")
}
