//! Calls of foreign code: which row applies, and which types follow from it.

use std::sync::Arc;

use ruling_ir::{
    Call, Callee, Chain, Effect, Flow, FrontEnd, Helper, Kind, NodeId, Op, Operand, Origin, Port, Reach, Role, Row,
    Side, Span, Step, Style, Term, matching,
};

use super::Lowering;
use super::functions::Expected;
use super::typing::Typing;
use crate::library::{CallRow, Family, Gives, LIBRARY, Receiver};
use crate::types::{Ty, known_type};

/// How many parts of a library's tuple have a type.
const MAX_PARTS: usize = 3;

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
            Some(Ty::Own(def, _)) if self.program.may_derive_getter(*def, &chain.last()) => Receiver::Foreign,
            Some(Ty::Tuple(parts)) if parts.len() == 2 => Receiver::Pair,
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
                Some(ty @ Ty::Foreign(chain, _)) => ty.held().filter(|_| is_type_name(chain.last())).cloned(),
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
        let ty = |term: &Term| match term {
            Term::Part(inner, Step::Side(Side::Error)) if **inner == Term::Port(Port::Receiver) => {
                self.error_of(first?.value)
            }
            _ => typing.ty(term),
        };
        Expected { types: given.map(|term| ty(term).unwrap_or_default()).collect(), lent }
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
        let foreign = || Ty::Foreign(chain.clone(), held_by_result(chain, style, &types, written));
        let held = || types.first().and_then(Ty::held).cloned();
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
            let is_named =
                |ty: &&Ty| !is_path && (is_asked_for(ty, &types) || matches!(ty, Ty::Text | Ty::Scalar | Ty::Many(_)));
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
            // A map of types has methods that are named like a cell's.
            Gives::Inferred
                if let ([asked], false) = (written, is_path)
                    && is_asked_for(asked, &types) =>
            {
                asked.clone()
            }
            Gives::Inferred => match (typing.result, made) {
                (Some(inferred), made) => made.unwrap_or_default().or(inferred),
                (None, made) => made.unwrap_or_else(foreign),
            },
            Gives::Foreign | Gives::Itself => foreign(),
            Gives::Parts => Ty::Tuple(vec![foreign(); MAX_PARTS].into()),
            Gives::Held => held().unwrap_or_else(foreign),
            Gives::HeldList => held().map_or_else(foreign, Ty::many),
            Gives::Text => Ty::Text,
            Gives::Texts => Ty::many(Ty::Text),
            Gives::Number => Ty::Scalar,
            Gives::Written | Gives::Columns => made.or(first_written).unwrap_or_else(|| {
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
        let spelt = std::mem::take(&mut self.spelt);
        let known = self.written_names(&row, &spelt, at);
        self.spell_out(&row, style, &mut operands, at);
        if let Some((of_trait, method)) = &row.written.runs {
            self.call_trait(of_trait, method, &operands, at);
        }
        let mut result = self.builder.call_row_with(call, &row.flows, &operands, known, at);
        if row.written.serializes {
            self.builder.serializes(result);
        }
        match (row.gives, operands.first()) {
            (Gives::Columns, _) => result = self.picked_columns(result, &spelt),
            (Gives::Itself, Some(receiver)) if matches!(receiver.role, Role::Mutable | Role::Borrowed) => {
                self.chained.insert(result, receiver.place.clone().element());
            }
            _ => {}
        }
        let gives = |flow: &&Flow| matches!(flow.to, Some((Port::Result | Port::Made(_), _)));
        self.borrows
            .extend(row.flows.iter().filter(gives).any(|flow| borrows(&flow.from, is_borrowed)).then_some(result));
        self.typed(result, ty)
    }

    /// A method that runs a query, and is given a library's connection, is that library's. Its receiver is then
    /// something that the library's macro has declared or extended, as a table or a row is.
    pub(super) fn by_connection(&self, chain: &Chain, operands: &[Operand]) -> Option<Chain> {
        let library = operands.iter().skip(1).find_map(|operand| {
            let Ty::Foreign(given, _) = self.ty(operand.value) else { return None };
            let from_pool = || operand.role == Role::Borrowed && given.prefixes().any(is_environment);
            (is_environment(&given) || from_pool()).then(|| given.backward().last())?
        })?;
        let names = LIBRARY.takes_connection(&library, &chain.last()).then(|| chain.names())?;
        let is_of_library = !chain.is_guessed() && self.program.foreign_crates().any(|one| names[0] == one);
        (!is_of_library).then(|| Chain::of_path(&[&[library], &names[..]].concat()))
    }

    fn properties_type(&self) -> Option<Ty> {
        let Ty::Own(def, _) = self.types.generic("Self")? else { return None };
        self.program.associated_type(*def, "Properties")
    }
}

/// Whether a method that is told this type gives a value of it, as `context.data::<Pool>()` does.
fn is_asked_for(asked: &Ty, operands: &[Ty]) -> bool {
    match asked {
        Ty::Own(..) | Ty::Dyn(_) => true,
        // Any other may be the type of the data that a builder is for.
        Ty::Foreign(chain, _) => operands.len() == 1 && is_environment(chain),
        _ => false,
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

/// A library can give a type of the project only if it was told of that: by a type argument, by one of the value that it
/// is called on, or by what a constructor is given.
fn held_by_result(chain: &Chain, style: Style, operands: &[Ty], written: &[Ty]) -> Arc<[Ty]> {
    let is_own = |ty: &&Ty| matches!(ty.bounded(), Ty::Own(..) | Ty::Dyn(_));
    match (style, operands.first().map(Ty::bounded)) {
        _ if !written.is_empty() => written.into(),
        (Style::Method, Some(Ty::Foreign(_, held))) => Arc::clone(held),
        (Style::Function, _) if chain.backward().nth(1).is_some_and(is_type_name) => {
            operands.iter().filter(is_own).cloned().collect()
        }
        _ => Arc::default(),
    }
}

fn is_environment(chain: &Chain) -> bool {
    let mut names = chain.names();
    names.pop_if(|last| last == "new" || last == "default");
    matches!(chain.origin(), Origin::Path) && LIBRARY.is_of_family(&names, Family::Environment)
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
