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
mod layers;
mod lint_files;
mod properties;
mod search;
mod support;
mod typescript;
