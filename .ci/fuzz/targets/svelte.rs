//! Any text as a Svelte file, through a whole check.
#![no_main]

mod check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = ruling_source::decode(bytes);
    check::check([("a.svelte", text)]);
});
