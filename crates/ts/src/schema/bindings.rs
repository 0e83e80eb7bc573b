//! The names that Knex fills into a statement: `raw("ALTER TABLE ?? ..", [table])`, or `:table:` from an object.

use std::sync::LazyLock;

use oxc_ast::ast::CallExpression;
use regex::Regex;
use ruling_source::Spliced;

use super::constants::{Constants, HOLE, MAX_DEPTH, argument};
use super::known::Known;

/// Whether a call may fill in anything.
pub(super) fn has_bindings(call: &CallExpression) -> bool {
    call.arguments.len() == 2 && call.callee_name() == Some("raw")
}

/// `None` if the call fills in no name.
pub(super) fn filled<'a>(constants: &Constants<'_, 'a>, call: &'a CallExpression<'a>) -> Option<Spliced> {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\?\??|\B:\w+:\B").expect("the pattern is constant"));
    let (mut template, mut text, mut end) = (Spliced::default(), Spliced::default(), 0);
    constants.append(argument(call, 0).filter(|_| has_bindings(call))?, &mut template, MAX_DEPTH);
    let copy = |text: &mut Spliced, from: usize, to: usize| {
        for (index, character) in template.text()[from..to].char_indices() {
            text.push(character.encode_utf8(&mut [0; 4]), (), template.origin(from + index).1);
        }
    };
    let given = constants.known(argument(call, 1)?);
    for (position, mark) in MARK.find_iter(template.text()).enumerate().filter(|(_, mark)| mark.as_str() != "?") {
        let value = match (&given, mark.as_str()) {
            (Known::Text(_), "??") => Some(&given),
            (_, "??") => given.field(&position.to_string()),
            (_, key) => given.field(key.trim_matches(':')),
        };
        copy(&mut text, end, mark.start());
        let at = template.origin(mark.start()).1;
        match value {
            Some(Known::Text(name)) => constants.append_name(name, at, &mut text),
            Some(Known::Partial(name)) => text.push(&format!("{HOLE}{}", name.text), (), at),
            _ => text.push(HOLE, (), at),
        }
        end = mark.end();
    }
    copy(&mut text, end, template.text().len());
    (end > 0).then_some(text)
}
