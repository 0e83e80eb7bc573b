//! A workspace of a given size.

use std::path::Path;
use std::{fs, io};

#[derive(Clone, Copy, Default)]
pub struct Size {
    files: usize,
    migrations: usize,
    /// The calls between one site and the model.
    chain: usize,
    /// Each is a function and a slot. One in ten is rejected.
    sites: usize,
    /// Model calls that all write to one field.
    sources: usize,
    /// Slots that all read that field.
    sinks: usize,
    /// The fields that a value is handed through, and as many helpers.
    hand_overs: usize,
    /// Implementations that each call their own trait.
    decorators: usize,
}

pub fn sizes(base: usize) -> Vec<(String, Size)> {
    let none = Size::default();
    let each = |size| {
        [
            (format!("{size} files with no site and no DDL"), Size { files: size, ..none }),
            (format!("{size} files and one site"), Size { files: size, sites: 1, ..none }),
            (format!("{size} migrations"), Size { migrations: size, ..none }),
            (format!("a chain of {size} calls"), Size { chain: size, ..none }),
            (format!("{size} sites"), Size { sites: size, ..none }),
            (format!("{size} sources and as many sinks"), Size { sources: size, sinks: size, ..none }),
            (format!("a chain of {size} hand-overs"), Size { hand_overs: size, ..none }),
            (format!("{size} implementations that delegate"), Size { decorators: size, ..none }),
        ]
    };
    each(base).into_iter().zip(each(base * 10)).flat_map(<[_; 2]>::from).collect()
}

pub fn workspace(root: &Path, size: Size) -> io::Result<()> {
    ["src", "migrations"].iter().try_for_each(|folder| fs::create_dir_all(root.join(folder)))?;
    fs::write(root.join("Cargo.toml"), "[package]\nname = \"generated\"\n")?;
    let mut modules =
        vec![("agent".to_owned(), "pub fn ask() -> String { genai::Client::default().exec_chat() }\n".to_owned())];
    modules.extend((0..size.files).map(|file| (format!("plain{file}"), (0..40).map(plain_item).collect())));
    modules.extend((0..size.sites).map(|site| (format!("panel{site}"), panel(site))));
    if size.chain > 0 {
        let links: String =
            (0..size.chain).map(|link| format!("fn link{link}() -> String {{ link{}() }}\n", link + 1)).collect();
        let ends = format!(
            "use crate::agent::ask as link{};\npub fn input_placeholder() -> String {{ link0() }}\n",
            size.chain
        );
        modules.push(("chain".to_owned(), links + &ends));
    }
    modules.extend((size.sinks > 0).then(|| ("shared".to_owned(), shared_field(size.sources, size.sinks))));
    modules.extend((size.hand_overs > 0).then(|| ("relay".to_owned(), relay(size.hand_overs))));
    modules.extend((size.decorators > 0).then(|| ("decorators".to_owned(), decorators(size.decorators))));
    fs::write(
        root.join("src/lib.rs"),
        modules.iter().map(|(name, _)| format!("pub mod {name};\n")).collect::<String>(),
    )?;
    modules.iter().try_for_each(|(name, text)| fs::write(root.join(format!("src/{name}.rs")), text))?;
    (0..size.migrations).try_for_each(|number| {
        let table = format!("CREATE TABLE t{number} (id bigint PRIMARY KEY, title text NOT NULL, made timestamptz);\n");
        fs::write(
            root.join(format!("migrations/{number}_step.sql")),
            format!("{table}ALTER TABLE t{} ADD c{number} integer;\n", number / 2),
        )
    })
}

fn plain_item(number: usize) -> String {
    format!(
        "/// Adds up the lengths of the lines that are worth keeping.
pub fn total{number}(lines: &[String], limit: usize) -> usize {{
    let mut total = 0;
    for line in lines.iter().filter(|line| !line.starts_with(\"# \")) {{
        total += line.trim().len().min(limit);
    }}
    total
}}

"
    )
}

fn panel(number: usize) -> String {
    let text = if number.is_multiple_of(10) { "crate::agent::ask()" } else { "String::from(\"Ask\")" };
    format!(
        "pub struct Panel{number} {{ idea: String }}
impl Panel{number} {{
    pub fn refresh(&mut self) {{ self.idea = {text}; }}
    pub fn show(&self, edit: egui::TextEdit) {{ edit.hint_text(&self.idea); }}
}}
pub fn search_placeholder() -> String {{ {text} }}
"
    )
}

fn shared_field(sources: usize, sinks: usize) -> String {
    let writers = (0..sources)
        .map(|n| format!("pub fn write{n}(s: &mut State, c: &genai::Client) {{ s.idea = c.exec_chat(); }}\n"));
    let readers =
        (0..sinks).map(|n| format!("pub fn read{n}(s: &State, e: egui::TextEdit) {{ e.hint_text(&s.idea); }}\n"));
    ["pub struct State { idea: String }\n".to_owned()].into_iter().chain(writers).chain(readers).collect()
}

fn relay(length: usize) -> String {
    let stage = |n: usize| {
        format!(
            "pub struct Stage{n} {{ text: String }}
fn tidy{n}(text: &str) -> String {{ text.trim().to_owned() }}
pub fn pass{n}(from: &Stage{}, to: &mut Stage{n}) {{ to.text = tidy{n}(&from.text); }}
",
            n + 1
        )
    };
    (0..length).map(stage).collect::<String>()
        + &format!(
            "pub struct Stage{length} {{ text: String }}
pub fn start(to: &mut Stage{length}) {{ to.text = crate::agent::ask(); }}
pub fn show(from: &Stage0, edit: egui::TextEdit) {{ edit.hint_text(&from.text); }}
"
        )
}

/// Nothing is found, so all of them are searched.
fn decorators(count: usize) -> String {
    let decorator = |n| {
        format!(
            "pub struct Layer{n} {{ inner: Box<dyn Source> }}
impl Source for Layer{n} {{ fn text(&self, topic: &str) -> String {{ self.inner.text(topic) }} }}
"
        )
    };
    (0..count).map(decorator).collect::<String>()
        + "pub trait Source { fn text(&self, topic: &str) -> String; }
pub fn input_placeholder(source: &dyn Source) -> String { source.text(\"Ask\") }
pub fn show(source: &dyn Source, edit: egui::TextEdit) { edit.hint_text(source.text(\"Ask\")); }
"
}
