//! What is written through a value: one step forward, to whatever takes it.
//!
//! A function value is followed the same way, and what it is called with counts as written to it.

use super::{Exit, Goal, Hop, Path, Point, Question, Search};
use crate::body::{Body, Call, NodeId, Op, Step, Style};
use crate::types::{Callee, Method, Passing, Ty, handles_error, makes_callback, makes_shared, passes_argument};

impl Search<'_> {
    pub(super) fn stores(&mut self, at: Point, passing: Passing) {
        let (body, path) = (self.program.body(at.within), self.state().path);
        let is_shared = passing >= Passing::Shared;
        if self.asks_for_argument(path) && matches!(body.nodes[at.node].ty, Ty::Text | Ty::Scalar | Ty::Own(..)) {
            return;
        }
        if at.node == body.result() && passing != Passing::Owned {
            self.returned(at, passing, path);
        }
        for taker in body.consumers(at.node).map(|node| at.to(node)) {
            match &body.nodes[taker.node].op {
                Op::Assign { place, value } if *place == at.node => self.stored(taker, &[*value], path),
                Op::Assign { place, .. } if is_shared => self.moved_to(taker, &body, *place, passing),
                // Only a reference can be written through without `mut`. A moved value is another value.
                Op::Bind(local, _) if passing != Passing::Owned || !body.locals[*local].is_mutable => {
                    for &read in &body.locals[*local].reads {
                        self.ask(Question::Stores(at.to(read), passing), path, None);
                    }
                }
                Op::Borrow(_) => self.ask(Question::Stores(taker, passing.max(Passing::Borrowed)), path, None),
                Op::Merge(_) => self.ask(Question::Stores(taker, passing), path, None),
                Op::Closure { .. } if is_shared && !self.asks_for_argument(path) => {
                    self.ask(Question::Stores(taker, passing), path, None)
                }
                Op::Part(_, step) => match self.paths.split(path) {
                    // What is written to a field is asked of the field itself.
                    Some((Step::Field(field), _)) if !self.program.is_of_twins(field) => {}
                    Some((wanted, rest)) if wanted == *step => self.ask(Question::Stores(taker, passing), rest, None),
                    Some(_) => {}
                    None => self.ask(
                        Question::Stores(taker, if passing == Passing::Shared { Passing::Borrowed } else { passing }),
                        path,
                        None,
                    ),
                },
                Op::Tuple(parts) if passing != Passing::Owned => {
                    for index in (0..parts.len()).filter(|&index| parts[index] == at.node) {
                        let path = self.paths.prepend(Step::Index(index as u16), path);
                        self.ask(Question::Stores(taker, passing), path, None);
                    }
                }
                Op::Build(build) if passing != Passing::Owned => {
                    let fields = build.fields.iter().filter(|field| field.1 == at.node);
                    fields.for_each(|&(field, _)| self.through_field(field, passing, path));
                }
                Op::Invoke(function, arguments) if *function == at.node => {
                    self.called_with(taker, arguments, passing, path)
                }
                Op::Call(call) => {
                    let index = call.arguments.iter().position(|&argument| argument == at.node).unwrap_or_default();
                    self.given_to(taker, &body, call, index, passing);
                }
                _ => {}
            }
        }
    }

    fn asks_for_argument(&self, path: Path) -> bool {
        matches!(self.paths.split(path), Some((Step::Argument(_), _)))
    }

    fn stored(&mut self, at: Point, values: &[NodeId], path: Path) {
        if !self.asks_for_argument(path) {
            values.iter().for_each(|&value| self.ask(Question::Value(at.to(value)), path, Some(Hop::Stores(at))));
        }
    }

    /// A callback, or a signal's setter, is called.
    fn called_with(&mut self, at: Point, arguments: &[NodeId], passing: Passing, path: Path) {
        match self.paths.split(path) {
            Some((Step::Argument(index), rest)) => {
                let given = arguments.get(index as usize);
                given
                    .into_iter()
                    .for_each(|&value| self.ask(Question::Value(at.to(value)), rest, Some(Hop::CallsBack(at))));
            }
            _ if passing >= Passing::Shared
                && !matches!(self.program.body(at.within).nodes[at.node].ty, Ty::Many(_)) =>
            {
                self.stored(at, arguments, path)
            }
            _ => {}
        }
    }

    fn returned(&mut self, at: Point, passing: Passing, path: Path) {
        if self.program.signature(at.within.def).gives_plain_data {
            return;
        }
        if let Some(entry) = self.entry_for(None) {
            self.leave(entry, Exit::Result(passing));
        } else if self.program.defs[at.within.def].item.kind == crate::syntax::ItemKind::Value {
            self.through_static(at.within.def, passing, path);
        } else {
            self.callers(at.within.def)
                .iter()
                .for_each(|&caller| self.ask_anywhere(Question::Stores(caller, passing), path, None));
        }
    }

    /// A shared handle is put somewhere, and may be written through from there.
    fn moved_to(&mut self, at: Point, body: &Body, place: NodeId, passing: Passing) {
        let path = self.state().path;
        match &body.nodes[place].op {
            Op::Part(_, Step::Field(field)) => self.through_field(*field, passing, path),
            Op::Static(def) => self.through_static(*def, passing, path),
            Op::Read(local) => {
                body.locals[*local]
                    .reads
                    .iter()
                    .for_each(|&read| self.ask(Question::Stores(at.to(read), passing), path, None));
            }
            Op::Call(call) if call.known_method.is_some() => self.moved_to(at, body, call.arguments[0], passing),
            _ => {}
        }
    }

    fn given_to(&mut self, at: Point, body: &Body, call: &Call, index: usize, passing: Passing) {
        let path = self.state().path;
        let is_receiver = index == 0 && call.has_receiver();
        // A target may answer through a callback or a channel, or into a buffer.
        let takes_answer = self.asks_for_argument(path)
            || matches!(body.nodes[call.arguments[index]].op, Op::Borrow(_))
            || (passing >= Passing::Shared && matches!(body.nodes[call.arguments[index]].ty, Ty::Many(_)));
        if !is_receiver && takes_answer && self.state().goal == Goal::Target && self.ends_at_call(at, body, call) {
            return;
        }
        match &call.callee {
            Callee::Own(instances, _) => {
                for within in self.open_callees(instances) {
                    if self.may_write(within.def, index, passing) && index < self.program.body(within).parameters {
                        let question = Question::Stores(
                            Point { within, node: NodeId(index as u32) },
                            passing.max(Passing::Borrowed),
                        );
                        self.enter(at, question, path, None, Some(Hop::Fills(at, within.def)));
                    }
                }
            }
            Callee::Foreign(_) if is_receiver => self.receiver_of(at, body, call, passing),
            Callee::Foreign(chain) => {
                let others: Vec<_> =
                    call.arguments.iter().copied().filter(|&other| other != call.arguments[index]).collect();
                let names = chain.names();
                let is_constructor = others.is_empty() && matches!(call.name.as_str(), "new" | "from" | "clone");
                let wraps = makes_callback(&call.name)
                    || (!call.has_receiver() && (passes_argument(&names) || makes_shared(&names) || is_constructor));
                if wraps && passing != Passing::Owned {
                    self.ask(Question::Stores(at, passing), path, None);
                }
                match self.paths.split(path) {
                    _ if call.known_method == Some(Method::Store) && passing >= Passing::Shared => {
                        self.moved_to(at, body, call.arguments[0], passing)
                    }
                    // A handler gets what the user does, not what its widget shows.
                    Some((Step::Argument(_), _)) if call.name.starts_with("on_") => {}
                    Some((Step::Argument(_), _)) if handles_error(&call.name) => {}
                    // A macro lists functions, as a table of routes does, and does not feed one with another.
                    Some((Step::Argument(_), _)) if call.style == Style::Macro => {}
                    // A coroutine's closure reads what is sent to its handle.
                    Some((Step::Argument(_), rest)) if call.name.ends_with("coroutine") => {
                        self.ask(Question::Stores(at, Passing::Connected), rest, None)
                    }
                    Some((Step::Argument(_), rest)) => {
                        let feeders =
                            if call.known_method.is_some() { &others[..others.len().min(1)] } else { &others };
                        self.values(at, feeders, rest);
                    }
                    _ if matches!(call.name.as_str(), "replace" | "swap") && call.style == Style::Function => {
                        self.stored(at, &others, path)
                    }
                    // `reader.read_to_string(&mut text)`
                    _ if (call.name.starts_with("read") || call.name == "clone_into") && takes_answer => {
                        self.stored(at, &others, path)
                    }
                    _ => {}
                }
            }
        }
    }

    fn may_write(&self, callee: crate::program::DefId, index: usize, passing: Passing) -> bool {
        let signature = self.program.signature(callee);
        let Some(parameter) = signature.parameters.get(index) else { return false };
        match (self.paths.split(self.state().path), &parameter.ty) {
            _ if passing >= Passing::Shared => true,
            _ if parameter.passing == Passing::Owned => false,
            // Fields are asked after separately, so only replacing the whole value matters.
            (Some((Step::Field(field), _)), Ty::Own(..)) if !self.program.is_of_twins(field) => {
                let (text, name) = (self.program.defs[callee].whole_text(), &parameter.name);
                [format!("*{name} ="), format!("{name}.replace("), format!("{name}.lock(")]
                    .iter()
                    .any(|write| text.contains(write))
            }
            _ => true,
        }
    }

    fn receiver_of(&mut self, at: Point, body: &Body, call: &Call, passing: Passing) {
        let (mut path, others, on) = (self.state().path, call.without_receiver(), &body.nodes[call.arguments[0]].ty);
        if let (
            Some((Step::Index(1), rest)),
            Ty::Map(_),
            Some(Method::AccessElement | Method::Element | Method::Values),
        ) = (self.paths.split(path), on, call.known_method)
        {
            path = rest;
        }
        let last = others.last().map_or(&[][..], std::slice::from_ref);
        // Behind a lock lies data, and a copy of that is no longer shared.
        let opens_cell =
            call.name.contains("lock") || matches!(call.name.as_str(), "read" | "write" | "borrow" | "borrow_mut");
        let is_copied = matches!(call.name.as_str(), "get" | "cloned" | "value" | "peek" | "load")
            && !matches!(on, Ty::Many(_) | Ty::Map(_));
        let is_data = passing == Passing::Shared && (opens_cell || is_copied);
        let through = Question::Stores(at, if is_data { Passing::Borrowed } else { passing.max(Passing::Borrowed) });
        match call.known_method {
            Some(Method::Store) => match (self.paths.split(path), others) {
                (Some((Step::Index(index), rest)), [_, _]) if matches!(on, Ty::Map(_)) => {
                    self.stored(at, &[others[usize::from(index > 0)]], rest)
                }
                _ => self.stored(at, last, path),
            },
            None if call.name == "spawn" && matches!(on, Ty::Many(_)) => self.stored(at, last, path),
            Some(Method::Join) if call.name == "replace" && others.len() == 1 => self.stored(at, last, path),
            Some(Method::OrInsert) => {
                self.stored(at, last, path);
                self.ask(through, path, None);
            }
            Some(Method::Access) if call.name == "write" && !others.is_empty() => self.stored(at, last, path),
            Some(Method::Access | Method::AccessElement) => self.ask(through, path, None),
            Some(Method::Same | Method::Iterate | Method::Values) if passing >= Passing::Shared => {
                self.ask(through, path, None)
            }
            Some(Method::Convert) if passing >= Passing::Shared && call.name == "into" => self.ask(through, path, None),
            Some(Method::Element) if passing >= Passing::Shared && call.name == "get" => self.ask(through, path, None),
            None if matches!(call.name.as_str(), "call" | "emit" | "run" | "dispatch") => {
                self.called_with(at, others, passing, path)
            }
            // `signal.update(|text| *text = ..)`
            None | Some(Method::Map | Method::Scalar) => {
                if let [closure] = last
                    && let Op::Closure { first, .. } = body.nodes[*closure].op
                    && matches!(body.nodes[first].op, Op::ClosureParameter { .. })
                {
                    self.ask(Question::Stores(at.to(first), passing.max(Passing::Borrowed)), path, None);
                }
            }
            _ => {}
        }
    }
}
