//! A pattern takes parts of a place, exactly as field accesses do.

use ruling_ir::{Field, Holder, Mutability, Name, Op, Operand, Place, Role, Side, Span, VariableId};
use smol_str::{SmolStr, ToSmolStr};
use syn::Pat;

use super::Lowering;
use crate::program::DefId;
use crate::types::{Ty, name_of};

impl Lowering<'_> {
    pub(super) fn bind(&mut self, pattern: &Pat, operand: Operand) {
        self.bind_from(self.declared.len(), pattern, operand);
    }

    /// Binds a closure's parameter, and gives its variable if it has just one.
    pub(super) fn bind_parameter(&mut self, pattern: &Pat, operand: Operand) -> Option<VariableId> {
        let (Pat::Ident(named), Role::Mutable) = (pattern, operand.role) else {
            let first = self.declared.len();
            self.bind(pattern, operand);
            let is_plain = matches!(pattern, Pat::Ident(_))
                || matches!(pattern, Pat::Type(typed) if matches!(*typed.pat, Pat::Ident(_)));
            return self.lookup(self.declared.get(first).filter(|_| is_plain)?);
        };
        Some(self.declare(name_of(&named.ident), self.span(named.ident.span()), operand.value, Mutability::Mutable))
    }

    /// `first` is the first local of the whole pattern, whose alternatives bind the same names.
    fn bind_from(&mut self, first: usize, pattern: &Pat, operand: Operand) {
        match pattern {
            Pat::Ident(named) => {
                named.subpat.iter().for_each(|(_, inner)| self.bind_from(first, inner, operand.clone()));
                let name = (name_of(&named.ident), self.span(named.ident.span()));
                let (role, mutability) = match (named.by_ref, named.mutability) {
                    (Some(_), Some(_)) => (Role::Borrowed, Mutability::Fixed),
                    (Some(_), None) => (Role::Value, Mutability::Fixed),
                    (None, Some(_)) => (operand.role, Mutability::Mutable),
                    (None, None) => (operand.role, Mutability::Fixed),
                };
                self.bind_name(first, name, mutability, Operand { role, ..operand });
            }
            Pat::Type(typed) => {
                let declared = self.types.declared(&typed.ty);
                let value = self.retyped(operand.value, declared.ty.or(self.ty(operand.value)));
                self.errors.extend((!declared.error.is_unknown()).then_some((value, declared.error)));
                let value = self.marked(value, &declared.marks);
                let role = if declared.borrows { Role::Borrowed } else { operand.role };
                let place = if operand.place.is_temporary() { Place::value(value) } else { operand.place };
                let value = self.shared(value, declared.sharing);
                self.bind_from(first, &typed.pat, Operand { value, place, role });
            }
            Pat::Reference(inner) => self.bind_from(first, &inner.pat, Operand { role: Role::Value, ..operand }),
            Pat::Paren(inner) => self.bind_from(first, &inner.pat, operand),
            Pat::Guard(guarded) => {
                self.bind_from(first, &guarded.pat, operand);
                self.expression(&guarded.guard);
            }
            Pat::Or(alternatives) => {
                alternatives.cases.iter().for_each(|case| self.bind_from(first, case, operand.clone()))
            }
            Pat::Slice(slice) => {
                let value = self.retyped(operand.value, self.ty(operand.value).element());
                let element = Operand { value, place: operand.place.element(), role: operand.role };
                slice.elems.iter().for_each(|inner| self.bind_from(first, inner, element.clone()));
            }
            Pat::Tuple(tuple) => {
                let ty = self.ty(operand.value);
                let parts = if let Ty::Tuple(parts) = ty.bounded() { Some(parts) } else { None };
                for (index, inner) in positions(&tuple.elems, parts.map(|parts| parts.len())) {
                    let ty = parts.zip(index).and_then(|(parts, index)| parts.get(index).cloned()).unwrap_or_default();
                    let part = match index {
                        Some(index) => self.part(operand.clone(), Field::position(index), ty, self.at(operand.value)),
                        None => operand.clone(),
                    };
                    self.bind_from(first, inner, part);
                }
            }
            Pat::TupleStruct(tuple) => {
                let (holder, at) = (self.holder_named(&tuple.path), self.last_span(&tuple.path));
                let count = holder.map(|holder| self.program.layout(DefId::of_holder(holder)).fields_of(holder).len());
                for (index, inner) in positions(&tuple.elems, count) {
                    let part = match holder.zip(index) {
                        Some((holder, index)) => self.payload(&operand, holder, &index.to_smolstr(), at),
                        None => self.foreign_payload(&operand, &tuple.path, at),
                    };
                    self.bind_from(first, inner, part);
                }
            }
            Pat::Struct(written) => {
                let holder = self.holder_named(&written.path);
                for field in &written.fields {
                    let (name, at) = self.member_name(&field.member);
                    let part = match holder {
                        Some(holder) => self.payload(&operand, holder, &name, at),
                        None => self.part(operand.clone(), Field::named(name.as_str().into()), Ty::Unknown, at),
                    };
                    self.bind_from(first, &field.pat, part);
                }
            }
            _ => {}
        }
    }

    pub(super) fn bind_name(
        &mut self,
        first: usize,
        (name, at): (SmolStr, Span),
        written: Mutability,
        operand: Operand,
    ) {
        // `None`, or a constant.
        if name.starts_with(char::is_uppercase) {
            return;
        }
        let is_reference = operand.role == Role::Borrowed;
        let operand = Operand { role: if is_reference { Role::Borrowed } else { Role::Value }, ..operand };
        if let Some(variable) = self.lookup(&name).filter(|_| self.declared[first..].contains(&name)) {
            let values = vec![self.builder.read(variable, at), self.taken(&operand)];
            let either = self.builder.merge(values);
            return self.builder.assign(variable, either);
        }
        let is_made_here = matches!(self.builder[operand.value].op, Op::Build(_) | Op::Call(_) | Op::Returned { .. })
            && matches!(self.ty(operand.value), Ty::Own(..))
            && !self.may_be_handle(operand.value);
        match (is_reference, written == Mutability::Mutable) {
            // It may come to refer to something else.
            (true, true) => {
                let value = self.taken(&operand);
                self.declare(name, at, value, Mutability::Borrowed);
            }
            (true, false) => {
                let variable = self.declare(name, at, operand.value, Mutability::Borrowed);
                if !operand.place.is_temporary() {
                    self.builder.refer(variable, operand.place);
                }
            }
            (false, true) => {
                let value = if operand.place.is_temporary() { operand.value } else { self.moved(&operand) };
                self.declare(name, at, value, if is_made_here { Mutability::Private } else { Mutability::Mutable });
            }
            (false, false) => _ = self.declare(name, at, operand.value, Mutability::Fixed),
        }
    }

    /// Only a literal, or a function that is given nothing that could hold one, is sure to give a new value.
    fn may_be_handle(&self, value: ruling_ir::NodeId) -> bool {
        let call = match &self.builder[value].op {
            Op::Returned { call, .. } => &self.builder[*call].op,
            other => other,
        };
        let Op::Call(call) = call else { return false };
        let is_plain = |argument: &ruling_ir::Argument| matches!(self.ty(argument.value), Ty::Text | Ty::Scalar);
        let gives_handle =
            call.functions().iter().any(|&one| self.program.signature(DefId::of(one)).output.sharing.is_some());
        gives_handle
            || call.has_receiver()
            || !call.arguments.iter().all(is_plain)
            || (call.functions().is_empty() && call.name != "default")
    }

    /// The variants without fields that an arm is sure to take, `None` among them for all. `None` if that is in doubt.
    pub(super) fn unit_variants(&self, arm: &syn::Arm) -> Option<Vec<Option<Name>>> {
        let cases = if let Pat::Or(all) = &arm.pat { all.cases.iter().collect() } else { vec![&arm.pat] };
        let with_no_fields = cases.into_iter().filter(|case| !matches!(case, Pat::TupleStruct(_) | Pat::Struct(_)));
        let variants = with_no_fields.map(|case| match case {
            Pat::Wild(_) => Some(None),
            Pat::Path(written) => {
                let holder = self.holder_named(&written.path)?;
                Some(Some(
                    self.program
                        .layout(DefId::of_holder(holder))
                        .variants
                        .get(usize::from(holder.variant))?
                        .0
                        .as_str()
                        .into(),
                ))
            }
            _ => None,
        });
        variants.collect::<Option<_>>().filter(|_| arm.attrs.is_empty())
    }

    fn payload(&mut self, operand: &Operand, holder: Holder, name: &str, at: Span) -> Operand {
        match self.program.field(holder, name, &self.ty(operand.value)) {
            Some((declared, ty)) => {
                let role = if declared.borrows { Role::Borrowed } else { operand.role };
                Operand { role, ..self.part(operand.clone(), declared.field, ty, at) }
            }
            None => operand.clone(),
        }
    }

    /// A foreign variant, such as `Some`, holds the whole of the value. Only a result has two sides.
    fn foreign_payload(&mut self, operand: &Operand, variant: &syn::Path, at: Span) -> Operand {
        let (value, ty) = (operand.value, self.ty(operand.value));
        match variant.segments.last().map(|last| &last.ident) {
            Some(name) if name == "Err" => {
                let ty = self.error_of(value).unwrap_or_default();
                Operand::of(self.add(Op::Unwrap(Side::Error, value), ty, at))
            }
            Some(name) if name == "Ok" => {
                Operand { value: self.add(Op::Unwrap(Side::Success, value), ty, at), ..operand.clone() }
            }
            _ => operand.clone(),
        }
    }
}

/// Each element with its position. What follows `..` counts from the end, and has none if the length is unknown.
fn positions<'a>(elements: impl IntoIterator<Item = &'a Pat>, length: Option<usize>) -> Vec<(Option<usize>, &'a Pat)> {
    let elements: Vec<_> = elements.into_iter().collect();
    let rest = elements.iter().position(|element| matches!(element, Pat::Rest(_))).unwrap_or(elements.len());
    let position =
        |index: usize| if index > rest { (index + length?).checked_sub(elements.len()) } else { Some(index) };
    let placed = elements.iter().enumerate().map(|(index, &element)| (position(index), element));
    placed.filter(|(_, element)| !matches!(element, Pat::Rest(_) | Pat::Wild(_))).collect()
}
