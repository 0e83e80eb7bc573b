//! What a file defines, imports and exports, and the words in each definition. No tree is kept.

mod classes;
mod collect;
mod modules;
mod words;

use oxc_span::Span;
use ruling_ir::Name;
use rustc_hash::FxHashMap;

pub use collect::of;
pub use words::{Usage, Word};

use crate::types::Hint;

/// The export that `module.exports = ..` makes.
pub const WHOLE: &str = "=";
pub const DEFAULT: &str = "default";
pub const CONSTRUCTOR: &str = "constructor";

pub struct Outline {
    /// The file's, then those of its namespaces.
    pub scopes: Vec<Scope>,
    pub defs: Vec<Def>,
    pub specifiers: Vec<Name>,
    pub has_markup: bool,
}

impl Outline {
    /// The specifiers of its imports, static or not.
    pub fn loaded(&self) -> impl Iterator<Item = Name> {
        self.specifiers.iter().chain(self.defs.iter().flat_map(|def| &def.loads)).copied()
    }

    pub fn empty() -> Self {
        let whole = Def::new(Name::default(), Span::default(), Span::default(), Role::Module);
        Self { scopes: vec![Scope::default()], defs: vec![whole], specifiers: Vec::new(), has_markup: false }
    }
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<u32>,
    /// The definition that stands for all its exports as one value.
    pub whole: u32,
    pub values: FxHashMap<Name, Binding>,
    pub types: FxHashMap<Name, u32>,
    pub exports: FxHashMap<Name, Binding>,
    /// The specifiers of `export *`.
    pub stars: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Binding {
    Def(u32),
    /// Another name in the same scope.
    Local(Name),
    /// A specifier, and one of its exports or all of them.
    Import(u32, Option<Name>),
}

pub struct Def {
    pub name: Name,
    pub at: Span,
    pub text: Span,
    pub role: Role,
    pub scope: u32,
    /// The class, type or object that it is a member of.
    pub owner: Option<u32>,
    pub members: Vec<u32>,
    /// Sorted.
    pub words: Box<[Word]>,
    /// The specifiers of its `import()` and `require()`.
    pub loads: Vec<Name>,
    /// As written, or as many as a function can be given if it takes a rest.
    pub parameters: u8,
    /// What a function is declared to give, so that a caller need not have it parsed.
    pub result: Option<Box<Hint>>,
    /// The type that each of a function's type parameters extends, if that is just a name.
    pub bounds: Box<[(Name, Hint)]>,
    /// The texts of an enum, or of an object that is `as const`, that may be keys.
    pub constants: Box<[(Name, Name)]>,
}

pub enum Role {
    Function,
    Member(Member),
    Value(Value),
    /// A literal, with the members that are only other names for something.
    Object(Vec<(Name, Name)>),
    /// What destructuring takes out of another definition.
    Part(u32, Vec<ruling_ir::Field>),
    /// The three definitions that follow it are its `Constructor`, its `New` and its `Injected`.
    Class(Heritage),
    /// It gives the fields their first values, and then runs the written constructor.
    Constructor,
    /// It makes an instance.
    New,
    /// The instance that a framework makes.
    Injected,
    /// An interface or an alias. As a function, it is any value of the type that no code is seen to make.
    Type(Heritage),
    /// The statements that define nothing, by where they start.
    Script(Vec<u32>),
    /// The same in a Vue or Svelte file, with its markup.
    Component(Vec<u32>),
    Module,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Member {
    pub kind: MemberKind,
    pub of: Holder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberKind {
    Method,
    Getter,
    Setter,
    /// It has no body.
    Signature,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Instance,
    Class,
    Object,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Plain,
    /// Its text is a name, a member of one, or a module.
    Alias,
    /// What a call makes of a function, as in `memo(() => ..)`, or a variable that starts as one.
    Wrapped,
}

#[derive(Default)]
pub struct Heritage {
    pub extends: Option<Hint>,
    pub implements: Vec<Hint>,
    /// A decorator hands it to a framework.
    pub is_decorated: bool,
}

impl Def {
    fn new(name: Name, at: Span, text: Span, role: Role) -> Self {
        Self {
            name,
            at,
            text,
            role,
            scope: 0,
            owner: None,
            members: Vec::new(),
            words: Box::default(),
            loads: Vec::new(),
            parameters: 0,
            result: None,
            bounds: Box::default(),
            constants: Box::default(),
        }
    }

    pub fn has(&self, word: Word) -> bool {
        self.words.binary_search(&word).is_ok()
    }

    pub fn bound_of(&self, ty: &[Name]) -> Option<&Hint> {
        Some(&self.bounds.iter().find(|bound| ty == [bound.0])?.1)
    }

    pub fn member(&self) -> Option<Member> {
        if let Role::Member(member) = self.role { Some(member) } else { None }
    }

    pub fn heritage(&self) -> Option<&Heritage> {
        if let Role::Class(heritage) | Role::Type(heritage) = &self.role { Some(heritage) } else { None }
    }

    /// Whether its first parameter is `this`.
    pub fn has_receiver(&self) -> bool {
        matches!(self.role, Role::Constructor | Role::Member(Member { of: Holder::Instance, .. }))
    }

    /// Whether a call of it is a call of its body.
    pub fn is_function(&self) -> bool {
        matches!(self.role, Role::Function | Role::Component(_) | Role::Member(Member { kind: MemberKind::Method, .. }))
    }
}
