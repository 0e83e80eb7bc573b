//! The current value of each variable, through branches and loops.
//!
//! All control flow is jumps to labels. A jump notes what has changed since its label was made, and landing there
//! merges what the jumps brought.

use rustc_hash::FxHashMap;

use super::{Builder, Place};
use crate::{Kind, Local, Name, Node, NodeId, Op, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    Fixed,
    /// It can be changed, and holds a value that this function made.
    Private,
    /// It can be changed, and may be a guard or hold references.
    Mutable,
    /// It is a mutable reference, so whoever is given it can write through it.
    Borrowed,
}

#[derive(Default)]
pub(super) struct Variables {
    all: Vec<Variable>,
    /// Each change with the value before it, so that it can be undone.
    trail: Vec<(VariableId, NodeId)>,
    /// Jumps whose labels are still open.
    jumps: Vec<Jump>,
    labels: usize,
    is_unreachable: bool,
}

struct Variable {
    name: Name,
    at: Span,
    mutability: Mutability,
    kind: Kind,
    current: NodeId,
    /// The nodes that take one of its values, in order.
    uses: Vec<NodeId>,
    /// The place that it refers to, if it may be a reference.
    origin: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Label {
    number: usize,
    trail: usize,
    jumps: usize,
    variables: VariableId,
    first: NodeId,
    is_unreachable: bool,
}

struct Jump {
    label: usize,
    changes: FxHashMap<VariableId, NodeId>,
}

impl Variables {
    fn get(&mut self, id: VariableId) -> &mut Variable {
        &mut self.all[id.0 as usize]
    }

    pub fn into_locals(self, nodes: &[Node]) -> Vec<Local> {
        let locals = self.all.into_iter().map(|Variable { name, at, uses: mut reads, .. }| {
            reads.retain(|read| matches!(nodes[read.0 as usize].op, Op::Pass(_)));
            Local { name, at, reads }
        });
        locals.filter(|local| !local.reads.is_empty()).collect()
    }
}

impl Builder {
    pub fn declare(&mut self, name: Name, at: Span, value: NodeId, mutability: Mutability) -> VariableId {
        let kind = self[value].kind;
        self.variables.all.push(Variable {
            name,
            at,
            mutability,
            kind,
            current: value,
            uses: Vec::new(),
            origin: None,
        });
        VariableId(self.variables.all.len() as u32 - 1)
    }

    /// Makes each write to a variable a write to this place too.
    pub fn refer(&mut self, variable: VariableId, origin: Place) {
        self.variables.get(variable).origin = Some(origin);
    }

    pub(super) fn origin(&self, variable: VariableId) -> Option<&Place> {
        self.variables.all[variable.0 as usize].origin.as_ref()
    }

    pub fn mutability(&self, variable: VariableId) -> Mutability {
        self.variables.all[variable.0 as usize].mutability
    }

    pub fn read(&mut self, variable: VariableId, at: Span) -> NodeId {
        let Variable { current, kind, .. } = *self.variables.get(variable);
        let read = self.add(Op::Pass(current), at);
        self.set_kind(read, kind);
        self.variables.get(variable).uses.push(read);
        read
    }

    /// A read that the source does not spell out.
    pub fn read_unplaced(&mut self, variable: VariableId) -> NodeId {
        let at = self.variables.get(variable).at;
        self.read(variable, at)
    }

    pub fn assign(&mut self, variable: VariableId, value: NodeId) {
        let old = std::mem::replace(&mut self.variables.get(variable).current, value);
        self.variables.trail.push((variable, old));
    }

    pub fn is_reachable(&self) -> bool {
        !self.variables.is_unreachable
    }

    /// Says that what follows does not run, up to the next label.
    pub fn diverge(&mut self) {
        self.variables.is_unreachable = true;
    }

    /// Says that what follows runs after all.
    pub fn revive(&mut self) {
        self.variables.is_unreachable = false;
    }

    pub fn label(&mut self) -> Label {
        let Variables { all, trail, jumps, labels, is_unreachable } = &mut self.variables;
        *labels += 1;
        Label {
            number: *labels,
            trail: trail.len(),
            jumps: jumps.len(),
            variables: VariableId(all.len() as u32),
            first: NodeId(self.nodes.len() as u32),
            is_unreachable: *is_unreachable,
        }
    }

    /// Notes that control may go to a label from here.
    pub fn may_jump(&mut self, label: Label) {
        let Variables { all, trail, jumps, is_unreachable: false, .. } = &mut self.variables else { return };
        let changed = trail[label.trail..].iter().map(|change| change.0).filter(|&id| id < label.variables);
        jumps.push(Jump { label: label.number, changes: changed.map(|id| (id, all[id.0 as usize].current)).collect() });
    }

    /// Ends one branch, and goes back to how things were at the label for the next.
    pub fn end_branch(&mut self, label: Label) {
        self.may_jump(label);
        self.rewind(label);
    }

    /// Goes on from wherever a jump to the label came from.
    pub fn land(&mut self, label: Label) {
        let (jumps, changes) = self.arrive(label);
        self.variables.is_unreachable = jumps == 0;
        for (variable, mut values) in changes {
            if values.len() < jumps {
                values.push(self.variables.get(variable).current);
            }
            values.sort_unstable();
            values.dedup();
            let (is_merged, merged) = (values.len() > 1, self.merge(values));
            self.variables.get(variable).uses.extend(is_merged.then_some(merged));
            self.assign(variable, merged);
        }
    }

    /// Ends code that runs again: what each jump to its start has changed, the next round sees.
    /// What follows sees the values of any round.
    pub fn repeat(&mut self, start: Label) {
        for (variable, mut values) in self.arrive(start).1 {
            let before = self.variables.get(variable).current;
            values.push(before);
            let any_round = self.add_unplaced(Op::Merge(values.into()));
            let uses = &mut self.variables.all[variable.0 as usize].uses;
            for taker in uses.iter().rev().take_while(|&&taker| taker >= start.first) {
                let inputs = match &mut self.nodes[taker.0 as usize].op {
                    Op::Pass(input) => std::slice::from_mut(input),
                    Op::Merge(inputs) => inputs,
                    _ => continue,
                };
                inputs.iter_mut().filter(|input| **input == before).for_each(|input| *input = any_round);
            }
            uses.push(any_round);
            for jump in &mut self.variables.jumps[start.jumps..] {
                let value = jump.changes.entry(variable).or_insert(before);
                *value = if *value == before { any_round } else { *value };
            }
            self.assign(variable, any_round);
        }
    }

    /// Closes a label. Gives the number of jumps to it, and the values that they bring for each variable.
    fn arrive(&mut self, label: Label) -> (usize, Vec<(VariableId, Vec<NodeId>)>) {
        self.rewind(label);
        let arrived: Vec<_> =
            self.variables.jumps.extract_if(label.jumps.., |jump| jump.label == label.number).collect();
        let changes = arrived.iter().flat_map(|jump| &jump.changes).map(|(&id, &value)| (id, value));
        let mut changes: Vec<_> = changes.filter(|change| change.0 < label.variables).collect();
        changes.sort_unstable();
        let grouped = changes.chunk_by(|one, other| one.0 == other.0);
        (arrived.len(), grouped.map(|group| (group[0].0, group.iter().map(|change| change.1).collect())).collect())
    }

    fn rewind(&mut self, label: Label) {
        let Variables { all, trail, is_unreachable, .. } = &mut self.variables;
        trail.drain(label.trail..).rev().for_each(|(variable, old)| all[variable.0 as usize].current = old);
        *is_unreachable = label.is_unreachable;
    }
}
