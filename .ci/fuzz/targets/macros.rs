//! Any text as the arguments of foreign macros, as a `macro_rules!` and as a file, through a whole check.
#![no_main]

mod check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = ruling_source::decode(bytes);
    let files = [
        ("lib.rs", format!("fn placeholder() {{ view! {{ {text} }}; select! {{ {text} }} }}")),
        ("own.rs", format!("macro_rules! own {{ {text} }} own!(a, b => c); fn input_placeholder() {{ own!({text}) }}")),
        ("whole.rs", text),
    ];
    check::check(files);
});
