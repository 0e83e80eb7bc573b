//! What SQL may say, in migrations and in the strings of code.

use ruling_flow::{Site, SiteKind, TraceStep};
use ruling_source::words;
use ruling_sql::{Effect, History, Said};
use rustc_hash::FxHashMap;

use super::format::{Source, StatementClause};
use crate::finding::Part;
use crate::input::UsageError;
use crate::lint_file::{Compiler, Condition, Verdict};
use crate::rules::{Brief, Judged};

pub struct Statements(Vec<Clause>);

/// The names of the tables that each file makes, in SQL or by a builder.
type Created = FxHashMap<String, Vec<String>>;

struct Clause {
    verdict: Verdict,
    because: Option<String>,
    words: Condition,
    table: Option<Condition>,
    is_of_new_table: Option<bool>,
    sources: Vec<Source>,
}

impl Statements {
    pub fn new(written: &[StatementClause], compiler: &mut Compiler) -> Result<Self, UsageError> {
        let clause = |one: &StatementClause| {
            Ok(Clause {
                verdict: one.verdict,
                because: one.because.clone(),
                words: compiler.condition(&one.words)?,
                table: (!one.table.is_empty()).then(|| compiler.condition(&one.table)).transpose()?,
                is_of_new_table: one.new_table,
                sources: one.sources.clone().unwrap_or_else(|| vec![Source::SqlFiles, Source::Code]),
            })
        };
        written.iter().map(clause).collect::<Result<_, _>>().map(Self)
    }

    pub fn rejects_any(&self) -> bool {
        self.0.iter().any(|clause| clause.verdict == Verdict::Reject)
    }

    pub fn rejects_in_code(&self) -> bool {
        self.0.iter().any(|clause| clause.verdict == Verdict::Reject && clause.sources.contains(&Source::Code))
    }

    pub fn created_by_file(histories: &[History]) -> Created {
        let mut created = Created::default();
        for (file, table) in histories.iter().flat_map(|history| &history.created) {
            created.entry(file.clone()).or_default().push(table.clone());
        }
        created
    }

    /// `files` holds the statements of each.
    pub fn judge(&self, lint: &Brief, files: &[Vec<Said>], built: &Created, judged: &mut Judged) {
        for statements in files {
            let created =
                statements.iter().filter(|one| one.effect == Effect::CreatesTable).filter_map(|one| one.tables.first());
            let built = statements.first().and_then(|first| built.get(first.at.path())).into_iter().flatten();
            let created: Vec<_> = created.chain(built).map(|table| table.to_lowercase()).collect();
            for said in statements {
                let Some((clause, facts)) =
                    self.0.iter().find_map(|clause| Some((clause, clause.facts(said, &created)?)))
                else {
                    continue;
                };
                let mut site =
                    Site::new(SiteKind::Other, said.headline.clone(), said.headline.clone(), said.at.clone());
                if clause.verdict == Verdict::Reject {
                    let mut finding = lint
                        .finding(&said.at, &said.headline, &said.headline, lint.because(clause.because.as_ref()))
                        .with_facts(&facts);
                    finding.parts.extend(said.tables.iter().map(|table| Part::new(table.to_lowercase(), &said.at)));
                    site.trace.push(TraceStep { at: said.at.clone(), note: finding.label.clone() });
                    judged.findings.push(finding);
                }
                judged.sites.push(site);
            }
        }
    }
}

impl Clause {
    /// Why it matches, if it does. `created` are the tables that the statement's file makes.
    fn facts(&self, said: &Said, created: &[String]) -> Option<Vec<String>> {
        let source = if ruling_sql::is_sql(said.at.path()) { Source::SqlFiles } else { Source::Code };
        let found =
            self.words.find(std::iter::once(said.words.as_slice())).filter(|_| self.sources.contains(&source))?;
        let mut facts =
            Vec::from_iter((!found.words.is_empty()).then(|| format!("it says \"{}\"", found.words.join("\" and \""))));
        if let Some(condition) = &self.table {
            let matches = |table: &&String| condition.find(std::iter::once(words(table).as_slice())).is_some();
            facts.push(format!("it names the table `{}`", said.tables.iter().find(matches)?));
        }
        if let Some(wanted) = self.is_of_new_table {
            (wanted == said.tables.first().is_some_and(|table| created.contains(&table.to_lowercase())))
                .then_some(())?;
            facts.push(format!("this file {} its table", if wanted { "creates" } else { "does not create" }));
        }
        Some(facts)
    }
}
