//! Finds the `macro_rules!` that a call means, and keeps all expansion within one budget.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use ruling_source::path;

use super::Program;
use crate::syntax::{Code, FileId, Item, ItemKind, MAX_EXPANSION_DEPTH, MacroRules, Span, Tokens, check_shape};

/// The bytes that one call in a file may become, with all the calls that it leads to.
const MAX_BYTES_PER_CALL: usize = 4 << 20;

/// `$crate` becomes this, followed by the index of the package that defines the macro.
pub(super) const HOME_PREFIX: &str = "__package_";

pub(super) struct Macro {
    pub rules: MacroRules,
    file: FileId,
    at: usize,
}

impl Macro {
    pub fn text(&self) -> &str {
        &self.rules.code.text()[self.rules.body.clone()]
    }
}

impl Program {
    pub(super) fn add_macros(&mut self, items: &[Arc<Item>], file: FileId) {
        for item in items.iter().filter(|item| !item.is_test) {
            if item.kind == ItemKind::MacroRules {
                self.add_macro(item, &Rc::new(Code::File(file, Arc::clone(&self.files[file].source))), file);
            }
            self.add_macros(&item.children, file);
        }
    }

    pub(super) fn add_macro(&mut self, item: &Item, code: &Rc<Code>, file: FileId) {
        let around = self.packages.iter().enumerate();
        let around =
            around.filter(|(_, package)| path::below(&package.folder, &self.files[file].source.path).is_some());
        let home = around.max_by_key(|(_, package)| package.folder.len());
        let home = home.map_or("crate".to_owned(), |(index, _)| format!("{HOME_PREFIX}{index}"));
        let rules = MacroRules { code: Rc::clone(code), body: item.body.clone().unwrap_or_default(), home };
        self.macros.entry(item.name.clone()).or_default().push(Macro { rules, file, at: item.whole.start });
    }

    /// Expands a call of one of the workspace's macros. `depth` counts the expansions around the call.
    pub(crate) fn expand(
        &self,
        name: &str,
        at: Span,
        call: &Code,
        arguments: Range<usize>,
        depth: usize,
    ) -> Option<Code> {
        let caller = &self.files[at.file as usize].source.path;
        // Macros are scoped by text. The nearest one before the call is nearly always the one meant.
        let nearest = self.macros.get(name)?.iter().max_by_key(|known| {
            let shared = self.files[known.file].source.path.bytes().zip(caller.bytes()).take_while(|(a, b)| a == b);
            (shared.count(), (known.at < at.start as usize).then_some(known.at))
        })?;
        let (spent, first_call) = if depth == 0 { (0, at) } else { self.expansion_spent.get() };
        if depth >= MAX_EXPANSION_DEPTH || spent > MAX_BYTES_PER_CALL {
            let cause = format!("this macro expands more than {MAX_EXPANSION_DEPTH} deep, or to more than 4 MiB");
            self.give_up(first_call, self.item_around(first_call), &cause);
            self.expansion_spent.set((MAX_BYTES_PER_CALL + 1, first_call));
            return None;
        }
        let expansion = match nearest.rules.expand(call, arguments) {
            Ok(expansion) => expansion?,
            Err(fault) => {
                self.give_up(first_call, self.item_around(first_call), &fault.cause);
                return None;
            }
        };
        self.expansion_spent.set((spent + expansion.text().len() + 64, first_call));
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
