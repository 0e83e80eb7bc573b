//! Which of a tree's files a run has any use for.

use ruling_flow::Effort;
use ruling_rust::RustFile;
use ruling_source::SourceFile;

use crate::exceptions;
use crate::lint::Lint;
use crate::lint_file::{Code, Languages};
use crate::options::Options;
use crate::settings::Settings;

pub enum Scope<'a> {
    Everything,
    /// What the settings do not exclude.
    Included(&'a Settings),
    /// The same, but no Rust at all unless some file concerns a lint.
    Concerning(&'a Settings),
}

impl<'a> Scope<'a> {
    pub fn of(settings: &'a Settings, options: Options) -> Self {
        let needs_all = options.lists_targets
            || !settings.rows.is_empty()
            || !settings.joins.is_empty()
            || options.effort == Effort::Exhaustive;
        if needs_all { Self::Included(settings) } else { Self::Concerning(settings) }
    }

    pub fn excludes(&self, path: &str) -> bool {
        matches!(self, Self::Included(settings) | Self::Concerning(settings) if settings.is_excluded(path))
    }

    /// Whether a file of another language may have a site, whose value may come from Rust.
    pub fn has_site_in(&self, file: &SourceFile) -> bool {
        let Self::Concerning(settings) = self else { return true };
        let has_site = |lint: &Lint| {
            lint.languages == Languages::Both
                && [&file.path, &file.text].iter().any(|text| lint.rule.may_lead_to_rust(text))
        };
        settings.lints_in_force().any(has_site)
    }

    /// False if a file's text shows that it is sound and holds no site, no definition and no permit.
    pub fn is_concerned_by(&self, file: &RustFile) -> bool {
        let Self::Concerning(settings) = self else { return true };
        let concerns = |lint: &Lint| lint.languages.has(Code::Rust) && lint.rule.is_concerned_by(file);
        file.unread().is_some() || exceptions::may_be_in(&file.source.text) || settings.lints_in_force().any(concerns)
    }
}
