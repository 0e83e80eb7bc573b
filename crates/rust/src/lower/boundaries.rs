//! The ends of a boundary that are no calls: a function that an attribute serves, and a macro of SQL or of JSON.

use heck::ToLowerCamelCase;
use ruling_ir::{Boundary, Call, Field, Name, NodeId, Offer, Op, Operand, Span};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::Lowering;
use crate::library::{LIBRARY, Serves};
use crate::program::{DefId, Program};

/// What an attribute makes of a function.
pub(crate) struct Served {
    pub boundary: Boundary,
    method: Option<String>,
    address: String,
}

enum Json {
    Object(Vec<(Option<Name>, Json)>),
    Array(Vec<Json>),
    Value(Box<Expr>),
}

impl Program {
    pub(crate) fn served(&self, id: DefId) -> Option<Served> {
        self.defs[id].attributes().find_map(|attribute| {
            let path = attribute.trim_start_matches(['#', '[']).split(['(', ']']).next()?.trim();
            let name = path.rsplit("::").next()?.trim();
            match LIBRARY.attribute_row(name, |library| self.foreign_crates().any(|own| own == library))? {
                Serves::Command => Some(Served {
                    boundary: Boundary::Command,
                    method: None,
                    address: self.defs[id].name().to_string(),
                }),
                Serves::Route => {
                    let address = attribute.split('"').nth(1)?.split('?').next()?.to_owned();
                    Some(Served { boundary: Boundary::Http, method: Some(name.to_owned()), address })
                }
            }
        })
    }
}

impl Lowering<'_> {
    /// A route's parameter may be the body of a request, and a command's is a key of it.
    pub(super) fn or_sent(&mut self, parameter: NodeId, name: &str) -> NodeId {
        let Some((boundary, incoming)) = self.incoming else { return parameter };
        let at = self.at(parameter);
        let mut sent = vec![self.builder.add(Op::Decode(incoming), at)];
        if boundary == Boundary::Command {
            let keys = [name.to_owned(), name.to_lower_camel_case()];
            sent = keys.map(|key| self.builder.add(Op::Part(sent[0], Field::named(key.into())), at)).into();
        }
        self.merge([vec![parameter], sent].concat())
    }

    pub(super) fn offer_result(&mut self, Served { boundary, method, address }: Served, at: Span) {
        let result = self.builder.merge(self.exit.frame.results().to_vec());
        let (reply, address) = (self.builder.add(Op::Encode(result), at), self.builder.text(address, Vec::new(), at));
        let router = (boundary == Boundary::Http).then(|| self.builder.add(Op::Router(None), at));
        let (method, incoming) =
            (method.map(|method| self.builder.text(method, Vec::new(), at)), self.incoming.map(|one| one.1));
        self.builder
            .add(Op::Offer(Box::new(Offer { boundary, router, method, address, reply, handler: None, incoming })), at);
    }

    /// A type may come before the text, and its parameters come after.
    pub(super) fn statement_macro(
        &mut self,
        tokens: proc_macro2::TokenStream,
        event: &Call,
        at: Span,
    ) -> Option<NodeId> {
        let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens).ok()?;
        let mut rest = list.iter().skip_while(|one| !matches!(one, Expr::Lit(_)));
        let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = rest.next()? else { return None };
        let statement = ruling_sql::read_access(&text.value())?;
        let values: Vec<_> = rest.map(|one| self.expression(one)).collect();
        // A lint counts arguments as they are written, so a type and the statement keep their places.
        let constants: Vec<_> = (values.len()..list.len()).map(|_| self.builder.nothing()).collect();
        let operands: Vec<_> = constants.iter().chain(&values).copied().map(Operand::of).collect();
        let call = self.builder.next_id();
        self.builder.call_row(event.clone(), &[], &operands, at);
        let row = self.builder.statement(call, statement, at);
        let value = self.builder.bind(row, &values, at);
        let ruling_ir::Callee::Foreign(chain) = &event.callee else { return None };
        Some(self.add(Op::Returned { call, value }, crate::types::Ty::Foreign(chain.clone(), Default::default()), at))
    }

    /// Each key keeps its own value.
    pub(super) fn json_macro(&mut self, tokens: proc_macro2::TokenStream, event: &Call, at: Span) -> Option<NodeId> {
        let data = self.json_value(&json.parse2(tokens).ok()?, at);
        let shown = self.builder.add(Op::Show(data, ruling_ir::View::Serialized), at);
        Some(self.builder.call_giving(event.clone(), shown, at))
    }

    fn json_value(&mut self, written: &Json, at: Span) -> NodeId {
        match written {
            Json::Value(value) => self.expression(value),
            Json::Array(all) => {
                let elements = all.iter().map(|one| self.json_value(one, at)).collect();
                self.builder.merge(elements)
            }
            Json::Object(all) => {
                let fields = all
                    .iter()
                    .map(|(key, value)| (key.map_or_else(Field::computed, Field::named), self.json_value(value, at)))
                    .collect();
                self.builder.build(fields, None, at)
            }
        }
    }
}

fn json(input: ParseStream) -> syn::Result<Json> {
    let inside;
    if input.peek(syn::token::Brace) {
        syn::braced!(inside in input);
        let entry = |input: ParseStream| {
            Ok((
                Some(input.parse::<syn::LitStr>()?.value().into()),
                input.parse::<Token![:]>().and_then(|_| json(input))?,
            ))
        };
        Ok(Json::Object(inside.parse_terminated(entry, Token![,])?.into_iter().collect()))
    } else if input.peek(syn::token::Bracket) {
        syn::bracketed!(inside in input);
        Ok(Json::Array(inside.parse_terminated(json, Token![,])?.into_iter().collect()))
    } else {
        Ok(Json::Value(input.parse()?))
    }
}

/// The last name of the path that a chain of calls starts with. diesel calls every table `table`, below its name.
pub(super) fn root_name(mut written: &Expr) -> Option<Name> {
    loop {
        written = match written {
            Expr::MethodCall(call) => &call.receiver,
            Expr::Reference(reference) => &reference.expr,
            Expr::Path(path) => {
                return Some(
                    path.path.segments.iter().map(|one| &one.ident).rfind(|&name| name != "table")?.to_string().into(),
                );
            }
            _ => return None,
        };
    }
}
