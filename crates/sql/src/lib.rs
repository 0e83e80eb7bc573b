//! Answers "what does the schema hold?" from migrations alone.
//!
//! `layout` orders scripts into histories, `read` turns a script into [`Change`]s, and `replay` applies them.
//! Internal to `cargo-ruling`; nothing here is a stable interface.

mod change;
mod included;
mod layout;
mod read;
mod replay;
mod schema;
mod standing;
mod syntax;

use std::collections::BTreeMap;

use rayon::prelude::*;
use ruling_source::{SourceFile, Unread, path};

pub use change::{Change, ColumnChange, Creation, Rank, Script, ScriptKind, TableName};
pub use layout::{Layout, Order, is_down_name, is_replayed, is_sql, is_undoing, unread_changelogs};
pub use read::{
    Effect, Said, Unnamed, comments, keys_in_json, may_define, may_say, read_access, read_embedded, read_file,
    read_text, said_in_file, said_in_string, said_in_text, starts_like_sql,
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
    /// The path of a script, and the name of a table that it makes, whatever becomes of that.
    pub created: Vec<(String, String)>,
    pub unread: Vec<Unread>,
}

/// Groups scripts by their layout and replays each group.
pub fn histories(mut scripts: Vec<Script>, layout: &Layout) -> Vec<History> {
    included::splice(&mut scripts);
    let (mut changes, mut models, mut lists) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for script in scripts {
        match &script.rank {
            _ if script.kind != ScriptKind::Changes => models.push(script),
            Rank::Listed { folder, list } => lists.entry((*list, folder.clone())).or_default().push(script),
            Rank::Path | Rank::Version(_) => changes.push(script),
        }
    }
    let sorted_as = |script: &Script| match &script.rank {
        Rank::Version(version) => {
            path::join(path::parent(&script.path), &format!("{version}_{}", path::file_name(&script.path)))
        }
        _ => script.path.clone(),
    };
    let paths: Vec<_> = changes.iter().map(sorted_as).collect();
    let arranged = layout.arrange(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    let mut changes: Vec<_> = changes.into_iter().map(Some).collect();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (history, members) in arranged.histories {
        groups.insert(history, members.into_iter().filter_map(|index| changes[index].take()).collect());
    }
    for (index, plan) in arranged.unlisted {
        let Some(script) = changes[index].take().filter(Script::defines) else { continue };
        let at = SourceFile::new(&script.path, "").place(0..0);
        let unread = Unread { skipped: at.clone(), at, cause: format!("`{plan}` does not list it, so it never runs") };
        let history = (Order::Versioned, path::parent(&script.path).to_owned());
        groups.entry(history).or_default().push(Script { changes: Vec::new(), unread: vec![unread], ..script });
    }
    for script in models {
        let order = if script.kind == ScriptKind::Keys { Order::Keys } else { Order::Models };
        groups.entry((order, script.path.clone())).or_default().push(script);
    }
    for (_, scripts) in groups.iter_mut().filter(|group| group.0.0 == Order::Loose) {
        // Files of queries are no part of a schema, and tables come before the triggers that name them.
        scripts
            .retain(|one| !one.unread.is_empty() || one.changes.iter().any(|one| !matches!(one, Change::Call { .. })));
        scripts.sort_by_key(|script| !script.changes.iter().any(|change| matches!(change, Change::Create(_))));
    }
    groups.retain(|_, scripts| !scripts.is_empty());
    let listed = lists.into_iter().map(|((_, folder), scripts)| ((Order::Versioned, folder), scripts));
    let all: Vec<_> = groups.into_iter().chain(listed).collect();
    all.into_par_iter().map(|((order, path), scripts)| replay(path, order, scripts)).collect()
}

fn replay(path: String, order: Order, scripts: Vec<Script>) -> History {
    let unread = scripts.iter().flat_map(|script| script.unread.clone()).collect();
    let (mut migrations, mut created) = (0, Vec::new());
    for script in scripts.iter().filter(|script| script.kind == ScriptKind::Changes) {
        migrations += 1;
        for change in &script.changes {
            match change {
                Change::Include(_) => migrations += 1,
                Change::Create(creation) => created.push((script.path.clone(), creation.table.name.text.clone())),
                _ => {}
            }
        }
    }
    History { path, order, migrations, created, tables: replay::tables(scripts, order), unread }
}
