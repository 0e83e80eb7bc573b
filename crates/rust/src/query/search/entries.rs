//! Stepping into a call and back out.
//!
//! The search steps into a callee once for each thing asked of it, and notes by which parameters the answer leaves.
//! Every call that asks the same resumes at its own arguments, so calls of a shared helper stay apart.

use super::state::EntryId;
use super::variants::Given;
use super::{Hop, Path, Point, Question, Record, Search, State};
use crate::body::{NodeId, Op};
use crate::types::Passing;

#[derive(Default)]
pub struct Entry {
    pub first: usize,
    /// For a closure: its node, and the entry of the function around it.
    pub closure: Option<(NodeId, Option<EntryId>)>,
    pub given: Option<Given>,
    pub callers: Vec<Caller>,
    pub exits: Vec<(Exit, usize)>,
}

#[derive(Clone, Copy)]
pub struct Caller {
    call: Point,
    record: usize,
    hop: Option<Hop>,
}

#[derive(Clone, Copy)]
pub enum Exit {
    /// The value is that of this argument.
    Argument(usize),
    /// The call's result leads to the same storage.
    Result(Passing),
}

impl Search<'_> {
    /// Asks inside the function or the `closure` that a call runs.
    pub(super) fn enter(
        &mut self,
        call: Point,
        question: Question,
        path: Path,
        closure: Option<NodeId>,
        hop: Option<Hop>,
    ) {
        let outer = self.state().entry.filter(|_| closure.is_some());
        let key = State { question, path, entry: outer, ..self.state() };
        let body = self.program.body(call.within);
        let given = body.call(call.node).and_then(|call| self.given_by(&body, call));
        let id = self.entry_of.get(&(key, closure, given)).copied().unwrap_or_else(|| {
            let (id, first) = (EntryId(self.entries.len() as u32), self.records.len());
            self.follow(State { entry: Some(id), ..key }, hop);
            // A barrier leaves the entry without a first record, and nothing to remember.
            if self.records.len() > first {
                self.entry_of.insert((key, closure, given), id);
            }
            self.entries.push(Entry { first, closure: closure.map(|node| (node, outer)), given, ..Entry::default() });
            id
        });
        let (caller, entry) = (Caller { call, record: self.current, hop }, &mut self.entries[id.0 as usize]);
        if id >= self.first_open {
            entry.callers.push(caller);
        }
        entry.exits.clone().into_iter().for_each(|(exit, record)| self.resume(caller, exit, record));
    }

    pub(super) fn leave(&mut self, id: EntryId, exit: Exit) {
        let entry = &mut self.entries[id.0 as usize];
        entry.exits.push((exit, self.current));
        entry.callers.clone().into_iter().for_each(|caller| self.resume(caller, exit, self.current));
    }

    fn resume(&mut self, caller: Caller, exit: Exit, via: usize) {
        let body = self.program.body(caller.call.within);
        let question = match (exit, &body.nodes[caller.call.node].op) {
            (Exit::Result(passing), _) => Some(Question::Stores(caller.call, passing)),
            (Exit::Argument(index), Op::Call(call)) => {
                call.arguments.get(index).map(|&node| Question::Value(caller.call.to(node)))
            }
            (Exit::Argument(index), Op::Invoke(_, arguments)) => {
                arguments.get(index).map(|&node| Question::Value(caller.call.to(node)))
            }
            _ => None,
        };
        if let Some(question) = question {
            let state = State { question, entry: self.records[caller.record].state.entry, ..self.records[via].state };
            self.add(Record { state, parent: Some(caller.record), via: Some(via), hop: caller.hop });
        }
    }

    /// The entry of the current function, or of one of its closures if the search came in through that.
    pub(super) fn entry_for(&self, closure: Option<NodeId>) -> Option<EntryId> {
        let entry = |id: &EntryId| &self.entries[id.0 as usize];
        let mut around = std::iter::successors(self.state().entry, |id| entry(id).closure?.1);
        around.find(|id| entry(id).closure.map(|closure| closure.0) == closure)
    }
}
