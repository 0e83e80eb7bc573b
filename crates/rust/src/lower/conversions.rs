//! The workspace's own `From`, `FromStr`, `Default` and `Display`, behind a call that names only the trait or its method.
//! Which one runs depends on the type that the code around it asks for, so that is handed down first.

use ruling_ir::{Chain, NodeId, Op, Operand, Span};
use syn::Expr;

use super::Lowering;
use crate::library::{LIBRARY, Passing};
use crate::program::DefId;
use crate::types::{Ty, known_type, name_of};

#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    From,
    Parse,
    Default,
}

impl Conversion {
    fn named(name: &str) -> Option<Self> {
        match name {
            "into" | "try_into" | "from" | "try_from" => Some(Self::From),
            "parse" | "from_str" => Some(Self::Parse),
            "default" => Some(Self::Default),
            _ => None,
        }
    }
}

type Asked<'a, 'p> = &'a dyn Fn(&mut Lowering<'p>) -> Ty;

impl<'p> Lowering<'p> {
    /// What the workspace's own `From` makes of a value.
    pub(super) fn converted(&mut self, operand: &Operand, to: &Ty, at: Span) -> Option<NodeId> {
        let from = self.ty(operand.value);
        let functions = self.program.conversions(&from, to);
        let made = (!functions.is_empty()).then(|| self.call_functions(functions, vec![operand.clone()], at))?;
        if !from.is_unknown() && !to.is_unknown() {
            return Some(made);
        }
        // Some other `From` may be the one that is meant.
        let other = self.builder.add(Op::Convert(operand.value), at);
        let either = self.builder.merge(vec![made, other]);
        Some(self.typed(either, to.clone()))
    }

    /// What a `From` that takes any type makes of a value.
    pub(super) fn converted_by_blanket(&mut self, operand: &Operand, to: &Ty, at: Span) -> Option<NodeId> {
        let mut functions = self.program.conversions(&Ty::Unknown, to);
        let takes = |function| self.program.signature(DefId::of(function)).parameters.first();
        functions.retain(|&function| takes(function).is_some_and(|taken| matches!(taken.ty, Ty::Parameter(_))));
        let made = (!functions.is_empty()).then(|| self.call_functions(functions, vec![operand.clone()], at))?;
        // The error may be of that type already.
        Some(self.builder.merge(vec![made, operand.value]))
    }

    /// Tells each conversion that gives an expression its value, or its elements, which type it is to make.
    pub(super) fn expect(&mut self, expression: &Expr, ty: Asked<'_, 'p>) {
        match expression {
            Expr::MethodCall(call) => {
                self.expect_of_name(&call.method, ty);
                self.expect_through(call, ty);
            }
            Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => self.expect(expr, ty),
            Expr::Call(call) if let Expr::Path(written) = &*call.func => {
                self.expect_of_path(written, ty);
                match call.args.first().filter(|_| call.args.len() == 1) {
                    Some(error) if written.path.is_ident("Err") => {
                        self.expect(error, &|this| this.expected_error.clone())
                    }
                    Some(inner) if self.wraps(written) => self.expect(inner, ty),
                    _ => {}
                }
            }
            Expr::Match(choice) => choice.arms.iter().for_each(|arm| self.expect(&arm.body, ty)),
            Expr::If(choice) => {
                let branches =
                    last_of(&choice.then_branch).into_iter().chain(choice.else_branch.iter().map(|branch| &*branch.1));
                branches.for_each(|branch| self.expect(branch, ty));
            }
            Expr::Block(block) => last_of(&block.block).into_iter().for_each(|last| self.expect(last, ty)),
            _ => {}
        }
    }

    /// The same for the receiver or the function of a call that gives what they do.
    pub(super) fn expect_through(&mut self, call: &syn::ExprMethodCall, ty: Asked<'_, 'p>) {
        for passing in LIBRARY.passings(&name_of(&call.method)) {
            match (passing, call.args.last()) {
                (Passing::Receiver, _) => self.expect(&call.receiver, ty),
                // Other types are made of elements that they do not show.
                (Passing::Elements, _) => self.expect(&call.receiver, &|this| {
                    Some(ty(this)).filter(|list| matches!(list, Ty::Many(_))).unwrap_or_default()
                }),
                (Passing::Function, Some(Expr::Closure(closure))) => self.expect(&closure.body, ty),
                (Passing::Function, Some(Expr::Path(function))) => self.expect_of_path(function, ty),
                (Passing::Function, _) => {}
            }
        }
    }

    /// The same for what the function returns, whose error is known too.
    pub(super) fn expect_returned(&mut self, expression: &Expr) {
        self.expected_error = self.exit.error.clone();
        self.expect(expression, &|this| this.exit.output.clone());
        self.expected_error = Ty::Unknown;
    }

    fn expect_of_path(&mut self, function: &syn::ExprPath, ty: Asked<'_, 'p>) {
        function.path.segments.last().into_iter().for_each(|last| self.expect_of_name(&last.ident, ty));
    }

    fn expect_of_name(&mut self, name: &syn::Ident, ty: Asked<'_, 'p>) {
        if Conversion::named(&name_of(name)).is_some() {
            let (at, ty) = (self.span(name.span()), ty(self));
            self.expected.insert(at, ty);
        }
    }

    /// The workspace's own function behind a method without arguments, such as `into` or `to_string`.
    pub(super) fn own_conversion(&mut self, name: &str, given: &Operand, written: &[Ty], at: Span) -> Option<NodeId> {
        if name == "to_string" {
            return self.formatted_by(given, "Display", at);
        }
        let (conversion, expected) = (Conversion::named(name)?, self.expected.remove(&at));
        let to = written.first().cloned().or(expected).unwrap_or_default();
        self.made_as(conversion, std::slice::from_ref(given), &to, at)
    }

    /// The same behind a path such as `Into::into`, `Default::default` or `String::from`.
    pub(super) fn own_conversion_by_path(
        &mut self,
        chain: &Chain,
        operands: &[Operand],
        written: &[Ty],
        at: Span,
    ) -> Option<NodeId> {
        let name = chain.last();
        if let ("to_string", [given]) = (name.as_str(), operands) {
            return self.formatted_by(given, "Display", at);
        }
        let (conversion, owner) = (Conversion::named(&name)?, chain.backward().nth(1)?);
        let expected = self.expected.remove(&at);
        let to = match owner.as_str() {
            "Into" | "TryInto" | "str" => written.first().cloned().or(expected).unwrap_or_default(),
            "From" | "TryFrom" | "FromStr" | "Default" => expected.unwrap_or_default(),
            _ if conversion == Conversion::From && matches!(self.ty(operands.first()?.value), Ty::Own(..)) => {
                let to =
                    known_type(&[owner], written).unwrap_or_else(|| Ty::Foreign(chain.clone(), Default::default()));
                Some(to).filter(|to| !to.element().is_unknown())?
            }
            _ => return None,
        };
        self.made_as(conversion, operands, &to, at)
    }

    /// A conversion that an adapter runs is asked for the whole list, and makes one element.
    fn made_as(&mut self, conversion: Conversion, operands: &[Operand], to: &Ty, at: Span) -> Option<NodeId> {
        let element = if let Ty::Many(element) = to { Some(&**element) } else { None };
        let function = match (conversion, operands, element.unwrap_or(to)) {
            (Conversion::From, [given], _) => {
                return self.converted(given, to, at).or_else(|| self.converted(given, element?, at));
            }
            (Conversion::Parse, [_], Ty::Own(def, _)) => self.program.trait_method(*def, "FromStr", "from_str")?,
            (Conversion::Default, [], _) if let Ty::Own(def, _) = to => {
                self.program.trait_method(*def, "Default", "default")?
            }
            _ => return None,
        };
        Some(self.call_functions(vec![function], operands.to_vec(), at))
    }
}

pub(super) fn last_of(block: &syn::Block) -> Option<&Expr> {
    if let Some(syn::Stmt::Expr(last, None)) = block.stmts.last() { Some(last) } else { None }
}
