//! Goes through a file as it would run: a function or a constant is read where it is used, and a loop once for each
//! element of a constant list. What only a `down` half uses is left out.

use std::cell::OnceCell;

use oxc_ast::ast::{self, *};
use oxc_ast_visit::Visit;
use ruling_source::{Place, Spliced, Unread};
use ruling_sql::{Change, Script, is_undoing, may_define, read_embedded};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Shared;
use super::builders::Builder;
use super::constants::{Bound, Constants, HOLE, is_text};
use super::declared::Declared;
use super::known::Known;
use super::scope::is_compound;
use crate::program::{DefId, Program};
use crate::syntax::Callable;

/// The calls and rounds that are read again with their constants, in one file.
const MAX_REPEATS: usize = 4096;
const MAX_CALL_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct Found {
    pub changes: Vec<Change>,
    pub models: Vec<Change>,
    pub unread: Vec<Unread>,
    /// What the name of a migration's class says.
    pub version: Option<String>,
    /// The functions of other files that were read as a part of this one.
    pub followed: FxHashSet<DefId>,
    /// The callbacks of the calling file that are given a builder.
    pub callbacks: Vec<(Place, Builder)>,
}

pub(super) struct Reader<'p, 'a> {
    pub constants: Constants<'p, 'a>,
    pub shared: Shared<'p>,
    pub found: Found,
    pub functions: FxHashMap<&'a str, Callable<'a>>,
    used: FxHashSet<&'a str>,
    /// What has been read, and whether in a down half.
    pub seen: FxHashSet<(&'a str, bool)>,
    /// How often something was met that changes a schema, or would with other constants.
    pub leads: usize,
    /// The functions that have met such a thing. No other is read again.
    defining: FxHashSet<&'a str>,
    /// Where the names come from that have been reported as unknown.
    pub unnamed_tables: FxHashSet<(String, usize)>,
    pub is_migration: bool,
    pub is_undoing: bool,
    names_a_builder: OnceCell<bool>,
    /// Whether each name is that of a down half. Splitting one into words is slow.
    down_names: FxHashMap<String, bool>,
    pub repeats: usize,
    pub depth: usize,
}

pub(super) fn read<'a>(program: &Program, module: DefId, tree: &'a ast::Program<'a>, shared: Shared) -> Found {
    let declared = Declared::of(program, module, tree);
    let (version, mut reader) = (declared.version.map(str::to_owned), Reader::new(declared, shared));
    reader.visit_program(tree);
    // What is only used by itself, or by nothing that runs.
    let mut left: Vec<_> = reader.functions.iter().map(|(&name, function)| (function.span().start, name)).collect();
    left.sort_unstable();
    for (_, name) in left {
        if !reader.seen.contains(&(name, true)) && !reader.is_taken(reader.functions[name]) {
            reader.follow(name, None);
        }
    }
    if reader.constants.is_spent() {
        let (source, cause) = (&program.file(module).source, "it puts too much text together".to_owned());
        reader.found.unread.push(Unread { at: source.place(0..0), skipped: source.place(0..source.text.len()), cause });
    }
    Found { version, ..reader.found }
}

impl<'p, 'a> Reader<'p, 'a> {
    pub fn new(Declared { constants, functions, used, .. }: Declared<'p, 'a>, shared: Shared<'p>) -> Self {
        let (found, seen, defining, unnamed_tables, names_a_builder, down_names) = Default::default();
        let is_migration = super::is_migration(constants.program.file(constants.module));
        Self {
            constants,
            shared,
            found,
            functions,
            used,
            seen,
            defining,
            unnamed_tables,
            is_migration,
            is_undoing: false,
            names_a_builder,
            down_names,
            leads: 0,
            repeats: 0,
            depth: 0,
        }
    }

    /// Whether the file is a migration, or names a library that builds them.
    pub fn is_about_builders(&self) -> bool {
        let text = self.constants.file_text();
        self.is_migration || *self.names_a_builder.get_or_init(|| super::names_a_builder(text))
    }

    /// Counts the times if they may be.
    pub fn repeat(&mut self, times: usize) -> bool {
        let may_be = self.repeats + times <= MAX_REPEATS;
        self.repeats += if may_be { times } else { 0 };
        may_be
    }

    pub fn may_call(&self) -> bool {
        self.depth < MAX_CALL_DEPTH
    }

    fn is_taken(&self, function: Callable) -> bool {
        self.shared.taken.iter().any(|text| text.end == function.span().end && text.start <= function.span().start)
    }

    /// Reads a function where it is written, unless other files have read it where they call it.
    pub fn run_in_place(&mut self, function: Callable<'a>) {
        if !self.is_taken(function) {
            self.run(function, &[]);
        }
    }

    pub fn change(&mut self, change: Change) {
        self.leads += usize::from(change.defines());
        self.found.changes.extend((!self.is_undoing).then_some(change));
    }

    fn undoes(&mut self, name: &str) -> bool {
        self.down_names
            .get(name)
            .copied()
            .unwrap_or_else(|| *self.down_names.entry(name.to_owned()).or_insert(is_undoing(name)))
    }

    pub fn under(&mut self, name: &str, read: impl FnOnce(&mut Self)) {
        let outer = self.is_undoing;
        self.is_undoing |= self.undoes(name);
        read(self);
        self.is_undoing = outer;
    }

    /// Reads a definition in its place, unless it is read where it is used.
    pub fn definition(&mut self, name: &'a str, read: impl FnOnce(&mut Self)) {
        let is_data = self.constants.declared.get(name).is_some_and(|value| is_text(value.get_inner_expression()));
        let is_known = is_data || self.functions.contains_key(name);
        if !(is_known && self.used.contains(name) && !self.undoes(name)) {
            let leads = self.leads;
            self.seen.extend(is_known.then_some((name, self.is_undoing)));
            self.under(name, read);
            self.defining.extend((self.leads > leads).then_some(name));
        }
    }

    pub fn follow(&mut self, name: &'a str, call: Option<&'a CallExpression<'a>>) {
        if !self.may_call() || self.constants.bound_to(name).is_some() {
            return;
        }
        let given = call.map(|call| self.arguments(call)).unwrap_or_default();
        let is_telling = |value: &Bound| match value {
            Bound::Written(value) => is_text(value) || is_compound(value),
            Bound::Known(known) => !matches!(known, Known::Unknown(_) | Known::Function(_)),
            Bound::Nothing => false,
        };
        // In a migration, a second call may give another name that is not known.
        let is_special = (self.is_migration && call.is_some()) || given.iter().any(is_telling);
        let takes_builder = given.iter().any(|one| matches!(one, Bound::Known(Known::Builder(_))));
        let is_wanted = takes_builder || (is_special && self.defining.contains(name));
        let is_new = self.seen.insert((name, self.is_undoing));
        self.leads += usize::from(self.defining.contains(name));
        self.depth += 1;
        match (self.functions.get(name).copied(), self.constants.declared.get(name).copied()) {
            (Some(function), _) if is_new || (is_wanted && self.repeat(1)) => {
                let leads = self.leads;
                self.under(name, |this| this.run(function, &given));
                self.defining.extend((self.leads > leads).then_some(name));
            }
            (Some(_), _) if let Some(call) = call.filter(|_| is_wanted) => {
                self.note_unnamed(&Known::Unknown(self.constants.place(call.span)), call.span)
            }
            (None, Some(value)) if is_new && is_text(value.get_inner_expression()) => {
                self.under(name, |this| this.visit_expression(value))
            }
            _ => {}
        }
        self.depth -= 1;
    }

    pub fn run(&mut self, function: Callable<'a>, given: &[Bound<'a>]) {
        let bound = self.constants.bound.len();
        for (index, parameter) in function.parameters().items.iter().enumerate() {
            let default = || parameter.initializer.as_ref().map_or(Bound::Nothing, |default| self.given(default));
            self.bind(&parameter.pattern, given.get(index).cloned().unwrap_or_else(default));
        }
        function.statements().iter().for_each(|statement| self.visit_statement(statement));
        function.expression().into_iter().for_each(|value| self.visit_expression(value));
        self.constants.bound.truncate(bound);
    }

    /// False if the text is no SQL, so that what is inside it may still be.
    pub fn sql(&mut self, written: &'a Expression<'a>) -> bool {
        let mut text = Spliced::default();
        self.constants.append(written, &mut text, 8);
        self.statements(&text, None)
    }

    /// `call` is what may say more of an unread name than the text does.
    pub fn statements(&mut self, text: &Spliced, call: Option<&Place>) -> bool {
        let Script { changes, unread, .. } =
            read_embedded(&self.constants.program.file(self.constants.module).source, text);
        self.leads += usize::from(text.text().contains(HOLE) && may_define(text.text()));
        let unread = unread.into_iter().map(|one| Unread { skipped: call.cloned().unwrap_or(one.skipped), ..one });
        self.found.unread.extend(unread.filter(|_| !self.is_undoing));
        let is_sql = !changes.is_empty();
        changes.into_iter().for_each(|change| self.change(change));
        is_sql
    }
}
