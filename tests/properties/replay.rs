use std::collections::BTreeMap;

use fastrand::Rng;
use ruling_core::Effort;
use rusqlite::Connection;

use crate::support::judge;

fn name(rng: &mut Rng, stem: &str) -> String {
    let name = format!("{stem}{}", rng.u8(0..4));
    [name.to_uppercase(), format!("\"{name}\""), format!("`{name}`"), format!("[{name}]"), name][rng.usize(0..5)]
        .clone()
}

fn statement(rng: &mut Rng) -> String {
    let (table, other, column, second) = (name(rng, "t"), name(rng, "t"), name(rng, "c"), name(rng, "c"));
    // sqlparser refuses the last two, so both readers are tried.
    let ty = ["INTEGER", "TEXT DEFAULT 'a;b'", "NUMERIC(10, 2)", "", "UNSIGNED BIG INT", "INT INT"][rng.usize(0..6)];
    match rng.u8(0..12) {
        0 | 1 => format!("CREATE TABLE {table} (id INTEGER, {column} {ty}, /* ; */ {second} {ty}, PRIMARY KEY (id))"),
        2 => format!("CREATE TABLE IF NOT EXISTS {table} ({column} {ty})"),
        3 => format!("CREATE TABLE {table} AS SELECT * FROM {other}"),
        // SQLite takes a quoted name that is no column for a string.
        4 => format!("CREATE TABLE {table} AS SELECT c{}, 1 AS extra FROM {other}", rng.u8(0..4)),
        5 | 6 => format!("ALTER TABLE {table} ADD {} {column} {ty}", if rng.bool() { "COLUMN" } else { "" }),
        7 => format!("ALTER TABLE {table} DROP COLUMN {column}"),
        8 => format!("ALTER TABLE {table} RENAME {} {column} TO {second}", if rng.bool() { "COLUMN" } else { "" }),
        9 => format!("ALTER TABLE {table} RENAME TO {other}"),
        10 => format!("DROP TABLE IF EXISTS {table}"),
        _ => format!("CREATE TEMP TABLE scratch ({column} {ty}); DROP TABLE scratch"),
    }
}

#[test]
fn random_histories_replay_as_sqlite_applies_them() {
    for seed in 0..150 {
        let (mut rng, database) = (Rng::with_seed(seed), Connection::open_in_memory().unwrap());
        let applied =
            (0..40).map(|_| statement(&mut rng)).filter(|statement| database.execute_batch(statement).is_ok());
        let files: Vec<_> =
            applied.enumerate().map(|(number, statement)| (format!("m/{number}_step.sql"), statement)).collect();

        let mut real: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let query =
            "SELECT lower(t.name), lower(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY c.cid";
        for (table, column) in
            database.prepare(query).unwrap().query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap().flatten()
        {
            real.entry(table).or_default().push(column);
        }
        let histories = judge(&files, Effort::Pruned).inventory.histories;
        let replayed = histories.iter().flat_map(|history| &history.tables).map(|table| {
            (
                table.name.text.to_lowercase(),
                table.columns.iter().map(|column| column.name.text.to_lowercase()).collect(),
            )
        });
        assert_eq!(BTreeMap::from_iter(replayed), real, "seed {seed}: {files:#?}");
    }
}
