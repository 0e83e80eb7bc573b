//! What foreign types, functions and macros do. It is all data, in the crate's `library` folder.

mod calls;
mod format;
mod lookup;
mod spellings;

use std::sync::LazyLock;

pub use spellings::{Aliases, family_names, is_misspelt};

pub(crate) use calls::{CallRow, Passing, Receiver};
pub(crate) use format::{Family, Gives, MacroSyntax, Plugin, Serves};
pub(crate) use lookup::{Library, WRITTEN_NAMES};

pub fn load_rows() {
    LazyLock::force(&LIBRARY);
}

pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::new(&[
        include_str!("../../library/language.toml"),
        include_str!("../../library/boundaries.toml"),
        include_str!("../../library/io.toml"),
        include_str!("../../library/ui.toml"),
    ])
    .expect("the built-in rows are tested")
});
