//! What the standard library and its look-alikes (futures, channels, locks, signals) do, known by name.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{Chain, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Gives access to the receiver itself, so writing to the result writes to it.
    Access,
    /// The same for one of its elements.
    AccessElement,
    /// Gives the receiver or a part of it. The arguments only choose.
    Same,
    Element,
    Iterate,
    Keys,
    Values,
    Enumerate,
    Zip,
    /// Gives the receiver or else an argument.
    Or,
    /// Stores an argument if nothing is there, and gives access to what is.
    OrInsert,
    /// Gives what a closure makes of the receiver.
    Map,
    /// The same for a closure that gives many, or for one result out of many.
    FlatMap,
    Reduce,
    /// Becomes another type, which only the context names.
    Convert,
    /// Gives text that is made from the receiver alone.
    Text,
    /// Gives text that holds the last argument too.
    Join,
    Split,
    /// Stores its last argument in the receiver.
    Store,
    /// Gives a number, a truth value or nothing.
    Scalar,
}

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "unwrap" | "expect" | "lock" | "try_lock" | "blocking_lock" | "write" | "try_write" | "blocking_write"
            | "borrow_mut" | "as_mut" | "as_deref_mut" | "deref_mut" | "iter_mut" | "upgrade" | "downgrade"
            | "into_inner" | "ok" | "as_ref" | "map_err" | "setter" | "write_only" | "sender" | "by_ref" | "handle"
            | "path_segments_mut" => Self::Access,
            "get_mut" | "first_mut" | "last_mut" | "back_mut" | "front_mut" | "entry" | "or_default" => {
                Self::AccessElement
            }
            "clone" | "cloned" | "copied" | "to_owned" | "into_owned" | "as_deref" | "deref" | "borrow" | "read"
            | "try_read" | "blocking_read" | "load" | "load_full" | "peek" | "value" | "ok_or" | "ok_or_else"
            | "context" | "with_context" | "wrap_err" | "unwrap_or_default" | "take" | "skip" | "take_while"
            | "skip_while" | "rev" | "filter" | "flatten" | "transpose" | "peekable" | "fuse" | "boxed" | "inspect"
            | "inspect_err" | "to_vec" | "as_slice" | "subscribe" | "borrow_and_update" | "get_untracked"
            | "read_only" | "instrument" => Self::Same,
            "get" | "first" | "last" | "front" | "back" | "pop" | "pop_front" | "pop_back" | "next" | "try_next"
            | "nth" | "next_back" | "find" | "remove" | "swap_remove" | "recv" | "try_recv" | "blocking_recv"
            | "recv_timeout" | "min_by_key" | "max_by_key" | "min_by" | "max_by" | "choose" | "join_next"
            | "recv_blocking" | "recv_async" => Self::Element,
            "iter" | "into_iter" | "drain" | "try_iter" | "par_iter" => Self::Iterate,
            "keys" | "into_keys" => Self::Keys,
            "values" | "values_mut" | "into_values" => Self::Values,
            "enumerate" => Self::Enumerate,
            "zip" => Self::Zip,
            "unwrap_or" | "unwrap_or_else" | "or" | "or_else" | "chain" | "min" | "max" => Self::Or,
            "get_or_init" | "get_or_try_init" | "get_or_insert" | "get_or_insert_with" | "or_insert"
            | "or_insert_with" => Self::OrInsert,
            "map" | "map_ok" | "and_then" | "then" | "then_some" | "filter_map" | "map_while" | "map_or"
            | "map_or_else" | "with" | "with_borrow" | "with_untracked" | "update" | "update_in" | "read_with" => {
                Self::Map
            }
            "flat_map" => Self::FlatMap,
            "find_map" | "fold" | "try_fold" | "reduce" => Self::Reduce,
            "into" | "try_into" | "parse" | "collect" | "try_collect" | "json" => Self::Convert,
            "to_string" | "as_str" | "to_lowercase" | "to_uppercase" | "to_ascii_lowercase" | "to_ascii_uppercase"
            | "to_string_lossy" | "strip_prefix" | "strip_suffix" | "repeat" | "concat" | "as_bytes" | "display" => {
                Self::Text
            }
            "join" | "replace" | "replacen" => Self::Join,
            "lines" | "chars" | "graphemes" => Self::Split,
            "push" | "push_str" | "push_back" | "push_front" | "insert" | "insert_str" | "extend"
            | "extend_from_slice" | "append" | "send" | "try_send" | "blocking_send" | "unbounded_send"
            | "send_replace" | "send_async" | "set" | "try_set" | "set_value" | "store" | "clone_from"
            | "replace_range" | "set_path" | "write_str" | "write_all" | "write_fmt" | "put" | "send_blocking" => {
                Self::Store
            }
            "len"
            | "count"
            | "width"
            | "contains"
            | "contains_key"
            | "starts_with"
            | "ends_with"
            | "any"
            | "all"
            | "eq"
            | "ne"
            | "cmp"
            | "eq_ignore_ascii_case"
            | "position"
            | "rfind"
            | "sum"
            | "clear"
            | "truncate"
            | "retain"
            | "sort"
            | "for_each"
            | "elapsed"
            | "status"
            | "as_u64"
            | "as_i64"
            | "as_f64"
            | "as_bool" => Self::Scalar,
            _ if name.starts_with("is_") || name.starts_with("saturating_") => Self::Scalar,
            _ if name.starts_with("trim") => Self::Text,
            _ if name.starts_with("split") || name.starts_with("rsplit") => Self::Split,
            _ => return None,
        })
    }

    /// `None` where the receiver is foreign and the name may mean something else to it.
    pub fn result(self, receiver: &Ty, last_argument: Option<&Ty>) -> Option<Ty> {
        let made = || last_argument.map(Ty::called).unwrap_or_default();
        let is_many = matches!(receiver.bounded(), Ty::Many(_) | Ty::Map(_));
        let is_foreign = matches!(receiver.bounded(), Ty::Foreign(..));
        Some(match self {
            Self::Access | Self::Same => receiver.clone(),
            Self::Element | Self::AccessElement | Self::Join if is_foreign => return None,
            Self::Element | Self::AccessElement => receiver.element(),
            Self::Iterate if is_foreign => receiver.clone(),
            Self::Iterate => Ty::many(receiver.item()),
            Self::Keys => Ty::many(if let Ty::Map(pair) = receiver.bounded() { pair[0].clone() } else { Ty::Unknown }),
            Self::Values => Ty::many(receiver.element()),
            Self::Enumerate => Ty::many(Ty::Tuple(Rc::new([Ty::Scalar, receiver.item()]))),
            Self::Zip if is_many => Ty::many(Ty::Tuple(Rc::new([receiver.item(), made().item()]))),
            Self::Zip => Ty::Tuple(Rc::new([receiver.clone(), made()])),
            Self::Or | Self::OrInsert => receiver.clone().or(made()),
            Self::Map if is_many && !matches!(made(), Ty::Many(_)) => Ty::many(made()),
            Self::FlatMap => Ty::many(made().item()),
            Self::Map | Self::Reduce => made(),
            Self::Convert => Ty::Unknown,
            Self::Text => Ty::Text,
            // Also a thread's `join`, a path's `join` and an option's `replace`.
            Self::Join if is_many => Ty::Text,
            Self::Join => receiver.clone(),
            Self::Split => Ty::many(Ty::Text),
            Self::Store if last_argument.is_none() || is_foreign => return None,
            Self::Store | Self::Scalar => Ty::Scalar,
        })
    }
}

/// What a foreign type is to us, if it is a wrapper, a collection or plain data.
pub(super) fn known_type(name: &str, arguments: &[Ty]) -> Option<Ty> {
    let argument = |index: usize| arguments.get(index).cloned().unwrap_or_default();
    Some(match name {
        "String" | "str" | "char" | "SmolStr" | "SharedString" | "AttrValue" => Ty::Text,
        "bool" | "usize" | "isize" | "Duration" | "Instant" => Ty::Scalar,
        _ if name.strip_prefix(['u', 'i', 'f']).is_some_and(|bits| bits.parse::<u8>().is_ok()) => Ty::Scalar,
        "Vec" | "VecDeque" | "BinaryHeap" | "LinkedList" | "HashSet" | "BTreeSet" | "IndexSet" | "BoxStream"
        | "JoinSet" => Ty::many(argument(0)),
        "HashMap" | "BTreeMap" | "IndexMap" | "DashMap" | "FxHashMap" | "LruCache" => {
            Ty::Map(Rc::new([argument(0), argument(1)]))
        }
        _ if is_wrapper(name) => argument(0),
        _ if arguments.len() == 1 && (name.ends_with("Sender") || name.ends_with("Receiver")) => Ty::many(argument(0)),
        _ => return None,
    })
}

fn is_wrapper(name: &str) -> bool {
    matches!(
        name,
        "Option"
            | "Result"
            | "Box"
            | "Rc"
            | "Arc"
            | "Weak"
            | "Pin"
            | "Poll"
            | "Cow"
            | "Mutex"
            | "RwLock"
            | "Cell"
            | "RefCell"
            | "Ref"
            | "RefMut"
            | "OnceCell"
            | "OnceLock"
            | "Lazy"
            | "LazyLock"
            | "LazyCell"
            | "ArcSwap"
            | "JoinHandle"
            | "BoxFuture"
            | "LocalBoxFuture"
            | "State"
            | "Extension"
            | "Data"
            | "Json"
            | "Res"
            | "ResMut"
            | "Memo"
            | "UseStateHandle"
            | "UseReducerHandle"
            | "Entity"
            | "WeakEntity"
            | "TemplateChild"
    ) || name.ends_with("Guard")
        || name.ends_with("Signal")
}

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
pub(super) fn function_result(chain: &Chain, written: &[Ty], arguments: &[Ty]) -> Ty {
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

/// Whether a method's closure is given the error, and not the value.
pub fn handles_error(name: &str) -> bool {
    name.ends_with("_err") || matches!(name, "or_else" | "unwrap_or_else")
}

/// Whether a function awaits all its arguments and gives a tuple of their results.
pub fn joins_futures(name: &str) -> bool {
    matches!(name.trim_start_matches("try_").trim_end_matches(char::is_numeric), "join")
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

/// Whether a written type holds something that is written through its copies.
pub fn names_shared(written: &str) -> bool {
    written.rsplit('<').skip(1).any(|before| is_shared(before.trim_end()))
}

fn is_shared(name: &str) -> bool {
    ["Mutex", "Lock", "Cell", "Sender", "Signal", "StateHandle", "Swap", "DashMap", "StoredValue"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// Names that so many types have that one of the workspace is no likelier than any other.
pub(super) fn is_common(name: &str) -> bool {
    Method::named(name).is_some()
        || matches!(
            name,
            "new"
                | "build"
                | "run"
                | "call"
                | "execute"
                | "start"
                | "stop"
                | "open"
                | "close"
                | "flush"
                | "finish"
                | "poll"
                | "post"
                | "put"
                | "delete"
                | "request"
                | "header"
                | "body"
                | "text"
                | "name"
                | "id"
                | "path"
                | "kind"
                | "add"
                | "update"
                | "render"
                | "draw"
                | "show"
                | "style"
                | "format"
                | "fmt"
                | "hash"
                | "wait"
                | "spawn"
                | "create"
                | "save"
                | "list"
                | "query"
                | "emit"
                | "reset"
                | "init"
                | "apply"
                | "resolve"
                | "encode"
                | "decode"
        )
}
