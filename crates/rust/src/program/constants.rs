//! The text of a constant, for what has to be read while a function is lowered.

use ruling_ir::Span;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::{DefId, ModuleId, Namespace, Program, Resolution};
use crate::syntax::ItemKind;
use crate::types::names_of;

/// How many constants one text may be read from.
const MAX_CONSTANTS: usize = 16;
const MAX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Quoted {
    pub text: String,
    /// The names of the constants that it was read from.
    pub from: Vec<Span>,
}

impl Program {
    pub(crate) fn text_of(&self, written: &Expr, scope: ModuleId) -> Option<Quoted> {
        let mut quoted = Quoted::default();
        self.quote(written, scope, &mut quoted).map(|()| quoted)
    }

    /// Adds its text to `quoted`.
    pub(crate) fn quote_constant(&self, constant: DefId, quoted: &mut Quoted) -> Option<()> {
        let def = Some(&self.defs[constant]).filter(|def| def.item.kind == ItemKind::Value)?;
        let body =
            def.item.body.as_ref().filter(|body| body.len() <= MAX_BYTES && quoted.from.len() < MAX_CONSTANTS)?;
        quoted.from.push(def.name_span());
        self.quote(&syn::parse_str(def.text(body)).ok()?, def.scope, quoted)
    }

    fn quote(&self, written: &Expr, scope: ModuleId, quoted: &mut Quoted) -> Option<()> {
        match written {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => quoted.text += &text.value(),
            Expr::Path(written) => match self.resolve(scope, &names_of(&written.path), Namespace::Values).first()? {
                Resolution::Def(constant) => self.quote_constant(*constant, quoted)?,
                _ => return None,
            },
            Expr::Macro(call) if call.mac.path.is_ident("concat") => {
                let parts = call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
                parts.iter().try_for_each(|part| self.quote(part, scope, quoted))?;
            }
            _ => return None,
        }
        Some(())
    }
}
