//! The form of `library/*.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rows {
    pub calls: Vec<Row>,
    #[serde(default)]
    pub lists: Lists,
    #[serde(default)]
    pub files: Vec<FileRow>,
    #[serde(default)]
    pub templates: BTreeMap<String, Vec<String>>,
}

/// Files that are routes by their place. The folders below `folder` are the path, and so is a stem that is not given.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileRow {
    pub folder: String,
    pub stem: Option<String>,
    pub prefix: Option<String>,
    pub handlers: Handlers,
}

/// Which of its exports answer.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Handlers {
    /// Those that are named for a method.
    Methods,
    Default,
    /// `load`, for the page beside it.
    Load,
    /// What makes the props of its default export.
    Props,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Lists {
    pub globals: Vec<String>,
    pub global_objects: Vec<String>,
    pub numbers: Vec<String>,
    pub tokens: Vec<String>,
    pub inputs: Vec<String>,
    /// The objects whose members are settings, and so plain text.
    pub environments: Vec<String>,
    /// The global types whose methods are known by their paths.
    pub global_types: Vec<String>,
    pub element_types: Vec<String>,
    pub error_callbacks: Vec<String>,
    pub tags: Vec<String>,
    pub controllers: Vec<String>,
    /// The decorators of their routes, each with its method.
    pub actions: BTreeMap<String, String>,
    pub guards: BTreeMap<String, String>,
    /// What may stand before the name of a package.
    pub registries: Vec<String>,
    pub server_directives: Vec<String>,
    pub props_makers: Vec<String>,
    pub page_states: Vec<String>,
    /// A member and its field, by which a project gives all its requests a base.
    pub default_bases: Vec<[String; 2]>,
    /// By the start of a package's name.
    pub callable: BTreeMap<String, Vec<String>>,
    pub generics: BTreeMap<String, Generic>,
}

impl Lists {
    pub fn add(&mut self, other: Self) {
        self.globals.extend(other.globals);
        self.global_objects.extend(other.global_objects);
        self.numbers.extend(other.numbers);
        self.tokens.extend(other.tokens);
        self.inputs.extend(other.inputs);
        self.environments.extend(other.environments);
        self.global_types.extend(other.global_types);
        self.element_types.extend(other.element_types);
        self.error_callbacks.extend(other.error_callbacks);
        self.tags.extend(other.tags);
        self.controllers.extend(other.controllers);
        self.actions.extend(other.actions);
        self.registries.extend(other.registries);
        self.guards.extend(other.guards);
        self.server_directives.extend(other.server_directives);
        self.props_makers.extend(other.props_makers);
        self.page_states.extend(other.page_states);
        self.default_bases.extend(other.default_bases);
        self.callable.extend(other.callable);
        self.generics.extend(other.generics);
    }
}

/// What a generic type is, of its first argument.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Generic {
    Same,
    /// The same with only the fields that its second argument names, or without them.
    Pick,
    Omit,
    /// Those of its kinds that fit its second argument.
    Extract,
    List,
    Map,
    /// An object with its second argument under every key.
    Record,
    Result,
    Parameters,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Row {
    #[serde(default)]
    pub paths: Vec<String>,
    /// Names of methods, on whatever they are called.
    #[serde(default)]
    pub methods: Vec<String>,
    #[serde(default)]
    pub when: Conditions,
    pub flows: Vec<String>,
    #[serde(default)]
    pub gives: Gives,
    /// `this` in the functions that it is given is its result's `$this`.
    #[serde(default)]
    pub binds_this: bool,
    /// A function that is written into the call is given a value of the receiver's type.
    #[serde(default)]
    pub passes_its_like: bool,
    /// Such a function is given objects of the library, such as a request and a response.
    #[serde(default)]
    pub passes_its_own: bool,
    /// It gives only elements for which its first argument holds.
    #[serde(default)]
    pub keeps_matching: bool,
    /// Clients and the project's own objects have methods of this name too.
    #[serde(default)]
    pub ambiguous: bool,
    /// On a value with no type it is most likely a client's, which the search is then asked to find.
    #[serde(default)]
    pub of_a_client: bool,
    /// It holds beside whatever else the call means, on any receiver.
    #[serde(default)]
    pub beside: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Conditions {
    pub arguments: Option<usize>,
    pub at_least: usize,
    pub first: Option<Given>,
    pub last: Option<Given>,
    /// For a row that holds beside others: the names that its receiver may be written with.
    pub on: Vec<String>,
    /// An argument is a literal with this key.
    pub has: Option<String>,
    pub no_function: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Given {
    Element,
    Function,
    /// A function or a class of the project.
    Named,
    Is(String),
    Text,
    NoText,
    /// Text, or what may be.
    Address,
    Record,
    List,
    MadeBy(String),
    /// These two are only for a row that holds beside others.
    Path,
    Sql,
}

/// The type of a row's result.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Gives {
    #[default]
    Unknown,
    Text,
    Number,
    Element,
    List,
    Map,
    Refs,
    Function,
    /// A function that is called in place of its first argument.
    Wrapper,
    /// An object that rows describe in full.
    Library,
    /// An object whose other methods are unknown calls.
    Client,
    /// The function that was called, as `create<State>()` does.
    Itself,
    Receiver,
    /// That of its first argument.
    First,
    Item,
    /// A list of what its receiver, a map, holds.
    Values,
    /// What its first argument gives.
    Called,
    /// An instance of the class that is its first argument.
    Instance,
}
