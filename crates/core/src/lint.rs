//! A lint file, checked and made ready to run. The built-in lints are read the same way as a project's own.

use std::sync::Arc;

use ruling_source::{Place, SourceFile};
use serde::Deserialize;

use crate::config::Config;
use crate::input::{Entry, UsageError, parse_toml};
use crate::lint_file::format::{self, LintFile};
use crate::lint_file::{Code, Compiler, Decision, Languages, Lists, Triggers, Verdict};
use crate::rules::{CodeRule, Rule, SchemaRule, Wording};

pub struct Lint {
    pub name: String,
    pub decision: Decision,
    /// Whether an owner ruling can permit a violation. If not, a mark or an allow entry can correct a misjudgement.
    pub takes_rulings: bool,
    pub examples: Vec<Example>,
    pub(crate) languages: Languages,
    pub(crate) name_at: Place,
    pub(crate) rule: Rule,
    pub(crate) triggers: Triggers,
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
        let Some(languages) = Languages::of(file.languages.as_deref().unwrap_or(&[Code::Rust])) else {
            return refuse("this lint's `languages` is empty", "list \"rust\", \"typescript\" or both");
        };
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
            languages,
            name_at,
            rule,
            triggers: Triggers::new(triggers),
        })
    }

    pub(crate) fn is_of_schema(&self) -> bool {
        matches!(self.rule, Rule::Schema(_))
    }

    pub(crate) fn wording(&self) -> Wording<'_> {
        Wording {
            name: &self.name,
            title: &self.decision.title,
            help: Box::new(|file| self.help_in(Code::of_file(file))),
        }
    }

    /// The way out, and how to get an exception.
    pub fn help(&self) -> String {
        self.help_in(self.first_language())
    }

    /// What its examples are written in, unless they say. `None` is SQL.
    pub(crate) fn first_language(&self) -> Option<Code> {
        [Code::Rust, Code::TypeScript].into_iter().find(|&code| !self.is_of_schema() && self.languages.has(code))
    }

    fn help_in(&self, code: Option<Code>) -> String {
        let (name, way_out) = (&self.name, self.decision.way_out.trim());
        let way_out = format!("{way_out}{}", if way_out.ends_with(['.', '!', '?']) { "" } else { "." });
        if self.takes_rulings {
            let (before, after) =
                if code == Some(Code::TypeScript) { ("/** @ownerRuling", " */") } else { ("#[owner_ruling", "]") };
            format!(
                "{way_out} Or ask the owner for a ruling:\n{before}(lint = \"{name}\", owner = \"..\", date = \"YYYY-MM-DD\", reason = \"..\"){after}"
            )
        } else {
            let comment = if code.is_some() { "//" } else { "--" };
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
