//! What paths name, and calls of functions and closures.

use std::rc::Rc;

use ruling_ir::Span;
use smol_str::{SmolStr, ToSmolStr};
use syn::ext::IdentExt;

use super::expressions::member_name;
use super::text::Text;
use super::value::{Cell, Record, Unknown, Value, contents};
use super::{Frame, MAX_DEPTH, MAX_FUEL, Mode, Run};
use crate::program::{DefId, Namespace, Resolution};
use crate::schema::entity;
use crate::syntax::ItemKind;

/// A function that is only run for its value is not followed past these.
const MAX_OPEN_FUNCTIONS: usize = 10;
const MAX_FUNCTION_BYTES: usize = 16 << 10;

/// Foreign functions that give what they are given, by how their names start.
const WRAPPERS: [&str; 10] =
    ["new", "from", "Some", "Ok", "Borrowed", "Owned", "AssertSqlSafe", "pin", "quote", "escape"];
const COLLECTIONS: [&str; 6] = ["Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet"];

fn segments(path: &syn::Path) -> Vec<SmolStr> {
    path.segments.iter().map(|segment| segment.ident.unraw().to_smolstr()).collect()
}

fn last_span(path: &syn::Path) -> proc_macro2::Span {
    path.segments.last().map_or_else(proc_macro2::Span::call_site, |last| last.ident.span())
}

impl Run<'_, '_> {
    pub(super) fn path(&mut self, path: &syn::Path) -> Value {
        match self.arrive(last_span(path)) {
            Some(at) => self.named(segments(path), at),
            None => Value::unknown(self.frame.span(last_span(path))),
        }
    }

    pub(super) fn named(&mut self, path: Vec<SmolStr>, at: Span) -> Value {
        if let [name] = path.as_slice()
            && let Some(local) = self.frame.local(name)
        {
            return local.borrow().clone();
        }
        let name = path.last().cloned().unwrap_or_default();
        match self.resolve(&path, Namespace::Values) {
            Some(Resolution::Def(def)) if self.program.defs[def].item.kind == ItemKind::Function => {
                Value::Function(def)
            }
            Some(Resolution::Def(def)) if self.program.defs[def].item.kind == ItemKind::Value => {
                match self.follow(def, Vec::new(), at) {
                    Value::Text(text) => text.named(at),
                    other => other,
                }
            }
            _ if name == "None" => Value::Nothing,
            Some(Resolution::Member(ty, _)) if self.program.defs[ty].item.members.contains(&name) => {
                self.record(path, Vec::new(), at)
            }
            _ if name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) => {
                self.record(path, Vec::new(), at)
            }
            _ => Value::unknown(at),
        }
    }

    /// With `Self`, and with the members of types.
    pub(super) fn resolve(&self, path: &[SmolStr], namespace: Namespace) -> Option<Resolution> {
        let found = match path.split_first()? {
            (first, []) if first == "Self" => Resolution::Def(self.own_type()?),
            (first, [name])
                if first == "Self"
                    && let Some(sibling) = self.sibling(name) =>
            {
                Resolution::Def(sibling)
            }
            (first, rest) if first == "Self" => Resolution::Member(self.own_type()?, rest.to_vec()),
            _ => self.program.resolve(self.program.defs[self.frame.def].scope, path, namespace).into_iter().next()?,
        };
        match &found {
            Resolution::Member(ty, rest) if let [name] = rest.as_slice() => {
                Some(self.member(*ty, name).map_or(found.clone(), Resolution::Def))
            }
            _ => Some(found),
        }
    }

    /// A member of the same block, which is known even where its type is not.
    fn sibling(&self, name: &str) -> Option<DefId> {
        self.program.member(self.program.defs[self.frame.def].owner?, name)
    }

    pub(super) fn own_type(&self) -> Option<DefId> {
        self.program.implementing_type(self.program.defs[self.frame.def].owner?)
    }

    pub(super) fn member(&self, ty: DefId, name: &str) -> Option<DefId> {
        self.program.impls_of_type(ty).iter().find_map(|&block| self.program.member(block, name))
    }

    fn record(&self, mut path: Vec<SmolStr>, fields: Vec<(SmolStr, Value)>, at: Span) -> Value {
        let ty = match self.resolve(&path, Namespace::Types).or_else(|| self.resolve(&path, Namespace::Values)) {
            Some(Resolution::Def(ty)) => Some(ty),
            Some(Resolution::Member(ty, rest)) => {
                path = [self.program.defs[ty].name().clone()].into_iter().chain(rest).collect();
                Some(ty)
            }
            // Only a derive declares an entity, and its `Model` says what it is.
            _ if path.last().is_some_and(|last| last == "Entity") => {
                match self.resolve(&[&path[..path.len() - 1], &["Model".into()]].concat(), Namespace::Types) {
                    Some(Resolution::Def(model)) => Some(model),
                    _ => None,
                }
            }
            _ => None,
        };
        Value::Record(Rc::new(Record { path, ty, fields, at }))
    }

    pub(super) fn struct_literal(&mut self, written: &syn::ExprStruct) -> Value {
        let fields = written.fields.iter().map(|field| (member_name(&field.member), self.stored(&field.expr)));
        let mut fields: Vec<_> = fields.collect();
        if let Some(Value::Record(rest)) = written.rest.as_ref().map(|rest| self.value(rest)) {
            fields.extend(rest.fields.iter().cloned());
        }
        self.record(segments(&written.path), fields, self.frame.span(last_span(&written.path)))
    }

    /// What a record is called in the database: what its own code prints, or else what sea-query's derives would.
    pub(super) fn shown(&mut self, record: &Rc<Record>) -> Value {
        let text = |name: &str| Value::Text(Rc::new(Text::standing_for(name, record.at, None)));
        if record.name() == "Entity" {
            let entity = record.ty.and_then(|model| entity::entity(self.program, model)?.0);
            return entity.map_or(Value::unknown(record.at), |table| text(&table));
        }
        if let Some(printer) = ["unquoted", "fmt"].iter().find_map(|name| self.member(record.ty?, name)) {
            let out = text("").into_cell();
            let given =
                self.follow(printer, vec![Value::Record(Rc::clone(record)).into_cell(), Rc::clone(&out)], record.at);
            let written = out.borrow().clone();
            return match if written.as_str() == Some("") { given } else { written } {
                Value::Text(name) => name.named(record.at),
                other => other,
            };
        }
        if !record.fields.is_empty() {
            return Value::unknown(record.at);
        }
        let owner = &record.path[record.path.len().saturating_sub(2)];
        // `#[enum_def]` declares `ThreadsIden` for `Threads`.
        let owner = owner.strip_suffix("Iden").filter(|_| record.ty.is_none()).unwrap_or(owner);
        text(&entity::variant_name(self.program, record.ty, owner, record.name()))
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Value {
        let path = if let syn::Expr::Path(path) = &*call.func { Some(&path.path) } else { None };
        let name = path.map_or(call.paren_token.span.open(), last_span);
        let Some(at) = self.arrive(name) else { return Value::unknown(self.frame.span(name)) };
        let arguments: Vec<_> = call.args.iter().map(|argument| self.cell(argument)).collect();
        self.arrive(name);
        match (self.value(&call.func), path) {
            (callee @ (Value::Function(_) | Value::Closure(_) | Value::OneOf(_)), _) | (callee, None) => {
                self.apply(&callee, arguments, at)
            }
            (_, Some(path)) => self.foreign_call(segments(path), contents(&arguments), at),
        }
    }

    pub(super) fn apply(&mut self, callee: &Value, arguments: Vec<Cell>, at: Span) -> Value {
        let results = callee.alternatives().iter().map(|callee| match callee {
            Value::Function(def) => self.follow(*def, arguments.clone(), at),
            Value::Closure(closure) => self.within(Frame { returned: Vec::new(), ..closure.1.clone() }, |run| {
                for (index, parameter) in closure.0.inputs.iter().enumerate() {
                    let given = arguments.get(index).cloned();
                    run.bind_cell(parameter, given.unwrap_or_else(|| Value::unknown(at).into_cell()));
                }
                run.value(&closure.0.body)
            }),
            _ => Value::unknown(at),
        });
        Value::one_of(results.collect::<Vec<_>>())
    }

    /// Calls a function of the workspace, or works out one of its constants.
    pub(super) fn follow(&mut self, def: DefId, arguments: Vec<Cell>, at: Span) -> Value {
        let is_part = match self.mode {
            Mode::Migration => true,
            Mode::Loose { helpers } => helpers.contains(&def),
        };
        if self.open.contains(&def) || self.sources.is_ignored(self.program.defs[def].name_span()) {
            return Value::unknown(at);
        }
        if !is_part && !self.may_give_a_name(def, &arguments) {
            let given = contents(&arguments);
            self.run_callbacks(&given, at);
            let is_handed_on = given.iter().any(|one| matches!(one, Value::Unknown(Unknown::Parameter)));
            let is_pure = given.len() == 1 && !self.program.defs[def].whole_text().contains('?');
            return Value::Unknown(if is_handed_on && is_pure { Unknown::Parameter } else { Unknown::From(at) });
        }
        let first_step = self.steps.len();
        let has_callback = contents(&arguments).iter().any(|one| matches!(one, Value::Closure(_)));
        let value = self.enter(def, arguments, Unknown::From(at));
        if is_part {
            self.called.insert(def);
        } else if !has_callback {
            self.steps[first_step..].iter_mut().for_each(|step| step.is_live = false);
        }
        value
    }

    fn may_give_a_name(&self, def: DefId, arguments: &[Cell]) -> bool {
        let item = &self.program.defs[def].item;
        let header = self.program.defs[def].text(&item.header);
        let (parameters, result) = header.rsplit_once("->").unwrap_or((header, ""));
        let gives_text = ["str", "String"].iter().any(|ty| result.contains(ty)) && !result.contains("Result");
        let may_tell = gives_text
            || (!result.is_empty() && !parameters.contains(':'))
            || arguments.iter().any(|one| one.borrow().is_known());
        let has_room = self.open.len() < MAX_OPEN_FUNCTIONS && self.fuel > MAX_FUEL / 2 && self.depth < MAX_DEPTH / 2;
        item.kind == ItemKind::Value || (may_tell && has_room && item.whole.len() < MAX_FUNCTION_BYTES)
    }

    /// Code that is not followed is taken to call the closures that it is given.
    pub(super) fn run_callbacks(&mut self, arguments: &[Value], at: Span) -> Value {
        let closures = arguments.iter().filter(|argument| matches!(argument, Value::Closure(_) | Value::Function(_)));
        Value::one_of(closures.map(|closure| self.apply(closure, Vec::new(), at)).collect::<Vec<_>>())
    }

    fn foreign_call(&mut self, path: Vec<SmolStr>, arguments: Vec<Value>, at: Span) -> Value {
        if let Some(built) = self.builder_function(&path, &arguments, at) {
            return built;
        }
        let called = self.run_callbacks(&arguments, at);
        let names: Vec<_> = path.iter().map(SmolStr::as_str).collect();
        match (names.as_slice(), arguments.as_slice()) {
            ([.., "String", "new" | "default" | "with_capacity"], _) => Value::Text(Rc::default()),
            ([.., ty, "new" | "default" | "with_capacity"], _) if COLLECTIONS.contains(ty) => Value::list([]),
            (["Err"], _) => Value::Nothing,
            ([.., "new"], [Value::Closure(_) | Value::Function(_)]) => called,
            ([.., name], [only]) if WRAPPERS.iter().any(|wrapper| name.starts_with(wrapper)) => only.clone(),
            ([.., "iter"], []) if let Some(Resolution::Member(ty, _)) = self.resolve(&path, Namespace::Values) => {
                let (owner, variants) = (self.program.defs[ty].name(), self.program.defs[ty].item.members.iter());
                let record = |name: &SmolStr| Record {
                    path: vec![owner.clone(), name.clone()],
                    ty: Some(ty),
                    fields: Vec::new(),
                    at,
                };
                Value::list(variants.map(|name| Value::Record(Rc::new(record(name)))))
            }
            ([.., name], _) if name.starts_with(char::is_uppercase) => {
                let fields = arguments.iter().enumerate().map(|(index, value)| (index.to_smolstr(), value.clone()));
                self.record(path.clone(), fields.collect(), at)
            }
            _ => Value::unknown(at),
        }
    }
}
