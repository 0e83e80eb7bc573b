//! What is around the verdicts across boundaries: the audit, the trace, joins, and what a change makes new.

use crate::support::Folder;

const SERVER: &str = "import express from 'express';
import { generateText } from 'ai';
const notes = express.Router();
async function idea(request, response) { response.json({ text: (await generateText({})).text }); }
notes.get('/:id/idea', idea);
notes.get('/:id/label', (request, response) => response.json({ text: 'Title' }));
express().use('/api/notes', notes);
";

fn page(path: &str) -> String {
    format!(
        "export async function fill(box: HTMLInputElement, id: string) {{\n  box.placeholder = (await (await fetch(`{path}`)).json()).text;\n}}\n"
    )
}

fn project(path: &str) -> Folder {
    Folder::committed(&[("server.ts", SERVER), ("page.ts", &page(path))])
}

#[test]
fn a_trace_names_the_crossing_and_its_handler() {
    project("/api/notes/${id}/idea").run("check").says(1, &["`GET /api/notes/:id/idea`, served by `server::idea`"]);
}

#[test]
fn an_audit_tells_joined_requests_from_those_where_sight_ends() {
    let routes_of = |path| project(path).run("audit --format json").json()["requests"][0].clone();
    let joined = routes_of("/api/notes/${id}/label");
    assert_eq!(joined["routes"][0]["address"], "GET /api/notes/:id/label");
    for (path, is_for_third_party) in
        [("/api/notes/${id}/other", false), ("https://example.com/api/notes/1/idea", true)]
    {
        let lost = routes_of(path);
        assert_eq!(
            (lost["routes"].as_array().map(Vec::len), lost["third_party"].as_bool()),
            (Some(0), Some(is_for_third_party))
        );
    }
    project("/elsewhere")
        .run("audit")
        .says(0, &["Routes, commands and events (2)", "Requests where sight ends (1)", "GET /elsewhere"]);
}

#[test]
fn an_edit_of_the_server_alone_makes_the_page_a_new_finding() {
    let folder = project("/api/notes/${id}/label");
    assert_eq!(folder.stage("server.ts", &SERVER.replace("'Title'", "'Name'")).findings("--staged"), [""; 0]);
    let asking = SERVER.replace("(request, response) => response.json({ text: 'Title' })", "idea");
    assert_eq!(folder.stage("server.ts", &asking).findings("--staged"), ["error no-agent-placeholder page.ts:2"]);
}

#[test]
fn a_join_that_matches_nothing_is_a_warning() {
    let folder = project("/api/notes/${id}/label");
    folder.write("ruling.toml", "[[join]]\ncall = 'fetch'\nhandler = 'server::missing'\n");
    assert_eq!(folder.findings(""), ["warning unmatched-path ruling.toml:3"]);
    folder.write("ruling.toml", "[[join]]\ncall = 'fetch'\nhandler = 'server::idea'\n");
    assert!(folder.findings("").iter().all(|one| !one.contains("unmatched-path")));
}
