//! Statements that write data, read for what they show a column to hold.

use super::Reader;
use super::query::plain_column;
use crate::change::{Change, ColumnChange, TableName};
use crate::schema::Evidence;
use crate::syntax::{Cursor, Kind, Token};

/// A longer condition is a list of data, and says nothing more of what is counted.
const MAX_TERMS: usize = 64;

impl Reader<'_> {
    /// `before` are the tables of a `WITH`.
    pub(super) fn update(&mut self, before: Cursor, mut rest: Cursor, outer: &[Evidence]) -> Option<()> {
        rest.eat("only");
        let table = self.table_name(&mut rest)?;
        let joined = rest.until(&["set"]);
        rest.next()?;
        let assignments = rest.until(&["from", "where", "returning"]);
        let rows = [outer, &self.conditions(joined), &self.conditions(rest)].concat();
        let counts_aside = [before, joined, rest].into_iter().any(is_count);
        for assignment in assignments.split_at_commas() {
            self.assignment(&table, assignment, &rows, counts_aside);
        }
        Some(())
    }

    /// `counts_aside`: a joined query counts, so a column of it may be the value.
    fn assignment(
        &mut self,
        table: &TableName,
        mut value: Cursor,
        rows: &[Evidence],
        counts_aside: bool,
    ) -> Option<()> {
        let column = value.dotted_name().pop().filter(|_| value.eat("="))?;
        let keys = self.key_changes(column, value);
        if !keys.is_empty() {
            self.changes.extend(keys.into_iter().map(|change| Change::column(table, change)));
            return Some(());
        }
        let source = plain_column(value);
        let change = if is_count(value) || steps_by_one(value, column) || (counts_aside && source.is_some()) {
            ColumnChange::Count { column: self.name(column), counts: self.counted(value, rows) }
        } else {
            let source_column = source?.written_name();
            ColumnChange::Fill { column: column.written_name(), source: table.clone(), source_column }
        };
        self.changes.push(Change::column(table, change));
        Some(())
    }

    pub(super) fn insert(&mut self, rest: Cursor, outer: &[Evidence]) -> Option<()> {
        let mut rest = rest.after(&["into"])?;
        let table = self.table_name(&mut rest)?;
        let columns = rest.parenthesized().unwrap_or_default().split_at_commas().filter_map(|mut column| column.next());
        let columns: Vec<_> = columns.collect();
        let listed = rest.after(&["values"]).unwrap_or_default().until(&["on", "returning"]);
        for row in listed.split_at_commas().filter_map(|mut row| row.parenthesized()) {
            self.inserted_keys(&table, &columns, row.split_at_commas());
        }
        if let Some(query) = self.query(rest) {
            self.inserted_keys(&table, &columns, query.list.iter().map(|entry| entry.value));
            for (&column, entry) in columns.iter().zip(&query.list) {
                let change = if is_count(entry.value) {
                    let counts = self.counted(entry.value, &[outer, &query.rows].concat());
                    ColumnChange::Count { column: self.name(column), counts }
                } else if let (Some(source_column), [source]) = (entry.source(), query.tables.as_slice()) {
                    let source_column = source_column.written_name();
                    ColumnChange::Fill { column: column.written_name(), source: source.clone(), source_column }
                } else {
                    continue;
                };
                self.changes.push(Change::column(&table, change));
            }
        }
        let mut on_conflict = rest.after(&["update"])?;
        on_conflict.eat("set");
        for assignment in on_conflict.until(&["where", "returning"]).split_at_commas() {
            self.assignment(&table, assignment, outer, false);
        }
        Some(())
    }

    /// What a value counts among `rows`. A count of a column's distinct values counts those, whatever the rows are.
    pub(super) fn counted(&self, value: Cursor, rows: &[Evidence]) -> Vec<Evidence> {
        let is_distinct = |three: &[Token]| three[0].is("count") && three[2].is("distinct");
        let distinct =
            value.0.windows(3).position(is_distinct).and_then(|at| Cursor(&value.0[at + 3..]).dotted_name().pop());
        match distinct.filter(|column| !column.is_any(&["id", "case"])) {
            Some(column) => vec![self.evidence(column)],
            None => [rows, &self.conditions(value)].concat(),
        }
    }

    /// What a stretch of SQL says of the rows that it picks: each compared string, flag and table read.
    /// A term that the rows must not meet starts with `not`. Alternatives are also given in pairs, as `a or b`.
    pub(super) fn conditions(&self, clause: Cursor) -> Vec<Evidence> {
        let tokens = clause.0;
        let term = |at: usize| {
            let (before, after) = (&tokens[..at], Cursor(&tokens[at + 1..]));
            let holds = match tokens[at].kind {
                Kind::Text => compared_string(before)?,
                _ if !tokens[at].is_name() || after.at_any(&[".", "("]) => return None,
                _ if before.last().is_some_and(|last| last.is_any(&["from", "join"])) => true,
                _ => flag(before, after)?,
            };
            let term = self.evidence(tokens[at]);
            Some(if holds { term } else { negated(&term) })
        };
        let choice = |at: usize| {
            let (first, second) = (term(other_choice(&tokens[..at])?)?, term(at)?);
            Some(Evidence { text: format!("{} or {}", first.text, second.text), ..second })
        };
        let choices = (0..tokens.len()).filter(|&at| tokens[at].kind == Kind::Text).filter_map(choice);
        (0..tokens.len()).filter_map(term).take(MAX_TERMS).chain(choices.take(MAX_TERMS)).collect()
    }
}

pub(super) fn negated(term: &Evidence) -> Evidence {
    let text = term.text.strip_prefix("not ").map_or_else(|| format!("not {}", term.text), str::to_owned);
    Evidence { text, at: term.at.clone() }
}

/// Whether rows must equal the string that follows these tokens. `None` for one of several choices.
fn compared_string(before: &[Token]) -> Option<bool> {
    let mut listed = before.iter().rev().take(MAX_TERMS).skip_while(|token| token.kind == Kind::Text || token.is(","));
    match listed.next()? {
        token if token.is_any(&["=", "like", "ilike", "when"]) => Some(true),
        token if token.is_any(&["<>", "!=", "from"]) => Some(false),
        token if token.is("(") && listed.next()?.is("in") => Some(!listed.next()?.is("not")),
        _ => None,
    }
}

/// The string that these tokens offer as an alternative to the next: `'a', ` or `'a' OR role = `.
fn other_choice(before: &[Token]) -> Option<usize> {
    let distance = before.iter().rev().take(6).position(|token| token.kind == Kind::Text)?;
    let at = before.len() - 1 - distance;
    before.get(at + 1)?.is_any(&[",", "or"]).then_some(at)
}

/// Whether a name between these tokens is tested as true or as false.
fn flag(mut before: &[Token], mut after: Cursor) -> Option<bool> {
    if let [rest @ .., _, dot] = before
        && dot.is(".")
    {
        before = rest;
    }
    let holds = !before.last().is_some_and(|last| last.is("not"));
    if before.last().is_some_and(|last| !last.is_any(&["not", "and", "or", "where", "when", "if", "(", "on"])) {
        None
    } else if after.eat_any(&["= 0", "= false", "is false", "is not true"]) {
        Some(!holds)
    } else {
        let ends = ["= 1", "= true", "is true", "and", "or", "then", ")", "group", "for"];
        (after.is_empty() || after.eat_any(&ends)).then_some(holds)
    }
}

pub(super) fn is_count(value: Cursor) -> bool {
    let calls = |names: &[&str]| value.0.windows(2).any(|pair| pair[0].is_any(names) && pair[1].is("("));
    calls(&["count", "countif", "countstate", "countifstate"]) || (calls(&["sum"]) && yields_one(value))
}

/// `n + 1`, `n - 1`, or `n` plus a condition taken as a number.
fn steps_by_one(value: Cursor, column: Token) -> bool {
    let names_itself =
        value.0.iter().any(|token| token.is_name() && token.inner().eq_ignore_ascii_case(column.inner()));
    let adds_one = value.0.windows(2).any(|pair| pair[0].is_any(&["+", "-"]) && pair[1].is("1"));
    names_itself && (adds_one || (value.0.iter().any(|token| token.is("+")) && yields_one(value)))
}

/// `CASE WHEN .. THEN 1`, `IF(.., 1, 0)` or a bare comparison.
fn yields_one(value: Cursor) -> bool {
    let picks_one = value.0.windows(2).any(|pair| pair[0].is_any(&["then", ","]) && pair[1].is("1"));
    let compares = value.0.windows(3).any(|three| three[0].is("=") && three[1].kind == Kind::Text && three[2].is(")"));
    picks_one || (compares && !value.0.iter().any(|token| token.is_any(&["where", "case"])))
}
