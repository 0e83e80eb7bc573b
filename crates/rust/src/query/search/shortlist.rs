//! The bodies whose text allows a certain use. Only these are parsed to see whether they have it.

use smol_str::SmolStr;

use crate::program::{DefId, Namespace, Occurrence, Program, Resolution};
use crate::syntax::ItemKind;
use crate::types::{Field, Method, Passing, Shape, Ty};

/// Where a struct or a variant may be built or taken apart.
pub fn naming_shape(program: &Program, shape: Shape) -> Vec<DefId> {
    let def = &program.defs[shape.def];
    if def.item.kind == ItemKind::Enum {
        return users(program, shape.def, &def.item.members[shape.variant as usize], |_| true);
    }
    // A tuple struct's name is also a function, which may be passed along.
    let opens = |after: &str| def.item.body.is_none() || after.starts_with(['{', '/']) || after.starts_with("::<");
    let mut found = users(program, shape.def, def.name(), |at| opens(at.after));
    found.extend(own_bodies(program, shape.def).filter(|&body| {
        let text = program.defs[body].whole_text();
        text.split("Self").skip(1).any(|after| opens(after.trim_start()))
    }));
    // Markup builds a component's properties without naming their type.
    if def.name().contains("Prop") || def.attributes().any(|attribute| attribute.contains("Prop")) {
        found.extend(def.item.members.iter().flat_map(|field| program.mentioning(field, |_| true)));
    }
    found
}

fn users(program: &Program, used: DefId, word: &str, fits: impl Fn(Occurrence) -> bool) -> Vec<DefId> {
    let mut found = program.mentioning(word, fits);
    found.retain(|&body| program.may_use(body, used));
    found
}

fn own_bodies(program: &Program, ty: DefId) -> impl Iterator<Item = DefId> {
    let members = program.impls_of_type(ty).iter().flat_map(|&block| &program.defs[block].members).copied();
    members
        .filter(|&member| program.defs[member].item.body.is_some() && program.defs[member].item.kind != ItemKind::Alias)
}

pub fn calling(program: &Program, def: DefId) -> Vec<DefId> {
    let (name, owner) = (program.defs[def].name(), program.defs[def].owner);
    // A trait's method can be called by code that has never heard of the implementation.
    let of_trait = owner
        .is_some_and(|owner| program.header(owner).trait_name.is_some() || program.implemented_trait(owner).is_some());
    let (own_type, is_method) =
        (owner.and_then(|owner| program.implementing_type(owner)), program.signature(def).has_receiver());
    let fits = |Occurrence { body, before, after }: Occurrence| {
        let is_after_dot = before.ends_with('.') && !before.ends_with("..");
        match (owner, own_type, body) {
            _ if is_after_dot => is_method && after.starts_with(['(', ':']),
            (Some(_), ..) if !before.ends_with("::") => false,
            (Some(_), Some(own_type), Some(body)) if !of_trait && !before.ends_with(">::") => {
                matches!(program.type_scope(body).named(&path_before(before), Vec::new()), Ty::Own(ty, _) if ty == own_type)
            }
            (None, _, Some(body)) => {
                let path = [path_before(before), vec![name.clone()]].concat();
                program.resolve(program.defs[body].scope, &path, Namespace::Values).contains(&Resolution::Def(def))
            }
            _ => true,
        }
    };
    if of_trait { program.mentioning(name, fits) } else { users(program, def, name, fits) }
}

/// Where `into` may mean a `from`. Which type it makes is not worked out, so the body must name one of the two.
pub fn converting(program: &Program, from: DefId) -> Vec<DefId> {
    let Some(owner) = program.defs[from].owner else { return Vec::new() };
    let header = program.defs[owner].text(&program.defs[owner].item.header);
    let names =
        header.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| name.starts_with(char::is_uppercase));
    let names = names.filter(|name| !matches!(*name, "From" | "TryFrom" | "Option" | "Vec" | "String" | "Box" | "T"));
    let mut found: Vec<_> = names.flat_map(|name| program.mentioning(name, |_| true)).collect();
    found.retain(|&body| program.defs[body].whole_text().contains("into"));
    found
}

/// The segments of `a::b::` at the end of a text.
fn path_before(mut text: &str) -> Vec<SmolStr> {
    let mut path = Vec::new();
    while let Some(rest) = text.strip_suffix("::").map(str::trim_end) {
        text = rest.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        path.extend(Some(&rest[text.len()..]).filter(|name| !name.is_empty()).map(SmolStr::from));
        text = text.trim_end_matches("r#").trim_end();
    }
    path.reverse();
    path
}

/// With `Passing::Owned`, only where the field may be changed.
pub fn touching(program: &Program, field: Field, passing: Passing) -> Vec<DefId> {
    // A pattern names the type or the variant, and a variant's field can be reached no other way.
    let mut in_patterns = naming_shape(program, field.shape);
    if program.defs[field.shape.def].item.kind == ItemKind::Enum {
        return in_patterns;
    }
    let name = program.with_field(field, |field| field.name.clone());
    if !name.starts_with(char::is_numeric) {
        let naming_field = program.mentioning(&name, |at| !at.before.ends_with('.'));
        in_patterns.retain(|body| naming_field.binary_search(body).is_ok());
    }
    let accessing = users(program, field.shape.def, &name, |Occurrence { before, after, .. }| {
        before.ends_with('.') && !after.starts_with('(') && (passing != Passing::Owned || may_change(before, after))
    });
    [accessing, in_patterns].concat()
}

fn may_change(before: &str, after: &str) -> bool {
    let place =
        before.trim_end_matches(|c: char| c.is_alphanumeric() || c.is_whitespace() && c != ' ' || "_.*".contains(c));
    let next_name =
        after.strip_prefix('.').and_then(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    match next_name.map(Method::named) {
        _ if statement.contains("&mut ")
            || statement.contains("ref mut ")
            || place.ends_with("write!(")
            || place.ends_with("writeln!(") =>
        {
            true
        }
        Some(Some(
            Method::Same
            | Method::Element
            | Method::Iterate
            | Method::Text
            | Method::Split
            | Method::Or
            | Method::Convert,
        )) => false,
        Some(Some(Method::Scalar)) => next_name == Some("for_each"),
        Some(_) => true,
        None => {
            after.starts_with(['[', '+'])
                || (after.starts_with('=') && !after.starts_with("=="))
                || is_in_assigned_tuple(after)
        }
    }
}

fn is_in_assigned_tuple(after: &str) -> bool {
    after.split(['\n', ';']).next().is_some_and(|line| line.contains(") = "))
}
