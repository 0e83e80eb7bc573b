//! The files that undo a migration.

use ruling_source::{path, words};
use rustc_hash::FxHashSet;

const DOWN: [&str; 6] = ["down", "downgrade", "rollback", "revert", "undo", "teardown"];
const UP: [&str; 7] = ["up", "upgrade", "do", "deploy", "forward", "apply", "migrate"];
/// What a folder's name may hold besides, as in `rollback_scripts`.
const FILLERS: [&str; 3] = ["migration", "script", "sql"];

/// The same for a function or a constant, as in `run_down_migration`.
const CODE_FILLERS: [&str; 16] = [
    "migration",
    "migrate",
    "script",
    "sql",
    "ddl",
    "query",
    "statement",
    "stmt",
    "run",
    "apply",
    "exec",
    "execute",
    "do",
    "on",
    "m",
    "v",
];
/// With these before it, `down` is a part of another word.
const BEFORE_DOWN: [&str; 12] =
    ["drill", "drop", "count", "scale", "cool", "break", "mark", "shut", "slow", "top", "thumb", "lock"];
/// With these after it, a down word says what is stored.
const RECORDS: [&str; 7] = ["log", "history", "stack", "journal", "point", "vote", "time"];

/// Whether a function or a constant with this name undoes a migration: it starts or ends by saying so.
pub fn is_down_name(name: &str) -> bool {
    let all = words(name);
    let singular = all.iter().map(|word| word.trim_end_matches('s'));
    let all: Vec<_> = singular.filter(|word| !CODE_FILLERS.contains(word) && !is_number(word)).collect();
    let starts =
        all.first().is_some_and(|first| DOWN.contains(first)) && all.get(1).is_none_or(|next| !RECORDS.contains(next));
    let is_compound = matches!(all[..], [.., before, "down"] if BEFORE_DOWN.contains(&before));
    starts || (all.last().is_some_and(|last| DOWN.contains(last)) && !is_compound)
}

/// The same, or whether it takes a whole schema away.
pub fn is_undoing(name: &str) -> bool {
    is_down_name(name)
        || words(name).first().is_some_and(|first| matches!(first.as_str(), "reset" | "wipe" | "purge" | "destroy"))
}

/// False for the files whose path alone says that they undo a migration.
pub fn is_replayed(file: &str) -> bool {
    // `0007_scale_down.sql` is an up migration; `0007_scale.down.sql` and postgrator's `7.undo.scale.sql` are not.
    let parts: Vec<_> = path::stem(super::rendered(file)).split('.').map(str::to_lowercase).collect();
    let after_number = parts.get(1).filter(|_| is_number(&parts[0]));
    let direction = after_number.filter(|part| matches!(part.as_str(), "do" | "undo")).or(parts.last());
    !(direction.is_some_and(|part| DOWN.contains(&part.as_str())) || is_down_folder(path::parent(file)))
}

fn is_down_folder(folder: &str) -> bool {
    let all = words(path::file_name(folder));
    let mut rest = all.iter().map(|word| word.trim_end_matches('s')).filter(|word| !FILLERS.contains(word));
    rest.next().is_some_and(|word| DOWN.contains(&word)) && rest.next().is_none()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The files that are named as the down half of another.
pub(super) fn paired<'f>(files: &[&'f str]) -> FxHashSet<&'f str> {
    let subject = |file: &str, directions: &[&str]| {
        let mut all = words(path::stem(super::rendered(file)));
        all.retain(|word| !directions.contains(&word.as_str()));
        all
    };
    let has_down_word = |file: &str| words(path::stem(file)).iter().any(|word| DOWN.contains(&word.as_str()));
    let mut downs: FxHashSet<_> = files.iter().copied().filter(|file| is_in_mirror(file, files)).collect();
    // Flyway's undo file may lie in any folder.
    let versioned: FxHashSet<_> = files.iter().filter_map(|file| path::file_name(file).strip_prefix('V')).collect();
    let undoes = |rest: &str| rest.contains("__") && versioned.contains(rest);
    downs.extend(files.iter().filter(|file| path::file_name(file).strip_prefix('U').is_some_and(undoes)));
    let named: Vec<_> = files.iter().copied().filter(|file| has_down_word(file)).collect();
    let folders: FxHashSet<_> = named.iter().map(|file| path::parent(file)).collect();
    let mut ups = FxHashSet::default();
    for file in files.iter().filter(|file| folders.contains(path::parent(file)) && !has_down_word(file)) {
        let whole = subject(file, &UP);
        let version = whole.iter().take_while(|word| is_number(word)).cloned().collect();
        ups.extend([(path::parent(file), whole), (path::parent(file), version)]);
    }
    let either = [DOWN.as_slice(), &UP].concat();
    downs.extend(named.into_iter().filter(|file| ups.contains(&(path::parent(file), subject(file, &either)))));
    downs
}

/// `revert/chat/a.sql`, where there is a `deploy/chat/a.sql`. `files` is sorted.
fn is_in_mirror(file: &str, files: &[&str]) -> bool {
    let named_down = |folder: &&str| DOWN.iter().any(|word| path::file_name(folder).eq_ignore_ascii_case(word));
    path::ancestors(file).filter(named_down).any(|folder| {
        let twin = |up: &str| path::join(path::parent(folder), &format!("{up}{}", &file[folder.len()..]));
        UP.iter().any(|up| files.binary_search(&twin(up).as_str()).is_ok())
    })
}
