//! A Vue or Svelte file as one script, whose every piece remembers where it was written.
//!
//! The markup becomes a closure that calls `$element(tag, props)` for each element. `library/components.toml` has the
//! rows of the other calls that it makes.

mod svelte;
mod tree;
mod vue;

use std::ops::Range;

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use ruling_source::Spliced;
use tree::{Element, Node};

use crate::paths::Dialect;
use crate::syntax::Fault;

pub const ELEMENT: &str = "$element";
/// The prop that holds the handlers of events.
pub const HANDLERS: &str = "$on";
/// The prop that holds, for each prop that is bound both ways, what writes it back.
pub const UPDATES: &str = "$update";
/// Among those, the one that is given what the component exposes to its parent.
pub const EXPOSED: &str = "$exposed";

pub struct Component {
    pub script: Spliced,
    /// Where the code that runs for each instance starts, after the module's.
    pub instance: usize,
    pub markup: usize,
    /// In the file.
    pub scripts: Vec<Range<usize>>,
}

pub fn translate(text: &str, dialect: Dialect) -> Result<Component, Fault> {
    let nodes = tree::read(text, dialect)?;
    let elements = nodes.iter().filter_map(|node| if let Node::Element(element) = node { Some(element) } else { None });
    let is_script = |element: &&Element| element.is(text, "script") && element.is_code(text);
    let is_of_module = |script: &&Element| match dialect {
        Dialect::Vue => script.attribute(text, "setup").is_none(),
        _ => script.attribute(text, "module").or(script.attribute(text, "context")).is_some(),
    };
    let (of_module, of_instance): (Vec<_>, Vec<_>) = elements.clone().filter(is_script).partition(is_of_module);
    let mut out = Writer { text, script: Spliced::default(), at: 0, handlers: 0 };
    of_module.iter().for_each(|script| out.script(script));
    let instance = out.script.text().len();
    of_instance.iter().for_each(|script| out.script(script));
    let markup = out.script.text().len();
    out.write("(()=>{");
    if dialect == Dialect::Vue {
        elements.filter(|element| element.is(text, "template")).try_for_each(|template| out.vue_template(template))?;
    } else {
        out.svelte_nodes(&nodes);
    }
    out.write("})();");
    let scripts = of_module.iter().chain(&of_instance).map(|script| script.content.clone()).collect();
    Ok(Component { script: out.script, instance, markup, scripts })
}

struct Writer<'t> {
    text: &'t str,
    script: Spliced,
    /// The place that made-up text is said to come from.
    at: usize,
    handlers: usize,
}

/// What an element is given, in the order that it is written.
#[derive(Default)]
struct Handlers {
    events: Vec<(String, String)>,
    updates: Vec<(String, String)>,
}

impl Writer<'_> {
    fn write(&mut self, made_up: &str) {
        self.script.push(made_up, (), self.at);
    }

    fn copy(&mut self, bytes: Range<usize>) {
        self.script.push(&self.text[bytes.clone()], (), bytes.start);
        self.at = bytes.end;
    }

    /// It may end in a comment.
    fn enclosed(&mut self, before: &str, code: Range<usize>, after: &str) {
        self.write(before);
        self.copy(code);
        self.write("\n");
        self.write(after);
    }

    fn script(&mut self, script: &Element) {
        self.enclosed("", script.content.clone(), ";\n");
    }

    fn key(&mut self, name: Range<usize>) {
        let written = &self.text[name.clone()];
        let key = if written.contains('-') { written.to_lower_camel_case() } else { written.to_owned() };
        // The quote takes no room in the file.
        self.at = name.start;
        self.write(&format!("{}:", if is_name(&key) { key } else { quoted(&key) }));
    }

    /// Declares a handler, and gives its name.
    fn handler(&mut self, before: &str, code: Range<usize>, after: &str) -> String {
        self.handlers += 1;
        let name = format!("$handler{}", self.handlers);
        self.enclosed(&format!("const {name}={before}"), code, &format!("{after};"));
        name
    }

    fn open_element(&mut self, tag: &str, at: usize, is_component: bool) {
        self.write(&format!("{ELEMENT}("));
        self.at = at;
        let name = if tag.contains('-') || !tag.contains('.') && !is_name(tag) {
            tag.to_upper_camel_case()
        } else {
            tag.to_owned()
        };
        self.write(&if is_component && name.split('.').all(is_name) { name } else { quoted(tag) });
        self.write(",{");
    }

    fn handler_props(&mut self, Handlers { events, updates }: &Handlers) {
        for (prop, all) in [(HANDLERS, events), (UPDATES, updates)].into_iter().filter(|(_, all)| !all.is_empty()) {
            let entries: String = all.iter().map(|(event, handler)| format!("{}:{handler},", quoted(event))).collect();
            self.write(&format!("{prop}:{{{entries}}},"));
        }
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$'))
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The bytes of a part of `text`.
fn within(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
