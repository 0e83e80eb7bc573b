//! Collects what the calls of a table's builder say.

use std::rc::Rc;

use heck::ToSnakeCase;
use ruling_ir::{FrontEnd, Span};
use ruling_sql::{Change, Column, ColumnChange, Creation, Evidence, Name, TableKind, TableName, Unnamed, ValueKind};
use smol_str::SmolStr;

use super::Run;
use super::outcome::{Site, Work};
use super::value::{Unknown, Value};
use super::vocabulary::{METHODS, Role, STARTS, Verb};
use crate::schema::entity;

pub struct Builder {
    verb: Verb,
    kind: TableKind,
    if_not_exists: bool,
    tables: Vec<TableName>,
    columns: Vec<ColumnChange>,
    comment: Option<Evidence>,
    pub gaps: Vec<Gap>,
}

/// A name that is not known.
pub struct Gap {
    pub unknown: Unknown,
    pub site: Site,
    /// `None` where not knowing it hides nothing, as in a drop.
    pub unnamed: Option<Unnamed>,
}

impl Builder {
    pub fn changes(self) -> Vec<Change> {
        let created = |table| {
            let added = self.columns.iter().filter_map(|change| match change {
                ColumnChange::Add(column) => Some(column.clone()),
                _ => None,
            });
            let (columns, if_not_exists, comment) = (added.collect(), self.if_not_exists, self.comment.clone());
            Change::Create(Box::new(Creation { columns, if_not_exists, comment, ..Creation::new(self.kind, table) }))
        };
        let altered = |table| self.columns.iter().map(move |change| Change::column(table, change.clone()));
        match (self.verb, self.tables.as_slice()) {
            (Verb::Create, all) => all.iter().cloned().map(created).collect(),
            (Verb::Alter, all) => all.iter().flat_map(altered).collect(),
            (Verb::Rename, [from, to]) => vec![Change::Rename { from: from.clone(), to: to.clone() }],
            (Verb::Rename, _) => Vec::new(),
            (Verb::Drop, all) => all.iter().cloned().map(Change::Drop).collect(),
        }
    }
}

impl Run<'_, '_> {
    pub(super) fn builder_function(&mut self, path: &[SmolStr], arguments: &[Value], at: Span) -> Option<Value> {
        let (name, owner) = (path.last()?, path.len().checked_sub(2).map_or("", |index| path[index].as_str()));
        if let Some(started) = self.start(&[name, &format!("{owner}::{name}")], arguments, at) {
            return Some(started);
        }
        // `ColumnDef::new(name)`, or one of sea-orm's helpers, such as `integer(name)` and `timestamps(table)`.
        let is_helper = matches!(owner, "" | "schema") && name.starts_with(char::is_lowercase);
        let names_a_type = ValueKind::of_type(name) != ValueKind::Unknown || name.starts_with("pk_");
        match arguments.first()? {
            Value::Builder(_) if is_helper => arguments.first().cloned(),
            Value::Unknown(_) if owner == "ColumnDef" || (is_helper && names_a_type) => arguments.first().cloned(),
            first if owner == "ColumnDef" || (is_helper && (names_a_type || matches!(first, Value::Record(_)))) => {
                let kind = arguments.get(1).filter(|_| !is_helper).map_or(ValueKind::of_type(name), |ty| self.kind(ty));
                let columns = first.alternatives().iter().flat_map(|one| self.columns(one, kind));
                let values =
                    columns.map(|one| one.map_or_else(Value::Unknown, |column| Value::Column(Rc::new(column))));
                Some(Value::one_of(values.collect::<Vec<_>>()))
            }
            _ => None,
        }
    }

    /// Gives the receiver as it is afterwards.
    pub(super) fn builder_method(&mut self, receiver: &Value, name: &str, given: &[Value], at: Span) -> Option<Value> {
        let is_built = |one: &Value| matches!(one, Value::Builder(_) | Value::Column(_));
        receiver.alternatives().iter().any(is_built).then_some(())?;
        let changed = receiver.alternatives().iter().map(|one| match one {
            Value::Builder(step) => {
                if let Some((_, roles)) = METHODS.iter().find(|method| method.0.contains(&name)) {
                    self.fill(*step, roles, given, at);
                } else if let (Some(function @ Value::Closure(_)), "apply_if") = (given.get(1), name) {
                    self.apply(function, vec![one.clone().into_cell(), given[0].clone().into_cell()], at);
                }
                one.clone()
            }
            Value::Column(column) => Value::Column(Rc::new(self.described(Column::clone(column), name, given))),
            other => other.clone(),
        });
        Some(Value::one_of(changed.collect::<Vec<_>>()))
    }

    pub(super) fn start(&mut self, spellings: &[&str], arguments: &[Value], at: Span) -> Option<Value> {
        let text = &self.program.files[at.file as usize].source.text;
        let mut rows = STARTS.iter().filter(|row| row.names.iter().any(|name| spellings.contains(name)));
        let row = rows.find(|row| text.contains(row.library))?;
        let takes_entity = row.roles.first() == Some(&Role::Entity) && !row.library.is_empty();
        if takes_entity && !matches!(arguments, [Value::Record(record)] if record.name() == "Entity") {
            return None;
        }
        let (tables, columns, gaps) = Default::default();
        let (verb, kind) = (row.verb, TableKind::Table);
        let builder = Builder { verb, kind, if_not_exists: false, tables, columns, comment: None, gaps };
        let step = self.step(Work::Built(Box::new(builder)));
        self.fill(step, row.roles, arguments, at);
        // `register` gives the list of entities back, to which another may be added.
        Some(if takes_entity { Value::unknown(at) } else { Value::Builder(step) })
    }

    fn builder(&mut self, step: usize) -> Option<&mut Builder> {
        if let Work::Built(builder) = &mut self.steps.get_mut(step)?.work { Some(builder) } else { None }
    }

    fn fill(&mut self, step: usize, roles: &[Role], arguments: &[Value], at: Span) -> Option<()> {
        // What another function started is this one's as soon as it adds to it.
        self.steps[step].is_live = true;
        let builder = self.builder(step)?;
        if roles.contains(&Role::Table) && builder.verb != Verb::Drop {
            builder.tables.clear();
        }
        builder.if_not_exists |= roles.contains(&Role::IfNotExists);
        builder.kind = if roles.contains(&Role::Temporary) { TableKind::Temporary } else { builder.kind };
        for (index, (&role, value)) in roles.iter().zip(arguments).enumerate() {
            self.take(step, role, value, arguments.get(index + 1), at);
        }
        Some(())
    }

    fn take(&mut self, step: usize, role: Role, value: &Value, next: Option<&Value>, at: Span) -> Option<()> {
        let changes: Vec<_> = match role {
            Role::Table | Role::PluralTable => return self.take_table(step, role, value, at),
            Role::Entity => {
                self.take_table(step, role, value, at);
                let model = if let Value::Record(record) = value { record.ty } else { None };
                entity::entity(self.program, model?)?.1.into_iter().map(ColumnChange::Add).collect()
            }
            Role::Added => self.known(step, role, value, next).into_iter().map(ColumnChange::Add).collect(),
            Role::AddedPairs => {
                let (pairs, mut added) = (value.elements(), Vec::new());
                for pair in pairs {
                    added.extend(self.known(step, role, &pair.field("0", at), Some(&pair.field("1", at))));
                }
                added.into_iter().map(ColumnChange::Add).collect()
            }
            Role::Redefined => self.known(step, role, value, None).into_iter().map(ColumnChange::Redefine).collect(),
            Role::Dropped => {
                self.known(step, role, value, None).into_iter().map(|old| ColumnChange::Drop(old.name.text)).collect()
            }
            Role::Renamed => {
                let from = self.known(step, Role::Dropped, value, None).pop().map(|old| old.name.text);
                let renamed =
                    |new: Column| ColumnChange::Rename { from: from.clone().unwrap_or_default(), to: new.name };
                self.known(step, role, next?, None).into_iter().map(renamed).collect()
            }
            Role::Comment => {
                self.builder(step)?.comment = self.evidence(value);
                return Some(());
            }
            Role::Callback => {
                self.apply(value, vec![Value::Builder(step).into_cell()], at);
                return Some(());
            }
            Role::Other | Role::IfNotExists | Role::Temporary => return Some(()),
        };
        self.builder(step)?.columns.extend(changes);
        Some(())
    }

    fn take_table(&mut self, step: usize, role: Role, value: &Value, at: Span) -> Option<()> {
        // A schema and a table.
        let (value, schema) = match value {
            Value::List(parts) => (parts.last()?, parts.iter().nth_back(1)),
            _ => (value, None),
        };
        let schema = match schema.map(|schema| self.columns(schema, ValueKind::Unknown)).as_deref() {
            Some([Ok(only)]) => Some(only.name.text.clone()),
            _ => None,
        };
        let is_dropped = self.builder(step)?.verb == Verb::Drop;
        let known = self.known(step, if is_dropped { Role::Dropped } else { role }, value, None);
        let mut names: Vec<_> = known.into_iter().map(|table| table.name).collect();
        if role == Role::PluralTable {
            names.iter_mut().for_each(|name| name.text = plural(&name.text.to_snake_case()));
        }
        // A table with no name hides none of its columns.
        if names.is_empty() && !is_dropped {
            names.push(Name { text: "{}".to_owned(), at: self.program.place(at) });
        }
        self.builder(step)?.tables.extend(names.into_iter().map(|name| TableName::new(schema.as_deref(), name)));
        Some(())
    }

    /// The columns that a value names. The builder is told of those that are not known.
    fn known(&mut self, step: usize, role: Role, value: &Value, ty: Option<&Value>) -> Vec<Column> {
        let (kind, site) = (ty.map_or(ValueKind::Unknown, |ty| self.kind(ty)), self.site);
        let mut all: Vec<_> = value.alternatives().iter().flat_map(|one| self.columns(one, kind)).collect();
        all.extend(all.is_empty().then_some(Err(Unknown::From(site.at))));
        let is_partly_known = all.iter().any(Result::is_ok);
        let unnamed =
            (!matches!(role, Role::Dropped | Role::Redefined)).then_some(Unnamed { bytes: 0..0, is_partly_known });
        let gaps =
            all.iter().filter_map(|one| Some(Gap { unknown: *one.as_ref().err()?, site, unnamed: unnamed.clone() }));
        if let Some(builder) = self.builder(step) {
            builder.gaps.extend(gaps);
        }
        all.into_iter().flatten().collect()
    }

    /// A name with a hole gives both what is written of it and what is not known.
    fn columns(&mut self, value: &Value, kind: ValueKind) -> Vec<Result<Column, Unknown>> {
        if let Value::Column(column) = value {
            return vec![Ok(Column::clone(column))];
        }
        let mut found = Vec::new();
        for text in self.texts(value, "{}", self.site.at) {
            let (whole, written) = (0..text.as_str().len(), text.as_str());
            let at = self.program.place(text.named_at.unwrap_or_else(|| text.span(whole.clone())));
            let name: String = written.split(['{', '}']).step_by(2).collect();
            found.extend(text.holes(whole).map(Err));
            found.extend((!name.is_empty()).then(|| Ok(Column::new(Name { text: name, at }, kind))));
        }
        found
    }

    fn kind(&self, ty: &Value) -> ValueKind {
        match ty {
            Value::Record(record) => ValueKind::of_type(&record.name().to_snake_case()),
            Value::Text(text) => ValueKind::of_type(text.as_str()),
            Value::Column(column) => column.kind,
            // The name of the function that gave it, as in `types::integer()`.
            Value::Unknown(Unknown::From(at)) => ValueKind::of_type(self.program.place(*at).text()),
            _ => ValueKind::Unknown,
        }
    }

    /// The first method that names a type gives the column its kind.
    fn described(&self, mut column: Column, method: &str, given: &[Value]) -> Column {
        if method == "comment" {
            column.comment = given.first().and_then(|text| self.evidence(text));
        } else if column.kind == ValueKind::Unknown && !method.starts_with("to_") && !method.starts_with("into") {
            column.kind = ValueKind::of_type(method);
        }
        column
    }

    fn evidence(&self, value: &Value) -> Option<Evidence> {
        let Value::Text(text) = value else { return None };
        Some(Evidence { text: text.as_str().to_owned(), at: self.program.place(text.span(0..text.as_str().len())) })
    }
}

/// Enough to find one table under both of its spellings.
fn plural(name: &str) -> String {
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name.ends_with('s') => name.to_owned(),
        _ => format!("{name}s"),
    }
}
