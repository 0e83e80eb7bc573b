//! The editor server: LSP on standard input and output.
//!
//! It judges when no message is waiting, so a burst of keys costs one run.

mod actions;
mod project;
mod views;
mod wire;

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use ruling_core::Finding;
use ruling_source::SourceFile;
use serde::Deserialize;
use serde_json::{Value, json};

use self::project::Project;
use self::wire::{Position, Range};
use crate::Outcome;
use crate::trees::root_around;

pub struct Document {
    /// As the editor spells it.
    uri: String,
    text: String,
}

#[derive(Default)]
struct Server {
    folders: Vec<PathBuf>,
    documents: BTreeMap<PathBuf, Document>,
    projects: BTreeMap<PathBuf, Project>,
    published: BTreeMap<PathBuf, Vec<Value>>,
    /// The documents whose editor waits to hear of them, even if nothing is different.
    edited: Vec<PathBuf>,
    can_watch: bool,
    is_shut_down: bool,
}

pub fn run() -> Outcome {
    let (sender, incoming) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while wire::read(&mut input).is_some_and(|message| sender.send(message).is_ok()) {}
    });
    let mut server = Server::default();
    while let Ok(first) = incoming.recv() {
        let waiting: Vec<_> = [first].into_iter().chain(incoming.try_iter()).collect();
        let cancelled = waiting.iter().flatten().filter_map(|message| match message {
            Message::Notification(one) if one.method == "$/cancelRequest" => Some(one.params["id"].clone()),
            _ => None,
        });
        let cancelled: Vec<_> = cancelled.collect();
        for message in waiting {
            match message {
                Ok(Message::Request(request)) if cancelled.contains(&json!(request.id)) => {
                    send(Response::new_err(request.id, ErrorCode::RequestCanceled as i32, "cancelled".to_owned()));
                }
                Ok(Message::Request(request)) => send(server.answer(request)),
                Ok(Message::Notification(one)) if one.method == "exit" => return server.outcome(),
                Ok(Message::Notification(one)) => _ = server.take_note(&one.method, &one.params),
                Ok(Message::Response(_)) => {}
                Err(error) => notify(
                    "window/logMessage",
                    json!({ "type": 2, "message": format!("a message was not understood: {error}") }),
                ),
            }
        }
        server.refresh();
    }
    server.outcome()
}

/// If the editor has gone away, the end of the input follows.
fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

fn notify(method: &str, params: Value) {
    send(Notification { method: method.to_owned(), params });
}

fn file_in(holder: &Value) -> Option<PathBuf> {
    wire::path_of(holder["uri"].as_str()?)
}

impl Server {
    /// The protocol asks for exit code 1 without a shutdown.
    fn outcome(&self) -> Outcome {
        if self.is_shut_down { Outcome::Clean } else { Outcome::Violations }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let result = match method.as_str() {
            _ if self.is_shut_down => Err(ErrorCode::InvalidRequest),
            "initialize" => Ok(self.initialize(&params)),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/hover" => self.hover(&params).ok_or(ErrorCode::InvalidParams),
            "textDocument/codeAction" => self.actions(&params).ok_or(ErrorCode::InvalidParams),
            _ => Err(ErrorCode::MethodNotFound),
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(code) => Response::new_err(id, code as i32, format!("cannot answer {method}")),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.folders = params["workspaceFolders"].as_array().into_iter().flatten().filter_map(file_in).collect();
        self.folders.extend(params["rootUri"].as_str().and_then(wire::path_of));
        self.can_watch = params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        json!({
            "serverInfo": { "name": "cargo-ruling", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "hoverProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    /// `None` if it makes no sense, which changes nothing.
    fn take_note(&mut self, method: &str, params: &Value) -> Option<()> {
        let document = &params["textDocument"];
        match method {
            "initialized" => {
                let watchers = json!({ "watchers": [{ "globPattern": "**/*.{rs,sql,sql.*,toml,json,prisma,vue,svelte,ts,tsx,mts,cts,js,jsx,mjs,cjs}" }] });
                let watching =
                    json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers });
                if self.can_watch {
                    send(Request::new(
                        0.into(),
                        "client/registerCapability".to_owned(),
                        json!({ "registrations": [watching] }),
                    ));
                }
                self.folders.clone().iter().for_each(|folder| self.adopt(folder));
            }
            "workspace/didChangeWorkspaceFolders" => {
                let [added, removed] = ["added", "removed"].map(|key| {
                    Vec::from_iter(params["event"][key].as_array().into_iter().flatten().filter_map(file_in))
                });
                self.folders.retain(|folder| !removed.contains(folder));
                self.projects.retain(|root, _| !removed.iter().any(|folder| root.starts_with(folder)));
                self.folders.extend(added.clone());
                added.iter().for_each(|folder| self.adopt(folder));
            }
            "textDocument/didOpen" => {
                let (file, [uri, text]) =
                    (file_in(document)?, ["uri", "text"].map(|key| document[key].as_str().map(str::to_owned)));
                self.documents.insert(file.clone(), Document { uri: uri?, text: text? });
                self.adopt(file.parent()?);
                self.note_edit(file);
            }
            "textDocument/didChange" => {
                let file = file_in(document)?;
                let text = &mut self.documents.get_mut(&file)?.text;
                params["contentChanges"].as_array()?.iter().for_each(|change| _ = apply(change, text));
                self.note_edit(file);
            }
            "textDocument/didClose" => {
                let (file, _) = self.documents.remove_entry(&file_in(document)?)?;
                self.note_edit(file);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                let files = params["changes"].as_array().into_iter().flatten().chain([document]).filter_map(file_in);
                files.for_each(|file| self.note_edit(file));
                self.projects.values_mut().for_each(Project::note_change_on_disk);
            }
            _ => {}
        }
        Some(())
    }

    fn note_edit(&mut self, file: PathBuf) {
        self.projects.values_mut().for_each(|project| project.note_edit(&file));
        self.edited.extend(self.documents.contains_key(&file).then_some(file));
    }

    /// As on the command line. A library's source, opened from elsewhere on the disk, has none.
    fn root_of(&self, folder: &Path) -> Option<PathBuf> {
        let workspace = self.folders.iter().find(|known| folder.starts_with(known));
        let root = root_around(folder).or(workspace.map(PathBuf::as_path))?;
        (self.folders.is_empty() || workspace.is_some() || self.projects.contains_key(root)).then(|| root.to_owned())
    }

    fn adopt(&mut self, folder: &Path) {
        if let Some(root) = self.root_of(folder) {
            self.projects.entry(root.clone()).or_insert_with(|| Project::new(root));
        }
    }

    /// The innermost, since a project may lie in another.
    fn project_of(&self, file: &Path) -> Option<&Project> {
        file.ancestors().find_map(|folder| self.projects.get(folder))
    }

    fn refresh(&mut self) {
        for project in self.projects.values_mut().filter(|project| project.is_stale() && !self.is_shut_down) {
            if catch_unwind(AssertUnwindSafe(|| project.judge(&self.documents))).is_err() {
                project.session = None;
                notify(
                    "window/showMessage",
                    json!({ "type": 1, "message": "cargo ruling failed, so its findings are out of date." }),
                );
            }
        }
        let of_project = |project: &Project| {
            let mut by_file = project.diagnostics();
            by_file.retain(|file, _| self.project_of(file).is_none_or(|own| own.root == project.root));
            by_file
        };
        let current: BTreeMap<_, _> = self.projects.values().flat_map(of_project).collect();
        let differing =
            current.keys().chain(self.published.keys()).filter(|file| current.get(*file) != self.published.get(*file));
        let files: std::collections::BTreeSet<_> = differing.chain(&self.edited).collect();
        for file in files {
            let uri = self.documents.get(file).map_or_else(|| wire::uri_of(file), |open| open.uri.clone());
            let diagnostics = current.get(file).map_or(&[][..], Vec::as_slice);
            notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": diagnostics }));
        }
        (self.published, self.edited) = (current, Vec::new());
    }

    fn findings_in(&mut self, file: &Path, holds: impl Fn(Range) -> bool) -> Vec<(&Project, &Finding)> {
        self.refresh();
        let all = self
            .project_of(file)
            .into_iter()
            .flat_map(|project| project.findings.iter().map(move |one| (project, one)));
        all.filter(|(project, one)| project.file_of(&one.at) == file && holds(Range::of(&one.at))).collect()
    }

    fn hover(&mut self, params: &Value) -> Option<Value> {
        let (file, at) = (file_in(&params["textDocument"]), Position::deserialize(&params["position"]).ok()?);
        let found = file
            .map(|file| self.findings_in(&file, |range| (range.start..=range.end).contains(&at)))
            .unwrap_or_default();
        Some(found.first().map_or(Value::Null, |(project, finding)| project.hover(finding)))
    }

    fn actions(&mut self, params: &Value) -> Option<Value> {
        let (uri, asked) = (params["textDocument"]["uri"].as_str()?, Range::deserialize(&params["range"]).ok()?);
        let is_on_its_lines = |range: Range| (asked.start.line..=asked.end.line).contains(&range.start.line);
        let found = wire::path_of(uri).map(|file| self.findings_in(&file, is_on_its_lines)).unwrap_or_default();
        Some(found.into_iter().filter_map(|(project, finding)| project.action(finding, uri)).collect())
    }
}

fn apply(change: &Value, text: &mut String) -> Option<()> {
    let (new, file) = (change["text"].as_str()?, SourceFile::new("", text.as_str()));
    let range = Option::<Range>::deserialize(&change["range"]).ok()?;
    let [start, end] = range.map_or([0, text.len()], |range| [range.start, range.end].map(|at| at.byte_in(&file)));
    text.replace_range(start..end.max(start), new);
    Some(())
}
