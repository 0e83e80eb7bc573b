//! Times the editor server: from a key to the findings that follow it.

use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const EDITS: usize = 1000;

/// Types a local, a key at a time, into the last function of a Rust file, and starts over after twenty keys.
pub fn measure(program: &str, checkout: &Path, file: &Path) -> io::Result<()> {
    let (checkout, text) = (checkout.canonicalize()?, std::fs::read_to_string(checkout.join(file))?);
    let product = &text[..text.find("#[cfg(test)]\nmod").unwrap_or(text.len())];
    let body = product.rfind("fn ").and_then(|start| Some(start + product[start..].find("{\n")? + 1));
    let (before, after) = text.split_at(body.ok_or_else(|| io::Error::other("the file has no function"))?);
    let [root, uri] = [checkout.clone(), checkout.join(file)].map(|path| format!("file://{}", path.display()));

    let mut server = Command::new(program).arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let mut output = BufReader::new(output);
    Message::from(Request::new(1.into(), "initialize".to_owned(), json!({ "rootUri": root }))).write(&mut input)?;
    let mut tell = |method: &str, params: Value| -> io::Result<()> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut input)?;
        let is_awaited = |message: Message| matches!(message, Message::Notification(one) if one.params["uri"] == uri);
        while !is_awaited(Message::read(&mut output)?.ok_or(io::ErrorKind::BrokenPipe)?) {}
        Ok(())
    };
    tell("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "text": text } }))?;
    let mut times = Vec::new();
    for edit in 1..=EDITS {
        let (typed, start) = (format!("{before} let {} = 1;{after}", "a".repeat(1 + edit % 20)), Instant::now());
        tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": uri }, "contentChanges": [{ "text": typed }] }),
        )?;
        times.push(start.elapsed());
        if edit % (EDITS / 5) == 0 {
            times.sort();
            let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap_or_default();
            let memory = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or_default().trim();
            writeln!(io::stdout(), "  after {edit:4} edits: median {:.0?}, {memory}", times[edit / 2])?;
        }
    }
    server.kill().and_then(|()| server.wait()).map(drop)
}
