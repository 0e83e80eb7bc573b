//! sea-orm's migrations: what each `up` does, in the order that the migrator lists them.

use std::collections::BTreeMap;

use ruling_source::path;
use ruling_sql::{Rank, Script};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::run::{Mode, Sources, Taken};
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::{FileId, ItemKind, Kind, Tokens};

/// The migrations, and the files that hold their migrations.
pub(super) fn scripts(sources: &mut Sources, taken: &mut Taken) -> (Vec<Script>, FxHashSet<FileId>) {
    let program = sources.program;
    let is_impl_of = |def: DefId, name: &str| {
        let block = &program.defs[def];
        block.item.kind == ItemKind::Impl && block.text(&block.item.header).contains(name)
    };
    let file_of = |def: DefId| program.files[program.file_of(def)].source.path.as_str();
    let mut unlisted: BTreeMap<_, _> = program
        .def_ids()
        .filter(|&def| is_impl_of(def, "MigrationTrait for"))
        .filter_map(|block| Some((program.implementing_type(block)?, program.member(block, "up")?)))
        .collect();
    let files = unlisted.values().map(|&up| program.file_of(up)).collect();
    let migrators = program.def_ids().filter(|&def| is_impl_of(def, "MigratorTrait for"));
    let mut lists = Vec::new();
    for list in migrators.filter_map(|block| program.member(block, "migrations")) {
        let ups: Vec<_> = named_types(program, list).iter().filter_map(|def| unlisted.remove(def)).collect();
        lists.extend((!ups.is_empty()).then(|| (path::parent(file_of(list)), ups)));
    }
    // Without a list that can be read, the order is that of the file names.
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut rest: Vec<_> = unlisted.into_values().collect();
    rest.sort_by_key(|&up| file_of(up));
    rest.into_iter().for_each(|up| by_folder.entry(path::parent(file_of(up))).or_default().push(up));
    by_folder.retain(|folder, _| lists.iter().all(|list| list.0 != *folder));
    let mut scripts = Vec::new();
    for (list, (folder, ups)) in lists.into_iter().chain(by_folder).enumerate() {
        for up in ups {
            let (outcome, rank) = (sources.run(up, Mode::Migration), Rank::Listed { folder: folder.to_owned(), list });
            let mut script = Script { rank, ..Script::new(file_of(up), Vec::new()) };
            outcome.pieces.into_iter().for_each(|(_, piece)| script.append(piece));
            taken.extend(outcome.taken);
            scripts.push(script);
        }
    }
    (scripts, files)
}

fn named_types(program: &Program, function: DefId) -> Vec<DefId> {
    let def = &program.defs[function];
    let Ok(tokens) = Tokens::of_product(def.code.text(), def.item.body.clone().unwrap_or_default()) else {
        return Vec::new();
    };
    let starts = tokens.all().filter(|&at| tokens.kind(at) == Some(Kind::Word) && !tokens.is(at.wrapping_sub(1), b':'));
    let resolved = starts.filter_map(|start| {
        let segments = std::iter::successors(Some(start), |&at| tokens.reads(at + 1, "::").then_some(at + 3));
        let path: Vec<SmolStr> = segments.map(|at| tokens.name(at).into()).collect();
        match program.resolve(def.scope, &path, Namespace::Types).first()? {
            Resolution::Def(def) | Resolution::Member(def, _) => Some(*def),
            _ => None,
        }
    });
    resolved.collect()
}
