//! The bodies of DO blocks, functions, procedures and triggers.

use super::Reader;
use super::counts::negated;
use super::variables::Variables;
use crate::change::Change;
use crate::schema::Evidence;
use crate::syntax::{Cursor, Kind, lex, statements};

/// Only the innermost conditions are kept, so that deep nesting stays linear.
const MAX_BRANCHES: usize = 16;

impl Reader<'_> {
    pub(super) fn routine(&mut self, mut rest: Cursor) -> Option<()> {
        rest.eat("if not exists");
        let name = rest.dotted_name().pop()?.inner().to_lowercase();
        let parameters = Variables::of_parameters(rest.parenthesized().unwrap_or_default());
        let outer = std::mem::replace(&mut self.variables, parameters);
        let for_triggers = rest.after(&["returns"]).is_some_and(|result| result.at_any(&["trigger"]));
        let body = self.capture(|reader| match rest.after(&["begin"]) {
            Some(block) => reader.block(block),
            None => _ = rest.after(&["as"]).and_then(|body| reader.quoted_body(body)),
        });
        self.variables = outer;
        self.changes.push(Change::Routine { name, body, for_triggers });
        Some(())
    }

    pub(super) fn trigger(&mut self, mut rest: Cursor) -> Option<()> {
        rest.eat("if not exists");
        let name = rest.dotted_name().pop()?.inner().to_lowercase();
        let mut rest = rest.after(&["on"])?;
        let on = self.table_name(&mut rest)?;
        let head = rest.until(&["begin", "execute", "update", "insert", "if"]);
        let mut when = head.after(&["when"]).map(|condition| self.conditions(condition)).unwrap_or_default();
        when.push(Evidence { text: on.name.text.clone(), at: on.name.at.clone() });
        let body = if rest.eat_any(&["execute function", "execute procedure"]) {
            vec![Change::Call { name: rest.dotted_name().pop()?.inner().to_lowercase(), arguments: Vec::new() }]
        } else {
            self.capture(|reader| reader.block(rest))
        };
        self.changes.push(Change::Trigger { name, on, when, body });
        Some(())
    }

    /// Reads the first string among the tokens as a block.
    pub(super) fn quoted_body(&mut self, rest: Cursor) -> Option<()> {
        let body = rest.0.iter().find(|token| token.kind == Kind::Text)?.inner_bytes();
        let lexed = lex(self.text, body.clone());
        self.block(Cursor(&lexed.tokens));
        self.give_up(lexed.unclosed?..body.end, "a quote or comment opens here and never closes");
        Some(())
    }

    fn capture(&mut self, read: impl FnOnce(&mut Self)) -> Vec<Change> {
        let first = self.changes.len();
        read(self);
        self.changes.split_off(first)
    }

    /// Reads every branch, and tells each statement the conditions under which it runs.
    fn block(&mut self, body: Cursor) {
        self.nested(body, |reader| {
            let mut branches = Branches::default();
            for statement in statements(body.0, reader.text) {
                let mut rest = Cursor(statement);
                while reader.control_word(&mut rest, &mut branches) {}
                branches.loop_heads.drain(..).for_each(|head| reader.note_loop(head));
                match reader.note_assignment(rest) {
                    // A statement is often put together before it is run.
                    Some(value)
                        if value.at_any(&["format"]) || value.0.first().is_some_and(|one| one.kind == Kind::Text) =>
                    {
                        reader.dynamic_sql(value, &branches.conditions())
                    }
                    _ => reader.statement(rest, &branches.conditions()),
                };
            }
        });
    }

    /// Passes one piece of control flow at the start of a statement.
    pub(super) fn control_word<'t>(&self, rest: &mut Cursor<'t>, branches: &mut Branches<'t>) -> bool {
        let opens = rest.eat("if");
        if opens || rest.eat_any(&["elsif", "elseif", "when"]) {
            let condition = self.conditions(rest.until(&["then"]));
            rest.next();
            if !opens {
                branches.open.pop();
            } else if branches.open.is_empty() && rest.at_any(&["return", "leave"]) {
                branches.after_return = condition.iter().map(negated).collect();
            }
            branches.open.push(condition);
        } else if rest.eat("else") {
            let condition = branches.open.pop().unwrap_or_default();
            branches.open.push(condition.iter().map(negated).collect());
        } else if rest.eat_any(&["end if", "end case"]) {
            branches.open.pop();
        } else if rest.eat("case") {
            rest.until(&["when"]);
            branches.open.push(Vec::new());
        } else if rest.eat_any(&["for", "foreach", "while"]) {
            branches.loop_heads.push(rest.until(&["loop", "do"]));
            rest.next();
        } else {
            return rest.eat_any(&["begin", "atomic", "declare", "exception", "loop"]);
        }
        true
    }
}

#[derive(Default)]
pub(super) struct Branches<'t> {
    open: Vec<Vec<Evidence>>,
    /// What holds once an early `RETURN` has been passed.
    after_return: Vec<Evidence>,
    /// Of the loops that have just been entered.
    loop_heads: Vec<Cursor<'t>>,
}

impl Branches<'_> {
    fn conditions(&self) -> Vec<Evidence> {
        self.open.iter().rev().take(MAX_BRANCHES).flatten().chain(&self.after_return).cloned().collect()
    }
}
