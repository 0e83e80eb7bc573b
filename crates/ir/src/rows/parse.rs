use std::str::FromStr;

use super::{Flow, Helper, Port, Step, Term};
use crate::{Side, View};

/// Terms are read by recursion, which this keeps shallow.
const MAX_LENGTH: usize = 256;

const HELPERS: [(&str, Helper); 15] = [
    ("mix", Helper::Mix),
    ("join", Helper::Join),
    ("copy", Helper::Copy),
    ("convert", Helper::Convert),
    ("debug", Helper::Show(View::Debug)),
    ("display", Helper::Show(View::Display)),
    ("serialize", Helper::Show(View::Serialized)),
    ("lend", Helper::Lend),
    ("open", Helper::Open),
    ("any", Helper::Any),
    ("cell", Helper::Cell),
    ("channel", Helper::Channel),
    ("signal", Helper::Signal),
    ("request", Helper::Request),
    ("reply", Helper::Reply),
];

impl FromStr for Flow {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        if written.len() > MAX_LENGTH {
            return Err(format!("a flow has at most {MAX_LENGTH} characters"));
        }
        let mut reader = Reader(written);
        let from = reader.term()?;
        let replaces = reader.takes("=>");
        let to = if replaces || reader.takes("->") { Some(reader.target()?) } else { None };
        match (reader.0.trim(), &to, &from) {
            ("", None, Term::Call(..) | Term::Port(Port::All)) | ("", Some(_), _) => Ok(Self { from, to, replaces }),
            ("", ..) => Err(format!("`{written}` goes nowhere; write `{written} -> result`")),
            (rest, ..) => Err(format!("`{rest}` follows a whole flow")),
        }
    }
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn takes(&mut self, text: &str) -> bool {
        self.0.trim_start().strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_$*@".contains(c)).unwrap_or(text.len());
        self.0 = &text[end..];
        &text[..end]
    }

    fn term(&mut self) -> Result<Term, String> {
        let word = self.word();
        let term = match HELPERS.iter().find(|helper| helper.0 == word) {
            _ if word == "_" => Term::Nothing,
            Some(&(_, helper)) if self.takes("(") => Term::Helper(helper, self.arguments()?),
            _ => match port(word)? {
                Port::Result => return Err("nothing flows from `result`".to_owned()),
                port if self.takes("(") => Term::Call(port, self.arguments()?),
                port => Term::Port(port),
            },
        };
        Ok(self.steps()?.into_iter().fold(term, |term, step| Term::Part(Box::new(term), step)))
    }

    fn arguments(&mut self) -> Result<Vec<Term>, String> {
        let mut terms = Vec::new();
        while !self.takes(")") {
            if !terms.is_empty() && !self.takes(",") {
                return Err("a `,` or a `)` is missing".to_owned());
            }
            terms.push(self.term()?);
        }
        Ok(terms)
    }

    fn target(&mut self) -> Result<(Port, Vec<Step>), String> {
        match port(self.word())? {
            Port::All => Err("`$*` cannot be written to; name one argument".to_owned()),
            port => Ok((port, self.steps()?)),
        }
    }

    fn steps(&mut self) -> Result<Vec<Step>, String> {
        let mut steps = Vec::new();
        while self.takes(".") {
            steps.push(match self.word() {
                "" => return Err("a name is missing after a `.`".to_owned()),
                "item" => Step::Item,
                "key" => Step::Key,
                "value" => Step::Value,
                "ok" => Step::Side(Side::Success),
                "error" => Step::Side(Side::Error),
                name => name.parse::<u8>().map_or(Step::Named(name.into()), |index| Step::Position(index.into())),
            });
        }
        Ok(steps)
    }
}

fn port(word: &str) -> Result<Port, String> {
    let number = word.strip_prefix('$').and_then(|number| number.parse::<u8>().ok()?.checked_sub(1));
    Ok(match word {
        "self" => Port::Receiver,
        "result" => Port::Result,
        "made" => Port::Made,
        "$last" => Port::Last,
        "$*" => Port::All,
        _ if let Some(index) = number => Port::Argument(index.into()),
        _ if let Some(store) = word.strip_prefix('@') => Port::Store(store.into()),
        _ => return Err(format!("`{word}` is none of `self`, `result`, `$1`, `$2`, `$last` and `$*`")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flow_is_read_with_its_calls_and_steps() {
        let item = Term::Part(Box::new(Term::Port(Port::Receiver)), Step::Item);
        let expected = Flow {
            from: Term::Call(Port::Argument(0), vec![Term::Nothing, item]),
            to: Some((Port::Result, vec![Step::Item, Step::Position(1)])),
            replaces: false,
        };
        assert_eq!("$1(_, self.item)->result.item.1".parse(), Ok(expected));
    }

    #[test]
    fn a_mistake_is_named() {
        for (written, said) in [
            ("$0 -> result", "`$0` is none"),
            ("$1", "goes nowhere"),
            ("$1(self -> result", "`)` is missing"),
            ("result -> self", "nothing flows from"),
            ("$1 -> self.", "name is missing"),
            ("$1 -> self -> result", "follows"),
        ] {
            assert!(written.parse::<Flow>().unwrap_err().contains(said), "{written}");
        }
    }
}
