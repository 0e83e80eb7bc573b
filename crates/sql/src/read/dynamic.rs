//! SQL that a block puts together and runs: `EXECUTE 'a' || b`, `EXECUTE format('%I', 'a')`.

use ruling_source::Spliced;

use super::{Reader, Unnamed, origin};
use crate::schema::Evidence;
use crate::syntax::{Cursor, Kind, Token};

impl Reader<'_> {
    pub(super) fn dynamic_sql(&mut self, mut rest: Cursor, conditions: &[Evidence]) -> Option<()> {
        let mut string = Spliced::default();
        if rest.eat("format") {
            let mut arguments = rest.parenthesized()?.split_at_commas();
            self.formatted(arguments.next()?.next()?, arguments, &mut string);
        } else if rest.0.iter().any(|token| token.is("|")) && rest.0.first()?.kind == Kind::Text {
            rest.0
                .split(|token| token.is("|"))
                .filter(|part| !part.is_empty())
                .for_each(|part| self.append(part, &mut string));
        } else {
            rest.0
                .iter()
                .filter(|token| token.kind == Kind::Text)
                .for_each(|text| self.quoted_sql(text.inner_bytes(), conditions));
        }
        self.nested(rest, |outer| {
            let locate = |bytes| outer.place(origin(&string, bytes));
            let (changes, unnamed) = {
                let mut reader = Reader { depth: outer.depth, ..Reader::of(string.text(), Box::new(locate)) };
                reader.quoted_sql(0..string.text().len(), conditions);
                (reader.changes, reader.unnamed)
            };
            outer.changes.extend(changes);
            outer.unnamed.extend(unnamed.into_iter().map(|one| Unnamed { bytes: origin(&string, one.bytes), ..one }));
        });
        Some(())
    }

    fn formatted<'t>(&self, template: Token, mut arguments: impl Iterator<Item = Cursor<'t>>, string: &mut Spliced) {
        let mut at = template.inner_bytes().start;
        for (index, piece) in template.inner().split('%').enumerate() {
            let is_hole = index > 0 && piece.starts_with(['I', 's', 'L']);
            if is_hole {
                self.append(arguments.next().unwrap_or_default().0, string);
            }
            let skipped = usize::from(is_hole);
            string.push(&piece[skipped..], (), at + skipped);
            at += piece.len() + 1;
        }
    }

    /// A string's text. Anything else is a hole, which still lets the rest be read.
    fn append(&self, value: &[Token], string: &mut Spliced) {
        match value {
            [text] if text.kind == Kind::Text => string.push(text.inner(), (), text.inner_bytes().start),
            _ => string.push("{}", (), value.first().map_or(0, |first| first.start)),
        }
    }
}
