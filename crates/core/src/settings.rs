//! Everything that decides how a tree is judged: its configuration and its lints.

use std::str::FromStr;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use ruling_flow::Join;
use ruling_ir::{PathPattern, Row, alternatives};
use ruling_source::{SourceFile, Tree, path};

use crate::config::{CONFIG_FILE, CallRow, Config, Level};
use crate::finding::{self, Finding, Notice, Severity};
use crate::input::{self, Entry, Text, UsageError};
use crate::lint::Lint;

pub struct Settings {
    pub lints: Vec<Lint>,
    pub(crate) config: Config,
    /// Empty if the project has none.
    pub(crate) file: Arc<SourceFile>,
    /// One for each of the configuration's `calls`.
    pub(crate) rows: Vec<Row>,
    /// The same for its `join`.
    pub(crate) joins: Vec<Join>,
    /// Two for each entry of `exclude`: the path, and everything below it.
    excluded: GlobSet,
    pub(crate) empty_lint_dirs: Vec<Entry>,
    /// How many of the lints, from the first, are built in.
    built_in: usize,
    /// The lints that a run is limited to. Empty if it is not.
    picked: Vec<String>,
}

impl Settings {
    /// `built_in` are the paths and texts of the lint files that every project has.
    pub fn load(tree: &dyn Tree, built_in: &[(&str, &str)]) -> Result<Self, UsageError> {
        let written =
            tree.paths().iter().find(|path| path.eq_ignore_ascii_case(CONFIG_FILE)).map_or(CONFIG_FILE, String::as_str);
        let file = if tree.has_file(written) { input::read(tree, written)? } else { SourceFile::new(CONFIG_FILE, "") };
        let config: Config = input::parse_toml(&file)?;
        let mut sources: Vec<_> = built_in.iter().map(|&(path, text)| SourceFile::new(path, text)).collect();
        let mut empty_lint_dirs = Vec::new();
        for folder in &config.lint_dirs {
            let mut found = tree.files_below(&path::join("", folder.as_str()));
            found.retain(|file| path::has_extension(file, "toml"));
            if found.is_empty() {
                empty_lint_dirs.push(folder.in_file(&file));
            }
            found.retain(|file| sources[built_in.len()..].iter().all(|known| known.path != *file));
            for lint_file in found {
                sources.push(input::read(tree, &lint_file)?);
            }
        }
        let manifests =
            tree.paths().iter().filter(|file| sources.len() > built_in.len() && path::file_name(file) == "Cargo.toml");
        let aliases =
            ruling_rust::Aliases::of(manifests.filter_map(|file| Some(input::read(tree, file).ok()?.text.clone())));
        let mut lints: Vec<Lint> = Vec::new();
        for source in &sources {
            let lint = Lint::load(source, &config, &file, &aliases)?;
            if lints.iter().any(|other| other.name == lint.name) || Notice::named(&lint.name).is_some() {
                let next_step = "choose another name, or add to the existing lint with `[extend]` in ruling.toml";
                return Err(UsageError::new(format!("there is already a lint named `{}`", lint.name), next_step)
                    .at(lint.name_at));
            }
            lints.push(lint);
        }
        let settings = Self {
            excluded: globs(&config.exclude, &file)?,
            rows: config.calls.iter().map(|written| row(written, &file)).collect::<Result<_, _>>()?,
            joins: config.join.iter().map(|written| join(written, &file)).collect::<Result<_, _>>()?,
            lints,
            config,
            file,
            empty_lint_dirs,
            built_in: built_in.len(),
            picked: Vec::new(),
        };
        settings.check_lint_names()?;
        Ok(settings)
    }

    /// Limits a run to some lints, even ones that are off. With no name, it stays as it is.
    pub fn picking(self, names: &[String]) -> Result<Self, UsageError> {
        match names.iter().find(|name| self.lint(name).is_none()) {
            Some(name) => Err(UsageError::unknown("lint", name, self.lints.iter().map(|lint| lint.name.as_str()))),
            None => Ok(Self { picked: names.to_vec(), ..self }),
        }
    }

    pub(crate) fn picked_like(self, other: &Self) -> Self {
        Self { picked: other.picked.clone(), ..self }
    }

    pub fn is_picked(&self, lint: &str) -> bool {
        self.picked.is_empty() || self.picked.iter().any(|name| name == lint)
    }

    fn check_lint_names(&self) -> Result<(), UsageError> {
        let lints: Vec<_> = self.lints.iter().map(|lint| lint.name.as_str()).collect();
        let with_notices = [lints.as_slice(), &Notice::ALL.map(Notice::name)].concat();
        let allowed = self.config.allow.iter().map(|allow| &allow.lint);
        let of_lints = self.config.extend.keys().chain(allowed).map(|name| (name, &lints));
        let mut names = of_lints.chain(self.config.levels.keys().map(|name| (name, &with_notices)));
        match names.find(|(name, known)| !known.contains(&name.as_str())) {
            Some((name, known)) => {
                Err(UsageError::unknown("lint", name.as_str(), known.iter().copied()).at(self.entry(name).at))
            }
            None => Ok(()),
        }
    }

    /// The project's files that these settings were read from.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        let lint_files = self.lints[self.built_in..].iter().map(|lint| lint.name_at.path());
        lint_files.chain([self.file.path.as_str()])
    }

    /// Whether the project has written a lint, or added to it.
    pub(crate) fn has_shaped(&self, lint: &Lint) -> bool {
        self.lints[self.built_in..].iter().any(|own| own.name == lint.name)
            || self.config.extend.keys().any(|name| name.as_str() == lint.name)
    }

    pub fn lint_dirs(&self) -> impl Iterator<Item = &str> {
        self.config.lint_dirs.iter().map(Text::as_str)
    }

    pub fn lint(&self, name: &str) -> Option<&Lint> {
        self.lints.iter().find(|lint| lint.name == name)
    }

    pub(crate) fn entry(&self, text: &Text) -> Entry {
        text.in_file(&self.file)
    }

    pub(crate) fn level(&self, lint: &str) -> Option<Level> {
        let written = self.config.levels.iter().find(|(name, _)| name.as_str() == lint).map(|(_, level)| *level);
        match self.is_picked(lint) {
            _ if self.picked.is_empty() || Notice::named(lint).is_some() => written,
            true => written.filter(|&level| level != Level::Off),
            false => Some(Level::Off),
        }
    }

    pub(crate) fn lints_in_force(&self) -> impl Iterator<Item = &Lint> {
        self.lints.iter().filter(|lint| self.level(&lint.name) != Some(Level::Off))
    }

    /// Gives each finding its level, and puts them in order.
    pub(crate) fn finish(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            match self.level(&finding.lint) {
                Some(Level::Off) => return false,
                Some(Level::Warn) => finding.severity = Severity::Warning,
                Some(Level::Error) => finding.severity = Severity::Error,
                None => {}
            }
            true
        });
        finding::finish(findings);
    }

    pub(crate) fn is_excluded(&self, path: &str) -> bool {
        self.excluded.is_match(path)
    }

    /// Warnings for the entries of `exclude` and `lint-dirs` that match nothing.
    pub fn unmatched_paths(&self, tree: &dyn Tree) -> Vec<Finding> {
        let mut is_used = vec![false; self.config.exclude.len()];
        if !is_used.is_empty() {
            tree.paths().iter().flat_map(|path| self.excluded.matches(path)).for_each(|glob| is_used[glob / 2] = true);
        }
        let unused = self
            .config
            .exclude
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| !is_used)
            .map(|(glob, _)| (self.entry(glob), "file"));
        let empty = self.empty_lint_dirs.iter().map(|folder| (folder.clone(), "lint file"));
        unused.chain(empty).map(|(entry, what)| Finding::unmatched(&entry, what)).collect()
    }
}

fn parsed<T: FromStr<Err = String>>(text: &Text, file: &Arc<SourceFile>, next_step: &str) -> Result<T, UsageError> {
    text.as_str().parse().map_err(|cause| UsageError::new(cause, next_step).at(text.in_file(file).at))
}

fn row(written: &CallRow, file: &Arc<SourceFile>) -> Result<Row, UsageError> {
    let flow = |text| parsed(text, file, "write a flow such as `$1 -> result`, `$1 -> self` or `$2($1)`");
    Ok(Row {
        paths: written.paths.iter().map(|text| paths(text, file)).collect::<Result<Vec<_>, _>>()?.concat(),
        flows: written.flows.iter().map(flow).collect::<Result<_, _>>()?,
    })
}

pub(crate) fn paths(written: &Text, file: &Arc<SourceFile>) -> Result<Vec<PathPattern>, UsageError> {
    let mistake = |cause| UsageError::new(cause, "correct the path").at(written.in_file(file).at);
    alternatives(written.as_str()).iter().map(|path| path.parse().map_err(mistake)).collect()
}

fn join(written: &crate::config::Join, file: &Arc<SourceFile>) -> Result<Join, UsageError> {
    let [call, handler] = [&written.call, &written.handler].map(|text| parsed(text, file, "correct the path"));
    Ok(Join { call: call?, handler: handler? })
}

fn globs(patterns: &[Text], file: &Arc<SourceFile>) -> Result<GlobSet, UsageError> {
    let invalid = |error: globset::Error| UsageError::new(error.to_string(), "write a glob such as \"vendor/**\"");
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let path = path::join("", pattern.as_str());
        for glob in [path.clone(), format!("{}/**", path.trim_end_matches("/**"))] {
            set.add(GlobBuilder::new(&glob).build().map_err(|error| invalid(error).at(pattern.in_file(file).at))?);
        }
    }
    set.build().map_err(invalid)
}
