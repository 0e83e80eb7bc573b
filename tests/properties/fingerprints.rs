use fastrand::Rng;
use rayon::prelude::*;
use ruling_core::{Effort, Notice};

use crate::cases;
use crate::support::judge;

/// Indents lines, and puts blank lines and comments between items.
fn reformatted(rng: &mut Rng, path: &str, text: &str) -> String {
    let comment = if path.ends_with(".rs") { "//" } else { "--" };
    let lines = text.lines().map(|line| match rng.u8(0..3) {
        0 if ["pub ", "fn ", "impl ", "CREATE ", "ALTER "].iter().any(|start| line.starts_with(start))
            && !text.contains("ruling:") =>
        {
            format!("\n{comment} placeholder turn_count\n{line}\n")
        }
        1 if line.starts_with(' ') => format!("\t {line}\n"),
        _ => format!("{line}\n"),
    });
    lines.collect()
}

#[test]
fn layout_comments_and_moves_change_no_fingerprint() {
    let fingerprints = |files: &[(String, String)]| {
        let findings =
            judge(files, Effort::Pruned).findings.into_iter().filter(|finding| Notice::named(&finding.lint).is_none());
        findings.map(|finding| finding.fingerprint).collect::<Vec<_>>()
    };
    cases::all().into_par_iter().enumerate().for_each(|(seed, case)| {
        let mut rng = Rng::with_seed(seed as u64);
        // Some lints, and the settings of a migration tool, name files by their paths.
        let names_files = |(path, text): &(String, String)| {
            let is_code = [".rs", ".sql", "Cargo.toml", "ruling.toml"].iter().any(|end| path.ends_with(end));
            !is_code && !["[reach]", "[flow]", "[[schema."].iter().any(|rule| text.contains(rule))
        };
        let moved = if case.files.iter().any(names_files) { "" } else { "moved/" };
        let changed = case.files.iter().map(|(path, text)| match path.rsplit('.').next() {
            Some("rs" | "sql") => (format!("{moved}{path}"), reformatted(&mut rng, path, text)),
            _ if path.ends_with("Cargo.toml") => (format!("{moved}{path}"), text.clone()),
            _ => (path.clone(), text.replace("exclude = [\"", &format!("exclude = [\"{moved}"))),
        });
        assert_eq!(fingerprints(&changed.collect::<Vec<_>>()), fingerprints(&case.files), "{}", case.name);
    });
}
