//! What the standard library and its look-alikes (futures, channels, locks, signals) do, known by name.

mod functions;
mod methods;
mod types;

pub use functions::{function_result, joins_futures, makes_callback, makes_pair, makes_shared, passes_argument};
pub use methods::{Method, handles_error, is_common};
pub use types::{known_type, names_shared};
