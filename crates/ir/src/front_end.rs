//! The one door between a language and the search.

use std::sync::Arc;

use ruling_source::Place;
use rustc_hash::FxHashMap;

use crate::{Body, Boundary, Field, Mark, Name, Naming, QualifiedName, Span, Taker, TypeId, Wanted};

/// An interface with more implementations is one that a whole program plugs into.
pub const FEW_IMPLEMENTATIONS: usize = 8;

/// A project's code in one language, without its tests. Any method may be called from any thread, and in any order,
/// with the same answer.
pub trait FrontEnd: Sync {
    /// Every function and static, as written.
    fn functions(&self) -> Vec<FunctionId>;

    /// Those of them for which a test holds on their own name, or on that of their type or of a module around them.
    fn functions_named(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> Vec<FunctionId>;

    fn function(&self, id: FunctionId) -> Function<'_>;

    fn qualified_name(&self, id: FunctionId) -> QualifiedName;

    /// Whether it has a parameter besides a receiver.
    fn takes_arguments(&self, id: FunctionId) -> bool;

    /// The identifiers in a function's text for which a test holds. It must hold for any text around them too.
    fn names_in(&self, id: FunctionId, holds: &dyn Fn(&str) -> bool) -> Vec<&str>;

    /// The functions that a `Version::Dispatch` stands for, its declaration first.
    fn implementations(&self, id: FunctionId) -> Arc<[FunctionId]>;

    /// Whether code that is not in the project calls it, as a framework calls a method of its own interface.
    fn is_called_from_outside(&self, id: FunctionId) -> bool;

    /// `Some` for a framework's function: one that takes closures from so much of the program that it does the work of a
    /// library. Each call of it shows what becomes of the parameters that are listed, which are its closures and the
    /// values that it only passes on to them.
    fn framework_parameters(&self, _id: FunctionId) -> Option<Arc<[u16]>> {
        None
    }

    fn lower(&self, id: FunctionId) -> &Body;

    /// Lowers it, unless some thread has begun to. Lints that need the same functions so share the work.
    fn lower_ahead(&self, id: FunctionId);

    /// Lists that hold every function with this use, and maybe others. Only those need to be lowered to find them all.
    fn shortlists(&self, used: Used) -> Vec<Shortlist>;

    /// Only a front end that gives a `TypeId` is asked this and the next two.
    fn record(&self, _ty: TypeId) -> Arc<Record> {
        Arc::default()
    }

    /// The project's functions through which the language or a library can get a `to` from a `from` with no word of
    /// them, as a coercion or a generic conversion does. Each takes the `from` as its first argument.
    fn adapters(&self, _from: TypeId, _to: TypeId) -> Arc<[FunctionId]> {
        Arc::default()
    }

    fn shown(&self, _ty: TypeId, _view: View) -> Shown {
        Shown::Everything
    }

    /// Every path that is written outside test code and resolves to something that is wanted.
    fn namings(&self, wanted: Wanted) -> Vec<Naming>;
    /// As in a `Naming`.
    fn attributes_at(&self, _at: Span) -> Vec<String> {
        Vec::new()
    }
    fn name_of_field(&self, _ty: TypeId, _field: Name) -> Option<QualifiedName> {
        None
    }
    /// Whether a test holds for any module, type, field, function or constant of the project.
    fn declares(&self, holds: &(dyn Fn(&QualifiedName) -> bool + Sync)) -> bool;
    /// Whether the language runs it with no call of its name, as it does a constructor, a conversion or a file's statements.
    fn is_implicit(&self, _id: FunctionId) -> bool {
        false
    }
    /// Whether a request can run it with no route in sight, whoever else calls it.
    fn is_way_in(&self, id: FunctionId) -> bool;

    /// Whether a test holds for the text or the path of any file. Tests may be left out of the text.
    fn has_text(&self, holds: &(dyn Fn(&str) -> bool + Sync)) -> bool;

    /// The routes that files serve by their places, each with the function that offers it. No shortlist has those.
    fn placed_routes(&self) -> Vec<(FunctionId, String)> {
        Vec::new()
    }

    /// The libraries that the project can call.
    fn libraries(&self) -> Vec<&str>;

    fn place(&self, span: Span) -> Place;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId {
    pub definition: u32,
    pub version: Version,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    Written,
    /// An inherited method, read for one type.
    For(TypeId),
    /// An interface's method, as a function that calls each implementation. Calls and implementations then meet in one
    /// place, and not each with each.
    Dispatch,
}

impl FunctionId {
    /// The function whose text this one is read from.
    pub fn as_written(self) -> Self {
        if matches!(self.version, Version::For(_)) { Self { version: Version::Written, ..self } } else { self }
    }
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub name: &'a str,
    pub at: Span,
    pub kind: FunctionKind,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Function,
    /// It has no body.
    Declaration,
    /// A static or a constant. Its body gives its first value.
    Value,
    /// A function that draws a part of a page.
    Component,
    /// A value that no code of the project makes, such as the service that a framework injects. Reading it runs nothing.
    Assumed,
}

/// Something that a body does, and that the search may want to find anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Used {
    /// Any use of an identifier.
    Word(Name),
    /// A call of any macro.
    Macro,
    /// A call of a function, or a read of a static.
    Function(FunctionId),
    Read(Field),
    Written(Field),
    Built(Field),
    /// A write of a whole record through a reference.
    Replaced(TypeId),
    Published(Name),
    Received(Name),
    Spread(Taker),
    /// An offer, or what puts offers below a path.
    Offered(Boundary),
    /// A request, or a client that makes some.
    Requested(Boundary),
}

/// Sorted. A front end gives the same allocation for the same list, so that a long one is gone through once.
pub type Shortlist = Arc<[FunctionId]>;

#[derive(Default)]
pub struct Record {
    pub name: Name,
    /// A type without variants has one, under its own name.
    pub variants: Vec<Variant>,
    /// The functions that give a field its value when a parser finds none.
    pub defaults: Vec<(Field, FunctionId)>,
    pub contents: FxHashMap<Field, Contents>,
    /// The records that its fields are, or are collections or tuples of.
    pub records: Vec<(Field, TypeId)>,
    /// The fields that a conversion with no source fills, each with the record that it takes.
    pub wrapping: Vec<(Field, TypeId)>,
    /// Whether a library may make one with no literal, as a parser does.
    pub is_parsed: bool,
    /// The project's functions through which a library can make one out of their first argument.
    pub conversions: Vec<FunctionId>,
    /// Its fields as they are serialized. `None` if a function of its own does that.
    pub on_wire: Option<Vec<WireField>>,
    /// The fields that a lint starts from.
    pub marks: Vec<(Field, Mark)>,
    /// Whether so much code handles it that following each value of it would mean reading most of the program.
    pub is_widespread: bool,
}

/// What a field can hold by its declared type, however deep.
#[derive(Clone, Copy)]
pub struct Contents {
    /// False for a connection or a client, which keeps nothing that it is given.
    pub values: bool,
    pub text: bool,
    /// A function, or anything that is written through.
    pub handles: bool,
    /// Whether the field itself can be an error. Its parts do not count.
    pub error: bool,
}

impl Contents {
    pub const ANYTHING: Self = Self { values: true, text: true, handles: true, error: true };
}

pub struct WireField {
    pub field: Field,
    /// `None` if its own fields take its place.
    pub key: Option<Name>,
    /// What its variant is called there.
    pub variant: Option<Name>,
    /// The key that its variant's fields lie under, if they have one.
    pub under: Option<Name>,
}

pub struct Variant {
    pub name: Name,
    pub fields: Vec<Field>,
}

impl Record {
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.variants.iter().flat_map(|variant| &variant.fields).copied()
    }
}

/// A way in which a whole value is turned into text or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    /// For a programmer.
    Debug,
    /// For a user.
    Display,
    Serialized,
    /// Whichever a library can make of a type that it has never heard of.
    Library,
}

/// What a view holds of a record.
#[derive(Clone, Debug)]
pub enum Shown {
    Everything,
    Fields(Vec<(Field, Showing)>),
    /// What these make of it: their result, and what they leave in their second parameter.
    By(Vec<FunctionId>),
}

/// How one field of a record is shown.
#[derive(Clone, Copy, Debug)]
pub enum Showing {
    As(View),
    /// As `Shown::By`.
    By(FunctionId),
}
