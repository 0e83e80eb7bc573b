//! An element of markup that names a component: a function, a type with properties, or one that a row describes.

use ruling_ir::{Chain, NodeId, Operand, Span, Style};
use smol_str::SmolStr;

use super::Lowering;
use super::calls::Target;
use super::expressions::Named;
use super::functions::Expected;
use super::paths::Meaning;
use crate::library::LIBRARY;
use crate::program::DefId;
use crate::types::Ty;

/// The attribute that stands for what is written between an element's tags.
const CHILDREN: &str = "children";

impl Lowering<'_> {
    /// The children of an element with `let:` are a closure of those names. This adds it, and gives its parameters.
    pub(super) fn add_children(
        &mut self,
        path: &[SmolStr],
        attributes: &mut Vec<Named>,
        count: usize,
        at: Span,
    ) -> Vec<Operand> {
        let expected = match of_library(&self.meaning_of(path)) {
            Some((chain, props)) => {
                let ty = |prop: &String| attributes.iter().find(|one| one.0 == prop).map(|one| self.ty(one.2));
                let types: Vec<_> = props.iter().map(|prop| ty(prop).unwrap_or_default()).collect();
                let index = props.iter().position(|prop| prop == CHILDREN).unwrap_or(props.len());
                self.expected_by_foreign(chain, Style::Function, &types, index, None)
            }
            None => Expected::default(),
        };
        let mut given = Vec::new();
        let children = self.function_value(count, &expected, at, |this, parameters| {
            given = parameters;
            this.constant(Ty::Unknown)
        });
        attributes.push((CHILDREN.into(), at, children));
        given
    }

    pub(super) fn component(&mut self, path: &[SmolStr], attributes: Vec<Named>, at: Span) -> Option<NodeId> {
        let program = self.program;
        let properties_of = |ty: &Ty| if let Ty::Own(def, _) = ty { program.holder(*def, None) } else { None };
        let meaning = self.meaning_of(path);
        if let Some((chain, props)) = of_library(&meaning) {
            let operands = props.iter().map(|prop| Some(Operand::of(attributes.iter().find(|one| one.0 == prop)?.2)));
            return Some(self.call(
                &Target::Foreign(chain.clone()),
                Style::Function,
                operands.collect::<Option<_>>()?,
                &[],
                at,
            ));
        }
        let Meaning::Function(Target::Own(functions, _), _) = &meaning else {
            if let Meaning::Constructor(holder) = meaning
                && path.len() > 1
            {
                return Some(self.build(holder, &attributes, None, at));
            }
            let Ty::Own(def, _) = self.types.named(path, Vec::new()) else { return None };
            let built = program.associated_type(def, "Properties").unwrap_or(Ty::Own(def, [].into()));
            return Some(self.build(properties_of(&built)?, &attributes, None, at));
        };
        let signature = program.signature(DefId::of(functions[0]));
        let arguments = signature.parameters.iter().map(|parameter| {
            match (attributes.iter().find(|attribute| attribute.0 == parameter.name), properties_of(&parameter.ty)) {
                (Some(attribute), _) => attribute.2,
                (None, Some(holder)) => self.build(holder, &attributes, None, at),
                (None, None) => self.constant(Ty::Unknown),
            }
        });
        let arguments = arguments.map(Operand::of).collect();
        Some(self.apply(meaning, arguments, &[], at))
    }
}

/// A component that has a row, with the attributes that are its arguments.
fn of_library(meaning: &Meaning) -> Option<(&Chain, &'static [String])> {
    let Meaning::Function(Target::Foreign(chain), _) = meaning else { return None };
    Some((chain, LIBRARY.props_of(chain)?))
}
