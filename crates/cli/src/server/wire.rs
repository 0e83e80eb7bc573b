//! The protocol's own forms: framed messages, URIs, and positions in UTF-16.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use lsp_server::Message;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use ruling_source::{Place, SourceFile};
use serde::{Deserialize, Serialize};

const IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// `None` at the end of the input. lsp-server's own reader cannot find the next message after a broken one.
pub fn read(input: &mut impl BufRead) -> Option<serde_json::Result<Message>> {
    let (mut line, mut length) = (Vec::new(), None);
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&size| size > 0)?;
        let header = String::from_utf8_lossy(&line).to_lowercase();
        match (header.rsplit_once("content-length:"), length) {
            (Some((_, value)), _) => length = value.trim().parse().ok(),
            (None, Some(length)) if header.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body).ok()?;
                return Some(serde_json::from_slice(&body));
            }
            _ => {}
        }
    }
}

pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let path = path.strip_prefix("//localhost").or_else(|| path.strip_prefix("//")).unwrap_or(&path);
    // On Windows a drive follows the slash.
    Some(PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { path }))
        .filter(|path| path.is_absolute())
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), IN_URI))
}

impl Position {
    fn of(file: &SourceFile, byte: usize) -> Self {
        let line = file.line_of(byte);
        Self { line: line - 1, character: file.text[file.line_bytes(line).start..byte].encode_utf16().count() }
    }

    /// One past the end of its line stands at that end.
    pub fn byte_in(self, file: &SourceFile) -> usize {
        let line = file.line_bytes(self.line.min(file.text.len() + 1) + 1);
        let mut units =
            file.text[line.clone()].char_indices().flat_map(|(at, letter)| std::iter::repeat_n(at, letter.len_utf16()));
        units.nth(self.character).map_or(line.end, |at| line.start + at)
    }
}

impl Range {
    /// As much of a place as is on its first line.
    pub fn of(at: &Place) -> Self {
        let end = at.bytes.end.min(at.file.line_bytes(at.line()).end).max(at.bytes.start);
        Self { start: Position::of(&at.file, at.bytes.start), end: Position::of(&at.file, end) }
    }
}
