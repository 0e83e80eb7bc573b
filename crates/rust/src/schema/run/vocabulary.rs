//! The calls of sea-query, sea-orm, Loco and barrel that describe tables.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Create,
    Alter,
    Rename,
    Drop,
}

/// What an argument is to the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Other,
    Table,
    /// A name that Loco puts in the plural.
    PluralTable,
    Entity,
    /// A column, or its name with its type in the next argument.
    Added,
    /// Pairs of a name and a type.
    AddedPairs,
    Redefined,
    Dropped,
    /// The old name, with the new one in the next argument.
    Renamed,
    Comment,
    /// A closure that is given the builder.
    Callback,
    /// These two take no argument.
    IfNotExists,
    Temporary,
}

/// A function or a method that starts a statement.
pub struct Start {
    /// How its path ends. A method's starts with a dot.
    pub names: &'static [&'static str],
    /// A word that the file must have, where the name alone is too common.
    pub library: &'static str,
    pub verb: Verb,
    pub roles: &'static [Role],
}

use Role::{
    Added, AddedPairs, Callback, Comment, Dropped, Entity, IfNotExists, Other, PluralTable, Redefined, Renamed, Table,
    Temporary,
};
use Verb::{Alter, Create, Drop, Rename};

const fn start(names: &'static [&str], library: &'static str, verb: Verb, roles: &'static [Role]) -> Start {
    Start { names, library, verb, roles }
}

const LOCO_TABLES: [&str; 4] =
    ["create_table", "create_join_table", "create_table_without_timestamps", "create_join_table_without_timestamps"];

pub const STARTS: &[Start] = &[
    start(&["Table::create", "TableCreateStatement::new", "TableCreateStatement::default"], "", Create, &[]),
    start(&["Table::alter", "TableAlterStatement::new", "TableAlterStatement::default"], "", Alter, &[]),
    start(&["Table::rename", "TableRenameStatement::new"], "", Rename, &[]),
    start(&["Table::drop", "TableDropStatement::new"], "", Drop, &[]),
    start(&["table_auto", "table_auto_tz"], "", Create, &[Table, IfNotExists]),
    start(&[".create_table_from_entity"], "", Create, &[Entity]),
    start(&[".register"], "sea_orm", Create, &[Entity, IfNotExists]),
    start(&LOCO_TABLES, "loco", Create, &[Other, PluralTable, AddedPairs, Other, IfNotExists]),
    start(&["add_column"], "loco", Alter, &[Other, PluralTable, Added]),
    start(&["remove_column"], "loco", Alter, &[Other, PluralTable, Dropped]),
    start(&["rename_column"], "loco", Alter, &[Other, PluralTable, Renamed]),
    start(&["drop_table"], "loco", Drop, &[Other, PluralTable]),
    start(&["alter"], "loco", Alter, &[Table]),
    start(&[".create_table"], "barrel", Create, &[Table, Callback]),
    start(&[".create_table_if_not_exists"], "barrel", Create, &[Table, Callback, IfNotExists]),
    start(&[".change_table"], "barrel", Alter, &[Table, Callback]),
    start(&[".rename_table"], "barrel", Rename, &[Table, Table]),
    start(&[".drop_table", ".drop_table_if_exists"], "barrel", Drop, &[Table]),
];

/// The methods of a statement that has been started.
pub const METHODS: &[(&[&str], &[Role])] = &[
    (&["table"], &[Table, Table]),
    (&["col", "add_column", "add_column_if_not_exists"], &[Added]),
    (&["modify_column"], &[Redefined]),
    (&["drop_column", "drop_column_if_exists"], &[Dropped]),
    (&["rename_column"], &[Renamed]),
    (&["comment"], &[Comment]),
    (&["apply"], &[Callback]),
    (&["if_not_exists"], &[IfNotExists]),
    (&["temporary"], &[Temporary]),
];

/// False for a text in which no builder starts a statement.
pub fn may_build(text: &str) -> bool {
    static BUILDER: LazyLock<Regex> = LazyLock::new(|| {
        let sea =
            r"Table::(?:create|alter|rename|drop)\(\)|Table(?:Create|Alter)Statement|table_auto|table_from_entity";
        Regex::new(&format!(r"{sea}|get_schema_builder|SchemaBuilder|loco_rs::schema|barrel::"))
            .expect("the pattern is constant")
    });
    BUILDER.is_match(text)
}
