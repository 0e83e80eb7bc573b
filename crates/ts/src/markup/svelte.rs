//! Svelte's markup.

use std::ops::Range;

use super::tree::{Attribute, Element, Node};
use super::{EXPOSED, Handlers, Writer, is_name, quoted, within};

impl Writer<'_> {
    pub(super) fn svelte_nodes(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.svelte_node(node));
    }

    fn svelte_node(&mut self, node: &Node) {
        match node {
            Node::Code(code) => self.tag(code.clone()),
            Node::Element(block) if self.text[block.name.clone()].starts_with('#') => self.block(block),
            Node::Element(element) if element.is(self.text, "script") || element.is(self.text, "style") => {}
            Node::Element(element) => self.svelte_element(element),
        }
    }

    fn tag(&mut self, code: Range<usize>) {
        let (word, rest) = first_word(&self.text[code.clone()]);
        match word {
            "" | "@debug" => {}
            "@const" | "const" | "let" => self.enclosed("let ", within(self.text, rest), ";"),
            _ if word.starts_with('@') => self.enclosed("[", within(self.text, rest), "];"),
            _ => self.enclosed("[", code, "];"),
        }
    }

    /// Each branch is the body of a closure that a call is given.
    fn block(&mut self, block: &Element) {
        let (text, header) = (self.text, &self.text[block.content.clone()]);
        let enclosed = |this: &mut Self, before, part: &str, after| this.enclosed(before, within(text, part), after);
        let mut end = "})}";
        match &text[block.name.clone()] {
            "#each" => {
                let (list, pattern) = split_at_word(header, "as").unwrap_or((header, &header[header.len()..]));
                enclosed(self, "{$each([", list, "][0],");
                enclosed(self, "(", without_key(pattern), ")=>{");
            }
            "#await" => {
                let (promise, pattern) = split_at_word(header, "then")
                    .or(split_at_word(header, "catch"))
                    .unwrap_or((header, &header[header.len()..]));
                enclosed(self, "{const $promise=(", promise, ");");
                enclosed(self, "$await($promise,(", pattern, ")=>{");
            }
            "#snippet" => {
                enclosed(self, "function ", header, "{");
                end = "}";
            }
            "#if" if !header.trim().is_empty() => {
                enclosed(self, "{$each([],()=>{if(!(", header, "))return;");
            }
            _ => enclosed(self, "{$each([", header, "],()=>{"),
        }
        for child in &block.children {
            match child {
                Node::Code(code) if end != "}" && text[code.clone()].starts_with(':') => {
                    match first_word(&text[code.clone()]) {
                        (":then", pattern) => enclosed(self, "});$await($promise,(", pattern, ")=>{"),
                        (":catch", pattern) => enclosed(self, "});$promise.catch((", pattern, ")=>{"),
                        (_, rest)
                            if let ("if", test) = first_word(rest)
                                && !test.trim().is_empty() =>
                        {
                            enclosed(self, "});$each([],()=>{if(!(", test, "))return;")
                        }
                        (_, rest) => enclosed(self, "});$each([", first_word(rest).1, "],()=>{"),
                    }
                }
                other => self.svelte_node(other),
            }
        }
        self.write(end);
    }

    fn svelte_element(&mut self, element: &Element) {
        let (text, tag) = (self.text, &self.text[element.name.clone()]);
        let chosen =
            element.attribute(text, "this").and_then(|this| this.holes.first()).filter(|_| tag == "svelte:component");
        let is_component = chosen.is_some() || tag.starts_with(char::is_uppercase) || tag.contains('.');
        let is_snippet = |node: &&Node| matches!(node, Node::Element(block) if block.is(text, "#snippet"));
        let snippets: Vec<_> = element.children.iter().filter(|child| is_component && is_snippet(child)).collect();
        self.write("{");
        snippets.iter().for_each(|snippet| self.svelte_node(snippet));
        let handlers = self.svelte_handlers(element);
        match chosen {
            Some(chosen) => self.enclosed("$element((", chosen.clone(), "),{"),
            None if tag == "slot" => self.write("$props().children({"),
            None => self.open_element(tag, element.name.start, is_component),
        }
        element.attributes.iter().for_each(|attribute| self.svelte_prop(attribute));
        self.handler_props(&handlers);
        for snippet in snippets {
            let Node::Element(snippet) = snippet else { continue };
            let name = text[snippet.content.clone()].split(['(', '<']).next().unwrap_or_default().trim();
            self.write(&format!("{name},"));
        }
        // What `let:` names is given to the children.
        self.write(if is_component { "...{children:({" } else { "});$each([],({" });
        for attribute in &element.attributes {
            let Some(name) = text[attribute.name.clone()].strip_prefix("let:") else { continue };
            self.enclosed(
                &format!("{}:", quoted(name)),
                attribute.holes.first().cloned().unwrap_or(within(text, name)),
                ",",
            );
        }
        self.write("})=>{");
        element
            .children
            .iter()
            .filter(|child| !(is_component && is_snippet(child)))
            .for_each(|child| self.svelte_node(child));
        self.write(if is_component { "}}})}" } else { "})}" });
    }

    fn svelte_handlers(&mut self, element: &Element) -> Handlers {
        let (text, mut handlers) = (self.text, Handlers::default());
        for attribute in &element.attributes {
            let Some((kind, name)) = text[attribute.name.clone()].split_once(':') else { continue };
            let name = name.split('|').next().unwrap_or(name);
            match (kind, attribute.holes.first().cloned()) {
                ("on", Some(code)) => handlers.events.push((name.to_owned(), self.handler("(", code, ")"))),
                ("bind", Some(code)) if name == "this" => {
                    let is_child =
                        text[element.name.clone()].starts_with(char::is_uppercase) && is_name(&text[code.clone()]);
                    let keep = is_child.then(|| self.handler("$child=>{(", code, ")=$child}"));
                    handlers.updates.extend(keep.map(|keep| (EXPOSED.to_owned(), keep)));
                }
                ("bind", code) if name != "this" => {
                    let code = code.unwrap_or(within(text, name));
                    // A pair of functions reads and writes by itself.
                    let is_place = !text[code.clone()].contains(',') && (is_name(name) || !attribute.holes.is_empty());
                    handlers
                        .updates
                        .extend(is_place.then(|| (name.to_owned(), self.handler("$value=>{(", code, ")=$value}"))));
                }
                ("use", code) if name.split('.').all(is_name) => {
                    self.enclosed("", within(text, name), "({},");
                    self.enclosed("", code.unwrap_or(self.at..self.at), ");");
                }
                _ => {}
            }
        }
        handlers
    }

    fn svelte_prop(&mut self, Attribute { name, value, holes }: &Attribute) {
        let text = self.text;
        let written = &text[name.clone()];
        let (name, is_bound) = written.strip_prefix("bind:").map_or((written, false), |name| (name, true));
        match holes.as_slice() {
            [code] if written.is_empty() => match text[code.clone()].trim() {
                attached if attached.starts_with('@') => {
                    self.enclosed("$attach:(", within(text, first_word(attached).1), "),")
                }
                shorthand => self.enclosed("", within(text, shorthand), ","),
            },
            _ if name.is_empty() || name.contains(':') => {}
            [] if is_bound && is_name(name) => self.enclosed("", within(text, name), ","),
            [code] if value.as_ref().is_some_and(|value| value.len() == code.len() + 2) => {
                self.key(within(text, name));
                self.enclosed("(", code.clone(), "),");
            }
            _ => {
                self.key(within(text, name));
                self.write("\"\"");
                holes.iter().for_each(|code| self.enclosed("+(", code.clone(), ")"));
                self.write(",");
            }
        }
    }
}

fn first_word(code: &str) -> (&str, &str) {
    let code = code.trim_start();
    code.split_at(code.find(char::is_whitespace).unwrap_or(code.len()))
}

/// The last such word counts, since the code before it may have a cast or a call of `then`.
fn split_at_word<'t>(code: &'t str, word: &str) -> Option<(&'t str, &'t str)> {
    let mut parts = code.rmatch_indices(word).map(|(at, _)| (&code[..at], &code[at + word.len()..]));
    parts.find(|(before, after)| {
        before.ends_with(char::is_whitespace) && !after.starts_with(|c: char| c.is_alphanumeric() || c == '(')
    })
}

/// `item, index` of `item, index (item.id)`.
fn without_key(pattern: &str) -> &str {
    let mut depth = 0;
    let opens_key = |c: char| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        depth == 0 && c == '('
    };
    &pattern[..pattern.find(opens_key).unwrap_or(pattern.len())]
}
