//! Asks git. No command here writes to the repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ruling_core::UsageError;

use super::{folder_in_repository, top_level};

pub struct Repository {
    pub top: PathBuf,
    /// The project's folder in it.
    pub prefix: String,
}

impl Repository {
    pub fn around(root: &Path) -> Result<Self, UsageError> {
        let top = top_level(root).ok_or_else(|| {
            UsageError::new(
                format!("{} is not in a git repository", root.display()),
                "run `git init` first; only a plain `cargo ruling check` needs no repository",
            )
        })?;
        Ok(Self { top: top.to_owned(), prefix: folder_in_repository(root) })
    }

    /// git runs at the top level, where a hook's relative `GIT_INDEX_FILE` starts and its `GIT_DIR` adds nothing.
    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.top).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env("GIT_OPTIONAL_LOCKS", "0");
        git.args(arguments).stdin(Stdio::null());
        git
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Result<String, UsageError> {
        let output = self.command(arguments).output();
        let output = output
            .map_err(|error| UsageError::new(format!("cannot run git: {error}"), "install git, or put it on PATH"))?;
        if !output.status.success() {
            let cause = format!("`git {}` failed: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
            return Err(UsageError::new(cause, "see whether `git status` works here"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// `None` before the first commit, or for a name that means nothing.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let id = self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
        id.ok().map(|id| id.trim().to_owned())
    }

    /// HEAD, if there is one, and whatever is being merged into it.
    pub fn parents(&self) -> Result<Vec<Option<String>>, UsageError> {
        let file = self.top.join(self.ask(&["rev-parse", "--git-path", "MERGE_HEAD"])?.trim_end_matches('\n'));
        let merged = std::fs::read_to_string(file).unwrap_or_default();
        Ok(["HEAD"].into_iter().chain(merged.lines()).map(|revision| self.commit(revision)).collect())
    }

    /// The files and the submodules of the index, from the project's folder. None where git cannot tell, since a plain
    /// check needs no git.
    pub(super) fn tracked(&self) -> (Vec<String>, Vec<String>) {
        const SUBMODULE: &str = "160000 ";
        let (listed, mut files, mut submodules) =
            (self.ask(&["ls-files", "--stage", "-z"]).unwrap_or_default(), Vec::new(), Vec::new());
        for (mode, path) in listed.split('\0').filter_map(|record| record.split_once('\t')) {
            let all = if mode.starts_with(SUBMODULE) { &mut submodules } else { &mut files };
            all.extend(ruling_source::path::below(&self.prefix, path).map(str::to_owned));
        }
        (files, submodules)
    }

    pub fn merge_base(&self, revision: &str, head: &str) -> Result<String, UsageError> {
        let is_shallow = self.ask(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        let refuse = |cause: String, next_step: &str| {
            if !is_shallow {
                return UsageError::new(cause, next_step);
            }
            let next_step = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`; \
                in CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)";
            UsageError::new(format!("{cause}, and this is a shallow clone"), next_step)
        };
        let commit = self.commit(revision).ok_or_else(|| {
            refuse(format!("git knows no commit `{revision}`"), "check its spelling, or run `git fetch`")
        })?;
        let base = self.ask(&["merge-base", "--end-of-options", &commit, head]);
        let base = base.map_err(|_| {
            refuse(
                format!("{head} and `{revision}` have no common ancestor"),
                "name a revision that this branch grew from",
            )
        })?;
        Ok(base.trim().to_owned())
    }

    pub fn has_staged_changes(&self) -> bool {
        self.ask(&["diff", "--cached", "--quiet", "--no-ext-diff"]).is_err()
    }

    pub fn hooks_folder(&self) -> Result<PathBuf, UsageError> {
        Ok(self.top.join(self.ask(&["rev-parse", "--git-path", "hooks"])?.trim_end_matches('\n')))
    }
}
