//! What an SQL statement in a program does with columns.

#[derive(Debug, Default, PartialEq)]
pub struct Statement {
    /// The table that it writes to, with a value for each of some columns.
    pub writes: Option<(String, Vec<(String, Source)>)>,
    /// The columns of the rows that it gives, in order.
    pub gives: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// From 0.
    Parameter(usize),
    NamedParameter(String),
    Column {
        table: String,
        name: String,
    },
}

#[derive(Debug, PartialEq)]
pub enum Output {
    Named(String, Vec<Source>),
    AllOf(String),
}
