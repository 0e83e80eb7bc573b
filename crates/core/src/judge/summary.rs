//! Counts what a run looked at.

use std::collections::BTreeSet;

use ruling_flow::{Site, SiteKind};
use ruling_sql::{History, Order};
use ruling_ts::paths::is_prisma;

use crate::lint::Lint;
use crate::project::Project;
use crate::report::{Inventory, Summary};

/// A model of a table that a migration makes is not another table.
fn table_count(histories: &[History]) -> usize {
    let names = |orders: [Order; 2]| {
        let tables =
            histories.iter().filter(move |history| orders.contains(&history.order)).flat_map(|history| &history.tables);
        tables.map(|table| table.name.text.to_lowercase())
    };
    let made: Vec<_> = names([Order::Versioned, Order::Loose]).collect();
    let known: BTreeSet<_> = made.iter().collect();
    made.len() + names([Order::Models; 2]).filter(|name| !known.contains(name)).count()
}

pub(super) fn summary(project: &Project, inventory: &Inventory, lints: &[&Lint]) -> Summary {
    let guards_model =
        |name: &str| lints.iter().any(|lint| lint.name == name && lint.rule.noun() == Some("model call"));
    let reached = inventory.sites.iter().filter_map(|(lint, site)| {
        Some((lint, if site.kind == SiteKind::Function { site.trace.last() } else { site.trace.first() }?))
    });
    let calls = reached
        .chain(inventory.targets.iter().map(|(lint, target)| (lint, target)))
        .filter(|(lint, _)| guards_model(lint));
    let places = |counts: fn(&Site) -> bool| {
        let sites = inventory.sites.iter().map(|one| &one.1).filter(|site| counts(site));
        sites.map(|site| site.at.key()).collect::<BTreeSet<_>>().len()
    };

    Summary {
        migrations: inventory.histories.iter().map(|history| history.migrations).sum(),
        tables: table_count(&inventory.histories),
        rust_files: project.rust.len() + project.passed_over,
        typescript_files: project.typescript.len()
            + project.schemas.iter().filter(|file| is_prisma(&file.path)).count(),
        sites: places(|_| true),
        sites_in_part: places(|site| site.is_searched_in_part),
        model_calls: calls.map(|(_, step)| step.at.key()).collect::<BTreeSet<_>>().len(),
        guards_models: lints.iter().any(|lint| guards_model(&lint.name)),
        manifests: project
            .manifests
            .iter()
            .filter(|file| lints.iter().any(|lint| lint.judges_manifest(&file.path)))
            .count(),
        ..Summary::default()
    }
}
