//! Format strings: which value goes into which hole, and how it is shown there.

use ruling_ir::{Mutability, NodeId, Op, Operand, Span, Style, View};
use smol_str::SmolStr;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Expr, Ident, Token};

use super::Lowering;
use super::paths::Meaning;
use crate::types::{Ty, name_of};

/// One argument of a macro that takes a format string: `value`, `name = value`, `a.b = ?value`, `%value`.
pub(super) struct Piece {
    name: Option<SmolStr>,
    view: Option<View>,
    value: Expr,
}

/// A value after a format string.
pub(super) struct Argument {
    name: Option<SmolStr>,
    operand: Operand,
    /// What the holes that name it show of it.
    shown: Vec<NodeId>,
}

impl Piece {
    fn template(&self) -> Option<&syn::LitStr> {
        let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(template), .. }) = &self.value else { return None };
        self.name.is_none().then_some(template)
    }

    pub fn is_formatted(&self) -> bool {
        self.view.is_some() || self.template().is_some_and(|template| template.value().contains('{'))
    }

    pub fn is_bare(&self) -> bool {
        self.name.is_none() && self.view.is_none()
    }

    pub fn value(&self) -> &Expr {
        &self.value
    }
}

pub(super) fn pieces(input: ParseStream) -> syn::Result<Vec<Piece>> {
    let mut found = Vec::new();
    while !input.is_empty() {
        let ahead = input.fork();
        let mut name = ahead.call(Ident::parse_any).map(|name| name_of(&name)).ok();
        while name.is_some() && ahead.parse::<Option<Token![.]>>()?.is_some() && ahead.call(Ident::parse_any).is_ok() {}
        let is_named = (ahead.peek(Token![=]) && !ahead.peek(Token![==]) && !ahead.peek(Token![=>]))
            || (ahead.peek(Token![:]) && !ahead.peek(Token![::]));
        if name.is_some() && is_named {
            ahead.parse::<proc_macro2::Punct>()?;
            syn::parse::discouraged::Speculative::advance_to(input, &ahead);
        } else {
            name = None;
        }
        let debug = input.parse::<Option<Token![?]>>()?.map(|_| View::Debug);
        let view = debug.or(input.parse::<Option<Token![%]>>()?.map(|_| View::Display));
        found.push(Piece { name, view, value: input.parse()? });
        if input.parse::<Option<Token![;]>>()?.is_none() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(found)
}

impl Lowering<'_> {
    /// The text that `format!` makes of these.
    pub(super) fn format(&mut self, pieces: &[Piece]) -> NodeId {
        let Some(template) = pieces.first().and_then(Piece::template) else {
            let values = self.message(pieces);
            return self.merge(values);
        };
        let mut arguments = self.format_arguments(&pieces[1..]);
        self.template(template, &mut arguments)
    }

    /// What each piece adds to a message. A format string adds the names that it captures.
    pub(super) fn message(&mut self, pieces: &[Piece]) -> Vec<NodeId> {
        let template = pieces.iter().position(|piece| piece.template().is_some());
        let (fields, rest) = pieces.split_at(template.unwrap_or(pieces.len()));
        let mut values = self.fields(fields);
        if let Some((template, rest)) = rest.split_first().and_then(|(first, rest)| Some((first.template()?, rest))) {
            let (mut arguments, at) = (self.format_arguments(rest), self.span(template.span()));
            let (text, mut holes) = self.holes(template, &mut arguments);
            holes.retain(|hole| !arguments.iter().any(|argument| argument.shown.contains(hole)));
            values.push(self.text(text, holes, at));
            for Argument { operand, shown, .. } in arguments {
                values.push(if shown.is_empty() { operand.value } else { self.merge(shown) });
            }
        }
        values
    }

    pub(super) fn fields(&mut self, fields: &[Piece]) -> Vec<NodeId> {
        let shown = |field: &Piece| {
            let operand = self.operand(&field.value);
            field.view.map_or(operand.value, |view| self.shown(&operand, view, self.at(operand.value)))
        };
        fields.iter().map(shown).collect()
    }

    fn format_arguments(&mut self, pieces: &[Piece]) -> Vec<Argument> {
        pieces
            .iter()
            .map(|piece| Argument { name: piece.name.clone(), operand: self.operand(&piece.value), shown: Vec::new() })
            .collect()
    }

    pub(super) fn template(&mut self, literal: &syn::LitStr, arguments: &mut [Argument]) -> NodeId {
        let (template, holes) = self.holes(literal, arguments);
        self.text(template, holes, self.span(literal.span()))
    }

    /// A format string with `{}` for each hole, and what the holes show.
    fn holes(&mut self, literal: &syn::LitStr, arguments: &mut [Argument]) -> (String, Vec<NodeId>) {
        let (written, at) = (literal.value(), self.span(literal.span()));
        let (mut template, mut holes, mut positions) = (String::new(), Vec::new(), 0..);
        let mut rest = written.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            template.push_str(before);
            if let Some(after) = after.strip_prefix('{') {
                rest = after;
                continue;
            }
            let (hole, after) = after.split_once('}').unwrap_or((after, ""));
            let (name, specification) = hole.split_once(':').unwrap_or((hole, ""));
            // `.*` takes a precision first.
            positions.by_ref().take(usize::from(specification.contains(".*"))).for_each(drop);
            let index = match name.parse::<usize>() {
                _ if name.is_empty() => positions.next(),
                Ok(index) => Some(index),
                Err(_) => arguments.iter().position(|argument| argument.name.as_deref() == Some(name)),
            };
            let argument = index.and_then(|index| arguments.get_mut(index));
            let operand =
                argument.as_ref().map(|argument| argument.operand.clone()).or_else(|| self.captured(name.trim(), at));
            let view = match specification.chars().last() {
                Some('?') => View::Debug,
                Some('x' | 'X' | 'o' | 'b' | 'e' | 'E' | 'p') => View::Library,
                _ => View::Display,
            };
            let shown = match operand {
                Some(operand) => self.shown(&operand, view, at),
                None => self.constant(Ty::Unknown),
            };
            argument.into_iter().for_each(|argument| argument.shown.push(shown));
            holes.push(shown);
            template.push_str("{}");
            rest = after;
        }
        (template + rest, holes)
    }

    pub(super) fn shown(&mut self, operand: &Operand, view: View, at: Span) -> NodeId {
        match (self.ty(operand.value), view) {
            (Ty::Text | Ty::Scalar, View::Display) => operand.value,
            (ty, View::Debug) if ty.is_secret() => self.constant(Ty::Text),
            (Ty::Own(..), View::Display) if let Some(text) = self.formatted_by(operand, "Display", at) => text,
            (ty, _) => {
                // The search finds this call again by the value's type. Here it is one that the function makes.
                if matches!(ty, Ty::Own(..)) {
                    self.formatted_by(operand, "Debug", at);
                }
                self.builder.add(Op::Show(operand.value, view), at)
            }
        }
    }

    /// The text of a value whose type has a `Display` or a `Debug` of its own.
    pub(super) fn formatted_by(&mut self, operand: &Operand, of_trait: &str, at: Span) -> Option<NodeId> {
        let Ty::Own(def, _) = self.ty(operand.value) else { return None };
        self.program.trait_method(def, of_trait, "fmt")?;
        let empty = self.builder.nothing();
        let formatter = self.builder.declare(Default::default(), at, empty, Mutability::Borrowed);
        let operands = [Operand::of(operand.value), self.read(formatter, at)];
        self.call_trait(of_trait, "fmt", &operands, at)?;
        let written = self.builder.read(formatter, at);
        Some(self.typed(written, Ty::Text))
    }

    /// A name in a hole. Markup also allows fields and calls after it: `{props.hint}`, `{idea.read()}`.
    fn captured(&mut self, hole: &str, at: Span) -> Option<Operand> {
        let mut parts = hole.trim_start_matches(['&', '*']).split('.');
        let root = parts.next()?.trim_end_matches("()");
        let meaning @ (Meaning::Local(_) | Meaning::Static(_)) = self.meaning_of(&[root.into()]) else { return None };
        let root = self.operand_of(meaning, at);
        Some(parts.take(8).fold(root, |operand, part| match part.split_once('(') {
            None => self.member(operand, part, at),
            Some((name, _)) => {
                let (target, receiver) = self.method(operand, &name.into(), 0);
                Operand::of(self.call(&target, Style::Method, vec![receiver], &[], at))
            }
        }))
    }
}
