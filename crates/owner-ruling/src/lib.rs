//! The attribute by which a decision's owner permits what `cargo ruling` would reject.

use owner_ruling_syntax::{MISPLACED, Ruling};
use proc_macro::TokenStream;
use proc_macro2::{Span, TokenStream as Tokens};
use quote::quote;
use syn::{Error, Item, TraitItemFn};

/// Records an owner's ruling on a function, an impl block or an inline module, and leaves the item unchanged.
///
/// ```
/// use owner_ruling::owner_ruling;
///
/// #[owner_ruling(
///     lint = "no-agent-placeholder",
///     owner = "@octo-org/product",
///     date = "2026-09-01",
///     reason = "Q1: agent once per panel open"
/// )]
/// fn composer_placeholder() -> &'static str {
///     "Ask Goldie"
/// }
/// # assert_eq!(composer_placeholder(), "Ask Goldie");
/// ```
///
/// `record` (a path from the project's root) and `expires` (a date) are optional. A malformed ruling does not compile.
/// The lint's name, the owner, the record and the expiry are checked by `cargo ruling`, so a build never breaks by age.
#[proc_macro_attribute]
pub fn owner_ruling(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match syn::parse::<Ruling>(arguments).and_then(|_| check_placement(&item)) {
        Ok(()) => item,
        Err(error) => {
            // The item stays, so that its users do not fail too.
            let (error, item) = (error.into_compile_error(), Tokens::from(item));
            quote!(#error #item).into()
        }
    }
}

fn check_placement(item: &TokenStream) -> syn::Result<()> {
    match syn::parse(item.clone()) {
        Ok(Item::Fn(_) | Item::Impl(_)) => Ok(()),
        Ok(Item::Mod(module)) if module.content.is_some() => Ok(()),
        _ if syn::parse::<TraitItemFn>(item.clone()).is_ok() => Ok(()),
        _ => Err(Error::new(Span::call_site(), MISPLACED)),
    }
}
