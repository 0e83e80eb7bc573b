//! Any text as a Prisma schema, and as the fields of a model, through a whole check.
#![no_main]

mod check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = ruling_source::decode(bytes);
    check::check([("a.prisma", format!("model A {{\n{text}\n}}")), ("b.prisma", text)]);
});
