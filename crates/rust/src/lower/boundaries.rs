//! The ends of a boundary that are no calls: a function that an attribute serves, and a macro of JSON.

use heck::ToLowerCamelCase;
use ruling_ir::{Boundary, Call, Field, Name, NodeId, Offer, Op, Span, Used};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Token};

use super::Lowering;
use crate::library::{LIBRARY, Plugin, Serves};
use crate::program::{DefId, Program};
use crate::syntax::Tokens;

/// What an attribute makes of a function.
pub(crate) struct Served {
    pub boundary: Boundary,
    /// Each method, if it has one, with its address.
    ends: Vec<(Option<String>, String)>,
    plugin: Option<&'static Plugin>,
}

enum Json {
    Object(Vec<(Option<Name>, Json)>),
    Array(Vec<Json>),
    Value(Box<Expr>),
}

impl Program {
    pub(crate) fn served(&self, id: DefId) -> Option<Served> {
        let each = self.defs[id].attributes().filter_map(|attribute| {
            let path = attribute.trim_start_matches(['#', '[']).split(['(', ']']).next()?.trim();
            let name = path.rsplit("::").next()?.trim();
            let (serves, plugin) =
                LIBRARY.attribute_row(name, |library| self.foreign_crates().any(|own| own == library))?;
            let address = || Some(attribute.split('"').nth(1)?.split('?').next()?.to_owned());
            let (boundary, ends) = match serves {
                Serves::Command => (Boundary::Command, vec![(None, self.defs[id].name().to_string())]),
                Serves::Route => (Boundary::Http, vec![(Some(name.to_owned()), address()?)]),
                Serves::Methods => {
                    let (address, others) = (address()?, attribute.replacen(&address()?, "", 1));
                    let words = others.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                    let methods = words.filter(|word| !word.is_empty() && word.chars().all(char::is_uppercase));
                    let mut methods: Vec<_> = methods.map(|method| Some(method.to_owned())).collect();
                    methods.extend(methods.is_empty().then_some(None));
                    (Boundary::Http, methods.into_iter().map(|method| (method, address.clone())).collect())
                }
            };
            Some(Served { boundary, ends, plugin })
        });
        each.reduce(|first, next| Served { ends: [first.ends, next.ends].concat(), ..first })
    }

    /// Each with the place of its plugin's name.
    fn addresses_in_plugins(&self, command: DefId, plugin: &Plugin) -> Vec<(String, Span)> {
        /// Type arguments may stand between a builder and its `new`.
        const MAX_BETWEEN: usize = 16;
        let (name, mut found) = (self.defs[command].name(), Vec::new());
        for user in self.shortlist(Used::Function(command.function())).iter().map(|&user| &self.defs[DefId::of(user)]) {
            let may_build = user.whole_text().contains(&plugin.builder);
            let Some(Ok(tokens)) = may_build.then(|| Tokens::new(user.code.text(), user.item.whole.clone())) else {
                continue;
            };
            for builder in tokens.all().filter(|&at| tokens.text(at) == plugin.builder) {
                let open = (builder..builder + MAX_BETWEEN).find(|&at| tokens.is(at, b'('));
                let Some(given) =
                    open.filter(|&open| tokens.text(open - 1) == "new").map(|open| tokens.bytes(tokens.inside(open)))
                else {
                    continue;
                };
                let text =
                    syn::parse_str(user.text(&given)).ok().and_then(|written| self.text_of(&written, user.scope));
                let address =
                    text.map(|text| plugin.address.replace("{plugin}", &text.text).replace("{command}", name));
                found.extend(address.map(|address| (address, user.code.span(given))));
            }
        }
        found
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

    pub(super) fn offer_result(&mut self, id: DefId, Served { boundary, ends, plugin }: Served, at: Span) {
        let result = self.builder.merge(self.exit.frame.results().to_vec());
        let (reply, incoming) = (self.builder.add(Op::Encode(result), at), self.incoming.map(|one| one.1));
        let router = (boundary == Boundary::Http).then(|| self.builder.add(Op::Router(None), at));
        let in_plugins = plugin.into_iter().flat_map(|plugin| self.program.addresses_in_plugins(id, plugin));
        let in_plugins: Vec<_> = in_plugins.map(|(address, written)| (None, address, written)).collect();
        for (method, address, written) in
            ends.into_iter().map(|(method, address)| (method, address, at)).chain(in_plugins)
        {
            let address = self.builder.text(address, Vec::new(), written);
            let method = method.map(|method| self.builder.text(method, Vec::new(), at));
            let offer = Offer { boundary, router, method, address, reply, handler: None, incoming };
            self.builder.add(Op::Offer(Box::new(offer)), at);
        }
    }

    /// To name a served function is to hand it to a router, which is no call of it. Only its attribute has an address.
    pub(super) fn hand_to_router(&mut self, function: DefId, handler: NodeId) {
        let Some(Served { boundary, .. }) = self.program.served(function) else { return };
        let (nothing, at) = (self.builder.nothing(), self.at(handler));
        let (address, reply, handler) = (nothing, nothing, Some(handler));
        let offer = Offer { boundary, router: None, method: None, address, reply, handler, incoming: None };
        self.builder.add(Op::Offer(Box::new(offer)), at);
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
