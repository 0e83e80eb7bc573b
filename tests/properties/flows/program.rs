//! A small typed language that can be both run and written out.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Text,
    Pair,
    Nest,
    Texts,
    Pairs,
    Map,
    Outcome,
    Cell,
    Channel,
    Closure,
}

impl Type {
    pub const ALL: [Self; 10] = {
        use Type::*;
        [Text, Pair, Nest, Texts, Pairs, Map, Outcome, Cell, Channel, Closure]
    };

    pub fn fields(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::Pair => &[("left", Self::Text), ("right", Self::Text)],
            Self::Nest => {
                &[("pair", Self::Pair), ("texts", Self::Texts), ("cell", Self::Cell), ("hook", Self::Closure)]
            }
            _ => &[],
        }
    }

    pub fn element(self) -> Option<Self> {
        match self {
            Self::Texts | Self::Map => Some(Self::Text),
            Self::Pairs => Some(Self::Pair),
            _ => None,
        }
    }
}

/// A variable, and the fields that lead into it.
#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub fields: Vec<(usize, &'static str)>,
}

pub enum Expr {
    Innocent,
    Secret,
    Read(Place),
    Concat(Box<Expr>, Box<Expr>),
    Debug(Box<Expr>),
    Record(Type, Vec<Expr>),
    Collection(Type, Box<Expr>),
    Last(Type, Box<Expr>),
    Success(Box<Expr>),
    Failure(Box<Expr>),
    SuccessOf(Box<Expr>),
    FailureOf(Box<Expr>),
    NewCell(Box<Expr>),
    Load(Place),
    NewChannel,
    Receive(Place),
    Closure {
        captures: Vec<usize>,
        parameter: usize,
        body: Box<Block>,
    },
    Apply(Place, Box<Expr>),
    Either(Box<Expr>, Box<Expr>),
    /// Without fuel, the last expression stands in for the call. That ends any recursion.
    Call(usize, Vec<Expr>, Box<Expr>),
}

pub enum Statement {
    Let(usize, Type, Expr),
    /// `let variable = outcome?;`
    Try(usize, Expr),
    Assign(Place, Expr),
    Append(Place, Expr),
    Push(Type, Place, Expr),
    /// Gives each element of a list to the statements, as a mutable reference.
    EachMut(usize, Place, Vec<Statement>),
    Store(Place, Expr),
    Send(Place, Expr),
    Branch(Vec<Statement>, Vec<Statement>),
    Twice(Vec<Statement>),
    /// A call of a function that changes its last argument.
    Change(usize, Vec<Expr>, Place),
    Sink(usize, Expr),
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub result: Expr,
}

#[derive(Clone)]
pub struct Signature {
    pub parameters: Vec<(usize, Type)>,
    pub changed: Option<(usize, Type)>,
    pub result: Type,
}

/// Its first function is where it starts.
pub struct Program {
    pub functions: Vec<(Signature, Block)>,
}
