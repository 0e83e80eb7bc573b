//! Macros: those that format text, and the workspace's own.

use std::rc::Rc;
use std::sync::Arc;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use ruling_ir::Span;
use ruling_source::path;
use smol_str::ToSmolStr;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit};

use super::outcome::Work;
use super::text::{Text, Texts};
use super::value::Value;
use super::{Frame, Mode, Run};

/// The SQL reader takes nothing much longer for a hole.
const MAX_SPELLING: usize = 64;

const FORMATTING: [&str; 5] = ["format", "format_args", "formatdoc", "formatcp", "format_sql"];
const WRITING: [&str; 3] = ["write", "writeln", "writedoc"];
const JOINING: [&str; 4] = ["concat", "concatcp", "concatdoc", "indoc"];
const DIVERGING: [&str; 3] = ["unreachable", "unimplemented", "todo"];

/// The words of an argument, by which two holes are the same or not.
fn spelling(argument: &Expr) -> String {
    let written = argument.to_token_stream().to_string();
    let words: Vec<_> = written.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").chars().take(MAX_SPELLING).collect()
}

impl Run<'_, '_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Value {
        let Some(last) = call.path.segments.last() else { return Value::Nothing };
        // A message gives nothing, and a panic does not come back.
        let Some(at) = self.arrive(last.ident.span()) else { return Value::Nothing };
        let name = last.ident.to_string();
        if let Some(value) = self.expanded(&name, call, at) {
            return value;
        }
        let Ok(arguments) = call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) else {
            self.literals_among(call.tokens.clone());
            return Value::unknown(at);
        };
        let arguments: Vec<_> = arguments.into_iter().collect();
        match (name.as_str(), arguments.as_slice()) {
            (name, [template, rest @ ..]) if FORMATTING.contains(&name) => {
                let parts = self.formatted(template, rest, at);
                self.joined(&parts)
            }
            (name, [target, template, rest @ ..]) if WRITING.contains(&name) => {
                let (target, mut parts) = (self.cell(target), self.formatted(template, rest, at));
                let before = target.borrow().clone();
                parts.insert(0, self.texts(&before, "{}", at));
                parts.extend((name == "writeln").then(|| vec![Rc::new(Text::standing_for("\n", at, None))]));
                // What goes to a file or a formatter that is not known is no statement of this program.
                if before.is_known() {
                    target.replace(self.joined(&parts));
                }
                Value::Nothing
            }
            (name, all) if JOINING.contains(&name) => {
                let values = self.values(all);
                self.concatenated(&values, at)
            }
            ("stringify", [Expr::Path(path)]) if let Some(word) = path.path.get_ident() => {
                Value::Text(Rc::new(Text::standing_for(&word.to_string(), self.frame.span(word.span()), None)))
            }
            ("include_str", [Expr::Lit(syn::ExprLit { lit: Lit::Str(file), .. })])
                if matches!(self.mode, Mode::Migration) =>
            {
                let folder = path::parent(&self.program.files[at.file as usize].source.path);
                self.step(Work::Included(path::join(folder, &file.value())));
                Value::unknown(at)
            }
            ("vec", all) => Value::list(all.iter().map(|one| self.stored(one))),
            (name, _) if DIVERGING.contains(&name) => Value::Nothing,
            (_, all) => {
                self.values(all);
                Value::unknown(at)
            }
        }
    }

    fn expanded(&mut self, name: &str, call: &syn::Macro, at: Span) -> Option<Value> {
        let (bytes, offset) = (call.delimiter.span().join().byte_range(), self.frame.offset);
        let arguments = offset + bytes.start..offset + bytes.end;
        let code = self.program.expand(name, at, &self.frame.code, arguments, &mut self.expansions)?;
        self.spend(code.text().len() / 8).then_some(())?;
        let statements = syn::Block::parse_within.parse_str(code.text()).ok()?;
        let frame = Frame { code: Arc::new(code), offset: 0, returned: Vec::new(), ..self.frame.clone() };
        (self.expansions.depth, self.depth) = (self.expansions.depth + 1, self.depth + 1);
        let value = self.within(frame, |run| run.block(&statements));
        (self.expansions.depth, self.depth) = (self.expansions.depth - 1, self.depth - 1);
        Some(value)
    }

    fn literals_among(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.literals_among(group.stream()),
                TokenTree::Literal(literal) => _ = self.literal(&Lit::new(literal)),
                _ => {}
            }
        }
    }

    fn formatted(&mut self, template: &Expr, arguments: &[Expr], at: Span) -> Vec<Texts> {
        let template = match template {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(string), .. }) => Rc::new(self.string(string)),
            other => {
                let value = self.value(other);
                self.texts(&value, "{_}", at).remove(0)
            }
        };
        self.supersede(&template);
        let given = arguments.iter().map(|argument| match argument {
            Expr::Assign(named) if let Expr::Path(name) = &*named.left => {
                (name.path.get_ident().map(ToSmolStr::to_smolstr), self.value(&named.right))
            }
            other => (None, self.value(other)),
        });
        let given: Vec<_> = given.collect();
        let (text, mut parts, mut start, mut positions) = (template.as_str(), Vec::new(), 0, 0..);
        while let Some(open) = text[start..].find(['{', '}']).map(|found| start + found) {
            let is_doubled = text.as_bytes().get(open + 1) == Some(&text.as_bytes()[open]);
            let Some(close) = text[open..].find('}').map(|found| open + found).filter(|&end| !is_doubled && end > open)
            else {
                parts.push(vec![template.slice(start..open + 1)]);
                start = open + 1 + usize::from(is_doubled);
                continue;
            };
            let (name, place) =
                (text[open + 1..close].split(':').next().unwrap_or_default(), template.span(open..close + 1));
            let position = if name.is_empty() { positions.next() } else { name.parse::<usize>().ok() };
            let value = match position.or_else(|| given.iter().position(|one| one.0.as_deref() == Some(name))) {
                Some(position) => given.get(position).map_or(Value::unknown(place), |one| one.1.clone()),
                None => self.named(vec![name.into()], place),
            };
            let spelling = position.and_then(|position| arguments.get(position)).map_or(name.to_owned(), spelling);
            parts.extend([vec![template.slice(start..open)], self.texts(&value, &format!("{{{spelling}}}"), place)]);
            start = close + 1;
        }
        parts.push(vec![template.slice(start..text.len())]);
        parts
    }
}
