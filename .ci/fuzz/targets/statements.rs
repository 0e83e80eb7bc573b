//! Any text as a migration: the lexer, the statement splitter and the replay.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = ruling_source::SourceFile::new("1.sql", ruling_source::decode(bytes));
    ruling_sql::comments(&file.text);
    ruling_sql::histories(vec![ruling_sql::read_file(&file)], &ruling_sql::Layout::default());
});
