//! Which arm a value takes, and what its pattern binds.

use smol_str::ToSmolStr;
use syn::Pat;
use syn::ext::IdentExt;

use super::Run;
use super::expressions::member_name;
use super::value::{Cell, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Never,
    Maybe,
    Surely,
}

pub fn fit(pattern: &Pat, value: &Value) -> Fit {
    let exactly = |is_same| if is_same { Fit::Surely } else { Fit::Never };
    let is_named = |path: &syn::Path, name: &str| path.segments.last().is_some_and(|last| last.ident == name);
    match (pattern, value) {
        (Pat::Or(any), _) => any.cases.iter().map(|case| fit(case, value)).max().unwrap_or(Fit::Never),
        (Pat::Reference(inner), _) => fit(&inner.pat, value),
        (Pat::Guard(guarded), _) => fit(&guarded.pat, value).min(Fit::Maybe),
        (Pat::Path(path), Value::Record(record)) if record.ty.is_some() => exactly(is_named(&path.path, record.name())),
        (Pat::Ident(name), Value::Record(record)) if name.ident.to_string().starts_with(char::is_uppercase) => {
            exactly(name.ident == record.name()).max(if name.ident == "None" { Fit::Maybe } else { Fit::Never })
        }
        (
            Pat::Struct(syn::PatStruct { path, .. }) | Pat::TupleStruct(syn::PatTupleStruct { path, .. }),
            Value::Record(record),
        ) if path.segments.len() > 1 => exactly(is_named(path, record.name())).min(Fit::Maybe),
        (Pat::Lit(syn::PatLit { lit: syn::Lit::Str(string), .. }), Value::Text(text))
            if !text.as_str().contains('{') =>
        {
            exactly(string.value() == text.as_str())
        }
        _ => Fit::Maybe,
    }
}

impl Run<'_, '_> {
    pub(super) fn bind_cell(&mut self, pattern: &Pat, cell: Cell) {
        match pattern {
            Pat::Ident(name) => self.frame.locals.push((name.ident.unraw().to_smolstr(), cell)),
            Pat::Type(typed) => self.bind_cell(&typed.pat, cell),
            other => {
                let value = cell.borrow().clone();
                self.destructure(other, &value);
            }
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pat, value: Value) {
        self.bind_cell(pattern, value.into_cell());
    }

    fn destructure(&mut self, pattern: &Pat, value: &Value) {
        let at = self.site.at;
        match pattern {
            Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Guard(syn::PatGuard { pat, .. }) => self.bind(pat, value.clone()),
            Pat::Or(any) => any.cases.iter().take(1).for_each(|case| self.bind(case, value.clone())),
            Pat::TupleStruct(wrapper) if wrapper.path.is_ident("Some") || wrapper.path.is_ident("Ok") => {
                wrapper.elems.iter().for_each(|inner| self.bind(inner, value.clone()));
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                let rest = elems.iter().position(|one| matches!(one, Pat::Rest(_))).unwrap_or(elems.len());
                for (index, one) in elems.iter().enumerate() {
                    self.bind(one, if index < rest { value.field(&index.to_string(), at) } else { Value::unknown(at) });
                }
            }
            Pat::Struct(record) => {
                record.fields.iter().for_each(|one| self.bind(&one.pat, value.field(&member_name(&one.member), at)));
            }
            _ => {}
        }
    }
}
