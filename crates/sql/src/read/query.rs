//! The columns of a query whose result is stored.

use super::Reader;
use super::counts::is_count;
use crate::change::{Creation, TableName};
use crate::schema::{Column, Evidence, Name, ValueKind};
use crate::syntax::{Cursor, Kind, Token};

/// Each selected column is looked for in its statement, which must not take the square of its length.
const MAX_SEARCHED_TOKENS: usize = 1024;

/// One entry of a select list.
pub(super) struct Selected<'t> {
    pub value: Cursor<'t>,
    pub alias: Option<Token<'t>>,
}

impl<'t> Selected<'t> {
    /// The column that the entry passes on unchanged.
    pub fn source(&self) -> Option<Token<'t>> {
        plain_column(self.value)
    }
}

pub(super) struct Query<'t> {
    pub list: Vec<Selected<'t>>,
    pub tables: Vec<TableName>,
    /// What the query's clauses say of the rows that it reads.
    pub rows: Vec<Evidence>,
}

impl Reader<'_> {
    pub(super) fn query<'t>(&self, mut whole: Cursor<'t>) -> Option<Query<'t>> {
        let whole = whole.parenthesized().unwrap_or(whole);
        let mut rest = whole;
        let before = rest.until(&["select"]);
        rest.next()?;
        if rest.eat("distinct on") {
            rest.parenthesized();
        }
        rest.eat_any(&["distinct", "all"]);
        let list = rest.until(&["from", "into", "union"]).split_at_commas().map(selected).collect();
        let after_from =
            |(at, token): (usize, &Token)| token.is_any(&["from", "join"]).then(|| Cursor(&rest.0[at + 1..]));
        let tables = rest.0.iter().enumerate().filter_map(after_from).filter_map(|mut at| self.table_name(&mut at));
        Some(Query { list, tables: tables.collect(), rows: [self.conditions(before), self.conditions(rest)].concat() })
    }

    /// Adds a query's columns to a table. Names that the table lists without a type replace the query's own.
    pub(super) fn take_query(&self, creation: &mut Creation, whole: Cursor) {
        let Some(query) = self.query(whole) else { return };
        let renames = creation.columns.iter().all(|column| column.kind == ValueKind::Unknown);
        let mut given = if renames { std::mem::take(&mut creation.columns) } else { Vec::new() }.into_iter();
        for entry in &query.list {
            let Some(last) = entry.value.0.last() else { continue };
            if last.is("*") {
                creation.copies.extend(query.tables.iter().cloned());
                continue;
            }
            let own = self.name(entry.alias.or(entry.source()).unwrap_or(entry.value.0[0]));
            let name = given.next().map_or(own, |column| column.name);
            if !creation.columns.iter().any(|column| column.name.is(&name.text)) {
                creation.columns.push(self.selected_column(name, entry, &query, whole));
            }
        }
        creation.columns.extend(given);
        creation.reads = query.tables;
    }

    fn selected_column(&self, name: Name, entry: &Selected, query: &Query, whole: Cursor) -> Column {
        let mut column = Column::new(name, ValueKind::Unknown);
        let value = entry.source().and_then(|source| aliased(whole, source)).unwrap_or(entry.value);
        if is_count(value) {
            column.kind = ValueKind::Number;
            column.counts = self.counted(value, &query.rows);
        }
        let source = entry.source().map(|source| self.name(source));
        column.former_names.extend(source.filter(|source| !source.is(&column.name.text)));
        column
    }
}

/// What one of the first selects of a statement gives under a name.
fn aliased<'t>(whole: Cursor<'t>, name: Token) -> Option<Cursor<'t>> {
    let searched = &whole.0[..whole.0.len().min(MAX_SEARCHED_TOKENS)];
    let selects = (0..searched.len()).filter(|&at| searched[at].is("select"));
    let mut entries =
        selects.take(8).flat_map(|at| Cursor(&searched[at + 1..]).until(&["from"]).split_at_commas().map(selected));
    let entry = entries.find(|entry| entry.alias.is_some_and(|alias| alias.inner().eq_ignore_ascii_case(name.inner())));
    Some(entry?.value)
}

fn selected(entry: Cursor) -> Selected {
    match entry.0 {
        [value @ .., keyword, alias] if keyword.is("as") => Selected { value: Cursor(value), alias: Some(*alias) },
        [.., before, alias]
            if alias.is_name() && !alias.is("end") && (before.is(")") || before.kind != Kind::Symbol) =>
        {
            Selected { value: Cursor(&entry.0[..entry.0.len() - 1]), alias: Some(*alias) }
        }
        _ => Selected { value: entry, alias: None },
    }
}

/// The column in `c`, `t.c` or `coalesce(c, ..)`.
pub(super) fn plain_column(mut value: Cursor) -> Option<Token> {
    if value.eat_any(&["coalesce", "ifnull"]) {
        value = value.parenthesized()?.until(&[","]);
    }
    value.dotted_name().pop().filter(|name| name.is_name() && value.is_empty())
}
