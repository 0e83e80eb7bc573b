use std::str::FromStr;

use super::{End, Flow, Helper, Port, Step, Term};
use crate::{Boundary, Side, View};

/// Terms are read by recursion, which this keeps shallow.
const MAX_LENGTH: usize = 256;

const HELPERS: [(&str, Helper); 24] = [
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
    ("object", Helper::Object),
    ("data", Helper::Data),
    ("plain", Helper::NoFunction),
    ("box", Helper::Boxed),
    ("encode", Helper::Encode),
    ("decode", Helper::Decode),
    ("read", Helper::Read),
    ("attribute", Helper::Attribute),
    ("attributes", Helper::Attributes),
    ("channel", Helper::Channel),
    ("signal", Helper::Signal),
    ("either", Helper::Either),
    ("reply", Helper::Reply),
];

const ENDS: [(&str, End); 12] = [
    ("request", End::Request),
    ("send", End::Send),
    ("ask", End::Ask),
    ("route", End::Route),
    ("offer", End::Offer),
    ("incoming", End::Incoming),
    ("router", End::Router),
    ("mount", End::Mount),
    ("proxy", End::Proxy),
    ("across", End::Across),
    ("sql", End::Sql),
    ("bind", End::Bind),
];

impl FromStr for Flow {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        if written.len() > MAX_LENGTH {
            return Err(format!("a flow has at most {MAX_LENGTH} characters"));
        }
        let mut reader = Reader(written);
        let flow = reader.flow()?;
        match (reader.0.trim(), &flow.to, &flow.from) {
            (
                "",
                None,
                Term::Call(..)
                | Term::Port(Port::All)
                | Term::Helper(Helper::Attribute | Helper::Attributes, _)
                | Term::End(..),
            )
            | ("", Some(_), _) => Ok(flow),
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
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_$*@%#".contains(c)).unwrap_or(text.len());
        self.0 = &text[end..];
        &text[..end]
    }

    fn flow(&mut self) -> Result<Flow, String> {
        let from = self.term()?;
        let replaces = self.takes("=>");
        let to = if replaces || self.takes("->") { Some(self.target()?) } else { None };
        Ok(Flow { from, to, replaces })
    }

    fn term(&mut self) -> Result<Term, String> {
        let word = self.word();
        let mut term = match HELPERS.iter().find(|helper| helper.0 == word) {
            _ if word == "_" => Term::Nothing,
            _ if word.is_empty() && self.takes("{") => Term::Record(self.list(",", "}", Self::part)?),
            _ if word.is_empty() && self.takes("'") => {
                let (text, rest) = self.0.split_once('\'').ok_or("a `'` is missing")?;
                self.0 = rest;
                Term::Text(text.into())
            }
            _ if let Some(&(_, end)) = ENDS.iter().find(|end| end.0 == word)
                && self.takes("(") =>
            {
                let given = self.list(",", ")", Self::term)?;
                let is_boundary = matches!(given.first(), Some(Term::Text(name)) if name.parse::<Boundary>().is_ok());
                if matches!(end, End::Ask | End::Offer) && !is_boundary {
                    return Err(format!(
                        "`{word}` starts with one of 'http', 'command', 'event', 'table', 'storage' and 'page'"
                    ));
                }
                Term::End(end, given)
            }
            _ if word == "fn" && self.takes("(") => Term::Function(self.list(";", ")", Self::flow)?),
            Some(&(_, helper)) if self.takes("(") => Term::Helper(helper, self.list(",", ")", Self::term)?),
            Some(_) => return Err(format!("a `(` is missing after `{word}`")),
            _ if port(word).is_err() && !word.is_empty() && !word.starts_with(['$', '#']) && self.takes("(") => {
                let known: Vec<_> = HELPERS.iter().map(|one| one.0).chain(ENDS.iter().map(|one| one.0)).collect();
                return Err(format!("`{word}` is no helper; the helpers are {}", known.join(", ")));
            }
            _ => match port(word)? {
                Port::Result => return Err("nothing flows from `result`".to_owned()),
                port => Term::Port(port),
            },
        };
        loop {
            term = self.steps()?.into_iter().fold(term, |term, step| Term::Part(Box::new(term), step));
            if !self.takes("(") {
                return Ok(term);
            }
            term = Term::Call(Box::new(term), self.list(",", ")", Self::term)?);
        }
    }

    fn part(&mut self) -> Result<(Option<Step>, Term), String> {
        let step = if self.takes("...") { None } else { Some(self.step()?) };
        if step.is_some() && !self.takes(":") {
            return Err("a `:` is missing after a field's name".to_owned());
        }
        Ok((step, self.term()?))
    }

    fn list<T>(&mut self, between: &str, end: &str, one: fn(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut all = Vec::new();
        while !self.takes(end) {
            if !all.is_empty() && !self.takes(between) {
                return Err(format!("a `{between}` or a `{end}` is missing"));
            }
            all.push(one(self)?);
        }
        Ok(all)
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
            steps.push(self.step()?);
        }
        Ok(steps)
    }

    fn step(&mut self) -> Result<Step, String> {
        if self.takes("[") {
            return match (port(self.word())?, self.takes("]")) {
                (key @ (Port::Argument(_) | Port::Made(_)), true) => Ok(Step::Keyed(key)),
                _ => Err("only an argument can be a key, as in `.[$1]`".to_owned()),
            };
        }
        Ok(match self.word() {
            "" => return Err("a name is missing after a `.`".to_owned()),
            "*" => Step::AnyField,
            "item" => Step::Item,
            "key" => Step::Key,
            "value" => Step::Value,
            "ok" => Step::Side(Side::Success),
            "error" => Step::Side(Side::Error),
            name => name.parse::<u8>().map_or(Step::Named(name.into()), |index| Step::Position(index.into())),
        })
    }
}

fn port(word: &str) -> Result<Port, String> {
    let number = |sign| word.strip_prefix(sign).and_then(|number| number.parse::<u8>().ok()?.checked_sub(1));
    Ok(match word {
        "self" => Port::Receiver,
        "result" => Port::Result,
        "made" => Port::Made(word.into()),
        "$last" => Port::Last,
        "$*" => Port::All,
        _ if let Some(index) = number('$') => Port::Argument(index.into()),
        _ if let Some(index) = number('#') => Port::Parameter(index.into()),
        _ if let Some(name) = word.strip_prefix('%') => Port::Made(name.into()),
        _ if let Some(store) = word.strip_prefix('@') => Port::Store(store.into()),
        _ => return Err(format!("`{word}` is not a port, such as `self`, `result`, `$1`, `$last` or `$*`")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flow_is_read_with_its_calls_and_steps() {
        let item = Term::Part(Box::new(Term::Port(Port::Receiver)), Step::Item);
        let expected = Flow {
            from: Term::Call(Box::new(Term::Port(Port::Argument(0))), vec![Term::Nothing, item]),
            to: Some((Port::Result, vec![Step::Item, Step::Position(1)])),
            replaces: false,
        };
        assert_eq!("$1(_, self.item)->result.item.1".parse(), Ok(expected));
    }

    #[test]
    fn a_mistake_is_named() {
        for (written, said) in [
            ("$0 -> result", "`$0` is not a port"),
            ("mixx($1) -> result", "`mixx` is no helper; the helpers are mix, "),
            ("mix -> result", "`(` is missing after `mix`"),
            ("$1", "goes nowhere"),
            ("$1(self -> result", "`)` is missing"),
            ("result -> self", "nothing flows from"),
            ("$1 -> self.", "name is missing"),
            ("$1 -> self -> result", "follows"),
            ("{a $1} -> result", "`:` is missing"),
            ("fn(#1 -> self, #2 -> self) -> result", "`;` or a `)`"),
            ("ask('queue', $1) -> result", "'storage'"),
            ("'GET -> result", "`'` is missing"),
            ("self.[self] -> result", "only an argument"),
        ] {
            assert!(written.parse::<Flow>().unwrap_err().contains(said), "{written}");
        }
    }
}
