//! A file that a migration runs is replayed as a part of that migration.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::{Change, ColumnChange, Script};

pub(crate) fn splice(scripts: &mut Vec<Script>) {
    let all = scripts.iter().flat_map(|script| &script.changes);
    let wanted: BTreeSet<_> =
        all.filter_map(|change| if let Change::Include(file) = change { Some(file.clone()) } else { None }).collect();
    let files = scripts.extract_if(.., |script| crate::is_sql(&script.path) && wanted.contains(&script.path));
    let files: BTreeMap<_, _> = files.map(|script| (script.path.clone(), script)).collect();
    for script in scripts.iter_mut().filter(|_| !wanted.is_empty()) {
        let (mut seen, mut created) = (BTreeSet::new(), BTreeSet::new());
        for change in std::mem::take(&mut script.changes) {
            let Change::Include(path) = &change else {
                script.changes.push(change);
                continue;
            };
            let Some(file) = files.get(path).filter(|file| seen.insert(&file.path)) else { continue };
            script.unread.extend(file.unread.iter().cloned());
            script.changes.push(change);
            for change in &file.changes {
                match change {
                    // The files may be alternatives, one for each backend, so none hides what another made.
                    Change::Create(again) if !created.insert(again.table.name.text.to_lowercase()) => {
                        let mut kept = again.clone();
                        kept.if_not_exists = true;
                        script.changes.push(Change::Create(kept));
                        let added = again.columns.iter().cloned().map(ColumnChange::Add);
                        script.changes.extend(added.map(|column| Change::column(&again.table, column)));
                    }
                    other => script.changes.push(other.clone()),
                }
            }
        }
    }
}
