//! Makes a body from code in the order that it runs. What all languages share is here: variables and branches
//! (`variables`), writes (`places`), and what a call does to its arguments (`calls`, `rows`, `attributes`) and beyond
//! its process (`boundaries`, `statements`).

mod attributes;
mod boundaries;
mod calls;
mod places;
mod rows;
mod statements;
mod variables;

pub use calls::{Operand, Role};
pub use places::{Place, Writing};
use rustc_hash::FxHashMap;
use variables::Variables;
pub use variables::{Label, Mutability, VariableId};

use crate::{Body, Build, Field, Frame, Kind, Mark, Marked, Name, Node, NodeId, Op, Sharing, Span, Spots, Tag, Text};

/// A long chain of copies is not worth a walk from each of them.
const MAX_READS: usize = 16;

type ReadSql = fn(&str) -> Option<ruling_source::Statement>;

#[derive(Default)]
pub struct Builder {
    nodes: Vec<Node>,
    pub spots: Spots,
    variables: Variables,
    collections: Collections,
    read_sql: Option<ReadSql>,
    /// The fields whose constants tell kinds of record apart.
    tag_keys: &'static [String],
    statements: statements::Statements,
    /// For a closure's parameter, the node that also takes what a library calls the closure with.
    inlets: FxHashMap<NodeId, NodeId>,
}

/// How a language's collections are told from their elements.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Collections {
    /// Types tell, so a collection is one with its elements, and a map is a collection of pairs.
    #[default]
    Flat,
    /// Nothing else tells, so an element is a field.
    Indexed,
}

/// A function or a closure that is being built.
pub struct OpenFrame {
    first: NodeId,
    parameters: Vec<NodeId>,
    results: Vec<NodeId>,
    /// For each parameter that may be changed: its variable, and its value at each way out.
    outputs: Vec<Option<(VariableId, Vec<NodeId>)>>,
    is_lazy_value: bool,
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
    pub fn new(collections: Collections, read_sql: ReadSql) -> Self {
        Self { collections, read_sql: Some(read_sql), ..Self::default() }
    }

    pub fn next_id(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    pub fn add(&mut self, op: Op, at: Span) -> NodeId {
        let id = self.next_id();
        self.nodes.push(Node { op, kind: Kind::Unknown, may_fail: true, tag: None, at });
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

    pub fn set_tag(&mut self, node: NodeId, tag: Option<Tag>) {
        self.nodes[node.0 as usize].tag = tag;
    }

    pub fn with_tags(self, tag_keys: &'static [String]) -> Self {
        Self { tag_keys, ..self }
    }

    pub fn nothing(&mut self) -> NodeId {
        self.add_unplaced(Op::Constant(None))
    }

    pub fn merge(&mut self, values: Vec<NodeId>) -> NodeId {
        if let [only] = values[..] { only } else { self.add_unplaced(Op::Merge(values.into())) }
    }

    /// A merge to which values are added later, since code that is read later can give them.
    pub fn open_merge(&mut self) -> NodeId {
        self.add_unplaced(Op::Merge(Box::default()))
    }

    pub fn add_to_merge(&mut self, merge: NodeId, value: NodeId) {
        if let Op::Merge(all) = &mut self.nodes[merge.0 as usize].op {
            *all = all.iter().copied().chain([value]).collect();
        }
    }

    /// Makes an object of a value that was only passed on, now that it turns out to be written through other names.
    pub fn make_object(&mut self, passed: NodeId) {
        let op = &mut self.nodes[passed.0 as usize].op;
        if let Op::Pass(inner) = *op {
            *op = Op::Cell(inner, Sharing::Data);
        }
    }

    /// A closure's parameter, for a closure that a library and other code may both call.
    pub fn inlet(&mut self, parameter: NodeId) -> NodeId {
        let inlet = self.add_unplaced(Op::Merge(Box::new([parameter])));
        self.inlets.insert(parameter, inlet);
        inlet
    }

    /// The text of a node, if it is plainly a literal.
    pub fn literal(&self, node: NodeId) -> Option<&str> {
        match &self[self.behind_reads(node)].op {
            Op::Text(text) if text.holes.is_empty() => Some(&text.template),
            _ => None,
        }
    }

    /// The same with `{}` for what is put into it.
    pub fn template(&self, node: NodeId) -> Option<&str> {
        let earlier = |&node: &NodeId| {
            if let Op::Pass(inner) | Op::Returned { value: inner, .. } = self[node].op { Some(inner) } else { None }
        };
        let last = std::iter::successors(Some(self.written_in_place(node)), earlier).take(MAX_READS).last()?;
        if let Op::Text(text) = &self[last].op { Some(&text.template) } else { None }
    }

    /// The literal that a value plainly is.
    pub fn record(&self, node: NodeId) -> Option<&Build> {
        let node = self.behind_reads(node);
        let node = if let Op::Cell(inner, Sharing::Object | Sharing::Data) = self[node].op { inner } else { node };
        if let Op::Build(build) = &self[node].op { Some(build) } else { None }
    }

    /// What a field of a literal was given there. Any other value is itself.
    fn written_in_place(&self, node: NodeId) -> NodeId {
        let Op::Part(whole, field) = self[node].op else { return node };
        let given = self.record(whole).and_then(|build| build.fields.iter().find(|given| given.0.name == field.name));
        given.map_or(node, |given| given.1)
    }

    /// What tells one entry of a store from another: a literal, a list of such, or what gives the key.
    fn key(&self, node: NodeId) -> Option<String> {
        let node = self.behind_reads(self.written_in_place(node));
        let plain = |node| match &self[self.behind_reads(node)].op {
            Op::Text(text) => Some(text.template.to_string()),
            Op::Static(value) => Some(format!("#{}", value.definition)),
            Op::Call(call) => Some(format!("#{}", call.functions().first()?.definition)),
            Op::Part(whole, field) if let Op::Static(value) = self[*whole].op => {
                Some(format!("#{}.{}", value.definition, field.name))
            }
            _ => None,
        };
        let Some(list) = self.record(node) else { return plain(node) };
        let parts: Vec<_> = list.fields.iter().map(|part| plain(part.1).unwrap_or_default()).collect();
        parts.first().is_some_and(|first| !first.is_empty()).then(|| parts.join("/"))
    }

    pub fn mark(&mut self, node: NodeId, marks: impl IntoIterator<Item = Mark>) {
        self.spots.marks.extend(marks.into_iter().map(|mark| Marked { node, steps: Vec::new(), mark }));
    }

    pub fn behind_reads(&self, node: NodeId) -> NodeId {
        let earlier = |&node: &NodeId| if let Op::Pass(inner) = self[node].op { Some(inner) } else { None };
        std::iter::successors(Some(node), earlier).take(MAX_READS).last().unwrap_or(node)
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

    pub fn variant(&mut self, name: Name, at: Span) -> NodeId {
        self.add(Op::Constant(Some(name)), at)
    }

    pub fn open_frame(&mut self, parameters: usize, at: Span) -> OpenFrame {
        let first = self.next_id();
        let nodes = (0..parameters).map(|index| self.add(Op::Parameter { closure: None, index: index as u16 }, at));
        OpenFrame {
            first,
            parameters: nodes.collect(),
            results: Vec::new(),
            outputs: vec![None; parameters],
            is_lazy_value: true,
        }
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
        self.spots.locals = self.variables.into_locals(&self.nodes);
        Body::new(self.nodes, frame, self.spots, self.collections == Collections::Indexed)
    }

    fn close(
        &mut self,
        OpenFrame { first, parameters, results, outputs, is_lazy_value }: OpenFrame,
        at: Span,
    ) -> Frame {
        let outputs = outputs.into_iter().map(|output| Some(self.add(Op::Merge(output?.1.into()), at))).collect();
        Frame { first, parameters, outputs, is_lazy_value, result: self.add(Op::Merge(results.into()), at) }
    }
}
