mod audit;
mod baseline;
mod check;
mod explain;
mod init;
mod test;

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use ruling_core::{Options, Settings, UsageError};

use crate::args::{Cli, Command, Picked, Root};
use crate::trees::{Disk, find_root, find_root_in_repository};
use crate::{BUILT_IN, Outcome, output};

pub fn run(command: Command) -> Result<Outcome, UsageError> {
    let root_of = |root: Root| find_root(root.path.as_deref());
    match command {
        Command::Check(arguments) => return check::run(&arguments),
        Command::Hook(arguments) => return check::run_as_hook(&arguments),
        Command::Test { root, picked } => return test::run(&root_of(root)?, &picked),
        Command::Server { .. } => return Ok(crate::server::run()),
        Command::Explain { lint } => explain::run(&find_root(None)?, lint.as_deref()),
        Command::Audit { root, picked, format, all } => audit::run(&root_of(root)?, &picked, format, all),
        Command::Init(arguments) => init::run(&find_root_in_repository(arguments.root.path.as_deref())?, &arguments),
        Command::Baseline(root) => baseline::run(&root_of(root)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cargo-ruling", &mut script);
            output::to_stdout(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(Outcome::Clean)
}

fn open(root: &Path, picked: &Picked) -> Result<(Disk, Settings), UsageError> {
    let has_packages = root.join("package.json").exists();
    let (disk, ()) = rayon::join(|| Disk::read(root), || ruling_core::load_rows(has_packages));
    let settings = Settings::load(&disk, &BUILT_IN)?.picking(&picked.lints)?;
    Ok((disk, settings))
}

/// Days are counted in UTC, so that a ruling expires everywhere at once.
pub fn options() -> Options {
    Options::on(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date())
}

/// Readers see the old file or the new one, never a part.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |name| std::fs::File::create_new(name))?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(&path)?.sync_all()
}
