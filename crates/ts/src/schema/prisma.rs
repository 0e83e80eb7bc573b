//! Prisma's schema language. A block has one field or attribute on each line.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use ruling_source::{SourceFile, Unread};
use ruling_sql::{
    Change, Column, Creation, Evidence, Key, Name, Script, ScriptKind, TableKind, TableName, ValueKind, keys_in_json,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{NAMES, Types};

const BLOCKS: [&str; 6] = ["model", "type", "view", "enum", "datasource", "generator"];

/// A comment, a string, a word or an attribute, a line's end, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"//[^\r\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\r\n]|\\.)*"|@{0,2}[\w.]+|\r\n?|\n|\S"#)
        .expect("the pattern is constant")
});

struct Block<'f> {
    keyword: &'f str,
    name: Name,
    lines: Vec<Line>,
}

#[derive(Default)]
struct Line {
    tokens: Vec<Name>,
    /// The `///` comment above it or beside it.
    documentation: Option<Evidence>,
}

pub fn prisma_comments(text: &str) -> Vec<Range<usize>> {
    TOKEN
        .find_iter(text)
        .filter(|token| token.len() > 1 && token.as_str().starts_with('/'))
        .map(|token| token.range())
        .collect()
}

/// A schema may be spread over several files.
pub fn read_prisma(files: &[&Arc<SourceFile>]) -> Vec<Script> {
    let parsed: Vec<_> = files.iter().map(|file| blocks(file)).collect();
    let known: FxHashMap<_, _> =
        parsed.iter().flat_map(|one| &one.0).map(|block| (block.name.text.as_str(), block)).collect();
    let sources = known.values().filter(|block| block.keyword == "datasource").flat_map(|block| &block.lines);
    let types = sources.filter_map(|line| NAMES.prisma_types.get(&line.mapped("provider")?)).next();
    let scripts = files.iter().zip(&parsed).map(|(file, (blocks, unread))| {
        let models = blocks.iter().filter(|block| block.keyword == "model").map(|block| model(block, &known, types));
        Script { kind: ScriptKind::Models, unread: unread.clone(), ..Script::new(&file.path, models.collect()) }
    });
    scripts.collect()
}

fn blocks(file: &Arc<SourceFile>) -> (Vec<Block<'_>>, Vec<Unread>) {
    let (mut blocks, mut open, mut line, mut parentheses) = (Vec::new(), None::<Block>, Line::default(), 0_usize);
    let give_up = |at: &Name, cause: &str| {
        vec![Unread {
            at: at.at.clone(),
            skipped: file.place(at.at.bytes.start..file.text.len()),
            cause: cause.to_owned(),
        }]
    };
    for token in TOKEN.find_iter(&file.text) {
        let (text, at) = (token.as_str(), file.place(token.range()));
        match (text, &mut open) {
            _ if text.starts_with("///") => {
                let earlier = line.documentation.take().map(|earlier| earlier.text).unwrap_or_default();
                line.documentation = Some(Evidence { text: earlier + &text[3..], at });
            }
            _ if text.starts_with("//") || text.starts_with("/*") => {}
            ("\n" | "\r" | "\r\n", Some(block)) if parentheses == 0 && !line.tokens.is_empty() => {
                block.lines.push(std::mem::take(&mut line))
            }
            ("\n" | "\r" | "\r\n", _) => {}
            ("{", None) => match std::mem::take(&mut line).tokens.as_slice() {
                [keyword, name] if let Some(keyword) = BLOCKS.iter().find(|known| **known == keyword.text) => {
                    open = Some(Block { keyword, name: name.clone(), lines: Vec::new() });
                }
                before => {
                    return (
                        blocks,
                        give_up(
                            before.first().unwrap_or(&Name { text: String::new(), at }),
                            "this is no block of Prisma's",
                        ),
                    );
                }
            },
            ("}", Some(block)) if parentheses == 0 => {
                block.lines.push(std::mem::take(&mut line));
                blocks.extend(open.take());
            }
            ("{", Some(block)) if parentheses == 0 => {
                return (blocks, give_up(&block.name, "this block is not closed"));
            }
            ("\"", _) => {
                return (
                    blocks,
                    give_up(
                        open.as_ref().map_or(&Name { text: String::new(), at }, |block| &block.name),
                        "a quote opens here and never closes",
                    ),
                );
            }
            _ => {
                parentheses = (parentheses + usize::from(text == "(")).saturating_sub(usize::from(text == ")"));
                line.tokens.push(Name { text: text.to_owned(), at });
            }
        }
    }
    let unread = open
        .as_ref()
        .map(|block| &block.name)
        .or(line.tokens.first())
        .map(|at| give_up(at, "the file ends inside this"));
    (blocks, unread.unwrap_or_default())
}

impl Line {
    /// The first string that an attribute is given.
    fn string(&self, attribute: &str) -> Option<&Name> {
        let after = self.tokens.iter().skip_while(|token| token.text != attribute).skip(1);
        after.take_while(|token| !token.text.starts_with('@')).find(|token| token.text.starts_with('"'))
    }

    fn mapped(&self, attribute: &str) -> Option<String> {
        Some(self.string(attribute)?.text.trim_matches('"').to_owned())
    }

    /// Its name and its type's, if it is a field.
    fn field(&self) -> Option<(&Name, &str)> {
        let [name, ty, ..] = self.tokens.as_slice() else { return None };
        (!name.text.starts_with('@')).then_some((name, &ty.text))
    }

    /// `defaults` are its provider's.
    fn sql_type(&self, defaults: Option<&Types>) -> Option<String> {
        let native = self.tokens.iter().find_map(|token| Some(token.text.strip_prefix('@')?.split_once('.')?.1));
        let ty = native.map(str::to_lowercase).or_else(|| defaults?.get(self.field()?.1).cloned())?;
        Some(if self.is_list() { ty + "[]" } else { ty })
    }

    fn is_list(&self) -> bool {
        self.tokens.get(2).is_some_and(|token| token.text == "[")
    }

    fn kind(&self, known: &FxHashMap<&str, &Block>) -> ValueKind {
        match self.field().map(|(_, ty)| (ty, known.get(ty).map(|block| block.keyword))) {
            _ if self.is_list() => ValueKind::Other,
            Some((_, Some("enum"))) => ValueKind::Text,
            Some((_, Some(_))) => ValueKind::Json,
            Some(("Bytes", _)) | None => ValueKind::Other,
            Some((ty, None)) => ValueKind::of_type(ty),
        }
    }
}

fn model(block: &Block, known: &FxHashMap<&str, &Block>, types: Option<&Types>) -> Change {
    let is_relation = |ty: &str| known.get(ty).is_some_and(|other| matches!(other.keyword, "model" | "view"));
    let columns = block.lines.iter().filter_map(|line| {
        let (name, ty) = line.field().filter(|(_, ty)| !is_relation(ty))?;
        let stored = Name { text: line.mapped("@map").unwrap_or_else(|| name.text.clone()), at: name.at.clone() };
        let keys = line.string("@default").map(|default| keys_in_json(&default.at)).unwrap_or_default();
        let keys = [keys, composite_keys(ty, known)].concat();
        Some(Column {
            name_in_code: Some(name.text.clone()),
            sql_type: line.sql_type(types).map(|text| Evidence { text, at: name.at.clone() }),
            comment: line.documentation.clone(),
            keys,
            ..Column::new(stored, line.kind(known))
        })
    });
    let stored = block.lines.iter().find_map(|line| line.mapped("@@map")).unwrap_or_else(|| block.name.text.clone());
    let table = TableName::new(None, Name { text: stored, at: block.name.at.clone() });
    Change::Create(Box::new(Creation { columns: columns.collect(), ..Creation::new(TableKind::Table, table) }))
}

/// The fields of a composite type, and of those inside it.
fn composite_keys<'b>(ty: &'b str, known: &FxHashMap<&str, &'b Block>) -> Vec<Key> {
    let (mut keys, mut pending, mut seen) = (Vec::new(), vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let composite = known.get(ty).filter(|block| block.keyword == "type" && seen.insert(ty));
        for line in composite.iter().flat_map(|block| &block.lines) {
            keys.extend(line.field().map(|(name, _)| Key { name: name.clone(), kind: line.kind(known) }));
            pending.extend(line.field().map(|(_, ty)| ty));
        }
    }
    keys
}
