//! Variables. Their own function sees their values in order. A closure runs at any time, and so sees later ones too.

use oxc_ast::ast::IdentifierReference;
use oxc_semantic::{ScopeId, Scoping, SymbolFlags, SymbolId};
use ruling_ir::{Field, Kind, Mutability, Name, NodeId, Op, Place, Span, VariableId};
use rustc_hash::FxHashMap;

use super::{Lowering, Reference, Value};
use crate::types::Ty;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(usize);

pub(super) struct Variables {
    all: Vec<Variable>,
    by_symbol: FxHashMap<SymbolId, Slot>,
    by_function: FxHashMap<ScopeId, Vec<SymbolId>>,
    /// Counts the points at which other code may have run or another name may have been written through.
    epoch: usize,
}

#[derive(Default)]
pub(super) struct Variable {
    name: Name,
    at: Span,
    /// How many frames were open when it was declared.
    depth: usize,
    pub ty: Ty,
    is_annotated: bool,
    pub is_reassigned: bool,
    /// `None` before its declaration has run.
    current: Option<VariableId>,
    /// Every value that it is given, and those that it is given from here on.
    ever: Option<NodeId>,
    later: Option<NodeId>,
    by_closures: Option<NodeId>,
    /// The nodes by which it was given its values.
    bindings: Vec<NodeId>,
    is_changed: bool,
    is_shared: bool,
    /// Whether it holds a literal that no other name has been given for.
    is_exclusive: bool,
    /// The epoch of the last write to a field of it.
    written_at: Option<usize>,
    /// The variable that its value is a part of.
    holder: Option<Slot>,
    /// The closure that it holds, if calling it shows that it does.
    wrapped: Option<NodeId>,
}

impl Variable {
    pub fn is_assigned_by_closures(&self) -> bool {
        self.by_closures.is_some()
    }
}

fn function_around(scoping: &Scoping, scope: ScopeId) -> ScopeId {
    scoping
        .scope_ancestors(scope)
        .find(|&one| scoping.scope_flags(one).is_function())
        .unwrap_or(scoping.root_scope_id())
}

impl Variables {
    pub fn of(scoping: &Scoping) -> Self {
        let mut by_function: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for symbol in scoping.symbol_ids() {
            by_function.entry(function_around(scoping, scoping.symbol_scope_id(symbol))).or_default().push(symbol);
        }
        Self { all: Vec::new(), by_symbol: FxHashMap::default(), by_function, epoch: 0 }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn variable(&mut self, Slot(index): Slot) -> &mut Variable {
        &mut self.variables.all[index]
    }

    /// Declares all of a function's variables, since a closure may name one before its declaration.
    pub(super) fn declare_all(&mut self, function: ScopeId, is_own: impl Fn(&Self, SymbolId) -> bool) {
        let scoping = self.scoping;
        for symbol in self.variables.by_function.remove(&function).unwrap_or_default() {
            if !scoping.symbol_flags(symbol).is_value() || !is_own(self, symbol) {
                continue;
            }
            let (mut is_captured, mut is_reassigned, mut by_closures) =
                (false, !scoping.symbol_redeclarations(symbol).is_empty(), false);
            for reference in scoping.get_resolved_references(symbol) {
                let is_inside = function_around(scoping, reference.scope_id()) != function;
                is_captured |= is_inside;
                is_reassigned |= reference.is_write();
                by_closures |= is_inside && reference.is_write();
            }
            let ever = (is_captured || is_reassigned).then(|| self.builder.open_merge());
            let variable = Variable {
                name: scoping.symbol_name(symbol).into(),
                at: self.at(scoping.symbol_span(symbol)),
                depth: self.frames.len(),
                by_closures: by_closures.then(|| self.builder.open_merge()),
                is_shared: is_captured,
                later: ever,
                ever,
                is_reassigned,
                ..Variable::default()
            };
            let slot = self.add_variable(variable);
            self.variables.by_symbol.insert(symbol, slot);
            // A `var` outlives its block.
            if is_reassigned
                || scoping.symbol_flags(symbol).contains(SymbolFlags::FunctionScopedVariable)
                    && scoping.symbol_scope_id(symbol) != function
            {
                let nothing = self.builder.nothing();
                self.start(slot, nothing);
            }
        }
    }

    fn add_variable(&mut self, variable: Variable) -> Slot {
        self.variables.all.push(variable);
        Slot(self.variables.all.len() - 1)
    }

    fn start(&mut self, slot: Slot, value: NodeId) {
        let Variable { name, at, .. } = *self.variable(slot);
        self.variable(slot).current = Some(self.builder.declare(name, at, value, Mutability::Mutable));
    }

    /// A variable that the source does not declare, such as `this`.
    pub(super) fn declare_implicit(&mut self, value: Value) -> Slot {
        let slot =
            self.add_variable(Variable { depth: self.frames.len(), at: self.own_place(), ..Variable::default() });
        self.initialize(slot, value, None);
        slot
    }

    pub(super) fn slot(&self, symbol: Option<SymbolId>) -> Option<Slot> {
        self.variables.by_symbol.get(&symbol?).copied()
    }

    pub(super) fn symbol(&self, name: &IdentifierReference) -> Option<SymbolId> {
        self.scoping.get_reference(name.reference_id.get()?).symbol_id()
    }

    pub(super) fn initialize(&mut self, slot: Slot, value: Value, annotated: Option<Ty>) {
        let is_literal = matches!(self.builder[value.node].op, Op::Cell(..));
        let variable = self.variable(slot);
        variable.is_annotated = annotated.is_some();
        variable.holder = value.holder.or(value.root).filter(|&holder| holder != slot);
        variable.is_exclusive = is_literal && !variable.is_shared && !variable.is_reassigned;
        variable.ty = match annotated.filter(|ty| !matches!(ty, Ty::Unknown)) {
            Some(ty) if variable.is_reassigned || !matches!(value.ty, Ty::Instance(..) | Ty::Foreign(_)) => ty,
            _ if variable.is_reassigned => value.ty.clone().of_place(),
            _ => value.ty.clone(),
        };
        self.give(slot, value.node);
    }

    pub(super) fn assign(&mut self, slot: Slot, value: &Value) {
        let variable = self.variable(slot);
        if !variable.is_annotated {
            // Code that has been read may have taken it for something else, which only a library's object survives.
            variable.ty = if let Ty::Foreign(_) = value.ty { value.ty.clone().or(Ty::Unknown) } else { Ty::Unknown };
        }
        self.give(slot, value.node);
    }

    fn give(&mut self, slot: Slot, value: NodeId) {
        let (binding, depth) = (self.builder.add_unplaced(Op::Pass(value)), self.frames.len());
        let variable = self.variable(slot);
        variable.bindings.push(binding);
        let merges = [variable.later, variable.by_closures.filter(|_| depth > variable.depth)];
        match variable.current {
            Some(current) => self.builder.assign(current, binding),
            None => self.start(slot, binding),
        }
        merges.into_iter().flatten().for_each(|merge| self.builder.add_to_merge(merge, binding));
        self.settle(slot);
        self.may_be_caught();
    }

    /// What is changed through one name and read through another must be an object, even if a library made it.
    fn settle(&mut self, slot: Slot) {
        let Variables { all, .. } = &mut self.variables;
        let variable = &all[slot.0];
        if variable.is_changed && variable.is_shared && variable.ty.kind() == Kind::Unknown {
            variable.bindings.iter().for_each(|&binding| self.builder.make_object(binding));
        }
    }

    pub(super) fn read(&mut self, slot: Slot, at: Span) -> Value {
        let (depth, epoch) = (self.frames.len(), self.variables.epoch);
        let Variable { current, ever, later, by_closures, is_reassigned, depth: own, .. } = *self.variable(slot);
        let is_anytime = self.frames[own.min(depth)..].iter().any(|frame| frame.is_hoisted)
            || (own == 1 && self.component.is_some());
        let mut values: Vec<_> =
            current.map(|current| self.builder.read(current, at)).into_iter().chain(by_closures).collect();
        if current.is_none() || (is_reassigned && is_anytime) {
            values.extend(ever);
        } else if let Some(later) = later.filter(|_| is_reassigned && depth > own) {
            let from_here = self.builder.open_merge();
            self.builder.add_to_merge(later, from_here);
            self.variable(slot).later = Some(from_here);
            values.push(from_here);
        }
        let variable = self.variable(slot);
        // Another name may have been written through since, so the object as a whole counts again.
        if !variable.is_exclusive && variable.written_at.is_some_and(|written| written != epoch) {
            values.extend(if is_reassigned { ever } else { variable.bindings.last().copied() });
        }
        let Variable { ty, name, .. } = self.variable(slot);
        let ty = ty.clone().called(*name);
        let node = match values[..] {
            [only] if current.is_some() => only,
            _ => self.builder.add(Op::Merge(values.into()), at),
        };
        Value { root: Some(slot), ..self.typed(node, ty) }
    }

    /// A variable, or else what the name means outside the definition.
    pub(super) fn identifier(&mut self, name: &IdentifierReference) -> Reference {
        let (symbol, at) = (self.symbol(name), self.at(name.span));
        let Some(slot) = self.slot(symbol) else { return self.free_name(name.name.as_str().into(), at) };
        match &self.variable(slot).ty {
            Ty::Named(named) => Reference::Named(named.clone(), at),
            _ => {
                let tag = symbol.and_then(|symbol| self.tag_of((symbol, None)));
                Reference::Value(Value { tag, ..self.read(slot, at) })
            }
        }
    }

    pub(super) fn is_constant(&self, symbol: SymbolId) -> bool {
        self.scoping.symbol_flags(symbol).is_const_variable()
    }

    /// Notes that a value is used whole, so that it may get another name.
    pub(super) fn escapes(&mut self, value: &Value) {
        if let Some(variable) =
            value.root.map(|slot| self.variable(slot)).filter(|variable| variable.written_at.is_none())
        {
            variable.is_exclusive = false;
        }
    }

    /// Notes that a callee may change it.
    pub(super) fn is_lent(&mut self, value: &Value) {
        if let Some(slot) = value.root {
            self.may_change_elsewhere(slot);
        }
    }

    fn may_change_elsewhere(&mut self, slot: Slot) {
        (self.variable(slot).is_changed, self.variable(slot).is_shared) = (true, true);
        self.settle(slot);
    }

    pub(super) fn epoch(&self) -> usize {
        self.variables.epoch
    }

    pub(super) fn other_code_runs(&mut self) {
        self.variables.epoch += 1;
    }

    /// The place of a value that is about to be changed.
    pub(super) fn place_of(&mut self, value: &Value) -> Place {
        let (mut root, mut fields) = (value.node, Vec::new());
        while let Op::Part(whole, field) = self.builder[root].op {
            fields.push((Field { tag: None, ..field }, self.builder[root].at));
            root = whole;
        }
        let (mut place, depth) = (Place::value(root), self.frames.len());
        if let Some(slot) = value.root {
            let variable = self.variable(slot);
            variable.is_changed = true;
            variable.is_shared |= variable.depth < depth;
            // A closure sees its own writes in their order too, until other code runs.
            if let Some(current) = variable.current {
                self.builder.assign(current, root);
                place = Place::variable(current);
            }
            self.settle(slot);
            self.change_holders(slot);
        }
        fields.into_iter().rev().fold(place, |place, (field, at)| place.field(field, at))
    }

    /// A change to `list.find(..)` under a name of its own is one to the list.
    fn change_holders(&mut self, mut slot: Slot) {
        while let Some(holder) = self.variable(slot).holder.take() {
            self.may_change_elsewhere(holder);
            slot = holder;
        }
    }

    /// After a write that replaces a field, the variable is as good as a new object.
    pub(super) fn was_overwritten(&mut self, root: Option<Slot>, at: Span) {
        self.other_code_runs();
        let epoch = self.variables.epoch;
        if let Some(variable) = root.map(|slot| self.variable(slot))
            && let Some(current) = variable.current
        {
            variable.written_at = Some(epoch);
            let written = self.builder.read(current, at);
            let object = self.data(written);
            self.builder.assign(current, object);
        }
        self.may_be_caught();
    }

    pub(super) fn holds_wrapped(&mut self, slot: Slot, closure: NodeId) {
        self.variable(slot).wrapped = Some(closure);
    }

    pub(super) fn is_called(&mut self, slot: Slot) {
        let Variable { name, at, .. } = *self.variable(slot);
        self.variable(slot).wrapped.take().into_iter().for_each(|closure| self.name_closure(name, at, closure));
    }

    /// The variables of the outermost frame that are given more than one value, with all that they are given.
    pub(super) fn reassigned(&self) -> Vec<(Name, NodeId)> {
        let outermost = self.variables.all.iter().filter(|variable| variable.depth == 1 && variable.is_reassigned);
        outermost.filter_map(|variable| Some((variable.name, variable.ever?))).collect()
    }
}
