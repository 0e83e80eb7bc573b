use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};
use syn::Expr;
use syn::ext::IdentExt;

use super::paths::Meaning;
use super::{Call, Instance, Lowering, NodeId, Op, Style};
use crate::syntax::Span;
use crate::types::{Callee, Certainty, Chain, Method, Origin, Ty, handles_error, joins_futures};

impl Lowering<'_> {
    pub(super) fn function_call(&mut self, call: &syn::ExprCall) -> NodeId {
        let Expr::Path(written) = &*call.func else {
            let (function, arguments) = (self.expression(&call.func), self.expressions(&call.args));
            return self.invoke(function, arguments, self.body.nodes[function].at);
        };
        let meaning = self.meaning(written);
        let arguments = match &meaning {
            Meaning::Function(callee, on) => self.arguments(callee, on, Vec::new(), &call.args),
            _ => self.expressions(&call.args),
        };
        self.apply(meaning, arguments, &self.types.arguments(&written.path), self.last_span(&written.path))
    }

    /// Calls what a path means. `written` are its type arguments.
    pub(super) fn apply(&mut self, meaning: Meaning, arguments: Vec<NodeId>, written: &[Ty], at: Span) -> NodeId {
        match meaning {
            Meaning::Constructor(shape) => {
                let named = arguments.into_iter().enumerate().map(|(index, value)| (index.to_smolstr(), at, value));
                self.build(shape, named.collect(), None, at)
            }
            Meaning::Function(Callee::Foreign(chain), _) if chain.last() == "Err" => self.constant(Ty::Unknown),
            Meaning::Function(Callee::Foreign(chain), Ty::Unknown) if joins_futures(&chain) => self.tuple(arguments),
            Meaning::Function(callee, on) => {
                let types: Vec<_> = arguments.iter().map(|&argument| self.ty(argument)).collect();
                let callee = self.narrowed(callee, &on, &types);
                let ty = self.program.call_result(&callee, &on, written, &types);
                self.call(callee, Style::Function, arguments, ty, at)
            }
            value => {
                let function = self.value_of(value, at);
                self.invoke(function, arguments, at)
            }
        }
    }

    /// Picks among functions of one name by the first argument: `Trait::method(&value)`, `Type::from(value)`.
    fn narrowed(&self, callee: Callee, on: &Ty, arguments: &[Ty]) -> Callee {
        let (Callee::Own(instances, certainty), Some(first)) = (&callee, arguments.first()) else { return callee };
        let declared = instances[0].def;
        let kept: Rc<[Instance]> = match (on.bounded(), first.bounded()) {
            (Ty::Dyn(_), Ty::Own(..)) if self.program.signature(declared).has_receiver() => {
                self.program.associated(first, self.program.defs[declared].name())
            }
            (Ty::Own(..), actual) if instances.len() > 1 => {
                let takes = |one: &&Instance| {
                    self.program.signature(one.def).parameters.first().is_some_and(|taken| taken.ty.is_like(actual))
                };
                instances.iter().filter(takes).copied().collect()
            }
            _ => return callee,
        };
        if kept.is_empty() { callee } else { Callee::Own(kept, *certainty) }
    }

    fn invoke(&mut self, function: NodeId, arguments: Vec<NodeId>, at: Span) -> NodeId {
        match self.ty(function).bounded() {
            // Some foreign values are called like functions.
            Ty::Foreign(chain, _) if !chain.is_guessed() => {
                let (chain, arguments) = (chain.then("call"), [vec![function], arguments].concat());
                self.call(Callee::Foreign(chain.clone()), Style::Method, arguments, Ty::Foreign(chain, Rc::new([])), at)
            }
            other => self.add(Op::Invoke(function, arguments), other.called(), at),
        }
    }

    pub(super) fn call(&mut self, callee: Callee, style: Style, arguments: Vec<NodeId>, ty: Ty, at: Span) -> NodeId {
        let name = match &callee {
            Callee::Own(instances, _) => self.program.defs[instances[0].def].name().clone(),
            Callee::Foreign(chain) => chain.last().clone(),
        };
        let is_foreign_method = style == Style::Method && matches!(callee, Callee::Foreign(_));
        let known_method = is_foreign_method.then(|| Method::named(&name)).flatten();
        self.add(Op::Call(Box::new(Call { name, callee, style, arguments, known_method })), ty, at)
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> NodeId {
        let (name, at) = (call.method.unraw().to_smolstr(), self.span(call.method.span()));
        let mut receiver = self.expression(&call.receiver);
        let familiar = Method::named(&name);
        let is_adapter = !matches!(familiar, None | Some(Method::Access)) && name != "clone";
        if is_adapter
            && matches!(self.body.nodes[receiver].ty, Ty::Own(..))
            && self.program.method(&self.ty(receiver), &name, call.args.len()).is_none()
            && let Some(item) = self.next_item(receiver, at)
        {
            receiver = self.collection(vec![item]);
        }
        let on = self.ty(receiver);
        if name == "to_string"
            && let Some(text) = self.displayed(receiver, at)
        {
            return text;
        }
        // A signal splits into a reader and a writer of the same value.
        if name == "split" && call.args.is_empty() && !matches!(on, Ty::Own(..) | Ty::Foreign(..)) {
            return self.tuple(vec![receiver, receiver]);
        }
        let callee =
            self.program.method(&on, &name, call.args.len()).unwrap_or_else(|| Callee::Foreign(self.chain(&on, &name)));
        let arguments = self.arguments(&callee, &on, vec![receiver], &call.args);
        let types: Vec<_> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let written = call.turbofish.as_ref().map(|list| self.types.listed(list)).unwrap_or_default();
        let ty = match (&callee, familiar) {
            (Callee::Own(..), _) => self.program.call_result(&callee, &on, &written, &types),
            // The toolkits' ways to a component's own data.
            _ if call.args.is_empty() && matches!(name.as_str(), "props" | "imp") => {
                let own =
                    self.types.generic("Self").and_then(|ty| if let Ty::Own(def, _) = ty { Some(*def) } else { None });
                own.filter(|_| name == "props")
                    .and_then(|def| self.program.associated_type(def, "Properties"))
                    .unwrap_or_default()
            }
            _ if name == "new"
                && let [_, maker @ Ty::Function(_)] = &types[..] =>
            {
                maker.called()
            }
            // With no key, `get` reads a cell or a signal.
            _ if call.args.is_empty() && matches!(name.as_str(), "get" | "get_mut") => on,
            (_, Some(Method::Convert) | None)
                if let [ty @ (Ty::Own(..) | Ty::Text | Ty::Scalar | Ty::Many(_))] = &written[..] =>
            {
                ty.clone()
            }
            (_, Some(Method::Convert))
                if name == "collect" && matches!(&on, Ty::Many(item) if !matches!(**item, Ty::Text | Ty::Tuple(_))) =>
            {
                on
            }
            (Callee::Foreign(chain), Some(Method::Convert)) if !call.args.is_empty() => {
                Ty::Foreign(chain.clone(), Rc::new([]))
            }
            (Callee::Foreign(chain), known) => {
                let known = known.and_then(|known| known.result(&on, types[1..].last()));
                known.unwrap_or_else(|| Ty::Foreign(chain.clone(), Rc::new([])))
            }
        };
        if let (Op::Read(local), "push" | "push_back", [_, element]) =
            (&self.body.nodes[receiver].op, name.as_str(), &types[..])
        {
            let local = &mut self.body.locals[*local];
            local.ty = local.ty.clone().or(Ty::many(element.clone()));
        }
        let stores =
            matches!(familiar, Some(Method::Store | Method::OrInsert)) || (name == "replace" && call.args.len() == 1);
        if stores && let (Callee::Foreign(_), [place, .., value]) = (&callee, &arguments[..]) {
            self.note_stored(*place, *value);
        }
        self.call(callee, Style::Method, arguments, ty, at)
    }

    /// The chain of a foreign method on a value of this type.
    fn chain(&self, on: &Ty, method: &SmolStr) -> Chain {
        let foreign = self.program.receivers(on).find_map(|ty| match ty {
            Ty::Foreign(chain, _) => Some(chain),
            Ty::Dyn(traits) if let Ty::Foreign(chain, _) = &self.program.header(traits[0]).implements => {
                Some(chain.clone())
            }
            _ => None,
        });
        let is_plain = matches!(on.bounded(), Ty::Text | Ty::Scalar | Ty::Many(_) | Ty::Map(_));
        let imported = || if is_plain { Rc::default() } else { self.program.imported_crates(self.types.module) };
        foreign.map_or_else(|| Chain::start(method, Origin::Guessed(imported())), |chain| chain.then(method))
    }

    /// Lowers arguments after those already `lowered`, and tells each closure what it will be given.
    fn arguments<'e>(
        &mut self,
        callee: &Callee,
        on: &Ty,
        mut lowered: Vec<NodeId>,
        rest: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<NodeId> {
        for argument in rest {
            let Expr::Closure(closure) = argument else {
                lowered.push(self.expression(argument));
                continue;
            };
            let types: Vec<_> = lowered.iter().map(|&value| self.ty(value)).collect();
            let expected = match callee {
                Callee::Own(instances, _) => {
                    let def = instances[0].def;
                    let known = self.program.call_generics(def, on, &[], &types);
                    let declared =
                        self.program.signature(def).parameters.get(lowered.len()).map(|one| one.ty.substitute(&known));
                    if let Some(Ty::Function(parts)) = declared.as_ref().map(Ty::bounded) {
                        parts.to_vec()
                    } else {
                        Vec::new()
                    }
                }
                Callee::Foreign(chain) => match (Method::named(chain.last()), types.first()) {
                    _ if handles_error(chain.last()) => Vec::new(),
                    (Some(Method::Reduce), Some(first)) if closure.inputs.len() == 2 => {
                        vec![types[types.len() - 1].clone(), first.item()]
                    }
                    // A context hands its closure the value that it is for.
                    (None, Some(Ty::Foreign(_, held))) => held
                        .iter()
                        .filter(|held| matches!(held, Ty::Own(..)) && chain.last() != "new")
                        .take(1)
                        .cloned()
                        .collect(),
                    (_, None) => Vec::new(),
                    (_, Some(first)) => vec![first.item()],
                },
            };
            lowered.push(self.closure(closure, &expected));
        }
        lowered
    }

    /// The text of a value whose type has a `Display` of its own.
    pub(super) fn displayed(&mut self, value: NodeId, at: Span) -> Option<NodeId> {
        let callee = self.standard_method(value, "Display", "fmt")?;
        Some(self.call(callee, Style::Formatting, vec![value], Ty::Text, at))
    }

    /// What a loop or an adapter gets from a value whose type is an iterator or a stream of the workspace.
    pub(super) fn next_item(&mut self, value: NodeId, at: Span) -> Option<NodeId> {
        let callee = self
            .standard_method(value, "Iterator", "next")
            .or_else(|| self.standard_method(value, "Stream", "poll_next"))?;
        let ty = self.program.call_result(&callee, &self.ty(value), &[], &[]);
        Some(self.call(callee, Style::Method, vec![value], ty, at))
    }

    fn standard_method(&self, value: NodeId, of_trait: &str, name: &str) -> Option<Callee> {
        let Ty::Own(def, _) = self.ty(value) else { return None };
        let mut blocks = self.program.impls_of_type(def).iter();
        let block = blocks.find(|&&block| self.program.header(block).trait_name.as_deref() == Some(of_trait))?;
        Some(Callee::Own(Rc::new([Instance::of(self.program.member(*block, name)?)]), Certainty::Resolved))
    }
}
