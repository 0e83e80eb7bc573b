//! Files in, findings out. It touches no disk, clock or terminal.
//!
//! Each module uses only those listed before it. Internal to `cargo-ruling`; nothing here is a stable interface.

// What a project writes down.
mod input;

mod config;
mod finding;
mod lint_file;
mod options;

mod programs;

mod rules;

mod lint;

mod settings;

// One tree.
mod exceptions;

mod report;

mod project;

mod judge;

// What is new.
mod identity;

mod baseline;

mod check;

mod change;
mod session;

pub use baseline::{BASELINE_FILE, Baseline, Recorded};
pub use change::check_change;
pub use check::check;
pub use config::{CONFIG_FILE, config_schema};
pub use exceptions::{Exception, ExceptionKind};
pub use finding::{Finding, Notice, Part, Severity};
pub use input::{UsageError, nearest};
pub use judge::Failure;
pub use lint::{Example, Lint, WayOut};
pub use lint_file::{Decision, Verdict};
pub use options::Options;
pub use programs::load_rows;
pub use project::is_input;
pub use report::{Inventory, Report, Summary};
pub use rules::lint_schema;
pub use ruling_flow::{Effort, JoinedRequest, Served, Site, SiteKind, TraceStep};
pub use ruling_sql::{History, Order};
pub use session::Session;
pub use settings::Settings;
