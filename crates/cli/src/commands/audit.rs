use std::collections::BTreeMap;
use std::path::Path;

use ruling_core::{
    Baseline, ExceptionKind, Finding, History, JoinedRequest, Notice, Options, Order, Report, Served, Site, SiteKind,
    UsageError, check,
};
use serde_json::{Value, json};

use super::{open, options};
use crate::args::{AuditFormat, Picked};
use crate::output::json::{exception, finding, located, pretty, step};
use crate::output::{self, count, mermaid, text};
use crate::progress::while_working;

pub fn run(root: &Path, picked: &Picked, format: AuditFormat, lists_all: bool) -> Result<(), UsageError> {
    let (disk, settings) = open(root, picked)?;
    let (baseline, options) =
        (Baseline::load(&disk)?, Options { lists_targets: !matches!(format, AuditFormat::Mermaid), ..options() });
    let report = while_working(|| check(&disk, &settings, baseline.as_ref(), options));
    output::to_stdout(&match format {
        AuditFormat::Human => text::inert(&human(&report, lists_all)),
        AuditFormat::Json => pretty(&as_json(&report)),
        AuditFormat::Mermaid => mermaid::chains(
            report.inventory.sites.iter().map(|(_, site)| (site.item.as_str(), &site.at, site.trace.as_slice())),
        ),
    })
}

fn verdict(report: &Report, lint: &str, site: &Site) -> &'static str {
    match report.findings.iter().any(|finding| finding.lint == lint && finding.at.key() == site.at.key()) {
        _ if site.trace.is_empty() => "clean",
        true => "rejected",
        false
            if report
                .exceptions
                .iter()
                .any(|one| one.kind == ExceptionKind::Baseline && one.lint == lint && one.item == site.item) =>
        {
            "baselined"
        }
        false => "permitted",
    }
}

fn human(report: &Report, lists_all: bool) -> String {
    let section = |heading: &str, lines: Vec<String>| {
        let listed: String = lines.iter().map(|line| format!("  {}\n", text::line(line))).collect();
        format!("{heading} ({})\n{listed}\n", lines.len())
    };
    let inventory = &report.inventory;
    let histories = inventory.histories.iter().map(|history| {
        let scripts = match history.order {
            Order::Versioned => count(history.migrations, "migration"),
            Order::Models => "models".to_owned(),
            Order::Keys => "keys of JSON columns".to_owned(),
            Order::Loose => count(history.migrations, "unordered script"),
        };
        format!("{}: {scripts}, {}", folder(history), count(history.tables.len(), "table"))
    });

    let targets = inventory
        .targets
        .iter()
        .map(|(lint, target)| format!("{}: {} ({lint})", text::location(&target.at), target.note));
    let served =
        |route: &Served| route.handler.as_ref().map(|name| format!(", served by `{name}`")).unwrap_or_default();
    let routes = inventory
        .crossings
        .routes
        .iter()
        .map(|route| format!("{}: {}{}", text::location(&route.at), route.address, served(route)));
    let (unjoined, joined): (Vec<_>, Vec<_>) =
        inventory.crossings.requests.iter().partition(|request| request.routes.is_empty());
    let describe = |request: &JoinedRequest| {
        let ends: Vec<_> = request.routes.iter().map(|route| text::location(&route.at)).collect();
        let end = match () {
            _ if request.is_for_third_party => "to a third party".to_owned(),
            _ if ends.is_empty() => "to nothing in sight".to_owned(),
            _ => format!("to {}", ends.join(" and ")),
        };
        format!("{}: {}, {end}", text::location(&request.at), request.address)
    };
    let exceptions = report.exceptions.iter().map(|one| format!("{}: {}", text::location(&one.at), one.describe()));
    [
        section("Histories", histories.collect()),
        format!("Sites ({})\n{}\n", inventory.sites.len(), sites(report, lists_all)),
        section("Model calls and other guarded calls", targets.collect()),
        section("Routes, commands and events", routes.collect()),
        section("Requests that are joined", joined.into_iter().map(describe).collect()),
        section("Requests where sight ends", unjoined.into_iter().map(describe).collect()),
        section("Exceptions in force", exceptions.collect()),
        section(
            "Problems",
            problems(report).map(|one| format!("{}: {}: {}", text::location(&one.at), one.lint, one.message)).collect(),
        ),
        output::looked_at(&report.summary) + "\n",
    ]
    .concat()
}

fn sites(report: &Report, lists_all: bool) -> String {
    const MAX_LISTED: usize = 40;
    let is_plain = |site: &Site| site.trace.is_empty() && !site.is_searched_in_part;
    let (all, mut clean) = (&report.inventory.sites, BTreeMap::<_, BTreeMap<_, usize>>::new());
    for (lint, site) in all.iter().filter(|one| is_plain(&one.1) && !lists_all) {
        *clean.entry(lint).or_default().entry(ruling_source::path::parent(site.at.path())).or_default() += 1;
    }
    clean.retain(|_, folders| folders.values().sum::<usize>() > MAX_LISTED);
    let listed = all.iter().filter(|(lint, site)| !is_plain(site) || !clean.contains_key(lint)).map(|(lint, site)| {
        let part = if site.is_searched_in_part { ", searched only in part" } else { "" };
        format!("{}: `{}`, {} under {lint}{part}", text::location(&site.at), site.item, verdict(report, lint, site))
    });
    let counted = clean.iter().flat_map(|(lint, folders)| {
        folders.iter().map(move |(folder, number)| {
            format!("{}/: {number} clean under {lint}", if folder.is_empty() { "." } else { folder })
        })
    });
    let hint = (!clean.is_empty()).then(|| "`--all` lists the clean ones.".to_owned());
    listed.chain(counted).chain(hint).map(|line| format!("  {}\n", text::line(&line))).collect()
}

fn as_json(report: &Report) -> Value {
    let inventory = &report.inventory;
    let histories = inventory.histories.iter().map(|history| {
        let tables = history.tables.iter().map(|table| {
            let columns: Vec<_> = table.columns.iter().map(|column| &column.name.text).collect();
            json!({ "schema": table.schema, "name": table.name.text, "columns": columns })
        });
        json!({ "path": folder(history), "ordered": history.order == Order::Versioned, "migrations": history.migrations, "tables": Value::from_iter(tables) })
    });
    let sites = inventory.sites.iter().map(|(lint, site)| {
        let kind = match site.kind {
            SiteKind::Function => "function",
            SiteKind::Slot => "slot",
            SiteKind::Other => "other",
        };
        let trace = Value::from_iter(site.trace.iter().map(step));
        located(&site.at, json!({ "lint": lint, "kind": kind, "item": site.item, "verdict": verdict(report, lint, site), "in_part": site.is_searched_in_part, "trace": trace }))
    });
    let targets = inventory
        .targets
        .iter()
        .map(|(lint, target)| located(&target.at, json!({ "lint": lint, "note": target.note })));
    let route = |route: &Served| located(&route.at, json!({ "address": route.address, "handler": route.handler }));
    let requests = inventory.crossings.requests.iter().map(|one| {
        located(&one.at, json!({ "address": one.address, "routes": Value::from_iter(one.routes.iter().map(route)), "third_party": one.is_for_third_party }))
    });
    json!({
        "version": 1,
        "histories": Value::from_iter(histories),
        "sites": Value::from_iter(sites),
        "model_calls": Value::from_iter(targets),
        "routes": Value::from_iter(inventory.crossings.routes.iter().map(route)),
        "requests": Value::from_iter(requests),
        "exceptions": Value::from_iter(report.exceptions.iter().map(exception)),
        "problems": Value::from_iter(problems(report).map(finding)),
        "summary": report.summary,
    })
}

/// The findings that are about the guard itself.
fn problems(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|one| Notice::named(&one.lint).is_some())
}

fn folder(history: &History) -> &str {
    if history.path.is_empty() { "." } else { &history.path }
}
