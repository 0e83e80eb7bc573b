//! Writes the files that adopt the guard. A file that exists is never changed.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ruling_core::{CONFIG_FILE, UsageError};

use crate::args::Ci;
use crate::output::{self, text};
use crate::trees::{Repository, folder_in_repository, top_level};

struct Wanted {
    path: PathBuf,
    content: String,
    /// What to add to a file that is there already. If it has these lines, all is well.
    lines_to_add: String,
    mode: u32,
}

pub fn run(root: &Path, hook: bool, ci: Option<Ci>) -> Result<(), UsageError> {
    let (top, folder) = (top_level(root).unwrap_or(root), folder_in_repository(root));
    let folder = if folder.is_empty() { ".".to_owned() } else { format!("./{folder}") };
    let content = include_str!("../../templates/ruling.toml").to_owned();
    let mut wanted = vec![Wanted { path: root.join(CONFIG_FILE), content, lines_to_add: String::new(), mode: 0o666 }];
    if hook {
        let argument = if folder == "." { String::new() } else { format!(" '{}'", folder.replace('\'', r"'\''")) };
        let lines_to_add = format!("cargo-ruling check --staged{argument} || exit\n");
        let content = format!("#!/bin/sh\n# Refuses a commit that breaks a written decision.\n{lines_to_add}");
        wanted.push(Wanted {
            path: Repository::around(root)?.hooks_folder()?.join("pre-commit"),
            content,
            lines_to_add,
            mode: 0o777,
        });
    }
    wanted.extend(ci.map(|ci| {
        // Each service expands something of its own in a variable's value.
        let (path, template, literal) = match ci {
            Ci::Github => (
                ".github/workflows/ruling.yml",
                include_str!("../../templates/github.yml"),
                folder.replace("${{", "${{ '${{' }}"),
            ),
            Ci::Gitlab => (".gitlab-ci.yml", include_str!("../../templates/gitlab.yml"), folder.replace('$', "$$")),
        };
        let content = template.replace("\"PROJECT_FOLDER\"", &serde_json::json!(literal).to_string());
        let job = content.split_once("\njobs:\n").map_or(content.as_str(), |(_, job)| job).to_owned();
        Wanted { path: top.join(path), content, lines_to_add: job, mode: 0o666 }
    }));
    for file in wanted {
        let shown = text::line(&file.path.strip_prefix(top).unwrap_or(&file.path).to_string_lossy());
        output::to_stdout(&match create(&file) {
            Ok(()) => format!("Wrote {shown}.\n"),
            Err(_) if has_lines(&file) && lacks_mode(&file) => {
                format!("{shown} is there already, but git will not run it until you `chmod +x` it.\n")
            }
            Err(_) if has_lines(&file) => format!("{shown} is there already.\n"),
            Err(_) if file.path.symlink_metadata().is_ok() => {
                format!("{shown} exists and was left as it is. Add these lines to it:\n\n{}\n", file.lines_to_add)
            }
            Err(error) => {
                return Err(UsageError::new(format!("cannot write {shown}: {error}"), "make its folder writable"));
            }
        })?;
    }
    ci.map_or(Ok(()), |_| {
        output::to_stdout(
            "The job installs cargo-ruling from git: set the CI variable RULING_GIT_URL to its repository.\n",
        )
    })
}

fn create(file: &Wanted) -> io::Result<()> {
    fs::create_dir_all(file.path.parent().unwrap_or(&file.path))?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, file.mode);
    options.write(true).create_new(true).open(&file.path)?.write_all(file.content.as_bytes())
}

#[cfg(unix)]
fn lacks_mode(file: &Wanted) -> bool {
    file.path.metadata().is_ok_and(|found| file.mode & !std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0)
}

#[cfg(not(unix))]
fn lacks_mode(_: &Wanted) -> bool {
    false
}

fn has_lines(file: &Wanted) -> bool {
    fs::read(&file.path).is_ok_and(|bytes| {
        let text = ruling_source::decode(&bytes);
        file.lines_to_add.lines().all(|wanted| text.lines().any(|line| line.trim() == wanted.trim()))
    })
}
