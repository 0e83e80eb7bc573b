//! Goldie keeps its decisions, and one small edit breaks each lint alone.

use crate::support::{Folder, in_repository};

fn goldie() -> Folder {
    let (folder, root) = (Folder::with(&[]), in_repository("fixtures/goldie"));
    for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        folder.write(&file.path().strip_prefix(&root).unwrap().to_string_lossy(), std::fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn goldie_is_clean_and_its_examples_pass() {
    goldie().run("check --deny-warnings").says(0, &["0 errors, 0 warnings"]);
    goldie().run("test").says(0, &["of 5 lints: 0 failed"]);
}

#[test]
fn one_edit_breaks_one_lint() {
    let accepted = "self.paragraphs.push(text.to_owned());";
    let offers = format!("{accepted} _ = crate::unprompted::offer_turn(chat, super::Surface::Form, self.role);");
    let asks =
        "pub fn smart_placeholder(chat: &mut Chat, role: Role) { _ = chat.reply(role, \"A hint?\"); }\nimpl Composer {";
    let cached = "return cachedAnswer(`A hint for ${blockFamily}?`) ?? BY_FAMILY[blockFamily];\n}
        import { cachedAnswer } from '../api/ask-goldie';";
    for (lint, file, old, new) in [
        (
            "no-turn-counter",
            "migrations/0001_threads_and_messages.sql",
            "title TEXT NOT NULL",
            "title TEXT NOT NULL, goldie_questions INTEGER",
        ),
        (
            "no-interview-event-log",
            "migrations/0002_proposals.sql",
            "CREATE TABLE",
            "CREATE TABLE interview_events (kind TEXT);\nCREATE TABLE",
        ),
        ("no-agent-placeholder", "src/composer.rs", "impl Composer {", asks),
        (
            "no-agent-placeholder",
            "src/entities/agent/lib/composer-placeholder.ts",
            "return BY_FAMILY[blockFamily];\n}",
            cached,
        ),
        ("unprompted-on-form-only", "src/surfaces/document.rs", accepted, &offers),
        (
            "unprompted-through-gate",
            "src/surfaces/form.rs",
            "offer_turn(chat, Surface::Form, self.role)",
            "chat.start_unprompted_turn().map(|()| Outcome::Spoke)",
        ),
    ] {
        let folder = goldie();
        let run = folder.write(file, folder.read(file).replacen(old, new, 1)).run("check --format json");
        assert_eq!(
            run.list("findings", |finding| format!("{} {}", finding["lint"], finding["file"])),
            [format!("{lint} {file}")]
        );
    }
}
