//! `[schema]`: what the tables never hold, and what SQL never says.

mod format;
mod statements;
mod tables;

use ruling_rust::RustFile;

pub use self::format::Schema;
use self::statements::Statements;
use self::tables::Tables;
use super::{Brief, Evidence, Judged, Rule, Subject};
use crate::input::{Entry, UsageError};
use crate::lint_file::{Compiler, Lists, Verdict};

pub struct SchemaRule {
    tables: Tables,
    statements: Statements,
    /// The word patterns by which clauses reject.
    rejected: Vec<Entry>,
    has_bare_statement: bool,
}

impl SchemaRule {
    pub fn new(written: &Schema, lists: &Lists, compiler: &mut Compiler) -> Result<Self, UsageError> {
        let tables = written.tables.iter().map(|clause| (clause.verdict, &clause.name));
        let columns = written
            .columns
            .iter()
            .flat_map(|clause| [&clause.name, &clause.sql_type].map(|texts| (clause.verdict, texts)));
        let statements = written
            .statements
            .iter()
            .map(|clause| (clause.verdict, if clause.table.is_empty() { &clause.words } else { &clause.table }));
        let rejected =
            tables.chain(columns).chain(statements).filter(|one| one.0 == Verdict::Reject).flat_map(|one| one.1);
        Ok(Self {
            tables: Tables::new(written, compiler)?,
            statements: Statements::new(&written.statements, compiler)?,
            rejected: rejected.filter(|text| !text.as_str().starts_with('!')).map(|text| lists.placed(text)).collect(),
            has_bare_statement: written.statements.first().is_some_and(format::StatementClause::is_bare),
        })
    }
}

impl Rule for SchemaRule {
    fn subject(&self) -> Subject {
        Subject::Schema
    }

    fn flaw(&self) -> Option<&'static str> {
        if !self.tables.rejects_any() && !self.statements.rejects_any() {
            return Some("this rule has no clause that rejects");
        }
        (self.tables.has_bare_clause() || self.has_bare_statement).then_some("a clause of this rule has no condition")
    }

    fn own_words(&self) -> Vec<Entry> {
        self.rejected.clone()
    }

    fn is_concerned_by(&self, file: &RustFile) -> bool {
        file.may_change_schema() || self.is_about_queries_in(&file.source.text)
    }

    fn is_about_queries_in(&self, text: &str) -> bool {
        self.statements.rejects_in_code() && ruling_sql::may_say(text)
    }

    fn judge(&self, lint: &Brief, evidence: &mut Evidence) -> Judged {
        let mut judged =
            Judged { findings: self.tables.judge(lint, evidence.histories(lint.languages)), ..Judged::default() };
        if self.statements.rejects_any() {
            let built = Statements::created_by_file(evidence.histories(lint.languages));
            self.statements.judge(lint, evidence.statements(lint.languages), &built, &mut judged);
        }
        judged
    }
}
