//! Calls as they are written: what each one means, and its arguments.

use std::sync::Arc;

use ruling_ir::{
    Access, Call, Callee, Certainty, Chain, Effect, FunctionId, NodeId, Op, Operand, Origin, Reach, Role, Span, Style,
    Version,
};
use smol_str::{SmolStr, ToSmolStr};
use syn::Expr;

use super::Lowering;
use super::functions::Expected;
use super::operands::MAX_DEREFS;
use super::paths::Meaning;
use super::tables::Spelt;
use crate::library::{Family, LIBRARY, family_names};
use crate::program::DefId;
use crate::types::{Functions, Ty, name_of};

#[derive(Clone)]
pub(super) enum Target {
    /// Never empty.
    Own(Functions, Certainty),
    Foreign(Chain),
}

/// A call whose arguments are being lowered. Closures come last, since the others tell what they will be given.
struct Arguments<'e> {
    lowered: Vec<Option<Operand>>,
    closures: Vec<(usize, &'e Expr)>,
}

impl Lowering<'_> {
    pub(super) fn function_call(&mut self, call: &syn::ExprCall) -> NodeId {
        let Expr::Path(written) = &*call.func else {
            let function = self.operand(&call.func).value;
            let operands = call.args.iter().map(|argument| self.operand(argument)).collect();
            return self.invoke(function, operands, self.at(function));
        };
        let (meaning, at) = (self.meaning(written), self.last_span(&written.path));
        let operands = match &meaning {
            Meaning::Function(target, on) => self.arguments(target, Style::Function, on, None, &call.args),
            _ => call.args.iter().map(|argument| self.operand(argument)).collect(),
        };
        let is_spelt = matches!(&meaning, Meaning::Function(Target::Foreign(chain), _) if LIBRARY.takes_written_names(&chain.last()));
        self.spelt = if is_spelt { Spelt::of_function(call) } else { Spelt::default() };
        let result = self.apply(meaning, operands, &self.types.arguments(&written.path), at);
        match written.path.segments.last().map(|last| &last.arguments) {
            Some(syn::PathArguments::AngleBracketed(asked)) => self.marked_as_asked(result, asked),
            _ => result,
        }
    }

    /// Calls what a path means. `written` are its type arguments.
    pub(super) fn apply(&mut self, meaning: Meaning, operands: Vec<Operand>, written: &[Ty], at: Span) -> NodeId {
        match meaning {
            Meaning::Constructor(holder) => {
                let named =
                    operands.iter().enumerate().map(|(index, operand)| (index.to_smolstr(), at, self.taken(operand)));
                let named: Vec<_> = named.collect();
                self.build(holder, &named, None, at)
            }
            Meaning::Function(Target::Foreign(ref chain), _)
                if let Some(result) = self.own_conversion_by_path(chain, &operands, written, at) =>
            {
                result
            }
            Meaning::Function(target, on) => {
                let target = self.narrowed(target, &on, &operands);
                self.call_on(&target, Style::Function, &on, operands, written, at)
            }
            value => {
                let function = self.operand_of(value, at).value;
                self.invoke(function, operands, at)
            }
        }
    }

    /// Picks among functions of one name by the first argument: `Trait::method(&value)`, `Type::from(value)`.
    fn narrowed(&self, target: Target, on: &Ty, operands: &[Operand]) -> Target {
        let (Target::Own(functions, certainty), Some(first)) = (&target, operands.first()) else { return target };
        let (declared, first) = (DefId::of(functions[0]), self.ty(first.value));
        let kept: Functions = match (on.bounded(), first.bounded()) {
            (Ty::Dyn(_), Ty::Own(..)) if self.program.signature(declared).has_receiver() => {
                self.program.associated(&first, self.program.defs[declared].name())
            }
            (on, actual) if functions.len() > 1 && !on.is_unknown() => {
                let takes = |&one: &FunctionId| {
                    self.program
                        .signature(DefId::of(one))
                        .parameters
                        .first()
                        .is_some_and(|taken| taken.ty.is_like(actual))
                };
                functions.iter().copied().filter(takes).collect()
            }
            _ => return target,
        };
        if kept.is_empty() { target } else { Target::Own(kept, *certainty) }
    }

    fn invoke(&mut self, function: NodeId, operands: Vec<Operand>, at: Span) -> NodeId {
        let ty = self.ty(function);
        if let Ty::Foreign(chain, _) = ty.bounded()
            && !chain.is_guessed()
        {
            // Some foreign values are called like functions.
            let operands = [vec![Operand::of(function)], operands].concat();
            return self.call(&Target::Foreign(chain.then("call".into())), Style::Method, operands, &[], at);
        }
        let result = self.builder.invoke(function, &operands, at);
        self.typed(result, ty.called())
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> NodeId {
        let result = self.result_of_method(call);
        call.turbofish.as_ref().map_or(result, |asked| self.marked_as_asked(result, asked))
    }

    fn result_of_method(&mut self, call: &syn::ExprMethodCall) -> NodeId {
        if let Some(built) = self.derived_builder(call) {
            return built;
        }
        let (name, at) = (name_of(&call.method), self.span(call.method.span()));
        let written = call.turbofish.as_ref().map(|list| self.types.listed(list)).unwrap_or_default();
        if let Some(asked) = written.first().filter(|asked| !asked.element().is_unknown()) {
            self.expect_through(call, &|_| asked.clone());
        }
        let mut receiver = self.operand(&call.receiver);
        if let Some(place) = self.chained.remove(&receiver.value).filter(|_| receiver.place.is_temporary()) {
            receiver = Operand { place, role: Role::Mutable, ..receiver };
        }
        let ty = self.ty(receiver.value);
        if let Ty::Twins(twins) = &ty {
            return self.call_on_twins(call, &receiver, twins, &written);
        }
        let (target, receiver) = self.method(receiver, &name, call.args.len());
        if matches!(target, Target::Foreign(_))
            && call.args.is_empty()
            && let Some(result) = self.own_conversion(&name, &receiver, &written, at)
        {
            return result;
        }
        let on = self.ty(receiver.value);
        let operands = self.arguments(&target, Style::Method, &on, Some(receiver), &call.args);
        let target = match (&target, on.bounded()) {
            (Target::Foreign(chain), Ty::Unknown | Ty::Own(..) | Ty::Foreign(..)) => {
                self.by_connection(chain, &operands).map_or(target, Target::Foreign)
            }
            _ => target,
        };
        let is_spelt = matches!(target, Target::Foreign(_)) && LIBRARY.takes_written_names(&name);
        self.spelt = if is_spelt { Spelt::of_method(call) } else { Spelt::default() };
        self.call_on(&target, Style::Method, &on, operands, &written, at)
    }

    /// What a method's name means on a receiver, and the value that it is then called on.
    pub(super) fn method(&mut self, mut receiver: Operand, name: &SmolStr, arguments: usize) -> (Target, Operand) {
        for _ in 0..=MAX_DEREFS {
            let ty = self.ty(receiver.value);
            let found = self.program.method(&ty, name, arguments);
            if let Some((functions, certainty)) = found.filter(|found| self.may_mean(found)) {
                if functions[0].version == Version::Dispatch && matches!(ty, Ty::Own(..)) {
                    // An enum that stands for its trait holds the receiver, and is not it.
                    receiver.value = self.builder.add(Op::Any(receiver.value), self.at(receiver.value));
                }
                return (Target::Own(functions, certainty), receiver);
            }
            if matches!(ty, Ty::Own(..))
                && LIBRARY.is_of_iterator(name)
                && let Some(item) = self.own_item(&receiver)
            {
                receiver = Operand::of(self.collection(vec![item]));
                break;
            }
            // A wrapper's method may well be on a wrapper, which types leave out.
            let may_deref = matches!(ty, Ty::Own(..)) && !LIBRARY.is_of_wrapper(name);
            let Some(target) = may_deref.then(|| self.dereferenced(&receiver)).flatten() else { break };
            receiver = target;
        }
        (Target::Foreign(self.chain(&self.ty(receiver.value), name)), receiver)
    }

    /// A method is not guessed to be one of a package that this one does not depend on.
    fn may_mean(&self, (functions, certainty): &(Functions, Certainty)) -> bool {
        *certainty == Certainty::Resolved || self.program.is_in_reach(self.types.module, DefId::of(functions[0]))
    }

    /// The chain of a foreign method on a value of this type.
    fn chain(&self, on: &Ty, method: &str) -> Chain {
        let of = |family| Some(family_names(Some(family)).collect());
        let origin = match on.bounded() {
            Ty::Foreign(chain, _) => return LIBRARY.method_chain(chain, method),
            Ty::Dyn(traits) if let Ty::Foreign(chain, _) = &self.program.header(traits[0]).implements => {
                return chain.then(method.into());
            }
            Ty::Text => of(Family::Text),
            Ty::Scalar => of(Family::Number),
            Ty::Many(_) => of(Family::List),
            Ty::Map(_) => of(Family::Map),
            Ty::Channel(_) => None,
            _ => Some(self.program.imported_crates(self.types.module)),
        };
        Chain::start(method.into(), Origin::Guessed(origin))
    }

    pub(super) fn arguments<'e>(
        &mut self,
        target: &Target,
        style: Style,
        on: &Ty,
        receiver: Option<Operand>,
        written: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<Operand> {
        let mut arguments = Arguments { lowered: Vec::from_iter(receiver.map(Some)), closures: Vec::new() };
        for argument in written {
            let index = arguments.lowered.len();
            let is_closure = matches!(argument, Expr::Closure(_))
                || matches!(argument, Expr::Path(path) if self.names_function(path));
            arguments.closures.extend(is_closure.then_some((index, argument)));
            if let Target::Own(functions, _) = target {
                let signature = |this: &mut Self| this.program.signature(DefId::of(functions[0]));
                self.expect(argument, &|this| {
                    signature(this).parameters.get(index).map(|taken| taken.ty.clone()).unwrap_or_default()
                });
            }
            let mut operand = (!is_closure).then(|| self.operand(argument));
            if let (Target::Own(functions, _), Expr::Reference(_)) = (target, argument)
                && let Some(taken) = self.program.signature(DefId::of(functions[0])).parameters.get(index)
            {
                operand = operand.map(|given| self.coerced(given, &taken.ty));
            }
            arguments.lowered.push(operand);
        }
        for (index, closure) in arguments.closures {
            let function = || Ty::Function(Arc::default(), 0);
            let types: Vec<_> = arguments
                .lowered
                .iter()
                .map(|one| one.as_ref().map_or_else(function, |one| self.ty(one.value)))
                .collect();
            let expected = match target {
                Target::Own(functions, _) => self.expected_by_own(DefId::of(functions[0]), on, &types, index),
                Target::Foreign(chain) => {
                    self.expected_by_foreign(chain, style, &types, index, arguments.lowered[0].as_ref())
                }
            };
            arguments.lowered[index] = Some(Operand::of(match closure {
                Expr::Path(path) => self.value_of(self.meaning(path), &expected, self.last_span(&path.path)),
                Expr::Closure(closure) => self.closure(closure, &expected),
                other => self.expression(other),
            }));
        }
        arguments.lowered.into_iter().flatten().collect()
    }

    fn expected_by_own(&self, def: DefId, on: &Ty, types: &[Ty], index: usize) -> Expected {
        let (signature, known) = (self.program.signature(def), self.program.call_generics(def, on, &[], types));
        // The bound says what it is given. The closure that stands for it has no type yet.
        match signature.parameters.get(index).map(|taken| taken.ty.bounded().substitute(&known)) {
            Some(Ty::Function(parts, lent)) => {
                Expected { types: parts[..parts.len().saturating_sub(1)].to_vec(), lent }
            }
            _ => Expected::default(),
        }
    }

    pub(super) fn call(
        &mut self,
        target: &Target,
        style: Style,
        operands: Vec<Operand>,
        written: &[Ty],
        at: Span,
    ) -> NodeId {
        let on = operands.first().map(|first| self.ty(first.value)).unwrap_or_default();
        self.call_on(target, style, &on, operands, written, at)
    }

    /// `on` is the type that the callee was looked up on.
    pub(super) fn call_on(
        &mut self,
        target: &Target,
        style: Style,
        on: &Ty,
        operands: Vec<Operand>,
        written: &[Ty],
        at: Span,
    ) -> NodeId {
        match target {
            Target::Foreign(chain) => self.call_foreign(chain, style, on, operands, written, at),
            Target::Own(functions, certainty) => {
                let (def, types): (_, Vec<_>) =
                    (DefId::of(functions[0]), operands.iter().map(|one| self.ty(one.value)).collect());
                let (output, known) =
                    (&self.program.signature(def).output, self.program.call_generics(def, on, written, &types));
                let result = self.call_own(functions, *certainty, operands, at);
                let may_fail = |&one: &FunctionId| self.program.signature(DefId::of(one)).output.may_fail();
                self.builder.set_may_fail(result, functions.iter().any(may_fail));
                self.borrows.extend(output.borrows.then_some(result));
                self.errors.extend((!output.error.is_unknown()).then(|| (result, output.error.substitute(&known))));
                // Alternatives, such as the impls of `From`, may each give another type.
                let agree = functions[1..]
                    .iter()
                    .all(|&other| self.program.signature(DefId::of(other)).output.ty.kind() == output.ty.kind());
                let result = self.typed(
                    result,
                    match on {
                        _ if agree => output.ty.substitute(&known),
                        Ty::Twins(_) => Ty::any_of(
                            functions
                                .iter()
                                .map(|&one| self.program.signature(DefId::of(one)).output.ty.substitute(&known)),
                        ),
                        _ => Ty::Unknown,
                    },
                );
                self.marked(result, &output.marks)
            }
        }
    }

    /// A framework runs the closures of a call, and can give them no value of a generic type but those of the same call.
    fn hand_to_framework(&mut self, call: NodeId, kept: &[(NodeId, &Ty)]) {
        let passed_on = kept.iter().filter(|(_, declared)| !matches!(declared.bounded(), Ty::Function(..)));
        let values = self.builder.merge(passed_on.map(|given| given.0).collect());
        let (values, nothing) = (self.builder.add_unplaced(Op::Convert(values)), self.builder.nothing());
        for &(closure, declared) in kept {
            if let Ty::Function(parts, lent) = declared.bounded() {
                let is_given = |(ty, index): (&Ty, u32)| {
                    ty.is_generic() && lent.checked_shr(index).is_none_or(|bits| bits & 1 == 0)
                };
                let given: Vec<_> =
                    parts.iter().zip(0..).map(|part| if is_given(part) { values } else { nothing }).collect();
                self.builder.call_back(call, closure, &given);
            }
        }
    }

    fn call_own(
        &mut self,
        functions: &[FunctionId],
        certainty: Certainty,
        mut operands: Vec<Operand>,
        at: Span,
    ) -> NodeId {
        let (program, def) = (self.program, DefId::of(functions[0]));
        let signature = program.signature(def);
        let call = Call {
            name: program.defs[def].name().as_str().into(),
            callee: Callee::Own(functions.into(), certainty),
            // `Type::method(value)` has a receiver too.
            style: if signature.has_receiver() && !operands.is_empty() { Style::Method } else { Style::Function },
            arguments: Box::default(),
            effect: Effect::Body,
            reach: Reach::Unknown,
        };
        let access = |index: usize| signature.parameters.get(index).map_or(Access::Takes, |taken| taken.access);
        let row = self.own_row(&call);
        if row.is_none() && functions.iter().any(|&function| program.has_body(function)) {
            let operands: Vec<_> =
                operands.into_iter().enumerate().map(|(index, operand)| (operand, access(index))).collect();
            let node = self.builder.call_body(call, &operands, at);
            if let Some(kept) = program.kept_by_framework(functions[0]) {
                let kept = kept.iter().filter_map(|&index| {
                    Some((operands.get(usize::from(index))?.0.value, &signature.parameters[usize::from(index)].ty))
                });
                self.hand_to_framework(node, &kept.collect::<Vec<_>>());
            }
            return node;
        }
        for (index, operand) in operands.iter_mut().enumerate() {
            operand.role = match (access(index), self.ty(operand.value)) {
                (Access::Changes, _) => Role::Borrowed,
                (_, Ty::Channel(_)) => Role::Outlet,
                (Access::Takes, _) if operand.role == Role::Borrowed => Role::Borrowed,
                _ => Role::Value,
            };
        }
        match row {
            Some(row) => self.builder.call_row(call, &row.flows, &operands, at),
            None => self.builder.call_unknown(call, &operands, at),
        }
    }
}
