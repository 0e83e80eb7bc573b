//! Tokens that follow no known grammar: `view!`, `html!`, `rsx!`, `json!`, log fields.
//!
//! At each token it tries a binding, an element, a named value and an expression, and otherwise steps over it.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use ruling_ir::{NodeId, Operand, Owner};
use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, Pat, Token, token};

use super::Lowering;
use super::expressions::Named;
use crate::types::{Ty, name_of, names_of};

/// The element whose attributes are being read, and all the values met so far.
#[derive(Default)]
struct Reading {
    element: Option<syn::Path>,
    attributes: Vec<Named>,
    values: Vec<NodeId>,
    /// What a `match` that has just been read looks at.
    matched: Option<Operand>,
    /// What the element's `let:` attributes bind for its children.
    bound: Vec<Pat>,
    /// The components whose closing tags are still to come, each with the number of locals before it.
    open: Vec<(SmolStr, usize)>,
}

enum Value {
    Rust(Box<Expr>),
    /// Pieces of text and splices that follow one another.
    Markup(TokenStream),
}

impl Lowering<'_> {
    /// Every value in the tokens.
    pub(super) fn loose_tokens(&mut self, tokens: TokenStream) -> Vec<NodeId> {
        self.foreign_macros += 1;
        let values = self.read_group(tokens, Reading::default());
        self.foreign_macros -= 1;
        values
    }

    fn read_group(&mut self, tokens: TokenStream, mut reading: Reading) -> Vec<NodeId> {
        self.scoped(|this| {
            let read_all = |input: ParseStream| {
                while !input.is_empty() {
                    this.perhaps(|this| this.read_piece(input, &mut reading))?;
                }
                Ok(())
            };
            // The only error is the end of the input.
            _ = read_all.parse2(tokens);
        });
        self.finish_element(&mut reading);
        reading.values
    }

    fn read_piece(&mut self, input: ParseStream, reading: &mut Reading) -> syn::Result<()> {
        if let Some(patterns) =
            (reading.element.is_some() && input.peek(Token![let])).then(|| attempt(input, bound)).flatten()
        {
            reading.bound.extend(patterns);
            return Ok(());
        }
        if self.read_binding(input, reading).is_some() {
            return Ok(());
        }
        if input.peek(Token![#]) && input.peek2(token::Bracket) {
            // An attribute would take the name after it for its expression.
            input.parse::<Token![#]>().and_then(|_| input.parse::<TokenTree>())?;
        } else if input.peek(Token![<]) || input.peek(Token![>]) || (input.peek(Token![/]) && input.peek2(Token![>])) {
            self.read_tag(input, reading)?;
        } else if let Some((element, group)) = attempt(input, braced_element) {
            reading.values.extend(self.read_group(group, Reading { element: Some(element), ..Reading::default() }));
        } else if let Some((name, value)) = attempt(input, |input| attribute(input, reading.element.is_some())) {
            let (at, value) = (self.span(name.span()), self.attribute_value(value));
            reading.attributes.push((name_of(&name), at, value));
            reading.values.push(value);
        } else if let Some(expression) = attempt(input, child) {
            reading.values.push(self.expression(&expression));
        } else if let TokenTree::Group(group) = input.parse()? {
            let inner = Reading { matched: reading.matched.take(), ..Reading::default() };
            reading.values.extend(self.read_group(group.stream(), inner));
        }
        Ok(())
    }

    /// `<name`, `</name`, `>` or the `/` before it.
    fn read_tag(&mut self, input: ParseStream, reading: &mut Reading) -> syn::Result<()> {
        let last_name = |path: &syn::Path| names_of(path).pop();
        let current = reading.element.as_ref().and_then(last_name);
        self.finish_element(reading);
        let closed = match input.parse::<TokenTree>()?.to_smolstr().as_str() {
            "/" => current,
            "<" if input.parse::<Option<Token![/]>>()?.is_some() => {
                input.fork().call(syn::Path::parse_mod_style).ok().as_ref().and_then(last_name)
            }
            "<" => {
                reading.element = attempt(input, syn::Path::parse_mod_style);
                None
            }
            _ => None,
        };
        if let Some(at) = closed.and_then(|name| reading.open.iter().rposition(|open| open.0 == name)) {
            self.forget_locals(reading.open[at].1);
            reading.open.truncate(at);
        }
        Ok(())
    }

    fn attribute_value(&mut self, value: Value) -> NodeId {
        match value {
            Value::Rust(value) => self.expression(&value),
            Value::Markup(tokens) => {
                let values = self.read_group(tokens, Reading::default());
                self.blend(values, Ty::Text)
            }
        }
    }

    /// The head of a `for`, `let`, `if`, `match` or arm, whose body need not be Rust.
    fn read_binding(&mut self, input: ParseStream, reading: &mut Reading) -> Option<()> {
        let head = |input: ParseStream| {
            let (keyword, pattern) = (input.parse::<TokenTree>()?, Pat::parse_multi(input)?);
            let is_loop = keyword.to_smolstr() == "for";
            if is_loop {
                input.parse::<Token![in]>().map(drop)?
            } else {
                input.parse::<Token![=]>().map(drop)?
            }
            Ok((is_loop, pattern, Expr::parse_without_eager_brace(input)?))
        };
        if input.peek(Token![for]) || input.peek(Token![let]) {
            let (is_loop, pattern, source) = attempt(input, head)?;
            let value = if is_loop { self.loop_item(&source) } else { self.operand(&source) };
            self.bind(&pattern, value);
        } else if input.peek(Token![if]) || input.peek(Token![match]) {
            let is_match = input.peek(Token![match]);
            let looked_at = attempt(input, |input| {
                input.parse::<TokenTree>().and_then(|_| Expr::parse_without_eager_brace(input))
            })?;
            reading.matched = Some(self.operand(&looked_at)).filter(|_| is_match);
        } else {
            let value = reading.matched.clone().filter(|_| !input.peek(token::Brace))?;
            let pattern = attempt(input, |input| Ok((Pat::parse_multi(input)?, input.parse::<Token![=>]>()?).0))?;
            self.bind(&pattern, value);
        }
        Some(())
    }

    /// An element that names a component passes its attributes to it.
    fn finish_element(&mut self, reading: &mut Reading) {
        let (element, mut attributes) = (reading.element.take(), std::mem::take(&mut reading.attributes));
        let bound = std::mem::take(&mut reading.bound);
        let path = element.as_ref().map(names_of).unwrap_or_default();
        let name = path.last().cloned().unwrap_or_default();
        self.note_properties(&attributes, Owner::Named(name.as_str().into()));
        if let Some(element) = element.filter(|_| name.starts_with(char::is_uppercase)) {
            let at = self.last_span(&element);
            let given =
                if bound.is_empty() { Vec::new() } else { self.add_children(&path, &mut attributes, bound.len(), at) };
            reading.values.extend(self.component(&path, attributes, at));
            reading.open.push((name, self.declared.len()));
            bound.iter().zip(given).for_each(|(pattern, value)| self.bind(pattern, value));
        }
    }
}

/// Moves on only if the parser succeeds.
fn attempt<T>(input: ParseStream, parse: impl FnOnce(ParseStream) -> syn::Result<T>) -> Option<T> {
    let ahead = input.fork();
    let parsed = parse(&ahead).ok()?;
    input.advance_to(&ahead);
    Some(parsed)
}

/// `let:name` or `let(pattern, ..)`.
fn bound(input: ParseStream) -> syn::Result<Vec<Pat>> {
    input.parse::<Token![let]>()?;
    if input.parse::<Option<Token![:]>>()?.is_some() {
        return Ok(vec![Pat::parse_single.parse2(input.parse::<TokenTree>()?.into())?]);
    }
    let inside;
    syn::parenthesized!(inside in input);
    let patterns = inside.parse_terminated(Pat::parse_single, Token![,])?;
    if input.peek(Token![=]) { Err(input.error("a statement")) } else { Ok(patterns.into_iter().collect()) }
}

/// `input { .. }` or `input(name = ..)`. A struct literal looks the same and is read the same.
fn braced_element(input: ParseStream) -> syn::Result<(syn::Path, TokenStream)> {
    match (syn::Path::parse_mod_style(input)?, input.parse()?) {
        (path, TokenTree::Group(group))
            if group.delimiter() == Delimiter::Brace || starts_with_assignment(group.stream()) =>
        {
            Ok((path, group.stream()))
        }
        _ => Err(input.error("no element")),
    }
}

fn starts_with_assignment(tokens: TokenStream) -> bool {
    let sign = tokens.into_iter().nth(1);
    matches!(sign, Some(TokenTree::Punct(sign)) if sign.as_char() == '=' && sign.spacing() == Spacing::Alone)
}

/// `name = value` or `name: value`; in an element also the shorthands `name,` and `{name}`.
fn attribute(input: ParseStream, in_element: bool) -> syn::Result<(Ident, Value)> {
    let shorthand = |name: Ident| Ok((name.clone(), Value::Rust(syn::parse2(TokenTree::from(name).into())?)));
    if in_element && input.peek(token::Brace) {
        return shorthand(syn::parse2(input.parse::<proc_macro2::Group>()?.stream())?);
    }
    let is_quoted = input.peek(syn::LitStr) && (input.peek2(Token![:]) || input.peek2(Token![=]));
    let mut name = if is_quoted {
        let key: syn::LitStr = input.parse()?;
        let mut name: Ident = syn::parse_str(&key.value().replace('-', "_"))?;
        name.set_span(key.span());
        name
    } else {
        input.call(Ident::parse_any)?
    };
    let is_prefixed =
        |input: ParseStream| input.peek2(Ident::peek_any) && input.peek3(Token![=]) && input.peek(Token![:]);
    if !is_quoted && is_prefixed(input) {
        name = input.parse::<Token![:]>().and_then(|_| input.call(Ident::parse_any))?;
    } else if input.peek(Token![-]) {
        // `aria-placeholder` is a name of its own.
        while input.parse::<Option<Token![-]>>()?.is_some() {
            name = Ident::new(&format!("{}_{}", name.unraw(), input.call(Ident::parse_any)?.unraw()), name.span());
        }
    }
    if input.peek(Token![:]) && !input.peek(Token![::]) {
        return Ok((name, Value::Rust(input.parse::<Token![:]>().and_then(|_| input.parse())?)));
    }
    if input.peek(Token![=]) && !input.peek(Token![==]) && !input.peek(Token![=>]) {
        return Ok((name, input.parse::<Token![=]>().and_then(|_| value(input))?));
    }
    if in_element
        && (input.is_empty()
            || (input.peek(Ident::peek_any) && input.peek2(Token![=]))
            || input.peek(Token![,])
            || input.peek(Token![/])
            || input.peek(Token![>]))
    {
        return shorthand(name);
    }
    Err(input.error("no attribute"))
}

/// A group is markup if Rust cannot read it, or would take its splices for calls.
fn value(input: ParseStream) -> syn::Result<Value> {
    let is_piece = |token: &TokenTree| matches!(token, TokenTree::Literal(_) | TokenTree::Group(_));
    let is_spliced = input.peek(token::Brace)
        && input.fork().parse::<proc_macro2::Group>().is_ok_and(|group| {
            group.stream().into_iter().try_fold(0, |count, token| is_piece(&token).then_some(count + 1)) > Some(1)
        });
    match (!is_spliced).then(|| attempt(input, expression_in_tag)).flatten() {
        Some(value) => Ok(Value::Rust(Box::new(value))),
        None => Ok(Value::Markup(input.parse::<proc_macro2::Group>()?.stream())),
    }
}

/// An expression that stops where its tag does, although `/` and `>` could go on.
fn expression_in_tag(input: ParseStream) -> syn::Result<Expr> {
    let (ahead, mut tokens, mut angles) = (input.fork(), Vec::<TokenTree>::new(), 0);
    while !ahead.is_empty() && tokens.len() < 512 {
        let joined = |text: char| matches!(tokens.last(), Some(TokenTree::Punct(last)) if last.as_char() == text && last.spacing() == Spacing::Joint);
        if ahead.peek(Token![<])
            && (angles > 0 || matches!(tokens.last(), Some(TokenTree::Punct(last)) if last.as_char() == ':'))
        {
            angles += 1;
        } else if ahead.peek(Token![>]) && !joined('-') && !joined('=') {
            angles -= 1;
        }
        if angles < 0 || (ahead.peek(Token![/]) && ahead.peek2(Token![>])) {
            break;
        }
        tokens.push(ahead.parse()?);
    }
    let prefix = |input: ParseStream| Ok((Expr::parse_without_eager_brace(input)?, input.parse::<TokenStream>()?));
    let count = tokens.len();
    let (value, unused) = prefix.parse2(tokens.into_iter().collect())?;
    (unused.into_iter().count()..count).try_for_each(|_| input.parse::<TokenTree>().map(drop))?;
    Ok(value)
}

/// Text or a block stands alone in markup, where a `<` after it opens a tag.
fn child(input: ParseStream) -> syn::Result<Expr> {
    let stands_alone = input.peek(syn::Lit) || input.peek(token::Brace) || input.peek(token::Paren);
    if stands_alone && !input.peek2(Token![.]) && !input.peek2(Token![+]) {
        return syn::parse2(input.parse::<TokenTree>()?.into());
    }
    input.parse()
}
