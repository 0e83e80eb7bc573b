//! Writes the files that adopt the guard.

mod hook;
mod job;
mod lint;
mod wanted;

use std::path::Path;

use ruling_core::{CONFIG_FILE, UsageError};

use self::wanted::Wanted;
use crate::args::Init;
use crate::output;
use crate::trees::{folder_in_repository, top_level};

/// Files, and what is left for the user to do once they are written.
#[derive(Default)]
struct Plan {
    files: Vec<Wanted>,
    advice: String,
}

pub fn run(root: &Path, arguments: &Init) -> Result<(), UsageError> {
    let (top, folder) = (top_level(root).unwrap_or(root), folder_in_repository(root));
    let config = Wanted::new(root.join(CONFIG_FILE), include_str!("../../../templates/ruling.toml").to_owned());
    let mut plan = Plan::default();
    match arguments.lint.as_deref().zip(arguments.from) {
        Some((name, recipe)) => lint::plan(root, name, recipe, config, &mut plan)?,
        None => plan.files.push(Wanted { lines: String::new(), ..config }),
    }
    if arguments.hook {
        hook::plan(root, &mut plan)?;
    }
    if let Some(service) = arguments.ci {
        job::plan(top, &folder, service, &mut plan);
    }
    plan.files.iter().try_for_each(|file| output::to_stdout(&file.write(top)?))?;
    output::to_stdout(&plan.advice)
}
