//! The constants and functions of a file, by name. A name that is given two values has none.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, *};
use oxc_ast_visit::Visit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Constants, THIS};
use crate::program::{DefId, Program};
use crate::syntax::{Callable, key_name};

/// How many digits of its class's name TypeORM takes for the version of a migration.
const STAMP_DIGITS: usize = 13;

pub(super) struct Declared<'p, 'a> {
    pub constants: Constants<'p, 'a>,
    pub functions: FxHashMap<&'a str, Callable<'a>>,
    /// With those that have no name, outermost first.
    pub callables: Vec<Callable<'a>>,
    pub used: FxHashSet<&'a str>,
    /// What the name of a migration's class says.
    pub version: Option<&'a str>,
    /// How often each name is bound in any way.
    bindings: FxHashMap<&'a str, usize>,
    twice: Vec<&'a str>,
    fields_twice: Vec<&'a str>,
}

impl<'p, 'a> Declared<'p, 'a> {
    pub fn of(program: &'p Program, module: DefId, tree: &'a ast::Program<'a>) -> Self {
        let (functions, callables, used, version, bindings, twice, fields_twice) = Default::default();
        let constants = Constants::new(program, module, None);
        let mut all = Self { constants, functions, callables, used, version, bindings, twice, fields_twice };
        all.visit_program(tree);
        for name in &all.twice {
            all.constants.declared.remove(name);
            all.functions.remove(name);
        }
        for &name in &all.fields_twice {
            all.constants.members.remove(&(THIS, name));
        }
        all
    }

    /// For a reader that keeps no track of parameters, any of which may hide a constant.
    pub fn into_unhidden(mut self) -> Constants<'p, 'a> {
        self.bindings.iter().filter(|one| *one.1 > 1).for_each(|one| self.constants.hide(one.0));
        self.constants
    }

    fn class(&mut self, class: &'a Class<'a>) {
        let name = class.id.as_ref().map_or("", |id| id.name.as_str());
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(field)
                    if let (Some(key), Some(value)) = (key_name(&field.key), &field.value) =>
                {
                    self.field(key.as_str(), value);
                    self.constants.members.extend(field.r#static.then_some(((name, key.as_str()), value)));
                }
                ClassElement::MethodDefinition(method) if key_name(&method.key).is_some_and(|key| key == "up") => {
                    self.version = self.version.or(stamp(name));
                }
                _ => {}
            }
        }
    }

    fn field(&mut self, name: &'a str, value: &'a Expression<'a>) {
        self.fields_twice.extend(self.constants.members.insert((THIS, name), value).map(|_| name));
    }
}

/// Milliseconds in TypeORM, and a date with its time in MikroORM.
fn stamp(class: &str) -> Option<&str> {
    let digits = class.rsplit(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() >= STAMP_DIGITS)?;
    let is_date = digits.len() == STAMP_DIGITS + 1 && digits.starts_with("20");
    Some(if is_date { digits } else { &digits[digits.len() - STAMP_DIGITS..] })
}

impl<'a> Visit<'a> for Declared<'_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let (name, value, function) = match kind {
            AstKind::VariableDeclarator(variable)
                if let (BindingPattern::BindingIdentifier(id), Some(value)) = (&variable.id, &variable.init) =>
            {
                (id.name.as_str(), Some(value), Callable::of(value))
            }
            AstKind::Function(function) => {
                self.callables.push(Callable::Plain(function));
                let Some(id) = function.id.as_ref().filter(|_| function.is_declaration()) else { return };
                (id.name.as_str(), None, Some(Callable::Plain(function)))
            }
            AstKind::ArrowFunctionExpression(arrow) => return self.callables.push(Callable::Arrow(arrow)),
            AstKind::MethodDefinition(method) if let Some(name) = key_name(&method.key) => {
                (name.as_str(), None, Some(Callable::Plain(&method.value)))
            }
            AstKind::BindingIdentifier(id) => return *self.bindings.entry(id.name.as_str()).or_default() += 1,
            AstKind::IdentifierReference(name) => return self.used.extend([name.name.as_str()]),
            AstKind::StaticMemberExpression(member) if matches!(member.object, Expression::ThisExpression(_)) => {
                return self.used.extend([member.property.name.as_str()]);
            }
            AstKind::AssignmentExpression(assignment) => {
                if let (AssignmentTarget::AssignmentTargetIdentifier(variable), AssignmentOperator::Assign) =
                    (&assignment.left, assignment.operator)
                {
                    self.twice.push(variable.name.as_str());
                }
                let target = assignment.left.as_member_expression();
                let own = target.filter(|member| matches!(member.object(), Expression::ThisExpression(_)));
                return own
                    .and_then(|own| own.static_property_name())
                    .into_iter()
                    .for_each(|name| self.field(name, &assignment.right));
            }
            AstKind::Class(class) => return self.class(class),
            AstKind::TSEnumDeclaration(all) => {
                let variants = all.body.members.iter().filter_map(|one| {
                    Some(((all.id.name.as_str(), one.id.static_name().as_str()), one.initializer.as_ref()?))
                });
                return self.constants.members.extend(variants);
            }
            _ => return,
        };
        let earlier_value = value.and_then(|value| self.constants.declared.insert(name, value));
        let earlier_function = function.and_then(|function| self.functions.insert(name, function));
        self.twice.extend((earlier_value.is_some() || earlier_function.is_some()).then_some(name));
    }
}
