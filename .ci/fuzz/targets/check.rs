//! A whole check with the built-in lints.

use std::sync::LazyLock;

use ruling_core::{Options, Settings};
use ruling_source::MemoryTree;

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let lints = [("a", include_str!("../../../lints/no-agent-placeholder.toml")), ("b", include_str!("../../../lints/no-turn-counter.toml"))];
    Settings::load(&MemoryTree::new([]), &lints).expect("the built-in lints load")
});

pub fn check<const N: usize>(files: [(&str, String); N]) {
    let tree = MemoryTree::new(files.map(|(path, text)| (path.to_owned(), text)));
    ruling_core::check(&tree, &SETTINGS, None, Options::on(Default::default()));
}
