//! The two ends of what leaves a process. One end offers something under an address, and the other asks for it.

use std::str::FromStr;

use crate::{Name, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Boundary {
    /// An address is a path, which routers put together.
    Http,
    /// A handler under a name.
    Command,
    /// Whoever emits it offers, and its listeners ask.
    Event,
    /// Whoever writes a row offers, and its readers ask.
    Table,
    /// A key of a browser's storage.
    Storage,
    /// What a server loads for a page.
    Page,
}

/// What the other end answers.
#[derive(Debug)]
pub struct Request {
    pub call: NodeId,
    pub boundary: Boundary,
    pub address: NodeId,
    /// Without one, an HTTP request is a POST.
    pub method: Option<NodeId>,
    pub body: Option<NodeId>,
}

#[derive(Debug)]
pub struct Offer {
    pub boundary: Boundary,
    pub router: Option<NodeId>,
    pub method: Option<NodeId>,
    pub address: NodeId,
    pub reply: NodeId,
    /// The function that runs when it is asked for. Without one, that is the function around it, or nothing.
    pub handler: Option<NodeId>,
    /// The node that stands for the bodies of its requests.
    pub incoming: Option<NodeId>,
}

/// Puts one router's routes below another's.
#[derive(Debug)]
pub struct Mount {
    pub parent: NodeId,
    pub prefix: Option<NodeId>,
    pub child: NodeId,
}

/// An HTTP client whose members spell a path and then a method, as in `api.threads({ id }).title.get()`.
#[derive(Debug)]
pub struct Proxy {
    pub base: NodeId,
    /// The fields of its answer that hold the reply: as text, and decoded.
    pub raw: Name,
    pub decoded: Name,
}

impl FromStr for Boundary {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Ok(match name {
            "http" => Self::Http,
            "command" => Self::Command,
            "event" => Self::Event,
            "table" => Self::Table,
            "storage" => Self::Storage,
            "page" => Self::Page,
            _ => return Err(()),
        })
    }
}
