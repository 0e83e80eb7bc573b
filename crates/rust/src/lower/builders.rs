//! A builder that a derive has made. It is read as the literal that it stands for, so that its fields stay apart.

use ruling_ir::{Holder, NodeId, Op, Owner};
use smol_str::SmolStr;
use syn::{Expr, ExprMethodCall};

use super::Lowering;
use super::calls::Target;
use super::paths::Meaning;
use crate::library::LIBRARY;
use crate::program::DefId;
use crate::types::{Ty, name_of, names_of};

impl Lowering<'_> {
    /// `None` unless this ends one chain of calls that does nothing but set fields.
    pub(super) fn derived_builder(&mut self, last: &ExprMethodCall) -> Option<NodeId> {
        (last.method == LIBRARY.builders.finish && last.args.is_empty()).then_some(())?;
        let calls: Vec<_> = std::iter::successors(Some(last), |call| match &*call.receiver {
            Expr::MethodCall(earlier) => Some(earlier),
            _ => None,
        })
        .collect();
        let holder = self.built_by(&calls.last()?.receiver)?;
        let setters = calls[1..].iter().rev().map(|&call| Some((self.field_set_by(holder, call)?, call)));
        let mut named = Vec::new();
        for (field, call) in setters.collect::<Option<Vec<_>>>()? {
            // A setter may take anything that converts into its field.
            let (given, at) = (self.expression(call.args.first()?), self.span(call.method.span()));
            named.push((field, at, self.builder.add(Op::Convert(given), at)));
        }
        self.note_properties(&named, Owner::Own(holder));
        Some(self.build(holder, &named, None, self.span(last.method.span())))
    }

    /// The struct of `Name::builder()` or `NameBuilder::default()`, if the project has not written that function.
    fn built_by(&self, start: &Expr) -> Option<Holder> {
        let Expr::Call(syn::ExprCall { func, args, .. }) = start else { return None };
        let Expr::Path(written) = &**func else { return None };
        let mut path = names_of(&written.path);
        let (function, ty) = (path.pop()?, path.pop()?);
        path.push(if function == LIBRARY.builders.start {
            ty
        } else {
            ty.strip_suffix(&LIBRARY.builders.type_ending)?.into()
        });
        let is_derived = args.is_empty() && matches!(self.meaning(written), Meaning::Function(Target::Foreign(_), _));
        let Ty::Own(def, _) = self.types.named(&path, Vec::new()) else { return None };
        self.program.holder(def, None).filter(|_| is_derived)
    }

    fn field_set_by(&self, holder: Holder, call: &ExprMethodCall) -> Option<SmolStr> {
        let (method, layout) = (name_of(&call.method), self.program.layout(DefId::of_holder(holder)));
        let is_field = |name: &&str| layout.field(holder, name).is_some();
        let name =
            LIBRARY.builders.before_fields.iter().filter_map(|start| method.strip_prefix(start)).find(is_field)?;
        (call.args.len() == 1).then(|| name.into())
    }
}
