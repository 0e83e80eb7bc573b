//! Any text as the arguments of foreign macros, as a `macro_rules!` and as a file, through a whole check.
#![no_main]

use std::sync::LazyLock;

use ruling_core::{Options, Settings};
use ruling_source::MemoryTree;

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let lints = [("a", include_str!("../../../lints/no-agent-placeholder.toml")), ("b", include_str!("../../../lints/no-turn-counter.toml"))];
    Settings::load(&MemoryTree::new([]), &lints).expect("the built-in lints load")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = ruling_source::decode(bytes);
    let files = [
        ("lib.rs", format!("fn placeholder() {{ view! {{ {text} }}; select! {{ {text} }} }}")),
        ("own.rs", format!("macro_rules! own {{ {text} }} own!(a, b => c); fn input_placeholder() {{ own!({text}) }}")),
        ("whole.rs", text),
    ];
    let options = Options::on(Default::default());
    ruling_core::check(&MemoryTree::new(files.map(|(path, text)| (path.to_owned(), text))), &SETTINGS, None, options);
});
