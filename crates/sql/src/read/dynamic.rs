//! SQL that a block puts together and runs (`EXECUTE 'a' || b`, `EXECUTE format('%I', 'a')`), and calls of routines.

use ruling_source::Spliced;

use super::variables::{Held, Round};
use super::{Reader, Unnamed, origin};
use crate::change::{Change, TableName};
use crate::schema::{Evidence, Name};
use crate::syntax::{Cursor, Kind, Token};

impl Reader<'_> {
    pub(super) fn dynamic_sql(&mut self, mut rest: Cursor, conditions: &[Evidence]) -> Option<()> {
        let is_joined = rest.0.iter().any(|token| token.is("|")) && rest.0.first()?.kind == Kind::Text;
        if rest.eat("format") {
            let all = rest.parenthesized()?;
            let arguments: Vec<_> = all.split_at_commas().collect();
            let (template, arguments) = arguments.split_first()?;
            let template = *template.0.first()?;
            self.in_rounds(all, conditions, |reader, round| reader.formatted(template, arguments, round));
        } else if is_joined {
            self.in_rounds(rest, conditions, |reader, round| {
                let mut string = Spliced::default();
                let parts = rest.0.split(|token| token.is("|")).filter(|part| !part.is_empty());
                parts.for_each(|part| reader.append(Cursor(part), round, &mut string));
                string
            });
        } else {
            let texts = rest.0.iter().filter(|token| token.kind == Kind::Text);
            texts.for_each(|text| self.quoted_sql(text.inner_bytes(), conditions));
        }
        Some(())
    }

    /// The routines that a select list or a `CALL` names.
    pub(super) fn calls(&mut self, list: Cursor) {
        for mut entry in list.split_at_commas() {
            let (Some(name), Some(given)) = (entry.dotted_name().pop(), entry.parenthesized()) else { continue };
            for round in self.rounds(given) {
                let arguments = given.split_at_commas().map(|one| self.table_given(one, &round)).collect();
                self.changes.push(Change::Call { name: name.inner().to_lowercase(), arguments });
            }
        }
    }

    /// Reads a statement for each value of its variables. A column that one of them names is unread.
    fn in_rounds(&mut self, written: Cursor, conditions: &[Evidence], text: impl Fn(&Self, &Round) -> Spliced) {
        let before = (self.changes.len(), self.unnamed.len());
        self.composed(&text(self, &Round::default()), written, conditions);
        if self.unnamed.len() == before.1 {
            self.changes.truncate(before.0);
            for round in self.rounds(written) {
                self.composed(&text(self, &round), written, conditions);
            }
        }
    }

    /// Once a text has been read again too much, its variables are holes.
    fn rounds(&mut self, statement: Cursor) -> Vec<Round> {
        let rounds = self.variables.rounds(statement);
        match self.spare_bytes.checked_sub(rounds.iter().map(|round| statement.bytes().len() + round.bytes()).sum()) {
            Some(left) => self.spare_bytes = left,
            None => return vec![Round::default()],
        }
        rounds
    }

    fn table_given(&self, argument: Cursor, round: &Round) -> Option<TableName> {
        let (text, at) = match round.value(argument) {
            Held::Text(bytes) => (self.text[bytes.clone()].replace('"', ""), bytes),
            Held::Parameter(position) => (TableName::parameter(position), argument.bytes()),
            Held::Unknown => return None,
        };
        Some(TableName::dotted(Name { text, at: self.place(at) }))
    }

    fn composed(&mut self, string: &Spliced, written: Cursor, conditions: &[Evidence]) {
        self.nested(written, |outer| {
            let locate = |bytes| outer.place(origin(string, bytes));
            let (changes, unnamed) = {
                let inner = Reader::of(string.text(), Box::new(locate));
                let mut reader = Reader { depth: outer.depth, spare_bytes: 0, ..inner };
                reader.quoted_sql(0..string.text().len(), conditions);
                (reader.changes, reader.unnamed)
            };
            outer.changes.extend(changes);
            outer.unnamed.extend(unnamed.into_iter().map(|one| Unnamed { bytes: origin(string, one.bytes), ..one }));
        });
    }

    fn formatted(&self, template: Token, arguments: &[Cursor], round: &Round) -> Spliced {
        let (mut string, mut at, mut next) = (Spliced::default(), template.inner_bytes().start, 0);
        for (index, piece) in template.inner().split('%').enumerate() {
            // `%2$I` says which argument it takes.
            let numbered = piece.split_once('$').and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest)));
            let after = numbered.map_or(piece, |numbered| numbered.1).strip_prefix(['I', 's', 'L']);
            let after = after.filter(|_| index > 0);
            if after.is_some() {
                next = numbered.map_or(next, |numbered| numbered.0.saturating_sub(1));
                self.append(arguments.get(next).copied().unwrap_or_default(), round, &mut string);
                next += 1;
            }
            let text = after.unwrap_or(piece);
            string.push(text, (), at + piece.len() - text.len());
            at += piece.len() + 1;
        }
        string
    }

    /// What is not known is a hole, which still lets the rest be read.
    fn append(&self, value: Cursor, round: &Round, string: &mut Spliced) {
        match round.value(value) {
            Held::Text(bytes) => string.push(&self.text[bytes.clone()], (), bytes.start),
            Held::Parameter(position) => string.push(&TableName::parameter(position), (), value.bytes().start),
            Held::Unknown => string.push("{}", (), value.bytes().start),
        }
    }
}
