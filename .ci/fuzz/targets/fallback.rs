//! Definitions that sqlparser refuses, so that they are read from their tokens.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = ruling_source::decode(bytes);
    let refused = format!("CREATE TABLE t (a int int int, {text});\nALTER TABLE t SET SCHEMA s, {text};");
    ruling_sql::histories(vec![ruling_sql::read_file(&ruling_source::SourceFile::new("1.sql", refused))], &ruling_sql::Layout::default());
});
