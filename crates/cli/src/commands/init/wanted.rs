//! A file that `init` wants to be there. It may add lines to one that exists, and never takes any away.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ruling_core::UsageError;

use crate::commands::replace;
use crate::output::text;

/// Gives a file's text with the lines in their place. `None` if that place is not plain to see.
type Amend = Box<dyn Fn(&str) -> Option<String>>;

pub struct Wanted {
    pub path: PathBuf,
    pub content: String,
    /// What a file that is there already must have.
    pub lines: String,
    pub amend: Option<Amend>,
    pub mode: u32,
}

impl Wanted {
    pub fn new(path: PathBuf, content: String) -> Self {
        Self { path, lines: content.clone(), content, amend: None, mode: 0o666 }
    }

    /// Says what it did, naming the file from `top`.
    pub fn write(&self, top: &Path) -> Result<String, UsageError> {
        let shown = text::line(&self.path.strip_prefix(top).unwrap_or(&self.path).to_string_lossy());
        let refuse = |error| UsageError::new(format!("cannot write {shown}: {error}"), "make its folder writable");
        match self.create() {
            Ok(()) => return Ok(format!("Wrote {shown}.\n")),
            Err(error) if self.path.symlink_metadata().is_err() => return Err(refuse(error)),
            Err(_) => {}
        }
        let bytes = fs::read(&self.path).unwrap_or_default();
        let old = ruling_source::decode(&bytes);
        if self.lines.lines().all(|wanted| old.lines().any(|line| line.trim() == wanted.trim())) {
            let but = if self.lacks_mode() { ", but git will not run it until you `chmod +x` it" } else { "" };
            return Ok(format!("{shown} is there already{but}.\n"));
        }
        match self.amend.as_ref().zip(str::from_utf8(&bytes).ok()).and_then(|(amend, old)| amend(old)) {
            Some(new) => replace(&self.path, &new).map_err(refuse).map(|()| format!("Added to {shown}.\n")),
            None => Ok(format!("{shown} exists and was left as it is. Add this to it:\n\n{}\n", self.lines)),
        }
    }

    fn create(&self) -> io::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, self.mode);
        options.write(true).create_new(true).open(&self.path)?.write_all(self.content.as_bytes())
    }

    #[cfg(unix)]
    fn lacks_mode(&self) -> bool {
        self.path.metadata().is_ok_and(|found| self.mode & !std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0)
    }

    #[cfg(not(unix))]
    fn lacks_mode(&self) -> bool {
        false
    }
}
