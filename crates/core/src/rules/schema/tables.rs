//! Judges what a history leaves behind by ordered clauses, and says which facts decided.

use ruling_flow::TraceStep;
use ruling_source::{Place, words};
use ruling_sql::{Column, Evidence, History, Name, Order, Table, TableKind, ValueKind};
use rustc_hash::FxHashSet;

use super::format::{self, Kind, Type};
use crate::finding::{Finding, Part};
use crate::input::UsageError;
use crate::lint_file::{Compiler, Condition, Match, Verdict};
use crate::rules::Brief;

pub struct Tables {
    tables: Vec<Clause>,
    columns: Vec<Clause>,
}

struct Clause {
    verdict: Verdict,
    because: Option<String>,
    conditions: Vec<(Aspect, Condition)>,
    kinds: Vec<Kind>,
    types: Vec<Type>,
    has_row_security: Option<bool>,
}

#[derive(Clone, Copy)]
enum Aspect {
    Name,
    Table,
    Siblings,
    Row,
    Comment,
    Counts,
    SqlType,
}

/// A table, a column or a key of a JSON default, under one of the names that it has had.
struct Subject<'a> {
    name: &'a [String],
    table: &'a Table,
    /// The words of the table's name, then of each column's.
    row: &'a [Vec<String>],
    column: Option<(usize, ValueKind)>,
    /// A key has none, whatever holds it.
    sql_type: Option<&'a Evidence>,
}

/// Why a clause matched.
#[derive(Default)]
struct Grounds {
    facts: Vec<String>,
    trace: Vec<TraceStep>,
    /// Where that was decided, if it was not where the name was given.
    at: Option<Place>,
}

impl Tables {
    pub fn new(written: &format::Schema, compiler: &mut Compiler) -> Result<Self, UsageError> {
        let mut clause = |verdict, because: &Option<String>, aspects: &[(Aspect, &Vec<_>)]| {
            let given = aspects.iter().filter(|(_, texts)| !texts.is_empty());
            let conditions =
                given.map(|&(aspect, texts)| Ok((aspect, compiler.condition(texts)?))).collect::<Result<_, _>>()?;
            Ok(Clause {
                verdict,
                because: because.clone(),
                conditions,
                kinds: Vec::new(),
                types: Vec::new(),
                has_row_security: None,
            })
        };
        let tables = written.tables.iter().map(|one| {
            let by_words =
                clause(one.verdict, &one.because, &[(Aspect::Name, &one.name), (Aspect::Siblings, &one.columns)])?;
            Ok(Clause { kinds: one.kind.clone(), has_row_security: one.row_security, ..by_words })
        });
        let tables = tables.collect::<Result<_, _>>()?;
        let columns = written.columns.iter().map(|one| {
            let aspects = [
                (Aspect::Counts, &one.counts),
                (Aspect::Comment, &one.comment),
                (Aspect::Name, &one.name),
                (Aspect::SqlType, &one.sql_type),
                (Aspect::Table, &one.table),
                (Aspect::Siblings, &one.siblings),
                (Aspect::Row, &one.row),
            ];
            Ok(Clause { types: one.types.clone(), ..clause(one.verdict, &one.because, &aspects)? })
        });
        Ok(Self { tables, columns: columns.collect::<Result<_, _>>()? })
    }

    pub fn rejects_any(&self) -> bool {
        self.tables.iter().chain(&self.columns).any(|clause| clause.verdict == Verdict::Reject)
    }

    pub fn has_bare_clause(&self) -> bool {
        let is_bare = |one: &Clause| {
            one.conditions.is_empty() && one.kinds.is_empty() && one.types.is_empty() && one.has_row_security.is_none()
        };
        self.tables.iter().chain(&self.columns).any(is_bare)
    }

    pub fn judge(&self, lint: &Brief, histories: &[History]) -> Vec<Finding> {
        let (mut findings, mut known) = (Vec::new(), FxHashSet::default());
        // A snapshot or a model only repeats what a migration did, in its own spelling.
        let spelling = |finding: &Finding| finding.item.to_lowercase().replace('_', "");
        for order in [Order::Versioned, Order::Loose, Order::Models, Order::Keys] {
            let tables = histories.iter().filter(|history| history.order == order).flat_map(|history| &history.tables);
            let new: Vec<_> = tables
                .flat_map(|table| self.judge_table(lint, table, order))
                .filter(|one| !known.contains(&spelling(one)))
                .collect();
            known.extend(new.iter().map(spelling));
            findings.extend(new);
        }
        findings
    }

    fn judge_table(&self, lint: &Brief, table: &Table, order: Order) -> Vec<Finding> {
        let row: Vec<_> = [&table.name]
            .into_iter()
            .chain(table.columns.iter().map(|column| &column.name))
            .map(|name| words(&name.text))
            .collect();
        let finding = |item: String, name: &Name, (clause, grounds): (&Clause, Grounds)| {
            let at = grounds.at.as_ref().unwrap_or(&name.at);
            let finding = lint.finding(at, &item, &item, lint.because(clause.because.as_ref()));
            Finding { trace: grounds.trace, ..finding.with_facts(&grounds.facts) }
        };
        let subject = Subject { name: &row[0], table, row: &row, column: None, sql_type: None };
        let as_whole = rejection(&self.tables, &subject, &table.former_names).filter(|_| order != Order::Keys);
        let rejected =
            table.columns.iter().enumerate().filter(|_| order != Order::Keys).filter_map(|(index, column)| {
                let subject = Subject {
                    name: &row[index + 1],
                    column: Some((index, column.kind)),
                    sql_type: column.sql_type.as_ref(),
                    ..subject
                };
                let rejection = rejection(&self.columns, &subject, &column.former_names)
                    .or_else(|| self.rejection_in_code(&subject, column))
                    .or_else(|| self.json_rejection(&subject, index, column))?;
                Some(finding(format!("{}.{}", table.name.text, column.name.text), &column.name, rejection))
            });
        let mut findings: Vec<_> = rejected.collect();
        for (index, column) in table.columns.iter().enumerate() {
            for (key, rejection) in self.rejected_keys(&subject, index, column) {
                findings.push(finding(
                    format!("{}.{}.{}", table.name.text, column.name.text, key.text),
                    key,
                    rejection,
                ));
            }
        }
        let Some(whole) = as_whole.map(|rejection| finding(table.name.text.clone(), &table.name, rejection)) else {
            return findings;
        };
        let columns = findings.iter().map(|one| Part::new(&one.item[table.name.text.len() + 1..], &one.at));
        vec![Finding { parts: columns.chain([Part::new("(table)", &whole.at)]).collect(), ..whole }]
    }

    fn rejection_in_code(&self, stored: &Subject, column: &Column) -> Option<(&Clause, Grounds)> {
        let name = column.name_in_code.as_ref()?;
        let (clause, mut grounds) = rejection(&self.columns, &Subject { name: &words(name), ..*stored }, &[])?;
        grounds.facts.insert(0, format!("code calls it `{name}`"));
        Some((clause, grounds))
    }

    /// A key's siblings are its table's columns and the other keys. One that is set twice, or has two names, counts once.
    fn rejected_keys<'c>(
        &self,
        table: &Subject,
        index: usize,
        column: &'c Column,
    ) -> Vec<(&'c Name, (&Clause, Grounds))> {
        let names: Vec<_> = column.keys.iter().map(|key| words(&key.name.text)).collect();
        let (mut row, mut found) = (None, Vec::<(&Name, _)>::new());
        for (key, name) in column.keys.iter().zip(&names) {
            let is_known = |earlier: &&Name| {
                earlier.text == key.name.text
                    || earlier.at.bytes == key.name.at.bytes && !earlier.at.text().starts_with('\'')
            };
            if !found.iter().any(|one| is_known(&one.0)) {
                let row = row.get_or_insert_with(|| [table.row, &table.row[index + 1..=index + 1], &names].concat());
                let subject = Subject { name, row, column: Some((index, key.kind)), ..*table };
                found.extend(rejection(&self.columns, &subject, &[]).map(|rejection| (&key.name, rejection)));
            }
        }
        found
    }

    fn json_rejection(&self, holder: &Subject, index: usize, column: &Column) -> Option<(&Clause, Grounds)> {
        column.json_keys.iter().find_map(|(key, kind)| {
            let (clause, mut grounds) = rejection(
                &self.columns,
                &Subject { name: &words(key), column: Some((index, *kind)), sql_type: None, ..*holder },
                &[],
            )?;
            grounds.facts = vec![format!("its JSON default has the key `{key}`")];
            Some((clause, grounds))
        })
    }
}

/// A name that no clause speaks of is bland, and then its former names decide.
fn rejection<'c>(clauses: &'c [Clause], subject: &Subject, former_names: &[Name]) -> Option<(&'c Clause, Grounds)> {
    let first_match = |subject: &Subject| clauses.iter().find_map(|clause| Some((clause, clause.grounds(subject)?)));
    let under_former_name = |former: &Name| {
        let (clause, mut grounds) = first_match(&Subject { name: &words(&former.text), ..*subject })?;
        // `email_hash` is no bland name for `email`: the clause itself says that it is something else.
        let spares = |(aspect, condition): &(Aspect, Condition)| {
            matches!(aspect, Aspect::Name) && condition.spares(subject.name)
        };
        if clause.conditions.iter().any(spares) {
            return None;
        }
        grounds.facts = vec![format!("it was called `{}`", former.text)];
        grounds.trace.push(TraceStep { at: former.at.clone(), note: "its former name".to_owned() });
        Some((clause, grounds))
    };
    // Nearly every name ends here, without its siblings being looked at.
    let mut rejecting = clauses.iter().filter(|clause| clause.verdict == Verdict::Reject);
    if former_names.is_empty() && !rejecting.any(|clause| clause.grounds(subject).is_some()) {
        return None;
    }
    let decided = first_match(subject).or_else(|| former_names.iter().rev().find_map(under_former_name));
    decided.filter(|(clause, _)| clause.verdict == Verdict::Reject)
}

impl Clause {
    fn grounds(&self, subject: &Subject) -> Option<Grounds> {
        let kind = match subject.table.kind {
            TableKind::Sequence => Kind::Sequence,
            TableKind::MaterializedView => Kind::MaterializedView,
            _ => Kind::Table,
        };
        let ty = subject.column.and_then(|(_, kind)| type_of(kind));
        if !(self.kinds.is_empty() || self.kinds.contains(&kind))
            || !(self.types.is_empty() || ty.is_none_or(|(ty, _)| self.types.contains(&ty)))
        {
            return None;
        }
        let mut grounds = Grounds::default();
        if let Some(wanted) = self.has_row_security {
            (kind == Kind::Table && subject.table.has_row_security == Some(wanted)).then_some(())?;
            grounds.facts.push(format!("its row-level security is {}", if wanted { "on" } else { "off" }));
            grounds.at = subject.table.former_names.first().map(|name| name.at.clone());
        }
        for (aspect, condition) in &self.conditions {
            subject.check(*aspect, condition, &mut grounds)?;
        }
        grounds.facts.extend(ty.filter(|_| !self.types.is_empty()).map(|(_, called)| format!("it holds {called}")));
        grounds.facts.extend((kind == Kind::Sequence).then(|| "it is a sequence".to_owned()));
        Some(grounds)
    }
}

impl Subject<'_> {
    fn check(&self, aspect: Aspect, condition: &Condition, grounds: &mut Grounds) -> Option<()> {
        let own = self.column.map(|(index, _)| index);
        let column = own.map(|index| &self.table.columns[index]);
        let row = |from: usize| {
            self.row.iter().enumerate().skip(from).filter(move |(at, _)| Some(*at) != own.map(|own| own + 1))
        };
        let mut in_evidence = |all: &[Evidence], note: &str| {
            let texts: Vec<_> = all.iter().map(|one| words(&one.text)).collect();
            let found = condition.find(texts.iter().map(Vec::as_slice))?;
            grounds
                .trace
                .extend(all.get(found.index).map(|one| TraceStep { at: one.at.clone(), note: note.to_owned() }));
            Some(found)
        };
        let (Match { words, .. }, whose) = match aspect {
            Aspect::Name => (condition.find(std::iter::once(self.name))?, "its name has"),
            Aspect::Table => (condition.find(std::iter::once(self.row[0].as_slice()))?, "its table's name has"),
            Aspect::Siblings => (condition.find(row(1).map(|(_, name)| name.as_slice()))?, "a column of its table has"),
            Aspect::Row => (condition.find(row(0).map(|(_, name)| name.as_slice()))?, "its table or a sibling has"),
            Aspect::SqlType => {
                let written = self.sql_type?;
                let found = condition.find(std::iter::once(words(&written.text).as_slice()))?;
                grounds.at = Some(written.at.clone());
                (found, "its type has")
            }
            Aspect::Comment => (in_evidence(column?.comment.as_slice(), "its comment")?, "its comment has"),
            Aspect::Counts => (in_evidence(&column?.counts, "the rows that are counted into it")?, "it counts rows by"),
        };
        if !words.is_empty() {
            grounds.facts.push(format!("{whose} \"{}\"", words.join("\" and \"")));
        }
        Some(())
    }
}

fn type_of(kind: ValueKind) -> Option<(Type, &'static str)> {
    Some(match kind {
        ValueKind::Number => (Type::Number, "a number"),
        ValueKind::Boolean => (Type::Boolean, "a boolean"),
        ValueKind::Time => (Type::Time, "a time"),
        ValueKind::Text => (Type::Text, "text"),
        ValueKind::Json => (Type::Json, "JSON"),
        ValueKind::Other => (Type::Other, "another type"),
        ValueKind::Unknown => return None,
    })
}
