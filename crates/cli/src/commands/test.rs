use std::path::Path;

use ruling_core::{Failure, UsageError};

use super::{open, options};
use crate::Outcome;
use crate::args::Picked;
use crate::output::{self, count, text};

pub fn run(root: &Path, picked: &Picked) -> Result<Outcome, UsageError> {
    let (disk, settings) = open(root, picked)?;
    let (mut page, mut failed, mut total) = (String::new(), 0, 0);
    page.extend(
        settings
            .unmatched_paths(&disk)
            .iter()
            .chain(&settings.unloaded_lints(&disk))
            .map(|one| format!("{}: warning: {}\n", text::location(&one.at), text::line(&one.message))),
    );
    let lints: Vec<_> = settings.lints.iter().filter(|lint| settings.is_picked(&lint.name)).collect();
    for &lint in &lints {
        let failures = lint.examples.iter().filter_map(|example| {
            let Failure { kind, cause } = example.run(lint, &settings, options()).err()?;
            Some(format!("  {kind}: {}: {}\n", text::location(&example.at), text::line(&cause)))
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
    page += &format!("Ran {} of {}: {failed} failed.\n", count(total, "example"), count(lints.len(), "lint"));
    output::to_stdout(&text::inert(&page))?;
    Ok(if failed == 0 { Outcome::Clean } else { Outcome::Violations })
}
