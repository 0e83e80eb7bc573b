use std::rc::Rc;

use smol_str::SmolStr;

use super::types::{is_shared, is_wrapper, known_type};
use crate::types::{Chain, Ty};

/// Whether a foreign function gives back its last argument, wrapped or run.
pub fn passes_argument(path: &[SmolStr]) -> bool {
    match path {
        [.., owner, _] if is_wrapper(owner) => true,
        [.., owner, name] if owner == "mem" => name == "take",
        [.., name] => {
            matches!(
                name.as_str(),
                "Some"
                    | "Ok"
                    | "spawn"
                    | "spawn_blocking"
                    | "block_on"
                    | "block_in_place"
                    | "timeout"
                    | "ready"
                    | "join_all"
            ) || is_wrapper(name)
        }
        [] => false,
    }
}

/// The type that a foreign function gives.
pub fn function_result(chain: &Chain, written: &[Ty], arguments: &[Ty]) -> Ty {
    let path = chain.names();
    let owner = path.len().checked_sub(2).map_or("", |index| path[index].as_str());
    if passes_argument(&path) {
        let passed = arguments.last().or(written.first()).cloned().unwrap_or_default();
        let keeps_function = matches!(owner, "Box" | "Arc" | "Rc") || chain.last() == "Some";
        return if keeps_function { passed } else { passed.called() };
    }
    let first = written.first().cloned().unwrap_or_default();
    match (known_type(owner, written), chain.last().as_str()) {
        (Some(known), _) => known,
        (_, name) if makes_callback(name) || name.ends_with("coroutine") => Ty::Unknown,
        // A stream that its closure fills.
        (_, "channel") if owner == "stream" => Ty::many(first),
        (_, name) if makes_pair(name) && name.contains("signal") => {
            let held = first.or(arguments.first().cloned().unwrap_or_default());
            Ty::Tuple(Rc::new([held.clone(), held]))
        }
        (_, name) if makes_pair(name) => Ty::Tuple(Rc::new([Ty::many(first.clone()), Ty::many(first)])),
        (_, name)
            if is_generic_in_result(name)
                && (matches!(owner, "" | "Default") || owner.starts_with(char::is_lowercase)) =>
        {
            first
        }
        (_, name) if name.starts_with("use_") => first.or(arguments.last().map(Ty::called).unwrap_or_default()),
        _ => Ty::Foreign(chain.clone(), written.into()),
    }
}

fn is_generic_in_result(name: &str) -> bool {
    matches!(name, "default" | "from_str" | "from_slice" | "from_value" | "from_reader" | "Err" | "expect_context")
}

/// Whether a function wraps a closure so that it can be called later.
pub fn makes_callback(name: &str) -> bool {
    name.ends_with("callback")
}

/// Whether a function awaits all its arguments and gives a tuple of their results.
pub fn joins_futures(chain: &Chain) -> bool {
    chain.last().trim_start_matches("try_").trim_end_matches(char::is_numeric) == "join"
        && chain.names().iter().any(|name| name == "future")
}

/// Whether a function gives two ends of one thing.
pub fn makes_pair(name: &str) -> bool {
    name.ends_with("channel") || matches!(name, "bounded" | "unbounded" | "signal" | "create_signal" | "arc_signal")
}

/// Whether a function makes something that is written through its copies.
pub fn makes_shared(path: &[SmolStr]) -> bool {
    match path {
        [.., name] if makes_pair(name) || name.starts_with("use_") || name.ends_with("_signal") => true,
        [.., owner, name] => {
            (is_shared(owner) && name != "clone") || (matches!(owner.as_str(), "Arc" | "Rc") && name == "default")
        }
        _ => false,
    }
}
