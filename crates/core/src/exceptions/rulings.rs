//! What an `#[owner_ruling]` needs beyond its form, which only the project can tell.

use jiff::civil::Date;
use owner_ruling_syntax::{MISPLACED, Ruling};
use ruling_source::{Attribute, Tree, path};

use super::{Exception, ExceptionKind, Permit, Scope, unknown_lint};
use crate::settings::Settings;

const MISPLACED_TAG: &str = "an owner ruling sits on a function, a class, a method or a constant";

pub(super) fn permit(
    attribute: &Attribute,
    tree: &dyn Tree,
    settings: &Settings,
    today: Date,
) -> Result<Permit, String> {
    let ruling = Ruling::from_arguments(&attribute.arguments).map_err(|error| error.to_string())?;
    let lint = settings.lint(&ruling.lint).ok_or_else(|| unknown_lint(&ruling.lint, settings))?;
    if !lint.takes_rulings {
        return Err(format!("no owner ruling can permit a violation of {}", lint.name));
    }
    let covers = attribute.covers.as_ref().ok_or(if path::has_extension(attribute.at.path(), "rs") {
        MISPLACED
    } else {
        MISPLACED_TAG
    })?;
    let owners = &settings.config.owners;
    if !owners.is_empty() && !owners.iter().any(|owner| owner.as_str().eq_ignore_ascii_case(&ruling.owner)) {
        return Err(format!("`{}` is not among the `owners` in ruling.toml", ruling.owner));
    }
    match ruling.record.as_deref().map(|record| (record, path::join("", record.split('#').next().unwrap_or(record)))) {
        Some((record, file)) if !tree.has_file(&file) => return Err(format!("its record `{record}` does not exist")),
        None if settings.config.require_record => {
            return Err("it names no `record`, which ruling.toml requires".to_owned());
        }
        _ => {}
    }
    if let Some(expiry) = ruling.expires.filter(|&expiry| expiry < today) {
        return Err(format!("it expired on {expiry}"));
    }
    let exception = Exception::new(ExceptionKind::Ruling, attribute.at.clone(), &ruling.lint, &attribute.item_name);
    let exception = Exception { reason: Some(ruling.reason.clone()), ruling: Some(ruling), ..exception };
    Ok(Permit { exception, covers: Scope::Bytes(covers.bytes.clone()), is_used: false })
}
