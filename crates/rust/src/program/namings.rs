//! The paths that a workspace writes, each with what it resolves to. They are read from tokens, so a macro's arguments
//! and an attribute's count like any other code.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use ruling_ir::{Chain, FrontEnd, Layout, Name, Named, Naming, QualifiedName, Span, Style, Wanted};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{DefId, ModuleId, Namespace, Program, Resolution, Target};
use crate::library::LIBRARY;
use crate::syntax::{Conditions, FileId, Item, ItemKind, Kind, Tokens, WrittenPath, conditions_of, written_paths};
use crate::types::Ty;

/// How many aliases may lie between a name and what is sought.
const MAX_ALIASES: usize = 4;

struct Finder<'p> {
    program: &'p Program,
    wanted: Wanted<'p>,
    /// `None` if any word may lead to what is sought.
    words: Option<FxHashSet<&'p str>>,
    /// The modules with a glob that brings what is sought under names that are not known.
    open_modules: FxHashSet<ModuleId>,
    aliases: FxHashMap<DefId, Named>,
    /// By the address of their items.
    defs: FxHashMap<usize, DefId>,
    modules: FxHashMap<usize, ModuleId>,
}

/// The innermost item at some place of a file.
#[derive(Clone, Copy)]
struct Around<'p> {
    item: Option<&'p Arc<Item>>,
    scope: ModuleId,
}

fn address(item: &Arc<Item>) -> usize {
    Arc::as_ptr(item).addr()
}

impl Program {
    pub(crate) fn find_namings(&self, wanted: Wanted) -> Vec<Naming> {
        let declared = self
            .modules
            .iter()
            .zip(0..)
            .filter_map(|(module, id)| Some((address(&module.declared_by.as_ref()?.1), ModuleId(id))));
        let mut finder = Finder {
            program: self,
            wanted,
            words: (!wanted.words.is_empty()).then(|| wanted.words.iter().copied().collect()),
            open_modules: FxHashSet::default(),
            aliases: FxHashMap::default(),
            defs: self.def_ids().map(|def| (address(&self.defs[def].item), def)).collect(),
            modules: declared.collect(),
        };
        finder.words.iter_mut().for_each(|words| words.extend(self.aliases_around(wanted.words)));
        finder.add_imported_words();
        let mut found = Vec::new();
        for _ in 0..MAX_ALIASES {
            found = self.mounted.par_iter().flat_map_iter(|&(file, module)| finder.in_file(file, module)).collect();
            let known = finder.aliases.len();
            finder.aliases.extend(
                found
                    .iter()
                    .filter_map(|(naming, alias): &(Naming, Option<DefId>)| Some(((*alias)?, naming.named.clone()))),
            );
            if finder.aliases.len() == known {
                break;
            }
            finder.add_imported_words();
        }
        found.into_iter().map(|one| one.0).collect()
    }

    pub(crate) fn find_attributes(&self, at: Span) -> Vec<String> {
        let Ok(tokens) = self.files[at.file as usize].product_tokens() else { return Vec::new() };
        let mut found = Conditions::of(&tokens)
            .at(tokens.all().find(|&one| tokens.start(one) >= at.start as usize).unwrap_or_default());
        found.extend(
            self.mounted.iter().filter(|one| one.0 == at.file as usize).flat_map(|one| self.attributes_above(one.1)),
        );
        found
    }

    /// Those of its `mod` line, and of the modules around it.
    fn attributes_above(&self, module: ModuleId) -> impl Iterator<Item = String> {
        let declarations = self.ancestors(module).filter_map(|one| self.modules[one].declared_by.as_ref());
        let each = declarations.flat_map(|(code, item)| {
            item.attributes.iter().filter_map(|bytes| Tokens::new(code.text(), bytes.clone()).ok())
        });
        each.flat_map(|tokens| conditions_of(&tokens, tokens.inside(1)))
    }

    pub(crate) fn name_of_module(&self, module: ModuleId) -> QualifiedName {
        let modules = self.module_path(module).to_vec();
        QualifiedName {
            modules,
            layout: Layout::Modules,
            is_member: false,
            owner: None,
            interface: None,
            name: Name::default(),
            namesakes: None,
        }
    }

    pub(crate) fn name_of_member(&self, def: DefId, member: &str) -> QualifiedName {
        let whole = self.qualified_name(def.function());
        QualifiedName {
            is_member: true,
            owner: Some(whole.name),
            name: member.into(),
            namesakes: self.modules_named(member),
            ..whole
        }
    }
}

impl<'p> Finder<'p> {
    /// An import may bring what is sought under another name, or under one that no path of the lint has.
    fn add_imported_words(&mut self) {
        let program = self.program;
        let mut words: Vec<&str> = self.aliases.keys().map(|&alias| program.defs[alias].name().as_str()).collect();
        let dependencies = program.packages.iter().flat_map(|package| &package.dependencies);
        let is_wanted = |real: &SmolStr| self.wanted.words.contains(&real.as_str());
        words.extend(dependencies.filter(|one| is_wanted(&one.1.package)).map(|(alias, _)| alias.as_str()));
        words.extend(program.crates.iter().flat_map(|one| one.externs.keys()).map(SmolStr::as_str));
        // Many modules import the same thing.
        let mut known = FxHashMap::default();
        for (module, id) in program.modules.iter().zip((0..).map(ModuleId)) {
            let mut meant = |target: &Target| {
                let Target::Import(path) = target else { return Default::default() };
                let mut found = program.resolve(id, path, Namespace::Types);
                found.extend(program.resolve(id, path, Namespace::Values));
                found.dedup();
                found.retain(|one| {
                    *known.entry(one.clone()).or_insert_with(|| self.meant(one, Style::Function).is_some())
                });
                found
            };
            let imported = module.names.iter().filter(|(_, all)| all.iter().any(|one| !meant(&one.target).is_empty()));
            words.extend(imported.map(|(name, _)| name.as_str()));
            for source in module.globs.iter().flat_map(|glob| meant(&glob.target)).collect::<Vec<_>>() {
                match source {
                    Resolution::Module(source) => {
                        words.extend(program.modules[source].names.keys().map(SmolStr::as_str))
                    }
                    _ => {
                        self.open_modules.insert(id);
                        // Others reach those names through the module's own.
                        words.push(module.name.as_ref().unwrap_or(&program.crates[module.krate].name));
                    }
                }
            }
        }
        self.words.iter_mut().for_each(|known| known.extend(&words));
    }

    fn meant(&self, resolution: &Resolution, style: Style) -> Option<Named> {
        let program = self.program;
        let named = match resolution {
            Resolution::Def(alias) if let Some(named) = self.aliases.get(alias) => named.clone(),
            Resolution::Member(alias, _) if let Some(named) = self.aliases.get(alias) => named.clone(),
            Resolution::Def(def) => Named::Own(program.qualified_name(def.function())),
            Resolution::Member(def, names) => {
                let is_alias = program.defs[*def].item.kind == ItemKind::Alias;
                match is_alias.then(|| program.type_of_def(*def, Vec::new())) {
                    Some(Ty::Foreign(chain, _)) => Named::Foreign(chain.then(names[0].as_str().into()), style),
                    Some(Ty::Own(real, ..)) => Named::Own(program.name_of_member(real, &names[0])),
                    _ => Named::Own(program.name_of_member(*def, &names[0])),
                }
            }
            Resolution::Module(module) => Named::Own(program.name_of_module(*module)),
            Resolution::Foreign(path) if style == Style::Macro => Named::Foreign(LIBRARY.macro_chain(path), style),
            Resolution::Foreign(path) => Named::Foreign(Chain::of_path(path), style),
        };
        Some(named).filter(|named| (self.wanted.is_meant)(named))
    }

    /// Each with the alias that it is the whole meaning of.
    fn in_file(&self, file: FileId, module: ModuleId) -> Vec<(Naming, Option<DefId>)> {
        let (program, text) = (self.program, self.program.files[file].before_tests());
        let has_open_glob = self.open_modules.iter().any(|&open| program.ancestors(open).any(|one| one == module));
        let words = self.words.as_ref().filter(|_| !has_open_glob);
        let has_word = |word: &&str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        let Some(Ok(tokens)) =
            words.is_none_or(|words| words.iter().any(has_word)).then(|| program.files[file].product_tokens())
        else {
            return Vec::new();
        };
        let (conditions, mut found) = (LazyCell::new(|| Conditions::of(&tokens)), Vec::new());
        for path in written_paths(&tokens, &|name| words.is_none_or(|words| words.contains(name))) {
            let bytes = tokens.bytes(path.tokens.clone());
            let around = self.around(program.files[file].items(), bytes.start, Around { item: None, scope: module });
            let Some(named) = self.resolved(&tokens, &path, around) else { continue };
            let def = around.item.and_then(|item| self.defs.get(&address(item))).copied();
            let is_alias = around.item.is_some_and(|item| {
                item.kind == ItemKind::Alias && item.body.as_ref().is_some_and(|body| body.start == bytes.start)
            });
            let mut attributes = conditions.at(path.tokens.start);
            attributes.extend(program.attributes_above(module));
            let naming = Naming {
                at: Span { file: file as u32, start: bytes.start as u32, end: bytes.end as u32 },
                named,
                item: self.name_of(around, def, text),
                attributes,
                gives: around.item.and_then(|item| giver(&tokens, path.tokens.start, item)),
            };
            found.push((naming, def.filter(|_| is_alias)));
        }
        found
    }

    fn around(&self, items: &'p [Arc<Item>], byte: usize, outer: Around<'p>) -> Around<'p> {
        let Some(item) =
            items.get(items.partition_point(|item| item.whole.end <= byte)).filter(|item| item.whole.contains(&byte))
        else {
            return outer;
        };
        let of_def = self.defs.get(&address(item)).map(|&def| self.program.defs[def].scope);
        let scope = of_def.or(self.modules.get(&address(item)).copied()).unwrap_or(outer.scope);
        // An import in a function is that function's.
        let is_part = item.kind == ItemKind::Use && outer.item.is_some_and(|one| one.kind == ItemKind::Function);
        self.around(&item.children, byte, Around { item: if is_part { outer.item } else { Some(item) }, scope })
    }

    fn resolved(&self, tokens: &Tokens, path: &WrittenPath, around: Around) -> Option<Named> {
        let (program, start) = (self.program, tokens.start(path.tokens.start));
        let is_defined_here = around.item.is_some_and(|item| item.kind != ItemKind::Use && item.name_at.start == start);
        let is_variant =
            around.item.is_some_and(|item| item.kind == ItemKind::Enum && item.members.contains(&path.names[0]))
                && path.names.len() == 1
                && matches!(tokens.text(path.tokens.start.wrapping_sub(1)), "{" | "," | "]")
                && around.item.is_some_and(|item| item.body.as_ref().is_some_and(|body| body.contains(&start)));
        if is_defined_here || is_variant {
            return None;
        }
        let is_of_std = path.style == Style::Macro
            && matches!(&path.names[..], [name] if LIBRARY.macro_row(name).is_some_and(|row| row.1));
        let spaces = [Namespace::Types, Namespace::Values].into_iter();
        let mut found = spaces.flat_map(|space| program.resolve(around.scope, &path.names, space)).collect::<Vec<_>>();
        if path.names[0] == "Self" {
            let def = around.item.and_then(|item| self.defs.get(&address(item)));
            found = Vec::from_iter(def.and_then(|&def| program.member_of_self(def, &path.names[1..])));
        } else if is_of_std {
            found = vec![Resolution::Foreign(vec!["std".into(), path.names[0].clone()])];
        } else if found.iter().any(|one| !matches!(one, Resolution::Foreign(_))) {
            found.retain(|one| !matches!(one, Resolution::Foreign(_)));
        }
        // A generic parameter resolves to nothing, and so to any foreign glob.
        let is_generic =
            matches!(&path.names[..], [first, ..] if first.len() <= 2 && first.starts_with(char::is_uppercase));
        found
            .iter()
            .filter(|one| !is_generic || !matches!(one, Resolution::Foreign(_)))
            .find_map(|one| self.meant(one, path.style))
    }

    fn name_of(&self, around: Around, def: Option<DefId>, text: &str) -> QualifiedName {
        let module = self.program.name_of_module(around.scope);
        match (around.item, def) {
            (Some(item), _) if item.kind == ItemKind::Impl => {
                let header = text[item.header.clone()].split(" where").next().unwrap_or_default();
                QualifiedName { name: header.split_whitespace().collect::<Vec<_>>().join(" ").into(), ..module }
            }
            (_, Some(def)) => self.program.qualified_name(def.function()),
            (Some(item), _) if item.kind != ItemKind::Use => {
                QualifiedName { name: item.name.as_str().into(), ..module }
            }
            _ => module,
        }
    }
}

/// The field whose type a token is in, or the function or constant.
fn giver(tokens: &Tokens, at: usize, item: &Item) -> Option<Name> {
    let is_field = |&name: &usize| {
        tokens.kind(name) == Some(Kind::Word) && tokens.is(name + 1, b':') && !tokens.reads(name + 1, "::")
    };
    let earlier = |bytes: Range<usize>| (0..at).rev().take_while(move |&one| bytes.contains(&tokens.start(one)));
    let name = match item.kind {
        ItemKind::Struct | ItemKind::Enum => {
            earlier(item.whole.clone()).find(is_field).map_or(item.name.as_str(), |name| tokens.name(name))
        }
        // It gives a value as its result, or to a closure that it takes.
        ItemKind::Function => {
            let gives = |one| tokens.reads(one, "->") || matches!(tokens.text(one), "Fn" | "FnMut" | "FnOnce");
            earlier(item.header.clone()).any(gives).then_some(&item.name)?
        }
        ItemKind::Value => item.header.contains(&tokens.start(at)).then_some(&item.name)?,
        _ => return None,
    };
    Some(name.into())
}
