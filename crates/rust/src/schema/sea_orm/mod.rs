//! sea-orm's migrations: what each `up` builds, in the order that the migrator lists them.

mod entity;
mod reader;
mod statements;

pub(super) use entity::setting;
use std::collections::{BTreeMap, BTreeSet};

use reader::Reader;
use ruling_source::{Unread, path};
use ruling_sql::{History, Order, Script};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::strings;
use crate::program::{DefId, Namespace, Program};
use crate::syntax::{Code, ItemKind, Kind};

/// The calls of helpers that are read for one migration.
const MAX_HELPER_CALLS: usize = 1024;

/// The histories, and the files that they came from.
pub(super) fn histories(program: &Program) -> (Vec<History>, BTreeSet<String>) {
    let is_impl_of = |def: DefId, name: &str| {
        let block = &program.defs[def];
        block.item.kind == ItemKind::Impl && block.text(&block.item.header).contains(name)
    };
    let file_of = |def: DefId| program.files[program.defs[def].name_span().file as usize].source.path.clone();
    let mut unlisted: BTreeMap<_, _> = program
        .def_ids()
        .filter(|&def| is_impl_of(def, "MigrationTrait for"))
        .filter_map(|block| Some((program.implementing_type(block)?, program.member(block, "up")?)))
        .collect();
    let files = unlisted.values().map(|&up| file_of(up)).collect();
    let mut lists = Vec::new();
    for list in program
        .def_ids()
        .filter(|&def| is_impl_of(def, "MigratorTrait for"))
        .filter_map(|block| program.member(block, "migrations"))
    {
        let listed =
            Reader::of(program, list, FxHashMap::default()).map(|reader| named_types(&reader)).unwrap_or_default();
        lists.push((
            path::parent(&file_of(list)).to_owned(),
            listed.iter().filter_map(|def| unlisted.remove(def)).collect::<Vec<_>>(),
        ));
    }
    // Without a list that can be read, the order is that of the file names.
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut rest: Vec<_> = unlisted.into_values().collect();
    rest.sort_by_key(|&up| file_of(up));
    rest.into_iter().for_each(|up| by_folder.entry(path::parent(&file_of(up)).to_owned()).or_default().push(up));
    lists.retain(|list| !list.1.is_empty());
    by_folder.retain(|folder, _| lists.iter().all(|list| list.0 != *folder));
    let histories = lists.into_iter().chain(by_folder).map(|(folder, ups)| {
        let scripts = ups.into_iter().map(|up| {
            let script = Script {
                kind: ruling_sql::ScriptKind::Changes,
                path: file_of(up),
                changes: Vec::new(),
                unread: Vec::new(),
            };
            let mut migration = Migration { script, open: Vec::new(), helper_calls: 0 };
            Reader::of(program, up, FxHashMap::default()).into_iter().for_each(|reader| migration.read(&reader));
            migration.script
        });
        ruling_sql::replay(folder, Order::Versioned, scripts.collect())
    });
    (histories.collect(), files)
}

fn named_types(reader: &Reader) -> Vec<DefId> {
    let starts = reader.tokens.all().filter(|&at| reader.tokens.text(at.wrapping_sub(1)) != ":");
    starts.filter_map(|at| reader.resolve(&reader.path_at(at).0, Namespace::Types)).collect()
}

struct Migration {
    script: Script,
    /// The functions that are being read, outermost first.
    open: Vec<DefId>,
    helper_calls: usize,
}

impl Migration {
    /// Reads a function or a constant, and the helpers that it names.
    fn read(&mut self, reader: &Reader) {
        self.open.push(reader.def);
        let (tokens, mut at, mut unnamed) = (&reader.tokens, 0, Vec::new());
        while at < tokens.all().end {
            let (path, mut after) = reader.path_at(at);
            let is_method = tokens.text(at.wrapping_sub(1)) == ".";
            let changes = match path.iter().map(SmolStr::as_str).collect::<Vec<_>>()[..] {
                [.., "Table", verb] if tokens.text(after) == "(" => {
                    reader.statement(verb, &reader.methods(at, tokens.skip(after)), &mut unnamed)
                }
                ["create_table_from_entity"] => {
                    reader.entity_table(tokens.inside(after), &reader.methods(at.saturating_sub(2), tokens.skip(after)))
                }
                [] if tokens.kind(at) == Some(Kind::Text)
                    && let Code::File(file, _) = *reader.program.defs[reader.def].code =>
                {
                    let literal = if tokens.text(at.wrapping_sub(3)) == "concat" {
                        at - 3..tokens.skip(at - 1)
                    } else {
                        at..at + 1
                    };
                    let is_message = matches!(tokens.text(at.wrapping_sub(2)), "expect" | "context");
                    after = literal.end;
                    Ok(if is_message {
                        Vec::new()
                    } else {
                        strings::changes_in(&reader.program.files[file], tokens.bytes(literal))
                    })
                }
                _ => {
                    if !is_method || tokens.text(at.wrapping_sub(2)) == "self" {
                        self.read_helper(reader, &path, after);
                    }
                    Ok(Vec::new())
                }
            };
            match changes {
                Ok(changes) => self.script.changes.extend(changes),
                Err(table) => unnamed.push(table),
            }
            at = after.max(at + 1);
        }
        self.script.unread.extend(unnamed.into_iter().map(|token| {
            let (at, cause) = (reader.place(token), "this name is only known when the migration runs".to_owned());
            Unread { skipped: at.file.place(0..at.file.text.len()), at, cause }
        }));
        self.open.pop();
    }

    /// `after` is the token after the path, where its arguments open.
    fn read_helper(&mut self, caller: &Reader, path: &[SmolStr], after: usize) -> Option<()> {
        let program = caller.program;
        let own_type = program.defs[caller.def].owner.and_then(|owner| program.implementing_type(owner));
        let own = || program.impls_of_type(own_type?).iter().find_map(|&block| program.member(block, path.last()?));
        let helper = caller.resolve(path, Namespace::Values).or_else(own)?;
        let is_code = matches!(program.defs[helper].item.kind, ItemKind::Function | ItemKind::Value);
        let is_new = !self.open.contains(&helper) && self.helper_calls < MAX_HELPER_CALLS;
        (is_code && is_new && !ruling_sql::is_down_name(program.defs[helper].name())).then_some(())?;
        self.helper_calls += 1;
        self.read(&caller.called(helper, after)?);
        Some(())
    }
}
