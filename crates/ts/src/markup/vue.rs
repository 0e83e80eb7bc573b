//! Vue's templates.

use std::ops::Range;
use std::sync::LazyLock;

use heck::ToLowerCamelCase;
use regex::Regex;

use super::tree::{Attribute, Element, Node};
use super::{EXPOSED, Handlers, Writer, is_name, quoted, within};
use crate::syntax::Fault;

/// What an attribute's name says. The text is its argument, without modifiers.
enum Directive<'t> {
    Plain,
    Bind(&'t str),
    On(&'t str),
    Model(&'t str),
    Slot(&'t str),
    For,
    If,
    Other,
}

fn directive(name: &str) -> Directive<'_> {
    let (kind, argument) = match name.chars().next() {
        Some(':' | '.' | '@' | '#') => name.split_at(1),
        _ if name.starts_with("v-") => name.split_at(name.find([':', '.']).unwrap_or(name.len())),
        _ => return Directive::Plain,
    };
    let argument = argument.strip_prefix(':').unwrap_or(argument);
    let argument = &argument[..argument.find('.').unwrap_or(argument.len())];
    match kind {
        ":" | "." | "v-bind" => Directive::Bind(argument),
        "@" | "v-on" => Directive::On(argument),
        "#" | "v-slot" => Directive::Slot(argument),
        "v-model" => Directive::Model(argument),
        "v-for" => Directive::For,
        "v-if" | "v-else-if" => Directive::If,
        _ => Directive::Other,
    }
}

fn slot_prop(name: &str) -> String {
    quoted(&format!("$slot:{}", if name.is_empty() { "default" } else { name }))
}

impl<'t> Writer<'t> {
    pub(super) fn vue_template(&mut self, template: &Element) -> Result<(), Fault> {
        match template.value(self.text, "lang").filter(|&language| language != "html") {
            Some(language) => {
                return Err(Fault::new(template.name.start, format!("a template in {language} is not read")));
            }
            None => template.children.iter().for_each(|node| self.vue_node(node)),
        }
        Ok(())
    }

    fn vue_node(&mut self, node: &Node) {
        match node {
            Node::Code(code) if self.text[code.clone()].trim().is_empty() => {}
            Node::Code(code) => self.enclosed("(", code.clone(), ");"),
            Node::Element(element) => self.repeated(element, |this| this.conditional(element)),
        }
    }

    fn conditional(&mut self, element: &Element) {
        let test = self.directives(element).into_iter().find(|one| matches!(one.0, Directive::If));
        let Some(test) = test.and_then(|test| test.2) else { return self.vue_element(element) };
        self.enclosed("if(", test, "){");
        self.vue_element(element);
        self.write("}");
    }

    /// Each directive with its code, if it has any.
    fn directives<'e>(&self, element: &'e Element) -> Vec<(Directive<'t>, &'e Attribute, Option<Range<usize>>)> {
        let text = self.text;
        let code = |one: &Attribute| one.value.clone().filter(|value| !text[value.clone()].trim().is_empty());
        element.attributes.iter().map(|one| (directive(&text[one.name.clone()]), one, code(one))).collect()
    }

    fn repeated(&mut self, element: &Element, inside: impl FnOnce(&mut Self)) {
        static LOOP: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s)^\s*\(?(.*?)\)?\s+(?:in|of)\s+(.+)$").expect("the pattern is constant"));
        let text = self.text;
        let parts = element.value(text, "v-for").and_then(|code| LOOP.captures(code));
        let Some((_, [pattern, list])) = parts.map(|parts| parts.extract()) else { return inside(self) };
        self.enclosed("$each((", within(text, list), "),");
        self.enclosed("(", within(text, pattern), ")=>{");
        inside(self);
        self.write("});");
    }

    fn vue_element(&mut self, element: &Element) {
        let (text, directives) = (self.text, self.directives(element));
        let tag = &text[element.name.clone()];
        let is_component = tag == "component" || tag.contains(|c: char| c.is_uppercase() || c == '-');
        let mut handlers = self.vue_handlers(element);
        if let Some(name) = element.value(text, "ref").filter(|name| is_component && is_name(name)) {
            let among_refs = format!("$child=>{{$refs={{{}:$child}};", quoted(name));
            let assign = self.handler(&among_refs, within(text, name), "=$child}");
            handlers.updates.push((EXPOSED.to_owned(), assign));
        }
        if tag == "slot" {
            self.write(&format!("$props()[{}]({{", slot_prop(element.value(text, "name").unwrap_or_default())));
        } else if let Some(chosen) = element.value(text, ":is").filter(|_| tag == "component") {
            self.enclosed("$element((", within(text, chosen), "),{");
        } else {
            self.open_element(tag, element.name.start, is_component);
        }
        for (directive, attribute, code) in &directives {
            self.vue_prop(directive, attribute, code.clone());
        }
        self.handler_props(&handlers);
        if is_component {
            self.vue_slots(element);
        }
        self.write("});");
        element.children.iter().filter(|_| !is_component).for_each(|child| self.vue_node(child));
    }

    fn vue_handlers(&mut self, element: &Element) -> Handlers {
        static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\s*(?:[\w$.?]+\s*$|(?:async\s*)?(?:function\b|(?:[\w$]+|\([^)]*\))\s*(?::[^=]+)?=>))")
                .expect("the pattern is constant")
        });
        let mut handlers = Handlers::default();
        for (directive, _, code) in self.directives(element) {
            match (directive, code) {
                (Directive::On(event), Some(code)) => {
                    let is_function = event.is_empty() || FUNCTION.is_match(&self.text[code.clone()]);
                    let handler =
                        if is_function { self.handler("", code, "") } else { self.handler("$event=>{", code, "}") };
                    let in_camel_case = event.split(':').map(str::to_lower_camel_case).collect::<Vec<_>>().join(":");
                    handlers.events.extend((in_camel_case != event).then(|| (in_camel_case, handler.clone())));
                    handlers.events.push((event.to_owned(), handler));
                }
                (Directive::Model(prop), Some(code)) => {
                    let prop = if prop.is_empty() { "modelValue".to_owned() } else { prop.to_lower_camel_case() };
                    let handler = self.handler("$event=>{(", code, ")=$event}");
                    handlers.events.push((format!("update:{prop}"), handler.clone()));
                    handlers.updates.push((prop, handler));
                }
                (Directive::Other, Some(code)) => self.enclosed("(", code, ");"),
                _ => {}
            }
        }
        handlers
    }

    fn vue_prop(&mut self, directive: &Directive, attribute: &Attribute, code: Option<Range<usize>>) {
        match (directive, code) {
            (Directive::Plain, _) if !attribute.name.is_empty() => {
                self.key(attribute.name.clone());
                self.write("\"\",");
            }
            (Directive::Bind(""), Some(code)) => self.enclosed("...(", code, "),"),
            (Directive::Model(""), Some(code)) => self.enclosed("modelValue:(", code, "),"),
            (Directive::Bind(name) | Directive::Model(name), Some(code)) => {
                self.key(within(self.text, name));
                self.enclosed("(", code, "),");
            }
            (Directive::Bind(name), None) if is_name(&name.to_lower_camel_case()) => {
                self.key(within(self.text, name));
                self.write(&format!("{},", shorthand(&name.to_lower_camel_case())));
            }
            _ => {}
        }
    }

    /// What a component is given to draw, as closures among its props.
    fn vue_slots(&mut self, component: &Element) {
        let slot_of = |this: &Self, element: &Element| {
            let mut directives = this.directives(element).into_iter();
            directives.find_map(
                |(directive, _, code)| if let Directive::Slot(name) = directive { Some((name, code)) } else { None },
            )
        };
        let mut others = Vec::new();
        for child in &component.children {
            match child {
                Node::Element(template)
                    if template.is(self.text, "template")
                        && let Some(slot) = slot_of(self, template) =>
                {
                    self.vue_slot(slot, |this| this.repeated(template, |this| this.conditional(template)));
                }
                other => others.push(other),
            }
        }
        let own = slot_of(self, component).unwrap_or(("", None));
        if !others.is_empty() {
            self.vue_slot(own, |this| others.into_iter().for_each(|node| this.vue_node(node)));
        }
    }

    fn vue_slot(&mut self, (name, pattern): (&str, Option<Range<usize>>), inside: impl FnOnce(&mut Self)) {
        self.enclosed(&format!("{}:(", slot_prop(name)), pattern.unwrap_or(self.at..self.at), ")=>{");
        inside(self);
        self.write("},");
    }
}

/// The value of `:name`. Two attributes are named like keywords.
fn shorthand(name: &str) -> &str {
    if matches!(name, "class" | "for") { "null" } else { name }
}
