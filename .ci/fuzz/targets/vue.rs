//! Any text as a Vue file, and as the markup of one, through a whole check.
#![no_main]

mod check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = ruling_source::decode(bytes);
    check::check([("a.vue", format!("<template>{text}</template>")), ("b.vue", text)]);
});
