//! Tokens that follow no known grammar: `view!`, `html!`, `rsx!`, `json!`, log fields.
//!
//! At each token it tries a binding, an element, a named value and an expression, and otherwise steps over it.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use ruling_ir::{NodeId, Operand, Owner, Span};
use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, Pat, Token, token};

use super::Lowering;
use super::calls::Target;
use super::expressions::Named;
use super::paths::Meaning;
use crate::program::DefId;
use crate::types::{Ty, names_of};

/// The element whose attributes are being read, and all the values met so far.
#[derive(Default)]
struct Reading {
    element: Option<syn::Path>,
    attributes: Vec<Named>,
    values: Vec<NodeId>,
    /// What a `match` that has just been read looks at.
    matched: Option<Operand>,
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
        if self.read_binding(input, reading).is_some() {
            return Ok(());
        }
        if input.peek(Token![#]) && input.peek2(token::Bracket) {
            // An attribute would take the name after it for its expression.
            input.parse::<Token![#]>().and_then(|_| input.parse::<TokenTree>())?;
        } else if input.peek(Token![<]) || input.peek(Token![>]) {
            self.finish_element(reading);
            let opens = input.parse::<TokenTree>()?.to_smolstr() == "<";
            reading.element = opens.then(|| attempt(input, syn::Path::parse_mod_style)).flatten();
        } else if let Some((element, group)) = attempt(input, braced_element) {
            reading.values.extend(self.read_group(group, Reading { element: Some(element), ..Reading::default() }));
        } else if let Some((name, value)) = attempt(input, |input| attribute(input, reading.element.is_some())) {
            let (at, value) = (self.span(name.span()), self.expression(&value));
            reading.attributes.push((name.unraw().to_smolstr(), at, value));
            reading.values.push(value);
        } else if let Some(expression) = attempt(input, child) {
            reading.values.push(self.expression(&expression));
        } else if let TokenTree::Group(group) = input.parse()? {
            let inner = Reading { matched: reading.matched.take(), ..Reading::default() };
            reading.values.extend(self.read_group(group.stream(), inner));
        }
        Ok(())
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
        let (element, attributes) = (reading.element.take(), std::mem::take(&mut reading.attributes));
        let path = element.as_ref().map(names_of).unwrap_or_default();
        let name = path.last().cloned().unwrap_or_default();
        self.note_properties(&attributes, Owner::Named(name.as_str().into()));
        if let Some(element) = element.filter(|_| name.starts_with(char::is_uppercase)) {
            reading.values.extend(self.component(&path, attributes, self.last_span(&element)));
        }
    }

    fn component(&mut self, path: &[SmolStr], attributes: Vec<Named>, at: Span) -> Option<NodeId> {
        let program = self.program;
        let properties_of = |ty: &Ty| if let Ty::Own(def, _) = ty { program.holder(*def, None) } else { None };
        let meaning = self.meaning_of(path);
        let Meaning::Function(Target::Own(functions, _), _) = &meaning else {
            if let Meaning::Constructor(holder) = meaning
                && path.len() > 1
            {
                return Some(self.build(holder, &attributes, None, at));
            }
            let Ty::Own(def, _) = self.types.named(path, Vec::new()) else { return None };
            let built = program.associated_type(def, "Properties").unwrap_or(Ty::Own(def, [].into()));
            return Some(self.build(properties_of(&built)?, &attributes, None, at));
        };
        let signature = program.signature(DefId::of(functions[0]));
        let arguments = signature.parameters.iter().map(|parameter| {
            match (attributes.iter().find(|attribute| attribute.0 == parameter.name), properties_of(&parameter.ty)) {
                (Some(attribute), _) => attribute.2,
                (None, Some(holder)) => self.build(holder, &attributes, None, at),
                (None, None) => self.constant(Ty::Unknown),
            }
        });
        let arguments = arguments.map(Operand::of).collect();
        Some(self.apply(meaning, arguments, &[], at))
    }
}

/// Moves on only if the parser succeeds.
fn attempt<T>(input: ParseStream, parse: impl FnOnce(ParseStream) -> syn::Result<T>) -> Option<T> {
    let ahead = input.fork();
    let parsed = parse(&ahead).ok()?;
    input.advance_to(&ahead);
    Some(parsed)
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
fn attribute(input: ParseStream, in_element: bool) -> syn::Result<(Ident, Expr)> {
    if in_element && input.peek(token::Brace) {
        let name: Ident = syn::parse2(input.parse::<proc_macro2::Group>()?.stream())?;
        return Ok((name.clone(), syn::parse2(TokenTree::from(name).into())?));
    }
    if input.peek(syn::LitStr) && input.peek2(Token![:]) {
        // A key of `json!`.
        let key: syn::LitStr = input.parse()?;
        let mut name: Ident = syn::parse_str(&key.value().replace('-', "_"))?;
        name.set_span(key.span());
        return Ok((name, input.parse::<Token![:]>().and_then(|_| input.parse())?));
    }
    let mut name = input.call(Ident::parse_any)?;
    let is_prefixed =
        |input: ParseStream| input.peek2(Ident::peek_any) && input.peek3(Token![=]) && input.peek(Token![:]);
    if is_prefixed(input) {
        name = input.parse::<Token![:]>().and_then(|_| input.call(Ident::parse_any))?;
    } else if input.peek(Token![-]) {
        // `aria-placeholder` is a name of its own.
        while input.parse::<Option<Token![-]>>()?.is_some() {
            name = Ident::new(&format!("{}_{}", name.unraw(), input.call(Ident::parse_any)?.unraw()), name.span());
        }
    }
    if input.peek(Token![:]) && !input.peek(Token![::]) {
        return Ok((name, input.parse::<Token![:]>().and_then(|_| input.parse())?));
    }
    if input.peek(Token![=]) && !input.peek(Token![==]) && !input.peek(Token![=>]) {
        return Ok((name, input.parse::<Token![=]>().and_then(|_| attribute_value(input))?));
    }
    if in_element
        && (input.is_empty()
            || (input.peek(Ident::peek_any) && input.peek2(Token![=]))
            || input.peek(Token![,])
            || input.peek(Token![/])
            || input.peek(Token![>]))
    {
        return Ok((name.clone(), syn::parse2(TokenTree::from(name).into())?));
    }
    Err(input.error("no attribute"))
}

/// An expression that stops where its tag does, although `/` and `>` could go on.
fn attribute_value(input: ParseStream) -> syn::Result<Expr> {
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
