//! The tables that a statement names.

use crate::syntax::{Cursor, Token};

/// The words after which a table is named.
const BEFORE_TABLE: [&str; 8] = ["table", "from", "into", "update", "join", "truncate", "references", "only"];
/// The same for several words, and for those that mean something else alone.
const PHRASES: [&str; 7] = [
    "( like",
    "inherits (",
    "partition of",
    "attach partition",
    "detach partition",
    "materialized view",
    "lock tables",
];
/// The verbs that a table may follow directly.
const VERBS: [&str; 8] = ["lock", "copy", "vacuum", "analyze", "cluster", "insert", "replace", "merge"];
/// What may stand between any of those and the table.
const MODIFIERS: [&str; 17] = [
    "table",
    "into",
    "if not exists",
    "if exists",
    "only",
    "or rollback",
    "or abort",
    "or replace",
    "or fail",
    "or ignore",
    "ignore",
    "low_priority",
    "concurrently",
    "full",
    "freeze",
    "verbose",
    "analyze",
];
/// What is made `ON` a table.
const OF_A_TABLE: [&str; 6] = ["index", "policy", "trigger", "grant", "revoke", "rule"];

/// The functions that have a `FROM` among their arguments.
const TAKE_FROM: [&str; 4] = ["extract", "substring", "trim", "overlay"];
/// The words that end a `FROM` clause.
const AFTER_SOURCES: [&str; 16] = [
    "where",
    "group",
    "having",
    "window",
    "order",
    "limit",
    "for",
    "select",
    "set",
    "returning",
    "into",
    "conflict",
    "duplicate",
    "with",
    "union",
    "values",
];

/// What is being read inside one pair of brackets.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// A `FROM` clause, in which a table follows each comma.
    Sources,
    Arguments,
    Other,
}

/// `object` is the word for what the statement creates, alters or drops.
pub(super) fn tables(whole: Cursor, object: Option<&str>) -> Vec<String> {
    let mut may_be_on = whole.at_any(&OF_A_TABLE) || object.is_some_and(|word| OF_A_TABLE.contains(&word));
    let (mut rest, mut found, mut may_use) = (whole, Vec::new(), false);
    if rest.eat("comment on column") {
        return Vec::from_iter(rest.dotted_name().iter().nth_back(1).map(|table| table.inner().to_owned()));
    }
    let mut groups = vec![Group::Other];
    while !rest.is_empty() {
        let is_first = rest.0.len() == whole.0.len();
        may_use |= rest.at_any(&["delete", "merge"]) && object.is_none();
        // `ON UPDATE CASCADE` and `FOR UPDATE` name nothing.
        if rest.eat_any(&["on update", "for update", "do update", "before update", "after update", "or update"]) {
            continue;
        }
        let (last, group) = (groups.len() - 1, groups[groups.len() - 1]);
        if rest.eat("distinct from") || (group == Group::Arguments && rest.eat("from")) {
            continue;
        }
        if rest.at_any(&["from"]) || rest.at_any(&AFTER_SOURCES) {
            groups[last] = if rest.at_any(&["from"]) { Group::Sources } else { Group::Other };
        }
        let start = rest;
        let names_one = rest.eat_any(&PHRASES)
            || (group == Group::Sources && rest.eat(","))
            || rest.eat_any(&BEFORE_TABLE)
            || (is_first && rest.eat_any(&VERBS))
            || (may_use && rest.eat("using"))
            || (object == Some("table") && rest.eat_any(&["rename to", "rename as", ", like"]))
            || (whole.at_any(&["rename"]) && rest.eat_any(&["to", ","]))
            || (whole.at_any(&["create"]) && follows(whole, rest, found.last()) && rest.eat("like"))
            || (may_be_on && rest.eat("on") && std::mem::take(&mut may_be_on));
        if names_one {
            list(&mut rest, &mut found);
        } else if rest.next().is_some_and(|word| word.is_any(&TAKE_FROM)) && rest.eat("(") {
            groups.push(Group::Arguments);
            continue;
        }
        for token in &start.0[..start.0.len() - rest.0.len()] {
            match token.text {
                "(" | "[" => groups.push(Group::Other),
                ")" | "]" if groups.len() > 1 => _ = groups.pop(),
                _ => {}
            }
        }
    }
    found
}

/// Whether a table's name was the last token before the rest.
fn follows(whole: Cursor, rest: Cursor, table: Option<&String>) -> bool {
    whole.0[..whole.0.len() - rest.0.len()].last().zip(table).is_some_and(|(last, table)| last.inner() == table)
}

fn list(rest: &mut Cursor, found: &mut Vec<String>) {
    while rest.eat_any(&MODIFIERS) {}
    while let Some(name) = rest.dotted_name().pop().filter(Token::is_name) {
        found.push(name.inner().to_owned());
        // An alias may stand before the comma.
        let mut ahead = *rest;
        ahead.eat("as");
        if !ahead.at_any(&[","]) && !ahead.next().is_some_and(|alias| alias.is_name()) || !ahead.eat(",") {
            break;
        }
        *rest = ahead;
    }
}
