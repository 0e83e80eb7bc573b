use std::rc::Rc;

use crate::types::Ty;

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

/// Whether a method's closure is given the error, and not the value.
pub fn handles_error(name: &str) -> bool {
    name.ends_with("_err") || matches!(name, "or_else" | "unwrap_or_else")
}

/// Names that so many types have that one of the workspace is no likelier than any other.
pub fn is_common(name: &str) -> bool {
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
