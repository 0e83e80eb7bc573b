//! Tells the kinds of statement apart, and reads the short ones.

use std::sync::LazyLock;

use super::Reader;
use super::variables::Variables;
use crate::change::{Change, ColumnChange, Creation, TableName};
use crate::schema::{Evidence, Name, TableKind};
use crate::syntax::{Cursor, Kind, Token};

const MAX_NESTING: usize = 256;

pub(super) const VERBS: &str = "abort alter analyze attach begin call check checkpoint close cluster comment commit copy create \
    deallocate declare delete desc describe detach discard do drop end exchange exec execute explain fetch flush go \
    grant import insert install listen load lock merge notify optimize perform pragma prepare reassign refresh reindex \
    release rename repair replace reset revoke rollback savepoint security select set show source start system table \
    truncate unlock update use vacuum values with (";

pub(super) fn is_verb(token: &Token) -> bool {
    static EACH: LazyLock<Vec<&str>> = LazyLock::new(|| VERBS.split(' ').collect());
    EACH.iter().any(|verb| token.is(verb))
}

impl Reader<'_> {
    /// `conditions` are those of the blocks around the statement.
    pub(super) fn statement(&mut self, whole: Cursor, conditions: &[Evidence]) -> Option<()> {
        // A hole before a statement may stand for others, and hides none that is written.
        let holes = whole.0.iter().take_while(|token| token.is_hole()).count();
        if holes == whole.0.len() && self.depth == 0 {
            self.note_hole(*whole.0.first()?);
        }
        let whole = Cursor(&whole.0[holes..]);
        let mut rest = whole;
        let verb = rest.next()?;
        if whole.nesting().is_some_and(|depth| depth > MAX_NESTING) {
            self.give_up(whole.bytes(), &format!("parentheses are nested more than {MAX_NESTING} deep"));
            return None;
        }
        match verb.text.to_ascii_lowercase().as_str() {
            "create" | "replace" => self.create(whole, rest),
            "alter" if rest.eat_any(&["table", "materialized view", "sequence", "view"]) => {
                self.definition(whole, |reader| reader.alter_table(rest))
            }
            "alter" if rest.eat("schema") => {
                let (from, to) = (rest.next()?, rest.eat("rename to").then(|| rest.next())??);
                self.changes.push(Change::RenameSchema { from: from.inner().to_owned(), to: to.inner().to_owned() });
                Some(())
            }
            "drop" => self.drop(rest),
            "rename" if rest.eat_any(&["table", "tables"]) => rest.split_at_commas().try_for_each(|mut pair| {
                let (from, _, to) = (self.table_name(&mut pair)?, pair.eat("to"), self.table_name(&mut pair)?);
                self.changes.push(Change::Rename { from, to });
                Some(())
            }),
            "exchange" if rest.eat("tables") => {
                let (one, _, other) = (self.table_name(&mut rest)?, rest.eat("and"), self.table_name(&mut rest)?);
                self.changes.push(Change::Exchange(one, other));
                Some(())
            }
            "comment" if rest.eat("on") => self.comment_on(rest),
            "do" => {
                self.variables = Variables::default();
                self.quoted_body(rest)
            }
            "update" => self.update(Cursor::default(), rest, conditions),
            "insert" => self.insert(rest, conditions),
            "with" => {
                let common_tables = rest.until(&["update", "insert", "select", "delete", "with"]);
                let conditions = [conditions, &self.conditions(common_tables)].concat();
                if rest.eat("update") {
                    return self.update(common_tables, rest, &conditions);
                }
                self.nested(rest, |reader| _ = reader.statement(rest, &conditions));
                Some(())
            }
            "select" if self.depth == 0 && rest.after(&["into"]).is_some() => self.select_into(whole),
            "select" | "call" | "perform" => {
                self.calls(rest.until(&["from"]));
                Some(())
            }
            "execute" | "prepare" | "set" => self.dynamic_sql(rest, conditions),
            _ if self.depth == 0 && !is_verb(&verb) && holes == 0 => {
                self.give_up(whole.bytes(), "no SQL statement starts like this");
                None
            }
            _ => None,
        }
    }

    fn create(&mut self, whole: Cursor, mut rest: Cursor) -> Option<()> {
        let objects = ["table", "view", "sequence", "function", "procedure", "trigger"];
        let others = ["index", "type", "policy", "rule", "publication", "schema", "database", "extension", "event"];
        let modifiers = rest.until(&[objects.as_slice(), &others].concat());
        let has = |words: &[&str]| modifiers.0.iter().any(|token| token.is_any(words));
        let kind = match rest.next().map(|object| object.text.to_ascii_lowercase()).as_deref()? {
            "function" | "procedure" => return self.routine(rest),
            "trigger" => return self.trigger(rest),
            "table" | "sequence" if has(&["temp", "temporary"]) => TableKind::Temporary,
            "table" => TableKind::Table,
            "sequence" => TableKind::Sequence,
            "view" if has(&["materialized"]) => TableKind::MaterializedView,
            "view" => TableKind::View,
            _ => return None,
        };
        self.definition(whole, |reader| reader.create_table(kind, rest));
        // A sequence goes with the column that owns it, and so with that column's table.
        let owner = rest.after(&["owned"]).filter(|_| kind == TableKind::Sequence)?.after(&["by"])?.dotted_name();
        let (column, table) = owner.split_last()?;
        let table = self.qualified(table)?;
        let column = Name { text: format!("{}.{}", table.name.text, column.written_name()), ..table.name.clone() };
        if let Some(Change::Create(sequence)) = self.changes.last_mut() {
            sequence.reads.extend([table, TableName::new(None, column)]);
        }
        Some(())
    }

    /// Reads a statement that defines columns: by sqlparser if it can, else from the tokens.
    fn definition(&mut self, whole: Cursor, fallback: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        match self.parse(whole) {
            Some(changes) => self.changes.extend(changes),
            None if fallback(self).is_none() => self.give_up(whole.bytes(), "this definition is incomplete"),
            None if whole.nesting().is_none() => self.give_up(whole.bytes(), "its brackets do not match"),
            None => {}
        }
        Some(())
    }

    fn drop(&mut self, mut rest: Cursor) -> Option<()> {
        rest.eat_any(&["temporary", "materialized", "foreign"]);
        let object = rest.next()?.text.to_ascii_lowercase();
        let cascades = rest.0.last()?.is("cascade");
        rest.eat("if exists");
        for mut item in rest.split_at_commas() {
            let table = self.table_name(&mut item)?;
            let name = table.name.text.to_lowercase();
            self.changes.push(match object.as_str() {
                "table" | "view" | "sequence" => Change::Drop(table.clone()),
                "schema" | "database" => Change::DropSchema(name),
                "function" | "procedure" => Change::DropRoutine(name),
                "trigger" => Change::DropTrigger(name),
                _ => return None,
            });
            if cascades && matches!(object.as_str(), "table" | "view") {
                self.changes.push(Change::DropDependents(table));
            }
        }
        Some(())
    }

    fn comment_on(&mut self, mut rest: Cursor) -> Option<()> {
        let comment = self.quoted_text(rest.after(&["is"])?);
        let change = if rest.eat("column") {
            let mut parts = rest.dotted_name();
            let column = parts.pop()?.written_name();
            Change::column(&self.qualified(&parts)?, ColumnChange::Comment { column, comment })
        } else {
            rest.eat_any(&["table", "materialized view", "sequence"]).then_some(())?;
            Change::Comment { table: self.table_name(&mut rest)?, comment }
        };
        self.changes.push(change);
        Some(())
    }

    /// The string that comes next, joined with those that continue it.
    pub(super) fn quoted_text(&self, mut rest: Cursor) -> Option<Evidence> {
        rest.eat_any(&["=", "e"]);
        let mut parts = rest.0.iter().take_while(|token| token.kind == Kind::Text || token.text.starts_with('"'));
        let mut text = self.evidence(*parts.next()?);
        text.text.extend(parts.map(Token::inner));
        Some(text)
    }

    fn select_into(&mut self, query: Cursor) -> Option<()> {
        let mut target = query.after(&["into"]).filter(|target| !target.at_any(&["outfile", "dumpfile"]))?;
        let kind = if target.eat_any(&["temp", "temporary"]) { TableKind::Temporary } else { TableKind::Table };
        target.eat("unlogged");
        target.eat("table");
        let mut creation = Creation::new(kind, self.table_name(&mut target)?);
        self.take_query(&mut creation, query);
        self.changes.push(Change::Create(Box::new(creation)));
        Some(())
    }
}
