//! Which columns a query reads, and which parameters a change puts in which columns.

use ruling_source::{Output, Source, Statement};

use crate::syntax::{Cursor, Kind, Token, lex};

const AFTER_ASSIGNMENTS: [&str; 5] = ["where", "returning", "from", "order", "limit"];
const NO_ALIASES: [&str; 16] = [
    "where",
    "on",
    "using",
    "set",
    "join",
    "left",
    "right",
    "inner",
    "full",
    "cross",
    "group",
    "order",
    "limit",
    "returning",
    "values",
    "union",
];

struct Reader<'t> {
    tokens: &'t [Token<'t>],
    /// Each with the name by which the statement calls it.
    tables: Vec<(String, String)>,
}

/// `None` for any other text.
pub fn read_access(text: &str) -> Option<Statement> {
    let tokens = lex(text, 0..text.len()).tokens;
    let mut rest = Cursor(&tokens);
    if rest.at_any(&["with"]) {
        rest.until(&["select", "insert", "update", "delete"]);
    }
    let (verb, reader) = (rest.next()?, Reader { tokens: &tokens, tables: tables(&tokens) });
    let writes = match verb.text.to_ascii_lowercase().as_str() {
        "select" => {
            rest.eat_any(&["distinct", "all"]);
            return Some(Statement { writes: None, gives: reader.outputs(rest.until(&["from"])) });
        }
        "insert" | "replace" => Some(reader.inserted(rest.after(&["into"])?)),
        "update" => Some(reader.assigned(rest.after(&["set"])?)),
        "delete" => None,
        _ => return None,
    };
    let table = reader.tables.first()?.0.clone();
    let gives = rest.after(&["returning"]).map(|list| reader.outputs(list)).unwrap_or_default();
    Some(Statement { writes: writes.map(|columns| (table, columns)), gives })
}

fn tables(tokens: &[Token]) -> Vec<(String, String)> {
    let starts = (0..tokens.len()).filter(|&at| tokens[at].is_any(&["from", "join", "into", "update"]));
    let named = starts.filter_map(|at| {
        let mut rest = Cursor(&tokens[at + 1..]);
        rest.eat_any(&["only", "or replace", "or ignore"]);
        let table = rest.dotted_name().last().filter(|name| !name.is("set"))?.written_name();
        rest.eat("as");
        let alias = rest.next().filter(|alias| alias.is_name() && !alias.is_any(&NO_ALIASES));
        Some((table.clone(), alias.map_or(table, |alias| alias.written_name())))
    });
    named.collect()
}

impl Reader<'_> {
    fn inserted(&self, mut rest: Cursor) -> Vec<(String, Source)> {
        rest.dotted_name();
        let names: Vec<_> = rest.parenthesized().into_iter().flat_map(Cursor::split_at_commas).collect();
        let rows: Vec<_> = match rest.next() {
            Some(verb) if verb.is("select") => vec![rest.until(&["from"])],
            _ => std::iter::from_fn(|| rest.parenthesized().inspect(|_| _ = rest.eat(","))).collect(),
        };
        let pairs = rows.into_iter().flat_map(|row| names.iter().zip(row.split_at_commas()));
        let mut columns: Vec<_> = pairs.flat_map(|(&name, value)| self.given(name, value)).collect();
        if let Some(mut changes) = rest.after(&["update"]) {
            changes.eat("set");
            columns.extend(self.assigned(changes));
        }
        columns
    }

    fn assigned(&self, mut rest: Cursor) -> Vec<(String, Source)> {
        let each = rest.until(&AFTER_ASSIGNMENTS).split_at_commas();
        each.flat_map(|mut one| self.given(one.until(&["="]), one)).collect()
    }

    fn given(&self, mut column: Cursor, value: Cursor) -> Vec<(String, Source)> {
        let Some(name) = column.dotted_name().last().map(Token::written_name) else { return Vec::new() };
        self.sources(value).into_iter().map(|source| (name.clone(), source)).collect()
    }

    fn outputs(&self, list: Cursor) -> Vec<Output> {
        let each = list.split_at_commas().flat_map(|one| match one.0 {
            [star] if star.is("*") => self.tables.iter().map(|table| Output::AllOf(table.0.clone())).collect(),
            [owner, _, star] if star.is("*") => self.tables_called(Some(owner)).map(Output::AllOf).collect(),
            [value @ .., word, alias] if word.is("as") => vec![self.output(alias, value)],
            [.., last] => vec![self.output(last, one.0)],
            [] => Vec::new(),
        });
        each.collect()
    }

    /// sqlx lets an alias say more than a name: `"title!: String"`.
    fn output(&self, name: &Token, value: &[Token]) -> Output {
        let name = name.written_name().split(['!', '?', ':']).next().unwrap_or_default().to_owned();
        Output::Named(name, self.sources(Cursor(value)))
    }

    fn tables_called(&self, owner: Option<&Token>) -> impl Iterator<Item = String> {
        let is_meant = move |table: &&(String, String)| {
            owner.is_none_or(|owner| table.1.eq_ignore_ascii_case(&owner.written_name()))
        };
        self.tables.iter().filter(is_meant).map(|table| table.0.clone())
    }

    /// A word that is no column is taken for one that nothing writes.
    fn sources(&self, Cursor(value): Cursor) -> Vec<Source> {
        let mut sources = Vec::new();
        for (at, token) in value.iter().enumerate() {
            let (before, next) = (|back: usize| value.get(at.checked_sub(back)?), value.get(at + 1));
            let is_marked = (token.is_name() || token.kind == Kind::Number)
                && before(1).is_some_and(|mark| mark.is_any(&[":", "@", "$", "?"]) && mark.bytes().end == token.start);
            let name = token.text.trim_start_matches(['$', ':', '@', '?']);
            match name.parse::<usize>() {
                _ if before(1).is_some_and(|mark| mark.is("::")) || before(2).is_some_and(|mark| mark.is(":")) => {}
                _ if token.is("?") && next.is_none_or(|next| next.kind != Kind::Number) => {
                    let earlier = self.tokens.iter().take_while(|other| other.start < token.start);
                    sources.push(Source::Parameter(earlier.filter(|other| other.is("?")).count()));
                }
                _ if name.is_empty() || token.kind == Kind::Text => {}
                Ok(number) if is_marked || name != token.text => {
                    sources.extend(number.checked_sub(1).map(Source::Parameter))
                }
                _ if is_marked || name != token.text => sources.push(Source::NamedParameter(name.to_owned())),
                _ if token.is_name() && !next.is_some_and(|next| next.is_any(&["(", "."])) => {
                    let owner = before(2).filter(|_| before(1).is_some_and(|dot| dot.is(".")));
                    sources.extend(
                        self.tables_called(owner).map(|table| Source::Column { table, name: token.written_name() }),
                    );
                }
                _ => {}
            }
        }
        sources
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str) -> Vec<String> {
        let (table, columns) = read_access(text).unwrap().writes.unwrap();
        columns.iter().map(|(name, source)| format!("{table}.{name} {source:?}")).collect()
    }

    #[test]
    fn each_parameter_goes_to_its_own_column() {
        let expected = ["notes.title Parameter(0)", "notes.body Parameter(1)"];
        for text in [
            "INSERT INTO notes (title, kind, body) VALUES ($1, 'a', $2::text)",
            "insert or replace into main.notes (\"title\", body) values (?, lower(?))",
            "UPDATE notes SET title = ?1, body = ?2 WHERE id = ?3",
            "INSERT INTO notes (title) VALUES ($1) ON CONFLICT (id) DO UPDATE SET body = $2 WHERE id = $3",
        ] {
            assert_eq!(written(text), expected, "{text}");
        }
        assert_eq!(written("UPDATE notes SET body = :text"), ["notes.body NamedParameter(\"text\")"]);
        assert_eq!(read_access("Update your notes"), None);
    }

    #[test]
    fn an_output_has_the_columns_of_its_own_table() {
        let gives =
            read_access("SELECT n.*, u.name AS author FROM notes n JOIN users AS u ON u.id = n.user_id").unwrap().gives;
        let name = Source::Column { table: "users".into(), name: "name".into() };
        assert_eq!(gives, [Output::AllOf("notes".into()), Output::Named("author".into(), vec![name])]);
    }
}
