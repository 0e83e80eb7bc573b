//! Table definitions from their tokens alone, for the statements that sqlparser refuses.

use super::{Reader, json};
use crate::change::{Change, ColumnChange, Creation, TableName};
use crate::schema::{Column, Storage, TableKind, ValueKind};
use crate::syntax::{Cursor, Kind};

const AFTER_TYPE: [&str; 16] = [
    "not",
    "null",
    "default",
    "primary",
    "unique",
    "references",
    "check",
    "constraint",
    "generated",
    "as",
    "collate",
    "comment",
    "materialized",
    "alias",
    "after",
    "using",
];

impl<'a> Reader<'a> {
    /// Reads what follows `CREATE TABLE`, `CREATE VIEW` or `CREATE SEQUENCE`.
    pub(super) fn create_table(&mut self, kind: TableKind, mut rest: Cursor) -> Option<()> {
        let if_not_exists = rest.eat("if not exists");
        // A hole may stand for `IF NOT EXISTS`.
        if let [hole, name, next, ..] = rest.0
            && hole.is_hole()
            && name.is_name()
            && (next.is(".") || (next.is("(") && !name.is_hole() && !name.is("as")))
        {
            rest.next();
        }
        let mut creation = Creation { if_not_exists, ..Creation::new(kind, self.table_name(&mut rest)?) };
        self.skip_cluster(&mut rest);
        if rest.eat("to") {
            // A ClickHouse view that feeds another table stores nothing itself.
            creation.kind = TableKind::View;
        }
        if rest.eat("using") {
            rest.next();
        }
        let is_complete = !rest.is_empty() || !matches!(kind, TableKind::Table | TableKind::MaterializedView);
        if kind != TableKind::Sequence {
            self.table_body(&mut creation, rest);
        }
        is_complete.then(|| self.changes.push(Change::Create(Box::new(creation))))
    }

    fn table_body(&mut self, creation: &mut Creation, mut rest: Cursor) {
        if rest.eat("like") {
            creation.copies.extend(self.table_name(&mut rest));
        }
        for mut element in rest.parenthesized().unwrap_or_default().split_at_commas() {
            if element.eat("like") {
                creation.copies.extend(self.table_name(&mut element));
            } else if !is_constraint(element) {
                creation.columns.extend(self.column(element));
            }
        }
        creation.comment = rest.after(&["comment"]).and_then(|text| self.quoted_text(text));
        rest.until(&["as", "select"]);
        if rest.eat("as") && !rest.at_any(&["select", "with", "(", "values"]) {
            rest.eat("table");
            creation.copies.extend(self.table_name(&mut rest));
        } else {
            self.take_query(creation, rest);
        }
    }

    /// Reads what follows `ALTER TABLE`.
    pub(super) fn alter_table(&mut self, mut rest: Cursor) -> Option<()> {
        rest.eat("if exists");
        rest.eat("only");
        let mut table = self.table_name(&mut rest)?;
        self.skip_cluster(&mut rest);
        for action in rest.split_at_commas() {
            self.alter_action(&mut table, action);
        }
        Some(())
    }

    fn alter_action(&mut self, table: &mut TableName, mut action: Cursor) -> Option<()> {
        self.note_hole(*action.0.first()?);
        let verb = action.next()?.text.to_ascii_lowercase();
        if verb == "set" && action.eat("schema") {
            self.changes.push(Change::MoveToSchema { table: table.clone(), schema: action.next()?.written_name() });
            return None;
        }
        if matches!(verb.as_str(), "enable" | "disable") && action.eat("row level security") {
            self.changes.push(Change::RowSecurity { table: table.clone(), is_enabled: verb == "enable" });
        }
        let says_column = action.eat("column");
        action.eat_any(&["if not exists", "if exists"]);
        let mut changes = Vec::new();
        match verb.as_str() {
            "add" => {
                let definitions = action.parenthesized().unwrap_or(action).split_at_commas();
                let columns = definitions.filter(|&definition| says_column || !is_constraint(definition));
                changes.extend(columns.filter_map(|definition| self.column(definition)).map(ColumnChange::Add));
            }
            "drop" if says_column || action.0.get(1).is_none_or(|next| next.is_any(&["cascade", "restrict"])) => {
                changes.push(ColumnChange::Drop(action.next()?.written_name()));
            }
            "rename" if action.0.get(1).is_some_and(|next| next.is("to")) => {
                let (from, _, to) = (action.next()?.written_name(), action.next(), action.next()?);
                self.note_hole(to);
                changes.push(ColumnChange::Rename { from, to: self.name(to) });
            }
            "rename" if !action.at_any(&["constraint", "index", "key"]) => {
                action.eat_any(&["to", "as"]);
                let to = self.table_name(&mut action)?;
                self.changes.push(Change::Rename { from: std::mem::replace(table, to.clone()), to });
            }
            "change" => {
                let (from, column) = (action.next()?.written_name(), self.column(action)?);
                changes
                    .extend([ColumnChange::Rename { from, to: column.name.clone() }, ColumnChange::Redefine(column)]);
            }
            "modify" => changes.push(ColumnChange::Redefine(self.column(action)?)),
            "alter" => {
                let name = self.name(action.next()?);
                if action.eat_any(&["type", "set data type"]) {
                    changes.push(ColumnChange::Redefine(Column::of_sql_type(name, self.type_of(&mut action))));
                } else if action.eat_any(&["set default", "drop default"]) {
                    changes.push(ColumnChange::Default { column: name.text, json_keys: json::keys(action) });
                }
            }
            "comment" if says_column => {
                let column = action.next()?.written_name();
                changes.push(ColumnChange::Comment { column, comment: self.quoted_text(action) });
            }
            _ => {}
        }
        self.changes.extend(changes.into_iter().map(|change| Change::column(table, change)));
        Some(())
    }

    fn column(&mut self, mut definition: Cursor) -> Option<Column> {
        self.note_hole(*definition.0.first()?);
        let name = definition.next().filter(|name| name.kind != Kind::Symbol && !name.written_name().is_empty())?;
        if definition.at_any(&["="]) {
            // An option of a virtual table, such as `content='threads'`.
            return None;
        }
        let mut column = Column::of_sql_type(self.name(name), self.type_of(&mut definition));
        column.comment = definition.after(&["comment"]).and_then(|text| self.quoted_text(text));
        column.json_keys = definition.after(&["default"]).map(json::keys).unwrap_or_default();
        let is_generated = definition.after(&["as"]).is_some_and(|value| value.at_any(&["("]));
        if definition.at_any(&["alias"]) || (is_generated && definition.after(&["stored", "persistent"]).is_none()) {
            column.storage = Storage::Virtual;
        }
        Some(column)
    }

    fn type_of(&self, definition: &mut Cursor) -> &'a str {
        &self.text[definition.until(&AFTER_TYPE).bytes()]
    }

    /// Passes ClickHouse's `ON CLUSTER x`, or a hole in its place. One that ends the statement stands for the rest.
    fn skip_cluster(&mut self, rest: &mut Cursor) {
        if rest.eat("on cluster") {
            rest.next();
        }
        while let Some(&hole) = rest.0.first().filter(|token| token.is_hole()) {
            rest.next();
            if rest.is_empty() {
                self.note_hole(hole);
            }
        }
    }
}

fn is_constraint(mut element: Cursor) -> bool {
    if element.eat_any(&["constraint", "primary key", "foreign key", "unique", "check", "fulltext", "spatial"]) {
        return true;
    }
    // These are also names of columns: `key varchar(10)` has a type where `KEY by_role (role)` has a list of names.
    if !element.eat_any(&["key", "index", "exclude", "projection", "partition"]) {
        return false;
    }
    let has_type = element.0.first().is_some_and(|next| ValueKind::of_type(next.text) != ValueKind::Unknown);
    let lists_names = element.0.get(1..3).is_some_and(|next| next[0].is("(") && next[1].is_name());
    lists_names || !(has_type || element.is_empty() || element.at_any(&AFTER_TYPE[..5]))
}
