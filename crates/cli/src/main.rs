//! The command line: `trees` find the files, `commands` run the core on them, and `output` writes the result.

mod args;
mod commands;
mod output;
mod progress;
mod server;
mod trees;

use std::process::ExitCode;

use ruling_core::UsageError;

/// syn makes a great many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The lints that every project has.
const BUILT_IN: [(&str, &str); 2] = [
    ("<built in>/no-turn-counter.toml", include_str!("../../../lints/no-turn-counter.toml")),
    ("<built in>/no-agent-placeholder.toml", include_str!("../../../lints/no-agent-placeholder.toml")),
];

/// Parsers recurse. This holds the deepest input that the limits let through, and is only reserved until used.
const STACK_BYTES: usize = 64 << 20;
/// More threads gain little, and each reserves a stack.
const MAX_THREADS: usize = 8;

enum Outcome {
    Clean,
    Violations,
}

fn main() -> ExitCode {
    let command = args::parse();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // Zero leaves the choice to rayon, which reads the variable.
    let threads = if std::env::var_os("RAYON_NUM_THREADS").is_some() { 0 } else { cores.min(MAX_THREADS) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let next_step = "set RAYON_NUM_THREADS=1, or raise the cap on address space";
    let pool = pool.map_err(|error| UsageError::new(format!("cannot start threads: {error}"), next_step));
    match pool.and_then(|pool| pool.install(|| commands::run(command))) {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Violations) => ExitCode::from(1),
        Err(error) => {
            output::to_stderr(&output::human::usage_error(&error));
            ExitCode::from(2)
        }
    }
}
