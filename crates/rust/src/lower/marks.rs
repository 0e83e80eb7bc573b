//! The values at which a project's lints let a flow start, by their declared types and names.

use ruling_ir::{Field, Kind, NodeId, Op};

use super::Lowering;
use crate::types::{Ty, TypeMark};

impl Lowering<'_> {
    /// The same value. Of a tuple, only the parts that have such a type are marked.
    pub(super) fn marked(&mut self, value: NodeId, marks: &[TypeMark]) -> NodeId {
        let (at, mut parts) = (self.at(value), Vec::new());
        for &TypeMark { mark, position } in marks {
            let part = position.map(|position| (Field::position(position), self.builder.add(Op::Constant(None), at)));
            self.builder.mark(part.map_or(value, |part| part.1), [mark]);
            parts.extend(part);
        }
        if parts.is_empty() {
            return value;
        }
        let parts = parts.into_iter().map(|part| self.builder.build(vec![part], None, at));
        let all = [value].into_iter().chain(parts).collect();
        let whole = self.merge(all);
        self.errors.extend(self.errors.get(&value).cloned().map(|error| (whole, error)));
        whole
    }

    pub(super) fn note_records(&mut self, value: NodeId, ty: &Ty) {
        if !self.program.sources.is_empty() && ty.kind() == Kind::Unknown {
            let records = ty.records();
            self.builder.spots.records.extend((!records.is_empty()).then(|| (value, records.into())));
        }
    }

    /// What a call gives, if it may be of a type that the call is told, as in `extensions.get::<User>()`.
    pub(super) fn marked_as_asked(&mut self, result: NodeId, asked: &syn::AngleBracketedGenericArguments) -> NodeId {
        if !self.program.sources.has_type() {
            return result;
        }
        let given = self.ty(result);
        let types =
            asked.args.iter().filter_map(|one| if let syn::GenericArgument::Type(ty) = one { Some(ty) } else { None });
        let fitting = types
            .map(|ty| self.types.declared(ty))
            .filter(|one| [Kind::Unknown, one.ty.kind()].contains(&given.kind()));
        let marks: Vec<_> = fitting.flat_map(|one| one.marks).collect();
        self.marked(result, &marks)
    }

    /// Marks the locals that a parameter's pattern has declared, from `first` on.
    pub(super) fn mark_parameters(&mut self, first: usize) {
        let sources = &self.program.sources;
        for name in self.declared[first..].iter().filter(|_| !sources.is_empty()) {
            let marks: Vec<_> = sources.of_parameter(name.as_str().into()).collect();
            if let Some(variable) = self.lookup(name).filter(|_| !marks.is_empty()) {
                let value = self.builder.read_unplaced(variable);
                self.builder.mark(value, marks);
                self.builder.assign(variable, value);
            }
        }
    }
}
