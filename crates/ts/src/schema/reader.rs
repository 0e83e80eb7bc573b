//! Goes through a file as it would run: a function or a constant is read where it is used, and a loop once for each
//! element of a constant list. What only a `down` half uses is left out.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, *};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use ruling_source::{Place, Spliced, Unread, words};
use ruling_sql::{Change, Script, ScriptKind, TableName, is_down_name, read_embedded};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Constants, argument, field, is_text};
use super::helpers::Helper;
use super::{NAMES, ends_in};
use crate::program::{DefId, Program};
use crate::syntax::{Callable, key_name, member_parts};

/// The calls and rounds that are read again with their constants, in one file.
const MAX_REPEATS: usize = 4096;
const MAX_CALL_DEPTH: usize = 16;

pub(super) struct Reader<'p, 'a> {
    pub constants: Constants<'p, 'a>,
    pub changes: Vec<Change>,
    pub models: Vec<Change>,
    unread: Vec<Unread>,
    pub helpers: &'p [Helper],
    /// The parameters that are a table's builder.
    pub builders: Vec<(&'a str, TableName)>,
    functions: FxHashMap<&'a str, Callable<'a>>,
    used: FxHashSet<&'a str>,
    /// What has been read, and whether in a down half.
    seen: FxHashSet<(&'a str, bool)>,
    is_undoing: bool,
    /// Whether each name is that of a down half. Splitting one into words is slow.
    down_names: FxHashMap<String, bool>,
    repeats: usize,
    depth: usize,
}

/// Gives the changes, then the models.
pub(super) fn read<'a>(
    program: &Program,
    module: DefId,
    tree: &'a ast::Program<'a>,
    helpers: &[Helper],
) -> [Script; 2] {
    let mut names = Declared {
        constants: Constants::new(program, module, None),
        functions: FxHashMap::default(),
        used: FxHashSet::default(),
        twice: Vec::new(),
    };
    names.visit_program(tree);
    let Declared { mut constants, mut functions, used, twice } = names;
    for name in twice {
        constants.declared.remove(name);
        functions.remove(name);
    }
    let (changes, models, unread, builders, seen, down_names) = Default::default();
    let mut reader = Reader {
        constants,
        changes,
        models,
        unread,
        helpers,
        builders,
        functions,
        used,
        seen,
        down_names,
        is_undoing: false,
        repeats: 0,
        depth: 0,
    };
    reader.visit_program(tree);
    // What is only used by itself, or by nothing that runs.
    let mut left: Vec<_> = reader.functions.iter().map(|(&name, function)| (function.span().start, name)).collect();
    left.sort_unstable();
    for (_, name) in left {
        if !reader.seen.contains(&(name, true)) {
            reader.follow(name, None);
        }
    }
    let path = &program.file(module).source.path;
    [
        Script { unread: reader.unread, ..Script::new(path, reader.changes) },
        Script { kind: ScriptKind::Models, ..Script::new(path, reader.models) },
    ]
}

struct Declared<'p, 'a> {
    constants: Constants<'p, 'a>,
    functions: FxHashMap<&'a str, Callable<'a>>,
    used: FxHashSet<&'a str>,
    twice: Vec<&'a str>,
}

impl<'a> Visit<'a> for Declared<'_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let (name, value, function) = match kind {
            AstKind::VariableDeclarator(variable)
                if let (BindingPattern::BindingIdentifier(id), Some(value)) = (&variable.id, &variable.init) =>
            {
                (id.name.as_str(), Some(value), Callable::of(value))
            }
            AstKind::Function(function)
                if let Some(id) = function.id.as_ref().filter(|_| function.is_declaration()) =>
            {
                (id.name.as_str(), None, Some(Callable::Plain(function)))
            }
            AstKind::MethodDefinition(method) if let Some(name) = key_name(&method.key) => {
                (name.as_str(), None, Some(Callable::Plain(&method.value)))
            }
            AstKind::IdentifierReference(name) => return self.used.extend([name.name.as_str()]),
            AstKind::StaticMemberExpression(member) if matches!(member.object, Expression::ThisExpression(_)) => {
                return self.used.extend([member.property.name.as_str()]);
            }
            AstKind::TSEnumDeclaration(all) => {
                let variants = all.body.members.iter().filter_map(|one| {
                    Some(((all.id.name.as_str(), one.id.static_name().as_str()), one.initializer.as_ref()?))
                });
                return self.constants.enums.extend(variants);
            }
            _ => return,
        };
        let earlier_value = value.and_then(|value| self.constants.declared.insert(name, value));
        let earlier_function = function.and_then(|function| self.functions.insert(name, function));
        self.twice.extend((earlier_value.is_some() || earlier_function.is_some()).then_some(name));
    }
}

fn undoes(name: &str) -> bool {
    is_down_name(name)
        || words(name).first().is_some_and(|first| matches!(first.as_str(), "reset" | "wipe" | "purge" | "destroy"))
}

impl<'a> Reader<'_, 'a> {
    pub fn change(&mut self, change: Change) {
        self.changes.extend((!self.is_undoing).then_some(change));
    }

    fn undoes(&mut self, name: &str) -> bool {
        self.down_names
            .get(name)
            .copied()
            .unwrap_or_else(|| *self.down_names.entry(name.to_owned()).or_insert(undoes(name)))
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
        let given: Vec<_> = call
            .iter()
            .flat_map(|call| &call.arguments)
            .map(|one| one.as_expression().map(|one| self.constants.value(one)))
            .collect();
        let is_constant = |value: &Expression| {
            is_text(value) || matches!(value, Expression::ArrayExpression(_) | Expression::ObjectExpression(_))
        };
        let is_builder = |value: &Expression| self.builders.iter().any(|builder| value.is_specific_id(builder.0));
        let is_special =
            given.iter().flatten().any(|value| is_constant(value) || is_builder(value)) && self.repeats < MAX_REPEATS;
        if self.depth == MAX_CALL_DEPTH || self.constants.bound.iter().any(|bound| bound.0 == name) {
            return;
        }
        let is_new = self.seen.insert((name, self.is_undoing));
        self.depth += 1;
        match (self.functions.get(name).copied(), self.constants.declared.get(name).copied()) {
            (Some(function), _) if is_new || is_special => self.under(name, |this| this.run(function, &given)),
            (None, Some(value)) if is_new && is_text(value.get_inner_expression()) => {
                self.under(name, |this| this.visit_expression(value))
            }
            _ => {}
        }
        self.depth -= 1;
    }

    pub fn run(&mut self, function: Callable<'a>, given: &[Option<&'a Expression<'a>>]) {
        let (bound, builders) = (self.constants.bound.len(), self.builders.len());
        self.repeats += 1;
        for (index, parameter) in function.parameters().items.iter().enumerate() {
            let value = given.get(index).copied().flatten();
            let table = self
                .builders
                .iter()
                .rev()
                .find(|builder| value.is_some_and(|value| value.is_specific_id(builder.0)))
                .map(|builder| builder.1.clone());
            self.builders.extend(parameter.pattern.get_identifier_name().map(|name| name.as_str()).zip(table));
            self.bind(&parameter.pattern, value);
        }
        self.visit_statements_of(function);
        self.constants.bound.truncate(bound);
        self.builders.truncate(builders);
    }

    fn visit_statements_of(&mut self, function: Callable<'a>) {
        function.statements().iter().for_each(|statement| self.visit_statement(statement));
        function.expression().into_iter().for_each(|value| self.visit_expression(value));
    }

    fn bind(&mut self, pattern: &'a BindingPattern<'a>, value: Option<&'a Expression<'a>>) {
        let value = value.map(|value| self.constants.value(value));
        match (pattern, value) {
            (BindingPattern::BindingIdentifier(id), _) => {
                self.constants.bound.push((id.name.as_str(), value.filter(|value| !value.is_identifier_reference())))
            }
            (BindingPattern::AssignmentPattern(with), _) => self.bind(&with.left, value.or(Some(&with.right))),
            (BindingPattern::ObjectPattern(all), _) => {
                all.properties
                    .iter()
                    .for_each(|one| self.bind(&one.value, key_name(&one.key).and_then(|key| field(value?, &key))));
            }
            (BindingPattern::ArrayPattern(all), _) => {
                let element = |index| {
                    if let Expression::ArrayExpression(list) = value? {
                        ArrayExpressionElement::as_expression(list.elements.get(index)?)
                    } else {
                        None
                    }
                };
                all.elements
                    .iter()
                    .enumerate()
                    .for_each(|(index, one)| one.iter().for_each(|one| self.bind(one, element(index))));
            }
        }
    }

    fn elements(&self, list: &'a Expression<'a>) -> Option<Vec<&'a Expression<'a>>> {
        let Expression::ArrayExpression(list) = self.constants.value(list) else { return None };
        let all: Vec<_> = list.elements.iter().filter_map(ArrayExpressionElement::as_expression).collect();
        Some(all).filter(|all| !all.is_empty() && self.repeats + all.len() < MAX_REPEATS)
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
        self.unread.extend(unread.filter(|_| !self.is_undoing));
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
        if let ("forEach" | "map", Some(all), Some(function)) =
            (name, object.and_then(|list| self.elements(list)), argument(it, 0).and_then(Callable::of))
        {
            return all.into_iter().for_each(|one| self.run(function, &[Some(one)]));
        }
        if super::builders::is_temporary(it) {
            return;
        }
        match object {
            Some(Expression::ThisExpression(_)) | None if self.functions.contains_key(name) => {
                self.follow(name, Some(it))
            }
            _ => {
                self.visit_expression(&it.callee);
                self.helper_call(name, it);
            }
        }
        if !self.model(it) && !self.builder_call(it) && !NAMES.remarks.iter().any(|remark| remark == name) {
            self.under(name, |this| this.visit_arguments(&it.arguments));
        }
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        let it = self.alloc(it);
        let (ForStatementLeft::VariableDeclaration(variable), Some(all)) = (&it.left, self.elements(&it.right)) else {
            return walk::walk_for_of_statement(self, it);
        };
        for one in all {
            let bound = self.constants.bound.len();
            self.repeats += 1;
            variable.declarations.iter().for_each(|variable| self.bind(&variable.id, Some(one)));
            self.visit_statement(&it.body);
            self.constants.bound.truncate(bound);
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
            Some(name) => self.definition(name.as_str(), |this| this.run(function, &[])),
            None => self.run(function, &[]),
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.run(Callable::Arrow(self.alloc(it)), &[]);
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
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.entity(self.alloc(it));
        self.visit_class_body(&it.body);
    }
}
