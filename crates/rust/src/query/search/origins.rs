//! Where a value comes from: one step backward.

use super::{Exit, Goal, Hop, Path, Point, Question, Search, State};
use crate::body::{Body, Build, Call, Instance, LocalId, NodeId, Op, Step, Style, Text};
use crate::types::{Callee, Field, Method, Passing, Ty, makes_pair, makes_shared, passes_argument};

impl Search<'_> {
    pub(super) fn value(&mut self, at: Point) {
        let (body, State { mut path, goal, .. }) = (self.program.body(at.within), self.state());
        match body.nodes[at.node].ty.bounded() {
            Ty::Scalar if self.query.text_only || goal != Goal::Target => return,
            Ty::Text | Ty::Tuple(_) | Ty::Own(..) if goal == Goal::Code && path == Path::default() => return,
            // Text has no parts: whatever was asked for has been parsed from it.
            Ty::Text => path = Path::default(),
            _ => {}
        }
        match &body.nodes[at.node].op {
            Op::Constant | Op::Bind(..) | Op::Assign { .. } => {}
            Op::Text(text) => self.text(at, text),
            Op::Parameter(index) => self.parameter(at, *index, path),
            Op::ClosureParameter { closure, index } => match self.entry_for(Some(*closure)) {
                Some(entry) => self.leave(entry, Exit::Argument(*index)),
                None => {
                    let path = self.paths.prepend(Step::Argument(*index as u16), path);
                    self.ask(Question::Stores(at.to(*closure), Passing::Shared), path, None);
                }
            },
            Op::Closure { .. } if goal == Goal::Code => {
                let state =
                    State { question: Question::Runs(at), path: Path::default(), goal: Goal::Target, ..self.state() };
                self.follow(state, Some(Hop::Closure(at)));
            }
            // A function stands for what it gives, as a future or a signal does.
            Op::Closure { result: inner, .. } | Op::Borrow(inner) => self.values(at, &[*inner], path),
            Op::Read(local) => self.local(at, &body, *local, path),
            Op::Static(def) => {
                for value in self.open_callees(&[Instance::of(*def)]) {
                    self.ask_anywhere(Question::Value(self.result_of(value)), path, Some(Hop::ReadsStatic(at, *def)));
                }
                self.ask_anywhere(Question::WrittenToStatic(*def), path, Some(Hop::ReadsStatic(at, *def)));
            }
            Op::Part(base, step) => {
                let hop = if let Step::Field(field) = step { Some(Hop::Reads(at, *field)) } else { None };
                if let Step::Field(field) = step {
                    self.ask_anywhere(Question::Written(*field), path, hop);
                }
                let path = self.paths.prepend(*step, path);
                self.ask(Question::Value(at.to(*base)), path, hop);
            }
            Op::Merge(all) => self.values(at, all, path),
            Op::Concatenate(_, last) if goal == Goal::Address && !starts_query(&body, *last) => {
                self.values(at, &[*last], path)
            }
            Op::Concatenate(first, last) => self.values(at, &[*first, *last], path),
            Op::Tuple(parts) => match self.paths.split(path) {
                Some((Step::Index(index), rest)) => {
                    self.values(at, parts.get(index as usize..=index as usize).unwrap_or_default(), rest)
                }
                _ => self.values(at, parts, path),
            },
            Op::Build(build) => self.literal(at, build, path),
            Op::Call(call) => self.call(at, &body, call, path),
            Op::Invoke(function, arguments) => match local_closure(&body, *function) {
                Some((closure, result)) => self.enter(at, Question::Value(at.to(result)), path, Some(closure), None),
                None => self.values(at, &[&[*function], arguments.as_slice()].concat(), path),
            },
        }
    }

    pub(super) fn values(&mut self, at: Point, nodes: &[NodeId], path: Path) {
        nodes.iter().for_each(|&node| self.ask(Question::Value(at.to(node)), path, None));
    }

    fn text(&mut self, at: Point, text: &Text) {
        if self.state().goal != Goal::Address {
            return self.values(at, &text.holes, Path::default());
        }
        // How an address ends decides what it is.
        let address = text.template.split('?').next().unwrap_or_default().trim_end_matches('/');
        let def = &self.program.defs[at.within.def];
        let file = &self.program.files[def.name_span().file as usize].source.path;
        if address.ends_with("{}") {
            self.values(
                at,
                text.holes.get(address.matches("{}").count() - 1..).and_then(|rest| rest.get(..1)).unwrap_or_default(),
                Path::default(),
            );
        } else if self.query.targets.is_endpoint(address, [def.whole_text(), file]) {
            self.hit = Some(Hop::Address(at));
        }
    }

    fn local(&mut self, at: Point, body: &Body, id: LocalId, path: Path) {
        let local = &body.locals[id];
        for &value in &local.values {
            let hop = (!matches!(body.nodes[value].op, Op::Parameter(_))).then_some(Hop::Binds(at, id));
            self.ask(Question::Value(at.to(value)), path, hop);
        }
        for other in body.uses_before(id, at.node) {
            self.ask(Question::Stores(at.to(other), local.passing), path, None);
        }
    }

    fn parameter(&mut self, at: Point, index: usize, path: Path) {
        if let Some(entry) = self.entry_for(None) {
            return self.leave(entry, Exit::Argument(index));
        }
        // A type has far fewer literals than its values have journeys.
        if self.any_literal(path) {
            return;
        }
        for caller in self.callers(at.within.def).iter() {
            if let Some(&argument) =
                self.program.body(caller.within).call(caller.node).and_then(|call| call.arguments.get(index))
            {
                self.ask_anywhere(
                    Question::Value(caller.to(argument)),
                    path,
                    Some(Hop::Passes(*caller, at.within.def)),
                );
            }
        }
    }

    /// Asks for a field in every literal of its type, and tells whether that is the only way that it gets a value.
    fn any_literal(&mut self, path: Path) -> bool {
        let Some((Step::Field(field), rest)) = self.paths.split(path) else { return false };
        self.ask_anywhere(Question::Built(field), rest, None);
        !self.program.defs[field.shape.def]
            .attributes()
            .any(|attribute| attribute.contains("Deserialize") || attribute.contains("Builder"))
    }

    fn literal(&mut self, at: Point, build: &Build, path: Path) {
        let (wanted, rest) = self.paths.split(path).unzip();
        let is_wanted = |field: Field| match wanted {
            Some(Step::Field(wanted)) => field == wanted,
            Some(Step::Index(index)) => field.index == index,
            Some(named @ Step::Named(_)) => self.program.with_field(field, |field| Step::named(&field.name) == named),
            Some(Step::Argument(_)) | None => true,
        };
        let given: Vec<_> = build.fields.iter().filter(|field| is_wanted(field.0)).collect();
        for &&(field, value) in &given {
            self.ask(Question::Value(at.to(value)), rest.unwrap_or_default(), Some(Hop::Builds(at, field)));
        }
        if given.is_empty() || wanted.is_none() {
            self.values(at, build.rest.as_slice(), path);
        }
    }

    fn call(&mut self, at: Point, body: &Body, call: &Call, path: Path) {
        if self.state().goal == Goal::Target && self.ends_at_call(at, body, call) {
            return;
        }
        let instances = match &call.callee {
            Callee::Foreign(chain) if call.style == Style::Function => {
                return self.foreign_function(at, call, &chain.names(), path);
            }
            Callee::Foreign(_) => return self.foreign_method(at, body, call, path),
            Callee::Own(instances, _) => instances,
        };
        if instances.iter().all(|instance| self.program.defs[instance.def].item.body.is_none()) {
            return self.opaque(at, call.without_receiver(), path);
        }
        for callee in self.open_callees(instances) {
            let question = match call.style {
                Style::Formatting if self.program.body(callee).parameters < 2 => continue,
                Style::Formatting => Question::Stores(Point { within: callee, node: NodeId(1) }, Passing::Borrowed),
                _ => Question::Value(self.result_of(callee)),
            };
            self.enter(at, question, path, None, Some(Hop::Returns(at, callee.def)));
        }
    }

    fn foreign_function(&mut self, at: Point, call: &Call, names: &[smol_str::SmolStr], mut path: Path) {
        if makes_pair(&call.name) {
            if let Some((Step::Index(_), rest)) = self.paths.split(path) {
                path = rest;
            }
            for end in [0, 1] {
                let path = self.paths.prepend(Step::Index(end), path);
                self.ask(Question::Stores(at, Passing::Shared), path, None);
            }
        } else if makes_shared(names) {
            self.ask(Question::Stores(at, Passing::Shared), path, None);
        }
        if call.name.ends_with("context") {
            self.any_literal(path);
        }
        let reads_outside = names.iter().any(|name| matches!(name.as_str(), "fs" | "env" | "File" | "Command"));
        if passes_argument(names) || makes_shared(names) || matches!(call.name.as_str(), "new" | "default") {
            self.values(at, &call.arguments, path);
        } else if !reads_outside {
            self.opaque(at, &call.arguments, path);
        }
    }

    fn foreign_method(&mut self, at: Point, body: &Body, call: &Call, path: Path) {
        let (receiver, others) = call.arguments.split_at(1);
        let is_address = self.state().goal == Goal::Address;
        let takes_closure = others.iter().any(|&other| matches!(body.nodes[other].op, Op::Closure { .. }));
        match (call.known_method(), self.paths.split(path)) {
            // Any sender may have sent it.
            (Some(Method::Element), _) if call.name.contains("recv") && self.any_literal(path) => {}
            (Some(Method::Enumerate), Some((Step::Index(_), rest))) => self.values(at, receiver, rest),
            (Some(Method::Zip), Some((Step::Index(index), rest))) => {
                self.values(at, if index == 0 { receiver } else { others }, rest)
            }
            (Some(Method::Iterate), Some((Step::Index(_), rest)))
                if matches!(body.nodes[receiver[0]].ty, Ty::Map(_)) =>
            {
                self.values(at, receiver, rest)
            }
            (Some(Method::Map | Method::FlatMap | Method::Reduce), _) if takes_closure => self.values(at, others, path),
            (Some(Method::Join), _) if is_address => {
                let is_list = matches!(body.nodes[receiver[0]].ty, Ty::Many(_));
                self.values(at, if call.name == "join" && !is_list { others } else { receiver }, path);
            }
            (Some(Method::Join), _) => {
                self.values(at, &[receiver, others.last().map_or(&[], std::slice::from_ref)].concat(), path)
            }
            (Some(Method::Or | Method::OrInsert | Method::Map | Method::FlatMap | Method::Reduce | Method::Zip), _) => {
                self.values(at, &call.arguments, path);
            }
            (Some(Method::Convert), _) if !call.name.ends_with("collect") => {
                self.any_literal(path);
                self.values(at, receiver, if call.name == "json" { Path::default() } else { path });
            }
            (Some(_), _) => self.values(at, receiver, path),
            // What a request or a query is given is not what it answers.
            (None, _) if matches!(call.name.as_str(), "body" | "header" | "form" | "query" | "bind") => {
                self.opaque(at, receiver, path)
            }
            (None, _) => self.opaque(at, &call.arguments, path),
        }
    }

    /// A call that cannot be looked into may give anything that it is given.
    fn opaque(&mut self, at: Point, inputs: &[NodeId], path: Path) {
        if self.state().goal != Goal::Code && !self.any_literal(path) {
            self.values(at, inputs, path);
        }
    }
}

/// The closure that a local holds, and its result.
fn local_closure(body: &Body, function: NodeId) -> Option<(NodeId, NodeId)> {
    let Op::Read(local) = body.nodes[function].op else { return None };
    let &[closure] = body.locals[local].values.as_slice() else { return None };
    if let Op::Closure { result, .. } = body.nodes[closure].op { Some((closure, result)) } else { None }
}

fn starts_query(body: &Body, node: NodeId) -> bool {
    matches!(&body.nodes[node].op, Op::Text(text) if text.template.starts_with('?'))
}
