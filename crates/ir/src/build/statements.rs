//! An SQL statement as offers to its table and requests of others. Its parameters are bound later, one call after another.

use std::collections::BTreeMap;

use ruling_source::{Output, Source, Statement};
use rustc_hash::FxHashMap;

use super::{Builder, Collections};
use crate::{Boundary, Field, NodeId, Offer, Op, Request, Span};

#[derive(Default)]
pub(super) struct Statements {
    parameters: Vec<Parameters>,
    /// The statement that a node stands for, and how many of its parameters are bound.
    at_node: FxHashMap<NodeId, (usize, usize)>,
}

#[derive(Default)]
struct Parameters {
    numbered: BTreeMap<usize, NodeId>,
    named: BTreeMap<String, NodeId>,
}

impl Builder {
    /// Gives a row of its result.
    pub fn statement(&mut self, call: NodeId, Statement { writes, gives }: Statement, at: Span) -> NodeId {
        let mut parameters = Parameters::default();
        let mut value = |this: &mut Self, source: Source| match source {
            Source::Parameter(index) => *parameters.numbered.entry(index).or_insert_with(|| this.open_merge()),
            Source::NamedParameter(name) => *parameters.named.entry(name).or_insert_with(|| this.open_merge()),
            Source::Column { table, name } => {
                let rows = this.rows_of(call, table, at);
                this.add(Op::Part(rows, Field::named(name.into())), at)
            }
        };
        if let Some((table, columns)) = writes {
            let fields =
                columns.into_iter().map(|(name, source)| (Field::named(name.into()), value(self, source))).collect();
            let (reply, address) = (self.build(fields, None, at), self.text(table, Vec::new(), at));
            let offer = Offer {
                boundary: Boundary::Table,
                router: None,
                method: None,
                address,
                reply,
                handler: None,
                incoming: None,
            };
            self.add(Op::Offer(Box::new(offer)), at);
        }
        let (mut fields, mut wholes) = (Vec::new(), Vec::new());
        for (index, output) in gives.into_iter().enumerate() {
            match output {
                Output::AllOf(table) => wholes.push(self.rows_of(call, table, at)),
                Output::Named(name, sources) => {
                    let sources = sources.into_iter().map(|source| value(self, source)).collect();
                    fields.push((Field::named(name.into()), index, self.merge(sources)));
                }
            }
        }
        let by_name = self.build(fields.iter().map(|field| (field.0, field.2)).collect(), None, at);
        wholes.push(by_name);
        let row = self.add(Op::Merge(wholes.into()), at);
        let placed = fields.iter().map(|field| (Field::element(Some(field.1)), field.2)).collect();
        let row = self.build(placed, Some(row), at);
        self.statements.at_node.insert(row, (self.statements.parameters.len(), 0));
        self.statements.parameters.push(parameters);
        row
    }

    pub fn rows_of(&mut self, call: NodeId, table: String, at: Span) -> NodeId {
        let address = self.text(table, Vec::new(), at);
        self.add(
            Op::Request(Box::new(Request { call, boundary: Boundary::Table, address, method: None, body: None })),
            at,
        )
    }

    /// Gives values to the next parameters of the statement that a node plainly is, and gives that statement back.
    pub fn bind(&mut self, statement: NodeId, values: &[NodeId], at: Span) -> NodeId {
        let bound = self.add(Op::Pass(statement), at);
        let Some((number, first)) = self.statement_behind(statement) else { return bound };
        for (index, &value) in (first..).zip(values) {
            if let Some(&parameter) = self.statements.parameters[number].numbered.get(&index) {
                self.add_to_merge(parameter, value);
            }
        }
        self.statements.at_node.insert(bound, (number, first + values.len()));
        bound
    }

    /// The same for a list or a record of all its parameters.
    pub fn bind_all(&mut self, statement: NodeId, all: NodeId, at: Span) {
        let Some((number, _)) = self.statement_behind(statement) else { return };
        let Parameters { numbered, named } = &self.statements.parameters[number];
        let place = |index| {
            if self.collections == Collections::Flat { Field::position(index) } else { Field::element(Some(index)) }
        };
        let numbered = numbered.iter().map(|(&index, &parameter)| (place(index), parameter));
        for (field, parameter) in
            numbered.chain(named.iter().map(|(name, &one)| (Field::named(name.into()), one))).collect::<Vec<_>>()
        {
            let value = self.add(Op::Part(all, field), at);
            self.add_to_merge(parameter, value);
        }
    }

    fn statement_behind(&self, node: NodeId) -> Option<(usize, usize)> {
        const MAX_STEPS: usize = 32;
        let earlier = |&node: &NodeId| match &self[node].op {
            Op::Pass(inner)
            | Op::Returned { value: inner, .. }
            | Op::Unwrap(_, inner)
            | Op::Copy(inner)
            | Op::Cell(inner, _) => Some(*inner),
            Op::Merge(all) => all.first().copied(),
            Op::Write(write) => Some(write.place),
            _ => None,
        };
        std::iter::successors(Some(node), earlier)
            .take(MAX_STEPS)
            .find_map(|node| self.statements.at_node.get(&node).copied())
    }
}
