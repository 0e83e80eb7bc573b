//! Random programs, whose true flows are known because they are also run.

mod generate;
mod interpret;
mod program;
mod render;

use std::collections::BTreeSet;

use fastrand::Rng;
use program::Program;
use rayon::prelude::*;
use render::typescript::Sink;
use ruling_core::Effort;

use crate::support::{flow_lint, judge};

/// `docs/figures.md` has the share for more programs, and the command that measures it.
const MAX_FALSE_PERCENT_IN_RUST: usize = 18;
const MAX_FALSE_PERCENT_IN_TYPESCRIPT: usize = 22;

/// The sinks that the search reports, in a project with this configuration.
fn reported(sources: Vec<(String, String)>, settings: &[(String, String)], effort: Effort) -> BTreeSet<usize> {
    let report = judge(&[&sources, settings].concat(), effort);
    let sink = |finding: &ruling_core::Finding| {
        assert!(finding.lint.starts_with("no-"), "{finding:?}");
        let text = &sources.iter().find(|source| source.0 == finding.at.path()).unwrap().1;
        let line = text.lines().nth(finding.at.line() - 1).unwrap();
        line.split("\"sink").nth(1).and_then(|rest| rest.split(':').next()?.parse().ok()).unwrap()
    };
    report.findings.iter().map(sink).collect()
}

fn in_rust(sources: Vec<(String, String)>, effort: Effort) -> BTreeSet<usize> {
    reported(sources, &flow_lint("vault::secret", "println!"), effort)
}

fn in_one_file(items: &[String]) -> Vec<(String, String)> {
    vec![("src/lib.rs".to_owned(), items.join("\n"))]
}

/// `search` gives what is reported of a program, and its text.
fn misses_nothing(max_false_percent: usize, search: impl Fn(&Program, u64) -> (BTreeSet<usize>, String) + Sync) {
    let programs = std::env::var("PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let judged = (0..programs).into_par_iter().map(|seed| {
        let program = generate::program(seed);
        let ((mut found, text), sinks) = (search(&program, seed), interpret::sinks(&program));
        let real: BTreeSet<_> = sinks.keys().copied().filter(|sink| sinks[sink]).collect();
        // A run says nothing of code that it never gets to.
        found.retain(|sink| sinks.contains_key(sink));
        assert!(real.is_subset(&found), "seed {seed} misses {:?}:\n{text}", &real - &found);
        [sinks.len(), real.len(), found.len()]
    });
    let [sinks, real, found] = judged.reduce(|| [0; 3], |one, other| [0, 1, 2].map(|at| one[at] + other[at]));
    let figures = format!("{sinks} sinks, {real} reached in a run, {} more reported", found - real);
    assert!(real * 10 > sinks && (found - real) * 100 <= found * max_false_percent, "{figures}");
    #[expect(clippy::print_stdout, reason = "the docs quote these figures")]
    {
        println!("{figures}");
    }
}

#[test]
fn no_flow_that_a_run_shows_is_missed_in_rust() {
    misses_nothing(MAX_FALSE_PERCENT_IN_RUST, |program, seed| {
        let items = render::rust::items(program, seed);
        let [found, screened] = [Effort::Pruned, Effort::Screened].map(|effort| in_rust(in_one_file(&items), effort));
        let is_real = |sink: &usize| interpret::sinks(program).get(sink) == Some(&true);
        assert!(screened.is_subset(&found) && !(&found - &screened).iter().any(is_real), "seed {seed}");
        (found, items.join("\n"))
    });
}

#[test]
fn no_flow_that_a_run_shows_is_missed_in_typescript() {
    let mut logs = flow_lint("vault::secret", "console::log");
    logs[0].1 = format!("languages = [\"typescript\"]\n{}", logs[0].1);
    let placeholders = vec![("ruling.toml".to_owned(), "model-clients = [\"vault::secret\"]".to_owned())];
    misses_nothing(MAX_FALSE_PERCENT_IN_TYPESCRIPT, |program, seed| {
        let (sink, settings) = if seed % 2 == 0 { (Sink::Log, &logs) } else { (Sink::Placeholder, &placeholders) };
        let text = render::typescript::text(program, seed, sink);
        (reported(vec![("src/main.tsx".to_owned(), text.clone())], settings, Effort::Pruned), text)
    });
}

#[test]
fn comments_line_breaks_and_the_order_of_files_change_no_verdict() {
    (0..40).into_par_iter().for_each(|seed| {
        let (mut rng, mut items) = (Rng::with_seed(seed), render::rust::items(&generate::program(seed), seed));
        let expected = in_rust(in_one_file(&items), Effort::Exhaustive);

        let declarations = items.remove(0).replace("use ", "pub use ");
        rng.shuffle(&mut items);
        let gaps =
            [" ", " ", "\n", "\n\n\t", " // It ends in a full stop.\n", " /* vault::secret() :: */ ", " // &mut\n"];
        let mut respaced = |text: &str| text.split(' ').flat_map(|word| [word, rng.choice(gaps).unwrap()]).collect();
        let modules: String = (0..items.len()).map(|index| format!("mod m{index}; pub use m{index}::*; ")).collect();
        let mut files = vec![("src/lib.rs".to_owned(), respaced(&(modules + &declarations)))];
        for (index, item) in items.iter().enumerate() {
            files.push((format!("src/m{index}.rs"), respaced(&format!("use super::*; {item}"))));
        }
        files.reverse();
        assert_eq!(in_rust(files.clone(), Effort::Pruned), expected, "seed {seed}: {files:#?}");
    });
}
