//! A lint file, checked and made ready to run. The built-in lints are read the same way as a project's own.

use std::sync::Arc;

use ruling_source::{Place, SourceFile, path};
use serde::Deserialize;

use crate::config::Config;
use crate::input::{Entry, UsageError, parse_toml};
use crate::lint_file::{Code, Compiler, Decision, Languages, Lists, Triggers, Verdict};
use crate::rules::{LintFile, Rule, Subject, VERSION};

pub struct Lint {
    pub name: String,
    pub decision: Decision,
    /// Whether an owner ruling can permit a violation. If not, a mark or an allow entry can correct a misjudgement.
    pub takes_rulings: bool,
    pub examples: Vec<Example>,
    pub(crate) languages: Languages,
    pub(crate) name_at: Place,
    pub(crate) rule: Box<dyn Rule>,
    pub(crate) triggers: Triggers,
    /// The word patterns that no name can match, each with the cause.
    pub(crate) dead_entries: Vec<(Entry, &'static str)>,
}

/// What can permit a finding, and how that is written in its file.
pub enum WayOut {
    Ruling { opening: &'static str, closing: &'static str },
    Mark { comment: &'static str },
    Entry,
}

pub struct Example {
    pub expected: Verdict,
    pub text: String,
    pub at: Place,
}

impl Lint {
    pub(crate) fn load(
        source: &Arc<SourceFile>,
        config: &Config,
        config_file: &Arc<SourceFile>,
        aliases: &ruling_rust::Aliases,
    ) -> Result<Self, UsageError> {
        check_version(source)?;
        let file: LintFile = parse_toml(source)?;
        let Entry { text: name, at: name_at } = file.name.in_file(source);
        let refuse = |cause: &str, next_step: &str| Err(UsageError::new(cause, next_step).at(name_at.clone()));
        Self::check_name(&name).map_err(|error| error.at(name_at.clone()))?;
        let Decision { title, record, why, way_out } = &file.decision;
        if [title, record, why, way_out].iter().any(|text| text.trim().is_empty()) {
            return refuse("this lint's decision has an empty key", "fill in `title`, `record`, `why` and `way-out`");
        }
        let Some(languages) = Languages::of(file.languages.as_deref().unwrap_or(&[Code::Rust])) else {
            return refuse("this lint's `languages` is empty", "list \"rust\", \"typescript\" or both");
        };
        let lists = Lists::new((&file.name, &file.lists), source, config, config_file, aliases)?;
        let mut compiler = Compiler::new(&lists);
        let rule = file.rule(&lists, &mut compiler)?;
        if file.owner_ruling && !rule.subject().is_code() {
            return refuse(
                "an attribute can only sit on code, so this kind of rule takes no owner ruling",
                "remove `owner-ruling`",
            );
        }
        if let Some(flaw) = rule.flaw() {
            return refuse(flaw, "say what the rule is about");
        }
        let dead_entries = std::mem::take(&mut compiler.dead);
        let triggers = if file.triggers.is_empty() {
            compiler.condition_of(rule.own_words())
        } else {
            compiler.condition(&file.triggers)
        }?;
        let examples = [(Verdict::Reject, &file.examples.rejected), (Verdict::Accept, &file.examples.clean)].map(
            |(expected, texts)| {
                texts.iter().map(move |text| Example {
                    expected,
                    text: text.as_str().to_owned(),
                    at: text.in_file(source).at,
                })
            },
        );
        let (examples, decision) = (examples.into_iter().flatten().collect(), file.decision.clone());
        Ok(Self {
            name,
            decision,
            takes_rulings: file.owner_ruling,
            examples,
            languages,
            name_at,
            rule,
            triggers: Triggers::new(triggers),
            dead_entries,
        })
    }

    pub fn check_name(name: &str) -> Result<(), UsageError> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') {
            let cause = "a lint's name has lower-case letters, digits and dashes";
            return Err(UsageError::new(cause, "write a name such as `no-card-numbers`"));
        }
        Ok(())
    }

    pub(crate) fn subject(&self) -> Subject {
        self.rule.subject()
    }

    /// The way out, and how to get an exception.
    pub fn help(&self) -> String {
        self.help_in(self.example_file())
    }

    /// What its examples are, unless they say.
    pub(crate) fn example_file(&self) -> &'static str {
        match (self.subject(), self.languages.has(Code::Rust)) {
            (Subject::Schema | Subject::Changes, _) => "migrations/0001_example.sql",
            (Subject::Manifests, true) => "Cargo.toml",
            (Subject::Manifests, false) => "package.json",
            (Subject::Bodies | Subject::Code, true) => "src/lib.rs",
            (Subject::Bodies | Subject::Code, false) => "src/index.tsx",
        }
    }

    /// For a finding in this file.
    pub(crate) fn help_in(&self, file: &str) -> String {
        let way_out = self.decision.way_out.trim();
        let stop = if way_out.ends_with(['.', '!', '?']) { "" } else { "." };
        let exception = match self.way_out_in(file) {
            WayOut::Ruling { opening, closing } => format!(
                "Or ask the owner for a ruling:\n{opening}(lint = \"{}\", owner = \"..\", date = \"YYYY-MM-DD\", reason = \"..\"){closing}",
                self.name
            ),
            WayOut::Mark { comment } => format!(
                "No owner ruling permits this. If the lint has misjudged it, mark the line of the finding:\n{comment} ruling: allow({}) REASON",
                self.name
            ),
            WayOut::Entry => {
                "To permit it, give its `lint`, its `item` and a `reason` under `[[allow]]` in ruling.toml.".to_owned()
            }
        };
        format!("{way_out}{stop} {exception}")
    }

    pub fn way_out_in(&self, file: &str) -> WayOut {
        match Code::of_file(file) {
            Some(Code::TypeScript) if self.takes_rulings => {
                WayOut::Ruling { opening: "/** @ownerRuling", closing: " */" }
            }
            _ if self.takes_rulings => WayOut::Ruling { opening: "#[owner_ruling", closing: "]" },
            _ if self.subject() == Subject::Changes || path::has_extension(file, "json") => WayOut::Entry,
            Some(_) => WayOut::Mark { comment: "//" },
            None => WayOut::Mark { comment: if path::has_extension(file, "toml") { "#" } else { "--" } },
        }
    }

    pub(crate) fn judges_manifest(&self, file: &str) -> bool {
        self.subject() == Subject::Manifests && Code::of_manifest(file).is_some_and(|code| self.languages.has(code))
    }

    pub fn is_about_schema(&self) -> bool {
        self.subject() == Subject::Schema
    }
}

fn check_version(source: &Arc<SourceFile>) -> Result<(), UsageError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<toml::Spanned<u32>>,
    }
    match parse_toml::<Versioned>(source)?.version {
        Some(version) if *version.get_ref() != VERSION => {
            let cause = format!(
                "this lint file has version {}, and this cargo-ruling reads version {}",
                version.get_ref(),
                VERSION
            );
            Err(UsageError::new(cause, "upgrade cargo-ruling").at(source.place(version.span())))
        }
        _ => Ok(()),
    }
}
