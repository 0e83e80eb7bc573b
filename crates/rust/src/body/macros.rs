//! Macro calls. The workspace's own are expanded; a foreign one is read as the most Rust that it can be.

use std::rc::Rc;

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::{Lowering, NodeId, Op, Source, Style};
use crate::program::{Namespace, Resolution};
use crate::syntax::Span;
use crate::types::{Callee, Chain, Ty, names_of};

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> NodeId {
        let (path, at) = (names_of(&call.path), self.last_span(&call.path));
        let name = path.last().map_or("", |name| name.as_str());
        let foreign = match self.program.resolve(self.types.module, &path, Namespace::Values).into_iter().next() {
            Some(Resolution::Foreign(path)) => Some(path),
            _ => None,
        };
        let is_qualified_foreign = path.len() > 1 && foreign.is_some();
        if !is_qualified_foreign && let Some(value) = self.expanded(name, at, call) {
            return value;
        }
        let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone()).ok();
        let list: Option<Vec<_>> = list.as_ref().map(|list| list.iter().collect());
        let properties = self.body.properties.len();
        let values = match (name, list.as_deref()) {
            ("stringify" | "quote" | "cfg" | "macro_rules" | "lazy_static" | "thread_local", _) => Vec::new(),
            ("format" | "format_args", Some(list)) => return self.format(list),
            ("write" | "writeln", Some([place, list @ ..])) => {
                let (place, value) = (self.expression(place), self.format(list));
                self.note_stored(place, value);
                return self.add(Op::Assign { place, value }, Ty::Scalar, at);
            }
            ("vec" | "join" | "try_join" | "concat" | "pin", Some(list)) => return self.gathered(name, list),
            ("select" | "select_biased", _) if let Ok(arms) = select_arms.parse2(call.tokens.clone()) => {
                return self.select(&arms);
            }
            ("stream" | "try_stream", _)
                if let Ok(block) = syn::Block::parse_within.parse2(without_for_await(call.tokens.clone())) =>
            {
                let items = self.deferred(|this| this.statements(&block));
                return self.collection(vec![items]);
            }
            _ => self.loose_tokens(call.tokens.clone()),
        };
        // The named arguments of a message are no properties.
        if name.contains("print")
            || name.contains("span")
            || matches!(name, "trace" | "debug" | "info" | "warn" | "error" | "event" | "panic" | "t" | "fl")
        {
            self.body.properties.truncate(properties);
        }
        let is_standard = path.len() == 1
            && matches!(
                name,
                "print" | "println" | "eprint" | "eprintln" | "panic" | "todo" | "unimplemented" | "env" | "dbg"
            );
        let chain = Chain::of_path(&if is_standard {
            vec!["std".into(), name.into()]
        } else {
            foreign.unwrap_or_else(|| path.clone())
        });
        let never_returns =
            matches!(name, "panic" | "todo" | "unimplemented" | "unreachable" | "bail" | "anyhow" | "matches");
        let ty = if name == "matches" { Ty::Scalar } else { Ty::Unknown };
        let value = self.call(Callee::Foreign(chain), Style::Macro, values, ty.clone(), at);
        if never_returns { self.constant(ty) } else { value }
    }

    fn expanded(&mut self, name: &str, at: Span, call: &syn::Macro) -> Option<NodeId> {
        let bytes = call.delimiter.span().join().byte_range();
        let arguments = bytes.start + self.source.offset..bytes.end + self.source.offset;
        let code = self.program.expand(name, at, &self.source.code, arguments, self.expansions)?;
        let tokens: TokenStream = code.text().parse().ok()?;
        let outer = std::mem::replace(&mut self.source, Source { code: Rc::new(code), offset: 0 });
        self.expansions += 1;
        let value = match syn::Block::parse_within.parse2(tokens.clone()) {
            Ok(statements) => self.statements(&statements),
            Err(_) => {
                let values = self.loose_tokens(tokens);
                self.merge(values)
            }
        };
        (self.source, self.expansions) = (outer, self.expansions - 1);
        Some(value)
    }

    fn gathered(&mut self, name: &str, list: &[&Expr]) -> NodeId {
        let values = self.expressions(list.iter().copied());
        match name {
            "vec" => self.collection(values),
            "join" | "try_join" => self.tuple(values),
            _ => {
                let joined =
                    values.into_iter().reduce(|left, right| self.add_unplaced(Op::Concatenate(left, right), Ty::Text));
                joined.unwrap_or_else(|| self.constant(Ty::Text))
            }
        }
    }

    fn select(&mut self, arms: &[SelectArm]) -> NodeId {
        let values = arms.iter().map(|arm| match &arm.awaited {
            Some((pattern, future)) => {
                let value = self.expression(future);
                self.arm(pattern, value, &arm.body)
            }
            None => self.expression(&arm.body),
        });
        let values = values.collect();
        self.merge(values)
    }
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
