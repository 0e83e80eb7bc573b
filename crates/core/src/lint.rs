//! A lint file, checked and made ready to run. The built-in lints are read the same way as a project's own.

use std::sync::Arc;

use ruling_source::{Place, SourceFile};
use serde::Deserialize;

use crate::config::Config;
use crate::input::{Entry, UsageError, parse_toml};
use crate::lint_file::format::{self, LintFile};
use crate::lint_file::{Compiler, Decision, Lists, Triggers, Verdict};
use crate::rules::{CodeRule, Rule, SchemaRule, Wording};

pub struct Lint {
    pub name: String,
    pub decision: Decision,
    /// Whether an owner ruling can permit a violation. If not, a mark or an allow entry can correct a misjudgement.
    pub takes_rulings: bool,
    pub examples: Vec<Example>,
    pub(crate) name_at: Place,
    pub(crate) rule: Rule,
    pub(crate) triggers: Triggers,
}

pub struct Example {
    pub expected: Verdict,
    pub text: String,
    pub at: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Sql,
    Rust,
}

impl Lint {
    pub(crate) fn load(
        source: &Arc<SourceFile>,
        config: &Config,
        config_file: &Arc<SourceFile>,
    ) -> Result<Self, UsageError> {
        check_version(source)?;
        let file: LintFile = parse_toml(source)?;
        let Entry { text: name, at: name_at } = file.name.in_file(source);
        let refuse = |cause: &str, next_step: &str| Err(UsageError::new(cause, next_step).at(name_at.clone()));
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') {
            return refuse(
                "a lint's name has lower-case letters, digits and dashes",
                "write a name such as `no-card-numbers`",
            );
        }
        let Decision { title, record, why, way_out } = &file.decision;
        if [title, record, why, way_out].iter().any(|text| text.trim().is_empty()) {
            return refuse("this lint's decision has an empty key", "fill in `title`, `record`, `why` and `way-out`");
        }
        let lists = Lists::new(&file, source, config, config_file)?;
        let mut compiler = Compiler::new(&lists);
        let rule = match (&file.schema, &file.reach, &file.flow) {
            (Some(_), None, None) if file.owner_ruling => {
                return refuse(
                    "no attribute can sit on a table, so a schema rule takes no owner ruling",
                    "remove `owner-ruling`",
                );
            }
            (Some(schema), None, None) => Rule::Schema(SchemaRule::new(schema, &mut compiler)?),
            (None, Some(reach), None) => Rule::Code(Box::new(CodeRule::reach(reach, &lists)?)),
            (None, None, Some(flow)) => Rule::Code(Box::new(CodeRule::flow(flow, &lists, &mut compiler)?)),
            _ => {
                return refuse(
                    "a lint has exactly one rule",
                    "give it one of `[[schema.columns]]`, `[reach]` and `[flow]`",
                );
            }
        };
        if let Some(flaw) = rule.flaw() {
            return refuse(flaw, "say what the rule is about");
        }
        let triggers = match (&rule, &file.schema) {
            _ if !file.triggers.is_empty() => compiler.condition(&file.triggers)?,
            (Rule::Code(code), _) => {
                compiler.condition_of(code.own_words().map(|text| Entry { text, at: name_at.clone() }).collect())?
            }
            (_, schema) => compiler
                .condition(&schema.iter().flat_map(format::Schema::rejected_names).cloned().collect::<Vec<_>>())?,
        };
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
            name_at,
            rule,
            triggers: Triggers::new(triggers),
        })
    }

    pub fn language(&self) -> Language {
        if matches!(self.rule, Rule::Schema(_)) { Language::Sql } else { Language::Rust }
    }

    pub(crate) fn wording(&self) -> Wording<'_> {
        Wording { name: &self.name, title: &self.decision.title, help: self.help() }
    }

    /// The way out, and how to get an exception.
    pub fn help(&self) -> String {
        let (name, way_out) = (&self.name, self.decision.way_out.trim());
        let way_out = format!("{way_out}{}", if way_out.ends_with(['.', '!', '?']) { "" } else { "." });
        if self.takes_rulings {
            format!(
                "{way_out} Or ask the owner for a ruling:\n#[owner_ruling(lint = \"{name}\", owner = \"..\", date = \"YYYY-MM-DD\", reason = \"..\")]"
            )
        } else {
            let comment = if self.language() == Language::Sql { "--" } else { "//" };
            format!(
                "{way_out} No owner ruling permits this. If the lint has misjudged it, mark the line of this finding:\n{comment} ruling: allow({name}) REASON"
            )
        }
    }
}

impl format::Schema {
    fn rejected_names(&self) -> impl Iterator<Item = &crate::input::Text> {
        let tables = self.tables.iter().map(|clause| (clause.verdict, &clause.name));
        let all = tables.chain(self.columns.iter().map(|clause| (clause.verdict, &clause.name)));
        all.filter(|(verdict, _)| *verdict == Verdict::Reject)
            .flat_map(|(_, names)| names)
            .filter(|name| !name.as_str().starts_with('!'))
    }
}

fn check_version(source: &Arc<SourceFile>) -> Result<(), UsageError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<toml::Spanned<u32>>,
    }
    match parse_toml::<Versioned>(source)?.version {
        Some(version) if *version.get_ref() != format::VERSION => {
            let cause = format!(
                "this lint file has version {}, and this cargo-ruling reads version {}",
                version.get_ref(),
                format::VERSION
            );
            Err(UsageError::new(cause, "upgrade cargo-ruling").at(source.place(version.span())))
        }
        _ => Ok(()),
    }
}
