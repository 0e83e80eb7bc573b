//! Times `cargo ruling` beside ast-grep, squawk and ripgrep. `docs/figures.md` has the commands and the results.

mod editing;
mod generate;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// Checkouts to measure. One with a staged change is also measured with `--staged`
    checkouts: Vec<PathBuf>,
    /// Generate a workspace with this much of everything, then with ten times as much of each thing in turn
    #[arg(long, value_name = "SIZE")]
    generate: Option<usize>,
    /// Time the editor server instead, with edits of this Rust file of the checkout
    #[arg(long, value_name = "FILE")]
    edit: Option<PathBuf>,
    #[arg(long, default_value_t = 15)]
    runs: usize,
    /// cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

const RULING: &str = env!("CARGO_BIN_EXE_cargo-ruling");
const TYPESCRIPT_PEER: &str =
    "ast-grep run -l tsx -p '<$A placeholder={$B} />' .; ast-grep run -l ts -p '$A.placeholder = $B' .";

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    for checkout in &arguments.checkouts {
        match &arguments.edit {
            Some(file) => editing::measure(RULING, checkout, file)?,
            None => compare(&checkout.display().to_string(), checkout, arguments.runs)?,
        }
    }
    for (name, size) in arguments.generate.map(generate::sizes).unwrap_or_default() {
        let folder = tempfile::tempdir()?;
        generate::workspace(folder.path(), size)?;
        compare(&name, folder.path(), arguments.runs)?;
    }
    Ok(())
}

fn compare(title: &str, folder: &Path, runs: usize) -> io::Result<()> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let paths: Vec<_> =
        files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_str()?.to_owned())).collect();
    let migrations =
        paths.iter().map(String::as_str).filter(|path| path.ends_with(".sql") && ruling_core::is_input(path));
    let squawk: Vec<_> = ["squawk"].into_iter().chain(migrations).collect();
    let has_staged =
        Command::new("git").args(["diff", "--cached", "--quiet"]).current_dir(folder).output()?.status.code()
            == Some(1);
    let tools = [
        ("check", true, vec![RULING, "check", "."]),
        ("check --staged", has_staged, vec![RULING, "check", "--staged", "."]),
        (
            "ast-grep",
            paths.iter().any(|path| path.ends_with(".rs")),
            vec!["ast-grep", "run", "-l", "rust", "-p", "$X.placeholder($Y)", "."],
        ),
        ("ast-grep, TypeScript", paths.iter().any(|path| path.ends_with(".tsx")), vec!["sh", "-c", TYPESCRIPT_PEER]),
        ("squawk", squawk.len() > 1, squawk),
        ("ripgrep", true, vec!["rg", "--count", "--ignore-case", "placeholder|create table", "."]),
    ];
    // A shell line starts with its program.
    let is_installed = |command: &[&str]| {
        let line = if command[0] == "sh" { command[2] } else { command[0] };
        Command::new(line.split(" run ").next().unwrap_or(line)).arg("--version").output().is_ok()
    };
    let tools: Vec<_> = tools.into_iter().filter(|(_, applies, command)| *applies && is_installed(command)).collect();

    // In turns, so that a busy moment of the machine falls on all of them.
    let mut seconds = vec![Vec::new(); tools.len()];
    for _ in 0..runs.max(1) {
        for ((_, _, command), times) in tools.iter().zip(&mut seconds) {
            let start = Instant::now();
            Command::new(command[0])
                .args(&command[1..])
                .current_dir(folder)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()?;
            times.push(start.elapsed().as_secs_f64());
        }
    }
    writeln!(io::stdout(), "{title}")?;
    for ((name, _, command), mut times) in tools.into_iter().zip(seconds) {
        times.sort_by(f64::total_cmp);
        let memory = peak_megabytes(&command, folder).map(|peak| format!("{peak:6} MB")).unwrap_or_default();
        writeln!(io::stdout(), "  {name:22}{:8.3} s {memory}", times[times.len() / 2])?;
    }
    Ok(())
}

/// By GNU time, where there is one.
fn peak_megabytes(command: &[&str], folder: &Path) -> Option<u64> {
    let output = Command::new("time").args(["-f", "%M"]).args(command).current_dir(folder).output().ok()?;
    Some(String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<u64>().ok()? / 1024)
}
