//! Files in, findings out: `project` reads, `rules` judge, `exceptions` permit, and `compare` keeps what is new.
//!
//! It touches no disk, clock or terminal. Internal to `cargo-ruling`; nothing here is a stable interface.

mod baseline;
mod check;
mod compare;
mod config;
mod exceptions;
mod finding;
mod input;
mod lint;
mod project;
mod rules;
mod scope;
mod settings;

pub use baseline::{BASELINE_FILE, Baseline};
pub use check::{Inventory, Options, Report, Summary, check};
pub use compare::check_change;
pub use config::{CONFIG_FILE, config_schema};
pub use exceptions::{Exception, ExceptionKind};
pub use finding::{Finding, Notice, Severity};
pub use input::{UsageError, nearest};
pub use lint::{Decision, Example, ExampleOutcome, Language, Lint, Verdict, lint_schema};
pub use project::is_input;
pub use ruling_rust::{Effort, Site, SiteKind, TraceStep};
pub use ruling_sql::{History, Order};
pub use settings::Settings;
