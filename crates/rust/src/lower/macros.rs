//! Macro calls. The workspace's own are expanded; a foreign one is read as the most Rust that it can be.

use std::sync::Arc;

use proc_macro2::{Group, TokenStream, TokenTree};
use ruling_ir::{Call, Callee, Chain, Effect, Kind, NodeId, Op, Operand, Reach, Side, Span, Style, View, Writing};
use rustc_hash::FxHashSet;
use smol_str::{SmolStr, ToSmolStr};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, MacroDelimiter, Token};

use super::format::{Piece, pieces};
use super::{Lowering, Source};
use crate::library::{LIBRARY, MacroSyntax};
use crate::program::{Namespace, Resolution};
use crate::types::{Ty, names_of};

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> NodeId {
        let (path, at) = (names_of(&call.path), self.last_span(&call.path));
        let name = path.last().map_or("", |name| name.as_str());
        let foreign = match self.program.resolve(self.types.module, &path, Namespace::Values).into_iter().next() {
            Some(Resolution::Foreign(path)) => Some(path),
            _ => None,
        };
        let is_qualified_foreign = path.len() > 1 && foreign.is_some();
        if !is_qualified_foreign
            && let Some(value) = self.named_macro(name, at, call).or_else(|| self.expanded(name, at, call))
        {
            return value;
        }
        let (syntax, is_standard) = LIBRARY.macro_row(name).unzip();
        let chain = match is_standard {
            Some(true) if path.len() == 1 => LIBRARY.macro_chain(&["std", name]),
            _ => LIBRARY.macro_chain(foreign.as_deref().unwrap_or(&path)),
        };
        let event = call_of(
            chain,
            if matches!(syntax, None | Some(MacroSyntax::Message)) { Reach::Unknown } else { Reach::Everyday },
        );
        if let Some(value) = syntax.and_then(|syntax| self.known_macro(syntax, call, &event, at)) {
            return value;
        }
        let mut values =
            self.values_in(call, syntax.filter(|syntax| !matches!(syntax, MacroSyntax::Data | MacroSyntax::Statement)));
        if syntax == Some(MacroSyntax::Data) {
            for value in
                values.iter_mut().filter(|value| !matches!(self.builder[**value].kind, Kind::Text)).collect::<Vec<_>>()
            {
                *value = self.builder.add(Op::Show(*value, View::Serialized), at);
            }
        }
        let operands: Vec<_> = values.iter().copied().map(Operand::of).collect();
        let Some(syntax @ (MacroSyntax::Message | MacroSyntax::Panic | MacroSyntax::Bail | MacroSyntax::Ensure)) =
            syntax
        else {
            let result = self.builder.call_unknown(event, &operands, at);
            return self.typed(result, if syntax == Some(MacroSyntax::Test) { Ty::Scalar } else { Ty::Unknown });
        };
        self.builder.call_row(event, &[], &operands, at);
        if matches!(syntax, MacroSyntax::Bail | MacroSyntax::Ensure) {
            let error =
                self.builder.merge(values[usize::from(syntax == MacroSyntax::Ensure).min(values.len())..].to_vec());
            let error = self.builder.add(Op::Convert(error), at);
            let returned = self.builder.add(Op::Wrap(Side::Error, error), at);
            self.may_return(Some(returned), at);
        }
        if matches!(syntax, MacroSyntax::Panic | MacroSyntax::Bail) {
            self.diverged()
        } else {
            self.constant(Ty::Unknown)
        }
    }

    /// A macro of the workspace that a lint names is a call, and is handed its expansion as a closure. So it can be a gate.
    fn named_macro(&mut self, name: &str, at: Span, call: &syn::Macro) -> Option<NodeId> {
        let chain = self.program.macros.contains_key(name).then(|| Chain::of_path(&[name]))?;
        self.program.named_macros.iter().find(|path| path.matches_foreign(&chain, Style::Macro, Reach::Unknown))?;
        let mut values = self.values_in(call, None);
        values.push(self.function_value(0, &Default::default(), at, |this, _| {
            this.expanded(name, at, call).unwrap_or_else(|| this.constant(Ty::Unknown))
        }));
        let event = call_of(chain, Reach::Unknown);
        let result = self.builder.call_unknown(event, &Vec::from_iter(values.into_iter().map(Operand::of)), at);
        Some(self.typed(result, Ty::Unknown))
    }

    /// Every value in a macro's tokens.
    fn values_in(&mut self, call: &syn::Macro, syntax: Option<MacroSyntax>) -> Vec<NodeId> {
        let has_parentheses = matches!(call.delimiter, MacroDelimiter::Paren(_));
        let is_message = |pieces: &Vec<Piece>| syntax.is_some() || pieces.iter().any(Piece::is_formatted);
        let may_be_message = syntax != Some(MacroSyntax::Test) && (has_parentheses || syntax.is_some());
        if let Some(pieces) =
            may_be_message.then(|| pieces.parse2(call.tokens.clone()).ok()).flatten().filter(is_message)
        {
            return self.perhaps(|this| this.message(&pieces));
        }
        // The named arguments of a message are no properties.
        let properties = self.builder.spots.properties.len();
        let values = self.loose_tokens(call.tokens.clone());
        if syntax.is_some() {
            self.builder.spots.properties.truncate(properties);
        }
        values
    }

    /// `None` if it is read as a message, or if its tokens are not what its row says.
    fn known_macro(&mut self, syntax: MacroSyntax, call: &syn::Macro, event: &Call, at: Span) -> Option<NodeId> {
        let tokens = call.tokens.clone();
        Some(match syntax {
            MacroSyntax::Nothing => self.constant(Ty::Unknown),
            MacroSyntax::Format => {
                let text = self.format(&pieces.parse2(tokens).ok()?);
                let result = self.builder.call_giving(event.clone(), text, at);
                // An error that is made of text is no text.
                let is_text =
                    matches!(&event.callee, Callee::Foreign(chain) if chain.backward().any(|name| name == "std"));
                self.typed(result, if is_text { Ty::Text } else { Ty::Unknown })
            }
            MacroSyntax::Write => {
                let pieces = pieces.parse2(tokens).ok().filter(|pieces| !pieces.is_empty())?;
                let (place, text) = (self.operand(pieces[0].value()), self.format(&pieces[1..]));
                self.builder.call_row(event.clone(), &[], &[Operand::of(place.value), Operand::of(text)], at);
                self.builder.store(&place.place, text, Writing::Adds, at);
                self.constant(Ty::Scalar)
            }
            MacroSyntax::List | MacroSyntax::Tuple | MacroSyntax::Concat => {
                let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.clone());
                let repeated = |input: ParseStream| {
                    Ok((input.parse::<Expr>()?, input.parse::<Token![;]>()?, input.parse::<Expr>()?).0)
                };
                let list = list.ok().or_else(|| Some(Punctuated::from_iter([repeated.parse2(tokens).ok()?])))?;
                let values = self.expressions(&list);
                self.gathered(syntax, values)
            }
            MacroSyntax::Statement => self.statement_macro(tokens, event, at)?,
            MacroSyntax::Data => self.json_macro(tokens, event, at)?,
            MacroSyntax::Select => self.select(&select_arms.parse2(tokens).ok()?),
            MacroSyntax::Stream => {
                let block = syn::Block::parse_within.parse2(without_for_await(tokens)).ok()?;
                let items = self.deferred(at, |this| this.statements(&block));
                self.collection(vec![items])
            }
            _ => return None,
        })
    }

    fn expanded(&mut self, name: &str, at: Span, call: &syn::Macro) -> Option<NodeId> {
        let arguments = self.source.bytes(call.delimiter.span().join());
        let code = Arc::new(self.program.expand(name, at, &self.source.code, arguments, &mut self.expansions)?);
        let (source, Ok(tokens)) = Source::lex(&code, 0..code.text().len()) else { return None };
        let outer = std::mem::replace(&mut self.source, source);
        let given = identifiers(call.tokens.clone());
        let visible = given.iter().filter(|name| self.lookup(name).is_some()).cloned().collect();
        let (first, ambiguous) = (self.declared.len(), std::mem::replace(&mut self.ambiguous, visible));
        self.expansions.depth += 1;
        let value = match syn::Block::parse_within.parse2(tokens.clone()) {
            Ok(statements) => self.statements(&statements),
            Err(_) => {
                let values = self.loose_tokens(tokens);
                self.merge(values)
            }
        };
        (self.source, self.expansions.depth, self.ambiguous) = (outer, self.expansions.depth - 1, ambiguous);
        // A local that the macro names itself is not its caller's.
        for name in self.declared.split_off(first) {
            if given.contains(&name) {
                self.declared.push(name);
            } else {
                self.visible.get_mut(&name).and_then(Vec::pop);
            }
        }
        Some(value)
    }

    fn gathered(&mut self, syntax: MacroSyntax, values: Vec<NodeId>) -> NodeId {
        match (syntax, &values[..]) {
            (MacroSyntax::List, _) => self.collection(values),
            (MacroSyntax::Tuple, _) => self.tuple(values),
            (_, &[only]) => only,
            _ => {
                let joined = values.into_iter().reduce(|left, right| self.builder.concatenate(left, right));
                let text = joined.unwrap_or_else(|| self.builder.nothing());
                self.typed(text, Ty::Text)
            }
        }
    }

    fn select(&mut self, arms: &[SelectArm]) -> NodeId {
        // Every future runs for a while, and one arm runs after them.
        let awaited = arms.iter().map(|arm| self.perhaps(|this| Some(this.operand(&arm.awaited.as_ref()?.1))));
        let awaited: Vec<_> = awaited.collect();
        let values = self.branches(arms.iter().zip(awaited), |this, (arm, value)| {
            arm.awaited.iter().zip(value).for_each(|((pattern, _), value)| this.bind(pattern, value));
            this.expression(&arm.body)
        });
        self.merge(values)
    }
}

pub(super) fn call_of(chain: Chain, reach: Reach) -> Call {
    Call {
        name: chain.last(),
        callee: Callee::Foreign(chain),
        style: Style::Macro,
        arguments: Box::default(),
        effect: Effect::Row,
        reach,
    }
}

fn identifiers(tokens: TokenStream) -> FxHashSet<SmolStr> {
    let (mut pending, mut found) = (vec![tokens], FxHashSet::default());
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            match token {
                TokenTree::Group(group) => pending.push(group.stream()),
                TokenTree::Ident(name) => _ = found.insert(name.to_smolstr()),
                _ => {}
            }
        }
    }
    found
}

struct SelectArm {
    awaited: Option<(syn::Pat, Expr)>,
    body: Expr,
}

/// `pattern = future, if condition => body`, and the arms that await nothing.
fn select_arms(input: ParseStream) -> syn::Result<Vec<SelectArm>> {
    let mut arms = Vec::new();
    if input.peek2(Token![;]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    while !input.is_empty() {
        let awaited = if input.peek2(Token![=>]) {
            input.parse::<TokenTree>().map(|_| None)?
        } else {
            Some((syn::Pat::parse_multi(input)?, input.parse::<Token![=]>().and_then(|_| input.parse())?))
        };
        if input.parse::<Option<Token![,]>>()?.is_some() {
            input.parse::<Token![if]>().and_then(|_| input.parse::<Expr>())?;
        }
        input.parse::<Token![=>]>()?;
        arms.push(SelectArm { awaited, body: Expr::parse_with_earlier_boundary_rule(input)? });
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arms)
}

/// A stream's `for await` is a `for` to us, and syn does not know it.
fn without_for_await(tokens: TokenStream) -> TokenStream {
    let mut follows_for = false;
    let kept = tokens.into_iter().filter_map(|token| {
        let is = |word| matches!(&token, TokenTree::Ident(ident) if ident == word);
        if std::mem::replace(&mut follows_for, is("for")) && is("await") {
            return None;
        }
        let TokenTree::Group(group) = token else { return Some(token) };
        let mut cleaned = Group::new(group.delimiter(), without_for_await(group.stream()));
        cleaned.set_span(group.span());
        Some(cleaned.into())
    });
    kept.collect()
}
