//! Where a value comes from: one step backward.

use super::{Exit, Goal, Hop, Path, Point, Question, Search, State};
use crate::body::{Body, Build, Call, Instance, LocalId, NodeId, Op, Step, Style};
use crate::program::DefId;
use crate::types::{Callee, Field, Passing, Ty};

impl Search<'_> {
    pub(super) fn value(&mut self, at: Point) {
        let (body, State { mut path, goal, .. }) = (self.program.body(at.within), self.state());
        match body.nodes[at.node].ty.bounded() {
            Ty::Scalar if self.query.text_only || goal != Goal::Target => return,
            Ty::Text | Ty::Tuple(_) | Ty::Own(..) if goal == Goal::Code && path == Path::default() => return,
            // Text has no parts: whatever was asked for has been parsed from it.
            Ty::Text => path = Path::default(),
            // A generic container also holds values of other types.
            Ty::Own(def, _) if self.asks_of_other_type(path, *def) => return,
            _ => {}
        }
        match &body.nodes[at.node].op {
            Op::Constant | Op::Bind(..) | Op::Assign { .. } => {}
            Op::Text(text) if let Goal::Address(frame) = goal => self.address(at, frame, &text.template, &text.holes),
            Op::Text(text) => self.values(at, &text.holes, Path::default()),
            Op::Parameter(index) => self.parameter(at, *index, path),
            Op::ClosureParameter { closure, index } => match self.entry_for(Some(*closure)) {
                Some(entry) => self.leave(entry, Exit::Argument(*index)),
                None => {
                    let path = self.paths.prepend(Step::Argument(*index as u16), path);
                    self.ask(Question::Stores(at.to(*closure), Passing::Connected), path, None);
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
                if let Step::Field(field) = step
                    && !self.program.is_of_twins(*field)
                {
                    self.ask_anywhere(Question::Written(*field), path, hop);
                }
                let path = self.paths.prepend(*step, path);
                self.ask(Question::Value(at.to(*base)), path, hop);
            }
            Op::Merge(_) if let Some(arm) = self.chosen_arm(at, &body) => self.values(at, &[arm], path),
            Op::Merge(all) => self.values(at, all, path),
            Op::Concatenate(first, last) if goal.is_address() => self.joined_address(at, &body, *first, *last),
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

    fn asks_of_other_type(&self, path: Path, def: DefId) -> bool {
        matches!(self.paths.split(path), Some((Step::Field(field), _)) if field.shape.def != def)
            && self.program.associated_type(def, "Target").is_none()
    }

    pub(super) fn values(&mut self, at: Point, nodes: &[NodeId], path: Path) {
        nodes.iter().for_each(|&node| self.ask(Question::Value(at.to(node)), path, None));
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
        // An application's state has far fewer literals than journeys. A small record is worth following.
        let function = at.within.def;
        let is_record =
            matches!(self.paths.split(path), Some((Step::Field(field), _)) if self.is_small_struct(field.shape.def));
        let is_receiver = index == 0 && self.program.signature(function).has_receiver();
        if (!is_record || is_receiver || self.callers(function).is_empty()) && self.any_literal(path) {
            return;
        }
        for caller in self.callers(function).iter() {
            if let Some(&argument) =
                self.program.body(caller.within).call(caller.node).and_then(|call| call.arguments.get(index))
            {
                self.ask_anywhere(Question::Value(caller.to(argument)), path, Some(Hop::Passes(*caller, function)));
            }
        }
    }

    fn is_small_struct(&self, def: DefId) -> bool {
        self.program.shape(def, None).is_some() && self.program.defs[def].item.members.len() <= 4
    }

    /// Asks for a field in every literal of its type, and tells whether that is the only way that it gets a value.
    pub(super) fn any_literal(&mut self, path: Path) -> bool {
        let Some((Step::Field(field), rest)) = self.paths.split(path) else { return false };
        self.ask_anywhere(Question::Built(field), rest, None);
        if self.program.is_of_twins(field) {
            self.ask_anywhere(Question::Written(field), rest, None);
        }
        // An address that is parsed at run time is no literal.
        let is_parsed = |attribute: &str| attribute.contains("Deserialize") && !self.state().goal.is_address();
        !self.program.defs[field.shape.def]
            .attributes()
            .any(|attribute| is_parsed(attribute) || attribute.contains("Builder"))
    }

    fn literal(&mut self, at: Point, build: &Build, path: Path) {
        let (wanted, rest) = self.paths.split(path).unzip();
        let is_wanted = |field: Field| match wanted {
            Some(Step::Field(wanted)) => field == wanted,
            Some(Step::Index(index)) => field.index == index,
            Some(named @ Step::Named(_)) => self.program.with_field(field, |field| Step::named(&field.name) == named),
            Some(Step::Argument(_)) | None => true,
        };
        // A record that holds an address among other things is not itself one.
        if self.state().goal.is_address() && wanted.is_none() && build.fields.len() > 1 {
            return;
        }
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
            Callee::Foreign(chain) if !call.has_receiver() => {
                return self.foreign_function(at, body, call, &chain.names(), path);
            }
            Callee::Foreign(_) => return self.foreign_method(at, body, call, path),
            Callee::Own(instances, _) => instances,
        };
        if instances.iter().all(|instance| self.program.defs[instance.def].item.body.is_none()) {
            return self.opaque(at, call, call.without_receiver(), path);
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
}

/// The closure that a local holds, and its result.
fn local_closure(body: &Body, function: NodeId) -> Option<(NodeId, NodeId)> {
    let Op::Read(local) = body.nodes[function].op else { return None };
    let &[closure] = body.locals[local].values.as_slice() else { return None };
    if let Op::Closure { result, .. } = body.nodes[closure].op { Some((closure, result)) } else { None }
}
