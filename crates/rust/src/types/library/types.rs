use std::rc::Rc;

use crate::types::Ty;

/// What a foreign type is to us, if it is a wrapper, a collection or plain data.
pub fn known_type(name: &str, arguments: &[Ty]) -> Option<Ty> {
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

pub(super) fn is_wrapper(name: &str) -> bool {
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

/// Whether a written type holds something that is written through its copies.
pub fn names_shared(written: &str) -> bool {
    written.rsplit('<').skip(1).any(|before| is_shared(before.trim_end()))
}

pub(super) fn is_shared(name: &str) -> bool {
    ["Mutex", "Lock", "Cell", "Sender", "Signal", "StateHandle", "Swap", "DashMap", "StoredValue"]
        .iter()
        .any(|ending| name.ends_with(ending))
}
