//! `macro_rules!`, expanded from text to text. A fragment is matched by where it must end, not by parsing it.

use std::ops::Range;
use std::sync::Arc;

use ruling_source::Spliced;
use rustc_hash::FxHashMap;

use super::code::{Code, FileId};
use super::limits::Fault;
use super::tokens::{Kind, Tokens};

pub const MAX_EXPANSION_DEPTH: usize = 64;
const MAX_EXPANSION_BYTES: usize = 1 << 20;

pub struct MacroRules {
    pub code: Arc<Code>,
    /// With its brackets.
    pub body: Range<usize>,
    /// What `$crate` becomes.
    pub home: String,
}

impl MacroRules {
    /// `arguments` has its brackets. `None` when no rule matches.
    pub fn expand(&self, call: &Code, arguments: Range<usize>) -> Result<Option<Code>, Fault> {
        let rules = Tokens::new(self.code.text(), self.body.clone())?;
        let input = Tokens::new(call.text(), arguments)?;
        let expander = Expander { definition: self, rules: &rules, call, input: &input };
        let groups: Vec<_> =
            rules.top_level(rules.inside(0)).filter(|&at| rules.kind(at) == Some(Kind::Open)).collect();
        for rule in groups.chunks_exact(2) {
            let mut captures = Captures::default();
            if expander.matches(rules.inside(rule[0]), input.inside(0), "", &mut captures) == Some(input.inside(0).end)
            {
                let mut output = Spliced::default();
                let written = expander.write(rules.inside(rule[1]), &captures, &mut Vec::new(), &mut output);
                written.ok_or_else(|| Fault::new(0, "one step of this macro's expansion is larger than 1 MiB"))?;
                return Ok(Some(Code::Expansion(output)));
            }
        }
        Ok(None)
    }
}

type Captures<'a> = FxHashMap<&'a str, Capture>;

enum Capture {
    Tokens(Range<usize>),
    /// Written in parentheses, so that it stays one operand.
    Expression(Range<usize>),
    Repeated(Vec<Capture>),
}

struct Expander<'a> {
    definition: &'a MacroRules,
    rules: &'a Tokens<'a>,
    call: &'a Code,
    input: &'a Tokens<'a>,
}

impl<'a> Expander<'a> {
    /// Matches a pattern against the start of some input. `then` is the token that may come after the pattern.
    fn matches(
        &self,
        pattern: Range<usize>,
        input: Range<usize>,
        then: &str,
        found: &mut Captures<'a>,
    ) -> Option<usize> {
        let rules = self.rules;
        let (mut part, mut at) = (pattern.start, input.start);
        while part < pattern.end {
            if rules.text(part) == "$" && rules.text(part + 1) == "(" {
                (part, at) = self.matches_repetition(part + 1, at..input.end, found)?;
            } else if rules.text(part) == "$" {
                let fragment = rules.text(part + 3);
                let end = self.fragment(
                    fragment,
                    at..input.end,
                    if part + 4 < pattern.end { rules.text(part + 4) } else { then },
                )?;
                let is_operation = fragment == "expr" && end > self.input.skip(at);
                let capture = if is_operation { Capture::Expression(at..end) } else { Capture::Tokens(at..end) };
                found.insert(rules.text(part + 1), capture);
                (part, at) = (part + 4, end);
            } else {
                (at < input.end && rules.text(part) == self.input.text(at)).then_some(())?;
                if rules.kind(part) == Some(Kind::Open) {
                    let inside = self.input.inside(at);
                    (self.matches(rules.inside(part), inside.clone(), "", found)? == inside.end).then_some(())?;
                }
                (part, at) = (rules.skip(part), self.input.skip(at));
            }
        }
        Some(at)
    }

    /// Gives the next index of the pattern and of the input.
    fn matches_repetition(&self, open: usize, input: Range<usize>, found: &mut Captures<'a>) -> Option<(usize, usize)> {
        let (separator, operator) = self.repetition(open);
        let mut rounds = Vec::new();
        let (mut end, mut next) = (input.start, input.start);
        while next < input.end && (rounds.is_empty() || self.rules.text(operator) != "?") {
            let mut round = Captures::default();
            let then = self.rules.text(if separator.is_empty() { operator + 1 } else { separator.start });
            match self.matches(self.rules.inside(open), next..input.end, then, &mut round) {
                Some(reached) if reached > next => end = reached,
                _ => break,
            }
            rounds.push(round);
            next = end + separator.len();
            if !separator.clone().zip(end..).all(|(part, at)| self.rules.text(part) == self.input.text(at)) {
                break;
            }
        }
        (!rounds.is_empty() || self.rules.text(operator) != "+").then_some(())?;
        for name in self.variables(open) {
            found.insert(name, Capture::Repeated(rounds.iter_mut().filter_map(|round| round.remove(name)).collect()));
        }
        Some((operator + 1, end))
    }

    /// The separator and the operator that follow a repeated group.
    fn repetition(&self, open: usize) -> (Range<usize>, usize) {
        let after = self.rules.skip(open);
        let operator = (after..after + 3).find(|&at| matches!(self.rules.text(at), "*" | "+" | "?")).unwrap_or(after);
        (after..operator, operator)
    }

    fn variables(&self, open: usize) -> Vec<&'a str> {
        let named = self.rules.inside(open).filter(|&at| self.rules.text(at - 1) == "$");
        let mut names: Vec<_> = named.map(|at| self.rules.text(at)).filter(|name| *name != "(").collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Where a fragment that starts the input ends.
    fn fragment(&self, fragment: &str, range: Range<usize>, then: &str) -> Option<usize> {
        let (input, at) = (self.input, range.start);
        let single = |fits: bool| (fits && at < range.end).then(|| input.skip(at));
        match fragment {
            "vis" if input.text(at) != "pub" => Some(at),
            "vis" => Some(if input.text(at + 1) == "(" { input.skip(at + 1) } else { at + 1 }),
            "tt" => single(true),
            "ident" => single(input.kind(at) == Some(Kind::Word)),
            "lifetime" => single(input.kind(at) == Some(Kind::Lifetime)),
            "block" => single(input.text(at) == "{"),
            "literal" if input.text(at) == "-" => self.fragment(fragment, at + 1..range.end, then),
            "literal" if input.kind(at) == Some(Kind::Literal) && input.text(at + 1) == "." => {
                Some(range.end.min(at + 3))
            }
            "literal" => single(
                matches!(input.kind(at), Some(Kind::Text | Kind::Literal))
                    || matches!(input.text(at), "true" | "false"),
            ),
            "item" => input.top_level(range).find(|&at| matches!(input.text(at), ";" | "{")).map(|at| input.skip(at)),
            _ if matches!(input.text(at), "@" | "=" | "$") => None,
            _ => Some(self.open_ended(matches!(fragment, "ty" | "path"), range, then)).filter(|&end| end > at),
        }
    }

    fn open_ended(&self, is_type: bool, range: Range<usize>, then: &str) -> usize {
        let input = self.input;
        let (mut angles, mut in_closure_parameters) = (0, false);
        for at in input.top_level(range.clone()) {
            let text = input.text(at);
            let is_path_colon = text == ":" && (input.reads(at, "::") || input.reads(at - 1, "::"));
            let ends = matches!(text, "," | ";") || input.reads(at, "=>") || (text == then && !is_path_colon);
            if ends && angles <= 0 && !in_closure_parameters {
                return at;
            }
            if is_type || angles > 0 || input.text(at - 1) == ":" {
                angles += input.angle(at);
            }
            if text == "|" {
                in_closure_parameters = !in_closure_parameters && (at == range.start || input.text(at - 1) == "move");
            }
        }
        range.end
    }

    /// `rounds` says which round of each enclosing repetition is being written.
    fn write(
        &self,
        template: Range<usize>,
        found: &Captures,
        rounds: &mut Vec<usize>,
        out: &mut Spliced<FileId>,
    ) -> Option<()> {
        let rules = self.rules;
        let captured = |name: &str, rounds: &[usize]| {
            rounds.iter().try_fold(found.get(name)?, |capture, &round| match capture {
                Capture::Repeated(all) => all.get(round),
                single => Some(single),
            })
        };
        let mut at = template.start;
        while at < template.end {
            (out.text().len() < MAX_EXPANSION_BYTES).then_some(())?;
            let (file, offset) = self.definition.code.origin(rules.start(at));
            let variable = (rules.text(at) == "$").then(|| rules.text(at + 1));
            if variable == Some("(") {
                let (separator, operator) = self.repetition(at + 1);
                let lengths = self.variables(at + 1).into_iter().filter_map(|name| match captured(name, rounds)? {
                    Capture::Repeated(all) => Some(all.len()),
                    _ => None,
                });
                for round in 0..lengths.min().unwrap_or(0) {
                    copy(rules, &self.definition.code, if round > 0 { separator.clone() } else { 0..0 }, out);
                    rounds.push(round);
                    self.write(rules.inside(at + 1), found, rounds, out)?;
                    rounds.pop();
                }
                at = operator + 1;
                continue;
            }
            match variable.and_then(|name| captured(name, rounds)) {
                _ if variable == Some("crate") => out.push(&format!(" {} ", self.definition.home), file, offset),
                Some(Capture::Tokens(tokens)) => copy(self.input, self.call, tokens.clone(), out),
                Some(Capture::Expression(tokens)) => {
                    out.push("(", file, offset);
                    copy(self.input, self.call, tokens.clone(), out);
                    out.push(")", file, offset);
                }
                _ => {
                    copy(rules, &self.definition.code, at..at + 1, out);
                    at -= 1;
                }
            }
            at = at.wrapping_add(2);
        }
        Some(())
    }
}

/// Copies tokens. Those that form one operator or one number stay together.
fn copy(tokens: &Tokens, code: &Code, range: Range<usize>, out: &mut Spliced<FileId>) {
    for at in range {
        let (file, offset) = code.origin(tokens.start(at));
        out.push(tokens.text(at), file, offset);
        let joins =
            |index| matches!(tokens.kind(index), Some(Kind::Punct | Kind::Literal)) && tokens.text(index) != "$";
        if !(joins(at) && joins(at + 1) && tokens.bytes(at..at + 1).end == tokens.start(at + 1)) {
            out.push(" ", file, offset + tokens.text(at).len());
        }
    }
}
