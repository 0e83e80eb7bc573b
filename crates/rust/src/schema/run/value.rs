//! What an expression may be known to be.

use std::cell::RefCell;
use std::rc::Rc;

use ruling_ir::Span;
use ruling_sql::Column;
use smol_str::SmolStr;

use super::Frame;
use super::text::Text;
use crate::program::DefId;

const MAX_ALTERNATIVES: usize = 1024;

/// A variable, which a function that borrows it or a closure that captures it may change.
pub type Cell = Rc<RefCell<Value>>;

#[derive(Clone)]
pub enum Value {
    /// `()`, `None`, an error, or what never comes back.
    Nothing,
    Unknown(Unknown),
    Text(Rc<Text>),
    /// A tuple, or any collection or iterator.
    List(Rc<[Value]>),
    Record(Rc<Record>),
    Column(Rc<Column>),
    /// A table's builder, by its step.
    Builder(usize),
    Function(DefId),
    Closure(Rc<(syn::ExprClosure, Frame)>),
    /// Two or more, none of which is `Nothing` or `OneOf`.
    OneOf(Rc<[Value]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    /// The callers of the function that is being run may know it.
    Parameter,
    From(Span),
}

/// A struct or a variant.
pub struct Record {
    pub path: Vec<SmolStr>,
    pub ty: Option<DefId>,
    pub fields: Vec<(SmolStr, Value)>,
    pub at: Span,
}

impl Value {
    pub fn unknown(at: Span) -> Self {
        Self::Unknown(Unknown::From(at))
    }

    pub fn list(elements: impl IntoIterator<Item = Self>) -> Self {
        Self::List(elements.into_iter().collect())
    }

    pub fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut all: Vec<_> = values.into_iter().flat_map(|value| value.alternatives().to_vec()).collect();
        if all.len() > MAX_ALTERNATIVES {
            all.truncate(MAX_ALTERNATIVES - 1);
            all.push(Self::Unknown(Unknown::Parameter));
        }
        if all.len() > 1 { Self::OneOf(all.into()) } else { all.pop().unwrap_or(Self::Nothing) }
    }

    pub fn into_cell(self) -> Cell {
        Rc::new(RefCell::new(self))
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Nothing => &[],
            Self::OneOf(all) => all,
            one => std::slice::from_ref(one),
        }
    }

    pub fn is_known(&self) -> bool {
        self.alternatives().iter().any(|one| !matches!(one, Self::Unknown(_)))
    }

    /// What a loop over it goes through. Anything but a list is its own element, as an `Option` is.
    pub fn elements(&self) -> Vec<Self> {
        let of = |one: &Self| if let Self::List(all) = one { all.to_vec() } else { vec![one.clone()] };
        self.alternatives().iter().flat_map(of).collect()
    }

    /// A field by its name or number.
    pub fn field(&self, name: &str, at: Span) -> Self {
        Self::one_of(self.alternatives().iter().map(|one| {
            let found = match one {
                Self::Unknown(_) => Some(one),
                Self::List(all) => name.parse().ok().and_then(|index: usize| all.get(index)),
                Self::Record(record) => record.fields.iter().find(|field| field.0 == name).map(|field| &field.1),
                _ => None,
            };
            found.cloned().unwrap_or(Self::unknown(at))
        }))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text.as_str()) } else { None }
    }
}

impl Record {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", SmolStr::as_str)
    }
}

pub fn contents(cells: &[Cell]) -> Vec<Value> {
    cells.iter().map(|cell| cell.borrow().clone()).collect()
}
