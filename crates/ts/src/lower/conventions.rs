//! Routes that no call declares: the exports of a file, and the methods of a controller. Each becomes a call of a row.

use oxc_ast::ast::{Class, ClassElement, Decorator, Expression};
use oxc_span::GetSpan;
use ruling_ir::{Chain, NodeId, Origin, Span};
use ruling_source::path;

use super::arguments::Given;
use super::{Lowering, Reference, Value};
use crate::library::{Handlers, LIBRARY};
use crate::outline::DEFAULT;
use crate::program::{METHODS, Namespace, Referent};
use crate::syntax::key_name;
use crate::types::{Exactness, Ty};

const LAYOUT: &str = "+layout";

impl<'a> Lowering<'_, 'a> {
    fn call_row_named(&mut self, name: &str, given: Vec<Value>, at: Span) -> Value {
        let row = Referent::Foreign(Chain::start(name.into(), Origin::Package));
        self.call_reference(Reference::Named(row, at), Given::of(given), at)
    }

    pub(super) fn file_routes(&mut self) {
        let (program, module) = (self.program, self.def);
        let Some(route) = program.file_route(module).filter(|_| program.scope(module).parent.is_none()) else { return };
        // Each with its method, or with the row that it is given to.
        let exports = match route.handlers {
            Handlers::Methods => METHODS.map(|method| (method, method)).into(),
            Handlers::Default => vec![(DEFAULT, route.method.as_deref().unwrap_or_default())],
            Handlers::Load => vec![("load", "$load"), ("actions", "$actions")],
            Handlers::Props => LIBRARY.props_makers().map(|name| (name, "$server_props")).collect(),
        };
        for (name, method) in exports {
            let Some(export) =
                program.export(module, name.into(), Namespace::Values).filter(|export| export.def() != Some(module))
            else {
                continue;
            };
            let at = export.def().map_or(self.own_place(), |def| program.span(def, program[def].at));
            let address = self.string(&route.address, at);
            let handler = self.value_of(Reference::Named(export, at));
            match route.handlers {
                Handlers::Load => {
                    let nothing = self.builder.nothing();
                    let loaded = Value::of(self.with_loaded(nothing));
                    self.call_row_named(method, vec![address, handler, loaded], at)
                }
                Handlers::Props => {
                    let Some(page) = program.export(module, DEFAULT.into(), Namespace::Values) else { continue };
                    let page = self.value_of(Reference::Named(page, at));
                    self.call_row_named(method, vec![page, handler], at)
                }
                Handlers::Methods | Handlers::Default => {
                    let row = if route.handlers == Handlers::Methods { "$answer" } else { "$route" };
                    let method = self.string(method, at);
                    self.call_row_named(row, vec![method, address, handler], at)
                }
            };
        }
    }

    /// A page's props, with what is loaded for it and for the layouts around it.
    pub(super) fn with_loaded(&mut self, props: NodeId) -> NodeId {
        let (program, at) = (self.program, self.own_place());
        let Some(own) = program.file_route(self.def).filter(|route| route.handlers == Handlers::Load) else {
            return props;
        };
        let layouts = path::ancestors(&own.address).map(|folder| path::join(folder, LAYOUT));
        let mut all = vec![props];
        for address in layouts.chain([own.address.clone()]) {
            let address = self.string(&address, at);
            all.push(self.call_row_named("$page", vec![address], at).node);
        }
        self.builder.merge(all)
    }

    pub(super) fn controller_routes(&mut self, class: &'a Class<'a>) {
        let Some(prefix) =
            class.decorators.iter().find_map(|one| decoration(one).filter(|one| LIBRARY.is_controller(one.0)))
        else {
            return;
        };
        let (id, at) = (self.def, self.own_place());
        let prefix = Vec::from_iter(prefix.1.map(|prefix| self.expression(prefix)));
        let router = self.call_row_named("$controller", prefix, at);
        let instance = Value { ty: Ty::Instance(id, Exactness::Exact), ..Value::of(self.any_of_type(id, at)) };
        for element in &class.body.body {
            let ClassElement::MethodDefinition(written) = element else { continue };
            let mut decorations = written.decorators.iter().filter_map(decoration);
            let route = decorations.find_map(|(name, address)| Some((LIBRARY.method_of_decorator(name)?, address)));
            let Some(((method, address), own)) =
                route.zip(key_name(&written.key).and_then(|name| self.program.method(id, name)))
            else {
                continue;
            };
            let at = self.at(written.key.span());
            let address = match address {
                Some(address) => self.expression(address),
                None => self.string("", at),
            };
            let mut given = vec![
                router.clone(),
                self.string(method, at),
                address,
                self.method_value(own.function(), &instance, at),
            ];
            for decorator in class.decorators.iter().chain(&written.decorators) {
                given.extend(self.guards_named_by(decorator, at));
            }
            self.call_row_named("$action", given, at);
        }
    }

    /// The methods that a decorator has run before a route.
    fn guards_named_by(&mut self, decorator: &'a Decorator<'a>, at: Span) -> Vec<Value> {
        let Expression::CallExpression(call) = &decorator.expression else { return Vec::new() };
        let Some(name) = call.callee_name().and_then(|name| LIBRARY.method_of_guard(name)) else { return Vec::new() };
        let method_of = |guard: &'a Expression<'a>| {
            let (Ty::Named(Referent::Def(class)) | Ty::Instance(class, _)) = self.expression(guard).ty else {
                return None;
            };
            let method = self.program.method(class, name.into())?;
            let instance =
                Value { ty: Ty::Instance(class, Exactness::Exact), ..Value::of(self.any_of_type(class, at)) };
            Some(self.method_value(method.function(), &instance, at))
        };
        call.arguments.iter().filter_map(|one| one.as_expression()).filter_map(method_of).collect()
    }
}

/// A decorator's name, and its first argument.
fn decoration<'a>(decorator: &'a Decorator<'a>) -> Option<(&'a str, Option<&'a Expression<'a>>)> {
    let Expression::CallExpression(call) = &decorator.expression else { return None };
    Some((call.callee_name()?, call.arguments.first().and_then(|first| first.as_expression())))
}
