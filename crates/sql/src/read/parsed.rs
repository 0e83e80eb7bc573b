//! Table definitions as sqlparser reads them.

use sqlparser::ast::{
    AlterTable, AlterTableOperation, ColumnDef, ColumnOption, CreateTable, Ident, ObjectName, RenameTableNameKind,
    Statement,
};
use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Location, Token as Parsed};

use super::{Reader, json};
use crate::change::{Change, ColumnChange, Creation, TableName};
use crate::schema::{Column, Name, TableKind};
use crate::syntax::{Cursor, Kind, Token};

/// sqlparser backtracks and recurses, so larger statements go straight to the fallback.
const MAX_TOKENS: usize = 2000;
const MAX_NESTING: usize = 6;

/// sqlparser takes `LIKE t` for a column and `key text` for an index, and keeps no place for the others.
const LEFT_TO_FALLBACK: [&str; 7] = ["like", "as", "comment", "alias", "index", "fulltext", "partition"];

impl Reader<'_> {
    /// `None` leaves the statement to the fallback.
    pub(super) fn parse(&self, whole: Cursor) -> Option<Vec<Change>> {
        let is_misread = |pair: &[Token]| pair[0].is_any(&["(", ",", "add"]) && pair[1].is("key");
        if whole.0.len() > MAX_TOKENS
            || whole.nesting()? > MAX_NESTING
            || whole.0.iter().any(|token| token.is_any(&LEFT_TO_FALLBACK) || token.has_hole())
            || whole.0.windows(2).any(is_misread)
        {
            return None;
        }
        let has_backticks = whole.0.iter().any(|token| token.text.starts_with('`'));
        let dialect: &dyn Dialect = if has_backticks { &MySqlDialect {} } else { &PostgreSqlDialect {} };
        let text = &self.text[whole.bytes()];
        let mut parser = Parser::new(dialect).try_with_sql(text).ok()?;
        let statement = parser.parse_statement().ok().filter(|_| parser.peek_token_ref().token == Parsed::EOF)?;
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let tree = Tree { reader: self, tokens: whole, text, line_starts };
        match statement {
            Statement::CreateTable(create) => tree.create(&create),
            Statement::AlterTable(alter) => tree.alter(&alter),
            _ => None,
        }
    }
}

/// Leads from sqlparser's lines and columns back to the statement's tokens.
struct Tree<'r> {
    reader: &'r Reader<'r>,
    tokens: Cursor<'r>,
    text: &'r str,
    line_starts: Vec<usize>,
}

impl Tree<'_> {
    fn create(&self, create: &CreateTable) -> Option<Vec<Change>> {
        let kind = if create.temporary { TableKind::Temporary } else { TableKind::Table };
        let columns: Vec<_> = create.columns.iter().map(|column| self.column(column)).collect::<Option<_>>()?;
        let creation =
            Creation { if_not_exists: create.if_not_exists, columns, ..Creation::new(kind, self.table(&create.name)?) };
        (!creation.columns.is_empty()).then(|| vec![Change::Create(Box::new(creation))])
    }

    fn alter(&self, alter: &AlterTable) -> Option<Vec<Change>> {
        let table = self.table(&alter.name)?;
        let mut changes = Vec::new();
        for operation in &alter.operations {
            changes.push(match operation {
                AlterTableOperation::AddColumn { column_def, .. } => {
                    Change::column(&table, ColumnChange::Add(self.column(column_def)?))
                }
                AlterTableOperation::DropColumn { column_names, .. } if let [name] = column_names.as_slice() => {
                    Change::column(&table, ColumnChange::Drop(name.value.clone()))
                }
                AlterTableOperation::RenameColumn { old_column_name, new_column_name } => {
                    let (from, to) = (old_column_name.value.clone(), self.name(new_column_name)?);
                    Change::column(&table, ColumnChange::Rename { from, to })
                }
                AlterTableOperation::RenameTable {
                    table_name: RenameTableNameKind::To(to) | RenameTableNameKind::As(to),
                } if alter.operations.len() == 1 => Change::Rename { from: table.clone(), to: self.table(to)? },
                AlterTableOperation::AddConstraint { .. } | AlterTableOperation::DropConstraint { .. } => continue,
                _ => return None,
            });
        }
        Some(changes)
    }

    fn column(&self, definition: &ColumnDef) -> Option<Column> {
        let mut column = Column::of_sql_type(self.name(&definition.name)?, &definition.data_type.to_string());
        for option in &definition.options {
            if let ColumnOption::Default(value) = &option.option {
                column.json_keys = json::keys_in_text(&value.to_string());
            }
        }
        Some(column)
    }

    fn table(&self, name: &ObjectName) -> Option<TableName> {
        let parts: Option<Vec<_>> = name.0.iter().map(|part| self.token(part.as_ident()?.span.start)).collect();
        self.reader.qualified(&parts?)
    }

    fn name(&self, ident: &Ident) -> Option<Name> {
        self.token(ident.span.start).map(|token| self.reader.name(token))
    }

    fn token(&self, at: Location) -> Option<Token<'_>> {
        let line = *self.line_starts.get(usize::try_from(at.line).ok()?.checked_sub(1)?)?;
        let (column, _) = self.text[line..].char_indices().nth(usize::try_from(at.column).ok()?.checked_sub(1)?)?;
        let start = self.tokens.bytes().start + line + column;
        let index = self.tokens.0.binary_search_by_key(&start, |token| token.start).ok()?;
        Some(self.tokens.0[index]).filter(|token| token.kind != Kind::Symbol)
    }
}
