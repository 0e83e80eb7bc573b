//! sea-orm's migrations: what each `up` builds, in the order that the migrator lists them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ruling_source::path;
use ruling_sql::{
    Change, Column, ColumnChange, Creation, Evidence, History, Name, Order, Script, TableKind, TableName, ValueKind,
};
use smol_str::SmolStr;

use super::{entity, strings};
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::{Code, ItemKind, Kind, Tokens};

/// The histories, and the files that they came from.
pub(super) fn histories(program: &Program) -> (Vec<History>, BTreeSet<String>) {
    let is_impl_of = |def: DefId, name: &str| {
        let block = &program.defs[def];
        block.item.kind == ItemKind::Impl && block.text(&block.item.header).contains(name)
    };
    let file_of = |def: DefId| program.files[program.defs[def].name_span().file as usize].source.path.clone();
    let mut unlisted: BTreeMap<_, _> = program
        .def_ids()
        .filter(|&def| is_impl_of(def, "MigrationTrait for"))
        .filter_map(|block| Some((program.implementing_type(block)?, program.member(block, "up")?)))
        .collect();
    let files = unlisted.values().map(|&up| file_of(up)).collect();
    let mut lists = Vec::new();
    for list in program
        .def_ids()
        .filter(|&def| is_impl_of(def, "MigratorTrait for"))
        .filter_map(|block| program.member(block, "migrations"))
    {
        let listed = Reader::of(program, list).map(|reader| reader.named_defs()).unwrap_or_default();
        lists.push((
            path::parent(&file_of(list)).to_owned(),
            listed.iter().filter_map(|def| unlisted.remove(def)).collect::<Vec<_>>(),
        ));
    }
    // Without a list that can be read, the order is that of the file names.
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut rest: Vec<_> = unlisted.into_values().collect();
    rest.sort_by_key(|&up| file_of(up));
    rest.into_iter().for_each(|up| by_folder.entry(path::parent(&file_of(up)).to_owned()).or_default().push(up));
    lists.retain(|list| !list.1.is_empty());
    by_folder.retain(|folder, _| lists.iter().all(|list| list.0 != *folder));
    let histories = lists.into_iter().chain(by_folder).map(|(folder, ups)| {
        let scripts = ups.into_iter().map(|up| {
            let mut changes = Vec::new();
            read(program, up, &mut vec![up], &mut changes);
            Script { path: file_of(up), changes, unread: Vec::new() }
        });
        ruling_sql::replay(folder, Order::Versioned, scripts.collect())
    });
    (histories.collect(), files)
}

/// Reads a function or a constant, and the helpers that it names, each once.
fn read(program: &Program, def: DefId, visited: &mut Vec<DefId>, changes: &mut Vec<Change>) -> Option<()> {
    let reader = Reader::of(program, def)?;
    let (tokens, mut at) = (&reader.tokens, 0);
    while at < tokens.all().end {
        let (path, after) = reader.path_at(at);
        let names: Vec<_> = path.iter().map(SmolStr::as_str).collect();
        match names.as_slice() {
            [.., "Table", verb @ ("create" | "alter" | "drop" | "rename")] if tokens.text(after) == "(" => {
                changes.extend(reader.statement(verb, &reader.methods(at, tokens.skip(after))).unwrap_or_default());
            }
            ["create_table_from_entity"] => changes.extend(reader.entity_table(tokens.inside(after))),
            [] if tokens.kind(at) == Some(Kind::Text)
                && let Code::File(file, _) = *program.defs[def].code =>
            {
                let starts_concat = tokens.text(at.wrapping_sub(3)) == "concat";
                let literal = if starts_concat { at - 3..tokens.skip(at - 1) } else { at..at + 1 };
                let is_message = matches!(tokens.text(at.wrapping_sub(2)), "expect" | "context");
                changes.extend(
                    strings::changes_in(&program.files[file], tokens.bytes(literal.clone()))
                        .into_iter()
                        .filter(|_| !is_message),
                );
                at = literal.end - 1;
            }
            _ if tokens.text(at.wrapping_sub(1)) == "." && tokens.text(at.wrapping_sub(2)) != "self" => {}
            _ => {
                if let Some(helper) =
                    reader.helper(&path).filter(|helper| !visited.contains(helper) && visited.len() < 256)
                {
                    visited.push(helper);
                    read(program, helper, visited, changes);
                }
            }
        }
        at = after.max(at + 1);
    }
    Some(())
}

struct Reader<'p> {
    program: &'p Program,
    def: DefId,
    tokens: Tokens<'p>,
}

/// A method's name and the tokens of each argument.
type MethodCall<'p> = (&'p str, Vec<Range<usize>>);

impl<'p> Reader<'p> {
    fn of(program: &'p Program, def: DefId) -> Option<Self> {
        let tokens = Tokens::new(program.defs[def].code.text(), program.defs[def].item.body.clone()?).ok()?;
        Some(Self { program, def, tokens })
    }

    /// The path that starts at a token, and the index after it.
    fn path_at(&self, mut at: usize) -> (Vec<SmolStr>, usize) {
        let mut path = Vec::new();
        while self.tokens.kind(at) == Some(Kind::Word) {
            path.push(self.tokens.name(at).into());
            if !self.tokens.reads(at + 1, "::") {
                return (path, at + 1);
            }
            at += 3;
        }
        (path, at)
    }

    fn resolve(&self, path: &[SmolStr], namespace: Namespace) -> Option<DefId> {
        match self.program.resolve(self.program.defs[self.def].scope, path, namespace).first()? {
            Resolution::Def(def) => Some(*def),
            _ => None,
        }
    }

    fn named_defs(&self) -> Vec<DefId> {
        let starts = self.tokens.all().filter(|&at| self.tokens.text(at.wrapping_sub(1)) != ":");
        starts.filter_map(|at| self.resolve(&self.path_at(at).0, Namespace::Types)).collect()
    }

    fn helper(&self, path: &[SmolStr]) -> Option<DefId> {
        let own_type = self.program.defs[self.def].owner.and_then(|owner| self.program.implementing_type(owner));
        let own =
            || self.program.impls_of_type(own_type?).iter().find_map(|&block| self.program.member(block, path.last()?));
        let found = self.resolve(path, Namespace::Values).or_else(own)?;
        let def = &self.program.defs[found];
        (matches!(def.item.kind, ItemKind::Function | ItemKind::Value) && !ruling_sql::is_down_name(def.name()))
            .then_some(found)
    }

    /// The methods that follow from `at` on. If the chain at `start` is bound to a local, those called on that too.
    fn methods(&self, start: usize, at: usize) -> Vec<MethodCall<'p>> {
        let tokens = &self.tokens;
        let mut starts = vec![at];
        if tokens.text(start.wrapping_sub(1)) == "=" && tokens.text(start.wrapping_sub(3)) == "mut" {
            let uses = (at..tokens.all().end).filter(|&later| tokens.text(later) == tokens.text(start - 2));
            starts.extend(uses.take_while(|&later| tokens.text(later + 1) != "=").map(|later| later + 1));
        }
        let mut found = Vec::new();
        for mut at in starts {
            while tokens.text(at) == "." && tokens.text(at + 2) == "(" {
                found.push((tokens.text(at + 1), self.arguments(at + 2)));
                at = tokens.skip(at + 2);
            }
        }
        found
    }

    fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        let (inside, mut found) = (self.tokens.inside(open), Vec::new());
        let mut start = inside.start;
        for end in self.tokens.top_level(inside.clone()).filter(|&at| self.tokens.text(at) == ",").chain([inside.end]) {
            found.push(std::mem::replace(&mut start, end + 1)..end);
        }
        found
    }

    fn statement(&self, verb: &str, methods: &[MethodCall]) -> Option<Vec<Change>> {
        let mut tables = methods.iter().filter(|method| method.0 == "table").flat_map(|method| &method.1);
        let table_at = |argument: &Range<usize>| Some(TableName::new(None, self.name(argument.clone(), 0)?));
        let table = table_at(tables.next()?)?;
        let changes = methods.iter().filter_map(|(method, arguments)| {
            let (name, column) =
                (|index: usize| self.name(arguments.get(index)?.clone(), 0), || self.column(arguments[0].clone()));
            Some(match *method {
                "col" | "add_column" | "add_column_if_not_exists" => ColumnChange::Add(column()?),
                "modify_column" => ColumnChange::Redefine(column()?),
                "drop_column" | "drop_column_if_exists" => ColumnChange::Drop(name(0)?.text),
                "rename_column" => ColumnChange::Rename { from: name(0)?.text, to: name(1)? },
                _ => return None,
            })
        });
        Some(match verb {
            "create" => {
                let mut creation = Creation::new(TableKind::Table, table);
                creation.if_not_exists = methods.iter().any(|method| method.0 == "if_not_exists");
                creation.columns.extend(
                    changes
                        .filter_map(|change| if let ColumnChange::Add(column) = change { Some(column) } else { None }),
                );
                vec![Change::Create(Box::new(creation))]
            }
            "alter" => changes.map(|change| Change::column(&table, change)).collect(),
            "rename" => vec![Change::Rename { from: table, to: table_at(tables.next()?)? }],
            _ => [table].into_iter().chain(tables.filter_map(table_at)).map(Change::Drop).collect(),
        })
    }

    /// `ColumnDef::new(name).integer()`, or a helper such as `integer(name)`.
    fn column(&self, range: Range<usize>) -> Option<Column> {
        let range = self.bound(range);
        let open = self.tokens.top_level(range).find(|&at| self.tokens.text(at) == "(")?;
        let methods = self.methods(open, self.tokens.skip(open));
        let type_names = [self.tokens.text(open - 1)].into_iter().chain(methods.iter().map(|method| method.0));
        let kind = type_names.map(ValueKind::of_type).find(|kind| *kind != ValueKind::Unknown);
        let mut column = Column::new(self.name(self.arguments(open).remove(0), 0)?, kind.unwrap_or(ValueKind::Unknown));
        let comment =
            methods.iter().find(|method| method.0 == "comment").and_then(|method| self.name(method.1[0].clone(), 0));
        column.comment = comment.map(|comment| Evidence { text: comment.text, at: comment.at });
        Some(column)
    }

    /// The tokens after `let name =`, if these tokens are such a name. Otherwise themselves.
    fn bound(&self, range: Range<usize>) -> Range<usize> {
        let tokens = &self.tokens;
        let Some(name) = range.clone().find(|&at| !matches!(tokens.text(at), "&" | "mut")) else { return range };
        let is_binding = |&at: &usize| tokens.text(at) == tokens.text(name) && tokens.text(at + 1) == "=";
        match (0..range.start).rev().find(is_binding).filter(|_| !matches!(tokens.text(name + 1), "(" | ":")) {
            Some(at) => at + 2..range.start,
            None => name..range.end,
        }
    }

    /// A string, `Alias::new("name")`, `Enum::Variant`, an entity, or a local or constant that holds one.
    fn name(&self, range: Range<usize>, depth: usize) -> Option<Name> {
        let (tokens, written) = (&self.tokens, range.start);
        let range = self.bound(range);
        let (path, after) = self.path_at(range.start);
        let place = |at: usize| self.program.place(self.program.defs[self.def].code.span(tokens.bytes(at..at + 1)));
        let text = match path.as_slice() {
            [] if tokens.kind(range.start) == Some(Kind::Text) => {
                tokens.text(range.start).split('"').nth(1)?.to_owned()
            }
            [] if tokens.text(range.start) == "(" => return self.name(self.arguments(range.start).pop()?, depth),
            [_, ..] if tokens.text(after) == "(" && depth < 8 => {
                return self.name(self.arguments(after).remove(0), depth + 1);
            }
            [.., last] if last == "Entity" => entity::entity(self.program, self.model(&path)?)?.0,
            [.., owner, variant] if owner.starts_with(char::is_uppercase) => entity::variant_name(
                self.program,
                self.resolve(&path[..path.len() - 1], Namespace::Types),
                owner,
                variant,
            ),
            _ => {
                let constant = Reader::of(self.program, self.resolve(&path, Namespace::Values).filter(|_| depth < 8)?)?;
                constant.name(constant.tokens.all(), depth + 1)?.text
            }
        };
        Some(Name { text, at: place(if range.start >= written { after.max(range.start + 1) - 1 } else { written }) })
    }

    /// The `Model` beside an `Entity`, which only a derive declares.
    fn model(&self, entity: &[SmolStr]) -> Option<DefId> {
        self.resolve(&[&entity[..entity.len().checked_sub(1)?], &["Model".into()]].concat(), Namespace::Types)
    }

    fn entity_table(&self, argument: Range<usize>) -> Option<Change> {
        let (_, columns) = entity::entity(self.program, self.model(&self.path_at(argument.start).0)?)?;
        let table = TableName::new(None, self.name(argument, 0)?);
        Some(Change::Create(Box::new(Creation { columns, ..Creation::new(TableKind::Table, table) })))
    }
}
