//! The exceptions and the settings by which a change weakens the guard.

use crate::exceptions::{Exception, ExceptionKind};
use crate::identity::{Identity, Pairing, pair_up};
use crate::input::UsageError;
use crate::settings::Settings;

pub fn new_exceptions(now: Vec<Exception>, before: &[Exception]) -> Vec<Exception> {
    let [lines, old_lines] = [&now, before].map(|all| all.iter().map(Exception::describe).collect::<Vec<_>>());
    let [ones, others] = [(now.as_slice(), &lines), (before, &old_lines)].map(|(all, lines)| {
        all.iter()
            .zip(lines)
            .map(|(one, item)| Identity { lint: "", item, file: one.at.path(), extent: None })
            .collect::<Vec<_>>()
    });
    let (pairings, _) = pair_up(&ones, &others, &[]);
    let was_off = |one: &Exception| {
        before.iter().any(|old| (old.kind, &old.lint, old.item.as_str()) == (ExceptionKind::Level, &one.lint, "off"))
    };
    let is_raised = |one: &Exception| one.kind == ExceptionKind::Level && was_off(one);
    now.iter()
        .zip(pairings)
        .filter(|(one, pairing)| *pairing == Pairing::New && !is_raised(one))
        .map(|(one, _)| one.clone())
        .collect()
}

/// Changes of settings that may weaken the guard without being an exception of their own.
pub fn loosened(now: &Settings, before: Result<Settings, UsageError>) -> Vec<Exception> {
    let setting = |at, lint: &str, what: String| Exception::new(ExceptionKind::Setting, at, lint, &what);
    let in_config = |what: String| setting(now.file.place(0..0), "", what);
    let Ok(before) = before else {
        return vec![in_config("settings that cannot be compared, since the earlier ones were not valid".to_owned())];
    };
    let mut found = Vec::new();
    for old in &before.lints {
        match now.lint(&old.name) {
            None => found.push(setting(old.name_at.clone(), &old.name, format!("removal of the lint {}", old.name))),
            Some(new) if new.name_at.file.text.parse::<toml::Table>().ok() != old.name_at.file.text.parse().ok() => {
                found.push(setting(new.name_at.clone(), &new.name, format!("edit of the lint {}", new.name)));
            }
            Some(_) => {}
        }
    }
    let (new, old) = (&now.config, &before.config);
    if !old.owners.is_empty() {
        let added = new.owners.iter().filter(|owner| !old.owners.contains(owner));
        found.extend(added.map(|owner| setting(now.entry(owner).at, "", format!("new owner {}", owner.as_str()))));
        found.extend(
            new.owners.is_empty().then(|| in_config("removal of `owners`, so that anyone may rule".to_owned())),
        );
    }
    found.extend(
        (old.require_record && !new.require_record).then(|| in_config("removal of `require-record`".to_owned())),
    );
    found.extend(
        (old.exceptions_land_first && !new.exceptions_land_first)
            .then(|| in_config("removal of `exceptions-land-first`".to_owned())),
    );
    found.extend(
        (now.file.text.is_empty() && !before.file.text.is_empty())
            .then(|| in_config("removal of all settings".to_owned())),
    );
    for (key, new, old) in
        [("agent-names", &new.agent_names, &old.agent_names), ("model-clients", &new.model_clients, &old.model_clients)]
    {
        found.extend(
            old.iter()
                .filter(|entry| !new.contains(entry))
                .map(|entry| in_config(format!("removal of `{}` from `{key}`", entry.as_str()))),
        );
    }
    for row in new.calls.iter().filter(|row| !old.calls.contains(row)) {
        found.extend(
            row.paths.iter().map(|path| {
                setting(now.entry(path).at, "", format!("row for `{}`, in place of its body", path.as_str()))
            }),
        );
    }
    let unjoined = old.join.iter().filter(|join| !new.join.contains(join));
    found.extend(unjoined.map(|join| in_config(format!("removal of the join of `{}`", join.call.as_str()))));
    found.extend((new.extend != old.extend).then(|| in_config("edit of `[extend]`".to_owned())));
    found
}
