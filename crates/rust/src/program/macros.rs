//! Finds the `macro_rules!` that a call means, and keeps all expansion within one budget.

use std::ops::Range;
use std::sync::Arc;

use ruling_ir::Span;
use ruling_source::path;

use super::Program;
use crate::syntax::{Code, FileId, Item, ItemKind, MAX_EXPANSION_DEPTH, MacroRules, Tokens, check_shape};

/// The bytes that one call in a file may become, with all the calls that it leads to.
const MAX_BYTES_PER_CALL: usize = 4 << 20;

/// `$crate` becomes this, followed by the index of the package that defines the macro.
pub(super) const HOME_PREFIX: &str = "__package_";

pub(crate) struct Macro {
    pub item: Arc<Item>,
    rules: MacroRules,
    file: FileId,
}

/// How far the expansion of one call in a file has come.
#[derive(Default)]
pub(crate) struct Expansions {
    /// The expansions around the current call.
    pub depth: usize,
    bytes: usize,
    first_call: Span,
}

impl Program {
    pub(super) fn add_macros(&mut self, items: &[Arc<Item>], file: FileId) {
        for item in items.iter().filter(|item| !item.is_test) {
            if item.kind == ItemKind::MacroRules {
                self.add_macro(item, &Arc::new(Code::File(file, Arc::clone(&self.files[file].source))), file);
            }
            self.add_macros(&item.children, file);
        }
    }

    pub(super) fn add_macro(&mut self, item: &Arc<Item>, code: &Arc<Code>, file: FileId) {
        let around = self.packages.iter().enumerate();
        let around =
            around.filter(|(_, package)| path::below(&package.folder, &self.files[file].source.path).is_some());
        let home = around.max_by_key(|(_, package)| package.folder.len());
        let home = home.map_or("crate".to_owned(), |(index, _)| format!("{HOME_PREFIX}{index}"));
        let rules = MacroRules { code: Arc::clone(code), body: item.body.clone().unwrap_or_default(), home };
        self.macros.entry(item.name.clone()).or_default().push(Macro { item: Arc::clone(item), rules, file });
    }

    /// Expands a call of one of the workspace's macros.
    pub(crate) fn expand(
        &self,
        name: &str,
        at: Span,
        call: &Code,
        arguments: Range<usize>,
        so_far: &mut Expansions,
    ) -> Option<Code> {
        let caller = &self.files[at.file as usize].source.path;
        // Macros are scoped by text. The nearest one before the call is nearly always the one meant.
        let nearest = self.macros.get(name)?.iter().max_by_key(|known| {
            let shared = self.files[known.file].source.path.bytes().zip(caller.bytes()).take_while(|(a, b)| a == b);
            (shared.count(), Some(known.item.whole.start).filter(|&start| start < at.start as usize))
        })?;
        if so_far.depth == 0 {
            *so_far = Expansions { first_call: at, ..Expansions::default() };
        }
        let first_call = so_far.first_call;
        if so_far.depth >= MAX_EXPANSION_DEPTH || so_far.bytes > MAX_BYTES_PER_CALL {
            let cause = format!("this macro expands more than {MAX_EXPANSION_DEPTH} deep, or to more than 4 MiB");
            self.give_up(first_call, self.item_around(first_call), &cause);
            so_far.bytes = MAX_BYTES_PER_CALL + 1;
            return None;
        }
        let expansion = match nearest.rules.expand(call, arguments) {
            Ok(expansion) => expansion?,
            Err(fault) => {
                self.give_up(first_call, self.item_around(first_call), &fault.cause);
                return None;
            }
        };
        so_far.bytes += expansion.text().len() + 64;
        if let Err(fault) = Tokens::new(expansion.text(), 0..expansion.text().len()).and_then(|all| check_shape(&all)) {
            self.give_up(
                first_call,
                self.item_around(first_call),
                &format!("in this macro's expansion, {}", fault.cause),
            );
            return None;
        }
        Some(expansion)
    }

    /// The innermost item of a file that holds a place.
    fn item_around(&self, at: Span) -> Span {
        let holding =
            |items: &[Arc<Item>]| items.iter().find(|item| item.whole.contains(&(at.start as usize))).cloned();
        let innermost =
            std::iter::successors(holding(self.files[at.file as usize].items()), |item| holding(&item.children)).last();
        innermost.map_or(at, |item| Span { start: item.whole.start as u32, end: item.whole.end as u32, ..at })
    }
}
