//! The format of the built-in rows. It promises nothing; a project's own rows have only `paths` and `flows`.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rows {
    pub derive_attributes: Option<DeriveAttributes>,
    pub builders: Option<Builders>,
    pub columns: Option<Columns>,
    pub recorder: Option<Recorder>,
    pub common: Vec<String>,
    pub namesakes: Vec<String>,
    pub trait_methods: Vec<String>,
    pub on_connection: Vec<String>,
    pub hooks: Vec<String>,
    pub serving: Vec<String>,
    pub modules: Vec<String>,
    pub prelude: std::collections::BTreeMap<String, String>,
    pub derefs: std::collections::BTreeMap<String, String>,
    pub quoted_code: std::collections::BTreeMap<String, Vec<String>>,
    pub attributes: Vec<Attribute>,
    pub derives: Vec<Derive>,
    pub types: Vec<Type>,
    pub macros: Vec<Macro>,
    pub calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Type {
    pub paths: Vec<String>,
    pub is: Family,
    /// Whether it is written through its copies.
    #[serde(default)]
    pub shared: bool,
    /// Whether its methods also apply to what a foreign call gives, which is often of this type.
    #[serde(default)]
    pub methods_on_anything: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    pub paths: Vec<String>,
    pub serves: Serves,
    pub plugin: Option<Plugin>,
}

/// An attribute that records a function's arguments, and the names of its options.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Recorder {
    pub path: Vec<String>,
    pub skip: String,
    pub skip_all: String,
    pub fields: String,
}

impl Recorder {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// A function that names a command, and gives a text to the `new` of this builder, also serves it under `address`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    pub builder: String,
    /// With `{plugin}` and `{command}`.
    pub address: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Derive {
    pub name: String,
    pub library: String,
    pub declares: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Serves {
    /// Under the function's name.
    Command,
    /// The attribute's name is the method, and its text is the path.
    Route,
    /// Its text is the path, and its words in capitals are the methods.
    Methods,
}

/// What a foreign type or trait is to the search.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Text,
    Number,
    List,
    Map,
    Channel,
    Function,
    /// It stands for its first type argument.
    Wrapper,
    /// A wrapper that is a mutable reference.
    Guard,
    /// A window, a connection or their like: what it is given does not come back out of it.
    Environment,
    /// Its `Debug` shows nothing of what it holds.
    Secret,
    Marker,
    View,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Macro {
    pub paths: Vec<String>,
    pub reads: MacroSyntax,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum MacroSyntax {
    /// Its tokens are no code that runs here.
    Nothing,
    /// It gives the text of a format string.
    Format,
    /// It adds that text to its first argument.
    Write,
    /// It takes fields and a format string, and gives nothing.
    Message,
    /// The same, but it may give any of them.
    Arguments,
    /// It gives the values in its tokens, serialized.
    Data,
    /// A message, after which nothing runs.
    Panic,
    /// It returns its message as an error.
    Bail,
    /// It may do so.
    Ensure,
    /// It gives a truth value.
    Test,
    List,
    Concat,
    Tuple,
    Select,
    Stream,
    /// SQL, and its parameters.
    Statement,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Call {
    pub paths: Vec<String>,
    pub flows: Vec<String>,
    /// Not counting a receiver.
    pub arguments: Option<usize>,
    #[serde(default)]
    pub function_only: bool,
    #[serde(default)]
    pub method_only: bool,
    /// Whether the receiver must be known to be of its owner's family.
    #[serde(default)]
    pub own_kind_only: bool,
    pub on: Option<On>,
    #[serde(default)]
    pub gives: Gives,
    pub reach: Option<Reach>,
    /// A trait and its method, which the library calls on the project's receiver with these arguments.
    pub runs: Option<(String, String)>,
    /// A lint that forbids it a value is not concerned by what serde skips.
    #[serde(default)]
    pub serializes: bool,
    /// For a component of markup: the attributes that stand for its arguments.
    #[serde(default)]
    pub props: Vec<String>,
}

/// What a method's receiver must be known to be.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum On {
    /// A value whose path or type leads into a library.
    Library,
    /// Any other, so that the method is one of a wrapper that types leave out.
    Wrapped,
    Pair,
}

/// How a chain of calls picks the columns that it reads.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Columns {
    /// The methods that take a column, or a tuple or a list of them.
    pub picked_by: Vec<String>,
    /// The names that stand for all of a table's.
    pub all: Vec<String>,
    /// The names that may stand between a table's and a column's.
    pub below_table: Vec<String>,
}

/// The type of a call's result.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Gives {
    /// That of what flows into it, or else a foreign one.
    #[default]
    Inferred,
    Foreign,
    /// A tuple of foreign values.
    Parts,
    /// Its receiver, so that the next call of a chain changes that too.
    Itself,
    /// The project's type that its receiver was made for, or else a foreign one.
    Held,
    HeldList,
    /// The columns that its chain picks, if it picks any. Their type is as for `Written`.
    Columns,
    Text,
    Texts,
    Number,
    /// Its type argument, if one is written.
    Written,
    /// The same, or else a list like its receiver.
    Collection,
    /// The `Properties` of the impl block around the call.
    Properties,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Everyday,
    Prepares,
    Sends,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeriveAttributes {
    pub debug: Vec<String>,
    pub display: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Builders {
    pub start: String,
    pub type_ending: String,
    pub before_fields: Vec<String>,
    pub finish: String,
}
