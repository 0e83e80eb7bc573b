mod audit;
mod baseline;
mod check;
mod explain;
mod init;
mod test;

use clap::CommandFactory;
use ruling_core::{Options, Settings, UsageError};

use crate::args::{Cli, Command, Root};
use crate::trees::{Disk, find_root, find_root_in_repository};
use crate::{BUILT_IN, Outcome, output};

pub fn run(command: Command) -> Result<Outcome, UsageError> {
    let root_of = |root: Root| find_root(root.path.as_deref());
    match command {
        Command::Check(arguments) => return check::run(&arguments),
        Command::Hook(arguments) => return check::run_as_hook(arguments),
        Command::Test(root) => return test::run(&root_of(root)?),
        Command::Explain { lint } => explain::run(&find_root(None)?, lint.as_deref()),
        Command::Audit { root, format } => audit::run(&root_of(root)?, format),
        Command::Init { root, hook, ci } => init::run(&find_root_in_repository(root.path.as_deref())?, hook, ci),
        Command::Baseline(root) => baseline::run(&root_of(root)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cargo-ruling", &mut script);
            output::to_stdout(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(Outcome::Clean)
}

fn open(root: &std::path::Path) -> Result<(Disk, Settings), UsageError> {
    let disk = Disk::read(root);
    let settings = Settings::load(&disk, &BUILT_IN)?;
    Ok((disk, settings))
}

/// Days are counted in UTC, so that a ruling expires everywhere at once.
fn options() -> Options {
    Options::on(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date())
}
