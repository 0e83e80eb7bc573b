use std::sync::Arc;

use ruling_source::{Attribute, SourceFile};

use super::Program;
use crate::syntax::{Item, ItemKind, Tokens};

impl Program {
    /// The attributes of this name, under any path or import, and inside `cfg_attr`.
    pub fn attributes(&self, name: &str) -> Vec<Attribute> {
        let renames = self.renames.get(name).into_iter().flatten().map(|rename| rename.as_str());
        let names: Vec<_> = renames.chain([name]).collect();
        let mut found = Vec::new();
        for file in self.live_files() {
            if names.iter().any(|name| memchr::memmem::find(file.source.text.as_bytes(), name.as_bytes()).is_some()) {
                collect(&file.source, file.items(), &names, &mut found);
            }
        }
        found
    }
}

fn collect(file: &Arc<SourceFile>, items: &[Arc<Item>], names: &[&str], found: &mut Vec<Attribute>) {
    for item in items.iter().filter(|item| !item.is_test) {
        for bytes in &item.attributes {
            let Ok(tokens) = Tokens::new(&file.text, bytes.clone()) else { continue };
            let meta = tokens.inside(if tokens.text(2) == "cfg_attr" { 3 } else { 1 });
            let is_named = |&at: &usize| names.contains(&tokens.text(at)) && tokens.text(at + 1) != ":";
            let Some(name) = tokens.top_level(meta).find(is_named) else { continue };
            let arguments = if tokens.text(name + 1) == "(" { tokens.bytes(tokens.inside(name + 1)) } else { 0..0 };
            let can_cover = matches!(item.kind, ItemKind::Function | ItemKind::Impl | ItemKind::Module);
            let named = if item.kind == ItemKind::Impl { &item.header } else { &item.name_at };
            found.push(Attribute {
                at: file.place(bytes.clone()),
                arguments: file.text[arguments].to_owned(),
                covers: (can_cover && item.body.is_some()).then(|| file.place(item.whole.clone())),
                item_name: file.text[named.clone()].split_whitespace().collect::<Vec<_>>().join(" "),
            });
        }
        collect(file, &item.children, names, found);
    }
}
