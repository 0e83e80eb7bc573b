//! Seeded random inputs, against an answer that is known by other means.

mod changes;
mod fingerprints;
mod flows;
mod reach;
mod replay;
