//! Where a value comes from: one step backward.

use ruling_ir::{
    Access, Body, Build, Call, Effect, Field, Frame, FunctionId, Kind, Meeting, NodeId, Op, Sharing, Showing, Shown,
    Side, TypeId, Used, View, Write,
};

use super::Search;
use super::entries::{Exit, Resume};
use super::handles::{is_handed_back, is_loan};
use super::locations::Found;
use super::paths::{Goal, Maker, Path, Step};
use super::state::{Door, HandleKind, Question, Writers};
use super::trace::{Hit, Hop};
use crate::facts::Point;
use crate::targets::Role;

const ERROR: Step = Step::Side(Side::Error);
const SUCCESS: Step = Step::Side(Side::Success);
const FEW_FIELDS: usize = 16;

impl Search<'_, '_, '_> {
    pub(super) fn origin(&mut self, at: Point) {
        let (body, path) = (self.facts.body(at.body), self.state().path);
        let (node, first) = (&body[at.node], self.paths.split(path));
        if let Some(shown) = self.view_of(node.kind, path) {
            return self.shown(at, shown);
        }
        if let Some((from, to)) = self.mismatch(node.kind, path) {
            for &adapter in self.facts.front.adapters(from, to).iter() {
                let door = Question::Door(self.facts.id(adapter), Door::Result);
                self.enter(door, path, Resume::Implicit(at, None), Some(Hop::Returns(at, adapter)));
            }
            return;
        }
        match &node.op {
            Op::Constant(_) => self.turn_inside(at, path),
            Op::Text(text) => match self.goal() {
                Goal::Address(around) => self.address(at, around, text),
                Goal::Value(_) if !matches!(first, Some((Step::Side(_), _))) => self.each(at, &text.holes, Path::WHOLE),
                _ => {}
            },
            Op::Parameter { closure: None, index } => self.parameter(at, node.kind, *index),
            Op::Parameter { closure: Some(closure), index } => match self.entry_for(Some(*closure)) {
                Some(entry) => self.leave(entry, Exit::Argument(*index)),
                None => self.follow_handle(at.to(*closure), Path::WHOLE, HandleKind::Closure(*index, None), path, None),
            },
            Op::Content(loan) if is_loan(&body, *loan) => {
                self.value(at.to(*loan), path, None);
                self.turn(at.to(*loan), &body, Sharing::Borrowed);
            }
            Op::Pass(inner) | Op::Copy(inner) | Op::Open(inner) | Op::Content(inner) | Op::Publish(_, inner) => {
                self.value(at.to(*inner), path, None);
            }
            Op::Merge(all) if all.is_empty() => self.turn_inside(at, path),
            Op::Merge(all) => self.each(at, all, path),
            Op::Choice(choice) => self.value(at.to(self.chosen_arm(&body, choice)), path, None),
            Op::Blend(all) => self.blend(at, &body, all.iter().copied()),
            Op::Convert(inner) => self.converted(at.to(*inner), body[*inner].kind, None),
            Op::Show(inner, view) => self.show(at.to(*inner), *view),
            Op::Part(_, field) if !self.may_be_in(*field, path) => {}
            Op::Part(base, field) => {
                self.part(at.to(*base), *field, path, field.holder.map(|_| Hop::Reads(at, *field)))
            }
            Op::Build(build) => self.literal(at, node.kind, build),
            Op::Write(write) => self.written(at, write),
            Op::Wrap(side, inner) => self.wrapped(at.to(*inner), *side),
            Op::Unwrap(side, inner) => {
                let is_kept = *side == Side::Error || matches!(first, Some((ERROR, _)));
                let path = if is_kept { self.paths.prepend(Step::Side(*side), path) } else { path };
                self.value(at.to(*inner), path, None);
            }
            Op::Cell(inner, sharing) => {
                if *sharing != Sharing::Borrowed || self.is_near_sought_place(at) {
                    self.locate(Found::Cell(at));
                }
                self.value(at.to(*inner), path, None);
                // A loan is the only name of its place, so only the lender does not see its writes in their order.
                if *sharing != Sharing::Borrowed {
                    self.turn(at, &body, *sharing);
                }
            }
            Op::Any(inner) => {
                if !self.ask_any_of_type(node.kind, Writers::WritesAndLiterals) || self.is_parsed(path) {
                    self.value(at.to(*inner), path, None);
                }
            }
            Op::Static(value) if self.roles.of_function(*value) == Role::Gate => {}
            Op::Static(value) => {
                let door = Question::Door(self.facts.id(*value), Door::Result);
                self.ask_anywhere(door, path, Some(Hop::ReadsStatic(at, *value)));
            }
            Op::Receive(store) => {
                for from in self.partners(Used::Published(*store), node.kind) {
                    self.ask_anywhere(Question::Origin(from), path, Some(Hop::Publishes(from)));
                }
            }
            Op::Closure(frame) => self.closure(at, frame),
            Op::Invoke(invoke) => self.invoked(at, &body, invoke.function, Step::Result(Some(at))),
            Op::Call(call) => self.call(at, &body, call),
            Op::After { call, index }
                if matches!(first, Some((Step::Side(_), _))) && is_infallible(&body, *call, *index) => {}
            Op::After { call, index } => self.after(at, &body, *call, *index),
            Op::Returned { call, value } => {
                if !body.call(*call).is_some_and(|inner| self.ends_at(at.to(*call), inner)) {
                    self.value(at.to(*value), path, None);
                    self.under_unseen_layer(at, &body, *value);
                }
            }
            Op::Request(request) if self.seeks_target(path) => self.request(at, &body, request),
            Op::Reply(inner) if self.seeks_target(path) => {
                let path = self.paths.whole(Goal::Reply);
                self.value(at.to(*inner), path, None);
            }
            Op::Request(_) | Op::Reply(_) => {}
        }
    }

    pub(super) fn value(&mut self, at: Point, path: Path, hop: Option<Hop>) {
        self.ask(Question::Origin(at), path, hop);
    }

    fn each(&mut self, at: Point, nodes: &[NodeId], path: Path) {
        nodes.iter().for_each(|&node| self.value(at.to(node), path, None));
    }

    /// What is left to ask of a value of this kind. `None` if it cannot hold what is sought.
    pub(super) fn narrowed(&mut self, kind: Kind, path: Path) -> Option<Path> {
        let goal = self.paths.goal(path);
        match (kind, self.paths.split(path)) {
            (_, Some((Step::Side(_), _))) if matches!(goal, Goal::Address(_)) => None,
            // A kind looks through wrappers, and so says nothing of an error or of what a signal gives.
            (Kind::Unknown | Kind::Function, _)
            | (_, Some((Step::Side(_) | Step::Result(_) | Step::Output(..), _))) => Some(path),
            (Kind::Scalar | Kind::Text, _) => match goal {
                Goal::Location(_) => Some(path).filter(|&path| self.paths.depth(path) == 0),
                Goal::Code(_) | Goal::Reply | Goal::Made(Maker::Target) => None,
                _ if kind == Kind::Scalar && (self.query.text_only || !goal.is_value()) => None,
                // It has no parts: whatever was asked for has been parsed from it.
                Goal::Value(_) | Goal::Made(Maker::TargetOrLibrary) => Some(Path::WHOLE),
                Goal::Address(_) => Some(self.paths.whole(goal)),
            },
            (Kind::Record(ty), _) if self.query.text_only && goal.is_value() && self.is_all_numbers(ty) => None,
            (Kind::Record(ty), Some((Step::Field(field), rest))) => match field.holder {
                // A generic container also holds values of other types.
                Some(holder) => {
                    (holder.ty == ty || !self.facts.front.adapters(ty, holder.ty).is_empty()).then_some(path)
                }
                None if field.is_position() => Some(path),
                None => {
                    let typed = self.facts.record(ty).fields().find(|own| own.name == field.name);
                    Some(typed.map_or(path, |typed| self.paths.prepend(Step::Field(typed), rest)))
                }
            },
            (Kind::Record(_), first) => (first.is_some() || !matches!(goal, Goal::Code(_))).then_some(path),
        }
    }

    /// The two types, if a record is asked for a field of another.
    pub(super) fn mismatch(&self, kind: Kind, path: Path) -> Option<(TypeId, TypeId)> {
        let (Kind::Record(ty), Some(Step::Field(field))) = (kind, self.paths.first(path)) else { return None };
        Some((ty, field.holder?.ty)).filter(|(had, wanted)| had != wanted)
    }

    fn is_all_numbers(&mut self, ty: TypeId) -> bool {
        self.facts.record(ty).contents.values().all(|contents| !contents.text)
    }

    /// What a view leaves of a record, if it leaves anything out.
    pub(super) fn view_of(&mut self, kind: Kind, path: Path) -> Option<Shown> {
        let (Kind::Record(ty), Goal::Value(view), 0) = (kind, self.paths.goal(path), self.paths.depth(path)) else {
            return None;
        };
        let record = self.facts.record(ty);
        let (is_state, is_large) = (self.query.text_only && record.is_widespread, record.contents.len() > FEW_FIELDS);
        // An application's state is passed to many a function that takes text, and is not that text.
        let view = view.or(is_state.then_some(View::Library))?;
        match self.facts.front.shown(ty, view) {
            Shown::Everything if is_state && is_large && view == View::Library => {
                match self.facts.front.shown(ty, View::Display) {
                    Shown::Everything => Some(Shown::Fields(Vec::new())),
                    displayed => Some(displayed),
                }
            }
            Shown::Everything => None,
            shown => Some(shown),
        }
    }

    fn shown(&mut self, at: Point, shown: Shown) {
        match shown {
            Shown::Everything => {}
            Shown::By(functions) => functions.into_iter().for_each(|function| self.shown_by(at, None, function)),
            Shown::Fields(fields) => {
                for (field, showing) in fields {
                    match showing {
                        Showing::By(function) => self.shown_by(at, Some(field), function),
                        Showing::As(view) => {
                            let path = self.paths.whole(Goal::Value(Some(view)));
                            self.part(at, field, path, None);
                        }
                    }
                }
            }
        }
    }

    fn shown_by(&mut self, at: Point, field: Option<Field>, function: FunctionId) {
        // What it gives goes to a library too.
        let (callee, given) = (self.facts.id(function), self.paths.whole(Goal::Value(Some(View::Library))));
        for door in [Door::Result, Door::Output(1)] {
            self.enter(
                Question::Door(callee, door),
                given,
                Resume::Implicit(at, field),
                Some(Hop::Shows(at, function)),
            );
        }
    }

    fn show(&mut self, inner: Point, view: View) {
        let path = self.state().path;
        match self.goal() {
            Goal::Value(_) if self.seeks_target(path) => {
                let shown = self.paths.whole(Goal::Value(Some(view)));
                self.value(inner, shown, None);
                if view == View::Debug {
                    let error = self.paths.prepend(ERROR, shown);
                    self.value(inner, error, None);
                }
            }
            Goal::Address(_) if view == View::Display => self.value(inner, path, None),
            _ => {}
        }
    }

    fn blend(&mut self, at: Point, body: &Body, inputs: impl Iterator<Item = NodeId>) {
        let path = self.state().path;
        self.turn_inside(at, path);
        match self.goal() {
            Goal::Value(_) | Goal::Made(_) => {
                inputs.for_each(|input| self.converted(at.to(input), body[input].kind, Some(View::Library)))
            }
            Goal::Reply | Goal::Location(_) => inputs.take(1).for_each(|input| self.value(at.to(input), path, None)),
            Goal::Address(_) | Goal::Code(_) => {}
        }
        if let Some((field, rest)) = self.paths.typed_field(path) {
            self.defaults(field, rest);
        }
    }

    /// Asks of an input that may be the value itself, or may have been made into it.
    fn converted(&mut self, input: Point, kind: Kind, view: Option<View>) {
        let path = self.state().path;
        let first = self.paths.first(path);
        if first.is_some() || view.is_none() || matches!(self.goal(), Goal::Made(_)) {
            self.value(input, path, None);
        }
        if self.goal() == Goal::Made(Maker::TargetOrLibrary)
            && self.seeks_target(path)
            && !matches!(kind, Kind::Record(_))
        {
            let whole = self.paths.whole(Goal::Value(view));
            return self.value(input, whole, None);
        }
        if !matches!(self.goal(), Goal::Value(_)) || !self.seeks_target(path) {
            return;
        }
        let is_made_from_whole = match self.paths.typed_field(path) {
            Some((field @ Field { holder: Some(holder), .. }, rest)) if kind != Kind::Record(holder.ty) => {
                let (record, inside) =
                    (self.facts.record(holder.ty).clone(), self.paths.prepend(Step::Field(field), rest));
                for &conversion in &record.conversions {
                    let door = Question::Door(self.facts.id(conversion), Door::Result);
                    self.enter(door, inside, Resume::Implicit(input, None), Some(Hop::Returns(input, conversion)));
                }
                record.is_parsed && (view.is_some() || !matches!(kind, Kind::Record(_)))
            }
            Some(_) => false,
            None => first.is_some() || view.is_some(),
        };
        if is_made_from_whole {
            let whole = self.paths.whole(Goal::Value(view));
            self.value(input, whole, None);
        }
    }

    fn wrapped(&mut self, inner: Point, side: Side) {
        let path = self.state().path;
        match (side, self.paths.split(path)) {
            (Side::Error, Some((ERROR, rest))) => self.value(inner, rest, None),
            (Side::Error, _) | (Side::Success, Some((ERROR, _))) => {}
            (Side::Success, Some((SUCCESS, rest))) => {
                [path, rest].into_iter().for_each(|path| self.value(inner, path, None))
            }
            (Side::Success, _) => self.value(inner, path, None),
        }
    }

    /// A library wraps what it gives in layers that no row spells out, such as an optional value.
    fn under_unseen_layer(&mut self, at: Point, body: &Body, given: NodeId) {
        let Some((SUCCESS, rest)) = self.paths.split(self.state().path) else { return };
        let all = if let Op::Merge(all) = &body[given].op { &all[..] } else { &[given] };
        for &one in all.iter().filter(|&&one| !matches!(body[one].op, Op::Wrap(..))) {
            self.value(at.to(one), rest, None);
        }
    }

    /// What to ask of the value in a field, when this path is asked of its holder. Also says whether the path may mean
    /// something else in the holder.
    pub(super) fn inside(&self, path: Path, field: Field) -> (Option<Path>, bool) {
        let Some((Step::Field(wanted), rest)) = self.paths.split(path) else {
            let is_screened = field.holder.is_some() && matches!(self.paths.goal(path), Goal::Made(_));
            return ((!is_screened).then_some(path), true);
        };
        match wanted.meets(field) {
            Meeting::Same => (Some(rest), false),
            Meeting::Apart => (None, true),
            Meeting::Askew if wanted.is_position() => (self.inside(rest, field).0, true),
            Meeting::Askew => (Some(path), true),
        }
    }

    fn literal(&mut self, at: Point, kind: Kind, build: &Build) {
        let path = self.state().path;
        // A record that holds an address among other things is not itself one.
        if self.paths.depth(path) == 0 && !self.goal().is_value() && build.fields.len() > 1 {
            return;
        }
        let mut may_be_in_rest = true;
        for &(field, value) in &build.fields {
            let (inside, may_be_elsewhere) = self.inside(path, field);
            inside.into_iter().for_each(|inside| self.value(at.to(value), inside, None));
            may_be_in_rest &= may_be_elsewhere;
        }
        self.turn_at_field(at, path);
        if let Some(rest) = build.rest.filter(|_| may_be_in_rest) {
            let ty = if let Kind::Record(ty) = kind { Some(ty) } else { None };
            self.all_but(at.to(rest), ty, &build.fields.iter().map(|given| given.0).collect::<Vec<_>>());
        }
    }

    fn written(&mut self, at: Point, write: &Write) {
        let path = self.state().path;
        let Some(field) = write.field else {
            let seeks_place = matches!(self.goal(), Goal::Location(_)) && self.paths.depth(path) == 0;
            if write.keeps_old || seeks_place {
                self.value(at.to(write.place), path, None);
            }
            return self.value(at.to(write.value), path, None);
        };
        let (inside, may_be_elsewhere) = self.inside(path, field);
        if let Some(inside) = inside.filter(|_| self.paths.depth(path) > 0 || self.goal().is_value()) {
            self.value(at.to(write.value), inside, (!field.is_position()).then_some(Hop::Stores(at, field)));
        }
        if may_be_elsewhere {
            // Each field would be a search of its own, which a mere change inside one of many is not worth.
            let ty = field.holder.map(|holder| holder.ty).filter(|&ty| {
                self.facts.record(ty).contents.len() <= FEW_FIELDS || !is_handed_back(&self.facts.body(at.body), write)
            });
            self.all_but(at.to(write.place), ty, &[field]);
        } else {
            self.turn_at_field(at, path);
        }
    }

    /// Asks the current question of a value whose `replaced` fields no longer count.
    fn all_but(&mut self, at: Point, ty: Option<TypeId>, replaced: &[Field]) {
        let path = self.state().path;
        match ty.filter(|_| self.paths.depth(path) == 0 && matches!(self.goal(), Goal::Value(_))) {
            Some(ty) => {
                let mut kept = self.fields_of(ty);
                kept.retain(|field| !replaced.contains(field));
                kept.into_iter().for_each(|field| self.part(at, field, path, None));
            }
            None => self.value(at, path, None),
        }
    }

    fn closure(&mut self, at: Point, frame: &Frame) {
        let path = self.state().path;
        let (inner, site, rest) = match (self.paths.split(path), self.goal()) {
            (None, Goal::Code(setting)) => {
                return self.ask(Question::Runs(at.body, Some(at.node), setting), Path::WHOLE, Some(Hop::Closure(at)));
            }
            (None, Goal::Location(_)) => return self.locate(Found::Closure(at)),
            (Some((Step::Result(site), rest)), _) => (Some(frame.result), site, rest),
            (Some((Step::Output(index, site), rest)), _) => {
                (frame.outputs.get(usize::from(index)).copied().flatten(), site, rest)
            }
            // A function stands for what it gives, as a future or a signal does.
            _ => (Some(frame.result), None, path),
        };
        if let Some(inner) = inner {
            self.enter(Question::Origin(at.to(inner)), rest, Resume::Closure { closure: at, site }, None);
        }
    }

    fn invoked(&mut self, at: Point, body: &Body, function: NodeId, step: Step) {
        let path = self.state().path;
        let inside = self.paths.prepend(step, path);
        match (body[function].kind, step) {
            (Kind::Function | Kind::Unknown, _) => self.value(at.to(function), inside, None),
            // A signal is read by calling it.
            (_, Step::Result(_)) => self.value(at.to(function), path, None),
            _ => {}
        }
    }

    /// Whether a target would answer this path. Its own error is not what it gives.
    pub(super) fn seeks_target(&self, path: Path) -> bool {
        self.paths.goal(path).is_value() && !matches!(self.paths.first(path), Some(Step::Side(_)))
    }

    pub(super) fn is_plain(&mut self, body: &Body, call: NodeId) -> bool {
        body.call(call).is_none_or(|call| self.roles.of_call(call) == Role::Plain)
    }

    /// Whether a call is a gate or a target to the current question.
    pub(super) fn ends_at(&mut self, at: Point, call: &Call) -> bool {
        match self.roles.of_call(call) {
            Role::Gate => self.goal().is_value(),
            Role::Target if self.seeks_target(self.state().path) => {
                self.graph.hit(self.current, Hit::Call(at));
                true
            }
            Role::Target | Role::Plain => false,
        }
    }

    fn call(&mut self, at: Point, body: &Body, call: &Call) {
        match call.effect {
            _ if self.ends_at(at, call) => {}
            Effect::Row => {}
            Effect::Body => self.enter_callees(at, call, Door::Result),
            Effect::Unknown => {
                let inputs = call.arguments.iter().filter(|one| one.access != Access::Calls).map(|one| one.value);
                self.blend(at, body, inputs.clone());
                self.quoted_by_error(at, body, call);
                self.locate(Found::Outside);
                // A library may hand back what it was given long ago, as a framework does with an application's state.
                let holder = self.paths.typed_field(self.state().path).and_then(|(field, _)| field.holder);
                if holder
                    .is_some_and(|holder| !inputs.into_iter().any(|input| body[input].kind == Kind::Record(holder.ty)))
                {
                    self.ask_any_of_type(Kind::Unknown, Writers::WritesAndLiterals);
                }
            }
        }
    }

    /// A library's error may quote the text that it was given. That counts until the error is returned: nearly every
    /// function returns some library's errors, and so would give all that it has ever passed to one.
    fn quoted_by_error(&mut self, at: Point, body: &Body, call: &Call) {
        match self.paths.split(self.state().path) {
            Some((SUCCESS, rest)) => self.value(at, rest, None),
            Some((ERROR, rest)) if self.entry_for(None).is_none() => {
                let given = call.without_receiver().iter().map(|argument| argument.value);
                let texts = given.filter(|&one| matches!(body[one].kind, Kind::Text | Kind::Unknown));
                texts.for_each(|text| self.value(at.to(text), rest, None));
            }
            _ => {}
        }
    }

    fn after(&mut self, at: Point, body: &Body, node: NodeId, index: u16) {
        let (path, kind) = (self.state().path, body[at.node].kind);
        let is_widespread = self.is_widespread(kind, path);
        let call = match &body[node].op {
            Op::Invoke(_) if is_widespread => {
                self.ask_any_of_type(kind, Writers::Writes);
                return;
            }
            Op::Invoke(invoke) => {
                return self.invoked(at, body, invoke.function, Step::Output(index, Some(at.to(node))));
            }
            Op::Call(call) => call,
            _ => return,
        };
        let (before, is_receiver) = (call.arguments[usize::from(index)].value, index == 0 && call.has_receiver());
        let is_closed = match self.roles.of_call(call) {
            Role::Gate => self.goal().is_value(),
            // A target may answer into a buffer.
            Role::Target => !is_receiver && !is_widespread && self.ends_at(at.to(node), call),
            Role::Plain => false,
        };
        let is_barred = |search: &mut Self, callee| {
            let callee = search.facts.id(callee);
            search.goal().is_value() && search.is_barred(callee)
        };
        if is_closed || call.functions().iter().any(|&callee| is_barred(self, callee)) {
            self.value(at.to(before), path, None);
        } else if is_widespread && !is_made_here(body, before) {
            self.ask_any_of_type(kind, Writers::WritesAndLiterals);
            if self.is_parsed_whole(kind, path) {
                self.value(at.to(origin_of_changes(body, before)), path, None);
            }
        } else {
            self.enter_callees(at.to(node), call, Door::Output(index));
        }
    }
}

/// A call does not change an argument's type.
fn is_infallible(body: &Body, call: NodeId, index: u16) -> bool {
    body.call(call)
        .is_some_and(|call| !body[origin_of_changes(body, call.arguments[usize::from(index)].value)].may_fail)
}

/// How far back a changed value is traced to see whether its own function made it.
const MAX_CHANGES: usize = 64;

/// The value that a function starts with, before all that it writes to it, or else the first branch on the way.
fn origin_of_changes(body: &Body, value: NodeId) -> NodeId {
    let earlier = |&node: &NodeId| match &body[node].op {
        Op::Pass(inner) | Op::Copy(inner) => Some(*inner),
        Op::Write(write) if write.field.is_some() || is_handed_back(body, write) => Some(write.place),
        _ => None,
    };
    std::iter::successors(Some(value), earlier).take(MAX_CHANGES).last().unwrap_or(value)
}

fn is_made_here(body: &Body, value: NodeId) -> bool {
    matches!(body[origin_of_changes(body, value)].op, Op::Build(_) | Op::Call(_) | Op::Returned { .. })
}
