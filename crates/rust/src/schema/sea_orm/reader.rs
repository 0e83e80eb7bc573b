//! What the expressions of one function are to a migration: names, and definitions of columns.

use std::ops::Range;

use ruling_ir::FrontEnd;
use ruling_source::Place;
use ruling_sql::{Column, Evidence, Name, ValueKind};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::entity;
use crate::program::{DefId, Namespace, Program, Resolution};
use crate::syntax::{Kind, Tokens};

/// How many locals and calls may wrap a value, and how many values a loop may give.
const MAX_DEPTH: usize = 12;
const MAX_VALUES: usize = 1024;

/// A method's name and the tokens of each argument.
pub type MethodCall<'p> = (&'p str, Vec<Range<usize>>);

pub struct Reader<'p> {
    pub program: &'p Program,
    pub def: DefId,
    pub tokens: Tokens<'p>,
    /// What the caller passed, by parameter. A bare name is a column of unknown kind.
    given: FxHashMap<SmolStr, Vec<Column>>,
    /// The value of each `let` and the source of each `for`, by name and in order.
    bindings: FxHashMap<&'p str, Vec<Range<usize>>>,
}

impl<'p> Reader<'p> {
    pub fn of(program: &'p Program, def: DefId, given: FxHashMap<SmolStr, Vec<Column>>) -> Option<Self> {
        let tokens = Tokens::of_product(program.defs[def].code.text(), program.defs[def].item.body.clone()?).ok()?;
        let mut bindings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for at in tokens.all().filter(|&at| matches!(tokens.text(at), "let" | "for")) {
            let (opener, closer) = if tokens.text(at) == "let" { ("=", ";") } else { ("in", "{") };
            let name = at + 1 + usize::from(tokens.text(at + 1) == "mut");
            let mut rest =
                tokens.top_level(name..tokens.all().end).take_while(|&next| tokens.kind(next) != Some(Kind::Close));
            if let Some(start) = rest
                .find(|&next| [opener, closer].contains(&tokens.text(next)))
                .filter(|&next| tokens.text(next) == opener)
                && let Some(end) = rest.find(|&next| tokens.text(next) == closer)
            {
                bindings.entry(tokens.text(name)).or_default().push(start + 1..end);
            }
        }
        Some(Self { program, def, tokens, given, bindings })
    }

    /// The path that starts at a token, and the index after it.
    pub fn path_at(&self, mut at: usize) -> (Vec<SmolStr>, usize) {
        let mut path = Vec::new();
        while self.tokens.kind(at) == Some(Kind::Word) {
            path.push(self.tokens.name(at).into());
            if !self.tokens.reads(at + 1, "::") {
                return (path, at + 1);
            }
            at += 3;
        }
        (path, at)
    }

    pub fn resolve(&self, path: &[SmolStr], namespace: Namespace) -> Option<DefId> {
        match self.program.resolve(self.program.defs[self.def].scope, path, namespace).first()? {
            Resolution::Def(def) => Some(*def),
            _ => None,
        }
    }

    pub fn place(&self, at: usize) -> Place {
        self.program.place(self.program.defs[self.def].code.span(self.tokens.bytes(at..at + 1)))
    }

    /// The methods that follow from `at` on. If the chain at `start` is bound to a local, those called on that too.
    pub fn methods(&self, start: usize, at: usize) -> Vec<MethodCall<'p>> {
        let tokens = &self.tokens;
        let mut starts = vec![at];
        if tokens.text(start.wrapping_sub(1)) == "=" && tokens.text(start.wrapping_sub(3)) == "mut" {
            let uses = (at..tokens.all().end).filter(|&later| tokens.text(later) == tokens.text(start - 2));
            starts.extend(uses.take_while(|&later| tokens.text(later + 1) != "=").map(|later| later + 1));
        }
        let mut found = Vec::new();
        for mut at in starts {
            while tokens.text(at) == "." && tokens.text(at + 2) == "(" {
                found.push((tokens.text(at + 1), self.arguments(at + 2)));
                at = tokens.skip(at + 2);
            }
        }
        found
    }

    /// Never empty.
    pub fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        let (inside, mut found) = (self.tokens.inside(open), Vec::new());
        let mut start = inside.start;
        for end in self.tokens.top_level(inside.clone()).filter(|&at| self.tokens.text(at) == ",").chain([inside.end]) {
            found.push(std::mem::replace(&mut start, end + 1)..end);
        }
        found
    }

    /// What an expression may be: one value, or each of those that a loop goes through. Empty if that is unknown.
    pub fn values(&self, range: &Range<usize>) -> Vec<Column> {
        self.values_within(range.clone(), MAX_DEPTH, &mut { MAX_VALUES * MAX_DEPTH }).unwrap_or_default()
    }

    fn values_within(&self, range: Range<usize>, depth: usize, steps: &mut usize) -> Option<Vec<Column>> {
        let (tokens, depth) = (&self.tokens, depth.checked_sub(1)?);
        *steps = steps.checked_sub(1)?;
        let start = range.clone().find(|&at| !matches!(tokens.text(at), "&" | "*" | "mut" | "vec" | "!"))?;
        let (path, after) = self.path_at(start);
        let named = |text: String| {
            vec![Column::new(Name { text, at: self.place(after.max(start + 1) - 1) }, ValueKind::Unknown)]
        };
        let mut found = match (path.as_slice(), tokens.text(after)) {
            ([], "[") => self
                .arguments(after)
                .into_iter()
                .filter_map(|element| self.values_within(element, depth, steps))
                .flatten()
                .collect(),
            // A schema and a table.
            ([], "(") => self.values_within(self.arguments(after).pop()?, depth, steps)?,
            ([], text) => named(text.split('"').nth(1)?.to_owned()),
            ([.., name], "!") if name == "format" => {
                self.formatted(after + 1, depth, steps)?.into_iter().flat_map(named).collect()
            }
            (_, "(") if let Some(made) = self.made_by_helper(&path, after, depth, steps) => made,
            // `Alias::new(name)`, `ColumnDef::new(name)`, or one of sea-orm's helpers, such as `integer(name)`.
            ([.., function], "(") => {
                let mut inner = self.values_within(self.arguments(after).remove(0), depth, steps)?;
                inner.iter_mut().for_each(|column| describe(column, function));
                inner
            }
            ([.., last], _) if last == "Entity" => named(entity::entity(self.program, self.model(&path)?)?.0),
            ([.., owner, variant], _) if owner.starts_with(char::is_uppercase) => named(entity::variant_name(
                self.program,
                self.resolve(&path[..path.len() - 1], Namespace::Types),
                owner,
                variant,
            )),
            _ => self.variable(&path, after - 1, depth, steps)?,
        };
        for (method, arguments) in
            self.methods(start, if tokens.text(after) == "(" { tokens.skip(after) } else { after })
        {
            let comment =
                (method == "comment").then(|| self.values_within(arguments[0].clone(), depth, steps)?.pop()).flatten();
            for column in &mut found {
                describe(column, method);
                column.comment = comment
                    .clone()
                    .map(|text| Evidence { text: text.name.text, at: text.name.at })
                    .or(column.comment.take());
            }
        }
        found.truncate(MAX_VALUES);
        Some(found)
    }

    /// What a function of the workspace ends with. `open` is the bracket of its arguments.
    fn made_by_helper(&self, path: &[SmolStr], open: usize, depth: usize, steps: &mut usize) -> Option<Vec<Column>> {
        let helper = self.helper(self.resolve(path, Namespace::Values)?, open, depth, steps)?;
        let (tokens, body) = (&helper.tokens, helper.tokens.inside(0));
        let last_statement = tokens.top_level(body.clone()).filter(|&at| tokens.text(at) == ";").last();
        helper.values_within(last_statement.map_or(body.start, |end| end + 1)..body.end, depth, steps)
    }

    /// The reader of a function or a constant that is named just before the token `after`.
    pub fn called(&self, def: DefId, after: usize) -> Option<Self> {
        self.helper(def, after, MAX_DEPTH, &mut { MAX_VALUES * MAX_DEPTH })
    }

    fn helper(&self, def: DefId, after: usize, depth: usize, steps: &mut usize) -> Option<Self> {
        let signature = self.program.signature(def);
        let names = signature.parameters.iter().map(|parameter| parameter.name.clone()).filter(|name| name != "self");
        let arguments = if self.tokens.text(after) == "(" { self.arguments(after) } else { Vec::new() };
        let given = arguments.into_iter().map(|one| self.values_within(one, depth, steps).unwrap_or_default());
        Self::of(self.program, def, names.zip(given).collect())
    }

    /// Each text that the `format!` with this bracket may give.
    fn formatted(&self, open: usize, depth: usize, steps: &mut usize) -> Option<Vec<String>> {
        let mut arguments = self.arguments(open).into_iter();
        let mut pieces = self.tokens.text(arguments.next()?.start).split('"').nth(1)?.split(['{', '}']);
        let mut texts = vec![pieces.next()?.to_owned()];
        while let Some((hole, following)) = pieces.next().zip(pieces.next()) {
            let values = match hole {
                "" => self.values_within(arguments.next()?, depth, steps)?,
                name => self.variable(&[name.into()], open, depth, steps)?,
            };
            let longer = texts.iter().flat_map(|text| values.iter().map(move |value| (text, &value.name.text)));
            texts = longer.take(MAX_VALUES).map(|(text, value)| format!("{text}{value}{following}")).collect();
        }
        Some(texts)
    }

    /// The value of a local, a parameter or a constant at a token.
    fn variable(&self, path: &[SmolStr], at: usize, depth: usize, steps: &mut usize) -> Option<Vec<Column>> {
        match path {
            [name] if let Some(bound) = self.binding(name, at) => self.values_within(bound, depth, steps),
            [name] if let Some(given) = self.given.get(name) => Some(given.clone()),
            _ => {
                let constant = Reader::of(self.program, self.resolve(path, Namespace::Values)?, FxHashMap::default())?;
                let mut values = constant.values_within(constant.tokens.all(), depth, steps)?;
                // A finding belongs where the migration uses the name.
                values.iter_mut().for_each(|value| value.name.at = self.place(at));
                Some(values)
            }
        }
    }

    /// The last binding of a name that ends before a token.
    fn binding(&self, name: &str, at: usize) -> Option<Range<usize>> {
        self.bindings.get(name)?.iter().rfind(|value| value.end <= at).cloned()
    }

    /// The `Model` beside an `Entity`, which only a derive declares.
    pub fn model(&self, entity: &[SmolStr]) -> Option<DefId> {
        self.resolve(&[&entity[..entity.len().checked_sub(1)?], &["Model".into()]].concat(), Namespace::Types)
    }
}

/// The first function or method that names a type gives the column its kind.
fn describe(column: &mut Column, function: &str) {
    if column.kind == ValueKind::Unknown && !function.starts_with("to_") && !function.starts_with("into") {
        column.kind = ValueKind::of_type(function);
    }
}
