//! Calls of methods: the workspace's own, and those of strings and collections.

use std::rc::Rc;

use ruling_ir::Span;
use syn::Expr;

use super::outcome::Work;
use super::text::Text;
use super::value::{Cell, Unknown, Value, contents};
use super::{Mode, Run};
use crate::program::DefId;

/// These give their receiver, or as much of it as may be. Which elements a filter keeps is not known.
const KEEPING: &str = "as_deref as_mut as_ref as_slice as_str borrow by_ref clone cloned collect context copied \
    deref drain expect filter inspect into into_iden into_iter into_owned iter iter_mut map_err ok ok_or ok_or_else \
    peekable skip skip_while sql take take_while to_ascii_lowercase to_ascii_uppercase to_lowercase to_owned \
    to_string to_uppercase to_vec trim trim_end trim_start unwrap unwrap_or_default with_context";

impl Run<'_, '_> {
    /// A builder's chain may have hundreds of calls, so it is not read by recursion.
    pub(super) fn chain(&mut self, last: &syn::ExprMethodCall) -> Value {
        let mut calls = vec![last];
        while let Expr::MethodCall(inner) = &*calls[calls.len() - 1].receiver {
            calls.push(inner);
        }
        let first = &*calls[calls.len() - 1].receiver;
        let is_self = matches!(first, Expr::Path(path) if path.path.is_ident("self"));
        let (mut receiver, mut ty) = (self.cell(first), self.own_type().filter(|_| is_self));
        for call in calls.into_iter().rev() {
            let arguments = call.args.iter().map(|argument| self.cell(argument)).collect();
            receiver = match self.arrive(call.method.span()).filter(|_| self.spend(1)) {
                Some(at) => self.method(receiver, ty.take(), &call.method.to_string(), arguments, at),
                None => Value::unknown(self.frame.span(call.method.span())).into_cell(),
            };
        }
        receiver.borrow().clone()
    }

    /// Gives the receiver itself where the method changes it, as a builder's do.
    fn method(&mut self, target: Cell, ty: Option<DefId>, name: &str, arguments: Vec<Cell>, at: Span) -> Cell {
        let (receiver, given) = (target.borrow().clone(), contents(&arguments));
        if let Some(own) = self.own_method(&receiver, ty, name, &given) {
            return self.follow(own, [target].into_iter().chain(arguments).collect(), at).into_cell();
        }
        if matches!(receiver, Value::Unknown(_) | Value::Record(_))
            && let Some(started) = self.start(&[&format!(".{name}")], &given, at)
        {
            return started.into_cell();
        }
        let changed =
            self.builder_method(&receiver, name, &given, at).or_else(|| self.grown(&receiver, name, &given, at));
        if let Some(changed) = changed {
            target.replace(changed);
            return target;
        }
        self.derived(&receiver, name, &given, at).into_cell()
    }

    fn own_method(&self, receiver: &Value, ty: Option<DefId>, name: &str, given: &[Value]) -> Option<DefId> {
        let of_record = receiver.alternatives().iter().find_map(|one| match one {
            Value::Record(record) => record.ty,
            _ => None,
        });
        if let Some(own) = of_record.or(ty).and_then(|ty| self.member(ty, name)) {
            return Some(own);
        }
        // The receiver's type is not known, so only a helper that nothing else can be taken for is meant.
        let may_be_meant = |def: &&DefId| {
            let owner = self.program.defs[**def].owner;
            let is_helper = match self.mode {
                Mode::Loose { helpers } => helpers.contains(def),
                Mode::Migration => owner.is_some_and(|owner| self.program.implementing_type(owner).is_none()),
            };
            is_helper && self.program.defs[**def].has_code()
        };
        let is_telling = name.contains('_') || given.iter().any(Value::is_known);
        let mut namesakes = self.program.functions_named(name).iter().filter(may_be_meant).copied();
        let nearest = namesakes.clone().find(|&def| self.program.file_of(def) == self.program.file_of(self.frame.def));
        let own = nearest.or_else(|| namesakes.next()).filter(|_| is_telling)?;
        (self.program.signature(own).parameters.len() == given.len() + 1).then_some(own)
    }

    /// The receiver after a method that adds to it.
    fn grown(&mut self, receiver: &Value, name: &str, given: &[Value], at: Span) -> Option<Value> {
        let added = match (receiver.alternatives().first()?, name, given) {
            (Value::Text(_) | Value::Unknown(Unknown::Parameter), "push_str" | "write_str", [more])
            | (Value::Text(_), "push", [more]) => {
                return Some(self.concatenated(&[receiver.clone(), more.clone()], at));
            }
            (Value::List(_), "push" | "push_back" | "insert", [one]) => vec![one.clone()],
            (Value::List(_), "insert", [index, one]) if index.as_str().is_some_and(|n| n.parse::<u64>().is_ok()) => {
                vec![one.clone()]
            }
            (Value::List(_), "insert", entry) => vec![Value::list(entry.to_vec())],
            (Value::List(_), "extend" | "extend_from_slice" | "append", [more]) => more.elements(),
            _ => return None,
        };
        self.listed([receiver.elements(), added].concat())
    }

    fn listed(&mut self, elements: Vec<Value>) -> Option<Value> {
        self.spend(elements.len() / 8).then(|| Value::list(elements))
    }

    fn derived(&mut self, receiver: &Value, name: &str, given: &[Value], at: Span) -> Value {
        let is_list = receiver.alternatives().iter().any(|one| matches!(one, Value::List(_)));
        let elements = receiver.elements();
        let as_given = |values: Vec<Value>| if is_list { Value::list(values) } else { Value::one_of(values) };
        self.spend(elements.len() / 8);
        let found = match (name, given) {
            _ if KEEPING.split(' ').any(|keeping| keeping == name) => Some(receiver.clone()),
            ("map" | "and_then" | "filter_map" | "flat_map" | "for_each" | "try_for_each", [function]) => {
                let is_code = matches!(function, Value::Closure(_) | Value::Function(_));
                let mut results = Vec::new();
                for element in elements {
                    // A foreign function, such as `String::from`, is taken to keep what it is given.
                    let result = if is_code { self.apply(function, vec![element.into_cell()], at) } else { element };
                    match result {
                        Value::Nothing => {}
                        _ if name == "flat_map" => results.extend(result.elements()),
                        _ => results.push(result),
                    }
                }
                Some(as_given(results))
            }
            ("fold" | "try_fold", [start, function]) => Some(
                elements
                    .into_iter()
                    .fold(start.clone(), |sum, one| self.apply(function, vec![sum.into_cell(), one.into_cell()], at)),
            ),
            ("unwrap_or" | "or", [other]) => Some(Value::one_of([receiver.clone(), other.clone()])),
            ("chain", [more]) => self.listed([elements, more.elements()].concat()),
            ("rev", []) => Some(as_given(elements.into_iter().rev().collect())),
            ("flatten", []) => self.listed(elements.iter().flat_map(Value::elements).collect()),
            ("enumerate", []) => {
                Some(Value::list(elements.into_iter().map(|one| Value::list([Value::unknown(at), one]))))
            }
            ("zip", [other]) => {
                let others = other.elements().into_iter().chain(std::iter::repeat(Value::unknown(at)));
                Some(Value::list(elements.into_iter().zip(others).map(|(one, other)| Value::list([one, other]))))
            }
            ("keys" | "values", []) => {
                let index = if name == "keys" { "0" } else { "1" };
                Some(as_given(elements.iter().map(|entry| entry.field(index, at)).collect()))
            }
            ("first" | "next", []) => elements.into_iter().next(),
            ("last" | "get" | "find" | "pop", _) if is_list => Some(Value::one_of(elements)),
            ("join" | "concat", [] | [_]) => {
                let between = given.first().cloned().unwrap_or(Value::Text(Rc::default()));
                let parts: Vec<_> = elements.into_iter().flat_map(|one| [between.clone(), one]).skip(1).collect();
                Some(self.concatenated(&parts, at))
            }
            _ => self.of_text(receiver, name, given, at),
        };
        found.unwrap_or_else(|| {
            self.run_callbacks(given, at);
            match receiver {
                // A getter may be followed once the callers say what it is called on.
                Value::Unknown(Unknown::Parameter) if !given.is_empty() && name != "replace" => Value::unknown(at),
                Value::Unknown(_) => receiver.clone(),
                _ => Value::unknown(at),
            }
        })
    }

    fn of_text(&mut self, receiver: &Value, name: &str, given: &[Value], at: Span) -> Option<Value> {
        let Value::Text(text) = receiver else { return None };
        let pieces = |separator: &str| {
            let mut start = 0;
            let ends = text.as_str().match_indices(separator).map(|(end, _)| end).chain([text.as_str().len()]);
            ends.map(|end| text.slice(std::mem::replace(&mut start, end + separator.len())..end)).collect::<Vec<_>>()
        };
        let pattern = given.first().and_then(Value::as_str).filter(|pattern| !pattern.is_empty());
        match (name, given) {
            ("replace" | "replacen", [_, with, ..]) => {
                let (pieces, with) = (pieces(pattern?), self.texts(with, "{}", at));
                let parts: Vec<_> = pieces.into_iter().flat_map(|piece| [with.clone(), vec![piece]]).skip(1).collect();
                self.supersede(text);
                Some(self.joined(&parts))
            }
            ("split", [_]) => self.listed(pieces(pattern?).into_iter().map(Value::Text).collect()),
            ("trim_end_matches" | "strip_suffix", [_]) => {
                let kept = text.slice(0..text.as_str().trim_end_matches(pattern?).len());
                self.supersede(text);
                Some(self.noted(Text::clone(&kept), Work::Composed))
            }
            _ => None,
        }
    }
}
