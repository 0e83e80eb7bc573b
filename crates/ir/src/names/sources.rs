//! The fields, parameters and types at which a project's lints let a flow start. A front end marks them as it lowers.

use super::PathPattern;
use crate::Name;

/// Stands for the path that matched, and reads as it is written.
pub type Mark = Name;

#[derive(Clone, Debug, Default)]
pub struct Sources(pub Vec<PathPattern>);

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_type(&self) -> bool {
        self.0.iter().any(is_type)
    }

    /// `ty` is the whole path of a type.
    pub fn of_type<'s>(&'s self, ty: &'s [Name]) -> impl Iterator<Item = Mark> {
        self.marks(move |path| is_type(path) && path.is_ending_of(ty))
    }

    pub fn of_parameter(&self, name: Name) -> impl Iterator<Item = Mark> {
        self.marks(move |path| path.is_on_any_type() && path.is_ending_of(&[name]))
    }

    pub fn of_field<'s>(&'s self, ty: &[Name], name: Name) -> impl Iterator<Item = Mark> + use<'s> {
        let whole = [ty, &[name]].concat();
        self.marks(move |path| (path.is_on_any_type() || may_be_field(path)) && path.is_ending_of(&whole))
    }

    /// Those that name a field, as the type's last name and the field.
    pub fn typed_fields(&self) -> impl Iterator<Item = (&str, &str, Mark)> {
        self.paths_of_fields().filter_map(|path| {
            let (ty, field) = path.written().rsplit_once("::")?;
            Some((ty.rsplit("::").next()?, field, path.written().into()))
        })
    }

    /// The fields that are named together with this type, whether or not its declaration is in sight.
    pub fn fields_of<'s>(&'s self, ty: &'s [Name]) -> impl Iterator<Item = (Name, Mark)> {
        self.paths_of_fields().filter_map(move |path| {
            let field = Name::from(path.last_name()?);
            path.is_ending_of(&[ty, &[field]].concat()).then(|| (field, path.written().into()))
        })
    }

    /// The fields that are named together with any type of a library.
    pub fn fields_in(&self, library: Name) -> impl Iterator<Item = (Name, Mark)> {
        let paths = self.paths_of_fields().filter(move |path| path.names_crate(&library));
        paths.filter_map(|path| Some((path.last_name()?.into(), path.written().into())))
    }

    fn paths_of_fields(&self) -> impl Iterator<Item = &PathPattern> {
        self.0.iter().filter(|path| !path.is_on_any_type() && may_be_field(path))
    }

    fn marks(&self, holds: impl Fn(&PathPattern) -> bool) -> impl Iterator<Item = Mark> {
        self.0.iter().filter(move |path| holds(path)).map(|path| path.written().into())
    }
}

/// A field may be all in capitals, as in `Env::API_KEY`.
fn may_be_field(path: &PathPattern) -> bool {
    let is_in_capitals = path.last_name().is_some_and(|name| !name.contains(char::is_lowercase));
    !path.names_type() || (is_in_capitals && path.written().contains("::"))
}

fn is_type(path: &PathPattern) -> bool {
    !path.is_on_any_type() && path.names_type()
}
