//! Answers "what does the schema hold?" from migrations alone.
//!
//! `layout` orders scripts into histories, `read` turns a script into [`Change`]s, and `replay` applies them.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod change;
mod layout;
mod read;
mod replay;
mod schema;
mod standing;
mod syntax;

use rayon::prelude::*;
use ruling_source::Unread;

pub use change::{Change, ColumnChange, Creation, Script, ScriptKind, TableName};
pub use layout::{Order, is_down_name, is_replayed};
pub use read::{
    Effect, Said, comments, keys_in_json, may_define, may_say, read_access, read_embedded, read_file, said_in_file,
    said_in_string,
};
pub use schema::{Column, Evidence, Key, Name, Storage, Table, TableKind, ValueKind};
pub use standing::keep_standing;

/// One database, as its migrations leave it.
#[derive(Debug)]
pub struct History {
    /// The folder or file that holds the scripts.
    pub path: String,
    pub order: Order,
    pub migrations: usize,
    pub tables: Vec<Table>,
    pub unread: Vec<Unread>,
}

/// Groups scripts by their layout and replays each group.
pub fn histories(scripts: Vec<Script>) -> Vec<History> {
    layout::group(scripts).into_par_iter().map(|group| replay(group.path, group.order, group.scripts)).collect()
}

/// Replays scripts whose order is known already.
pub fn replay(path: String, order: Order, scripts: Vec<Script>) -> History {
    let unread = scripts.iter().flat_map(|script| script.unread.clone()).collect();
    let migrations = scripts.iter().filter(|script| script.kind == ScriptKind::Changes).count();
    History { path, order, migrations, tables: replay::tables(scripts, order), unread }
}
