//! A temporary project, and the binary or git run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_cargo-ruling");

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| _ = folder.write(path, text));
        folder
    }

    /// A repository whose one commit holds these files.
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let folder = Self::with(files);
        folder.git("init -q -b main").commit();
        folder
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn stage(&self, path: &str, text: &str) -> &Self {
        self.write(path, text).git(&format!("add {path}"))
    }

    pub fn commit(&self) -> &Self {
        self.git("add -A").git("commit -q --allow-empty --no-verify -m change")
    }

    pub fn git(&self, arguments: &str) -> &Self {
        let run = self.try_git(arguments);
        assert_eq!(run.code, 0, "git {arguments}: {run:?}");
        self
    }

    pub fn try_git(&self, arguments: &str) -> Run {
        Run::of(self.command("git").args(arguments.split(' ')))
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.ruling(arguments))
    }

    pub fn ruling(&self, arguments: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    /// Nothing of the developer's own git, not even of a hook that runs these tests, reaches the command.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(BINARY).parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&folders));
        command.current_dir(self.0.path()).env_clear().env("PATH", std::env::join_paths(folders).unwrap());
        command.env("HOME", self.0.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    /// Each finding of a check as `severity lint file:line`.
    pub fn findings(&self, flags: &str) -> Vec<String> {
        let run = self.run(&format!("check --format json {flags}"));
        let found =
            run.list("findings", |one| format!("{} {} {}:{}", one["severity"], one["lint"], one["file"], one["line"]));
        assert_eq!(run.code, i32::from(found.iter().any(|one| one.starts_with("error"))), "{run:?}");
        found
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or_else(|| panic!("it was killed: {err}")), out, err }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// The entries of a JSON list, each described without quotes.
    pub fn list(&self, key: &str, describe: impl Fn(&Value) -> String) -> Vec<String> {
        self.json()[key].as_array().unwrap().iter().map(|entry| describe(entry).replace('"', "")).collect()
    }

    #[track_caller]
    pub fn says(&self, code: i32, parts: &[&str]) {
        assert_eq!(self.code, code, "{self:?}");
        let all = [&self.out, &self.err].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).join(" ");
        parts.iter().for_each(|part| assert!(all.contains(part), "no `{part}` in {self:?}"));
    }
}
