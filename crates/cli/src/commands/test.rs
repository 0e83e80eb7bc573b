use std::path::Path;

use ruling_core::{ExampleOutcome, UsageError};

use super::{open, options};
use crate::Outcome;
use crate::output::{self, count, text};

pub fn run(root: &Path) -> Result<Outcome, UsageError> {
    let (disk, settings) = open(root)?;
    let (mut page, mut failed, mut total) = (String::new(), 0, 0);
    page.extend(
        settings
            .unmatched_paths(&disk)
            .iter()
            .map(|one| format!("{}: warning: {}\n", text::location(&one.at), text::line(&one.message))),
    );
    for lint in &settings.lints {
        let failures = lint.examples.iter().filter_map(|example| {
            let (kind, detail) = match example.run(lint, &settings, options()) {
                ExampleOutcome::Passed => return None,
                ExampleOutcome::Missed(unmatched) => {
                    let causes: String =
                        unmatched.iter().map(|path| format!("; `{path}` matches nothing in it")).collect();
                    ("missed", format!("this example should be rejected{causes}"))
                }
                ExampleOutcome::Noisy(finding) => {
                    ("noisy", format!("this example should be clean, but {}", finding.message))
                }
                ExampleOutcome::Unread(finding) => {
                    ("unread", format!("line {} of this example is {}", finding.at.line(), finding.message))
                }
            };
            Some(format!("  {kind}: {}: {}\n", text::location(&example.at), text::line(&detail)))
        });
        let failures: Vec<_> = failures.collect();
        page += &match lint.examples.len() {
            0 => format!("{}: no examples\n", lint.name),
            all => format!(
                "{}: {} of {} passed\n{}",
                lint.name,
                all - failures.len(),
                count(all, "example"),
                failures.concat()
            ),
        };
        (failed, total) = (failed + failures.len(), total + lint.examples.len());
    }
    page += &format!("Ran {} of {}: {failed} failed.\n", count(total, "example"), count(settings.lints.len(), "lint"));
    output::to_stdout(&text::inert(&page))?;
    Ok(if failed == 0 { Outcome::Clean } else { Outcome::Violations })
}
