//! Does this function reach those calls, and does this value come from them? It knows no language, library or lint.
//!
//! `facts` holds what has been lowered, `sites` finds what a query is about, `targets` knows the calls that it looks
//! for, `boundaries` what joins one process to another, and `search` connects them.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod boundaries;
mod duties;
mod facts;
mod presence;
mod query;
mod search;
mod sites;
mod targets;
mod uses;

pub use boundaries::{Crossings, JoinedRequest, Served};
pub use facts::{Effort, Facts};
pub use presence::Presence;
pub use query::{Harm, Join, Naming, Offence, Query, Site, SiteKind, TraceStep, Verdicts};
pub use targets::{Calls, Clients, Endpoint};
