//! Turns the steps of a run into changes.

use std::rc::Rc;

use ruling_ir::{FrontEnd, Span};
use ruling_source::{Place, Unread};
use ruling_sql::{Change, Said, Script, Unnamed, may_define, read_text, said_in_text};
use rustc_hash::FxHashSet;

use super::builders::Builder;
use super::text::Text;
use super::value::Unknown;
use super::{Mode, Run};
use crate::program::DefId;
use crate::syntax::FileId;

pub struct Step {
    pub work: Work,
    pub site: Site,
    /// False if a later step holds it, or if it is read elsewhere.
    pub is_live: bool,
}

pub enum Work {
    Literal(Rc<Text>),
    Composed(Rc<Text>),
    Built(Box<Builder>),
    /// The path of a file.
    Included(String),
}

/// Where the function that is being run stands, however deep its calls have gone.
#[derive(Clone, Copy)]
pub struct Site {
    pub at: Span,
    pub statement: Span,
    /// The furthest byte so far, which a loop does not set back.
    pub reached: usize,
}

#[derive(Default)]
pub struct Outcome {
    /// In order, each with the byte of the file at which it happens.
    pub pieces: Vec<(usize, Script)>,
    /// Whether a parameter names a table or a column.
    pub needs_callers: bool,
    /// Whether it holds the start of a definition that other code may finish.
    pub has_fragment: bool,
    pub taken: Taken,
}

/// What runs have read, so that nothing else reads it again.
#[derive(Default)]
pub struct Taken {
    pub functions: FxHashSet<DefId>,
    /// By the first byte of the token.
    pub literals: FxHashSet<(FileId, usize)>,
}

impl Taken {
    pub fn extend(&mut self, other: Self) {
        self.functions.extend(other.functions);
        self.literals.extend(other.literals);
    }
}

impl Site {
    pub fn holds(&self, at: Span) -> bool {
        at.file == self.statement.file && (self.statement.start..self.statement.end).contains(&at.start)
    }
}

impl Run<'_, '_> {
    pub(super) fn finish(mut self) -> Outcome {
        let (program, mut outcome) = (self.program, Outcome::default());
        let (def, path) = (&program.defs[self.root], &program.files[program.file_of(self.root)].source.path);
        for Step { work, site, .. } in std::mem::take(&mut self.steps).into_iter().filter(|step| step.is_live) {
            let mut script = Script::new(path, Vec::new());
            match work {
                Work::Literal(text) if matches!(self.mode, Mode::Loose { .. }) => {
                    let text = text.as_str();
                    outcome.has_fragment |= may_define(text) && (text.contains('{') || text.ends_with([' ', '(', ',']));
                }
                Work::Literal(text) | Work::Composed(text) => self.read_sql(&text, site, &mut script, &mut outcome),
                Work::Included(file) => script.changes.push(Change::Include(file)),
                Work::Built(builder) => {
                    for gap in &builder.gaps {
                        outcome.needs_callers |= gap.unknown == Unknown::Parameter;
                        let unread = |unnamed| self.unread(unnamed, gap.unknown, None, gap.site);
                        script.unread.extend(gap.unnamed.as_ref().map(unread));
                    }
                    script.changes = builder.changes();
                }
            }
            if !script.changes.is_empty() || !script.unread.is_empty() {
                outcome.pieces.push((site.reached, script));
            }
        }
        if let Some(cause) = self.failure {
            let (at, skipped) = (program.place(def.name_span()), program.place(def.code.span(def.item.whole.clone())));
            let unread = vec![Unread { at, skipped, cause: cause.to_owned() }];
            outcome.pieces.push((self.site.reached, Script { unread, ..Script::new(path, Vec::new()) }));
        }
        outcome.taken.functions = self.called;
        outcome
    }

    /// Those that it has put together.
    pub(super) fn statements(self) -> Vec<Said> {
        let texts = self
            .steps
            .iter()
            .filter(|step| step.is_live)
            .filter_map(|step| if let Work::Composed(text) = &step.work { Some(text) } else { None });
        texts.flat_map(|text| said_in_text(text.as_str(), &|bytes| self.program.place(text.span(bytes)))).collect()
    }

    fn read_sql(&self, text: &Text, site: Site, script: &mut Script, outcome: &mut Outcome) {
        let (sql, locate) = (text.as_str(), |bytes| self.program.place(text.span(bytes)));
        let (changes, unnamed) = read_text(sql, &locate);
        let has_parameter = |bytes| text.holes(bytes).any(|hole| hole == Unknown::Parameter);
        outcome.needs_callers |= changes.iter().any(Change::is_of_a_hole) && has_parameter(0..sql.len());
        for one in &unnamed {
            outcome.needs_callers |= has_parameter(one.bytes.clone());
            let at = text.span(one.bytes.clone());
            let unknown = text.holes(one.bytes.clone()).next().unwrap_or(Unknown::From(at));
            script.unread.push(self.unread(one, unknown, Some(at), site));
        }
        script.changes = changes;
        let starts = std::iter::once(0).chain(sql.match_indices(';').map(|(at, _)| at + 1));
        let firsts = starts.map(|at| text.origin(sql.len() - sql[at..].trim_start().len()));
        outcome.taken.literals.extend(firsts.map(|origin| (origin.file, origin.token)));
    }

    /// The statement that uses a name may say what it is, and so may those since the one that it came from.
    fn unread(&self, unnamed: &Unnamed, unknown: Unknown, hole: Option<Span>, site: Site) -> Unread {
        let (root, mut around) = (self.program.defs[self.root].name_span(), site.statement);
        let source = if let Unknown::From(source) = unknown { Some(source) } else { None };
        if let Some(source) = source.filter(|source| source.file == root.file && source.start > root.start) {
            around.start = around.start.min(source.start);
        }
        let at: Place =
            self.program.place(hole.into_iter().chain(source).find(|&at| site.holds(at)).unwrap_or(site.at));
        unnamed.unread(at, self.program.place(around))
    }
}
