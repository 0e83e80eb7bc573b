//! Text to oxc's tree, with no way to overflow the stack.

mod limits;
mod shapes;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use ruling_source::path;

pub use limits::{check_nesting, is_minified};
pub use shapes::{Callable, key_name, member_parts, string_value};

/// Why a file cannot be read.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: usize,
    pub cause: String,
}

impl Fault {
    pub fn new(at: usize, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into() }
    }
}

/// `<T>x` is a cast in one and an element in the other, and `a < b > (c)` is a call only where there are types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    JavaScript,
    TypeScript,
    Tsx,
}

impl Grammar {
    /// The likeliest first. A `.js` file may have annotations, and a component's script may have anything.
    pub fn candidates(file: &str) -> [Self; 2] {
        let is_any = |extensions: &[&str]| extensions.iter().any(|one| path::has_extension(file, one));
        match file {
            _ if is_any(&["js", "jsx", "mjs", "cjs"]) => [Self::JavaScript, Self::Tsx],
            _ if is_any(&["tsx"]) => [Self::Tsx, Self::TypeScript],
            _ => [Self::TypeScript, Self::Tsx],
        }
    }

    fn source_type(self) -> SourceType {
        match self {
            Self::JavaScript => SourceType::jsx(),
            Self::TypeScript => SourceType::ts(),
            Self::Tsx => SourceType::tsx(),
        }
        .with_module(true)
    }
}

thread_local! {
    /// Reading one tree may need another, so there can be several.
    static SPARE: std::cell::RefCell<Vec<Allocator>> = const { std::cell::RefCell::new(Vec::new()) };
}

/// Reads the tree of a text, on a stack that is deep enough to walk it. The tree is gone afterwards.
pub fn parse<T>(text: &str, grammar: Grammar, read: impl for<'a> FnOnce(&'a Program<'a>) -> T) -> Result<T, Fault> {
    let mut allocator = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let stack = limits::stack_for(text);
    let outcome = stacker::maybe_grow(stack, stack, || {
        let options =
            ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, text, grammar.source_type()).with_options(options).parse();
        // After any other error the tree is whole, and only a compiler would refuse it.
        match parsed.diagnostics.iter().next_back().filter(|_| parsed.panicked) {
            Some(error) => {
                let at = error.labels.iter().next().map_or(0, |label| label.offset() as usize);
                Err(Fault::new(at, format!("this does not parse ({})", error.message)))
            }
            None if parsed.panicked => Err(Fault::new(0, "this does not parse")),
            None => Ok(read(&parsed.program)),
        }
    });
    allocator.reset();
    SPARE.with_borrow_mut(|spare| spare.push(allocator));
    outcome
}
