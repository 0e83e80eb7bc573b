//! What the code outside a migrator does to a schema, as one script for each file.
//!
//! A whole statement in a literal is read where it is written. One that is put together is read by running the
//! function that does so, or its callers if they supply a name.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;
use ruling_ir::Used;
use ruling_sql::{Script, is_undoing, may_define, read_embedded};
use rustc_hash::FxHashSet;

use super::run::{Mode, Outcome, Sources, Taken, may_build};
use super::{may_hold_schema, strings};
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::{FileId, Item, ItemKind};

/// How many helpers may hand a name on, and how many functions may name one. Past these the name is unread.
const MAX_LEVELS: usize = 6;
const MAX_CALLERS: usize = 512;

/// `of_migrators` and `taken` are what has been read already.
pub(super) fn scripts(sources: &mut Sources, of_migrators: &FxHashSet<FileId>, mut taken: Taken) -> Vec<Script> {
    let program = sources.program;
    let live: FxHashSet<_> = program.live_files().map(Arc::as_ptr).collect();
    let is_loose = |file: FileId| live.contains(&Arc::as_ptr(&program.files[file])) && !of_migrators.contains(&file);
    let is_defining = |&file: &FileId| may_hold_schema(program.files[file].before_tests());
    let files: Vec<_> = (0..program.files.len()).filter(|&file| is_loose(file)).collect();
    let files: Vec<_> = files.into_par_iter().filter(is_defining).collect();

    let is_root = |def: DefId| is_loose(program.file_of(def)) && !taken.functions.contains(&def);
    let outcomes = run_roots(sources, seeds(program, &files), &is_root);
    let mut pieces: BTreeMap<FileId, Vec<(usize, Script)>> = BTreeMap::new();
    let in_callers = read_in_callers(program, &outcomes);
    for (def, mut outcome) in outcomes {
        taken.extend(outcome.taken);
        match in_callers.get(&def) {
            Some(Calls::AllRead) => outcome.pieces.clear(),
            Some(Calls::SomeRead) => outcome.pieces.iter_mut().for_each(|piece| piece.1.changes.clear()),
            None => {}
        }
        if !outcome.pieces.is_empty() && !only_undoes(program, def) {
            pieces.entry(program.file_of(def)).or_default().extend(outcome.pieces);
        }
    }
    let written: Vec<Vec<_>> = (files.par_iter())
        .map(|&id| {
            let literals = strings::literals(&program.files[id], is_undoing).into_iter();
            let left = literals.filter(|literal| !taken.literals.contains(&(id, literal.start)));
            let source = &program.files[id].source;
            let listed = strings::listed_files(&program.files[id]).into_iter();
            let listed = listed.map(|(start, file)| (start, Script::new(&source.path, vec![file])));
            left.map(|literal| (literal.start, read_embedded(source, &literal.value))).chain(listed).collect()
        })
        .collect();
    files.into_iter().zip(written).for_each(|(file, written)| pieces.entry(file).or_default().extend(written));
    let scripts = pieces.into_iter().map(|(file, mut pieces)| {
        let mut script = Script::new(&program.files[file].source.path, Vec::new());
        pieces.sort_by_key(|piece| piece.0);
        pieces.into_iter().for_each(|(_, piece)| script.append(piece));
        script
    });
    scripts.filter(Script::defines).collect()
}

/// The functions and constants that hold a definition or a piece of one, or call a macro that does.
fn seeds(program: &Program, files: &[FileId]) -> Vec<DefId> {
    let builds: BTreeMap<_, _> =
        files.iter().map(|&file| (file, may_build(&program.files[file].source.text))).collect();
    let is_seed = |&def: &DefId| {
        builds.get(&program.file_of(def)).is_some_and(|&builds| builds || may_define(program.defs[def].whole_text()))
    };
    let mut seeds: Vec<_> = program.bodies().filter(is_seed).collect();
    for file in files.iter().map(|&file| &program.files[file]) {
        let mut items: Vec<&Arc<Item>> = file.items().iter().collect();
        while let Some(item) = items.pop() {
            items.extend(&item.children);
            if item.kind == ItemKind::MacroRules && may_define(&file.source.text[item.whole.clone()]) {
                seeds.extend(naming(program, &item.name));
            }
        }
    }
    seeds
}

fn run_roots(sources: &mut Sources, seeds: Vec<DefId>, is_root: &dyn Fn(DefId) -> bool) -> BTreeMap<DefId, Outcome> {
    let program = sources.program;
    let (mut outcomes, mut helpers) = (BTreeMap::new(), FxHashSet::default());
    let mut queued: FxHashSet<_> = seeds.iter().copied().collect();
    let mut pending: VecDeque<_> = seeds.into_iter().map(|seed| (seed, 0)).collect();
    while let Some((def, level)) = pending.pop_front() {
        queued.remove(&def);
        if !is_root(def) || is_undoing(program.defs[def].name()) {
            continue;
        }
        let mut outcome = sources.run(def, Mode::Loose { helpers: &helpers });
        outcome.needs_callers &= level < MAX_LEVELS || helpers.contains(&def);
        let is_new_helper = outcome.needs_callers && helpers.insert(def);
        if is_new_helper || (outcome.has_fragment && !outcomes.contains_key(&def)) {
            let callers = Some(callers(program, def)).filter(|callers| callers.len() <= MAX_CALLERS);
            pending.extend(callers.into_iter().flatten().filter(|&one| queued.insert(one)).map(|one| (one, level + 1)));
        }
        outcomes.insert(def, outcome);
    }
    outcomes
}

enum Calls {
    AllRead,
    /// Some function names it in a way that was not followed, so what it leaves open stays unread.
    SomeRead,
}

/// The helpers that count through their callers. Those that only call one another count for themselves.
fn read_in_callers(program: &Program, outcomes: &BTreeMap<DefId, Outcome>) -> BTreeMap<DefId, Calls> {
    let called: FxHashSet<_> = outcomes.values().flat_map(|outcome| &outcome.taken.functions).collect();
    let outermost = outcomes.iter().filter(|(def, outcome)| !outcome.needs_callers || !called.contains(def));
    let reached = outermost.flat_map(|(_, outcome)| &outcome.taken.functions).copied();
    let calls = |helper: DefId| {
        let name = program.defs[helper].name();
        let follows = |caller: &Outcome| caller.taken.functions.iter().any(|&def| program.defs[def].name() == name);
        // A method's name may mean anything.
        let is_all = program.defs[helper].owner.is_some()
            || callers(program, helper).iter().filter_map(|caller| outcomes.get(caller)).all(follows);
        (helper, if is_all { Calls::AllRead } else { Calls::SomeRead })
    };
    reached.collect::<FxHashSet<_>>().into_iter().map(calls).collect()
}

fn naming(program: &Program, name: &str) -> Vec<DefId> {
    program.shortlist(Used::Word(name.into())).iter().map(|&function| DefId::of(function)).collect()
}

/// It errs towards more, but leaves out those to which the name means another function.
fn callers(program: &Program, def: DefId) -> Vec<DefId> {
    let name = program.defs[def].name();
    let means_another = |caller: DefId| {
        let (written, scope) = (program.defs[caller].whole_text(), program.defs[caller].scope);
        let is_bare = !written.contains(&format!("::{name}")) && !written.contains(&format!(".{name}"));
        let meant = program.resolve(scope, std::slice::from_ref(name), Namespace::Values);
        is_bare && !meant.is_empty() && meant.iter().all(|one| matches!(one, Resolution::Def(other) if *other != def))
    };
    naming(program, name).into_iter().filter(|&caller| caller != def && !means_another(caller)).collect()
}

fn only_undoes(program: &Program, def: DefId) -> bool {
    let callers = callers(program, def);
    !callers.is_empty() && callers.iter().all(|&caller| ruling_sql::is_down_name(program.defs[caller].name()))
}
