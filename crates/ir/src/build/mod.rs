//! Makes a body from code in the order that it runs. What all languages share is here: variables and branches
//! (`variables`), writes (`places`), and what a call does to its arguments (`calls`, `rows`).

mod calls;
mod places;
mod rows;
mod variables;

pub use calls::{Operand, Role};
pub use places::{Place, Writing};
use variables::Variables;
pub use variables::{Label, Mutability, VariableId};

use crate::{Body, Build, Field, Frame, Kind, Name, Node, NodeId, Op, Property, Span, Text};

#[derive(Default)]
pub struct Builder {
    nodes: Vec<Node>,
    properties: Vec<Property>,
    variables: Variables,
}

/// A function or a closure that is being built.
pub struct OpenFrame {
    first: NodeId,
    parameters: Vec<NodeId>,
    results: Vec<NodeId>,
    /// For each parameter that may be changed: its variable, and its value at each way out.
    outputs: Vec<Option<(VariableId, Vec<NodeId>)>>,
}

impl OpenFrame {
    pub fn parameters(&self) -> &[NodeId] {
        &self.parameters
    }

    pub fn results(&self) -> &[NodeId] {
        &self.results
    }

    /// Says that callers see what is left in this variable.
    pub fn hands_back(&mut self, parameter: usize, variable: VariableId) {
        self.outputs[parameter] = Some((variable, Vec::new()));
    }
}

impl std::ops::Index<NodeId> for Builder {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Builder {
    pub fn next_id(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    pub fn add(&mut self, op: Op, at: Span) -> NodeId {
        let id = self.next_id();
        self.nodes.push(Node { op, kind: Kind::Unknown, may_fail: true, at });
        id
    }

    /// Adds a node that no trace shows, so it needs no place of its own.
    pub fn add_unplaced(&mut self, op: Op) -> NodeId {
        self.add(op, self.nodes.last().map(|node| node.at).unwrap_or_default())
    }

    pub fn set_kind(&mut self, node: NodeId, kind: Kind) {
        self.nodes[node.0 as usize].kind = kind;
    }

    pub fn set_may_fail(&mut self, node: NodeId, may_fail: bool) {
        self.nodes[node.0 as usize].may_fail = may_fail;
    }

    pub fn nothing(&mut self) -> NodeId {
        self.add_unplaced(Op::Constant(None))
    }

    pub fn merge(&mut self, values: Vec<NodeId>) -> NodeId {
        if let [only] = values[..] { only } else { self.add_unplaced(Op::Merge(values.into())) }
    }

    pub fn text(&mut self, template: impl Into<Box<str>>, holes: Vec<NodeId>, at: Span) -> NodeId {
        self.add(Op::Text(Box::new(Text { template: template.into(), holes })), at)
    }

    /// Text that holds both. A literal at the end joins the template, since an address is told by how it ends.
    pub fn concatenate(&mut self, first: NodeId, last: NodeId) -> NodeId {
        match &self[last].op {
            Op::Text(text) if text.holes.is_empty() && !text.template.is_empty() => {
                let slash = if text.template.starts_with(['/', ':', '?']) { "" } else { "/" };
                self.text(format!("{{}}{slash}{}", text.template), vec![first], self[last].at)
            }
            _ => self.text("{}{}", vec![first, last], self[last].at),
        }
    }

    pub fn build(&mut self, fields: Vec<(Field, NodeId)>, rest: Option<NodeId>, at: Span) -> NodeId {
        self.add(Op::Build(Box::new(Build { fields, rest })), at)
    }

    pub fn tuple(&mut self, parts: impl IntoIterator<Item = NodeId>, at: Span) -> NodeId {
        self.build(
            parts.into_iter().enumerate().map(|(index, part)| (Field::position(index), part)).collect(),
            None,
            at,
        )
    }

    pub fn properties(&mut self) -> &mut Vec<Property> {
        &mut self.properties
    }

    pub fn variant(&mut self, name: Name, at: Span) -> NodeId {
        self.add(Op::Constant(Some(name)), at)
    }

    pub fn open_frame(&mut self, parameters: usize, at: Span) -> OpenFrame {
        let first = self.next_id();
        let nodes = (0..parameters).map(|index| self.add(Op::Parameter { closure: None, index: index as u16 }, at));
        OpenFrame { first, parameters: nodes.collect(), results: Vec::new(), outputs: vec![None; parameters] }
    }

    /// Notes a way out of a frame. Whether the code after it runs is for the caller to say.
    pub fn leave(&mut self, frame: &mut OpenFrame, result: Option<NodeId>, at: Span) {
        frame.results.extend(result);
        for (variable, values) in frame.outputs.iter_mut().flatten() {
            // A stub that never returns is taken to change nothing, and not to erase everything.
            if self.is_reachable() || values.is_empty() {
                values.push(self.read(*variable, at));
            }
        }
    }

    pub fn close_closure(&mut self, frame: OpenFrame, at: Span) -> NodeId {
        let frame = self.close(frame, at);
        let closure = self.next_id();
        for (index, parameter) in frame.parameters.iter().enumerate() {
            self.nodes[parameter.0 as usize].op = Op::Parameter { closure: Some(closure), index: index as u16 };
        }
        self.add(Op::Closure(Box::new(frame)), at)
    }

    pub fn finish(mut self, frame: OpenFrame, at: Span) -> Body {
        let frame = self.close(frame, at);
        let locals = self.variables.into_locals(&self.nodes);
        Body::new(self.nodes, frame, locals, self.properties)
    }

    fn close(&mut self, OpenFrame { first, parameters, results, outputs }: OpenFrame, at: Span) -> Frame {
        let outputs = outputs.into_iter().map(|output| Some(self.add(Op::Merge(output?.1.into()), at))).collect();
        Frame { first, parameters, outputs, result: self.add(Op::Merge(results.into()), at) }
    }
}
