//! A Vue or Svelte component: one function of its props.

use oxc_ast::ast::{Declaration, Statement};
use ruling_ir::{Chain, Field, Name, NodeId, Op, Origin, Place, Span, Writing};

use super::arguments::Given;
use super::{Lowering, Reference, Value};
use crate::library::LIBRARY;
use crate::markup::{EXPOSED, UPDATES};
use crate::outline::{Usage, Word};
use crate::paths::Dialect;
use crate::program::{Namespace, Referent};

pub(super) struct Instance {
    pub props: NodeId,
    /// What a name means that nothing declares: a prop, an option, or a variable that an assignment makes.
    object: NodeId,
    sources: NodeId,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn open_component(&mut self, props: NodeId) {
        let sources = self.builder.open_merge();
        self.builder.add_to_merge(sources, props);
        self.component = Some(Instance { props, sources, object: self.object(sources) });
    }

    /// A variable that the parent has bound both ways is written back.
    pub(super) fn close_component(&mut self, props: NodeId, at: Span) {
        let updates = self.part(props, Field::named(UPDATES.into()), at);
        for (name, values) in self.reassigned() {
            let update = self.part(updates, Field::named(name), at);
            self.builder.invoke(update, &[ruling_ir::Operand::of(values)], at);
        }
    }

    pub(super) fn of_instance(&mut self, name: Name, at: Span) -> Option<Value> {
        let (object, file) = (self.component.as_ref()?.object, self.program.file(self.def));
        if let Some(store) = self.store_named(name, at) {
            let subscribe = self.part(store.node, Field::named("subscribe".into()), at);
            return Some(Value::of(self.part(subscribe, Field::named("$current".into()), at)));
        }
        let is_in_markup = file.dialect == Dialect::Vue
            && file.component.as_ref().is_some_and(|component| at.start as usize >= component.markup);
        let is_free = self.program.lookup(self.def, name, Namespace::Values).is_none()
            && !LIBRARY.is_global(&name)
            && !name.starts_with('$');
        let is_assigned = self.program[self.def].has(Word::new(&name, Usage::Assigned));
        (is_free && (is_in_markup || is_assigned)).then(|| Value::of(self.part(object, Field::named(name), at)))
    }

    /// Svelte's `$name` is what the store `name` holds.
    fn store_named(&mut self, written: Name, at: Span) -> Option<Value> {
        let name = written
            .strip_prefix('$')
            .filter(|_| self.program.file(self.def).dialect == Dialect::Svelte && !LIBRARY.names_call(written))?;
        let symbol = self
            .scoping
            .iter_bindings_in(self.scoping.root_scope_id())
            .find(|&symbol| self.scoping.symbol_name(symbol) == name);
        match (self.slot(symbol), self.program.lookup(self.def, name.into(), Namespace::Values)) {
            (Some(slot), _) => Some(self.read(slot, at)),
            (None, Some(named)) => Some(self.value_of(Reference::Named(named, at))),
            (None, None) => Some(Value::of(self.part(self.component.as_ref()?.object, Field::named(name.into()), at))),
        }
    }

    pub(super) fn write_to_instance(&mut self, name: Name, value: NodeId, at: Span) {
        match (self.store_named(name, at), &self.component) {
            (Some(store), _) => _ = self.invoke_field(&store, "set".into(), &Given::of(vec![Value::of(value)]), at),
            (None, Some(instance)) => self.builder.write(
                &Place::value(instance.object).field(Field::named(name), at),
                value,
                Writing::Rebinds,
                at,
            ),
            (None, None) => {}
        }
    }

    /// Svelte's `export let` is a prop and its `export function` is for the parent. Vue's default export holds a component's options.
    pub(super) fn component_export(&mut self, statement: &'a Statement<'a>) {
        let Some(Instance { props, object, sources }) = self.component else { return };
        match statement {
            Statement::ExportDeclaration(export) if let Declaration::VariableDeclaration(all) = &export.declaration => {
                for variable in &all.declarations {
                    let (name, at) =
                        (variable.id.get_identifier_name().filter(|_| !all.kind.is_const()), self.at(variable.span));
                    let prop = name.map(|name| Value::of(self.part(props, Field::named(name.as_str().into()), at)));
                    self.declaration(variable, prop);
                }
            }
            Statement::ExportDeclaration(export)
                if let Some(id) = export.declaration.id()
                    && let Some(slot) = self.slot(id.symbol_id.get()) =>
            {
                let at = self.at(id.span);
                let function = (Field::named(id.name.as_str().into()), self.read(slot, at).node);
                let exposed = Value::of(self.builder.build(vec![function], None, at));
                let updates = Value::of(self.part(props, Field::named(UPDATES.into()), at));
                self.invoke_field(&updates, EXPOSED.into(), &Given::of(vec![exposed]), at);
            }
            Statement::ExportDefaultDeclaration(export) if let Some(options) = export.declaration.as_expression() => {
                let (at, outer) = (self.at(export.span), self.bound_this.replace(object));
                let mut made = self.expression(options);
                self.bound_this = outer;
                if matches!(self.builder[made.node].op, Op::Cell(..)) {
                    let define = Referent::Foreign(Chain::start("defineComponent".into(), Origin::Package));
                    made = self.call_reference(Reference::Named(define, at), Given::of(vec![made]), at);
                }
                let instance = self.part(made.node, Field::named("$this".into()), at);
                self.builder.add_to_merge(sources, instance);
            }
            _ => {}
        }
    }
}
