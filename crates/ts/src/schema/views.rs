//! The columns that the builder of a materialized view is given.

use oxc_ast::AstKind;
use oxc_ast::ast::{CallExpression, Expression};
use oxc_ast_visit::Visit;
use ruling_sql::{Change, Column, ColumnChange, Name, TableName, ValueKind};

use super::constants::{Constants, argument};
use super::known::Known;
use super::reader::Reader;

impl<'a> Reader<'_, 'a> {
    pub(super) fn view_call(&mut self, view: &TableName, method: &str, call: &'a CallExpression<'a>) {
        let columns = match (method, argument(call, 0)) {
            ("columns", Some(listed)) => self.columns(&self.constants.known(listed), None, call.span),
            ("as", Some(query)) => {
                let mut aliases = Aliases { constants: &self.constants, found: Vec::new() };
                aliases.visit_expression(self.constants.value(query));
                aliases.found.into_iter().map(|name| Column::new(name, ValueKind::Unknown)).collect()
            }
            _ => Vec::new(),
        };
        columns.into_iter().for_each(|column| self.change(Change::column(view, ColumnChange::Add(column))));
    }
}

/// The names that a query gives: `.as("n")`, `count("* as n")` and `count({ n: "*" })`.
struct Aliases<'c, 'p, 'a> {
    constants: &'c Constants<'p, 'a>,
    found: Vec<Name>,
}

impl Aliases<'_, '_, '_> {
    fn selected(&mut self, entry: &Known) {
        match entry {
            Known::Text(Name { text, at }) => {
                let alias = text.rsplit_once(" as ").or_else(|| text.rsplit_once(" AS "));
                let name = alias.map_or(text.as_str(), |alias| alias.1).rsplit('.').next().unwrap_or_default();
                let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
                self.found.extend(is_name.then(|| Name { text: name.to_owned(), at: at.clone() }));
            }
            Known::List(all) => all.iter().for_each(|one| self.selected(one)),
            Known::Record(all) => all.iter().for_each(|one| self.selected(&one.0)),
            _ => {}
        }
    }
}

impl<'a> Visit<'a> for Aliases<'_, '_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let AstKind::CallExpression(call) = kind else { return };
        let name = call.callee_name().unwrap_or_default();
        if ["as", "select", "column", "count", "sum", "min", "max", "avg"].iter().any(|start| name.starts_with(start)) {
            let given: Vec<&Expression> = call.arguments.iter().filter_map(|one| one.as_expression()).collect();
            given.into_iter().for_each(|one| self.selected(&self.constants.known(one)));
        }
    }
}
