use std::ops::Range;

use smol_str::SmolStr;

use super::tokens::{Kind, Tokens};

/// One leaf of a `use` tree.
#[derive(Clone, Debug)]
pub struct Import {
    pub path: Vec<SmolStr>,
    /// The name that it binds; `None` for a glob.
    pub name: Option<SmolStr>,
}

pub(super) fn imports(tokens: &Tokens, tree: Range<usize>, prefix: &[SmolStr], found: &mut Vec<Import>) {
    let (mut path, mut rename) = (prefix.to_vec(), None);
    let mut is_leaf = false;
    for index in tokens.top_level(tree.clone()).chain([tree.end]) {
        match (tokens.kind(index), tokens.name(index)) {
            (_, text) if text == "," || index == tree.end => {
                if is_leaf {
                    found.push(Import { name: rename.take().or_else(|| path.last().cloned()), path });
                }
                (path, is_leaf) = (prefix.to_vec(), false);
            }
            (Some(Kind::Open), _) => {
                imports(tokens, tokens.inside(index), &path, found);
                is_leaf = false;
            }
            (_, "*") => {
                found.push(Import { path: path.clone(), name: None });
                is_leaf = false;
            }
            (_, "as") => {}
            (Some(Kind::Word), word) if tokens.text(index.wrapping_sub(1)) == "as" => rename = Some(word.into()),
            (Some(Kind::Word), word) => {
                path.extend((word != "self" || path.is_empty()).then(|| word.into()));
                is_leaf = true;
            }
            _ => {}
        }
    }
}
