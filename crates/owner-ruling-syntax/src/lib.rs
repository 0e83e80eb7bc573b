//! The one parser of `#[owner_ruling(..)]`, so that the compiler and the linter cannot disagree.
//!
//! Internal to `owner-ruling` and `cargo-ruling`; nothing here is a stable interface.

use std::collections::BTreeMap;

use jiff::civil::Date;
use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Result, Token};

const KEYS: [&str; 6] = ["lint", "owner", "date", "reason", "record", "expires"];

/// The error for an attribute on any other kind of item.
pub const MISPLACED: &str = "an owner ruling sits on a function, an impl block or an inline module";

/// A ruling that is well formed. Whether it is valid also depends on the project.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub lint: String,
    pub owner: String,
    pub date: Date,
    pub reason: String,
    pub record: Option<String>,
    pub expires: Option<Date>,
}

impl Ruling {
    /// Reads the text between the attribute's parentheses.
    pub fn from_arguments(text: &str) -> Result<Self> {
        syn::parse_str(text)
    }
}

impl Parse for Ruling {
    fn parse(input: ParseStream) -> Result<Self> {
        let values = key_values(input)?;
        let required = |key: &str| {
            values.get(key).ok_or_else(|| Error::new(Span::call_site(), format!("the ruling has no `{key}`")))
        };
        let ruling = Self {
            lint: required("lint")?.value(),
            owner: required("owner")?.value(),
            date: date(required("date")?)?,
            reason: required("reason")?.value(),
            record: values.get("record").map(LitStr::value),
            expires: values.get("expires").map(date).transpose()?,
        };
        if ruling.expires.is_some_and(|expires| expires < ruling.date) {
            return Err(Error::new(required("expires")?.span(), "the ruling expires before its own date"));
        }
        Ok(ruling)
    }
}

fn key_values(input: ParseStream) -> Result<BTreeMap<String, LitStr>> {
    let mut values = BTreeMap::new();
    while !input.is_empty() {
        let key: Ident = input.parse()?;
        let name = key.to_string();
        if !KEYS.contains(&name.as_str()) {
            let nearest = KEYS.iter().min_by_key(|known| strsim::damerau_levenshtein(known, &name)).unwrap_or(&KEYS[0]);
            return Err(Error::new(key.span(), format!("unknown key `{name}`; the nearest known key is `{nearest}`")));
        }
        input.parse::<Token![=]>()?;
        let value: LitStr = input.parse()?;
        if value.value().trim().is_empty() {
            return Err(Error::new(value.span(), format!("`{name}` is empty")));
        }
        if values.insert(name, value).is_some() {
            return Err(Error::new(key.span(), format!("`{key}` is given twice")));
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(values)
}

fn date(literal: &LitStr) -> Result<Date> {
    let text = literal.value();
    let parsed = text.parse::<Date>().ok().filter(|date| date.to_string() == text);
    parsed.ok_or_else(|| Error::new(literal.span(), format!("`{text}` is not a real date in the form YYYY-MM-DD")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(rest: &str) -> std::result::Result<Ruling, String> {
        Ruling::from_arguments(&format!(r#"lint = "a", owner = "@b", reason = "c", {rest}"#)).map_err(|e| e.to_string())
    }

    #[test]
    fn a_leap_day_exists_only_in_a_leap_year() {
        assert_eq!(with(r#"date = "2028-02-29","#).unwrap().date, jiff::civil::date(2028, 2, 29));
        assert!(with(r#"date = "2026-02-29""#).unwrap_err().contains("not a real date"));
    }

    #[test]
    fn each_fault_is_named() {
        for (rest, fault) in [
            ("", "no `date`"),
            (r#"date = "20260901""#, "YYYY-MM-DD"),
            (r#"date = "2026-09-01", record = " ""#, "`record` is empty"),
            (r#"date = "2026-09-01", owner = "@c""#, "given twice"),
            (r#"date = "2026-09-01", expiry = "2027-01-01""#, "`expires`"),
            (r#"date = "2026-09-01", expires = "2026-08-31""#, "before its own date"),
        ] {
            assert!(with(rest).unwrap_err().contains(fault), "{rest}");
        }
    }
}
