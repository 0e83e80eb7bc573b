//! Reads blobs through one `git cat-file`, which starts when the first is wanted.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Repository;

/// A larger blob is streamed and not held.
const MAX_HELD_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Blobs(Mutex<Option<CatFile>>);

struct CatFile {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn open(&self, repository: &Repository, id: &str) -> io::Result<Box<dyn Read>> {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut git = idle.take().map_or_else(|| CatFile::start(repository), Ok)?;
        writeln!(git.process.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?, "{id}")?;
        let mut header = String::new();
        git.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("git does not have its content, {id}")))?;
        if size > MAX_HELD_BYTES {
            return Ok(Box::new(git.take(size)));
        }
        // A line feed follows the content.
        let mut content = vec![0; size as usize + 1];
        git.read_exact(&mut content)?;
        *idle = Some(git);
        Ok(Box::new(Cursor::new(content).take(size)))
    }
}

impl CatFile {
    fn start(repository: &Repository) -> io::Result<Self> {
        let mut command = repository.command(&["cat-file", "--batch"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, answers })
    }
}

impl Read for CatFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.answers.read(buffer)
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
