//! Format strings: which value goes into which hole.

use smol_str::{SmolStr, ToSmolStr};
use syn::Expr;

use super::paths::Meaning;
use super::{Lowering, NodeId, Style};
use crate::syntax::Span;
use crate::types::{Method, Ty};

/// A value after a format string, with its name if it is written as `name = value`.
type Argument = (Option<SmolStr>, NodeId);

impl Lowering<'_> {
    /// The text that `format!` makes of these arguments.
    pub(super) fn format(&mut self, arguments: &[&Expr]) -> NodeId {
        let [Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(template), .. }), rest @ ..] = arguments else {
            let values = self.expressions(arguments.iter().copied());
            return self.merge(values);
        };
        let values = rest.iter().map(|argument| match argument {
            Expr::Assign(named) if let Expr::Path(name) = &*named.left => {
                (name.path.get_ident().map(ToSmolStr::to_smolstr), self.expression(&named.right))
            }
            value => (None, self.expression(value)),
        });
        let values = values.collect();
        self.template(template, values)
    }

    pub(super) fn template(&mut self, literal: &syn::LitStr, arguments: Vec<Argument>) -> NodeId {
        let (written, at) = (literal.value(), self.span(literal.span()));
        let (mut template, mut holes, mut positional) = (String::new(), Vec::new(), arguments.iter());
        let mut rest = written.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            template.push_str(before);
            if let Some(after) = after.strip_prefix('{') {
                rest = after;
                continue;
            }
            let (hole, after) = after.split_once('}').unwrap_or((after, ""));
            let (name, specification) = hole.split_once(':').unwrap_or((hole, ""));
            let given = match name.parse::<usize>() {
                _ if name.is_empty() => positional.next(),
                Ok(index) => arguments.get(index),
                Err(_) => arguments.iter().find(|argument| argument.0.as_deref() == Some(name)),
            };
            if let Some(value) = given.map(|argument| argument.1).or_else(|| self.captured(name.trim(), at)) {
                let shown = if specification.contains('?') { None } else { self.displayed(value, at) };
                holes.push(shown.unwrap_or(value));
            }
            template.push_str("{}");
            rest = after;
        }
        self.text(&(template + rest), holes, at)
    }

    /// A name in a hole. Markup also allows fields and calls after it: `{props.hint}`, `{idea.read()}`.
    fn captured(&mut self, hole: &str, at: Span) -> Option<NodeId> {
        let mut parts = hole.trim_start_matches(['&', '*']).split('.');
        let root = parts.next()?.trim_end_matches("()");
        let meaning @ (Meaning::Local(_) | Meaning::Static(_)) = self.meaning_of(&[root.into()]) else { return None };
        let value = self.value_of(meaning, at);
        Some(parts.take(8).fold(value, |value, part| match part.split_once('(') {
            None => self.member(value, part, at),
            Some((name, _)) if let Some(callee) = self.program.method(&self.ty(value), &name.into(), 0) => {
                let ty = self.program.call_result(&callee, &self.ty(value), &[], &[]);
                self.call(callee, Style::Method, vec![value], ty, at)
            }
            Some((name, _)) if Method::named(name) == Some(Method::Scalar) => self.constant(Ty::Scalar),
            Some(_) => value,
        }))
    }
}
