//! Goes through a file as it would run: a function or a constant is read where it is used, and a loop once for each
//! element of a constant list. What only a `down` half uses is left out.

use std::cell::OnceCell;

use oxc_ast::ast::{self, *};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use ruling_source::{Place, Spliced, Unread};
use ruling_sql::{Change, Script, is_undoing, read_embedded};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builders::Builder;
use super::constants::{Bound, Constants, argument, is_text};
use super::declared::Declared;
use super::known::Known;
use super::scope::is_compound;
use super::{NAMES, Shared, bindings, ends_in};
use crate::program::{DefId, Program};
use crate::syntax::{Callable, key_name, member_parts};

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
    /// The functions that have been seen to change a schema, whose calls are unread past the limit.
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
            repeats: 0,
            depth: 0,
        }
    }

    /// Whether the file is a migration, or names a library that builds them.
    pub fn is_about_builders(&self) -> bool {
        let text = &self.constants.program.file(self.constants.module).source.text;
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
    fn run_in_place(&mut self, function: Callable<'a>) {
        if !self.is_taken(function) {
            self.run(function, &[]);
        }
    }

    pub fn change(&mut self, change: Change) {
        self.found.changes.extend((!self.is_undoing).then_some(change));
    }

    fn undoes(&mut self, name: &str) -> bool {
        self.down_names
            .get(name)
            .copied()
            .unwrap_or_else(|| *self.down_names.entry(name.to_owned()).or_insert(is_undoing(name)))
    }

    fn under(&mut self, name: &str, read: impl FnOnce(&mut Self)) {
        let outer = self.is_undoing;
        self.is_undoing |= self.undoes(name);
        read(self);
        self.is_undoing = outer;
    }

    /// Reads a definition in its place, unless it is read where it is used.
    fn definition(&mut self, name: &'a str, read: impl FnOnce(&mut Self)) {
        let is_data = self.constants.declared.get(name).is_some_and(|value| is_text(value.get_inner_expression()));
        let is_known = is_data || self.functions.contains_key(name);
        if !(is_known && self.used.contains(name) && !self.undoes(name)) {
            self.seen.extend(is_known.then_some((name, self.is_undoing)));
            self.under(name, read);
        }
    }

    fn follow(&mut self, name: &'a str, call: Option<&'a CallExpression<'a>>) {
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
        let is_new = self.seen.insert((name, self.is_undoing));
        self.depth += 1;
        match (self.functions.get(name).copied(), self.constants.declared.get(name).copied()) {
            (Some(function), _) if is_new || (is_special && self.repeat(1)) => {
                let count = self.found.changes.len();
                self.under(name, |this| this.run(function, &given));
                self.defining.extend(self.found.changes[count..].iter().any(Change::defines).then_some(name));
            }
            (Some(_), _) if let Some(call) = call.filter(|_| is_special && self.defining.contains(name)) => {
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
    fn sql(&mut self, written: &'a Expression<'a>) -> bool {
        let mut text = Spliced::default();
        self.constants.append(written, &mut text, 8);
        self.statements(&text, None)
    }

    /// `call` is what may say more of an unread name than the text does.
    pub fn statements(&mut self, text: &Spliced, call: Option<&Place>) -> bool {
        let Script { changes, unread, .. } =
            read_embedded(&self.constants.program.file(self.constants.module).source, text);
        let unread = unread.into_iter().map(|one| Unread { skipped: call.cloned().unwrap_or(one.skipped), ..one });
        self.found.unread.extend(unread.filter(|_| !self.is_undoing));
        let is_sql = !changes.is_empty();
        changes.into_iter().for_each(|change| self.change(change));
        is_sql
    }
}

impl<'a> Visit<'a> for Reader<'_, 'a> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        let it = self.alloc(it);
        let is_joined = matches!(it, Expression::CallExpression(call) if call.callee_name() == Some("join"));
        if (is_text(it) || is_joined || matches!(it, Expression::TaggedTemplateExpression(_))) && self.sql(it) {
            return;
        }
        match it {
            Expression::Identifier(name) => self.follow(name.name.as_str(), None),
            // Its parts have been read as one text.
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {}
            Expression::JSXElement(_) | Expression::JSXFragment(_) => {}
            Expression::NewExpression(new)
                if new.callee.get_identifier_reference().is_some_and(|name| ends_in(&name.name, &NAMES.remarks)) => {}
            Expression::NewExpression(new) if new.callee.is_specific_id("EntitySchema") => self.entity_schema(it),
            _ => walk::walk_expression(self, it),
        }
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let (it, name) = (self.alloc(it), self.alloc(it).callee_name().unwrap_or_default());
        let object = member_parts(&it.callee).map(|parts| parts.0);
        if let ("forEach" | "map", Some(list), Some(function)) = (name, object, argument(it, 0).and_then(Callable::of))
        {
            if !matches!(self.constants.value(list), Expression::ArrayExpression(_)) {
                self.visit_expression(list);
            }
            return self.elements(list).into_iter().for_each(|one| self.run(function, &[one]));
        }
        if super::builders::is_temporary(it) {
            return;
        }
        let is_remark = NAMES.remarks.iter().any(|remark| remark == name);
        match object {
            Some(Expression::ThisExpression(_)) | None if self.functions.contains_key(name) => {
                self.follow(name, Some(it))
            }
            None if let Some(Bound::Written(given)) = self.constants.bound_to(name)
                && let Some(function) = Callable::of(given) =>
            {
                self.call_back(function, it)
            }
            _ => {
                self.visit_expression(&it.callee);
                if !is_remark {
                    self.imported_call(name, it);
                }
            }
        }
        if bindings::filled(&self.constants, it).is_some_and(|text| self.statements(&text, None)) {
            self.seen.extend(
                argument(it, 0)
                    .and_then(|text| Some((text.get_identifier_reference()?.name.as_str(), self.is_undoing))),
            );
        } else if !self.model(it) && !self.builder_call(it) && !is_remark {
            self.under(name, |this| this.visit_arguments(&it.arguments));
        }
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        let it = self.alloc(it);
        let ForStatementLeft::VariableDeclaration(variable) = &it.left else {
            return walk::walk_for_of_statement(self, it);
        };
        if !matches!(self.constants.value(&it.right), Expression::ArrayExpression(_)) {
            self.visit_expression(&it.right);
        }
        for one in self.elements(&it.right) {
            let bound = self.constants.bound.len();
            variable.declarations.iter().for_each(|variable| self.bind(&variable.id, one.clone()));
            self.visit_statement(&it.body);
            self.constants.bound.truncate(bound);
        }
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        for variable in &self.alloc(it).declarations {
            self.visit_variable_declarator(variable);
            self.declare(variable, it.kind);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        match it.id.get_identifier_name() {
            Some(name) => self.definition(name.as_str(), |this| walk::walk_variable_declarator(this, it)),
            None => walk::walk_variable_declarator(self, it),
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, _: ScopeFlags) {
        let function = Callable::Plain(self.alloc(it));
        match it.name().filter(|_| it.is_declaration()) {
            Some(name) => self.definition(name.as_str(), |this| this.run_in_place(function)),
            None => self.run_in_place(function),
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.run_in_place(Callable::Arrow(self.alloc(it)));
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'a>) {
        self.definition(key_name(&it.key).unwrap_or_default().as_str(), |this| walk::walk_method_definition(this, it));
    }

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.under(&key_name(&it.key).unwrap_or_default(), |this| walk::walk_property_definition(this, it));
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        self.under(&key_name(&it.key).unwrap_or_default(), |this| this.visit_expression(&it.value));
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        self.under(it.left.get_identifier_name().unwrap_or_default(), |this| this.visit_expression(&it.right));
        if let AssignmentTarget::AssignmentTargetIdentifier(name) = &it.left {
            self.assign(name.name.as_str(), self.alloc(&it.right));
        }
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.entity(self.alloc(it));
        self.visit_class_body(&it.body);
    }
}
