//! Runs a function as far as constants decide it, and notes the SQL and the table builders that it makes.
//!
//! Every branch runs, a loop runs once for each element of a known list, and whatever else is an unknown value.

mod builders;
mod calls;
mod expressions;
mod macros;
mod methods;
mod outcome;
mod patterns;
mod text;
mod value;
mod vocabulary;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use outcome::{Outcome, Taken};
use outcome::{Site, Step, Work};
use ruling_ir::Span;
use ruling_sql::{Said, is_undoing};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use value::{Cell, Unknown, Value};
pub(super) use vocabulary::may_build;

use super::ignored::Ignored;
use crate::program::{DefId, Expansions, Program};
use crate::syntax::{Code, FileId, ItemKind, without_test_code};

/// The expressions that one run may work out, and how many of them may hold one another.
const MAX_FUEL: usize = 1 << 20;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy)]
pub(super) enum Mode<'r> {
    /// All that it calls is a part of it.
    Migration,
    /// Literals and other functions are read where they are written, except the helpers that need their callers.
    Loose { helpers: &'r FxHashSet<DefId> },
}

/// What all runs share.
pub(super) struct Sources<'p> {
    pub program: &'p Program,
    bodies: FxHashMap<DefId, Option<Rc<Body>>>,
    ignored: FxHashMap<FileId, Ignored>,
}

struct Body {
    /// `None` is `self`.
    parameters: Vec<Option<syn::Pat>>,
    value: syn::Expr,
}

/// The code that is running, and its variables, innermost last.
#[derive(Clone)]
struct Frame {
    def: DefId,
    code: Arc<Code>,
    /// Where the parsed text starts in the code.
    offset: usize,
    locals: Vec<(SmolStr, Cell)>,
    returned: Vec<Value>,
}

struct Run<'r, 'p> {
    program: &'p Program,
    sources: &'r mut Sources<'p>,
    mode: Mode<'r>,
    root: DefId,
    frame: Frame,
    /// The functions that are running.
    open: Vec<DefId>,
    called: FxHashSet<DefId>,
    steps: Vec<Step>,
    site: Site,
    expansions: Expansions,
    fuel: usize,
    depth: usize,
    /// Why some of it was not run.
    failure: Option<&'static str>,
}

impl<'p> Sources<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, bodies: FxHashMap::default(), ignored: FxHashMap::default() }
    }

    pub fn run(&mut self, root: DefId, mode: Mode) -> Outcome {
        self.through(root, mode).finish()
    }

    pub fn statements(&mut self, root: DefId) -> Vec<Said> {
        self.through(root, Mode::Loose { helpers: &FxHashSet::default() }).statements()
    }

    fn through<'r>(&'r mut self, root: DefId, mode: Mode<'r>) -> Run<'r, 'p> {
        let (program, at) = (self.program, self.program.defs[root].name_span());
        let mut run = Run {
            program,
            sources: self,
            mode,
            root,
            frame: Frame::of(program, root),
            open: Vec::new(),
            called: FxHashSet::default(),
            steps: Vec::new(),
            site: Site { at, statement: at, reached: at.start as usize },
            expansions: Expansions::default(),
            fuel: MAX_FUEL,
            depth: 0,
            failure: None,
        };
        if program.defs[root].item.kind == ItemKind::Value {
            run.site.statement = program.defs[root].code.span(program.defs[root].item.whole.clone());
        }
        run.enter(root, Vec::new(), Unknown::Parameter);
        run
    }

    fn body(&mut self, id: DefId) -> Option<Rc<Body>> {
        let def = &self.program.defs[id];
        let parse = || {
            let value = syn::parse_str(&without_test_code(def.text(def.item.body.as_ref()?))).ok()?;
            let mut parameters = Vec::new();
            if def.item.kind == ItemKind::Function {
                let signature: syn::Signature = syn::parse_str(&without_test_code(def.text(&def.item.header))).ok()?;
                parameters.extend(signature.inputs.into_iter().map(|input| match input {
                    syn::FnArg::Typed(typed) => Some(*typed.pat),
                    _ => None,
                }));
            }
            Some(Rc::new(Body { parameters, value }))
        };
        self.bodies.entry(id).or_insert_with(parse).clone()
    }

    fn is_ignored(&mut self, at: Span) -> bool {
        let file = &self.program.files[at.file as usize];
        let of_file = || file.tokens().map(|tokens| Ignored::of(file, &tokens, is_undoing)).unwrap_or_default();
        self.ignored.entry(at.file as usize).or_insert_with(of_file).contains(at.start as usize)
    }
}

impl Frame {
    fn of(program: &Program, id: DefId) -> Self {
        let def = &program.defs[id];
        let offset = def.item.body.as_ref().map_or(0, |body| body.start);
        Self { def: id, code: Arc::clone(&def.code), offset, locals: Vec::new(), returned: Vec::new() }
    }

    fn span(&self, span: proc_macro2::Span) -> Span {
        let bytes = span.byte_range();
        self.code.span(bytes.start + self.offset..bytes.end + self.offset)
    }

    fn local(&self, name: &str) -> Option<Cell> {
        self.locals.iter().rfind(|local| local.0 == name).map(|local| Rc::clone(&local.1))
    }
}

impl Run<'_, '_> {
    /// Runs a function or works out a constant. `missing` stands for each argument that is not given.
    fn enter(&mut self, def: DefId, arguments: Vec<Cell>, missing: Unknown) -> Value {
        let Some(body) = self.sources.body(def) else {
            let builds = matches!(self.mode, Mode::Migration) || may_build(self.program.defs[def].whole_text());
            if builds && self.program.defs[def].has_code() {
                self.failure = Some("this, or a function that it calls, is not valid Rust");
            }
            return Value::Unknown(missing);
        };
        self.open.push(def);
        let value = self.within(Frame::of(self.program, def), |run| {
            let mut arguments = arguments.into_iter();
            for parameter in &body.parameters {
                let cell = arguments.next().unwrap_or_else(|| Value::Unknown(missing).into_cell());
                match parameter {
                    Some(pattern) => run.bind_cell(pattern, cell),
                    None => run.frame.locals.push(("self".into(), cell)),
                }
            }
            run.value(&body.value)
        });
        self.open.pop();
        value
    }

    fn within(&mut self, frame: Frame, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = std::mem::replace(&mut self.frame, frame);
        let last = run(self);
        Value::one_of(std::mem::replace(&mut self.frame, outer).returned.into_iter().chain([last]))
    }

    /// False once the run has done all that it may.
    fn spend(&mut self, fuel: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(fuel);
        let may_go_on = self.fuel > 0 && self.depth < MAX_DEPTH;
        if !may_go_on {
            self.failure = Some("this does too much, or nests too deeply, to be followed to its end");
        }
        may_go_on
    }

    /// Notes how far the root has come. Gives `None` for code that is ignored.
    fn arrive(&mut self, span: proc_macro2::Span) -> Option<Span> {
        let at = self.frame.span(span);
        if self.frame.def == self.root && self.site.holds(at) {
            self.site = Site { at, reached: self.site.reached.max(at.start as usize), ..self.site };
        }
        (!self.sources.is_ignored(at)).then_some(at)
    }

    fn step(&mut self, work: Work) -> usize {
        self.steps.push(Step { work, site: self.site, is_live: true });
        self.steps.len() - 1
    }
}
