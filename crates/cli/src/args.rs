use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Fails the commit that breaks a written decision.
#[derive(Parser)]
#[command(name = "cargo-ruling", bin_name = "cargo ruling", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "With no command it runs `check`.\nExit code 0: no error. 1: an error finding. 2: could not check."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: Check,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge the project, or only what a change adds to it
    Check(Check),
    /// Show the decision behind a lint, or list the lints
    Explain {
        /// The lint's name
        lint: Option<String>,
    },
    /// Show what the guard sees, and every exception in force
    Audit {
        #[command(flatten)]
        root: Root,
        #[command(flatten)]
        picked: Picked,
        /// How to write the result
        #[arg(long, value_enum, default_value_t)]
        format: AuditFormat,
        /// List every clean site, however many a lint has
        #[arg(long)]
        all: bool,
    },
    /// Write ruling.toml, the git hook, the CI job or a lint file; nothing is overwritten
    Init(Init),
    /// Record today's findings, so that only later ones fail
    Baseline(Root),
    /// Run the examples in every lint file
    Test {
        #[command(flatten)]
        root: Root,
        #[command(flatten)]
        picked: Picked,
    },
    /// Show findings in an editor: LSP on standard input and output
    Server {
        /// Editors pass this; it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Check as the pre-commit framework needs: a range of commits, the index, or else everything
    #[command(hide = true)]
    Hook(Check),
}

#[derive(Args)]
pub struct Root {
    /// The project's root [default: the nearest folder with a ruling.toml, else the git top level]
    pub path: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct Picked {
    /// Only this lint, even if it is switched off; may be repeated
    #[arg(long = "lint", value_name = "NAME")]
    pub lints: Vec<String>,
}

#[derive(Args)]
pub struct Init {
    #[command(flatten)]
    pub root: Root,
    /// Also install the git pre-commit hook
    #[arg(long)]
    pub hook: bool,
    /// Also write a CI job
    #[arg(long, value_enum)]
    pub ci: Option<Ci>,
    /// Also write a lint file of this name
    #[arg(long, value_name = "NAME", requires = "from")]
    pub lint: Option<String>,
    /// The working lint to start it from
    #[arg(long, value_enum, value_name = "RECIPE", requires = "lint")]
    pub from: Option<Recipe>,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub root: Root,
    #[command(flatten)]
    pub picked: Picked,
    /// Judge the git index, and report what is new against HEAD
    #[arg(long, conflicts_with = "since")]
    pub staged: bool,
    /// Report what is new against the merge base with REV
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Short,
    Json,
    Sarif,
    Github,
    Gitlab,
    Markdown,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum AuditFormat {
    #[default]
    Human,
    Json,
    Mermaid,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Ci {
    Github,
    Gitlab,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Recipe {
    /// Some code never calls something, however indirectly
    Reach,
    /// Some values never go somewhere
    #[value(alias = "from-values")]
    Flow,
    /// Only some code may name something
    Use,
    /// Some functions must reach a call
    Must,
    /// No column is of some name or type
    #[value(alias = "schema", alias = "sql-type")]
    Columns,
    /// Every table has some property
    #[value(alias = "row-security")]
    Tables,
    /// SQL never says something
    Statements,
    /// Some packages never depend on others
    Dependencies,
    /// Some files never change once they are merged
    Frozen,
}

pub fn parse() -> Command {
    // cargo passes its subcommand's name as the first argument.
    let arguments = std::env::args_os().enumerate().filter(|(index, argument)| *index != 1 || argument != "ruling");
    let cli = Cli::parse_from(arguments.map(|(_, argument)| argument));
    cli.command.unwrap_or(Command::Check(cli.check))
}
