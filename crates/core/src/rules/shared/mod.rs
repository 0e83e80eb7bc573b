//! What several kinds of rule are made of.

mod calls;
mod paths;
mod places;

pub use calls::Sought;
pub use paths::{Gap, Need, Paths};
pub use places::{Globs, Places};
