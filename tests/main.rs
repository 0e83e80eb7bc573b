//! Whole projects in, findings out: through the core for verdicts, and through the binary for everything around them.

mod adopt;
mod bad_input;
mod boundaries;
mod cases;
mod changes;
mod classifier;
mod docs;
mod exceptions;
mod formats;
mod goldie;
mod hook_managers;
mod layers;
mod lint_files;
mod properties;
mod rule_kinds;
mod search;
mod server;
mod silence;
mod support;
mod typescript;
