//! Calls of foreign code: which row applies, and which types follow from it.

use std::sync::Arc;

use ruling_ir::{
    Call, Callee, Chain, Effect, End, Flow, FrontEnd, Helper, Kind, NodeId, Op, Operand, Origin, Port, Reach, Role,
    Row, Side, Span, Step, Style, Term, matching,
};

use super::Lowering;
use super::functions::Expected;
use crate::library::{CallRow, Family, Gives, LIBRARY, Receiver};
use crate::types::{Ty, known_type};

impl<'p> Lowering<'p> {
    /// The project's row for a call, if it has written one.
    pub(super) fn own_row(&self, call: &Call) -> Option<&'p Row> {
        let matches = |path: &ruling_ir::PathPattern| match &call.callee {
            _ if !path.may_match(&call.name) => false,
            Callee::Own(functions, _) => {
                functions.iter().any(|&one| path.matches_own(&self.program.qualified_name(one)))
            }
            Callee::Foreign(chain) => path.matches_foreign(chain, call.style, call.reach),
        };
        self.program.rows.iter().find(|row| !matching(&row.paths, matches).is_empty())
    }

    /// `Type::method(&value)` is the method's call.
    fn style_of(&self, chain: &Chain, style: Style, types: &[Ty]) -> Style {
        let owner = chain.backward().nth(1).filter(|_| style == Style::Function);
        let (Some(owner), Some(first)) = (owner, types.first()) else { return style };
        let is_receiver = match (LIBRARY.type_row(&[owner.as_str()]), first.bounded()) {
            (Some(_), _) => LIBRARY.is_everyday(&chain.last()),
            // A constructor is seldom given a value of its own type, and a trait's method may be given any.
            (None, Ty::Foreign(given, _)) if owner.starts_with(char::is_uppercase) && !given.is_guessed() => {
                let is_of_type = given.backward().any(|name| name == owner);
                let is_of_library = given.backward().last() == chain.backward().last();
                is_of_type || (is_of_library && chain.last().starts_with("set_"))
            }
            (None, _) => owner.starts_with(char::is_uppercase) && types.len() > 1 && chain.last().starts_with("set_"),
        };
        if is_receiver { Style::Method } else { style }
    }

    fn library_row(&self, chain: &Chain, style: Style, types: &[Ty]) -> Option<(Arc<CallRow>, Reach)> {
        let receiver = match types.first().filter(|_| style == Style::Method).map(Ty::bounded) {
            _ if style == Style::Macro => return None,
            None => Receiver::None,
            Some(Ty::Text) => Receiver::Of(Family::Text),
            Some(Ty::Scalar) => Receiver::Of(Family::Number),
            Some(Ty::Many(_)) => Receiver::Of(Family::List),
            Some(Ty::Map(_)) => Receiver::Of(Family::Map),
            Some(Ty::Channel(_)) => Receiver::Of(Family::Channel),
            Some(Ty::Function(..)) => Receiver::Of(Family::Function),
            Some(Ty::Foreign(chain, _)) if !chain.is_guessed() => Receiver::Foreign,
            Some(_) => Receiver::Unclear,
        };
        let is_function = |ty: &Ty| if ty.is_unknown() { None } else { Some(ty.kind() == Kind::Function) };
        let arguments: Vec<_> = types[usize::from(receiver != Receiver::None)..].iter().map(is_function).collect();
        LIBRARY.call_row(chain, receiver, &arguments)
    }

    pub(super) fn expected_by_foreign(
        &self,
        chain: &Chain,
        style: Style,
        types: &[Ty],
        index: usize,
        first: Option<&Operand>,
    ) -> Expected {
        let style = self.style_of(chain, style, types);
        let Some((row, _)) = self.library_row(chain, style, types) else {
            // A context hands its closure the value that it is for, and anything else its elements.
            let given = match types.first().filter(|_| style == Style::Method) {
                Some(ty @ Ty::Foreign(..)) => ty.held().cloned(),
                other => other.map(Ty::item),
            };
            return Expected { lent: u8::from(given.is_some()), types: Vec::from_iter(given) };
        };
        let typing = Typing::of(&row.flows, style, types, &[]);
        let mut given = None;
        for flow in &row.flows {
            flow.from.walk(&mut |term| {
                let is_it = |&(port, _): &(Port, _)| typing.index(port) == Some(index);
                given = given.or(term.called_port().filter(is_it).map(|called| called.1));
            });
        }
        let is_borrowed = first.is_some_and(|first| first.role == Role::Borrowed);
        let given = given.into_iter().flatten();
        let lent = given
            .clone()
            .zip(0..u8::BITS)
            .fold(0, |lent, (term, at)| lent | u8::from(borrows(term, is_borrowed)) << at);
        Expected { types: given.map(|term| typing.ty(term).unwrap_or_default()).collect(), lent }
    }

    pub(super) fn call_foreign(
        &mut self,
        chain: &Chain,
        style: Style,
        on: &Ty,
        mut operands: Vec<Operand>,
        written: &[Ty],
        at: Span,
    ) -> NodeId {
        let types: Vec<_> = operands.iter().map(|operand| self.ty(operand.value)).collect();
        let (is_path, style) = (style != Style::Method, self.style_of(chain, style, &types));
        let row = self.library_row(chain, style, &types);
        let everyday = || (style == Style::Method && LIBRARY.is_everyday(&chain.last())).then_some(Reach::Everyday);
        let reach = row.as_ref().map(|row| row.1).or_else(everyday).unwrap_or(Reach::Unknown);
        let call = Call {
            name: chain.last(),
            callee: Callee::Foreign(chain.clone()),
            style,
            arguments: Box::default(),
            effect: Effect::Row,
            reach,
        };
        let made = if is_path { made_by(chain, on, written) } else { None };
        let foreign = || Ty::Foreign(chain.clone(), written.into());
        if let Some(own) = self.own_row(&call) {
            let (result, inferred) = (
                self.builder.call_row(call, &own.flows, &operands, at),
                Typing::of(&own.flows, style, &types, written).result,
            );
            return self.typed(result, inferred.unwrap_or_else(foreign));
        }
        let Some((row, _)) = row else {
            // `Wrapper(value)`, as a pattern takes it apart.
            if let ([operand], true) =
                (&operands[..], style == Style::Function && call.name.starts_with(char::is_uppercase))
            {
                let flows = [Flow {
                    from: Term::Port(Port::Argument(0)),
                    to: Some((Port::Result, Vec::new())),
                    replaces: false,
                }];
                let result = self.builder.call_row(call, &flows, std::slice::from_ref(operand), at);
                return self.typed(result, known_type(&chain.names(), &types).unwrap_or_else(foreign));
            }
            for (operand, ty) in operands.iter_mut().zip(&types) {
                match ty.bounded() {
                    Ty::Foreign(chain, _) if is_environment(chain) && style != Style::Macro => {
                        *operand = Operand::of(self.add(Op::Reply(operand.value), Ty::Unknown, at));
                    }
                    Ty::Channel(_) => operand.role = Role::Outlet,
                    _ => {}
                }
            }
            let is_named = |ty: &&Ty| !is_path && matches!(ty, Ty::Own(..) | Ty::Text | Ty::Scalar | Ty::Many(_));
            let ty = made.or(written.first().filter(is_named).filter(|_| written.len() == 1).cloned());
            let result = self.builder.call_unknown(call, &operands, at);
            let changed =
                operands.first().filter(|first| !is_path && matches!(first.role, Role::Mutable | Role::Borrowed));
            self.chained.extend(changed.map(|receiver| (result, receiver.place.clone().element())));
            return self.typed(result, ty.unwrap_or_else(foreign));
        };
        let typing = Typing::of(&row.flows, style, &types, written);
        let first_written = written.first().filter(|ty| !ty.is_unknown()).cloned();
        let ty = match row.gives {
            Gives::Inferred => match (typing.result, made) {
                (Some(inferred), made) => made.unwrap_or_default().or(inferred),
                (None, made) => made.unwrap_or_else(foreign),
            },
            Gives::Foreign => foreign(),
            Gives::Text => Ty::Text,
            Gives::Texts => Ty::many(Ty::Text),
            Gives::Number => Ty::Scalar,
            Gives::Written => made.or(first_written).unwrap_or_else(|| {
                if is_path && chain.backward().nth(1).is_some_and(is_type_name) { foreign() } else { Ty::Unknown }
            }),
            // Text and pairs are also collected into a string or a map.
            Gives::Collection => {
                let like = types.first().filter(
                    |ty| matches!(ty, Ty::Many(item) if !matches!(**item, Ty::Text | Ty::Tuple(_) | Ty::Scalar)),
                );
                first_written.unwrap_or_default().or(like.cloned().unwrap_or_default())
            }
            Gives::Properties => self.properties_type().unwrap_or_default(),
        };
        if let (Some(stored), Some(receiver)) = (typing.receiver, operands.first()) {
            self.learn_type(&receiver.place, stored);
        }
        let is_borrowed = operands.first().is_some_and(|first| first.role == Role::Borrowed);
        let known = self.written_names(&row.flows, &mut operands, at);
        let result = self.builder.call_row_with(call, &row.flows, &operands, known, at);
        let gives = |flow: &&Flow| matches!(flow.to, Some((Port::Result | Port::Made(_), _)));
        self.borrows
            .extend(row.flows.iter().filter(gives).any(|flow| borrows(&flow.from, is_borrowed)).then_some(result));
        self.typed(result, ty)
    }

    /// The names that a row uses as they are written. A number that it takes for a key becomes its text.
    fn written_names(&mut self, flows: &[Flow], operands: &mut [Operand], at: Span) -> Vec<(ruling_ir::Name, NodeId)> {
        let is_keyed = flows.iter().any(|flow| matches!(flow.from, Term::Part(_, Step::Keyed(Port::Argument(0)))));
        if let Some(key) =
            operands.last_mut().filter(|key| is_keyed && matches!(self.builder[key.value].op, Op::Constant(None)))
        {
            let written = self.program.place(self.builder[key.value].at);
            key.value = self.builder.text(written.text(), Vec::new(), at);
        }
        let names = ["root", "first"].into_iter().zip(std::mem::take(&mut self.roots));
        let names = names.filter_map(|(port, name)| Some((name?, ruling_ir::Name::from(port))));
        let used: Vec<_> = names.filter(|one| flows.iter().any(|flow| flow.uses(Port::Made(one.1)))).collect();
        used.into_iter().map(|(name, port)| (port, self.builder.text(name.as_str(), Vec::new(), at))).collect()
    }

    fn properties_type(&self) -> Option<Ty> {
        let Ty::Own(def, _) = self.types.generic("Self")? else { return None };
        self.program.associated_type(*def, "Properties")
    }
}

fn is_type_name(name: ruling_ir::Name) -> bool {
    name.starts_with(char::is_uppercase) && name != "Default"
}

/// What a function of a type gives, if the type is known: `Vec::new`, or a derived `default`.
fn made_by(chain: &Chain, on: &Ty, written: &[Ty]) -> Option<Ty> {
    let names = chain.names();
    let known =
        || known_type(&names[..names.len() - 1], written).filter(|ty| !ty.is_unknown() && ty.kind() != Kind::Function);
    matches!(on, Ty::Own(..)).then(|| on.clone()).or_else(known)
}

fn is_environment(chain: &Chain) -> bool {
    let mut names = chain.names();
    names.pop_if(|last| last == "new" || last == "default");
    matches!(chain.origin(), Origin::Path)
        && LIBRARY.type_row(&names).is_some_and(|row| row.family == Family::Environment)
}

/// Whether a term is a mutable reference, given whether the first operand is.
fn borrows(term: &Term, is_borrowed: bool) -> bool {
    match term {
        Term::Helper(Helper::Lend | Helper::Open, _) => true,
        Term::Port(Port::Receiver | Port::Argument(0)) => is_borrowed,
        Term::Part(inner, step) => *step != Step::Side(Side::Error) && borrows(inner, is_borrowed),
        _ => false,
    }
}

/// The types that a row's flows imply at one call.
struct Typing<'a> {
    operands: &'a [Ty],
    has_receiver: bool,
    written: &'a [Ty],
    made: Option<Ty>,
    result: Option<Ty>,
    receiver: Option<Ty>,
}

impl<'a> Typing<'a> {
    fn of(flows: &[Flow], style: Style, operands: &'a [Ty], written: &'a [Ty]) -> Self {
        let mut typing =
            Self { operands, has_receiver: style == Style::Method, written, made: None, result: None, receiver: None };
        for flow in flows {
            let Some(((port, steps), ty)) = flow.to.as_ref().zip(typing.ty(&flow.from)) else { continue };
            let known = match port {
                _ if steps.contains(&Step::Side(Side::Error)) => continue,
                Port::Result => &mut typing.result,
                Port::Made(_) => &mut typing.made,
                Port::Receiver if !steps.is_empty() => &mut typing.receiver,
                _ => continue,
            };
            *known = Some(holding(known.take().unwrap_or_default(), steps, ty));
        }
        typing
    }

    fn index(&self, port: Port) -> Option<usize> {
        port.index(self.has_receiver, self.operands.len())
    }

    /// `None` where the row tells nothing.
    fn ty(&self, term: &Term) -> Option<Ty> {
        let operand = |port| Some(self.operands[self.index(port)?].clone());
        match term {
            Term::Nothing | Term::Port(Port::Store(_)) => Some(self.written.first().cloned().unwrap_or_default()),
            Term::Port(Port::Made(_)) => self.made.clone(),
            Term::Port(Port::All) => Some(operand(Port::Last)?.called()),
            Term::Port(port) => operand(*port),
            // A row of a result is its library's.
            Term::End(End::Sql, _) => operand(Port::Receiver),
            Term::Record(_) | Term::Function(_) | Term::Text(_) | Term::End(..) => None,
            Term::Call(callee, _) => {
                Some(Some(self.ty(callee)?).filter(|ty| ty.kind() == Kind::Function).unwrap_or_default().called())
            }
            Term::Part(inner, step) => Some(match (self.ty(inner)?, step) {
                (ty, Step::Item) => ty.item(),
                (ty, Step::Value) => ty.element(),
                (ty, Step::Side(Side::Success)) => ty,
                (Ty::Map(parts), Step::Key) => parts[0].clone(),
                (Ty::Tuple(parts), Step::Position(index)) => parts.get(*index).cloned().unwrap_or_default(),
                _ => Ty::Unknown,
            }),
            Term::Helper(helper, terms) => {
                let first = || self.ty(terms.first()?);
                let held = || self.written.first().cloned().unwrap_or_default().or(first().unwrap_or_default());
                let pair = |end: Ty| Some(Ty::Tuple(Arc::new([end.clone(), end])));
                match helper {
                    Helper::Copy
                    | Helper::Lend
                    | Helper::Open
                    | Helper::Object
                    | Helper::Data
                    | Helper::Boxed
                    | Helper::NoFunction
                    | Helper::Read => first(),
                    Helper::Any => first().filter(|_| terms[0] != Term::Nothing).or(Some(Ty::Unknown)),
                    Helper::Cell => Some(held()),
                    Helper::Signal => pair(held()),
                    Helper::Channel => pair(Ty::Channel(Arc::new(held()))),
                    Helper::Mix
                    | Helper::Join
                    | Helper::Encode
                    | Helper::Decode
                    | Helper::Attribute
                    | Helper::Attributes
                    | Helper::Convert
                    | Helper::Show(_)
                    | Helper::Either
                    | Helper::Reply => None,
                }
            }
        }
    }
}

/// A type like `known` that holds `ty` at these steps.
fn holding(known: Ty, steps: &[Step], ty: Ty) -> Ty {
    let Some((&step, rest)) = steps.split_first() else { return known.or(ty) };
    match (step, known) {
        (Step::Side(_), known) => holding(known, rest, ty),
        // A list that a closure gives is taken to be flattened, as it is when an optional list is mapped.
        (Step::Item, known) => match holding(known.element(), rest, ty) {
            list @ Ty::Many(_) if rest.is_empty() => list,
            item => Ty::many(item),
        },
        (Step::Position(index), known) => {
            let mut parts = if let Ty::Tuple(parts) = known { parts.to_vec() } else { Vec::new() };
            parts.resize(parts.len().max(index + 1), Ty::Unknown);
            parts[index] = holding(parts[index].clone(), rest, ty);
            Ty::Tuple(parts.into())
        }
        (Step::Key | Step::Value | Step::Named(_) | Step::Keyed(_) | Step::AnyField, known) => known,
    }
}
